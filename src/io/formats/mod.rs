//! A module for each format, and the one list of readable formats, from which dispatch, options,
//! file dialogs and messages all draw. Text tables have a folder of their own, `io::table`.

pub mod adjacency_list;
pub mod colmap;
pub mod csv;
pub mod e57;
pub mod edge_list;
pub mod floats;
pub mod gexf;
pub mod gml;
pub mod graphml;
pub mod las;
pub mod matrix_market;
pub mod npy;
pub mod npz;
pub mod obj;
pub mod off;
pub mod pajek;
pub mod pcd;
pub mod ply;
pub mod ptx;
pub mod sif;
pub mod stl;
pub mod word2vec;

use std::collections::HashSet;
use std::fmt;
use std::path::Path;

use super::error::quoted;
use super::shared::escapes::EDGE_LIST_HEADING;
use super::shared::source::content_extension;
use super::{ErrorKind, Source, table};
use crate::data::{Dataset, Remedy};

type Reader = fn(&Source) -> Result<Dataset, ErrorKind>;

/// A format that can be read.
pub struct Format {
    /// As commands and scenes spell it.
    pub id: &'static str,
    /// As people call it.
    pub name: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// The bytes that every such file starts with.
    signature: Option<&'static [u8]>,
    /// For a format that shares its extension with a later one: whether a file is its own.
    claims: Option<fn(&Source) -> bool>,
    pub(super) read: Reader,
}

const TEXT_TABLE: Format = Format::new("table", "Text table", table::TABLE_EXTENSIONS, table::read);

/// Every readable format. Of those that share an extension, the first that claims a file reads it.
pub const FORMATS: &[Format] = &[
    Format::new("ply", "PLY", &["ply"], ply::read).signed(b"ply"),
    Format::new("npy", "NumPy array", &["npy"], npy::read).signed(npy::SIGNATURE),
    Format::new("npz", "NumPy archive", &["npz"], npz::read),
    Format::new(
        "edge-list",
        "Edge list",
        table::EDGE_EXTENSIONS,
        edge_list::read,
    )
    .signed(EDGE_LIST_HEADING.as_bytes()),
    Format::new("las", "LAS", &["las", "laz"], las::read).signed(las::SIGNATURE),
    Format::new("pcd", "PCD", &["pcd"], pcd::read).signed(pcd::SIGNATURE),
    Format::new("e57", "E57", &["e57"], e57::read).signed(e57::SIGNATURE),
    Format::new("ptx", "PTX", &["ptx"], ptx::read),
    Format::new("colmap", "COLMAP points", &["txt"], colmap::read_text).claiming(colmap::is_text),
    Format::new(
        "colmap-binary",
        "COLMAP points, binary",
        &["bin"],
        colmap::read_binary,
    )
    .claiming(colmap::is_binary),
    Format::new(
        "word2vec-binary",
        "Word vectors, binary",
        &["bin", "emb", "vec"],
        word2vec::binary::read,
    )
    .claiming(word2vec::binary::is_evident),
    Format::new(
        "word2vec",
        "Word vectors",
        &["emb", "vec", "bin"],
        word2vec::read,
    )
    .claiming(word2vec::is_own),
    Format::new("nuscenes", "nuScenes scan", &["bin"], floats::read_nuscenes)
        .claiming(floats::is_nuscenes),
    Format::new("kitti", "KITTI scan", &["bin"], floats::read_kitti),
    Format::new("obj", "OBJ", &["obj"], obj::read),
    Format::new("off", "OFF", &["off"], off::read),
    Format::new("stl", "STL", &["stl"], stl::read),
    Format::new(
        "adjacency-list",
        "Adjacency list",
        &["adjlist", "adj"],
        adjacency_list::read,
    ),
    Format::new(
        table::MATRIX_FORMAT,
        "Adjacency matrix",
        &[],
        table::read_matrix,
    ),
    Format::new(
        "matrix-market",
        "Matrix Market",
        &["mtx"],
        matrix_market::read,
    )
    .signed(b"%%MatrixMarket"),
    Format::new("graphml", "GraphML", &["graphml"], graphml::read),
    Format::new("gexf", "GEXF", &["gexf"], gexf::read),
    Format::new("gml", "GML", &["gml"], gml::read),
    Format::new("pajek", "Pajek", &["net", "paj"], pajek::read),
    Format::new("sif", "Cytoscape SIF", &["sif"], sif::read),
    Format::new("xyz", "Text cloud", table::CLOUD_EXTENSIONS, table::read),
    TEXT_TABLE,
];

