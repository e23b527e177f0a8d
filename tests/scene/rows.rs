//! The table, filters, labels, and what a derived layer keeps.

use std::sync::Arc;

use nearwalk::compute::search::Metric;
use nearwalk::data::{Attribute, Dataset, Matrix};
use nearwalk::io::Subject;
use nearwalk::scene::region::{Combine, Filter};
use nearwalk::scene::table::{Lines, Sort, TableChange, TableSettings};
use nearwalk::scene::{
    Action, Appearance, ColourBy, Cut, Layer, RegionChange, Relabel, Setting, Space, Workspace,
};

use super::file::{open, save};
use crate::support::{Files, empty, errors, opened, perform, selected};

fn layer(workspace: &Workspace) -> &Layer {
    workspace.active_layer().unwrap()
}

fn with_dataset(dataset: Dataset) -> Workspace {
    let mut workspace = empty();
    perform(
        &mut workspace,
        [Action::OpenDataset("made".into(), dataset)],
    );
    workspace
}

fn restyle(workspace: &mut Workspace, change: impl FnOnce(&mut Appearance, &Dataset)) {
    let layer = layer(workspace);
    let mut look = layer.appearance.clone();
    change(&mut look, &layer.dataset);
    let action = Action::SetAppearance(layer.id(), look);
    perform(workspace, [action]);
}

fn show(workspace: &mut Workspace, lines: Lines, sort: Option<(&str, bool)>) {
    let sort = sort.map(|(column, descends)| Sort {
        column: column.to_owned(),
        descends,
    });
    let settings = TableSettings {
        lines,
        sort,
        ..TableSettings::default()
    };
    perform(workspace, [Action::Table(TableChange::Show(settings))]);
}

fn cells(workspace: &Workspace, column: &str) -> Vec<String> {
    let listing = workspace.controllers.table.listing().unwrap();
    let column = listing.sheet.column(column).unwrap();
    Vec::from_iter((0..listing.len()).map(|place| column.text(listing.line(place))))
}

fn select(rows: &[u32]) -> Action {
    let rows = rows.iter().copied().collect();
    Action::Region(RegionChange::SelectRows(Combine::Replace, rows))
}

fn label(workspace: &mut Workspace, column: &str, value: &str) {
    let edit = Relabel {
        layer: layer(workspace).id(),
        row: None,
        column: column.to_owned(),
        value: value.to_owned(),
    };
    perform(workspace, [Action::Relabel(edit)]);
}

fn texts(workspace: &Workspace, column: &str) -> Vec<String> {
    let values = &layer(workspace).dataset.attribute(column).unwrap().values;
    Vec::from_iter((0..values.len()).map(|row| values.text(row)))
}

/// Five points on a line.
fn trees() -> Dataset {
    let words = |words: [&str; 5]| words.map(str::to_owned).to_vec();
    let points = Vec::from_iter((0..15).map(|place| f64::from(place / 3)));
    Dataset {
        attributes: vec![
            Attribute::new("girth", vec![2.5, f64::NAN, -1.0, 2.5, 0.0]),
            Attribute::new(
                "time",
                Vec::from_iter([3, 1, 4, 0, 2].map(|it| (1_i64 << 60) + it)),
            ),
            Attribute::new(
                "kind",
                words(["sycamore b", "", "Sycamore a", "=1+1", "elm, old"]),
            ),
            Attribute::new("tag", words(["10", "9", "-3", "", "100"])),
            Attribute::new("classification", vec![2_u8; 5]),
        ],
        ..Dataset::cloud(Matrix::new(points, 3))
    }
}

#[test]
fn every_kind_of_column_sorts_both_ways_with_missing_values_last() {
    let mut workspace = with_dataset(trees());
    for (column, rising, falling) in [
        ("girth", "24031", "03421"),
        ("time", "31402", "20413"),
        ("kind", "34201", "02431"),
        ("tag", "21043", "40123"),
        ("x", "01234", "43210"),
    ] {
        for (descends, order) in [(false, rising), (true, falling)] {
            show(&mut workspace, Lines::Rows, Some((column, descends)));
            assert_eq!(cells(&workspace, "row").concat(), order, "{column}");
        }
    }
}

