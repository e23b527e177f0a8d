//! The strokes that lie over the layers: the selection with its neighbours, links between layers,
//! and walks.
//!
//! There are few of them, so they are made afresh for each frame, as offsets from the camera's
//! pivot.

mod walks;

use nalgebra::Vector3;
pub use walks::FEW_WALKS;
use walks::Trails;

use super::chunks::offset_from;
use super::gpu::{Error, Gpu};
use super::latest::Same;
use super::layers::Shown;
use super::lens::Lens;
use super::palette::{
    DROPPED_COLOUR, FEATURE_COLOUR, NEIGHBOUR_COLOUR, OVERLAP_COLOUR, SELECTION_COLOUR, lighten,
    with_alpha,
};
use super::prepared::Geometry;
use super::shaders::{Stroke, StrokeBatch};
use super::sizing::Sizing;
use super::strokes::Strokes;
use crate::scene::{Assignment, LayerId, Scene, Selection, Wire, spread_rows};

/// Goes under bright strokes, so that they read on a bright cloud too.
const CASING: [u8; 4] = [8, 10, 14, 190];
const HIDDEN_ALPHA: f32 = 0.4;
/// Of more neighbours than this, a fair share is marked.
const MOST_MARKED: usize = 8192;

/// All that decides the highlights, apart from the layers and the view.
#[derive(PartialEq)]
pub struct Highlights {
    selection: Option<Selection>,
    links: Option<([LayerId; 2], Same<Vec<u32>>)>,
    walks: Option<Trails>,
}

impl Highlights {
    pub fn of(scene: &Scene) -> Self {
        let walks = scene.playback.as_ref().map(Trails::of);
        // On a graph, lines to the neighbours run along the very edges that walks take, and would
        // pass for trails.
        let hides_neighbours = |id| {
            scene.layer(id).is_some_and(|layer| {
                layer.is_graph() && (walks.is_some() || layer.edge_heat.is_some())
            })
        };
        let selection =
            scene
                .selection
                .as_ref()
                .map(|selection| match hides_neighbours(selection.layer) {
                    true => Selection::new(selection.layer, selection.row),
                    false => selection.clone(),
                });
        let links = scene
            .assignment
            .as_ref()
            .filter(|assignment| assignment.show_links);
        let links = links.map(|links| ([links.from, links.to], Same(links.nearest.clone())));
        Self {
            selection,
            links,
            walks,
        }
    }

    pub fn upload(&self, gpu: &Gpu, layers: &[Shown], lens: &Lens) -> Result<Strokes, Error> {
        let pen_for = |id: LayerId| {
            let layer = layers.iter().find(|layer| layer.id == id)?;
            let geometry = &*layer.prepared.geometry;
            Some(Pen {
                geometry,
                has_discs: layer.has_discs(),
                sizing: layer.sizing(lens),
                lens,
            })
        };
        let selection = self
            .selection
            .as_ref()
            .and_then(|selection| pen_for(selection.layer)?.selection(selection));
        let walks = self
            .walks
            .as_ref()
            .and_then(|trails| Some(pen_for(trails.layer)?.walks(trails)));
        let links = self
            .links
            .as_ref()
            .and_then(|([from, to], nearest)| Some(pen_for(*from)?.links(&pen_for(*to)?, nearest)));
        let strokes = [links, selection, walks]
            .map(Option::unwrap_or_default)
            .concat();
        Strokes::upload(
            gpu,
            &strokes,
            lens.camera.target,
            StrokeBatch {
                hidden_alpha: HIDDEN_ALPHA,
                ..StrokeBatch::default()
            },
        )
    }
}

/// Draws on one layer.
struct Pen<'a> {
    geometry: &'a Geometry,
    has_discs: bool,
    sizing: Sizing,
    lens: &'a Lens,
}

/// A row where it is drawn.
#[derive(Clone, Copy)]
struct Spot {
    offset: [f32; 3],
    /// The length in the world of one point on screen.
    unit: f32,
    /// In points, if the row is drawn as a disc.
    disc: Option<f32>,
}

