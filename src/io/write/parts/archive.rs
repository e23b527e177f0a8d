//! NPZ holds one array after another, so each waits in a scratch file until all of its rows are there.

use std::collections::HashMap;
use std::fs::File;
use std::io::{BufWriter, Read, Seek, Write};

use super::Part;
use crate::data::{Dataset, MAX_ROWS, Matrix, Progress, Values};
use crate::io::ErrorKind;
use crate::io::formats::npz::{self, Npz, keys};
use crate::io::shared::binary::Packed;
use crate::io::write::Draft;
use crate::with_rows;

const PIECE: u64 = 1 << 20;

struct Array {
    name: String,
    dtype: String,
    /// Of a row, if the array has two dimensions.
    width: Option<u64>,
    bytes: u64,
    file: File,
}

pub struct Archive {
    source_rows: u64,
    arrays: Vec<Array>,
    /// For each attribute of lists, how many items it has had.
    item_counts: HashMap<String, usize>,
    /// The header of a cloud, unless only a tool's arrays are written.
    header: Option<Dataset>,
}

impl Archive {
    pub fn new(source_rows: u64) -> Self {
        Self {
            source_rows,
            arrays: Vec::new(),
            item_counts: HashMap::new(),
            header: None,
        }
    }

    pub fn push(
        &mut self,
        part: &Part,
        draft: &Draft,
        progress: &Progress,
    ) -> Result<(), ErrorKind> {
        let mut place = 0;
        let mut append = |name: String, dtype: String, width: Option<u64>, bytes: &[u8]| {
            if place == self.arrays.len() {
                let file = draft.scratch()?;
                self.arrays.push(Array {
                    name,
                    dtype,
                    width,
                    bytes: 0,
                    file,
                });
            }
            place += 1;
            self.arrays[place - 1].bytes += bytes.len() as u64;
            self.arrays[place - 1].file.write_all(bytes)
        };
        for array in &part.arrays {
            let (dtype, bytes) = numbers(array.key, &array.columns[0].values)?;
            let dtype = if array.is_mask {
                "b1".to_owned()
            } else {
                dtype
            };
            append(array.key.to_owned(), dtype, None, bytes)?;
        }
        let Some(positions) = part
            .cloud
            .positions
            .as_deref()
            .filter(|_| part.arrays.is_empty())
        else {
            return Ok(());
        };
        let dtype = if let Matrix::F32(_) = positions {
            "f4"
        } else {
            "f8"
        };
        let bytes = with_rows!(positions, rows => bytemuck::cast_slice(rows.values()));
        append(keys::POSITIONS.to_owned(), dtype.to_owned(), Some(3), bytes)?;
        let indices = part.rows.as_ref().map(|rows| -> Values {
            if self.source_rows > MAX_ROWS as u64 {
                Vec::from_iter(rows.iter().map(|&row| row as i64)).into()
            } else {
                Vec::from_iter(rows.iter().map(|&row| row as i32)).into()
            }
        });
        let attributes = part.cloud.attributes.iter();
        let attributes = attributes.map(|it| (it.name.as_str(), &*it.values));
        let mut names = npz::array_names(progress);
        for (name, values) in indices.iter().map(|it| ("indices", it)).chain(attributes) {
            let (name, mut items) = (names.claim(name), values);
            if let Values::List(lists) = values {
                let earlier = self.item_counts.entry(name.clone()).or_default();
                let offsets = &lists.offsets[usize::from(self.header.is_some())..];
                let offsets = Vec::from_iter(offsets.iter().map(|it| (*earlier + it) as i64));
                let key = format!("{name}{}", keys::OFFSETS);
                append(key, "i8".to_owned(), None, bytemuck::cast_slice(&offsets))?;
                *earlier += lists.items.len();
                items = &lists.items;
            }
            let (dtype, bytes) = numbers(&name, items)?;
            append(name, dtype, None, bytes)?;
        }
        self.header.get_or_insert_with(|| part.cloud.select(&[]));
        Ok(())
    }

    pub fn finish(self, file: &mut BufWriter<File>, progress: &Progress) -> Result<(), ErrorKind> {
        progress.begin("Joining the arrays", self.arrays.len() as u64);
        let mut npz = Npz::new(file, progress);
        for mut array in self.arrays {
            let size: u64 = array.dtype[1..].parse().expect("a type ends in its size");
            let rows = array.bytes / size / array.width.unwrap_or(1);
            let shape = Vec::from_iter([rows].into_iter().chain(array.width));
            npz.begin(&array.name, &array.dtype, &shape)?;
            array.file.rewind()?;
            let mut piece = Vec::new();
            while (&array.file).take(PIECE).read_to_end(&mut piece)? > 0 {
                npz.extend(&piece)?;
                piece.clear();
            }
            progress.advance(1)?;
        }
        if let Some(header) = &self.header {
            npz::write_comments(&mut npz, header, progress)?;
        }
        npz.finish().map(drop)
    }
}

/// A column's type, such as `u2`, and its bytes.
fn numbers<'a>(name: &str, values: &'a Values) -> Result<(String, &'a [u8]), ErrorKind> {
    let numbers = Packed::view(values).ok_or_else(|| {
        ErrorKind::invalid(format!(
            "{name} holds text, which cannot be streamed into NPZ. Write another format"
        ))
    })?;
    let dtype = format!("{}{}", &values.type_name()[..1], numbers.scalar.size());
    Ok((dtype, numbers.bytes))
}
