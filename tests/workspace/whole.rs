//! A job that uses every tool, through undo and through a scene file, and a scene of each version ever released.

use std::path::{Path, PathBuf};

use nearwalk::io::DecimalMark;
use nearwalk::samples::Sample;
use nearwalk::scene::region::{Axis, Clip, Combine, Cut, Filter, Outline, Region, RegionChange, Ruler, Slice};
use nearwalk::scene::tools::{Tool, ToolChange};
use nearwalk::scene::{Action, Appearance, ColourBy, LayerId, Projection, Space, Workspace};

use super::scenes::{everything, open, save};
use super::undo::contents;
use super::{Files, opened, perform};
use crate::tools::scans::{dump, surveys};

fn active(workspace: &Workspace) -> LayerId {
    workspace.active_layer().unwrap().id()
}

type Edit = fn(&Workspace) -> Action;

/// A surveyor's edits, each with the start of its name.
const JOB: [(Edit, &str); 12] = [
    (|work| Action::Tool(ToolChange::Run(Tool::Outliers, active(work))), "computing "),
    (|work| Action::Tool(ToolChange::Clean(active(work))), "making "),
    (|work| Action::Tool(ToolChange::Run(Tool::Align, active(work))), "making "),
    (|work| Action::Tool(ToolChange::Run(Tool::Normals, active(work))), "computing nx"),
    (|work| Action::Tool(ToolChange::Run(Tool::Clusters, active(work))), "computing cluster"),
    (|work| Action::Tool(ToolChange::Run(Tool::Compare, active(work))), "computing "),
    (filter, "changing the look"),
    (|work| Action::Region(RegionChange::SetClip(work.scene.bounds().map(Clip::from))), "clipping"),
    (choose_left_half, "choosing points"),
    (|_| Action::Region(RegionChange::Cut(Cut::Extract)), "making "),
    (
        |work| Action::Region(RegionChange::SetSlice(work.scene.region.clip.map(|all| Slice::across(Axis::X, all)))),
        "slicing",
    ),
    (|_| Action::Region(RegionChange::Measure(Ruler { from: [0.1, 0.2, 0.3], to: [3.1, 4.2, 0.3] })), "measuring"),
];

fn filter(workspace: &Workspace) -> Action {
    let look = workspace.active_layer().unwrap().appearance.clone();
    Action::SetAppearance(active(workspace), Appearance { filter: Some(Filter::Within([0.0, 9.0])), ..look })
}

fn choose_left_half(workspace: &Workspace) -> Action {
    let corners = vec![[0.0, 0.0], [50.0, 0.0], [50.0, 100.0], [0.0, 100.0]];
    let outline = Outline { camera: workspace.scene.camera, size: [100.0; 2], corners };
    Action::Region(RegionChange::Choose(Combine::Replace, Some(outline)))
}

fn all_of(workspace: &Workspace) -> impl PartialEq + use<> {
    let scene = &workspace.scene;
    let chosen = scene.region.choice.as_ref().map(|choice| choice.rows().is_some());
    // NaN marks a missing value, and equals nothing but its own text.
    (format!("{:?}", contents(workspace)), scene.findings.clone(), scene.region.clone(), chosen)
}

fn both_surveys([reference, scan]: [PathBuf; 2]) -> Workspace {
    let (mut workspace, _) = opened(reference);
    perform(&mut workspace, [Action::Open(scan)]);
    workspace
}

#[test]
fn every_tool_is_undone_redone_and_saved() {
    let files = Files::new();
    let mut workspace = both_surveys(surveys(&files));
    let mut states = vec![all_of(&workspace)];
    for (edit, name) in JOB {
        let action = edit(&workspace);
        perform(&mut workspace, [action]);
        assert!(workspace.edits.to_undo().unwrap().starts_with(name), "{:?}", workspace.edits.to_undo());
        states.push(all_of(&workspace));
    }
    for state in states.iter().rev().skip(1) {
        perform(&mut workspace, [Action::Undo]);
        assert!(all_of(&workspace) == *state, "{:?} was not undone", workspace.edits.to_redo());
    }
    for state in &states[1..] {
        perform(&mut workspace, [Action::Redo]);
        assert!(all_of(&workspace) == *state, "{:?} was not redone", workspace.edits.to_undo());
    }
    save(&mut workspace, &files.path("job.nearwalk"));
    let again = open(&files.path("job.nearwalk"));
    assert!(all_of(&again) == all_of(&workspace) && again.tools.settings == workspace.tools.settings);
    assert_eq!((again.has_unsaved_work(), again.edits.to_undo()), (false, None));
}

