//! What a column is for, and the names by which headers say so.

use super::{Field, Titles};
use crate::data::Kind;
use crate::io::Edition;

/// What a column of a text table, or a float of a binary scan, is for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Role {
    /// The first coordinate.
    X,
    /// The second coordinate.
    Y,
    /// The third coordinate.
    Z,
    /// The red channel.
    Red,
    /// The green channel.
    Green,
    /// The blue channel.
    Blue,
    /// The normal's x.
    Nx,
    /// The normal's y.
    Ny,
    /// The normal's z.
    Nz,
    /// The node that an edge leaves.
    Source,
    /// The node that an edge leads to.
    Target,
    /// An edge's weight.
    Weight,
    /// Gephi's `Directed` or `Undirected`.
    Type,
    /// One dimension of the feature vectors.
    Feature,
    /// Kept under its own name, in the type that fits.
    Attribute,
    /// Kept as it is written, even if it looks like numbers.
    Text,
    /// Not read.
    Skip,
}

use Role::*;

pub const AXES: [Role; 3] = [X, Y, Z];

/// Spellings of the first two axes, as [`key`] gives them. The first pair that is there wins.
const PLANES: [[&str; 2]; 7] = [
    ["easting", "northing"],
    ["east", "north"],
    ["points0", "points1"],
    ["longitude", "latitude"],
    ["lon", "lat"],
    ["lng", "lat"],
    ["long", "lat"],
];
const HEIGHTS: [&str; 7] = [
    "z",
    "points2",
    "elevation",
    "elev",
    "height",
    "altitude",
    "alt",
];
/// What may stand around an axis's letter, as in `pos_x` and `X_coord`.
const AROUND_AXIS: [(&str, &str); 9] = [
    ("", ""),
    ("pos", ""),
    ("position", ""),
    ("point", ""),
    ("coord", ""),
    ("", "pos"),
    ("", "coord"),
    ("", "coordinate"),
    ("", "m"),
];
const TRIPLES: [([Role; 3], [&str; 3]); 6] = [
    ([Red, Green, Blue], ["red", "green", "blue"]),
    ([Red, Green, Blue], ["r", "g", "b"]),
    ([Red, Green, Blue], ["rf", "gf", "bf"]),
    ([Nx, Ny, Nz], ["nx", "ny", "nz"]),
    ([Nx, Ny, Nz], ["normalx", "normaly", "normalz"]),
    ([Nx, Ny, Nz], ["normals0", "normals1", "normals2"]),
];

impl Role {
    /// Every role.
    pub const ALL: [Self; 17] = [
        X, Y, Z, Red, Green, Blue, Nx, Ny, Nz, Source, Target, Weight, Type, Feature, Attribute,
        Text, Skip,
    ];

    /// As options and scenes spell it.
    pub fn name(self) -> &'static str {
        match self {
            X => "x",
            Y => "y",
            Z => "z",
            Red => "red",
            Green => "green",
            Blue => "blue",
            Nx => "nx",
            Ny => "ny",
            Nz => "nz",
            Source => "source",
            Target => "target",
            Weight => "weight",
            Type => "type",
            Feature => "feature",
            Attribute => "attribute",
            Text => "text",
            Skip => "skip",
        }
    }

    /// The kind of table that has such a column, if only one does.
    #[doc(hidden)]
    pub fn kind(self) -> Option<Kind> {
        match self {
            X | Y | Z | Red | Green | Blue | Nx | Ny | Nz => Some(Kind::Cloud),
            Source | Target | Weight | Type => Some(Kind::Graph),
            Feature => Some(Kind::Features),
            Attribute | Text | Skip => None,
        }
    }

    #[doc(hidden)]
    pub fn suits(self, kind: Kind) -> bool {
        self.kind()
            .map_or(self != Text || kind != Kind::Graph, |own| own == kind)
    }

    /// Whether a table has at most one such column.
    #[doc(hidden)]
    pub fn is_single(self) -> bool {
        self.kind().is_some() && self != Feature
    }
}

/// The roles in a cloud, if the header names at least two axes.
pub fn of_cloud(header: &[Field], edition: Edition) -> Option<Vec<Role>> {
    let titles = Titles::of(header);
    let find = |name: &str| titles.find(name);
    let height = || HEIGHTS.into_iter().find_map(find);
    let lettered = AROUND_AXIS.into_iter().find_map(|(before, after)| {
        let [x, y, z] = AXES.map(|axis| find(&format!("{before}{}{after}", axis.name())));
        Some([x?, y?]).zip(Some(z.or_else(height)))
    });
    let worded = || {
        PLANES
            .into_iter()
            .find_map(|[x, y]| Some(([find(x)?, find(y)?], height())))
    };
    // A surveyor's PNEZD. Single letters say little, so a height must go with them.
    let surveyed =
        || Some(([find("e")?, find("n")?], Some(height()?))).filter(|_| !edition.is_first());
    let ([x, y], z) = lettered.or_else(worded).or_else(surveyed)?;

    let mut roles = vec![Attribute; header.len()];
    [x, y]
        .into_iter()
        .chain(z)
        .zip(AXES)
        .for_each(|(column, axis)| roles[column] = axis);
    for (triple, names) in TRIPLES {
        if let ([Some(a), Some(b), Some(c)], false) = (names.map(find), roles.contains(&triple[0]))
        {
            [roles[a], roles[b], roles[c]] = triple;
        }
    }
    Some(roles)
}
