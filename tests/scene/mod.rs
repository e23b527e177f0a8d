//! The explorer's logic without its window: actions in, state out.

mod features;
pub mod file;
mod frames;
mod graphs;
mod history;
pub mod recovery;
mod rows;
mod searches;
mod streamed;
mod studies;
mod surveys;
mod tools;
mod whole;

use nearwalk::compute::{self, Device};
use nearwalk::io::ReadOptions;
use nearwalk::samples::Sample;
use nearwalk::scene::{
    Action, ActionError, Devices, Setting, Task, ToolChange, Transport, ViewChange, WalkSettings,
    Workspace,
};
use nearwalk::tools::{audit, compare};

use crate::support::{CENTRE, Files, SIDE, errors, grid, opened, perform, selected};

#[test]
fn the_newest_selection_and_k_win() {
    let (mut workspace, id) = grid();
    let flurry = (1..40).flat_map(|k| [Action::Select(id, k), Action::Set(Setting::K(k as usize))]);
    perform(
        &mut workspace,
        flurry.chain([Action::Select(id, CENTRE), Action::Set(Setting::K(4))]),
    );
    let cross = [CENTRE - SIDE, CENTRE - 1, CENTRE + 1, CENTRE + SIDE].map(|row| (row, 1.0));
    assert_eq!(selected(&workspace), (CENTRE, &cross[..]));
    assert_eq!(workspace.measurements.latest().unwrap().title, "4 nearest");
}

#[test]
fn a_k_beyond_the_cloud_lists_every_other_point() {
    let (mut workspace, id) = grid();
    perform(
        &mut workspace,
        [Action::Set(Setting::K(4096)), Action::Select(id, 0)],
    );
    assert_eq!(selected(&workspace).1.len() as u32, SIDE * SIDE - 1);
}

#[test]
fn whole_numbers_called_batch_split_the_points_whatever_their_type() {
    let header = "ply\nformat ascii 1.0\nelement vertex 4\nproperty float x\nproperty float y\nproperty float z\n";
    for (kind, last, expected) in [
        ("int", "1", &[2][..]),
        ("float", "1", &[2]),
        ("float", "1.5", &[1, 2, 3]),
    ] {
        let text = format!(
            "{header}property {kind} batch\nend_header\n0 0 0 0\n1 0 0 1\n2 0 0 0\n3 0 0 {last}\n"
        );
        let (mut workspace, id) = opened(Files::new().write("batches.ply", &text));
        perform(&mut workspace, [Action::Select(id, 0)]);
        assert_eq!(
            Vec::from_iter(selected(&workspace).1.iter().map(|found| found.0)),
            expected,
            "{kind} {last}"
        );
    }
}

#[test]
fn a_withheld_point_is_shown_and_is_no_neighbour() {
    let files = Files::new();
    let (mut workspace, layer) =
        opened(files.write("a.csv", "x,y,z,withheld\n0,0,0,0\n1,0,0,1\n3,0,0,0\n"));
    for (row, neighbours) in [(0, &[(2, 3.0)][..]), (1, &[])] {
        perform(&mut workspace, [Action::Select(layer, row)]);
        assert_eq!(selected(&workspace), (row, neighbours));
    }
    assert!(errors(&workspace).is_empty());
}

#[test]
fn a_late_answer_does_not_bring_back_a_cleared_selection() {
    let (mut workspace, id) = grid();
    perform(
        &mut workspace,
        [
            Action::Select(id, 3),
            Action::StartWalks,
            Action::Find("7".into()),
            Action::Clear,
        ],
    );
    assert!(workspace.scene.selection.is_none() && workspace.scene.playback.is_none());
}

#[test]
fn find_takes_an_index_or_survey_coordinates() {
    let (mut workspace, _) = opened(Files::new().grid("survey.ply", [500_000.0, 5_000_000.0]));
    for (text, row) in [
        (" 17 ", 17),
        ("500003.2 5000001.9 0.4", 2 * SIDE + 3),
        ("(0, 0, 0)", 0),
    ] {
        perform(&mut workspace, [Action::Find(text.into())]);
        assert_eq!(selected(&workspace).0, row, "{text}");
    }
    for (text, cause) in [
        ("441", "0 to 440"),
        ("1 2", "3 coordinates"),
        ("nan 0 0", "neither"),
        ("-1", "index"),
    ] {
        perform(&mut workspace, [Action::Find(text.into())]);
        assert!(
            errors(&workspace)[0].contains(cause),
            "{text}: {:?}",
            errors(&workspace)
        );
        assert_eq!(selected(&workspace).0, 0);
    }
    perform(&mut workspace, [Action::Find("5".into())]);
    assert!(errors(&workspace).is_empty());
}

