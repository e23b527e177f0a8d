//! A control for each kind of parameter.

use eframe::egui::{DragValue, Id, Ui};
use serde_json::{Value, json};

use super::{filters, nodes, pose};
use crate::app::frame::FrameContext;
use crate::app::widgets::{self, Choice};
use crate::app::{format, theme};
use crate::geo::{Conversion, LengthUnit};
use crate::scene::{Action, Layer, Searcher, ToolChange};
use crate::tools::{DefaultValue, Inputs, ParamKind, ParamSpec, Params, Sign, Tool};

/// Shows the tool's parameters for this layer, and passes on any change. A tool on a graph has no
/// `searcher`.
pub fn show(
    ui: &mut Ui,
    frame: &mut FrameContext,
    layer: &Layer,
    searcher: Option<&Searcher>,
    tool: &'static Tool,
) {
    let spacing = searcher.map_or(1.0, Searcher::spacing);
    let before = frame.workspace.controllers.tools.params(layer, tool);
    let mut params = before.clone();
    let last = last_values(ui, layer, tool, &before, spacing);
    alternatives(ui, tool, &mut params, &last);
    let workspace = frame.workspace;
    let reference = workspace
        .controllers
        .tools
        .reference_of(&workspace.scene, layer);
    let graph = layer
        .with_shown_graph()
        .ok()
        .filter(|_| tool.inputs == Inputs::Graph);
    let reference = graph.as_ref().or(reference.map(|layer| &layer.dataset));
    for spec in tool.params {
        let is_other_alternative =
            tool.one_of.contains(&spec.name) && params.value(spec.name).is_null();
        if spec.kind == ParamKind::Pairs {
            pose::pairs(ui, frame, layer, spec);
        } else if matches!(
            spec.kind,
            ParamKind::Corners
                | ParamKind::Expression
                | ParamKind::Height
                | ParamKind::Matrix
                | ParamKind::Node
        ) {
            let value = params.value(spec.name);
            let edited = match spec.kind {
                ParamKind::Corners => filters::corners(ui, &workspace.scene, layer, spec, value),
                ParamKind::Expression => filters::condition(ui, layer, spec, value),
                ParamKind::Height => height(ui, layer, spec, value, last.value(spec.name)),
                ParamKind::Matrix => pose::matrix(ui, layer, spec, value),
                _ => nodes::field(ui, frame, layer, spec, value),
            };
            params
                .0
                .extend(edited.map(|value| (spec.name.to_owned(), value)));
        } else if !params.applies(spec) {
            if spec.default == DefaultValue::Unset {
                params.0.insert(spec.name.to_owned(), Value::Null);
            }
        } else if !is_other_alternative && (tool.uses_param)(spec, &params, reference) {
            let is_optional =
                spec.default == DefaultValue::Unset && !tool.one_of.contains(&spec.name);
            if let Some(value) = row(
                ui,
                spec,
                params.value(spec.name),
                chosen(layer, tool, spec).unwrap_or(last.value(spec.name)),
                is_optional,
                spacing,
                searcher.and_then(|searcher| layer.unit_in(searcher)),
            ) {
                params.0.insert(spec.name.to_owned(), value);
            }
        }
    }
    if params != before {
        frame.emit(Action::Tool(ToolChange::SetParams(
            tool,
            layer.id(),
            params,
        )));
    }
}

/// Present if the tool chooses this parameter where it is not given: what it chose, or else null.
fn chosen<'a>(layer: &'a Layer, tool: &Tool, spec: &ParamSpec) -> Option<&'a Value> {
    let name = format!("{}_used", spec.name);
    tool.statistics.iter().find(|it| it.name == name)?;
    let result = layer
        .result(tool)
        .filter(|it| it.request.params.value(spec.name).is_null());
    Some(result.map_or(&Value::Null, |it| it.statistics.value(&name)))
}

/// The value that each parameter last had, so that one switched off and on again comes back as it
/// was.
fn last_values(ui: &Ui, layer: &Layer, tool: &Tool, now: &Params, spacing: f64) -> Params {
    ui.data_mut(|data| {
        let last = data.get_temp_mut_or_default::<Params>(Id::unique((layer.id(), tool.name)));
        for spec in tool.params {
            let value = match (now.value(spec.name), last.0.get(spec.name)) {
                (Value::Null, Some(_)) => continue,
                (Value::Null, None) => spec.start.value(|| spacing),
                (value, _) => value.clone(),
            };
            last.0.insert(spec.name.to_owned(), value);
        }
        last.clone()
    })
}

/// Chooses among the parameters of which exactly one is given.
fn alternatives(ui: &mut Ui, tool: &Tool, params: &mut Params, last: &Params) {
    let specs: Vec<_> = tool
        .one_of
        .iter()
        .filter_map(|name| tool.param(name))
        .collect();
    if specs.is_empty() {
        return;
    }
    let current = specs
        .iter()
        .position(|spec| !params.value(spec.name).is_null());
    let choices: Vec<_> = (0..)
        .zip(&specs)
        .map(|(place, spec)| Choice::new(Some(place), spec.label, spec.help))
        .collect();
    if let Some(chosen) = widgets::row(ui, "By", "Which of these is given", |ui| {
        widgets::segmented(ui, current, &choices)
    }) {
        for (place, spec) in specs.iter().enumerate() {
            let value = if Some(place) == chosen {
                last.value(spec.name).clone()
            } else {
                Value::Null
            };
            params.0.insert(spec.name.to_owned(), value);
        }
    }
}

