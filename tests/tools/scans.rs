//! The scan tools in the explorer, and the commands that it offers for copying.

use std::path::{Path, PathBuf};
use std::process::Command;

use nearwalk::analysis::audit::Kind;
use nearwalk::compute::search::Metric;
use nearwalk::data::{Dataset, Progress};
use nearwalk::io::{self, ReadOptions};
use nearwalk::scene::region::{Cut, RegionChange};
use nearwalk::scene::tools::{Dials, Repeatable, Tool, ToolChange};
use nearwalk::scene::{Action, ColourMap, GraphKind, Layer, LayerId, Setting, WalkSettings, Workspace};
use serde_json::{Value, json};

use super::align::{displaced, terrain};
use super::audit::edges_of;
use super::clouds::{Point, UTM};
use crate::workspace::{Files, faults, opened, perform};

pub fn write(files: &Files, name: &str, points: &[Point]) -> PathBuf {
    let lines = points.iter().enumerate().map(|(row, [x, y, z])| format!("{x},{y},{z},{}\n", row % 2));
    files.write(name, &format!("x,y,z,side\n{}", String::from_iter(lines)))
}

/// A reference, and a scan of it that has moved and has two stray points.
pub fn surveys(files: &Files) -> [PathBuf; 2] {
    let scan = [terrain(700, -10.0, 2), vec![[0.0, 0.0, 9.0], [3.0, 3.0, -8.0]]].concat();
    let scan = displaced(&displaced(&scan, [0.0, 0.01, 0.02], [0.2, 0.1, -0.3]), [0.0; 3], UTM);
    [
        write(files, "before.csv", &displaced(&terrain(1500, -10.0, 1), [0.0; 3], UTM)),
        write(files, "it's after.csv", &scan),
    ]
}

/// Points, and the edges of their 4 nearest with one wrong and one repeated.
pub fn dump(files: &Files) -> [PathBuf; 2] {
    let points = terrain(200, -10.0, 3);
    let mut edges = edges_of(&points, 4, |a, b| a != b);
    edges[0][0] = edges_of(&points, 9, |a, b| a != b)[8][0];
    edges.push(edges[40]);
    let lines = edges.iter().map(|[neighbour, centre]| format!("{neighbour} {centre}\n"));
    [write(files, "points.csv", &points), files.write("edges.txt", &String::from_iter(lines))]
}

struct Session {
    workspace: Workspace,
    folder: PathBuf,
    reference: LayerId,
    scan: LayerId,
}

impl Session {
    fn open([reference, scan]: [PathBuf; 2]) -> Self {
        let (folder, (mut workspace, reference)) = (scan.parent().unwrap().to_owned(), opened(reference));
        perform(&mut workspace, [Action::Open(scan)]);
        Self { scan: workspace.active_layer().unwrap().id(), workspace, folder, reference }
    }

    fn layer(&self) -> &Layer {
        self.workspace.active_layer().unwrap()
    }

    fn change(&mut self, change: ToolChange) {
        perform(&mut self.workspace, [Action::Tool(change)]);
    }

    fn run(&mut self, tool: Tool) {
        self.change(ToolChange::Run(tool, self.layer().id()));
    }

    fn set(&mut self, change: impl FnOnce(&mut Dials)) {
        let mut dials = self.workspace.dials(self.layer());
        change(&mut dials);
        self.change(ToolChange::Set(self.layer().id(), dials.into()));
    }

    /// Runs the copied command, and gives its report and what it wrote.
    fn repeat(&self, what: Repeatable) -> (Value, PathBuf) {
        let line = self.workspace.command(self.layer(), what).unwrap();
        let run = |words: &[String]| {
            assert_eq!(words[0], "nearwalk");
            let mut command = Command::new(env!("CARGO_BIN_EXE_nearwalk"));
            let output = command.args(&words[1..]).arg("--json").current_dir(&self.folder).output().unwrap();
            assert!(output.status.success(), "{line}: {}", String::from_utf8_lossy(&output.stderr));
            serde_json::from_slice::<Value>(&output.stdout).unwrap()
        };
        let report = Vec::from_iter(shlex::split(&line).unwrap().split(|word| word == "&&").map(run)).pop().unwrap();
        let path = self.folder.join(report["output"].as_str().unwrap());
        (report, path)
    }

    /// That the command writes the same attributes as the layer has.
    fn assert_repeats(&self, tool: Tool, names: &[&str]) {
        let written = read(&self.repeat(Repeatable::Tool(tool)).1);
        names.iter().for_each(|name| assert_eq!(column(&written, name), column(&self.layer().dataset, name), "{name}"));
    }
}

fn read(path: &Path) -> Dataset {
    io::read(path, &ReadOptions::default(), &Progress::default()).unwrap()
}

fn column(dataset: &Dataset, name: &str) -> Vec<String> {
    (0..dataset.len()).map(|row| (dataset.attribute(name).unwrap().values.number(row) as f32).to_string()).collect()
}

