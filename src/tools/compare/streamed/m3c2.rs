//! M3C2, for a part of the core points at a time.
//!
//! Its sums are whole numbers in the units of the whole clouds, so any set of points that holds a
//! cylinder's gives the same bits. A long cylinder first gets only the points near its middle, and more
//! if its result could depend on them.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};

use super::halos::Capsules;
use super::sides::{FileNormals, Sides};
use super::{Pair, size_of};
use crate::compute::search::reduce::Neighbourhoods;
use crate::compute::search::surface::{Balls, Cylinders, Size, Spatial};
use crate::compute::search::{Index, streamed_spacing};
use crate::data::{Chunked, Matrix, Values};
use crate::tools::compare::Scales;
use crate::tools::compare::m3c2::unit;
use crate::tools::compare::method::{Method, add_change, scales};
use crate::tools::normals::Normals;
use crate::tools::support::field::{in_precision, rounded};
use crate::tools::support::nearest::mean_distances;
use crate::tools::support::patch::scaled;
use crate::tools::support::work::Work;
use crate::tools::{Error, Result, Statistics, StreamedOutcome, StreamedProduct};

/// The first capsules reach this many radii, and each round this many times further.
const FIRST_REACH: f64 = 16.0;
const WIDENING: f64 = 8.0;
/// More than the rounding of a point's distance from an axis, as a share of its height.
const OFF_AXIS_ERROR: f64 = 2e-7;

#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, packed)]
struct Change {
    distance: f64,
    lod95: f64,
    significant: u8,
}

struct M3c2<'a> {
    pair: &'a Pair<'a>,
    scales: Scales,
    balls: Balls,
    cylinders: Cylinders,
    /// No cylinder has points beyond this height.
    longest: f64,
}

pub(super) fn run(pair: &Pair, work: &mut Work) -> Result<Option<StreamedOutcome>> {
    let (input, run) = (pair.input, work.run);
    let scales = scales(input.params, || {
        let spacing = |cloud| streamed_spacing(cloud, &run.progress);
        let spacings = [spacing(pair.scan)?, spacing(pair.reference)?];
        Ok(Scales::of_spacings(spacings, pair.sizes))
    })?;
    scales.check()?;
    let (core, size, given) = match input.core {
        Some(core) => (core, size_of(core, run)?, FileNormals::of(core, run)?),
        None => (pair.scan, pair.sizes[0], None),
    };
    let mut guide = None;
    for cloud in [pair.reference, pair.scan] {
        if given.is_none() && guide.is_none() {
            guide = FileNormals::of(cloud, run)?;
        }
    }
    let sizes = [size, pair.sizes[0], pair.sizes[1]];
    let m3c2 = &M3c2 {
        pair,
        scales,
        balls: Balls::new(scales.normal_radius, size, pair.sizes[0]),
        cylinders: scales.cylinders(sizes),
        longest: scales.max_distance.min(Size::diagonal_of(&sizes)),
    };
    let prepare = |work: &mut Work| {
        let fit = |centres: &Index, work: &mut Work| m3c2.normals(centres, work);
        let sides = match given {
            Some(_) => Sides::default(),
            None => Sides::new(core, guide, fit, work)?,
        };
        Ok(move |part: usize, points: Matrix, work: &mut Work| {
            let centres = Index::new(points.into());
            let normals = match given {
                Some(given) => given.of_part(part, work.run)?,
                None => {
                    let mut normals = fit(&centres, work)?;
                    sides.turn(&Spatial::of(&centres), &mut normals, work)?;
                    normals.map(Values::from)
                }
            };
            m3c2.changes(&centres, Normals(normals.each_ref()), work)
        })
    };
    let stage = "Measuring in cylinders";
    let Some(changes) = input.store.prepared_column(stage, core, work, prepare)? else {
        return Ok(None);
    };

    let summary = pair.summary(&changes, |it| it.distance, work)?;
    if summary.count == 0 {
        return Err(Error::NoData);
    }
    let [changed] = changes.totals(work, [&|it| it.significant.into()])?;
    let normals = given.or(guide).map_or("estimated", |_| "file");
    let mut statistics = summary.statistics(Method::M3c2, Some(normals));
    let counts = [changes.len() as f64, summary.count as f64, changed.sum];
    add_change(&mut statistics, counts, scales, given.is_none());
    let is_f32 = pair.is_f32;
    let columns = move |rows| {
        let changes = changes.read(rows)?;
        let field = |of: fn(&Change) -> f64| in_precision(changes.iter().map(of).collect(), is_f32);
        let flags = Vec::from_iter(changes.iter().map(|it| it.significant));
        let columns = [field(|it| it.distance), field(|it| it.lod95), flags.into()];
        Ok(columns.map(Arc::new).into())
    };
    Ok(Some(StreamedOutcome {
        product: StreamedProduct::Attributes(Box::new(columns)),
        statistics: Statistics::of(statistics),
    }))
}

