//! The clipping box's wires, and a handle on each of its faces.

use eframe::egui::{CursorIcon, Painter, Pos2, Rect, Role, Sense, Stroke, Ui, Vec2, WidgetInfo};

use crate::app::paint::{AXIS_COLOURS, project, project_line};
use crate::app::theme;
use crate::scene::Camera;
use crate::scene::region::{Axis, Clip};

const HANDLE_RADIUS: f32 = 6.0;
/// A face whose axis is shortened to less than this on screen has no handle, since the least drag
/// would fling it.
const LEAST_SIDEWAYS: f32 = 0.12;

struct Handle {
    axis: usize,
    is_upper: bool,
    at: Pos2,
    /// A step along the axis, on screen and in the world.
    step: (Vec2, f64),
}

fn handles(clip: Clip, camera: &Camera, view: Rect) -> impl Iterator<Item = Handle> {
    (0..6).filter_map(move |face| {
        let axis = face / 2;
        let is_upper = face % 2 == 1;
        let mut centre: [f64; 3] =
            std::array::from_fn(|axis| clip.min[axis].midpoint(clip.max[axis]));
        centre[axis] = if is_upper {
            clip.max[axis]
        } else {
            clip.min[axis]
        };
        let at = project(camera, view, centre)?;
        let one_point =
            camera.spread(camera.to_view(centre).z) / camera.focal_length(view.height());
        centre[axis] += one_point;
        let along = project(camera, view, centre)? - at;
        (view.contains(at) && along.length() > LEAST_SIDEWAYS).then_some(Handle {
            axis,
            is_upper,
            at,
            step: (along, one_point),
        })
    })
}

/// The box after this frame's drag, if there was one.
pub fn drag(ui: &Ui, view: Rect, camera: &Camera, mut clip: Clip) -> Option<Clip> {
    let before = clip;
    for Handle {
        axis,
        is_upper,
        at,
        step: (along, length),
    } in handles(before, camera, view)
    {
        let name = format!(
            "{} {} face",
            if is_upper { "Upper" } else { "Lower" },
            Axis::ALL[axis].name()
        );
        let reach = Rect::from_center_size(at, Vec2::splat(3.5 * HANDLE_RADIUS));
        let response = ui
            .interact(reach, ui.scope_id().with(&name), Sense::drag())
            .on_hover_cursor(CursorIcon::Grab);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        let shift = f64::from(response.drag_delta().dot(along) / along.length_sq()) * length;
        let [low, high] = [clip.min[axis], clip.max[axis]];
        [clip.min[axis], clip.max[axis]] = if ui.input(|input| input.modifiers.shift) {
            [low + shift, high + shift]
        } else if is_upper {
            [low, (high + shift).max(low)]
        } else {
            [(low + shift).min(high), high]
        };
    }
    (clip != before).then_some(clip)
}

/// The wires are faint unless the box is being edited.
pub fn paint(painter: &Painter, view: Rect, camera: &Camera, clip: Clip, is_edited: bool) {
    let corners = clip.corners();
    let strength = if is_edited { 0.8 } else { 0.22 };
    let edges = (0..8).flat_map(|corner| (0..3).map(move |axis| [corner, corner | 1 << axis]));
    for ends in edges
        .filter(|[from, to]| from != to)
        .filter_map(|ends| project_line(camera, view, ends.map(|end| corners[end])))
    {
        painter.line_segment(
            ends,
            Stroke::new(1.0, theme::colours().bright.gamma_multiply(strength)),
        );
    }
    for Handle {
        axis,
        at,
        step: (along, _),
        ..
    } in handles(clip, camera, view).filter(|_| is_edited)
    {
        let colour = theme::srgb(AXIS_COLOURS[axis]);
        let stem = along.normalized() * 2.4 * HANDLE_RADIUS;
        painter.line_segment(
            [at - stem, at + stem],
            Stroke::new(4.0, theme::colours().deep),
        );
        painter.line_segment([at - stem, at + stem], Stroke::new(2.0, colour));
        painter.circle(
            at,
            HANDLE_RADIUS,
            colour,
            Stroke::new(1.5, theme::colours().deep),
        );
    }
}
