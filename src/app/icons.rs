//! Icons drawn as shapes, so that they are sharp at any scale and need no font.

use eframe::egui::{Color32, IconData, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, Ui, Vec2};
use eframe::egui::{WidgetInfo, pos2, vec2};

use super::theme;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Icon {
    Shown,
    Hidden,
    Fit,
    Close,
    Add,
    Play,
    Pause,
    StepBack,
    StepForward,
    ToStart,
    ToEnd,
}

impl Icon {
    /// Paints the icon in a box of about 14 points around `centre`.
    fn paint(self, painter: &Painter, centre: Pos2, colour: Color32) {
        let place = |points: &[(f32, f32)]| points.iter().map(|&(x, y)| centre + vec2(x, y)).collect();
        let line = |points: &[(f32, f32)]| _ = painter.line(place(points), Stroke::new(1.3, colour));
        let solid = |points: &[(f32, f32)]| _ = painter.add(Shape::convex_polygon(place(points), colour, Stroke::NONE));
        let bar = |x: f32, width| {
            painter.rect_filled(Rect::from_center_size(centre + vec2(x, 0.0), vec2(width, 10.0)), 0.5, colour);
        };
        let lid = |lift: f32| {
            let arc = (-6..=6).map(|x| x as f32).map(|x| (x * 1.1, lift * (1.0 - x * x / 36.0)));
            line(&arc.collect::<Vec<_>>());
        };
        let forward = if matches!(self, Self::StepBack | Self::ToStart) { -1.0 } else { 1.0 };
        match self {
            Self::Shown | Self::Hidden => {
                lid(4.2);
                lid(-4.2);
                if self == Self::Shown {
                    painter.circle_filled(centre, 1.9, colour);
                } else {
                    line(&[(-5.0, 5.0), (5.0, -5.0)]);
                }
            }
            Self::Fit => {
                for (x, y) in [(-5.0, -5.0), (5.0, -5.0), (5.0, 5.0), (-5.0, 5.0)] {
                    line(&[(x * 0.35, y), (x, y), (x, y * 0.35)]);
                }
            }
            Self::Close => [4.0, -4.0].into_iter().for_each(|y| line(&[(-4.0, -y), (4.0, y)])),
            Self::Add => [(5.0, 0.0), (0.0, 5.0)].into_iter().for_each(|(x, y)| line(&[(-x, -y), (x, y)])),
            Self::Play => solid(&[(-4.0, -6.0), (6.0, 0.0), (-4.0, 6.0)]),
            Self::Pause => [-2.5, 2.5].into_iter().for_each(|x| bar(x, 3.0)),
            Self::StepBack | Self::StepForward => {
                line(&[(-2.0 * forward, -4.5), (2.5 * forward, 0.0), (-2.0 * forward, 4.5)]);
            }
            Self::ToStart | Self::ToEnd => {
                solid(&[(-4.5 * forward, -5.0), (3.0 * forward, 0.0), (-4.5 * forward, 5.0)]);
                bar(4.0 * forward, 1.6);
            }
        }
    }

    /// A square button. `name` is its tooltip, and what a screen reader says.
    pub fn button(self, ui: &mut Ui, name: &str) -> Response {
        let (rect, response) = ui.allocate_exact_size(Vec2::splat(theme::ROW_HEIGHT), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
        let lit = response.hovered() || response.has_focus();
        if lit {
            ui.painter().rect_filled(rect, theme::RADIUS, theme::colours().hover);
        }
        let colour = match self {
            Self::Play | Self::Pause => theme::colours().accent,
            _ if lit => theme::colours().bright,
            _ => theme::colours().muted,
        };
        self.paint(ui.painter(), rect.center(), colour);
        response.on_hover_text(name)
    }
}

/// The window's icon: a point joined to its neighbours, on a rounded tile.
pub fn window_icon() -> IconData {
    const SIZE: u32 = 128;
    let hub = pos2(62.0, 66.0);
    let neighbours = [pos2(30.0, 38.0), pos2(86.0, 28.0), pos2(102.0, 72.0), pos2(72.0, 103.0), pos2(27.0, 88.0)];
    let pixel = |at: Pos2| {
        let spoke = |end: Pos2| {
            let along = ((at - hub).dot(end - hub) / (end - hub).length_sq()).clamp(0.0, 1.0);
            (at.distance(hub.lerp(end, along)) - 2.5).min(at.distance(end) - 9.0)
        };
        let tile = Rect::from_min_max(pos2(28.0, 28.0), pos2(100.0, 100.0)).distance_to_pos(at) - 26.0;
        let spokes = neighbours.map(spoke).into_iter().fold(f32::INFINITY, f32::min);
        // Each shape is a signed distance in pixels, which gives its coverage at the edge.
        let shapes = [
            (tile, theme::colours().panel),
            (spokes, theme::colours().accent),
            (at.distance(hub) - 14.0, theme::colours().bright),
        ];
        let over = |below: Color32, (distance, colour): (f32, Color32)| {
            below.lerp_to_gamma(colour, (0.5 - distance).clamp(0.0, 1.0))
        };
        shapes.into_iter().fold(Color32::TRANSPARENT, over).to_srgba_unmultiplied()
    };
    let rgba = (0..SIZE * SIZE).flat_map(|i| pixel(pos2((i % SIZE) as f32 + 0.5, (i / SIZE) as f32 + 0.5))).collect();
    IconData { rgba, width: SIZE, height: SIZE }
}
