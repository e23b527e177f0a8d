//! The size of each node against the others. Its area grows with the chosen value.

use super::latest::Same;
use crate::data::{Graph, Values};
use crate::scene::{Layer, SizeBy};

/// The sizes of the nodes with the least value and with the greatest.
const SIZES: [f32; 2] = [0.55, 2.0];
const LARGEST_MEAN: f32 = 1.2;
/// Where all degrees are below this, none of the nodes is a hub.
const LEAST_HUB: f64 = 16.0;

/// All that decides the sizes.
#[derive(Clone, PartialEq)]
pub enum NodeSizes {
    Degree(Same<Graph>),
    Column(Same<Values>),
    Uniform,
}

impl NodeSizes {
    /// `None` unless the layer's rows are drawn as nodes, as a projection's are too, since they
    /// sample no surface.
    pub fn of(layer: &Layer) -> Option<Self> {
        if layer.is_projected() {
            return Some(Self::Uniform);
        }
        let graph = layer.graph.clone().filter(|_| layer.is_graph())?;
        Some(match &layer.appearance.size_by {
            SizeBy::Degree => Self::Degree(Same(graph)),
            SizeBy::Attribute(name) => layer
                .dataset
                .attribute(name)
                .map_or(Self::Uniform, |found| {
                    Self::Column(Same(found.values.clone()))
                }),
            SizeBy::Uniform => Self::Uniform,
        })
    }

    pub fn measure(&self, count: usize) -> Vec<f32> {
        let (values, least_top): (Vec<_>, _) = match self {
            Self::Degree(graph) => (degrees(graph), LEAST_HUB),
            Self::Column(values) => ((0..count).map(|row| values.number(row)).collect(), f64::MIN),
            Self::Uniform => return vec![1.0; count],
        };
        let finite = values.iter().filter(|value| value.is_finite());
        let [low, high] = finite.fold([0.0, least_top], |[low, high], &value| {
            [value.min(low), value.max(high)]
        });
        // A missing value, and so a share that is NaN, gives the least size.
        let size = |value: f64| {
            SIZES[0] + (SIZES[1] - SIZES[0]) * ((value - low) / (high - low)).sqrt() as f32
        };
        let sizes = values.into_iter().map(size).map(|size| {
            if size.is_nan() {
                SIZES[0]
            } else {
                size.min(SIZES[1])
            }
        });
        let sizes: Vec<_> = sizes.collect();
        // Where most values are near the greatest, all the nodes would be large.
        let excess = (sizes.iter().sum::<f32>() / count as f32 / LARGEST_MEAN).max(1.0);
        sizes.into_iter().map(|size| size / excess).collect()
    }
}

/// Edges in as well as out, since a node that many point to is a hub too.
fn degrees(graph: &Graph) -> Vec<f64> {
    let mut degrees: Vec<_> = (0..graph.node_count() as u32)
        .map(|node| graph.arcs_of(node).len() as f64)
        .collect();
    if graph.is_directed() {
        graph
            .targets()
            .iter()
            .for_each(|&target| degrees[target as usize] += 1.0);
    }
    degrees
}
