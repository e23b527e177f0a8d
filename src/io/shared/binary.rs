//! Columns of packed numbers, decoded in bulk.
//!
//! A [`Packed`] column is a strided view, which serves interleaved records and both array orders
//! alike. Threads take blocks of rows, and the type is matched once a block, so each inner loop is
//! a plain copy with a conversion.

use half::f16;

use crate::data::{Cancelled, Dataset, Float, Matrix, Progress, Values, memory, parallel};
use crate::io::{ErrorKind, ReadOptions};

/// Values in one task: its input and output stay in the second-level cache.
const BLOCK_VALUES: usize = 1 << 15;
/// Floats hold every integer below this.
pub const EXACT_BELOW: f64 = (1u64 << 53) as f64;

/// A number's type in a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Scalar {
    I8,
    U8,
    I16,
    U16,
    I32,
    U32,
    I64,
    U64,
    F16,
    F32,
    F64,
}

/// Evaluates `$body` with `$read` bound to a function that decodes the number at the start of a
/// slice.
macro_rules! with_decoder {
    ($scalar:expr, $big_endian:expr, $read:ident => $body:expr) => {
        with_decoder!($scalar, $big_endian, $read => $body;
            I8 i8, U8 u8, I16 i16, U16 u16, I32 i32, U32 u32, I64 i64, U64 u64, F16 f16 to_f32, F32 f32, F64 f64)
    };
    ($scalar:expr, $big_endian:expr, $read:ident => $body:expr; $($variant:ident $type:ident $($widen:ident)?),+) => {
        match $scalar {$(
            Scalar::$variant => {
                let $read = |bytes: &[u8]| {
                    let bytes = bytemuck::pod_read_unaligned(&bytes[..size_of::<$type>()]);
                    (if $big_endian { $type::from_be_bytes(bytes) } else { $type::from_le_bytes(bytes) })$(.$widen())?
                };
                $body
            }
        )+}
    };
}

impl Scalar {
    pub fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 | Self::F16 => 2,
            Self::I32 | Self::U32 | Self::F32 => 4,
            Self::I64 | Self::U64 | Self::F64 => 8,
        }
    }

    /// Whether `f32` holds every value of this type.
    fn fits_f32(self) -> bool {
        self == Self::F32 || self.size() <= 2
    }

    /// The number at the start of `bytes`.
    #[inline]
    #[allow(clippy::unnecessary_cast, reason = "one expression serves every type")]
    pub fn read(self, bytes: &[u8], big_endian: bool) -> f64 {
        with_decoder!(self, big_endian, read => read(bytes) as f64)
    }

    /// Puts a number, converted to this type, at the start of `bytes` in little-endian order.
    #[inline]
    pub fn write(self, number: f64, bytes: &mut [u8; 8]) {
        *bytes = match self {
            Self::F16 => u64::from(f16::from_f64(number).to_bits()),
            Self::F32 => u64::from((number as f32).to_bits()),
            Self::F64 => number.to_bits(),
            Self::U64 => number as u64,
            _ => number as i64 as u64,
        }
        .to_le_bytes();
    }

    /// An empty column that holds this type.
    pub fn no_values(self) -> Values {
        with_decoder!(self, false, read => std::iter::empty().map(read).collect::<Vec<_>>().into())
    }
}

/// `len` numbers, `stride` bytes apart, from the start of `bytes`.
#[derive(Clone, Copy, Debug)]
pub struct Packed<'a> {
    pub bytes: &'a [u8],
    pub len: usize,
    pub stride: usize,
    pub scalar: Scalar,
    pub big_endian: bool,
}

impl<'a> Packed<'a> {
    /// Numbers that follow each other with no gaps.
    pub fn dense(bytes: &'a [u8], scalar: Scalar, big_endian: bool) -> Self {
        Self {
            bytes,
            len: bytes.len() / scalar.size(),
            stride: scalar.size(),
            scalar,
            big_endian,
        }
    }

    /// A view of values that are already decoded, if they are numbers.
    pub fn view(values: &'a Values) -> Option<Self> {
        macro_rules! view {
            ($($variant:ident),+) => {
                match values {
                    $(Values::$variant(numbers) => (bytemuck::cast_slice(numbers), Scalar::$variant),)+
                    Values::Text(_) | Values::List(_) => return None,
                }
            };
        }
        let (bytes, scalar) = view!(I8, U8, I16, U16, I32, U32, I64, U64, F32, F64);
        Some(Self::dense(bytes, scalar, cfg!(target_endian = "big")))
    }

    /// The column that starts `offset` bytes further on.
    pub fn shifted(self, offset: usize) -> Self {
        Self {
            bytes: self.bytes.get(offset..).unwrap_or_default(),
            ..self
        }
    }

