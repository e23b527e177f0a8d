//! COLMAP's `points3D`, in text and binary: for each point an id, a position, a colour, an error,
//! and the track of images that see it.

use crate::data::{Attribute, Dataset, Lists, Matrix, Values};
use crate::io::error::{counted, quoted};
use crate::io::shared::{mesh, points, words};
use crate::io::{ErrorKind, Source};

/// A binary point up to the length of its track.
const RECORD: usize = 51;

#[derive(Default)]
struct Points {
    ids: Vec<u64>,
    positions: Vec<f64>,
    colours: Vec<u8>,
    errors: Vec<f64>,
    /// Pairs of an image and a keypoint in it.
    tracks: Vec<u32>,
    track_ends: Vec<usize>,
}

/// By COLMAP's heading, or by its name for the file and a first row that fits. Options for a table
/// overrule both.
pub fn is_text(source: &Source) -> bool {
    let start = source.start();
    let first_row = start
        .lines()
        .find(|line| !line.trim().is_empty() && !line.starts_with('#'));
    let fits = first_row.is_some_and(|row| Points::default().push_line(row).is_ok());
    source.options.columns.is_empty()
        && !source.options.edition.is_first()
        && (start.starts_with("# 3D point list") || (source.name.starts_with("points3d") && fits))
}

/// By its name, or by tracks that end just where the file does.
pub fn is_binary(source: &Source) -> bool {
    source.name == "points3d.bin" && source.options.columns.is_empty()
        || each_record(source.bytes(), |_, _| ()).is_ok()
}

pub fn read_text(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    let mut points = Points::default();
    let take = |line: &str| {
        if line.starts_with('#') {
            Ok(())
        } else {
            points.push_line(line)
        }
    };
    words::each_line(&text, 0..text.len(), source.progress, take)?;
    points.finish()
}

pub fn read_binary(source: &Source) -> Result<Dataset, ErrorKind> {
    let mut points = Points::default();
    each_record(source.bytes(), |record, track| {
        let eight = |at: usize| bytemuck::pod_read_unaligned(&record[at..at + 8]);
        points.ids.push(u64::from_le_bytes(eight(0)));
        points
            .positions
            .extend([8, 16, 24].map(eight).map(f64::from_le_bytes));
        points.colours.extend(&record[32..35]);
        points.errors.push(f64::from_le_bytes(eight(35)));
        points
            .tracks
            .extend(track.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        points.track_ends.push(points.tracks.len() / 2);
    })?;
    points.finish()
}

/// Feeds `take` each binary point and its track.
fn each_record(bytes: &[u8], mut take: impl FnMut(&[u8; RECORD], &[u8])) -> Result<(), ErrorKind> {
    let (count, mut rest) = bytes
        .split_first_chunk()
        .ok_or_else(|| ErrorKind::invalid("it has no count of points"))?;
    let count = u64::from_le_bytes(*count);
    for row in 0..count {
        let cut_short = || {
            ErrorKind::invalid(format!(
                "the file ends after {row} of COLMAP's {count} points"
            ))
        };
        let (record, after) = rest.split_first_chunk::<RECORD>().ok_or_else(cut_short)?;
        let length = u64::from_le_bytes(bytemuck::pod_read_unaligned(&record[RECORD - 8..]));
        let (track, after) = after
            .split_at_checked(length.saturating_mul(8) as usize)
            .ok_or_else(cut_short)?;
        take(record, track);
        rest = after;
    }
    match rest.len() {
        0 => Ok(()),
        surplus => Err(ErrorKind::invalid(format!(
            "it has {} after COLMAP's last point",
            counted(surplus, "byte")
        ))),
    }
}

fn whole<T: std::str::FromStr>(word: &str, what: &str) -> Result<T, String> {
    word.parse()
        .map_err(|_| format!("{} is not {what}", quoted(word)))
}

impl Points {
    fn push_line(&mut self, line: &str) -> Result<(), String> {
        let mut words = line.split_ascii_whitespace();
        let mut next = || {
            words
                .next()
                .ok_or("a point needs an id, x, y, z, red, green, blue and an error")
        };
        self.ids.push(whole(next()?, "a point's id")?);
        for _ in 0..3 {
            self.positions.push(words::number(next()?)?);
        }
        for _ in 0..3 {
            self.colours.push(whole(next()?, "a colour from 0 to 255")?);
        }
        self.errors.push(words::number(next()?)?);
        for word in words {
            self.tracks
                .push(whole(word, "the number of an image or a keypoint")?);
        }
        if !self.tracks.len().is_multiple_of(2) {
            return Err("this track ends with an image that has no keypoint".to_owned());
        }
        self.track_ends.push(self.tracks.len() / 2);
        Ok(())
    }

    fn finish(self) -> Result<Dataset, ErrorKind> {
        points::check_row_count(self.ids.len())?;
        let offsets: Vec<_> = [0].into_iter().chain(self.track_ends).collect();
        let lengths: Vec<_> = offsets
            .windows(2)
            .map(|ends| (ends[1] - ends[0]) as u32)
            .collect();
        let mut attributes = vec![Attribute::new("id", self.ids)];
        attributes.extend(mesh::columns(&["red", "green", "blue"], &self.colours));
        attributes.extend([
            Attribute::new("error", self.errors),
            Attribute::new("track_length", lengths),
        ]);
        for Attribute { name, values } in
            mesh::columns(&["image_ids", "point2d_idxs"], &self.tracks)
        {
            let lists = Lists {
                offsets: offsets.clone(),
                items: std::sync::Arc::unwrap_or_clone(values),
            };
            attributes.push(Attribute::new(name, Values::List(lists.into())));
        }
        Ok(Dataset {
            attributes,
            ..Dataset::cloud(Matrix::new(self.positions, 3))
        })
    }
}
