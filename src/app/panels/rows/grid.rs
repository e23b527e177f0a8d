//! The table's cells. Only those in sight are made, so its size costs nothing.

use std::ops::Range;
use std::sync::Arc;

use eframe::egui::text::{LayoutJob, TextWrapping};
use eframe::egui::{Align2, Color32, CursorIcon, Rangef, Rect, Role, Sense, Stroke, Ui, UiBuilder};
use eframe::egui::{WidgetInfo, pos2, vec2};

use super::{cursor, header, scroll};
use crate::app::frame::FrameContext;
use crate::app::rows_state::ColumnLooks;
use crate::app::{format, theme, widgets};
use crate::data::spread_rows;
use crate::scene::Layer;
use crate::scene::draw::REGION_COLOUR;
use crate::scene::table::{Listing, Sheet, TableSettings};

const LINE_HEIGHT: f32 = 19.0;
pub const CELL_PADDING: f32 = 7.0;
const SWATCH_ROOM: f32 = 12.0;
const WIDTHS: Rangef = Rangef {
    min: 52.0,
    max: 460.0,
};
/// Where the columns do not all fit, long text gives way down to this.
const NARROWEST_TEXT: f32 = 120.0;
/// A column is as wide as the longest of this many of its cells.
const MEASURED: usize = 48;

/// A column that is in sight: its place in the sheet, and where it lies.
type Shown = (usize, Rangef);

pub fn show(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    listing: &Listing,
    settings: &mut TableSettings,
) {
    let (_, whole) = ui.allocate_space(ui.available_size());
    let area = Rect::from_min_max(
        whole.min,
        whole.max - vec2(scroll::THICKNESS, scroll::THICKNESS),
    );
    let (top, body) = area.split_top_bottom_at_y(area.top() + header::HEIGHT);
    let sheet = &listing.sheet;
    let widths = widths(ui, frame, sheet, area.width());

    let state = &mut frame.window.rows.table;
    let lines_shown = f64::from(body.height() / LINE_HEIGHT).max(1.0);
    if ui.rect_contains_pointer(whole) {
        let wheel = ui.input(|input| input.smooth_scroll_delta());
        state.left -= f64::from(wheel.x);
        state.top -= f64::from(wheel.y / LINE_HEIGHT);
    }
    if let Some(place) = state.cursor.filter(|_| state.reveals_cursor) {
        state.top = state
            .top
            .clamp(place as f64 + 1.0 - lines_shown, place as f64);
    }
    state.reveals_cursor = false;
    let beside = Rect::from_x_y_ranges(area.right()..=whole.right(), body.y_range());
    scroll::bar(
        ui,
        beside,
        1,
        &mut state.top,
        [lines_shown, listing.len() as f64],
    );
    let below = Rect::from_x_y_ranges(area.x_range(), area.bottom()..=whole.bottom());
    let across = [area.width(), widths.iter().sum()].map(f64::from);
    scroll::bar(ui, below, 0, &mut state.left, across);

    let mut left = area.left() - state.left as f32;
    let spans = widths.iter().map(|width| {
        left += width;
        Rangef::new(left - width, left)
    });
    let is_in_sight = |(_, span): &Shown| span.intersects(area.x_range());
    let columns = Vec::from_iter(spans.enumerate().filter(is_in_sight));
    let first = state.top as usize;
    let places = first..listing.len().min(first + lines_shown as usize + 2);
    let first_y = body.top() - state.top.fract() as f32 * LINE_HEIGHT;

    headers(
        &clipped(ui, top),
        top,
        frame,
        layer,
        sheet,
        &columns,
        settings,
    );
    let rule = Stroke::new(1.0, theme::colours().line);
    ui.painter().hline(area.x_range(), body.top() - 0.5, rule);
    if listing.is_empty() {
        let (font, colour) = (theme::body(), theme::colours().muted);
        ui.painter()
            .text(body.center(), Align2::CENTER_CENTER, "None", font, colour);
    }
    lines(
        &clipped(ui, body),
        frame,
        layer,
        listing,
        &columns,
        places,
        first_y,
    );
}

