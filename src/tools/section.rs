//! A vertical section along a polyline: a cloud's points within a strip about it, or the exact cuts
//! through a mesh's faces.

use nalgebra::{Vector2, Vector3};

use super::error::check_length;
use super::{Error, Result};
use crate::data::parallel::{self, BLOCK, blocks};
use crate::data::{Attribute, Cancelled, Dataset, Lists, Matrix, NONE, Progress, triangulate};

/// Of a leg's length, by which its own end may seem to lie beyond it.
const ROUNDING: f64 = 4.0 * f64::EPSILON;

/// A line on the ground, and the width of the strip about it.
#[derive(Clone, Debug, PartialEq)]
pub struct Section {
    legs: Vec<Leg>,
    width: f64,
    /// The axis that points up.
    up: usize,
}

#[derive(Clone, Copy, Debug, PartialEq)]
struct Leg {
    start: Vector2<f64>,
    direction: Vector2<f64>,
    length: f64,
    /// The length of the legs before it.
    chainage: f64,
}

/// A place in a section.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Station {
    /// The point's row, or [`NONE`] on a face.
    pub row: u32,
    /// Along the line from its start, seen from above.
    pub distance: f64,
    /// From the line: positive on its right.
    pub offset: f64,
    /// In the cloud's coordinates.
    pub position: [f64; 3],
}

/// What a section shows of one cloud or mesh, in the order of the distances.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Profile {
    /// Of a cloud.
    pub points: Vec<Station>,
    /// Of a mesh: the two ends of each cut through a triangle.
    pub segments: Vec<[Station; 2]>,
}

impl Section {
    /// Through the x and y of some corners, with z up.
    pub fn new(corners: &[[f64; 2]], width: f64) -> Result<Self> {
        Self::across(
            &Vec::from_iter(corners.iter().map(|&[x, y]| [x, y, 0.0])),
            width,
            2,
        )
    }

    /// With this axis up, along which the corners may lie anywhere.
    pub fn across(corners: &[[f64; 3]], width: f64, up: usize) -> Result<Self> {
        check_length("the width", width)?;
        let mut legs = Vec::new();
        let mut chainage = 0.0;
        for pair in corners.windows(2) {
            let [start, end] = [pair[0], pair[1]].map(|corner| plan(corner, up));
            let length = (end - start).norm();
            if length > 0.0 {
                let direction = (end - start) / length;
                legs.push(Leg {
                    start,
                    direction,
                    length,
                    chainage,
                });
            }
            chainage += length;
        }
        if !chainage.is_normal() {
            let cause = "the line needs two or more different corners, and all must be finite";
            return Err(Error::Params(cause.to_owned()));
        }
        Ok(Self { legs, width, up })
    }

    /// Seen from above.
    pub fn length(&self) -> f64 {
        self.legs.iter().map(|leg| leg.length).sum()
    }

    /// Its coordinate along the axis that points up.
    pub fn height(&self, station: &Station) -> f64 {
        station.position[self.up]
    }

    /// Cuts the faces if there are any, and otherwise takes the points that lie in the strip. Only
    /// the rows that pass count, and the triangles whose corners all do.
    pub fn cut(
        &self,
        points: &Matrix,
        faces: Option<&Lists>,
        passes: &(dyn Fn(usize) -> bool + Sync),
        progress: &Progress,
    ) -> Result<Profile, Cancelled> {
        let mut profile = Profile::default();
        if let Some(faces) = faces {
            let triangles = triangulate(faces, points);
            profile.segments = gather(triangles.len(), progress, |triangle, found| {
                let rows = triangles[triangle].map(|row| row as usize);
                if rows.into_iter().all(passes) {
                    let corners = rows.map(|row| points.position(row));
                    found.extend(
                        self.legs
                            .iter()
                            .filter_map(|leg| self.cut_triangle(leg, corners)),
                    );
                }
            })?;
            profile
                .segments
                .sort_by(|a, b| a[0].distance.total_cmp(&b[0].distance));
        } else {
            profile.points = gather(points.len(), progress, |row, found| {
                found.extend(
                    self.station(row as u32, points.position(row))
                        .filter(|_| passes(row)),
                );
            })?;
            profile
                .points
                .sort_by(|a, b| a.distance.total_cmp(&b.distance));
        }
        Ok(profile)
    }

