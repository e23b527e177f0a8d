//! A column's header: its name, which sorts, and its histogram, which shows and selects rows.

use std::sync::{Arc, Weak};

use eframe::egui::{CursorIcon, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, vec2};

use super::grid::{CELL_PADDING, paint_text};
use crate::app::frame::FrameContext;
use crate::app::rows_state::ColumnLooks;
use crate::app::{bins, format, theme};
use crate::data::spread_rows;
use crate::render::Histogram;
use crate::scene::region::Combine;
use crate::scene::table::{Column, Sheet, Sort};
use crate::scene::{Action, Layer, RegionChange};

const NAME_HEIGHT: f32 = 19.0;
pub const HEIGHT: f32 = NAME_HEIGHT + 20.0;
/// Beside the name, for the arrow of a sorted column.
pub const ARROW_ROOM: f32 = 12.0;

/// Of a sample of a large table, so that it can be made within a frame.
pub fn histogram_of<'a>(looks: &'a mut ColumnLooks, sheet: &Sheet, place: usize) -> &'a Histogram {
    looks.histograms.entry(place).or_insert_with(|| {
        let lines = spread_rows(sheet.len, bins::SAMPLED);
        let values = Vec::from_iter(lines.map(|line| sheet.columns[place].number(line)));
        Histogram::of(values.len(), |line| values[line])
    })
}

/// A click sorts by the column, a second the other way, and a third not at all. Numbers start with
/// the greatest.
pub fn name(ui: &Ui, rect: Rect, column: &Column, sort: &mut Option<Sort>) {
    let rect = rect.with_max_y(rect.top() + NAME_HEIGHT);
    let label = format!("Sort by {}", column.name);
    let response = ui.interact(rect, ui.auto_id_with(&label), Sense::click());
    response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &label));
    let own = sort.as_ref().filter(|sort| sort.column == column.name);
    let descends = own.map(|sort| sort.descends);
    let colour = if descends.is_some() || response.hovered() {
        theme::colours().bright
    } else {
        theme::colours().muted
    };
    let mut text = rect.shrink2(vec2(CELL_PADDING, 0.0));
    if let Some(descends) = descends {
        text.max.x -= ARROW_ROOM;
        let tip = if descends { 2.5 } else { -2.5 };
        let middle = text.right_center() + vec2(ARROW_ROOM - 4.0, 0.0);
        let corners = [vec2(-3.5, -tip), vec2(3.5, -tip), vec2(0.0, tip)];
        let corners = corners.map(|corner| middle + corner).into();
        let arrow = Shape::convex_polygon(corners, theme::colours().accent, Stroke::NONE);
        ui.painter().add(arrow);
    }
    paint_text(ui, text, column.name.clone(), column.is_numeric(), colour);
    if response.on_hover_text(label).clicked() {
        let first = column.is_numeric() && !column.is_identifier;
        let next = match descends {
            None => Some(first),
            Some(descends) => (descends == first).then_some(!first),
        };
        *sort = next.map(|descends| Sort {
            column: column.name.clone(),
            descends,
        });
    }
}

pub fn histogram(
    ui: &Ui,
    rect: Rect,
    frame: &mut FrameContext,
    layer: &Layer,
    sheet: &Sheet,
    place: usize,
) {
    let column = &sheet.columns[place];
    let area = rect.with_min_y(rect.top() + NAME_HEIGHT);
    let area = area.shrink2(vec2(CELL_PADDING, 3.0));
    let looks = &mut frame.window.rows.table.columns;
    let histogram = histogram_of(looks, sheet, place).clone();
    bins::paint(
        ui.painter(),
        area,
        &histogram.counts,
        theme::colours().muted.gamma_multiply(0.55),
    );
    let Some(name) = &column.in_conditions else {
        return;
    };

    let selected = frame.workspace.scene.region.selected_in(layer.id());
    let selection = selected.map_or_else(Weak::new, Arc::downgrade);
    if !std::mem::replace(&mut looks.selection, selection).ptr_eq(&looks.selection) {
        looks.selected_counts.clear();
    }
    if let Some(rows) = selected {
        let count = || bins::of_selected(&histogram, rows, |row| column.number(row));
        let counts = looks.selected_counts.entry(place).or_insert_with(count);
        bins::paint_selected(ui.painter(), area, &histogram, counts);
    }

    let label = format!("Select by {}", column.name);
    let response = ui.interact(
        area.expand(3.0),
        ui.auto_id_with(&label),
        Sense::click_and_drag(),
    );
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, &label));
    let brushed = bins::brush(ui, &response, area, &histogram);
    explain(response, &histogram);
    if let Some((limits, combine)) = brushed {
        select(frame, layer, name, limits, combine);
    }
}

fn explain(response: Response, histogram: &Histogram) {
    let [low, high] = histogram.extremes.map(|end| format::compact(end, 4));
    response
        .on_hover_cursor(CursorIcon::Crosshair)
        .on_hover_text(format!(
            "{low} to {high}. Drag across the bars to select their rows"
        ));
}

fn select(frame: &mut FrameContext, layer: &Layer, column: &str, limits: [f64; 2], how: Combine) {
    let [low, high] = limits.map(|end| end.clamp(f64::MIN, f64::MAX));
    let mut look = layer.appearance.clone();
    look.conditions
        .push(format!("{low:e} <= {column} <= {high:e}"));
    frame.emit(Action::Region(RegionChange::SelectFiltered(
        how,
        look.into(),
    )));
}
