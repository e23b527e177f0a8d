//! The step inspector: every candidate of the followed walk's next step, by formula and by
//! sampling.

use eframe::egui::{
    Align2, Color32, FontId, Label, Rect, RichText, Role, Sense, Ui, WidgetInfo, vec2,
};

use crate::app::frame::FrameContext;
use crate::app::panels::names::row_title;
use crate::app::{format, table, theme, widgets};
use crate::compute::walk::TransitionDistribution;
use crate::compute::walk::Turn;
use crate::scene::draw::turn_colour;
use crate::scene::{Action, Layer, Playback, StudyChange};

const NUMBER_WIDTH: f32 = 56.0;
const KIND_WIDTH: f32 = 60.0;

pub fn show(ui: &mut Ui, frame: &mut FrameContext, layer: &Layer, playback: &Playback) {
    super::followed(ui, frame, playback);
    let Some(transitions) = &playback.transitions else {
        return;
    };
    let from = transitions
        .previous
        .map(|previous| format!(", from {}", row_title(layer, previous)));
    let title = format!(
        "At {}{}",
        row_title(layer, transitions.node),
        from.unwrap_or_default()
    );
    widgets::heading(ui, &title, |ui| {
        let Some(held) = frame.workspace.controllers.walks.held else {
            return;
        };
        let [p, q] = [held.p, held.q].map(|value| format::compact(value, 3));
        let tooltip = format!(
            "The walk is held as p = {p} and q = {q} made it, so that this step stays in view"
        );
        if ui
            .small_button("Walk again")
            .on_hover_text(tooltip)
            .clicked()
        {
            frame.emit(Action::Study(StudyChange::Release));
        }
    });
    if transitions
        .shares
        .iter()
        .all(|share| share.probability == 0.0)
    {
        ui.add(Label::new(
            RichText::new("A dead end: the walk stops here.").weak(),
        ));
        return;
    }
    kinds(ui, transitions);
    let (_, header) = ui.allocate_space(vec2(ui.available_width(), 14.0));
    paint(
        ui,
        header,
        ["Candidate", "Kind", "Exact", "Seen"],
        None,
        &theme::small(),
    );
    let pointed = table::rows(
        ui,
        "candidates",
        transitions.branches.len(),
        ui.available_height(),
        |ui, rect, place| {
            let branch = transitions.branches[place];
            let name = layer.label_of(branch.target);
            let cells = [
                &name,
                name_of(branch.turn),
                &percent(branch.probability),
                &percent(branch.frequency),
            ];
            paint(ui, rect, cells, Some(branch.turn), &theme::body());
            format!("Go to {name}")
        },
    );
    let target = |place: usize| transitions.branches[place].target;
    frame.highlighted = pointed.hovered.map(target);
    frame.actions.extend(
        pointed
            .clicked
            .map(|place| Action::GoTo(layer.id(), target(place))),
    );
}

/// A bar split among the kinds, and a line for each.
fn kinds(ui: &mut Ui, transitions: &TransitionDistribution) {
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 2.0;
        let (_, mut rest) = ui.allocate_space(vec2(ui.available_width(), 7.0));
        let width = rest.width();
        for share in &transitions.shares {
            let part;
            (part, rest) =
                rest.split_left_right_at_x(rest.left() + width * share.probability as f32);
            ui.painter()
                .rect_filled(part, 1, theme::srgb(turn_colour(share.turn)));
            let (rect, response) = ui.allocate_exact_size(vec2(width, 17.0), Sense::hover());
            let count = format::count(share.count, "edge");
            let exact = percent(share.probability);
            paint(
                ui,
                rect,
                [
                    &count,
                    name_of(share.turn),
                    &exact,
                    &percent(share.frequency),
                ],
                Some(share.turn),
                &theme::strong(),
            );
            response.widget_info(|| {
                WidgetInfo::labeled(
                    Role::Label,
                    true,
                    format!("{} {exact}", name_of(share.turn)),
                )
            });
            let samples = format::grouped(transitions.samples as usize);
            response.on_hover_text(format!(
                "{}. Seen is over {samples} sampled steps",
                meaning(share.turn)
            ));
        }
    });
}

fn paint(
    ui: &Ui,
    rect: Rect,
    [name, kind, exact, seen]: [&str; 4],
    turn: Option<Turn>,
    font: &FontId,
) {
    let inner = rect.shrink2(vec2(4.0, 0.0));
    let text = |at, align, text: &str, colour: Color32| {
        _ = ui.painter().text(at, align, text, font.clone(), colour)
    };
    let (plain, tint) = turn.map_or((theme::colours().muted, theme::colours().muted), |turn| {
        (theme::colours().text, theme::ink(turn_colour(turn)))
    });
    let (names, rest) =
        inner.split_left_right_at_x(inner.right() - 2.0 * NUMBER_WIDTH - KIND_WIDTH);
    let clipped = ui.painter_at(names.with_max_x(names.right() - 6.0));
    clipped.text(
        names.left_center(),
        Align2::LEFT_CENTER,
        name,
        font.clone(),
        plain,
    );
    text(rest.left_center(), Align2::LEFT_CENTER, kind, tint);
    text(
        rest.right_center() - vec2(NUMBER_WIDTH, 0.0),
        Align2::RIGHT_CENTER,
        exact,
        plain,
    );
    text(
        rest.right_center(),
        Align2::RIGHT_CENTER,
        seen,
        theme::colours().muted,
    );
}

/// A share too small for a percentage of this width is written as itself, with an exponent.
fn percent(share: f64) -> String {
    match share {
        0.0 => "0".to_owned(),
        ..1e-4 => format!("{share:.1e}"),
        ..1e-2 => format!("{:.3}%", share * 100.0),
        ..0.9999 => format!("{:.2}%", share * 100.0),
        _ => format!("{:.1}%", share * 100.0),
    }
}

fn name_of(turn: Turn) -> &'static str {
    match turn {
        Turn::First => "first",
        Turn::Return => "return",
        Turn::Common => "common",
        Turn::Outward => "outward",
    }
}

fn meaning(turn: Turn) -> &'static str {
    match turn {
        Turn::First => "The first step goes by weight alone",
        Turn::Return => "Straight back: the edge's weight over p",
        Turn::Common => "To a neighbour of the previous node too: the edge's weight",
        Turn::Outward => "Away from the previous node: the edge's weight over q",
    }
}
