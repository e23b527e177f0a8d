//! Keeps corrupt chunks from exhausting memory or the stack, neither of which can be caught
//! afterwards.
//!
//! The `laz` crate's decoders of GPS time call themselves when told to switch to another sequence
//! of times. A run of 0xFF bytes, as erased flash memory has, tells them so without end.

use std::io::{self, Cursor, Read, Seek, SeekFrom};
use std::thread;

use laz::{LazItemType, LazVlr};

/// Sound data switches once for a point, and stays within a few kilobytes.
const DEEPEST_STACK: usize = 1 << 18;
const POINT_LAYERS: usize = 9;
const TIME_LAYER: usize = 8;
/// Sound data has the shorter run in about one chunk of 50,000.
const DOUBTFUL_RUN: usize = 4;
const ERASED_RUN: usize = 8;
const DEEP_STACK: usize = 1 << 28;

/// Bytes that are refused to a caller far down the stack. This stops a decoder that reads as it
/// goes.
pub struct Shallow<'a> {
    bytes: Cursor<&'a [u8]>,
    top: usize,
}

impl<'a> Shallow<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self {
            bytes: Cursor::new(bytes),
            top: stack_address(),
        }
    }
}

#[inline]
fn stack_address() -> usize {
    let local = 0_u8;
    (&raw const local).addr()
}

impl Read for Shallow<'_> {
    #[inline]
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        if self.top.abs_diff(stack_address()) > DEEPEST_STACK {
            return Err(io::ErrorKind::InvalidData.into());
        }
        self.bytes.read(buffer)
    }
}

impl Seek for Shallow<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.bytes.seek(to)
    }
}

/// A layered decoder copies its layers first, so each must lie within the chunk. Gives the layer of
/// times.
pub fn check_layers<'a>(chunk: &'a [u8], record_length: usize, vlr: &LazVlr) -> Option<&'a [u8]> {
    let layers = vlr.items().iter().map(|item| match item.item_type() {
        LazItemType::Point14 => POINT_LAYERS,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(count) => count.into(),
        _ => 1,
    });
    // A plain record and the number of points come first.
    let (sizes, mut rest) = chunk
        .get(record_length + 4..)?
        .split_at_checked(layers.sum::<usize>() * 4)?;
    let layers = sizes
        .as_chunks()
        .0
        .iter()
        .map(|&size| rest.split_off(..u32::from_le_bytes(size) as usize));
    let layers: Vec<_> = layers.collect::<Option<_>>()?;
    Some(layers.get(TIME_LAYER).copied().unwrap_or_default())
}

/// Runs a layered decoder, which reads from its own copy of `times` and so cannot be stopped on its
/// way down. Gives `None` for a run of 0xFF that only damage explains. One that chance explains
/// gets a stack deep enough for it.
pub fn with_room<T: Send>(
    times: &[u8],
    decode: impl FnOnce() -> T + Send,
) -> io::Result<Option<T>> {
    let has_run =
        |length: usize| memchr::memmem::find(times, &[0xff; ERASED_RUN][..length]).is_some();
    if !has_run(DOUBTFUL_RUN) {
        return Ok(Some(decode()));
    }
    if has_run(ERASED_RUN) {
        return Ok(None);
    }
    thread::scope(|scope| {
        Ok(thread::Builder::new()
            .stack_size(DEEP_STACK)
            .spawn_scoped(scope, decode)?
            .join()
            .ok())
    })
}
