//! The real window, driven by mouse and keyboard events, and judged by its state and its pixels.

mod focus;
mod frame;
mod graphs;
mod keep;
mod look;
mod recovery;
mod rows;
mod surveys;
mod tools;
mod writing;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant};

use eframe::egui::{self, Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, Vec2, vec2};
use egui_kittest::Harness;
use egui_kittest::kittest::Queryable;
use nearwalk::app::{self, Explorer};
use nearwalk::compute::Device;
use nearwalk::compute::walk::Turn;
use nearwalk::io::ReadOptions;
use nearwalk::scene::draw::{
    DROPPED_COLOUR, FEATURE_COLOUR, GRADIENT_COLOUR, NEIGHBOUR_COLOUR, SELECTION_COLOUR,
    turn_colour,
};
use nearwalk::scene::{Camera, ColourBy, Playback, Scene, Selection};

use crate::support::{CENTRE, Files, PATIENCE, SIDE};

struct Window(Harness<'static, Explorer>);

impl Window {
    fn open(files: Vec<PathBuf>) -> Self {
        Self::open_with(files, None)
    }

    /// At the smallest size that the layout is made for, and with no settings but those in
    /// `storage`.
    fn open_with(files: Vec<PathBuf>, storage: Option<&'static dyn eframe::Storage>) -> Self {
        let builder = Harness::builder()
            .with_size([1280.0, 720.0])
            .with_step_dt(0.05)
            .with_render_cursor(false);
        let explorer = |creation: &mut eframe::CreationContext| {
            creation.storage = storage;
            Explorer::new(creation, files, ReadOptions::default(), Device::Auto).unwrap()
        };
        let mut window = Self(
            builder
                .wgpu_setup(app::graphics_setup())
                .build_eframe(explorer),
        );
        window.run_until_idle();
        window
    }

    fn on_grid() -> Self {
        Self::open(vec![Files::new().grid("grid.ply", [0.0; 2])])
    }

    /// Runs frames until no job is left and the window asks for no other, which shows that it does
    /// fall idle. A notice that will fade some seconds from now is not waited for.
    fn run_until_idle(&mut self) {
        self.run_until(|window| {
            let workspace = window.0.state().workspace();
            let delay = window.0.output().viewport_output[&egui::ViewportId::ROOT].repaint_delay;
            let has_notice = !workspace.notices.shown().is_empty();
            let awaits_fading = has_notice && delay > Duration::from_secs(2);
            workspace.activities().next().is_none()
                && (!window.0.ctx.has_requested_repaint() || awaits_fading)
        });
    }

    fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let started = Instant::now();
        self.0.step();
        while !done(self) {
            assert!(
                started.elapsed() < PATIENCE,
                "still waiting: {:?}",
                self.0.ctx.repaint_causes()
            );
            std::thread::sleep(Duration::from_millis(2));
            self.0.step();
        }
    }

    fn scene(&self) -> &Scene {
        &self.0.state().workspace().scene
    }

    fn selection(&self) -> &Selection {
        self.scene()
            .selection
            .as_ref()
            .expect("something is selected")
    }

    fn playback(&self) -> &Playback {
        self.scene().playback.as_ref().expect("walks are showing")
    }

    fn view(&self) -> Rect {
        self.0.state().view_rect()
    }

    /// Where a row of the first layer is on screen.
    fn place(&self, row: u32) -> Pos2 {
        let point = self.scene().layers[0].position(row).unwrap();
        self.view().min
            + Vec2::from(
                self.scene()
                    .camera
                    .project(point, self.view().size().into())
                    .unwrap()
                    .0,
            )
    }

    fn button(&self, pos: Pos2, button: PointerButton, pressed: bool, modifiers: Modifiers) {
        self.0.event_modifiers(
            Event::PointerButton {
                pos,
                button,
                pressed,
                modifiers,
            },
            modifiers,
        );
    }

    fn click_at(&mut self, at: Pos2, times: usize) {
        self.0.hover_at(at);
        for pressed in [true, false].repeat(times) {
            let event = Event::PointerButton {
                pos: at,
                button: PointerButton::Primary,
                pressed,
                modifiers: Modifiers::NONE,
            };
            self.0.event(event);
        }
        self.rest();
    }

    fn click(&mut self, label: &str) {
        self.0.get_by_label(label).click();
        self.rest();
    }

    /// The text that a button hands to the system's clipboard.
    fn copied_by(&mut self, label: &str) -> String {
        self.0.get_by_label(label).click();
        self.0.step();
        let copied = self
            .0
            .output()
            .platform_output
            .commands
            .iter()
            .find_map(|command| match command {
                egui::OutputCommand::CopyText(text) => Some(text.clone()),
                _ => None,
            });
        copied.expect("the button copies")
    }

    fn drag(&mut self, button: PointerButton, modifiers: Modifiers, from: Pos2, to: Pos2) {
        self.0.hover_at(from);
        self.button(from, button, true, modifiers);
        self.0.event_modifiers(Event::PointerMoved(to), modifiers);
        self.button(to, button, false, modifiers);
        self.rest();
    }

    fn drag_slider(&mut self, label: &str, share: f32) {
        let rail = self.0.get_by_role_and_label(Role::Slider, label).rect();
        self.drag(
            PointerButton::Primary,
            Modifiers::NONE,
            rail.center(),
            rail.lerp_inside([share, 0.5]),
        );
    }

    fn press(&mut self, key: Key) {
        self.0.key_press(key);
        self.run_until_idle();
    }

    /// Takes the mouse away for long enough that the next click is not a double one.
    fn rest(&mut self) {
        self.0.remove_cursor();
        self.0.run_steps(14);
        self.run_until_idle();
    }

    /// The pixels in a part of the window.
    fn pixels(&mut self, area: Rect) -> Vec<[u8; 3]> {
        let image = self.0.render().unwrap();
        let inside = image
            .enumerate_pixels()
            .filter(|&(x, y, _)| area.contains(Pos2::new(x as f32, y as f32)));
        inside
            .map(|(_, _, pixel)| [pixel[0], pixel[1], pixel[2]])
            .collect()
    }

    /// Whether a colour shows at a row of the first layer.
    fn shows(&mut self, colour: [u8; 3], row: u32) -> bool {
        let pixels = self.pixels(Rect::from_center_size(self.place(row), Vec2::splat(20.0)));
        pixels
            .iter()
            .any(|pixel| (0..3).all(|channel| pixel[channel].abs_diff(colour[channel]) < 16))
    }
}

