//! Tiles, merged layers, sections, core points and declared systems.

use std::fs;
use std::path::PathBuf;

use nearwalk::geo::LengthUnit;
use nearwalk::scene::region::SectionLine;
use nearwalk::scene::{Action, RegionChange, Repeatable, ToolChange, Up, Workspace};
use nearwalk::tools::{Params, compare, crop};
use serde_json::{Value, json};

use super::file::{open, save};
use crate::support::{Files, SIDE, empty, errors, figure, opened, perform};

const GRID: usize = (SIDE * SIDE) as usize;

fn tiles(files: &Files) -> [PathBuf; 3] {
    fs::create_dir(files.path("site")).unwrap();
    [0, 1, 2].map(|east| files.grid(&format!("site/{east}.ply"), [f64::from(east * SIDE), 0.0]))
}

fn layers(workspace: &Workspace) -> Vec<(&str, usize)> {
    assert_eq!(errors(workspace), [""; 0]);
    let visible = workspace.scene.visible_layers();
    visible
        .map(|layer| (&*layer.name, layer.dataset.len()))
        .collect()
}

fn params(values: Value) -> Params {
    Params(values.as_object().unwrap().clone())
}

#[test]
fn tiles_open_as_one_layer_that_can_be_taken_apart_and_merged() {
    let files = Files::new();
    let mut workspace = empty();
    workspace.start(tiles(&files).map(Action::Open).into());
    perform(&mut workspace, []);
    assert_eq!(layers(&workspace), [("site", 3 * GRID)]);

    let id = workspace.active_layer().unwrap().id();
    perform(&mut workspace, [Action::OpenApart(id)]);
    assert_eq!(layers(&workspace).len(), 3);
    perform(&mut workspace, [Action::Merge]);
    assert_eq!(layers(&workspace)[0].1, 3 * GRID);
    let mut names = workspace
        .active_layer()
        .unwrap()
        .dataset
        .provenance
        .file_names();
    names.sort();
    assert_eq!(names, ["0.ply", "1.ply", "2.ply"]);
    perform(&mut workspace, [Action::Undo]);
    assert_eq!(
        (layers(&workspace).len(), workspace.scene.layers.len()),
        (3, 3)
    );
}

#[test]
fn a_scene_keeps_to_its_tiles_and_names_one_that_has_changed() {
    let files = Files::new();
    tiles(&files);
    let scene = files.path("site.nearwalk");
    save(&mut opened(files.path("site")).0, &scene);
    assert!(
        fs::metadata(&scene).unwrap().len() < 8000,
        "it refers to the tiles"
    );

    files.grid("site/00.ply", [-50.0, 0.0]);
    let again = open(&scene);
    assert_eq!(layers(&again), [("site", 3 * GRID)]);
    assert!(again.notices.shown()[0].text.contains("has gained scans"));

    let cause = || {
        open(&scene)
            .document
            .missing()
            .unwrap()
            .cause
            .clone()
            .unwrap()
    };
    files.grid("site/1.ply", [0.5, 0.0]);
    assert!(cause().starts_with("1.ply has other points"));
    fs::remove_file(files.path("site/2.ply")).unwrap();
    assert!(cause().contains("2.ply"));
}

#[test]
fn a_folder_is_cropped_and_its_command_copied() {
    let files = Files::new();
    tiles(&files);
    let (mut workspace, id) = opened(files.path("site"));
    let given = params(json!({ "box": [20, 0, 50, 0], "where": "file != '2.ply'" }));
    let changes = [
        ToolChange::SetParams(&crop::TOOL, id, given),
        ToolChange::Run(&crop::TOOL, id),
    ];
    perform(&mut workspace, changes.map(Action::Tool));
    assert_eq!(layers(&workspace), [("Crop of site", 22)]);
    let command =
        Repeatable::Tool(&crop::TOOL).command(&workspace, workspace.active_layer().unwrap());
    let words = shlex::split(&command.unwrap()).unwrap();
    assert_eq!(
        words[3..],
        [
            "--box",
            "20,0,50,0",
            "--where",
            "file != '2.ply'",
            "-o",
            "site-crop.ply"
        ]
    );
}

