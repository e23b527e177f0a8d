//! A temporary folder, and small inputs to put there.

use std::fmt::Write;
use std::path::PathBuf;

use tempfile::TempDir;

/// Points along each side of the test grid. The point at (x, y) has the index `y * SIDE + x`.
pub const SIDE: u32 = 21;

pub const CENTRE: u32 = SIDE * SIDE / 2;

/// A folder of input files.
pub struct Files(TempDir);

impl Files {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) -> PathBuf {
        let path = self.path(name);
        std::fs::write(&path, text).unwrap();
        path
    }

    /// A flat grid of unit spacing with a corner at `origin`, each point with a `level` equal to
    /// its x.
    pub fn grid(&self, name: &str, origin: [f64; 2]) -> PathBuf {
        let mut text = format!("ply\nformat ascii 1.0\nelement vertex {}\n", SIDE * SIDE);
        text += "property double x\nproperty double y\nproperty double z\nproperty float level\nend_header\n";
        for (x, y) in (0..SIDE * SIDE).map(|row| (f64::from(row % SIDE), f64::from(row / SIDE))) {
            writeln!(text, "{} {} 0 {x}", origin[0] + x, origin[1] + y).unwrap();
        }
        self.write(name, &text)
    }

    pub fn friends(&self) -> PathBuf {
        self.write(
            "friends.edgelist",
            "ada bob 1\nada cleo 5\nada dirk 2.5\nbob cleo 1\ndirk edna 1\n",
        )
    }
}
