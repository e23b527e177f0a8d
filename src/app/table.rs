//! A table of rows to click. It lays out only the rows in sight, so its length costs nothing.

use eframe::egui::{Align2, Color32, FontId, Rect, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2};

use super::theme;

const ROW_HEIGHT: f32 = 19.0;
/// The first column holds a rank, which needs little room.
const RANK_WIDTH: f32 = 56.0;
const VALUE_WIDTH: f32 = 82.0;
const BAR_WIDTH: f32 = 44.0;

/// A row's cells after its rank.
pub struct Row {
    pub name: String,
    pub value: String,
    /// The value as a share of the largest, shown as a small bar.
    pub share: f32,
    pub swatch: Option<Color32>,
    /// Sets the row apart from the rest.
    pub tint: Option<Color32>,
}

/// The places of the rows under the pointer.
#[derive(Default)]
pub struct Pointed {
    pub hovered: Option<usize>,
    pub clicked: Option<usize>,
}

/// The height of a table that shows this many rows under its header.
pub fn height_of(rows: usize) -> f32 {
    (rows + 1) as f32 * ROW_HEIGHT
}

/// Shows `len` numbered rows in at most `height`.
pub fn show(
    ui: &mut Ui,
    headers: [&str; 3],
    len: usize,
    height: f32,
    row: impl Fn(usize) -> Row,
) -> Pointed {
    let table = ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let (_, header) = ui.allocate_space(vec2(ui.available_width(), ROW_HEIGHT));
        paint_cells(
            ui,
            header,
            0.0,
            headers,
            &theme::small(),
            theme::colours().muted,
        );
        rows(
            ui,
            &headers.concat(),
            len,
            height - ROW_HEIGHT,
            |ui, rect, place| {
                let Row {
                    name,
                    value,
                    share,
                    swatch,
                    tint,
                } = row(place);
                if share > 0.0 {
                    let start = rect.right_center() - vec2(VALUE_WIDTH + BAR_WIDTH, 1.5);
                    let bar = |share: f32| {
                        Rect::from_min_size(start, vec2(BAR_WIDTH * share.min(1.0), 3.0))
                    };
                    ui.painter().rect_filled(bar(1.0), 1, theme::colours().line);
                    ui.painter().rect_filled(
                        bar(share),
                        1,
                        tint.unwrap_or(theme::colours().accent).gamma_multiply(0.65),
                    );
                }
                if let Some(colour) = swatch {
                    ui.painter().circle_filled(
                        rect.left_center() + vec2(RANK_WIDTH - 3.0, 0.0),
                        3.5,
                        colour,
                    );
                }
                paint_cells(
                    ui,
                    rect,
                    if share > 0.0 { BAR_WIDTH } else { 0.0 },
                    [&(place + 1).to_string(), &name, &value],
                    &theme::body(),
                    tint.unwrap_or(theme::colours().text),
                );
                format!("Go to {name}")
            },
        )
    });
    table.inner
}

/// Rows without a header. `paint` draws the one at a place, and says what a click on it does.
pub fn rows(
    ui: &mut Ui,
    id: &str,
    len: usize,
    height: f32,
    paint: impl Fn(&Ui, Rect, usize) -> String,
) -> Pointed {
    let mut pointed = Pointed::default();
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        let area = ScrollArea::vertical()
            .id_salt(id)
            .max_height(height)
            .auto_shrink(false);
        area.min_scrolled_height(0.0)
            .show_rows(ui, ROW_HEIGHT, len, |ui, places| {
                for place in places {
                    let (rect, response) = ui.allocate_exact_size(
                        vec2(ui.available_width(), ROW_HEIGHT),
                        Sense::click(),
                    );
                    if response.hovered() || response.has_focus() {
                        ui.painter()
                            .rect_filled(rect, theme::RADIUS, theme::colours().control);
                        pointed.hovered = Some(place);
                    }
                    let label = paint(ui, rect, place);
                    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
                    if response.clicked() {
                        pointed.clicked = Some(place);
                    }
                }
            });
    });
    pointed
}

fn paint_cells(
    ui: &Ui,
    rect: Rect,
    bar_width: f32,
    [rank, name, value]: [&str; 3],
    font: &FontId,
    colour: Color32,
) {
    let inner = rect.shrink2(vec2(6.0, 0.0));
    let middle = inner
        .with_min_x(inner.left() + RANK_WIDTH)
        .with_max_x(rect.right() - VALUE_WIDTH - bar_width - 4.0);
    ui.painter().text(
        inner.left_center(),
        Align2::LEFT_CENTER,
        rank,
        font.clone(),
        theme::colours().muted,
    );
    ui.painter_at(middle).text(
        middle.left_center(),
        Align2::LEFT_CENTER,
        name,
        font.clone(),
        colour,
    );
    ui.painter().text(
        inner.right_center(),
        Align2::RIGHT_CENTER,
        value,
        font.clone(),
        colour,
    );
}
