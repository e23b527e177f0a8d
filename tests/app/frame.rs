//! The palette, the timings, notices, sheets and the panels' sizes.

use nearwalk::scene::{Action, Notice, ToolChange};
use nearwalk::tools;

use super::*;

impl Window {
    fn search_palette(&mut self, text: &str) {
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::K);
        self.run_until_idle();
        self.0.event(Event::Text(text.into()));
        self.run_until_idle();
    }

    fn run_from_palette(&mut self, text: &str) {
        self.search_palette(text);
        self.press(Key::Enter);
    }

    fn has_label(&self, label: &str) -> bool {
        self.0.query_all_by_label(label).next().is_some()
    }
}

#[test]
fn the_palette_finds_tools_commands_and_layers() {
    let files = Files::new();
    let mut window = Window::open(vec![files.grid("grid.ply", [0.0; 2])]);
    window.search_palette("");
    for tool in tools::ALL.iter().filter(|tool| tool.name != "project") {
        window.0.get_by_role_and_label(Role::ListItem, tool.label);
    }
    window.press(Key::Escape);

    window.run_from_palette("norm");
    assert!(window.has_label(tools::named("normals").unwrap().button));
    window.run_from_palette("orthographic");
    assert!(window.scene().camera.orthographic);
    window.run_from_palette("sample karate");
    assert_eq!(window.scene().layers[1].name, "Karate club");
    assert!(!window.has_label("Clean"));

    // A tool that does not suit the layer says why, and does not run.
    window.run_from_palette("voxels");
    assert!(window.has_label("Command"));
    window.press(Key::Escape);
    window.search_palette("layer:");
    window.press(Key::ArrowDown);
    window.press(Key::ArrowUp);
    window.press(Key::Enter);
    assert_eq!(window.scene().active_layer().unwrap().name, "grid.ply");
}

#[test]
fn timings_are_one_line_until_they_are_unfolded() {
    let mut window = Window::on_grid();
    window.click_at(window.place(CENTRE), 1);
    assert!(window.has_label("16 nearest") && !window.has_label("Auto"));
    window.click("Unfold the timings");
    assert!(window.has_label("Auto"));
    window.click("Fold the timings");
    assert!(!window.has_label("Auto"));
}

#[test]
fn a_notice_fades_into_the_status_line_and_returns_when_repeated() {
    let mut window = Window::on_grid();
    for _ in 0..2 {
        let notice = Notice::note("Guessed", "The first row is a header.");
        window.0.state().send(Action::Post(notice));
        window.rest();
        assert!(window.has_label("Guessed"));
        window.run_until(|window| !window.has_label("Guessed"));
    }
    window.click("1 notice");
    assert!(window.has_label("Guessed"));
    window.click("Dismiss all");
    assert!(!window.has_label("1 notice"));
}

#[test]
fn enter_confirms_a_sheet_unless_it_is_in_doubt() {
    let files = Files::new();
    let mut window = Window::open(vec![files.write("survey.txt", "0.5 1 2 30\n1.5 3 4 40\n")]);
    window.press(Key::Enter);
    assert!(window.scene().layers.is_empty());
    window.click("Points");
    window.press(Key::Enter);
    assert_eq!(window.scene().layers.len(), 1);

    // The Enter that opens a sheet does not also answer it.
    window.run_from_palette("reopen");
    assert!(window.has_label("Open survey.txt"));
}

#[test]
fn many_layers_and_small_numbers_leave_the_panels_as_they_are() {
    let files = Files::new();
    let mut window = Window::on_grid();
    let view = window.view();
    for number in 1..24 {
        let name = format!("a scan with a rather long name, number {number}.ply");
        let path = files.grid(&name, [0.5 * number as f64; 2]);
        window.0.state().send(Action::Open(path));
    }
    window.rest();
    assert_eq!(window.scene().layers.len(), 24);
    let active = window.scene().active_layer().unwrap();
    let (id, entry) = (active.id(), format!("Layer {}", active.name));
    let colours = window.0.get_by_label("Colour by").rect();
    assert!(colours.bottom() < 400.0);
    assert!(window.0.get_by_label(&entry).rect().bottom() < colours.top());
    let ending = active.name.rsplit(' ').next().unwrap();
    let shows_ending = |text: &&egui::epaint::TextShape| {
        text.galley.text().contains('…') && text.galley.text().ends_with(ending)
    };
    assert!(window.texts().iter().any(shows_ending));

    window.run_from_palette("compare");
    let compare = tools::named("compare").unwrap();
    for tolerance in [0.0008, 0.000_012_3, 123_456_789.0] {
        let tools = &window.0.state().workspace().controllers.tools;
        let mut params = tools.params(window.scene().layer(id).unwrap(), compare);
        params.0.insert("tolerance".into(), tolerance.into());
        let change = ToolChange::SetParams(compare, id, params);
        window.0.state().send(Action::Tool(change));
        window.rest();
        let number = window
            .0
            .get_by_role_and_label(Role::SpinButton, "Tolerance");
        assert!(number.rect().right() <= 1280.0 - 11.0, "{tolerance}");
        assert_eq!(window.view(), view);
    }
}
