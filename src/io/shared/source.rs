//! The one place where bytes come in.
//!
//! A file is copied, by all threads at once, and never mapped: a mapped file that another program
//! cuts short kills the process that reads it.

use std::borrow::Cow;
use std::fs::File;
use std::io::{self, Read};
use std::marker::PhantomData;
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use flate2::bufread::MultiGzDecoder;

use crate::data::{Float, Matrix, Progress};
use crate::io::{Encoding, ErrorKind, ReadOptions};

const GZIP_SIGNATURE: &[u8] = b"\x1f\x8b\x08";
/// Text of numbers unpacks to about 3 times its size, and XML to about 20 times. A small file may
/// exceed the ratio.
const MAX_UNPACKED_RATIO: u64 = 200;
const ALWAYS_UNPACKED: u64 = 256 << 20;
const MAX_UNPACKED: u64 = 64 << 30;
/// Bytes between two looks at the progress.
const CHUNK: usize = 4 << 20;

/// A file's content, with all that a reader needs beside it.
pub struct Source<'a> {
    content: Arc<Vec<u8>>,
    /// The file's, in lower case and without `.gz`.
    pub name: String,
    /// In lower case. Of a gzipped file, the one before `.gz`. Under a chosen format, one of that
    /// format's.
    pub extension: Option<String>,
    /// The content is only the start of a file.
    pub is_excerpt: bool,
    pub options: &'a ReadOptions,
    /// Counts in bytes.
    pub progress: &'a Progress,
}

impl<'a> Source<'a> {
    pub fn open(
        path: &Path,
        options: &'a ReadOptions,
        progress: &'a Progress,
    ) -> Result<Self, ErrorKind> {
        if path.is_dir() {
            return Err(ErrorKind::invalid("this is a folder, not a file"));
        }
        let mut content = load(File::open(path)?, progress)?;
        // Bare numbers can start with any bytes, so the signature counts only where the name allows
        // it.
        if content.starts_with(GZIP_SIGNATURE)
            && extension_of(path).is_none_or(|extension| extension == "gz")
        {
            content = unpack(&content, progress)?;
        }
        if content.is_empty() {
            return Err(ErrorKind::invalid("the file is empty"));
        }
        if content.starts_with(b"version https://git-lfs") {
            return Err(ErrorKind::invalid(
                "this is a Git LFS pointer, not the data. Fetch the file with `git lfs pull`",
            ));
        }
        progress.begin("Reading", content.len() as u64);
        let extension = extension_under(options, content_extension(path));
        let name = path
            .file_name()
            .unwrap_or_default()
            .to_string_lossy()
            .to_lowercase();
        let name = name.trim_end_matches(".gz").to_owned();
        Ok(Self {
            content: content.into(),
            name,
            extension,
            is_excerpt: false,
            options,
            progress,
        })
    }

    pub fn excerpt(
        content: Vec<u8>,
        extension: Option<String>,
        options: &'a ReadOptions,
        progress: &'a Progress,
    ) -> Self {
        Self {
            content: content.into(),
            name: String::new(),
            extension: extension_under(options, extension),
            is_excerpt: true,
            options,
            progress,
        }
    }

    pub fn bytes(&self) -> &[u8] {
        &self.content
    }

    /// A matrix that reads `bytes` where they lie, if they are aligned and nearly all of the content,
    /// which it keeps in memory.
    pub fn lend<T: Float>(&self, bytes: &[u8], dim: usize) -> Option<Matrix> {
        let start = bytes
            .as_ptr()
            .addr()
            .checked_sub(self.content.as_ptr().addr())?;
        let range = start..start + bytes.len();
        bytemuck::try_cast_slice::<u8, T>(self.content.get(range.clone())?).ok()?;
        let floats = Floats::<T> {
            content: Arc::clone(&self.content),
            range,
            precision: PhantomData,
        };
        let rest = self.content.capacity() - bytes.len();
        (rest < bytes.len() / 16).then(|| Matrix::borrowing(floats, dim))
    }

    pub fn has_extension(&self, extensions: &[&str]) -> bool {
        self.extension
            .as_deref()
            .is_some_and(|extension| extensions.contains(&extension))
    }

    /// An excerpt has been decoded already.
    pub fn encoding(&self) -> Encoding {
        self.options
            .encoding
            .filter(|_| !self.is_excerpt)
            .unwrap_or(Encoding::UTF_8)
    }