#[test]
fn a_section_follows_what_is_in_sight_and_is_saved_and_exported() {
    let files = Files::new();
    let second = files.grid("b.ply", [-2.0, 0.0]);
    let (mut workspace, id) = opened(files.grid("a.ply", [0.0; 2]));
    let line = SectionLine {
        corners: vec![[16.0, 3.0, 0.0], [23.0, 3.0, 0.0]],
        width: 0.5,
        up: Up::Z,
    };
    perform(
        &mut workspace,
        [
            Action::Open(second),
            Action::Region(RegionChange::SetSection(Some(line))),
        ],
    );
    let counts = |workspace: &Workspace| {
        let layers = workspace.scene.profiles.iter().flat_map(|it| &it.layers);
        Vec::from_iter(layers.map(|(_, profile)| profile.points.len()))
    };
    assert_eq!(counts(&workspace), [5, 3]);
    perform(&mut workspace, [Action::SetVisible(id, false)]);
    assert_eq!(counts(&workspace), [3]);
    let scan = workspace.active_layer().unwrap().id();
    perform(
        &mut workspace,
        [Action::Tool(ToolChange::Run(&compare::TOOL, scan))],
    );
    assert_eq!(counts(&workspace), [5, 3], "a hidden reference is cut too");
    perform(&mut workspace, [Action::Undo]);
    perform(
        &mut workspace,
        [Action::Undo, Action::ExportSection(files.path("cut.csv"))],
    );
    assert_eq!(
        fs::read_to_string(files.path("cut.csv"))
            .unwrap()
            .lines()
            .count(),
        9
    );
    save(&mut workspace, &files.path("cut.nearwalk"));
    assert_eq!(counts(&open(&files.path("cut.nearwalk"))), [5, 3]);
    perform(
        &mut workspace,
        [Action::Region(RegionChange::SetSection(None))],
    );
    assert!(workspace.scene.profiles.is_none());
}

#[test]
fn a_layer_of_core_points_gets_the_change_between_two_others() {
    let files = Files::new();
    let (mut workspace, reference) = opened(files.grid("before.ply", [0.0; 2]));
    let raised = fs::read_to_string(files.path("before.ply"))
        .unwrap()
        .replace(" 0 ", " 0.25 ");
    let mut add = |name: &str, text: &str| {
        perform(&mut workspace, [Action::Open(files.write(name, text))]);
        workspace.active_layer().unwrap().id()
    };
    let core = add("core.csv", "x,y,z\n5,5,0\n9,9,0\n");
    let scan = add("after.ply", &raised);
    let changes = [
        ToolChange::SetReference(scan, reference),
        ToolChange::SetParams(&compare::TOOL, scan, params(json!({ "signed": true }))),
        ToolChange::UseCore(&compare::TOOL, scan, core),
        ToolChange::Run(&compare::TOOL, core),
    ];
    perform(&mut workspace, changes.map(Action::Tool));
    save(&mut workspace, &files.path("core.nearwalk"));
    let mut again = open(&files.path("core.nearwalk"));
    perform(&mut again, [Action::Select(core, 1)]);
    let layer = again.active_layer().unwrap();
    assert_eq!(
        (layer.id(), figure(layer, &compare::TOOL, "mean")),
        (core, 0.25)
    );
    assert!(again.scene.cylinder.is_some());
    let command = Repeatable::Tool(&compare::TOOL)
        .command(&again, layer)
        .unwrap();
    let words = shlex::split(&command).unwrap();
    assert!(
        words[2].ends_with("after.ply") && words[4] == "--core",
        "{command}"
    );
}

#[test]
fn a_declared_system_changes_the_frame_and_can_be_undone() {
    let files = Files::new();
    let path = files.write("feet.csv", "x,y,z\n700000,5400000,0\n700001,5400000,3937\n");
    let (mut workspace, _) = opened(path.clone());
    let height = |workspace: &Workspace| {
        assert_eq!(layers(workspace).len(), 1);
        workspace.active_layer().unwrap().position(1).unwrap()[2].round()
    };
    for has_file in [true, false] {
        let id = workspace.active_layer().unwrap().id();
        perform(
            &mut workspace,
            [Action::SetSystem(id, Some("EPSG:32632+6360".to_owned()))],
        );
        assert_eq!(
            (height(&workspace), workspace.scene.unit()),
            (1200.0, Some(LengthUnit::METRE))
        );
        assert_eq!(
            workspace.active_layer().unwrap().source.file().is_some(),
            has_file
        );
        perform(&mut workspace, [Action::Undo]);
        assert_eq!((height(&workspace), workspace.scene.unit()), (3937.0, None));
        _ = fs::remove_file(&path);
    }
}
