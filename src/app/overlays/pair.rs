//! The second selected row, and the gradient of its distance from the first.

use eframe::egui::{Color32, Painter, Pos2, Rect, Shape, Stroke};
use nalgebra::Vector3;

use crate::app::paint::project;
use crate::app::theme;
use crate::scene::Workspace;
use crate::scene::draw::{GRADIENT_COLOUR, SELECTION_COLOUR};

/// The longer arrow's length in points, if it lies across the view at the depth of the pivot.
const ARROW_LENGTH: f64 = 90.0;
const HEAD_LENGTH: f32 = 11.0;

pub fn paint(painter: &Painter, view: Rect, workspace: &Workspace) -> Option<()> {
    let (selection, layer) = workspace.scene.selected()?;
    let pair = workspace.scene.pair.as_ref()?;
    let camera = &workspace.scene.camera;
    let colour = theme::srgb(SELECTION_COLOUR);
    let points = [layer.position(selection.row)?, layer.position(pair.row)?];
    let ends = [
        project(camera, view, points[0])?,
        project(camera, view, points[1])?,
    ];
    // An end just in front of the eye lies very far off screen, and dashes all the way there would
    // never finish.
    let dash = (ends[0].distance(ends[1]) / 400.0).max(5.0);
    painter.line_segment(
        ends,
        Stroke::new(3.0, theme::colours().deep.gamma_multiply(0.6)),
    );
    painter.extend(Shape::dashed_line(
        &ends,
        Stroke::new(1.4, colour),
        dash,
        dash,
    ));
    painter.circle_stroke(ends[1], 6.0, Stroke::new(4.0, theme::colours().deep));
    painter.circle_stroke(ends[1], 7.0, Stroke::new(2.0, colour));

    let gradients = pair.gradients?.map(Vector3::from);
    let longest =
        Some(gradients[0].norm().max(gradients[1].norm())).filter(|length| length.is_normal())?;
    let scale = ARROW_LENGTH * camera.distance / camera.focal_length(view.height()) / longest;
    for ((point, start), gradient) in points.into_iter().zip(ends).zip(gradients) {
        let tip = project(
            camera,
            view,
            (Vector3::from(point) + gradient * scale).into(),
        )?;
        arrow(painter, start, tip, theme::srgb(GRADIENT_COLOUR));
    }
    Some(())
}

fn arrow(painter: &Painter, start: Pos2, tip: Pos2, colour: Color32) {
    let head = (tip - start).normalized() * HEAD_LENGTH.min(start.distance(tip));
    let neck = tip - head;
    let wing = head.rot90() * 0.5;
    painter.line_segment([start, neck], Stroke::new(5.0, theme::colours().deep));
    painter.add(Shape::convex_polygon(
        vec![tip, neck - wing, neck + wing],
        colour,
        Stroke::new(1.0, theme::colours().deep),
    ));
    painter.line_segment([start, neck + head * 0.2], Stroke::new(2.4, colour));
}
