//! What the view says in its corner and at its centre: errors, hints, and why it is empty.

use eframe::egui::{Align2, Color32, Painter, Rect, Stroke, StrokeKind, Vec2};

use crate::app::paint::{MARGIN, tag};
use crate::app::state::{Mode, ViewState};
use crate::app::{format, theme};
use crate::render::{self, Frame, Renderer};
use crate::scene::{Task, Workspace};

pub fn paint(
    painter: &Painter,
    view: Rect,
    workspace: &Workspace,
    state: &ViewState,
    renderer: &Renderer,
    drawn: &Frame,
) {
    let colours = theme::colours();
    if let Some((text, colour)) = corner_message(state, renderer, drawn) {
        tag(painter, view.left_top() + Vec2::splat(MARGIN), text, colour);
    }
    let is_dropping = painter
        .ctx()
        .input(|input| !input.raw.hovered_files.is_empty());
    let message = if is_dropping {
        let fill = colours.deep.gamma_multiply(0.8);
        let outline = Stroke::new(2.0, colours.accent);
        painter.rect(view.shrink(8.0), 8, fill, outline, StrokeKind::Inside);
        Some("Drop to open".to_owned())
    } else {
        why_empty(workspace, drawn)
    };
    if let Some(message) = message {
        painter.text(
            view.center(),
            Align2::CENTER_CENTER,
            message,
            theme::body(),
            colours.muted,
        );
    }
}

fn corner_message(
    state: &ViewState,
    renderer: &Renderer,
    drawn: &Frame,
) -> Option<(String, Color32)> {
    let colours = theme::colours();
    if let Some(failure) = renderer.failure() {
        let text = match failure {
            render::Error::Panic(_) => "Part of the scene could not be drawn".to_owned(),
            failure => failure.to_string(),
        };
        Some((text, colours.error))
    } else if let Some(hint) = hint(state) {
        Some((hint.to_owned(), colours.text))
    } else if drawn.has_overview {
        let text = "Showing a sample while the rest is prepared…";
        Some((text.to_owned(), colours.text))
    } else if drawn.exceeds_edge_budget && drawn.edges_drawn < drawn.edges_total && !drawn.preparing
    {
        let shown = format::grouped(drawn.edges_drawn as usize);
        let total = format::count(drawn.edges_total as usize, "edge");
        let text = format!("Drawing {shown} of {total}, in and around the view");
        Some((text, colours.text))
    } else {
        None
    }
}

fn hint(state: &ViewState) -> Option<&'static str> {
    match state.mode {
        Mode::Pick => None,
        Mode::Box | Mode::Lasso => {
            Some("Drag round points. Shift adds, Ctrl subtracts, right drag moves the view")
        }
        Mode::Measure if state.ruler_start.is_some() => Some("Click the point to measure to"),
        Mode::Measure => Some("Click the point to measure from"),
        Mode::Section if state.extends_section => {
            Some("Click the next corner. A double-click or Esc ends the line")
        }
        Mode::Section => Some("Click where the section starts"),
        Mode::Clip => Some("Drag a handle to move its face, with Shift the whole box"),
    }
}

fn why_empty(workspace: &Workspace, drawn: &Frame) -> Option<String> {
    let scene = &workspace.scene;
    if scene.layers.is_empty() {
        let opening = workspace
            .activities()
            .find(|activity| matches!(activity.task, Task::Open(_) | Task::OpenSample));
        Some(match opening {
            Some(activity) => format!("{}…", activity.title),
            None => "Drop a point cloud or a graph here, or choose File > Open".to_owned(),
        })
    } else if drawn.preparing && drawn.points_drawn == 0 {
        Some("Preparing the view…".to_owned())
    } else if scene.bounds().is_some() && scene.clipped_corners().is_empty() {
        Some("The clipping box or the slice lies outside all the layers".to_owned())
    } else {
        None
    }
}
