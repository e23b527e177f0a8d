//! Binary bodies. Rows of one size are viewed where they lie. Rows with lists must be walked in
//! order, which only sorts their bytes by property; decoding is in bulk either way.

use ply_rs::ply::Encoding;

use super::header::{Element, Header};
use crate::data::{Lists, Progress, Values};
use crate::io::error::counted;
use crate::io::shared::binary::Packed;
use crate::io::shared::points::{Column, Content};
use crate::io::{ErrorKind, Place, Source};

const ROWS_BETWEEN_CHECKS: usize = 1 << 16;

/// The columns of each element.
pub fn read<'a>(source: &'a Source, header: &Header) -> Result<Vec<Vec<Column<'a>>>, ErrorKind> {
    let mut body = Body {
        rest: &source.bytes()[header.end..],
        big_endian: header.encoding == Encoding::BinaryBigEndian,
    };
    let read_element = |element: &Element| {
        let has_lists = element
            .properties
            .iter()
            .any(|property| property.length.is_some());
        let contents = if has_lists {
            body.gather(element, source.progress)?
        } else {
            body.view(element, element.count)?
        };
        Ok(named(element, contents))
    };
    let elements = header
        .elements
        .iter()
        .map(read_element)
        .collect::<Result<_, ErrorKind>>()?;
    if !body.rest.trim_ascii().is_empty() {
        let surplus = counted(body.rest.len(), "byte");
        source.progress.note(format!(
            "Ignored {surplus} after the last row that the header declares."
        ));
    }
    Ok(elements)
}

/// The columns of `count` rows of an element that has no lists.
pub fn rows<'a>(
    header: &Header,
    element: &Element,
    bytes: &'a [u8],
    count: usize,
) -> Result<Vec<Column<'a>>, ErrorKind> {
    let mut body = Body {
        rest: bytes,
        big_endian: header.encoding == Encoding::BinaryBigEndian,
    };
    Ok(named(element, body.view(element, count)?))
}

fn named<'a>(element: &Element, contents: Vec<Content<'a>>) -> Vec<Column<'a>> {
    let names = element.properties.iter().map(|it| it.name.clone());
    let column = |(name, content)| Column { name, content };
    names.zip(contents).map(column).collect()
}

struct Body<'a> {
    rest: &'a [u8],
    big_endian: bool,
}

impl<'a> Body<'a> {
    fn view(&mut self, element: &Element, len: usize) -> Result<Vec<Content<'a>>, ErrorKind> {
        let stride = element.least_row_size();
        let bytes = self
            .rest
            .split_off(..len * stride)
            .ok_or_else(|| cut_short(element, self.rest.len() / stride))?;
        let mut offset = 0;
        let columns = element.properties.iter().map(|property| {
            let column = Packed {
                bytes,
                len,
                stride,
                scalar: property.scalar,
                big_endian: self.big_endian,
            };
            offset += property.scalar.size();
            Content::Packed(column.shifted(offset - property.scalar.size()))
        });
        Ok(columns.collect())
    }

    fn gather(
        &mut self,
        element: &Element,
        progress: &Progress,
    ) -> Result<Vec<Content<'a>>, ErrorKind> {
        let mut gathered = vec![(Vec::new(), vec![0]); element.properties.len()];
        for row in 0..element.count {
            for (property, (bytes, offsets)) in element.properties.iter().zip(&mut gathered) {
                let mut take = |size: usize| {
                    self.rest
                        .split_off(..size)
                        .ok_or_else(|| cut_short(element, row))
                };
                let length = match property.length {
                    Some(scalar) => scalar.read(take(scalar.size())?, self.big_endian),
                    None => 1.0,
                };
                if length < 0.0 {
                    return Err(place(element, row)
                        .error(format!("the list {} has length {length}", property.name)));
                }
                bytes.extend_from_slice(take(
                    (length as usize).saturating_mul(property.scalar.size()),
                )?);
                if property.length.is_some() {
                    offsets.push(offsets[row] + length as usize);
                }
            }
            if row.is_multiple_of(ROWS_BETWEEN_CHECKS) {
                progress.check()?;
            }
        }
        let columns =
            element
                .properties
                .iter()
                .zip(gathered)
                .map(|(property, (bytes, offsets))| {
                    let items =
                        Packed::dense(&bytes, property.scalar, self.big_endian).decode(progress)?;
                    let is_list = property.length.is_some();
                    Ok(Content::Decoded(if is_list {
                        Values::List(Box::new(Lists { offsets, items }))
                    } else {
                        items
                    }))
                });
        columns.collect()
    }
}

fn place(element: &Element, row: usize) -> Place {
    Place::Row {
        table: element.name.clone(),
        row,
    }
}

pub fn cut_short(element: &Element, row: usize) -> ErrorKind {
    let cause = format!(
        "the file ends here, but its header declares {}. It may have been cut short",
        element.count
    );
    place(element, row).error(cause)
}
