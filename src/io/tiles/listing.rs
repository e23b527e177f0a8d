//! Tells a folder's tiles from the rest of a delivery, by their names and sizes.

use std::path::{Path, PathBuf};

use super::{Tiles, label, listed, size_of_file};
use crate::data::Progress;
use crate::io::shared::source::content_extension;
use crate::io::{Error, ErrorKind, ReadOptions};

/// The extensions that only clouds have. A survey may mix them.
const SCANS: &[&str] = &[
    "las", "laz", "e57", "ptx", "pcd", "ply", "xyz", "xyzn", "xyzrgb", "pts",
];
/// The extensions that may be a survey's tiles, but are as often beside them.
const OTHERS: [&[&str]; 6] = [
    &["csv", "tsv"],
    &["txt"],
    &["asc"],
    &["npy", "npz"],
    &["bin"],
    &["obj", "off", "stl"],
];
const DOCUMENTS: [&str; 5] = ["readme", "license", "licence", "metadata", "notes"];
/// How far down a folder with no scans of its own is searched.
const DEEPEST: usize = 3;

/// What a folder holds, by paths from the survey's own folder.
#[derive(Default)]
struct Entries {
    files: Vec<PathBuf>,
    folders: Vec<PathBuf>,
}

impl Tiles {
    /// The scans in a folder, in the order of their names. If it has none, those of the folders
    /// within it. Whatever else could have been read is noted as left out.
    pub fn in_folder(
        folder: &Path,
        options: &ReadOptions,
        progress: &Progress,
    ) -> Result<Self, Error> {
        let mut found = Entries::default();
        found.folders.push(PathBuf::new());
        for _ in 0..=DEEPEST {
            for inner in std::mem::take(&mut found.folders) {
                let listing = found.add(folder, &inner);
                listing.map_err(|error| ErrorKind::from(error).in_file(&folder.join(inner)))?;
            }
            if found.files.iter().any(|name| is_scan(name)) {
                break;
            }
        }
        found.files.sort();
        found.folders.sort();
        let names = tiles_among(folder, &found.files, options);
        if names.is_empty() {
            let cause = format!(
                "this folder holds no scans, such as .{}",
                SCANS[..6].join(", .")
            );
            return Err(ErrorKind::invalid(cause).in_file(folder));
        }
        let is_left_out = |name: &&PathBuf| {
            let could_be_tile = is_scan(name) || OTHERS.iter().any(|kind| is_of(name, kind));
            could_be_tile && names.binary_search(name).is_err()
        };
        let files = found
            .files
            .iter()
            .filter(is_left_out)
            .map(|name| label(name));
        let folders = found.folders.iter().map(|name| label(name) + "/");
        let left_out = Vec::from_iter(files.chain(folders));
        if !left_out.is_empty() {
            progress.note(format!(
                "Left out what is not among the tiles: {}.",
                listed(&left_out)
            ));
        }
        Ok(Self {
            folder: folder.to_owned(),
            names,
        })
    }
}

impl Entries {
    fn add(&mut self, root: &Path, inner: &Path) -> std::io::Result<()> {
        for entry in root.join(inner).read_dir()? {
            let entry = entry?;
            let name = inner.join(entry.file_name());
            if is_hidden(&name) {
                continue;
            }
            // A broken link is a tile that is missing, and must fail as one.
            match entry.path().metadata() {
                Ok(target) if target.is_dir() => self.folders.push(name),
                Ok(target) if !target.is_file() => {}
                _ if is_document(&name) => {}
                _ => self.files.push(name),
            }
        }
        Ok(())
    }
}

/// Those of the chosen format, or else the scans if there are several, or else the kind of file
/// that has the most bytes.
fn tiles_among(folder: &Path, files: &[PathBuf], options: &ReadOptions) -> Vec<PathBuf> {
    let of_kind =
        |kind: &[&str]| Vec::from_iter(files.iter().filter(|name| is_of(name, kind)).cloned());
    let bytes = |names: &Vec<PathBuf>| -> u64 {
        names
            .iter()
            .map(|name| size_of_file(&folder.join(name)))
            .sum()
    };
    let chosen = options.format.map(|format| of_kind(format.extensions));
    let scans = of_kind(SCANS);
    match chosen {
        Some(chosen) if !chosen.is_empty() => chosen,
        None if scans.len() > 1 => scans,
        _ => {
            let mut kinds = Vec::from_iter(OTHERS.map(of_kind));
            // A chosen format may go by any extension.
            if options.format.is_some() {
                let mut extensions =
                    Vec::from_iter(files.iter().filter_map(|it| content_extension(it)));
                extensions.sort();
                extensions.dedup();
                kinds.extend(extensions.iter().map(|extension| of_kind(&[extension])));
            }
            kinds.push(scans);
            kinds.retain(|names| !names.is_empty());
            kinds.into_iter().max_by_key(bytes).unwrap_or_default()
        }
    }
}

pub fn is_scan(path: &Path) -> bool {
    is_of(path, SCANS)
}

fn is_of(path: &Path, extensions: &[&str]) -> bool {
    content_extension(path).is_some_and(|own| extensions.contains(&own.as_str()))
}

/// macOS leaves `._tile.laz` beside each file on other systems' disks, and `__MACOSX` in archives.
fn is_hidden(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default();
    name.as_encoded_bytes().starts_with(b".") || name == "__MACOSX"
}

fn is_document(path: &Path) -> bool {
    let stem = path.file_stem().unwrap_or_default();
    !is_scan(path)
        && DOCUMENTS
            .iter()
            .any(|known| stem.eq_ignore_ascii_case(known))
}
