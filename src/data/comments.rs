//! Facts that a header's comments carry, as `Label: value`, from one format to the next.

use super::{Dataset, Provenance};

/// rply, which Open3D and CloudCompare read PLY with, refuses a line of 1,024 bytes.
const LONGEST_PIECE: usize = 900;

const STANDARD_TIME: &str = "adjusted standard";
const DIRECTED: &str = "directed";
const WEEK_TIME: &str = "seconds of the week";

#[derive(Clone, Copy)]
pub(super) enum Label {
    Crs,
    GeoKeys,
    GeoDoubles,
    GeoText,
    GpsTime,
    IntensityRange,
    Edges,
    MergedFile,
    Projection,
}

impl Label {
    const ALL: [Self; 9] = [
        Self::Crs,
        Self::GeoKeys,
        Self::GeoDoubles,
        Self::GeoText,
        Self::GpsTime,
        Self::IntensityRange,
        Self::Edges,
        Self::MergedFile,
        Self::Projection,
    ];

    fn prefix(self) -> &'static str {
        match self {
            Self::Crs => "Coordinate system: ",
            Self::GeoKeys => "GeoTIFF keys: ",
            Self::GeoDoubles => "GeoTIFF doubles: ",
            Self::GeoText => "GeoTIFF text: ",
            Self::GpsTime => "GPS time: ",
            Self::IntensityRange => "Intensity range: ",
            Self::Edges => "Edges: ",
            Self::MergedFile => "Merged file: ",
            Self::Projection => "Projection of the features: ",
        }
    }
}

impl Provenance {
    /// A long value continues in further comments with the same label.
    pub(super) fn fact(&self, label: Label) -> Option<String> {
        let value: String = self.list(label).collect();
        (!value.is_empty()).then_some(value)
    }

    /// What follows the label in each comment that has it.
    pub(super) fn list(&self, label: Label) -> impl Iterator<Item = &str> {
        let comments = self.comments.iter();
        comments.filter_map(move |comment| comment.strip_prefix(label.prefix()))
    }

    /// Gives each item one comment, and cuts it to fit.
    pub(super) fn set_list(&mut self, label: Label, items: &[String]) {
        self.set_fact(label, None);
        for item in items {
            let item = &item[..item.floor_char_boundary(LONGEST_PIECE)];
            let item = item.replace(char::is_control, "\u{fffd}");
            self.comments.push(format!("{}{item}", label.prefix()));
        }
    }

    pub(super) fn set_fact(&mut self, label: Label, value: Option<&str>) {
        self.comments
            .retain(|comment| !comment.starts_with(label.prefix()));
        let value = value.unwrap_or_default().replace(char::is_control, " ");
        let mut rest = value.trim();
        while !rest.is_empty() {
            // Readers trim a line, so spaces at a break start the next piece.
            let piece = &rest[..rest.floor_char_boundary(LONGEST_PIECE)];
            let piece = Some(piece.trim_end())
                .filter(|words| !words.is_empty())
                .unwrap_or(piece);
            self.comments.push(format!("{}{piece}", label.prefix()));
            rest = &rest[piece.len()..];
        }
    }

    /// Whether any comment is more than one of these facts.
    #[doc(hidden)]
    pub fn has_remarks(&self) -> bool {
        self.comments.iter().any(|comment| {
            Label::ALL
                .iter()
                .all(|label| !comment.starts_with(label.prefix()))
        })
    }

    /// Whether `gps_time` is adjusted standard time, and not seconds of the week, if the file says.
    #[doc(hidden)]
    pub fn has_standard_time(&self) -> Option<bool> {
        let in_comments = || self.fact(Label::GpsTime).map(|kind| kind == STANDARD_TIME);
        self.las
            .as_ref()
            .and_then(|las| las.has_standard_time())
            .or_else(in_comments)
    }

    #[doc(hidden)]
    pub fn set_standard_time(&mut self, is_standard: bool) {
        self.set_fact(
            Label::GpsTime,
            Some(if is_standard {
                STANDARD_TIME
            } else {
                WEEK_TIME
            }),
        );
    }

    #[doc(hidden)]
    pub fn has_directed_edges(&self) -> bool {
        self.fact(Label::Edges).is_some_and(|kind| kind == DIRECTED)
    }

    #[doc(hidden)]
    pub fn set_directed_edges(&mut self, are_directed: bool) {
        self.set_fact(Label::Edges, are_directed.then_some(DIRECTED));
    }

    /// Says that the positions only show the features, and by which method, or that they do not.
    #[doc(hidden)]
    pub fn set_projection(&mut self, method: Option<&str>) {
        self.set_fact(Label::Projection, method);
    }

    /// The lowest and highest intensity that the scanner can give, if the file says.
    #[doc(hidden)]
    pub fn intensity_range(&self) -> Option<[f64; 2]> {
        let range = self.fact(Label::IntensityRange)?;
        let (low, high) = range.split_once(" to ")?;
        Some([low.parse().ok()?, high.parse().ok()?])
    }

    #[doc(hidden)]
    pub fn set_intensity_range(&mut self, [low, high]: [f64; 2]) {
        self.set_fact(Label::IntensityRange, Some(&format!("{low} to {high}")));
    }
}

impl Dataset {
    /// The method that made the positions, if they only show the features.
    #[doc(hidden)]
    pub fn projection(&self) -> Option<&str> {
        self.positions.as_ref().and(self.features.as_ref())?;
        self.provenance.list(Label::Projection).next()
    }

    /// Only comments, for a format that has no LAS header, with what that header says of the
    /// points' meaning.
    #[doc(hidden)]
    pub fn portable_provenance(&self) -> Provenance {
        let mut portable = Provenance {
            comments: self.provenance.comments.clone(),
            ..Provenance::default()
        };
        portable.set_crs(self.provenance.crs().as_ref());
        portable.set_file_names(&self.provenance.file_names());
        if let Some(is_standard) = self
            .attribute("gps_time")
            .and(self.provenance.has_standard_time())
        {
            portable.set_standard_time(is_standard);
        }
        // Only PLY needs this comment, and the edges may have changed since it was read.
        portable.set_directed_edges(false);
        portable
    }
}
