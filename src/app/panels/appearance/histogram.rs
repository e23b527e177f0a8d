//! The spread of the values that a layer is coloured by, with handles for the map's range or for a
//! filter.

use eframe::egui::{
    CursorIcon, DragValue, Painter, Rect, Response, Role, Sense, Stroke, Ui, WidgetInfo, pos2, vec2,
};

use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::state::Handles;
use crate::app::widgets::{self, Choice};
use crate::app::{bins, format, theme};
use crate::geo::LengthUnit;
use crate::render::{Histogram, ramp};
use crate::scene::region::Filter;
use crate::scene::{Action, Appearance, Layer, RegionChange};

const HEIGHT: f32 = 52.0;

pub fn handles(ui: &mut Ui, handles: &mut Handles) {
    let choices = [
        Choice::new(
            Handles::Range,
            "Range",
            "The handles set the values at the two ends of the map",
        ),
        Choice::new(
            Handles::Filter,
            "Filter",
            "The handles hide the points outside them",
        ),
        Choice::new(
            Handles::Select,
            "Select",
            "A drag selects the points in the bars that it covers",
        ),
    ];
    let chosen = widgets::row(ui, "Handles", "What a drag on the histogram does", |ui| {
        widgets::segmented(ui, *handles, &choices)
    });
    *handles = chosen.unwrap_or(*handles);
}

/// Marks the selected rows' share of the bars in `area`, and selects those that a drag covers.
pub fn selection(
    ui: &Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    histogram: &Histogram,
    area: Rect,
    response: &Response,
) {
    let scene = &frame.workspace.scene;
    let field = layer.scalar_field(&layer.appearance.colour_by, scene.camera.up);
    if let Some((rows, field)) = scene.region.selected_in(layer.id()).zip(field) {
        let counts = bins::of_selected(histogram, rows, |row| field.number(row));
        bins::paint_selected(ui.painter(), area, histogram, &counts);
    }
    if frame.window.view.handles == Handles::Select
        && let Some(([low, high], combine)) = bins::brush(ui, response, area, histogram)
    {
        let mut look = layer.appearance.clone();
        let [least, most] = match look.filter {
            Some(Filter::Within(limits)) => limits,
            _ => histogram.extremes,
        };
        look.filter = Some(Filter::Within([low.max(least), high.min(most)]));
        frame.emit(Action::Region(RegionChange::SelectFiltered(
            combine,
            look.into(),
        )));
    }
}

/// `range` is the one in use. Gives the bars' area, and what the mouse did there.
pub fn show(
    ui: &mut Ui,
    look: &mut Appearance,
    handles: Handles,
    histogram: &Histogram,
    range: [f64; 2],
    unit: Option<LengthUnit>,
) -> (Rect, Response) {
    let filters = handles == Handles::Filter;
    let limits = match look.filter {
        Some(Filter::Within(limits)) => Some(limits),
        _ => None,
    };
    let range = look.range.unwrap_or(range);
    let before = if filters {
        limits.unwrap_or(histogram.extremes)
    } else {
        range
    };
    let mut ends = before;

    let (rect, response) =
        ui.allocate_exact_size(vec2(ui.available_width(), HEIGHT), Sense::click_and_drag());
    let mut response = response.on_hover_cursor(CursorIcon::ResizeHorizontal);
    response.widget_info(|| WidgetInfo::labeled(Role::Image, true, "Histogram"));
    let area = rect.shrink2(vec2(7.0, 4.0));
    if handles == Handles::Select {
        ui.painter()
            .rect_filled(rect, theme::RADIUS, theme::colours().deep);
        paint_bars(ui.painter(), area, histogram, look, range, limits);
        return (area, response);
    }
    let [low, high] = histogram.span;
    let x_of = |value: f64| {
        area.left()
            + area.width()
                * if low < high {
                    ((value - low) / (high - low)).clamp(0.0, 1.0) as f32
                } else {
                    0.5
                }
    };
    if let Some(pointer) = response.interact_pointer_pos() {
        // The handle that was nearer when the button went down stays in hand.
        let nearer = usize::from(
            (pointer.x > x_of(ends[0]).midpoint(x_of(ends[1]))) == (ends[0] <= ends[1]),
        );
        let held = ui.data_mut(|data| *data.get_temp_mut_or(response.id, nearer));
        ends[held] = value_at(
            histogram,
            f64::from((pointer.x - area.left()) / area.width()),
            filters,
        );
        if filters {
            ends[held] = if held == 0 {
                ends[0].min(ends[1])
            } else {
                ends[1].max(ends[0])
            };
        }
    }
    if !response.is_pointer_button_down_on() {
        ui.data_mut(|data| data.remove::<usize>(response.id));
    }
    if histogram.missing > 0 {
        response = response.on_hover_text(format!(
            "{} without a value: grey, and hidden by a filter",
            format::count(histogram.missing, "row")
        ));
    }
    let painter = ui.painter_at(response.rect);
    painter.rect_filled(rect, theme::RADIUS, theme::colours().deep);
    paint_bars(&painter, area, histogram, look, range, limits);
    for x in ends.map(x_of) {
        let colour = if filters {
            theme::colours().accent
        } else {
            theme::colours().bright
        };
        painter.vline(x, area.y_range(), Stroke::new(1.0, colour));
        painter.rect_filled(
            Rect::from_center_size(pos2(x, area.center().y), vec2(5.0, 14.0)),
            2,
            colour,
        );
    }

    let is_set = if filters {
        limits.is_some()
    } else {
        look.range.is_some()
    };
    let is_reset = fields(
        ui,
        &mut ends,
        histogram,
        is_set,
        if filters { "filter" } else { "range" },
        unit,
    );
    if is_reset || ends != before && ends.iter().all(|end| end.is_finite()) {
        let ends = Some(ends).filter(|_| !is_reset);
        if filters {
            let ordered = ends.map(|[low, high]| [low.min(high), high.max(low)]);
            look.filter = ordered
                .filter(|ends| *ends != histogram.extremes)
                .map(Filter::Within);
        } else {
            look.range = ends;
        }
    }
    (area, response)
}