#[test]
fn an_audit_lists_its_faults_again_after_a_redo_or_an_opening() {
    let files = Files::new();
    let [points, edges] = dump(&files);
    let (mut workspace, id) = opened(points);
    let mut dials = workspace.dials(&workspace.scene.layers[0]);
    dials.audit.k = 4;
    perform(&mut workspace, [ToolChange::Set(id, dials.into()), ToolChange::ChooseEdges(id, edges)].map(Action::Tool));
    let listed = |workspace: &Workspace| workspace.tools.inspection.as_ref().map(|open| open.listed().len());
    for (action, count) in [(Action::Undo, None), (Action::Redo, Some(3))] {
        perform(&mut workspace, [action]);
        assert_eq!(listed(&workspace), count);
    }
    save(&mut workspace, &files.path("audit.nearwalk"));
    assert_eq!(listed(&open(&files.path("audit.nearwalk"))), Some(3));
}

#[test]
fn picking_pairs_makes_no_steps_and_undo_takes_one_back() {
    let files = Files::new();
    let mut workspace = both_surveys(surveys(&files));
    let [reference, scan] = [0, 1].map(|place| workspace.scene.layers[place].id());
    let clicks = [(scan, 1), (reference, 2), (scan, 3), (reference, 4)].map(|(layer, row)| Action::Select(layer, row));
    perform(
        &mut workspace,
        [Action::Tool(ToolChange::PickPairs(scan))].into_iter().chain(clicks).chain([Action::Undo]),
    );
    assert_eq!(workspace.picking().unwrap().rows, [1, 2]);
    assert_eq!(workspace.edits.to_undo(), Some("opening it's after.csv"));
}

/// The file is never made again: it stands for the scenes that users have.
#[test]
fn a_scene_of_version_1_opens() {
    let mut workspace = open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenes/version-1.nearwalk"));
    assert!(workspace.notices.shown().is_empty() && workspace.document.missing().is_none());
    let scene = workspace.scene.clone();
    let [karate, memory, rows, before, after, _, aligned, _, farthest] = &scene.layers[..] else { panic!("9 layers") };
    assert_eq!(memory.dataset, everything());
    assert_eq!(workspace.details(karate).sample, Some(Sample::Karate));
    assert_eq!((karate.dataset.features.as_ref().unwrap().dim(), workspace.details(karate).space), (4, Space::Both));
    assert_eq!((rows.positions().unwrap().dim(), workspace.details(rows).projection), (3, Some(Projection::Pca)));
    assert_eq!(workspace.details(before).file().unwrap().options.decimal, Some(DecimalMark::Comma));
    assert!((0..500).all(|row| before.graph.as_ref().unwrap().neighbours(row).len() >= 3) && !before.visible);
    let names = Vec::from_iter(after.dataset.attributes.iter().map(|attribute| &attribute.name));
    assert_eq!(names, ["side", "faults", "nearest_index", "nearest_distance", "spacing", "outlier"]);
    assert_eq!((farthest.is_overlay, &farthest.appearance.colour_by), (true, &ColourBy::Uniform([255, 84, 160])));
    let look = &aligned.appearance;
    assert_eq!((look.colour_by.name(), look.range), ("reference_distance", Some([0.0, 5.25])));
    assert_eq!(look.filter, Some(Filter::Within([0.0, 9.0])));

    let (scan, moved) = (scene.findings.of(after.id()), scene.findings.of(aligned.id()));
    assert_eq!((scan.outliers.as_ref().unwrap().result.count, scan.audit.as_ref().unwrap().result), (12, 3202));
    assert_eq!((moved.normals.as_ref().unwrap().result, moved.clusters.as_ref().unwrap().result.largest), (188, 188));
    assert_eq!(moved.compared.as_ref().unwrap().result.gaps.hausdorff, 3.465243694605221);
    assert_eq!(moved.aligned.as_ref().unwrap().reference, before.id());
    assert_eq!(scene.assignment.as_ref().map(|links| (links.to, links.assigned)), Some((before.id(), 200)));

    let Region { clip, slice, choice, rulers, .. } = &scene.region;
    assert_eq!((clip.unwrap().min[1], slice.unwrap().thickness, rulers[0].length()), (4999990.657444989, 0.5, 5.0));
    assert_eq!(choice.as_ref().map(|choice| (choice.count, choice.rows().is_some())), Some((94, true)));
    assert_eq!((scene.camera.target[0], scene.camera.orthographic), (499999.80268492096, true));
    assert_eq!(scene.selection.as_ref().map(|it| (it.layer, it.row, it.neighbours.len())), Some((aligned.id(), 7, 5)));
    assert_eq!((scene.pair.as_ref().unwrap().row, workspace.dials(after).reference), (9, Some(before.id())));

    perform(&mut workspace, [Action::ShowEmbedding(karate.id(), false)]);
    assert_ne!(workspace.scene.layers[0].positions(), karate.positions(), "its layout was kept beside its embedding");
}
