//! NumPy's `.npy`: plain arrays in either order, and structured records. npyz reads the header.

use npyz::{DType, Endianness, NpyHeader, Order, TypeChar, TypeStr};

use crate::data::{Dataset, Kind, Matrix, Values};
use crate::io::shared::binary::{Packed, Scalar};
use crate::io::shared::edges;
use crate::io::shared::points::{self, Column, Content};
use crate::io::{ErrorKind, Place, Source};

pub const SIGNATURE: &[u8] = b"\x93NUMPY";

const MAX_HEADER_BYTES: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 20;
/// A dictionary, a list of fields, a field and its shape, with room for one level of nested
/// records.
const MAX_HEADER_NESTING: i32 = 6;

/// An array whose bytes are known to be all there.
pub struct Array<'a> {
    pub shape: Vec<usize>,
    dtype: DType,
    order: Order,
    body: &'a [u8],
}

impl<'a> Array<'a> {
    pub fn parse(bytes: &'a [u8]) -> Result<Self, ErrorKind> {
        let (header, body) = split_header(bytes)?;
        if header.uses_pickled_array() {
            return Err(ErrorKind::invalid(
                "it holds pickled Python objects, not numbers. Save an array with rows of one length",
            ));
        }
        let dtype = header.dtype();
        let item_size = dtype
            .num_bytes()
            .filter(|&size| size > 0)
            .ok_or_else(|| unsupported(&dtype))?;
        let shape: Vec<usize> = header
            .shape()
            .iter()
            .map(|&extent| extent as usize)
            .collect();
        if shape
            .iter()
            .try_fold(item_size, |size, &extent| size.checked_mul(extent))
            .is_none_or(|size| size > body.len())
        {
            let cause = format!(
                "the file ends before its array of shape {shape:?} does. It may have been cut short"
            );
            return Err(Place::Byte(bytes.len()).error(cause));
        }
        Ok(Self {
            shape,
            dtype,
            order: header.order(),
            body,
        })
    }

    pub fn is_numeric(&self) -> bool {
        matches!(&self.dtype, DType::Plain(kind) if packed(self.body, kind).is_ok())
    }

    pub fn is_matrix(&self) -> bool {
        self.is_numeric() && matches!(self.shape[..], [_, dim] if dim > 0)
    }

    pub fn transpose(&mut self) {
        self.shape.reverse();
        self.order = if self.order == Order::C {
            Order::Fortran
        } else {
            Order::C
        };
    }

    /// The columns of a vector, a matrix or records. Several are called `name_0`, `name_1` and so
    /// on.
    pub fn columns(&self, name: &str) -> Result<Vec<Column<'a>>, ErrorKind> {
        let is_plain = matches!(self.dtype, DType::Plain(_));
        let (len, dim) = match self.shape[..] {
            _ if !is_plain && self.order == Order::Fortran => {
                return Err(ErrorKind::invalid(
                    "records in Fortran order have no row numbers",
                ));
            }
            [len, dim] | [1, len, dim] if is_plain => (len, dim),
            ref shape if !is_plain || shape.len() < 2 => (shape.iter().product(), 1),
            ref shape => {
                return Err(ErrorKind::invalid(format!(
                    "its shape is {shape:?}. Reshape it to one row for each point"
                )));
            }
        };
        points::check_row_count(len)?;
        if dim > MAX_COLUMNS {
            return Err(ErrorKind::invalid(format!(
                "{dim} columns are more than the limit of {MAX_COLUMNS}. Is it transposed?"
            )));
        }
        let item = self.dtype.num_bytes().unwrap_or(0);
        let (size, step) = if self.order == Order::C {
            (dim * item, item)
        } else {
            (item, len * item)
        };
        let mut columns = Vec::new();
        for column in 0..dim {
            let name = if dim == 1 {
                name.to_owned()
            } else {
                format!("{name}_{column}")
            };
            flatten(
                name,
                &self.dtype,
                Records {
                    body: self.body.get(column * step..).unwrap_or_default(),
                    len,
                    size,
                },
                &mut columns,
            )?;
        }
        Ok(columns)
    }
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    read_array(source, Array::parse(source.bytes())?)
}

/// npyz trusts the header's length and recurses into its brackets, so both are checked first.
fn split_header(bytes: &[u8]) -> Result<(NpyHeader, &[u8]), ErrorKind> {
    let (length, text) = match bytes.strip_prefix(SIGNATURE) {
        Some(&[1, _, a, b, ref text @ ..]) => (u16::from_le_bytes([a, b]).into(), text),
        Some(&[2 | 3, _, a, b, c, d, ref text @ ..]) => {
            (u32::from_le_bytes([a, b, c, d]) as usize, text)
        }
        _ => return Err(Place::Byte(0).error("this is not the start of a NumPy array")),
    };
    let damaged =
        |cause: &str| Place::Byte(bytes.len() - text.len()).error(format!("the header {cause}"));
    let (text, body) = text
        .split_at_checked(length)
        .ok_or_else(|| damaged("is cut short"))?;
    let mut depths = text.iter().scan(0, |depth, byte| {
        *depth += i32::from(b"([{".contains(byte)) - i32::from(b")]}".contains(byte));
        Some(*depth)
    });
    if length > MAX_HEADER_BYTES || depths.any(|depth| depth > MAX_HEADER_NESTING) {
        return Err(damaged("is too long or too deeply nested"));
    }
    let header = NpyHeader::from_reader(bytes)
        .map_err(|_| damaged("does not describe an array of a known type"))?;
    Ok((header, body))
}

fn unsupported(dtype: &DType) -> ErrorKind {
    ErrorKind::invalid(format!(
        "its values have the type {}. Save them as floats or integers",
        dtype.descr()
    ))
}

