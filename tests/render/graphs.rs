//! How graphs are drawn: sizes, arrows, heat, communities and density.

use nearwalk::data::Lists;
use nearwalk::data::Values;
use nearwalk::scene::SizeBy;

use super::*;

/// Two level edges, 0 to 1 and 2 to 3, are drawn between these.
const SQUARE: [[f64; 3]; 4] = [
    [-1.0, -1.0, 0.0],
    [1.0, -1.0, 0.0],
    [-1.0, 1.0, 0.0],
    [1.0, 1.0, 0.0],
];
const MIDDLES: [[f64; 3]; 2] = [[0.0, -1.0, 0.0], [0.0, 1.0, 0.0]];

fn two_edges() -> Layer {
    graph(&SQUARE, &[(0, 1, 1.0), (2, 3, 1.0)])
}

impl Stage {
    /// The pixels of a short upright line, `beside` pixels to the right of a position.
    fn section(&mut self, position: [f64; 3], beside: f32) -> Vec<[u8; 3]> {
        let ([x, y], picture) = (self.pixel_of(position), self.draw());
        (y as u32 - 6..=y as u32 + 6)
            .map(|y| picture.pixel((x + beside) as u32, y))
            .collect()
    }

    fn thickness(&mut self, position: [f64; 3], beside: f32) -> usize {
        self.section(position, beside)
            .into_iter()
            .filter(|&colour| !is_background(colour))
            .count()
    }

    fn brightest(&mut self, position: [f64; 3]) -> [u8; 3] {
        self.section(position, 0.0)
            .into_iter()
            .max_by_key(|&colour| brightness(colour))
            .unwrap()
    }

    fn radii(&mut self) -> [f32; 4] {
        self.draw();
        [0, 1, 2, 3].map(self.renderer.node_radii(self.scene.layers[0].id()).unwrap())
    }
}

#[test]
fn nodes_are_sized_by_an_attribute() {
    let mut layer = two_edges();
    layer
        .dataset
        .set_attribute(Attribute::new("wealth", vec![0.0, 25.0, 100.0, f64::NAN]));
    layer.appearance.size_by = SizeBy::Attribute("wealth".into());
    let mut stage = Stage::new([layer]);
    let [poor, middling, rich, unknown] = stage.radii();
    assert!(rich > 3.0 * poor && unknown == poor && (middling - (poor + rich) / 2.0).abs() < 0.01);
    assert_eq!(
        [2, 0].map(|node| stage.row_at(SQUARE[node], 1.0 - rich)),
        [Some(2), None]
    );
    stage.scene.layers[0].appearance.size_by = SizeBy::Uniform;
    assert!(
        stage
            .radii()
            .windows(2)
            .all(|pair| (pair[0] - pair[1]).abs() < 0.01)
    );
}

#[test]
fn a_moving_layout_is_drawn_and_picked_as_one_at_rest() {
    let moved = SQUARE.map(|[x, y, z]| [0.8 * y, 0.5 * x, z]);
    let with_gap = [moved[0], [f64::NAN; 3], moved[2], moved[3]];
    let mut stage = Stage::new([two_edges()]);
    for positions in [moved, with_gap, SQUARE] {
        stage.draw();
        let matrix = Arc::new(Matrix::new(positions.concat(), 3));
        stage.scene.layers[0].set_moving_positions(matrix.clone());
        let moving = stage.draw();
        assert_eq!(stage.row_at(positions[2], 0.0), Some(2));
        stage.scene.layers[0].set_positions(matrix);
        let at_rest = stage.draw();
        for (x, y) in (0..300).flat_map(|x| (0..200).map(move |y| (x, y))) {
            let [a, b] = [&moving, &at_rest].map(|picture| brightness(picture.pixel(x, y)));
            assert!(a.abs_diff(b) < 8, "pixel {x}, {y}");
        }
    }
}

