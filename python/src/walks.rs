//! Walks and embeddings on NumPy's arrays.

use std::ops::RangeInclusive;
use std::sync::{Arc, Mutex};

use nearwalk::compute::embed::{self, Settings};
use nearwalk::compute::layout::{Layout, LayoutSettings};
use nearwalk::compute::walk::{self, Plan};
use nearwalk::compute::{self, Run, Timed, check_room};
use nearwalk::data::memory::{self, SetAside};
use nearwalk::data::{Edge, Graph, Repeats, Table, Walks, parallel};
use nearwalk::io;
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{I64_BYTES, from_matrix, to_i64, view};
use crate::columns::Column;
use crate::running::{Cost, copied, interruptibly, invalid, room_for_scratch, timed};
use crate::search::Indices;

/// For each node, what training takes to count its visits and to draw it as a negative.
const NEGATIVES_BYTES: usize = 160;

/// p, q, length, seed, starts and walks from each.
#[derive(FromPyObject)]
struct Wanted<'py>(f64, f64, usize, u64, PyReadonlyArray1<'py, u32>, u64);

impl Wanted<'_> {
    fn plan(self, with_edges: bool) -> PyResult<Plan> {
        let Self(p, q, length, seed, starts, walks_per_start) = self;
        let starts = copied(starts.py(), starts.as_slice()?)?;
        Ok(Plan {
            p,
            q,
            length,
            seed,
            starts,
            walks_per_start,
            with_edges,
        })
    }
}

/// A graph, with its edges as they were listed if those tell more.
#[pyclass(frozen, module = "nearwalk._native")]
pub struct Walker(walk::Walker, pub Option<Table>);

#[pymethods]
impl Walker {
    /// Repeated edges are merged as a file's are if `merge` is set, and otherwise kept. Without
    /// `directed`, the graph is undirected if it has every edge both ways. `attributes` are the
    /// edges'.
    #[new]
    #[pyo3(signature = (ends, weights, nodes, directed, merge, attributes=Vec::new()))]
    fn new(
        py: Python,
        ends: [PyReadonlyArray1<u32>; 2],
        weights: Option<PyReadonlyArray1<f64>>,
        nodes: usize,
        directed: Option<bool>,
        merge: bool,
        attributes: Vec<Column>,
    ) -> PyResult<Self> {
        let sources = ends[0].as_slice()?;
        let targets = ends[1].as_slice()?;
        let weights = weights
            .as_ref()
            .map(|weights| weights.as_slice())
            .transpose()?;
        interruptibly(py, "cpu", |_| {
            let _scratch = room_for_scratch(nodes)?;
            let weight = |edge: usize| weights.map_or(1.0, |weights| weights[edge]);
            let edge_at = |edge: usize| Edge {
                source: sources[edge],
                target: targets[edge],
                weight: weight(edge),
            };
            let repeats = if merge {
                Repeats::Merged
            } else {
                Repeats::Kept
            };
            let (mut graph, _) = Graph::listed(
                nodes,
                sources.len(),
                &edge_at,
                directed.unwrap_or(true),
                weights.is_some(),
                repeats,
            )?;
            if directed.is_none() {
                graph.drop_directions_if_symmetric();
            }
            let has_sums = merge && graph.has_sums_of(sources.len(), &edge_at);
            let table = (has_sums || !attributes.is_empty()).then(|| {
                let edges = parallel::collect(sources.len(), edge_at);
                let attributes = attributes.into_iter().map(Into::into).collect();
                io::edge_table(&edges, weights.is_some(), attributes)
            });
            Ok(Self::of(graph.into(), table))
        })
    }

    /// The same graph, with the listed edges of the one that it was made of.
    fn listed_as(&self, origin: &Self) -> Self {
        let table = origin.1.as_ref().or(self.1.as_ref());
        Self::of(self.shared_graph(), table.cloned())
    }

    #[getter]
    fn node_count(&self) -> usize {
        self.0.graph().node_count()
    }

    #[getter]
    fn is_directed(&self) -> bool {
        self.0.graph().is_directed()
    }

    fn edge_count(&self, py: Python) -> PyResult<usize> {
        interruptibly(py, "cpu", |_| Ok(self.0.graph().edge_count()))
    }

    /// One for each of [`Self::arcs`].
    fn weights<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyArray1<f64>>>> {
        let graph = self.0.graph();
        // SAFETY: they are the graph's own weights, which cannot change behind an `Arc`.
        let of = |weights| unsafe { view(py, weights, graph) };
        graph.weights().map(of).transpose()
    }

