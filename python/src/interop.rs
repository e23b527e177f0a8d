//! The operators on CUDA tensors, which arrive as addresses.
//!
//! `nearwalk.torch` alone calls these. It passes contiguous tensors of the stated types, all on the
//! stated GPU, with that GPU's current stream, and holds them until the call returns. Every
//! `unsafe` here rests on that.

use nearwalk::compute::interop::{
    DevicePoints, DeviceQueries, DeviceRowPairs, DeviceSlice, DeviceWalks, StreamGuard,
};
use nearwalk::compute::search::Metric;
use nearwalk::data::Float;
use numpy::IntoPyArray;
use pyo3::prelude::*;

use crate::arrays::{self, Splits};
use crate::running::BindingError;
use crate::search::{Indices, NeighbourhoodArg};
use crate::shares::Shares;

/// A GPU's number and a stream.
#[derive(FromPyObject)]
pub struct Place(usize, usize);

/// An address and a number of values.
#[derive(Clone, Copy, FromPyObject)]
pub struct Tensor(u64, usize);

/// Values, whether they have 64 bits, their dimension, and the row splits of their batches.
#[derive(FromPyObject)]
pub struct Cloud(Tensor, bool, usize, Splits);

impl Place {
    fn run<T: Send>(
        self,
        py: Python,
        work: impl FnOnce(&StreamGuard) -> Result<T, BindingError> + Send,
    ) -> PyResult<T> {
        // SAFETY: the stream is PyTorch's, on this GPU, and PyTorch never destroys its streams.
        Ok(py.detach(|| work(&unsafe { StreamGuard::enter(self.0, self.1) }?))?)
    }
}

impl Tensor {
    fn device_slice<T>(self) -> DeviceSlice<T> {
        // SAFETY: see the module's header. PyTorch reuses freed memory only for later work on the
        // same stream.
        unsafe { DeviceSlice::new(self.0, self.1) }
    }
}

impl Cloud {
    fn is_f64(&self) -> bool {
        self.1
    }

    fn device_points<T>(&self) -> DevicePoints<'_, T> {
        DevicePoints {
            values: self.0.device_slice(),
            dim: self.2,
            splits: &self.3.0,
        }
    }
}

/// Calls Python for room for `count` results, in `N` arrays.
fn room<const N: usize>(
    allocate: &Py<PyAny>,
    count: usize,
) -> Result<[DeviceSlice<i64>; N], BindingError> {
    let addresses: [u64; N] = Python::attach(|py| allocate.call1(py, (count,))?.extract(py))?;
    Ok(addresses.map(|address| Tensor(address, count).device_slice()))
}

/// The id of each run of equal ids, and their row splits.
#[pyfunction]
pub fn cuda_runs(py: Python, place: Place, ids: Tensor) -> PyResult<(Indices, Indices)> {
    let runs = place.run(py, |guard| Ok(guard.runs(ids.device_slice())?))?;
    let splits = Vec::from_iter(runs.iter().map(|[_, row]| *row).chain([ids.1 as i64]));
    let ids = Vec::from_iter(runs.iter().map(|[id, _]| *id));
    Ok((
        ids.into_pyarray(py).unbind(),
        splits.into_pyarray(py).unbind(),
    ))
}

/// Separate points, or whether the points may list themselves.
#[derive(FromPyObject)]
pub enum QueriesArg {
    #[pyo3(transparent)]
    Own {
        with_self: bool,
    },
    Points(Cloud),
}

impl QueriesArg {
    fn device_queries<T>(&self) -> DeviceQueries<'_, T> {
        match self {
            Self::Own { with_self: true } => DeviceQueries::AllWithSelf,
            Self::Own { with_self: false } => DeviceQueries::All,
            Self::Points(cloud) => DeviceQueries::Points(cloud.device_points()),
        }
    }
}

#[pyfunction]
pub fn cuda_edges(
    py: Python,
    place: Place,
    points: Cloud,
    queries: QueriesArg,
    neighbourhood: NeighbourhoodArg,
    metric: &str,
    allocate: Py<PyAny>,
) -> PyResult<()> {
    let metric = arrays::metric(metric)?;
    let neighbourhood = neighbourhood.0;
    let allocate = |count| room(&allocate, count);
    place.run(py, |guard| {
        if points.is_f64() {
            let points = points.device_points::<f64>();
            guard.edges(
                points,
                queries.device_queries(),
                metric,
                neighbourhood,
                allocate,
            )
        } else {
            let points = points.device_points::<f32>();
            guard.edges(
                points,
                queries.device_queries(),
                metric,
                neighbourhood,
                allocate,
            )
        }
    })
}

#[pyfunction]
pub fn cuda_farthest(
    py: Python,
    place: Place,
    points: Cloud,
    shares: Shares,
    allocate: Py<PyAny>,
) -> PyResult<()> {
    let quotas = shares.quotas(&points.3.0);
    let allocate = |count| room(&allocate, count).map(|[rows]| rows);
    place.run(py, |guard| {
        if points.is_f64() {
            guard.farthest(points.device_points::<f64>(), &quotas, Metric::L2, allocate)
        } else {
            guard.farthest(points.device_points::<f32>(), &quotas, Metric::L2, allocate)
        }
    })
}

/// `tensors` are both matrices and the values, and then perhaps the upstream values and both
/// gradients.
#[pyfunction]
pub fn cuda_distances(
    py: Python,
    place: Place,
    op: &str,
    is_f64: bool,
    dim: usize,
    tensors: Vec<Tensor>,
) -> PyResult<()> {
    fn rows<T: Float>(dim: usize, tensors: &[Tensor]) -> DeviceRowPairs<T> {
        let at = |index: usize| tensors[index].device_slice();
        let gradients = (tensors.len() > 3).then(|| (at(3), [at(4), at(5)]));
        DeviceRowPairs {
            rows: [at(0), at(1)],
            dim,
            values: at(2),
            gradients,
        }
    }
    let op = arrays::op(op)?;
    place.run(py, |guard| {
        if is_f64 {
            Ok(guard.distances(op, rows::<f64>(dim, &tensors))?)
        } else {
            Ok(guard.distances(op, rows::<f32>(dim, &tensors))?)
        }
    })
}

/// `tensors` are the sources, the targets, the starts and the walks' nodes. `bias` is p and q.
#[pyfunction]
pub fn cuda_walks(
    py: Python,
    place: Place,
    tensors: [Tensor; 4],
    arcs: Option<(Tensor, bool)>,
    node_count: Option<usize>,
    bias: [f64; 2],
    length_and_seed: (usize, u64),
) -> PyResult<()> {
    let [sources, targets, starts, nodes] = tensors.map(Tensor::device_slice);
    let [p, q] = bias;
    let (length, seed) = length_and_seed;
    let numbers_as_listed = arcs.is_some_and(|arcs| arcs.1);
    let arcs = arcs.map(|arcs| arcs.0.device_slice());
    let names = ["row", "col", "start"];
    let walks = DeviceWalks {
        sources,
        targets,
        starts,
        names,
        node_count,
        p,
        q,
        length,
        seed,
        nodes,
        arcs,
        numbers_as_listed,
    };
    place.run(py, |guard| Ok(guard.walks(walks)?))
}