fn differing(before: &[[u8; 3]], after: &[[u8; 3]]) -> usize {
    before
        .iter()
        .zip(after)
        .filter(|(before, after)| before != after)
        .count()
}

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

    let file = Files::new().grid("grid.ply", [0.0; 2]);
    window.0.state().send(nearwalk::scene::Action::Open(file));
    window.rest();
    assert_eq!(window.0.state().workspace().settings.k, 16);
}

#[test]
fn a_click_selects_k_drags_a_row_moves_and_escape_clears() {
    let mut window = Window::on_grid();
    assert!(!window.shows(SELECTION_COLOUR, CENTRE));
    window.click_at(window.place(CENTRE) + vec2(2.0, -2.0), 1);
    assert_eq!(
        (window.selection().row, window.selection().neighbours.len()),
        (CENTRE, 16)
    );
    assert!(window.shows(SELECTION_COLOUR, CENTRE) && window.shows(NEIGHBOUR_COLOUR, CENTRE + 1));
    assert!(!window.shows(NEIGHBOUR_COLOUR, SIDE * SIDE - 1));

    window.drag_slider("k", 1.0);
    assert_eq!(window.selection().neighbours.len() as u32, SIDE * SIDE - 1);
    assert!(window.shows(NEIGHBOUR_COLOUR, SIDE * SIDE - 1));
    assert!(
        window.0.query_all_by_label_contains("Go to ").count() < 30,
        "only the rows in sight are laid out"
    );

    window.click(&format!("Go to {}", CENTRE - SIDE));
    assert_eq!(window.selection().row, CENTRE - SIDE);
    assert!(window.place(CENTRE - SIDE).distance(window.view().center()) < 1.0);

    window.press(Key::Escape);
    assert!(window.scene().selection.is_none() && !window.shows(SELECTION_COLOUR, CENTRE - SIDE));
}

#[test]
fn the_mouse_pans_zooms_pivots_and_orbits_and_f_fits() {
    let mut window = Window::on_grid();
    let (start, from, shift) = (
        window.scene().camera,
        window.view().center(),
        vec2(24.0, -12.0),
    );
    for (button, modifiers) in [
        (PointerButton::Secondary, Modifiers::NONE),
        (PointerButton::Middle, Modifiers::NONE),
        (PointerButton::Primary, Modifiers::SHIFT),
        (PointerButton::Primary, Modifiers::CTRL),
    ] {
        let before = window.place(CENTRE);
        window.drag(button, modifiers, from, from + shift);
        assert!(
            window.place(CENTRE).distance(before + shift) < 1.0,
            "{button:?} with {modifiers:?}"
        );
    }

    let (unit, phase, source) = (
        egui::MouseWheelUnit::Point,
        egui::TouchPhase::Move,
        egui::MouseWheelSource::Unknown,
    );
    let wheel = Event::MouseWheel {
        unit,
        delta: vec2(0.0, 60.0),
        phase,
        source,
        modifiers: Modifiers::NONE,
    };
    for zoom in [wheel, Event::Zoom(1.3)] {
        let (cursor, distance) = (window.place(CENTRE + 2), window.scene().camera.distance);
        window.0.hover_at(cursor);
        window.0.event(zoom);
        window.run_until_idle();
        assert!(
            window.scene().camera.distance < distance * 0.9
                && window.place(CENTRE + 2).distance(cursor) < 1.0
        );
    }

    window.click_at(window.place(CENTRE - 3), 2);
    assert!(window.place(CENTRE - 3).distance(window.view().center()) < 1.0);
    window.press(Key::F);
    assert!((window.scene().camera.distance / start.distance - 1.0).abs() < 1e-6);

    let before = window.pixels(window.view());
    window.drag(
        PointerButton::Primary,
        Modifiers::NONE,
        from,
        from + vec2(60.0, -90.0),
    );
    let Camera { yaw, pitch, .. } = window.scene().camera;
    assert!(yaw < start.yaw && pitch < start.pitch);
    assert!(differing(&before, &window.pixels(window.view())) > 5000);
}

