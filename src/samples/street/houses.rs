//! A terrace of town houses with shops. Walls are piers and bands, so that windows and doors are
//! true recesses.

use super::HALF_LENGTH;
use super::model::FRONTAGE;
use super::solid::Solid;
use super::surface::Finish::{Brick, Mottled, Striped};
use super::surface::{Class, Finish, Surface};

const SHOP_HEIGHT: f32 = 3.6;
const STOREY: f32 = 2.8;
const BAY: f32 = 2.4;
/// How far glass and doors lie behind the wall's face.
const RECESS: f32 = 0.2;

const STONE: Surface = Class::Building.painted(0xefe9dc);
const GLASS: Surface = Class::Building.surface(Mottled, 0x3f566e);
const IRON: Surface = Class::Building.painted(0x3a3f46);

#[derive(Clone, Copy, PartialEq)]
enum Style {
    /// Its gable faces the street.
    Gabled,
    /// With shutters, under a tiled roof.
    Shuttered,
    /// With a balcony, under a slate roof.
    Grand,
}

/// Bays, upper storeys, style, the wall's finish and colour, and the colour of the woodwork and
/// awning.
const TERRACE: [(u8, u8, Style, Finish, u32, u32); 7] = [
    (3, 2, Style::Shuttered, Mottled, 0xe9bf72, 0x3f7d62),
    (2, 2, Style::Gabled, Brick, 0xb45a43, 0x27476e),
    (4, 3, Style::Grand, Mottled, 0xe4d7bd, 0xc23b36),
    (3, 2, Style::Gabled, Mottled, 0x86b0c4, 0xe0a02e),
    (3, 2, Style::Shuttered, Mottled, 0xe3a08a, 0x3c6f96),
    (3, 3, Style::Grand, Brick, 0xa2634c, 0x2f7357),
    (2, 2, Style::Gabled, Mottled, 0xaec49a, 0x9c3440),
];

pub fn terrace(solids: &mut Vec<Solid>) {
    let mut left = -HALF_LENGTH;
    for (bays, storeys, style, finish, wall, accent) in TERRACE {
        let span = [left, left + f32::from(bays) * BAY];
        let eaves = SHOP_HEIGHT + f32::from(storeys) * STOREY;
        let mut house = House {
            solids,
            span,
            style,
            wall: Class::Building.surface(finish, wall),
            accent,
        };
        let middles = || (0..bays).map(|bay| left + (f32::from(bay) + 0.5) * BAY);
        house.shop();
        for storey in 0..storeys {
            let floor = SHOP_HEIGHT + f32::from(storey) * STOREY;
            for middle in middles() {
                house.window_bay(middle, floor);
            }
        }
        match style {
            Style::Gabled => house.gable(eaves),
            Style::Shuttered => house.roof(eaves, 0xb8623f, middles()),
            Style::Grand => {
                house.roof(eaves, 0x66727f, middles());
                house.balcony(SHOP_HEIGHT + STOREY);
            }
        }
        // The body behind the front, which shows where it rises above its neighbours.
        house.add(span, [-RECESS - 0.05, -4.0], [0.0, eaves], house.wall);
        left = span[1];
    }
}

struct House<'a> {
    solids: &'a mut Vec<Solid>,
    span: [f32; 2],
    style: Style,
    wall: Surface,
    accent: u32,
}

/// A box whose depth is measured from the wall's face towards the street.
fn block(x: [f32; 2], out: [f32; 2], z: [f32; 2], surface: Surface) -> Solid {
    Solid::block(x, out.map(|out| FRONTAGE - out), z, surface)
}

fn around(middle: f32, reach: f32) -> [f32; 2] {
    [middle - reach, middle + reach]
}

