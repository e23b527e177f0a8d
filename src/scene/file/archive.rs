//! The members of a scene file. They are stored unpacked, so none can need more memory than the
//! file is long.

use std::fs::File;
use std::io::{self, Cursor, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;

use bytemuck::Pod;
use zip::{CompressionMethod, ZipArchive};

use super::{check, damaged};
use crate::data::{Matrix, Progress, Values, memory};
use crate::io::Npz;
use crate::scene::error::JobError;

const MANIFEST: &str = "scene.json";
/// Bytes between two looks at the cancel flag.
const PIECE: usize = 1 << 22;

/// A type of an array's items.
pub trait Number: Pod {
    /// NumPy's code for it.
    const CODE: &str;
}

macro_rules! numbers {
    ($($type:ty => $code:literal),+) => {
        $(impl Number for $type {
            const CODE: &str = $code;
        })+

        impl Reader {
            /// An array of whichever type it has.
            pub fn values(&mut self, name: &str) -> Result<Values, JobError> {
                let code = self.open(name)?.0;
                match code.as_str() {
                    $($code => Ok(self.array::<$type>(name)?.into()),)+
                    other => Err(damaged(format!("{name} has the unknown type {other}"))),
                }
            }
        }
    };
}
numbers!(i8 => "i1", u8 => "u1", i16 => "i2", u16 => "u2", i32 => "i4", u32 => "u4", i64 => "i8", u64 => "u8", f32 => "f4", f64 => "f8");

/// A file or a buffer.
pub trait Sink: Write + Seek + Send {}

impl<T: Write + Seek + Send> Sink for T {}

/// What an archive is read from.
#[derive(Clone)]
enum Store {
    File(Arc<File>),
    Memory(Cursor<Bytes>),
}

#[derive(Clone)]
struct Bytes(Arc<dyn AsRef<[u8]> + Send + Sync>);

impl AsRef<[u8]> for Bytes {
    fn as_ref(&self) -> &[u8] {
        (*self.0).as_ref()
    }
}

impl Read for Store {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        match self {
            Self::File(file) => file.read(buffer),
            Self::Memory(bytes) => bytes.read(buffer),
        }
    }
}

impl Seek for Store {
    fn seek(&mut self, place: SeekFrom) -> io::Result<u64> {
        match self {
            Self::File(file) => file.seek(place),
            Self::Memory(bytes) => bytes.seek(place),
        }
    }
}

/// Each of its methods returns the name of the array that it wrote.
pub struct Writer<'a> {
    npz: Npz<&'a mut dyn Sink>,
    count: usize,
}

impl<'a> Writer<'a> {
    pub fn new(file: &'a mut dyn Sink, progress: &Progress) -> Self {
        Self {
            npz: Npz::new(file, progress),
            count: 0,
        }
    }

    pub fn array<T: Number>(&mut self, items: &[T]) -> Result<String, JobError> {
        let name = self.next_name();
        self.npz.begin(&name, T::CODE, &[items.len() as u64])?;
        self.npz.extend(items)?;
        Ok(name)
    }

    pub fn matrix(&mut self, matrix: &Matrix) -> Result<String, JobError> {
        let name = self.next_name();
        self.npz
            .matrix(&name, matrix, &[matrix.len() as u64, matrix.dim() as u64])?;
        Ok(name)
    }

    pub fn finish(mut self, manifest: &[u8]) -> Result<(), JobError> {
        self.npz.start(MANIFEST)?;
        self.npz.extend(manifest)?;
        Ok(self.npz.finish().map(drop)?)
    }

    fn next_name(&mut self) -> String {
        self.count += 1;
        format!("array_{}", self.count)
    }
}

/// It holds the file open, so a scene that waits for a source to be found reads on in the same one.
#[derive(Clone)]
pub struct Reader {
    zip: ZipArchive<Store>,
    /// What is left of the file's length. Members that overlap, or are named twice, could exceed it
    /// without bound.
    unread: u64,
    pub progress: Progress,
}

impl Reader {
    pub fn new(path: &Path, progress: &Progress) -> Result<Self, JobError> {
        let file = File::open(path).map_err(|cause| format!("{}: {cause}", path.display()))?;
        let unread = file.metadata()?.len();
        Self::of(Store::File(Arc::new(file)), unread, progress)
    }

    pub fn in_memory(
        bytes: impl AsRef<[u8]> + Send + Sync + 'static,
        progress: &Progress,
    ) -> Result<Self, JobError> {
        let unread = bytes.as_ref().len() as u64;
        let store = Store::Memory(Cursor::new(Bytes(Arc::new(bytes))));
        Self::of(store, unread, progress)
    }

    fn of(store: Store, unread: u64, progress: &Progress) -> Result<Self, JobError> {
        Ok(Self {
            zip: ZipArchive::new(store).map_err(damaged)?,
            unread,
            progress: progress.clone(),
        })
    }

    pub fn manifest(&mut self) -> Result<Vec<u8>, JobError> {
        self.zip
            .index_for_name(MANIFEST)
            .ok_or("This is not a Nearwalk scene.")?;
        let mut text = Vec::new();
        let unread = self.unread;
        self.zip
            .by_name(MANIFEST)
            .map_err(damaged)?
            .take(unread)
            .read_to_end(&mut text)
            .map_err(damaged)?;
        Ok(text)
    }

    pub fn array<T: Number>(&mut self, name: &str) -> Result<Vec<T>, JobError> {
        let unread = self.unread;
        let progress = self.progress.clone();
        let (code, bytes, mut body) = self.open(name)?;
        check(
            code == T::CODE && bytes <= unread,
            &format!("{name} is not the array that it should be"),
        )?;
        let mut items = memory::zeroed::<T>(bytes as usize / size_of::<T>());
        for piece in bytemuck::cast_slice_mut::<T, u8>(&mut items).chunks_mut(PIECE) {
            progress.check()?;
            body.read_exact(piece).map_err(damaged)?;
        }
        // The checksum is compared on reading past the end.
        check(
            body.read(&mut [0]).map_err(damaged)? == 0,
            &format!("{name} is too long"),
        )?;
        drop(body);
        self.unread -= bytes;
        Ok(items)
    }

    /// An array's type code, the size of its items in bytes, and a reader at the first of them.
    fn open(&mut self, name: &str) -> Result<(String, u64, impl Read), JobError> {
        let mut member = self.zip.by_name(&format!("{name}.npy")).map_err(damaged)?;
        check(
            member.compression() == CompressionMethod::Stored,
            "an array is compressed",
        )?;
        let mut start = [0; 10];
        member.read_exact(&mut start).map_err(damaged)?;
        let mut header = vec![0; u16::from_le_bytes([start[8], start[9]]).into()];
        member.read_exact(&mut header).map_err(damaged)?;
        // It starts as `{'descr': '<f4'` does.
        let code = String::from_utf8_lossy(&header)
            .split('\'')
            .nth(3)
            .unwrap_or_default()
            .replace(['<', '|'], "");
        Ok((
            code,
            member
                .size()
                .saturating_sub((start.len() + header.len()) as u64),
            member,
        ))
    }
}
