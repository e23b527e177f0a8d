//! Casts rays through a tree of boxes around the street's solids.

use rand::Rng;
use rand::rngs::SmallRng;
use rand_distr::Exp1;

use super::Vector;
use super::solid::{Extent, Passage, Ray, Solid};
use super::surface::Surface;

/// How far light gets into foliage on average, in metres.
const FREE_PATH: f32 = 1.1;

pub struct Hit {
    pub range: f32,
    pub normal: Vector,
    pub surface: Surface,
}

pub struct Tracer {
    solids: Vec<Solid>,
    /// In depth-first order.
    cells: Vec<Cell>,
}

struct Cell {
    extent: Extent,
    first_solid: u32,
    /// A cell of n solids heads 2n − 1 cells.
    solid_count: u32,
}

impl Tracer {
    pub fn new(mut solids: Vec<Solid>) -> Self {
        let mut cells = Vec::new();
        build(&mut solids, 0, &mut cells);
        Self { solids, cells }
    }

    /// What a pulse hits. In foliage it goes a random way, and may come out again.
    pub fn first_hit(&self, ray: &Ray, random: &mut SmallRng) -> Option<Hit> {
        let mut first = None;
        self.visit(
            ray,
            |solid,
             Passage {
                 enter,
                 leave,
                 normal,
             },
             limit| {
                let range = if solid.is_porous() {
                    enter + FREE_PATH * random.sample::<f32, _>(Exp1)
                } else {
                    enter
                };
                if range < leave.min(*limit) {
                    *limit = range;
                    first = Some(Hit {
                        range,
                        normal,
                        surface: solid.surface,
                    });
                }
            },
        );
        first
    }

    /// The share of light that gets along the whole ray.
    pub fn clearness(&self, ray: &Ray) -> f32 {
        let mut depth = 0.0;
        self.visit(ray, |solid, passage, limit| {
            if solid.is_porous() {
                depth += passage.leave - passage.enter;
            } else {
                (depth, *limit) = (f32::INFINITY, f32::NEG_INFINITY);
            }
        });
        (-depth / FREE_PATH).exp()
    }

    /// Shows `meet` the solids on the ray. It may lower the range beyond which they are skipped.
    fn visit(&self, ray: &Ray, mut meet: impl FnMut(&Solid, Passage, &mut f32)) {
        let mut next = 0;
        let mut limit = f32::INFINITY;
        while let Some(cell) = self.cells.get(next) {
            if !cell.extent.is_met_within(ray, limit) {
                next += 2 * cell.solid_count as usize - 1;
                continue;
            }
            let solid = &self.solids[cell.first_solid as usize];
            if cell.solid_count == 1
                && let Some(passage) = solid.passage(ray)
            {
                meet(solid, passage, &mut limit);
            }
            next += 1;
        }
    }
}

/// Splits where the halves' areas, weighted by their solids, are least: a ray meets a box in
/// proportion to its area.
fn build(solids: &mut [Solid], first_solid: usize, cells: &mut Vec<Cell>) {
    let count = solids.len();
    let extent = growing_extents(solids.iter())[count - 1];
    cells.push(Cell {
        extent,
        first_solid: first_solid as u32,
        solid_count: count as u32,
    });
    let sort = |solids: &mut [Solid], axis: usize| {
        let middle = |solid: &Solid| solid.extent.min[axis] + solid.extent.max[axis];
        solids.sort_by(|a, b| middle(a).total_cmp(&middle(b)));
    };
    let splits = (0..3).flat_map(|axis| {
        sort(solids, axis);
        let (low, high) = (
            growing_extents(solids.iter()),
            growing_extents(solids.iter().rev()),
        );
        (1..count).map(move |split| (cost(&low, split) + cost(&high, count - split), axis, split))
    });
    if let Some((_, axis, split)) = splits.min_by(|a, b| a.0.total_cmp(&b.0)) {
        sort(solids, axis);
        build(&mut solids[..split], first_solid, cells);
        build(&mut solids[split..], first_solid + split, cells);
    }
}

/// The box around the first solid, the first two, and so on.
fn growing_extents<'a>(solids: impl Iterator<Item = &'a Solid>) -> Vec<Extent> {
    let mut whole = Extent {
        min: Vector::repeat(f32::INFINITY),
        max: Vector::repeat(f32::NEG_INFINITY),
    };
    let grow = |Solid { extent, .. }: &Solid| {
        whole = Extent {
            min: whole.min.inf(&extent.min),
            max: whole.max.sup(&extent.max),
        };
        whole
    };
    solids.map(grow).collect()
}

fn cost(extents: &[Extent], count: usize) -> f32 {
    let size = extents[count - 1].max - extents[count - 1].min;
    size.dot(&size.yzx()) * count as f32
}
