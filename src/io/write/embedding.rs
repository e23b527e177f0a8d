//! A vector for each node, as word2vec text or as arrays.

use std::io::{Seek, Write};

use super::{Draft, Output};
use crate::data::{Matrix, Progress};
use crate::io::formats::npz::Npz;
use crate::io::formats::word2vec;
use crate::io::{Error, ErrorKind};

/// Writes a vector for each node, as word2vec text or NPZ. Nodes without `names` go by their index.
pub fn write_embedding(
    output: &Output,
    vectors: &Matrix,
    names: Option<&[String]>,
    progress: &Progress,
) -> Result<(), Error> {
    progress.begin("Writing", vectors.len() as u64);
    Draft::write(&output.path, |file| match output.extension {
        "npz" => write_arrays(file, vectors, names, progress),
        _ => word2vec::write(file, vectors, names, progress),
    })
}

fn write_arrays(
    file: impl Write + Seek,
    vectors: &Matrix,
    names: Option<&[String]>,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let mut npz = Npz::new(file, progress);
    npz.matrix(
        "vectors",
        vectors,
        &[vectors.len() as u64, vectors.dim() as u64],
    )?;
    npz.node_names(names, vectors.len())?;
    npz.finish().map(drop)
}
