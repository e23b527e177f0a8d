//! What p and q do: one step, visit counts, two settings side by side, and the embedding.

use std::fmt::Write;
use std::sync::Arc;

use nearwalk::compute::embed;
use nearwalk::compute::walk::{Profile, TransitionDistribution, heat};
use nearwalk::compute::walk::{Turn, Walker};
use nearwalk::data::{Edge, Graph, NONE, Walks};
use nearwalk::io::Subject;
use nearwalk::scene::roles::VISITS;
use nearwalk::scene::{
    Action, ColourBy, HeatSettings, LayerId, Study, StudyChange, Task, Transport, WalkSettings,
    Workspace,
};

use crate::support::{Files, opened, perform};

fn graph(node_count: usize, edges: impl IntoIterator<Item = (u32, u32)>, directed: bool) -> Graph {
    let edges: Vec<_> = edges
        .into_iter()
        .map(|(source, target)| Edge::new(source, target))
        .collect();
    Graph::new(node_count, &edges, directed, false).unwrap()
}

fn choose(study: Study) -> Action {
    Action::Study(StudyChange::Choose(study))
}

fn bias(p: f64, q: f64) -> Action {
    Action::SetWalkSettings(WalkSettings {
        p,
        q,
        length: 4,
        ..WalkSettings::default()
    })
}

/// Seven nodes in a ring, the first selected. A step goes back with probability (1/p) / (1/p +
/// 1/q).
fn ring() -> (Workspace, LayerId) {
    let (mut workspace, id) =
        opened(Files::new().write("ring.edgelist", "a b\nb c\nc d\nd e\ne f\nf g\ng a\n"));
    perform(&mut workspace, [Action::Select(id, 0), bias(1.0, 1.0)]);
    (workspace, id)
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64], tolerance: f64) {
    let is_near = std::iter::zip(found, expected)
        .all(|(found, expected)| (found - expected).abs() <= tolerance);
    assert!(
        is_near && found.len() == expected.len(),
        "{found:?} is not {expected:?}"
    );
}

#[test]
fn a_profile_measures_shortest_paths_and_leaves_out_ended_walks() {
    let graph = graph(4, [(0, 1), (1, 0), (1, 2), (0, 2), (2, 3)], true);
    let nodes = vec![0, 1, 0, 1, NONE, 0, 1, 2, 3, NONE, 0, 2, 3, NONE, NONE];
    let profile = Profile::of(
        &graph,
        &Walks {
            length: 4,
            nodes,
            edges: None,
        },
    );
    assert_eq!(profile.hops, [0.0, 1.0, 1.0, 1.5]);
    assert_eq!(profile.distinct, [1.0, 2.0, 8.0 / 3.0, 3.0]);
    assert_eq!(profile.returns, [0.0, 0.0, 1.0 / 3.0, 0.5]);
}

#[test]
fn heat_is_logarithmic_about_the_mean() {
    assert_eq!(heat::log_visits(&[0, 1, 100]), [0.0, 0.0, 2.0]);
    assert_eq!(heat::log_visits_range(&[0, 500, 1500]), [2.0, 3.8]);
    assert_eq!(heat::gains(&[0, 7, 1], &[0, 1, 3]), [0.0, 2.0, -1.0]);
    let heat: Vec<_> = heat::edge_heat(&[0, 10, 100, 190])
        .into_iter()
        .map(f64::from)
        .collect();
    assert_near(&heat, &[0.0, 0.0, 0.4, 0.5394], 1e-4);
}

#[test]
fn a_fork_at_a_hub_of_a_million_edges_sums_its_kinds() {
    const LEAVES: u32 = 1_000_000;
    let hub = graph(
        LEAVES as usize + 1,
        (1..=LEAVES).map(|leaf| (0, leaf)).chain([(1, 2), (1, 3)]),
        false,
    );
    let fork = TransitionDistribution::at(&Walker::new(Arc::new(hub)), Some(1), 0, [2e-6, 2.0], 0)
        .unwrap();
    let kinds: Vec<_> = fork
        .shares
        .iter()
        .map(|share| (share.turn, share.count))
        .collect();
    assert_eq!(
        kinds,
        [
            (Turn::Return, 1),
            (Turn::Common, 2),
            (Turn::Outward, 999_997)
        ]
    );
    let exact = [500_000.0, 2.0, 499_998.5].map(|weight| weight / 1_000_000.5);
    assert_near(
        &Vec::from_iter(fork.shares.iter().map(|share| share.probability)),
        &exact,
        1e-9,
    );
    assert_near(
        &Vec::from_iter(fork.shares.iter().map(|share| share.frequency)),
        &exact,
        0.003,
    );
}

