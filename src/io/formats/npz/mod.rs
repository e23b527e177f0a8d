//! NumPy's `.npz`: named arrays that together make one dataset, as PyTorch Geometric's do.

pub mod archive;
mod archive_writer;
mod edge_index;
mod write;

pub use archive_writer::Npz;
pub use write::{array_names, write, write_comments};

use crate::data::{Attribute, Dataset, Lists, Matrix, Table, Values, parallel};
use crate::io::error::quoted;
use crate::io::formats::npy::{self, Array};
use crate::io::shared::points::{self, Column};
use crate::io::shared::{binary, edges, mesh};
use crate::io::{ErrorKind, Place, Source};

/// The names under which Nearwalk writes a dataset's parts.
pub mod keys {
    pub const POSITIONS: &str = "pos";
    pub const FEATURES: &str = "x";
    pub const NAMES: &str = "names";
    pub const EDGES: &str = "edge_index";
    pub const WEIGHTS: &str = "edge_weight";
    pub const DIRECTED: &str = "directed";
    pub const FEATURE_NAMES: &str = "feature_names";
    pub const COMMENTS: &str = "header_comments";
    pub const ALL: [&str; 8] = [
        POSITIONS,
        FEATURES,
        NAMES,
        EDGES,
        WEIGHTS,
        DIRECTED,
        FEATURE_NAMES,
        COMMENTS,
    ];
    /// Follows a list's name in that of its row starts.
    pub const OFFSETS: &str = "::offsets";
}

const EDGE_FEATURES: &str = "edge_attr";
const POSITION_NAMES: [&str; 7] = [
    keys::POSITIONS,
    "points",
    "positions",
    "xyz",
    "vertices",
    "coords",
    "coord",
];
const FEATURE_NAMES: [&str; 5] = [keys::FEATURES, "features", "feat", "embeddings", "vectors"];
/// Arrays of three columns that other formats hold as three attributes.
const TRIPLES: [(&[&str], [&str; 3]); 2] = [
    (&["normal", "normals", "norm"], ["nx", "ny", "nz"]),
    (
        &["color", "colors", "colour", "colours", "rgb"],
        ["red", "green", "blue"],
    ),
];

/// The attributes that an array of three columns stands for, if its name is a known one.
pub fn triple_names(name: &str) -> Option<[&'static str; 3]> {
    let name = name.to_lowercase();
    let triple = TRIPLES.iter().find(|(known, _)| known.contains(&&*name));
    triple.map(|triple| triple.1)
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let members = archive::unpack(source)?;
    if let [(name, only)] = &members[..]
        && name != keys::EDGES
    {
        return npy::read_array(source, Array::parse(only)?);
    }
    let mut arrays = Arrays {
        list: Vec::new(),
        source,
    };
    for (name, bytes) in &members {
        match Array::parse(bytes) {
            Ok(array) => arrays.list.push((name, array)),
            Err(ErrorKind::Invalid(cause)) => source
                .progress
                .note(format!("Left out {}: {cause}.", quoted(name))),
            Err(error) => return Err(ErrorKind::invalid(format!("in {}, {error}", quoted(name)))),
        }
    }
    arrays.into_dataset()
}

/// The arrays that have not been given a part yet.
struct Arrays<'a> {
    list: Vec<(&'a str, Array<'a>)>,
    source: &'a Source<'a>,
}

