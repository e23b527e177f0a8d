//! Leica's PTX: scan after scan, each a header with its grid and pose, and then a line for every
//! cell of the grid.

use std::ops::Range;

use crate::data::{Attribute, Dataset, Matrix, parallel};
use crate::io::error::counted;
use crate::io::shared::{lines, mesh, points, words};
use crate::io::{ErrorKind, Source};

/// The counts of columns and rows, the scanner's place and three axes, and the four rows of the
/// pose.
const HEADER_WIDTHS: [usize; 10] = [1, 1, 3, 3, 3, 3, 4, 4, 4, 4];

struct Scan {
    cells: usize,
    /// A point is a row vector, so the last row is the translation.
    pose: [[f64; 3]; 4],
    body: Range<usize>,
}

/// The points of some lines of one scan.
#[derive(Default)]
struct Block {
    positions: Vec<f64>,
    intensities: Vec<f32>,
    colours: Vec<f32>,
    /// The count of numbers in a point that was measured.
    width: Option<usize>,
}

pub fn read(source: &Source) -> Result<Dataset, ErrorKind> {
    let text = source.text()?;
    let scans = scans(&text)?;
    let of_scan = |(index, scan): (usize, &Scan)| {
        let ranges = lines::blocks(&text.as_bytes()[..scan.body.end], scan.body.start);
        ranges.into_iter().map(move |range| (index, range))
    };
    let blocks = parallel::try_map(
        scans.iter().enumerate().flat_map(of_scan),
        |(index, range)| {
            let mut block = Block::default();
            words::each_line(&text, range, source.progress, |line| {
                block.push(line, &scans[index].pose)
            })?;
            Ok::<_, ErrorKind>((index, block))
        },
    )?;

    let mut counts = vec![0; scans.len()];
    blocks
        .iter()
        .for_each(|(index, block)| counts[*index] += block.intensities.len());
    if let Some(index) = (0..scans.len()).find(|&index| counts[index] != scans[index].cells) {
        let declared = counted(scans[index].cells, "point");
        let found = counts[index];
        return Err(ErrorKind::invalid(format!(
            "the header of scan {index} declares {declared}, but {found} follow"
        )));
    }
    points::check_row_count(counts.iter().sum())?;

    let blocks: Vec<_> = blocks.into_iter().map(|(_, block)| block).collect();
    let widest = blocks
        .iter()
        .filter_map(|block| block.width)
        .max()
        .unwrap_or(0);
    let mut cloud = Dataset::cloud(Matrix::new(joined(&blocks, |block| &block.positions), 3));
    if widest >= 4 {
        cloud.attributes.push(Attribute::new(
            "intensity",
            joined(&blocks, |block| &block.intensities),
        ));
    }
    if widest == 7 {
        cloud
            .attributes
            .extend(mesh::colours(3, &joined(&blocks, |block| &block.colours)));
    }
    if scans.len() > 1 {
        let numbers = (0u32..)
            .zip(counts)
            .flat_map(|(number, count)| std::iter::repeat_n(number, count));
        cloud
            .attributes
            .push(Attribute::new("scan", numbers.collect::<Vec<_>>()));
    }
    Ok(cloud)
}

fn joined<T: Copy>(blocks: &[Block], part: impl Fn(&Block) -> &[T]) -> Vec<T> {
    Vec::from_iter(blocks.iter().map(part)).concat()
}

/// Only headers have lines of one word, so all threads can look for them at once.
fn scans(text: &str) -> Result<Vec<Scan>, ErrorKind> {
    let bytes = text.as_bytes();
    let lone_words = parallel::map(lines::blocks(bytes, 0), |range| {
        let lone = lines::within(bytes, range)
            .filter(|(_, line)| !line.is_empty() && !line.iter().any(u8::is_ascii_whitespace));
        lone.map(|(at, _)| at).collect::<Vec<_>>()
    });
    let mut lone_words = lone_words.into_iter().flatten();
    let mut scans = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let mut scan = header(text, start)?;
        start = lone_words
            .find(|&at| at >= scan.body.start)
            .unwrap_or(text.len());
        scan.body.end = start;
        scans.push(scan);
    }
    Ok(scans)
}

/// A scan whose body is still empty.
fn header(text: &str, start: usize) -> Result<Scan, ErrorKind> {
    let bytes = text.as_bytes();
    let mut filled = lines::within(bytes, start..text.len()).filter(|(_, line)| !line.is_empty());
    let mut rows = Vec::new();
    let mut end = start;
    for width in HEADER_WIDTHS {
        let (at, _) = filled
            .next()
            .ok_or_else(|| ErrorKind::invalid("the file ends within a scan's header"))?;
        end = lines::next(bytes, at);
        let refuse = |cause: String| lines::place(bytes, at).error(cause);
        let parse = |word| {
            if width == 1 {
                words::count(word).map(|count| count as f64)
            } else {
                words::number(word)
            }
        };
        let row = text[at..end]
            .split_ascii_whitespace()
            .map(parse)
            .collect::<Result<Vec<_>, _>>()
            .map_err(refuse)?;
        if row.len() != width {
            return Err(refuse(format!(
                "a scan's header has {} here, not {}",
                counted(width, "number"),
                row.len()
            )));
        }
        rows.push(row);
    }
    let matrix = &rows[6..];
    // Some writers give the matrix for column vectors, with the translation down its right side.
    let is_transposed = matrix[..3].iter().any(|row| row[3] != 0.0) && matrix[3][..3] == [0.0; 3];
    let entry = |row: usize, column: usize| {
        if is_transposed {
            matrix[column][row]
        } else {
            matrix[row][column]
        }
    };
    let pose = std::array::from_fn(|row| std::array::from_fn(|column| entry(row, column)));
    Ok(Scan {
        cells: (rows[0][0] * rows[1][0]) as usize,
        pose,
        body: end..end,
    })
}

impl Block {
    fn push(&mut self, line: &str, pose: &[[f64; 3]; 4]) -> Result<(), String> {
        let mut numbers = [0.0; 7];
        let mut width = 0;
        for word in line.split_ascii_whitespace() {
            *numbers
                .get_mut(width)
                .ok_or("a point has at most 7 numbers")? = words::number(word)?;
            width += 1;
        }
        let [x, y, z, intensity, red, green, blue] = numbers;
        // A pulse that did not return is written at the scanner itself, and not always with a
        // colour.
        let is_missing = [x, y, z] == [0.0; 3];
        if ![3, 4, 7].contains(&width) {
            return Err(format!(
                "a point is x, y, z, an intensity and perhaps a colour, not {width} numbers"
            ));
        }
        if !is_missing && *self.width.get_or_insert(width) != width {
            return Err(format!(
                "this point has {width} numbers, unlike those before it"
            ));
        }
        let posed =
            |axis: usize| x * pose[0][axis] + y * pose[1][axis] + z * pose[2][axis] + pose[3][axis];
        self.positions.extend(if is_missing {
            [f64::NAN; 3]
        } else {
            [0, 1, 2].map(posed)
        });
        self.intensities.push(intensity as f32);
        self.colours
            .extend([red, green, blue].map(|channel| channel as f32));
        Ok(())
    }
}