#[test]
fn the_threshold_moves_with_no_search_and_cleaning_makes_a_layer() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    session.run(Tool::Outliers);
    let searches = session.workspace.measurements.iter().count();
    session.set(|dials| dials.outliers.sigma = 0.5);
    assert!(session.workspace.outlier_marks().len() > 20);
    session.set(|dials| dials.outliers.sigma = 6.0);
    assert_eq!(session.workspace.outlier_marks(), [700, 701]);
    assert_eq!(session.workspace.measurements.iter().count(), searches);
    session.assert_repeats(Tool::Outliers, &["outlier", "spacing"]);

    session.change(ToolChange::Clean(session.scan));
    let (source, cleaned) = (session.workspace.scene.layer(session.scan).unwrap(), session.layer());
    assert_eq!((source.visible, source.dataset.len(), cleaned.dataset.len()), (false, 702, 700));
    assert!(cleaned.dataset.attribute("side").is_some() && cleaned.dataset.attribute("outlier").is_none());
    let refusal = session.workspace.command(cleaned, Repeatable::Tool(Tool::Normals)).unwrap_err();
    assert!(refusal.contains("Export the layer first"), "{refusal}");
}

#[test]
fn picked_pairs_align_into_a_new_layer_which_is_then_compared() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    let (scan, reference, before) = (session.scan, session.reference, session.layer().dataset.clone());
    session.change(ToolChange::PickPairs(scan));
    for row in [0, 1, 2, 3] {
        let (point, other) =
            (session.layer().position(row).unwrap(), session.workspace.scene.layer(reference).unwrap());
        let far = |row: &u32| (1e6 * super::clouds::gap(point, other.position(*row).unwrap())) as u64;
        let partner = (0..1500).min_by_key(far).unwrap();
        for (id, row) in [(scan, row), (reference, partner)] {
            assert_eq!(Vec::from_iter(session.workspace.scene.visible_layers().map(Layer::id)), [id]);
            perform(&mut session.workspace, [Action::Select(id, row)]);
        }
    }
    session.run(Tool::Align);
    let (made, source) = (session.layer().id(), session.workspace.scene.layer(scan).unwrap());
    assert!(made != scan && !source.visible && source.dataset == before, "{:?}", faults(&session.workspace));
    let aligned = session.workspace.scene.findings.of(made).aligned.clone().unwrap();
    let (report, path) = session.repeat(Repeatable::Tool(Tool::Align));
    assert_eq!((aligned.pairs.len(), &report["transform"]), (4, &json!(aligned.alignment.motion.0)));
    assert_eq!(read(&path).positions, session.layer().dataset.positions);

    session.run(Tool::Compare);
    let within = |session: &Session| session.workspace.scene.findings.of(made).compared.as_ref().unwrap().result.within;
    session.set(|dials| dials.compare.tolerance = 2.0);
    assert_eq!(within(&session), 700.0 / 702.0);
    session.set(|dials| (dials.compare.tolerance, dials.compare.signed) = (0.25, true));
    let look = &session.layer().appearance;
    assert!(within(&session) < 0.9 && (look.map, look.range) == (ColourMap::Diverging, Some([-0.75, 0.75])));
    perform(&mut session.workspace, [Action::Remove(reference)]);
    assert!(session.workspace.scene.findings.of(made).compared.is_none());
}

#[test]
fn a_cut_keeps_its_source_s_ending_and_no_stale_result() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    session.run(Tool::Compare);
    for expected in ["Crop of it's after.csv", "Crop 2 of it's after.csv", "Crop 3 of it's after.csv"] {
        let clip = RegionChange::SetClip(session.layer().bounds().map(Into::into));
        perform(&mut session.workspace, [clip, RegionChange::Cut(Cut::Crop)].map(Action::Region));
        assert_eq!(session.layer().name, expected);
    }
    let names = |session: &Session| Vec::from_iter(session.layer().dataset.attributes.iter().map(|it| it.name.clone()));
    assert_eq!(session.workspace.reference_of(session.layer()).map(Layer::id), Some(session.reference));
    session.run(Tool::Compare);
    assert_eq!(names(&session), ["side", "reference_distance"]);
    let from = session.layer().id();
    perform(&mut session.workspace, [Action::Assign { from, to: session.reference }]);
    assert_eq!(names(&session).len(), 4);
    session.run(Tool::Align);
    assert_eq!(names(&session), ["side"], "the distances were of where the points lay before");
}

#[test]
fn a_refused_alignment_changes_nothing() {
    let files = Files::new();
    let mut session = Session::open([files.grid("a.ply", [0.0; 2]), files.grid("b.ply", [0.3; 2])]);
    session.run(Tool::Align);
    assert!(format!("{:?}", faults(&session.workspace)).contains("degenerate"));
    assert_eq!((session.workspace.scene.visible_layers().count(), session.workspace.scene.layers.len()), (2, 2));
}

