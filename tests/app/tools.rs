//! The scan tools and the audit, by mouse.

use eframe::egui::Role;
use egui_kittest::kittest::{NodeT, Queryable};
use nearwalk::data::{Attribute, Edge, Graph, Progress};
use nearwalk::io::{self, Output, ReadOptions, Subject};
use nearwalk::tools::{align, compare};

use super::Window;
use crate::support::Files;
use crate::support::figure;
use crate::support::points::{dump, surveys};

impl Window {
    fn red_pixels(&mut self) -> usize {
        self.pixels(self.view())
            .into_iter()
            .filter(|&[red, green, blue]| red > 235 && green < 115 && blue < 110)
            .count()
    }
}

#[test]
fn a_scan_is_cleaned_aligned_from_clicked_pairs_and_compared() {
    let files = Files::new();
    let mut window = Window::open(surveys(&files).to_vec());
    if window.0.state().workspace().active_layer().unwrap().name == "before.csv" {
        window.click("it's after.csv");
    }
    window.click("Clean");
    window.click("Find outliers");
    let few = window.red_pixels();
    window.drag_slider("Sigma", 0.1);
    assert!(few > 0 && window.red_pixels() > 3 * few);
    window.drag_slider("Sigma", 0.8);
    assert!(
        window
            .copied_by("Copy command")
            .starts_with("nearwalk outliers ")
    );
    window.click("Make a layer without them");
    assert_eq!(window.scene().layers[2].dataset.len(), 700);
    assert!(
        window
            .0
            .get_by_label("Copy command")
            .accesskit_node()
            .is_disabled()
    );

    window.click("Align & compare");
    window.click("Pick pairs");
    for offset in [[-0.15, 0.05], [0.15, 0.05], [0.0, -0.08]] {
        let at = window
            .view()
            .lerp_inside([0.5 + offset[0], 0.5 + offset[1]]);
        window.click_at(at, 1);
        window.click_at(at, 1);
    }
    window.click("Align from 3 pairs");
    let made = window.0.state().workspace().active_layer().unwrap().id();
    assert_eq!(
        window
            .copied_by("Copy the matrix")
            .split_whitespace()
            .count(),
        16
    );
    window.rest();
    assert!(figure(window.scene().layer(made).unwrap(), &align::TOOL, "rms") < 0.1);

    window
        .0
        .get_by_role_and_label(Role::RadioButton, "Compare")
        .click();
    window.rest();
    window.click("Measure the distances");
    let within = |window: &Window| {
        figure(
            window.scene().layer(made).unwrap(),
            &compare::TOOL,
            "within",
        )
    };
    let before = within(&window);
    window.drag_slider("Tolerance", 0.2);
    assert!(within(&window) < before / 2.0);

    // A length that M3C2 has chosen is the one that is shown, and that a tick starts from.
    window.click("Signed");
    assert!(window.0.query_by_label("Automatic").is_none());
    window.click("Use reach");
    let layer = window.scene().layer(made).unwrap();
    let tools = &window.0.state().workspace().controllers.tools;
    let given = tools
        .params(layer, &compare::TOOL)
        .value("max_distance")
        .as_f64();
    assert_eq!(
        given,
        Some(figure(layer, &compare::TOOL, "max_distance_used"))
    );
}

#[test]
fn a_dump_is_audited_and_its_mismatches_are_stepped_through() {
    let files = Files::new();
    let ([points, edges], progress) = (dump(&files), Progress::default());
    let mut dataset = io::read(&points, &ReadOptions::default(), &progress).unwrap();
    let edges = io::read_edge_index(&edges, 200, None, &progress)
        .unwrap()
        .into_iter()
        .map(|[a, b]| Edge::new(a, b));
    dataset.graph = Some(
        Graph::new(200, &Vec::from_iter(edges), true, false)
            .unwrap()
            .into(),
    );
    dataset.attributes = vec![Attribute::new("batch", vec![0i64; 200])];
    let path = points.with_extension("npz");
    io::write_dataset(
        &Output::new(&path, Subject::Dataset, []).unwrap(),
        &dataset,
        &progress,
    )
    .unwrap();

    let mut window = Window::open(vec![path]);
    window.click("Audit");
    window.click("Audit the edges");
    assert!(
        ["3 mismatches in 801 edges", "1 wrong", "1 repeat"]
            .iter()
            .all(|label| window.0.query_by_label(label).is_some())
    );
    let (camera, overview) = (window.scene().camera, window.red_pixels());
    window.click("Next");
    assert!(window.selection().row == 0 && window.scene().camera.distance < camera.distance);
    assert!(overview > 0 && window.red_pixels() > overview);
    window.click("Previous");
    assert_eq!(window.selection().row, 10);
    assert!(
        window
            .copied_by("Copy command")
            .ends_with("points.npz --batch batch -k 4 -o points-findings.csv")
    );
}
