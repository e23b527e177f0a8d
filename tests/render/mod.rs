//! The renderer, judged by its pixels and picks, and the camera that it draws through.

mod graphs;
mod meshes;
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

#[test]
fn the_nearer_layer_shows_and_is_picked_until_it_is_hidden() {
    let mut stage = Stage::new([cloud(&sheet(41, 0.0), RED), cloud(&sheet(41, -1.0), GREEN)]);
    stage.scene.camera.top_view();
    stage.scene.fit(ASPECT);
    for (layer, colour, height) in [(0, RED, 0.0), (1, GREEN, -1.0)] {
        assert_close(stage.colour_at([0.0; 3]), colour);
        let pick = stage.renderer.pick(stage.pixel_of([0.0; 3])).unwrap();
        assert_eq!(
            (pick.layer, pick.row, pick.position),
            (stage.scene.layers[layer].id(), 840, [0.0, 0.0, height])
        );
        stage.scene.layers[layer].visible = false;
    }
    assert!(is_background(stage.colour_at([0.0; 3])));
    assert_eq!(stage.row_at([0.0; 3], 0.0), None);
}

#[test]
fn every_point_of_a_closed_surface_is_picked_at_its_own_pixel() {
    let points = sheet(100, 0.0);
    let mut stage = Stage::new([cloud(&points, RED)]);
    stage.scene.camera.zoom(8.0, [150.0, 100.0], SIZE);
    let picture = stage.draw();
    assert!(
        picture.rgba.chunks(4).all(|pixel| pixel[0] > 150),
        "the splats leave gaps"
    );
    let central = (0..)
        .zip(&points)
        .filter(|(_, point)| point[0].abs() < 0.1 && point[1].abs() < 0.1);
    let picked = central.inspect(|&(row, &point)| assert_eq!(stage.row_at(point, 0.0), Some(row)));
    assert_eq!(picked.count(), 100);
}

#[test]
fn picking_forgives_a_few_pixels_and_no_more() {
    let mut stage = Stage::new([cloud(&[[0.0; 3]], RED)]);
    stage.draw();
    assert_eq!(
        [0.0, 9.0, 14.0].map(|beside| stage.row_at([0.0; 3], beside)),
        [Some(0), Some(0), None]
    );
    for outside in [[-50.0, -50.0], [150.0, 900.0], [f32::NAN; 2]] {
        assert_eq!(stage.renderer.pick(outside), None);
    }
}

#[test]
fn adapters_without_64_bit_atomics_or_large_buffers_draw_the_same_picture() {
    // Coinciding layers tie in depth at every pixel, which the two ways must settle alike.
    let ties = [RED, GREEN].map(|colour| cloud(&sheet(30, -0.3), colour));
    let mut scene = Scene {
        layers: [hills(150_000)].into_iter().chain(ties).collect(),
        ..Scene::default()
    };
    scene.reset_view(ASPECT);
    let outcome = |adjust: fn(&mut wgpu::DeviceDescriptor)| {
        let mut renderer = Renderer::headless_with(adjust).unwrap();
        let picture = renderer.picture(&scene.draw_data(), VIEWPORT).unwrap();
        let picks: Vec<_> = (0..150)
            .map(|cell| renderer.pick([cell % 15, cell / 15].map(|along| 20.0 * along as f32)))
            .collect();
        (picture, picks)
    };
    let best = outcome(|asked| {
        let has_64_bit_atomics = asked
            .required_features
            .contains(wgpu::Features::SHADER_INT64_ATOMIC_ALL_OPS);
        if !has_64_bit_atomics {
            eprintln!("SKIPPED the 64-bit rasteriser: this adapter has no 64-bit atomics");
        }
    });
    let picked_in = |layer: &Layer| best.1.iter().flatten().any(|pick| pick.layer == layer.id());
    assert_eq!(
        scene.layers.iter().map(picked_in).collect::<Vec<_>>(),
        [true, false, true]
    );
    assert!(best == outcome(|asked| asked.required_features = wgpu::Features::empty()));
    // Five pages of points.
    assert!(
        best == outcome(|asked| asked.required_limits.max_storage_buffer_binding_size = 1 << 19)
    );
}

