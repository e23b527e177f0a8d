//! The table, filters and labels in the window.

use std::fmt::Write;

use nearwalk::data::{Attribute, Dataset, Matrix};
use nearwalk::scene::table::{Listing, TableChange};
use nearwalk::scene::{Action, Layer};

use super::*;

fn layer(window: &Window) -> &Layer {
    window.scene().active_layer().unwrap()
}

fn listing(window: &Window) -> &Listing {
    let table = &window.0.state().workspace().controllers.table;
    table.listing().expect("the table is open")
}

fn selected_rows(window: &Window) -> Vec<u32> {
    let rows = window.scene().region.selected_in(layer(window).id());
    rows.map(|rows| rows.rows()).unwrap_or_default()
}

fn chord(window: &mut Window, key: Key) {
    window.0.key_press_modifiers(Modifiers::COMMAND, key);
    window.run_until_idle();
}

fn enter(window: &mut Window, text: &str) {
    window.0.event(Event::Text(text.into()));
    window.0.run_steps(2);
    window.press(Key::Enter);
}

fn click_with(window: &mut Window, modifiers: Modifiers, label: &str) {
    let at = window.0.get_by_label(label).rect().center();
    window.drag(PointerButton::Primary, modifiers, at, at);
}

/// The most vivid pixel at a row of the first layer.
fn colour_at(window: &mut Window, row: u32) -> [u8; 3] {
    let pixels = window.pixels(Rect::from_center_size(window.place(row), Vec2::splat(3.0)));
    let brightness = |pixel: &[u8; 3]| pixel.map(u32::from).iter().sum::<u32>();
    pixels.into_iter().max_by_key(brightness).unwrap()
}

#[test]
fn a_directed_graph_is_filtered_sorted_selected_and_exported() {
    let files = Files::new();
    let arcs = ["1,9", "2,9", "3,9", "1,10", "2,10", "9,10", "3,10", "10,4"];
    let text = String::from_iter(arcs.map(|arc| format!("{arc},Directed\n")));
    let mut window = Window::open(vec![
        files.write("cites.csv", &format!("source,target,type\n{text}")),
    ]);
    let leaf = layer(&window).rows_named("4")[0];
    let leaf_is_lit = |window: &mut Window| colour_at(window, leaf).iter().any(|&it| it > 90);
    for notice in window.0.state().workspace().notices.shown() {
        window.0.state().send(Action::Dismiss(notice.clone()));
    }
    // It may lie over any node.
    window.click("View");
    window.click("Legend");
    assert!(leaf_is_lit(&mut window));

    window.0.key_press(Key::Slash);
    window.0.run_steps(3);
    enter(&mut window, "in_degree ≥ 3");
    assert!(!leaf_is_lit(&mut window));
    assert!(!window.writes("Drawing 1 of 8 edges, in and around the view"));
    chord(&mut window, Key::T);
    assert_eq!(window.0.query_all_by_label("2 of 6 nodes").count(), 2);

    window.click("Sort by in_degree");
    window.click("Line 1");
    assert_eq!(layer(&window).label_of(window.selection().row), "10");
    click_with(&mut window, Modifiers::SHIFT, "Line 2");
    assert_eq!(selected_rows(&window).len(), 2);
    let path = files.path("rows.csv");
    window
        .0
        .state()
        .send(Action::Table(TableChange::Export(path.clone())));
    window.rest();
    let text = std::fs::read_to_string(path).unwrap();
    let lines = Vec::from_iter(text.lines().map(|line| line.split_once(',').unwrap().1));
    assert_eq!(
        lines,
        ["name,degree,in_degree,out_degree", "10,5,4,1", "9,4,3,1"]
    );
}

/// Two topics of 12 sentences each. Rows 3 and 15 have the other's label.
fn sentences(files: &Files) -> PathBuf {
    let mut text = "a,b,c,d,text,topic\n".to_owned();
    for row in 0..24 {
        let side = row / 12;
        let topic = ["sport", "travel"][side ^ usize::from(row % 12 == 3)];
        let sentence = format!("Sentence number {row} runs on for longer than one line of a list");
        writeln!(
            text,
            "{}.5,{}.5,{}.5,0.5,{sentence},{topic}",
            side * 50,
            row % 4,
            row % 12 / 4
        )
        .unwrap();
    }
    files.write("sentences.csv", &text)
}

