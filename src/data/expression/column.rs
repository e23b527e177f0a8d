//! What a name in an expression can refer to.

use std::sync::OnceLock;

use crate::data::{Categories, Dataset, Degree, Graph, Matrix, Values};

pub const AXES: [&str; 3] = ["x", "y", "z"];
const ROW_NAMES: &str = "name";

pub enum Column<'a> {
    /// Of the positions or the features.
    Matrix(&'a Matrix, usize),
    Numbers(&'a Values, Option<Categories>),
    /// The edges are counted when the first row is tested.
    Degrees(&'a Graph, Degree, OnceLock<Vec<u32>>),
    Texts(&'a [String]),
    Lists,
}

impl<'a> Column<'a> {
    /// A bare `y` is the coordinate, and a quoted one is first an attribute.
    pub fn find(dataset: &'a Dataset, name: &str, is_quoted: bool) -> Option<Self> {
        let coordinate = || {
            let positions = dataset.positions.as_deref()?;
            let mut axes = AXES.iter().take(positions.dim());
            let axis = axes.position(|axis| axis.eq_ignore_ascii_case(name))?;
            Some(Self::Matrix(positions, axis))
        };
        let attribute = || {
            Some(match &*dataset.attribute(name)?.values {
                Values::Text(texts) => Self::Texts(texts),
                Values::List(_) => Self::Lists,
                numbers => Self::Numbers(numbers, dataset.categories(name)),
            })
        };
        let row_names = || {
            let names = dataset.names.as_deref().filter(|_| name == ROW_NAMES)?;
            Some(Self::Texts(names))
        };
        let degrees = || {
            let graph = dataset.graph.as_deref()?;
            let kind = Degree::kinds(graph).iter().find(|it| it.name() == name)?;
            Some(Self::Degrees(graph, *kind, OnceLock::new()))
        };
        let feature = || {
            let column = dataset.feature_titles().position(|title| title == name)?;
            Some(Self::Matrix(dataset.features.as_deref()?, column))
        };
        let found = if is_quoted {
            attribute().or_else(coordinate)
        } else {
            coordinate().or_else(attribute)
        };
        found.or_else(row_names).or_else(feature).or_else(degrees)
    }

    /// All that can be found, but for the features, which may be thousands.
    pub fn names(dataset: &Dataset) -> Vec<&str> {
        let dim = dataset.positions.as_ref().map_or(0, |points| points.dim());
        let attributes = dataset.attributes.iter().map(|it| it.name.as_str());
        let axes = AXES.into_iter().take(dim);
        let degrees = dataset.graph.iter().flat_map(|graph| Degree::kinds(graph));
        let degrees = degrees.map(|kind| kind.name());
        axes.chain(dataset.names.as_ref().map(|_| ROW_NAMES))
            .chain(degrees.filter(|name| dataset.attribute(name).is_none()))
            .chain(attributes)
            .collect()
    }

    pub fn is_numeric(&self) -> bool {
        matches!(
            self,
            Self::Matrix(..) | Self::Numbers(..) | Self::Degrees(..)
        )
    }

    /// NaN unless it is numeric.
    #[inline]
    pub fn number(&self, row: usize) -> f64 {
        match self {
            Self::Matrix(matrix, column) => matrix.get(row, *column),
            Self::Numbers(values, _) => values.number(row),
            Self::Degrees(graph, kind, counts) => {
                counts.get_or_init(|| kind.counts(graph))[row].into()
            }
            Self::Texts(_) | Self::Lists => f64::NAN,
        }
    }

    /// A number as this column would hold it, so that a 32-bit 0.1 equals `0.1`.
    pub fn rounded(&self, number: f64) -> f64 {
        match self {
            Self::Matrix(Matrix::F32(_), _) | Self::Numbers(Values::F32(_), _) => {
                f64::from(number as f32)
            }
            _ => number,
        }
    }
}
