//! Why an operator gave no result.

use crate::data::memory::Shortage;
use crate::data::{Cancelled, GraphError};

pub type Result<T, E = Error> = std::result::Result<T, E>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    #[error(transparent)]
    Cancelled(#[from] Cancelled),
    #[error("{name} must be {expected}, but it is {value}")]
    Parameter {
        name: &'static str,
        expected: &'static str,
        value: String,
    },
    #[error("{first} have {first_count} {unit}, but {second} have {second_count}")]
    Mismatch {
        unit: &'static str,
        first: &'static str,
        first_count: usize,
        second: &'static str,
        second_count: usize,
    },
    #[error("{what} must be at most {limit}, but it is {value}")]
    Limit {
        what: &'static str,
        limit: usize,
        value: usize,
    },
    #[error("{}", Shortage { needed: *needed, free: *free })]
    TooLarge { needed: u128, free: u64 },
    #[error(
        "an edge has the weight {weight}, but walks need weights that are finite and not negative"
    )]
    Weight { weight: f64, ends: [u32; 2] },
    #[error("{list} must be from 0 to below {limit}, but it holds {node}")]
    Node {
        list: &'static str,
        limit: usize,
        node: i64,
    },
    #[error(
        "the values run from {smallest:.1e} to {largest:.1e} in size, and no 64-bit float holds the distances at both \
        ends. If some of them stand for missing data, replace those with NaN"
    )]
    ScalesApart { smallest: f64, largest: f64 },
    #[error(
        "a distance is too large or too small for a 64-bit float. Scale the data towards 1 first"
    )]
    DistanceOutOfRange,
    #[error(transparent)]
    Graph(#[from] GraphError),
    #[error("CUDA cannot be used: {0}")]
    NoCuda(&'static str),
    #[error("CUDA failed: {0}")]
    Cuda(String),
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
