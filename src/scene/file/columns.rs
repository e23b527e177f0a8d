//! Columns, matrices and graphs as arrays. Reading checks all that the rest of the program takes
//! for granted.

use serde::{Deserialize, Serialize};

use super::archive::{Reader, Writer};
use super::{check, damaged};
use crate::data::{Edge, Graph, Lists, Matrix, Values};
use crate::scene::error::JobError;
use crate::with_numbers;

/// A part of a scene in its file, with the names of arrays in place of its values.
pub trait Record: Sized {
    type Value;

    fn write(value: &Self::Value, out: &mut Writer) -> Result<Self, JobError>;
    fn read(&self, archive: &mut Reader) -> Result<Self::Value, JobError>;
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Column {
    Numbers(String),
    Text(Texts),
    List { offsets: String, items: Box<Column> },
}

/// UTF-8 end to end, since NumPy's own texts are all as wide as the widest.
#[derive(Clone, Serialize, Deserialize)]
pub struct Texts {
    offsets: String,
    bytes: String,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct MatrixRecord {
    array: String,
    columns: usize,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct GraphRecord {
    offsets: String,
    targets: String,
    weights: Option<String>,
    directed: bool,
}

impl Record for Column {
    type Value = Values;

    fn write(values: &Values, out: &mut Writer) -> Result<Self, JobError> {
        Ok(with_numbers!(values,
            numbers => Self::Numbers(out.array(numbers)?),
            Values::Text(texts) => Self::Text(Texts::write(texts, out)?),
            Values::List(lists) => Self::List {
                offsets: out.array(&Vec::from_iter(lists.offsets.iter().map(|&offset| offset as u64)))?,
                items: Box::new(Self::write(&lists.items, out)?),
            },
        ))
    }

    fn read(&self, archive: &mut Reader) -> Result<Values, JobError> {
        Ok(match self {
            Self::Numbers(array) => archive.values(array)?,
            Self::Text(texts) => texts.read(archive)?.into(),
            Self::List { offsets, items } => {
                let offsets = archive.array::<u64>(offsets)?;
                let items = items.read(archive)?;
                check_offsets(&offsets, items.len())?;
                Values::List(Box::new(Lists {
                    offsets: offsets.into_iter().map(|at| at as usize).collect(),
                    items,
                }))
            }
        })
    }
}

impl Record for Texts {
    type Value = Vec<String>;

    fn write(texts: &Vec<String>, out: &mut Writer) -> Result<Self, JobError> {
        let mut offsets = vec![0_u64];
        for text in texts {
            offsets.push(offsets[offsets.len() - 1] + text.len() as u64);
        }
        Ok(Self {
            offsets: out.array(&offsets)?,
            bytes: out.array(texts.concat().as_bytes())?,
        })
    }

    fn read(&self, archive: &mut Reader) -> Result<Vec<String>, JobError> {
        let offsets = archive.array::<u64>(&self.offsets)?;
        let bytes = archive.array::<u8>(&self.bytes)?;
        check_offsets(&offsets, bytes.len())?;
        let text =
            |ends: &[u64]| String::from_utf8(bytes[ends[0] as usize..ends[1] as usize].to_vec());
        offsets
            .windows(2)
            .map(text)
            .collect::<Result<_, _>>()
            .map_err(damaged)
    }
}

impl Record for MatrixRecord {
    type Value = Matrix;

    fn write(matrix: &Matrix, out: &mut Writer) -> Result<Self, JobError> {
        Ok(Self {
            array: out.matrix(matrix)?,
            columns: matrix.dim(),
        })
    }

    fn read(&self, archive: &mut Reader) -> Result<Matrix, JobError> {
        let values = archive.values(&self.array)?;
        check(
            self.columns > 0 && values.len().is_multiple_of(self.columns),
            "a matrix has a broken row",
        )?;
        match values {
            Values::F32(values) => Ok(Matrix::new(values, self.columns)),
            Values::F64(values) => Ok(Matrix::new(values, self.columns)),
            _ => Err(damaged("a matrix holds no floats")),
        }
    }
}

impl Record for GraphRecord {
    type Value = Graph;

    fn write(graph: &Graph, out: &mut Writer) -> Result<Self, JobError> {
        Ok(Self {
            offsets: out.array(graph.offsets())?,
            targets: out.array(graph.targets())?,
            weights: graph
                .weights()
                .map(|weights| out.array(weights))
                .transpose()?,
            directed: graph.is_directed(),
        })
    }

    fn read(&self, archive: &mut Reader) -> Result<Graph, JobError> {
        let offsets = archive.array::<u32>(&self.offsets)?;
        let targets = archive.array::<u32>(&self.targets)?;
        check_offsets(&offsets, targets.len())?;
        let graph = Graph::from_sorted_rows(offsets, targets, self.directed);
        let nodes = graph.node_count();
        let is_row =
            |row: &[u32]| row.is_sorted() && row.last().is_none_or(|&last| (last as usize) < nodes);
        check(
            (0..nodes as u32).all(|node| is_row(graph.neighbours(node))),
            "a graph's edges are out of order",
        )?;
        let Some(weights) = &self.weights else {
            return Ok(graph);
        };
        let weights = archive.array::<f64>(weights)?;
        check(
            weights.len() == graph.targets().len(),
            "a graph lacks weights",
        )?;
        let arcs = graph
            .arcs()
            .zip(weights)
            .map(|(arc, weight)| Edge { weight, ..arc });
        let edges: Vec<_> = arcs
            .filter(|arc| self.directed || arc.source <= arc.target)
            .collect();
        Ok(Graph::new(nodes, &edges, self.directed, true)?)
    }
}

fn check_offsets<T: Copy + Ord + Into<u64>>(offsets: &[T], items: usize) -> Result<(), JobError> {
    let ends = [offsets.first(), offsets.last()].map(|end| end.map(|&end| end.into()));
    check(
        ends == [Some(0), Some(items as u64)] && offsets.is_sorted(),
        "offsets do not suit their items",
    )
}
