//! The street's plan. It runs along x, with houses on the side of positive y and a park on the
//! other.

use rand::SeedableRng;
use rand::rngs::SmallRng;

use super::solid::Solid;
use super::surface::{Class, Finish};
use super::{HALF_LENGTH, furniture, houses};

/// From the middle of the road to either kerb.
pub const KERB: f32 = 4.8;
/// From the middle of the road to the house fronts.
pub const FRONTAGE: f32 = 8.2;
/// The height of the pavements above the road.
pub const PAVEMENT: f32 = 0.14;
/// Where along the street the crossing is.
pub const CROSSING: f32 = -9.0;

const PARK_EDGE: f32 = -7.2;

pub fn build() -> Vec<Solid> {
    let mut random = SmallRng::seed_from_u64(7);
    let mut solids = ground();
    houses::terrace(&mut solids);
    for (x, y, height, leaves) in [
        (-19.5, 5.7, 6.4, 0x86b04a),
        (3.0, 5.7, 6.8, 0x6fa548),
        (18.0, 5.7, 6.2, 0xe0a23c),
        (-2.0, -9.0, 6.0, 0xe08f38),
        (8.0, -8.6, 8.4, 0x6aa24a),
        (18.5, -9.0, 9.0, 0x8fb548),
    ] {
        furniture::tree(&mut solids, [x, y], height, leaves, &mut random);
    }
    for x in [
        -22.5, -21.2, -15.0, -13.6, -12.4, -5.5, 2.0, 3.3, 12.5, 13.8,
    ] {
        furniture::shrub(&mut solids, [x, -10.2], &mut random);
    }
    for (x, paint) in [
        (-17.2, 0xd23b32),
        (-0.6, 0xeceeef),
        (5.0, 0x2f6cc0),
        (16.2, 0x2e9c94),
    ] {
        furniture::car(&mut solids, [x, KERB - 1.05], -1.0, paint);
    }
    furniture::car(&mut solids, [-3.4, 1.3], -1.0, 0xf0b92e);
    furniture::car(&mut solids, [10.6, 1.05 - KERB], 1.0, 0x8a949e);
    for (x, side) in [(-12.5, 1.0), (10.5, 1.0), (-5.5, -1.0), (14.0, -1.0)] {
        furniture::lamp(&mut solids, [x, side * (KERB + 0.5)]);
    }
    for x in [-17.0, 5.0] {
        furniture::bench(&mut solids, [x, PARK_EDGE + 0.2]);
    }
    for (x, y, coat) in [
        (-9.6, 2.2, 0xd9482f),
        (-7.9, 5.9, 0x2d5f9e),
        (-3.0, 6.5, 0xe8c14a),
        (-10.2, -5.6, 0x7a4a8c),
    ] {
        furniture::person(&mut solids, [x, y], coat);
    }
    solids
}

fn ground() -> Vec<Solid> {
    let strip =
        |y, top, surface| Solid::block([-HALF_LENGTH, HALF_LENGTH], y, [-0.5, top], surface);
    let kerbstone = Class::Ground.surface(Finish::Slabs, 0xd2cfc8);
    let paving = Class::Ground.surface(Finish::Slabs, 0xb8ab98);
    vec![
        strip(
            [-KERB, KERB],
            0.0,
            Class::Road.surface(Finish::Asphalt, 0x5e6066),
        ),
        strip([KERB, KERB + 0.25], PAVEMENT, kerbstone),
        strip([-KERB, -KERB - 0.25], PAVEMENT, kerbstone),
        strip([KERB + 0.25, FRONTAGE + 0.5], PAVEMENT, paving),
        strip([-KERB - 0.25, PARK_EDGE], PAVEMENT, paving),
        strip(
            [PARK_EDGE, -11.0],
            PAVEMENT,
            Class::Ground.surface(Finish::Leaves, 0x6b9645),
        ),
    ]
}
