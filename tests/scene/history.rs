//! Undo and redo.

use std::sync::Arc;

use nearwalk::data::{Dataset, Graph, Matrix};
use nearwalk::scene::{
    Action, Appearance, Camera, ColourBy, LayerId, Setting, Study, StudyChange, ViewChange,
    Workspace,
};

use crate::support::{CENTRE, Files, grid, opened, perform};

type Content = (
    String,
    bool,
    Appearance,
    Dataset,
    Option<Arc<Graph>>,
    Option<Arc<Matrix>>,
);

/// All that a user could tell of the layers.
pub fn contents(workspace: &Workspace) -> Vec<Content> {
    let layers = workspace.scene.layers.iter().cloned();
    layers
        .map(|it| (it.positions().cloned(), it))
        .map(|(shown, it)| {
            (
                it.name,
                it.visible,
                it.appearance,
                it.dataset,
                it.graph,
                shown,
            )
        })
        .collect()
}

fn sized(workspace: &Workspace, id: LayerId, point_size: f32) -> Action {
    Action::SetAppearance(
        id,
        Appearance {
            point_size,
            ..workspace.scene.layer(id).unwrap().appearance.clone()
        },
    )
}

#[test]
fn each_edit_is_one_named_step_there_and_back() {
    let files = Files::new();
    let source = files.grid("a.ply", [0.0; 2]);
    let bytes = std::fs::read(&source).unwrap();
    let (mut workspace, a) = opened(source.clone());
    perform(
        &mut workspace,
        [Action::Open(files.grid("b.ply", [0.25, 0.0]))],
    );
    let b = workspace.active_layer().unwrap().id();
    let edits = [
        (sized(&workspace, a, 2.0), "changing the look of a.ply"),
        (Action::BuildGraph(a), "building the graph"),
        (
            Action::Assign { from: b, to: a },
            "computing nearest_index and 1 more",
        ),
        (
            Action::UseAsFeatures(b, vec!["level".into()]),
            "giving b.ply features",
        ),
        (Action::Sample(a), "making 1024 farthest of a.ply"),
        (Action::RemoveGraph(a), "removing the graph"),
        (Action::SetVisible(a, false), "hiding a.ply"),
        (Action::Remove(b), "removing b.ply"),
    ];
    let mut states = vec![contents(&workspace)];
    for (action, name) in edits {
        perform(&mut workspace, [action]);
        assert_eq!(workspace.history.to_undo(), Some(name));
        states.push(contents(&workspace));
    }
    for state in states.iter().rev().skip(1) {
        perform(&mut workspace, [Action::Undo]);
        assert!(
            contents(&workspace) == *state,
            "{:?} was not undone",
            workspace.history.to_redo()
        );
    }
    assert_eq!(workspace.history.to_undo(), Some("opening b.ply"));
    assert!(workspace.scene.assignment.is_none());
    for state in &states[1..] {
        perform(&mut workspace, [Action::Redo]);
        assert!(
            contents(&workspace) == *state,
            "{:?} was not redone",
            workspace.history.to_undo()
        );
    }
    perform(&mut workspace, [Action::Undo, Action::Select(b, CENTRE)]);
    assert_eq!(
        workspace.scene.selection.as_ref().unwrap().neighbours.len(),
        16,
        "a layer that is back is searched"
    );
    assert_eq!(workspace.history.to_redo(), Some("removing b.ply"));
    perform(&mut workspace, [Action::SetVisible(a, true)]);
    assert_eq!(workspace.history.to_redo(), None);
    assert_eq!(std::fs::read(source).unwrap(), bytes);
}

#[test]
fn a_drag_is_one_step_with_the_jobs_that_end_after_it() {
    let (mut workspace, id) = grid();
    perform(&mut workspace, [Action::BuildGraph(id)]);
    let before = contents(&workspace);
    perform(
        &mut workspace,
        [Action::Drag(true), Action::Set(Setting::GraphK(3))],
    );
    perform(
        &mut workspace,
        [4, 5, 20]
            .map(|k| Action::Set(Setting::GraphK(k)))
            .into_iter()
            .chain([Action::Drag(false)]),
    );
    assert!(contents(&workspace) != before);
    perform(&mut workspace, [Action::Undo]);
    assert!(contents(&workspace) == before);
    assert_eq!(
        workspace.settings.graph_k, 8,
        "the slider goes back with its graph"
    );

    let there_and_back = [
        Action::Drag(true),
        sized(&workspace, id, 3.0),
        sized(&workspace, id, 1.0),
        Action::Drag(false),
    ];
    perform(&mut workspace, there_and_back);
    assert_eq!(workspace.history.to_undo(), Some("building the graph"));
}

