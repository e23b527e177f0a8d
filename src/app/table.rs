//! A table of rows to click. It lays out only the rows in sight, so its length costs nothing.

use eframe::egui::{
    Align2, Color32, FontId, Rect, Response, Role, ScrollArea, Sense, Ui, WidgetInfo, vec2,
};

use super::theme;

const ROW_HEIGHT: f32 = 19.0;
/// The first column holds a rank, which needs little room.
const RANK_WIDTH: f32 = 56.0;
const VALUE_WIDTH: f32 = 82.0;
const BAR_WIDTH: f32 = 44.0;
/// Before and after a name that is wrapped.
const WRAPPED_INDENT: f32 = 42.0;
const WRAPPED_VALUE_WIDTH: f32 = 62.0;
/// How many wrapped rows are added at a time.
const PAGE: usize = 64;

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
        let (font, colour) = (theme::small(), theme::colours().muted);
        if needs_wrapping(ui, len, &row) {
            let [rank, name, value] = headers;
            paint_cells(ui, header, 0.0, [rank, "", value], &font, colour);
            // A word in place of "Rank" may reach past the indent.
            let title = ui
                .painter()
                .layout_no_wrap(rank.into(), font.clone(), colour);
            let start = header.left_center() + vec2(WRAPPED_INDENT.max(title.size().x + 14.0), 0.0);
            let room = header.with_max_x(header.right() - WRAPPED_VALUE_WIDTH);
            ui.painter_at(room)
                .text(start, Align2::LEFT_CENTER, name, font, colour);
            return wrapped(ui, &headers.concat(), len, height - ROW_HEIGHT, &row);
        }
        paint_cells(ui, header, 0.0, headers, &font, colour);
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

/// Whether any of the first names is too long for its line.
fn needs_wrapping(ui: &Ui, len: usize, row: impl Fn(usize) -> Row) -> bool {
    (0..len.min(PAGE)).map(row).any(|row| {
        let bar = if row.share > 0.0 { BAR_WIDTH } else { 0.0 };
        let room = ui.available_width() - RANK_WIDTH - VALUE_WIDTH - bar - 10.0;
        let name = ui
            .painter()
            .layout_no_wrap(row.name, theme::body(), Color32::WHITE);
        name.size().x > room
    })
}

/// Rows with their names whole, on as many lines as those take. Their heights are known only once
/// they are laid out, so more are added as the list is scrolled to its end.
fn wrapped(ui: &mut Ui, id: &str, len: usize, height: f32, row: impl Fn(usize) -> Row) -> Pointed {
    let mut pointed = Pointed::default();
    let count_id = ui.auto_id_with((id, len));
    let count = ui.data(|data| data.get_temp(count_id)).unwrap_or(PAGE);
    let area = ScrollArea::vertical().id_salt(id).max_height(height);
    area.auto_shrink(false)
        .min_scrolled_height(0.0)
        .show(ui, |ui| {
            for place in 0..len.min(count) {
                let Row {
                    name,
                    value,
                    swatch,
                    tint,
                    ..
                } = row(place);
                let colour = tint.unwrap_or(theme::colours().text);
                let label = format!("Go to {name}");
                let room = ui.available_width() - WRAPPED_INDENT - WRAPPED_VALUE_WIDTH;
                let text = ui.painter().layout(name, theme::body(), colour, room);
                let margin = (ROW_HEIGHT - text.size().y / text.rows.len().max(1) as f32) / 2.0;
                let size = vec2(ui.available_width(), text.size().y + 2.0 * margin + 2.0);
                let (rect, response) = ui.allocate_exact_size(size, Sense::click());
                pointed.note(ui, &response, place);
                response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
                let first_line = rect.with_max_y(rect.top() + ROW_HEIGHT);
                let cells = [&(place + 1).to_string(), "", &value];
                paint_cells(
                    ui,
                    first_line,
                    0.0,
                    cells,
                    &theme::body(),
                    theme::colours().muted,
                );
                if let Some(colour) = swatch {
                    let centre = first_line.left_center() + vec2(WRAPPED_INDENT - 8.0, 0.0);
                    ui.painter().circle_filled(centre, 3.5, colour);
                }
                ui.painter()
                    .galley(rect.min + vec2(WRAPPED_INDENT, margin), text, colour);
            }
            if count < len && ui.cursor().top() < ui.clip_rect().bottom() + height {
                ui.data_mut(|data| data.insert_temp(count_id, count + PAGE));
                ui.ctx().request_repaint();
            }
        });
    pointed
}

impl Pointed {
    /// Lights the row at a place if the pointer is on it.
    fn note(&mut self, ui: &Ui, response: &Response, place: usize) {
        if response.hovered() || response.has_focus() {
            let fill = theme::colours().control;
            ui.painter().rect_filled(response.rect, theme::RADIUS, fill);
            self.hovered = Some(place);
        }
        if response.clicked() {
            self.clicked = Some(place);
        }
    }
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
                    pointed.note(ui, &response, place);
                    let label = paint(ui, rect, place);
                    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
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
