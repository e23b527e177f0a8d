//! Coordinate systems: what they mean, and how clouds in different ones are measured together.
//!
//! [`System`] reads the [`Crs`](crate::data::Crs) that a file spells. [`measure`] brings clouds
//! into one frame, with one unit along every axis, and [`reproject`] rewrites a cloud in another
//! system. Neither shifts a datum: that takes grids or an epoch, and is off by metres without them.

mod conversion;
mod datum;
mod epsg;
mod frame;
mod heights;
mod keys;
mod projection;
mod system;
mod unify;
mod unit;
mod wkt;

pub use conversion::{Conversion, reproject};
#[doc(hidden)]
pub use frame::{FRAMING_ROWS, Framing, lies_among, measure_to_align};
pub use frame::{Measured, measure, out_of_frame};
pub use system::System;
#[doc(hidden)]
pub use unify::{Unified, unify};
pub use unit::LengthUnit;

/// Why a system could not be read, or a cloud not converted.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Error {
    /// A text, or GeoTIFF keys, that name no known system.
    #[error("the coordinate system {0} is not known")]
    Unknown(String),
    /// A cloud that has to be converted names no system.
    #[error("it names no coordinate system")]
    Undeclared,
    /// A local system, or a projection with no formula here.
    #[error("the projection of {0} is not known, so it cannot be converted")]
    NoProjection(String),
    /// The two rest on different datums, horizontal or vertical.
    #[error(
        "it is on the datum {from} and not on {to}, and that shift cannot be made accurately \
         without grids. Convert it first, with PROJ or PDAL"
    )]
    Datum {
        /// The cloud's own.
        from: String,
        /// The one that was wanted.
        to: String,
    },
    /// The points are not where this system can be used.
    #[error("its points lie outside the area of {0}")]
    Outside(String),
}
