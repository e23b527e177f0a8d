//! The first screen, dropped files, and the preview of a table.

use super::*;

#[test]
fn it_starts_on_the_street_with_a_point_and_its_neighbours() {
    let mut window = Window::open(Vec::new());
    assert_eq!(window.scene().layers[0].name, "Street scan");
    assert_eq!(window.selection().neighbours.len(), 400);
    let centre = window.place(window.selection().row);
    assert!(centre.distance(window.view().center()) < 80.0);
    let apart = |&(row, _): &(u32, f64)| {
        window
            .place(row)
            .distance(window.place(window.selection().row))
    };
    assert!(
        window
            .selection()
            .neighbours
            .iter()
            .map(apart)
            .filter(|&points| points > 80.0)
            .count()
            >= 10
    );
    assert!(window.shows(SELECTION_COLOUR, window.selection().row));
    let pixels = window.pixels(window.view());
    let lit = pixels
        .iter()
        .filter(|pixel| pixel.iter().any(|&level| level > 60))
        .count();
    assert!(
        lit > pixels.len() / 5,
        "only {lit} of {} pixels are lit",
        pixels.len()
    );

    let files = Files::new();
    let file = files.grid("grid.ply", [0.0; 2]);
    window.0.state().send(nearwalk::scene::Action::Open(file));
    window.rest();
    assert_eq!(window.0.state().workspace().settings.k, 16);
}

#[derive(Debug)]
struct Dropped(PathBuf);

impl egui::DroppedFile for Dropped {
    fn path(&self) -> &Path {
        &self.0
    }

    fn bytes(&self) -> Result<Vec<u8>, String> {
        std::fs::read(&self.0).map_err(|error| error.to_string())
    }
}

#[test]
fn dropped_files_become_layers_or_errors() {
    let files = Files::new();
    let mut window = Window::open(vec![files.write("broken.ply", "ply\nformat klingon 1.0\n")]);
    assert!(
        window.scene().layers.is_empty()
            && window
                .0
                .query_by_label("Opening broken.ply failed")
                .is_some()
    );
    window.click("Dismiss");
    assert!(
        window
            .0
            .query_by_label("Opening broken.ply failed")
            .is_none()
    );

    window
        .0
        .input_mut()
        .dropped_files
        .push(Arc::new(Dropped(files.grid("dropped.ply", [0.0; 2]))));
    window.run_until_idle();
    let shown = window.pixels(window.view());
    window.click("Hide");
    assert!(differing(&shown, &window.pixels(window.view())) > 5000);
    window.click("Show");
    assert_eq!(differing(&shown, &window.pixels(window.view())), 0);
    window.click("Remove");
    assert!(window.scene().layers.is_empty());
}

#[cfg(target_os = "linux")]
#[test]
fn without_a_display_it_explains_and_shows_a_headless_command() {
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_nearwalk"));
    let output = command
        .env_remove("DISPLAY")
        .env_remove("WAYLAND_DISPLAY")
        .env_remove("WAYLAND_SOCKET")
        .output();
    let (status, message) = output
        .map(|output| (output.status, String::from_utf8(output.stderr).unwrap()))
        .unwrap();
    assert_eq!(status.code(), Some(1));
    assert!(
        message.contains("needs a display") && message.contains("nearwalk render"),
        "{message}"
    );
}

#[test]
fn a_table_in_doubt_opens_through_its_preview() {
    let files = Files::new();
    let mut window = Window::open(vec![files.write("survey.txt", "0.5 1 2 30\n1.5 3 4 40\n")]);
    window.click("Open");
    assert!(window.scene().layers.is_empty());
    window.click("Points");
    window.click("Open");
    assert_eq!(window.scene().layers[0].position(1), Some([1.5, 3.0, 4.0]));

    window.click("File");
    window.click("Reopen the table…");
    window
        .0
        .get_by_role_and_label(Role::ComboBox, "Role of Column 4")
        .click();
    window.rest();
    window.click("z");
    window.click("Open");
    assert_eq!(window.scene().layers.len(), 1);
    assert_eq!(window.scene().layers[0].position(1), Some([1.5, 3.0, 40.0]));

    let plain = Window::open(vec![files.write("plain.csv", "x,y,z\n1,2,3\n4,5,6\n")]);
    assert!(plain.0.query_by_label("Points").is_none() && plain.scene().layers.len() == 1);
}

#[test]
fn the_preview_asks_for_a_header_a_matrix_and_an_encoding() {
    let files = Files::new();
    let square = "0,1,0,0\n1,0,1,0\n0,1,0,1\n0,0,1,0\n";
    let cases: [(&[u8], &[&str], usize); 4] = [
        (b"who,whom\nann,bo\nbo,cy\n", &["Header"], 3),
        (square.as_bytes(), &["Matrix"], 4),
        (square.as_bytes(), &["Edges"], 2),
        (
            b"source;target\nZo\xeb;Bo\n",
            &["Encoding", "Western (Windows-1252)"],
            2,
        ),
    ];
    for (content, clicks, nodes) in cases {
        let path = files.write("doubt.csv", "");
        std::fs::write(&path, content).unwrap();
        let mut window = Window::open(vec![path]);
        window.click("Open");
        assert!(window.scene().layers.is_empty());
        for &label in clicks.iter().chain(&["Open"]) {
            if label == "Encoding" {
                window
                    .0
                    .get_by_role_and_label(Role::ComboBox, label)
                    .click();
                window.rest();
            } else {
                window.click(label);
            }
        }
        assert_eq!(window.scene().layers[0].dataset.len(), nodes, "{clicks:?}");
    }
}

#[test]
fn a_note_on_a_table_gives_advice_that_the_window_can_follow() {
    let files = Files::new();
    let mut window = Window::open(vec![files.write("flow.edgelist", "a b\nb a\nb c\n")]);
    assert!(
        window
            .0
            .query_by_label_contains("Use File > Reopen the table to keep the directions apart")
            .is_some()
    );
    ["File", "Reopen the table…", "One way", "Open"]
        .into_iter()
        .for_each(|label| window.click(label));
    assert!(
        window.scene().layers[0]
            .graph
            .as_ref()
            .unwrap()
            .is_directed()
    );
}
