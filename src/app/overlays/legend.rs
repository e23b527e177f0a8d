//! What the active layer's colours mean.

use eframe::egui::{Align2, Color32, Painter, Pos2, Rect, Stroke, StrokeKind, Vec2, vec2};

use crate::app::paint::{MARGIN, line_within, paint_ramp, plate};
use crate::app::{format, theme};
use crate::render::{ColourMap, Legend, MISSING_COLOUR};
use crate::scene::Layer;
use crate::scene::region::Filter;

const LINE_HEIGHT: f32 = 16.0;
const PADDING: Vec2 = vec2(10.0, 6.0);
/// Of a ramp, and at most of a column of categories.
const WIDTH: f32 = 160.0;
/// From an entry's start to its name.
const SWATCH_WIDTH: f32 = 14.0;
const GUTTER: f32 = 10.0;
/// A longer list gets further columns before it gets longer.
const USUAL_LINES: usize = 12;
/// The most of the view's width and height that a list of categories takes.
const LARGEST_SHARE: Vec2 = vec2(0.36, 0.7);
/// In points: a node this near a plate is partly under it.
const NODE_RADIUS: f32 = 8.0;

/// Where a legend may go.
#[derive(Clone, Copy)]
struct Room<'a> {
    view: Rect,
    nodes: &'a [Pos2],
}

impl Room<'_> {
    /// At the bottom, unless it would cover nodes there and none at the top.
    fn place(self, size: Vec2) -> Rect {
        let places = [Align2::RIGHT_BOTTOM, Align2::RIGHT_TOP]
            .map(|corner| corner.align_size_within_rect(size, self.view.shrink(MARGIN)));
        let is_free = |place: &Rect| {
            !self
                .nodes
                .iter()
                .any(|&node| place.expand(NODE_RADIUS).contains(node))
        };
        places.into_iter().find(is_free).unwrap_or(places[0])
    }
}

/// Returns what it covers.
pub fn paint(painter: &Painter, view: Rect, legend: &Legend, layer: &Layer) -> Rect {
    paint_beside(painter, view, legend, layer, &[])
}

/// The same, clear of some nodes if it can be.
pub fn paint_beside(
    painter: &Painter,
    view: Rect,
    legend: &Legend,
    layer: &Layer,
    nodes: &[Pos2],
) -> Rect {
    let room = Room { view, nodes };
    match legend {
        Legend::Ramp {
            title,
            range,
            map,
            histogram,
        } => {
            let title = format::length_label(title, layer.colour_unit());
            ramp(painter, room, &title, *range, *map, histogram.missing > 0)
        }
        Legend::Categories {
            title,
            entries,
            more,
        } => {
            let filter = layer.appearance.filter.as_ref();
            let is_hidden =
                |name| matches!(filter, Some(Filter::Without(hidden)) if hidden.contains(name));
            let label = layer.category_labels();
            let entries: Vec<_> = entries
                .iter()
                .filter(|(name, _)| !is_hidden(name))
                .map(|(name, colour)| (label(name), *colour))
                .collect();
            categories(painter, room, title, &entries, *more)
        }
    }
}

fn ramp(
    painter: &Painter,
    room: Room,
    title: &str,
    range: [f64; 2],
    map: ColourMap,
    has_missing: bool,
) -> Rect {
    let rect = open(painter, room, title, WIDTH, 2 + usize::from(has_missing));
    let bar = line(rect, 1).shrink2(vec2(0.0, 4.0));
    paint_ramp(painter, bar, map);
    painter.rect_stroke(bar, 0, rim(), StrokeKind::Outside);
    let sides = [Align2::LEFT_CENTER, Align2::RIGHT_CENTER];
    for (side, end) in sides.into_iter().zip(ends(range)) {
        let at = side.pos_in_rect(&line(rect, 2));
        painter.text(at, side, end, theme::small(), theme::colours().text);
    }
    if has_missing {
        entry(painter, line(rect, 3), "no value", MISSING_COLOUR);
    }
    rect
}

