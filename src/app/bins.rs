//! What the histograms share: the selected rows' bars, and the drag that selects some.

use eframe::egui::{Color32, Painter, Rect, Response, Ui, pos2};

use super::{theme, widgets};
use crate::render::Histogram;
use crate::scene::draw::REGION_COLOUR;
use crate::scene::region::{Combine, RowSet};

/// The most rows that are counted for a histogram within a frame.
pub const SAMPLED: usize = 1 << 14;

/// How many selected rows lie in each bin, on the scale of the histogram's own counts.
pub fn of_selected(
    histogram: &Histogram,
    rows: &RowSet,
    value_of: impl Fn(usize) -> f64,
) -> Vec<usize> {
    let mut counts = vec![0_usize; histogram.counts.len()];
    let [low, high] = histogram.span;
    let sample = rows.sample(SAMPLED);
    let values = sample.iter().map(|&row| value_of(row as usize));
    let last = counts.len() - 1;
    for value in values.filter(|value| !value.is_nan()) {
        let bin = (value - low) / (high - low) * counts.len() as f64;
        counts[last.min(bin as usize)] += 1;
    }
    let counted = histogram.counts.iter().sum::<usize>() + histogram.missing;
    let scale = (counted * rows.count()) as f64 / (rows.among() * sample.len()) as f64;
    let scaled = |count: usize| (count as f64 * scale).ceil() as usize;
    counts.into_iter().map(scaled).collect()
}

pub fn paint(painter: &Painter, area: Rect, counts: &[usize], colour: Color32) {
    paint_up_to(painter, area, counts, highest(counts), colour);
}

pub fn paint_selected(painter: &Painter, area: Rect, all: &Histogram, counts: &[usize]) {
    let colour = theme::ink(REGION_COLOUR);
    paint_up_to(painter, area, counts, highest(&all.counts), colour);
}

fn highest(counts: &[usize]) -> usize {
    counts.iter().copied().max().unwrap_or(1)
}

fn paint_up_to(painter: &Painter, area: Rect, counts: &[usize], most: usize, colour: Color32) {
    for (bin, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
        let share = (count as f32 / most as f32).min(1.0);
        painter.rect_filled(bar(area, bin, counts.len(), share), 0, colour);
    }
}

/// Heights go by the root of the count's share, so that thin tails show beside a peak.
pub fn bar(area: Rect, bin: usize, bins: usize, share: f32) -> Rect {
    let width = area.width() / bins as f32;
    let left = area.left() + bin as f32 * width;
    let height = (share.sqrt() * area.height()).max(1.5);
    Rect::from_min_max(
        pos2(left, area.bottom() - height),
        pos2(left + width, area.bottom()),
    )
}

/// Marks the bins that a drag covers. When it ends, or at a click, gives the values in them, and how
/// their rows join the selected ones. The outermost bins reach to infinity.
pub fn brush(
    ui: &Ui,
    response: &Response,
    area: Rect,
    histogram: &Histogram,
) -> Option<([f64; 2], Combine)> {
    let bins = histogram.counts.len();
    let bin_at = |x: f32| (((x - area.left()) / area.width() * bins as f32) as usize).min(bins - 1);
    let now = bin_at(response.interact_pointer_pos()?.x);
    let pressed = ui.input(|input| input.pointer.press_origin());
    let first = pressed.map_or(now, |at| bin_at(at.x));
    let start = ui.data_mut(|data| *data.get_temp_mut_or(response.id, first));
    let [first, last] = [start.min(now), start.max(now)];
    let covered = bar(area, first, bins, 1.0).union(bar(area, last, bins, 1.0));
    let colour = theme::ink(REGION_COLOUR).gamma_multiply(0.3);
    ui.painter().rect_filled(covered, 0, colour);
    if !response.drag_stopped() && !response.clicked() {
        return None;
    }
    ui.data_mut(|data| data.remove::<usize>(response.id));
    let [low, high] = histogram.span;
    let edge = |bin: usize| match bin {
        0 => f64::NEG_INFINITY,
        _ if bin == bins => f64::INFINITY,
        _ => low + (high - low) * bin as f64 / bins as f64,
    };
    let combine = match ui.input(widgets::click_modifiers) {
        keys if keys.shift => Combine::Add,
        keys if keys.command => Combine::Subtract,
        _ => Combine::Replace,
    };
    Some(([edge(first), edge(last + 1)], combine))
}
