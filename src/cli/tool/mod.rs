//! The command of any [`Tool`]: it reads the inputs, runs the tool, writes the result and prints
//! the figures.

mod arguments;
mod graph;
pub mod text;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use arguments::{Arguments, Files};
use arguments::{CloudAndEdges, TwoClouds};
use serde_json::{Value, json};

use super::pipeline::Pipeline;
use super::report::{Clock, counted, timed};
use super::search::Side;
use super::{Context, Error, Result, console, streamed};
use crate::compute::search::{Index, typical_spacing};
use crate::compute::{Run, Timed};
use crate::data::{Attribute, Dataset, Kind, Values, subset};
use crate::geo::{self, Measured};
use crate::io::{self, Output, RowArray, Subject};
use crate::tools::{
    self, ArrayKind, Cloud, Input, Outcome, Params, Product, Tool, align, rows_where,
};

/// A tool's inputs, read.
struct Inputs<'a> {
    pipeline: Pipeline<'a>,
    reference: Option<Reference>,
    core: Option<(Index, Side)>,
    edges: Vec<[u32; 2]>,
}

struct Reference {
    path: PathBuf,
    measured: Measured,
    index: Index,
}

pub fn run(arguments: &Arguments, context: &Context) -> Result<()> {
    if let Files::Graph(file) = &arguments.files {
        return graph::run(arguments, &file.graph, context);
    }
    if let Some((streaming, files)) = streamed::tool::files(arguments, context) {
        return streamed::tool::run(arguments, streaming, &files, context);
    }
    let tool = arguments.tool;
    let mut inputs = Inputs::read(arguments, context)?;
    let (
        params,
        Timed {
            value: outcome,
            timings,
        },
    ) = inputs.run(tool, &arguments.params)?;
    if let Product::Audit(audit) = &outcome.product {
        for remark in audit.remarks() {
            console::remark("note", remark);
        }
    }
    let Inputs {
        mut pipeline,
        reference,
        core,
        ..
    } = inputs;
    if let Some((_, core)) = core {
        pipeline.dataset = core.dataset;
        pipeline.measured = core.measured;
    }
    // Writing may need the indexes' memory.
    pipeline.index = Index::new(Arc::clone(pipeline.index.points()));
    let reference = reference.map(|reference| reference.measured);
    let summary = write(&mut pipeline, arguments, &outcome, reference.as_ref())?;

    let mut facts = params.0;
    facts.extend(outcome.statistics.0.clone());
    if let Some(reference) = &reference {
        facts.insert(
            "reference_points".to_owned(),
            json!(reference.dataset.len()),
        );
    }
    let lines = text::lines(tool, &outcome, pipeline.measured.unit());
    pipeline.report(summary, &lines, Value::Object(facts), timings)
}

impl<'a> Inputs<'a> {
    /// Checks the output before it reads anything.
    fn read(arguments: &Arguments, context: &'a Context) -> Result<Self> {
        let output = |inputs: Vec<&Path>| -> Result<Option<Output>> {
            let Some(path) = &arguments.output else {
                return Ok(None);
            };
            Ok(Some(match arguments.tool.output {
                tools::Output::Audit => Output::for_table(path, inputs)?,
                _ if arguments.tool.filters_rows => Output::new(path, Subject::Dataset, inputs)?,
                _ => Output::for_sample(path, inputs)?,
            }))
        };
        match &arguments.files {
            Files::OneCloud(cloud) => {
                let output = output(cloud.inputs().collect())?;
                let pipeline = if arguments.tool.filters_rows {
                    cloud.open_unmeasured(output, context)?
                } else {
                    cloud.open(output, None, context)?
                };
                Ok(Self {
                    pipeline,
                    reference: None,
                    core: None,
                    edges: Vec::new(),
                })
            }
            Files::TwoClouds(files) => {
                let core = arguments.core.as_deref();
                let paths = Vec::from_iter(files.paths().chain(core));
                let framing = match arguments.tool.output {
                    tools::Output::Transform { .. } => geo::measure_to_align,
                    _ => geo::measure,
                };
                Self::read_two(files, core, framing, output(paths)?, context)
            }
            Files::CloudAndEdges(files) => {
                let output = output(files.cloud.inputs().chain(files.edges.as_deref()).collect())?;
                Self::read_with_edges(files, output, context)
            }
            Files::Graph(_) => unreachable!("a graph has no points to index"),
        }
    }