/// The new value, if it was changed. An optional one has a box to tick.
pub fn row(
    ui: &mut Ui,
    spec: &ParamSpec,
    value: &Value,
    last: &Value,
    is_optional: bool,
    spacing: f64,
    unit: Option<LengthUnit>,
) -> Option<Value> {
    let unit = unit.filter(|_| matches!(spec.kind, ParamKind::Length { .. }));
    let tooltip = match spec.kind {
        ParamKind::Length { .. } => format!("{}, in the layer's units", spec.help),
        _ => spec.help.to_owned(),
    };
    widgets::row(ui, spec.label, &tooltip, |ui| {
        let mut is_set = !value.is_null();
        let shown = if is_set { value } else { last };
        let name = format!("Use {}", spec.label.to_lowercase());
        if is_optional
            && ui
                .checkbox(&mut is_set, "")
                .accessible_name(&name)
                .changed()
        {
            return Some(match shown {
                _ if !is_set => Value::Null,
                Value::Null => spec.start.value(|| spacing),
                shown => shown.clone(),
            });
        }
        if shown.is_null() {
            ui.weak("Automatic");
            return None;
        }
        ui.add_enabled_ui(is_set, |ui| control(ui, spec, shown, spacing, unit))
            .inner
    })
}

fn control(
    ui: &mut Ui,
    spec: &ParamSpec,
    value: &Value,
    spacing: f64,
    unit: Option<LengthUnit>,
) -> Option<Value> {
    // A slider only covers what is usual, so any allowed number may be typed.
    let number = |ui: &mut Ui, sign: Sign, [low, high]: [f64; 2]| {
        let least = match sign {
            Sign::Positive => f64::MIN_POSITIVE,
            Sign::NotNegative => 0.0,
            Sign::Any => f64::MIN,
        };
        widgets::length(ui, value.as_f64()?, low..=high, least..=f64::MAX, unit).map(Value::from)
    };
    match spec.kind {
        ParamKind::Flag([off, on]) => {
            let choices = [
                Choice::new(false, off, spec.help),
                Choice::new(true, on, spec.help),
            ];
            widgets::segmented(ui, value.as_bool()?, &choices).map(Value::from)
        }
        ParamKind::Count { least, usual_most } => {
            let count = value.as_u64()? as usize;
            widgets::number(ui, count, least..=usual_most, least..=i32::MAX as usize)
                .map(Value::from)
        }
        ParamKind::Number { sign, usual } => number(ui, sign, usual),
        ParamKind::Length { sign, usual } => {
            number(ui, sign, usual.map(|multiple| multiple * spacing))
        }
        ParamKind::Choice(choices) => {
            let choices: Vec<_> = choices
                .iter()
                .map(|[name, label]| Choice::new(*name, label, spec.help))
                .collect();
            widgets::segmented(ui, value.as_str()?, &choices).map(|name| json!(name))
        }
        ParamKind::Choices(choices) => toggles(ui, choices, value.as_array()?),
        ParamKind::Corners
        | ParamKind::Expression
        | ParamKind::Height
        | ParamKind::Matrix
        | ParamKind::Node
        | ParamKind::Pairs => None,
    }
}

/// A box to tick for each choice. The last one that is ticked stays so.
fn toggles(ui: &mut Ui, choices: &[[&str; 2]], chosen: &[Value]) -> Option<Value> {
    let mut names = Vec::new();
    ui.vertical(|ui| {
        for row in choices.chunks(2) {
            ui.columns(2, |columns| {
                for (ui, &[name, label]) in columns.iter_mut().zip(row) {
                    let mut is_chosen = chosen.iter().any(|other| other == name);
                    ui.checkbox(&mut is_chosen, label);
                    names.extend(is_chosen.then_some(name));
                }
            });
        }
    });
    (!names.is_empty() && names.len() != chosen.len()).then(|| json!(names))
}

/// A z in the layer's own coordinates, with a box to tick. It starts at the layer's lowest.
fn height(
    ui: &mut Ui,
    layer: &Layer,
    spec: &ParamSpec,
    value: &Value,
    last: &Value,
) -> Option<Value> {
    let conversion = layer.frame.conversion.as_ref();
    let scale = conversion.and_then(Conversion::height_scale).unwrap_or(1.0);
    let unit = conversion.map(|conversion| conversion.from().height_unit());
    let ends = layer.bounds().map_or([0.0, 1.0], |bounds| {
        [bounds.min[2] / scale, bounds.max[2] / scale]
    });
    let (low, high) = (ends[0].min(ends[1]), ends[0].max(ends[1]));
    let mut shown = value
        .as_f64()
        .or(last.as_f64())
        .unwrap_or((1e3 * low).round() / 1e3);
    widgets::row(ui, spec.label, spec.help, |ui| {
        let mut is_set = !value.is_null();
        let tick = ui
            .checkbox(&mut is_set, "")
            .accessible_name(format!("Use {}", spec.label.to_lowercase()));
        let field = DragValue::new(&mut shown)
            .speed((high - low) / 200.0)
            .min_decimals(3)
            .suffix(format::length(String::new(), unit))
            .update_while_editing(false);
        let size = [ui.available_width(), theme::ROW_HEIGHT];
        let field = ui
            .add_enabled_ui(is_set, |ui| ui.add_sized(size, field))
            .inner;
        (tick.changed() || field.changed()).then(|| json!(is_set.then_some(shown)))
    })
}
