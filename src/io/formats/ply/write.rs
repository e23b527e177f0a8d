//! A whole dataset as binary PLY, which holds every number exactly.

use std::fmt::Write as _;
use std::fs::File;
use std::io::{BufWriter, Write};

use super::encode::{Element, Property, write_edges};
use crate::data::{Attribute, Dataset, Matrix, Progress, Table, Values, parallel};
use crate::io::ErrorKind;
use crate::io::shared::binary::{Packed, Scalar};
use crate::io::write::names::Names;
use crate::io::write::note_left_out;
use crate::with_rows;

const TYPE_NAMES: [(Scalar, &str); 10] = [
    (Scalar::I8, "char"),
    (Scalar::U8, "uchar"),
    (Scalar::I16, "short"),
    (Scalar::U16, "ushort"),
    (Scalar::I32, "int"),
    (Scalar::U32, "uint"),
    (Scalar::F32, "float"),
    (Scalar::F64, "double"),
    (Scalar::I64, "int64"),
    (Scalar::U64, "uint64"),
];

pub fn write(
    file: &mut BufWriter<File>,
    dataset: &Dataset,
    progress: &Progress,
) -> Result<(), ErrorKind> {
    let positions = dataset
        .positions
        .as_deref()
        .ok_or_else(|| ErrorKind::invalid("PLY needs positions, and this has none"))?;
    let mut left_out = Vec::from_iter(dataset.names.is_some().then(|| "the names".to_owned()));
    left_out.extend(dataset.provenance.parts_beside_comments());
    let lists_edges = |table: &Table| {
        ["edge", "face"]
            .iter()
            .any(|name| table.name.eq_ignore_ascii_case(name))
    };
    let edges = dataset
        .graph
        .as_deref()
        .filter(|_| !dataset.tables.iter().any(lists_edges));

    let mut vertex = element(
        "vertex",
        dataset.len(),
        &dataset.attributes,
        &mut left_out,
        progress,
    );
    if let Some(features) = &dataset.features {
        let titles = dataset.feature_titles().enumerate();
        vertex.properties.extend(
            titles.map(|(column, title)| Property::plain(title, column_of(features, column))),
        );
    }
    add_axes(&mut vertex.properties, dataset, positions);
    let mut elements = vec![vertex];
    elements.extend(dataset.tables.iter().map(|table| {
        element(
            &table.name,
            table.len,
            &table.columns,
            &mut left_out,
            progress,
        )
    }));
    note_left_out("PLY", left_out, progress);

    let mut provenance = dataset.portable_provenance();
    provenance.set_directed_edges(
        dataset
            .graph
            .as_ref()
            .is_some_and(|graph| graph.is_directed()),
    );
    let edge_element = edges.map(Element::of_edges);
    let declared = Vec::from_iter(elements.iter().chain(&edge_element));
    file.write_all(header(&declared, &provenance.comments, progress).as_bytes())?;
    let rows: usize = elements.iter().map(|element| element.len).sum();
    let arcs = edges.map_or(0, |graph| graph.targets().len());
    progress.begin("Writing", (rows + arcs) as u64);
    elements
        .iter()
        .filter(|element| !element.properties.is_empty())
        .try_for_each(|element| element.write_rows(file, 0, progress))?;
    edges.map_or(Ok(()), |graph| write_edges(file, graph, progress))
}

/// One of the parts of a cloud that has only positions and attributes.
pub struct Vertices<'a> {
    element: Element<'a>,
    /// With a count of 0.
    pub header: String,
}

impl<'a> Vertices<'a> {
    pub fn of(cloud: &'a Dataset, positions: &'a Matrix, progress: &Progress) -> Self {
        let mut left_out = Vec::from_iter(cloud.provenance.parts_beside_comments());
        let mut element = element("vertex", 0, &cloud.attributes, &mut left_out, progress);
        add_axes(&mut element.properties, cloud, positions);
        note_left_out("PLY", left_out, progress);
        let header = header(&[&element], &cloud.portable_provenance().comments, progress);
        element.len = cloud.len();
        Self { element, header }
    }

    /// `header` with a count. It is as long as it would be for `most`, so it can be written over.
    pub fn counted(header: &str, count: u64, most: u64) -> String {
        let line = format!("\nelement vertex {count:<0$}\n", most.to_string().len());
        header.replacen("\nelement vertex 0\n", &line, 1)
    }

    /// From the row `first` on.
    pub fn write(
        &self,
        file: &mut impl Write,
        first: usize,
        progress: &Progress,
    ) -> Result<(), ErrorKind> {
        self.element.write_rows(file, first, progress)
    }
}

