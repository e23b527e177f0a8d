//! Where each field lies in a point record, under the name that laspy gives it.

use las::raw::Header;

use super::{bytes_at, header, invalid, padded, text_of};
use crate::data::LasHeader;
use crate::io::ErrorKind;
use crate::io::shared::binary::Scalar::{self, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

/// A name, a type and a width in bits, where that is less than a byte.
type Standard = (&'static str, Scalar, u8);

const LEGACY: &[Standard] = &[
    ("intensity", U16, 0),
    ("return_number", U8, 3),
    ("number_of_returns", U8, 3),
    ("scan_direction_flag", U8, 1),
    ("edge_of_flight_line", U8, 1),
    ("classification", U8, 5),
    ("synthetic", U8, 1),
    ("key_point", U8, 1),
    ("withheld", U8, 1),
    ("scan_angle_rank", I8, 0),
    ("user_data", U8, 0),
    ("point_source_id", U16, 0),
];
const EXTENDED: &[Standard] = &[
    ("intensity", U16, 0),
    ("return_number", U8, 4),
    ("number_of_returns", U8, 4),
    ("synthetic", U8, 1),
    ("key_point", U8, 1),
    ("withheld", U8, 1),
    ("overlap", U8, 1),
    ("scanner_channel", U8, 2),
    ("scan_direction_flag", U8, 1),
    ("edge_of_flight_line", U8, 1),
    ("classification", U8, 0),
    ("user_data", U8, 0),
    ("scan_angle", I16, 0),
    ("point_source_id", U16, 0),
];
const TIME: &[Standard] = &[("gps_time", F64, 0)];
const COLOUR: &[Standard] = &[("red", U16, 0), ("green", U16, 0), ("blue", U16, 0)];
const INFRARED: &[Standard] = &[("nir", U16, 0)];
const WAVE: &[Standard] = &[
    ("wavepacket_index", U8, 0),
    ("wavepacket_offset", U64, 0),
    ("wavepacket_size", U32, 0),
    ("return_point_wave_location", F32, 0),
    ("x_t", F32, 0),
    ("y_t", F32, 0),
    ("z_t", F32, 0),
];
const FORMATS: [&[&[Standard]]; 11] = [
    &[LEGACY],
    &[LEGACY, TIME],
    &[LEGACY, COLOUR],
    &[LEGACY, TIME, COLOUR],
    &[LEGACY, TIME, WAVE],
    &[LEGACY, TIME, COLOUR, WAVE],
    &[EXTENDED, TIME],
    &[EXTENDED, TIME, COLOUR],
    &[EXTENDED, TIME, COLOUR, INFRARED],
    &[EXTENDED, TIME, WAVE],
    &[EXTENDED, TIME, COLOUR, INFRARED, WAVE],
];

/// The types of extra bytes, numbered from 1. Adding 10 or 20 makes a pair or a triple.
const EXTRA_TYPES: [Scalar; 10] = [U8, I8, U16, I16, U32, I32, U64, I64, F32, F64];
pub const DESCRIPTOR: usize = 192;
const LONGEST_NAME: usize = 32;
/// X, Y and Z come first in every record.
const COORDINATES: usize = 12;

pub struct Field {
    pub name: String,
    pub scalar: Scalar,
    /// Numbers for each point. More than one make a list.
    pub count: usize,
    pub offset: usize,
    /// The shift and mask of a field that shares its byte.
    pub bits: Option<(u8, u8)>,
    /// The scale and offset of each number, where the stored one is not the value.
    pub scaling: Option<[(f64, f64); 3]>,
    /// For each number, the stored bytes that stand for no data. They lead each word.
    pub no_data: Option<[[u8; 8]; 3]>,
}

impl Field {
    pub fn size(&self) -> usize {
        self.scalar.size() * self.count
    }
}

pub struct Layout {
    pub fields: Vec<Field>,
    /// The bytes in a record.
    pub length: usize,
    /// Those of them that the point format defines.
    pub standard_length: usize,
    /// The descriptors of the extra bytes.
    pub descriptors: Vec<u8>,
    /// How many of `fields` lie before the bytes that nothing describes.
    described: usize,
}

impl Layout {
    pub fn standard(format: u8) -> Result<Self, ErrorKind> {
        let parts = FORMATS.get(usize::from(format));
        let parts =
            parts.ok_or_else(|| invalid(format!("point format {format} is not one of 0 to 10")))?;
        let mut bit = COORDINATES * 8;
        let field = |&(name, scalar, width): &Standard| {
            let offset = bit / 8;
            let bits = (width > 0).then(|| ((bit % 8) as u8, (1 << width) - 1));
            bit += if width > 0 {
                width.into()
            } else {
                scalar.size() * 8
            };
            Field {
                name: name.to_owned(),
                scalar,
                count: 1,
                offset,
                bits,
                scaling: None,
                no_data: None,
            }
        };
        let fields: Vec<_> = parts.iter().copied().flatten().map(field).collect();
        Ok(Self {
            described: fields.len(),
            fields,
            length: bit / 8,
            standard_length: bit / 8,
            descriptors: Vec::new(),
        })
    }

    pub fn of(header: &Header, metadata: &LasHeader) -> Result<Self, ErrorKind> {
        let format = header::point_format(header);
        let length = usize::from(header.point_data_record_length);
        let mut layout = Self::standard(format)?;
        if length < layout.length {
            return Err(invalid(format!(
                "records of {length} bytes are too short for point format {format}"
            )));
        }
        let descriptors = header::find(metadata, header::EXTRA_BYTES).unwrap_or_default();
        // Tools that strip extra bytes often leave their descriptors behind.
        for descriptor in descriptors
            .chunks_exact(DESCRIPTOR)
            .take(usize::from(u16::MAX) / DESCRIPTOR)
        {
            let Some(field) =
                described(descriptor).filter(|field| layout.length + field.size() <= length)
            else {
                break;
            };
            layout.push(field, descriptor);
        }
        if let count @ 1.. = length - layout.length {
            let name = layout.free_name("ExtraBytes");
            let offset = layout.length;
            layout.fields.push(Field {
                name,
                scalar: U8,
                count,
                offset,
                bits: None,
                scaling: None,
                no_data: None,
            });
            layout.length = length;
        }
        Ok(layout)
    }

    /// Adds a field of extra bytes and gives its name, unless the record of descriptors is full.
    pub fn add(&mut self, name: &str, scalar: Scalar) -> Option<String> {
        if (self.descriptors.len() + DESCRIPTOR).max(self.length + scalar.size()) > u16::MAX.into()
        {
            return None;
        }
        let name = self.free_name(name);
        let mut descriptor = [0; DESCRIPTOR];
        descriptor[2] = EXTRA_TYPES.iter().position(|&known| known == scalar)? as u8 + 1;
        descriptor[4..][..LONGEST_NAME].copy_from_slice(&padded::<LONGEST_NAME>(&name));
        self.push(described(&descriptor)?, &descriptor);
        Some(name)
    }

    fn push(&mut self, field: Field, descriptor: &[u8]) {
        let size = field.size();
        let offset = self
            .fields
            .get(self.described)
            .map_or(self.length, |undescribed| undescribed.offset);
        self.fields[self.described..]
            .iter_mut()
            .for_each(|undescribed| undescribed.offset += size);
        self.fields.insert(
            self.described,
            Field {
                name: self.free_name(&field.name),
                offset,
                ..field
            },
        );
        self.descriptors.extend(descriptor);
        self.described += 1;
        self.length += size;
    }

    /// `wanted`, shortened to fit a descriptor, and numbered if it is taken.
    fn free_name(&self, wanted: &str) -> String {
        let is_free = |name: &String| {
            !["", "X", "Y", "Z"].contains(&name.as_str())
                && self.fields.iter().all(|field| field.name != *name)
        };
        let name = |suffix: String| {
            wanted[..wanted.floor_char_boundary(LONGEST_NAME - suffix.len())].to_owned() + &suffix
        };
        let suffixes =
            std::iter::once(String::new()).chain((2..).map(|number| format!("_{number}")));
        suffixes.map(name).find(is_free).unwrap_or_default()
    }
}

fn described(descriptor: &[u8]) -> Option<Field> {
    const HAS_NO_DATA: u8 = 1;
    const HAS_SCALE: u8 = 8;
    const HAS_OFFSET: u8 = 16;
    let kind = usize::from(descriptor[2]);
    let options = descriptor[3];
    let (scalar, count) = match kind {
        0 if options > 0 => (U8, options.into()),
        1..=30 => (EXTRA_TYPES[(kind - 1) % 10], kind.div_ceil(10)),
        _ => return None,
    };
    let number = |flag: u8, at: usize| {
        bytes_at(descriptor, at)
            .map(f64::from_le_bytes)
            .filter(|n| options & flag != 0 && n.is_finite())
    };
    let scaling: [_; 3] = std::array::from_fn(|item| {
        let scale = number(HAS_SCALE, 112 + item * 8).filter(|&scale| scale != 0.0);
        (
            scale.unwrap_or(1.0),
            number(HAS_OFFSET, 136 + item * 8).unwrap_or(0.0),
        )
    });
    let scaling =
        (kind > 0 && scaling[..count].iter().any(|&pair| pair != (1.0, 0.0))).then_some(scaling);
    let no_data = (kind > 0 && options & HAS_NO_DATA != 0)
        .then(|| no_data(descriptor, scalar, count))
        .flatten();
    let name = text_of(&descriptor[4..][..LONGEST_NAME]);
    Some(Field {
        name,
        scalar,
        count,
        offset: 0,
        bits: None,
        scaling,
        no_data,
    })
}

/// A descriptor holds each in the 64-bit type of the field's kind. One that the field cannot hold
/// never occurs.
fn no_data(descriptor: &[u8], scalar: Scalar, count: usize) -> Option<[[u8; 8]; 3]> {
    let mut words = [[0; 8]; 3];
    for (item, word) in words.iter_mut().enumerate().take(count) {
        *word = bytes_at(descriptor, 40 + item * 8)?;
        match scalar {
            F32 => F32.write(f64::from_le_bytes(*word), word),
            F64 | I64 | U64 => {}
            _ if scalar.read(word, false) == i64::from_le_bytes(*word) as f64 => {}
            _ => return None,
        }
    }
    Some(words)
}
