//! Sliders, and the boxes beside them that take typing.

use std::ops::RangeInclusive;

use eframe::egui::emath::Numeric;
use eframe::egui::{DragValue, Event, PointerButton, Response, Slider, SliderClamping, Ui};

use super::row;
use crate::app::{format, theme};
use crate::geo::LengthUnit;

/// Room for [`format::brief`]'s seven signs.
const NUMBER_WIDTH: f32 = 58.0;
const BOX_PADDING: f32 = 2.0;

/// A labelled logarithmic slider, with its value in a box that takes typing.
pub fn slider<N: Numeric>(
    ui: &mut Ui,
    label: &str,
    tooltip: &str,
    value: N,
    range: RangeInclusive<N>,
) -> Option<N> {
    row(ui, label, tooltip, |ui| {
        number(ui, value, range.clone(), range)
    })
}

/// A [`slider`] without its label, whose box takes any value in `typed`.
pub fn number<N: Numeric>(
    ui: &mut Ui,
    value: N,
    range: RangeInclusive<N>,
    typed: RangeInclusive<N>,
) -> Option<N> {
    length(ui, value, range, typed, None)
}

/// A [`number`] with its unit in the box, if that is known.
pub fn length<N: Numeric>(
    ui: &mut Ui,
    value: N,
    range: RangeInclusive<N>,
    typed: RangeInclusive<N>,
    unit: Option<LengthUnit>,
) -> Option<N> {
    let mut edited = value;
    let suffix = format::length(String::new(), unit);
    let width_of = |text: String| {
        let galley = ui
            .painter()
            .layout_no_wrap(text, theme::body(), theme::colours().text);
        galley.size().x.ceil()
    };
    // By the end of the range too, so that the rail keeps its length while it is dragged.
    let longest = if N::INTEGRAL {
        value.to_f64().max(range.end().to_f64()).to_string()
    } else {
        format::brief(value.to_f64())
    };
    let box_width =
        NUMBER_WIDTH.max(width_of(longest) + 2.0 * BOX_PADDING) + width_of(suffix.clone());
    let width = ui.available_width() - box_width - ui.spacing().item_spacing.x;
    rail(ui, width, &mut edited, range, true);
    let number = DragValue::new(&mut edited)
        .suffix(suffix)
        .range(typed)
        .clamp_existing_to_range(false);
    let number = number
        .speed(value.to_f64().abs() * 0.01)
        .update_while_editing(false);
    let number = if N::INTEGRAL {
        number
    } else {
        number.custom_formatter(|value, _| format::brief(value))
    };
    ui.spacing_mut().button_padding.x = BOX_PADDING;
    ui.add_sized([box_width, theme::ROW_HEIGHT], number);
    (edited != value).then_some(edited)
}

/// A bare slider of the given width, with a small bright handle.
pub fn rail<N: Numeric>(
    ui: &mut Ui,
    width: f32,
    value: &mut N,
    range: RangeInclusive<N>,
    logarithmic: bool,
) -> Response {
    let [low, high] = [range.start(), range.end()].map(|end| end.to_f64());
    let slider = Slider::new(&mut *value, range)
        .logarithmic(logarithmic)
        .smart_aim(logarithmic);
    let scope = ui.scope(|ui| {
        let style = ui.style_mut();
        style.spacing.slider_width = width;
        style.visuals.selection.bg_fill = theme::colours().accent;
        let widgets = &mut style.visuals.widgets;
        widgets.inactive.bg_fill = theme::colours().hover;
        for state in [
            &mut widgets.inactive,
            &mut widgets.hovered,
            &mut widgets.active,
        ] {
            state.fg_stroke.width = 2.5;
            state.expansion = -5.8;
        }
        ui.add(slider.show_value(false).clamping(SliderClamping::Edits))
    });
    let mut response = scope.inner;
    if let Some(share) = quick_click(ui, &response) {
        let aimed = if logarithmic {
            low * (high / low).powf(share)
        } else {
            low + (high - low) * share
        };
        // A pixel is worth about two digits.
        let step = 10f64.powf(1.0 - aimed.log10().floor());
        let rounded = if logarithmic {
            (aimed * step).round() / step
        } else {
            aimed
        };
        *value = N::from_f64(if N::INTEGRAL {
            aimed.round()
        } else {
            rounded.clamp(low, high)
        });
        response.mark_changed();
    }
    response
}

/// How far along a rail the button went down, if it also came up within this frame. egui's slider
/// follows only a button that is held, so it misses such a click, and on a slow frame most clicks
/// are such.
fn quick_click(ui: &Ui, rail: &Response) -> Option<f64> {
    let press = |event: &Event| match *event {
        Event::PointerButton {
            pos,
            button: PointerButton::Primary,
            pressed: true,
            ..
        } => Some(pos),
        _ => None,
    };
    let at = ui.input(|input| {
        input
            .events
            .iter()
            .rev()
            .find_map(press)
            .filter(|_| !input.pointer.primary_down())
    })?;
    let is_on_top = ui
        .ctx()
        .layer_id_at(at)
        .is_none_or(|layer| layer == ui.layer_id());
    // The handle's centre stops short of each end by its radius.
    let travel = rail.rect.x_range().shrink(rail.rect.height() / 2.5);
    let share = ((at.x - travel.min) / travel.span()).clamp(0.0, 1.0);
    (rail.enabled() && rail.interact_rect.contains(at) && is_on_top).then_some(share.into())
}
