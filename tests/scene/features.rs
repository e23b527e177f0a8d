//! Features in the explorer: projected, attached, searched and measured.

use nearwalk::compute::Run;
use nearwalk::compute::distance::Op;
use nearwalk::compute::search::{Index, Metric};
use nearwalk::samples::Sample;
use nearwalk::scene::roles::{DISTANCE, SIMILARITY};
use nearwalk::scene::{
    Action, ColourBy, ColourMap, LayerId, Projection, Repeatable, Setting, Space, Workspace,
};
use nearwalk::tools::{Cloud, Input, Params, Product, project};
use serde_json::{Value, json};

use crate::support::{CENTRE, Files, SIDE, errors, grid, opened, perform, selected};

const WORDS: &str = "4 4\ncat 3 4 0 0\nlion 6 8 0 0\ndog 3 4 1 0\ncar 0 0 0 2\n";

fn words() -> (Workspace, LayerId) {
    opened(Files::new().write("words.emb", WORDS))
}

fn column(workspace: &Workspace, name: &str) -> Option<Vec<f64>> {
    let values = &workspace.active_layer()?.dataset.attribute(name)?.values;
    Some((0..values.len()).map(|row| values.number(row)).collect())
}

fn rows_of(list: &[(u32, f64)]) -> Vec<u32> {
    list.iter().map(|entry| entry.0).collect()
}

#[test]
fn a_table_of_features_opens_flat_with_its_names_and_its_classes() {
    let table = "name,f0,f1,f2,f3,kind\np,.5,.5,.5,.5,low\nq,1.5,1.5,1.5,1.5,low\nr,4.5,4.5,4.5,4.5,high\ns,5.5,5.5,5.5,5.5,high\n";
    let (workspace, _) = opened(Files::new().write("table.csv", table));
    let layer = workspace.active_layer().unwrap();
    assert_eq!(layer.dataset.name_of(2), "r");
    assert_eq!(
        (layer.appearance.colour_by.name(), layer.appearance.map),
        ("kind", ColourMap::Categories)
    );
    for (row, x) in (0..).zip([-5.0, -3.0, 3.0, 5.0]) {
        let position = layer.position(row).unwrap();
        assert!(
            (position[0] - x).abs() < 1e-9 && position[1].abs() < 1e-9 && position[2] == 0.0,
            "{position:?}"
        );
    }
}

#[test]
fn the_digits_separate_under_umap() {
    let (mut workspace, _) = words();
    perform(&mut workspace, [Action::OpenSample(Sample::Digits)]);
    let (id, labels) = (
        workspace.active_layer().unwrap().id(),
        column(&workspace, "label").unwrap(),
    );
    let mut purity = |projection, dim| {
        perform(
            &mut workspace,
            [
                Action::Project(id, projection, dim),
                Action::Set(Setting::Space(Space::Positions)),
            ],
        );
        let is_pure = |row: &u32| {
            perform(&mut workspace, [Action::Select(id, *row)]);
            labels[selected(&workspace).1[0].0 as usize] == labels[*row as usize]
        };
        (0..100).filter(is_pure).count()
    };
    let (linear, laid_out) = (purity(Projection::Pca, 2), purity(Projection::Umap, 3));
    assert!(
        linear < 80 && laid_out >= 90,
        "of 100 nearest, {linear} and then {laid_out} share a class"
    );
}

#[test]
fn umap_takes_its_settings_as_the_tool_does_and_an_undo_takes_them_back() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.write("words.emb", WORDS));
    let set = |values: Value| Action::SetUmap(id, Params(values.as_object().unwrap().clone()));
    let shown = |workspace: &Workspace| {
        let layer = workspace.active_layer().unwrap();
        (
            layer.positions().unwrap().clone(),
            layer.placement.umap.clone(),
        )
    };
    perform(&mut workspace, [set(json!({ "epochs": 20 }))]);
    let first = shown(&workspace);
    perform(&mut workspace, [set(json!({ "k": 2, "metric": "l1" }))]);

    let layer = workspace.active_layer().unwrap();
    let params = layer.projection_params(&workspace.settings);
    let cloud = Cloud {
        dataset: &layer.dataset,
        index: &Index::new(layer.dataset.features.clone().unwrap()),
    };
    let outcome = (project::TOOL.run)(&Input::new(cloud, &params), &Run::default());
    let positions = layer.positions().unwrap().clone();
    assert_eq!(
        outcome.unwrap().value.product,
        Product::Positions(positions)
    );
    let command = Repeatable::Projection.command(&workspace, layer).unwrap();
    assert!(
        command.contains("-k 2") && command.contains("--metric l1 --epochs 20"),
        "{command}"
    );

    let second = shown(&workspace);
    perform(&mut workspace, [set(json!({ "min_dist": 3 }))]);
    assert!(errors(&workspace)[0].contains("from 0 to the spread"));
    assert!(shown(&workspace) == second && second != first);
    perform(&mut workspace, [Action::Undo]);
    assert!(shown(&workspace) == first);
}

