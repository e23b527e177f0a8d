//! A dataset, whole. It never changes, so its arrays are lent to NumPy and shared by its copies.

use std::sync::Arc;

use nearwalk::data::{self, Kind, Matrix, Progress, Table, face_lists, subset, triangulate};
use nearwalk::geo::{self, Conversion, Measured, System};
use nearwalk::{io, scene};
use numpy::{IntoPyArray, PyReadonlyArray1};
use pyo3::prelude::*;
use pyo3::pybacked::PyBackedBytes;
use pyo3::types::PyBytes;

use crate::arrays::{Floats, to_i64, view_of_matrix};
use crate::columns::{Column, texts, view_of_values};
use crate::running::{copied, interruptibly, invalid, on_cpu};
use crate::search::Indices;
use crate::walks::Walker;
use crate::wording;

type Array<'py> = Bound<'py, PyAny>;

pub const KINDS: [(&str, Kind); 3] = [
    ("cloud", Kind::Cloud),
    ("graph", Kind::Graph),
    ("features", Kind::Features),
];

/// Python checks that its parts are of one length.
#[derive(Clone)]
#[pyclass(frozen, from_py_object, module = "nearwalk._native")]
pub struct Dataset(pub data::Dataset);

#[pymethods]
impl Dataset {
    #[new]
    fn new() -> Self {
        Self(data::Dataset::default())
    }

    fn __len__(&self) -> usize {
        self.0.len()
    }

    fn kind(&self) -> &'static str {
        let named = KINDS.iter().find(|kind| kind.1 == self.0.kind());
        named.expect("every kind has a name").0
    }

    fn positions<'py>(&self, py: Python<'py>) -> PyResult<Option<Array<'py>>> {
        let positions = self.0.positions.as_ref();
        positions.map(|it| view_of_matrix(py, it)).transpose()
    }

    fn features<'py>(&self, py: Python<'py>) -> PyResult<Option<Array<'py>>> {
        let features = self.0.features.as_ref();
        features.map(|it| view_of_matrix(py, it)).transpose()
    }

    fn feature_names(&self) -> Option<Vec<String>> {
        self.0.feature_names.as_deref().cloned()
    }

    fn names<'py>(&self, py: Python<'py>) -> PyResult<Option<Array<'py>>> {
        self.0.names.as_ref().map(|it| texts(py, it)).transpose()
    }

    fn graph(&self) -> Option<Walker> {
        let graph = self.0.graph.clone()?;
        Some(Walker::of(graph, self.0.table("edge").cloned()))
    }

    /// A code, or else WKT, or else the file's own words.
    fn crs(&self) -> Option<String> {
        match System::of(&self.0) {
            Ok(Some(system)) => Some(system.code().unwrap_or_else(|| system.to_wkt())),
            _ => self.0.provenance.crs()?.text,
        }
    }

    /// The corners of the faces' triangles, end to end.
    fn triangles(&self, py: Python) -> PyResult<Option<Indices>> {
        let Some((faces, positions)) = face_lists(&self.0).zip(self.0.positions.as_ref()) else {
            return Ok(None);
        };
        let corners = interruptibly(py, "cpu", |_| {
            to_i64(triangulate(faces, positions).as_flattened())
        })?;
        Ok(Some(corners.into_pyarray(py).unbind()))
    }

    fn attribute_names(&self) -> Vec<&str> {
        self.0.attributes.iter().map(|it| &*it.name).collect()
    }

    fn attribute<'py>(&self, py: Python<'py>, name: &str) -> PyResult<Option<Array<'py>>> {
        let found = self.0.attributes.iter().find(|it| it.name == name);
        found.map(|it| view_of_values(py, &it.values)).transpose()
    }

    fn has_tables(&self) -> bool {
        !self.0.tables.is_empty()
    }

    /// Each column of each table, after the names of both.
    fn table_columns<'py>(&self, py: Python<'py>) -> PyResult<Vec<(&str, &str, Array<'py>)>> {
        let mut columns = Vec::new();
        for table in &self.0.tables {
            for column in &table.columns {
                let values = view_of_values(py, &column.values)?;
                columns.push((&*table.name, &*column.name, values));
            }
        }
        Ok(columns)
    }

    /// Without `copy`, the array must not change while the dataset lives.
    fn with_positions(&self, py: Python, rows: Floats, copy: bool) -> PyResult<Self> {
        let positions = matrix(py, &rows, copy)?;
        Ok(self.changed(|it| it.positions = Some(positions)))
    }

    fn with_features(
        &self,
        py: Python,
        rows: Floats,
        copy: bool,
        names: Option<Vec<String>>,
    ) -> PyResult<Self> {
        let features = matrix(py, &rows, copy)?;
        Ok(self.changed(|it| {
            it.features = Some(features);
            it.name_features(names.unwrap_or_default());
        }))
    }

    fn with_names(&self, names: Vec<String>) -> Self {
        self.changed(|it| it.names = Some(names.into()))
    }

    fn with_graph(&self, graph: &Walker) -> Self {
        self.changed(|it| {
            it.replace_graph(graph.shared_graph());
            if let Some(listed) = &graph.1 {
                it.tables.retain(|table| table.name != listed.name);
                it.tables.push(listed.clone());
            }
        })
    }

    fn with_triangles(&self, corners: PyReadonlyArray1<u32>) -> PyResult<Self> {
        let corners = copied(corners.py(), corners.as_slice()?)?;
        let offsets = (0..=corners.len()).step_by(3).collect();
        Ok(self.changed(|it| {
            it.tables
                .retain(|table| !table.name.eq_ignore_ascii_case("face"));
            it.tables.push(Table::of_faces(offsets, corners));
        }))
    }

    fn with_attributes(&self, columns: Vec<Column>) -> Self {
        self.changed(|it| {
            for column in columns {
                it.set_attribute(column.into());
            }
        })
    }

    fn without_attribute(&self, name: &str) -> Self {
        self.changed(|it| it.attributes.retain(|attribute| attribute.name != name))
    }

    fn with_crs(&self, crs: Option<&str>) -> PyResult<Self> {
        let crs = crs.map(system).transpose()?.map(|system| system.to_crs());
        Ok(self.changed(|it| it.provenance.set_crs(crs.as_ref())))
    }

    /// In degrees, if a file whose axes have these titles would be.
    fn with_axes(&self, py: Python, titles: [String; 3]) -> PyResult<Self> {
        let titles = titles.each_ref().map(String::as_str);
        on_cpu(py, |progress| {
            Ok(self.changed(|it| io::declare_degrees(it, titles, progress)))
        })
    }

    fn reprojected(&self, py: Python, crs: &str) -> PyResult<Self> {
        let system = system(crs)?;
        on_cpu(py, |_| {
            let moved = geo::reproject(&self.0, &system);
            Ok(Self(
                moved.map_err(|error| of_system("the dataset", &error))?,
            ))
        })
    }

    /// With the edges and faces among them.
    fn select(&self, py: Python, rows: PyReadonlyArray1<u32>) -> PyResult<Self> {
        let rows = rows.as_slice()?;
        on_cpu(py, |_| subset(&self.0, rows).map(Self).map_err(invalid))
    }

    /// What a search goes by, in the dataset's own frame.
    fn searched<'py>(&self, py: Python<'py>, argument: &str) -> PyResult<Array<'py>> {
        let rows = on_cpu(py, |progress| {
            rows_of(
                argument,
                &measure(geo::measure, &[(argument, &self.0)], progress)?[0].dataset,
            )
        })?;
        view_of_matrix(py, &rows)
    }

    /// The same in the frame of `points`. If those have no system, these stay as they are too.
    fn searched_among<'py>(&self, py: Python<'py>, points: &Self) -> PyResult<Array<'py>> {
        const ARGUMENT: &str = "queries";
        let rows = on_cpu(py, |progress| {
            let frame = Conversion::into_own_frame("", &points.0, &Progress::default());
            let Some(frame) = frame else {
                return rows_of(ARGUMENT, &self.0);
            };
            let own = Conversion::into_own_frame(ARGUMENT, &self.0, progress);
            match frame.join(&points.0, &self.0, own.as_ref()) {
                Ok(Some(conversion)) => rows_of(ARGUMENT, &conversion.apply(&self.0)),
                Ok(None) => rows_of(ARGUMENT, &self.0),
                Err(error) => Err(of_system(ARGUMENT, &error)),
            }
        })?;
        view_of_matrix(py, &rows)
    }

    fn pack<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyBytes>> {
        let bytes = on_cpu(py, |progress| {
            scene::pack(&self.0, progress).map_err(invalid)
        })?;
        Ok(PyBytes::new(py, &bytes))
    }

    #[staticmethod]
    fn unpack(py: Python, bytes: PyBackedBytes) -> PyResult<Self> {
        on_cpu(py, |progress| {
            scene::unpack(bytes, progress).map(Self).map_err(invalid)
        })
    }
}

