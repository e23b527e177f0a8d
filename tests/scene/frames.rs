//! Layers in different coordinate systems.

use std::path::PathBuf;

use nearwalk::data::{Dataset, Progress};
use nearwalk::geo;
use nearwalk::io::{self, Output, ReadOptions, Subject};
use nearwalk::scene::{Action, ToolChange, Workspace};
use nearwalk::tools::compare;

use super::file::{open, save};
use crate::geo::{cloud, distance};
use crate::support::{Files, empty, errors, figure, perform};

fn survey(crs: &str) -> Dataset {
    let point = |row: u32| {
        [
            7e5 + f64::from(row % 10),
            54e5 + f64::from(row / 10),
            f64::from(row % 7),
        ]
    };
    cloud(crs, &Vec::from_iter((0..100).map(point)))
}

fn survey_in(crs: &str) -> Dataset {
    geo::reproject(&survey("EPSG:32632+5703"), &crs.parse().unwrap()).unwrap()
}

fn write(files: &Files, name: &str, cloud: &Dataset) -> PathBuf {
    let path = files.path(name);
    let output = Output::new(&path, Subject::Dataset, []).unwrap();
    io::write_dataset(&output, cloud, &Progress::default()).unwrap();
    path
}

fn opened_in_turn(paths: impl IntoIterator<Item = PathBuf>) -> Workspace {
    let mut workspace = empty();
    for path in paths {
        perform(&mut workspace, [Action::Open(path)]);
    }
    workspace
}

#[track_caller]
fn assert_together(workspace: &Workspace, count: usize) {
    let layers = &workspace.scene.layers;
    assert_eq!((layers.len(), errors(workspace)), (count, vec![]));
    assert_eq!(workspace.scene.partners(&layers[0]).count(), count - 1);
    for layer in layers {
        assert!(distance(layer.position(97).unwrap(), layers[0].position(97).unwrap()) < 1e-6);
    }
    assert_eq!(workspace.scene.unit(), Some(geo::LengthUnit::METRE));
}

#[test]
fn layers_share_a_frame_that_is_saved_and_exports_keep_their_own() {
    let files = Files::new();
    let paths = ["4326", "32632+6360", "32633"].map(|code| {
        write(
            &files,
            &format!("{code}.ply"),
            &survey_in(&format!("EPSG:{code}")),
        )
    });
    let mut at_once = empty();
    perform(&mut at_once, paths.clone().map(Action::Open));
    assert_together(&at_once, 3);

    let mut workspace = opened_in_turn(paths);
    let id = workspace.active_layer().unwrap().id();
    perform(
        &mut workspace,
        [Action::Tool(ToolChange::Run(&compare::TOOL, id))],
    );
    assert!(figure(workspace.active_layer().unwrap(), &compare::TOOL, "max") < 1e-6);
    assert_eq!(
        workspace.active_layer().unwrap().colour_unit(),
        Some(geo::LengthUnit::METRE)
    );
    save(&mut workspace, &files.path("all.nearwalk"));
    let mut again = open(&files.path("all.nearwalk"));
    assert_together(&again, 3);

    let path = files.path("out.ply");
    perform(&mut again, [Action::Export(Subject::Dataset, path.clone())]);
    let exported = io::read(&path, &ReadOptions::default(), &Progress::default()).unwrap();
    assert_eq!(exported.positions, survey_in("EPSG:32633").positions);
}

#[test]
fn a_layer_with_no_system_follows_the_one_around_it_in_either_order() {
    let files = Files::new();
    let mut feet = survey_in("EPSG:32632+6360");
    let named = write(&files, "feet.ply", &feet);
    feet.provenance.set_crs(None);
    let bare = write(&files, "bare.ply", &feet);
    for paths in [[named.clone(), bare.clone()], [bare, named]] {
        assert_together(&opened_in_turn(paths), 2);
    }
}

#[test]
fn a_layer_on_another_datum_stays_apart() {
    let files = Files::new();
    let paths = ["26910", "26710"].map(|code| {
        write(
            &files,
            &format!("{code}.ply"),
            &survey(&format!("EPSG:{code}")),
        )
    });
    let workspace = opened_in_turn(paths);
    assert_eq!(
        workspace.scene.partners(&workspace.scene.layers[1]).count(),
        0
    );
    assert!(
        workspace
            .notices
            .shown()
            .iter()
            .any(|notice| notice.text.contains("datum"))
    );
}
