//! Search, sampling and row distances on NumPy's arrays.

use nearwalk::compute::search::{self, Batches, Neighbourhood, Queries, Search};
use nearwalk::compute::{self, Run, check_room, distance};
use nearwalk::data::{Within, memory};
use numpy::{IntoPyArray, PyArray1, PyReadonlyArray1, PyUntypedArrayMethods};
use pyo3::prelude::*;

use crate::arrays::{self, Floats, I64_BYTES, Splits, edge_ends, from_matrix, to_i64};
use crate::running::{Cost, interruptibly, room_for_scratch, timed};
use crate::shares::Shares;

/// The least that the engine takes for a neighbour and its distance.
const ENTRY_BYTES: u128 = 8;

pub type Indices = Py<PyArray1<i64>>;

/// Indices, distances, offsets if the lists are uneven, and the number that a cap dropped.
type Lists = (Indices, Py<PyAny>, Option<Indices>, u64);

/// Queries as Python passes them: some of the points, or other points and perhaps their batches.
#[derive(FromPyObject)]
pub enum QueriesArg<'py> {
    Rows(PyReadonlyArray1<'py, u32>),
    Points(Floats<'py>, Option<PyReadonlyArray1<'py, i64>>),
}

/// A neighbourhood as Python passes it: k, or a radius and perhaps a cap.
#[derive(FromPyObject)]
pub struct NeighbourhoodArg(#[pyo3(from_py_with = neighbourhood)] pub Neighbourhood);

fn neighbourhood(argument: &Bound<PyAny>) -> PyResult<Neighbourhood> {
    if let Ok(k) = argument.extract() {
        return Ok(Neighbourhood::Knn(k));
    }
    let (radius, cap) = argument.extract()?;
    Ok(Neighbourhood::Radius { radius, cap })
}

#[pyclass(frozen, module = "nearwalk._native")]
pub struct Index(search::Index);

#[pymethods]
impl Index {
    /// Without `copy`, the points must not change while the index lives.
    #[new]
    #[pyo3(signature = (points, batch, copy = false))]
    fn new(
        py: Python,
        points: Floats,
        batch: Option<PyReadonlyArray1<i64>>,
        copy: bool,
    ) -> PyResult<Self> {
        let points = if copy {
            points.copy_to_matrix(py)?.into()
        } else {
            points.to_matrix()?.into()
        };
        let Some(batch) = batch else {
            return Ok(Self(search::Index::new(points)));
        };
        let ids = batch.as_slice()?;
        interruptibly(py, "cpu", |_| {
            let _scratch = room_for_scratch(ids.len())?;
            search::Index::batched(points, Batches::from_ids(ids)).map(Self)
        })
    }

    fn points<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        arrays::view_of_matrix(py, self.0.points())
    }

    fn search(
        &self,
        py: Python,
        queries: Option<QueriesArg>,
        neighbourhood: NeighbourhoodArg,
        metric: &str,
        device: &str,
    ) -> PyResult<(Lists, Cost)> {
        let ((indices, found), cost) =
            self.find(py, queries, neighbourhood.0, [metric, device], 1, |found| {
                Ok((to_i64(&found.neighbours.indices)?, found))
            })?;
        let Within {
            neighbours,
            dropped,
        } = found;
        let array = |values: Vec<i64>| values.into_pyarray(py).unbind();
        let offsets = neighbours
            .offsets
            .map(|offsets| array(offsets.into_iter().map(u64::cast_signed).collect()));
        Ok((
            (
                array(indices),
                from_matrix(py, neighbours.distances)?,
                offsets,
                dropped,
            ),
            cost,
        ))
    }

    /// On the CPU: both rows of 2 × edges, end to end.
    fn edges(
        &self,
        py: Python,
        queries: Option<QueriesArg>,
        neighbourhood: NeighbourhoodArg,
        metric: &str,
        queries_first: bool,
    ) -> PyResult<Indices> {
        let (ends, _) = self.find(py, queries, neighbourhood.0, [metric, "cpu"], 2, |found| {
            edge_ends(&found.neighbours, queries_first)
        })?;
        Ok(ends.into_pyarray(py).unbind())
    }

    fn sample(
        &self,
        py: Python,
        n: usize,
        metric: &str,
        device: &str,
    ) -> PyResult<(Indices, Cost)> {
        let metric = arrays::metric(metric)?;
        let work = |run: &Run| {
            let _scratch = room_for_scratch(self.0.points().len())?;
            self.0.farthest(n, metric, run)
        };
        let (rows, cost) = timed(py, device, work, |rows| to_i64(&rows))?;
        Ok((rows.into_pyarray(py).unbind(), cost))
    }

    /// On the CPU, for points whose batches lie between `splits`.
    fn sample_shares(&self, py: Python, splits: Splits, shares: Shares) -> PyResult<Indices> {
        // An index knows only of the batches that have rows.
        let quotas = shares
            .quotas(&splits.0)
            .into_iter()
            .zip(splits.0.windows(2));
        let quotas = Vec::from_iter(
            quotas
                .filter(|(_, ends)| ends[0] < ends[1])
                .map(|(quota, _)| quota),
        );
        let rows = interruptibly(py, "cpu", |run| {
            let _scratch = room_for_scratch(self.0.points().len())?;
            to_i64(
                &self
                    .0
                    .farthest_each(&quotas, Default::default(), run)?
                    .value,
            )
        })?;
        Ok(rows.into_pyarray(py).unbind())
    }
}

