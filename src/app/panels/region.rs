//! Clipping, selected points and measurements. Each has a section only while it is in use.

use eframe::egui::{Button, DragValue, Label, RichText, Ui};

use super::names::noun;
use crate::app::frame::FrameContext;
use crate::app::icons::Icon;
use crate::app::keys::rows;
use crate::app::keys::view::{self, region};
use crate::app::overlays::rulers::readings;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::scene::region::{Axis, Clip, Combine, Slice, VisibilityFilter};
use crate::scene::table::Lines;
use crate::scene::{Cut, RegionChange};

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    let scene = &frame.workspace.scene;
    let whole = scene.bounds().map(Clip::from);
    if let Some(clip) = scene.region.clip {
        clipping_box(ui, frame, clip, whole);
    }
    if let Some(slice) = scene.region.slice {
        slicing(ui, frame, slice, scene.region.clip.or(whole));
    }
    points(ui, frame);
    rulers(ui, frame);
}

fn clipping_box(ui: &mut Ui, frame: &mut FrameContext, clip: Clip, whole: Option<Clip>) {
    let mut edited = Some(clip);
    widgets::divider(ui);
    let title = format::length_label("Clipping box", frame.workspace.scene.unit());
    widgets::heading(ui, &title, |ui| {
        if Icon::Close.button(ui, "Remove the clipping box").clicked() {
            edited = None;
        }
        if Icon::Reset
            .button(ui, "Put the box round everything")
            .clicked()
        {
            edited = whole;
        }
    });
    if let Some(edited) = &mut edited {
        box_fields(ui, edited, whole);
    }
    if edited != Some(clip) {
        region(frame, RegionChange::SetClip(edited));
    }
}

/// A line for each axis. The size of `whole` decides how many digits they show.
pub fn box_fields(ui: &mut Ui, Clip { min, max }: &mut Clip, whole: Option<Clip>) {
    let scale = whole.map_or(1.0, longest_side);
    for axis in Axis::ALL {
        ui.horizontal(|ui| {
            ui.add_sized(
                [10.0, theme::ROW_HEIGHT],
                Label::new(RichText::new(axis.name()).weak()),
            );
            let (low, high) = (&mut min[axis as usize], &mut max[axis as usize]);
            let width = (ui.available_width() - ui.spacing().item_spacing.x) / 2.0;
            if coordinate(ui, &format!("Least {}", axis.name()), low, width, scale) {
                *high = high.max(*low);
            }
            if coordinate(ui, &format!("Greatest {}", axis.name()), high, width, scale) {
                *low = low.min(*high);
            }
        });
    }
}

fn slicing(ui: &mut Ui, frame: &mut FrameContext, slice: Slice, within: Option<Clip>) {
    widgets::divider(ui);
    let title = format::length_label("Slice", frame.workspace.scene.unit());
    widgets::heading(ui, &title, |ui| {
        if Icon::Close.button(ui, "Remove the slice").clicked() {
            view::toggle_slice(frame);
        }
        for (icon, name, steps) in [
            (Icon::StepForward, "Step the slice on (])", 1.0),
            (Icon::StepBack, "Step the slice back ([)", -1.0),
        ] {
            if icon.button(ui, name).clicked() {
                view::step_slice(frame, steps);
            }
        }
    });
    let Some(within) = within else { return };
    let mut edited = slice;
    let choices =
        Axis::ALL.map(|axis| Choice::new(axis, axis.name(), "The axis that the slice cuts across"));
    if let Some(axis) = widgets::row(ui, "Across", choices[0].tooltip, |ui| {
        widgets::segmented(ui, slice.axis, &choices)
    }) {
        edited = Slice::across(axis, within);
    }
    let scale = longest_side(within);
    let axis = edited.axis as usize;
    widgets::row(
        ui,
        "Position",
        "The coordinate of the slice's middle, in the view's units",
        |ui| {
            coordinate(
                ui,
                "Position",
                &mut edited.position,
                ui.available_width(),
                scale,
            );
        },
    );
    widgets::row(ui, "", "", |ui| {
        let span = within.min[axis]..=within.max[axis];
        ui.name_inputs("Slide the slice", |ui| {
            widgets::rail(ui, ui.available_width(), &mut edited.position, span, false)
        });
    });
    let thickness = widgets::row(
        ui,
        "Thickness",
        "In the view's units. A step moves the slice this far",
        |ui| {
            widgets::length(
                ui,
                edited.thickness,
                scale / 1e4..=scale,
                0.0..=1e30,
                frame.workspace.scene.unit(),
            )
        },
    );
    edited.thickness = thickness.unwrap_or(edited.thickness);
    if edited != slice {
        region(frame, RegionChange::SetSlice(Some(edited)));
    }
}

