//! A small line plot, with its title and one reading of each curve along the top.

use eframe::egui::{Align2, Color32, Rect, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2};

use super::theme;

const TITLE_HEIGHT: f32 = 18.0;
/// For the lowest and the highest value.
const SCALE_WIDTH: f32 = 38.0;

pub struct Curve<'a> {
    pub values: &'a [f64],
    pub colour: Color32,
}

pub struct Plot<'a> {
    pub title: &'a str,
    pub curves: &'a [Curve<'a>],
    /// The first place that is drawn.
    pub first: usize,
    /// The place that is read unless the pointer is on another; without one, the last.
    pub marked: Option<usize>,
    pub write: fn(f64) -> String,
}

impl Plot<'_> {
    /// Returns the place that was clicked or dragged to.
    pub fn show(&self, ui: &mut Ui, height: f32) -> Option<usize> {
        let (rect, response) =
            ui.allocate_exact_size(vec2(ui.available_width(), height), Sense::click_and_drag());
        let painter = ui.painter_at(rect);
        painter.rect_filled(rect, theme::RADIUS, theme::colours().deep);
        let inner = rect.shrink2(vec2(8.0, 5.0));
        let area = inner
            .with_min_y(inner.top() + TITLE_HEIGHT)
            .with_min_x(inner.left() + SCALE_WIDTH);
        let first = self.first;
        let last = self
            .curves
            .iter()
            .map(|curve| curve.values.len())
            .fold(first + 2, usize::max)
            - 1;
        let drawn = || {
            self.curves
                .iter()
                .flat_map(|curve| curve.values.iter().skip(first))
                .copied()
        };
        let [lowest, highest] =
            [f64::min, f64::max].map(|extreme| drawn().reduce(extreme).unwrap_or(0.0));
        let at = |place: usize, value: f64| {
            let height = (value - lowest) / (highest - lowest).max(f64::MIN_POSITIVE);
            area.lerp_inside([
                (place - first) as f32 / (last - first) as f32,
                1.0 - height as f32,
            ])
        };
        let place_of = |x: f32| {
            first
                + (((x - area.left()) / area.width()).clamp(0.0, 1.0) * (last - first) as f32)
                    .round() as usize
        };
        let marked = response
            .hover_pos()
            .map(|pointer| place_of(pointer.x))
            .or(self.marked)
            .map(|place| place.clamp(first, last));

        painter.hline(
            area.x_range(),
            area.bottom(),
            Stroke::new(1.0, theme::colours().line),
        );
        if let Some(place) = marked {
            painter.vline(
                at(place, lowest).x,
                area.y_range(),
                Stroke::new(1.0, theme::colours().hover),
            );
        }
        for (value, y, align) in [
            (highest, area.top() - 3.0, Align2::LEFT_TOP),
            (lowest, area.bottom() + 3.0, Align2::LEFT_BOTTOM),
        ] {
            painter.text(
                pos2(inner.left(), y),
                align,
                (self.write)(value),
                theme::small(),
                theme::colours().muted,
            );
        }
        painter.text(
            inner.left_top(),
            Align2::LEFT_TOP,
            self.title,
            theme::small(),
            theme::colours().text,
        );
        let mut written = Rect::from_pos(inner.right_top() + vec2(10.0, 0.0));
        let mut readings = String::new();
        for &Curve { values, colour } in self.curves.iter().rev() {
            let points = values
                .iter()
                .enumerate()
                .skip(first)
                .map(|(place, &value)| at(place, value))
                .collect();
            painter.add(Shape::line(points, Stroke::new(1.5, colour)));
            let place = marked.unwrap_or(values.len().saturating_sub(1));
            let Some(&value) = values.get(place) else {
                continue;
            };
            painter.circle_filled(at(place, value), 2.5, colour);
            readings = format!(" {}{readings}", (self.write)(value));
            let corner = pos2(written.left() - 10.0, inner.top());
            written = painter.text(
                corner,
                Align2::RIGHT_TOP,
                (self.write)(value),
                theme::small(),
                colour,
            );
        }
        response.widget_info(|| {
            WidgetInfo::labeled(Role::Image, true, format!("{}:{readings}", self.title))
        });
        response
            .interact_pointer_pos()
            .map(|pointer| place_of(pointer.x))
    }
}
