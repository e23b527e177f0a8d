//! What makes a layout readable, and the graphs that could break one.

use std::sync::Arc;

use nalgebra::Vector3;
use nearwalk::compute::layout::{Layout, LayoutSettings};
use nearwalk::compute::{Device, Error, Run};
use nearwalk::data::{Edge, Graph};
use nearwalk::samples::Sample;
use rand::rngs::SmallRng;
use rand::{Rng, SeedableRng};

type Point = Vector3<f64>;

fn graph(
    node_count: u32,
    edges: impl IntoIterator<Item = (u32, u32, f64)>,
    directed: bool,
) -> Arc<Graph> {
    let edges: Vec<_> = edges
        .into_iter()
        .map(|(source, target, weight)| Edge {
            source,
            target,
            weight,
        })
        .collect();
    Arc::new(Graph::new(node_count as usize, &edges, directed, true).unwrap())
}

fn devices() -> impl Iterator<Item = Device> {
    [Device::Cpu]
        .into_iter()
        .chain(crate::support::has_cuda().then_some(Device::Cuda))
}

/// The layout that each device gives, the CPU's first.
fn laid_out(graph: &Arc<Graph>, dim: usize, seed: u64) -> Vec<Vec<Point>> {
    devices()
        .map(|device| laid_out_on(device, graph, dim, seed))
        .collect()
}

fn laid_out_on(device: Device, graph: &Arc<Graph>, dim: usize, seed: u64) -> Vec<Point> {
    at_rest(device, graph, Layout::new(graph.clone(), dim, seed))
}

fn at_rest(device: Device, graph: &Graph, mut layout: Layout) -> Vec<Point> {
    layout.run_to_rest(&Run::on(device)).unwrap();
    let positions = layout.positions();
    assert_eq!(
        (positions.finite_rows(), positions.dim()),
        (graph.node_count(), 3)
    );
    (0..positions.len())
        .map(|row| positions.position(row).into())
        .collect()
}

fn pairs(count: u32) -> impl Iterator<Item = (u32, u32)> {
    (0..count).flat_map(|a| (0..a).map(move |b| (a, b)))
}

/// The least and the greatest distance between two points.
fn gap_and_width(points: &[Point]) -> (f64, f64) {
    let distances =
        pairs(points.len() as u32).map(|(a, b)| (points[a as usize] - points[b as usize]).norm());
    distances.fold((f64::INFINITY, 0.0), |(gap, width), distance| {
        (gap.min(distance), width.max(distance))
    })
}

/// The share of points that lie nearest the centre of their own group, which is their index modulo
/// `groups`.
fn share_at_home(points: &[Point], groups: usize) -> f64 {
    let centre = |group| {
        points.iter().skip(group).step_by(groups).sum::<Point>() / (points.len() / groups) as f64
    };
    let centres: Vec<_> = (0..groups).map(centre).collect();
    let is_home = |&(node, point): &(usize, &Point)| {
        centres
            .iter()
            .all(|centre| (point - centre).norm() >= (point - centres[node % groups]).norm())
    };
    points.iter().enumerate().filter(is_home).count() as f64 / points.len() as f64
}

#[test]
fn planted_communities_separate() {
    let mut random = SmallRng::seed_from_u64(3);
    let linked =
        pairs(300).filter(|(a, b)| random.random_bool(if a % 5 == b % 5 { 0.25 } else { 0.005 }));
    let edges: Vec<_> = linked.map(|(a, b)| (a, b, 1.0)).collect();
    for (dim, directed) in [(2, false), (2, true), (3, false)] {
        for points in laid_out(&graph(300, edges.clone(), directed), dim, 1) {
            assert!(
                share_at_home(&points, 5) > 0.98,
                "{dim} dimensions, directed: {directed}"
            );
            assert_eq!(points.iter().all(|point| point.z == 0.0), dim == 2);
        }
    }
}

#[test]
fn weights_alone_separate_communities_at_any_scale() {
    for unit in [1e-30, 1.0, 1e30] {
        let edges = pairs(60).map(|(a, b)| (a, b, if a % 3 == b % 3 { 20.0 * unit } else { unit }));
        for points in laid_out(&graph(60, edges, false), 2, 1) {
            assert_eq!(share_at_home(&points, 3), 1.0, "weights near {unit}");
        }
    }
}

