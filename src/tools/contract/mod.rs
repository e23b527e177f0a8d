//! What a tool states about itself. Its command, panel, Python function and scene record all come
//! from that.

mod input;
mod outcome;
mod param;
mod params;
mod streamed;

use std::fmt;

pub use input::{Cloud, Input, Inputs, NeedsReference};
pub use outcome::{
    Array, ArrayKind, Outcome, Output, Product, Statistic, Statistics, Unit, rows_where,
};
pub use param::{DefaultValue, Param, ParamKind, ParamSpec, Sign};
pub use params::Params;
pub use streamed::{StreamedInput, StreamedOutcome, StreamedProduct, Streaming};

use super::Result;
pub use super::support::store::{PartStore, share_of};
use crate::compute::{Run, Timed};
use crate::data::Dataset;

/// The one description of a tool. Start it from [`Tool::BLANK`].
pub struct Tool {
    /// Of its command and its Python function, and its key in a scene file.
    pub name: &'static str,
    /// On its tab.
    pub label: &'static str,
    /// One sentence in the imperative, without its full stop.
    pub summary: &'static str,
    /// What else a user must know, in whole sentences.
    pub details: &'static str,
    /// Command lines, less the program's name.
    pub examples: &'static [&'static str],
    /// On the button that starts it, such as "Find clusters".
    pub button: &'static str,
    /// In the status line while it runs, such as "Finding clusters".
    pub activity: &'static str,
    pub inputs: Inputs,
    pub needs_reference: NeedsReference,
    /// Whether the reference's faces count. Python takes them as an argument.
    pub takes_faces: bool,
    /// Whether it can measure at [core points](Input::core).
    pub takes_core: bool,
    /// Whether it tests each row as its file has it, and searches nothing. It is then given the
    /// file's own coordinates and the attributes, and faces stay among the rows that it keeps.
    pub filters_rows: bool,
    pub params: &'static [ParamSpec],
    /// Whether a parameter counts beside these others and this reference, or on this graph. The panel
    /// hides the rest.
    pub uses_param: fn(&ParamSpec, &Params, Option<&Dataset>) -> bool,
    /// Parameters of which exactly one must be given.
    pub one_of: &'static [&'static str],
    /// Fills in what a command must be told, so that the panel has something to show.
    pub suggest: fn(&Dataset, &mut Params),
    pub output: Output,
    pub statistics: &'static [Statistic],
    /// False if it has no work for a GPU, so that there are no devices to compare.
    pub uses_gpu: bool,
    pub run: fn(&Input, &Run) -> Result<Timed<Outcome>>,
    /// Without this, it refuses a cloud that does not fit in memory.
    pub streaming: Option<Streaming>,
}

impl Tool {
    /// A tool of one cloud, with no parameters and no results.
    pub const BLANK: Self = Self {
        name: "",
        label: "",
        summary: "",
        details: "",
        examples: &[],
        button: "Run",
        activity: "Working",
        inputs: Inputs::OneCloud,
        needs_reference: NeedsReference::Always,
        takes_faces: false,
        takes_core: false,
        filters_rows: false,
        params: &[],
        uses_param: |_, _, _| true,
        one_of: &[],
        suggest: |_, _| {},
        output: Output::Attributes(&[]),
        statistics: &[],
        uses_gpu: true,
        run: |_, _| unreachable!("every tool sets `run`"),
        streaming: None,
    };

    pub fn param(&self, name: &str) -> Option<&'static ParamSpec> {
        self.params.iter().find(|param| param.name == name)
    }
}

impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name
    }
}

impl Eq for Tool {}

impl fmt::Debug for Tool {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.name)
    }
}
