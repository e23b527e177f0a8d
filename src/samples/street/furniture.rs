//! What stands in the street: trees, cars, lamps, benches and people. Each is placed by its x and
//! y.

use rand::Rng;
use rand::rngs::SmallRng;
use rand_distr::UnitSphere;

use super::Vector;
use super::model::{KERB, PAVEMENT};
use super::solid::Solid;
use super::surface::Class::{Shrub, Tree, Unclassified};
use super::surface::{Finish, Surface};

const METAL: Surface = Unclassified.painted(0x56636a);

/// A trunk, boughs, and a crown of leaf clusters with gaps between them.
pub fn tree(
    solids: &mut Vec<Solid>,
    [x, y]: [f32; 2],
    height: f32,
    leaves: u32,
    random: &mut SmallRng,
) {
    let bark = Tree.surface(Finish::Brick, 0x7a634c);
    let fork = Vector::new(x + 0.1, y, 0.4 * height);
    let crown = Vector::new(x, y, 0.68 * height);
    solids.push(Solid::rod([x, y, 0.0], fork, 0.024 * height, bark));
    for cluster in 0..110 {
        let centre = crown
            + Vector::from(random.sample(UnitSphere)) * height * random.random_range(0.12..0.3);
        let radius = height * random.random_range(0.035..0.08);
        solids.push(Solid::foliage(
            centre,
            radius,
            Tree.surface(Finish::Leaves, leaves),
        ));
        if cluster % 14 == 0 {
            solids.push(Solid::rod(fork, centre, 0.009 * height, bark));
        }
    }
}

pub fn shrub(solids: &mut Vec<Solid>, [x, y]: [f32; 2], random: &mut SmallRng) {
    for _ in 0..8 {
        let centre = Vector::new(x, y, 0.55) + Vector::from(random.sample(UnitSphere)) * 0.3;
        solids.push(Solid::foliage(
            centre,
            random.random_range(0.4..0.7),
            Shrub.surface(Finish::Leaves, 0x548c46),
        ));
    }
}

/// `heading` is 1 for a car that faces along x, and −1 for one that faces the other way.
pub fn car(solids: &mut Vec<Solid>, [x, y]: [f32; 2], heading: f32, paint: u32) {
    let paint = Unclassified.painted(paint);
    let at = |ahead: f32, aside: f32, z: f32| [x + heading * ahead, y + aside, z];
    let block = |ahead: [f32; 2], aside: [f32; 2], z, surface| {
        Solid::block(
            ahead.map(|ahead| x + heading * ahead),
            aside.map(|aside| y + aside),
            z,
            surface,
        )
    };
    // Windows, pillars and roof are slices of one tapered shape; `proud` lifts the painted ones off
    // the glass.
    let cabin = |ahead, z, proud: f32, surface| {
        block(ahead, [-0.85, 0.85], z, surface)
            .cut(at(1.05 + proud, 0.0, 0.92), [heading * 0.65, 0.0, 1.0])
            .cut(at(-1.9 - proud, 0.0, 0.92), [-heading, 0.0, 0.9])
            .cut(at(0.0, 0.8 + proud, 0.92), [0.0, 1.0, 0.3])
            .cut(at(0.0, -0.8 - proud, 0.92), [0.0, -1.0, 0.3])
    };
    let body = block([-2.1, 2.1], [-0.87, 0.87], [0.22, 0.94], paint)
        .cut(at(1.0, 0.0, 0.94), [heading * 0.14, 0.0, 1.0])
        .cut(at(2.1, 0.0, 0.62), [heading, 0.0, 0.9])
        .cut(at(-2.1, 0.0, 0.78), [-heading, 0.0, 0.6]);
    solids.push([-1.0, 1.0].into_iter().fold(body, |body, side| {
        body.cut(at(0.0, side * 0.87, 0.78), [0.0, side, 0.5])
            .cut(at(2.1, side * 0.62, 0.0), [heading, side, 0.0])
            .cut(at(-2.1, side * 0.7, 0.0), [-heading, side, 0.0])
    }));
    solids.extend([
        cabin([-2.0, 1.1], [0.9, 1.4], 0.0, Unclassified.painted(0x2f3f4f)),
        cabin([-2.0, 1.1], [1.38, 1.45], 0.02, paint),
        cabin([-0.4, -0.27], [0.9, 1.4], 0.02, paint),
        cabin([-1.42, -1.2], [0.9, 1.4], 0.02, paint),
    ]);
    for side in [-1.0, 1.0] {
        for axle in [-1.3, 1.3] {
            for (radius, reach, colour) in [(0.34, 0.89, 0x2a2b2e), (0.19, 0.9, 0xc4c8cc)] {
                let [inner, outer] = [0.65, reach].map(|aside| at(axle, side * aside, 0.33));
                solids.push(Solid::rod(
                    inner,
                    outer,
                    radius,
                    Unclassified.painted(colour),
                ));
            }
        }
        for (ahead, z, colour) in [
            ([2.0, 2.11], [0.56, 0.7], 0xfff6d8),
            ([-2.0, -2.11], [0.68, 0.82], 0xb81f1f),
        ] {
            solids.push(block(
                ahead,
                [side * 0.35, side * 0.68],
                z,
                Unclassified.painted(colour),
            ));
        }
    }
}

