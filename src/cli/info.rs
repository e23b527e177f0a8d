//! `nearwalk info`

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;

use clap::Args;
use indicatif::HumanCount;
use serde_json::{Value, json};

use super::input::{self, Input};
use super::report::{counted, timed};
use super::{Context, Error, Result, streamed};
use crate::data::{Attribute, Bounds, Categories, Dataset, Degree, Graph, Kind, Matrix};
use crate::geo::System;
use crate::tools::share_of;

/// Say what a file holds
#[derive(Args)]
pub struct Arguments {
    /// A point cloud, a folder of scans, a graph, an array of features, or a scene for its active layer
    file: PathBuf,
}

/// The same facts for programs and for people.
struct Facts {
    json: Value,
    title: String,
    rows: Vec<(&'static str, String)>,
}

/// What takes a look at every row of a cloud.
#[derive(Default)]
struct CloudStats {
    points: usize,
    finite: usize,
    bounds: Option<Bounds>,
    /// By attribute, the points in each of its categories.
    counts: BTreeMap<String, BTreeMap<u64, usize>>,
}

impl CloudStats {
    fn add(&mut self, cloud: &Dataset) {
        let Some(positions) = cloud
            .positions
            .as_ref()
            .filter(|_| cloud.kind() == Kind::Cloud)
        else {
            return;
        };
        self.points += positions.len();
        self.finite += positions.finite_rows();
        self.bounds = self
            .bounds
            .into_iter()
            .chain(positions.bounds())
            .reduce(Bounds::union);
        for Attribute { name, values } in &cloud.attributes {
            let counts = cloud.categories(name).map(|it| it.counts(values));
            for (value, points) in counts.unwrap_or_default() {
                let counts = self.counts.entry(name.clone()).or_default();
                *counts.entry(value as u64).or_default() += points;
            }
        }
    }
}

/// Of a cloud that is streamed, the dataset is a sample.
fn read(path: &Path, context: &Context) -> Result<(Dataset, Option<String>, CloudStats)> {
    let mut stats = CloudStats::default();
    if !context.should_stream(&[path]) {
        let Input { dataset, layer, .. } = input::read(path, context)?;
        stats.add(&dataset);
        return Ok((dataset, layer, stats));
    }
    let survey = context.open_survey(path, &[path])?;
    context.watch(|run| {
        let read = |chunks| Ok(survey.read(chunks, &run.progress)?);
        let chunks = 0..survey.chunking().chunk_count();
        streamed::for_each_batch(&survey, chunks, &run.progress, read, |cloud| {
            stats.add(&cloud);
            Ok(())
        })
    })?;
    context.measure_survey(&survey)?;
    context.note_withheld(&survey);
    Ok((survey.sample().cloud.clone(), None, stats))
}

/// Measures a share of a survey's tiles, for the commands that follow.
fn measure_share(path: &Path, context: &Context) -> Result<()> {
    let survey = context.open_survey(path, &[path])?;
    let own = share_of(context.streaming.share, survey.tiles().len());
    for (_, chunks) in survey.tiles().take(own.end).skip(own.start) {
        context.reading(path, |progress| survey.measure(chunks, progress))?;
    }
    streamed::report_share(context)
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    if context.streaming.share.is_some() {
        return measure_share(&arguments.file, context);
    }
    let mut reading = Duration::ZERO;
    let (dataset, layer, stats) = timed(&mut reading, || read(&arguments.file, context))?;
    let Facts {
        mut json,
        title,
        mut rows,
    } = match (dataset.kind(), &dataset) {
        (
            Kind::Cloud,
            Dataset {
                positions: Some(positions),
                ..
            },
        ) => cloud(&dataset, positions, &stats),
        (
            Kind::Features,
            Dataset {
                features: Some(matrix),
                ..
            },
        ) => features(matrix),
        (
            _,
            Dataset {
                graph: Some(edges), ..
            },
        ) => graph(edges),
        _ => return Err(Error::unsuitable(&arguments.file, "it holds nothing")),
    };
    json["attributes"] = dataset
        .attributes
        .iter()
        .map(|attribute| attribute.name.as_str())
        .collect();
    if let Some(layer) = layer {
        json["layer"] = json!(layer);
        rows.insert(0, ("layer", layer));
    }
    json["timings_ms"] = json!({ "read": reading.as_secs_f64() * 1e3 });
    if !dataset.attributes.is_empty() {
        rows.push(("attributes", attribute_list(&dataset.attributes)));
    }
    let tables = dataset
        .tables
        .iter()
        .map(|table| format!("{} ({})", table.name, counted(table.len as u64, "row")));
    rows.extend(tables.map(|table| ("element", table)));

    let rows: String = rows
        .iter()
        .map(|(label, value)| format!("\n  {label:<12}{value}"))
        .collect();
    context.print(
        &json,
        &format!("{}: {title}{rows}", arguments.file.display()),
    )
}

fn cloud(dataset: &Dataset, positions: &Matrix, stats: &CloudStats) -> Facts {
    let (points, finite, bounds) = (stats.points, stats.finite, stats.bounds);
    let rows_of = |name: &str| {
        dataset
            .tables
            .iter()
            .find(|table| table.name.eq_ignore_ascii_case(name))
            .map_or(0, |table| table.len)
    };
    let mut json = json!({
        "kind": "cloud",
        "points": points,
        "finite_points": finite,
        "bounds_min": bounds.map(|bounds| bounds.min[..positions.dim()].to_vec()),
        "bounds_max": bounds.map(|bounds| bounds.max[..positions.dim()].to_vec()),
        "precision": precision(positions),
        "has_color": dataset.has_colours(),
        "faces": rows_of("face"),
        "edges": rows_of("edge"),
    });
    let mut rows = Vec::new();
    if finite < points {
        rows.push(("not finite", counted((points - finite) as u64, "point")));
    }
    let show = |value: f64| {
        if let Matrix::F32(_) = positions {
            (value as f32).to_string()
        } else {
            value.to_string()
        }
    };
    for (axis, name) in ["x", "y", "z"]
        .into_iter()
        .enumerate()
        .take(positions.dim())
    {
        rows.extend(bounds.map(|bounds| {
            (
                name,
                format!("{} to {}", show(bounds.min[axis]), show(bounds.max[axis])),
            )
        }));
    }
    add_system(dataset, &mut json, &mut rows);
    add_categories(dataset, stats, &mut json, &mut rows);
    rows.push(("precision", precision(positions).to_owned()));
    rows.push((
        "colour",
        if dataset.has_colours() { "yes" } else { "no" }.to_owned(),
    ));
    Facts {
        json,
        title: format!("a cloud of {}", counted(points as u64, "point")),
        rows,
    }
}

fn add_system(cloud: &Dataset, json: &mut Value, rows: &mut Vec<(&str, String)>) {
    json["crs"] = json!(cloud.provenance.crs().and_then(|crs| crs.text));
    json["units"] = Value::Null;
    match System::of(cloud) {
        Ok(None) => {}
        Ok(Some(system)) => {
            let (across, up) = (system.horizontal_unit(), system.height_unit().to_string());
            json["crs"] = json!(system.code().unwrap_or_else(|| system.to_wkt()));
            json["units"] = json!({ "horizontal": across, "vertical": up });
            let code = system.code().map(|code| format!(" ({code})"));
            rows.push(("system", format!("{system}{}", code.unwrap_or_default())));
            let units = if across == up {
                up
            } else {
                format!("{across}, with heights in {up}")
            };
            rows.push(("units", units));
        }
        Err(error) => rows.push(("system", error.to_string())),
    }
}

/// The points in each class, and from each file.
fn add_categories(
    cloud: &Dataset,
    stats: &CloudStats,
    json: &mut Value,
    rows: &mut Vec<(&str, String)>,
) {
    const MOST_LISTED: usize = 24;
    for Attribute { name, .. } in &cloud.attributes {
        let Some(categories) = cloud.categories(name) else {
            continue;
        };
        let title = match categories {
            Categories::Classes => "classes",
            Categories::Files(_) => "files",
        };
        let counts = stats.counts.get(name).into_iter().flatten();
        let counts = Vec::from_iter(counts.map(|(&value, &points)| (value as f64, points)));
        let entry = |&(value, points): &(f64, usize)| json!({ "value": value as u64, "name": categories.name(value), "points": points });
        json[title] = counts.iter().map(entry).collect();
        let line = |&(value, points): &(f64, usize)| {
            format!(
                "{}: {}",
                categories.label(value),
                counted(points as u64, "point")
            )
        };
        let mut lines = Vec::from_iter(counts.iter().take(MOST_LISTED).map(line));
        if counts.len() > MOST_LISTED {
            lines.push(format!("and {} more", counts.len() - MOST_LISTED));
        }
        rows.extend(
            std::iter::once(title)
                .chain(std::iter::repeat(""))
                .zip(lines),
        );
    }
}

fn features(matrix: &Matrix) -> Facts {
    Facts {
        json: json!({ "kind": "features", "rows": matrix.len(), "dim": matrix.dim(), "precision": precision(matrix) }),
        title: format!(
            "{} of {}",
            counted(matrix.len() as u64, "row"),
            counted(matrix.dim() as u64, "feature")
        ),
        rows: vec![("precision", precision(matrix).to_owned())],
    }
}

fn graph(graph: &Graph) -> Facts {
    let nodes = graph.node_count();
    let edges = graph.edge_count();
    let directed = graph.is_directed();
    let weighted = graph.weights().is_some();
    let degrees = |kind: &Degree| {
        let counts = kind.counts(graph).into_iter().map(u64::from);
        let mean = counts.clone().sum::<u64>() as f64 / nodes.max(1) as f64;
        let most = HumanCount(counts.max().unwrap_or(0));
        (kind.name(), format!("{mean:.1} on average, {most} at most"))
    };
    let weights = graph.weights().map_or("none".to_owned(), |weights| {
        let extreme = |pick: fn(f64, f64) -> f64| weights.iter().copied().fold(f64::NAN, pick);
        format!("{} to {}", extreme(f64::min), extreme(f64::max))
    });
    let article = if directed {
        "a directed"
    } else {
        "an undirected"
    };
    Facts {
        json: json!({ "kind": "graph", "nodes": nodes, "edges": edges, "directed": directed, "weighted": weighted }),
        title: format!(
            "{article} graph of {} and {}",
            counted(nodes as u64, "node"),
            counted(edges as u64, "edge")
        ),
        rows: Degree::kinds(graph)
            .iter()
            .map(degrees)
            .chain([("weights", weights)])
            .collect(),
    }
}

fn precision(matrix: &Matrix) -> &'static str {
    if let Matrix::F32(_) = matrix {
        "float32"
    } else {
        "float64"
    }
}

/// Names the attributes, and the type once for each run that shares it.
fn attribute_list(attributes: &[Attribute]) -> String {
    let runs = attributes
        .chunk_by(|a, b| a.values.type_name() == b.values.type_name())
        .map(|run| {
            let names: Vec<_> = run
                .iter()
                .map(|attribute| attribute.name.as_str())
                .collect();
            format!("{} ({})", names.join(", "), run[0].values.type_name())
        });
    runs.collect::<Vec<_>>().join("; ")
}