fn packed<'a>(bytes: &'a [u8], kind: &TypeStr) -> Result<Packed<'a>, ErrorKind> {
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
    Ok(Packed::dense(
        bytes,
        scalar,
        kind.endianness() == Endianness::Big,
    ))
}

pub fn read_array(source: &Source, mut array: Array) -> Result<Dataset, ErrorKind> {
    match &array.dtype {
        DType::Plain(_) if array.is_numeric() => {}
        DType::Plain(_) => return Err(unsupported(&array.dtype)),
        _ => return read_records(source, array.columns("")?),
    }
    let kind = source.options.wanted_kind();
    // PyTorch Geometric's `edge_index` has a column for each edge.
    if kind == Some(Kind::Graph) && matches!(array.shape[..], [2, edges] if edges != 2) {
        array.transpose();
    }
    let columns = array.columns("")?;
    let columns: Vec<_> = columns.iter().filter_map(Column::numbers).collect();
    match (kind, columns.len(), in_place(source, &columns)) {
        (Some(Kind::Graph), ..) => edges::from_columns(source, &columns),
        (Some(Kind::Cloud) | None, 2 | 3, Some(matrix)) => Ok(Dataset::cloud(matrix)),
        (Some(Kind::Cloud), ..) | (None, 2 | 3, _) => {
            points::unnamed_cloud(&columns, source.progress)
        }
        (.., Some(matrix)) => Ok(Dataset {
            features: Some(matrix.into()),
            ..Dataset::default()
        }),
        _ => points::unnamed_features(&columns, source.progress),
    }
}

/// An array's columns as a matrix with no copy, if the file lays them out as one.
fn in_place(source: &Source, columns: &[Packed]) -> Option<Matrix> {
    let first = columns.first()?;
    let dim = columns.len();
    let is_native = first.big_endian == cfg!(target_endian = "big");
    if !is_native || first.stride != dim * first.scalar.size() {
        return None;
    }
    let bytes = &first.bytes[..first.len * first.stride];
    match first.scalar {
        Scalar::F32 => source.lend::<f32>(bytes, dim),
        Scalar::F64 => source.lend::<f64>(bytes, dim),
        _ => None,
    }
}

/// `len` records of `size` bytes, seen from one field's place in the first.
#[derive(Clone, Copy)]
struct Records<'a> {
    body: &'a [u8],
    len: usize,
    size: usize,
}

fn read_records(source: &Source, columns: Vec<Column>) -> Result<Dataset, ErrorKind> {
    match (source.options.kind, points::find_axes(&columns)) {
        (Some(Kind::Features), _) => points::features(columns, source.progress),
        (_, [Some(x), Some(y), z]) => points::cloud(
            columns,
            &[x, y].into_iter().chain(z).collect::<Vec<_>>(),
            source.progress,
        ),
        (Some(Kind::Cloud), _) => Err(ErrorKind::invalid(
            "its records have no fields called x and y",
        )),
        _ => points::features(columns, source.progress),
    }
}

/// Gives each number in a record its own column: `normal` of shape (3,) becomes `normal_0` to
/// `normal_2`.
fn flatten<'a>(
    name: String,
    dtype: &DType,
    records: Records<'a>,
    columns: &mut Vec<Column<'a>>,
) -> Result<(), ErrorKind> {
    let parts: Vec<(String, &DType)> = match dtype {
        DType::Record(fields) => fields
            .iter()
            .map(|field| (field.name.clone(), &field.dtype))
            .collect(),
        DType::Array(count, item)
            if *count as usize + columns.len() <= MAX_COLUMNS && item.num_bytes() > Some(0) =>
        {
            (0..*count)
                .map(|index| (index.to_string(), &**item))
                .collect()
        }
        DType::Array(..) => return Err(unsupported(dtype)),
        // Aligned records have nameless padding between their fields.
        DType::Plain(kind) if name.is_empty() && kind.type_char() == TypeChar::RawData => {
            return Ok(());
        }
        DType::Plain(kind) => {
            columns.push(Column {
                name,
                content: field(kind, records)?,
            });
            return Ok(());
        }
    };
    let mut offset = 0;
    for (part, dtype) in parts {
        let name = if name.is_empty() {
            part
        } else {
            format!("{name}_{part}")
        };
        flatten(
            name,
            dtype,
            Records {
                body: records.body.get(offset..).unwrap_or_default(),
                ..records
            },
            columns,
        )?;
        offset += dtype.num_bytes().unwrap_or(0);
    }
    Ok(())
}

fn field<'a>(kind: &TypeStr, records: Records<'a>) -> Result<Content<'a>, ErrorKind> {
    let Records { body, len, size } = records;
    let texts = |decode: &dyn Fn(&[u8]) -> String| {
        let text = |row: usize| decode(&body[row * size..][..kind.num_bytes().unwrap_or(0)]);
        Content::Decoded(Values::Text(
            (0..len)
                .map(|row| text(row).trim_end_matches('\0').to_owned())
                .collect(),
        ))
    };
    let character = |bytes: &[u8]| {
        char::from_u32(Scalar::U32.read(bytes, kind.endianness() == Endianness::Big) as u32)
    };
    Ok(match kind.type_char() {
        TypeChar::ByteStr => texts(&|bytes| String::from_utf8_lossy(bytes).into_owned()),
        TypeChar::UnicodeStr => {
            texts(&|bytes| bytes.chunks_exact(4).filter_map(character).collect())
        }
        _ => Content::Packed(Packed {
            len,
            stride: size,
            ..packed(body, kind)?
        }),
    })
}