#[test]
fn rows_that_are_not_finite_or_absurdly_far_harm_nothing_and_keep_their_index() {
    let clean = sheet(41, 0.0);
    let dirty = [
        &[
            [f64::NAN, 0.0, 0.0],
            [0.0, f64::INFINITY, 0.0],
            [1e300, -1e12, 0.0],
        ],
        &clean[..],
    ]
    .concat();
    let mut stage = Stage::new([cloud(&dirty, RED)]);
    assert_eq!(stage.scene.bounds(), cloud(&clean, RED).bounds());
    assert_close(stage.colour_at([0.5, 0.5, 0.0]), RED);
    assert_eq!(stage.row_at([0.0; 3], 0.0), Some(843));
    assert_eq!(stage.renderer.frame().points_total, 41 * 41 + 1);
}

#[test]
fn layers_with_nothing_to_show_draw_the_background() {
    let mut stage = Stage::new([
        cloud(&[], RED),
        cloud(&[[f64::NAN; 3]], RED),
        graph(&[], &[]),
    ]);
    stage.scene.selection = Some(Selection::new(stage.scene.layers[1].id(), 0));
    assert!(
        stage
            .draw()
            .rgba
            .chunks(4)
            .all(|pixel| is_background([pixel[0], pixel[1], pixel[2]]))
    );
    for size in [[0, 10], [1 << 20, 1]] {
        let refused = stage
            .renderer
            .picture(&stage.scene.draw_data(), Viewport { size, ..VIEWPORT });
        assert!(matches!(refused, Err(Error::PictureSize(_))));
    }
}

#[test]
fn lighting_shades_slopes_and_outlines_what_stands_in_front() {
    let roof = sheet(101, 0.0)
        .into_iter()
        .map(|[x, y, _]| [x, y, -x.abs()])
        .collect::<Vec<_>>();
    let lid = sheet(21, 0.0)
        .into_iter()
        .map(|[x, y, _]| [x / 5.0, y / 5.0 + 0.6, 0.8])
        .collect::<Vec<_>>();
    let mut stage = Stage::new([cloud(&roof, RED), cloud(&lid, RED)]);
    stage.scene.camera.top_view();
    stage.scene.fit(ASPECT);
    let [towards_light, away] = [-0.5, 0.5].map(|x| stage.colour_at([x, -0.5, -0.5])[0]);
    assert!(towards_light > away + 40, "{towards_light} and {away}");
    let [x, y] = stage.pixel_of([-0.2, 0.6, 0.8]).map(|along| along as u32);
    let picture = stage.draw();
    let beside_lid = (x - 6..x).map(|x| picture.pixel(x, y)[0]).min().unwrap();
    assert!(
        beside_lid + 30 < towards_light,
        "{beside_lid} and {towards_light}"
    );
}

#[test]
fn colours_follow_the_appearance_and_match_the_legend() {
    let points = [[0.0; 3], [1.0, 0.0, 0.0], [2.0, 0.0, 0.0]];
    let mut layer = cloud(&points, RED);
    layer.dataset.attributes = vec![
        Attribute::new("red", vec![200u8, 10, 10]),
        Attribute::new("green", vec![10u8, 200, 10]),
        Attribute::new("blue", vec![10u8, 10, 200]),
        Attribute::new("heat", vec![10.0f32, 15.0, 30.0]),
        Attribute::new("kind", ["oak", "ash", "oak"].map(String::from).to_vec()),
    ];
    let mut stage = Stage::new([layer]);
    let mut show = |colour_by| {
        let layer = &mut stage.scene.layers[0];
        layer.appearance.set_colour_by(colour_by, &layer.dataset);
        (
            points.map(|point| stage.colour_at(point)),
            stage.renderer.legend(stage.scene.layers[0].id()).cloned(),
        )
    };

    let (colours, legend) = show(ColourBy::Rgb);
    assert_close(colours[1], [10, 200, 10]);
    assert_eq!(legend, None);

    let (colours, legend) = show(ColourBy::Attribute("heat".into()));
    let Some(Legend::Ramp {
        title, range, map, ..
    }) = legend
    else {
        panic!("{legend:?}")
    };
    assert_eq!(
        (&*title, range, map),
        ("heat", [10.0, 30.0], ColourMap::Viridis)
    );
    (0..3).for_each(|row| {
        assert_close(
            colours[row],
            ramp(ColourMap::Viridis, [0.0, 0.25, 1.0][row]),
        )
    });

    let (colours, legend) = show(ColourBy::Attribute("kind".into()));
    let Some(Legend::Categories {
        entries, more: 0, ..
    }) = legend
    else {
        panic!("{legend:?}")
    };
    assert_eq!(
        entries.iter().map(|entry| &entry.0).collect::<Vec<_>>(),
        ["ash", "oak"]
    );
    (0..3).for_each(|row| assert_close(colours[row], entries[[1, 0, 1][row]].1));
}