#[test]
fn each_row_knows_its_place_in_any_order_unless_it_is_filtered_out() {
    let mut workspace = with_dataset(fans());
    let len = layer(&workspace).dataset.len() as u32;
    perform(&mut workspace, [select(&[1, 2])]);
    for (lines, descends, only_selected) in [
        (Lines::Rows, None, false),
        (Lines::Rows, Some(true), false),
        (Lines::Rows, Some(true), true),
        (Lines::Duplicates, None, false),
    ] {
        let column = "row".to_owned();
        let settings = TableSettings {
            lines,
            sort: descends.map(|descends| Sort { column, descends }),
            only_selected,
            limit: Some(f64::MAX),
        };
        perform(&mut workspace, [Action::Table(TableChange::Show(settings))]);
        let listing = workspace.controllers.table.listing().unwrap();
        assert!(!listing.is_empty());
        for row in 0..=len {
            let is_about_row = |&place: &usize| listing.rows_at(place).any(|own| own == row);
            assert_eq!(listing.place_of(row), (0..listing.len()).find(is_about_row));
        }
    }
}

#[test]
fn an_export_has_the_tables_lines_in_their_order_and_text_stays_text() {
    let files = Files::new();
    let mut workspace = with_dataset(trees());
    restyle(&mut workspace, |look, _| {
        look.conditions.push("x >= 2".into())
    });
    show(&mut workspace, Lines::Rows, Some(("girth", false)));
    let path = files.path("rows.csv");
    perform(
        &mut workspace,
        [Action::Table(TableChange::Export(path.clone()))],
    );
    let expected = "row,x,y,z,girth,time,kind,tag,classification\n\
        2,2,2,2,-1,1152921504606846980,Sycamore a,-3,2\n\
        4,4,4,4,0,1152921504606846978,\"elm, old\",100,2\n\
        3,3,3,3,2.5,1152921504606846976,\"'=1+1\",,2\n";
    assert_eq!(std::fs::read_to_string(path).unwrap(), expected);
}

#[test]
fn conditions_combine_outlast_the_colours_and_reach_the_edges() {
    let files = Files::new();
    let (mut workspace, _) = opened(files.friends());
    show(&mut workspace, Lines::Rows, None);
    restyle(&mut workspace, |look, _| {
        look.filter = Some(Filter::Within([2.0, 3.0]))
    });
    assert_eq!(cells(&workspace, "name"), ["ada", "bob", "cleo", "dirk"]);
    restyle(&mut workspace, |look, dataset| {
        look.set_colour_by(ColourBy::PLAIN, dataset)
    });
    assert_eq!(
        layer(&workspace).appearance.conditions,
        ["2 <= degree <= 3"]
    );
    for condition in ["not name contains 'O'", "gone > 1"] {
        restyle(&mut workspace, |look, _| {
            look.conditions.push(condition.into())
        });
        assert_eq!(cells(&workspace, "name"), ["ada", "dirk"]);
    }
    show(&mut workspace, Lines::Edges, None);
    let edge = ["source", "target", "weight"].map(|column| cells(&workspace, column).concat());
    assert_eq!(edge, ["ada", "dirk", "2.5"]);

    let scene = files.path("friends.nearwalk");
    save(&mut workspace, &scene);
    assert_eq!(layer(&open(&scene)).passing_rows().unwrap().rows(), [0, 3]);
    perform(&mut workspace, [Action::Undo, Action::Undo]);
    assert_eq!(cells(&workspace, "source").len(), 4);
}

#[test]
fn a_node_table_labels_the_nodes_and_find_reads_all_text() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.write("edges.csv", "Source,Target\n16895,7\n7,12\n"));
    let nodes = "Id,Label,party\n16895,Barack Obama,Blue\n7,John McCain,Red\n12,,Red\n";
    perform(
        &mut workspace,
        [Action::AddAttributes(id, files.write("nodes.csv", nodes))],
    );
    assert_eq!(layer(&workspace).appearance.colour_by.name(), "party");
    for (text, label) in [
        ("obama", "Barack Obama"),
        ("12", "12"),
        ("blu", "Barack Obama"),
    ] {
        perform(&mut workspace, [Action::Find(text.into())]);
        assert_eq!(layer(&workspace).label_of(selected(&workspace).0), label);
    }
}

