//! Graph layers in the explorer: their layout, their tools, and attributes from a second file.

use nearwalk::compute::layout::LayoutSettings;
use nearwalk::data::Degree;
use nearwalk::scene::{
    Action, Arrangement, ColourMap, Plot, PlotAxis, Repeatable, ToolChange, Workspace,
};
use nearwalk::tools::graph::{centrality, communities, path};
use nearwalk::tools::{Params, Tool};
use serde_json::{Value, json};

use super::file::{open, save};
use crate::support::{Files, errors, figure, grid, opened, perform};

fn positions(workspace: &Workspace) -> Vec<Option<[f64; 3]>> {
    let layer = workspace.active_layer().unwrap();
    (0..layer.dataset.len() as u32)
        .map(|row| layer.position(row))
        .collect()
}

#[test]
fn a_paused_layout_stands_still_and_resumes_to_the_same_end() {
    let (mut workspace, id) = opened(Files::new().friends());
    let flat = positions(&workspace);
    perform(&mut workspace, [Action::LayOut(id, 3)]);
    let spatial = positions(&workspace);
    perform(
        &mut workspace,
        [Action::LayOut(id, 2), Action::PauseLayout(id, true)],
    );
    assert!(positions(&workspace) == spatial && spatial != flat);
    perform(&mut workspace, [Action::PauseLayout(id, false)]);
    assert_eq!(positions(&workspace), flat);
}

#[test]
fn a_file_keeps_its_positions_until_it_is_laid_out_and_gets_them_back() {
    let text = "*Vertices 3\n1 \"a\" 0.1 0.1\n2 \"b\" 0.9 0.1\n3 \"c\" 0.5 0.8\n*Edges\n1 2\n2 3\n";
    let (mut workspace, id) = opened(Files::new().write("placed.net", text));
    let own = positions(&workspace);
    assert!((own[1].unwrap()[0] - 0.9).abs() < 1e-6);
    perform(&mut workspace, [Action::LayOut(id, 2)]);
    assert_ne!(positions(&workspace), own);
    perform(
        &mut workspace,
        [Action::LayOut(id, 3), Action::UseFilePositions(id)],
    );
    assert_eq!(positions(&workspace), own);
}

#[test]
fn attributes_from_a_second_file_colour_the_layer_and_replace_none() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.friends());
    // Nothing but the edges shows that `side` is no amount.
    let table = files.write(
        "people.csv",
        "name,age,side\nada,31,4\nbob,45,4\ncleo,28,4\ndirk,52,9\nedna,60,9\n",
    );
    perform(&mut workspace, [Action::AddAttributes(id, table.clone())]);
    let look = &workspace.active_layer().unwrap().appearance;
    assert_eq!(
        (look.colour_by.name(), look.map),
        ("side", ColourMap::Categories)
    );

    let strangers = files.write("strangers.txt", "zoe 1\n");
    perform(
        &mut workspace,
        [
            Action::AddAttributes(id, table),
            Action::AddAttributes(id, strangers),
        ],
    );
    let names = workspace
        .active_layer()
        .unwrap()
        .dataset
        .attributes
        .iter()
        .map(|attribute| &*attribute.name);
    assert_eq!(Vec::from_iter(names), ["age", "side", "age_2", "side_2"]);
    assert!(errors(&workspace)[0].contains("no column of names"));
}

fn set(workspace: &mut Workspace, tool: &'static Tool, params: Value) {
    let id = workspace.active_layer().unwrap().id();
    let params = Params(params.as_object().unwrap().clone());
    perform(
        workspace,
        [Action::Tool(ToolChange::SetParams(tool, id, params))],
    );
}

fn attributes(workspace: &Workspace) -> Vec<&str> {
    let attributes = workspace.active_layer().unwrap().dataset.attributes.iter();
    attributes.map(|attribute| &*attribute.name).collect()
}

