//! The reductions that several tools need.

use super::Field;
use super::work::Work;
use crate::compute::search::Index;
use crate::compute::search::reduce::{Kernel, List, Neighbourhoods, OfDistances, Reduction};
use crate::data::NONE;
use crate::tools::Result;

/// The GPU's [`mean`].
pub(crate) const MEAN: Kernel = Kernel::new("tools/mean_distance.cu");

/// NaN if there are none.
#[inline]
pub(crate) fn mean(distances: &[f64]) -> f64 {
    match distances.len() {
        0 => f64::NAN,
        count => distances.iter().sum::<f64>() / count as f64,
    }
}

/// Each query's mean distance to its neighbours, in the precision of the search. It is NaN if there are
/// none.
pub(crate) fn mean_distances(
    index: &Index,
    lists: Neighbourhoods,
    work: &mut Work,
) -> Result<Field> {
    let reduction = Reduction {
        on_cpu: &OfDistances(|distances: &[f64]| [mean(distances)]),
        on_cuda: Some(MEAN),
    };
    if index.measures_in_f32(lists.queries)? {
        let [means] = work.take(index.reduce::<f32, 1>(lists, reduction, work.run))?;
        Ok(Field(means.into()))
    } else {
        let [means] = work.take(index.reduce::<f64, 1>(lists, reduction, work.run))?;
        Ok(Field(means.into()))
    }
}

/// The nearest point to each of the `queries`, or [`NONE`].
pub(crate) fn nearest_rows(index: &Index, queries: &Index, work: &mut Work) -> Result<Vec<u32>> {
    let reduction = Reduction {
        on_cpu: &|list: List| [list.indices.first().map_or(NONE, |&row| row).into()],
        on_cuda: Some(Kernel::new("tools/nearest_row.cu")),
    };
    let lists = Neighbourhoods::nearest_to(queries);
    let [rows] = work.take(index.reduce(lists, reduction, work.run))?;
    Ok(rows)
}
