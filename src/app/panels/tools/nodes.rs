//! Nodes as parameters and statistics name them, and the field in which one is chosen.

use eframe::egui::text::CCursorRange;
use eframe::egui::{
    Align, Button, Id, Key, Layout, Popup, PopupCloseBehavior, Response, TextEdit, TextWrapMode, Ui,
};
use serde_json::{Value, json};

use crate::app::frame::FrameContext;
use crate::app::{format, widgets};
use crate::scene::Layer;
use crate::tools::ParamSpec;
use crate::tools::graph::{node_name, node_value, row_named};

const MOST_OFFERED: usize = 8;
/// In letters.
const LONGEST_NAME: usize = 36;

/// The row of a node. It is remembered, since finding it reads every name.
pub fn row_of(ui: &Ui, layer: &Layer, node: &Value) -> Option<u32> {
    let name = node_name(node);
    let id = Id::unique((layer.id(), "row of", &name));
    let find = || row_named(&layer.dataset, &name).ok();
    let row = ui.data_mut(|data| *data.get_temp_mut_or_insert_with(id, find));
    row.filter(|&row| (row as usize) < layer.dataset.len())
}

/// What is being typed, and the first rows that it may mean.
#[derive(Clone, Default)]
struct Draft {
    text: String,
    matches: Vec<u32>,
}

/// A node is typed in part, picked from the matches, or taken from the selection.
pub fn field(
    ui: &mut Ui,
    frame: &FrameContext,
    layer: &Layer,
    spec: &ParamSpec,
    value: &Value,
) -> Option<Value> {
    let selection = frame.workspace.scene.selection.as_ref();
    let selected = selection.filter(|selection| selection.layer == layer.id());
    let shown =
        row_of(ui, layer, value).map_or_else(|| node_name(value), |row| layer.label_of(row));
    let id = Id::unique((layer.id(), spec.name));
    let line = |ui: &mut Ui| {
        let take = ui
            .add_enabled(selected.is_some(), Button::new("Selected"))
            .on_hover_text("Use the selected node")
            .on_disabled_hover_text("Click a node in the view first");
        let typed = ui.data_mut(|data| data.remove_temp::<Draft>(id));
        let mut draft = typed.unwrap_or_else(|| Draft {
            text: shown.clone(),
            matches: Vec::new(),
        });
        let width = ui.available_width();
        let mut edit = TextEdit::singleline(&mut draft.text)
            .desired_width(width)
            .show(ui);
        let field = Response::clone(&edit.response);
        if field.gained_focus() {
            edit.state
                .cursor
                .set_char_range(Some(CCursorRange::select_all(&edit.galley)));
            edit.state.store(ui.ctx(), field.id);
        }
        if field.changed() {
            draft.matches = matches(layer, draft.text.trim());
        }
        let (picked, is_pointed_at) = offer(&field, layer, &draft.matches);
        if let Some(row) = picked.or(selected.filter(|_| take.clicked()).map(|it| it.row)) {
            return Some(node_value(&layer.dataset, row));
        }
        let is_entered = ui.input(|input| input.key_pressed(Key::Enter));
        if ui.memory(|memory| memory.has_focus(field.id)) || (is_pointed_at && !is_entered) {
            ui.data_mut(|data| data.insert_temp(id, draft));
            return None;
        }
        let is_dropped = ui.input(|input| input.key_pressed(Key::Escape));
        let is_new = draft.text != shown && !draft.text.trim().is_empty() && !is_dropped;
        // Text that matches nothing goes to the tool, which says so.
        is_new.then(|| match draft.matches.first() {
            Some(&row) => node_value(&layer.dataset, row),
            None => json!(draft.text.trim()),
        })
    };
    widgets::row(ui, spec.label, spec.help, |ui| {
        ui.with_layout(Layout::right_to_left(Align::Center), line)
            .inner
    })
}

/// The node of that very name comes first. A number is never taken for part of another.
fn matches(layer: &Layer, text: &str) -> Vec<u32> {
    let exact = row_named(&layer.dataset, text).ok();
    let is_part = !text.is_empty() && text.parse::<i64>().is_err();
    let mut parts = if is_part {
        layer.rows_named(text)
    } else {
        Vec::new()
    };
    parts.retain(|&row| Some(row) != exact);
    exact.into_iter().chain(parts).take(MOST_OFFERED).collect()
}

/// Lists rows under a field. Returns the one that was clicked, and whether the pointer is on the list.
fn offer(field: &Response, layer: &Layer, rows: &[u32]) -> (Option<u32>, bool) {
    let popup = Popup::from_response(field)
        .open(!rows.is_empty())
        .close_behavior(PopupCloseBehavior::IgnoreClicks);
    let list = popup
        .width(field.rect.width())
        .layout(Layout::top_down_justified(Align::Min))
        .show(|ui| {
            ui.style_mut().wrap_mode = Some(TextWrapMode::Extend);
            let mut picked = None;
            for (place, &row) in rows.iter().enumerate() {
                if ui
                    .selectable_label(
                        place == 0,
                        format::cut_short(&layer.label_of(row), LONGEST_NAME),
                    )
                    .clicked()
                {
                    picked = Some(row);
                }
            }
            picked
        });
    list.map_or((None, false), |list| {
        (list.inner, list.response.contains_pointer())
    })
}