    fn read_two(
        files: &TwoClouds,
        core: Option<&Path>,
        framing: geo::Framing,
        output: Option<Output>,
        context: &'a Context,
    ) -> Result<Self> {
        let mut clock = Clock::default();
        let paths = files.paths().chain(core);
        let paths = Vec::from_iter(paths.map(|path| (path, None)));
        let mut sides = timed(&mut clock.read, || Side::read_all(&paths, framing, context))?;
        let scan = sides.remove(0);
        let pipeline = scan.into_pipeline(&files.scan, output, clock, context)?;
        let reference = files.reference.clone().map(|path| {
            let Side { measured, rows, .. } = sides.remove(0);
            let index = Index::new(rows);
            Reference {
                path,
                measured,
                index,
            }
        });
        Ok(Self {
            pipeline,
            reference,
            core: sides
                .pop()
                .map(|side| (Index::new(side.rows.clone()), side)),
            edges: Vec::new(),
        })
    }

    fn read_with_edges(
        files: &CloudAndEdges,
        output: Option<Output>,
        context: &'a Context,
    ) -> Result<Self> {
        let path = files.edges.as_deref().unwrap_or(&files.cloud.file);
        if files.edges.is_none() && !io::may_hold_edge_index(path) {
            return Err(Error::Usage(
                "only an .npz holds its own edge_index, so add --edges".to_owned(),
            ));
        }
        let mut pipeline = files.cloud.open(output, None, context)?;
        if !files.no_batch {
            pipeline.use_own_batches()?;
        }
        let rows = pipeline.dataset.len();
        let edges = pipeline
            .read(|progress| io::read_edge_index(path, rows, context.encoding, progress))?;
        Ok(Self {
            pipeline,
            reference: None,
            core: None,
            edges,
        })
    }

    /// Gives the parameters with their defaults too.
    fn run(&mut self, tool: &Tool, given: &Params) -> Result<(Params, Timed<Outcome>)> {
        let height_scale = self.pipeline.measured.height_scale();
        let reference = self.reference.as_ref();
        let has_own_frame = self
            .pipeline
            .measured
            .has_own_frame(reference.map(|it| &it.measured));
        let Pipeline {
            path,
            measured: Measured { dataset, .. },
            index,
            clock,
            context,
            ..
        } = &mut self.pipeline;
        let work = |run: &Run| {
            let params = given.completed(tool, || typical_spacing(index))?;
            let input = Input {
                reference: reference.map(|reference| Cloud {
                    dataset: &reference.measured.dataset,
                    index: &reference.index,
                }),
                core: self.core.as_ref().map(|(index, core)| Cloud {
                    dataset: &core.measured.dataset,
                    index,
                }),
                edges: &self.edges,
                height_scale,
                has_own_frame,
                ..Input::new(Cloud { dataset, index }, &params)
            };
            let outcome = (tool.run)(&input, run)?;
            Ok((params, outcome))
        };
        context
            .watch(|run| timed(&mut clock.compute, || work(run)))
            .map_err(|error| match reference {
                Some(reference) => Error::of_tool(
                    error,
                    format!("{} against {}", path.display(), reference.path.display()).as_ref(),
                ),
                None => Error::of_tool(error, path),
            })
    }
}