#[test]
fn copied_commands_repeat_the_scan_tools() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    session.set(|dials| (dials.normal_k, dials.clusters.radius, dials.compare.signed) = (9, 1.25, true));
    session.run(Tool::Compare);
    session.assert_repeats(Tool::Compare, &["reference_distance"]);
    perform(&mut session.workspace, [Action::Set(Setting::Batch(Some("side".to_owned())))]);
    session.run(Tool::Normals);
    session.assert_repeats(Tool::Normals, &["nx", "ny", "nz", "curvature", "density"]);
    session.run(Tool::Clusters);
    session.set(|dials| dials.clusters.least_size = 3);
    session.assert_repeats(Tool::Clusters, &["cluster"]);
    session.change(ToolChange::Remove(Tool::Clusters, session.scan));
    assert!(session.layer().dataset.attribute("cluster").is_none());
    let thinned = read(&session.repeat(Repeatable::Tool(Tool::Voxels)).1);
    session.run(Tool::Voxels);
    assert!(thinned.len() < 400 && thinned.positions == session.layer().dataset.positions);
}

#[test]
fn copied_commands_repeat_the_search_tools_and_the_walks() {
    let files = Files::new();
    let mut session = Session::open(surveys(&files));
    let (scan, to) = (session.scan, session.reference);
    let settings =
        [Setting::K(3), Setting::Metric(Metric::L1), Setting::GraphKind(GraphKind::Mutual), Setting::SampleSize(9)];
    perform(&mut session.workspace, settings.map(Action::Set));
    let walks = WalkSettings { p: 0.5, q: 2.0, length: 6, count: 3, seed: 11 };
    perform(&mut session.workspace, [Action::SetWalkSettings(walks), Action::Select(scan, 5), Action::StartWalks]);
    let exported = |session: &mut Session, subject, name: &str| {
        let path = session.folder.join(name);
        perform(&mut session.workspace, [Action::Export(subject, path.clone())]);
        std::fs::read(path).unwrap()
    };
    let written = |session: &Session, what| std::fs::read(session.repeat(what).1).unwrap();
    assert_eq!(exported(&mut session, io::Subject::Walks, "w.txt"), written(&session, Repeatable::Walks));
    assert_eq!(exported(&mut session, io::Subject::Neighbours, "n.npz"), written(&session, Repeatable::Neighbours));
    assert_eq!(read(&session.repeat(Repeatable::Graph).1).graph, session.layer().graph);

    let line = session.workspace.command(session.layer(), Repeatable::Nearest(to)).unwrap();
    assert!(line.contains("before.csv --queries") && line.contains("--metric l1"), "{line}");
    assert_eq!(session.repeat(Repeatable::Nearest(to)).0["queries"], 702);
    let sample = read(&session.repeat(Repeatable::Sample).1);
    perform(&mut session.workspace, [Action::Thin(scan)]);
    assert_eq!(sample.positions, session.workspace.scene.layers[2].dataset.positions);

    perform(&mut session.workspace, [Action::Open(files.friends())]);
    let report = session.repeat(Repeatable::Learn).0;
    assert_eq!(json!(["nodes", "p", "q", "seed"].map(|key| &report[key])), json!([5, 0.5, 2.0, 11]));
    let commands = |session: &Session| {
        [Repeatable::Learn, Repeatable::Walks, Repeatable::Neighbours]
            .map(|what| session.workspace.command(session.layer(), what).ok())
    };
    let (before, graph) = (commands(&session), session.layer().id());
    perform(&mut session.workspace, [Action::Train(graph)]);
    assert!(session.layer().dataset.features.is_some());
    assert_eq!(commands(&session), before, "the graph is still the file's, and the vectors are in no file");
}

#[test]
fn an_audit_is_listed_stepped_through_exported_and_repeated() {
    let files = Files::new();
    let [points, edges] = dump(&files);
    let mut session = Session::open([files.friends(), points]);
    session.set(|dials| dials.audit.k = 4);
    session.change(ToolChange::ChooseEdges(session.scan, edges.clone()));
    let kinds = |session: &Session| {
        Vec::from_iter(session.workspace.tools.inspection.as_ref().unwrap().listed().iter().map(|found| found.kind))
    };
    assert_eq!(kinds(&session), [Kind::Wrong, Kind::Missing, Kind::Repeat]);
    assert_eq!(column(&session.layer().dataset, "faults")[..2], ["2", "0"]);
    session.change(ToolChange::ListKind(Some(Kind::Repeat)));
    session.change(ToolChange::Inspect(0));
    let selection = session.workspace.scene.selection.as_ref().unwrap();
    assert_eq!((selection.row, selection.neighbours.len()), (10, 4));

    // The list is made again for a layer that comes back to the front.
    perform(&mut session.workspace, [Action::Activate(session.reference), Action::Activate(session.scan)]);
    let path = session.folder.join("found.csv");
    session.change(ToolChange::ExportFaults(path.clone()));
    assert_eq!(std::fs::read(path).unwrap(), std::fs::read(session.repeat(Repeatable::Tool(Tool::Audit)).1).unwrap());

    session.change(ToolChange::ChooseEdges(session.scan, files.write("stray.txt", "0 1\n200 3\n")));
    assert!(format!("{:?}", faults(&session.workspace)).contains("edge 1: it names point 200, but there are 200"));
    assert_eq!((kinds(&session).len(), session.workspace.dials(session.layer()).audit.edges), (3, Some(edges)));
}
