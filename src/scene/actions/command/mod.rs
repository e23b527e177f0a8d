//! The shell command that repeats a panel's work, with its present settings, on the files behind
//! the layers.

mod line;

use serde_json::Value;

use self::line::{Line, Result, word_for};
use crate::geo::Conversion;
use crate::scene::Workspace;
use crate::scene::model::region::VisibilityFilter;
use crate::scene::model::{GraphKind, Layer, LayerId, Scene, Searcher, Up};
use crate::tools::graph::node_name;
use crate::tools::{DefaultValue, Inputs, Output, ParamKind, ParamSpec, Tool};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Repeatable {
    Neighbours,
    Graph,
    /// In this layer.
    Nearest(LayerId),
    Sample,
    Walks,
    Learn,
    Section,
    Projection,
    Tool(&'static Tool),
}

impl Repeatable {
    /// The command, or why there is none.
    pub fn command(self, workspace: &Workspace, layer: &Layer) -> Result<String> {
        let lines = match self {
            Self::Neighbours => vec![neighbours(workspace, layer)?],
            Self::Graph if layer.is_graph() => return Err(OWN_EDGES.to_owned()),
            Self::Graph => vec![graph(workspace, layer)?],
            Self::Nearest(to) => vec![nearest(workspace, layer, to)?],
            Self::Sample => vec![sample(workspace, layer)?],
            Self::Walks | Self::Learn => walks(workspace, layer, self == Self::Learn)?,
            Self::Section => vec![section(&workspace.scene)?],
            Self::Tool(tool) if tool.inputs == Inputs::Graph => graph_tool(workspace, layer, tool)?,
            Self::Projection => vec![projection(workspace, layer)?],
            Self::Tool(tool) => vec![tool_line(workspace, layer, tool)?],
        };
        let finished: Result<Vec<_>> = lines
            .into_iter()
            .map(|line| line.finish(workspace.settings.devices))
            .collect();
        Ok(finished?.join(" && "))
    }
}

const OWN_EDGES: &str = "These are the file's own edges.";

fn searcher(layer: &Layer) -> Result<&Searcher> {
    layer.searcher().map_err(|error| error.to_string())
}

fn neighbours<'a>(workspace: &Workspace, layer: &'a Layer) -> Result<Line<'a>> {
    let settings = &workspace.settings;
    let searcher = layer
        .spaces
        .measured()
        .filter(|_| !layer.lists_edges())
        .ok_or(OWN_EDGES)?;
    let line = if settings.by_radius && settings.allows_radius(layer) {
        Line::new("radius")
            .with("-r", searcher.radius)
            .with_some("--max", settings.active_cap())
    } else {
        Line::new("knn").with("-k", settings.k)
    };
    Ok(line
        .searching(layer, searcher)?
        .metric(settings.metric_in(searcher))
        .output("neighbours.npz"))
}

fn graph<'a>(workspace: &Workspace, layer: &'a Layer) -> Result<Line<'a>> {
    let (settings, searcher) = (&workspace.settings, searcher(layer)?);
    let line = Line::new("graph").searching(layer, searcher)?;
    let line = match settings.graph_kind {
        GraphKind::Radius => line
            .with("-r", searcher.graph_radius)
            .with_some("--max", settings.active_cap()),
        kind => line
            .with("-k", settings.graph_k)
            .flag("--mutual", kind == GraphKind::Mutual),
    };
    Ok(line
        .metric(settings.metric_in(searcher))
        .output("graph.npz"))
}

fn nearest<'a>(workspace: &'a Workspace, layer: &'a Layer, to: LayerId) -> Result<Line<'a>> {
    let target = workspace
        .scene
        .layer(to)
        .ok_or("This needs a second layer.")?;
    let (batch, query_batch) = searcher(target)?
        .batch()
        .zip(searcher(layer)?.batch())
        .unzip();
    let line = Line::new("nearest")
        .file(target)?
        .flag("--queries", true)
        .file(layer)?;
    let line = line
        .batch("--batch", target, batch)?
        .batch("--query-batch", layer, query_batch)?;
    Ok(line.metric(workspace.settings.metric).output("nearest.npz"))
}