#[test]
fn a_graph_is_laid_out_and_lists_a_nodes_edges_by_weight() {
    let (mut workspace, _) = opened(Files::new().friends());
    perform(&mut workspace, [Action::Find("AD".into())]);
    let layer = workspace.active_layer().unwrap();
    let (row, neighbours) = selected(&workspace);
    assert_eq!(layer.dataset.name_of(row as usize), "ada");
    let named: Vec<_> = neighbours
        .iter()
        .map(|&(node, weight)| (layer.dataset.name_of(node as usize), weight))
        .collect();
    assert_eq!(
        named,
        [
            ("cleo".into(), 5.0),
            ("dirk".into(), 2.5),
            ("bob".into(), 1.0)
        ]
    );
    assert!(layer.bounds().unwrap().diagonal() > 0.0);
}

#[test]
fn a_number_that_names_no_node_is_not_taken_for_an_index() {
    let (mut workspace, _) = opened(Files::new().write("numbered.edgelist", "10 20\n20 30\n"));
    perform(&mut workspace, [Action::Find("1".into())]);
    assert!(workspace.scene.selection.is_none());
    assert_eq!(errors(&workspace), ["Nothing is named “1”."]);
}

#[test]
fn a_bad_file_is_reported_and_changes_nothing() {
    let (mut workspace, id) = grid();
    perform(&mut workspace, [Action::Select(id, CENTRE)]);
    let before = workspace.scene.clone();
    let cut_short = "ply\nformat ascii 1.0\nelement vertex 9\nproperty float x\nproperty float y\nend_header\n1 2\n";
    perform(
        &mut workspace,
        [
            Action::Open(Files::new().write("cut.ply", cut_short)),
            Action::Open("gone.ply".into()),
        ],
    );
    assert!(
        ["cut.ply", "gone.ply"]
            .iter()
            .all(|name| errors(&workspace).iter().any(|text| text.contains(name)))
    );
    assert_eq!(workspace.scene.layers.len(), 1);
    assert_eq!(
        (workspace.scene.camera, &workspace.scene.selection),
        (before.camera, &before.selection)
    );
}

#[test]
fn a_readers_notes_are_shown() {
    let (workspace, _) = opened(Files::new().write("twice.edgelist", "a b 1\na b 2\nb c 1\n"));
    assert!(
        matches!(workspace.notices.shown(), [note] if !note.is_error && note.title.contains("twice.edgelist"))
    );
}

#[test]
fn a_cancelled_file_never_arrives() {
    let (mut workspace, _) = grid();
    let files = Files::new();
    let path = files.friends();
    perform(
        &mut workspace,
        [Action::Open(path.clone()), Action::Cancel(Task::Open(path))],
    );
    assert_eq!(workspace.scene.layers.len(), 1);
    assert!(workspace.notices.shown().is_empty());
}

#[test]
fn files_show_together_and_a_sample_shows_alone() {
    let (mut workspace, first) = grid();
    let visible = |workspace: &Workspace| {
        workspace
            .scene
            .layers
            .iter()
            .map(|layer| layer.visible)
            .collect::<Vec<_>>()
    };
    perform(
        &mut workspace,
        [Action::Open(Files::new().grid("beside.ply", [30.0, 0.0]))],
    );
    assert_eq!(visible(&workspace), [true, true]);
    assert!((workspace.scene.camera.target[0] - 25.0).abs() < 1e-6);
    perform(&mut workspace, [Action::OpenSample(Sample::Karate)]);
    assert_eq!(visible(&workspace), [false, false, true]);
    perform(&mut workspace, [Action::View(ViewChange::FitLayer(first))]);
    assert_eq!(visible(&workspace), [true, false, false]);
}

#[test]
fn removing_a_layer_takes_its_selection_walks_and_jobs() {
    let (mut workspace, id) = grid();
    perform(
        &mut workspace,
        [Action::Select(id, CENTRE), Action::StartWalks],
    );
    perform(
        &mut workspace,
        [
            Action::Set(Setting::K(9)),
            Action::BuildGraph(id),
            Action::Remove(id),
        ],
    );
    let scene = &workspace.scene;
    assert!(scene.layers.is_empty() && scene.selection.is_none() && scene.playback.is_none());
    assert!(workspace.active_layer().is_none() && errors(&workspace).is_empty());
}

