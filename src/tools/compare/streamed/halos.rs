//! Brings centres together with the points around them, in groups that fit in memory.

use crate::compute::search::Index;
use crate::compute::search::streamed::{Balls, halves};
use crate::compute::search::surface::Spatial;
use crate::data::{Chunked, Matrix, Progress, concatenate_rows};
use crate::tools::error::is_finite;
use crate::tools::support::patch::Vector;
use crate::tools::support::work::Work;
use crate::tools::{Error, Result};

/// So few centres are not split again, and may have this many points around them under any budget.
const FEWEST_CENTRES: usize = 64;
const ALWAYS_HELD: usize = 1 << 18;

/// The space around each centre whose points count.
pub(super) struct Capsules<'a> {
    pub centres: &'a Index,
    pub radius: f64,
    /// From a row's centre to one end of its capsule. A row without one wants no points.
    pub arm_of: &'a dyn Fn(usize) -> Option<Vector>,
}

impl Capsules<'_> {
    /// Gives `measure` each group's rows, their centres, and of each cloud at least the points in
    /// their capsules. A group that has no point of some cloud is left out.
    pub fn for_each_group<const N: usize>(
        &self,
        clouds: [&dyn Chunked; N],
        work: &mut Work,
        mut measure: impl FnMut(&[u32], &Spatial, [Spatial; N], &mut Work) -> Result<()>,
    ) -> Result<()> {
        let all = self.centres.points();
        let wants = |row: usize| (self.arm_of)(row).filter(|_| is_finite(all, row));
        let mut waiting = vec![Vec::from_iter(
            (0..all.len() as u32).filter(|&row| wants(row as usize).is_some()),
        )];
        'groups: while let Some(mut rows) = waiting.pop() {
            let own = (rows.len() < all.len()).then(|| Index::new(all.select(&rows).into()));
            let centres = own.as_ref().unwrap_or(self.centres);
            let arms = Vec::from_iter(rows.iter().filter_map(|&row| wants(row as usize)));
            let balls = Balls::swept(centres.points(), vec![self.radius; rows.len()], Some(&arms));
            let (budget, is_last) = (clouds[0].budget(), rows.len() <= FEWEST_CENTRES);
            // A part must fit with its margin.
            let most = (budget.part_rows() * 5 / 4).max(if is_last { ALWAYS_HELD } else { 0 });
            let mut halos = Vec::new();
            for cloud in clouds {
                match gather(&balls, cloud, most, &work.run.progress)? {
                    Some(pieces) if pieces.is_empty() => continue 'groups,
                    Some(pieces) => halos.push(Index::new(
                        concatenate_rows(&Vec::from_iter(&pieces)).into(),
                    )),
                    None if is_last => {
                        return Err(Error::Params(format!(
                            "M3C2's balls or cylinders hold more points than fit in {budget} of \
                             memory. Give smaller radii"
                        )));
                    }
                    None => {
                        for half in halves(all, &mut rows) {
                            half.sort_unstable();
                            waiting.push(half.to_vec());
                        }
                        continue 'groups;
                    }
                }
            }
            drop(balls);
            drop(arms);
            let halos = std::array::from_fn(|cloud| Spatial::of(&halos[cloud]));
            measure(&rows, &Spatial::of(centres), halos, work)?;
        }
        Ok(())
    }
}

/// Each part's halo, or `None` if those have more than `most` points.
fn gather(
    balls: &Balls,
    cloud: &dyn Chunked,
    most: usize,
    progress: &Progress,
) -> Result<Option<Vec<Matrix>>> {
    let mut pieces = Vec::new();
    for chunks in cloud.chunking().parts() {
        progress.check()?;
        let halo = balls.halo(cloud, chunks.clone(), progress)?;
        pieces.extend(halo.map(|halo| halo.points));
        if pieces.iter().map(Matrix::len).sum::<usize>() > most {
            return Ok(None);
        }
    }
    Ok(Some(pieces))
}