fn sample<'a>(workspace: &Workspace, layer: &'a Layer) -> Result<Line<'a>> {
    let line = Line::new("sample")
        .searching(layer, searcher(layer)?)?
        .with("-n", workspace.settings.sample_size);
    Ok(line
        .metric(workspace.settings.metric)
        .cloud_output("sample"))
}

fn section(scene: &Scene) -> Result<Line<'_>> {
    let drawn = scene.region.section.as_ref().filter(|it| it.up == Up::Z);
    let drawn = drawn.ok_or("This needs a line, drawn with Z up.")?;
    let layers = Vec::from_iter(scene.sectioned_layers());
    if layers
        .iter()
        .any(|layer| !VisibilityFilter::of(scene, layer).is_open())
    {
        return Err("Crop the layers first. The command neither clips nor filters.".to_owned());
    }
    let (first, others) = layers.split_first().ok_or("This needs a cloud in sight.")?;
    let mut line = Line::new("section").space(first, searcher(first)?)?;
    for layer in others {
        line = line.file(layer)?;
    }
    let to_own = first.frame.conversion.as_ref().map(Conversion::inverse);
    let word = |&corner: &[f64; 3]| {
        let [x, y, _] = to_own.as_ref().map_or(corner, |it| it.point(corner));
        format!("{x},{y}")
    };
    let corners = Vec::from_iter(drawn.corners.iter().map(word)).join(",");
    Ok(line
        .with("--line", corners)
        .with("--width", drawn.width)
        .output("section.csv"))
}

/// A command on the layer's graph, after the one that builds that graph, if no file has it.
fn on_graph<'a>(
    workspace: &Workspace,
    layer: &'a Layer,
    name: &str,
) -> Result<(Option<Line<'a>>, Line<'a>)> {
    let needs_graph =
        layer.spaces.main.is_some() && (layer.graphs.built.is_some() || layer.graph.is_none());
    let graph = needs_graph.then(|| graph(workspace, layer)).transpose()?;
    let mut line = Line::new(name);
    match &graph {
        Some(graph) => line.words.extend(graph.words.last().cloned()),
        None => line = line.file(layer)?,
    }
    Ok((graph, line))
}

fn graph_tool<'a>(workspace: &Workspace, layer: &'a Layer, tool: &Tool) -> Result<Vec<Line<'a>>> {
    let (graph, mut line) = on_graph(workspace, layer, tool.name)?;
    let params = workspace.controllers.tools.params(layer, tool);
    let dataset = layer.with_shown_graph().ok();
    for spec in tool.params {
        if params.applies(spec) && (tool.uses_param)(spec, &params, dataset.as_ref()) {
            line = with_param(line, spec, params.value(spec.name));
        }
    }
    let line = line.output(&format!("{}.csv", tool.name));
    Ok(graph.into_iter().chain([line]).collect())
}

fn walks<'a>(workspace: &Workspace, layer: &'a Layer, is_training: bool) -> Result<Vec<Line<'a>>> {
    let (graph, line) = on_graph(workspace, layer, if is_training { "embed" } else { "walk" })?;
    let controllers = &workspace.controllers;
    let walks = if is_training {
        workspace.settings.walks
    } else {
        controllers.walks.settings(&workspace.settings)
    };
    let line = line
        .with("-p", walks.p)
        .with("-q", walks.q)
        .with("--seed", walks.seed);
    let line = if is_training {
        let settings = controllers.studies.embedding;
        line.with("--dim", settings.dim)
            .with("--window", settings.window)
            .output("nodes.emb")
    } else {
        let start = workspace
            .scene
            .selection
            .as_ref()
            .map(|selection| layer.dataset.name_of(selection.row as usize));
        let line = line
            .with("--length", walks.length)
            .with("--walks-per-node", walks.count);
        line.with_some("--start", start).output("walks.txt")
    };
    Ok(graph.into_iter().chain([line]).collect())
}