/// The selected points, or without any those that a clip or a filter leaves in sight.
fn points(ui: &mut Ui, frame: &mut FrameContext) {
    let scene = &frame.workspace.scene;
    let Some(layer) = frame.workspace.active_layer().filter(|layer| layer.visible) else {
        return;
    };
    let selection = scene
        .region
        .selection
        .as_ref()
        .filter(|selection| selection.layer == layer.id());
    let title = match selection {
        Some(selection) => format!(
            "{} {}{} selected",
            format::grouped(selection.count),
            noun(layer),
            if selection.count == 1 { "" } else { "s" }
        ),
        None if VisibilityFilter::of(scene, layer).is_open() => return,
        None => format!("The {}s in sight", noun(layer)),
    };
    widgets::divider(ui);
    widgets::heading(ui, &title, |ui| {
        if selection.is_some() && Icon::Close.button(ui, "Deselect").clicked() {
            region(frame, RegionChange::Deselect);
        }
        if selection.is_some()
            && Icon::Invert
                .button(ui, "Invert the selection (I)")
                .clicked()
        {
            region(frame, RegionChange::Select(Combine::Invert, None));
        }
    });
    if selection.is_some() {
        super::grow::show(ui, frame, layer);
    }
    let cuts = [
        (
            Cut::Crop,
            "Crop",
            "Make a layer of these, and hide this one",
        ),
        (
            Cut::Extract,
            "Extract",
            "Copy these to a new layer, and stay in this one",
        ),
        (
            Cut::Delete,
            "Delete",
            "Make a layer of all the others, and hide this one",
        ),
    ];
    ui.horizontal(|ui| {
        let size = [
            (ui.available_width() - 2.0 * ui.spacing().item_spacing.x) / 3.0,
            theme::ROW_HEIGHT,
        ];
        for (cut, name, tooltip) in cuts {
            if ui
                .add_sized(size, Button::new(name))
                .on_hover_text(tooltip)
                .clicked()
            {
                region(frame, RegionChange::Cut(cut));
            }
        }
    });
    ui.columns(1 + usize::from(selection.is_some()), |columns| {
        if widgets::wide_button(&mut columns[0], "List them", false).clicked() {
            rows::show(frame, Lines::Rows);
        }
        if let Some(ui) = columns.get_mut(1)
            && widgets::wide_button(ui, "Label…", false).clicked()
        {
            rows::LABEL.run(ui.ctx(), frame);
        }
    });
}

fn rulers(ui: &mut Ui, frame: &mut FrameContext) {
    let rulers = &frame.workspace.scene.region.rulers;
    if rulers.is_empty() {
        return;
    }
    widgets::divider(ui);
    widgets::heading(ui, "Measurements", |ui| {
        if ui
            .small_button("Copy")
            .on_hover_text("Copy them as a table, with every digit")
            .clicked()
        {
            let lines = rulers.iter().map(|ruler| {
                let values = [ruler.length()]
                    .into_iter()
                    .chain(ruler.offset())
                    .chain(ruler.from)
                    .chain(ruler.to);
                values
                    .map(|value| value.to_string())
                    .collect::<Vec<_>>()
                    .join("\t")
                    + "\n"
            });
            ui.copy_text(
                "length\tdx\tdy\tdz\tx1\ty1\tz1\tx2\ty2\tz2\n".to_owned()
                    + &lines.collect::<String>(),
            );
        }
    });
    ui.scope(|ui| {
        ui.spacing_mut().item_spacing.y = 0.0;
        for (place, ruler) in rulers.iter().enumerate() {
            let (length, [x, y, z]) = readings(ruler, frame.workspace.scene.unit());
            widgets::ends(
                ui,
                |ui| _ = ui.add(Label::new(length).selectable(true)),
                |ui| {
                    if Icon::Close
                        .button(ui, &format!("Remove measurement {}", place + 1))
                        .clicked()
                    {
                        region(frame, RegionChange::RemoveRuler(place));
                    }
                },
            );
            widgets::hint(ui, format!("Δx {x}   Δy {y}   Δz {z}"));
        }
    });
}

/// A field with six digits of `scale`, however far from zero its value lies. Tells whether that
/// changed.
fn coordinate(ui: &mut Ui, name: &str, value: &mut f64, width: f32, scale: f64) -> bool {
    let before = *value;
    let field = DragValue::new(value)
        .speed(scale / 500.0)
        .range(-1e300..=1e300)
        .update_while_editing(false);
    let field = field.custom_formatter(|value, _| format::aligned(value, scale, 6));
    ui.spacing_mut().button_padding.x = 2.0;
    ui.name_inputs(name, |ui| ui.add_sized([width, theme::ROW_HEIGHT], field));
    *value != before
}

fn longest_side(clip: Clip) -> f64 {
    let longest = (0..3)
        .map(|axis| clip.max[axis] - clip.min[axis])
        .fold(0.0, f64::max);
    if longest.is_normal() { longest } else { 1.0 }
}