impl<'a> Arrays<'a> {
    fn into_dataset(mut self) -> Result<Dataset, ErrorKind> {
        let mut dataset = Dataset::default();
        let mut edges = self.take_edges()?;
        let directed = self.take(&[keys::DIRECTED], |array| array.shape.is_empty());
        let directed = directed
            .map(|array| self.column(&array))
            .transpose()?
            .map(|flag| flag.number(0) > 0.0);
        let names = self.take(&[keys::NAMES], |array| {
            array.shape.len() == 1 && !array.is_numeric()
        });
        if let Some(Values::Text(names)) = names.map(|array| self.column(&array)).transpose()? {
            dataset.names = Some(names.into());
        }
        dataset.positions = self.take_positions()?.map(Into::into);
        let features = self.take(&FEATURE_NAMES, Array::is_matrix);
        dataset.features = features
            .map(|array| self.matrix(&[array]))
            .transpose()?
            .map(Into::into);
        if dataset.positions.is_none() && dataset.features.is_none() && edges.is_none() {
            let matrix = self.take_only_matrix()?;
            let part = if (2..=3).contains(&matrix.dim()) {
                &mut dataset.positions
            } else {
                &mut dataset.features
            };
            *part = Some(matrix.into());
        }
        if !self.source.options.edition.is_first() {
            self.take_descriptions(&mut dataset)?;
        }

        let counts = [&dataset.positions, &dataset.features]
            .map(|matrix| matrix.as_deref().map(Matrix::len));
        let mut counts = counts
            .into_iter()
            .chain([dataset.names.as_deref().map(Vec::len)])
            .flatten();
        let count = match counts.next() {
            Some(count) => count,
            None => edges.as_ref().map_or(Ok(0), edge_index::implied_nodes)?,
        };
        if let Some(other) = counts.find(|&other| other != count) {
            return Err(ErrorKind::invalid(format!(
                "its positions, features and names differ in length: {count} and {other}"
            )));
        }
        points::check_row_count(count)?;
        if edges.is_some() && dataset.positions.is_none() && dataset.names.is_none() {
            dataset.names = Some(parallel::collect(count, |row| row.to_string()).into());
        }
        let edge_attributes = edges.as_mut().map_or(Ok(Vec::new()), |edges| {
            self.take_edge_attributes(edges, count)
        })?;
        self.take_rest(&mut dataset, count)?;
        let directed = self.source.options.directed.or(directed);
        dataset.graph = match edges {
            Some(table) => {
                let listed = edge_index::checked(&table, count)?;
                let weighted = table.columns.len() > 2;
                let graph = edge_index::graph(&listed, weighted, count, directed, self.source)?;
                let is_lost = dataset.table("edge").is_none()
                    && edges::needs_table(&graph, &listed, self.source);
                if is_lost || !edge_attributes.is_empty() {
                    dataset
                        .tables
                        .push(edges::edge_table(&listed, weighted, edge_attributes));
                }
                Some(graph.into())
            }
            None => mesh::graph(&dataset, self.source)?.map(Into::into),
        };
        Ok(dataset)
    }