/// Says in a few words what was written.
fn write(
    pipeline: &mut Pipeline,
    arguments: &Arguments,
    outcome: &Outcome,
    reference: Option<&Measured>,
) -> Result<String> {
    let is_graph = pipeline.dataset.kind() == Kind::Graph;
    let noun = if is_graph { "node" } else { "point" };
    let all = counted(pipeline.dataset.len() as u64, noun);
    let some = |rows: &[u32]| format!("{} of {all}", indicatif::HumanCount(rows.len() as u64));
    match &outcome.product {
        Product::Attributes(columns) => {
            let arrays = arguments.tool.output.split(columns);
            let mask = arrays
                .iter()
                .find(|(array, _)| matches!(array.kind, ArrayKind::Mask { .. }));
            if let Some((_, columns)) = mask.filter(|_| arguments.remove) {
                let kept = rows_where(&columns[0], false);
                write_subset(pipeline, &kept)?;
                return Ok(some(&kept));
            }
            let names: Vec<_> = arrays.iter().map(|(array, _)| array.name).collect();
            let mut arrays: Vec<_> = arrays
                .iter()
                .map(|(array, columns)| row_array(array, columns))
                .collect();
            for array in &mut arrays {
                pipeline.measured.turn_back(&mut array.columns);
            }
            pipeline.write(|output, dataset, progress| {
                io::write_row_arrays(output, dataset, &arrays, progress)
            })?;
            Ok(format!("{} for {all}", names.join(", ")))
        }
        Product::Rows(rows) if arguments.tool.filters_rows => {
            write_subset(pipeline, rows)?;
            Ok(some(rows))
        }
        Product::Rows(rows) => {
            pipeline.write(|output, dataset, progress| {
                io::write_sample(output, dataset, rows, progress)
            })?;
            Ok(some(rows))
        }
        &Product::Transform(transform) => {
            let scan = pipeline.measured.clone();
            let reference = reference.unwrap_or(&scan);
            pipeline.write(|output, _, progress| {
                let moved = align::moved(&scan.dataset, transform, &reference.dataset);
                let (moved, _) = geo::out_of_frame(moved, &scan, reference);
                io::write_dataset(output, &moved, progress)
            })?;
            Ok(counted(pipeline.dataset.len() as u64, "moved point"))
        }
        Product::Positions(positions) => {
            pipeline.write(|output, dataset, progress| {
                // The file's header, with its coordinate system, would be untrue of these.
                let placed = Dataset {
                    positions: Some(Arc::clone(positions)),
                    features: None,
                    feature_names: None,
                    provenance: Default::default(),
                    ..dataset.clone()
                };
                io::write_dataset(output, &placed, progress)
            })?;
            Ok(format!("positions for {all}"))
        }
        Product::Audit(audit) => {
            pipeline.write(|output, _, _| {
                io::write_atomically(output.path(), |file| audit.write_csv(file))
            })?;
            Ok(counted(audit.findings.len() as u64, "finding"))
        }
    }
}

/// Some rows, with the faces and edges among them.
fn write_subset(pipeline: &mut Pipeline, rows: &[u32]) -> Result<()> {
    let whole = &pipeline.dataset;
    let mut part = timed(&mut pipeline.clock.write, || subset(whole, rows))
        .map_err(|error| Error::unsuitable(&pipeline.path, error.to_string()))?;
    if whole.kind() == Kind::Graph && whole.names.is_none() {
        // Such nodes go by their numbers, which the subset changes.
        part.names = Some(Vec::from_iter(rows.iter().map(u32::to_string)).into());
    }
    pipeline.write(|output, _, progress| io::write_part(output, part, rows, progress))
}

pub fn row_array(array: &tools::Array, columns: &[Arc<Values>]) -> RowArray {
    let attribute = |(name, values): (&&str, &Arc<Values>)| Attribute {
        name: (*name).to_owned(),
        values: Arc::clone(values),
    };
    RowArray {
        key: array.name,
        columns: array
            .attributes()
            .iter()
            .zip(columns)
            .map(attribute)
            .collect(),
        is_mask: array.is_boolean(),
    }
}
