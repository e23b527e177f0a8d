//! Whether files that are opened together are the tiles of one survey, or scans to be compared.

use std::path::{Path, PathBuf};

use super::Tiles;
use super::listing::is_scan;
use crate::data::{Bounds, Progress, parallel};
use crate::io::formats::las;
use crate::io::shared::source::{content_extension, extension_of};
use crate::io::{ReadOptions, read_file, readable_extensions};

/// So many scans are one survey however they lie, as a scanner's stations are.
const MANY: usize = 8;
/// The share of a tile's ground that another may cover. Two files are more often a pair to align.
const OVERLAP: f64 = 0.5;
const OVERLAP_OF_A_PAIR: f64 = 0.1;
/// The gap to a tile's neighbour, as a share of its side.
const GAP: f64 = 0.25;

impl Tiles {
    /// Whether [`Self::among`] could find any. This goes by the names alone.
    pub fn may_be_among(paths: &[PathBuf]) -> bool {
        let scans = Vec::from_iter(paths.iter().filter(|path| is_scan(path)));
        // Other formats must be read whole to learn where they lie, and a pair is seldom worth that.
        scans.len() > 2 || scans.len() == 2 && scans.iter().all(|path| is_las(path))
    }

    /// The scans among `paths` if they are many or lie side by side, and then the other paths that
    /// can be read. Side files, such as `.lax` and `.prj`, are in neither.
    pub fn among(
        paths: &[PathBuf],
        options: &ReadOptions,
        progress: &Progress,
    ) -> Option<(Self, Vec<PathBuf>)> {
        if !Self::may_be_among(paths) {
            return None;
        }
        let (scans, mut others): (Vec<_>, Vec<_>) =
            paths.iter().cloned().partition(|it| is_scan(it));
        let tiles = Self::of_files(&scans)?;
        if tiles.names.len() < MANY {
            let bounds = parallel::map(tiles.paths(), |path| bounds_of(&path, options, progress));
            let bounds = bounds.into_iter().collect::<Option<Vec<_>>>()?;
            if !lie_side_by_side(&bounds) {
                return None;
            }
        }
        let is_readable = |own: String| readable_extensions().any(|known| known == own);
        others.retain(|path| path.is_dir() || content_extension(path).is_some_and(is_readable));
        Some((tiles, others))
    }

    /// `None` if no folder holds them all, as on two drives.
    fn of_files(paths: &[PathBuf]) -> Option<Self> {
        let absolute = paths.iter().map(|path| std::path::absolute(path).ok());
        let mut paths = absolute.collect::<Option<Vec<_>>>()?;
        paths.sort();
        paths.dedup();
        let mut folders = paths.first()?.ancestors().skip(1);
        let folder = folders.find(|folder| paths.iter().all(|path| path.starts_with(folder)))?;
        let names = paths
            .iter()
            .filter_map(|path| path.strip_prefix(folder).ok());
        Some(Self {
            names: names.map(Path::to_owned).collect(),
            folder: folder.to_owned(),
        })
    }
}

fn is_las(path: &Path) -> bool {
    extension_of(path).is_some_and(|own| own == "las" || own == "laz")
}

fn bounds_of(path: &Path, options: &ReadOptions, progress: &Progress) -> Option<Bounds> {
    if is_las(path) {
        return las::declared_bounds(path);
    }
    let cloud = read_file(path, options, &progress.part_with_own_notes()).ok()?;
    cloud.positions?.bounds()
}

/// Whether, seen from above, each has a neighbour and none lies over another.
fn lie_side_by_side(boxes: &[Bounds]) -> bool {
    let most = if boxes.len() > 2 {
        OVERLAP
    } else {
        OVERLAP_OF_A_PAIR
    };
    let sides = |of: &Bounds| [0, 1].map(|axis| of.max[axis] - of.min[axis]);
    // Below 0, it is a gap.
    let shared = |a: &Bounds, b: &Bounds| {
        [0, 1].map(|axis| a.max[axis].min(b.max[axis]) - a.min[axis].max(b.min[axis]))
    };
    let area = |[width, depth]: [f64; 2]| width.max(0.0) * depth.max(0.0);
    let covers = |a: &Bounds, b: &Bounds| area(shared(a, b)) >= most * area(sides(a));
    let touches = |a: &Bounds, b: &Bounds| {
        let side = sides(a).into_iter().chain(sides(b)).fold(0.0, f64::max);
        shared(a, b).iter().all(|&length| length >= -GAP * side)
    };
    boxes.iter().enumerate().all(|(number, own)| {
        let others = || boxes[..number].iter().chain(&boxes[number + 1..]);
        others().any(|other| touches(own, other)) && !others().any(|other| covers(own, other))
    })
}