#[test]
fn the_inspected_step_stays_while_p_and_q_move() {
    let (mut workspace, _) = ring();
    perform(&mut workspace, [choose(Study::Step)]);
    let before = workspace.scene.playback.clone().unwrap();
    assert_eq!((before.step, before.playing), (1.0, false));

    perform(&mut workspace, [bias(0.5, 2.0)]);
    let playback = workspace.scene.playback.as_ref().unwrap();
    let fork = playback.transitions.as_ref().unwrap();
    assert_eq!(
        (&playback.walks, fork.previous, fork.node),
        (&before.walks, Some(0), before.walks.path(0)[1])
    );
    assert_eq!(
        (fork.branches[0].target, fork.branches[0].turn),
        (0, Turn::Return)
    );
    assert_near(
        &Vec::from_iter(fork.branches.iter().map(|branch| branch.probability)),
        &[0.8, 0.2],
        1e-12,
    );
    assert_near(
        &Vec::from_iter(fork.branches.iter().map(|branch| branch.frequency)),
        &[0.8, 0.2],
        0.01,
    );

    perform(&mut workspace, [Action::Transport(Transport::Back)]);
    assert_eq!(
        workspace
            .scene
            .playback
            .as_ref()
            .unwrap()
            .transitions
            .as_ref()
            .unwrap()
            .shares[0]
            .turn,
        Turn::First
    );
    perform(&mut workspace, [choose(Study::Play)]);
    let playback = workspace.scene.playback.as_ref().unwrap();
    assert!(playback.transitions.is_none() && playback.walks != before.walks);
}

#[test]
fn heat_follows_q_and_leaves_the_layer_as_it_was() {
    let (mut workspace, _) = ring();
    let look = workspace.scene.layers[0].appearance.clone();
    let visits = |workspace: &Workspace| {
        let values = &workspace.scene.layers[0]
            .dataset
            .attribute(VISITS)
            .unwrap()
            .values;
        Vec::from_iter((0..7).map(|node| values.number(node) / 70_000.0))
    };
    let settings = HeatSettings {
        count: 70_000,
        length: 2,
        ..HeatSettings::default()
    };
    perform(
        &mut workspace,
        [
            Action::Study(StudyChange::Heat(settings)),
            choose(Study::Heat),
        ],
    );
    assert_near(
        &visits(&workspace),
        &[1.5, 0.5, 0.25, 0.0, 0.0, 0.25, 0.5],
        0.01,
    );
    perform(&mut workspace, [bias(1.0, 0.25)]);
    assert_near(
        &visits(&workspace),
        &[1.2, 0.5, 0.4, 0.0, 0.0, 0.4, 0.5],
        0.01,
    );
    let layer = &workspace.scene.layers[0];
    assert_eq!(
        layer
            .edge_heat
            .as_ref()
            .unwrap()
            .iter()
            .filter(|&&heat| heat > 0.0)
            .count(),
        6,
        "the arcs within two steps"
    );
    assert_eq!(layer.appearance.colour_by.name(), "log10_visits");

    perform(&mut workspace, [Action::Clear]);
    assert_near(&visits(&workspace), &[3.0 / 7.0; 7], 0.01);
    perform(&mut workspace, [choose(Study::Play)]);
    let layer = &workspace.scene.layers[0];
    assert!(layer.edge_heat.is_none() && layer.dataset.attributes.is_empty());
    assert_eq!(layer.appearance, look);
}

#[test]
fn colours_that_are_chosen_during_heat_are_an_edit_and_outlast_it() {
    let (mut workspace, id) = ring();
    let colours = |workspace: &Workspace| workspace.scene.layers[0].appearance.colour_by.clone();
    let (first, chosen) = (colours(&workspace), ColourBy::Uniform([200, 0, 0]));
    perform(&mut workspace, [choose(Study::Heat)]);
    let mut look = workspace.scene.layers[0].appearance.clone();
    look.colour_by = chosen.clone();
    perform(
        &mut workspace,
        [Action::SetAppearance(id, look), choose(Study::Play)],
    );
    assert_eq!(colours(&workspace), chosen);
    perform(&mut workspace, [Action::Undo]);
    assert_eq!(colours(&workspace), first);
}

