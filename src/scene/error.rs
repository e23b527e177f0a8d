//! Why an action did nothing.

use crate::tools;

pub type Result<T = (), E = ActionError> = std::result::Result<T, E>;

/// Why a job failed, in words for the user.
pub type JobError = Box<dyn std::error::Error + Send + Sync>;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ActionError {
    /// A click or a job outlived its layer. The user removed it, and needs no message.
    #[error("The layer has been removed.")]
    LayerGone,
    #[error("Open a point cloud or a graph first.")]
    NoLayer,
    #[error("Show a layer and click its name first.")]
    NoVisibleLayer,
    #[error("Select a point or a node first.")]
    NoSelection,
    #[error("The layer has {rows} rows, so there is no row {row}.")]
    NoSuchRow { row: u32, rows: usize },
    #[error("This needs coordinates. The layer's file has none.")]
    NoCoordinates,
    #[error("This needs a graph. Build one in the Graph tab.")]
    NoGraph,
    #[error("This needs features. Train an embedding, or attach a file of them.")]
    NoFeatures,
    #[error("This needs a second layer. Open the other scan with File > Open.")]
    NoReference,
    #[error("Choose a file of edges first.")]
    NoEdges,
    #[error("Run the tool first.")]
    NoResult,
    #[error("Start some walks first.")]
    NoWalks,
    #[error("The layer was not read from a text table.")]
    NotATable,
    #[error("The layer was not read from tiles.")]
    NoTiles,
    #[error("The layer is no longer as a file has it.")]
    NoFile,
    #[error("Show two or more clouds first.")]
    NothingToMerge,
    #[error(
        "This needs all of a layer's points, and this one is larger than memory. Load a region of it, or take one with `nearwalk crop`."
    )]
    Streamed,
    #[error("Draw the section's line first.")]
    NoSection,
    #[error("This needs labels. Colour the layer by its classes first.")]
    NoClasses,
    #[error("The layer has no column of numbers called {0}.")]
    NoNumbers(String),
    #[error("No node has a value on both axes. On a logarithmic one it must be above 0.")]
    NothingToPlot,
    #[error("Only a graph's nodes can be pinned, and only in a layout or at its file's positions.")]
    CannotPin,
    #[error("Give the column a name.")]
    NoColumnName,
    #[error("{column} is a column of {kind}, which cannot hold “{value}”.")]
    UnfitValue {
        column: String,
        kind: &'static str,
        value: String,
    },
    #[error("{column} must have a value for each of the layer's {rows} rows.")]
    UnfitLength { column: String, rows: usize },
    #[error(transparent)]
    Tool(#[from] tools::Error),
}
