//! ASCII bodies, a row a line. Threads first count the rows in blocks of lines, which tells each
//! block the elements that it holds, and then parse them.

use std::ops::Range;

use super::binary::cut_short;
use super::header::{Element, Header, Property};
use crate::data::{Lists, Values, parallel};
use crate::io::error::{counted, quoted};
use crate::io::shared::binary::Scalar;
use crate::io::shared::lines;
use crate::io::shared::points::{self, Column, Content};
use crate::io::{ErrorKind, Source};
use crate::with_numbers;

/// The columns of each element.
pub fn read(source: &Source, header: &Header) -> Result<Vec<Vec<Column<'static>>>, ErrorKind> {
    let text = source.bytes();
    let rows = |block: &Range<usize>| {
        lines::within(text, block.clone()).filter(|(_, line)| !line.is_empty())
    };
    let blocks = lines::blocks(text, header.end);
    let counts: Vec<usize> = parallel::map(&blocks, |block| rows(block).count());
    let shares = share_out(&counts, header, source)?;

    let parse_block = |(block, shares): (&Range<usize>, &Vec<(usize, usize)>)| {
        let mut rows = rows(block);
        let mut parts = Vec::new();
        for &(element, count) in shares {
            let mut part = Part::new(&header.elements[element]);
            for (at, line) in rows.by_ref().take(count) {
                part.push(line)
                    .map_err(|cause| lines::place(text, at).error(cause))?;
            }
            parts.push((element, part));
        }
        source.progress.advance(block.len() as u64)?;
        Ok(parts)
    };
    let parsed: Vec<Result<_, ErrorKind>> = parallel::map(blocks.iter().zip(&shares), parse_block);

    let mut elements: Vec<_> = header.elements.iter().map(Part::new).collect();
    for parts in parsed {
        for (element, part) in parts? {
            elements[element].append(part);
        }
    }
    Ok(elements
        .into_iter()
        .map(|part| part.into_columns(source))
        .collect())
}

/// For each block of `counts` rows, the elements in it and how many rows of each.
fn share_out(
    counts: &[usize],
    header: &Header,
    source: &Source,
) -> Result<Vec<Vec<(usize, usize)>>, ErrorKind> {
    let mut free = counts.to_vec();
    let mut shares = vec![Vec::new(); counts.len()];
    let mut block = 0;
    for (index, element) in header
        .elements
        .iter()
        .enumerate()
        .filter(|(_, element)| !element.properties.is_empty())
    {
        let mut placed = 0;
        while placed < element.count {
            let free = free
                .get_mut(block)
                .ok_or_else(|| cut_short(element, placed))?;
            let count = (element.count - placed).min(*free);
            shares[block].push((index, count));
            (placed, *free) = (placed + count, *free - count);
            block += usize::from(*free == 0);
        }
    }
    if let surplus @ 1.. = free.iter().sum() {
        let surplus = counted(surplus, "line");
        source.progress.note(format!(
            "Ignored {surplus} after the last row that the header declares."
        ));
    }
    Ok(shares)
}

/// A run of one element's rows.
struct Part<'a> {
    element: &'a Element,
    columns: Vec<Growing>,
    /// Whether a coordinate declared `float` was written with more digits than that type keeps.
    outgrew_f32: bool,
}

struct Growing {
    items: Values,
    /// Each row's length, for a list.
    lengths: Vec<usize>,
    /// A `float` coordinate, which is held as `f64` until all of its digits have been seen.
    is_read_as_f64: bool,
}

impl<'a> Part<'a> {
    fn new(element: &'a Element) -> Self {
        let column = |property: &Property| {
            let is_read_as_f64 = property.scalar == Scalar::F32
                && property.length.is_none()
                && points::is_axis(&property.name);
            let scalar = if is_read_as_f64 {
                Scalar::F64
            } else {
                property.scalar
            };
            Growing {
                items: scalar.no_values(),
                lengths: Vec::new(),
                is_read_as_f64,
            }
        };
        Self {
            element,
            columns: element.properties.iter().map(column).collect(),
            outgrew_f32: false,
        }
    }

