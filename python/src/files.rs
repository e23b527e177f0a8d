//! Reads and writes datasets.

use std::path::PathBuf;

use nearwalk::io::{
    self, DecimalMark, Encoding, ErrorKind, Format, Output, ReadOptions, Role, Separator, Subject,
};
use nearwalk::scene;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::arrays::one_of;
use crate::dataset::{Dataset, KINDS, system};
use crate::running::{invalid, on_cpu};
use crate::wording;

/// The keywords of `nearwalk.read`.
#[derive(FromPyObject)]
#[pyo3(from_item_all)]
pub struct Keywords {
    format: Option<String>,
    encoding: Option<String>,
    kind: Option<String>,
    directed: Option<bool>,
    header: Option<bool>,
    separator: Option<String>,
    decimal: Option<String>,
    columns: Vec<String>,
    crs: Option<String>,
    attributes: Option<PathBuf>,
    key: Option<String>,
}

impl Keywords {
    fn options(&self) -> PyResult<ReadOptions> {
        if let Some(crs) = self.crs.as_ref().filter(|crs| *crs != ReadOptions::NO_CRS) {
            system(crs)?;
        }
        let roles = Role::ALL.map(|role| (role.name(), role));
        let role = |name: &String| one_of("each of columns", &name.trim().to_lowercase(), &roles);
        let kind = |name: &String| one_of("kind", name, &KINDS);
        Ok(ReadOptions {
            format: parsed("format", &self.format, Format::named)?,
            encoding: parsed("encoding", &self.encoding, Encoding::named)?,
            kind: self.kind.as_ref().map(kind).transpose()?,
            directed: self.directed,
            header: self.header,
            separator: parsed("separator", &self.separator, Separator::named)?,
            decimal: parsed("decimal", &self.decimal, DecimalMark::named)?,
            columns: self.columns.iter().map(role).collect::<PyResult<_>>()?,
            crs: self.crs.clone(),
            ..ReadOptions::default()
        })
    }
}

fn parsed<T, E: std::fmt::Display>(
    keyword: &str,
    text: &Option<String>,
    parse: fn(&str) -> Result<T, E>,
) -> PyResult<Option<T>> {
    let parse = |text: &str| {
        parse(text).map_err(|cause| invalid(format!("{keyword} cannot be '{text}': {cause}")))
    };
    text.as_deref().map(parse).transpose()
}

#[pyfunction]
pub fn read(py: Python, path: PathBuf, keywords: Keywords) -> PyResult<Dataset> {
    let options = keywords.options()?;
    on_cpu(py, |progress| {
        let mut dataset = if scene::is_scene(&path) {
            // A scene's own errors are only words.
            path.metadata().map_err(|error| of_system(&error, &path))?;
            let layer = scene::read_active_layer(&path, progress);
            let layer = layer.map_err(|cause| invalid(format!("{}: {cause}", path.display())))?;
            layer.content.1
        } else {
            io::read(&path, &options, progress).map_err(exception)?
        };
        if let Some(table) = &keywords.attributes {
            let key = keywords.key.as_deref();
            let read = io::read_attributes(table, &dataset, key, options.encoding, progress);
            dataset.attributes.extend(read.map_err(exception)?);
        }
        Ok(Dataset(dataset))
    })
}

/// With `by_rows`, a graph's CSV lists its nodes.
#[pyfunction]
pub fn write(py: Python, path: PathBuf, dataset: &Dataset, by_rows: bool) -> PyResult<()> {
    let dataset = &dataset.0;
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let takes = |subject: Subject| subject.extensions().iter().any(|known| extension == *known);
    on_cpu(py, |progress| {
        if takes(Subject::Dataset) || !takes(Subject::Embedding) {
            let output = Output::new(&path, Subject::Dataset, []).map_err(exception)?;
            let output = if by_rows { output.by_rows() } else { output };
            return io::write_dataset(&output, dataset, progress).map_err(exception);
        }
        let vectors = dataset.features.as_ref().or(dataset.positions.as_ref());
        let vectors = vectors.ok_or_else(|| invalid("data must have features for this format"))?;
        if !dataset.attributes.is_empty() || dataset.graph.is_some() {
            progress.note("Left out all but the names and the vectors.");
        }
        let names = dataset.names.as_deref().map(Vec::as_slice);
        let output = Output::new(&path, Subject::Embedding, []).map_err(exception)?;
        io::write_embedding(&output, vectors, names, progress).map_err(exception)
    })
}

fn exception(error: io::Error) -> PyErr {
    match &error.kind {
        ErrorKind::System(cause) if is_of_system(cause) => of_system(cause, &error.path),
        _ => invalid(error.message(wording::advice)),
    }
}

/// Decoders report a damaged file in the same type.
fn is_of_system(error: &std::io::Error) -> bool {
    use std::io::ErrorKind::{InvalidData, InvalidInput, Other, UnexpectedEof};
    !matches!(
        error.kind(),
        InvalidData | InvalidInput | Other | UnexpectedEof
    )
}

/// `FileNotFoundError` and its kin.
fn of_system(error: &std::io::Error, path: &std::path::Path) -> PyErr {
    match error.raw_os_error().filter(|_| cfg!(unix)) {
        Some(number) => {
            let cause = error
                .to_string()
                .replace(&format!(" (os error {number})"), "");
            PyOSError::new_err((number, cause, path.as_os_str().to_owned()))
        }
        None => std::io::Error::new(error.kind(), format!("{}: {error}", path.display())).into(),
    }
}
