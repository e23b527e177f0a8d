//! What a LAS file holds beside its points, kept byte for byte for the writer.

/// The public header block, and the variable-length records before and after the points.
#[derive(Clone, Debug, Default, PartialEq)]
#[doc(hidden)]
pub struct LasHeader {
    /// It has the point format, the scales and the offsets.
    pub header: Vec<u8>,
    pub before: Vec<LasRecord>,
    /// Whatever lies between those records and the points.
    pub gap: Vec<u8>,
    pub after: Vec<LasRecord>,
}

impl LasHeader {
    /// Flags in the header's global encoding: the kind of GPS time, and the kind of coordinate
    /// system.
    pub const STANDARD_TIME: u16 = 1;
    pub const WKT: u16 = 1 << 4;

    pub(super) fn has_standard_time(&self) -> Option<bool> {
        self.has_flag(Self::STANDARD_TIME)
    }

    pub(super) fn prefers_wkt(&self) -> bool {
        self.has_flag(Self::WKT) == Some(true)
    }

    /// Changes the step of each axis, given its number and its present step.
    pub fn change_scales(&mut self, change: impl Fn(usize, f64) -> f64) {
        const SCALES: usize = 131;
        let rest = self.header.get_mut(SCALES..).unwrap_or_default();
        for (axis, bytes) in rest.as_chunks_mut().0.iter_mut().take(3).enumerate() {
            *bytes = change(axis, f64::from_le_bytes(*bytes)).to_le_bytes();
        }
    }

    fn has_flag(&self, flag: u16) -> Option<bool> {
        const GLOBAL_ENCODING: usize = 6;
        self.header
            .get(GLOBAL_ENCODING)
            .map(|&flags| u16::from(flags) & flag != 0)
    }
}

/// A variable-length record, such as the coordinate system.
#[derive(Clone, Debug, PartialEq)]
#[doc(hidden)]
pub struct LasRecord {
    pub reserved: [u8; 2],
    pub owner: [u8; 16],
    pub number: u16,
    pub description: [u8; 32],
    pub data: Vec<u8>,
}
