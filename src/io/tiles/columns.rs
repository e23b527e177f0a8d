//! The attributes of several clouds, end to end, and the file that each row came from.

use std::collections::BTreeMap;
use std::sync::Arc;

use super::listed;
use crate::data::{
    Attribute, Cancelled, Categories, Dataset, FILE, Progress, Values, concatenate, parallel,
};
use crate::io::formats::las;

const CHANNELS: [&str; 3] = ["red", "green", "blue"];

/// One attribute, with its values in each cloud that has it.
struct Column {
    name: String,
    values: Vec<Option<Arc<Values>>>,
}

/// Also gives the names of the files. It frees each of the clouds' columns once that is copied.
pub fn join(
    names: &[String],
    mut clouds: Vec<Dataset>,
    progress: &Progress,
) -> Result<(Vec<Attribute>, Vec<String>), Cancelled> {
    unify_colours(&mut clouds, progress);
    let mut files = Vec::new();
    for (name, cloud) in names.iter().zip(&mut clouds) {
        number_file(name, cloud, &mut files, progress);
        if let Some(names) = cloud.names.take() {
            let names = Arc::unwrap_or_clone(names);
            cloud
                .attributes
                .push(Attribute::new(cloud.free_name("name"), names));
        }
    }
    let lengths = Vec::from_iter(clouds.iter().map(Dataset::len));
    let mut columns = by_name(clouds);
    columns.sort_by_key(|column| column.name == FILE);
    note_gaps(names, &columns, progress);
    let join = |column: Column| {
        progress.check()?;
        Ok(column.joined(&lengths))
    };
    let attributes = columns.into_iter().map(join).collect::<Result<_, _>>()?;
    Ok((attributes, files))
}

/// Some rows of the file `name`, with the columns that they have in the `merged` cloud of the
/// `files`.
pub fn conform(
    name: &str,
    mut rows: Dataset,
    merged: &Dataset,
    files: &[String],
) -> Vec<Attribute> {
    // A file that is new to the list comes at its end.
    let is_new = !matches!(rows.categories(FILE), Some(Categories::Files(_)));
    let place = files.iter().position(|file| file == name);
    let mut files = files[..place.filter(|_| is_new).unwrap_or(files.len())].to_vec();
    number_file(name, &mut rows, &mut files, &Progress::default());
    if rows.provenance.las.is_some() && merged.attribute("scan_angle_rank").is_none() {
        las::refine_scan_angle(&mut rows);
    }
    let like = |Attribute { name, values: like }: &Attribute| {
        let own = rows.attribute(name).map(|own| Arc::clone(&own.values));
        let name = name.clone();
        match own {
            Some(values) if values.type_name() == like.type_name() => Attribute { name, values },
            own => {
                let values = vec![Some(Arc::new(like.select(&[]))), own];
                Column { name, values }.joined(&[0, rows.len()])
            }
        }
    };
    merged.attributes.iter().map(like).collect()
}

/// Attributes go together by their names, in any letter case.
fn by_name(clouds: Vec<Dataset>) -> Vec<Column> {
    let count = clouds.len();
    let mut columns: Vec<Column> = Vec::new();
    for (number, cloud) in clouds.into_iter().enumerate() {
        for Attribute { name, values } in cloud.attributes {
            let is_free = |column: &Column| column.values[number].is_none();
            let find = |is_same: fn(&str, &str) -> bool| {
                columns
                    .iter()
                    .position(|it| is_free(it) && is_same(&it.name, &name))
            };
            let place = find(|a, b| a == b).or_else(|| find(str::eq_ignore_ascii_case));
            let place = place.unwrap_or_else(|| {
                let values = vec![None; count];
                columns.push(Column { name, values });
                columns.len() - 1
            });
            columns[place].values[number] = Some(values);
        }
    }
    columns
}

impl Column {
    /// The integer fields of LAS have 0 for no value, and keep their types.
    fn is_filled_with_zeros(&self) -> bool {
        let mut present = self.values.iter().flatten();
        present.all(|values| values.is_integer()) && las::is_standard_field(&self.name)
    }

