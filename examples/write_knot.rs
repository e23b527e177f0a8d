//! Writes `assets/knot.ply`, a small version of the sculpture sample:
//! `cargo run --release --example write_knot`.

use std::io::Write;

const POINTS: usize = 7000;
const NORMALS: [&str; 3] = ["nx", "ny", "nz"];

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let cloud = nearwalk::samples::sculpture(POINTS);
    let positions = cloud
        .positions
        .as_ref()
        .ok_or("the sculpture has no positions")?;
    let colours = cloud.colours().ok_or("the sculpture has no colours")?;
    let normals: Vec<_> = NORMALS
        .iter()
        .filter_map(|name| cloud.attribute(name))
        .collect();

    let mut file = Vec::new();
    writeln!(
        file,
        "ply\nformat binary_little_endian 1.0\ncomment Made by Nearwalk\nelement vertex {POINTS}"
    )?;
    for (kind, names) in [
        ("float", ["x", "y", "z"]),
        ("float", NORMALS),
        ("uchar", ["red", "green", "blue"]),
    ] {
        names
            .iter()
            .try_for_each(|name| writeln!(file, "property {kind} {name}"))?;
    }
    writeln!(file, "end_header")?;
    for row in 0..POINTS {
        let normal = normals.iter().map(|attribute| attribute.values.number(row));
        file.extend(
            positions
                .position(row)
                .into_iter()
                .chain(normal)
                .flat_map(|value| (value as f32).to_le_bytes()),
        );
        file.extend(colours.get(row));
    }
    Ok(std::fs::write(
        concat!(env!("CARGO_MANIFEST_DIR"), "/assets/knot.ply"),
        file,
    )?)
}