#[test]
fn a_layout_is_one_step_whatever_is_done_while_it_settles() {
    let (mut workspace, id) = opened(Files::new().friends());
    assert_eq!(
        workspace.history.to_undo(),
        Some("opening friends.edgelist")
    );
    let flat = contents(&workspace);
    let resize = sized(&workspace, id, 2.0);
    perform(&mut workspace, [Action::LayOut(id, 3), resize]);
    let solid = workspace.scene.layers[0].positions().cloned().unwrap();
    assert_eq!(solid.dim(), 3);
    perform(&mut workspace, [Action::Undo]);
    assert_eq!(
        workspace.scene.layers[0].positions(),
        Some(&solid),
        "only the size goes back"
    );
    assert_eq!(
        workspace.history.to_undo(),
        Some("laying out friends.edgelist")
    );
    perform(&mut workspace, [Action::Undo]);
    assert!(contents(&workspace) == flat);

    // Undone before it has moved anything, it starts again when it is redone.
    perform(&mut workspace, [Action::LayOut(id, 3), Action::Undo]);
    assert!(contents(&workspace) == flat);
    perform(&mut workspace, [Action::Redo]);
    assert_eq!(workspace.scene.layers[0].positions().unwrap().dim(), 3);
    assert_eq!(
        workspace.history.to_undo(),
        Some("laying out friends.edgelist")
    );
}

#[test]
fn looking_is_no_edit() {
    let (mut workspace, id) = grid();
    perform(&mut workspace, [Action::BuildGraph(id)]);
    let mut look = workspace.scene.layers[0].appearance.clone();
    look.colour_by = ColourBy::Attribute("level".into());
    perform(
        &mut workspace,
        [
            Action::SetAppearance(id, look),
            Action::SetVisible(id, false),
            Action::Undo,
        ],
    );
    let before = contents(&workspace);
    let camera = Camera {
        yaw: 1.0,
        ..workspace.scene.camera
    };
    for action in [
        Action::View(ViewChange::Set(camera)),
        Action::Select(id, CENTRE),
        Action::Set(Setting::ColourByDistance(true)),
        Action::Select(id, 0),
        Action::Set(Setting::ColourByDistance(false)),
        Action::Study(StudyChange::Choose(Study::Heat)),
        Action::Study(StudyChange::Choose(Study::Play)),
        Action::StartWalks,
        Action::Clear,
    ] {
        perform(&mut workspace, [action.clone()]);
        assert_eq!(
            workspace.history.to_redo(),
            Some("hiding grid.ply"),
            "after {action:?}"
        );
    }
    assert!(
        contents(&workspace) == before,
        "the layer has its own colours again"
    );
    perform(
        &mut workspace,
        [Action::View(ViewChange::Set(camera)), Action::Undo],
    );
    assert_eq!(workspace.scene.camera, camera);
}

#[test]
fn a_job_under_way_brings_back_nothing_that_was_undone() {
    let (mut workspace, id) = grid();
    let before = contents(&workspace);
    perform(&mut workspace, [Action::BuildGraph(id)]);
    perform(
        &mut workspace,
        [
            Action::Set(Setting::GraphK(12)),
            Action::Sample(id),
            Action::Undo,
        ],
    );
    assert!(contents(&workspace) == before);
    assert_eq!(workspace.history.to_redo(), Some("building the graph"));

    let resize = sized(&workspace, id, 2.0);
    perform(
        &mut workspace,
        [resize, Action::BuildGraph(id), Action::Undo],
    );
    assert!(
        workspace.scene.layers[0].graph.is_some(),
        "undoing a look leaves other work running"
    );
    assert_eq!(workspace.scene.layers[0].appearance.point_size, 1.0);
}

#[test]
fn undoing_an_opening_shows_again_what_it_hid() {
    let (mut workspace, id) = grid();
    let camera = workspace.scene.camera;
    let files = Files::new();
    perform(&mut workspace, [Action::Open(files.friends())]);
    assert!(!workspace.scene.layers[0].visible && workspace.scene.camera != camera);
    perform(&mut workspace, [Action::Undo]);
    assert_eq!(
        workspace
            .active_layer()
            .map(|layer| (layer.id(), layer.visible)),
        Some((id, true))
    );
    assert_eq!(workspace.scene.camera, camera);
}
