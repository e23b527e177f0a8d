//! The scan tools in the explorer, and the commands that it offers for copying.

use std::path::{Path, PathBuf};
use std::process::Command;

use nearwalk::compute::search::Metric;
use nearwalk::data::{Dataset, Progress};
use nearwalk::io::{self, ReadOptions};
use nearwalk::scene::{
    Action, ColourBy, ColourMap, GraphKind, Layer, LayerId, Setting, WalkSettings, Workspace,
};
use nearwalk::scene::{Cut, RegionChange};
use nearwalk::scene::{Repeatable, ToolChange};
use nearwalk::tools::audit::Kind;
use nearwalk::tools::{Tool, align, audit, cluster, compare, normals, outliers, volume, voxel};
use serde_json::{Value, json};

use crate::support::points::{dump, surveys};
use crate::support::{Files, errors, figure, opened, perform};

struct Session {
    workspace: Workspace,
    folder: PathBuf,
    reference: LayerId,
    scan: LayerId,
}

impl Session {
    fn open([reference, scan]: [PathBuf; 2]) -> Self {
        let (folder, (mut workspace, reference)) =
            (scan.parent().unwrap().to_owned(), opened(reference));
        perform(&mut workspace, [Action::Open(scan)]);
        Self {
            scan: workspace.active_layer().unwrap().id(),
            workspace,
            folder,
            reference,
        }
    }

    fn layer(&self) -> &Layer {
        self.workspace.active_layer().unwrap()
    }

    fn change(&mut self, change: ToolChange) {
        perform(&mut self.workspace, [Action::Tool(change)]);
    }

    fn run(&mut self, tool: &'static Tool) {
        self.change(ToolChange::Run(tool, self.layer().id()));
    }

    fn set(&mut self, tool: &'static Tool, values: Value) {
        let mut params = self.workspace.controllers.tools.params(self.layer(), tool);
        params.0.extend(values.as_object().unwrap().clone());
        self.change(ToolChange::SetParams(tool, self.layer().id(), params));
    }

    fn marks(&self) -> &[u32] {
        self.workspace
            .controllers
            .tools
            .marks(&self.workspace.scene)
            .0
    }

    /// Runs the copied command, and gives its report and what it wrote.
    fn repeat(&self, what: Repeatable) -> (Value, PathBuf) {
        let line = what.command(&self.workspace, self.layer()).unwrap();
        let run = |words: &[String]| {
            assert_eq!(words[0], "nearwalk");
            let mut command = Command::new(env!("CARGO_BIN_EXE_nearwalk"));
            let output = command
                .args(&words[1..])
                .arg("--json")
                .current_dir(&self.folder)
                .output()
                .unwrap();
            assert!(
                output.status.success(),
                "{line}: {}",
                String::from_utf8_lossy(&output.stderr)
            );
            serde_json::from_slice::<Value>(&output.stdout).unwrap()
        };
        let report = Vec::from_iter(
            shlex::split(&line)
                .unwrap()
                .split(|word| word == "&&")
                .map(run),
        )
        .pop()
        .unwrap();
        let path = self.folder.join(report["output"].as_str().unwrap());
        (report, path)
    }

    /// That the command writes the same attributes as the layer has.
    fn assert_repeats(&self, tool: &'static Tool, names: &[&str]) {
        let written = read(&self.repeat(Repeatable::Tool(tool)).1);
        names.iter().for_each(|name| {
            assert_eq!(
                column(&written, name),
                column(&self.layer().dataset, name),
                "{name}"
            )
        });
    }
}

fn read(path: &Path) -> Dataset {
    io::read(path, &ReadOptions::default(), &Progress::default()).unwrap()
}

fn column(dataset: &Dataset, name: &str) -> Vec<String> {
    (0..dataset.len())
        .map(|row| (dataset.attribute(name).unwrap().values.number(row) as f32).to_string())
        .collect()
}

#[test]
fn the_threshold_moves_with_no_search_and_cleaning_makes_a_layer() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    session.run(&outliers::TOOL);
    let searches = session.workspace.measurements.iter().count();
    session.set(&outliers::TOOL, json!({ "sigma": 0.5 }));
    assert!(session.marks().len() > 20);
    session.set(&outliers::TOOL, json!({ "sigma": 6 }));
    assert_eq!(session.marks(), [700, 701]);
    assert_eq!(session.workspace.measurements.iter().count(), searches);
    session.assert_repeats(&outliers::TOOL, &["outlier", "spacing"]);

    session.change(ToolChange::RemoveMarked(&outliers::TOOL, session.scan));
    let (source, cleaned) = (
        session.workspace.scene.layer(session.scan).unwrap(),
        session.layer(),
    );
    assert_eq!(
        (source.visible, source.dataset.len(), cleaned.dataset.len()),
        (false, 702, 700)
    );
    assert!(
        cleaned.dataset.attribute("side").is_some()
            && cleaned.dataset.attribute("outlier").is_none()
    );
    let refusal = Repeatable::Tool(&normals::TOOL)
        .command(&session.workspace, cleaned)
        .unwrap_err();
    assert!(refusal.contains("Export the layer first"), "{refusal}");
}