impl House<'_> {
    fn add(&mut self, x: [f32; 2], out: [f32; 2], z: [f32; 2], surface: Surface) {
        self.solids.push(block(x, out, z, surface));
    }

    /// A piece of wall `[x, z]` around an opening `[x, z]`, which `filling` closes at the back.
    fn pierced_wall(&mut self, [x, z]: [[f32; 2]; 2], opening: [[f32; 2]; 2], filling: Surface) {
        let depth = [0.0, -RECESS - 0.05];
        for end in 0..2 {
            self.add([x[end], opening[0][end]], depth, z, self.wall);
            self.add(opening[0], depth, [z[end], opening[1][end]], self.wall);
        }
        self.add(opening[0], [-RECESS, depth[1]], opening[1], filling);
    }

    fn shop(&mut self) {
        let [left, right] = self.span;
        let woodwork = Class::Building.painted(self.accent);
        let storey = [0.0, SHOP_HEIGHT];
        let door = [left + 0.5, left + 1.55];
        let display = [left + 2.2, right - 0.5];
        self.pierced_wall([[left, left + 2.0], storey], [door, [0.3, 2.7]], woodwork);
        self.add(door, [0.0, 0.35], [0.0, 0.3], STONE);
        self.add(door, [0.0, 0.1], [2.7, 2.9], STONE);
        self.pierced_wall([[left + 2.0, right], storey], [display, [0.7, 2.9]], GLASS);
        let panes = ((display[1] - display[0]) / 1.3).round();
        for post in 0..=panes as u8 {
            let x = display[0] + (display[1] - display[0]) * f32::from(post) / panes;
            self.add(around(x, 0.06), [-RECESS, 0.03], [0.7, 2.9], woodwork);
        }
        self.add(display, [0.0, 0.05], [0.0, 0.7], woodwork);
        self.add(self.span, [0.0, 0.1], around(SHOP_HEIGHT, 0.1), STONE);

        let cloth = Class::Building.surface(Striped, self.accent);
        let awning = block(display, [0.0, 1.3], [2.5, 3.4], cloth)
            .cut([0.0, FRONTAGE, 3.4], [0.0, -0.6, 1.0])
            .cut([0.0, FRONTAGE, 3.35], [0.0, 0.6, -1.0]);
        self.solids.push(awning);
        self.add(display, [1.27, 1.3], [2.38, 2.62], cloth);
    }

    fn window_bay(&mut self, middle: f32, floor: f32) {
        let x = around(middle, 0.55);
        let z = [floor + 0.65, floor + 2.3];
        self.pierced_wall(
            [around(middle, BAY / 2.0), [floor, floor + STOREY]],
            [x, z],
            GLASS,
        );
        let bars = [-RECESS, 0.04 - RECESS];
        self.add(around(middle, 0.04), bars, z, STONE);
        self.add(x, bars, around(floor + 1.8, 0.04), STONE);
        self.add(around(middle, 0.7), [0.0, 0.12], [z[0] - 0.12, z[0]], STONE);
        self.add(around(middle, 0.7), [0.0, 0.06], [z[1], z[1] + 0.2], STONE);
        let (width, surface) = match self.style {
            Style::Shuttered => (0.42, Class::Building.painted(self.accent)),
            Style::Gabled | Style::Grand => (0.12, STONE),
        };
        self.add([x[0] - width, x[0]], [0.0, 0.04], z, surface);
        self.add([x[1], x[1] + width], [0.0, 0.04], z, surface);
    }

    fn balcony(&mut self, floor: f32) {
        let x = [self.span[0] + 0.4, self.span[1] - 0.4];
        self.add(x, [0.0, 0.5], [floor + 0.15, floor + 0.3], STONE);
        self.add(x, [0.44, 0.5], [floor + 1.15, floor + 1.22], IRON);
        for bar in 0..=((x[1] - x[0]) / 0.2) as u8 {
            self.add(
                around(x[0] + 0.2 * f32::from(bar), 0.015),
                [0.46, 0.49],
                [floor + 0.3, floor + 1.15],
                IRON,
            );
        }
    }

    /// A stepped gable with a round window.
    fn gable(&mut self, eaves: f32) {
        let middle = self.span[0].midpoint(self.span[1]);
        let reach = (self.span[1] - self.span[0]) / 2.0;
        for step in 0..(reach / 0.6).round() as u8 {
            let x = around(middle, reach - 0.6 * f32::from(step));
            let top = eaves + 0.65 * f32::from(step + 1);
            self.add(x, [0.0, -0.4], [top - 0.65, top], self.wall);
            for shoulder in [[x[0], x[0] + 0.6], [x[1] - 0.6, x[1]]] {
                self.add(shoulder, [0.06, -0.4], [top - 0.12, top + 0.04], STONE);
            }
        }
        for (radius, out, surface) in [(0.56, 0.03, STONE), (0.4, 0.04, GLASS)] {
            let [back, front] = [FRONTAGE, FRONTAGE - out].map(|y| [middle, y, eaves + 0.9]);
            self.solids.push(Solid::rod(back, front, radius, surface));
        }
    }

    /// A cornice and a mansard, steep enough to be seen from the street, with a dormer over each
    /// bay.
    fn roof(&mut self, eaves: f32, tiles: u32, middles: impl Iterator<Item = f32>) {
        self.add(self.span, [0.0, 0.16], [eaves - 0.2, eaves + 0.1], STONE);
        let roof = block(
            self.span,
            [0.1, -4.0],
            [eaves, eaves + 2.2],
            Class::Building.surface(Brick, tiles),
        );
        self.solids
            .push(roof.cut([0.0, FRONTAGE - 0.1, eaves + 0.1], [0.0, -1.0, 0.3]));
        for middle in middles {
            self.add(
                around(middle, 0.5),
                [0.02, -0.7],
                [eaves + 0.4, eaves + 1.65],
                STONE,
            );
            self.add(
                around(middle, 0.32),
                [0.03, 0.0],
                [eaves + 0.6, eaves + 1.45],
                GLASS,
            );
        }
    }
}
