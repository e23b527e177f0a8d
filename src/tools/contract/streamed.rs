//! What a tool is given, and gives, when its cloud does not fit in memory.

use std::ops::Range;
use std::sync::Arc;

use super::{Params, Statistics};
use crate::compute::{Run, Timed};
use crate::data::{Bounds, Chunked, Dataset, Values};
use crate::tools::support::store::PartStore;
use crate::tools::{Error, Result};

/// How a tool works part by part. Its results are those of [`Tool::run`](super::Tool::run), bit for
/// bit.
#[derive(Clone, Copy)]
pub struct Streaming {
    /// Whether it can with these parameters, which need not be completed.
    pub suits: fn(&Params) -> bool,
    /// Gives `None` if the store has only a [share](PartStore::share) of the parts to compute.
    pub run: fn(&StreamedInput, &Run) -> Result<Timed<Option<StreamedOutcome>>>,
}

/// The bounds of all the clouds' chunks have been measured.
#[derive(Clone, Copy)]
pub struct StreamedInput<'a> {
    pub cloud: &'a dyn Chunked,
    pub reference: Option<&'a dyn Chunked>,
    /// The points at which to measure, in place of the cloud's. The product has their rows.
    pub core: Option<&'a dyn Chunked>,
    /// As [`Params::completed`] gives them.
    pub params: &'a Params,
    pub store: &'a PartStore,
}

pub struct StreamedOutcome {
    pub product: StreamedProduct,
    /// For [`StreamedProduct::Rows`] they lack the first, which counts those rows.
    pub statistics: Statistics,
}

type Columns = dyn Fn(Range<u64>) -> Result<Vec<Arc<Values>>> + Send + Sync;
type Passing = dyn Fn(Range<u64>, &Dataset) -> Result<Vec<u32>> + Send + Sync;

/// A [`Product`](super::Product) that is made for one range of rows at a time.
pub enum StreamedProduct {
    Attributes(Box<Columns>),
    Rows {
        /// Those that are kept, counted from the range's start. It is given the range's rows.
        of: Box<Passing>,
        /// None outside this box is kept.
        within: Bounds,
        /// What it means if there are none at all.
        when_empty: Error,
    },
}
