//! A section through one cloud or mesh.

use std::sync::Arc;

use nearwalk::compute::search::{Index, typical_spacing};
use nearwalk::data::face_lists;
use nearwalk::geo::{self, Measured};
use nearwalk::tools;
use nearwalk::tools::section::{Section, Station};
use numpy::PyArray1;
use pyo3::prelude::*;

use crate::dataset::{Dataset, measure, rows_of};
use crate::running::{invalid, on_cpu};
use crate::tools::exception;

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
    points: &Dataset,
    corners: Vec<[f64; 2]>,
    width: Option<f64>,
) -> PyResult<Found<'py>> {
    let (section, profile, width) = on_cpu(py, |progress| {
        let Measured {
            dataset,
            conversion,
        } = &measure(geo::measure, &[("points", &points.0)], progress)?[0];
        let rows = rows_of("points", dataset)?;
        if rows.dim() != 3 {
            let dim = rows.dim();
            return Err(invalid(format!(
                "points must have 3 columns, but it has {dim}"
            )));
        }
        if conversion
            .as_ref()
            .is_some_and(|it| it.to().is_geocentric())
        {
            return Err(exception(tools::Error::NoUp));
        }
        let in_frame = |&[x, y]: &[f64; 2]| {
            let corner = [x, y, 0.0];
            conversion.as_ref().map_or(corner, |it| it.point(corner))
        };
        let corners = Vec::from_iter(corners.iter().map(in_frame));
        let width = width.unwrap_or_else(|| typical_spacing(&Index::new(Arc::clone(&rows))));
        let section = Section::across(&corners, width, 2).map_err(exception)?;
        let profile = section.cut(&rows, face_lists(dataset), &|_| true, progress);
        Ok((section, profile.map_err(invalid)?, width))
    })?;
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