#[test]
fn two_settings_spread_as_the_formula_says() {
    let (mut workspace, _) = ring();
    perform(
        &mut workspace,
        [
            bias(1.0, 0.25),
            Action::Study(StudyChange::Rival([1.0, 4.0])),
            choose(Study::Compare),
        ],
    );
    let profiles = &workspace
        .controllers
        .studies
        .contrast
        .as_ref()
        .unwrap()
        .profiles;
    for (profile, back) in std::iter::zip(profiles, [0.2, 0.8]) {
        assert_near(&profile.returns, &[0.0, 0.0, back, back, back], 0.02);
        assert_near(&profile.hops[..3], &[0.0, 1.0, 2.0 * (1.0 - back)], 0.04);
        assert_near(&profile.distinct[..3], &[1.0, 2.0, 3.0 - back], 0.02);
    }
    let rivals = workspace
        .scene
        .playback
        .as_ref()
        .unwrap()
        .rivals
        .clone()
        .unwrap();
    perform(&mut workspace, [choose(Study::Play), bias(1.0, 4.0)]);
    let playback = workspace.scene.playback.as_ref().unwrap();
    assert_eq!((&playback.walks, &playback.rivals), (&rivals, &None));
    perform(&mut workspace, [choose(Study::Compare)]);
    assert_eq!(
        workspace.controllers.studies.rival,
        [1.0, 0.25],
        "a setting is not compared with itself"
    );
}

#[test]
fn the_camera_goes_with_the_followed_walk() {
    let (mut workspace, _) = ring();
    perform(&mut workspace, [Action::StartWalks]);
    perform(
        &mut workspace,
        [StudyChange::Follow(3), StudyChange::Ride(true)].map(Action::Study),
    );
    workspace.apply(Action::Transport(Transport::Seek(3.0)));
    (0..2).for_each(|_| workspace.update(1.0));
    let node = workspace.scene.playback.as_ref().unwrap().walks.path(3)[3];
    assert_eq!(
        Some(workspace.scene.camera.target),
        workspace.scene.layers[0].position(node)
    );
}

#[test]
fn a_trained_embedding_finds_the_cliques_places_the_nodes_and_exports() {
    let (files, mut text) = (Files::new(), String::new());
    for side in ["a", "b"] {
        let pairs = (0..6).flat_map(|from| (from + 1..6).map(move |to| (from, to)));
        pairs.for_each(|(from, to)| writeln!(text, "{side}{from} {side}{to}").unwrap());
    }
    let path = files.write("cliques.edgelist", &(text + "a5 b5\n"));
    let (mut workspace, id) = opened(path.clone());
    let settings = embed::Settings {
        dim: 8,
        window: 3,
        ..embed::Settings::default()
    };
    let start = [
        Action::Study(StudyChange::Embedding(settings)),
        Action::Train(id),
    ];
    perform(
        &mut workspace,
        start.into_iter().chain([Action::Cancel(Task::Train(id))]),
    );
    assert!(workspace.scene.layers[0].dataset.features.is_none());

    perform(&mut workspace, [Action::Train(id), Action::Select(id, 0)]);
    let losses = workspace.scene.layers[0]
        .training
        .as_ref()
        .unwrap()
        .losses();
    assert!(losses.last() < losses.first(), "{losses:?}");
    let selection = workspace.scene.selection.as_ref().unwrap();
    let mut nearest: Vec<_> = selection.by_features[..5]
        .iter()
        .map(|&(row, _)| row)
        .collect();
    nearest.sort_unstable();
    assert_eq!(
        (nearest, selection.overlap().len()),
        (vec![1, 2, 3, 4, 5], 5)
    );

    let positions = |workspace: &Workspace| workspace.scene.layers[0].positions().cloned();
    let layout = positions(&workspace);
    perform(&mut workspace, [Action::ShowEmbedding(id, true)]);
    assert_ne!(positions(&workspace), layout);
    perform(&mut workspace, [Action::ShowEmbedding(id, false)]);
    assert_eq!(positions(&workspace), layout);

    perform(
        &mut workspace,
        [Action::Export(
            Subject::Embedding,
            path.with_extension("emb"),
        )],
    );
    let written = std::fs::read_to_string(path.with_extension("emb")).unwrap();
    assert!(
        written.starts_with("12 8\na0 ") && written.lines().count() == 13,
        "{written}"
    );
}