#[test]
fn typing_finds_a_point_and_triggers_no_shortcut() {
    let mut window = Window::on_grid();
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::F);
    window.run_until_idle();
    window.0.event(Event::Text("3.1 1.9 0".into()));
    window.press(Key::Enter);
    assert_eq!(window.selection().row, 2 * SIDE + 3);

    window.0.key_press_modifiers(Modifiers::COMMAND, Key::F);
    window.press(Key::Space);
    window.press(Key::Escape);
    assert!(window.scene().selection.is_some() && window.scene().playback.is_none());

    let distance = window.scene().camera.distance;
    window.press(Key::G);
    assert!(window.scene().camera.distance < distance * 0.6);
}

#[test]
fn the_knn_graph_and_colours_change_the_picture() {
    let mut window = Window::on_grid();
    let plain = window.pixels(window.view());
    window.click("Graph");
    window.click("Build the kNN graph");
    assert!(differing(&plain, &window.pixels(window.view())) > 5000);
    window.click("Remove the kNN graph");
    assert_eq!(differing(&plain, &window.pixels(window.view())), 0);

    window.click("Colour by");
    window.click("level");
    let [low, high] = [0, SIDE - 1]
        .map(|x| Rect::from_center_size(window.place(10 * SIDE + x), Vec2::splat(2.0)));
    let ([low_red, _, low_blue], [high_red, _, high_blue]) =
        (window.pixels(low)[0], window.pixels(high)[0]);
    assert!(
        low_blue > low_red && high_red > high_blue,
        "viridis runs from violet to yellow"
    );
}

#[test]
fn a_click_within_one_frame_moves_a_slider() {
    let mut window = Window::on_grid();
    let rail = window.0.get_by_role_and_label(Role::Slider, "k").rect();
    let (pos, button, modifiers) = (
        rail.left_center() + vec2(1.0, 0.0),
        PointerButton::Primary,
        Modifiers::NONE,
    );
    window
        .0
        .input_mut()
        .events
        .extend([true, false].map(|pressed| Event::PointerButton {
            pos,
            button,
            pressed,
            modifiers,
        }));
    window.run_until_idle();
    assert_eq!(window.0.state().workspace().settings.k, 1);
}

#[test]
fn a_radius_search_draws_its_ball_and_what_the_cap_dropped() {
    let mut window = Window::on_grid();
    window.click_at(window.place(CENTRE), 1);
    window.click("Radius");
    window.click("L1");
    let Selection {
        neighbours, ball, ..
    } = window.selection().clone();
    assert_eq!((ball.unwrap().radius, neighbours.len()), (4.4, 40));
    let beside_corner = Rect::from_two_pos(
        window.place(CENTRE + 4 + SIDE),
        window.place(CENTRE + 5 - SIDE),
    );
    assert!(
        window
            .pixels(beside_corner)
            .iter()
            .any(|&[red, _, blue]| red > 200 && blue < 100)
    );

    window.click("Use a cap");
    let (kept, dropped) = (
        window.selection().neighbours.clone(),
        window.selection().dropped.clone(),
    );
    assert_eq!((&kept[..], &dropped[..]), neighbours.split_at(32));
    assert!(window.shows(DROPPED_COLOUR, dropped[1].0) && !window.shows(DROPPED_COLOUR, kept[0].0));
}

