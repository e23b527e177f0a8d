//! Keeps corrupt chunks from exhausting memory or the stack, neither of which can be caught afterwards.
//!
//! The `laz` crate's decoders of GPS time call themselves when told to switch to another sequence of times. A run of
//! 0xFF bytes, as erased flash memory has, tells them so without end.

use std::io::{self, Cursor, Read, Seek, SeekFrom};

use laz::{LazItemType, LazVlr};

/// Sound data switches once for a point, and stays within a few kilobytes.
const DEEPEST_STACK: usize = 1 << 18;
const POINT_LAYERS: usize = 9;
const TIME_LAYER: usize = 8;

/// Bytes that are refused to a caller far down the stack. This stops a decoder that reads as it goes.
pub struct Shallow<'a> {
    bytes: Cursor<&'a [u8]>,
    top: usize,
}

impl<'a> Shallow<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes: Cursor::new(bytes), top: stack_address() }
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

/// A layered decoder copies its layers first. Each must lie within the chunk, and that of times must have no such run.
pub fn check_layers(chunk: &[u8], record_length: usize, vlr: &LazVlr) -> Option<()> {
    let layers = vlr.items().iter().map(|item| match item.item_type() {
        LazItemType::Point14 => POINT_LAYERS,
        LazItemType::RGBNIR14 => 2,
        LazItemType::Byte14(count) => count.into(),
        _ => 1,
    });
    // A plain record and the number of points come first.
    let (sizes, mut rest) = chunk.get(record_length + 4..)?.split_at_checked(layers.sum::<usize>() * 4)?;
    sizes.as_chunks().0.iter().enumerate().try_for_each(|(index, &size)| {
        let layer = rest.split_off(..u32::from_le_bytes(size) as usize)?;
        (index != TIME_LAYER || memchr::memmem::find(layer, &[0xff; 8]).is_none()).then_some(())
    })
}
