//! Scene files, and the question before work is lost.

use std::fs;
use std::io::{Cursor, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use nearwalk::data::{
    Attribute, Dataset, Edge, Graph, LasHeader, LasRecord, Lists, Matrix, Provenance, Table, Values,
};
use nearwalk::samples::Sample;
use nearwalk::scene::{
    Action, Camera, DocumentStep, Leaving, Projection, Setting, ViewChange, Workspace,
};
use serde_json::{Value, json};

use super::history::contents;
use crate::support::{CENTRE, Files, empty, opened, perform};

fn step(workspace: &mut Workspace, step: DocumentStep) {
    perform(workspace, [Action::Document(step)]);
}

pub fn save(workspace: &mut Workspace, path: &Path) {
    step(workspace, DocumentStep::Save(path.to_owned()));
    assert_eq!(
        (error(workspace), workspace.has_unsaved_work()),
        (None, false)
    );
}

pub fn open(path: &Path) -> Workspace {
    let mut workspace = empty();
    perform(&mut workspace, [Action::Open(path.to_owned())]);
    workspace
}

fn error(workspace: &Workspace) -> Option<&str> {
    workspace
        .notices
        .shown()
        .iter()
        .rfind(|notice| notice.is_error)
        .map(|notice| notice.text.as_str())
}

/// Two scans with a graph and links between them, saved beside their folder.
fn survey(files: &Files) -> (Workspace, PathBuf) {
    fs::create_dir(files.path("scans")).unwrap();
    let (mut workspace, a) = opened(files.grid("scans/a.ply", [500_000.1, 5_000_000.7]));
    perform(
        &mut workspace,
        [Action::Open(
            files.grid("scans/b.ply", [500_000.3, 5_000_000.7]),
        )],
    );
    let b = workspace.active_layer().unwrap().id();
    perform(
        &mut workspace,
        [Action::BuildGraph(a), Action::Assign { from: b, to: a }],
    );
    let scene = files.path("survey.nearwalk");
    save(&mut workspace, &scene);
    (workspace, scene)
}

/// Every part that a dataset can have.
pub fn everything() -> Dataset {
    let corners = Values::List(Box::new(Lists {
        offsets: vec![0, 3],
        items: vec![0_i32, 1, 2].into(),
    }));
    let tags = Lists {
        offsets: vec![0, 2, 2, 3],
        items: Vec::from(["a", "", "北京"].map(String::from)).into(),
    };
    let record = LasRecord {
        reserved: [1, 2],
        owner: [3; 16],
        number: 2112,
        description: [4; 32],
        data: vec![5, 6],
    };
    let las = LasHeader {
        header: vec![7; 227],
        before: vec![record.clone()],
        gap: vec![8],
        after: vec![record],
    };
    let edges = [
        Edge {
            source: 2,
            target: 0,
            weight: 0.5,
        },
        Edge::new(1, 1),
    ];
    Dataset {
        positions: Some(
            Matrix::new(vec![0.1, 0.2, 0.3, 1.0, 0.0, 0.0, 0.0, 1.0, 5e6_f64], 3).into(),
        ),
        features: Some(Matrix::new(vec![1.0, 2.0, 3.0, 4.0, 5.0, 6.0_f32], 2).into()),
        feature_names: Some(Arc::new(["length", "width"].map(String::from).into())),
        names: Some(Arc::new(
            ["α", "line\nbreak", "end\0"].map(String::from).into(),
        )),
        attributes: vec![
            Attribute::new("i8", vec![-1_i8, 0, 1]),
            Attribute::new("a/b", vec![u64::MAX, 0, 1]),
            Attribute::new("f32", vec![f32::INFINITY, f32::MIN_POSITIVE, 1.0]),
            Attribute::new("tags", Values::List(Box::new(tags))),
        ],
        graph: Some(Graph::new(3, &edges, false, true).unwrap().into()),
        tables: vec![Table {
            name: "face".into(),
            len: 1,
            columns: vec![Attribute::new("vertex_indices", corners)],
        }],
        provenance: Provenance {
            comments: vec!["made up".into()],
            las: Some(las.into()),
            axes: vec![(1, Values::I32(Vec::new()))],
        },
    }
}

pub fn with_manifest(scene: &[u8], change: impl Fn(&mut Value)) -> Vec<u8> {
    let mut from = zip::ZipArchive::new(Cursor::new(scene)).unwrap();
    let mut to = zip::ZipWriter::new(Cursor::new(Vec::new()));
    for index in 0..from.len() {
        let (mut member, mut bytes) = (from.by_index(index).unwrap(), Vec::new());
        member.read_to_end(&mut bytes).unwrap();
        if let Ok(mut manifest) = serde_json::from_slice(&bytes) {
            change(&mut manifest);
            bytes = manifest.to_string().into();
        }
        let stored = zip::write::SimpleFileOptions::default()
            .compression_method(zip::CompressionMethod::Stored);
        to.start_file(String::from_utf8_lossy(member.name_raw()), stored)
            .unwrap();
        to.write_all(&bytes).unwrap();
    }
    to.finish().unwrap().into_inner()
}

#[test]
fn a_scene_comes_back_as_it_was() {
    let files = Files::new();
    let (mut workspace, scene) = survey(&files);
    let a = workspace.scene.layers[0].id();
    for action in [
        Action::Sample(a),
        Action::OpenDataset("memory".into(), everything()),
        Action::Open(files.friends()),
        Action::OpenSample(Sample::Karate),
        Action::Open(files.write(
            "rows.csv",
            "f0,f1,f2,f3\n1,2,3,4\n2,2,5,1\n0,7,1,1\n4,4,4,9\n",
        )),
    ] {
        perform(&mut workspace, [action]);
    }
    let rows = workspace.active_layer().unwrap().id();
    perform(&mut workspace, [Action::Project(rows, Projection::Pca, 3)]);
    let settings = [Setting::K(5), Setting::Radius(1.25)].map(Action::Set);
    perform(
        &mut workspace,
        [Action::Select(a, CENTRE), Action::SelectSecond(a, 3)]
            .into_iter()
            .chain(settings),
    );
    let camera = Camera {
        target: [500_010.123_456_789, 5_000_010.987_654_321, 0.1],
        ..workspace.scene.camera
    };
    perform(&mut workspace, [Action::View(ViewChange::Set(camera))]);
    save(&mut workspace, &scene);

    let mut again = open(&scene);
    assert_eq!(error(&again), None);
    assert_eq!(again.scene.layers.len(), 7);
    assert!(contents(&again) == contents(&workspace));
    assert_eq!(again.scene.layers[3].dataset, everything());
    assert_eq!(
        (again.scene.camera, &again.scene.selection),
        (camera, &workspace.scene.selection)
    );
    assert_eq!(again.scene.pair, workspace.scene.pair);
    assert_eq!(
        again.scene.layers[0].spaces.main.as_ref().unwrap().radius,
        1.25
    );
    let nearest = |workspace: &Workspace| {
        workspace
            .scene
            .assignment
            .clone()
            .map(|links| (links.nearest, links.mean))
    };
    assert_eq!(nearest(&again), nearest(&workspace));
    assert_eq!(
        (again.has_unsaved_work(), again.history.to_undo()),
        (false, None)
    );

    perform(&mut again, [Action::RemoveGraph(a)]);
    assert!(
        again.scene.layers[0]
            .dataset
            .attribute("component")
            .is_none(),
        "a tool still knows its attribute"
    );
    perform(&mut again, [Action::Open(files.grid("c.ply", [0.0; 2]))]);
    let ids: std::collections::HashSet<_> =
        again.scene.layers.iter().map(|layer| layer.id()).collect();
    assert_eq!(ids.len(), 8);
}

#[test]
fn only_what_was_computed_is_stored() {
    let files = Files::new();
    let (mut workspace, _) = opened(files.grid("grid.ply", [0.0; 2]));
    perform(&mut workspace, [Action::OpenSample(Sample::Sculpture)]);
    save(&mut workspace, &files.path("small"));
    let scene = files.path("small.nearwalk");
    assert!(
        fs::metadata(&scene).unwrap().len() < 10_000,
        "the grid's points alone are larger"
    );
    assert!(contents(&open(&scene)) == contents(&workspace));
}

#[test]
fn a_source_that_is_gone_by_the_time_of_saving_is_stored() {
    let files = Files::new();
    let (mut workspace, scene) = survey(&files);
    fs::remove_file(files.path("scans/a.ply")).unwrap();
    files.write("scans/b.ply", "something else");
    save(&mut workspace, &scene);
    assert!(contents(&open(&scene)) == contents(&workspace));
}

#[test]
fn a_folder_that_moves_as_a_whole_still_opens() {
    let (files, elsewhere) = (Files::new(), Files::new());
    let (workspace, _) = survey(&files);
    for name in ["scans", "survey.nearwalk"] {
        fs::rename(files.path(name), elsewhere.path(name)).unwrap();
    }
    assert!(contents(&open(&elsewhere.path("survey.nearwalk"))) == contents(&workspace));
}

#[test]
fn a_moved_source_asks_to_be_found_and_only_the_right_file_will_do() {
    let files = Files::new();
    let (workspace, scene) = survey(&files);
    fs::rename(files.path("scans"), files.path("moved")).unwrap();
    let mut again = open(&scene);
    assert_eq!(
        again
            .document
            .missing()
            .map(|missing| missing.layer.as_str()),
        Some("a.ply")
    );
    assert!(again.scene.layers.is_empty());

    step(
        &mut again,
        DocumentStep::Locate(files.grid("other.ply", [0.0; 2])),
    );
    assert!(
        again
            .document
            .missing()
            .unwrap()
            .cause
            .as_ref()
            .unwrap()
            .contains("other.ply has other points")
    );
    step(&mut again, DocumentStep::Locate(files.path("moved/a.ply")));
    assert!(
        again.document.missing().is_none(),
        "b.ply is found beside it"
    );
    assert!(contents(&again) == contents(&workspace) && again.scene.assignment.is_some());
    assert!(again.has_unsaved_work(), "the new places are worth saving");
    save(&mut again, &scene);
    assert!(contents(&open(&scene)) == contents(&workspace));
}

#[test]
fn a_skipped_layer_keeps_its_work_in_the_file() {
    let files = Files::new();
    let (_, scene) = survey(&files);
    let bytes = fs::read(&scene).unwrap();
    files.grid("scans/a.ply", [1.0, 2.0]);
    let mut again = open(&scene);
    assert!(
        again.document.missing().unwrap().cause.is_some(),
        "results are not laid over other points"
    );
    step(&mut again, DocumentStep::Skip);
    assert_eq!(
        Vec::from_iter(again.scene.layers.iter().map(|layer| &layer.name)),
        ["b.ply"]
    );
    assert_eq!(
        (
            again.document.path.as_ref(),
            again.scene.assignment.is_none()
        ),
        (None, true)
    );
    step(&mut again, DocumentStep::Save(scene.clone()));
    assert!(error(&again).unwrap().contains("never overwritten"));
    assert_eq!(fs::read(&scene).unwrap(), bytes);
}

#[test]
fn changed_attributes_of_the_same_points_are_noted() {
    let files = Files::new();
    let (_, scene) = survey(&files);
    let text = fs::read_to_string(files.path("scans/a.ply")).unwrap();
    files.write("scans/a.ply", &text.replace(" 0 20\n", " 0 99\n"));
    let again = open(&scene);
    assert_eq!(again.scene.layers.len(), 2);
    assert!(
        again.notices.shown()[0]
            .text
            .contains("a.ply has the same points, but its attributes have changed")
    );
}

#[test]
fn a_newer_or_damaged_scene_says_so_and_changes_nothing() {
    let files = Files::new();
    let (mut workspace, scene) = survey(&files);
    let (good, before) = (fs::read(&scene).unwrap(), contents(&workspace));
    let mut refusal = |bytes: &[u8]| {
        fs::write(files.path("bad.nearwalk"), bytes).unwrap();
        perform(&mut workspace, [Action::Open(files.path("bad.nearwalk"))]);
        // Some bytes of an archive, such as its dates, say nothing of the scene.
        assert!(contents(&workspace) == before);
        let cause = error(&workspace).map(str::to_owned);
        assert!(
            cause.as_ref().is_none_or(|cause| !cause.contains("bug")),
            "{cause:?}"
        );
        cause.unwrap_or_default()
    };
    let newer = refusal(&with_manifest(&good, |manifest| {
        (manifest["version"], manifest["layers"]) = (json!(3), json!("something new"));
    }));
    assert!(
        newer.contains("version 3 of the format") && newer.contains("Update"),
        "{newer}"
    );
    for len in [0, 3, good.len() / 2, good.len() - 1] {
        assert!(refusal(&good[..len]).contains("damaged or cut short"));
    }
    for (pointer, value) in [
        ("/layers/0/built/1/targets", json!("array_999")),
        ("/layers/0/place/layout_dim", json!(1_u64 << 40)),
        ("/layers/0/id", json!(u64::MAX)),
        ("/layers/1/source", Value::Null),
    ] {
        let bytes = with_manifest(&good, |manifest| {
            *manifest.pointer_mut(pointer).unwrap() = value.clone()
        });
        assert!(refusal(&bytes).contains("damaged"), "{pointer}");
    }
    for place in (0..good.len())
        .step_by(211)
        .chain((good.len() - 900..good.len()).step_by(7))
    {
        let mut bytes = good.clone();
        bytes[place] ^= 0x80;
        refusal(&bytes);
    }
}

#[test]
fn leaving_asks_only_when_work_would_be_lost() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.grid("grid.ply", [0.0; 2]));
    perform(
        &mut workspace,
        [Action::Select(id, CENTRE), Action::Open(files.friends())],
    );
    assert!(!workspace.has_unsaved_work());
    perform(&mut workspace, [Action::BuildGraph(id), Action::Undo]);
    assert!(!workspace.has_unsaved_work());
    perform(&mut workspace, [Action::BuildGraph(id)]);

    let (_, other) = survey(&files);
    perform(&mut workspace, [Action::Open(other.clone())]);
    assert_eq!(
        workspace.document.leaving,
        Some(Leaving::Open(other.clone()))
    );
    step(&mut workspace, DocumentStep::Stay);
    assert_eq!(
        (
            workspace.name().unwrap().as_str(),
            &workspace.document.leaving
        ),
        ("grid.ply", &None)
    );

    step(&mut workspace, DocumentStep::Leave(Leaving::Quit));
    step(
        &mut workspace,
        DocumentStep::Save(files.path("nowhere/mine.nearwalk")),
    );
    assert!(
        !workspace.document.is_closed && error(&workspace).is_some(),
        "a save that fails keeps the window"
    );

    perform(&mut workspace, [Action::Open(other.clone())]);
    step(
        &mut workspace,
        DocumentStep::Save(files.path("mine.nearwalk")),
    );
    assert_eq!(workspace.name().unwrap(), "survey.nearwalk");
    assert!(
        open(&files.path("mine.nearwalk")).scene.layers[0]
            .graph
            .is_some()
    );
    assert_eq!(
        workspace.files.recent[..2],
        [other, files.path("mine.nearwalk")]
    );

    let first = workspace.scene.layers[0].id();
    perform(&mut workspace, [Action::SetVisible(first, false)]);
    step(&mut workspace, DocumentStep::Leave(Leaving::New));
    assert_eq!(workspace.scene.layers.len(), 2);
    step(&mut workspace, DocumentStep::Discard);
    assert_eq!(
        (workspace.name(), workspace.history.to_undo()),
        (None, None)
    );
    step(&mut workspace, DocumentStep::Leave(Leaving::Quit));
    assert!(workspace.document.is_closed);
}