#[test]
fn labels_go_to_the_selected_rows_and_are_undone_and_saved() {
    let files = Files::new();
    let mut workspace = with_dataset(trees());
    restyle(&mut workspace, |look, _| {
        look.conditions = vec!["classification == ground".into(), "x > 2".into()]
    });
    let all_in_sight = Action::Region(RegionChange::Select(Combine::Replace, None));
    perform(&mut workspace, [all_in_sight]);
    label(&mut workspace, "classification", "high vegetation");
    label(&mut workspace, "note", "fell");
    assert_eq!(texts(&workspace, "classification").concat(), "22255");
    assert_eq!(texts(&workspace, "note"), ["", "", "", "fell", "fell"]);
    for unfit in ["256", "oak", ""] {
        label(&mut workspace, "classification", unfit);
        assert!(errors(&workspace)[0].contains("cannot hold"), "{unfit}");
    }

    // No row meets the conditions now, and still the selection comes back.
    let scene = files.path("trees.nearwalk");
    save(&mut workspace, &scene);
    let again = open(&scene);
    assert_eq!(texts(&again, "note")[3], "fell");
    let rows = again.scene.region.selected_in(layer(&again).id());
    assert_eq!(rows.unwrap().rows(), [3, 4]);

    assert_eq!(workspace.history.to_undo(), Some("editing note"));
    perform(&mut workspace, [Action::Undo, Action::Undo]);
    assert_eq!(texts(&workspace, "classification").concat(), "22222");
    assert!(layer(&workspace).dataset.attribute("note").is_none());
}

#[test]
fn derived_layers_keep_the_first_sources_row_numbers() {
    let mut workspace = with_dataset(trees());
    for rows in [&[1, 3, 4][..], &[1, 2]] {
        perform(
            &mut workspace,
            [select(rows), Action::Region(RegionChange::Cut(Cut::Crop))],
        );
    }
    show(&mut workspace, Lines::Rows, None);
    assert_eq!(cells(&workspace, "row"), ["3", "4"]);
    perform(&mut workspace, [Action::Find("4".into())]);
    assert_eq!(selected(&workspace).0, 1);
}

/// Two fans of 12 rays, each ray longer than the last. Only cosine sees that rows 24 and 2 are alike.
fn fans() -> Dataset {
    let ray = |angle: f64, length: f64| [angle.cos() * length, angle.sin() * length, 0.0, 0.0];
    let angle = |row: u32| f64::from(row / 12) * 1.5 + f64::from(row % 12) * 0.02;
    let rays = (0..24).map(|row| ray(angle(row), 1.0 + f64::from(row % 12)));
    let rays = Vec::from_iter(rays.chain([ray(angle(2), 40.0)]).flatten());
    let class = |row: u32| i32::from((12..24).contains(&row) != (row == 7));
    Dataset {
        features: Some(Arc::new(Matrix::new(rays, 4))),
        attributes: vec![Attribute::new("label", Vec::from_iter((0..25).map(class)))],
        ..Dataset::default()
    }
}

#[test]
fn duplicates_doubts_and_graphs_go_by_the_features_metric() {
    let mut workspace = with_dataset(fans());
    let id = layer(&workspace).id();
    let is_joined = |workspace: &Workspace| {
        let graph = layer(workspace).graph.as_ref().unwrap();
        graph.neighbours(24).contains(&2)
    };
    perform(
        &mut workspace,
        [Action::Set(Setting::GraphK(1)), Action::BuildGraph(id)],
    );
    assert!(!is_joined(&workspace));
    perform(
        &mut workspace,
        [Action::Set(Setting::FeatureMetric(Metric::Cosine))],
    );
    assert!(is_joined(&workspace));

    let close = TableSettings {
        lines: Lines::Duplicates,
        limit: Some(1e-6),
        ..TableSettings::default()
    };
    perform(&mut workspace, [Action::Table(TableChange::Show(close))]);
    assert_eq!(
        [cells(&workspace, "row"), cells(&workspace, "other_row")],
        [["2"], ["24"]]
    );

    show(&mut workspace, Lines::Doubts, None);
    let doubt = ["row", "label", "suggested", "votes"].map(|name| cells(&workspace, name));
    assert_eq!(doubt, [["7"], ["1"], ["0"], ["10"]]);
    perform(&mut workspace, [Action::Select(id, 7)]);
    label(&mut workspace, "label", "0");
    assert!(cells(&workspace, "row").is_empty());
}

#[test]
fn an_exported_projection_opens_where_it_was_and_is_searched_by_its_features() {
    let files = Files::new();
    let mut workspace = with_dataset(fans());
    let id = layer(&workspace).id();
    let path = files.path("map.npz");
    let export = Action::Export(Subject::Dataset, path.clone());
    perform(&mut workspace, [Action::Select(id, 3), export]);
    let (mut again, id) = opened(path);
    perform(&mut again, [Action::Select(id, 3)]);
    assert_eq!(layer(&again).spaces.active, Space::Features);
    assert_eq!(layer(&again).dataset.searched().unwrap().dim(), 4);
    assert_eq!(layer(&again).positions(), layer(&workspace).positions());
    assert_eq!(selected(&again), selected(&workspace));
}
