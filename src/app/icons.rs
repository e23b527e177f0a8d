//! Icons drawn as shapes, so that they are sharp at any scale and need no font.

use eframe::egui::{
    Color32, IconData, Painter, Pos2, Rect, Response, Role, Sense, Shape, Stroke, Ui, Vec2,
};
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
    Reset,
    Invert,
    Pointer,
    Marquee,
    Lasso,
    Ruler,
    Section,
    Merge,
    Crop,
    Slice,
    Cube,
    Fold,
    Unfold,
    Table,
}

impl Icon {
    /// Paints the icon in a box of about 14 points around `centre`.
    pub fn paint(self, painter: &Painter, centre: Pos2, colour: Color32) {
        let place =
            |points: &[(f32, f32)]| points.iter().map(|&(x, y)| centre + vec2(x, y)).collect();
        let line =
            |points: &[(f32, f32)]| _ = painter.line(place(points), Stroke::new(1.3, colour));
        let solid = |points: &[(f32, f32)]| {
            _ = painter.add(Shape::convex_polygon(place(points), colour, Stroke::NONE))
        };
        let bar = |x: f32, width| {
            painter.rect_filled(
                Rect::from_center_size(centre + vec2(x, 0.0), vec2(width, 10.0)),
                0.5,
                colour,
            );
        };
        let lid = |lift: f32| {
            let arc = (-6..=6)
                .map(|x| x as f32)
                .map(|x| (x * 1.1, lift * (1.0 - x * x / 36.0)));
            line(&arc.collect::<Vec<_>>());
        };
        let arc = |[x, y]: [f32; 2], radii: Vec2, from: f32, to: f32| -> Vec<_> {
            let turns = (0..=20).map(|step| from + (to - from) * step as f32 / 20.0);
            turns
                .map(|turn| Vec2::angled(turn * std::f32::consts::TAU) * radii)
                .map(|at| (x + at.x, y + at.y))
                .collect()
        };
        let forward = if matches!(self, Self::StepBack | Self::ToStart) {
            -1.0
        } else {
            1.0
        };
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
            Self::Close => [4.0, -4.0]
                .into_iter()
                .for_each(|y| line(&[(-4.0, -y), (4.0, y)])),
            Self::Add => [(5.0, 0.0), (0.0, 5.0)]
                .into_iter()
                .for_each(|(x, y)| line(&[(-x, -y), (x, y)])),
            Self::Play => solid(&[(-4.0, -6.0), (6.0, 0.0), (-4.0, 6.0)]),
            Self::Pause => [-2.5, 2.5].into_iter().for_each(|x| bar(x, 3.0)),
            Self::StepBack | Self::StepForward => {
                line(&[
                    (-2.0 * forward, -4.5),
                    (2.5 * forward, 0.0),
                    (-2.0 * forward, 4.5),
                ]);
            }
            Self::Fold => line(&[(-4.5, -2.0), (0.0, 2.5), (4.5, -2.0)]),
            Self::Unfold => line(&[(-4.5, 2.0), (0.0, -2.5), (4.5, 2.0)]),
            Self::Reset => {
                line(&arc([0.0; 2], Vec2::splat(4.8), -0.4, 0.42));
                line(&[(-4.6, -6.0), (-4.6, -2.2), (-0.8, -2.2)]);
            }
            Self::Invert => {
                line(&arc([0.0; 2], Vec2::splat(5.2), 0.0, 1.0));
                solid(&arc([0.0; 2], Vec2::splat(5.2), -0.25, 0.25));
            }
            Self::Pointer => line(&[
                (0.5, 1.5),
                (-1.5, 6.0),
                (-5.0, -5.5),
                (6.0, -1.0),
                (0.5, 1.5),
            ]),
            Self::Marquee => {
                let corners: Vec<_> = place(&[
                    (-6.0, -5.0),
                    (6.0, -5.0),
                    (6.0, 5.0),
                    (-6.0, 5.0),
                    (-6.0, -5.0),
                ]);
                painter.extend(Shape::dashed_line(
                    &corners,
                    Stroke::new(1.3, colour),
                    2.6,
                    1.8,
                ));
            }
            Self::Lasso => {
                line(&arc([0.0, -1.8], vec2(6.2, 4.0), 0.0, 1.0));
                line(&[(-3.0, 0.5), (-4.2, 2.6), (-2.4, 4.4), (-3.6, 6.6)]);
            }
            Self::Ruler => {
                line(&[
                    (-7.0, 3.0),
                    (3.0, -7.0),
                    (7.0, -3.0),
                    (-3.0, 7.0),
                    (-7.0, 3.0),
                ]);
                for at in [-2.5, 0.0, 2.5] {
                    line(&[(at - 2.0, -at - 2.0), (at - 0.2, -at - 0.2)]);
                }
            }
            Self::Section => {
                line(&[(-6.0, -6.0), (-6.0, 5.5), (6.5, 5.5)]);
                line(&[(-3.5, 2.0), (-0.5, -3.5), (2.5, 0.5), (6.5, -2.5)]);
            }
            Self::Merge => {
                for side in [-1.0, 1.0] {
                    line(&[
                        (5.0 * side, -5.5),
                        (4.0 * side, -2.5),
                        (0.0, 0.5),
                        (0.0, 6.0),
                    ]);
                }
                line(&[(-2.8, 3.2), (0.0, 6.0), (2.8, 3.2)]);
            }
            Self::Crop => [1.0, -1.0].into_iter().for_each(|s| {
                line(&[
                    (-4.0 * s, -7.0 * s),
                    (-4.0 * s, 4.0 * s),
                    (7.0 * s, 4.0 * s),
                ])
            }),
            Self::Slice => {
                solid(&[(-7.0, 2.0), (-3.0, -2.0), (7.0, -2.0), (3.0, 2.0)]);
                for y in [-5.5, 5.5] {
                    line(&[(-4.0, y), (4.0, y)]);
                }
            }
            Self::Table => {
                line(&[
                    (-6.0, -5.0),
                    (6.0, -5.0),
                    (6.0, 5.0),
                    (-6.0, 5.0),
                    (-6.0, -5.0),
                ]);
                line(&[(-2.0, -5.0), (-2.0, 5.0)]);
                for y in [-1.7, 1.7] {
                    line(&[(-6.0, y), (6.0, y)]);
                }
            }
            Self::Cube => {
                line(&[
                    (0.0, 0.0),
                    (0.0, 6.5),
                    (-5.6, 3.2),
                    (-5.6, -3.2),
                    (0.0, -6.5),
                    (5.6, -3.2),
                    (5.6, 3.2),
                    (0.0, 6.5),
                ]);
                line(&[(-5.6, -3.2), (0.0, 0.0), (5.6, -3.2)]);
            }
            Self::ToStart | Self::ToEnd => {
                solid(&[
                    (-4.5 * forward, -5.0),
                    (3.0 * forward, 0.0),
                    (-4.5 * forward, 5.0),
                ]);
                bar(4.0 * forward, 1.6);
            }
        }
    }

    /// A square button. `name` is its tooltip, and what a screen reader says.
    pub fn button(self, ui: &mut Ui, name: &str) -> Response {
        self.toggle(ui, name, false)
    }

    /// A [`Self::button`] that stays marked while something is on.
    pub fn toggle(self, ui: &mut Ui, name: &str, is_on: bool) -> Response {
        let (rect, response) =
            ui.allocate_exact_size(Vec2::splat(theme::ROW_HEIGHT), Sense::click());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, ui.is_enabled(), name));
        let lit = response.hovered() || response.has_focus();
        if lit || is_on {
            let fill = if is_on {
                theme::colours().accent_fill
            } else {
                theme::colours().hover
            };
            ui.painter().rect_filled(rect, theme::RADIUS, fill);
        }
        let colour = match self {
            Self::Play | Self::Pause => theme::colours().accent,
            _ if lit || is_on => theme::colours().bright,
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
    let neighbours = [
        pos2(30.0, 38.0),
        pos2(86.0, 28.0),
        pos2(102.0, 72.0),
        pos2(72.0, 103.0),
        pos2(27.0, 88.0),
    ];
    let pixel = |at: Pos2| {
        let spoke = |end: Pos2| {
            let along = ((at - hub).dot(end - hub) / (end - hub).length_sq()).clamp(0.0, 1.0);
            (at.distance(hub.lerp(end, along)) - 2.5).min(at.distance(end) - 9.0)
        };
        let tile =
            Rect::from_min_max(pos2(28.0, 28.0), pos2(100.0, 100.0)).distance_to_pos(at) - 26.0;
        let spokes = neighbours
            .map(spoke)
            .into_iter()
            .fold(f32::INFINITY, f32::min);
        // Each shape is a signed distance in pixels, which gives its coverage at the edge.
        let shapes = [
            (tile, theme::colours().panel),
            (spokes, theme::colours().accent),
            (at.distance(hub) - 14.0, theme::colours().bright),
        ];
        let over = |below: Color32, (distance, colour): (f32, Color32)| {
            below.lerp_to_gamma(colour, (0.5 - distance).clamp(0.0, 1.0))
        };
        shapes
            .into_iter()
            .fold(Color32::TRANSPARENT, over)
            .to_srgba_unmultiplied()
    };
    let rgba = (0..SIZE * SIZE)
        .flat_map(|i| pixel(pos2((i % SIZE) as f32 + 0.5, (i / SIZE) as f32 + 0.5)))
        .collect();
    IconData {
        rgba,
        width: SIZE,
        height: SIZE,
    }
}
