//! Decides where each attribute goes: into the field of its name if that holds its values, or else
//! into extra bytes.

use std::sync::Arc;

use las::raw::Header;

use super::fields::{Field, Layout};
use super::records::zeros;
use super::standard::{self, is_same_word};
use super::{crs, header, invalid, padded};
use crate::data::{Attribute, Dataset, LasHeader, Progress, Provenance, Values, parallel};
use crate::io::ErrorKind;
use crate::io::error::quoted;
use crate::io::shared::binary::{Packed, Scalar};
use crate::with_numbers;

pub struct Placement {
    pub header: Header,
    pub metadata: LasHeader,
    pub layout: Layout,
    /// The numbers to store in each of the layout's fields. A field without any holds zeros.
    pub columns: Vec<Option<Arc<Values>>>,
}

impl Placement {
    pub fn new(cloud: &Dataset, progress: &Progress) -> Result<Self, ErrorKind> {
        let mut waiting = cloud.attributes.clone();
        let mut metadata = cloud.provenance.las.as_deref().cloned().unwrap_or_default();
        let mut header = if metadata.header.is_empty() {
            standard::fill(cloud, &mut waiting, progress);
            new_header(cloud, standard::has_standard_time(cloud, &waiting))?
        } else {
            Header::read_from(&metadata.header[..]).map_err(invalid)?
        };
        crs::declare(cloud, &mut header, &mut metadata, progress)?;
        list_files(&cloud.provenance, &mut metadata, progress);
        let mut layout = Layout::of(&header, &metadata)?;
        standard::fill_scan_angle(&layout, &mut waiting);
        let mut placed: Vec<(String, Arc<Values>)> = Vec::new();
        for is_match in [|a: &str, b: &str| a == b, is_same_word] {
            waiting.retain(|Attribute { name, values }| {
                let is_free = |field: &&Field| placed.iter().all(|(taken, _)| *taken != field.name);
                let field = layout
                    .fields
                    .iter()
                    .filter(|field| is_match(&field.name, name))
                    .find(is_free);
                let entry =
                    field.and_then(|field| Some((field.name.clone(), stored(field, values)?)));
                entry.map(|entry| placed.push(entry)).is_none()
            });
        }
        let mut left_out = Vec::new();
        for Attribute { name, values } in waiting
            .into_iter()
            .flat_map(|attribute| spread(attribute, progress))
        {
            let Some(given) =
                Packed::view(&values).and_then(|numbers| layout.add(&name, numbers.scalar))
            else {
                left_out.push(quoted(&name));
                continue;
            };
            if given != name {
                let name = quoted(&name);
                let given = quoted(&given);
                progress.note(format!(
                    "Wrote {name} as {given}: LAS has another use for that name, or it is too long."
                ));
            }
            placed.push((given, values));
        }
        if !left_out.is_empty() {
            let names = left_out.join(", ");
            progress.note(format!(
                "Left out {names}: LAS holds no text, no uneven lists and at most 341 extra fields."
            ));
        }
        let column = |field: &Field| {
            placed
                .iter()
                .find(|(name, _)| *name == field.name)
                .map(|(_, values)| values.clone())
        };
        Ok(Self {
            columns: layout.fields.iter().map(column).collect(),
            header,
            metadata,
            layout,
        })
    }
}

/// Keeps the names of the files that the cloud was merged from.
fn list_files(provenance: &Provenance, metadata: &mut LasHeader, progress: &Progress) {
    let names = provenance.file_names_in_comments().join("\n");
    if names.len() > u16::MAX.into() {
        progress.note("Left out the names of the merged files, which are too many for LAS.");
    } else if !names.is_empty() {
        let key = Provenance::FILE_NAMES_RECORD;
        let record = header::record(key, "Merged files", names.into_bytes());
        metadata.before.push(record);
    }
}

/// LAS 1.4, in the smallest current point format that has room for the colours.
fn new_header(cloud: &Dataset, has_standard_time: bool) -> Result<Header, ErrorKind> {
    let version = las::Version::new(1, 4);
    let mut header = Header {
        version,
        header_size: version.header_size(),
        global_encoding: LasHeader::WKT
            | if has_standard_time {
                LasHeader::STANDARD_TIME
            } else {
                0
            },
        system_identifier: padded("OTHER"),
        generating_software: padded(concat!("Nearwalk ", env!("CARGO_PKG_VERSION"))),
        point_data_record_format: if cloud.has_colours() {
            7 + u8::from(cloud.attribute("nir").is_some())
        } else {
            6
        },
        x_scale_factor: 0.001,
        y_scale_factor: 0.001,
        z_scale_factor: 0.001,
        ..Header::default()
    };
    header.point_data_record_length =
        Layout::standard(header::point_format(&header))?.length as u16;
    Ok(header)
}