impl Index {
    /// `convert` makes `copies` 64-bit arrays of the lists, for which there must be room too.
    fn find<T: Send>(
        &self,
        py: Python,
        queries: Option<QueriesArg>,
        neighbourhood: Neighbourhood,
        [metric, device]: [&str; 2],
        copies: u128,
        convert: impl FnOnce(Within) -> compute::Result<T> + Send,
    ) -> PyResult<(T, Cost)> {
        let metric = arrays::metric(metric)?;
        let points;
        let (queries, count, ids) = match &queries {
            None => (Queries::All, self.0.points().len(), None),
            Some(QueriesArg::Rows(rows)) => (Queries::Rows(rows.as_slice()?), rows.len(), None),
            Some(QueriesArg::Points(values, batch)) => {
                points = values.to_matrix()?;
                (
                    Queries::Points(&points),
                    points.len(),
                    batch.as_ref().map(|batch| batch.as_slice()).transpose()?,
                )
            }
        };
        let work = |run: &Run| {
            let _scratch = room_for_scratch(count.max(self.0.points().len()))?;
            // The engine copies the selected rows, into an array that grows by doubling.
            let copied_rows = if matches!(queries, Queries::Rows(_)) {
                count
            } else {
                0
            };
            let _rows =
                memory::set_aside(2 * copied_rows * self.0.points().dim() * size_of::<f64>())?;
            let batches = ids.map(Batches::from_ids);
            let search = Search {
                queries,
                metric,
                batches: batches.as_ref(),
            };
            if let Neighbourhood::Knn(k) = neighbourhood {
                check_room(count as u128 * k as u128 * (ENTRY_BYTES + copies * I64_BYTES))?;
            }
            self.0.find(search, neighbourhood, run)
        };
        timed(py, device, work, convert)
    }
}

/// The values, and then both gradients if there is an `upstream`.
#[pyfunction]
pub fn distances(
    py: Python,
    a: Floats,
    b: Floats,
    op: &str,
    upstream: Option<Floats>,
    device: &str,
    may_promote: bool,
) -> PyResult<(Vec<Py<PyAny>>, Cost)> {
    let a = a.to_matrix()?;
    let b = b.to_matrix()?;
    let op = arrays::op(op)?;
    let upstream = upstream.as_ref().map(Floats::to_matrix).transpose()?;
    let measure = if may_promote {
        distance::rows
    } else {
        distance::rows_in_input_precision
    };
    let (found, cost) = timed(
        py,
        device,
        |run| measure(&a, &b, op, upstream.as_ref(), run),
        Ok,
    )?;
    let matrices = [found.values]
        .into_iter()
        .chain(found.gradients.into_iter().flatten());
    Ok((
        matrices
            .map(|matrix| from_matrix(py, matrix))
            .collect::<PyResult<_>>()?,
        cost,
    ))
}
