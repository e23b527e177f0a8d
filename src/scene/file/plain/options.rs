//! How a source was read, and the checksums of what it held.

use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::PlainRecord;
use crate::data::Kind;
use crate::io::{DecimalMark, Edition, Encoding, Format, ReadOptions, Role, Separator};
use crate::scene::model::Fingerprint;

struct_record! {
    FingerprintRecord for Fingerprint {
        "rows" => rows: usize,
        "shape" => shape: u32,
        "attributes" => attributes: u32,
    }
}

struct_record! {
    default OptionsRecord for ReadOptions {
        "format" => format: Option<FormatRecord>,
        "encoding" => encoding: Option<EncodingRecord>,
        "kind" => kind: Option<KindRecord>,
        "directed" => directed: Option<bool>,
        "header" => header: Option<bool>,
        "separator" => separator: Option<SeparatorRecord>,
        "decimal" => decimal: Option<DecimalRecord>,
        "columns" => columns: Vec<RoleRecord>,
        #[serde(skip_serializing_if = "Option::is_none")]
        "crs" => crs: Option<String>,
        #[serde(default = "edition_of_version_1")]
        "edition" => edition: EditionRecord,
    }
    unsaved {
        memory: None,
    }
}

/// Scenes of version 1 name no edition.
fn edition_of_version_1() -> EditionRecord {
    EditionRecord::First
}

enum_record! {
    EditionRecord for Edition {
        "first" => First,
        "second" => Second,
        "third" => Third,
    }
}

enum_record! {
    KindRecord for Kind {
        "cloud" => Cloud,
        "graph" => Graph,
        "features" => Features,
    }
}

enum_record! {
    SeparatorRecord for Separator {
        "tab" => Tab,
        "semicolon" => Semicolon,
        "bar" => Bar,
        "comma" => Comma,
        "blanks" => Blanks,
    }
}

enum_record! {
    DecimalRecord for DecimalMark {
        "point" => Point,
        "comma" => Comma,
    }
}

enum_record! {
    RoleRecord for Role {
        "x" => X,
        "y" => Y,
        "z" => Z,
        "red" => Red,
        "green" => Green,
        "blue" => Blue,
        "nx" => Nx,
        "ny" => Ny,
        "nz" => Nz,
        "source" => Source,
        "target" => Target,
        "weight" => Weight,
        "type" => Type,
        "feature" => Feature,
        "attribute" => Attribute,
        "text" => Text,
        "skip" => Skip,
    }
}

/// Stored by the name that `--format` takes.
#[derive(Clone)]
pub struct FormatRecord(&'static Format);

impl PlainRecord<&'static Format> for FormatRecord {
    fn of(format: &&'static Format) -> Self {
        Self(format)
    }

    fn to_model(&self) -> &'static Format {
        self.0
    }
}

impl Serialize for FormatRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.id)
    }
}

impl<'de> Deserialize<'de> for FormatRecord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let id = String::deserialize(deserializer)?;
        Format::named(&id).map(Self).map_err(D::Error::custom)
    }
}

/// Stored by its name in the WHATWG Encoding Standard.
#[derive(Clone)]
pub struct EncodingRecord(Encoding);

impl PlainRecord<Encoding> for EncodingRecord {
    fn of(encoding: &Encoding) -> Self {
        Self(*encoding)
    }

    fn to_model(&self) -> Encoding {
        self.0
    }
}

impl Serialize for EncodingRecord {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(self.0.name())
    }
}

impl<'de> Deserialize<'de> for EncodingRecord {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let label = String::deserialize(deserializer)?;
        Encoding::named(&label).map(Self).map_err(D::Error::custom)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn read(stored: serde_json::Value) -> ReadOptions {
        let record: OptionsRecord = serde_json::from_value(stored).unwrap();
        record.to_model()
    }

    #[test]
    fn options_are_stored_by_name() {
        let options = ReadOptions {
            format: Some(Format::named("pajek").unwrap()),
            encoding: Some(Encoding::named("latin1").unwrap()),
            ..ReadOptions::default()
        };
        let stored = serde_json::to_value(OptionsRecord::of(&options)).unwrap();
        assert_eq!(
            [&stored["format"], &stored["encoding"], &stored["edition"]],
            ["pajek", "windows-1252", "third"]
        );
        assert_eq!(read(stored), options);
    }

    #[test]
    fn a_missing_edition_is_the_first() {
        assert_eq!(read(serde_json::json!({})).edition, Edition::First);
    }
}