#[test]
fn picked_pairs_align_into_a_new_layer_which_is_then_compared() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    let (scan, reference, before) = (
        session.scan,
        session.reference,
        session.layer().dataset.clone(),
    );
    session.change(ToolChange::PickPairs(scan));
    for row in [0, 1, 2, 3] {
        let (point, other) = (
            session.layer().position(row).unwrap(),
            session.workspace.scene.layer(reference).unwrap(),
        );
        let far = |row: &u32| {
            (1e6 * crate::support::points::gap(point, other.position(*row).unwrap())) as u64
        };
        let partner = (0..1500).min_by_key(far).unwrap();
        for (id, row) in [(scan, row), (reference, partner)] {
            assert_eq!(
                Vec::from_iter(session.workspace.scene.visible_layers().map(Layer::id)),
                [id]
            );
            perform(&mut session.workspace, [Action::Select(id, row)]);
        }
    }
    let pairs = session.workspace.controllers.tools.pairs.as_ref().unwrap();
    let residuals = pairs.residuals(&session.workspace.scene).unwrap();
    assert!(residuals.len() == 4 && residuals.iter().all(|gap| (1e-3..1.0).contains(gap)));
    session.run(&align::TOOL);
    let looks = Vec::from_iter(
        session
            .workspace
            .scene
            .visible_layers()
            .map(|layer| &layer.appearance.colour_by),
    );
    assert!(matches!(looks[..], [ColourBy::Uniform(a), ColourBy::Uniform(b)] if a != b));
    let (made, source) = (
        session.layer().id(),
        session.workspace.scene.layer(scan).unwrap(),
    );
    assert!(
        made != scan && !source.visible && source.dataset == before,
        "{:?}",
        errors(&session.workspace)
    );
    let aligned = session.layer().result(&align::TOOL).unwrap().clone();
    let (report, path) = session.repeat(Repeatable::Tool(&align::TOOL));
    assert_eq!(aligned.request.params.get(&align::PAIRS).unwrap().len(), 4);
    assert_eq!(&report["transform"], aligned.statistics.value("transform"));
    assert_eq!(read(&path).positions, session.layer().dataset.positions);

    session.run(&compare::TOOL);
    let within = |session: &Session| figure(session.layer(), &compare::TOOL, "within");
    session.set(&compare::TOOL, json!({ "tolerance": 2 }));
    assert_eq!(within(&session), 700.0 / 702.0);
    session.set(
        &compare::TOOL,
        json!({ "tolerance": 0.25, "signed": true, "to": "vertices" }),
    );
    let look = &session.layer().appearance;
    assert!(
        within(&session) < 0.9
            && (look.map, look.range) == (ColourMap::Diverging, Some([-0.75, 0.75]))
    );
    perform(&mut session.workspace, [Action::Remove(reference)]);
    assert!(session.layer().result(&compare::TOOL).is_none());
}

#[test]
fn a_selected_point_shows_the_cylinder_of_its_distance() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    session.set(&compare::TOOL, json!({ "signed": true }));
    session.run(&compare::TOOL);
    for row in [5, 300] {
        let layer = session.scan;
        perform(&mut session.workspace, [Action::Select(layer, row)]);
        let cylinder = session.workspace.scene.cylinder.clone().unwrap();
        let distances = session
            .layer()
            .dataset
            .attribute("reference_distance")
            .unwrap();
        let distance = distances.values.number(row as usize);
        assert!(((cylinder.means[0] - cylinder.means[1]).abs() - distance.abs()).abs() < 1e-9);
        assert!(cylinder.points[0].contains(&[0.0; 3]) && cylinder.points[1].len() > 4);
    }
    session.set(&compare::TOOL, json!({ "signed": false }));
    assert!(session.workspace.scene.cylinder.is_none());
    assert!(session.layer().dataset.attribute("lod95").is_none());
}