fn clipped(ui: &mut Ui, rect: Rect) -> Ui {
    let mut part = ui.new_child(UiBuilder::new().max_rect(rect));
    part.shrink_clip_rect(rect);
    part
}

/// As dragged, or else as the cells need, less what long text gives up so that all fit in `room`.
fn widths(ui: &Ui, frame: &mut FrameContext, sheet: &Arc<Sheet>, room: f32) -> Vec<f32> {
    let state = &mut frame.window.rows.table;
    if !state.columns.sheet.ptr_eq(&Arc::downgrade(sheet)) {
        state.columns = ColumnLooks {
            sheet: Arc::downgrade(sheet),
            ..ColumnLooks::default()
        };
        let measure = |place| needed_width(ui, &mut state.columns, sheet, place);
        state.columns.widths = Vec::from_iter((0..sheet.columns.len()).map(measure));
    }
    let needed = &state.columns.widths;
    let spare = |width: &f32| (width - NARROWEST_TEXT).max(0.0);
    let excess = (needed.iter().sum::<f32>() - room + 1.0).max(0.0);
    let given_up = (excess / needed.iter().map(spare).sum::<f32>().max(1.0)).min(1.0);
    let columns = sheet.columns.iter().zip(needed);
    Vec::from_iter(columns.map(|(column, needed)| {
        let dragged = state.widths.get(&column.name).copied();
        dragged.unwrap_or(needed - given_up * spare(needed))
    }))
}

fn needed_width(ui: &Ui, looks: &mut ColumnLooks, sheet: &Sheet, place: usize) -> f32 {
    let column = &sheet.columns[place];
    let width_of = |text: String| {
        let start = text.chars().take(200).collect();
        let galley = ui
            .painter()
            .layout_no_wrap(start, theme::body(), Color32::WHITE);
        galley.size().x
    };
    let lines = spread_rows(sheet.len, MEASURED).chain(sheet.len.checked_sub(1));
    let cells = lines.map(|line| cell_text(looks, sheet, place, line));
    let cell = cells.max_by_key(String::len).map_or(0.0, width_of);
    let swatch = column.attribute.as_ref().map_or(0.0, |_| SWATCH_ROOM);
    let name = width_of(column.name.clone()) + header::ARROW_ROOM;
    WIDTHS.clamp(name.max(cell + swatch + 4.0) + 2.0 * CELL_PADDING)
}

/// Fractions have the digits that tell the column's values apart.
fn cell_text(looks: &mut ColumnLooks, sheet: &Sheet, place: usize, line: usize) -> String {
    let column = &sheet.columns[place];
    if !column.is_float() {
        return column.text(line);
    }
    let histogram = header::histogram_of(looks, sheet, place);
    let [low, high] = histogram.usual;
    match column.number(line) {
        value if value.is_nan() => String::new(),
        value if histogram.is_whole || low == high => format::compact(value, 5),
        value => format::aligned(value, high - low, 5),
    }
}

fn headers(
    ui: &Ui,
    area: Rect,
    frame: &mut FrameContext,
    layer: &Layer,
    sheet: &Sheet,
    columns: &[Shown],
    settings: &mut TableSettings,
) {
    for &(place, span) in columns {
        let column = &sheet.columns[place];
        let rect = Rect::from_x_y_ranges(span, area.y_range());
        header::name(ui, rect, column, &mut settings.sort);
        if column.is_numeric() && !column.is_identifier && sheet.len > 0 {
            header::histogram(ui, rect, frame, layer, sheet, place);
        }
    }
    for &(place, span) in columns {
        let grip = Rect::from_x_y_ranges(Rangef::point(span.max).expand(3.0), area.y_range());
        let grip = ui.interact(grip, ui.auto_id_with(("width", place)), Sense::DRAG);
        let grip = grip.on_hover_cursor(CursorIcon::ResizeColumn);
        if let Some(pointer) = grip.interact_pointer_pos() {
            let name = sheet.columns[place].name.clone();
            let width = (pointer.x - span.min).max(2.0 * CELL_PADDING + header::ARROW_ROOM);
            frame.window.rows.table.widths.insert(name, width);
        }
        let rule = Stroke::new(1.0, theme::colours().line);
        ui.painter()
            .vline(span.max, area.y_range().shrink(4.0), rule);
    }
}