#[test]
fn sample_graphs_have_no_overlapping_nodes() {
    for sample in [Sample::Karate, Sample::LesMiserables] {
        for (seed, points) in (0..8).flat_map(|seed| {
            laid_out(&sample.load().graph.unwrap(), 2, seed)
                .into_iter()
                .map(move |points| (seed, points))
        }) {
            let (gap, width) = gap_and_width(&points);
            assert!(
                gap > 0.02 * width,
                "{sample:?} with seed {seed}: a gap of {gap} in a width of {width}"
            );
        }
    }
}

#[test]
fn a_mesh_unfolds() {
    let across = (0..400)
        .filter(|node| node % 20 < 19)
        .map(|node| (node, node + 1, 1.0));
    let mesh = graph(
        400,
        across.chain((0..380).map(|node| (node, node + 20, 1.0))),
        false,
    );
    for points in (0..12).flat_map(|seed| laid_out(&mesh, 2, seed)) {
        let faces_up = |&node: &usize| {
            (points[node + 1] - points[node])
                .cross(&(points[node + 20] - points[node]))
                .z
                > 0.0
        };
        let up = (0..380)
            .filter(|node| node % 20 < 19)
            .filter(faces_up)
            .count();
        assert!(up == 0 || up == 361, "{up} of 361 cells face up");
    }
}

#[test]
fn loose_parts_stay_in_view() {
    let core = pairs(30).map(|(a, b)| (a, b, 1.0));
    for points in laid_out(
        &graph(
            50,
            core.chain([(30, 31, 1.0), (32, 33, 1.0), (33, 34, 1.0)]),
            false,
        ),
        2,
        1,
    ) {
        let ((_, core_width), (gap, width)) =
            (gap_and_width(&points[..30]), gap_and_width(&points));
        assert!(
            width < 3.0 * core_width && gap > 0.01 * width,
            "{gap}, {core_width}, {width}"
        );
    }
}

#[test]
fn awkward_graphs_get_distinct_finite_positions() {
    let ring = |weights: [f64; 4]| {
        graph(
            4,
            (0..4).map(|node| (node, (node + 1) % 4, weights[node as usize])),
            false,
        )
    };
    let graphs = [
        graph(0, [], false),
        graph(1, [(0, 0, 1.0)], false),
        graph(2, [(0, 1, 1.0); 50], true),
        graph(40, [], false),
        graph(3, [(0, 0, 1.0), (1, 1, 1.0), (1, 2, 1.0)], false),
        graph(200, (1..200).map(|leaf| (0, leaf, 1.0)), true),
        ring([0.0; 4]),
        ring([-1.0, -2.0, 0.0, 3.0]),
        ring([f64::NAN, f64::INFINITY, f64::MAX, f64::MIN_POSITIVE]),
    ];
    for (case, graph) in graphs.iter().enumerate() {
        for points in [2, 3].into_iter().flat_map(|dim| laid_out(graph, dim, 1)) {
            let (gap, width) = gap_and_width(&points);
            assert!(
                gap > 0.005 * width,
                "case {case}: a gap of {gap} in a width of {width}"
            );
        }
    }
}

#[test]
fn the_seed_decides_and_the_thread_count_does_not() {
    let tree = graph(300, (1..300).map(|node| (node, node / 3, 1.0)), false);
    let on = |threads, seed| {
        rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap()
            .install(|| laid_out_on(Device::Cpu, &tree, 2, seed))
    };
    assert_eq!(on(1, 5), on(3, 5));
    assert_ne!(on(1, 5), on(1, 6));
}

