//! NumPy's `.npy`: plain arrays in either order, and structured records. npyz reads the header.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use super::binary::{Packed, Scalar};
use super::points::{self, Column, Content};
use super::{Fault, Place, Source, edges};
use crate::data::{Dataset, Kind, Values};

pub const SIGNATURE: &[u8] = b"\x93NUMPY";

const MAX_HEADER_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 20;
/// A dictionary, a list of fields, a field and its shape, with room for one level of nested records.
const MAX_HEADER_NESTING: i32 = 6;

pub fn read(source: &Source) -> Result<Dataset, Fault> {
    let (header, body) = split_header(source.bytes())?;
    if header.uses_pickled_array() {
        return Err(Fault::invalid(
            "it holds pickled Python objects, not numbers. Save an array with rows of one length",
        ));
    }
    let dtype = header.dtype();
    let item_size = dtype.num_bytes().filter(|&size| size > 0).ok_or_else(|| unsupported(&dtype))?;
    let shape: Vec<usize> = header.shape().iter().map(|&extent| extent as usize).collect();
    if shape.iter().try_fold(item_size, |size, &extent| size.checked_mul(extent)).is_none_or(|size| size > body.len()) {
        let cause = format!("the file ends before its array of shape {shape:?} does. It may have been cut short");
        return Err(Place::Byte(source.bytes().len()).fault(cause));
    }
    match &dtype {
        DType::Plain(kind) => read_array(source, packed(body, kind)?, &shape, header.order()),
        _ if header.order() == Order::Fortran => Err(Fault::invalid("records in Fortran order have no row numbers")),
        _ => read_records(source, &dtype, Records { body, len: shape.iter().product(), size: item_size }),
    }
}

/// npyz trusts the header's length and recurses into its brackets, so both are checked first.
fn split_header(bytes: &[u8]) -> Result<(NpyHeader, &[u8]), Fault> {
    let (length, text) = match bytes.strip_prefix(SIGNATURE) {
        Some(&[1, _, a, b, ref text @ ..]) => (u16::from_le_bytes([a, b]).into(), text),
        Some(&[2 | 3, _, a, b, c, d, ref text @ ..]) => (u32::from_le_bytes([a, b, c, d]) as usize, text),
        _ => return Err(Place::Byte(0).fault("this is not the start of a NumPy array")),
    };
    let damaged = |cause: &str| Place::Byte(bytes.len() - text.len()).fault(format!("the header {cause}"));
    let (text, body) = text.split_at_checked(length).ok_or_else(|| damaged("is cut short"))?;
    let mut depths = text.iter().scan(0, |depth, byte| {
        *depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        Some(*depth)
    });
    if length > MAX_HEADER_BYTES || depths.any(|depth| depth > MAX_HEADER_NESTING) {
        return Err(damaged("is too long or too deeply nested"));
    }
    let header = NpyHeader::from_reader(bytes).map_err(|_| damaged("does not describe an array of a known type"))?;
    Ok((header, body))
}

fn unsupported(dtype: &DType) -> Fault {
    Fault::invalid(format!("its values have the type {}. Save them as floats or integers", dtype.descr()))
}

fn packed<'a>(bytes: &'a [u8], kind: &TypeStr) -> Result<Packed<'a>, Fault> {
    let scalar = match (kind.type_char(), kind.size_field()) {
        (TypeChar::Int, 1) => Scalar::I8,
        (TypeChar::Int, 2) => Scalar::I16,
        (TypeChar::Int, 4) => Scalar::I32,
        (TypeChar::Int, 8) => Scalar::I64,
        (TypeChar::Uint | TypeChar::Bool, 1) => Scalar::U8,
        (TypeChar::Uint, 2) => Scalar::U16,
        (TypeChar::Uint, 4) => Scalar::U32,
        (TypeChar::Uint, 8) => Scalar::U64,
        (TypeChar::Float, 2) => Scalar::F16,
        (TypeChar::Float, 4) => Scalar::F32,
        (TypeChar::Float, 8) => Scalar::F64,
        _ => return Err(unsupported(&DType::Plain(kind.clone()))),
    };
    Ok(Packed::dense(bytes, scalar, kind.endianness() == Endianness::Big))
}

