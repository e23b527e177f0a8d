//! The axes of a graph whose nodes are placed by two values.

use eframe::egui::{Align2, Painter, Pos2, Rect, Stroke, Vec2, pos2};

use crate::app::paint::{plate, project};
use crate::app::{format, theme};
use crate::scene::region::round_below;
use crate::scene::{Plot, Scene};

/// In points: between the outermost nodes and an axis, and the least between two ticks.
const GAP: f32 = 14.0;
const TICK_ROOM: f32 = 56.0;
const TICK_LENGTH: f32 = 4.0;
/// The room that an axis keeps for its figures at the view's left and bottom edges.
const MARGINS: Vec2 = Vec2::new(92.0, 40.0);

/// The axes stay in view, however far that is zoomed in. Returns what their writing covers.
pub fn paint(painter: &Painter, view: Rect, scene: &Scene) -> Vec<Rect> {
    let Some(plot) = scene.visible_layers().find_map(|layer| layer.shown_plot()) else {
        return Vec::new();
    };
    let corner = |[x, y]: [f64; 2]| project(&scene.camera, view, [x, y, 0.0]);
    let (Some(low), Some(high)) = (corner([0.0; 2]), corner(Plot::SIZE)) else {
        return Vec::new();
    };
    let origin = pos2(
        (low.x - GAP).max(view.left() + MARGINS.x),
        (low.y + GAP).min(view.bottom() - MARGINS.y),
    );
    let far = pos2(high.x.min(view.right()), high.y.max(view.top() + MARGINS.y));
    let stroke = Stroke::new(1.0, theme::colours().muted);
    let mut covered = Vec::new();
    let mut write = |at: Pos2, anchor: Align2, text: String, font| {
        let galley = painter.layout_no_wrap(text, font, theme::colours().text);
        let rect = anchor.anchor_size(at, galley.size());
        plate(painter, rect.expand(1.0));
        painter.galley(rect.min, galley, theme::colours().text);
        covered.push(rect);
    };
    let sides = [
        (Vec2::DOWN, Align2::CENTER_TOP),
        (Vec2::LEFT, Align2::RIGHT_CENTER),
    ];
    for (axis, (outwards, anchor)) in sides.into_iter().enumerate() {
        let along = |coordinate: f32| {
            let mut at = origin;
            at[axis] = coordinate;
            at
        };
        painter.line_segment([origin, along(far[axis])], stroke);
        let on_screen = |value: f64| {
            low[axis]
                + (high[axis] - low[axis]) * (plot.place(axis, value) / Plot::SIZE[axis]) as f32
        };
        let span = origin[axis].min(far[axis]) - 0.5..=origin[axis].max(far[axis]) + 0.5;
        let count = f64::from((high[axis] - low[axis]).abs() / TICK_ROOM);
        for (value, text) in ticks(plot.range(axis), plot.axes[axis].is_log, count) {
            if span.contains(&on_screen(value)) {
                let at = along(on_screen(value));
                painter.line_segment([at, at + outwards * TICK_LENGTH], stroke);
                write(
                    at + outwards * (TICK_LENGTH + 2.0),
                    anchor,
                    text,
                    theme::small(),
                );
            }
        }
    }
    let [across, up] = plot.axes.each_ref().map(|axis| axis.column.clone());
    write(
        pos2(origin.x.midpoint(far.x), origin.y + 21.0),
        Align2::CENTER_TOP,
        across,
        theme::strong(),
    );
    write(
        pos2(origin.x, far.y - 10.0),
        Align2::CENTER_BOTTOM,
        up,
        theme::strong(),
    );
    covered
}

/// Round values within a range, about `count` of them or fewer, each with its text.
fn ticks([low, high]: [f64; 2], is_log: bool, count: f64) -> Vec<(f64, String)> {
    // Bounds the work when the view is zoomed far in.
    let count = count.clamp(2.0, 2000.0);
    let decades = (high / low).log10();
    if is_log && decades >= 1.0 {
        let multiples: &[f64] = if count >= 3.0 * decades {
            &[1.0, 2.0, 5.0]
        } else {
            &[1.0]
        };
        let powers = (low.log10().floor() as i32..=high.log10().ceil() as i32)
            .step_by((decades / count).ceil() as usize);
        let values =
            powers.flat_map(|power| multiples.iter().map(move |it| it * 10f64.powi(power)));
        let inside = values.filter(|value| (low * 0.9999..=high * 1.0001).contains(value));
        return inside
            .map(|value| (value, format::compact(value, 1)))
            .collect();
    }
    let step = round_below(2.5 * (high - low) / count);
    if !step.is_normal() {
        return vec![(low, format::compact(low, 4))];
    }
    let decimals = (-step.log10()).ceil().max(0.0) as usize;
    let multiples = (low / step).ceil() as i64..=(high / step).floor() as i64;
    let values = multiples.map(|multiple| multiple as f64 * step);
    values
        .map(|value| (value, format!("{value:.decimals$}")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn ticks_are_round_and_within_the_range() {
        let texts = |range, is_log, count| {
            Vec::from_iter(
                ticks(range, is_log, count)
                    .into_iter()
                    .map(|(_, text)| text),
            )
            .join(" ")
        };
        assert_eq!(texts([-0.13, 0.31], false, 10.0), "-0.1 0.0 0.1 0.2 0.3");
        assert_eq!(texts([1.0, 168.0], true, 10.0), "1 2 5 10 20 50 100");
        assert_eq!(texts([1.0, 168.0], true, 4.0), "1 10 100");
        assert_eq!(texts([7.0, 7.0], false, 10.0), "7");
    }
}