#[test]
fn a_directed_edge_has_an_arrow_at_its_target_only() {
    let mut stage = Stage::new([two_edges()]);
    let ends = |stage: &mut Stage| {
        let gap = stage.radii()[0] + 7.0;
        [
            stage.thickness(SQUARE[0], gap),
            stage.thickness(SQUARE[1], -gap),
        ]
    };
    assert!(
        ends(&mut stage)
            .iter()
            .all(|&pixels| (1..=2).contains(&pixels))
    );
    stage.scene.layers[0].graph = Some(Arc::new(
        Graph::new(4, &[Edge::new(0, 1)], true, false).unwrap(),
    ));
    let [tail, head] = ends(&mut stage);
    assert!(tail <= 2 && head >= 4, "{tail} and {head} pixels");
}

#[test]
fn heat_on_either_arc_colours_and_widens_an_edge() {
    let mut layer = two_edges();
    layer.edge_heat = Some(Arc::new(vec![0.0, 1.0, 0.0, 0.0]));
    layer.appearance.map = ColourMap::Viridis;
    let mut stage = Stage::new([layer]);
    let ([red, green, blue], cold) = (stage.brightest(MIDDLES[0]), stage.brightest(MIDDLES[1]));
    assert!(
        red > 150 && green > 140 && blue < 60 && brightness(cold) < 160,
        "{:?} {cold:?}",
        [red, green, blue]
    );
    assert!(stage.thickness(MIDDLES[0], 0.0) >= 4);
}

#[test]
fn nodes_take_their_rarest_label_and_share_its_colour_with_the_edges_between_them() {
    let mut layer = two_edges();
    let labels = Lists {
        offsets: vec![0, 2, 4, 5, 5],
        items: vec![3, 8, 8, 3, 3].into(),
    };
    layer
        .dataset
        .set_attribute(Attribute::new("label", Values::List(Box::new(labels))));
    layer
        .appearance
        .set_colour_by(ColourBy::Attribute("label".into()), &layer.dataset);
    let mut stage = Stage::new([layer]);
    let warmth = |[red, _, blue]: [u8; 3]| i32::from(red) - i32::from(blue);
    let nodes = SQUARE.map(|node| warmth(stage.colour_at(node)));
    assert!(
        nodes[0] > 100 && nodes[1] > 100 && nodes[2] < -100 && nodes[3].abs() < 20,
        "{nodes:?}"
    );
    assert!(warmth(stage.brightest(MIDDLES[0])) > 30 && warmth(stage.brightest(MIDDLES[1])) < 0);
    let Some(Legend::Categories { entries, .. }) =
        stage.renderer.legend(stage.scene.layers[0].id())
    else {
        panic!()
    };
    assert_eq!(
        Vec::from_iter(entries.iter().map(|entry| &*entry.0)),
        ["3", "8"]
    );
}

#[test]
fn piles_of_edges_stay_apart_by_their_number() {
    let heights = [-1.0, 0.0, 1.0];
    let points: Vec<_> = heights
        .iter()
        .flat_map(|&y| [[-1.0, y, 0.0], [1.0, y, 0.0]])
        .collect();
    let piles = (0..)
        .zip([100, 400, 1600])
        .flat_map(|(pile, count)| vec![(2 * pile, 2 * pile + 1, 1.0); count]);
    let mut stage = Stage::new([graph(&points, &piles.collect::<Vec<_>>())]);
    let [few, more, most] = heights.map(|y| {
        stage
            .section([0.0, y, 0.0], 0.0)
            .into_iter()
            .map(brightness)
            .sum::<u32>()
    });
    assert!(
        few + 40 < more && more + 40 < most,
        "{few}, {more} and {most}"
    );
}

#[test]
fn an_overlay_shows_in_front_of_the_very_points_that_it_copies() {
    let corners = [[-1.0, -1.0, 0.0], [1.0, 1.0, 0.0]];
    let mut marks = cloud(&corners, RED);
    marks.is_overlay = true;
    let mut stage = Stage::new([cloud(&sheet(21, 0.0), GREEN), marks]);
    let with_32_bit_atomics =
        Renderer::headless_with(|device| device.required_features = wgpu::Features::empty())
            .unwrap();
    for renderer in [Renderer::headless().unwrap(), with_32_bit_atomics] {
        stage.renderer = renderer;
        let colours = [corners[0], corners[1], [0.0; 3]].map(|position| stage.colour_at(position));
        assert_eq!(
            colours.map(|[red, green, _]| red > green),
            [true, true, false],
            "{colours:?}"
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
