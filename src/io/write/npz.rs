//! NumPy's `.npz`: a zip archive of arrays, stored uncompressed, so that writing is a copy and a checksum.

use std::io::{Result, Seek, Write};

use bytemuck::Pod;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use crate::io::npy::SIGNATURE;

pub struct Npz<W: Write + Seek>(ZipWriter<W>);

impl<W: Write + Seek> Npz<W> {
    pub fn new(file: W) -> Self {
        Self(ZipWriter::new(file))
    }

    /// Starts an array of a type such as `i4`. Its values follow through [`Self::extend`], row by row.
    pub fn begin(&mut self, name: &str, dtype: &str, shape: &[u64]) -> Result<()> {
        // Zip64 throughout, as NumPy writes it, so that no array is too large.
        let options = SimpleFileOptions::default().compression_method(CompressionMethod::Stored).large_file(true);
        self.0.start_file(format!("{name}.npy"), options)?;

        let order = if cfg!(target_endian = "big") { '>' } else { '<' };
        let shape: String = shape.iter().map(|extent| format!("{extent},")).collect();
        let header = format!("{{'descr': '{order}{dtype}', 'fortran_order': False, 'shape': ({shape})}}");
        // The values start at a multiple of 64 bytes, after the signature, version, length, header and a line break.
        let before = SIGNATURE.len() + 4;
        let length = (before + header.len() + 1).next_multiple_of(64) - before;
        self.0.write_all(&[SIGNATURE, &[1, 0], &(length as u16).to_le_bytes()].concat())?;
        self.0.write_all(format!("{header:0$}\n", length - 1).as_bytes())
    }

    pub fn extend<T: Pod>(&mut self, values: &[T]) -> Result<()> {
        self.0.write_all(bytemuck::cast_slice(values))
    }

    /// Like [`Self::extend`], for values that are made on the way.
    pub fn extend_from<T: Pod>(&mut self, mut values: impl Iterator<Item = T>) -> Result<()> {
        loop {
            let batch: Vec<T> = values.by_ref().take(1 << 16).collect();
            if batch.is_empty() {
                return Ok(());
            }
            self.extend(&batch)?;
        }
    }

    /// Where the current array's bytes go.
    pub fn raw(&mut self) -> &mut impl Write {
        &mut self.0
    }

    pub fn finish(self) -> Result<W> {
        Ok(self.0.finish()?)
    }
}