    /// Takes the first array with one of the names, in any letter case, that `fits`.
    fn take(&mut self, names: &[&str], fits: impl Fn(&Array<'a>) -> bool) -> Option<Array<'a>> {
        let place = |wanted: &&str| {
            self.list
                .iter()
                .position(|(name, array)| name.eq_ignore_ascii_case(wanted) && fits(array))
        };
        Some(self.list.remove(names.iter().find_map(place)?).1)
    }

    /// Takes the texts that describe the columns or the file, and not the rows.
    fn take_descriptions(&mut self, dataset: &mut Dataset) -> Result<(), ErrorKind> {
        let is_texts = |array: &Array| array.shape.len() == 1 && !array.is_numeric();
        let dim = dataset.features.as_deref().map(Matrix::dim);
        let names = self.take(&[keys::FEATURE_NAMES], |array| {
            is_texts(array) && Some(array.shape[0]) == dim
        });
        if let Some(Values::Text(names)) = names.map(|array| self.column(&array)).transpose()? {
            dataset.name_features(names);
        }
        let comments = self.take(&[keys::COMMENTS], is_texts);
        if let Some(Values::Text(comments)) =
            comments.map(|array| self.column(&array)).transpose()?
        {
            dataset.provenance.comments = comments;
        }
        Ok(())
    }

    fn take_edges(&mut self) -> Result<Option<Table>, ErrorKind> {
        let Some(mut ends) = self.take(&[keys::EDGES], |_| true) else {
            return Ok(None);
        };
        match ends.shape[..] {
            [2, _] if ends.is_numeric() => ends.transpose(),
            [_, 2] if ends.is_numeric() => {}
            _ => {
                return Err(ErrorKind::invalid(format!(
                    "edge_index has the shape {:?}, and not 2 × E",
                    ends.shape
                )));
            }
        }
        let len = ends.shape[0];
        let weights = self.take(&[keys::WEIGHTS], |array| {
            array.is_numeric() && array.shape == [len]
        });
        let mut columns = points::attributes(ends.columns("")?, self.source.progress)?;
        columns.extend(
            weights
                .map(|array| self.column(&array))
                .transpose()?
                .map(|weights| Attribute::new("weight", weights)),
        );
        Ok(Some(Table {
            name: keys::EDGES.to_owned(),
            len,
            columns,
        }))
    }

    /// The arrays whose names start with `edge_`, and that have a row for each edge. An
    /// `edge_weight` of one column becomes the weights instead, and so does such an `edge_attr` if
    /// its values could be weights.
    fn take_edge_attributes(
        &mut self,
        edges: &mut Table,
        nodes: usize,
    ) -> Result<Vec<Attribute>, ErrorKind> {
        if self.source.options.edition.is_first()
            || self.list.iter().any(|(name, _)| name.starts_with("edge:"))
        {
            return Ok(Vec::new());
        }
        let len = edges.len;
        let is_of_edges = |(name, array): &mut (&str, Array)| {
            let is_named = [keys::WEIGHTS, EDGE_FEATURES].contains(name)
                || (name.starts_with("edge_") && len != nodes);
            is_named && matches!(array.shape[..], [rows] | [rows, _] if rows == len)
        };
        let arrays: Vec<_> = self.list.extract_if(.., is_of_edges).collect();
        let mut attributes = Vec::new();
        for (name, array) in &arrays {
            attributes.extend(self.attributes(name, array)?);
        }
        // Whole numbers from 0 are the classes of edges, such as the kinds of bond.
        let could_weigh = |values: &Values| {
            let least = f64::from(values.is_integer());
            (0..values.len()).all(|row| (least..f64::INFINITY).contains(&values.number(row)))
        };
        let declared = attributes
            .iter()
            .position(|own| own.name == keys::WEIGHTS && own.values.is_numeric());
        let implied = || {
            attributes
                .iter()
                .position(|own| own.name == EDGE_FEATURES && could_weigh(&own.values))
        };
        if let Some(place) = declared
            .or_else(implied)
            .filter(|_| edges.columns.len() == 2)
        {
            self.source
                .progress
                .note(format!("Took {} for the weights.", attributes[place].name));
            edges.columns.push(attributes.remove(place));
        }
        Ok(attributes)
    }

    fn take_positions(&mut self) -> Result<Option<Matrix>, ErrorKind> {
        if let Some(array) = self.take(&POSITION_NAMES, |array| {
            array.is_matrix() && (2..=3).contains(&array.shape[1])
        }) {
            return self.matrix(&[array]).map(Some);
        }
        let is_column = |array: &Array| array.is_numeric() && array.shape.len() == 1;
        let shapes = ["x", "y", "z"].map(|axis| {
            self.list
                .iter()
                .find(|(name, array)| name.eq_ignore_ascii_case(axis) && is_column(array))
                .map(|(_, array)| array.shape[0])
        });
        if shapes[0].is_none() || shapes != [shapes[0]; 3] {
            return Ok(None);
        }
        let axes: Vec<_> = ["x", "y", "z"]
            .into_iter()
            .filter_map(|axis| self.take(&[axis], is_column))
            .collect();
        self.matrix(&axes).map(Some)
    }

    fn take_only_matrix(&mut self) -> Result<Matrix, ErrorKind> {
        let matrices: Vec<_> = self
            .list
            .iter()
            .filter(|(_, array)| array.is_matrix())
            .map(|(name, _)| *name)
            .collect();
        match (&matrices[..], self.take(&matrices, Array::is_matrix)) {
            ([_], Some(array)) => self.matrix(&[array]),
            (_, None) => Err(ErrorKind::invalid(
                "it has no array of points, features or edges",
            )),
            _ => Err(ErrorKind::invalid(format!(
                "any of the arrays {} could be the data. Save the points as pos, or the features as x",
                matrices.join(", ")
            ))),
        }
    }

    /// Arrays with a row for each of the dataset's become attributes, and `table:column` arrays
    /// tables.
    fn take_rest(&mut self, dataset: &mut Dataset, count: usize) -> Result<(), ErrorKind> {
        let (offsets, mut rest): (Vec<_>, Vec<_>) = std::mem::take(&mut self.list)
            .into_iter()
            .partition(|(name, _)| name.ends_with(keys::OFFSETS));
        self.list = offsets;
        let mut left_out = Vec::new();
        for (full_name, array) in &mut rest {
            if full_name.eq_ignore_ascii_case("face") && array.is_matrix() && array.shape[0] == 3 {
                dataset.tables.push(self.triangles(array)?);
                continue;
            }
            let (table, name) = full_name
                .split_once(':')
                .map_or((None, *full_name), |(table, name)| (Some(table), name));
            let columns = match self.take(&[&format!("{full_name}{}", keys::OFFSETS)], |offsets| {
                offsets.shape.len() == 1
            }) {
                Some(offsets) => vec![Attribute::new(
                    name,
                    self.lists(full_name, array, &offsets)?,
                )],
                None if (1..=2).contains(&array.shape.len())
                    && (table.is_some() || array.shape[0] == count) =>
                {
                    self.attributes(name, array)?
                }
                None => Vec::new(),
            };
            let len = columns.first().map(|column| column.values.len());
            if let Some((name, len)) = table
                .zip(len)
                .filter(|(name, _)| dataset.table(name).is_none())
            {
                dataset.tables.push(Table {
                    name: name.to_owned(),
                    len,
                    columns: Vec::new(),
                });
            }
            match dataset
                .tables
                .iter_mut()
                .find(|known| Some(known.name.as_str()) == table)
            {
                Some(table) if len == Some(table.len) => table.columns.extend(columns),
                None if len == Some(count) => dataset.attributes.extend(columns),
                _ => left_out.push(quoted(full_name)),
            }
        }
        if !left_out.is_empty() {
            self.source.progress.note(format!(
                "Left out what has no value for each of the {count} rows: {}.",
                left_out.join(", ")
            ));
        }
        Ok(())
    }

    fn attributes(&self, name: &str, array: &Array) -> Result<Vec<Attribute>, ErrorKind> {
        let mut columns = points::attributes(array.columns(name)?, self.source.progress)?;
        let triple = triple_names(name).filter(|_| columns.len() == 3);
        columns
            .iter_mut()
            .zip(triple.into_iter().flatten())
            .for_each(|(column, name)| column.name = name.to_owned());
        Ok(columns)
    }

    /// PyTorch Geometric's `face`, which has a column for each triangle.
    fn triangles(&self, corners: &mut Array) -> Result<Table, ErrorKind> {
        corners.transpose();
        let matrix = self.matrix(std::slice::from_ref(corners))?.to_rows::<f64>();
        let items = Values::I32(
            matrix
                .values()
                .iter()
                .map(|&corner| corner as i32)
                .collect(),
        );
        let lists = Lists {
            offsets: (0..=matrix.len()).map(|face| 3 * face).collect(),
            items,
        };
        Ok(Table {
            name: "face".to_owned(),
            len: matrix.len(),
            columns: vec![Attribute::new("vertex_indices", Values::List(lists.into()))],
        })
    }

    fn lists(&self, name: &str, items: &Array, offsets: &Array) -> Result<Values, ErrorKind> {
        let items = self.column(items)?;
        let offsets = self.column(offsets)?;
        let offsets: Vec<usize> = (0..offsets.len())
            .map(|row| offsets.number(row) as usize)
            .collect();
        if offsets.first() != Some(&0)
            || offsets.last() != Some(&items.len())
            || !offsets.is_sorted()
        {
            return Err(Place::Row {
                table: name.to_owned(),
                row: 0,
            }
            .error("the offsets do not divide the list's items"));
        }
        Ok(Values::List(Lists { offsets, items }.into()))
    }

    /// An array's first column.
    fn column(&self, array: &Array) -> Result<Values, ErrorKind> {
        let first = array
            .columns("")?
            .into_iter()
            .next()
            .ok_or_else(|| ErrorKind::invalid("an array has no columns"))?;
        first.into_values(self.source.progress)
    }

    /// Numeric arrays of one length, side by side.
    fn matrix(&self, arrays: &[Array]) -> Result<Matrix, ErrorKind> {
        let columns: Vec<Vec<Column>> = arrays
            .iter()
            .map(|array| array.columns(""))
            .collect::<Result<_, _>>()?;
        let numbers: Vec<_> = columns
            .iter()
            .flatten()
            .filter_map(Column::numbers)
            .collect();
        Ok(binary::matrix(&numbers, self.source.progress)?)
    }
}