#[test]
fn the_knn_graph_follows_its_k_and_can_be_removed() {
    let (mut workspace, id) = grid();
    let degree = |workspace: &Workspace| {
        Some(
            workspace.scene.layers[0]
                .graph
                .as_ref()?
                .neighbours(CENTRE)
                .len(),
        )
    };
    perform(&mut workspace, [Action::BuildGraph(id)]);
    assert_eq!(degree(&workspace), Some(8));
    assert!(workspace.scene.layers[0].appearance.show_edges);
    perform(&mut workspace, [Action::Set(Setting::GraphK(4))]);
    assert_eq!(degree(&workspace), Some(4));
    perform(&mut workspace, [Action::RemoveGraph(id)]);
    assert_eq!(degree(&workspace), None);
}

#[test]
fn walks_build_their_graph_and_follow_the_settings_and_the_selection() {
    let (mut workspace, id) = grid();
    perform(
        &mut workspace,
        [Action::Select(id, CENTRE), Action::StartWalks],
    );
    let settings = WalkSettings {
        p: 1e-9,
        length: 6,
        count: 3,
        ..WalkSettings::default()
    };
    perform(
        &mut workspace,
        [
            Action::Transport(Transport::Seek(4.0)),
            Action::SetWalkSettings(settings),
        ],
    );
    let playback = workspace.scene.playback.clone().unwrap();
    assert_eq!(
        (playback.step, playback.playing, playback.walks.count()),
        (4.0, false, 3)
    );
    // So low a p sends every second step straight back.
    assert!((0..3).all(|walk| playback.walks.path(walk).iter().step_by(2).eq(&[CENTRE; 4])));

    perform(&mut workspace, [Action::Select(id, 0)]);
    let playback = workspace.scene.playback.as_ref().unwrap();
    assert_eq!(
        (playback.step, playback.playing, playback.walks.path(0)[0]),
        (0.0, true, 0)
    );
}

#[test]
fn a_negative_weight_stops_walks_and_is_named() {
    let (mut workspace, id) =
        opened(Files::new().write("debts.edgelist", "ada bob 1\nbob cleo -1\n"));
    perform(&mut workspace, [Action::Select(id, 0), Action::StartWalks]);
    assert!(matches!(workspace.notices.shown(), [error] if error.text.contains("bob and cleo")));
    assert!(!workspace.is_walking());
}

#[test]
fn playback_steps_stops_at_the_end_and_starts_again() {
    let (mut workspace, id) = opened(Files::new().friends());
    perform(&mut workspace, [Action::Select(id, 0), Action::StartWalks]);
    let mut after = |transport, seconds| {
        workspace.apply(Action::Transport(transport));
        workspace.update(seconds);
        (
            workspace.scene.playback.as_ref().unwrap().step,
            workspace.is_animating(),
        )
    };
    assert_eq!(after(Transport::SetSpeed(2.0), 1.25), (2.5, true));
    assert_eq!(after(Transport::Forward, 1.0), (3.0, false));
    assert_eq!(after(Transport::Back, 1.0), (2.0, false));
    assert_eq!(after(Transport::Toggle, 1000.0), (80.0, false));
    assert_eq!(after(Transport::Toggle, 0.5), (1.0, true));
}

#[test]
fn both_devices_agree_or_the_reason_is_given() {
    let (mut workspace, id) = grid();
    perform(&mut workspace, [Action::Select(id, CENTRE)]);
    let before = workspace.scene.selection.clone();
    perform(&mut workspace, [Action::SetDevices(Devices::Both)]);
    assert_eq!(workspace.cuda, Some(compute::cuda_status()));
    assert_eq!(workspace.scene.selection, before);
    match compute::cuda_status() {
        Ok(_) => assert!(
            workspace
                .measurements
                .latest()
                .unwrap()
                .comparison
                .as_ref()
                .unwrap()
                .agree
        ),
        Err(reason) => assert!(errors(&workspace)[0].contains(reason)),
    }
}

