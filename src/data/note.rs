//! Remarks for the user, and what the user can do about them.

use std::fmt;

/// Something that was merged, guessed or done another way.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Note {
    /// What happened, in whole sentences.
    pub text: String,
    /// How to get another outcome, if there is a way.
    pub remedy: Option<Remedy>,
}

impl Note {
    /// The text, and then the remedy as `advice` words it.
    pub fn message<A: fmt::Display>(&self, advice: impl FnOnce(Remedy) -> A) -> String {
        match self.remedy {
            Some(remedy) => format!("{} {}.", self.text, advice(remedy)),
            None => self.text.clone(),
        }
    }
}

impl fmt::Display for Note {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.message(|remedy| remedy))
    }
}

impl From<String> for Note {
    fn from(text: String) -> Self {
        Self { text, remedy: None }
    }
}

impl From<&str> for Note {
    fn from(text: &str) -> Self {
        text.to_owned().into()
    }
}

/// What the user can do about a note or an error. It displays in neutral words, and a front end may
/// word it as one of its own options or menus instead.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Remedy {
    /// Say whether the rows are points, edges or features.
    Kind,
    /// Name the decimal mark.
    Decimal,
    /// Give the role of each column of a table.
    Columns,
    /// Give the role of each float of a binary scan.
    Floats,
    /// As [`Self::Floats`], or name the format as KITTI.
    KittiOrFloats,
    /// Say whether the first row is a header.
    Header,
    /// Say that the first row is data.
    NoHeader,
    /// Say whether the table is an adjacency matrix or a list of edges.
    Matrix,
    /// Name the format as an adjacency list, or say which columns are an edge's ends.
    Ends,
    /// As [`Self::Ends`], or quote the names that hold spaces.
    QuotesOrEnds,
    /// Add the column of an edge's other end, or say which columns are the ends.
    MissingEnd,
    /// Say which column of a table of attributes names the nodes.
    Key,
    /// Name the file's format.
    Format,
    /// Name the text's encoding.
    Encoding,
    /// Read the edges as directed.
    Directed,
    /// Take another column for the edges' weights.
    Weights,
    /// Read a column of long integers as an attribute, and not as coordinates or features.
    AttributeColumn,
    /// Remove the points that lie far from the rest, or write a format with no integer grid.
    RemoveOutliers,
}

impl Remedy {
    /// A note of `text` with this remedy.
    pub fn note(self, text: impl Into<String>) -> Note {
        Note {
            text: text.into(),
            remedy: Some(self),
        }
    }
}

impl fmt::Display for Remedy {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            Self::Kind => "Say whether it holds a cloud, a graph or features",
            Self::Decimal => "Name the decimal mark",
            Self::Columns => "Give each column's role, or check the separator",
            Self::Floats => "Give the role of every float of a point",
            Self::KittiOrFloats => "Read it as KITTI, or give the role of every float of a point",
            Self::Header => "Say whether the first row is a header",
            Self::NoHeader => "If it is data, read the table without a header",
            Self::Matrix => {
                "Read it as an adjacency matrix, or give the columns the roles source, target and \
                 weight"
            }
            Self::Ends => {
                "Read it as an adjacency list, or give the first two columns the roles source and \
                 target"
            }
            Self::QuotesOrEnds => {
                "Quote names that hold spaces, read it as an adjacency list, or give the first two \
                 columns the roles source and target"
            }
            Self::MissingEnd => "Add the column, or give two others the roles source and target",
            Self::Key => "Name the key column, or take the rows in the order of the nodes",
            Self::Format => "Name its format",
            Self::Encoding => "Name its encoding",
            Self::Directed => "Read it as a directed graph to keep the directions apart",
            Self::Weights => "To use another column, read it as the weight",
            Self::AttributeColumn => "Subtract an offset, or make the column an attribute",
            Self::RemoveOutliers => "Remove the far points as outliers, or write PLY",
        })
    }
}