#[test]
fn a_dark_scan_is_lifted() {
    let mut layer = cloud(&[[0.0; 3]], RED);
    layer.dataset.attributes = ["red", "green", "blue"]
        .map(|name| Attribute::new(name, vec![30u8]))
        .to_vec();
    layer.appearance.colour_by = ColourBy::Rgb;
    assert_close(Stage::new([layer]).colour_at([0.0; 3]), [100; 3]);
}

#[test]
fn the_selection_and_its_neighbours_show_and_dim_behind_a_surface() {
    let ends = [[-0.5, 0.0, -0.5], [0.5, 0.0, -0.5]];
    let mut stage = Stage::new([cloud(&ends, RED), cloud(&sheet(61, 0.5), [60; 3])]);
    stage.scene.camera.top_view();
    stage.scene.fit(ASPECT);
    let probes = [ends[0], ends[1], [0.0, 0.0, -0.5]];
    let plain = probes.map(|probe| stage.colour_at(probe));
    stage.scene.selection = Some(Selection {
        neighbours: vec![(1, 1.0)],
        ..Selection::new(stage.scene.layers[0].id(), 0)
    });
    let covered = probes.map(|probe| stage.colour_at(probe));
    stage.scene.layers[1].visible = false;
    let open = probes.map(|probe| stage.colour_at(probe));

    assert_close(open[0], SELECTION_COLOUR);
    assert_close(open[1], NEIGHBOUR_COLOUR);
    for probe in 0..3 {
        let [plain, covered, open] =
            [plain, covered, open].map(|colours| brightness(colours[probe]));
        assert!(
            plain < covered && covered < open,
            "probe {probe}: {plain}, {covered}, {open}"
        );
    }
}

#[test]
fn a_hub_is_a_larger_disc_and_is_picked_all_over() {
    let rim = (0..16).map(|spoke| (f64::from(spoke) * std::f64::consts::TAU / 16.0).sin_cos());
    let points: Vec<_> = [[0.0; 3]]
        .into_iter()
        .chain(rim.map(|(y, x)| [x, y, 0.0]))
        .collect();
    let mut stage = Stage::new([graph(
        &points,
        &(1..=16).map(|leaf| (0, leaf, 1.0)).collect::<Vec<_>>(),
    )]);
    stage.draw();
    assert_eq!(stage.row_at(points[0], 20.0), Some(0));
    assert_eq!(
        [0.0, 20.0].map(|beside| stage.row_at(points[1], beside)),
        [Some(1), None]
    );
}

#[test]
fn heavy_edges_are_bolder_and_follow_the_layout() {
    let points = [[0.0; 3], [2.0, 0.0, 0.0], [0.0, 1.0, 0.0], [2.0, 1.0, 0.0]];
    let mut stage = Stage::new([graph(&points, &[(0, 1, 1.0), (2, 3, 9.0)])]);
    let ink_across = |stage: &mut Stage, y: f64| {
        let ([x, y], picture) = (
            stage.pixel_of([1.0, y, 0.0]).map(|along| along as u32),
            stage.draw(),
        );
        (y - 4..=y + 4)
            .map(|y| {
                brightness(picture.pixel(x, y)).saturating_sub(brightness(picture.pixel(0, y)) + 6)
            })
            .sum::<u32>()
    };
    let [light, none, heavy] = [0.0, 0.5, 1.0].map(|y| ink_across(&mut stage, y));
    assert!(
        none == 0 && light > 50 && heavy > 3 * light,
        "{none}, {light}, {heavy}"
    );
    assert_eq!(
        (
            stage.renderer.frame().edges_drawn,
            stage.renderer.frame().edges_total
        ),
        (2, 2)
    );

    stage.scene.layers[0].set_positions(Arc::new(Matrix::new(
        points.map(|[x, y, z]| [x, y / 2.0, z]).concat(),
        3,
    )));
    assert!(ink_across(&mut stage, 0.5) > 3 * light && ink_across(&mut stage, 1.0) == 0);
    stage.scene.layers[0].appearance.show_edges = false;
    assert_eq!(ink_across(&mut stage, 0.5), 0);
}

