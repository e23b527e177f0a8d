//! The size of each node against the others. Its area grows with a value, such as its degree.

use super::by_address::ByAddress;
use crate::data::{Degree, Graph, Values};

/// The sizes of the nodes with the least value and with the greatest.
const SIZES: [f32; 2] = [0.55, 2.0];
const LARGEST_MEAN: f32 = 1.2;
/// Where all degrees are below this, none of the nodes is a hub.
const LEAST_HUB: f64 = 16.0;

/// All that decides the sizes.
#[derive(Clone, PartialEq)]
pub enum NodeSizes {
    Degree(ByAddress<Graph>),
    Column(ByAddress<Values>),
    Uniform,
}

impl NodeSizes {
    pub fn measure(&self, count: usize) -> Vec<f32> {
        let (values, least_top): (Vec<_>, _) = match self {
            Self::Degree(graph) => {
                let degrees = Degree::Total.counts(graph).into_iter();
                (degrees.map(f64::from).collect(), LEAST_HUB)
            }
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