    fn push(&mut self, line: &[u8]) -> Result<(), String> {
        let element = &self.element.name;
        let mut words = line
            .split(u8::is_ascii_whitespace)
            .filter(|word| !word.is_empty());
        for (Property { name, length, .. }, column) in
            self.element.properties.iter().zip(&mut self.columns)
        {
            let mut next = || {
                words
                    .next()
                    .ok_or_else(|| format!("this {element} ends before its {name}"))
            };
            let unfit = |word: &[u8], wanted: &str| {
                format!(
                    "{name} must be {wanted}, but is {}",
                    quoted(&String::from_utf8_lossy(word))
                )
            };
            let mut count = 1;
            if length.is_some() {
                let word = next()?;
                count = u32::parse(word)
                    .ok_or_else(|| unfit(word, "a list that starts with its length"))?
                    as usize;
                column.lengths.push(count);
            }
            for _ in 0..count {
                let word = next()?;
                let parsed = with_numbers!(&mut column.items, items => Word::parse(word).map(|n| items.push(n)), _ => None);
                parsed.ok_or_else(|| {
                    unfit(
                        word,
                        &format!("a number that fits {}", column.items.type_name()),
                    )
                })?;
                if column.is_read_as_f64 && !self.outgrew_f32 {
                    self.outgrew_f32 =
                        !f32_keeps(word, column.items.number(column.items.len() - 1));
                }
            }
        }
        words.next().map_or(Ok(()), |_| {
            Err(format!(
                "this {element} has more values than the header declares"
            ))
        })
    }

    fn append(&mut self, other: Self) {
        self.outgrew_f32 |= other.outgrew_f32;
        for (column, other) in self.columns.iter_mut().zip(other.columns) {
            column.lengths.extend(other.lengths);
            column.items.extend_numbers(&other.items);
        }
    }

    fn into_columns(self, source: &Source) -> Vec<Column<'static>> {
        if self.outgrew_f32 {
            source.progress.note(
                "Kept the coordinates in 64 bits: they have more digits than their declared float.",
            );
        }
        let finish = |(property, column): (&Property, Growing)| {
            let values = match column.items {
                Values::F64(values) if column.is_read_as_f64 && !self.outgrew_f32 => {
                    Values::F32(parallel::collect(values.len(), |row| values[row] as f32))
                }
                items if property.length.is_some() => {
                    let mut offsets = vec![0];
                    column
                        .lengths
                        .iter()
                        .for_each(|length| offsets.push(offsets[offsets.len() - 1] + length));
                    Values::List(Box::new(Lists { offsets, items }))
                }
                items => items,
            };
            Column {
                name: property.name.clone(),
                content: Content::Decoded(values),
            }
        };
        self.element
            .properties
            .iter()
            .zip(self.columns)
            .map(finish)
            .collect()
    }
}

/// Whether the nearest `f32` agrees with `word` to within one unit of its last digit. It always
/// does if the word was printed from an `f32`, and seldom does for a survey coordinate.
fn f32_keeps(word: &[u8], value: f64) -> bool {
    // Any six digits survive the round trip.
    if word.len() <= 7 || !value.is_finite() {
        return true;
    }
    let mantissa = word
        .iter()
        .take_while(|byte| !byte.eq_ignore_ascii_case(&b'e'));
    let digits = mantissa.filter(|byte| byte.is_ascii_digit()).take(18);
    let units = digits.fold(0, |units: u64, digit| units * 10 + u64::from(digit - b'0'));
    (f64::from(value as f32) - value).abs() * units as f64 <= value.abs()
}

trait Word: Sized {
    fn parse(word: &[u8]) -> Option<Self>;
}

macro_rules! float_words {
    ($($type:ty),+) => {$(
        impl Word for $type {
            #[inline]
            fn parse(word: &[u8]) -> Option<Self> {
                // Microsoft's C library spells NaN as "-nan(ind)" or "1.#QNAN".
                let is_nan = || word.ends_with(b"nan(ind)") || word.ends_with(b"#QNAN") || word.ends_with(b"#IND");
                fast_float2::parse(word).ok().or_else(|| is_nan().then_some(Self::NAN))
            }
        }
    )+};
}
float_words!(f32, f64);

macro_rules! integer_words {
    ($($type:ty),+) => {$(
        impl Word for $type {
            #[inline]
            fn parse(word: &[u8]) -> Option<Self> {
                whole_number(word)?.try_into().ok()
            }
        }
    )+};
}
integer_words!(i8, u8, i16, u16, i32, u32, i64, u64);

/// Also takes "255.0" and "2.55e2", as `numpy.savetxt` writes every column.
#[inline]
fn whole_number(word: &[u8]) -> Option<i128> {
    if word.len() <= 18 && word.iter().all(u8::is_ascii_digit) {
        return Some(
            word.iter()
                .fold(0, |number: u64, digit| {
                    number * 10 + u64::from(digit - b'0')
                })
                .into(),
        );
    }
    let exact = str::from_utf8(word).ok()?.parse().ok();
    exact.or_else(|| {
        f64::parse(word)
            .filter(|number| number.fract() == 0.0)
            .map(|number| number as i128)
    })
}
