//! A cloud's coordinate system. It lies in the records of the LAS file that the cloud came from, or
//! else in comments.

use std::sync::Arc;

use super::comments::Label;
use super::{LasHeader, LasRecord, Provenance};

const GEOTIFF_LABELS: [Label; 3] = [Label::GeoKeys, Label::GeoDoubles, Label::GeoText];

/// A coordinate system as a file spells it: as text, as GeoTIFF keys, or both.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Crs {
    /// WKT, a code such as `EPSG:32632`, or any other words.
    pub text: Option<String>,
    /// The bytes of the directory of keys, and of the doubles and the text that those point to. Any
    /// may be empty.
    pub geotiff: [Vec<u8>; 3],
}

impl Crs {
    /// The owner and the numbers of the LAS records that hold one.
    #[doc(hidden)]
    pub const OWNER: &str = "LASF_Projection";
    #[doc(hidden)]
    pub const WKT_RECORD: u16 = 2112;
    #[doc(hidden)]
    pub const GEOTIFF_RECORDS: [u16; 3] = [34_735, 34_736, 34_737];

    /// The GeoTIFF keys whose values are EPSG codes.
    #[doc(hidden)]
    pub const GEOGRAPHIC_KEY: u16 = 2048;
    #[doc(hidden)]
    pub const PROJECTED_KEY: u16 = 3072;
    #[doc(hidden)]
    pub const VERTICAL_KEY: u16 = 4096;

    /// The text, if it is WKT.
    pub fn wkt(&self) -> Option<&str> {
        let text = self.text.as_deref()?;
        let keyword = text.split_once('[')?.0.trim_end();
        (!keyword.is_empty() && keyword.chars().all(|c| c.is_ascii_alphabetic() || c == '_'))
            .then_some(text)
    }

    /// Whether there are GeoTIFF keys.
    pub fn has_keys(&self) -> bool {
        !self.geotiff[0].is_empty()
    }

    /// Takes the WKT of `other` if this has only keys, and that WKT cites the systems which they
    /// name.
    #[doc(hidden)]
    pub fn borrow_wkt(&mut self, other: &Self) {
        let Some(wkt) = other.wkt().filter(|_| self.wkt().is_none()) else {
            return;
        };
        let bare = wkt.replace(['"', ' '], "");
        let is_cited = |code: u16| bare.contains(&format!("[EPSG,{code}]"));
        if self.code(Self::PROJECTED_KEY).is_some_and(is_cited)
            && self.code(Self::VERTICAL_KEY).is_none_or(is_cited)
        {
            self.text = Some(wkt.to_owned());
        }
    }

    /// After a header of the same size, each key is its number, where its value lies, a count, and
    /// the value.
    #[doc(hidden)]
    pub fn code(&self, key: u16) -> Option<u16> {
        const USER_DEFINED: u16 = 32_767;
        let words = Vec::from_iter(
            self.geotiff[0]
                .as_chunks()
                .0
                .iter()
                .map(|&word| u16::from_le_bytes(word)),
        );
        let &[.., code] = words
            .as_chunks::<4>()
            .0
            .iter()
            .skip(1)
            .find(|entry| entry[..2] == [key, 0])?;
        (1..USER_DEFINED).contains(&code).then_some(code)
    }

    fn of_las(las: &LasHeader) -> Self {
        let data = |number: u16| {
            let mut records = las.before.iter().chain(&las.after);
            let record = records.find(|record| is_crs(record) && record.number == number);
            record.map_or(&[][..], |record| &record.data)
        };
        let text = String::from_utf8_lossy(data(Self::WKT_RECORD))
            .trim_end_matches('\0')
            .trim()
            .to_owned();
        let mut crs = Self {
            text: Some(text),
            ..Self::default()
        };
        crs.text = crs.wkt().map(str::to_owned);
        // The flag says which of the two counts.
        if crs.text.is_none() || !las.prefers_wkt() {
            crs.geotiff = Self::GEOTIFF_RECORDS.map(|number| data(number).to_vec());
        }
        crs
    }

    fn unless_empty(self) -> Option<Self> {
        (self.text.is_some() || self.has_keys()).then_some(self)
    }
}

fn is_crs(record: &LasRecord) -> bool {
    record.owner.starts_with(Crs::OWNER.as_bytes())
        || record.owner.starts_with(b"liblas") && record.number == Crs::WKT_RECORD
}

impl Provenance {
    /// The coordinate system, if the file declares one.
    pub fn crs(&self) -> Option<Crs> {
        self.crs_in_comments()
            .or_else(|| Crs::of_las(self.las.as_ref()?).unless_empty())
    }

    /// A coordinate system that no LAS record holds yet.
    #[doc(hidden)]
    pub fn crs_in_comments(&self) -> Option<Crs> {
        let geotiff = GEOTIFF_LABELS.map(|label| {
            self.fact(label)
                .and_then(|hex| from_hex(&hex))
                .unwrap_or_default()
        });
        Crs {
            text: self.fact(Label::Crs),
            geotiff,
        }
        .unless_empty()
    }

    /// Replaces the coordinate system. The LAS writer finds a header that suits the new one.
    pub fn set_crs(&mut self, crs: Option<&Crs>) {
        if let Some(LasHeader { before, after, .. }) = self.las.as_mut().map(Arc::make_mut) {
            [before, after]
                .into_iter()
                .for_each(|records| records.retain(|record| !is_crs(record)));
        }
        self.set_fact(Label::Crs, crs.and_then(|crs| crs.text.as_deref()));
        for (part, label) in GEOTIFF_LABELS.into_iter().enumerate() {
            self.set_fact(label, crs.map(|crs| to_hex(&crs.geotiff[part])).as_deref());
        }
    }
}

fn to_hex(bytes: &[u8]) -> String {
    bytes.iter().map(|byte| format!("{byte:02x}")).collect()
}

fn from_hex(text: &str) -> Option<Vec<u8>> {
    (0..text.len())
        .step_by(2)
        .map(|at| u8::from_str_radix(text.get(at..at + 2)?, 16).ok())
        .collect()
}