#[test]
fn the_metric_decides_the_neighbours_and_the_colours() {
    let (mut workspace, id) = words();
    perform(
        &mut workspace,
        [
            Action::Select(id, 0),
            Action::Set(Setting::ColourByDistance(true)),
        ],
    );
    assert_eq!(selected(&workspace).1[..2], [(2, 1.0), (1, 5.0)]);
    assert_eq!(column(&workspace, DISTANCE).unwrap()[..3], [0.0, 5.0, 1.0]);
    assert_eq!(
        workspace
            .active_layer()
            .unwrap()
            .appearance
            .colour_by
            .name(),
        DISTANCE
    );
    perform(
        &mut workspace,
        [
            Action::Select(id, 1),
            Action::Set(Setting::FeatureMetric(Metric::L1)),
        ],
    );
    assert_eq!(column(&workspace, DISTANCE).unwrap(), [7.0, 0.0, 8.0, 16.0]);

    perform(
        &mut workspace,
        [
            Action::Select(id, 0),
            Action::Set(Setting::FeatureMetric(Metric::Dot)),
        ],
    );
    assert_eq!(selected(&workspace).1, [(1, -50.0), (2, -25.0), (3, 0.0)]);
    assert_eq!(
        column(&workspace, SIMILARITY).unwrap(),
        [25.0, 50.0, 25.0, 0.0]
    );
    assert_eq!(column(&workspace, DISTANCE), None);

    perform(&mut workspace, [Action::Clear]);
    assert_eq!(column(&workspace, SIMILARITY), None);
    assert_eq!(
        workspace.active_layer().unwrap().appearance.colour_by,
        ColourBy::PLAIN
    );
}

#[test]
fn features_attach_to_a_graph_by_name() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.friends());
    let path = files.write(
        "people.emb",
        "6 2\nedna 1 0\nzed 0 0\ndirk 9 0\ncleo 2 0\nbob 7 0\nada 0 0\n",
    );
    perform(
        &mut workspace,
        [
            Action::AttachFeatures(id, path),
            Action::Set(Setting::K(2)),
            Action::Select(id, 0),
        ],
    );
    let (selection, layer) = workspace.scene.selected().unwrap();
    let named = |list: &[(u32, f64)]| {
        Vec::from_iter(
            list.iter()
                .map(|entry| (layer.dataset.name_of(entry.0 as usize), entry.1)),
        )
    };
    assert_eq!(
        named(&selection.by_features),
        [("edna".into(), 1.0), ("cleo".into(), 2.0)]
    );
    assert_eq!(named(&selection.neighbours)[0], ("cleo".into(), 5.0));
    assert_eq!(
        Vec::from_iter(selection.overlap()),
        [selection.neighbours[0].0]
    );
}

#[test]
fn features_that_do_not_fit_give_both_counts_and_change_nothing() {
    let files = Files::new();
    let short = files.write("short.emb", "2 2\nada 1 0\nbob 0 1\n");
    for ((mut workspace, id), rows) in [(grid(), SIDE * SIDE), (opened(files.friends()), 5)] {
        let before = workspace.active_layer().unwrap().dataset.clone();
        perform(&mut workspace, [Action::AttachFeatures(id, short.clone())]);
        let notice = workspace.notices.shown().last().unwrap();
        assert!(
            notice.is_error
                && notice
                    .text
                    .starts_with(&format!("The file has 2 rows, and the layer has {rows}."))
        );
        let layer = workspace.active_layer().unwrap();
        assert!(layer.dataset == before && layer.spaces.features().is_none());
    }
}

#[test]
fn attributes_serve_as_features_beside_the_positions() {
    let (mut workspace, id) = grid();
    let level = Action::UseAsFeatures(id, vec!["level".into()]);
    perform(
        &mut workspace,
        [
            Action::Set(Setting::K(20)),
            Action::Select(id, CENTRE),
            level,
        ],
    );
    let selection = workspace.scene.selected().unwrap().0;
    let same_x: Vec<_> = (0..SIDE)
        .map(|y| y * SIDE + SIDE / 2)
        .filter(|&row| row != CENTRE)
        .collect();
    assert_eq!(rows_of(&selection.by_features), same_x);
    assert_eq!(
        selection.overlap(),
        [
            CENTRE - 2 * SIDE,
            CENTRE - SIDE,
            CENTRE + SIDE,
            CENTRE + 2 * SIDE
        ]
        .into()
    );

    perform(
        &mut workspace,
        [Action::Set(Setting::Space(Space::Features))],
    );
    assert_eq!(rows_of(selected(&workspace).1), same_x);
}

#[test]
fn a_pair_has_four_distances_and_gradients_among_positions() {
    let (mut workspace, id) = grid();
    // The points (3, 4) and (4, 0).
    perform(
        &mut workspace,
        [
            Action::Select(id, 4 * SIDE + 3),
            Action::SelectSecond(id, 4),
        ],
    );
    let pair = workspace.scene.pair.clone().unwrap();
    assert_eq!(pair.values, Some([8.5, 5.0, 12.0, 0.6]));
    assert_eq!(pair.gradients, Some([[-1.0, 4.0, 0.0], [1.0, -4.0, 0.0]]));
    perform(&mut workspace, [Action::Set(Setting::GradientOf(Op::Dot))]);
    assert_eq!(
        workspace.scene.pair.as_ref().unwrap().gradients,
        Some([[4.0, 0.0, 0.0], [3.0, 4.0, 0.0]])
    );

    perform(
        &mut workspace,
        [Action::UseAsFeatures(id, vec!["level".into()])],
    );
    let pair = workspace.scene.pair.clone().unwrap();
    assert_eq!(
        (pair.values, pair.gradients),
        (Some([0.5, 1.0, 12.0, 1.0]), None)
    );
    perform(&mut workspace, [Action::Select(id, 0)]);
    assert_eq!(workspace.scene.pair, None);
}