impl Dataset {
    fn changed(&self, change: impl FnOnce(&mut data::Dataset)) -> Self {
        let mut dataset = self.0.clone();
        change(&mut dataset);
        Self(dataset)
    }
}

fn matrix(py: Python, rows: &Floats, copy: bool) -> PyResult<Arc<Matrix>> {
    let matrix = if copy {
        rows.copy_to_matrix(py)
    } else {
        rows.to_matrix()
    };
    matrix.map(Arc::new)
}

pub fn system(crs: &str) -> PyResult<System> {
    crs.parse().map_err(|error| {
        invalid(format!(
            "crs must be a code such as 'EPSG:32632', or WKT: {error}"
        ))
    })
}

fn of_system(argument: &str, error: &geo::Error) -> PyErr {
    invalid(format!(
        "{argument}: {error}. {}",
        wording::on_system(error)
    ))
}

/// Brings the clouds of some arguments into one frame.
pub fn measure(
    framing: geo::Framing,
    clouds: &[(&str, &data::Dataset)],
    progress: &Progress,
) -> PyResult<Vec<Measured>> {
    framing(clouds, progress).map_err(|(number, error)| of_system(clouds[number].0, &error))
}

/// The positions or else the features, with NaN for withheld points.
pub fn rows_of(argument: &str, dataset: &data::Dataset) -> PyResult<Arc<Matrix>> {
    let rows = dataset.searched().cloned().ok_or_else(|| {
        invalid(format!(
            "{argument} must have positions or features, but it is a graph"
        ))
    })?;
    Ok(dataset.searchable(rows))
}