#[test]
fn centralities_follow_their_settings_and_can_be_undone() {
    let (mut workspace, id) = opened(Files::new().friends());
    let colouring = |workspace: &Workspace| {
        let look = &workspace.active_layer().unwrap().appearance;
        (look.colour_by.name().to_owned(), look.map)
    };
    perform(
        &mut workspace,
        [Action::Tool(ToolChange::Run(&centrality::TOOL, id))],
    );
    set(
        &mut workspace,
        &centrality::TOOL,
        json!({ "measure": ["pagerank", "core"] }),
    );
    assert_eq!(attributes(&workspace), ["pagerank", "core"]);
    assert_eq!(
        colouring(&workspace),
        ("core".to_owned(), ColourMap::Viridis)
    );
    set(
        &mut workspace,
        &centrality::TOOL,
        json!({ "measure": ["betweenness"] }),
    );
    assert_eq!(attributes(&workspace), ["betweenness"]);
    perform(&mut workspace, [Action::Undo]);
    assert_eq!(attributes(&workspace), ["pagerank", "core"]);
    let layer = workspace.active_layer().unwrap();
    let command = Repeatable::Tool(&centrality::TOOL)
        .command(&workspace, layer)
        .unwrap();
    assert!(
        command.contains("pagerank,core") && !command.contains("--seed"),
        "{command}"
    );
}

#[test]
fn results_on_a_built_graph_go_with_it() {
    let (mut workspace, id) = grid();
    let run = |tool| Action::Tool(ToolChange::Run(tool, id));
    perform(&mut workspace, [Action::BuildGraph(id)]);
    perform(&mut workspace, [run(&communities::TOOL), run(&path::TOOL)]);
    let layer = workspace.active_layer().unwrap();
    assert!(figure(layer, &communities::TOOL, "modularity") > 0.6);
    assert_eq!(
        path::rows(&layer.result(&path::TOOL).unwrap().statistics).last(),
        Some(&440)
    );
    let command = Repeatable::Tool(&path::TOOL)
        .command(&workspace, layer)
        .unwrap();
    assert!(
        command.contains("&& nearwalk path grid-graph.npz 0 440"),
        "{command}"
    );
    perform(&mut workspace, [Action::RemoveGraph(id)]);
    assert_eq!(attributes(&workspace), ["level"]);
    assert!(workspace.active_layer().unwrap().results.is_empty());
}

#[test]
fn both_ends_of_a_path_can_move_to_another_component() {
    let (mut workspace, id) = opened(Files::new().write("two.edgelist", "a b\nc d\n"));
    let run = || Action::Tool(ToolChange::Run(&path::TOOL, id));
    set(
        &mut workspace,
        &path::TOOL,
        json!({ "source": "a", "target": "b" }),
    );
    perform(&mut workspace, [run()]);
    set(
        &mut workspace,
        &path::TOOL,
        json!({ "source": "c", "target": "b" }),
    );
    assert!(errors(&workspace)[0].contains("path leads from c to b"));
    let params = workspace
        .controllers
        .tools
        .params(workspace.active_layer().unwrap(), &path::TOOL);
    assert_eq!(params.value("source"), "c");
}

#[test]
fn a_scene_keeps_the_results_of_the_tools_on_graphs() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.friends());
    let tools = [&communities::TOOL, &centrality::TOOL, &path::TOOL];
    perform(
        &mut workspace,
        tools.map(|tool| Action::Tool(ToolChange::Run(tool, id))),
    );
    save(&mut workspace, &files.path("friends.nearwalk"));
    let reopened = open(&files.path("friends.nearwalk"));
    let [before, after] =
        [&workspace, &reopened].map(|workspace| workspace.active_layer().unwrap());
    assert_eq!((after.results.len(), &after.results), (3, &before.results));
    assert_eq!(after.dataset.attributes, before.dataset.attributes);
}

