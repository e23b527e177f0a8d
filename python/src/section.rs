//! A section through one cloud or mesh.

use std::sync::Arc;

use nearwalk::compute::search::{Index, typical_spacing};
use nearwalk::data::{Lists, Progress};
use nearwalk::tools::section::{Section, Station};
use numpy::{PyArray1, PyReadonlyArray1};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;

use crate::arrays::Floats;
use crate::running::interruptibly;

type Numbers<'py, T> = Bound<'py, PyArray1<T>>;

/// The points' rows; their distances, offsets and heights; the same for the ends of the segments;
/// the width; and the length.
type Found<'py> = (
    Numbers<'py, i64>,
    Numbers<'py, f64>,
    Numbers<'py, f64>,
    f64,
    f64,
);

#[pyfunction]
pub fn section<'py>(
    py: Python<'py>,
    points: Floats,
    faces: Option<PyReadonlyArray1<u32>>,
    corners: Vec<[f64; 2]>,
    width: Option<f64>,
) -> PyResult<Found<'py>> {
    let points = Arc::new(points.to_matrix()?);
    let faces = faces.as_ref().map(|rows| rows.as_slice()).transpose()?;
    let faces = faces.map(|rows| Lists {
        offsets: (0..=rows.len()).step_by(3).collect(),
        items: rows.to_vec().into(),
    });
    let width = width.unwrap_or_else(|| typical_spacing(&Index::new(Arc::clone(&points))));
    let section =
        Section::new(&corners, width).map_err(|error| PyValueError::new_err(error.to_string()))?;
    let cut = |progress: &Progress| section.cut(&points, faces.as_ref(), &|_| true, progress);
    let profile = interruptibly(py, "cpu", |run| Ok(cut(&run.progress)?))?;
    let figures = |stations: &[Station]| {
        let of_one = |it: &Station| [it.distance, it.offset, section.height(it)];
        PyArray1::from_iter(py, stations.iter().flat_map(of_one))
    };
    Ok((
        PyArray1::from_iter(py, profile.points.iter().map(|it| i64::from(it.row))),
        figures(&profile.points),
        figures(profile.segments.as_flattened()),
        width,
        section.length(),
    ))
}
