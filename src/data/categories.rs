//! Whole numbers that stand for names: the ASPRS classes, and the files that rows came from.

use super::parallel::{self, BLOCK, blocks};
use super::{Attribute, Dataset, Kind, Values, whole};

/// The attribute that says which file each row of a merged cloud came from.
pub const FILE: &str = "file";

/// As LAS and CloudCompare call it.
const CLASS_ATTRIBUTES: [&str; 2] = ["classification", "scalar_classification"];
const CLASS_COUNT: usize = 256;

/// The standard classes of LAS, from 0, with the hues that viewers usually give them. LAS 1.4
/// retired 8 and 12, but older files use them.
const CLASSES: [(&str, u32); 23] = [
    ("Never classified", 0x7d828c),
    ("Unclassified", 0xb0b4bc),
    ("Ground", 0xb07d48),
    ("Low vegetation", 0xb4e070),
    ("Medium vegetation", 0x62c050),
    ("High vegetation", 0x2a8c3c),
    ("Building", 0xe8583c),
    ("Low noise", 0xe040e0),
    ("Model key point", 0xf5a8c8),
    ("Water", 0x3c84f0),
    ("Rail", 0x9a5a6a),
    ("Road surface", 0x5c6878),
    ("Overlap", 0xd8d090),
    ("Wire guard", 0xf0f060),
    ("Wire conductor", 0xffc820),
    ("Transmission tower", 0xf08c20),
    ("Wire connector", 0x40d6d0),
    ("Bridge deck", 0x9088e8),
    ("High noise", 0xa030f0),
    ("Overhead structure", 0xffc4a0),
    ("Ignored ground", 0x806040),
    ("Snow", 0xcfe8ff),
    ("Temporal exclusion", 0xb83c64),
];

/// What an attribute's numbers stand for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Categories {
    /// The ASPRS classes.
    Classes,
    /// Files, numbered from 0.
    Files(Vec<String>),
}

impl Categories {
    /// The name of a value, if it has one.
    pub fn name(&self, value: f64) -> Option<&str> {
        let number = number_of(value)?;
        match self {
            Self::Classes => Some(CLASSES.get(number)?.0),
            Self::Files(names) => names.get(number).map(String::as_str),
        }
    }

    /// A value as people read it: `2 Ground`, or a file's name.
    pub fn label(&self, value: f64) -> String {
        match (self, self.name(value)) {
            (Self::Classes, Some(name)) => format!("{value} {name}"),
            (Self::Files(_), Some(name)) => name.to_owned(),
            (_, None) => value.to_string(),
        }
    }

    /// Each name with its value.
    pub fn names(&self) -> impl Iterator<Item = (f64, &str)> {
        (0..)
            .map(f64::from)
            .map_while(|value| Some((value, self.name(value)?)))
    }

    /// The values with this name. That of a class may differ in case, spaces and underscores.
    pub fn values_named(&self, wanted: &str) -> Vec<f64> {
        let letters = |name: &str| name.replace([' ', '_', '-'], "").to_lowercase();
        let is_wanted = |name: &str| match self {
            Self::Classes => letters(name) == letters(wanted),
            Self::Files(_) => name == wanted,
        };
        let named = self.names().filter(|(_, name)| is_wanted(name));
        named.map(|(value, _)| value).collect()
    }

    /// Each of these categories that occurs in `values`, with its number of rows.
    pub fn counts(&self, values: &Values) -> Vec<(f64, usize)> {
        let size = match self {
            Self::Classes => CLASS_COUNT,
            Self::Files(names) => names.len(),
        };
        let parts = parallel::map(blocks(values.len(), 64 * BLOCK), |rows| {
            let mut counts = vec![0; size];
            let numbers = rows.filter_map(|row| number_of(values.number(row)));
            for number in numbers.filter(|&number| number < size) {
                counts[number] += 1;
            }
            counts
        });
        let total = |number: usize| parts.iter().map(|counts| counts[number]).sum();
        let totals = (0..size).map(|number| (number as f64, total(number)));
        totals.filter(|&(_, rows)| rows > 0).collect()
    }

    /// The usual sRGB colour of a standard class.
    pub fn class_colour(class: f64) -> Option<[u8; 3]> {
        let [_, colour @ ..] = CLASSES.get(number_of(class)?)?.1.to_be_bytes();
        Some(colour)
    }
}

fn number_of(value: f64) -> Option<usize> {
    whole(value)?.try_into().ok()
}

impl Dataset {
    /// What the numbers of the attribute with this name stand for, if they have names.
    pub fn categories(&self, attribute: &str) -> Option<Categories> {
        // The name comes first, since finding each of a wide table's attributes would be slow.
        let categories = if CLASS_ATTRIBUTES.contains(&attribute.to_lowercase().as_str()) {
            Categories::Classes
        } else {
            let names = (attribute == FILE).then(|| self.provenance.file_names())?;
            (!names.is_empty()).then_some(Categories::Files(names))?
        };
        let is_numeric = self.attribute(attribute)?.values.is_numeric();
        (self.kind() == Kind::Cloud && is_numeric).then_some(categories)
    }

    /// With each row's file as text, for a format that has no place for a list of the files.
    #[doc(hidden)]
    pub fn with_files_as_text(&self) -> Self {
        let mut dataset = self.clone();
        if let Some((files, numbers)) = self.categories(FILE).zip(self.attribute(FILE)) {
            let name = |row| files.label(numbers.values.number(row));
            dataset.set_attribute(Attribute::new(FILE, parallel::collect(self.len(), name)));
        }
        dataset
    }
}