    /// A point belongs to the nearest leg. The strip ends squarely, and is round outside a bend.
    fn station(&self, row: u32, position: [f64; 3]) -> Option<Station> {
        let point = plan(position, self.up);
        let reach = self.width / 2.0;
        let on_leg = |(number, leg): (usize, &Leg)| {
            let [along, across] = leg.locate(point);
            if !(along >= 0.0 && across.abs() <= reach && position[self.up].is_finite()) {
                return None;
            }
            let beyond = (along - leg.length).max(0.0);
            let offset = across.hypot(beyond).copysign(across);
            let is_past_end = beyond > ROUNDING * leg.length && number + 1 == self.legs.len();
            let distance = leg.chainage + along.min(leg.length);
            (offset.abs() <= reach && !is_past_end).then_some(Station {
                row,
                distance,
                offset,
                position,
            })
        };
        let candidates = self.legs.iter().enumerate().filter_map(on_leg);
        candidates.min_by(|a, b| a.offset.abs().total_cmp(&b.offset.abs()))
    }

    /// Where the vertical plane through a leg meets a triangle, as far as the leg goes.
    fn cut_triangle(&self, leg: &Leg, corners: [[f64; 3]; 3]) -> Option<[Station; 2]> {
        let located = corners.map(|corner| leg.locate(plan(corner, self.up)));
        let crossing = |(a, b): (usize, usize)| {
            let ([along_a, across_a], [along_b, across_b]) = (located[a], located[b]);
            let is_in_plane = across_a == 0.0;
            if !is_in_plane && across_a * across_b >= 0.0 {
                return None;
            }
            let share = if is_in_plane {
                0.0
            } else {
                across_a / (across_a - across_b)
            };
            let position = Vector3::from(corners[a]).lerp(&corners[b].into(), share);
            Some((along_a + share * (along_b - along_a), position))
        };
        let mut crossings = [(0, 1), (1, 2), (2, 0)].into_iter().filter_map(crossing);
        let mut ends = [crossings.next()?, crossings.next()?];
        ends.sort_by(|a, b| a.0.total_cmp(&b.0));
        let [(from, first), (to, second)] = ends;
        if to < 0.0 || from > leg.length {
            return None;
        }
        let end = |(along, mut position): (f64, Vector3<f64>)| {
            let within = along.clamp(0.0, leg.length);
            if within != along {
                position = first.lerp(&second, (within - from) / (to - from));
            }
            Station {
                row: NONE,
                distance: leg.chainage + within,
                offset: 0.0,
                position: position.into(),
            }
        };
        Some(ends.map(end)).filter(|[a, b]| a.position != b.position)
    }

    /// Named profiles as one cloud, to be written. A segment is two rows in turn, whose `row` is −1.
    pub fn table(&self, profiles: &[(&str, &Profile)], unit: Option<String>) -> Dataset {
        let mut rows = Vec::new();
        for &(name, profile) in profiles {
            let stations = profile.points.iter().chain(profile.segments.as_flattened());
            rows.extend(stations.map(|station| (name, station)));
        }
        let stations = || rows.iter().map(|(_, station)| *station);
        let attributes = vec![
            Attribute::new("distance", Vec::from_iter(stations().map(|it| it.distance))),
            Attribute::new(
                "height",
                Vec::from_iter(stations().map(|it| self.height(it))),
            ),
            Attribute::new("offset", Vec::from_iter(stations().map(|it| it.offset))),
            Attribute::new("unit", vec![unit.unwrap_or_default(); rows.len()]),
            Attribute::new(
                "cloud",
                Vec::from_iter(rows.iter().map(|row| row.0.to_owned())),
            ),
            Attribute::new("row", Vec::from_iter(stations().map(|it| it.row as i32))),
        ];
        let positions = stations().flat_map(|station| station.position).collect();
        Dataset {
            attributes,
            ..Dataset::cloud(Matrix::new(positions, 3))
        }
    }
}

impl Profile {
    /// Whether the section misses the cloud.
    pub fn is_empty(&self) -> bool {
        self.points.is_empty() && self.segments.is_empty()
    }
}

impl Leg {
    /// How far a point lies along it, and to its right.
    fn locate(&self, point: Vector2<f64>) -> [f64; 2] {
        let from_start = point - self.start;
        [
            from_start.dot(&self.direction),
            from_start.perp(&self.direction),
        ]
    }
}

/// A position as seen from above.
fn plan(position: [f64; 3], up: usize) -> Vector2<f64> {
    Vector2::new(position[(up + 1) % 3], position[(up + 2) % 3])
}

/// What `find` adds for each of `count` items, in their order.
fn gather<T: Clone + Send>(
    count: usize,
    progress: &Progress,
    find: impl Fn(usize, &mut Vec<T>) + Sync,
) -> Result<Vec<T>, Cancelled> {
    progress.begin("Cutting the section", count as u64);
    let parts = parallel::try_map(blocks(count, BLOCK), |items| {
        progress.advance(items.len() as u64)?;
        let mut found = Vec::new();
        items.for_each(|item| find(item, &mut found));
        Ok(found)
    })?;
    Ok(parts.concat())
}
