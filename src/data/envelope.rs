//! What a LAS file holds beside its points, kept byte for byte for the writer.

#[derive(Clone, Debug, Default, PartialEq)]
pub struct LasEnvelope {
    /// It has the point format, the scales and the offsets.
    pub header: Vec<u8>,
    pub before: Vec<LasRecord>,
    /// Whatever lies between those records and the points.
    pub gap: Vec<u8>,
    pub after: Vec<LasRecord>,
}

/// A variable-length record, such as the coordinate system.
#[derive(Clone, Debug, PartialEq)]
pub struct LasRecord {
    pub reserved: [u8; 2],
    pub owner: [u8; 16],
    pub number: u16,
    pub description: [u8; 32],
    pub data: Vec<u8>,
}