    /// Every arc's source, and then every arc's target.
    fn arcs(&self, py: Python) -> PyResult<Indices> {
        let graph = self.0.graph();
        let ends = interruptibly(py, "cpu", |_| {
            let count = 2 * graph.targets().len();
            check_room(count as u128 * I64_BYTES)?;
            let mut ends = Vec::with_capacity(count);
            ends.extend(
                graph
                    .arcs()
                    .map(|arc| arc.source)
                    .chain(graph.targets().iter().copied())
                    .map(i64::from),
            );
            Ok(ends)
        })?;
        Ok(ends.into_pyarray(py).unbind())
    }

    fn walks(
        &self,
        py: Python,
        wanted: Wanted,
        range: [u64; 2],
        with_edges: bool,
        device: &str,
    ) -> PyResult<((Indices, Option<Indices>), Cost)> {
        let plan = wanted.plan(with_edges)?;
        let convert = |walks: Walks| {
            Ok((
                to_i64(&walks.nodes)?,
                walks.edges.as_deref().map(to_i64).transpose()?,
            ))
        };
        let work = |run: &Run| {
            let _tables = self.room_for_tables()?;
            self.0.walks(&plan, range[0]..range[1], run)
        };
        let ((nodes, edges), cost) = timed(py, device, work, convert)?;
        Ok((
            (
                nodes.into_pyarray(py).unbind(),
                edges.map(|edges| edges.into_pyarray(py).unbind()),
            ),
            cost,
        ))
    }

    /// Three columns, whatever `dim` is.
    fn layout(
        &self,
        py: Python,
        dim: usize,
        given: (Option<f32>, Option<f32>, Option<bool>, bool, u64),
        device: &str,
    ) -> PyResult<(Py<PyAny>, Cost)> {
        let (gravity, spacing, lin_log, unweighted, seed) = given;
        let usual = LayoutSettings::default();
        let settings = LayoutSettings {
            gravity: within("gravity", gravity, LayoutSettings::GRAVITIES)?
                .unwrap_or(usual.gravity),
            spacing: within("spacing", spacing, LayoutSettings::SPACINGS)?.unwrap_or(usual.spacing),
            lin_log,
            uses_weights: !unweighted,
            seed,
        };
        let graph = self.0.graph();
        let work = |run: &Run| {
            let _levels = room_for_scratch(2 * (graph.node_count() + graph.targets().len()))?;
            let mut layout = Layout::with_settings(graph.clone(), dim, settings);
            let timings = layout.run_to_rest(run)?;
            let value = layout.positions();
            Ok(Timed { value, timings })
        };
        let (positions, cost) = timed(py, device, work, Ok)?;
        Ok((from_matrix(py, positions)?, cost))
    }

    /// The vectors, and the loss after each slice of walks.
    fn embed(
        &self,
        py: Python,
        wanted: Wanted,
        settings: [usize; 4],
        device: &str,
    ) -> PyResult<(Py<PyAny>, Vec<f32>, Cost)> {
        let [dim, window, negatives, epochs] = settings;
        let plan = wanted.plan(false)?;
        let losses = Mutex::new(Vec::new());
        let settings = Settings {
            dim,
            window,
            negatives,
            epochs,
        };
        let keep = |loss| {
            losses
                .lock()
                .into_iter()
                .for_each(|mut losses| losses.push(loss))
        };
        let work = |run: &Run| {
            // Beside the model: the table of negatives, and what the result takes too many while it
            // grows.
            let bytes_each = dim
                .saturating_mul(size_of::<f32>())
                .saturating_add(NEGATIVES_BYTES);
            let _scratch =
                memory::set_aside(self.0.graph().node_count().saturating_mul(bytes_each))?;
            let _tables = self.room_for_tables()?;
            embed::train(&self.0, &plan, &settings, run, &keep)
        };
        let (vectors, cost) = timed(py, device, work, Ok)?;
        Ok((
            from_matrix(py, vectors)?,
            losses.into_inner().unwrap_or_default(),
            cost,
        ))
    }
}

impl Walker {
    pub fn of(graph: Arc<Graph>, table: Option<Table>) -> Self {
        Self(walk::Walker::new(graph), table)
    }

    pub fn shared_graph(&self) -> Arc<Graph> {
        Arc::clone(self.0.graph())
    }

    /// Only weights need a table for each arc.
    fn room_for_tables(&self) -> compute::Result<SetAside> {
        let graph = self.0.graph();
        room_for_scratch(graph.node_count() + graph.weights().map_or(0, <[f64]>::len))
    }
}

fn within(name: &str, value: Option<f32>, range: RangeInclusive<f32>) -> PyResult<Option<f32>> {
    match value {
        Some(value) if !range.contains(&value) => Err(invalid(format!(
            "{name} must be from {} to {}, but it is {value}",
            range.start(),
            range.end()
        ))),
        _ => Ok(value),
    }
}
