//! The command palette: type a few letters to find any tool, command or layer.

use std::collections::HashSet;

use eframe::egui::{
    Align2, Context, Id, Key, Margin, Modal, Modifiers, Response, Role, ScrollArea, Sense,
    TextEdit, Ui, WidgetInfo, vec2,
};

use super::{entries, tools, walks};
use crate::app::frame::FrameContext;
use crate::app::keys::{self, Entry};
use crate::app::overlays::Overlays;
use crate::app::paint::line_within;
use crate::app::state::PaletteState;
use crate::app::{format, theme, zoom};
use crate::scene::Action;

const WIDTH: f32 = 600.0;
const LINE_HEIGHT: f32 = 24.0;
const LINES_IN_SIGHT: f32 = 12.0;
/// From the top of the window.
const DROP: f32 = 70.0;

pub fn show(context: &Context, frame: &mut FrameContext) {
    let Some(mut state) = frame.window.palette.take() else {
        return;
    };
    let id = Id::unique("palette");
    let modal = Modal::new(id)
        .area(Modal::default_area(id).anchor(Align2::CENTER_TOP, vec2(0.0, DROP)))
        .frame(theme::floating());
    let all = all_entries(context, frame);
    let sheet = modal.show(context, |ui| contents(ui, &mut state, &all));
    match sheet.inner {
        Some(entry) => entry.run(context, frame),
        None if sheet.should_close() => {}
        None => frame.window.palette = Some(state),
    }
}

fn all_entries(context: &Context, frame: &FrameContext) -> Vec<Entry> {
    let workspace = frame.workspace;
    let prefixed = |prefix: &str, mut entry: Entry| {
        entry.name = format!("{prefix}: {}", entry.name);
        entry
    };
    let mut all = tools::entries(workspace.active_layer());
    all.extend(walks::entries().map(|entry| prefixed("Walks", entry)));
    all.extend(entries::saving(context, workspace));
    all.extend(entries::reading(workspace));
    all.extend(entries::exporting(context, workspace));
    all.extend(entries::layers(workspace));
    all.extend([entries::open_folder(), entries::restore()]);
    let commands = keys::all().into_iter();
    let commands = commands.filter(|command| command.name != keys::PALETTE.name);
    all.extend(commands.map(|command| Entry::of(command, context)));
    let samples = entries::samples().into_iter();
    all.extend(samples.map(|entry| prefixed("Open a sample", entry)));
    all.extend(switches(frame));
    all.extend(entries::THEMES.map(|(theme, name)| {
        prefixed(
            "Theme",
            Entry::new(name, move |context, _| context.set_theme(theme)),
        )
    }));
    all.extend(
        zoom::COMMANDS.map(|(name, _, zoom)| Entry::new(name, move |context, _| zoom(context))),
    );
    // A menu's entry knows when its command cannot run, so it is the one that stays.
    let mut names = HashSet::new();
    all.retain(|entry| names.insert(entry.name.clone()));
    all.extend(workspace.scene.layers.iter().map(|layer| {
        let name = format::shortened(&layer.name);
        prefixed("Layer", Entry::emitting(name, Action::Activate(layer.id())))
    }));
    all
}

fn switches(frame: &FrameContext) -> Vec<Entry> {
    let named = |name: &str, is_on| format!("{name}: turn {}", if is_on { "off" } else { "on" });
    let mut overlays: Overlays = frame.window.view.overlays;
    let switches = overlays.switches().into_iter().enumerate();
    let mut entries = Vec::from_iter(switches.map(|(place, (name, is_on))| {
        Entry::new(named(name, *is_on), move |_, frame| {
            *frame.window.view.overlays.switches()[place].1 ^= true
        })
    }));
    let timings = Entry::new(
        named("Timings", frame.window.unfolds_timings),
        |_, frame| frame.window.unfolds_timings ^= true,
    );
    entries.push(timings.help("Each phase's time, and the choice of CPU or CUDA"));
    entries
}

