//! Turns a file's columns into a cloud or a feature matrix.

use crate::data::{Attribute, Dataset, MAX_ROWS, Progress, Values, parallel};
use crate::io::ErrorKind;
use crate::io::shared::binary::{self, Packed};

const AXES: [&str; 3] = ["x", "y", "z"];

/// A named column. One that is still packed goes from the file into a matrix with no copy between.
pub struct Column<'a> {
    pub name: String,
    pub content: Content<'a>,
}

pub enum Content<'a> {
    Packed(Packed<'a>),
    Decoded(Values),
}

impl Column<'_> {
    pub fn into_values(self, progress: &Progress) -> Result<Values, ErrorKind> {
        match self.content {
            Content::Packed(packed) => Ok(packed.decode(progress)?),
            Content::Decoded(values) => Ok(values),
        }
    }

    pub fn numbers(&self) -> Option<Packed<'_>> {
        match &self.content {
            Content::Packed(packed) => Some(*packed),
            Content::Decoded(values) => Packed::view(values),
        }
    }
}

/// Whether a column of this name holds a coordinate.
pub fn is_axis(name: &str) -> bool {
    AXES.iter().any(|axis| name.eq_ignore_ascii_case(axis))
}

/// Whether a column of this name tells rows apart, and so is no feature.
pub fn is_row_label(name: &str) -> bool {
    ["id", "node", "index"]
        .iter()
        .any(|label| name.eq_ignore_ascii_case(label))
}

/// Whether a column of this name gives each row's class, and so is no feature.
pub fn is_class_label(name: &str) -> bool {
    ["label", "class", "target", "category", "cluster"]
        .iter()
        .any(|label| name.eq_ignore_ascii_case(label))
}

/// Makes names of the first column of text that is called an id or a name, unless the rows have
/// names.
pub fn name_rows(dataset: &mut Dataset) {
    let names_rows = |attribute: &Attribute| {
        let title = attribute.name.to_lowercase();
        let title = title.strip_suffix('s').unwrap_or(&title);
        matches!(*attribute.values, Values::Text(_))
            && (is_row_label(title) || ["name", "word"].contains(&title))
    };
    if dataset.names.is_none()
        && let Some(place) = dataset.attributes.iter().position(names_rows)
        && let Values::Text(names) =
            std::sync::Arc::unwrap_or_clone(dataset.attributes.remove(place).values)
    {
        dataset.names = Some(names.into());
    }
}

/// Which columns are x, y and z.
pub fn find_axes(columns: &[Column]) -> [Option<usize>; 3] {
    AXES.map(|axis| {
        let exact = columns.iter().position(|column| column.name == axis);
        exact.or_else(|| {
            columns
                .iter()
                .position(|column| column.name.eq_ignore_ascii_case(axis))
        })
    })
}

pub fn check_row_count(rows: usize) -> Result<(), ErrorKind> {
    if rows > MAX_ROWS {
        return Err(ErrorKind::invalid(format!(
            "{rows} rows are more than the limit of {MAX_ROWS}"
        )));
    }
    Ok(())
}

/// A cloud with the columns `axes` as positions, and the others as attributes.
pub fn cloud(
    columns: Vec<Column>,
    axes: &[usize],
    progress: &Progress,
) -> Result<Dataset, ErrorKind> {
    let coordinates = axes.iter().map(|&axis| {
        let column = &columns[axis];
        column.numbers().ok_or_else(|| {
            ErrorKind::invalid(format!("{} must be one number for each point", column.name))
        })
    });
    let positions = binary::matrix(&coordinates.collect::<Result<Vec<_>, _>>()?, progress)?;
    let others = columns
        .into_iter()
        .enumerate()
        .filter(|(index, _)| !axes.contains(index));
    Ok(Dataset {
        attributes: attributes(others.map(|(_, column)| column), progress)?,
        ..Dataset::cloud(positions)
    })
}

/// A cloud from columns without names: positions first, and then whatever the values suggest.
pub fn unnamed_cloud(columns: &[Packed], progress: &Progress) -> Result<Dataset, ErrorKind> {
    if columns.len() < 2 {
        return Err(ErrorKind::invalid("a cloud needs at least two columns"));
    }
    let (axes, others) = columns.split_at(columns.len().min(3));
    let mut cloud = Dataset::cloud(binary::matrix(axes, progress)?);
    for (index, column) in others.iter().enumerate() {
        cloud
            .attributes
            .push(Attribute::new(unnamed(index + 3), column.decode(progress)?));
    }
    name_triples(&mut cloud.attributes);
    Ok(cloud)
}

/// What a column without a name is called.
pub fn unnamed(column: usize) -> String {
    format!("column_{column}")
}

/// Names the nameless columns whose values show them to be normals or colours.
pub fn name_triples(attributes: &mut [Attribute]) {
    name_triple(attributes, ["nx", "ny", "nz"], |[x, y, z]| {
        (x * x + y * y + z * z - 1.0).abs() < 0.01
    });
    name_triple(attributes, ["red", "green", "blue"], |channels| {
        channels
            .iter()
            .all(|channel| channel.fract() == 0.0 && (0.0..=255.0).contains(channel))
    });
}

/// Names the last three adjacent, still nameless columns whose rows all fit. An intensity usually
/// comes before them.
fn name_triple(
    attributes: &mut [Attribute],
    names: [&str; 3],
    fits: impl Fn([f64; 3]) -> bool + Sync,
) {
    let found = attributes.windows(3).rposition(|triple| {
        let row_fits = |row| {
            fits(std::array::from_fn(|column| {
                triple[column].values.number(row)
            }))
        };
        triple
            .iter()
            .all(|attribute| attribute.name.starts_with("column_"))
            && parallel::position(triple[0].values.len(), |row| !row_fits(row)).is_none()
    });
    for (attribute, name) in attributes
        .iter_mut()
        .skip(found.unwrap_or(usize::MAX))
        .zip(names)
    {
        attribute.name = name.to_owned();
    }
}

/// Features from the numeric columns. Those that hold text, or number or label the rows, become
/// attributes.
pub fn features(columns: Vec<Column>, progress: &Progress) -> Result<Dataset, ErrorKind> {
    let is_label = |column: &Column| {
        column.numbers().is_none() || is_row_label(&column.name) || is_class_label(&column.name)
    };
    let (labels, values): (Vec<_>, Vec<_>) = columns.into_iter().partition(is_label);
    let numbers: Vec<_> = values.iter().filter_map(Column::numbers).collect();
    let mut dataset = Dataset {
        attributes: attributes(labels, progress)?,
        ..unnamed_features(&numbers, progress)?
    };
    dataset.name_features(values.into_iter().map(|column| column.name).collect());
    Ok(dataset)
}

pub fn unnamed_features(columns: &[Packed], progress: &Progress) -> Result<Dataset, ErrorKind> {
    if columns.is_empty() {
        return Err(ErrorKind::invalid("it has no columns of numbers"));
    }
    Ok(Dataset {
        features: Some(binary::matrix(columns, progress)?.into()),
        ..Dataset::default()
    })
}

pub fn attributes<'a>(
    columns: impl IntoIterator<Item = Column<'a>>,
    progress: &Progress,
) -> Result<Vec<Attribute>, ErrorKind> {
    let decode = |column: Column| {
        Ok(Attribute::new(
            column.name.clone(),
            column.into_values(progress)?,
        ))
    };
    columns.into_iter().map(decode).collect()
}
