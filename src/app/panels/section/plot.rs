//! Height against distance, for each layer in its own colour. The wheel zooms and a drag pans.

use std::f32::consts::FRAC_PI_2;

use eframe::egui::epaint::TextShape;
use eframe::egui::{
    Align2, Color32, Mesh, Painter, Pos2, Rangef, Rect, Response, Role, Sense, Stroke, Ui, Vec2,
    WidgetInfo, pos2, vec2,
};

use super::axis::Axis;
use crate::app::overlays::section::END_NAMES;
use crate::app::paint::tag;
use crate::app::state::SectionState;
use crate::app::{format, theme};
use crate::data::spread_rows;
use crate::geo::LengthUnit;
use crate::tools::section::{Profile, Section, Station};

/// Of each layer's points or segments in range. Zooming in shows the rest.
const MOST_DRAWN: usize = 20_000;
/// For the labels at the left and below.
const GUTTER: Vec2 = vec2(62.0, 32.0);
const SCROLL_TO_DOUBLE: f32 = 160.0;
const LEAST_SHARE_SHOWN: f64 = 1e-5;

pub struct Series<'a> {
    pub name: &'a str,
    pub colour: Color32,
    pub profile: &'a Profile,
}

pub struct Plot<'a> {
    pub section: &'a Section,
    pub series: &'a [Series<'a>],
    pub unit: Option<LengthUnit>,
}

/// What is drawn of one series.
struct InRange<'a> {
    points: Vec<&'a Station>,
    segments: Vec<&'a [Station; 2]>,
}

impl Plot<'_> {
    pub fn show(&self, ui: &mut Ui, state: &mut SectionState) {
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "The section's plot"));
        let area = Rect::from_min_max(
            rect.min + vec2(GUTTER.x, 2.0),
            rect.max - vec2(6.0, GUTTER.y),
        );
        if !area.is_positive() {
            return;
        }
        steer(&response, area, state);
        let distances = Axis {
            values: state
                .zoom
                .unwrap_or([0.0, 1.0])
                .map(|share| share * self.section.length()),
            places: area.x_range(),
        };
        let shown = Vec::from_iter(
            self.series
                .iter()
                .map(|series| InRange::of(series.profile, distances.values)),
        );
        let heights = self.height_axis(&shown, area, &distances, state.is_true_to_scale);

        let painter = ui.painter_at(rect);
        painter.rect_filled(area, theme::RADIUS, theme::colours().deep);
        self.paint_axes(&painter, rect, area, [&distances, &heights]);
        let inside = painter.with_clip_rect(area);
        let at = |it: &Station| {
            pos2(
                distances.place(it.distance),
                heights.place(self.section.height(it)),
            )
        };
        for (series, shown) in self.series.iter().zip(&shown) {
            shown.paint(&inside, series.colour, at);
        }
        if let Some(pointer) = response
            .hover_pos()
            .filter(|&pointer| area.contains(pointer))
        {
            self.paint_reading(&inside, area, pointer, [&distances, &heights]);
        }
    }

    fn height_axis(&self, shown: &[InRange], area: Rect, distances: &Axis, is_true: bool) -> Axis {
        let stations = shown.iter().flat_map(|it| {
            let ends = it.segments.iter().flat_map(|ends| ends.iter());
            it.points.iter().copied().chain(ends)
        });
        let heights = stations.map(|station| self.section.height(station));
        let range = heights
            .map(|height| [height; 2])
            .reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let [low, high] = range.unwrap_or_default();
        let true_span = distances.resolution() * f64::from(area.height());
        let span = if is_true || low == high {
            true_span
        } else {
            1.15 * (high - low)
        };
        Axis {
            values: [-0.5, 0.5].map(|side| low.midpoint(high) + side * span),
            places: Rangef::new(area.bottom(), area.top()),
        }
    }

    fn paint_axes(
        &self,
        painter: &Painter,
        rect: Rect,
        area: Rect,
        [distances, heights]: [&Axis; 2],
    ) {
        let colours = theme::colours();
        let grid = Stroke::new(1.0, colours.line);
        let write = |at, anchor, text: &str, colour| {
            _ = painter.text(at, anchor, text, theme::small(), colour)
        };
        for (x, label) in distances.ticks(140.0) {
            painter.vline(x, area.y_range(), grid);
            write(
                pos2(x, area.bottom() + 3.0),
                Align2::CENTER_TOP,
                &label,
                colours.muted,
            );
        }
        for (y, label) in heights.ticks(55.0) {
            painter.hline(area.x_range(), y, grid);
            let y = y.max(area.top() + 5.0);
            write(
                pos2(area.left() - 5.0, y),
                Align2::RIGHT_CENTER,
                &label,
                colours.muted,
            );
        }
        let foot = |x| pos2(x, rect.bottom());
        let title = format::length_label("Distance", self.unit);
        write(
            foot(area.center().x),
            Align2::CENTER_BOTTOM,
            &title,
            colours.text,
        );
        write(
            foot(area.left()),
            Align2::LEFT_BOTTOM,
            END_NAMES[0],
            colours.bright,
        );
        write(
            foot(area.right()),
            Align2::RIGHT_BOTTOM,
            END_NAMES[1],
            colours.bright,
        );
        let stretch = format::significant(distances.resolution() / heights.resolution(), 2);
        write(
            foot(area.right() - 24.0),
            Align2::RIGHT_BOTTOM,
            &format!("Heights × {stretch}"),
            colours.muted,
        );

        let title = painter.layout_no_wrap(
            format::length_label("Height", self.unit),
            theme::small(),
            colours.text,
        );
        let corner = pos2(rect.left(), area.center().y + title.size().x / 2.0);
        painter.add(TextShape::new(corner, title, colours.text).with_angle(-FRAC_PI_2));
    }

    fn paint_reading(
        &self,
        painter: &Painter,
        area: Rect,
        pointer: Pos2,
        [distances, heights]: [&Axis; 2],
    ) {
        let hair = Stroke::new(1.0, theme::colours().muted.gamma_multiply(0.6));
        painter.vline(pointer.x, area.y_range(), hair);
        painter.hline(area.x_range(), pointer.y, hair);
        let distance = format::length(distances.reading(pointer.x), self.unit);
        let height = format::length(heights.reading(pointer.y), self.unit);
        let text = format!("Distance {distance}, height {height}");
        tag(
            painter,
            area.left_top() + Vec2::splat(4.0),
            text,
            theme::colours().bright,
        );
    }
}