#[test]
fn a_cancelled_layout_goes_on_and_comes_to_rest() {
    let mut layout = Layout::new(Sample::LesMiserables.load().graph.unwrap(), 2, 1);
    let (cancelled, run) = (Run::on(Device::Cpu), Run::on(Device::Cpu));
    cancelled.progress.cancel();
    assert!(matches!(
        layout.run_to_rest(&cancelled),
        Err(Error::Cancelled(_))
    ));
    assert!(!layout.is_at_rest());

    (0..Layout::MAX_STEPS).for_each(|_| _ = layout.step(&run).unwrap());
    assert!(layout.is_at_rest());
    let at_rest = layout.positions();
    layout.step(&run).unwrap();
    assert_eq!(layout.positions(), at_rest);
}

#[test]
fn many_communities_separate_though_a_fifth_of_the_edges_join_them() {
    let mut random = SmallRng::seed_from_u64(4);
    let edge = |_| {
        let source = random.random_range(0..1500);
        let within = random.random_range(0..50) * 30 + source % 30;
        let anywhere = random.random_range(0..1500);
        (
            source,
            if random.random_bool(0.2) {
                anywhere
            } else {
                within
            },
            1.0,
        )
    };
    let planted = graph(1500, Vec::from_iter((0..9000).map(edge)), false);
    for points in laid_out(&planted, 2, 1) {
        let share = share_at_home(&points, 30);
        assert!(share > 0.9, "{share}");
    }
}

#[test]
fn a_layout_in_turns_ends_as_in_one_run() {
    let tree = graph(200, (1..200).map(|node| (node, node / 3, 1.0)), false);
    let devices = [Device::Cpu].into_iter();
    for device in devices.chain(crate::support::has_cuda().then_some(Device::Cuda)) {
        let mut layout = Layout::new(tree.clone(), 2, 1);
        while !layout.is_at_rest() {
            layout
                .step_while(&Run::on(device), &|steps| steps % 7 > 0)
                .unwrap();
            assert_eq!(layout.positions().finite_rows(), 200);
        }
        let positions = layout.positions();
        let points = Vec::from_iter((0..200).map(|row| Point::from(positions.position(row))));
        assert_eq!(points, laid_out_on(device, &tree, 2, 1));
    }
}

#[test]
fn pinned_nodes_stay_and_stretch_a_chain_between_them() {
    let chain = graph(12, (0..11).map(|node| (node, node + 1, 1.0)), false);
    let pins = [(0, [-60.0, 5.0, 0.0]), (11, [60.0, 5.0, 0.0])];
    let unsound = [(12, [0.0; 3]), (5, [f64::NAN; 3])];
    for device in devices() {
        let layout = Layout::new(chain.clone(), 2, 0).pinning([pins, unsound].concat());
        let points = at_rest(device, &chain, layout);
        for (node, pin) in pins {
            assert!((points[node as usize] - Point::from(pin)).norm() < 1e-4);
        }
        assert!(points[1].x < 0.0 && points[10].x > 0.0, "{points:?}");
    }
}

#[test]
fn each_setting_does_what_it_says() {
    let heavy = |a, b| if a % 3 == b % 3 { 20.0 } else { 1.0 };
    let groups = graph(30, pairs(30).map(|(a, b)| (a, b, heavy(a, b))), false);
    let usual = LayoutSettings::default();
    for device in devices() {
        let with = |settings| {
            at_rest(
                device,
                &groups,
                Layout::with_settings(groups.clone(), 2, settings),
            )
        };
        let plain = with(usual);
        let (gap, width) = gap_and_width(&plain);
        assert_eq!(share_at_home(&plain, 3), 1.0);
        assert!(
            share_at_home(
                &with(LayoutSettings {
                    uses_weights: false,
                    ..usual
                }),
                3
            ) < 0.8
        );
        assert!(
            gap_and_width(&with(LayoutSettings {
                spacing: 4.0,
                ..usual
            }))
            .0 > 1.2 * gap
        );
        assert!(
            gap_and_width(&with(LayoutSettings {
                gravity: 0.1,
                ..usual
            }))
            .1 < 0.9 * width
        );
        let [on, off] = [true, false].map(|is_on| {
            with(LayoutSettings {
                lin_log: Some(is_on),
                ..usual
            })
        });
        assert_ne!(on, off);
        with(LayoutSettings {
            gravity: f32::NAN,
            spacing: -1.0,
            ..usual
        });
    }
}