#[test]
fn pins_hold_through_a_new_layout_an_undo_and_a_saved_scene() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.friends());
    let free = positions(&workspace);
    let pin = [70.0, -40.0, 0.0];
    perform(
        &mut workspace,
        [Action::Arrange(id, Arrangement::Drag(4, pin))],
    );
    let dragged = positions(&workspace);
    assert_eq!(dragged[..4], free[..4]);
    let forces = LayoutSettings {
        gravity: 2.0,
        lin_log: Some(true),
        ..LayoutSettings::default()
    };
    perform(
        &mut workspace,
        [Action::Arrange(id, Arrangement::SetForces(forces))],
    );
    let settled = positions(&workspace);
    assert!(settled[4] == dragged[4] && settled[3] != dragged[3]);

    save(&mut workspace, &files.path("pinned.nearwalk"));
    let mut reopened = open(&files.path("pinned.nearwalk"));
    let layer = reopened.active_layer().unwrap();
    assert_eq!((layer.placement.forces, layer.pins().count()), (forces, 1));
    let again = Action::LayOut(layer.id(), 2);
    perform(&mut reopened, [again]);
    assert_eq!(positions(&reopened), settled);

    for (action, expected) in [
        (Action::Undo, &dragged),
        (Action::Undo, &free),
        (Action::Redo, &dragged),
    ] {
        perform(&mut workspace, [action]);
        assert_eq!(positions(&workspace), *expected);
    }
    perform(
        &mut workspace,
        [
            Action::Arrange(id, Arrangement::UnpinAll),
            Action::LayOut(id, 2),
        ],
    );
    assert_eq!(positions(&workspace), free);
}

#[test]
fn two_values_place_the_nodes_and_a_log_scale_leaves_out_zero() {
    let files = Files::new();
    let (mut workspace, id) = opened(files.friends());
    let laid_out = positions(&workspace);
    let ages = files.write(
        "ages.csv",
        "name,age\nada,1\nbob,10\ncleo,100\ndirk,0\nedna,1\n",
    );
    perform(&mut workspace, [Action::AddAttributes(id, ages)]);
    let plot = |up: &str| {
        let axis = |(column, is_log): (&str, _)| PlotAxis {
            column: column.to_owned(),
            is_log,
        };
        Action::Arrange(
            id,
            Arrangement::Plot([("degree", false), (up, true)].map(axis)),
        )
    };
    perform(&mut workspace, [plot("age")]);
    let at = |x: f64, y: f64| Some([x * Plot::SIZE[0], y * Plot::SIZE[1], 0.0]);
    let expected = [at(1.0, 0.0), at(0.5, 0.5), at(0.5, 1.0), None, at(0.0, 0.0)];
    assert_eq!(positions(&workspace), expected);

    save(&mut workspace, &files.path("plot.nearwalk"));
    let reopened = open(&files.path("plot.nearwalk"));
    assert_eq!(positions(&reopened), expected);
    assert_eq!(
        reopened
            .active_layer()
            .unwrap()
            .shown_plot()
            .unwrap()
            .left_out,
        1
    );

    for refused in [
        plot("height"),
        Action::Arrange(id, Arrangement::Drag(0, [0.0; 3])),
    ] {
        assert!(workspace.try_apply(refused).is_err());
        assert_eq!(positions(&workspace), expected);
    }
    perform(&mut workspace, [Action::Undo]);
    assert_eq!(positions(&workspace), laid_out);
}

#[test]
fn degree_counts_both_ends_of_every_edge_wherever_it_is_shown() {
    for (kind, dead_ends) in [("Directed", 1), ("Undirected", 0)] {
        let text = format!("source,target,weight,type\na,a,2,{kind}\na,b,3,{kind}\nc,b,4,{kind}\n");
        let (mut workspace, id) = opened(Files::new().write("loop.csv", &text));
        let layer = workspace.active_layer().unwrap();
        assert_eq!(
            Degree::Total.counts(layer.graph.as_ref().unwrap()),
            [3, 2, 1]
        );
        let stats = layer.graphs.stats().unwrap();
        assert_eq!(
            (&stats.degree_counts[..], stats.dead_end_count),
            (&[0, 1, 1, 1][..], dead_ends)
        );

        for (weights, name, expected) in [
            ("none", "degree", [3.0, 2.0, 1.0]),
            ("all", "weighted_degree", [7.0, 7.0, 4.0]),
        ] {
            let params = json!({ "measure": ["degree"], "weights": weights });
            let params = Params(params.as_object().unwrap().clone());
            let changes = [
                ToolChange::SetParams(&centrality::TOOL, id, params),
                ToolChange::Run(&centrality::TOOL, id),
            ];
            perform(&mut workspace, changes.map(Action::Tool));
            let dataset = &workspace.active_layer().unwrap().dataset;
            let values = &dataset.attribute(name).unwrap().values;
            assert_eq!([0, 1, 2].map(|row| values.number(row)), expected);
            assert_eq!(dataset.attribute("degree").is_some(), name == "degree");
        }
    }
}