/// `more` counts the categories that are not among the `entries`.
fn categories(
    painter: &Painter,
    room: Room,
    title: &str,
    entries: &[(String, [u8; 3])],
    more: usize,
) -> Rect {
    let width_of = |text: &str| {
        let galley = line_within(painter, text, theme::small(), Color32::PLACEHOLDER, WIDTH);
        galley.size().x.ceil() + 1.0
    };
    let longest = entries.iter().map(|(name, _)| width_of(name));
    let column = (longest.fold(0.0, f32::max) + SWATCH_WIDTH).min(WIDTH);
    let most = room.view.size() * LARGEST_SHARE - 2.0 * PADDING;
    let most_columns = (((most.x + GUTTER) / (column + GUTTER)) as usize).max(1);
    // The title and the count of the rest take a line each.
    let most_lines = ((most.y / LINE_HEIGHT) as usize).max(3) - 2;
    let columns = entries
        .len()
        .div_ceil(USUAL_LINES.min(most_lines))
        .clamp(1, most_columns);
    let lines = entries.len().div_ceil(columns).min(most_lines);
    let listed = &entries[..entries.len().min(columns * lines)];
    let more = more + entries.len() - listed.len();
    let rest = (more > 0).then(|| format!("and {} more", format::grouped(more)));

    let width = (columns as f32 * (column + GUTTER) - GUTTER)
        .max(width_of(title))
        .max(rest.as_deref().map_or(0.0, width_of));
    let rect = open(painter, room, title, width, lines + rest.iter().len());
    for (place, (name, colour)) in listed.iter().enumerate() {
        let left = (place / lines) as f32 * (column + GUTTER);
        let corner = line(rect, 1 + place % lines).min + vec2(left, 0.0);
        let cell = Rect::from_min_size(corner, vec2(column, LINE_HEIGHT));
        entry(painter, cell, name, *colour);
    }
    if let Some(rest) = rest {
        write(
            painter,
            line(rect, lines + 1),
            &rest,
            theme::colours().muted,
        );
    }
    rect
}

/// Paints a plate with a title, and room for `lines` below that.
fn open(painter: &Painter, room: Room, title: &str, width: f32, lines: usize) -> Rect {
    let size = vec2(width, (lines + 1) as f32 * LINE_HEIGHT) + 2.0 * PADDING;
    let rect = room.place(size);
    plate(painter, rect);
    write(painter, line(rect, 0), title, theme::colours().bright);
    rect
}

fn line(plate: Rect, index: usize) -> Rect {
    let inner = plate.shrink2(PADDING);
    let top = inner.top() + index as f32 * LINE_HEIGHT;
    inner.with_min_y(top).with_max_y(top + LINE_HEIGHT)
}

fn entry(painter: &Painter, cell: Rect, name: &str, colour: [u8; 3]) {
    let centre = cell.left_center() + vec2(4.5, 0.0);
    painter.circle(centre, 4.0, theme::srgb(colour), rim());
    let rest = cell.with_min_x(cell.left() + SWATCH_WIDTH);
    write(painter, rest, name, theme::colours().text);
}

fn write(painter: &Painter, cell: Rect, text: &str, colour: Color32) {
    let galley = line_within(painter, text, theme::small(), colour, cell.width());
    let place = Align2::LEFT_CENTER.anchor_size(cell.left_center(), galley.size());
    painter.galley(place.min, galley, colour);
}

/// Sets off a colour that is close to the plate's own.
fn rim() -> Stroke {
    Stroke::new(0.6, theme::colours().muted)
}

/// Both ends of a range, with enough decimals to tell them apart however far from zero they lie.
fn ends(range: [f64; 2]) -> [String; 2] {
    if range.iter().all(|end| end.fract() == 0.0) {
        range.map(|end| format::compact(end, 3))
    } else {
        range.map(|end| format::aligned(end, range[1] - range[0], 3))
    }
}