#[test]
fn a_cut_keeps_its_source_s_ending_and_no_stale_result() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    session.run(&compare::TOOL);
    for expected in [
        "Crop of it's after.csv",
        "Crop 2 of it's after.csv",
        "Crop 3 of it's after.csv",
    ] {
        let clip = RegionChange::SetClip(session.layer().bounds().map(Into::into));
        perform(
            &mut session.workspace,
            [clip, RegionChange::Cut(Cut::Crop)].map(Action::Region),
        );
        assert_eq!(session.layer().name, expected);
    }
    let names = |session: &Session| {
        Vec::from_iter(
            session
                .layer()
                .dataset
                .attributes
                .iter()
                .map(|it| it.name.clone()),
        )
    };
    assert_eq!(
        session
            .workspace
            .controllers
            .tools
            .reference_of(&session.workspace.scene, session.layer())
            .map(Layer::id),
        Some(session.reference)
    );
    session.run(&compare::TOOL);
    assert_eq!(
        names(&session),
        ["side", "reference_distance", "source_row"]
    );
    let from = session.layer().id();
    perform(
        &mut session.workspace,
        [Action::Assign {
            from,
            to: session.reference,
        }],
    );
    assert_eq!(names(&session).len(), 5);
    session.run(&align::TOOL);
    assert_eq!(
        names(&session),
        ["side", "source_row"],
        "the distances were of where the points lay before"
    );
}

#[test]
fn a_matrix_moves_a_layer_and_volumes_follow_their_level() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    session.run(&volume::TOOL);
    session.assert_repeats(&volume::TOOL, &["height_difference"]);
    assert_eq!(session.layer().appearance.map, ColourMap::Diverging);
    let net = |session: &Session| figure(session.layer(), &volume::TOOL, "net");
    session.set(&volume::TOOL, json!({ "level": 290.0 }));
    let (deep, area) = (
        net(&session),
        figure(session.layer(), &volume::TOOL, "area"),
    );
    session.set(&volume::TOOL, json!({ "level": 292.0 }));
    assert!((deep - net(&session) - 2.0 * area).abs() < 1e-6);
    session.assert_repeats(&volume::TOOL, &["height_difference"]);

    let matrix = json!([[1, 0, 0, -3], [0, 1, 0, 4], [0, 0, 1, 0], [0, 0, 0, 1]]);
    session.set(&align::TOOL, json!({ "matrix": matrix }));
    session.run(&align::TOOL);
    assert!((figure(session.layer(), &align::TOOL, "shift") - 5.0).abs() < 1e-9);
    let (_, path) = session.repeat(Repeatable::Tool(&align::TOOL));
    assert_eq!(read(&path).positions, session.layer().dataset.positions);
}

#[test]
fn a_refused_alignment_changes_nothing() {
    let files = Files::new();
    let mut session = Session::open([files.grid("a.ply", [0.0; 2]), files.grid("b.ply", [0.3; 2])]);
    session.run(&align::TOOL);
    assert!(format!("{:?}", errors(&session.workspace)).contains("degenerate"));
    assert_eq!(
        (
            session.workspace.scene.visible_layers().count(),
            session.workspace.scene.layers.len()
        ),
        (2, 2)
    );
}

#[test]
fn copied_commands_repeat_the_scan_tools() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    session.set(&normals::TOOL, json!({ "k": 9 }));
    session.set(&cluster::TOOL, json!({ "radius": 1.25 }));
    session.set(
        &compare::TOOL,
        json!({ "signed": true, "cylinder_radius": 1.5 }),
    );
    session.run(&compare::TOOL);
    session.assert_repeats(
        &compare::TOOL,
        &["reference_distance", "lod95", "significant"],
    );
    session.set(&compare::TOOL, json!({ "to": "vertices", "k": 7 }));
    session.assert_repeats(&compare::TOOL, &["reference_distance"]);
    perform(
        &mut session.workspace,
        [Action::Set(Setting::Batch(Some("side".to_owned())))],
    );
    session.run(&normals::TOOL);
    session.assert_repeats(&normals::TOOL, &["nx", "ny", "nz", "curvature", "density"]);
    session.run(&cluster::TOOL);
    session.set(&cluster::TOOL, json!({ "min_size": 3 }));
    session.assert_repeats(&cluster::TOOL, &["cluster"]);
    session.change(ToolChange::Clear(&cluster::TOOL, session.scan));
    assert!(session.layer().dataset.attribute("cluster").is_none());
    let thinned = read(&session.repeat(Repeatable::Tool(&voxel::TOOL)).1);
    session.run(&voxel::TOOL);
    assert!(thinned.len() < 400 && thinned.positions == session.layer().dataset.positions);
}

