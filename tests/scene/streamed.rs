//! Layers that do not fit in memory.

use std::collections::HashSet;
use std::path::PathBuf;

use nearwalk::compute::search::{Index, Queries};
use nearwalk::compute::{Device, Run};
use nearwalk::data::memory::Budget;
use nearwalk::data::{Dataset, Progress};
use nearwalk::io::{self, ReadOptions};
use nearwalk::scene::region::Clip;
use nearwalk::scene::{
    Action, ActionError, Camera, Layer, LayerId, RegionChange, Setting, Task, ToolChange,
    ViewChange, Workspace,
};
use nearwalk::tools::outliers;

use super::file::{open, save};
use crate::support::surveys::{
    CORNER, TILE, cut_short, ground, misplace, scan, write_cloud, write_tiles,
};
use crate::support::{Files, errors, perform, selected};

const TINY: Budget = Budget(200 << 10);
const ROWS: usize = 5 * 300 + 3;

fn tiles(files: &Files) -> PathBuf {
    write_tiles(&files.path("tiles"), &["laz", "las"], 1.0, 0);
    files.path("tiles")
}

fn whole(path: &std::path::Path) -> Dataset {
    io::read(path, &ReadOptions::default(), &Progress::default()).unwrap()
}

fn opening(path: PathBuf, budget: Budget) -> Workspace {
    let options = ReadOptions {
        memory: Some(budget),
        ..ReadOptions::default()
    };
    let mut workspace = Workspace::new(options, Device::Cpu, || {});
    workspace.apply(Action::Open(path));
    workspace
}

fn streamed(path: PathBuf) -> Workspace {
    let mut workspace = opening(path, TINY);
    perform(&mut workspace, []);
    workspace
}

/// With nothing read but its sample.
fn paused(path: PathBuf, budget: Budget) -> (Workspace, LayerId) {
    let mut workspace = opening(path, budget);
    run_until(&mut workspace, |it| it.active_layer().is_some());
    let id = layer(&workspace).id();
    perform(&mut workspace, [Action::Cancel(Task::Overview(id))]);
    (workspace, id)
}

fn run_until(workspace: &mut Workspace, done: impl Fn(&Workspace) -> bool) {
    while !done(workspace) {
        assert!(workspace.activities().next().is_some());
        std::thread::yield_now();
        workspace.update(0.0);
    }
}

fn look(workspace: &mut Workspace, camera: Camera) {
    workspace.apply(Action::View(ViewChange::Set(camera)));
    workspace.update(0.0);
    perform(workspace, []);
}

/// Of the points that are shown, as seen from above.
fn count_near(workspace: &Workspace, centre: [f64; 2], half: f64) -> usize {
    let layer = layer(workspace);
    let points = (0..layer.dataset.len() as u32).filter_map(|row| layer.position(row));
    let is_near = |it: &[f64; 3]| (0..2).all(|axis| (it[axis] - centre[axis]).abs() <= half);
    points.filter(is_near).count()
}