impl Pen<'_> {
    fn spot(&self, row: u32) -> Option<Spot> {
        let position = self.geometry.position(row)?;
        let depth = self.lens.spread_at(position).max(f64::MIN_POSITIVE);
        let pixels_per_point = self.lens.viewport.pixels_per_point;
        Some(Spot {
            offset: offset_from(self.lens.camera.target, position),
            unit: (depth / self.lens.focal_length) as f32 * pixels_per_point,
            disc: self.has_discs.then(|| {
                self.sizing.radius(self.geometry.node_size(row), depth) / pixels_per_point
            }),
        })
    }

    fn selection(&self, selection: &Selection) -> Option<Vec<Stroke>> {
        let centre = self.spot(selection.row)?;
        let overlap = selection.overlap();
        let marked = |rows: &[(u32, f64)], colour| -> Vec<_> {
            let rows = spread_rows(rows.len(), MOST_MARKED).map(|place| rows[place].0);
            let colour_of = |row| {
                if overlap.contains(&row) {
                    OVERLAP_COLOUR
                } else {
                    colour
                }
            };
            rows.filter_map(|row| Some((self.spot(row)?, colour_of(row))))
                .collect()
        };
        let (neighbours, dropped) = (
            marked(&selection.neighbours, NEIGHBOUR_COLOUR),
            marked(&selection.dropped, DROPPED_COLOUR),
        );
        let mut by_features = marked(&selection.by_features, FEATURE_COLOUR);
        by_features.retain(|&(_, colour)| colour != OVERLAP_COLOUR);
        let selected = with_alpha(SELECTION_COLOUR, 1.0);

        // Dots shrink as the neighbourhood does on screen, so that it never becomes one blot.
        let span = neighbours
            .iter()
            .map(|&(spot, _)| centre.vector_to(spot).norm() / centre.unit)
            .fold(0.0, f32::max);
        let span = selection
            .ball
            .map_or(span, |ball| ball.radius as f32 / centre.unit);
        let dot_radius =
            (0.3 * span / ((neighbours.len() + dropped.len()) as f32).sqrt()).clamp(1.2, 4.0);
        let width = (0.5 * dot_radius).clamp(0.8, 1.8);
        // Neighbours by features may lie anywhere, so theirs keep a size that can be seen from
        // afar.
        let far_radius = (16.0 / (by_features.len() as f32).sqrt())
            .clamp(1.2, 4.0)
            .max(dot_radius);
        let marks = || {
            by_features
                .iter()
                .map(|mark| (mark, far_radius))
                .chain(neighbours.iter().map(|mark| (mark, dot_radius)))
        };
        let lines = marks().filter_map(|(&(spot, colour), _)| {
            let [start, end] = centre.line_to(spot, 1.0)?;
            // Beside features, a line's colour says which space it belongs to, so it keeps that all
            // along.
            let start_colour = if selection.by_features.is_empty() {
                selected
            } else {
                with_alpha(colour, 1.0)
            };
            Some(Stroke {
                start_colour,
                ..Stroke::line(start, end, width, with_alpha(colour, 1.0))
            })
        });
        let tint = if selection.by_features.is_empty() {
            0.7
        } else {
            0.0
        };
        let markers = marks().map(|(&(spot, colour), radius)| match spot.disc {
            Some(disc) => Stroke::ring(
                spot.offset,
                disc + 0.5,
                1.6,
                with_alpha(lighten(colour, tint), 1.0),
            ),
            None => Stroke::dot(spot.offset, radius, with_alpha(colour, 1.0)),
        });
        let own_markers = match centre.disc {
            Some(disc) => vec![Stroke::ring(centre.offset, disc + 1.0, 2.6, selected)],
            // The ring finds the selection for the eye while the neighbourhood is too small to.
            None => vec![
                Stroke::dot(centre.offset, (1.4 * dot_radius).max(2.4), selected),
                Stroke::ring(
                    centre.offset,
                    if span < 18.0 {
                        (span + 4.0).max(10.0)
                    } else {
                        1.4 * dot_radius + 3.0
                    },
                    1.8,
                    selected,
                ),
            ],
        };
        let hollow = |&(spot, colour): &(Spot, _)| {
            Stroke::ring(
                spot.offset,
                0.55 * dot_radius,
                0.45 * dot_radius,
                with_alpha(colour, 1.0),
            )
        };
        let wire = |Wire { ends, strength }| {
            let [start, end] = ends.map(|end| (Vector3::from(centre.offset) + end.cast()).into());
            Stroke::line(
                start,
                end,
                0.8 + strength,
                with_alpha(SELECTION_COLOUR, strength),
            )
        };
        let wires = selection
            .ball
            .iter()
            .flat_map(|ball| ball.wires(&self.lens.camera.rotation()))
            .map(wire);
        let parts = [
            dropped.iter().map(hollow).collect(),
            lines.collect(),
            markers.collect(),
            wires.collect(),
            own_markers,
        ];
        Some(parts.map(cased).concat())
    }

    /// Lines that brighten from this layer's rows towards their nearest in another.
    fn links(&self, other: &Self, nearest: &[u32]) -> Vec<Stroke> {
        let link = |(from, to)| {
            let [start, end] = self.spot(from)?.line_to(other.spot(to)?, 1.0)?;
            let line = Stroke::line(
                start,
                end,
                1.1,
                with_alpha(lighten(NEIGHBOUR_COLOUR, 0.5), 0.85),
            );
            Some(Stroke {
                start_colour: with_alpha(NEIGHBOUR_COLOUR, 0.4),
                ..line
            })
        };
        Assignment::links(nearest).filter_map(link).collect()
    }
}

impl Spot {
    fn vector_to(self, other: Self) -> Vector3<f32> {
        Vector3::from(other.offset) - Vector3::from(self.offset)
    }

    fn towards(self, other: Self, share: f32) -> [f32; 3] {
        (Vector3::from(self.offset) + self.vector_to(other) * share).into()
    }

    /// The ends of a line that goes `share` of the way to another row, less the parts inside the
    /// discs of nodes.
    fn line_to(self, other: Self, share: f32) -> Option<[[f32; 3]; 2]> {
        let length = self.vector_to(other).norm();
        let [start, short_by] = [self, other]
            .map(|spot| spot.disc.map_or(0.0, |disc| (disc + 1.0) * spot.unit) / length);
        let end = share.min(1.0 - short_by);
        (start < end).then(|| [start, end].map(|share| self.towards(other, share)))
    }
}

/// The strokes, over slightly wider dark ones.
fn cased(strokes: Vec<Stroke>) -> Vec<Stroke> {
    let shade = |colour: [u8; 4]| {
        [
            CASING[0],
            CASING[1],
            CASING[2],
            (u32::from(CASING[3]) * u32::from(colour[3]) / 255) as u8,
        ]
    };
    let casing = |stroke: &Stroke| Stroke {
        start_colour: shade(stroke.start_colour),
        end_colour: shade(stroke.end_colour),
        radius: stroke.radius + 1.0,
        hole: (stroke.hole - 1.0).max(0.0),
        ..*stroke
    };
    [strokes.iter().map(casing).collect(), strokes].concat()
}