fn projection<'a>(workspace: &Workspace, layer: &'a Layer) -> Result<Line<'a>> {
    let tool = &crate::tools::project::TOOL;
    let features = layer
        .spaces
        .features()
        .ok_or("The layer has no features.")?;
    let params = layer.projection_params(&workspace.settings);
    let line = Line::new(tool.name).space(layer, features)?;
    let add = |line, spec: &ParamSpec| with_param(line, spec, params.value(spec.name));
    Ok(tool.params.iter().fold(line, add).output("map.npz"))
}

/// For a layer that this tool made, it is the command that makes that layer.
fn tool_line<'a>(workspace: &'a Workspace, layer: &'a Layer, tool: &Tool) -> Result<Line<'a>> {
    let scene = &workspace.scene;
    let source = |id| scene.layer(id).ok_or("A source layer is gone.");
    let (layer, request) = match layer
        .result(tool)
        .and_then(|result| Some((result.made_from?, result)))
    {
        Some((id, result)) => (source(id)?, result.request.clone()),
        None => (
            layer,
            workspace
                .controllers
                .tools
                .request(scene, layer, tool)
                .map_err(|error| error.to_string())?,
        ),
    };
    let mut line = Line::new(tool.name);
    line = match request.reference {
        Some(reference) => match request.scan {
            Some(scan) => {
                let line = line.file(source(scan)?)?.file(source(reference)?)?;
                line.flag("--core", true).file(layer)?
            }
            None => line.file(layer)?.file(source(reference)?)?,
        },
        None => {
            let searcher = layer
                .searched_by(tool, request.by_features)
                .map_err(|error| error.to_string())?;
            line.space(layer, searcher)?
                .batch("--batch", layer, request.batch.as_deref())?
        }
    };
    if tool.inputs == Inputs::CloudAndEdges {
        line = line.with_some(
            "--edges",
            request.edges.as_deref().map(word_for).transpose()?,
        );
        line = line.flag(
            "--no-batch",
            request.batch.is_none() && layer.dataset.attribute("batch").is_some(),
        );
    }
    for spec in tool
        .params
        .iter()
        .filter(|spec| request.params.applies(spec))
    {
        line = with_param(line, spec, request.params.value(spec.name));
    }
    Ok(match tool.output {
        Output::Audit => line.output("findings.csv"),
        Output::Attributes(_)
        | Output::Rows { .. }
        | Output::Transform { .. }
        | Output::Positions => line.cloud_output(tool.name),
    })
}

fn with_param<'a>(mut line: Line<'a>, spec: &ParamSpec, value: &Value) -> Line<'a> {
    let option = spec.option();
    match spec.kind {
        ParamKind::Flag(_) => line.flag(&option, value == true),
        ParamKind::Count { .. } => line.with_some(&option, value.as_u64()),
        ParamKind::Number { .. } | ParamKind::Length { .. } | ParamKind::Height => {
            line.with_some(&option, value.as_f64())
        }
        ParamKind::Choice(_) => {
            let is_default = |name: &&str| matches!(spec.default, DefaultValue::Choice(default) if default == *name);
            line.with_some(&option, value.as_str().filter(|name| !is_default(name)))
        }
        ParamKind::Corners => {
            let joined = |numbers: &Vec<Value>| {
                Vec::from_iter(numbers.iter().map(Value::to_string)).join(",")
            };
            line.with_some(&option, value.as_array().map(joined))
        }
        ParamKind::Expression => line.with_some(&option, value.as_str()),
        ParamKind::Choices(_) => {
            let names = value
                .as_array()
                .into_iter()
                .flatten()
                .filter_map(Value::as_str);
            line.with(&option, Vec::from_iter(names).join(","))
        }
        ParamKind::Node => {
            line.words.push(node_name(value));
            line
        }
        ParamKind::Matrix => {
            let numbers = value.to_string().replace(['[', ']'], "");
            line.with_some(&option, value.is_array().then_some(numbers))
        }
        ParamKind::Pairs => {
            let word = |pair: &Value| format!("{}:{}", pair[0], pair[1]);
            line.with_some(
                &option,
                value
                    .as_array()
                    .map(|pairs| Vec::from_iter(pairs.iter().map(word)).join(",")),
            )
        }
    }
}