/// No finer than a pixel can tell. A filter's handle at either end lets the wild values beyond it
/// through.
fn value_at(histogram: &Histogram, share: f64, filters: bool) -> f64 {
    let [low, high] = histogram.span;
    let decimals = (2.0 - (high - low).log10().floor()).clamp(0.0, 300.0);
    let decimals = if histogram.is_whole {
        0
    } else {
        decimals as usize
    };
    match share {
        ..=0.0 if filters => histogram.extremes[0],
        1.0.. if filters => histogram.extremes[1],
        _ => format!("{:.decimals$}", low + (high - low) * share.clamp(0.0, 1.0))
            .parse()
            .unwrap_or(low),
    }
}

fn paint_bars(
    painter: &Painter,
    area: Rect,
    histogram: &Histogram,
    look: &Appearance,
    range: [f64; 2],
    limits: Option<[f64; 2]>,
) {
    let Histogram { counts, span, .. } = histogram;
    let most = counts.iter().copied().max().unwrap_or(1);
    for (bin, &count) in counts.iter().enumerate().filter(|&(_, &count)| count > 0) {
        let value = span[0] + (span[1] - span[0]) * (bin as f64 + 0.5) / counts.len() as f64;
        let share = Some((value - range[0]) / (range[1] - range[0]))
            .filter(|share| !share.is_nan())
            .unwrap_or(0.5);
        let is_hidden = limits.is_some_and(|[low, high]| !(low..=high).contains(&value));
        let colour = if is_hidden {
            theme::colours().hover
        } else {
            theme::srgb(ramp(look.map, share))
        };
        let bar = bins::bar(area, bin, counts.len(), count as f32 / most as f32);
        painter.rect_filled(bar, 0, colour);
    }
}

/// Tells whether the reset button was clicked.
fn fields(
    ui: &mut Ui,
    ends: &mut [f64; 2],
    histogram: &Histogram,
    is_set: bool,
    name: &str,
    unit: Option<LengthUnit>,
) -> bool {
    let width = histogram.usual[1] - histogram.usual[0];
    let line = ui.horizontal(|ui| {
        let size = [
            (ui.available_width() - theme::ROW_HEIGHT) / 2.0 - ui.spacing().item_spacing.x,
            theme::ROW_HEIGHT,
        ];
        ui.spacing_mut().button_padding.x = 2.0;
        for (end, side) in ends.iter_mut().zip(["Lower", "Upper"]) {
            let field = DragValue::new(end)
                .suffix(format::length(String::new(), unit))
                .speed(width.max(1e-9) / 200.0)
                .update_while_editing(false);
            let field = field.custom_formatter(|value, _| {
                if value.fract() == 0.0 {
                    format::compact(value, 4)
                } else {
                    format::aligned(value, width, 4)
                }
            });
            ui.name_inputs(format!("{side} end of the {name}"), |ui| {
                ui.add_sized(size, field)
            });
        }
        ui.add_enabled_ui(is_set, |ui| {
            Icon::Reset.button(ui, &format!("Reset the {name}"))
        })
        .inner
        .clicked()
    });
    line.inner
}
