//! Graph layers in the explorer: their layout, and attributes from a second file.

use nearwalk::scene::{Action, ColourMap, Workspace};

use crate::support::{Files, errors, opened, perform};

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
