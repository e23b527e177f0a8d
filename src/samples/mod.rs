//! Data built into the binary, so that there is something to explore before any file is opened.
//!
//! The clouds and the digits are made on demand and are the same every time. The graphs are the
//! edge lists in `assets/`.

mod glyphs;
mod graphs;
mod sculpture;
mod street;

use nalgebra::Vector3;
pub use sculpture::sculpture;

use crate::data::{Attribute, Dataset, Matrix};

type Vector = Vector3<f32>;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sample {
    /// A simulated mobile LiDAR scan in metres, with colour, intensity and ASPRS classes.
    Street,
    /// An evenly sampled surface with colour and normals.
    Sculpture,
    /// Friendships in a karate club, with the side that each member took when it split.
    Karate,
    /// The novel's characters, weighted by how often they appear together.
    LesMiserables,
    /// Small pictures of digits, with their pixels as features and the digit as the label.
    Digits,
}

impl Sample {
    pub const ALL: [Self; 5] = [
        Self::Street,
        Self::Sculpture,
        Self::Karate,
        Self::LesMiserables,
        Self::Digits,
    ];

    pub fn title(self) -> &'static str {
        match self {
            Self::Street => "Street scan",
            Self::Sculpture => "Sculpture",
            Self::Karate => "Karate club",
            Self::LesMiserables => "Les Misérables",
            Self::Digits => "Digits",
        }
    }

    /// Who made the data, unless Nearwalk did.
    pub fn credit(self) -> Option<&'static str> {
        match self {
            Self::Street | Self::Sculpture | Self::Digits => None,
            Self::Karate => Some("W. W. Zachary, 1977; NetworkX Developers"),
            Self::LesMiserables => {
                Some("D. E. Knuth, The Stanford GraphBase, 1993; NetworkX Developers")
            }
        }
    }

    pub fn load(self) -> Dataset {
        let mut dataset = match self {
            Self::Street => street::scan(),
            Self::Sculpture => sculpture(300_000),
            Self::Karate => graphs::karate(),
            Self::LesMiserables => graphs::les_miserables(),
            Self::Digits => glyphs::digits(),
        };
        dataset
            .provenance
            .comments
            .extend(self.credit().map(String::from));
        dataset
    }

    /// A good first selection in the loaded sample: a point in plain view, or the best connected
    /// node.
    pub fn showcase_row(self, dataset: &Dataset) -> u32 {
        let row = match self {
            Self::Street => nearest_row(dataset, street::SHOWCASE),
            Self::Sculpture => nearest_row(dataset, sculpture::SHOWCASE),
            Self::Karate | Self::LesMiserables => graphs::hub(dataset),
            Self::Digits => None,
        };
        row.unwrap_or(0)
    }

    /// How many neighbours it takes to show in the first view, where the usual number is too few.
    pub fn showcase_k(self) -> Option<usize> {
        (self == Self::Street).then_some(400)
    }

    /// The eye and target of a good first view. Graphs and features have none, as their positions
    /// come from a layout.
    pub fn viewpoint(self) -> Option<([f64; 3], [f64; 3])> {
        match self {
            Self::Street => Some(street::VIEWPOINT),
            Self::Sculpture => Some(sculpture::VIEWPOINT),
            Self::Karate | Self::LesMiserables | Self::Digits => None,
        }
    }
}

fn nearest_row(dataset: &Dataset, place: [f64; 3]) -> Option<u32> {
    let positions = dataset.positions.as_ref()?;
    let distance =
        |row| (Vector3::from(positions.position(row)) - Vector3::from(place)).norm_squared();
    (0..positions.len())
        .min_by(|&a, &b| distance(a).total_cmp(&distance(b)))
        .map(|row| row as u32)
}

/// A cloud from each point's position and its sRGB colour, from 0 to 1.
fn coloured_cloud<P>(
    points: &[P],
    position: fn(&P) -> Vector,
    colour: fn(&P) -> Vector,
) -> Dataset {
    let coordinates = points
        .iter()
        .flat_map(|point| <[f32; 3]>::from(position(point)));
    let mut cloud = Dataset::cloud(Matrix::new(coordinates.collect(), 3));
    for (channel, name) in ["red", "green", "blue"].into_iter().enumerate() {
        let levels: Vec<_> = points
            .iter()
            .map(|point| (colour(point)[channel] * 255.0 + 0.5) as u8)
            .collect();
        cloud.attributes.push(Attribute::new(name, levels));
    }
    cloud
}

/// A colour written as `0xRRGGBB`.
fn rgb(hex: u32) -> Vector {
    let [_, red, green, blue] = hex.to_be_bytes();
    Vector::new(red.into(), green.into(), blue.into()) / 255.0
}