#[test]
fn copied_commands_repeat_the_search_tools_and_the_walks() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    let (scan, to) = (session.scan, session.reference);
    let settings = [
        Setting::K(3),
        Setting::Metric(Metric::L1),
        Setting::GraphKind(GraphKind::Mutual),
        Setting::SampleSize(9),
    ];
    perform(&mut session.workspace, settings.map(Action::Set));
    let walks = WalkSettings {
        p: 0.5,
        q: 2.0,
        length: 6,
        count: 3,
        seed: 11,
    };
    perform(
        &mut session.workspace,
        [
            Action::SetWalkSettings(walks),
            Action::Select(scan, 5),
            Action::StartWalks,
        ],
    );
    let exported = |session: &mut Session, subject, name: &str| {
        let path = session.folder.join(name);
        perform(
            &mut session.workspace,
            [Action::Export(subject, path.clone())],
        );
        std::fs::read(path).unwrap()
    };
    let written = |session: &Session, what| std::fs::read(session.repeat(what).1).unwrap();
    assert_eq!(
        exported(&mut session, io::Subject::Walks, "w.txt"),
        written(&session, Repeatable::Walks)
    );
    assert_eq!(
        exported(&mut session, io::Subject::Neighbours, "n.npz"),
        written(&session, Repeatable::Neighbours)
    );
    assert_eq!(
        read(&session.repeat(Repeatable::Graph).1).graph,
        session.layer().graph
    );

    let line = Repeatable::Nearest(to)
        .command(&session.workspace, session.layer())
        .unwrap();
    assert!(
        line.contains("before.csv --queries") && line.contains("--metric l1"),
        "{line}"
    );
    assert_eq!(session.repeat(Repeatable::Nearest(to)).0["queries"], 702);
    let sample = read(&session.repeat(Repeatable::Sample).1);
    perform(&mut session.workspace, [Action::Sample(scan)]);
    assert_eq!(
        sample.positions,
        session.workspace.scene.layers[2].dataset.positions
    );

    perform(&mut session.workspace, [Action::Open(files.friends())]);
    let report = session.repeat(Repeatable::Learn).0;
    assert_eq!(
        json!(["nodes", "p", "q", "seed"].map(|key| &report[key])),
        json!([5, 0.5, 2.0, 11])
    );
    let commands = |session: &Session| {
        [Repeatable::Learn, Repeatable::Walks, Repeatable::Neighbours]
            .map(|what| what.command(&session.workspace, session.layer()).ok())
    };
    let (before, graph) = (commands(&session), session.layer().id());
    perform(&mut session.workspace, [Action::Train(graph)]);
    assert!(session.layer().dataset.features.is_some());
    assert_eq!(
        commands(&session),
        before,
        "the graph is still the file's, and the vectors are in no file"
    );
}

#[test]
fn an_audit_is_listed_stepped_through_exported_and_repeated() {
    let files = Files::new();
    let [points, edges] = dump(&files);
    let mut session = Session::open([files.friends(), points]);
    session.set(&audit::TOOL, json!({ "k": 4 }));
    session.change(ToolChange::ChooseEdges(
        &audit::TOOL,
        session.scan,
        Some(edges.clone()),
    ));
    let kinds = |session: &Session| {
        Vec::from_iter(
            session
                .workspace
                .controllers
                .tools
                .inspection
                .as_ref()
                .unwrap()
                .listed()
                .iter()
                .map(|found| found.kind),
        )
    };
    assert_eq!(kinds(&session), [Kind::Wrong, Kind::Missing, Kind::Repeat]);
    assert_eq!(
        column(&session.layer().dataset, "mismatches")[..2],
        ["2", "0"]
    );
    session.change(ToolChange::ListKind(Some(Kind::Repeat)));
    session.change(ToolChange::Inspect(0));
    let selection = session.workspace.scene.selection.as_ref().unwrap();
    assert_eq!((selection.row, selection.neighbours.len()), (10, 4));

    // The list is made again for a layer that comes back to the front.
    perform(
        &mut session.workspace,
        [
            Action::Activate(session.reference),
            Action::Activate(session.scan),
        ],
    );
    let path = session.folder.join("found.csv");
    session.change(ToolChange::ExportFindings(path.clone()));
    assert_eq!(
        std::fs::read(path).unwrap(),
        std::fs::read(session.repeat(Repeatable::Tool(&audit::TOOL)).1).unwrap()
    );

    session.change(ToolChange::ChooseEdges(
        &audit::TOOL,
        session.scan,
        Some(files.write("stray.txt", "0 1\n200 3\n")),
    ));
    assert!(
        format!("{:?}", errors(&session.workspace))
            .contains("edge 1: it names point 200, but there are 200")
    );
    assert_eq!(
        (
            kinds(&session).len(),
            &session
                .workspace
                .controllers
                .tools
                .setup(session.scan)
                .edges
        ),
        (3, &Some(edges))
    );
}