/// The numbers in each row and all of them together, if every row has as many.
fn evenly(values: &Values) -> Option<(usize, &Values)> {
    let Values::List(lists) = values else {
        return values.is_numeric().then_some((1, values));
    };
    let width = lists.offsets.get(1).copied().unwrap_or(0);
    let is_even = lists
        .offsets
        .iter()
        .enumerate()
        .all(|(row, &offset)| offset == row * width);
    (is_even && lists.items.is_numeric()).then_some((width, &lists.items))
}

/// What `field` must store to give `values` back, if it can.
#[allow(clippy::unnecessary_cast, reason = "one expression serves every type")]
fn stored(field: &Field, values: &Arc<Values>) -> Option<Arc<Values>> {
    let (_, items) =
        evenly(values).filter(|&(width, _)| width == field.count || values.is_empty())?;
    let largest = field.bits.map_or(f64::INFINITY, |(_, mask)| mask.into());
    let is_gap = |item| field.no_data.is_some() && items.number(item).is_nan();
    let has_gaps = field.no_data.is_some() && parallel::position(items.len(), is_gap).is_some();
    if !has_gaps && field.scaling.is_none() && Packed::view(items)?.scalar == field.scalar {
        let fits = field.bits.is_none()
            || parallel::position(items.len(), |item| items.number(item) > largest).is_none();
        return fits.then(|| {
            if values.is_numeric() {
                values.clone()
            } else {
                Arc::new(items.clone())
            }
        });
    }
    let scaling = |item| {
        field
            .scaling
            .map_or((1.0, 0.0), |scaling| scaling[item % field.count])
    };
    let mut stored = zeros(field.scalar, items.len());
    let is_integer = stored.is_integer();
    let unscaled: &(dyn Fn(usize) -> f64 + Sync) = &|item| {
        let (scale, offset) = scaling(item);
        let number = (items.number(item) - offset) / scale;
        if is_integer { number.round() } else { number }
    };
    with_numbers!(&mut stored,
        numbers => numbers.iter_mut().enumerate().for_each(|(item, number)| *number = unscaled(item) as _),
        _ => {},
    );
    if let Some(words) = field.no_data {
        let bytes: &mut [u8] =
            with_numbers!(&mut stored, numbers => bytemuck::cast_slice_mut(numbers), _ => &mut []);
        for (item, number) in bytes
            .chunks_exact_mut(field.scalar.size())
            .enumerate()
            .filter(|(item, _)| is_gap(*item))
        {
            number.copy_from_slice(&words[item % field.count][..number.len()]);
        }
    }
    // Scaled floats of 64 bits may miss by their last bit, which is no reason to move them to
    // another field.
    if field.scaling.is_some() && field.scalar == Scalar::F64 {
        return Some(Arc::new(stored));
    }
    let differs = |item| {
        let ((scale, offset), number, wanted) =
            (scaling(item), stored.number(item), items.number(item));
        // Past 2⁵³, floats cannot tell whether two integers are equal.
        let is_vague = items.is_integer() && wanted.abs() >= 2_f64.powi(53);
        is_vague
            || number > largest
            || (number * scale + offset != wanted && !(number.is_nan() && wanted.is_nan()))
    };
    parallel::position(items.len(), |item| !is_gap(item) && differs(item))
        .is_none()
        .then(|| Arc::new(stored))
}

/// Makes a column of each place in an even list, since LAS has deprecated its arrays.
fn spread(attribute: Attribute, progress: &Progress) -> Vec<Attribute> {
    let name = &attribute.name;
    let Some((width @ 1.., items)) =
        evenly(&attribute.values).filter(|_| !attribute.values.is_numeric())
    else {
        return vec![attribute];
    };
    progress.note(format!(
        "Wrote the list {} as {width} numbered fields.",
        quoted(name)
    ));
    let column = |place| {
        let values = with_numbers!(items,
            numbers => numbers.iter().skip(place).step_by(width).copied().collect::<Vec<_>>().into(),
            other => other.clone(),
        );
        Attribute::new(format!("{name}_{place}"), values)
    };
    (0..width).map(column).collect()
}
