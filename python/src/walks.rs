//! Walks and embeddings on NumPy's arrays.

use std::sync::Mutex;

use nearwalk::compute::embed::{self, Settings};
use nearwalk::compute::walk::{self, Plan};
use nearwalk::data::{Edge, Graph, Walks, parallel};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;

use crate::arrays::{from_matrix, widened};
use crate::running::{Cost, interruptibly, timed};
use crate::search::Indices;

/// p, q, length, seed, starts and walks from each.
#[derive(FromPyObject)]
struct Wanted<'py>(f64, f64, usize, u64, PyReadonlyArray1<'py, u32>, u64);

impl Wanted<'_> {
    fn plan(self, with_edges: bool) -> Plan {
        let Self(p, q, length, seed, starts, walks_per_start) = self;
        Plan { p, q, length, seed, starts: starts.as_array().to_vec(), walks_per_start, with_edges }
    }
}

#[pyclass(frozen, module = "nearwalk._native")]
pub struct Walker(walk::Walker);

#[pymethods]
impl Walker {
    /// Repeated edges are merged as a file's are if `merge` is set, and otherwise kept.
    #[new]
    fn new(
        py: Python,
        ends: [PyReadonlyArray1<u32>; 2],
        weights: Option<PyReadonlyArray1<f64>>,
        nodes: usize,
        directed: bool,
        merge: bool,
    ) -> PyResult<Self> {
        let (sources, targets) = (ends[0].as_slice()?, ends[1].as_slice()?);
        let weights = weights.as_ref().map(|weights| weights.as_slice()).transpose()?;
        interruptibly(py, "cpu", |_| {
            let weight = |edge: usize| weights.map_or(1.0, |weights| weights[edge]);
            let edges = parallel::collect(sources.len(), |edge| Edge {
                source: sources[edge],
                target: targets[edge],
                weight: weight(edge),
            });
            let graph = match merge {
                true => Graph::merged(nodes, edges, directed, weights.is_some())?.0,
                false => Graph::new(nodes, &edges, directed, weights.is_some())?,
            };
            Ok(Self(walk::Walker::new(graph.into())))
        })
    }

    /// Every arc's source, and then every arc's target.
    fn arcs(&self, py: Python) -> Indices {
        let graph = self.0.graph();
        let ends = graph.arcs().map(|arc| arc.source).chain(graph.targets().iter().copied());
        py.detach(|| Vec::from_iter(ends.map(i64::from))).into_pyarray(py).unbind()
    }

    fn walks(
        &self,
        py: Python,
        wanted: Wanted,
        range: [u64; 2],
        with_edges: bool,
        device: &str,
    ) -> PyResult<((Indices, Option<Indices>), Cost)> {
        let plan = wanted.plan(with_edges);
        let widen = |walks: Walks| Ok((widened(&walks.nodes)?, walks.edges.as_deref().map(widened).transpose()?));
        let ((nodes, edges), cost) = timed(py, device, |run| self.0.walks(&plan, range[0]..range[1], run), widen)?;
        Ok(((nodes.into_pyarray(py).unbind(), edges.map(|edges| edges.into_pyarray(py).unbind())), cost))
    }

    /// The vectors, and the loss after each slice of walks.
    fn embed(
        &self,
        py: Python,
        wanted: Wanted,
        settings: [usize; 4],
        device: &str,
    ) -> PyResult<(Py<PyAny>, Vec<f32>, Cost)> {
        let ([dim, window, negatives, epochs], plan, losses) = (settings, wanted.plan(false), Mutex::new(Vec::new()));
        let settings = Settings { dim, window, negatives, epochs };
        let keep = |loss| losses.lock().into_iter().for_each(|mut losses| losses.push(loss));
        let (vectors, cost) = timed(py, device, |run| embed::train(&self.0, &plan, &settings, run, &keep), Ok)?;
        Ok((from_matrix(py, vectors)?, losses.into_inner().unwrap_or_default(), cost))
    }
}