fn lines(
    ui: &Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    listing: &Listing,
    columns: &[Shown],
    places: Range<usize>,
    first_y: f32,
) {
    let sheet = &*listing.sheet;
    let selected = frame.workspace.scene.region.selected_in(layer.id());
    let is_selected = |row: u32| selected.is_some_and(|rows| rows.contains(row as usize));
    for (slot, place) in places.enumerate() {
        let top = first_y + slot as f32 * LINE_HEIGHT;
        let rect = Rect::from_x_y_ranges(ui.max_rect().x_range(), top..=top + LINE_HEIGHT);
        let response = ui.interact(rect, ui.auto_id_with(slot), Sense::CLICK);
        let label = format!("Line {}", place + 1);
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
        let is_current = frame.window.rows.table.cursor == Some(place);
        if is_current {
            ui.painter()
                .rect_filled(rect, 0, theme::colours().accent_fill);
        } else if response.hovered() {
            ui.painter().rect_filled(rect, 0, theme::colours().control);
        }
        if listing.rows_at(place).all(is_selected) {
            let colour = theme::ink(REGION_COLOUR);
            ui.painter()
                .rect_filled(rect, 0, colour.gamma_multiply(0.1));
            ui.painter()
                .rect_filled(rect.with_max_x(rect.left() + 2.0), 0, colour);
        }

        let line = listing.line(place);
        let mut whole_text = None;
        for &(place, span) in columns {
            let column = &sheet.columns[place];
            let mut cell = Rect::from_x_y_ranges(span.shrink(CELL_PADDING), rect.y_range());
            let row = column.row(line) as u32;
            let swatch = column
                .attribute
                .as_ref()
                .and_then(|it| frame.swatch(it, row));
            if let Some(colour) = swatch {
                let centre = pos2(cell.left() + 3.5, cell.center().y);
                ui.painter().circle_filled(centre, 3.5, colour);
                cell.min.x += SWATCH_ROOM;
            }
            let colour = match column.is_identifier && column.is_numeric() {
                _ if is_current => theme::colours().bright,
                true => theme::colours().muted,
                false => theme::colours().text,
            };
            let text = cell_text(&mut frame.window.rows.table.columns, sheet, place, line);
            let is_cut = paint_text(ui, cell, text, column.is_numeric(), colour);
            let is_pointed_at = response.hover_pos().is_some_and(|at| span.contains(at.x));
            if is_pointed_at && (is_cut || column.is_float()) {
                whole_text = Some(column.text(line));
            }
        }
        if response.hovered() {
            frame.highlighted = listing.rows_at(place).next();
        }
        if response.clicked() {
            cursor::click(frame, listing, place, ui.input(widgets::click_modifiers));
        }
        if let Some(text) = whole_text {
            response.on_hover_text_at_pointer(text);
        }
    }
}

/// On one line. Tells whether it had to be cut short.
pub fn paint_text(ui: &Ui, cell: Rect, text: String, at_right: bool, colour: Color32) -> bool {
    let mut job = LayoutJob::simple_singleline(text, theme::body(), colour);
    job.wrap = TextWrapping::truncate_at_width(cell.width());
    let galley = ui.painter().layout_job(job);
    let is_cut = galley.elided;
    let side = if at_right {
        Align2::RIGHT_CENTER
    } else {
        Align2::LEFT_CENTER
    };
    let place = side.align_size_within_rect(galley.size(), cell);
    ui.painter().galley(place.min, galley, colour);
    is_cut
}
