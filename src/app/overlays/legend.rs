//! What the active layer's colours mean.

use eframe::egui::{Align2, Painter, Rect, Vec2, vec2};

use crate::app::paint::{MARGIN, paint_ramp, plate};
use crate::app::{format, theme};
use crate::render::Legend;
use crate::scene::Layer;
use crate::scene::region::Filter;

const LINE_HEIGHT: f32 = 16.0;
const PADDING: Vec2 = vec2(10.0, 6.0);
const MOST_LISTED: usize = 12;
const RAMP_WIDTH: f32 = 160.0;

/// Returns what it covers.
pub fn paint(painter: &Painter, view: Rect, legend: &Legend, layer: &Layer) -> Rect {
    let (filter, unit) = (layer.appearance.filter.as_ref(), layer.colour_unit());
    let write = |painter: &Painter, at, anchor, text: &str, colour| {
        painter.text(at, anchor, text, theme::small(), colour)
    };
    // Paints the plate and the title, and returns the plate and the lines below the title.
    let open = |title: &str, width: f32, lines: usize| {
        let size = vec2(width, (lines + 1) as f32 * LINE_HEIGHT) + 2.0 * PADDING;
        let rect = Align2::RIGHT_BOTTOM.align_size_within_rect(size, view.shrink(MARGIN));
        plate(painter, rect);
        let inner = rect.shrink2(PADDING);
        let line = inner.with_max_y(inner.top() + LINE_HEIGHT);
        let painter = painter.with_clip_rect(inner);
        write(
            &painter,
            line.left_center(),
            Align2::LEFT_CENTER,
            title,
            theme::colours().bright,
        );
        (rect, painter, move |index: usize| {
            line.translate(vec2(0.0, (index + 1) as f32 * LINE_HEIGHT))
        })
    };
    match legend {
        Legend::Ramp {
            title, range, map, ..
        } => {
            let (rect, painter, line) = open(&format::length_label(title, unit), RAMP_WIDTH, 2);
            paint_ramp(&painter, line(0).shrink2(vec2(0.0, 4.0)), *map);
            let [low, high] = ends(*range);
            write(
                &painter,
                line(1).left_center(),
                Align2::LEFT_CENTER,
                &low,
                theme::colours().text,
            );
            write(
                &painter,
                line(1).right_center(),
                Align2::RIGHT_CENTER,
                &high,
                theme::colours().text,
            );
            rect
        }
        Legend::Categories {
            title,
            entries,
            more,
        } => {
            let is_hidden =
                |name| matches!(filter, Some(Filter::Without(hidden)) if hidden.contains(name));
            let label = layer.category_labels();
            let mut entries: Vec<_> = entries
                .iter()
                .filter(|(name, _)| !is_hidden(name))
                .map(|(name, colour)| (label(name), *colour))
                .collect();
            let more = more + entries.split_off(entries.len().min(MOST_LISTED)).len();
            let rest = (more > 0).then(|| format!("and {} more", format::grouped(more)));
            let width = |text: &String| {
                painter
                    .layout_no_wrap(text.clone(), theme::small(), theme::colours().text)
                    .size()
                    .x
            };
            let texts = entries
                .iter()
                .map(|(name, _)| name)
                .chain([title])
                .chain(&rest);
            let widest = (texts.map(width).fold(0.0, f32::max) + 14.0).min(RAMP_WIDTH);
            let (rect, painter, line) = open(title, widest, entries.len() + rest.iter().len());
            for (index, (name, colour)) in entries.iter().enumerate() {
                let start = line(index).left_center();
                painter.circle_filled(start + vec2(4.0, 0.0), 4.0, theme::srgb(*colour));
                write(
                    &painter,
                    start + vec2(14.0, 0.0),
                    Align2::LEFT_CENTER,
                    name,
                    theme::colours().text,
                );
            }
            if let Some(rest) = rest {
                write(
                    &painter,
                    line(entries.len()).left_center(),
                    Align2::LEFT_CENTER,
                    &rest,
                    theme::colours().muted,
                );
            }
            rect
        }
    }
}

/// Both ends of a range, with enough decimals to tell them apart however far from zero they lie.
fn ends(range: [f64; 2]) -> [String; 2] {
    if range.iter().all(|end| end.fract() == 0.0) {
        range.map(|end| format::compact(end, 3))
    } else {
        range.map(|end| format::aligned(end, range[1] - range[0], 3))
    }
}
