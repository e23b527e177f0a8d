//! The compiler's output on disk. Each file ends in a checksum, since the driver would run damaged
//! code.

use std::path::{Path, PathBuf};

use crate::compute::Result;
use crate::data::cache;

pub fn folder() -> Option<PathBuf> {
    cache::folder("kernels")
}

/// The bytes stored under `key`. If they are missing or damaged, they are made and stored.
pub fn get_or_make(
    folder: Option<&Path>,
    key: u64,
    make: impl FnOnce() -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let Some(folder) = folder else { return make() };
    if let Some(bytes) = cache::read(folder, key) {
        return Ok(bytes);
    }
    let bytes = make()?;
    // A cache that cannot be written only costs the next start a compile.
    _ = cache::write(folder, key, &bytes);
    Ok(bytes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_damaged_file_is_made_again_and_a_sound_one_is_not() {
        let temporary = tempfile::tempdir().unwrap();
        let folder = Some(temporary.path());
        let code = b"machine code".to_vec();
        get_or_make(folder, 7, || Ok(code.clone())).unwrap();
        let path = temporary
            .path()
            .read_dir()
            .unwrap()
            .next()
            .unwrap()
            .unwrap()
            .path();
        let sound = std::fs::read(&path).unwrap();

        let cut = (0..sound.len()).map(|len| sound[..len].to_vec());
        let zeroed = (0..=sound.len()).map(|len| vec![0; len]);
        let changed = (0..sound.len()).map(|place| {
            let mut bytes = sound.clone();
            bytes[place] ^= 1;
            bytes
        });
        for damaged in cut.chain(zeroed).chain(changed) {
            std::fs::write(&path, damaged).unwrap();
            assert_eq!(get_or_make(folder, 7, || Ok(code.clone())).unwrap(), code);
            assert_eq!(
                get_or_make(folder, 7, || panic!("the file was just mended")).unwrap(),
                code
            );
        }
    }
}
