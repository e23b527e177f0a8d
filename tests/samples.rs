//! The built-in samples are what they claim to be.

use std::collections::{BTreeSet, HashMap};
use std::path::Path;

use nalgebra::Vector3;
use nearwalk::data::{Dataset, Kind, Progress};
use nearwalk::io::{self, ReadOptions};
use nearwalk::samples::{Sample, sculpture};
use nearwalk::scene::Camera;

fn points(dataset: &Dataset) -> Vec<Vector3<f64>> {
    let positions = dataset.positions.as_ref().unwrap();
    (0..positions.len())
        .map(|row| positions.position(row).into())
        .collect()
}

fn column(dataset: &Dataset, name: &str) -> Vec<f64> {
    let values = &dataset.attribute(name).unwrap().values;
    (0..values.len()).map(|row| values.number(row)).collect()
}

#[test]
fn samples_are_whole_and_the_same_on_any_thread_count() {
    let one_thread = rayon::ThreadPoolBuilder::new()
        .num_threads(1)
        .build()
        .unwrap();
    for sample in Sample::ALL {
        let dataset = sample.load();
        assert!(
            dataset == one_thread.install(|| sample.load()),
            "{sample:?}"
        );
        assert!(
            dataset
                .attributes
                .iter()
                .all(|attribute| attribute.values.len() == dataset.len())
        );
        let is_cloud = dataset.kind() == Kind::Cloud;
        assert_eq!(
            [dataset.has_colours(), sample.viewpoint().is_some()],
            [is_cloud; 2]
        );
        assert_eq!(sample.credit().is_some(), dataset.kind() == Kind::Graph);
        assert!(
            dataset
                .positions
                .iter()
                .all(|positions| positions.finite_rows() == dataset.len())
        );
    }
}

#[test]
fn the_first_selection_is_in_plain_view() {
    for sample in [Sample::Street, Sample::Sculpture] {
        let dataset = sample.load();
        let (eye, target) = sample.viewpoint().unwrap();
        let sights: Vec<_> = points(&dataset)
            .iter()
            .map(|point| point - Vector3::from(eye))
            .collect();
        let sight = sights[sample.showcase_row(&dataset) as usize];
        let mut camera = Camera::default();
        camera.look_at(eye, target);
        // The view of the smallest window is a little wider than it is high.
        let (pixel, _) = camera
            .project((sight + Vector3::from(eye)).into(), [1.05, 1.0])
            .unwrap();
        assert!(
            pixel.iter().all(|place| (0.05..0.95).contains(place)),
            "{sample:?} is at the edge, at {pixel:?}"
        );
        let hides_it = |other: &Vector3<f64>| {
            other.norm() < 0.97 * sight.norm() && other.angle(&sight) < 0.005
        };
        assert!(!sights.iter().any(hides_it), "{sample:?} is hidden");
    }
}

#[test]
fn the_street_behaves_like_a_scan() {
    let street = Sample::Street.load();
    assert!(
        (550_000..700_000).contains(&street.len()),
        "{} points",
        street.len()
    );
    let (points, classes) = (points(&street), column(&street, "classification"));
    assert_eq!(
        classes
            .iter()
            .map(|&class| class as u8)
            .collect::<BTreeSet<_>>(),
        [1, 2, 4, 5, 6, 11].into()
    );

    let road: Vec<_> = (0..street.len())
        .filter(|&row| classes[row] == 11.0)
        .collect();
    let roughness =
        (road.iter().map(|&row| points[row].z.powi(2)).sum::<f64>() / road.len() as f64).sqrt();
    assert!(
        (0.002..0.01).contains(&roughness),
        "the road is {roughness} m rough"
    );

    let intensity = column(&street, "intensity");
    let painted = road
        .iter()
        .filter(|&&row| intensity[row] > 25_000.0)
        .count() as f64
        / road.len() as f64;
    assert!(
        (0.03..0.2).contains(&painted),
        "{painted} of the road is bright paint"
    );

    let in_square_metre = |x: f64, y: f64| {
        road.iter()
            .filter(|&&row| (points[row].x - x).abs() < 0.5 && (points[row].y - y).abs() < 0.5)
            .count()
    };
    let (near, far, behind_a_car) = (
        in_square_metre(-7.0, -1.5),
        in_square_metre(-7.0, 4.2),
        in_square_metre(5.0, 4.2),
    );
    assert!(
        near > 2 * far && far > 50 && behind_a_car == 0,
        "{near}, {far}, {behind_a_car}"
    );
}

