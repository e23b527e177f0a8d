//! Layers that do not fit in memory.

use std::path::PathBuf;

use nearwalk::compute::search::{Index, Queries};
use nearwalk::compute::{Device, Run};
use nearwalk::data::memory::Budget;
use nearwalk::data::{Dataset, Progress};
use nearwalk::io::{self, ReadOptions};
use nearwalk::scene::region::Clip;
use nearwalk::scene::{
    Action, ActionError, Camera, Layer, RegionChange, Task, ToolChange, ViewChange, Workspace,
};
use nearwalk::tools::outliers;

use super::file::{open, save};
use crate::support::surveys::{CORNER, TILE, cut_short, misplace, write_tiles};
use crate::support::{Files, errors, perform, selected};

const ROWS: usize = 5 * 300 + 3;

fn tiles(files: &Files) -> PathBuf {
    write_tiles(&files.path("tiles"), &["laz", "las"], 1.0, 0);
    files.path("tiles")
}

fn whole(path: &std::path::Path) -> Dataset {
    io::read(path, &ReadOptions::default(), &Progress::default()).unwrap()
}

fn streamed(path: PathBuf) -> Workspace {
    let options = ReadOptions {
        memory: Some(Budget(200 << 10)),
        ..ReadOptions::default()
    };
    let mut workspace = Workspace::new(options, Device::Cpu, || {});
    perform(&mut workspace, [Action::Open(path)]);
    workspace
}

fn layer(workspace: &Workspace) -> &Layer {
    assert_eq!(errors(workspace), [""; 0]);
    workspace.active_layer().unwrap()
}

#[test]
fn a_click_gives_the_neighbours_and_the_row_numbers_of_the_whole() {
    let files = Files::new();
    let path = tiles(&files);
    misplace(&path.join("1.las"));
    let whole = whole(&path);
    let index = Index::new(whole.searchable(whole.positions.clone().unwrap()));
    let mut workspace = streamed(path);
    let id = layer(&workspace).id();
    assert_eq!(layer(&workspace).row_count(), ROWS);
    for turn in 0..20 {
        let shown = layer(&workspace).dataset.len();
        assert!(shown < ROWS / 2);
        let place = (turn * shown / 20) as u32;
        let row = layer(&workspace).row_number(place) as u32;
        perform(&mut workspace, [Action::Select(id, place)]);

        let (layer, (place, neighbours)) = (layer(&workspace), selected(&workspace));
        assert_eq!(layer.row_number(place), u64::from(row));
        let found = neighbours
            .iter()
            .map(|it| (layer.row_number(it.0) as u32, it.1));
        let expected = index
            .knn(Queries::Rows(&[row]), 16, &Run::default())
            .unwrap()
            .value;
        assert_eq!(Vec::from_iter(found), Vec::from_iter(expected.of(0)));
    }
}

#[test]
fn detail_follows_the_camera_and_is_no_edit() {
    let files = Files::new();
    let mut workspace = streamed(tiles(&files));
    let target = [CORNER[0] + TILE / 2.0, CORNER[1] + TILE / 2.0, 0.0];
    let near = |workspace: &Workspace| {
        let layer = layer(workspace);
        let points = (0..layer.dataset.len() as u32).filter_map(|row| layer.position(row));
        points
            .filter(|it| (0..2).all(|axis| (it[axis] - target[axis]).abs() < 2.0))
            .count()
    };
    let before = near(&workspace);
    let camera = Camera {
        target,
        distance: 4.0,
        up: nearwalk::scene::Up::Z,
        ..workspace.scene.camera
    };
    workspace.apply(Action::View(ViewChange::Set(camera)));
    workspace.update(0.0);
    perform(&mut workspace, []);
    assert!(
        near(&workspace) > before + 10,
        "{before} and {}",
        near(&workspace)
    );
    assert!(!workspace.has_unsaved_work());
    perform(&mut workspace, [Action::Undo]);
    assert!(workspace.scene.layers.is_empty());
}

#[test]
fn a_region_loads_as_an_ordinary_layer_and_tools_ask_for_one() {
    let files = Files::new();
    let path = tiles(&files);
    let points = whole(&path).positions.unwrap();
    let mut workspace = streamed(path);
    let id = layer(&workspace).id();
    let run = |id| Action::Tool(ToolChange::Run(&outliers::TOOL, id));
    assert_eq!(workspace.try_apply(run(id)), Err(ActionError::Streamed));

    let clip = Clip {
        min: [CORNER[0] + 7.0, CORNER[1] + 4.0, -1.0],
        max: [CORNER[0] + 14.0, CORNER[1] + 12.0, 99.0],
    };
    let set_clip = Action::Region(RegionChange::SetClip(Some(clip)));
    perform(&mut workspace, [set_clip, Action::LoadRegion(id)]);
    let region = layer(&workspace);
    let rows = (0..region.dataset.len() as u32).map(|row| region.row_number(row) as usize);
    let expected = (0..ROWS).filter(|&row| clip.contains(points.position(row)));
    assert_eq!(Vec::from_iter(rows), Vec::from_iter(expected));
    let region = region.id();
    perform(&mut workspace, [run(region)]);
    assert!(layer(&workspace).result(&outliers::TOOL).is_some());
}

#[test]
fn a_damaged_tile_is_a_named_gap_and_a_scene_refers_to_the_rest() {
    let files = Files::new();
    let path = tiles(&files);
    cut_short(&path.join("2.laz"));
    let mut workspace = streamed(path);
    let check = |workspace: &Workspace| {
        let layer = layer(workspace);
        let gaps = layer.survey().unwrap().gaps();
        assert!(gaps.len() == 1 && gaps[0].path.ends_with("2.laz") && gaps[0].bounds.is_some());
        // The later tiles keep their numbers.
        assert_eq!(layer.row_count(), ROWS);
        let rows = Vec::from_iter((0..layer.dataset.len() as u32).map(|it| layer.row_number(it)));
        assert!(rows.iter().all(|row| !(600..900).contains(row)) && rows.contains(&900));
        assert!(
            workspace
                .notices
                .shown()
                .iter()
                .any(|it| it.text.contains("2.laz"))
        );
    };
    check(&workspace);
    save(&mut workspace, &files.path("site.nearwalk"));
    check(&open(&files.path("site.nearwalk")));
}

#[test]
fn reading_can_be_cancelled_and_resumed() {
    let files = Files::new();
    let mut workspace = streamed(files.path("none"));
    workspace.apply(Action::Open(tiles(&files)));
    while workspace.active_layer().is_none() {
        assert!(workspace.activities().next().is_some());
        workspace.update(0.0);
    }
    let id = workspace.active_layer().unwrap().id();
    let status = |workspace: &Workspace| workspace.controllers.streams.status(id).unwrap();
    perform(&mut workspace, [Action::Cancel(Task::Overview(id))]);
    assert!(status(&workspace).is_paused && status(&workspace).checked < 1.0);
    perform(&mut workspace, [Action::PauseReading(id, false)]);
    assert_eq!(status(&workspace).checked, 1.0);
}
