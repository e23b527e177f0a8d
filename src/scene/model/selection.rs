//! The selected row and its neighbours.

use std::collections::HashSet;
use std::f64::consts::TAU;

use nalgebra::{Matrix3, Vector3};

use super::LayerId;
use crate::compute::search::Metric;
use crate::data::Graph;

const CIRCLE_SEGMENTS: usize = 72;

#[derive(Clone, Debug, PartialEq)]
pub struct Selection {
    pub layer: LayerId,
    pub row: u32,
    /// Rows of the same layer and their distances, nearest first. Empty until a search has
    /// answered. For a graph's node they are where its edges lead, with their weights, heaviest
    /// first.
    pub neighbours: Vec<(u32, f64)>,
    /// In a directed graph, the same for the edges that come in.
    pub incoming: Vec<(u32, f64)>,
    /// The rows inside the ball that a cap left out, nearest first.
    pub dropped: Vec<(u32, f64)>,
    /// The nearest by features, when those are shown beside `neighbours`.
    pub by_features: Vec<(u32, f64)>,
    /// What a radius search looked in.
    pub ball: Option<Ball>,
}

/// Everything within a radius: a sphere under L2, and an octahedron under L1.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Ball {
    pub radius: f64,
    pub metric: Metric,
}

/// A piece of a ball's wireframe, as offsets from its centre.
pub struct Wire {
    pub ends: [Vector3<f64>; 2],
    /// From 0 to 1: the outline is strongest and the far side faintest, which makes the shape read
    /// as a solid.
    pub strength: f32,
}

impl Selection {
    pub fn new(layer: LayerId, row: u32) -> Self {
        Self {
            layer,
            row,
            neighbours: Vec::new(),
            incoming: Vec::new(),
            dropped: Vec::new(),
            by_features: Vec::new(),
            ball: None,
        }
    }

    /// Takes the other ends of its node's edges for its neighbours.
    pub fn follow_edges(&mut self, graph: &Graph) {
        let leaving = graph.arcs_of(self.row);
        self.neighbours =
            Vec::from_iter(leaving.map(|arc| (graph.targets()[arc], graph.weight(arc))));
        if graph.is_directed() {
            let arriving = graph.arcs_into(self.row);
            self.incoming =
                Vec::from_iter(arriving.map(|(source, arc)| (source, graph.weight(arc))));
        }
        for list in [&mut self.neighbours, &mut self.incoming] {
            list.sort_by(|a, b| b.1.total_cmp(&a.1));
        }
    }

    /// Makes one list of the edges either way, with each node once.
    pub(crate) fn ignore_directions(&mut self) {
        self.neighbours.append(&mut self.incoming);
        self.neighbours.sort_by(|a, b| b.1.total_cmp(&a.1));
        let mut seen = HashSet::new();
        self.neighbours.retain(|&(row, _)| seen.insert(row));
    }

    /// The neighbours of every kind.
    pub fn all_neighbours(&self) -> impl Iterator<Item = u32> {
        let lists = [&self.neighbours, &self.incoming, &self.by_features];
        lists.into_iter().flatten().map(|&(row, _)| row)
    }

    /// The rows that are neighbours in both spaces.
    pub fn overlap(&self) -> HashSet<u32> {
        let similar: HashSet<_> = self.by_features.iter().map(|&(row, _)| row).collect();
        self.neighbours
            .iter()
            .map(|&(row, _)| row)
            .filter(|row| similar.contains(row))
            .collect()
    }
}

impl Ball {
    /// The wireframe for a camera with this rotation.
    pub fn wires(self, rotation: &Matrix3<f64>) -> Vec<Wire> {
        // Four points round each axis make the edges of an octahedron, and many make the great
        // circles of a sphere.
        let is_sphere = match self.metric {
            Metric::L2 => true,
            Metric::L1 => false,
            Metric::Cosine | Metric::Dot => return Vec::new(),
        };
        let (corners, near) = if is_sphere {
            (CIRCLE_SEGMENTS, 0.55)
        } else {
            (4, 1.0)
        };
        let ring = |across: Vector3<f64>, up: Vector3<f64>| {
            let at = move |corner: usize| {
                let (sin, cos) = (TAU * corner as f64 / corners as f64).sin_cos();
                (across * cos + up * sin) * self.radius
            };
            (0..corners).map(move |corner| [at(corner), at(corner + 1)])
        };
        let rings = (0..3)
            .flat_map(|axis| ring(Vector3::ith(axis, 1.0), Vector3::ith((axis + 1) % 3, 1.0)));
        let is_behind =
            |[start, end]: [Vector3<f64>; 2]| (rotation * (start + end)).z > 1e-3 * self.radius;
        let mut wires: Vec<_> = rings
            .map(|ends| Wire {
                ends,
                strength: if is_behind(ends) { 0.45 * near } else { near },
            })
            .collect();
        if is_sphere {
            let outline = ring(rotation.row(0).transpose(), rotation.row(1).transpose());
            wires.extend(outline.map(|ends| Wire {
                ends,
                strength: 1.0,
            }));
        }
        wires
    }
}

/// A second row of the selection's layer, compared with the selection.
#[derive(Clone, Debug, PartialEq)]
pub struct Pair {
    pub row: u32,
    /// Under each of [`Op::ALL`](crate::compute::distance::Op::ALL), once a job has answered.
    pub values: Option<[f64; 4]>,
    /// Of the distance in the settings, at the selection and at this row, if the space is that of
    /// the positions.
    pub gradients: Option<[[f64; 3]; 2]>,
}

impl Pair {
    pub(crate) fn new(row: u32) -> Self {
        Self {
            row,
            values: None,
            gradients: None,
        }
    }
}
