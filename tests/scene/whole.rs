//! A job that uses every tool, through undo and through a scene file, and a scene of each version
//! ever released.

use std::path::{Path, PathBuf};

use nearwalk::data::Dataset;
use nearwalk::io::DecimalMark;
use nearwalk::samples::Sample;
use nearwalk::scene::ToolChange;
use nearwalk::scene::region::{Axis, Clip, Combine, Filter, Outline, Region, Ruler, Slice};
use nearwalk::scene::{Action, Appearance, ColourBy, Layer, LayerId, Projection, Space, Workspace};
use nearwalk::scene::{Cut, RegionChange};
use nearwalk::tools::{Params, align, audit, cluster, compare, normals, outliers};
use nearwalk::with_rows;
use serde_json::json;

use super::file::{everything, open, save};
use super::history::contents;
use crate::support::figure;
use crate::support::points::{dump, surveys};
use crate::support::{Files, opened, perform};

fn active(workspace: &Workspace) -> LayerId {
    workspace.active_layer().unwrap().id()
}

type Edit = fn(&Workspace) -> Action;

/// A surveyor's edits, each with the start of its name.
const JOB: [(Edit, &str); 12] = [
    (
        |work| Action::Tool(ToolChange::Run(&outliers::TOOL, active(work))),
        "computing ",
    ),
    (
        |work| Action::Tool(ToolChange::RemoveMarked(&outliers::TOOL, active(work))),
        "making ",
    ),
    (
        |work| Action::Tool(ToolChange::Run(&align::TOOL, active(work))),
        "making ",
    ),
    (
        |work| Action::Tool(ToolChange::Run(&normals::TOOL, active(work))),
        "computing nx",
    ),
    (
        |work| Action::Tool(ToolChange::Run(&cluster::TOOL, active(work))),
        "computing cluster",
    ),
    (
        |work| Action::Tool(ToolChange::Run(&compare::TOOL, active(work))),
        "computing ",
    ),
    (filter, "changing the look"),
    (
        |work| Action::Region(RegionChange::SetClip(work.scene.bounds().map(Clip::from))),
        "clipping",
    ),
    (choose_left_half, "selecting points"),
    (
        |_| Action::Region(RegionChange::Cut(Cut::Extract)),
        "making ",
    ),
    (
        |work| {
            Action::Region(RegionChange::SetSlice(
                work.scene
                    .region
                    .clip
                    .map(|all| Slice::across(Axis::X, all)),
            ))
        },
        "slicing",
    ),
    (
        |_| {
            Action::Region(RegionChange::Measure(Ruler {
                from: [0.1, 0.2, 0.3],
                to: [3.1, 4.2, 0.3],
            }))
        },
        "measuring",
    ),
];

fn filter(workspace: &Workspace) -> Action {
    let look = workspace.active_layer().unwrap().appearance.clone();
    Action::SetAppearance(
        active(workspace),
        Appearance {
            filter: Some(Filter::Within([0.0, 9.0])),
            ..look
        },
    )
}

fn choose_left_half(workspace: &Workspace) -> Action {
    let corners = vec![[0.0, 0.0], [50.0, 0.0], [50.0, 100.0], [0.0, 100.0]];
    let outline = Outline {
        camera: workspace.scene.camera,
        size: [100.0; 2],
        corners,
    };
    Action::Region(RegionChange::Select(Combine::Replace, Some(outline)))
}

fn all_of(workspace: &Workspace) -> impl PartialEq + use<> {
    let scene = &workspace.scene;
    let chosen = scene
        .region
        .selection
        .as_ref()
        .map(|choice| choice.rows().is_some());
    // NaN marks a missing value, and equals nothing but its own text.
    (
        format!("{:?}", contents(workspace)),
        Vec::from_iter(scene.layers.iter().map(|layer| layer.results.clone())),
        scene.region.clone(),
        chosen,
    )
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
        assert!(
            workspace.history.to_undo().unwrap().starts_with(name),
            "{:?}",
            workspace.history.to_undo()
        );
        states.push(all_of(&workspace));
    }
    for state in states.iter().rev().skip(1) {
        perform(&mut workspace, [Action::Undo]);
        assert!(
            all_of(&workspace) == *state,
            "{:?} was not undone",
            workspace.history.to_redo()
        );
    }
    for state in &states[1..] {
        perform(&mut workspace, [Action::Redo]);
        assert!(
            all_of(&workspace) == *state,
            "{:?} was not redone",
            workspace.history.to_undo()
        );
    }
    save(&mut workspace, &files.path("job.nearwalk"));
    let again = open(&files.path("job.nearwalk"));
    assert!(
        all_of(&again) == all_of(&workspace)
            && again.controllers.tools.setups == workspace.controllers.tools.setups
    );
    assert_eq!(
        (again.has_unsaved_work(), again.history.to_undo()),
        (false, None)
    );
}

