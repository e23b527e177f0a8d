//! Distances of row against row, with their gradients for both inputs.
//!
//! Sums run in sequence up to 8 dimensions and in the order of `sums` above that. Cosine similarity
//! first scales each row by a power of two, which is exact, so that no square overflows or
//! vanishes.

mod cpu;
pub(super) mod cuda;
mod pairing;
mod range;

use std::borrow::Cow;
use std::ops::Range;

pub(super) use cuda::sample_programs;
#[doc(hidden)]
pub use pairing::{Unpaired, pair_by_name};
use range::is_out_of_range;

use super::host::check_room;
use super::{Error, Phase, Result, Run, Timed};
use crate::data::{Float, Matrix, Rows, memory};
use crate::with_rows;

const SHORT: usize = 8;

/// What is computed for each pair of rows.
// In the order of `Op` in `kernels/distance/distance.cu`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Op {
    /// Half of the sum of the squared differences.
    HalfSquaredL2,
    /// The sum of the absolute differences. Its gradient is 0 where the values are equal.
    L1,
    /// The dot product.
    Dot,
    /// The cosine of the angle. A zero vector has a similarity of 0, and gradients of 0.
    CosineSimilarity,
}

impl Op {
    /// Every operator, in the order of the variants.
    pub const ALL: [Self; 4] = [
        Self::HalfSquaredL2,
        Self::L1,
        Self::Dot,
        Self::CosineSimilarity,
    ];

    /// As `nearwalk distance --op` spells it.
    pub fn name(self) -> &'static str {
        match self {
            Self::HalfSquaredL2 => "half-squared-l2",
            Self::L1 => "l1",
            Self::Dot => "dot",
            Self::CosineSimilarity => "cosine-similarity",
        }
    }
}

/// The result of [`rows`].
#[derive(Clone, Debug, PartialEq)]
pub struct Distances {
    /// One column.
    pub values: Matrix,
    /// For `a` and for `b`, in their shape.
    pub gradients: Option<[Matrix; 2]>,
}

/// Compares each row of `a` with the same row of `b`, in 64 bits if either has them or a value
/// needs them. A value that overflows or vanishes in 64 bits too is an error.
///
/// With `upstream`, a column of one value a row, the result has the gradients of the sum of
/// `upstream × values`. Without it, `b` may be a single row, which is compared with every row of
/// `a`.
pub fn rows(
    a: &Matrix,
    b: &Matrix,
    op: Op,
    upstream: Option<&Matrix>,
    run: &Run,
) -> Result<Timed<Distances>> {
    let found = rows_in_input_precision(a, b, op, upstream, run)?;
    if !with_rows!(&found.value.values, values => is_out_of_range(values, a, b, op)) {
        return Ok(found);
    }
    if matches!(found.value.values, Matrix::F64(_)) {
        return Err(Error::DistanceOutOfRange);
    }
    drop(found);
    rows_in::<f64>(a, b, op, upstream, run)
}

/// As [`rows`], for callers whose results must keep the inputs' type. A value beyond it rounds to 0
/// or infinity.
#[doc(hidden)]
pub fn rows_in_input_precision(
    a: &Matrix,
    b: &Matrix,
    op: Op,
    upstream: Option<&Matrix>,
    run: &Run,
) -> Result<Timed<Distances>> {
    const A: &str = "the first vectors";
    const B: &str = "the second";
    Error::check_equal("dimensions", (A, a.dim()), (B, b.dim()))?;
    Error::check_limit("the number of dimensions", i32::MAX as usize, a.dim())?;
    if b.len() != 1 || upstream.is_some() {
        Error::check_equal("rows", (A, a.len()), (B, b.len()))?;
    }
    if let Some(upstream) = upstream {
        Error::check_equal(
            "rows",
            ("the vectors", a.len()),
            ("the upstream values", upstream.len()),
        )?;
        Error::check_limit("the number of upstream values in a row", 1, upstream.dim())?;
    }
    match (a, b) {
        (Matrix::F32(_), Matrix::F32(_)) => rows_in::<f32>(a, b, op, upstream, run),
        _ => rows_in::<f64>(a, b, op, upstream, run),
    }
}

fn rows_in<T: Float>(
    a: &Matrix,
    b: &Matrix,
    op: Op,
    upstream: Option<&Matrix>,
    run: &Run,
) -> Result<Timed<Distances>> {
    let count = a.len();
    let dim = a.dim();
    let gradient_len = upstream.map_or(0, |_| count * dim);
    check_room(((count + 2 * gradient_len) * size_of::<T>()) as u128)?;
    let a = in_precision::<T>(a);
    let b = in_precision(b);
    let upstream = upstream.map(in_precision);
    let input = Input {
        op,
        dim,
        a: a.values(),
        b: b.values(),
        upstream: upstream.as_deref().map(Rows::values),
    };
    let blank = || {
        run.progress.begin("Measuring", count as u64);
        [count, gradient_len, gradient_len].map(memory::zeroed::<T>)
    };
    // Copying rows to the GPU takes longer than adding them up here, so no size is worth the trip.
    let found = run.dispatch(
        0.0,
        |timings| timings.measure(Phase::Query, || cpu::rows(input, blank(), &run.progress)),
        |gpu, timings| cuda::rows(gpu, input, blank(), &run.progress, timings),
    )?;
    Ok(found.map(|[values, for_a, for_b]| Distances {
        values: Matrix::new(values, 1),
        gradients: input
            .upstream
            .map(|_| [Matrix::new(for_a, dim), Matrix::new(for_b, dim)]),
    }))
}

fn in_precision<T: Float>(matrix: &Matrix) -> Cow<'_, Rows<T>> {
    T::rows_of(matrix).map_or_else(|| Cow::Owned(matrix.to_rows()), Cow::Borrowed)
}

/// The values and the two gradients, which are empty if none were asked for.
type Output<T> = [Vec<T>; 3];

/// Arguments whose shapes agree.
#[derive(Clone, Copy)]
struct Input<'a, T> {
    op: Op,
    dim: usize,
    a: &'a [T],
    b: &'a [T],
    upstream: Option<&'a [T]>,
}

impl<T> Input<'_, T> {
    /// From one row of `b` to the next: 0 if a single row serves all of `a`.
    fn b_step(&self) -> usize {
        if self.b.len() == self.dim {
            0
        } else {
            self.dim
        }
    }

    fn slice(self, rows: Range<usize>) -> Self {
        let values = rows.start * self.dim..rows.end * self.dim;
        let b = if self.b_step() == 0 {
            self.b
        } else {
            &self.b[values.clone()]
        };
        Self {
            a: &self.a[values],
            b,
            upstream: self.upstream.map(|upstream| &upstream[rows]),
            ..self
        }
    }
}
