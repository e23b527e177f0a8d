//! The renderer, judged by its pixels and picks, and the camera that it draws through.

mod camera;
mod colours;
mod command;
mod frames;
mod graphs;
mod highlights;
mod meshes;
mod points;
mod regions;
mod views;

use std::sync::Arc;

use nearwalk::data::{Attribute, Dataset, Edge, Graph, Matrix, NONE, Walks};
use nearwalk::render::{Error, Legend, Picture, Renderer, Viewport, ramp};
use nearwalk::scene::draw::{NEIGHBOUR_COLOUR, SELECTION_COLOUR, walk_colour};
use nearwalk::scene::{Camera, ColourBy, ColourMap, Layer, Playback, Scene, Selection, Up};
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

const VIEWPORT: Viewport = Viewport {
    size: [300, 200],
    pixels_per_point: 1.0,
};
const SIZE: [f32; 2] = [300.0, 200.0];
const ASPECT: f64 = 1.5;
const RED: [u8; 3] = [230, 30, 30];
const GREEN: [u8; 3] = [30, 230, 30];

/// A scene, with the renderer that draws it.
struct Stage {
    scene: Scene,
    renderer: Renderer,
}

impl Stage {
    fn new(layers: impl IntoIterator<Item = Layer>) -> Self {
        let mut scene = Scene {
            layers: layers.into_iter().collect(),
            ..Scene::default()
        };
        scene.reset_view(ASPECT);
        Self {
            scene,
            renderer: Renderer::headless().unwrap(),
        }
    }

    fn draw(&mut self) -> Picture {
        self.renderer
            .picture(&self.scene.draw_data(), VIEWPORT)
            .unwrap()
    }

    /// From straight above.
    fn plan(layers: impl IntoIterator<Item = Layer>) -> Self {
        let mut stage = Self::new(layers);
        stage.scene.camera.top_view();
        stage.scene.fit(ASPECT);
        stage
    }

    fn pixel_of(&self, position: [f64; 3]) -> [f32; 2] {
        self.scene.camera.project(position, SIZE).unwrap().0
    }

    fn colour_at(&mut self, position: [f64; 3]) -> [u8; 3] {
        let [x, y] = self.pixel_of(position);
        self.draw().pixel(x as u32, y as u32)
    }

    /// The row picked `beside` pixels to the right of a position, in the last frame.
    fn row_at(&self, position: [f64; 3], beside: f32) -> Option<u32> {
        let [x, y] = self.pixel_of(position);
        self.renderer.pick([x + beside, y]).map(|pick| pick.row)
    }
}

fn cloud(points: &[[f64; 3]], colour: [u8; 3]) -> Layer {
    let mut layer = Layer::new("cloud", Dataset::cloud(Matrix::new(points.concat(), 3)));
    layer.appearance.colour_by = ColourBy::Uniform(colour);
    layer
}

/// A square grid from −1 to 1 at one height.
fn sheet(side: usize, height: f64) -> Vec<[f64; 3]> {
    let along = |step: usize| 2.0 * step as f64 / (side - 1) as f64 - 1.0;
    (0..side * side)
        .map(|index| [along(index % side), along(index / side), height])
        .collect()
}

fn hills(count: usize) -> Layer {
    let mut random = SmallRng::seed_from_u64(7);
    let point = |_| {
        let [x, y]: [f32; 2] = random.random();
        [x, y, 0.1 * (9.0 * x).sin() * (7.0 * y).cos()]
    };
    Layer::new(
        "hills",
        Dataset::cloud(Matrix::new((0..count).flat_map(point).collect(), 3)),
    )
}

fn graph(points: &[[f64; 3]], edges: &[(u32, u32, f64)]) -> Layer {
    let edges: Vec<_> = edges
        .iter()
        .map(|&(source, target, weight)| Edge {
            source,
            target,
            weight,
        })
        .collect();
    let dataset = Dataset {
        names: Some(Arc::new(
            (0..points.len()).map(|node| node.to_string()).collect(),
        )),
        graph: Some(Arc::new(
            Graph::new(points.len(), &edges, false, true).unwrap(),
        )),
        ..Dataset::default()
    };
    let mut layer = Layer::new("graph", dataset);
    layer.set_positions(Arc::new(Matrix::new(points.concat(), 3)));
    layer
}

fn brightness(colour: [u8; 3]) -> u32 {
    colour.map(u32::from).iter().sum()
}

fn is_background(colour: [u8; 3]) -> bool {
    colour.iter().all(|&level| level < 45)
}

#[track_caller]
fn assert_close(actual: [u8; 3], expected: [u8; 3]) {
    assert!(
        (0..3).all(|channel| actual[channel].abs_diff(expected[channel]) <= 12),
        "{actual:?} is not {expected:?}"
    );
}