/// A post whose arm reaches over the road.
pub fn lamp(solids: &mut Vec<Solid>, [x, y]: [f32; 2]) {
    let over = |reach: f32| y - reach * y.signum();
    solids.extend([
        Solid::rod([x, y, 0.0], [x, y, 1.2], 0.13, METAL),
        Solid::rod([x, y, 1.2], [x, y, 5.6], 0.08, METAL),
        Solid::rod([x, y, 5.55], [x, over(1.1), 6.1], 0.06, METAL),
        Solid::block(
            [x - 0.2, x + 0.2],
            [over(1.0), over(1.8)],
            [6.0, 6.18],
            Unclassified.painted(0xfff3cf),
        ),
    ]);
}

/// It faces the road from the park.
pub fn bench(solids: &mut Vec<Solid>, [x, y]: [f32; 2]) {
    let wood = Unclassified.painted(0xb07a45);
    let length = [x - 0.9, x + 0.9];
    solids.push(Solid::block(length, [y, y + 0.5], [0.55, 0.6], wood));
    solids.extend([0.7, 0.9].map(|z| Solid::block(length, [y - 0.05, y], [z, z + 0.15], wood)));
    solids.extend(length.map(|end| {
        Solid::block(
            [end - 0.04, end + 0.04],
            [y - 0.05, y + 0.5],
            [0.0, 0.55],
            METAL,
        )
    }));
}

/// In mid-stride, across the street.
pub fn person(solids: &mut Vec<Solid>, [x, y]: [f32; 2], coat: u32) {
    let ground = if y.abs() > KERB { PAVEMENT } else { 0.0 };
    let mut limb = |from: [f32; 3], to: [f32; 3], radius, colour| {
        let [from, to] = [from, to].map(|end| Vector::new(x, y, ground) + Vector::from(end));
        solids.push(Solid::rod(from, to, radius, Unclassified.painted(colour)));
    };
    limb([0.0, 0.0, 0.82], [0.0, 0.0, 1.48], 0.18, coat);
    limb([0.0, 0.0, 1.51], [0.0, 0.0, 1.74], 0.1, 0xd3a07c);
    for side in [-1.0, 1.0] {
        limb(
            [0.1 * side, 0.22 * side, 0.0],
            [0.09 * side, 0.0, 0.85],
            0.08,
            0x39455c,
        );
        limb(
            [0.26 * side, -0.16 * side, 0.85],
            [0.22 * side, 0.0, 1.42],
            0.055,
            coat,
        );
    }
}
