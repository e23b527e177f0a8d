//! Why a tool gave no result.

use crate::compute;
use crate::data::{Cancelled, ExpressionError, Matrix, ReadError, parallel};

/// The result of a tool.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why a tool gave no result. Each variant's message explains it.
#[allow(missing_docs)]
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Compute(#[from] compute::Error),
    /// A parameter is missing, unknown or out of range.
    #[error("{0}")]
    Params(String),
    #[error(transparent)]
    Expression(#[from] ExpressionError),
    #[error("the parts' results cannot be kept in {0}")]
    Store(String),
    #[error("no point passes{0}")]
    NothingPasses(String),
    #[error("{0} has no point with finite coordinates")]
    Empty(&'static str),
    #[error(
        "no point has a neighbour: a cloud, or one of its batches, needs at least 2 finite points"
    )]
    Alone,
    #[error(
        "signs need 3 coordinates or the reference's own normals, and it has {0} values in a row and no normals"
    )]
    Sideless(usize),
    #[error("{what} has {dim} values in a row, and this tool needs {needed} coordinates")]
    Dimensions {
        what: &'static str,
        dim: usize,
        needed: &'static str,
    },
    #[error(
        "the clouds do not overlap. Check that they share a coordinate system, or align them from three or more \
        pairs of matching points"
    )]
    Apart,
    #[error("the mesh has no usable faces: each has no area, or a corner that is not finite")]
    NoFaces,
    #[error(
        "the mesh has no usable faces: each is upright, has no area, or has a corner that is not finite"
    )]
    NoFacesFromAbove,
    #[error(
        "{0} covers no area, as seen from above: its points are too few, too far apart or in a line"
    )]
    NoArea(&'static str),
    #[error(
        "the scan and the reference do not overlap, as seen from above. Check that they share a coordinate system, \
        or align them first"
    )]
    NoCommonArea,
    #[error("z is not up in geocentric axes. Convert the clouds to a projection first")]
    NoUp,
    #[error("a face names vertex {vertex}, but there are {count}, counted from 0")]
    UnknownVertex { vertex: u32, count: usize },
    #[error(
        "no point has a normal and a cylinder with points of both clouds. Check that they overlap, or give \
        larger radii or a greater distance"
    )]
    NoData,
    #[error(
        "the alignment is degenerate: where the clouds agree, the scan can slide or turn along the reference, as on a \
        plane, a cylinder or a sphere. If they do share more shape, start from pairs of matching points"
    )]
    Slides,
    #[error(
        "the alignment found no pose in which the surfaces match. If the clouds do overlap, and are in one unit, \
        start from three or more pairs of matching points"
    )]
    NoFit,
    #[error(
        "the scan fits about equally in more than one pose, as a symmetric or repeating shape does. Say which is \
        meant with three or more pairs of matching points"
    )]
    Ambiguous,
    #[error("the pairs do not fix a pose: {0}")]
    Pairs(String),
    #[error("the graph has no nodes")]
    NoNodes,
    #[error("the graph has no node \"{0}\"")]
    UnknownNode(String),
    #[error("no path leads from {0} to {1}")]
    NoPath(String, String),
    #[error(
        "the edge from {from} to {to} has the weight {weight}, but this needs weights that are {needed}. Mend the \
        weights, or run it without them"
    )]
    Weight {
        from: String,
        to: String,
        weight: f64,
        needed: &'static str,
    },
    #[error("the matrix is not a rigid transform: {0}")]
    Matrix(String),
    #[error("edge {edge} names point {point}, but there are {count}, counted from 0")]
    UnknownPoint {
        edge: usize,
        point: u32,
        count: usize,
    },
}

impl From<Cancelled> for Error {
    fn from(cancelled: Cancelled) -> Self {
        Self::Compute(cancelled.into())
    }
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        Self::Compute(error.into())
    }
}

pub(crate) fn parameter(name: &'static str, expected: &'static str, value: impl ToString) -> Error {
    compute::Error::Parameter {
        name,
        expected,
        value: value.to_string(),
    }
    .into()
}

pub(crate) fn check_length(name: &'static str, length: f64) -> Result<()> {
    if length.is_finite() && length > 0.0 {
        Ok(())
    } else {
        Err(parameter(name, "a number above 0", length))
    }
}

pub(crate) fn is_finite(points: &Matrix, row: usize) -> bool {
    (0..points.dim()).all(|axis| points.get(row, axis).is_finite())
}

pub(crate) fn check_filled(what: &'static str, points: &Matrix) -> Result<()> {
    parallel::position(points.len(), |row| is_finite(points, row))
        .map(drop)
        .ok_or(Error::Empty(what))
}

pub(crate) fn check_three_coordinates(what: &'static str, points: &Matrix) -> Result<()> {
    match points.dim() {
        3 => Ok(()),
        dim => Err(Error::Dimensions {
            what,
            dim,
            needed: "3",
        }),
    }
}

/// Refuses features, and a cloud with no points.
pub(crate) fn check_spatial(what: &'static str, points: &Matrix) -> Result<()> {
    match points.dim() {
        2 | 3 => check_filled(what, points),
        dim => Err(Error::Dimensions {
            what,
            dim,
            needed: "2 or 3",
        }),
    }
}