    fn joined(mut self, lengths: &[usize]) -> Attribute {
        if self.is_filled_with_zeros() {
            let is_signed = |values: &Arc<Values>| matches!(**values, Values::I8(_));
            let is_signed = self.values.iter().flatten().any(is_signed);
            for (values, &rows) in self.values.iter_mut().zip(lengths) {
                values.get_or_insert_with(|| {
                    Arc::new(if is_signed {
                        vec![0_i8; rows].into()
                    } else {
                        vec![0_u8; rows].into()
                    })
                });
            }
        }
        let values = self.values.iter().map(Option::as_deref);
        let runs = Vec::from_iter(lengths.iter().copied().zip(values));
        Attribute::new(self.name, concatenate(&runs))
    }
}

fn note_gaps(names: &[String], columns: &[Column], progress: &Progress) {
    let mut lacking: BTreeMap<(Vec<&String>, bool), Vec<&str>> = BTreeMap::new();
    for column in columns {
        let clouds = names
            .iter()
            .zip(&column.values)
            .filter(|(_, values)| values.is_none());
        let clouds = Vec::from_iter(clouds.map(|(name, _)| name));
        if !clouds.is_empty() {
            let key = (clouds, column.is_filled_with_zeros());
            lacking.entry(key).or_default().push(&column.name);
        }
    }
    for ((clouds, is_zero), attributes) in lacking {
        let (clouds, attributes) = (listed(&clouds), attributes.join(", "));
        let filling = if is_zero { "0" } else { "no value" };
        progress.note(format!(
            "Missing from {clouds}, whose points get {filling}: {attributes}."
        ));
    }
}

/// Gives a cloud the attribute [`FILE`], as places in `files`. One that was merged before keeps the
/// files that it knows.
fn number_file(name: &str, cloud: &mut Dataset, files: &mut Vec<String>, progress: &Progress) {
    let (known, own) = match cloud.categories(FILE) {
        Some(Categories::Files(known)) => (known, cloud.attribute(FILE).cloned()),
        _ => (Vec::new(), None),
    };
    let mut place_of = |name: String| {
        files
            .iter()
            .position(|file| *file == name)
            .unwrap_or_else(|| {
                files.push(name);
                files.len() - 1
            })
    };
    let places = Vec::from_iter(known.into_iter().map(&mut place_of));
    if own.is_none() {
        files.push(name.to_owned());
        let free = cloud.free_name(FILE);
        let mut attributes = cloud.attributes.iter_mut();
        if let Some(other) = attributes.find(|it| it.name.eq_ignore_ascii_case(FILE)) {
            progress.note(format!(
                "{name}: its own attribute {} is now {free}.",
                other.name
            ));
            other.name = free;
        }
    }
    let place = |row: usize| {
        let earlier = own
            .as_ref()
            .and_then(|own| places.get(own.values.number(row) as usize));
        earlier.copied().unwrap_or(files.len() - 1)
    };
    let numbers: Values = if files.len() <= 1 << u16::BITS {
        parallel::collect(cloud.len(), |row| place(row) as u16).into()
    } else {
        parallel::collect(cloud.len(), |row| place(row) as u32).into()
    };
    cloud.set_attribute(Attribute::new(FILE, numbers));
}

/// Colours of different depths all get the 16 bits of LAS, or some tiles would be black.
fn unify_colours(clouds: &mut [Dataset], progress: &Progress) {
    let depth = |cloud: &Dataset| {
        cloud
            .attribute(CHANNELS[0])
            .map(|red| red.values.type_name())
    };
    let coloured = clouds.iter().filter(|cloud| cloud.has_colours());
    let mut depths = Vec::from_iter(coloured.map(depth));
    if clouds.iter().any(|cloud| cloud.provenance.las.is_some()) {
        depths.push(Some("uint16"));
    }
    if depths.iter().all(|depth| *depth == depths[0]) {
        return;
    }
    for cloud in clouds.iter_mut().filter(|it| depth(it) != Some("uint16")) {
        let Some(colours) = cloud.colours() else {
            continue;
        };
        let channel =
            |channel| parallel::collect(cloud.len(), |row| colours.channel_u16(row, channel));
        for (name, values) in CHANNELS.into_iter().zip([0, 1, 2].map(channel)) {
            cloud
                .attributes
                .retain(|it| !it.name.eq_ignore_ascii_case(name));
            cloud.attributes.push(Attribute::new(name, values));
        }
    }
    progress.note("The files' colours differ in depth, and now all have 16 bits.");
}