/// How XML, JSON, Pajek, GML, DOT, STL and OFF start. As a table, their words would become nodes.
const STARTS_OF_OTHER_TEXT: [&str; 12] = [
    "<",
    "{",
    "[",
    "*",
    "graph [",
    "graph {",
    "graph\n",
    "digraph ",
    "strict ",
    "Creator \"",
    "solid ",
    "OFF\n",
];

#[doc(hidden)]
pub fn readable_extensions() -> impl Iterator<Item = &'static str> {
    let mut seen = HashSet::new();
    let all = FORMATS
        .iter()
        .flat_map(|format| format.extensions)
        .copied()
        .chain(["gz"]);
    all.filter(move |&extension| seen.insert(extension))
}

impl Format {
    const fn new(
        id: &'static str,
        name: &'static str,
        extensions: &'static [&'static str],
        read: Reader,
    ) -> Self {
        Self {
            id,
            name,
            extensions,
            signature: None,
            claims: None,
            read,
        }
    }

    const fn signed(self, signature: &'static [u8]) -> Self {
        Self {
            signature: Some(signature),
            ..self
        }
    }

    const fn claiming(self, claims: fn(&Source) -> bool) -> Self {
        Self {
            claims: Some(claims),
            ..self
        }
    }

    /// The format with this `id`, in any letter case. The error lists them all.
    pub fn named(id: &str) -> Result<&'static Self, String> {
        FORMATS
            .iter()
            .find(|format| format.id.eq_ignore_ascii_case(id))
            .ok_or_else(|| {
                let ids: Vec<_> = FORMATS.iter().map(|format| format.id).collect();
                format!(
                    "no format is called {}. The formats are {}",
                    quoted(id),
                    ids.join(", ")
                )
            })
    }

    /// Whether this format, chosen once for several `files`, is meant for `path`. It is meant for
    /// those with an unknown extension, and those with the extension that says the least against
    /// it.
    #[doc(hidden)]
    pub fn is_meant_for(&self, path: &Path, files: &[&Path]) -> bool {
        let objection = |extension: &Option<String>| match extension.as_deref() {
            Some(own) if self.extensions.contains(&own) => 0,
            Some("bin") => 1,
            Some(vague) if table::TABLE_EXTENSIONS.contains(&vague) => 2,
            Some(other) if readable_extensions().any(|known| known == other) => 3,
            _ => 0,
        };
        let extension = content_extension(path);
        let likeliest = files
            .iter()
            .map(|file| content_extension(file))
            .min_by_key(objection);
        objection(&extension) == 0 || likeliest.is_none_or(|likeliest| likeliest == extension)
    }

    /// Goes by the options, the extension and the first bytes, in that order. Other text is a
    /// table.
    pub(super) fn of(source: &Source) -> Result<&'static Self, ErrorKind> {
        let is_claimed = |format: &&Self| format.claims.is_some_and(|claims| claims(source));
        let is_named = |format: &&Self| {
            source.has_extension(format.extensions)
                && (format.claims.is_none() || is_claimed(format))
        };
        let is_signed = |format: &&Self| {
            format
                .signature
                .is_some_and(|start| source.bytes().starts_with(start))
        };
        let find = |test: &dyn Fn(&&Self) -> bool| FORMATS.iter().find(test);
        let known = source
            .options
            .format
            .or_else(|| find(&is_named))
            .or_else(|| find(&is_signed));
        if let Some(format) =
            known.or_else(|| find(&|format| source.is_binary() && is_claimed(format)))
        {
            return Ok(format);
        }
        let start = source.start();
        let is_binary = source.is_binary();
        let is_other_text = STARTS_OF_OTHER_TEXT
            .iter()
            .any(|other| start.trim_start().starts_with(other));
        if source.options.edition.is_first() || !(is_binary || is_other_text) {
            return Ok(&TEXT_TABLE);
        }
        let content = if is_binary {
            "it is not text"
        } else {
            "its text is not a table"
        };
        Err(ErrorKind::ambiguous(
            Remedy::Format,
            format!("its name tells no format that Nearwalk reads, and {content}"),
        ))
    }
}

impl PartialEq for Format {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl Eq for Format {}

impl fmt::Debug for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(self.id)
    }
}
