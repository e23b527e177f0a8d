//! Tells whether two datums are the same, however their files spell them.

use super::Error;

/// What the dialects of WKT spell in different ways, without case, spaces and punctuation.
const SPELLINGS: [(&str, &str); 11] = [
    ("ensemble", ""),
    ("datum", ""),
    ("worldgeodeticsystem", "wgs"),
    ("wgs84", "wgs1984"),
    ("europeanterrestrialreferencesystem", "etrs"),
    ("northamericanverticalof", "navd"),
    ("northamericanvertical", "navd"),
    ("northamerican19", "nad"),
    ("nad19", "nad"),
    ("highaccuracyreferencenetwork", "harn"),
    ("nationalspatialreferencesystem", ""),
];

#[derive(Clone, Debug, PartialEq)]
pub struct Datum {
    pub name: String,
    /// Its names as they are compared: the file's, and those of the codes that the file cites.
    keys: Vec<String>,
}

impl Datum {
    pub fn named(name: &str) -> Self {
        Self {
            name: name.trim_start_matches("D_").replace('_', " "),
            keys: vec![key(name)],
        }
    }

    /// Takes the registry's name for it, and keeps the file's for comparing.
    pub fn registered_as(self, name: &str) -> Self {
        let mut registered = Self::named(name);
        registered.keys.extend(self.keys);
        registered
    }

    /// Heights above the ellipsoid, as a vertical datum.
    pub fn ellipsoid() -> Self {
        Self::named("ellipsoid")
    }

    pub fn is_named(&self) -> bool {
        let is_blank = |key: &String| ["", "unknown", "unnamed"].contains(&key.as_str());
        !self.keys.iter().all(is_blank)
    }

    pub fn is(&self, other: &Self) -> bool {
        self.keys.iter().any(|key| other.keys.contains(key))
    }

    pub fn check_is(&self, wanted: &Self) -> Result<(), Error> {
        if self.is(wanted) {
            return Ok(());
        }
        Err(Error::Datum {
            from: self.name.clone(),
            to: wanted.name.clone(),
        })
    }
}

fn key(name: &str) -> String {
    let mut key = name.trim_start_matches("D_").to_lowercase();
    key.retain(char::is_alphanumeric);
    for (long, short) in SPELLINGS {
        key = key.replace(long, short);
    }
    // American surveys add the geoid model, as in "NAVD88 - Geoid12B".
    if key.starts_with("navd88") || key.starts_with("navd1988") {
        key = "navd88".to_owned();
    }
    if key.starts_with("ellipsoid") {
        key = "ellipsoid".to_owned();
    }
    key
}
