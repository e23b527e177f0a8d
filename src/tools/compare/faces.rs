//! Distances from a scan to the faces of a mesh.

use super::{Comparison, DistanceStats, check_clouds};
use crate::compute::search::Index;
use crate::compute::search::surface::{Mesh, Spatial};
use crate::compute::{Run, Timed};
use crate::data::Matrix;
use crate::tools::error::check_three_coordinates;
use crate::tools::support::work::Work;
use crate::tools::{Error, Field, Result};

/// Measures each point of a scan to the nearest triangle. If `is_signed`, a distance is
/// positive on the side from which the corners run anticlockwise. Triangles with no area take no
/// part.
pub fn to_faces(
    scan: &Index,
    vertices: &Matrix,
    triangles: &[[u32; 3]],
    is_signed: bool,
    run: &Run,
) -> Result<Timed<Comparison>> {
    let points = &**scan.points();
    check_three_coordinates("the scan", points)?;
    let mut work = Work::new(run);
    let faces = mesh(vertices, triangles, &mut work)?;
    check_clouds(scan, vertices, vertices.bounds())?;
    let found = work.take(Spatial::of(scan).distances_to(&faces, is_signed, run))?;
    let distances = Field::suited_to(found, &[points, vertices]);
    let stats = DistanceStats::one_way(&distances, is_signed);
    work.finish(Comparison { distances, stats })
}

pub(super) fn mesh(vertices: &Matrix, triangles: &[[u32; 3]], work: &mut Work) -> Result<Mesh> {
    check_three_coordinates("the mesh", vertices)?;
    let count = vertices.len();
    let mut corners = triangles.iter().flatten();
    if let Some(&vertex) = corners.find(|&&row| row as usize >= count) {
        return Err(Error::UnknownVertex { vertex, count });
    }
    let faces = work.build(|| Mesh::new(vertices, triangles));
    if faces.triangle_count() == 0 {
        return Err(Error::NoFaces);
    }
    let unused = triangles.len() - faces.triangle_count();
    if unused > 0 {
        work.run.progress.note(format!(
            "Left out {unused} of the mesh's {} triangles, for having no area.",
            triangles.len()
        ));
    }
    Ok(faces)
}