impl M3c2<'_> {
    /// The scan's, to either side.
    fn normals(&self, centres: &Index, work: &mut Work) -> Result<[Vec<f32>; 3]> {
        let mut normals = [(); 3].map(|()| vec![f32::NAN; centres.points().len()]);
        let balls = Capsules {
            centres,
            radius: self.scales.normal_radius,
            arm_of: &|_| Some([0.0; 3]),
        };
        balls.for_each_group([self.pair.scan], work, |rows, centres, [scan], work| {
            let found = work.quietly(|run| centres.normals(&scan, self.balls, run))?;
            for (all, found) in normals.iter_mut().zip(found) {
                for (&row, part) in rows.iter().zip(found) {
                    all[row as usize] = part;
                }
            }
            Ok(())
        })?;
        Ok(normals)
    }

    fn changes(&self, centres: &Index, normals: Normals, work: &mut Work) -> Result<Vec<Change>> {
        let no_data = Change {
            distance: f64::NAN,
            lod95: f64::NAN,
            significant: 0,
        };
        let mut changes = vec![no_data; centres.points().len()];
        let mut is_final = vec![false; changes.len()];
        let axis_of = |row: usize| normals.get(row).map(unit);
        let radius = self.scales.cylinder_radius;
        let mut reach = match self.scales.takes_nearest_surface {
            true => self.longest.min(FIRST_REACH * radius),
            false => self.longest,
        };
        loop {
            let was_final = is_final.clone();
            let capsules = Capsules {
                centres,
                radius: radius + OFF_AXIS_ERROR * reach,
                arm_of: &|row| Some(scaled(axis_of(row).filter(|_| !was_final[row])?, reach)),
            };
            let clouds: [&dyn Chunked; 2] = [self.pair.reference, self.pair.scan];
            capsules.for_each_group(clouds, work, |rows, centres, [before, after], work| {
                let axis_of = |place: usize| axis_of(rows[place] as usize);
                let [distances, lod95, significant] = work.quietly(|run| {
                    centres.changes([&after, &before], &axis_of, self.cylinders, run)
                })?;
                // The scan's own points are at no distance from it.
                let to_scan = |_| {
                    let lists = Neighbourhoods::nearest_to(centres);
                    work.in_quiet(|work| mean_distances(&after, lists, work))
                };
                let gaps = self.pair.input.core.map(to_scan).transpose()?;
                let distances = rounded(distances, self.pair.is_f32);
                for (place, &row) in rows.iter().enumerate() {
                    changes[row as usize] = Change {
                        distance: distances[place],
                        lod95: lod95[place],
                        significant: significant[place] as u8,
                    };
                    is_final[row as usize] =
                        gaps.as_ref().is_none_or(|it| it.get(place) < 0.99 * radius)
                            && self.cylinders.height_needed(distances[place]) < 0.99 * reach;
                }
                Ok(())
            })?;
            if reach == self.longest {
                return Ok(changes);
            }
            reach = self.longest.min(WIDENING * reach);
        }
    }
}
