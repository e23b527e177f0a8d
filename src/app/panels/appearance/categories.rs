//! The categories that a layer is coloured by, each of which can be hidden.

use eframe::egui::{Response, Role, ScrollArea, Sense, Stroke, Ui, WidgetInfo, vec2};

use crate::app::{format, theme, widgets};
use crate::scene::Appearance;
use crate::scene::region::Filter;

const CHIP_HEIGHT: f32 = 18.0;
const GAP: f32 = 3.0;
const MOST_LINES: f32 = 5.5;

/// Gives the category whose rows should be selected.
pub fn show(
    ui: &mut Ui,
    look: &mut Appearance,
    entries: &[(String, [u8; 3])],
    more: usize,
    label: impl Fn(&str) -> String,
) -> Option<String> {
    let before = match &look.filter {
        Some(Filter::Without(hidden)) => hidden.clone(),
        _ => Vec::new(),
    };
    let mut hidden = before.clone();
    let mut selected = None;
    let area = ScrollArea::vertical()
        .id_salt("categories")
        .min_scrolled_height(0.0);
    area.max_height(MOST_LINES * (CHIP_HEIGHT + GAP))
        .show(ui, |ui| {
            ui.spacing_mut().item_spacing = vec2(GAP, GAP);
            ui.spacing_mut().interact_size.y = CHIP_HEIGHT;
            ui.horizontal_wrapped(|ui| {
                for (name, colour) in entries {
                    let response = chip(ui, &label(name), *colour, before.contains(name));
                    let others = entries.iter().map(|(other, _)| other.clone());
                    let others = others.filter(|other| other != name);
                    if response.secondary_clicked() {
                        hidden = others.collect();
                    } else if response.clicked() && ui.input(widgets::is_shift_click) {
                        selected = Some(name.clone());
                    } else if response.clicked()
                        && hidden.extract_if(.., |other| other == name).count() == 0
                    {
                        hidden.push(name.clone());
                    }
                }
            });
        });
    if more > 0 {
        widgets::hint(ui, format!("and {} more", format::grouped(more)));
    }
    if !before.is_empty() && widgets::wide_button(ui, "Show all", false).clicked() {
        hidden.clear();
    }
    if hidden != before {
        look.filter = (!hidden.is_empty()).then_some(Filter::Without(hidden));
    }
    selected
}

fn chip(ui: &mut Ui, name: &str, colour: [u8; 3], is_hidden: bool) -> Response {
    let ink = if is_hidden {
        theme::colours().muted
    } else {
        theme::colours().text
    };
    let text = ui
        .painter()
        .layout_no_wrap(name.to_owned(), theme::small(), ink);
    let width = (text.size().x + 24.0).min(ui.max_rect().width());
    let (rect, response) = ui.allocate_exact_size(vec2(width, CHIP_HEIGHT), Sense::click());
    let action = format!("{} {name}", if is_hidden { "Show" } else { "Hide" });
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &action));
    let painter = ui.painter_at(rect);
    let dot = rect.left_center() + vec2(9.0, 0.0);
    if response.hovered() || response.has_focus() || !is_hidden {
        let fill = if response.hovered() || response.has_focus() {
            theme::colours().hover
        } else {
            theme::colours().control
        };
        painter.rect_filled(rect, theme::RADIUS, fill);
    }
    if is_hidden {
        painter.circle_stroke(dot, 3.0, Stroke::new(1.0, theme::srgb(colour)))
    } else {
        painter.circle_filled(dot, 4.0, theme::srgb(colour))
    };
    painter.galley(dot + vec2(8.0, -text.size().y / 2.0), text, ink);
    response.on_hover_text(format!(
        "{action}. A right click shows it alone, and a Shift-click selects it"
    ))
}