#[test]
fn a_sample_shows_over_its_source_and_can_be_linked_to() {
    let mut window = Window::on_grid();
    window.click("Clean");
    window.click("Sample");
    window.drag_slider("Points", 0.15);
    window.click("Sample into a new layer");
    let sample = window.scene().layers[1].clone();
    let (ColourBy::Uniform(tint), Some([x, y, _])) =
        (&sample.appearance.colour_by, sample.position(1))
    else {
        panic!()
    };
    assert_eq!((sample.dataset.len(), x, y), (2, 20.0, 20.0));
    let notices = window.0.state().workspace().notices.shown();
    assert!(
        notices.is_empty(),
        "a notice covers the sampled corner: {notices:?}"
    );
    assert!(window.shows(*tint, SIDE * SIDE - 1));
    assert!(!window.shows(*tint, CENTRE + 3));

    let unlinked = window.pixels(window.view());
    window.click("Align & compare");
    window.click("Nearest");
    window.click("Find each point's nearest");
    assert!(differing(&unlinked, &window.pixels(window.view())) > 5000);
    assert!(window.0.query_by_label("441 of 441").is_some());
    window.click("Hidden");
    assert_eq!(differing(&unlinked, &window.pixels(window.view())), 0);
}

#[test]
fn walks_play_pause_step_and_scrub() {
    let mut window = Window::open(vec![Files::new().friends()]);
    window.click_at(window.place(0), 1);
    assert!(window.0.query_by_label("Go to cleo").is_some());
    window.click("Walks");
    window.0.get_by_label("Walk from ada").click();
    window.run_until(|window| {
        window
            .scene()
            .playback
            .as_ref()
            .is_some_and(|playback| playback.step > 1.0)
    });
    window.press(Key::Space);
    let (paused_at, paused) = (window.playback().step, window.pixels(window.view()));
    window.0.run_steps(5);
    assert_eq!(
        (window.playback().step, window.playback().playing),
        (paused_at, false)
    );

    window.press(Key::ArrowRight);
    assert_eq!(window.playback().step, paused_at.floor() + 1.0);
    window.drag_slider("Step", 0.75);
    assert!((55.0..65.0).contains(&window.playback().step));
    assert!(differing(&paused, &window.pixels(window.view())) > 200);

    window.drag_slider("Count", 0.0);
    assert_eq!(window.playback().walks.count(), 1);
    window.click("Play (Space)");
    assert_eq!(
        (window.playback().step, window.playback().playing),
        (80.0, false)
    );
}

#[test]
fn the_walks_tab_inspects_a_step_compares_and_trains() {
    let mut window = Window::open(vec![Files::new().write("path.edgelist", "a b\nb c\n")]);
    window.click_at(window.place(0), 1);
    window.click("Walks");
    window
        .0
        .get_by_role_and_label(Role::RadioButton, "Step")
        .click();
    window.rest();
    assert!(window.0.query_by_label("outward 50.00%").is_some());
    assert!(
        window.shows(turn_colour(Turn::Return), 0) && window.shows(turn_colour(Turn::Outward), 2)
    );
    window.drag_slider("In-out q", 1.0);
    assert!(window.0.query_by_label("return 99.01%").is_some());

    window.click("Compare");
    window.click("To the start");
    assert!(
        window
            .0
            .query_by_label("Hops from the start: 1.00 1.00")
            .is_some()
    );
    window.click("Learn");
    window.drag_slider("Dimension", 0.0);
    window.click("Train");
    assert_eq!(
        window.scene().layers[0]
            .dataset
            .features
            .as_ref()
            .map(|vectors| vectors.dim()),
        Some(2)
    );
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

#[test]
fn attributes_chosen_as_features_show_their_neighbours_in_a_second_colour() {
    let mut window = Window::on_grid();
    window.click_at(window.place(CENTRE), 1);
    let far_above = CENTRE - 8 * SIDE;
    assert!(!window.shows(FEATURE_COLOUR, far_above));
    ["File", "Attach features…"]
        .into_iter()
        .for_each(|label| window.click(label));
    window
        .0
        .get_by_role_and_label(Role::CheckBox, "level")
        .click();
    window.rest();
    window.click("Use 1 attribute");
    assert!(window.shows(FEATURE_COLOUR, far_above) && window.shows(NEIGHBOUR_COLOUR, CENTRE + 1));
    window.0.get_by_label("4 in both");
}

#[test]
fn a_shift_click_compares_two_points_and_draws_the_gradient() {
    let mut window = Window::on_grid();
    window.click_at(window.place(CENTRE), 1);
    let at = window.place(CENTRE + 3);
    window.drag(PointerButton::Primary, Modifiers::SHIFT, at, at);
    assert_eq!(
        (
            window.selection().row,
            window.scene().pair.as_ref().unwrap().row
        ),
        (CENTRE, CENTRE + 3)
    );
    window.0.get_by_label("4.50000");
    assert!(window.shows(GRADIENT_COLOUR, CENTRE + 5) && window.shows(GRADIENT_COLOUR, CENTRE - 2));
    window.click("Dot product");
    assert!(
        !window.shows(GRADIENT_COLOUR, CENTRE - 2)
            && window.shows(GRADIENT_COLOUR, CENTRE + 4 + SIDE)
    );
}
