//! Searches, graphs, samples and assignments in the explorer.

use nearwalk::compute::Phase;
use nearwalk::compute::search::Metric;
use nearwalk::data::{Dataset, Matrix};
use nearwalk::io::Subject;
use nearwalk::samples::Sample;
use nearwalk::scene::{Action, GraphKind, LayerId, Setting, Task, Workspace};

use crate::support::{CENTRE, Files, SIDE, empty, errors, grid, opened, perform, selected};

/// Two clouds that take turns along one line, and a column with the name that a tool wants.
fn interleaved(files: &Files) -> (Workspace, LayerId) {
    let rows = "x,y,z,batch,component\n0,0,0,7,5\n1,0,0,-2,5\n2,0,0,7,5\n3,0,0,-2,5\n8,0,0,7,5\n9,0,0,-2,5\n";
    opened(files.write("line.csv", rows))
}

fn set(workspace: &mut Workspace, settings: impl IntoIterator<Item = Setting>) {
    perform(workspace, settings.into_iter().map(Action::Set));
}

fn column(workspace: &Workspace, layer: usize, name: &str) -> Option<Vec<f64>> {
    let values = &workspace.scene.layers[layer]
        .dataset
        .attribute(name)?
        .values;
    Some((0..values.len()).map(|row| values.number(row)).collect())
}

#[test]
fn a_radius_follows_the_metric_and_lists_what_its_cap_dropped() {
    let (mut workspace, id) = grid();
    perform(&mut workspace, [Action::Select(id, CENTRE)]);
    set(
        &mut workspace,
        [Setting::ByRadius(true), Setting::Radius(1.5)],
    );
    assert_eq!(selected(&workspace).1.len(), 8);
    set(&mut workspace, [Setting::Cap(Some(6))]);
    let corners = [CENTRE + SIDE - 1, CENTRE + SIDE + 1].map(|row| (row, 2f64.sqrt()));
    assert_eq!(workspace.scene.selection.as_ref().unwrap().dropped, corners);
    set(&mut workspace, [Setting::Metric(Metric::L1)]);
    assert_eq!(selected(&workspace).1.len(), 4);
    assert_eq!(workspace.scene.selection.as_ref().unwrap().dropped, []);
}

#[test]
fn the_first_click_finds_its_index_built() {
    let mut workspace = empty();
    let line = (0..250_000).flat_map(|row| [row as f32, 0.0]);
    let cloud = Dataset::cloud(Matrix::new(line.collect(), 2));
    perform(&mut workspace, [Action::OpenDataset("line".into(), cloud)]);
    let id = workspace.active_layer().unwrap().id();
    workspace.index_ahead();
    assert!(workspace.is_running(&Task::Index(id)));

    workspace.apply(Action::Select(id, 7));
    assert!(!workspace.is_running(&Task::Neighbours));
    perform(&mut workspace, []);
    assert_eq!(selected(&workspace).1[..2], [(6, 1.0), (8, 1.0)]);
    let timings = workspace.measurements.latest().unwrap().timings;
    assert!(!timings.get(Phase::Other).is_zero());

    workspace.index_ahead();
    assert_eq!(workspace.activities().count(), 0);
}

#[test]
fn searches_and_exports_keep_to_the_batch() {
    let files = Files::new();
    let (mut workspace, id) = interleaved(&files);
    perform(&mut workspace, [Action::Select(id, 0)]);
    assert_eq!(selected(&workspace).1, [(2, 2.0), (4, 8.0)]);
    set(
        &mut workspace,
        [Setting::ByRadius(true), Setting::Radius(2.5)],
    );
    let path = files.write("pairs.txt", "");
    perform(
        &mut workspace,
        [Action::Export(Subject::Neighbours, path.clone())],
    );
    assert_eq!(
        std::fs::read_to_string(path).unwrap(),
        "0 2 2.0\n1 3 2.0\n2 0 2.0\n3 1 2.0\n"
    );
    set(&mut workspace, [Setting::Batch(None)]);
    assert_eq!(selected(&workspace).1, [(1, 1.0), (2, 2.0)]);
}