fn read_array(source: &Source, items: Packed, shape: &[usize], order: Order) -> Result<Dataset, Fault> {
    let (mut rows, mut dim) = match *shape {
        [rows] => (rows, 1),
        [rows, dim] | [1, rows, dim] => (rows, dim),
        _ => return Err(Fault::invalid(format!("its shape is {shape:?}. Reshape it to one row for each point"))),
    };
    let kind = source.options.wanted_kind();
    let mut by_rows = order == Order::C;
    // PyTorch Geometric's `edge_index` has a column for each edge.
    if kind == Some(Kind::Graph) && rows == 2 && dim != 2 {
        (rows, dim, by_rows) = (dim, rows, !by_rows);
    }
    points::check_row_count(rows)?;
    if dim > MAX_COLUMNS {
        return Err(Fault::invalid(format!(
            "{dim} columns are more than the limit of {MAX_COLUMNS}. Is it transposed?"
        )));
    }
    let (stride, step) = if by_rows { (dim * items.stride, items.stride) } else { (items.stride, rows * items.stride) };
    let columns: Vec<_> = (0..dim).map(|column| Packed { len: rows, stride, ..items }.shifted(column * step)).collect();
    match (kind, dim) {
        (Some(Kind::Graph), _) => edges::from_columns(source, &columns),
        (Some(Kind::Cloud), _) | (None, 2 | 3) => points::unnamed_cloud(&columns, source.progress),
        _ => points::unnamed_features(&columns, source.progress),
    }
}

/// `len` records of `size` bytes, seen from one field's place in the first.
#[derive(Clone, Copy)]
struct Records<'a> {
    body: &'a [u8],
    len: usize,
    size: usize,
}

fn read_records(source: &Source, dtype: &DType, records: Records) -> Result<Dataset, Fault> {
    points::check_row_count(records.len)?;
    let mut columns = Vec::new();
    flatten(String::new(), dtype, records, &mut columns)?;
    match (source.options.kind, points::find_axes(&columns)) {
        (Some(Kind::Features), _) => points::features(columns, source.progress),
        (_, [Some(x), Some(y), z]) => {
            points::cloud(columns, &[x, y].into_iter().chain(z).collect::<Vec<_>>(), source.progress)
        }
        (Some(Kind::Cloud), _) => Err(Fault::invalid("its records have no fields called x and y")),
        _ => points::features(columns, source.progress),
    }
}

/// Gives each number in a record its own column: `normal` of shape (3,) becomes `normal_0` to `normal_2`.
fn flatten<'a>(name: String, dtype: &DType, records: Records<'a>, columns: &mut Vec<Column<'a>>) -> Result<(), Fault> {
    let parts: Vec<(String, &DType)> = match dtype {
        DType::Record(fields) => fields.iter().map(|field| (field.name.clone(), &field.dtype)).collect(),
        DType::Array(count, item) if *count as usize + columns.len() <= MAX_COLUMNS && item.num_bytes() > Some(0) => {
            (0..*count).map(|index| (index.to_string(), &**item)).collect()
        }
        DType::Array(..) => return Err(unsupported(dtype)),
        // Aligned records have nameless padding between their fields.
        DType::Plain(kind) if name.is_empty() && kind.type_char() == TypeChar::RawData => return Ok(()),
        DType::Plain(kind) => {
            columns.push(Column { name, content: field(kind, records)? });
            return Ok(());
        }
    };
    let mut offset = 0;
    for (part, dtype) in parts {
        let name = if name.is_empty() { part } else { format!("{name}_{part}") };
        flatten(name, dtype, Records { body: records.body.get(offset..).unwrap_or_default(), ..records }, columns)?;
        offset += dtype.num_bytes().unwrap_or(0);
    }
    Ok(())
}

fn field<'a>(kind: &TypeStr, records: Records<'a>) -> Result<Content<'a>, Fault> {
    let Records { body, len, size } = records;
    let texts = |decode: &dyn Fn(&[u8]) -> String| {
        let text = |row: usize| decode(&body[row * size..][..kind.num_bytes().unwrap_or(0)]);
        Content::Decoded(Values::Text((0..len).map(|row| text(row).trim_end_matches('\0').to_owned()).collect()))
    };
    let character = |bytes: &[u8]| char::from_u32(Scalar::U32.read(bytes, kind.endianness() == Endianness::Big) as u32);
    Ok(match kind.type_char() {
        TypeChar::ByteStr => texts(&|bytes| String::from_utf8_lossy(bytes).into_owned()),
        TypeChar::UnicodeStr => texts(&|bytes| bytes.chunks_exact(4).filter_map(character).collect()),
        _ => Content::Packed(Packed { len, stride: size, ..packed(body, kind)? }),
    })
}
