//! The Point Cloud Library's PCD: rows of text, packed records, or columns compressed with LZF.

mod header;
mod lzf;

use header::{Field, Header};

use crate::data::{Dataset, Values, parallel};
use crate::io::error::quoted;
use crate::io::formats::ply;
use crate::io::shared::binary::{Packed, Scalar};
use crate::io::shared::lines;
use crate::io::shared::points::{self, Column, Content};
use crate::io::{ErrorKind, Source};

pub const SIGNATURE: &[u8] = b"# .PCD";
/// The name of bytes that only align the next field.
const PADDING: &str = "_";

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let mut header = Header::parse(source.bytes())?;
    let comments = std::mem::take(&mut header.comments);
    let mut dataset = read_body(source, header)?;
    dataset.provenance.comments = comments;
    Ok(dataset)
}

fn read_body(source: &Source, header: Header) -> Result<Dataset, ErrorKind> {
    let body = &source.bytes()[header.end..];
    let unpacked;
    let columns = match header.encoding.as_str() {
        "ascii" => text_columns(source, &header)?,
        "binary" => packed_columns(body, &header, false)?,
        "binary_compressed" => {
            unpacked = decompress(body, &header)?;
            packed_columns(&unpacked, &header, true)?
        }
        other => {
            return Err(ErrorKind::invalid(format!(
                "DATA must be ascii, binary or binary_compressed, not {}",
                quoted(other)
            )));
        }
    };
    let columns: Vec<_> = columns
        .into_iter()
        .filter(|column| column.name != PADDING)
        .flat_map(split_colour)
        .collect();
    match points::find_axes(&columns) {
        [Some(x), Some(y), Some(z)] => points::cloud(columns, &[x, y, z], source.progress),
        [Some(x), Some(y), None] => points::cloud(columns, &[x, y], source.progress),
        // PCL saves descriptors, such as FPFH, without their points.
        _ => points::features(columns, source.progress),
    }
}

fn is_colour(name: &str) -> bool {
    name.eq_ignore_ascii_case("rgb") || name.eq_ignore_ascii_case("rgba")
}

fn text_columns(source: &Source, header: &Header) -> Result<Vec<Column<'static>>, ErrorKind> {
    let is_float_colour =
        |field: &Field| is_colour(&field.name) && field.scalar == Scalar::F32 && field.count == 1;
    // PCL leaves the padding out of text, and some other writers do not.
    let bytes = source.bytes();
    let first_row = lines::within(bytes, header.end..bytes.len())
        .map(|(_, line)| line)
        .find(|line| !line.is_empty());
    let words = first_row
        .unwrap_or_default()
        .split(u8::is_ascii_whitespace)
        .filter(|word| !word.is_empty());
    let has_padding = words.count() == header.fields.iter().map(|field| field.count).sum::<usize>();
    let written = || {
        header
            .fields
            .iter()
            .filter(|field| has_padding || field.name != PADDING)
    };
    let types = written().flat_map(|field| {
        field.column_names().map(|name| {
            (
                name,
                if is_float_colour(field) {
                    Scalar::F64
                } else {
                    field.scalar
                },
            )
        })
    });
    let mut columns = ply::text_rows(source, header.end, header.points, types)?;
    for column in &mut columns {
        if let Content::Decoded(Values::F64(numbers)) = &column.content
            && written().any(|field| field.name == column.name && is_float_colour(field))
        {
            // An opaque colour can be a NaN as a float, so some writers print its bits as an
            // integer instead.
            let bits = |number: f64| {
                if (4_278_190_080.0..4_294_967_296.0).contains(&number) {
                    number as u32
                } else {
                    (number as f32).to_bits()
                }
            };
            column.content =
                Content::Decoded(parallel::collect(numbers.len(), |row| bits(numbers[row])).into());
        }
    }
    Ok(columns)
}

fn record_size(header: &Header) -> usize {
    header.fields.iter().map(Field::size).sum()
}

/// Views of a body that lists each point's fields, or with `by_field`, each field's points.
fn packed_columns<'a>(
    bytes: &'a [u8],
    header: &Header,
    by_field: bool,
) -> Result<Vec<Column<'a>>, ErrorKind> {
    let len = header.points;
    let record = record_size(header);
    if bytes.len() / record < len {
        return Err(ErrorKind::invalid(format!(
            "the file is cut short: it holds {} of its {len} points",
            bytes.len() / record
        )));
    }
    let mut columns = Vec::new();
    let mut start = 0;
    for field in &header.fields {
        let stride = if by_field { field.size() } else { record };
        let first = Packed {
            bytes,
            len,
            stride,
            scalar: field.scalar,
            big_endian: false,
        }
        .shifted(start);
        let content = |place| Content::Packed(first.shifted(place * field.scalar.size()));
        columns.extend(
            field
                .column_names()
                .enumerate()
                .map(|(place, name)| Column {
                    name,
                    content: content(place),
                }),
        );
        start += field.size() * if by_field { len } else { 1 };
    }
    Ok(columns)
}

fn decompress(body: &[u8], header: &Header) -> Result<Vec<u8>, ErrorKind> {
    if header.points == 0 {
        return Ok(Vec::new());
    }
    let cut_short = || ErrorKind::invalid("the file is cut short within its compressed data");
    let (sizes, rest) = body.split_at_checked(8).ok_or_else(cut_short)?;
    let [stored, size] = [0, 4].map(|at| Scalar::U32.read(&sizes[at..], false) as usize);
    let needed = header.points * record_size(header);
    if size != needed {
        return Err(ErrorKind::invalid(format!(
            "the compressed data stands for {size} bytes, but the points need {needed}"
        )));
    }
    lzf::decompress(rest.get(..stored).ok_or_else(cut_short)?, size)
        .ok_or_else(|| ErrorKind::invalid("the compressed data is corrupt"))
}

/// Makes a column of each byte of a packed colour, whatever type it claims to be.
fn split_colour(column: Column) -> Vec<Column> {
    let Some(packed) = column
        .numbers()
        .filter(|packed| is_colour(&column.name) && packed.scalar.size() == 4)
    else {
        return vec![column];
    };
    let channel = |(name, shift): (&str, u32)| {
        let byte = |row| {
            (Scalar::U32.read(&packed.bytes[row * packed.stride..], packed.big_endian) as u32
                >> shift) as u8
        };
        Column {
            name: name.to_owned(),
            content: Content::Decoded(parallel::collect(packed.len, byte).into()),
        }
    };
    [("red", 16), ("green", 8), ("blue", 0), ("alpha", 24)]
        .into_iter()
        .take(column.name.len())
        .map(channel)
        .collect()
}