#[test]
fn each_kind_of_graph_has_its_degrees_and_components() {
    let (mut workspace, id) = interleaved(&Files::new());
    let degrees = |workspace: &Workspace| {
        workspace.scene.layers[0]
            .graphs
            .stats()
            .unwrap()
            .degree_counts
            .clone()
    };
    set(&mut workspace, [Setting::GraphK(1)]);
    perform(&mut workspace, [Action::BuildGraph(id)]);
    assert_eq!(degrees(&workspace), [0, 4, 2]);
    set(&mut workspace, [Setting::GraphKind(GraphKind::Mutual)]);
    assert_eq!(degrees(&workspace), [2, 4]);
    set(
        &mut workspace,
        [
            Setting::GraphKind(GraphKind::Radius),
            Setting::GraphRadius(1.5),
            Setting::Batch(None),
        ],
    );
    assert_eq!(
        column(&workspace, 0, "component_2").unwrap(),
        [0.0, 0.0, 0.0, 0.0, 1.0, 1.0]
    );

    set(&mut workspace, [Setting::GraphRadius(-1.0)]);
    assert!(errors(&workspace)[0].contains("radius"));
    assert_eq!(degrees(&workspace), [0, 4, 2]);
    perform(&mut workspace, [Action::RemoveGraph(id)]);
    assert_eq!(
        [
            column(&workspace, 0, "component"),
            column(&workspace, 0, "component_2")
        ],
        [Some(vec![5.0; 6]), None]
    );
}

#[test]
fn a_batched_sample_is_a_layer_that_points_can_be_assigned_to() {
    let (mut workspace, from) = interleaved(&Files::new());
    perform(
        &mut workspace,
        [Action::Sample(from), Action::Cancel(Task::Sample(from))],
    );
    perform(
        &mut workspace,
        [Action::Set(Setting::SampleSize(2)), Action::Sample(from)],
    );
    let [_, sample] = &workspace.scene.layers[..] else {
        panic!("one sample was cancelled and one was not")
    };
    let (to, places) = (
        sample.id(),
        [0, 1, 2, 3].map(|row| sample.position(row).unwrap()[0]),
    );
    assert_eq!(places, [1.0, 9.0, 0.0, 8.0]);

    perform(&mut workspace, [Action::Assign { from, to }]);
    assert_eq!(
        column(&workspace, 0, "nearest_index").unwrap(),
        [2.0, 0.0, 2.0, 0.0, 3.0, 1.0]
    );
    assert_eq!(
        column(&workspace, 0, "nearest_distance").unwrap(),
        [0.0, 0.0, 2.0, 2.0, 0.0, 0.0]
    );
    set(&mut workspace, [Setting::Batch(None)]);
    assert_eq!(
        column(&workspace, 0, "nearest_distance").unwrap(),
        [0.0, 0.0, 1.0, 2.0, 0.0, 0.0]
    );
    perform(&mut workspace, [Action::RemoveAssignment]);
    assert_eq!(column(&workspace, 0, "nearest_index"), None);
}

#[test]
fn a_derived_layer_shares_the_frame_of_a_built_in_sample() {
    let (mut workspace, _) = grid();
    perform(
        &mut workspace,
        [
            Action::OpenSample(Sample::Sculpture),
            Action::Set(Setting::SampleSize(3)),
        ],
    );
    let source = workspace.active_layer().unwrap().id();
    perform(&mut workspace, [Action::Sample(source)]);
    let derived = workspace.scene.layers[2].id();
    perform(
        &mut workspace,
        [
            Action::SetVisible(derived, false),
            Action::Select(derived, 0),
        ],
    );
    assert_eq!(
        Vec::from_iter(workspace.scene.visible_layers().map(|layer| layer.id())),
        [source, derived]
    );
    assert!(
        workspace
            .scene
            .partners(&workspace.scene.layers[2])
            .map(|layer| layer.id())
            .eq([source])
    );
}

#[test]
fn a_graph_too_large_for_memory_is_refused_and_changes_nothing() {
    let rows: String = (0..1_000_000).map(|x| format!("{x},0,0\n")).collect();
    let (mut workspace, id) = opened(Files::new().write("long.csv", &format!("x,y,z\n{rows}")));
    perform(
        &mut workspace,
        [
            Action::Set(Setting::GraphK(999_999)),
            Action::BuildGraph(id),
        ],
    );
    assert!(
        errors(&workspace)[0].contains("GB of memory"),
        "{:?}",
        errors(&workspace)
    );
    assert!(
        workspace.scene.layers[0].graph.is_none() && column(&workspace, 0, "component").is_none()
    );
}

#[test]
fn a_refusal_lasts_until_the_next_action() {
    let (mut workspace, id) = grid();
    workspace.apply(Action::StartWalks);
    assert_eq!(errors(&workspace).len(), 1);
    perform(&mut workspace, [Action::Select(id, CENTRE)]);
    assert_eq!(errors(&workspace), [""; 0]);
}
