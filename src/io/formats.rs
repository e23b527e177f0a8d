//! The one list of readable formats, from which dispatch, file dialogs and messages all draw.

use super::escapes::EDGE_LIST_HEADING;
use super::graphs::{adjacency, gexf, gml, graphml, matrix_market, pajek};
use super::mesh::{obj, off, stl};
use super::{Fault, Source, e57, kitti, las, npy, npz, pcd, ply, table, word2vec};
use crate::data::Dataset;

pub struct Format {
    pub name: &'static str,
    /// In lower case, without the dot.
    pub extensions: &'static [&'static str],
    /// The bytes that every such file starts with.
    signature: Option<&'static [u8]>,
    pub(super) read: fn(&Source) -> Result<Dataset, Fault>,
}

const TEXT_TABLE: Format =
    Format { name: "Text table", extensions: table::TABLE_EXTENSIONS, signature: None, read: table::read };

pub const FORMATS: &[Format] = &[
    Format { name: "PLY", extensions: &["ply"], signature: Some(b"ply"), read: ply::read },
    Format { name: "NumPy array", extensions: &["npy"], signature: Some(npy::SIGNATURE), read: npy::read },
    Format { name: "NumPy archive", extensions: &["npz"], signature: None, read: npz::read },
    Format {
        name: "Edge list",
        extensions: table::EDGE_EXTENSIONS,
        signature: Some(EDGE_LIST_HEADING.as_bytes()),
        read: table::read_edge_list,
    },
    Format { name: "LAS", extensions: &["las", "laz"], signature: Some(las::SIGNATURE), read: las::read },
    Format { name: "PCD", extensions: &["pcd"], signature: Some(pcd::SIGNATURE), read: pcd::read },
    Format { name: "E57", extensions: &["e57"], signature: Some(e57::SIGNATURE), read: e57::read },
    Format { name: "KITTI scan", extensions: &["bin"], signature: None, read: kitti::read },
    Format { name: "OBJ", extensions: &["obj"], signature: None, read: obj::read },
    Format { name: "OFF", extensions: &["off"], signature: None, read: off::read },
    Format { name: "STL", extensions: &["stl"], signature: None, read: stl::read },
    Format { name: "Adjacency list", extensions: &["adjlist", "adj"], signature: None, read: adjacency::read },
    Format {
        name: "Matrix Market",
        extensions: &["mtx"],
        signature: Some(b"%%MatrixMarket"),
        read: matrix_market::read,
    },
    Format { name: "GraphML", extensions: &["graphml"], signature: None, read: graphml::read },
    Format { name: "GEXF", extensions: &["gexf"], signature: None, read: gexf::read },
    Format { name: "GML", extensions: &["gml"], signature: None, read: gml::read },
    Format { name: "Pajek", extensions: &["net", "paj"], signature: None, read: pajek::read },
    Format { name: "Word vectors", extensions: &["emb", "vec"], signature: None, read: word2vec::read },
    Format { name: "Text cloud", extensions: table::CLOUD_EXTENSIONS, signature: None, read: table::read },
    TEXT_TABLE,
];

pub fn readable_extensions() -> impl Iterator<Item = &'static str> {
    FORMATS.iter().flat_map(|format| format.extensions).copied().chain(["gz"])
}

impl Format {
    /// Goes by the extension, then by the first bytes. What has neither, as from a pipe, is taken for text.
    pub(super) fn of(source: &Source) -> Result<&'static Self, Fault> {
        let signed = |format: &&Self| format.signature.is_some_and(|start| source.bytes().starts_with(start));
        let Some(extension) = source.extension.as_deref() else {
            return Ok(FORMATS.iter().find(signed).unwrap_or(&TEXT_TABLE));
        };
        let named = FORMATS.iter().find(|format| format.extensions.contains(&extension));
        named.or_else(|| FORMATS.iter().find(signed)).ok_or_else(|| {
            let known: Vec<_> = readable_extensions().collect();
            Fault::invalid(format!("Nearwalk does not read .{extension} files. It reads .{}", known.join(", .")))
        })
    }
}