#[test]
fn exports_write_what_is_shown_and_spare_their_source() {
    use nearwalk::io::Subject;
    let files = Files::new();
    let source = files.grid("grid.ply", [500_000.0, 5_000_000.0]);
    let (before, beside) = (std::fs::read(&source).unwrap(), |name| {
        source.with_file_name(name)
    });
    let mut workspace = Workspace::new(ReadOptions::default(), Device::Cpu, || {});
    perform(&mut workspace, [Action::Open(source.clone())]);
    let id = workspace.active_layer().unwrap().id();
    perform(
        &mut workspace,
        [
            Action::Select(id, CENTRE),
            Action::Set(Setting::K(2)),
            Action::StartWalks,
        ],
    );
    let exports = [
        (Subject::Dataset, "copy.ply"),
        (Subject::Neighbours, "near.txt"),
        (Subject::Walks, "walks.txt"),
        (Subject::Dataset, "grid.ply"),
    ];
    perform(
        &mut workspace,
        exports.map(|(subject, name)| Action::Export(subject, beside(name))),
    );

    assert_eq!(std::fs::read(&source).unwrap(), before);
    let layer = workspace.active_layer().unwrap();
    let copy = nearwalk::io::read(
        &beside("copy.ply"),
        &ReadOptions::default(),
        &Default::default(),
    )
    .unwrap();
    assert_eq!(
        (&copy.positions, &copy.attributes[..2], &copy.graph),
        (
            &layer.dataset.positions,
            &layer.dataset.attributes[..],
            &layer.graph
        )
    );
    assert_eq!(
        copy.attribute("degree")
            .unwrap()
            .values
            .number(CENTRE as usize),
        8.0
    );
    assert!(
        std::fs::read_to_string(beside("near.txt"))
            .unwrap()
            .starts_with("0 1 1.0\n0 21 1.0\n1 0 1.0\n")
    );
    let shown = workspace
        .scene
        .playback
        .as_ref()
        .unwrap()
        .walks
        .nodes
        .iter()
        .map(u32::to_string);
    assert!(
        std::fs::read_to_string(beside("walks.txt"))
            .unwrap()
            .split_whitespace()
            .eq(shown)
    );
}

#[test]
fn a_format_given_at_the_start_is_not_forced_on_other_files() {
    let folder = tempfile::tempdir().unwrap();
    let [first, second, later] = ["a.txt", "b.xyz", "c.xyz"].map(|name| folder.path().join(name));
    for path in [&first, &second, &later] {
        std::fs::write(path, "1 2 3\n4 5 7\n").unwrap();
    }
    let format = nearwalk::io::Format::named("adjacency-list").ok();
    let mut workspace = Workspace::new(
        ReadOptions {
            format,
            ..ReadOptions::default()
        },
        Device::Cpu,
        || {},
    );
    workspace.start(vec![first.into(), second.into()]);
    perform(&mut workspace, [Action::Open(later)]);
    let graphs = workspace
        .scene
        .layers
        .iter()
        .filter(|layer| layer.is_graph());
    assert_eq!(
        (
            workspace.scene.layers.len(),
            Vec::from_iter(graphs.map(|layer| &*layer.name))
        ),
        (3, vec!["a.txt"])
    );
}

#[test]
fn an_action_that_cannot_run_says_why() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.grid("grid.ply", [0.0; 2]));
    for (action, error) in [
        (Action::StartWalks, ActionError::NoSelection),
        (
            Action::Select(id, 999),
            ActionError::NoSuchRow {
                row: 999,
                rows: 441,
            },
        ),
        (Action::Train(id), ActionError::NoGraph),
        (Action::Reopen(id), ActionError::NotATable),
        (
            Action::Tool(ToolChange::Run(&compare::TOOL, id)),
            ActionError::NoReference,
        ),
        (
            Action::Tool(ToolChange::Run(&audit::TOOL, id)),
            ActionError::NoEdges,
        ),
    ] {
        assert_eq!(workspace.try_apply(action), Err(error));
    }
    perform(&mut workspace, [Action::Open(files.friends())]);
    let graph = workspace.active_layer().unwrap().id();
    perform(&mut workspace, [Action::BuildGraph(graph)]);
    assert_eq!(errors(&workspace), [ActionError::NoCoordinates.to_string()]);
}

#[test]
fn a_layout_says_where_it_ran() {
    let (workspace, _) = opened(Files::new().friends());
    let run = workspace.measurements.latest().unwrap();
    assert!(run.title.starts_with("Layout, ") && run.timings.backend == compute::Backend::Cpu);
}