#[test]
fn doubtful_rows_are_stepped_through_and_relabelled() {
    let files = Files::new();
    let mut window = Window::open(vec![sentences(&files)]);
    let topic = |window: &Window, row| {
        let layer = layer(window);
        layer.value_of(layer.classes().unwrap(), row)
    };
    window.click("Doubtful labels");
    assert_eq!(listing(&window).len(), 2);
    window.press(Key::ArrowDown);
    assert_eq!(window.selection().row, 3);
    let whole = "Go to Sentence number 2 runs on for longer than one line of a list · sport";
    assert!(window.0.get_by_label(whole).rect().height() > 30.0);

    window.click("Accept");
    assert_eq!(topic(&window, 3), "sport");
    assert_eq!((listing(&window).len(), window.selection().row), (1, 15));
    chord(&mut window, Key::L);
    enter(&mut window, "airports");
    assert_eq!(topic(&window, 15), "airports");
    chord(&mut window, Key::Z);
    assert_eq!([topic(&window, 3), topic(&window, 15)], ["sport"; 2]);
}

#[test]
fn sentences_are_written_on_the_map_found_and_shown_whole() {
    let files = Files::new();
    let mut window = Window::open(vec![sentences(&files)]);
    window.click_at(window.place(20), 1);
    let row = window.selection().row;
    assert!(window.writes(&format!("Sentence number {row} runs on for longer th…")));
    window.press(Key::Escape);
    window.0.hover_at(window.place(row));
    window.0.run_steps(3);
    assert!(window.writes(&layer(&window).label_of(row)));

    chord(&mut window, Key::F);
    window.0.event(Event::Text("NUMBER 2".into()));
    window.rest();
    window.0.get_by_label("5 rows found");
    window.click("Select all");
    assert_eq!(selected_rows(&window), [2, 20, 21, 22, 23]);
}

#[test]
fn a_category_keeps_its_colour_beside_a_new_one_and_in_a_crop() {
    let files = Files::new();
    let mut window = Window::open(vec![sentences(&files)]);
    let travel = colour_at(&mut window, 20);
    click_with(&mut window, Modifiers::SHIFT, "Hide sport");
    assert_eq!(selected_rows(&window).len(), 12);
    window.click("Label…");
    enter(&mut window, "zoos");
    window.click("Delete");
    assert_eq!(layer(&window).dataset.len(), 12);
    // A disc's shading changes with its size.
    let kept = colour_at(&mut window, 20);
    assert!((0..3).all(|channel| kept[channel].abs_diff(travel[channel]) < 12));
}

#[test]
fn the_view_the_table_and_the_histograms_share_one_selection() {
    let mut window = Window::on_grid();
    chord(&mut window, Key::T);
    window.click_at(window.place(CENTRE), 1);
    assert!(
        window
            .0
            .query_by_label(&format!("Line {}", CENTRE + 1))
            .is_some()
    );
    let bars = window.0.get_by_label("Select by level").rect();
    window.drag(
        PointerButton::Primary,
        Modifiers::NONE,
        bars.center(),
        bars.right_center(),
    );
    let right_half = Vec::from_iter((0..SIDE * SIDE).filter(|row| row % SIDE >= SIDE / 2));
    assert_eq!(selected_rows(&window), right_half);
    window.click("Selected only");
    assert_eq!(listing(&window).len(), right_half.len());
}

#[test]
fn only_the_lines_in_sight_are_laid_out_and_the_last_can_be_reached() {
    let rows = 200_000;
    let points = Vec::from_iter((0..2 * rows).map(|place| (place % 977) as f32));
    let dataset = Dataset {
        attributes: vec![Attribute::new("level", vec![1_u8; rows])],
        ..Dataset::cloud(Matrix::new(points, 2))
    };
    let mut window = Window::on_grid();
    window
        .0
        .state()
        .send(Action::OpenDataset("many".into(), dataset));
    window.run_until(|window| window.scene().layers.len() == 2);
    chord(&mut window, Key::T);
    let bar = window.0.get_by_label("Scroll the lines").rect();
    window.drag(
        PointerButton::Primary,
        Modifiers::NONE,
        bar.center(),
        bar.center_bottom(),
    );
    assert!(window.0.query_all_by_label_contains("Line ").count() < 30);
    assert!(window.0.query_by_label("Line 200000").is_some());
}