    #[inline]
    pub fn get(&self, row: usize) -> f64 {
        self.scalar
            .read(&self.bytes[row * self.stride..], self.big_endian)
    }

    /// The first of the integers that a 64-bit float would round.
    fn first_rounded(&self) -> Option<i128> {
        if !matches!(self.scalar, Scalar::I64 | Scalar::U64) {
            return None;
        }
        let integer = |row: usize| {
            let bytes = bytemuck::pod_read_unaligned(&self.bytes[row * self.stride..][..8]);
            let bits = if self.big_endian {
                u64::from_be_bytes(bytes)
            } else {
                u64::from_le_bytes(bytes)
            };
            if self.scalar == Scalar::I64 {
                i128::from(bits.cast_signed())
            } else {
                i128::from(bits)
            }
        };
        let is_rounded = |row: usize| {
            self.get(row).abs() >= EXACT_BELOW && self.get(row) as i128 != integer(row)
        };
        parallel::position(self.len, is_rounded).map(integer)
    }

    /// The numbers in their own type; half precision becomes `f32`.
    pub fn decode(&self, progress: &Progress) -> Result<Values, Cancelled> {
        with_decoder!(self.scalar, self.big_endian, read => {
            let mut values = memory::zeroed(self.len);
            parallel::try_for_each(values.chunks_mut(BLOCK_VALUES).enumerate(), |(block, values)| {
                self.copy(block * BLOCK_VALUES, values.iter_mut(), read);
                progress.advance((values.len() * self.scalar.size()) as u64)
            })?;
            Ok(values.into())
        })
    }

    #[inline]
    fn copy<'t, T: 't>(
        &self,
        first_row: usize,
        targets: impl Iterator<Item = &'t mut T>,
        read: impl Fn(&[u8]) -> T,
    ) {
        for (target, row) in targets.zip(first_row..) {
            *target = read(&self.bytes[row * self.stride..]);
        }
    }
}

/// Sets columns of one length side by side, in `f32` if that holds all of their types and else in
/// `f64`.
pub fn matrix(columns: &[Packed], progress: &Progress) -> Result<Matrix, Cancelled> {
    if columns.iter().all(|column| column.scalar.fits_f32()) {
        interleave::<f32>(columns, progress)
    } else {
        let rounded = columns.iter().find_map(Packed::first_rounded);
        Ok(interleave::<f64>(columns, progress)?.with_rounded_integer(rounded))
    }
}

/// Refuses coordinates or features that [`matrix`] had to round, as it would nanosecond timestamps.
pub fn check_exact(dataset: &Dataset, options: &ReadOptions) -> Result<(), ErrorKind> {
    match dataset
        .positions
        .iter()
        .chain(&dataset.features)
        .find_map(|matrix| matrix.rounded_integer())
    {
        Some(integer) if !options.edition.is_first() => Err(ErrorKind::invalid(format!(
            "a 64-bit float would round the integer {integer}. Subtract an offset or use a coarser unit, or save \
            floats to accept the rounding"
        ))),
        _ => Ok(()),
    }
}

#[allow(clippy::unnecessary_cast, reason = "one expression serves every type")]
fn interleave<T: Float>(columns: &[Packed], progress: &Progress) -> Result<Matrix, Cancelled> {
    let dim = columns.len();
    let block_rows = BLOCK_VALUES.div_ceil(dim);
    let row_bytes: usize = columns.iter().map(|column| column.scalar.size()).sum();
    let mut values: Vec<T> = memory::zeroed(columns[0].len * dim);
    parallel::try_for_each(
        values.chunks_mut(block_rows * dim).enumerate(),
        |(block, values)| {
            for (axis, column) in columns.iter().enumerate() {
                let targets = values[axis..].iter_mut().step_by(dim);
                with_decoder!(column.scalar, column.big_endian, read => {
                    column.copy(block * block_rows, targets, |bytes| T::from_f64(read(bytes) as f64));
                });
            }
            progress.advance((values.len() / dim * row_bytes) as u64)
        },
    )?;
    Ok(Matrix::new(values, dim))
}

/// Copies `size` bytes from each stride to each stride. The usual sizes get loops with no call in
/// them.
pub fn copy_strided(from: &[u8], from_stride: usize, to: &mut [u8], to_stride: usize, size: usize) {
    let pairs = to.chunks_mut(to_stride).zip(from.chunks(from_stride));
    match size {
        1 => pairs.for_each(|(to, from)| to[0] = from[0]),
        2 => pairs.for_each(|(to, from)| to[..2].copy_from_slice(&from[..2])),
        4 => pairs.for_each(|(to, from)| to[..4].copy_from_slice(&from[..4])),
        8 => pairs.for_each(|(to, from)| to[..8].copy_from_slice(&from[..8])),
        _ => pairs.for_each(|(to, from)| to[..size].copy_from_slice(&from[..size])),
    }
}