#[test]
fn edges_beyond_the_budget_are_those_in_the_middle_of_the_view() {
    // More edges than any adapter's budget: each point joins the next sixty of its line in the
    // grid.
    let (side, reach) = (240, 60);
    let joined = |point: u32| {
        (point + 1..(point + reach + 1).min((point / side + 1) * side))
            .map(move |next| Edge::new(point, next))
    };
    let edges: Vec<_> = (0..side * side).flat_map(joined).collect();
    let mut stage = Stage::new([cloud(&sheet(side as usize, 0.0), RED)]);
    stage.scene.layers[0].graph = Some(Arc::new(
        Graph::new((side * side) as usize, &edges, false, false).unwrap(),
    ));
    let [middle, corner] =
        [[0.0; 3], [0.95, 0.95, 0.0]].map(|position| stage.colour_at(position)[1]);
    assert!(middle > 150 && corner < 40, "{middle} and {corner}");
    let frame = stage.renderer.frame();
    assert_eq!(frame.edges_total, edges.len() as u64);
    assert!((100_000..frame.edges_total).contains(&frame.edges_drawn));
}

#[test]
fn a_walk_has_a_bright_head_at_its_fractional_step_and_a_fading_trail() {
    let points: Vec<_> = (0..9).map(|x| [f64::from(x), 0.0, 0.0]).collect();
    let mut stage = Stage::new([cloud(&points, RED)]);
    let walks = Walks {
        length: 10,
        nodes: (0..9).chain([NONE; 2]).collect(),
        edges: None,
    };
    stage.scene.playback = Some(Playback {
        step: 6.5,
        ..Playback::new(stage.scene.layers[0].id(), Arc::new(walks))
    });
    let [old, recent, head, ahead] = [0.5, 5.5, 6.5, 7.5].map(|x| stage.colour_at([x, 0.0, 0.0]));
    assert!(is_background(ahead) && !is_background(old));
    assert!(
        [old, recent, head]
            .map(brightness)
            .is_sorted_by(|a, b| a + 40 < *b),
        "{old:?} {recent:?} {head:?}"
    );
    let strongest_channel = |colour: [u8; 3]| (0..3).max_by_key(|&channel| colour[channel]);
    assert_eq!(strongest_channel(recent), strongest_channel(walk_colour(0)));

    stage.scene.playback.as_mut().unwrap().step = 10.0;
    assert_close(stage.colour_at(points[8]), head);
}

#[test]
fn a_sample_stands_in_for_a_large_cloud_until_all_of_it_is_ready() {
    let mut stage = Stage::new([hills(1_000_000)]);
    let mut frame_when = |is_wanted: fn(&nearwalk::render::Frame) -> bool| loop {
        let frame = stage.renderer.render(&stage.scene.draw_data(), VIEWPORT);
        if is_wanted(&frame) {
            return (frame, stage.renderer.pick(SIZE.map(|side| side / 2.0)));
        }
        assert!(frame.needs_another, "{frame:?}");
        std::thread::sleep(std::time::Duration::from_millis(10));
    };
    let (first, early_pick) = frame_when(|frame| frame.points_drawn > 0);
    assert!(first.has_overview && first.preparing && first.points_total < 100_000);
    let (last, late_pick) = frame_when(|frame| !frame.needs_another);
    assert_eq!((last.has_overview, last.points_drawn), (false, 1_000_000));
    // The sample's points keep their own rows, so both picks are of one place.
    let [early, late] = [early_pick, late_pick].map(|pick| pick.unwrap().position);
    let diagonal = stage.scene.bounds().unwrap().diagonal();
    assert!((0..3).all(|axis| (early[axis] - late[axis]).abs() < diagonal / 20.0));
}

#[test]
fn frames_go_on_until_all_is_drawn_and_then_stop() {
    let mut stage = Stage::new([hills(700_000)]);
    let first = stage.renderer.render(&stage.scene.draw_data(), VIEWPORT);
    assert!(
        first.preparing && first.needs_another && first.points_drawn == 0,
        "{first:?}"
    );
    while stage
        .renderer
        .render(&stage.scene.draw_data(), VIEWPORT)
        .needs_another
    {
        std::thread::sleep(std::time::Duration::from_millis(10));
    }
    let idle = stage.renderer.render(&stage.scene.draw_data(), VIEWPORT);
    assert_eq!(
        (idle.redrawn, idle.points_drawn, idle.points_total),
        (false, 700_000, 700_000)
    );

    stage.scene.camera.top_view();
    stage.scene.camera.zoom(5.0, [150.0, 100.0], SIZE);
    assert!(
        stage
            .renderer
            .render(&stage.scene.draw_data(), VIEWPORT)
            .redrawn
    );
    let picked = stage.renderer.pick([200.0, 120.0]).unwrap();
    let [x, y] = stage.pixel_of(picked.position);
    assert!(
        (x - 200.0).hypot(y - 120.0) < 12.0,
        "a moving frame's pick is at {x}, {y}"
    );
    stage.draw();
    assert!(
        stage.renderer.frame().points_drawn < 350_000,
        "chunks out of view are drawn"
    );
}