fn element<'a>(
    name: &'a str,
    len: usize,
    columns: &'a [Attribute],
    left_out: &mut Vec<String>,
    progress: &Progress,
) -> Element<'a> {
    let property = |Attribute { name, values }: &'a Attribute| {
        let (items, offsets) = match &**values {
            Values::List(lists) => (&lists.items, Some(&lists.offsets[..])),
            values => (values, None),
        };
        let Some(numbers) = Packed::view(items) else {
            left_out.push(format!("the text of {name}"));
            return None;
        };
        let is_short = |offsets: &[usize]| {
            offsets
                .windows(2)
                .all(|ends| ends[1] - ends[0] <= u8::MAX.into())
        };
        let list = offsets.map(|offsets| {
            (
                offsets,
                if is_short(offsets) {
                    Scalar::U8
                } else {
                    Scalar::U32
                },
            )
        });
        Some(Property {
            name: name.clone(),
            numbers,
            scalar: standard_type(name, &numbers, progress),
            list,
        })
    };
    Element {
        name,
        len,
        properties: columns.iter().filter_map(property).collect(),
    }
}

/// PLY has no 64-bit integers, and few readers take the names that some writers give them.
fn standard_type(name: &str, numbers: &Packed, progress: &Progress) -> Scalar {
    if !matches!(numbers.scalar, Scalar::I64 | Scalar::U64) {
        return numbers.scalar;
    }
    // Below 2⁵³, reading an integer as a double is exact.
    let is_small =
        parallel::position(numbers.len, |row| numbers.get(row).abs() >= 2f64.powi(53)).is_none();
    let scalar = [Scalar::I32, Scalar::F64]
        .into_iter()
        .find(|&scalar| is_small && holds(scalar, numbers));
    progress.note(match scalar {
        Some(scalar) => {
            format!("Wrote {name} as {}, which holds its values: PLY has no 64-bit integers.", type_name(scalar))
        }
        None => format!("Wrote {name} in 64 bits, which is not standard PLY. Some programs will refuse the file."),
    });
    scalar.unwrap_or(numbers.scalar)
}

fn holds(scalar: Scalar, numbers: &Packed) -> bool {
    let changes = |row| {
        let number = numbers.get(row);
        let mut bytes = [0; 8];
        scalar.write(number, &mut bytes);
        scalar.read(&bytes, false) != number && !number.is_nan()
    };
    scalar == numbers.scalar || parallel::position(numbers.len, changes).is_none()
}

/// Puts x, y and z where the source had them, and in its types if those hold the values.
fn add_axes<'a>(properties: &mut Vec<Property<'a>>, dataset: &Dataset, positions: &'a Matrix) {
    let zeros = Packed {
        bytes: &[0; 8],
        stride: 0,
        ..column_of(positions, 0)
    };
    let mut axes = [0, 1, 2].map(|axis| {
        let numbers = if axis < positions.dim() {
            column_of(positions, axis)
        } else {
            zeros
        };
        let mut property = Property::plain(["x", "y", "z"][axis].to_owned(), numbers);
        let Some((place, declared)) = dataset.provenance.axes.get(axis) else {
            return (axis, property);
        };
        let scalar = Packed::view(declared).map(|declared| declared.scalar);
        let is_usable = |&scalar: &Scalar| {
            !matches!(scalar, Scalar::I64 | Scalar::U64) && holds(scalar, &numbers)
        };
        property.scalar = scalar.filter(is_usable).unwrap_or(numbers.scalar);
        (*place, property)
    });
    // An attribute that only shares a name with an axis must not pass for it.
    for property in properties
        .iter_mut()
        .filter(|property| ["x", "y", "z"].contains(&property.name.as_str()))
    {
        property.name.push_str("_attribute");
    }
    axes.sort_by_key(|axis| axis.0);
    axes.into_iter()
        .for_each(|(place, property)| properties.insert(place.min(properties.len()), property));
}

fn column_of(matrix: &Matrix, column: usize) -> Packed<'_> {
    let scalar = if matches!(matrix, Matrix::F32(_)) {
        Scalar::F32
    } else {
        Scalar::F64
    };
    let all = Packed::dense(
        with_rows!(matrix, rows => bytemuck::cast_slice(rows.values())),
        scalar,
        cfg!(target_endian = "big"),
    );
    Packed {
        len: matrix.len(),
        stride: matrix.dim() * all.stride,
        ..all
    }
    .shifted(column * all.stride)
}

fn type_name(scalar: Scalar) -> &'static str {
    TYPE_NAMES
        .iter()
        .find(|known| known.0 == scalar)
        .map_or("float", |known| known.1)
}

fn header(elements: &[&Element], comments: &[String], progress: &Progress) -> String {
    let mut text = "ply\nformat binary_little_endian 1.0\n".to_owned();
    for comment in comments
        .iter()
        .flat_map(|comment| comment.split(['\r', '\n']))
    {
        _ = writeln!(
            text,
            "{}{comment}",
            if comment.starts_with("obj_info ") {
                ""
            } else {
                "comment "
            }
        );
    }
    let mut element_names = Names::new(&[], |c| c.is_ascii_graphic(), progress);
    for element in elements {
        _ = writeln!(
            text,
            "element {} {}",
            element_names.claim(element.name),
            element.len
        );
        let mut names = element_names.fresh();
        for property in &element.properties {
            let list = property.list.map_or(String::new(), |(_, length)| {
                format!("list {} ", type_name(length))
            });
            _ = writeln!(
                text,
                "property {list}{} {}",
                type_name(property.scalar),
                names.claim(&property.name)
            );
        }
    }
    text + "end_header\n"
}