#[test]
fn an_audit_lists_its_mismatches_again_after_a_redo_or_an_opening() {
    let files = Files::new();
    let [points, edges] = dump(&files);
    let (mut workspace, id) = opened(points);
    let mut params = Params::default();
    params.set(&audit::K, Some(4));
    let changes = [
        ToolChange::SetParams(&audit::TOOL, id, params),
        ToolChange::ChooseEdges(&audit::TOOL, id, Some(edges)),
    ];
    perform(&mut workspace, changes.map(Action::Tool));
    let listed = |workspace: &Workspace| {
        workspace
            .controllers
            .tools
            .inspection
            .as_ref()
            .map(|open| open.listed().len())
    };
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
    let clicks = [(scan, 1), (reference, 2), (scan, 3), (reference, 4)]
        .map(|(layer, row)| Action::Select(layer, row));
    perform(
        &mut workspace,
        [Action::Tool(ToolChange::PickPairs(scan))]
            .into_iter()
            .chain(clicks)
            .chain([Action::Undo]),
    );
    assert_eq!(workspace.controllers.tools.picking().unwrap().rows, [1, 2]);
    assert_eq!(workspace.history.to_undo(), Some("opening it's after.csv"));
}

/// The file is never made again: it stands for the scenes that users have.
#[test]
fn a_scene_of_version_1_opens() {
    let mut workspace =
        open(&Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/scenes/version-1.nearwalk"));
    assert!(workspace.notices.shown().is_empty() && workspace.document.missing().is_none());
    let scene = workspace.scene.clone();
    let [karate, memory, rows, before, after, _, aligned, _, farthest] = &scene.layers[..] else {
        panic!("9 layers")
    };
    assert_eq!(
        memory.dataset,
        Dataset {
            feature_names: None,
            ..everything()
        }
    );
    assert_eq!(karate.source.sample, Some(Sample::Karate));
    assert_eq!(
        (
            karate.dataset.features.as_ref().unwrap().dim(),
            karate.spaces.active
        ),
        (4, Space::Both)
    );
    assert_eq!(
        (rows.positions().unwrap().dim(), rows.placement.projection),
        (3, Some(Projection::Pca))
    );
    assert_eq!(
        before.source.file().unwrap().options.decimal,
        Some(DecimalMark::Comma)
    );
    assert!(
        (0..500).all(|row| before.graph.as_ref().unwrap().neighbours(row).len() >= 3)
            && !before.visible
    );
    let names = Vec::from_iter(
        after
            .dataset
            .attributes
            .iter()
            .map(|attribute| &attribute.name),
    );
    assert_eq!(
        names,
        [
            "side",
            "faults",
            "nearest_index",
            "nearest_distance",
            "spacing",
            "outlier"
        ]
    );
    assert_eq!(
        (farthest.is_overlay, &farthest.appearance.colour_by),
        (true, &ColourBy::Uniform([255, 84, 160]))
    );
    let look = &aligned.appearance;
    assert_eq!(
        (look.colour_by.name(), look.range),
        ("reference_distance", Some([0.0, 5.25]))
    );
    assert_eq!(look.filter, Some(Filter::Within([0.0, 9.0])));

    assert_eq!(
        (
            figure(after, &outliers::TOOL, "outliers"),
            figure(after, &audit::TOOL, "faults")
        ),
        (12.0, 3202.0)
    );
    assert_eq!(
        figure(after, &outliers::TOOL, "threshold"),
        2.507521647133945 + 2.0 * 0.4981106272470782
    );
    assert_eq!(
        (
            figure(aligned, &normals::TOOL, "normals"),
            figure(aligned, &cluster::TOOL, "largest")
        ),
        (188.0, 188.0)
    );
    assert_eq!(
        figure(aligned, &compare::TOOL, "hausdorff"),
        3.465243694605221
    );
    assert!((figure(aligned, &align::TOOL, "degrees") - 1.3454).abs() < 1e-3);
    assert_eq!(
        aligned.result(&align::TOOL).unwrap().request.reference,
        Some(before.id())
    );
    let params = |layer, tool| json!(workspace.controllers.tools.params(layer, tool).0);
    assert_eq!(
        params(aligned, &cluster::TOOL),
        json!({ "radius": 3.5, "min_size": 10 })
    );
    let compared = aligned.result(&compare::TOOL).unwrap();
    assert_eq!(compared.request.params.value("to"), "vertices");
    assert_eq!(
        params(after, &compare::TOOL),
        json!({
            "signed": false, "to": "surface", "k": 16, "normal_radius": null, "cylinder_radius": null,
            "max_distance": null, "registration_error": 0.0, "tolerance": 1.85,
        })
    );
    assert_eq!(
        after.result(&audit::TOOL).unwrap().request.edges.as_deref(),
        Some(Path::new("/survey/edges.txt"))
    );
    assert_eq!(
        after.role_colouring(audit::MISMATCHES),
        Some(ColourBy::Attribute("faults".to_owned()))
    );
    assert_eq!(
        scene
            .assignment
            .as_ref()
            .map(|links| (links.to, links.assigned)),
        Some((before.id(), 200))
    );

    let Region {
        clip,
        slice,
        selection: choice,
        rulers,
        ..
    } = &scene.region;
    assert_eq!(
        (
            clip.unwrap().min[1],
            slice.unwrap().thickness,
            rulers[0].length()
        ),
        (4999990.657444989, 0.5, 5.0)
    );
    assert_eq!(
        choice
            .as_ref()
            .map(|choice| (choice.count, choice.rows().is_some())),
        Some((94, true))
    );
    assert_eq!(
        (scene.camera.target[0], scene.camera.orthographic),
        (499999.80268492096, true)
    );
    assert_eq!(
        scene
            .selection
            .as_ref()
            .map(|it| (it.layer, it.row, it.neighbours.len())),
        Some((aligned.id(), 7, 5))
    );
    assert_eq!(
        (
            scene.pair.as_ref().unwrap().row,
            workspace.controllers.tools.setup(after.id()).reference
        ),
        (9, Some(before.id()))
    );

    perform(&mut workspace, [Action::ShowEmbedding(karate.id(), false)]);
    assert_ne!(
        workspace.scene.layers[0].positions(),
        karate.positions(),
        "its layout was kept beside its embedding"
    );
}

/// Each source is one that is now read differently. The scene has it twice: as a reference to the
/// file, and stored whole as it was read then.
#[test]
fn a_scene_of_version_1_reads_its_sources_as_it_did() {
    let fixture = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("tests/scenes/changed-readings/version-1.nearwalk");
    let assert_whole = |workspace: &Workspace| {
        assert_eq!(
            workspace
                .document
                .missing()
                .map(|missing| (&missing.layer, &missing.cause)),
            None
        );
        assert_eq!(
            (workspace.notices.shown(), workspace.scene.layers.len()),
            (&[][..], 76)
        );
        // NaN equals nothing but its own text. Columns of features had no names, and a stored
        // matrix does not know whether it was rounded.
        let text = |layer: &Layer| {
            let mut dataset = Dataset {
                feature_names: None,
                ..layer.dataset.clone()
            };
            let values = [dataset.positions.take(), dataset.features.take()]
                .map(|matrix| Some(with_rows!(&*matrix?, rows => format!("{:?}", rows.values()))));
            format!("{values:?} {dataset:?}")
        };
        for [read, stored] in workspace.scene.layers.as_chunks().0 {
            assert!(read.source.file().is_some() && stored.source.file().is_none());
            assert_eq!(text(read), text(stored), "{}", read.name);
        }
    };
    let mut workspace = open(&fixture);
    assert_whole(&workspace);

    let files = Files::new();
    save(&mut workspace, &files.path("again.nearwalk"));
    assert_whole(&open(&files.path("again.nearwalk")));
}
