//! LZF: runs of literal bytes, and references to earlier output.

/// Three bytes of a reference give at most 264.
const GREATEST_RATIO: usize = 88;

/// The `size` bytes that `input` stands for, unless it is corrupt.
pub fn decompress(mut input: &[u8], size: usize) -> Option<Vec<u8>> {
    if size > input.len() * GREATEST_RATIO {
        return None;
    }
    let mut output = Vec::with_capacity(size);
    while let Some(&control) = input.split_off_first().filter(|_| output.len() <= size) {
        let kind = usize::from(control >> 5);
        let low = usize::from(control & 31);
        if kind == 0 {
            output.extend_from_slice(input.split_off(..=low)?);
            continue;
        }
        let more = if kind == 7 {
            *input.split_off_first()?
        } else {
            0
        };
        let end = output.len() + kind + usize::from(more) + 2;
        let start = output
            .len()
            .checked_sub((low << 8) + usize::from(*input.split_off_first()?) + 1)?;
        // A reference may reach into its own output, which then repeats.
        while output.len() < end {
            output.extend_from_within(start..output.len().min(start + end - output.len()));
        }
    }
    (output.len() == size).then_some(output)
}