#[test]
fn leaving_waits_for_work_under_way_and_then_asks() {
    let files = Files::new();
    let starts: [(PathBuf, fn(_) -> _); 2] = [
        (files.friends(), Action::Train),
        (files.grid("grid.ply", [0.0; 2]), Action::BuildGraph),
    ];
    for (path, start) in starts {
        for leaving in [Leaving::Quit, Leaving::New] {
            let (mut workspace, id) = opened(path.clone());
            perform(
                &mut workspace,
                [
                    start(id),
                    Action::Document(DocumentStep::Leave(leaving.clone())),
                ],
            );
            assert!(workspace.has_unsaved_work() && !workspace.document.is_closed);
            assert_eq!(workspace.document.leaving, Some(leaving));
        }
    }
}

#[test]
fn an_edit_during_a_save_is_still_unsaved() {
    let files = Files::new();
    let (mut workspace, scene) = survey(&files);
    let hide = Action::SetVisible(workspace.scene.layers[0].id(), false);
    perform(
        &mut workspace,
        [Action::Document(DocumentStep::Save(scene)), hide],
    );
    assert!(workspace.has_unsaved_work());
    perform(&mut workspace, [Action::Undo]);
    assert!(!workspace.has_unsaved_work());
}

#[test]
fn files_named_after_a_scene_join_it() {
    let files = Files::new();
    let (_, scene) = survey(&files);
    let mut workspace = empty();
    perform(
        &mut workspace,
        [scene, files.grid("c.ply", [0.0; 2])].map(Action::Open),
    );
    assert_eq!(
        Vec::from_iter(workspace.scene.layers.iter().map(|layer| &layer.name)),
        ["a.ply", "b.ply", "c.ply"]
    );
}

#[test]
fn a_job_of_the_last_scene_never_reaches_the_next() {
    let files = Files::new();
    let (workspace, scene) = survey(&files);
    let (first, before) = (workspace.scene.layers[0].id(), contents(&workspace));
    let (wake, ended) = std::sync::mpsc::channel();
    let mut next = Workspace::new(
        Default::default(),
        nearwalk::compute::Device::Cpu,
        move || _ = wake.send(()),
    );
    perform(&mut next, [Action::Open(scene.clone())]);
    // Both have ended by the next update, and the scene comes first.
    ended.try_iter().for_each(drop);
    [Action::Open(scene), Action::Sample(first)]
        .into_iter()
        .for_each(|action| next.apply(action));
    ended.iter().take(2).for_each(drop);
    perform(&mut next, []);
    assert!(contents(&next) == before);
}
