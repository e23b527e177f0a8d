//! Scans that are bare little-endian 32-bit floats, point after point, as KITTI's and nuScenes's
//! are.
//!
//! Nothing in such a file says how many floats a point has, so every layout is checked against the
//! numbers.

mod period;

use period::Period;

use crate::data::{Dataset, Kind, Remedy, parallel};
use crate::io::shared::binary::{Packed, Scalar};
use crate::io::shared::points::{self, Column, Content};
use crate::io::{ErrorKind, Role, Source};

const KITTI: [&str; 4] = ["x", "y", "z", "intensity"];
const NUSCENES: [&str; 5] = ["x", "y", "z", "intensity", "ring"];

pub fn is_nuscenes(source: &Source) -> bool {
    source.name.ends_with(".pcd.bin") && !source.options.edition.is_first()
}

pub fn read_nuscenes(source: &Source) -> Result<Dataset, ErrorKind> {
    if source.options.columns.is_empty() {
        read_named(source, &NUSCENES)
    } else {
        read_roles(source)
    }
}

pub fn read_kitti(source: &Source) -> Result<Dataset, ErrorKind> {
    if source.options.edition.is_first() {
        return cloud(source, KITTI.map(|name| Some(name.to_owned())).into());
    }
    if !source.options.columns.is_empty() {
        return read_roles(source);
    }
    let cloud = read_named(source, &KITTI)?;
    if source.options.format.is_none() && !is_surely_kitti(floats(source)) {
        let cause =
            "its numbers do not show whether a point is 4 floats, as in KITTI, or another count";
        return Err(ErrorKind::ambiguous(Remedy::KittiOrFloats, cause));
    }
    Ok(cloud)
}

fn floats<'a>(source: &'a Source) -> Packed<'a> {
    Packed::dense(source.bytes(), Scalar::F32, false)
}

/// Where the numbers are too few to repeat, the size or KITTI's intensities of 0 to 1 may still
/// tell.
fn is_surely_kitti(floats: Packed) -> bool {
    let is_unit = |place: usize| (0.0..=1.0).contains(&floats.get(place));
    let column_is_unit = |column: usize| (column..floats.len).step_by(4).all(is_unit);
    let fits_no_other = [3, 5, 7]
        .iter()
        .all(|&width| !floats.len.is_multiple_of(width));
    let has_intensities = column_is_unit(3) && !column_is_unit(0) && !column_is_unit(1);
    let period = Period::of(floats);
    !period.has_rival(4) && (period.shows(4) || fits_no_other || has_intensities)
}

/// Reads a known layout, whose fourth float is an intensity.
fn read_named(source: &Source, names: &[&str]) -> Result<Dataset, ErrorKind> {
    let names: Vec<_> = names.iter().map(|&name| Some(name.to_owned())).collect();
    check(source, &names)?;
    let floats = floats(source);
    let width = names.len();
    let intensity = |row: usize| floats.get(row * width + 3);
    if let Some(row) = parallel::position(floats.len / width, |row| {
        intensity(row) < 0.0 || intensity(row) > 65_535.0
    }) {
        let cause = format!(
            "with {width} floats each, point {row} would have an intensity of {:e}",
            intensity(row) as f32
        );
        return Err(ErrorKind::ambiguous(Remedy::Floats, cause));
    }
    cloud(source, names)
}

/// Reads the layout that the options give, with a role for every float of a point.
fn read_roles(source: &Source) -> Result<Dataset, ErrorKind> {
    let roles = &source.options.columns;
    let count = |role: &Role| roles.iter().filter(|&other| other == role).count();
    let is_unfit = |role: &&Role| {
        !role.suits(Kind::Cloud) || **role == Role::Text || (role.is_single() && count(role) > 1)
    };
    if let Some(role) = roles.iter().find(is_unfit) {
        return Err(ErrorKind::ambiguous(
            Remedy::Floats,
            format!("the role {} repeats, or is not a point's", role.name()),
        ));
    }
    if let Some(role) = [Role::X, Role::Y].iter().find(|role| count(role) == 0) {
        return Err(ErrorKind::ambiguous(
            Remedy::Floats,
            format!("no float has the role {}", role.name()),
        ));
    }
    let name = |(column, role): (usize, &Role)| match role {
        Role::Skip => None,
        Role::Attribute => Some(points::unnamed(column)),
        _ => Some(role.name().to_owned()),
    };
    let names: Vec<_> = roles.iter().enumerate().map(name).collect();
    check(source, &names)?;
    cloud(source, names)
}

/// Refuses a layout that the size or the numbers contradict.
fn check(source: &Source, names: &[Option<String>]) -> Result<(), ErrorKind> {
    let floats = floats(source);
    let width = names.len();
    let size = source.bytes().len();
    // Read as floats, text, integers and the halves of 64-bit floats are mostly huge or tiny.
    let is_wild =
        |value: f64| value.is_finite() && value != 0.0 && !(1e-18..1e12).contains(&value.abs());
    let mut coordinates = period::sample(floats.len);
    coordinates.retain(|place| names[place % width].as_deref().is_some_and(points::is_axis));
    if 10
        * coordinates
            .iter()
            .filter(|&&place| is_wild(floats.get(place)))
            .count()
        > coordinates.len()
        || is_text(source)
    {
        return Err(ErrorKind::ambiguous(
            Remedy::Format,
            "its bytes are not the 32-bit floats of a scan",
        ));
    }
    let period = Period::of(floats);
    let cause = match period.likeliest().filter(|&likeliest| likeliest != width) {
        _ if size.is_multiple_of(4 * width) && !period.contradicts(width) => return Ok(()),
        Some(likeliest) => format!("its numbers show {likeliest} floats a point, not {width}"),
        None if size.is_multiple_of(4 * width) => {
            format!("its numbers do not repeat every {width} floats")
        }
        None => format!("its {size} bytes do not make points of {width} floats"),
    };
    Err(ErrorKind::ambiguous(Remedy::Floats, cause))
}

fn is_text(source: &Source) -> bool {
    source.bytes().len() >= 32
        && source
            .bytes()
            .iter()
            .take(4096)
            .all(|byte| byte.is_ascii_graphic() || byte.is_ascii_whitespace())
}

/// A float without a name is left out.
fn cloud(source: &Source, names: Vec<Option<String>>) -> Result<Dataset, ErrorKind> {
    let stride = 4 * names.len();
    let first = Packed {
        len: source.bytes().len() / stride,
        stride,
        ..floats(source)
    };
    points::check_row_count(first.len)?;
    let column = |(index, name): (usize, Option<String>)| {
        Some(Column {
            name: name?,
            content: Content::Packed(first.shifted(4 * index)),
        })
    };
    let columns: Vec<_> = names.into_iter().enumerate().filter_map(column).collect();
    let axes: Vec<_> = points::find_axes(&columns).into_iter().flatten().collect();
    points::cloud(columns, &axes, source.progress)
}