#[test]
fn the_sculpture_is_evenly_spread_with_normals_across_its_surface() {
    let cloud = sculpture(100_000);
    let (points, normals) = (
        points(&cloud),
        ["nx", "ny", "nz"].map(|name| column(&cloud, name)),
    );
    let (mut counts, mut lean) = (Vec::new(), 0.0);
    for row in (0..cloud.len()).step_by(499) {
        let normal = Vector3::from_fn(|axis, _| normals[axis][row]);
        assert!((normal.norm() - 1.0).abs() < 1e-5);
        let offsets = points.iter().map(|point| point - points[row]);
        let near: Vec<_> = offsets.filter(|offset| offset.norm() < 0.025).collect();
        lean += near
            .iter()
            .map(|offset| offset.dot(&normal).abs() / 0.025)
            .sum::<f64>();
        counts.push(near.len() as f64);
    }
    let total: f64 = counts.iter().sum();
    let mean = total / counts.len() as f64;
    let variance = counts
        .iter()
        .map(|count| (count - mean).powi(2))
        .sum::<f64>()
        / counts.len() as f64;
    // Points thrown at random would have a variance equal to the mean.
    assert!(
        variance < 0.3 * mean,
        "{mean} neighbours, with a variance of {variance}"
    );
    assert!(
        lean / total < 0.1,
        "neighbours lie {} of the radius off the tangent plane",
        lean / total
    );
}

#[test]
fn the_graphs_match_their_sources() {
    let facts = |sample: Sample| {
        let dataset = sample.load();
        let graph = dataset.graph.as_ref().unwrap();
        let weight = graph
            .weights()
            .map(|_| graph.edges().map(|edge| edge.weight).sum::<f64>());
        (
            graph.node_count(),
            graph.edge_count(),
            weight,
            dataset.name_of(sample.showcase_row(&dataset) as usize),
        )
    };
    assert_eq!(facts(Sample::Karate), (34, 78, None, "33".into()));
    assert_eq!(
        facts(Sample::LesMiserables),
        (77, 254, Some(820.0), "Valjean".into())
    );

    let karate = Sample::Karate.load();
    let club = &karate.attribute("club").unwrap().values;
    let clubs: HashMap<_, _> = (0..karate.len())
        .map(|row| (karate.name_of(row), club.text(row)))
        .collect();
    assert_eq!(
        [&clubs["0"], &clubs["8"], &clubs["9"], &clubs["33"]],
        ["Mr. Hi", "Mr. Hi", "Officer", "Officer"]
    );
    assert_eq!(clubs.values().filter(|club| *club == "Officer").count(), 17);
}

#[test]
fn the_files_in_assets_hold_the_same_data() {
    let read = |name: &str| {
        let path = Path::new(env!("CARGO_MANIFEST_DIR"))
            .join("assets")
            .join(name);
        io::read(&path, &ReadOptions::default(), &Progress::default()).unwrap()
    };
    for (name, sample) in [
        ("karate.edgelist", Sample::Karate),
        ("les_miserables.edgelist", Sample::LesMiserables),
    ] {
        let (file, sample) = (read(name), sample.load());
        assert_eq!(
            (file.names, file.graph),
            (sample.names, sample.graph),
            "{name}"
        );
    }
    let knot = read("knot.ply");
    assert!(knot.has_colours() && knot.attribute("nz").is_some());
    // Sines differ in their last bits between systems.
    assert!(
        points(&knot)
            .iter()
            .zip(points(&sculpture(7000)))
            .all(|(read, made)| (read - made).norm() < 1e-4)
    );
    assert_eq!(knot.len(), 7000);
}