/// Those that have every word of the query: by their names first, and those that can run before the
/// rest.
fn matching<'a>(entries: &'a [Entry], query: &str) -> Vec<&'a Entry> {
    let query = query.trim().to_lowercase();
    let has_words = |text: &str| query.split_whitespace().all(|word| text.contains(word));
    let rank = |entry: &Entry| {
        let name = entry.name.to_lowercase();
        let described = format!("{name} {}", entry.help.to_lowercase());
        let all = format!("{described} {}", entry.keywords.to_lowercase());
        let tests = [
            name.starts_with(&query),
            has_words(&name),
            has_words(&described),
            has_words(&all),
        ];
        tests.iter().position(|&passes| passes)
    };
    let mut found = Vec::from_iter(
        entries
            .iter()
            .filter_map(|entry| Some((rank(entry)?, entry))),
    );
    found.sort_by_key(|&(rank, entry)| (rank, entry.refusal.is_some()));
    found.into_iter().map(|(_, entry)| entry).collect()
}

/// Returns the entry to run.
fn contents<'a>(ui: &mut Ui, state: &mut PaletteState, all: &'a [Entry]) -> Option<&'a Entry> {
    ui.set_width(WIDTH.min(ui.ctx().content_rect().width() - 60.0));
    // Before the field, which would take these keys for itself.
    let [ups, downs, enters] = [Key::ArrowUp, Key::ArrowDown, Key::Enter]
        .map(|key| ui.input_mut(|input| input.count_and_consume_key(Modifiers::NONE, key)));
    let field = TextEdit::singleline(&mut state.query)
        .hint_text("Find a tool, a command or a layer")
        .margin(Margin::symmetric(8, 6))
        .desired_width(f32::INFINITY);
    let field = ui.add(field).accessible_name("Command");
    if !field.has_focus() {
        field.request_focus();
    }
    if field.changed() {
        state.place = 0;
    }
    let found = matching(all, &state.query);
    state.place = (state.place + downs)
        .saturating_sub(ups)
        .min(found.len().saturating_sub(1));
    let has_moved = ups + downs > 0 || field.changed();

    let mut chosen = found.get(state.place).copied().filter(|_| enters > 0);
    let height = (LINES_IN_SIGHT * LINE_HEIGHT).min(ui.ctx().content_rect().height() - 2.0 * DROP);
    let area = ScrollArea::vertical()
        .min_scrolled_height(height)
        .max_height(height);
    area.animated(false).show(ui, |ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (place, &entry) in found.iter().enumerate() {
            let response = line(ui, entry, place == state.place);
            if has_moved && place == state.place {
                response.scroll_to_me(None);
            }
            if response.clicked() {
                chosen = Some(entry);
            }
        }
        if found.is_empty() {
            ui.weak("Nothing has those words");
        }
    });
    chosen.filter(|entry| entry.refusal.is_none())
}

fn line(ui: &mut Ui, entry: &Entry, is_current: bool) -> Response {
    let colours = theme::colours();
    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), LINE_HEIGHT), Sense::CLICK);
    let can_run = entry.refusal.is_none();
    response.widget_info(|| WidgetInfo::labeled(Role::ListItem, can_run, &entry.name));
    let painter = ui.painter();
    if is_current || response.hovered() {
        let fill = if is_current && can_run {
            colours.accent_fill
        } else {
            colours.control
        };
        painter.rect_filled(rect, theme::RADIUS, fill);
    }
    let mut rest = rect.shrink2(vec2(10.0, 0.0));
    let keys = painter.text(
        rest.right_center(),
        Align2::RIGHT_CENTER,
        &entry.keys,
        theme::small(),
        colours.muted,
    );
    rest.max.x = keys.left();
    let name_colour = if can_run {
        colours.bright
    } else {
        colours.muted
    };
    for (text, font, colour) in [
        (entry.name.as_str(), theme::body(), name_colour),
        (
            entry.refusal.unwrap_or(&entry.help),
            theme::small(),
            colours.muted,
        ),
    ] {
        let galley = line_within(painter, text, font, colour, rest.width().max(0.0));
        let place = Align2::LEFT_CENTER.anchor_size(rest.left_center(), galley.size());
        painter.galley(place.min, galley, colour);
        rest.min.x = place.right() + 10.0;
    }
    response
}
