//! A dataset, each part of which is either stored or left in the layer's source.

use std::sync::{Arc, Weak};

use serde::{Deserialize, Serialize};

use super::archive::{Reader, Writer};
use super::columns::{Column, GraphRecord, MatrixRecord, Record, Texts};
use super::las::LasHeaderRecord;
use super::{check, damaged};
use crate::data::{Attribute, Dataset, Graph, Provenance, Table};
use crate::scene::error::JobError;
use crate::scene::model::{Origin, is};

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Part<R> {
    Source,
    Stored(R),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct DatasetRecord {
    positions: Option<Part<MatrixRecord>>,
    features: Option<Part<MatrixRecord>>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    feature_names: Option<Vec<String>>,
    names: Option<Part<Texts>>,
    graph: Option<Part<GraphRecord>>,
    attributes: Vec<(String, Part<Column>)>,
    tables: Part<Vec<TableRecord>>,
    comments: Vec<String>,
    axes: Vec<(usize, Column)>,
    las: Option<LasHeaderRecord>,
}

#[derive(Clone, Serialize, Deserialize)]
struct TableRecord {
    name: String,
    rows: usize,
    columns: Vec<(String, Column)>,
}

impl DatasetRecord {
    /// Leaves out whatever is still as it was in `origin`.
    pub fn write(
        dataset: &Dataset,
        origin: Option<&Origin>,
        out: &mut Writer,
    ) -> Result<Self, JobError> {
        let Dataset {
            positions,
            features,
            feature_names,
            names,
            attributes,
            graph,
            tables,
            provenance,
        } = dataset;
        let Provenance {
            comments,
            las,
            axes,
        } = provenance;
        let attribute = |attribute: &Attribute| {
            if origin.is_some_and(|origin| origin.has_attribute(attribute)) {
                Ok((attribute.name.clone(), Part::Source))
            } else {
                Ok((
                    attribute.name.clone(),
                    Part::Stored(Column::write(&attribute.values, out)?),
                ))
            }
        };
        Ok(Self {
            attributes: each(attributes, attribute)?,
            positions: write_part(positions, origin.map(|origin| &origin.matrices[0]), out)?,
            features: write_part(features, origin.map(|origin| &origin.matrices[1]), out)?,
            feature_names: feature_names.as_deref().cloned(),
            names: write_part(names, origin.map(|origin| &origin.names), out)?,
            graph: write_part(graph, origin.map(|origin| &origin.graph), out)?,
            tables: if origin
                .is_some_and(|origin| !tables.is_empty() && origin.has_tables_of(dataset))
            {
                Part::Source
            } else {
                Part::Stored(each(tables, |table| TableRecord::write(table, out))?)
            },
            comments: comments.clone(),
            axes: each(axes, |(place, empty)| {
                Ok((*place, Column::write(empty, out)?))
            })?,
            las: las
                .as_ref()
                .map(|las| LasHeaderRecord::write(las, out))
                .transpose()?,
        })
    }

    pub fn uses_source(&self) -> bool {
        fn is_left<R>(part: Option<&Part<R>>) -> bool {
            matches!(part, Some(Part::Source))
        }
        [&self.positions, &self.features]
            .into_iter()
            .any(|matrix| is_left(matrix.as_ref()))
            || is_left(self.names.as_ref())
            || is_left(self.graph.as_ref())
            || is_left(Some(&self.tables))
            || self
                .attributes
                .iter()
                .any(|(_, values)| is_left(Some(values)))
    }

    /// An attribute that was left in the source, and is not there now.
    pub fn lacking_in(&self, source: &Dataset) -> Option<&str> {
        let mut left = self
            .attributes
            .iter()
            .filter(|(_, values)| matches!(values, Part::Source));
        left.find(|(name, _)| source.attribute(name).is_none())
            .map(|(name, _)| name.as_str())
    }

    pub fn read(&self, source: &Dataset, archive: &mut Reader) -> Result<Dataset, JobError> {
        let attribute = |(name, part): &(String, Part<Column>)| {
            let values = part.read(source.attribute(name).map(|found| &found.values), archive)?;
            Ok(Attribute {
                name: name.clone(),
                values,
            })
        };
        let dataset = Dataset {
            attributes: each(&self.attributes, attribute)?,
            positions: read_part(&self.positions, &source.positions, archive)?,
            features: read_part(&self.features, &source.features, archive)?,
            feature_names: self.feature_names.clone().map(Arc::new),
            names: read_part(&self.names, &source.names, archive)?,
            graph: read_part(&self.graph, &source.graph, archive)?,
            tables: match &self.tables {
                Part::Source => source.tables.clone(),
                Part::Stored(tables) => each(tables, |table| table.read(archive))?,
            },
            provenance: Provenance {
                comments: self.comments.clone(),
                axes: each(&self.axes, |(place, empty)| {
                    Ok((*place, empty.read(archive)?))
                })?,
                las: self
                    .las
                    .as_ref()
                    .map(|las| las.read(archive).map(Arc::new))
                    .transpose()?,
            },
        };
        let mut lengths = (dataset
            .attributes
            .iter()
            .map(|attribute| attribute.values.len()))
        .chain(dataset.features.iter().map(|features| features.len()))
        .chain(dataset.names.iter().map(|names| names.len()))
        .chain(dataset.graph.as_deref().map(Graph::node_count));
        check(
            lengths.all(|len| len == dataset.len()),
            "a layer's parts differ in length",
        )?;
        check(
            dataset
                .positions
                .iter()
                .all(|points| matches!(points.dim(), 2 | 3)),
            "positions are not 2-D or 3-D",
        )?;
        Ok(dataset)
    }
}

impl<R: Record> Part<R> {
    fn read(
        &self,
        in_source: Option<&Arc<R::Value>>,
        archive: &mut Reader,
    ) -> Result<Arc<R::Value>, JobError> {
        match self {
            Self::Source => in_source
                .cloned()
                .ok_or_else(|| damaged("a layer needs a part that its source lacks")),
            Self::Stored(record) => record.read(archive).map(Arc::new),
        }
    }
}

fn write_part<R: Record>(
    part: &Option<Arc<R::Value>>,
    as_read: Option<&Weak<R::Value>>,
    out: &mut Writer,
) -> Result<Option<Part<R>>, JobError> {
    let write = |part: &Arc<R::Value>| {
        if as_read.is_some_and(|read| is(read, part)) {
            Ok(Part::Source)
        } else {
            R::write(part, out).map(Part::Stored)
        }
    };
    part.as_ref().map(write).transpose()
}

fn read_part<R: Record>(
    part: &Option<Part<R>>,
    in_source: &Option<Arc<R::Value>>,
    archive: &mut Reader,
) -> Result<Option<Arc<R::Value>>, JobError> {
    part.as_ref()
        .map(|part| part.read(in_source.as_ref(), archive))
        .transpose()
}

fn each<T, R>(
    items: &[T],
    convert: impl FnMut(&T) -> Result<R, JobError>,
) -> Result<Vec<R>, JobError> {
    items.iter().map(convert).collect()
}

impl Record for TableRecord {
    type Value = Table;

    fn write(table: &Table, out: &mut Writer) -> Result<Self, JobError> {
        let columns = each(&table.columns, |column| {
            Ok((column.name.clone(), Column::write(&column.values, out)?))
        })?;
        Ok(Self {
            name: table.name.clone(),
            rows: table.len,
            columns,
        })
    }

    fn read(&self, archive: &mut Reader) -> Result<Table, JobError> {
        let columns = each(&self.columns, |(name, column)| {
            Ok(Attribute::new(name, column.read(archive)?))
        })?;
        check(
            columns
                .iter()
                .all(|column| column.values.len() == self.rows),
            "a table's columns differ in length",
        )?;
        Ok(Table {
            name: self.name.clone(),
            len: self.rows,
            columns,
        })
    }
}
