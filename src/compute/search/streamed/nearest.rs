//! Each query's distance to its nearest point, which needs no lists.

use super::{Balls, StreamedSearch, is_finite, quiet};
use crate::compute::search::Index;
use crate::compute::search::reduce::{Kernel, Neighbourhoods, OfDistances, Reduction};
use crate::compute::{Backend, Result, Run, Timed, Timings};
use crate::data::{Chunked, Matrix, parallel};

/// NaN for a query that is not finite. The `kernel` gives a list's one distance.
pub fn nearest_distances(
    cloud: &dyn Chunked,
    queries: &Matrix,
    kernel: Kernel,
    run: &Run,
) -> Result<Timed<Vec<f64>>> {
    let (quiet, mut timings) = (quiet(run), Timings::new(Backend::Cpu));
    let reduction = Reduction {
        on_cpu: &OfDistances(|distances: &[f64]| [*distances.first().unwrap_or(&f64::NAN)]),
        on_cuda: Some(kernel),
    };
    let mut nearest = parallel::collect(queries.len(), |query| match is_finite(queries, query) {
        true => f64::INFINITY,
        false => f64::NAN,
    });
    let mut searched = f64::NEG_INFINITY;
    for radius in StreamedSearch::knn(cloud, 1).radii() {
        let is_open = |query: usize| nearest[query] > searched;
        if parallel::position(nearest.len(), is_open).is_none() {
            break;
        }
        let radii = parallel::collect(nearest.len(), |query| match is_open(query) {
            true => nearest[query].min(radius),
            false => f64::NAN,
        });
        let mut balls = Balls::new(queries, radii);
        for chunks in cloud.chunking().parts() {
            run.progress.check()?;
            let Some(halo) = balls.halo(cloud, chunks.clone(), &quiet.progress)? else {
                continue;
            };
            let asked = Index::new(queries.select(&halo.asking).into());
            let lists = Neighbourhoods::nearest_to(&asked);
            let found =
                Index::new(halo.points.into()).reduce::<f64, 1>(lists, reduction, &quiet)?;
            timings.add(&found.timings);
            for (query, &distance) in halo.asking.into_iter().zip(&found.value[0]) {
                let query = query as usize;
                nearest[query] = nearest[query].min(distance);
                balls.radii[query] = nearest[query].min(radius);
            }
        }
        searched = radius;
    }
    Ok(Timed {
        value: nearest,
        timings,
    })
}