/// By their numbers in the survey.
fn listed(workspace: &Workspace) -> Vec<(u32, f64)> {
    let numbered = |&(place, distance)| (layer(workspace).row_number(place) as u32, distance);
    selected(workspace).1.iter().map(numbered).collect()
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
    let near = |workspace: &Workspace| count_near(workspace, [target[0], target[1]], 1.9);
    let before = near(&workspace);
    let camera = Camera {
        target,
        distance: 4.0,
        up: nearwalk::scene::Up::Z,
        ..workspace.scene.camera
    };
    look(&mut workspace, camera);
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
fn without_a_clip_the_region_is_as_wide_as_the_view() {
    let files = Files::new();
    let (mut workspace, id) = paused(tiles(&files), TINY);
    let mut camera = Camera {
        target: [CORNER[0] + TILE, CORNER[1] + TILE / 2.0, 0.0],
        up: nearwalk::scene::Up::Z,
        ..workspace.scene.camera
    };
    camera.distance = 3.1 / (camera.field_of_view / 2.0).tan();
    look(&mut workspace, camera);
    perform(&mut workspace, [Action::LoadRegion(id)]);
    let bounds = layer(&workspace).bounds().unwrap();
    assert_eq!(
        [bounds.min[0], bounds.max[0]],
        [7.0, 13.0].map(|it| CORNER[0] + it)
    );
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
        assert!(rows.iter().all(|row| !(600..900).contains(row)));
        let points = whole(&files.path("tiles/3.las")).positions.unwrap();
        let place = rows.partition_point(|&row| row < 900);
        let expected = points.position(rows[place] as usize - 900);
        assert_eq!(layer.position(place as u32), Some(expected));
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
    let (mut workspace, id) = paused(tiles(&files), TINY);
    let status = |workspace: &Workspace| workspace.controllers.streams.status(id).unwrap();
    assert!(status(&workspace).is_paused && status(&workspace).checked < 1.0);
    perform(&mut workspace, [Action::PauseReading(id, false)]);
    assert_eq!(status(&workspace).checked, 1.0);
}

#[test]
fn neighbours_are_marked_until_the_chunks_in_doubt_are_checked() {
    let files = Files::new();
    // Its points are in no order, so any chunk may hold a neighbour.
    let path = files.path("one.las");
    write_cloud(&path, &ground(6000, CORNER, TILE, 1));
    let whole = whole(&path);
    let index = Index::new(whole.searchable(whole.positions.clone().unwrap()));
    let (mut workspace, id) = paused(path, TINY);
    let row = layer(&workspace).row_number(3) as u32;
    let expected = index.knn(Queries::Rows(&[row]), 16, &Run::default());
    let expected = Vec::from_iter(expected.unwrap().value.of(0));
    let is_marked =
        |workspace: &Workspace| workspace.controllers.streams.lacks_exact_neighbours(id);

    workspace.apply(Action::Select(id, 3));
    run_until(&mut workspace, |it| it.is_running(&Task::Check(id)));
    perform(&mut workspace, [Action::Cancel(Task::Check(id))]);
    assert!(is_marked(&workspace) && !workspace.controllers.streams.awaits_rows(id));
    assert!(listed(&workspace).len() == 16 && listed(&workspace) != expected);

    let place = selected(&workspace).0;
    workspace.apply(Action::Select(id, place));
    run_until(&mut workspace, |it| !is_marked(it));
    assert_eq!(listed(&workspace), expected);
}

#[test]
fn a_radius_suits_the_survey_though_a_click_came_before_any_reading() {
    let files = Files::new();
    let path = tiles(&files);
    let radius = |workspace: &Workspace| layer(workspace).spaces.main.as_ref().unwrap().radius;
    let (mut workspace, id) = paused(path.clone(), TINY);
    perform(&mut workspace, [Action::Select(id, 0)]);
    let by_radius = Action::Set(Setting::ByRadius(true));
    perform(&mut workspace, [Action::PauseReading(id, false), by_radius]);
    let radius = [radius(&workspace), radius(&streamed(path.clone()))];
    assert_eq!(radius[0], radius[1]);

    let whole = whole(&path);
    let index = Index::new(whole.searchable(whole.positions.clone().unwrap()));
    let cap = workspace.settings.active_cap();
    let expected = index.radius(Queries::Rows(&[0]), radius[0], cap, &Run::default());
    let expected = Vec::from_iter(expected.unwrap().value.neighbours.of(0));
    assert_eq!(listed(&workspace), expected);
}

#[test]
fn skimming_shows_a_surface_where_the_chunks_all_start_on_one_side() {
    let files = Files::new();
    let (mut workspace, id) = paused(scan(&files, "las"), Budget(40 << 20));
    let squares = |workspace: &Workspace| {
        let layer = layer(workspace);
        let points = (0..layer.dataset.len() as u32).filter_map(|row| layer.position(row));
        HashSet::<_>::from_iter(points.map(|[x, y, _]| [x, y].map(|it| it as u32 / 250))).len()
    };
    assert_eq!(squares(&workspace), 4);
    workspace.apply(Action::PauseReading(id, false));
    run_until(&mut workspace, |it| {
        it.activities().any(|it| it.title == "Reading scan.las")
    });
    perform(&mut workspace, [Action::Cancel(Task::Overview(id))]);
    assert_eq!(squares(&workspace), 16);
}

#[test]
fn detail_comes_in_one_large_file_before_that_is_read_and_goes_with_the_view() {
    for extension in ["las", "ply"] {
        let files = Files::new();
        let (mut workspace, id) = paused(scan(&files, extension), Budget(40 << 20));
        let (wide, target) = (workspace.scene.camera, [300.0, 700.0, 0.0]);
        let near = |workspace: &Workspace| count_near(workspace, [300.0, 700.0], 5.0);
        let close = Camera {
            target,
            distance: 20.0,
            up: nearwalk::scene::Up::Z,
            ..wide
        };
        look(&mut workspace, close);
        assert_eq!(near(&workspace), 11 * 11);
        assert!(workspace.controllers.streams.status(id).unwrap().checked < 0.5);
        // It thins out with the distance, and has no edge in sight.
        let [nearer, further] =
            [60.0, 240.0].map(|east| count_near(&workspace, [300.0 + east, 700.0], 20.0));
        assert!(
            41 * 41 > nearer && nearer > further && further > 0,
            "{nearer}, {further}"
        );
        look(&mut workspace, wide);
        assert_eq!(near(&workspace), 0);
    }
}

#[test]
fn other_rows_come_filtered_and_a_pick_among_the_old_ones_finds_its_point() {
    let files = Files::new();
    let (mut workspace, id) = paused(tiles(&files), TINY);
    let mut appearance = layer(&workspace).appearance.clone();
    appearance.conditions.push("classification == 1".into());
    perform(&mut workspace, [Action::SetAppearance(id, appearance)]);
    let before = layer(&workspace).clone();
    let last = before.dataset.len() as u32 - 1;
    workspace.apply(Action::Select(id, last));
    run_until(&mut workspace, |it| !selected(it).1.is_empty());

    let (after, place) = (layer(&workspace), selected(&workspace).0);
    assert!(place != last && after.passing_rows().is_some());
    assert_eq!(
        after.row_drawn_as(last, before.position(last).unwrap()),
        Some(place)
    );
    assert_eq!(after.row_drawn_as(last, [0.0; 3]), None);
}
