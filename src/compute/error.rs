//! Why an operator gave no result.

use crate::data::memory::Shortage;
use crate::data::{Cancelled, GraphError, ReadError};

/// What an operator returns.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why an operator gave no result.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The run was cancelled through its progress.
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    /// A part of a streamed cloud could not be read. The message names its file.
    #[error("{0}")]
    #[doc(hidden)]
    Read(String),
    /// A parameter is out of its range.
    #[error("{name} must be {expected}, but it is {value}")]
    Parameter {
        /// The parameter.
        name: &'static str,
        /// What it must be.
        expected: &'static str,
        /// What it is.
        value: String,
    },
    /// Two inputs differ in a size that they must share.
    #[error("{first} have {first_count} {unit}, but {second} have {second_count}")]
    Mismatch {
        /// What is counted, such as rows.
        unit: &'static str,
        /// One input.
        first: &'static str,
        /// Its size.
        first_count: usize,
        /// The other input.
        second: &'static str,
        /// Its size.
        second_count: usize,
    },
    /// A number is above what the operator supports.
    #[error("{what} must be at most {limit}, but it is {value}")]
    Limit {
        /// What the number is of.
        what: &'static str,
        /// The most that it may be.
        limit: usize,
        /// What it is.
        value: usize,
    },
    /// The result would not fit in memory.
    #[error("{}", Shortage { needed: *needed, free: *free })]
    TooLarge {
        /// The bytes that it takes.
        needed: u128,
        /// The bytes that are free.
        free: u64,
    },
    /// An edge's weight is negative or not finite.
    #[error("an edge has the weight {weight}, but weights must be finite and not negative")]
    Weight {
        /// The weight.
        weight: f64,
        /// The edge's source and target.
        ends: [u32; 2],
    },
    /// A list names a node that the graph does not have.
    #[error("{list} must be from 0 to below {limit}, but it holds {node}")]
    Node {
        /// The name of the list.
        list: &'static str,
        /// Nodes are numbered below this.
        limit: usize,
        /// The number in the list.
        node: i64,
    },
    /// The values span too many orders of magnitude for any one scale.
    #[error(
        "the values run from {smallest:.1e} to {largest:.1e} in size, and no 64-bit float holds the distances at both \
        ends. If some of them stand for missing data, replace those with NaN"
    )]
    ScalesApart {
        /// The smallest magnitude above 0.
        smallest: f64,
        /// The largest finite magnitude.
        largest: f64,
    },
    /// A distance overflows or underflows in f64.
    #[error(
        "a distance is too large or too small for a 64-bit float. Scale the data towards 1 first"
    )]
    DistanceOutOfRange,
    /// The result is not a graph that Nearwalk can hold.
    #[error(transparent)]
    Graph(#[from] GraphError),
    /// CUDA could not start. The text says why, and what would fix that.
    #[error("CUDA cannot be used: {0}")]
    NoCuda(&'static str),
    /// The driver or the kernel compiler reported an error.
    #[error("CUDA failed: {0}")]
    Cuda(String),
}

impl From<ReadError> for Error {
    fn from(error: ReadError) -> Self {
        match error {
            ReadError::Cancelled(cancelled) => cancelled.into(),
            ReadError::Failed(message) => Self::Read(message),
        }
    }
}

impl Error {
    pub(super) fn parameter(
        name: &'static str,
        expected: &'static str,
        value: impl ToString,
    ) -> Self {
        Self::Parameter {
            name,
            expected,
            value: value.to_string(),
        }
    }

    /// Refuses a `value` above `limit`.
    pub(super) fn check_limit(what: &'static str, limit: usize, value: usize) -> Result<()> {
        if value <= limit {
            Ok(())
        } else {
            Err(Self::Limit { what, limit, value })
        }
    }

    /// Refuses two things whose counts of `unit` differ.
    pub(super) fn check_equal(
        unit: &'static str,
        (first, first_count): (&'static str, usize),
        (second, second_count): (&'static str, usize),
    ) -> Result<()> {
        if first_count == second_count {
            return Ok(());
        }
        Err(Self::Mismatch {
            unit,
            first,
            first_count,
            second,
            second_count,
        })
    }
}
