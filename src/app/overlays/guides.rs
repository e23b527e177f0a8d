//! The axes and the scale bar.

use eframe::egui::{Align2, Painter, Pos2, Rect, Stroke, Vec2, pos2, vec2};

use crate::app::paint::{AXIS_COLOURS, MARGIN, plate, plate_colour};
use crate::app::{format, theme};
use crate::geo::LengthUnit;
use crate::scene::Camera;
use crate::scene::region::{Axis, round_below};

const AXES_RADIUS: f32 = 34.0;
const LONGEST_BAR: f64 = 130.0;

/// Returns what they cover.
pub fn paint(
    painter: &Painter,
    view: Rect,
    camera: &Camera,
    unit: Option<LengthUnit>,
) -> [Rect; 2] {
    let corner = view.left_bottom() + vec2(MARGIN, -MARGIN);
    let disc = Align2::LEFT_BOTTOM.anchor_size(corner, Vec2::splat(2.0 * AXES_RADIUS));
    axes(painter, disc.center(), camera);
    let bar = scale_bar(
        painter,
        corner + vec2(2.0 * AXES_RADIUS + 10.0, 0.0),
        camera.focal_length(view.height()) / camera.distance,
        unit,
    );
    [disc, bar]
}

fn axes(painter: &Painter, centre: Pos2, camera: &Camera) {
    painter.circle_filled(centre, AXES_RADIUS, plate_colour());
    let rotation = camera.rotation().cast::<f32>();
    let mut furthest_first = [0, 1, 2];
    furthest_first.sort_by(|&a, &b| rotation[(2, b)].total_cmp(&rotation[(2, a)]));
    for axis in furthest_first {
        let name = Axis::ALL[axis].name();
        let colour = theme::ink(AXIS_COLOURS[axis]);
        let direction = vec2(rotation[(0, axis)], -rotation[(1, axis)]);
        let tip = direction * (AXES_RADIUS - 16.0);
        painter.line_segment([centre, centre + tip], Stroke::new(1.6, colour));
        let outward = if direction.length() > 0.05 {
            direction.normalized()
        } else {
            Vec2::new(-0.7, 0.7)
        };
        painter.text(
            centre + tip + outward * 8.0,
            Align2::CENTER_CENTER,
            name,
            theme::small(),
            colour,
        );
    }
}

/// A round length, true at the depth of the pivot.
fn scale_bar(
    painter: &Painter,
    corner: Pos2,
    points_per_unit: f64,
    unit: Option<LengthUnit>,
) -> Rect {
    let length = round_below(LONGEST_BAR / points_per_unit);
    let width = (length * points_per_unit) as f32;
    let text = painter.layout_no_wrap(
        format::length(format::compact(length, 1), unit),
        theme::small(),
        theme::colours().text,
    );
    let rect = Align2::LEFT_BOTTOM.anchor_size(corner, vec2(width + text.size().x + 26.0, 22.0));
    plate(painter, rect);
    let left = rect.left() + 9.0;
    let y = painter.round_to_pixel_center(rect.center().y + 2.0);
    let bracket = vec![
        pos2(left, y - 5.0),
        pos2(left, y),
        pos2(left + width, y),
        pos2(left + width, y - 5.0),
    ];
    painter.line(bracket, Stroke::new(1.0, theme::colours().text));
    painter.galley(
        pos2(left + width + 8.0, rect.center().y - text.size().y / 2.0),
        text,
        theme::colours().text,
    );
    rect
}