    pub fn text(&self) -> Result<Cow<'_, str>, ErrorKind> {
        self.encoding().decode(self.bytes())
    }

    /// Whether it starts with control characters that no text has. DOS ended its text with Ctrl+Z.
    pub fn is_binary(&self) -> bool {
        self.start()
            .contains(|c: char| c.is_ascii_control() && !c.is_whitespace() && c != '\x1a')
    }

    /// The first few lines, for telling formats apart.
    pub fn start(&self) -> Cow<'_, str> {
        self.encoding()
            .decode_lossy(&self.content[..self.content.len().min(4096)])
    }
}

/// A part of a file's content, as floats.
struct Floats<T> {
    content: Arc<Vec<u8>>,
    range: Range<usize>,
    precision: PhantomData<T>,
}

impl<T: Float> AsRef<[T]> for Floats<T> {
    fn as_ref(&self) -> &[T] {
        bytemuck::cast_slice(&self.content[self.range.clone()])
    }
}

/// Formats that share a reader tell it apart by their extensions, so a chosen format lends the file
/// its own.
fn extension_under(options: &ReadOptions, own: Option<String>) -> Option<String> {
    let Some(format) = options.format else {
        return own;
    };
    let fitting = own.filter(|own| format.extensions.contains(&own.as_str()));
    fitting.or_else(|| format.extensions.first().map(|&first| first.to_owned()))
}

fn load(mut file: File, progress: &Progress) -> Result<Vec<u8>, ErrorKind> {
    let size = file.metadata()?.len();
    progress.begin("Loading", size);
    let mut bytes = Vec::new();
    if bytes.try_reserve_exact(size as usize).is_err() {
        return Err(ErrorKind::invalid(format!(
            "its {} MiB do not fit in memory",
            size >> 20
        )));
    }
    #[cfg(unix)]
    if size > CHUNK as u64 {
        use std::os::unix::fs::FileExt;

        use crate::data::{memory, parallel};
        drop(bytes);
        let mut bytes = memory::zeroed(size as usize);
        parallel::try_for_each(bytes.chunks_mut(CHUNK).enumerate(), |(index, chunk)| {
            file.read_exact_at(chunk, (index * CHUNK) as u64)
                .map_err(|error| match error.kind() {
                    io::ErrorKind::UnexpectedEof => {
                        ErrorKind::invalid("the file was cut short while it was being read")
                    }
                    _ => error.into(),
                })?;
            Ok::<_, ErrorKind>(progress.advance(chunk.len() as u64)?)
        })?;
        return Ok(bytes);
    }
    file.read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The most that a compressed file of this size may unpack to.
pub fn unpacked_limit(packed: usize) -> u64 {
    (packed as u64 * MAX_UNPACKED_RATIO).clamp(ALWAYS_UNPACKED, MAX_UNPACKED)
}

fn unpack(packed: &[u8], progress: &Progress) -> Result<Vec<u8>, ErrorKind> {
    let limit = unpacked_limit(packed.len());
    progress.begin("Unpacking", packed.len() as u64);
    let mut decoder = MultiGzDecoder::new(packed);
    let mut bytes = Vec::new();
    loop {
        let left = decoder.get_ref().len();
        match decoder.by_ref().take(CHUNK as u64).read_to_end(&mut bytes) {
            Ok(0) => return Ok(bytes),
            Ok(_) if bytes.len() as u64 > limit => {
                let limit = limit >> 20;
                return Err(ErrorKind::invalid(format!(
                    "it unpacks to more than {limit} MiB, the limit for its size. Unpack it first"
                )));
            }
            Ok(_) => progress.advance((left - decoder.get_ref().len()) as u64)?,
            Err(error) if error.kind() == io::ErrorKind::OutOfMemory => return Err(error.into()),
            Err(error) => {
                return Err(ErrorKind::invalid(format!(
                    "its gzip data is damaged or cut short: {error}"
                )));
            }
        }
    }
}

/// The extension that tells what a file holds: `csv` for both `a.csv` and `a.csv.gz`.
pub fn content_extension(path: &Path) -> Option<String> {
    match extension_of(path) {
        Some(extension) if extension == "gz" => extension_of(Path::new(path.file_stem()?)),
        extension => extension,
    }
}

pub fn extension_of(path: &Path) -> Option<String> {
    path.extension()
        .map(|extension| extension.to_string_lossy().to_lowercase())
}