#[test]
fn the_camera_keeps_what_is_under_the_cursor_and_fits_every_point() {
    let points = [
        [5e6, 4e6, 10.0],
        [5e6 + 30.0, 4e6 - 5.0, 12.0],
        [5e6 + 3.0, 4e6 + 8.0, 25.0],
    ];
    for up in [Up::Y, Up::Z] {
        let mut camera = Camera {
            up,
            ..Camera::default()
        };
        camera.orbit([40.0, -15.0], SIZE);
        camera.fit_points(&points, ASPECT);
        let pixels = points.map(|point| camera.project(point, SIZE).unwrap().0);
        let reach = pixels
            .iter()
            .flat_map(|pixel| (0..2).map(|axis| (2.0 * pixel[axis] / SIZE[axis] - 1.0).abs()));
        assert!(
            (0.8..0.95).contains(&reach.fold(0.0, f32::max)),
            "{pixels:?}"
        );

        let held = camera.unproject([60.0, 40.0], camera.distance, SIZE);
        camera.zoom(50.0, [60.0, 40.0], SIZE);
        camera.pan([10.0, -20.0], SIZE);
        let [x, y] = camera.project(held, SIZE).unwrap().0;
        assert!((x - 70.0).hypot(y - 20.0) < 0.01, "{x}, {y}");

        camera.look_at(points[0], points[1]);
        assert!(camera.to_view(points[0]).norm() < 1e-6);
    }
}

#[test]
fn only_an_object_that_stands_on_y_turns_the_up_axis() {
    let pyramid: Vec<_> = sheet(50, 0.0)
        .into_iter()
        .map(|[x, y, _]| [x, y, 1.0 - x.abs().max(y.abs())])
        .collect();
    let lying: Vec<_> = pyramid.iter().map(|&[x, y, z]| [x, z, y]).collect();
    let on_a_map: Vec<_> = lying
        .iter()
        .map(|&[x, y, z]| [x + 5e5, y + 4e6, z])
        .collect();
    assert_eq!(
        [pyramid, lying, on_a_map, Vec::new()].map(|points| Up::suited_to(&points)),
        [Up::Z, Up::Y, Up::Z, Up::Z]
    );
}

#[test]
fn the_render_command_writes_a_png_or_names_the_fault() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join("ring.edgelist"), "a b\nb c\nc a\n").unwrap();
    let run = |line: &str| {
        let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_nearwalk"));
        let output = command
            .args(["render", "ring.edgelist"])
            .args(line.split(' '))
            .current_dir(&folder)
            .output()
            .unwrap();
        (
            output.status.code(),
            String::from_utf8([output.stdout, output.stderr].concat()).unwrap(),
        )
    };
    for (line, code, message) in [
        ("--select 3 -o ring.png", 1, "numbered from 0 to 2"),
        ("--colour-by age -o ring.png", 1, "It has height, degree"),
        ("--size 0x5 -o ring.png", 2, "such as 1920x1080"),
        ("--clip 1,2,3 -o ring.png", 2, "give 6 numbers"),
        (
            "--clip 1e9,0,0,2e9,1,1 -o ring.png",
            2,
            "lies outside all of the files",
        ),
        (
            "--map categories --filter -1,2 -o ring.png",
            1,
            "need numeric values",
        ),
        ("-o ring.jpg", 1, "must end in .png"),
    ] {
        let (exit, said) = run(line);
        assert!(
            exit == Some(code) && said.contains(message),
            "{line}: {exit:?} {said}"
        );
        assert_eq!(std::fs::read_dir(&folder).unwrap().count(), 1);
    }

    let (exit, said) = run(
        "--select 1 --size 130x90 --view isometric --orthographic --background light -o ring.png",
    );
    assert!(
        exit == Some(0) && said.contains("Drew 3 points and 3 edges"),
        "{said}"
    );
    let file = std::io::Cursor::new(std::fs::read(folder.path().join("ring.png")).unwrap());
    let mut rgba = vec![0; 130 * 90 * 4];
    let header = png::Decoder::new(file)
        .read_info()
        .unwrap()
        .next_frame(&mut rgba)
        .unwrap();
    assert_eq!((header.width, header.height), (130, 90));
    assert!(rgba.chunks(4).any(|pixel| pixel[..3] == SELECTION_COLOUR) && rgba[..3] == [255; 3]);
}