impl<'a> InRange<'a> {
    fn of(Profile { points, segments }: &'a Profile, [from, to]: [f64; 2]) -> Self {
        let start = points.partition_point(|it| it.distance < from);
        let points = &points[start..points.partition_point(|it| it.distance <= to)];
        let crosses = |ends: &&[Station; 2]| ends[0].distance <= to && ends[1].distance >= from;
        let segments = Vec::from_iter(segments.iter().filter(crosses));
        Self {
            points: spread_rows(points.len(), MOST_DRAWN)
                .map(|place| &points[place])
                .collect(),
            segments: spread_rows(segments.len(), MOST_DRAWN)
                .map(|place| segments[place])
                .collect(),
        }
    }

    fn paint(&self, painter: &Painter, colour: Color32, at: impl Fn(&Station) -> Pos2) {
        const FEW: usize = 600;
        let mut squares = Mesh::default();
        for &point in &self.points {
            if self.points.len() <= FEW {
                painter.circle_filled(at(point), 2.0, colour);
            } else {
                squares
                    .add_colored_rect(Rect::from_center_size(at(point), Vec2::splat(2.0)), colour);
            }
        }
        painter.add(squares);
        for ends in &self.segments {
            painter.line_segment(ends.each_ref().map(&at), Stroke::new(1.6, colour));
        }
    }
}

/// A double-click shows the whole line again.
fn steer(response: &Response, area: Rect, state: &mut SectionState) {
    let Some(pointer) = response.interact_pointer_pos().or(response.hover_pos()) else {
        return;
    };
    let factor = response
        .ctx
        .input(|it| it.zoom_delta() * (it.smooth_scroll_delta().y / SCROLL_TO_DOUBLE).exp2());
    let [from, to] = state.zoom.unwrap_or([0.0, 1.0]);
    let under_pointer = f64::from((pointer.x - area.left()) / area.width());
    let dragged = f64::from(response.drag_delta().x / area.width());
    let span = ((to - from) / f64::from(factor)).clamp(LEAST_SHARE_SHOWN, 1.0);
    let from = (from + under_pointer * (to - from - span) - dragged * span).clamp(0.0, 1.0 - span);
    state.zoom = Some([from, from + span]).filter(|_| span < 1.0 && !response.double_clicked());
}
