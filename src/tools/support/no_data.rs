//! Points whose coordinates stand for no data, such as −3.4e38.

use std::ops::Deref;

use crate::compute::Run;
use crate::compute::search::Index;
use crate::data::{Matrix, Progress, parallel};
use crate::tools::Result;
use crate::tools::support::field::median;
use crate::tools::support::work::spread_sample;

/// The least of the values in use is 1e30.
const LEAST_MARK: f64 = 9e29;
/// A cloud whose usual coordinates are larger than this is only in a very small unit.
const MOST_USUAL: f64 = 1e15;
const PROBES: usize = 1001;

/// A cloud as it was given, or one that stands in for it.
pub(crate) struct Used<'a> {
    pub given: &'a Index,
    pub instead: Option<Index>,
}

impl Deref for Used<'_> {
    type Target = Index;

    fn deref(&self) -> &Index {
        self.instead.as_ref().unwrap_or(self.given)
    }
}

/// The cloud with NaN for such points. A note tells how many there were.
pub(crate) fn left_out<'a>(what: &str, given: &'a Index, run: &Run) -> Result<Used<'a>> {
    let instead = blanked(what, given, &run.progress)?;
    Ok(Used { given, instead })
}

fn blanked(what: &str, index: &Index, progress: &Progress) -> Result<Option<Index>> {
    if index.largest_value() < LEAST_MARK {
        return Ok(None);
    }
    let (points, dim) = (index.points(), index.points().dim());
    let size = |row| (0..dim).fold(0.0, |most, axis| points.get(row, axis).abs().max(most));
    let sizes = spread_sample(points, PROBES).into_iter();
    let sizes = sizes.map(|row| size(row as usize));
    if median(sizes.filter(|&size| size < LEAST_MARK)).is_none_or(|usual| usual > MOST_USUAL) {
        return Ok(None);
    }
    let values = parallel::collect(points.len() * dim, |place| match size(place / dim) {
        ..LEAST_MARK => points.get(place / dim, place % dim),
        _ => f64::NAN,
    });
    let sound = match (&**points, Matrix::new(values, dim)) {
        (Matrix::F32(_), wide) => Matrix::F32(wide.to_rows()),
        (_, wide) => wide,
    };
    let count = points.finite_rows() - sound.finite_rows();
    progress.note(format!(
        "Left out {count} of {what}'s points, whose coordinates stand for no data."
    ));
    Ok(Some(match index.batches() {
        Some(batches) => Index::batched(sound.into(), batches.clone())?,
        None => Index::new(sound.into()),
    }))
}
