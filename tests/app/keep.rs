//! Undo, the questions about scenes, pictures, themes and what the window remembers.

use std::collections::HashMap;
use std::fs::File;
use std::io::BufReader;
use std::path::Path;

use eframe::egui::{
    Color32, Event, Key, Modifiers, PointerButton, Rect, Role, ViewportCommand, ViewportEvent,
    ViewportId,
};
use eframe::{App, Storage};
use egui_kittest::kittest::{NodeT, Queryable};
use nearwalk::app::Medium;
use nearwalk::scene::{Action, Appearance, ColourBy, DocumentStep, Task, Workspace};

use super::{Window, differing};
use crate::support::{CENTRE, Files};

/// Settings in memory, far from the user's own.
#[derive(Default)]
struct Memory(HashMap<String, String>);

impl Storage for Memory {
    fn get_string(&self, key: &str) -> Option<String> {
        self.0.get(key).cloned()
    }

    fn set_string(&mut self, key: &str, value: String) {
        self.0.insert(key.to_owned(), value);
    }

    fn remove_string(&mut self, key: &str) {
        self.0.remove(key);
    }

    fn flush(&mut self) {}
}

impl Window {
    fn work(&self) -> &Workspace {
        self.0.state().workspace()
    }

    fn send(&mut self, action: Action) {
        self.0.state().send(action);
        self.run_until_idle();
    }

    fn chord(&mut self, modifiers: Modifiers, key: Key) {
        self.0.key_press_modifiers(modifiers, key);
        self.run_until_idle();
    }

    fn choose(&mut self, path: &[&str]) {
        for label in path {
            self.0
                .query_all_by_label_contains(label)
                .next_back()
                .expect("the menu has it")
                .click();
            self.0.run_steps(3);
        }
        self.rest();
    }

    /// Whether the window refuses the desktop's request to close it.
    fn stays_when_closed(&mut self) -> bool {
        self.0
            .input_mut()
            .viewports
            .entry(ViewportId::ROOT)
            .or_default()
            .events
            .push(ViewportEvent::Close);
        self.0.step();
        let stays = self.0.output().viewport_output[&ViewportId::ROOT]
            .commands
            .contains(&ViewportCommand::CancelClose);
        self.0.run_steps(3);
        stays
    }

    fn type_number(&mut self, label: &str, number: u32) {
        self.0
            .get_by_role_and_label(Role::SpinButton, label)
            .click();
        self.0.run_steps(2);
        self.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
        self.0.event(Event::Text(number.to_string()));
        self.press(Key::Enter);
    }

    fn save_picture(&mut self, medium: Medium, path: &Path) {
        self.0.state_mut().save_picture(medium, path.to_owned());
        self.run_until_idle();
    }
}

/// The size and the RGBA pixels of a PNG's first frame, and how many frames it has.
fn read_png(path: &Path) -> ([u32; 2], Vec<[u8; 4]>, u32) {
    let mut reader = png::Decoder::new(BufReader::new(File::open(path).unwrap()))
        .read_info()
        .unwrap();
    let frames = reader
        .info()
        .animation_control
        .map_or(1, |control| control.num_frames);
    let mut bytes = vec![0; reader.output_buffer_size().unwrap()];
    let first = reader.next_frame(&mut bytes).unwrap();
    let pixels = bytes.as_chunks().0.to_vec();
    (1..frames).for_each(|_| _ = reader.next_frame(&mut bytes).unwrap());
    ([first.width, first.height], pixels, frames)
}

#[test]
fn a_dragged_slider_is_undone_by_one_key_and_the_title_follows() {
    let mut window = Window::on_grid();
    assert_eq!(window.0.state().title(), "grid.ply – Nearwalk");
    let size = |window: &Window| window.scene().layers[0].appearance.point_size;
    let rail = window.0.get_by_role_and_label(Role::Slider, "Size").rect();
    window.0.hover_at(rail.center());
    window.button(rail.center(), PointerButton::Primary, true, Modifiers::NONE);
    let sizes = [0.6, 0.7, 0.8].map(|share| {
        window.0.hover_at(rail.lerp_inside([share, 0.5]));
        window.0.run_steps(2);
        size(&window)
    });
    assert!(sizes.is_sorted_by(|a, b| a < b));
    window.button(
        rail.lerp_inside([0.8, 0.5]),
        PointerButton::Primary,
        false,
        Modifiers::NONE,
    );
    window.rest();
    assert_eq!(window.0.state().title(), "grid.ply* – Nearwalk");

    for redo in [
        (Modifiers::COMMAND | Modifiers::SHIFT, Key::Z),
        (Modifiers::COMMAND, Key::Y),
    ] {
        window.chord(Modifiers::COMMAND, Key::Z);
        assert_eq!(
            (size(&window), window.0.state().title().as_str()),
            (1.0, "grid.ply – Nearwalk")
        );
        window.chord(redo.0, redo.1);
        assert_eq!(size(&window), sizes[2]);
    }
    window.chord(Modifiers::COMMAND, Key::F);
    window.chord(Modifiers::COMMAND, Key::Z);
    assert_eq!(size(&window), sizes[2], "a text field has its own undo");
    window.click("Edit");
    window.choose(&["Undo changing the look of grid.ply"]);
    assert_eq!(size(&window), 1.0);
}

#[test]
fn closing_with_unsaved_work_asks_first() {
    let files = Files::new();
    let mut window = Window::open(vec![files.grid("grid.ply", [0.0; 2])]);
    let id = window.scene().layers[0].id();
    window.send(Action::Document(DocumentStep::Save(
        files.path("work.nearwalk"),
    )));
    window.send(Action::BuildGraph(id));
    assert_eq!(window.0.state().title(), "work.nearwalk* – Nearwalk");
    assert!(window.stays_when_closed());
    window.chord(Modifiers::COMMAND, Key::Z);
    assert!(
        window.scene().layers[0].graph.is_some(),
        "keys wait for the answer"
    );
    window.click("Cancel");
    assert!(!window.work().document.is_closed && window.0.query_by_label("Don't save").is_none());

    window.chord(Modifiers::COMMAND, Key::Q);
    window.0.get_by_label("Save").click();
    window.run_until(|window| window.work().document.is_closed);

    std::fs::rename(files.path("grid.ply"), files.path("moved.ply")).unwrap();
    let mut window = Window::open(vec![files.path("work.nearwalk")]);
    window.0.get_by_label("Where is grid.ply?");
    window.send(Action::Document(DocumentStep::Locate(
        files.path("moved.ply"),
    )));
    assert!(window.scene().layers[0].graph.is_some());
    window.chord(Modifiers::COMMAND, Key::N);
    window.click("Don't save");
    assert!(window.scene().layers.is_empty() && !window.stays_when_closed());
}

#[test]
fn a_picture_looks_like_the_view_at_any_size() {
    let (files, mut window) = (Files::new(), Window::on_grid());
    let layer = &window.scene().layers[0];
    let look = Appearance {
        colour_by: ColourBy::Attribute("level".into()),
        ..layer.appearance.clone()
    };
    let id = layer.id();
    window.send(Action::SetAppearance(id, look));
    window.send(Action::Select(id, CENTRE));
    // This tab has no button over the view.
    window.click("Graph");
    let view = window.view();
    let shown = window.pixels(Rect::from_min_size(view.min, view.size() - [0.5; 2].into()));

    window.chord(Modifiers::COMMAND, Key::P);
    window
        .0
        .get_by_role_and_label(Role::RadioButton, "View")
        .click();
    window.rest();
    window.save_picture(Medium::Still, &files.path("same.png"));
    let (size, pixels, _) = read_png(&files.path("same.png"));
    assert_eq!(size, [view.width() as u32, view.height() as u32]);
    let is_near =
        |(a, b): (&[u8; 3], &[u8; 4])| (0..3).all(|channel| a[channel].abs_diff(b[channel]) < 8);
    // Only the window has the toolbar, at its left edge.
    let is_beside_toolbar = |place: u32| place % size[0] > 60;
    let others = (0..)
        .zip(shown.iter().zip(&pixels))
        .filter(|&(place, pair)| is_beside_toolbar(place) && !is_near(pair))
        .count();
    assert!(
        others < 20,
        "{others} pixels differ from the window, with its legend and scale bar"
    );

    window.type_number("Width", 3001);
    window.type_number("Height", 2000);
    window.click("Light");
    window.save_picture(Medium::Still, &files.path("large.png"));
    let (size, pixels, _) = read_png(&files.path("large.png"));
    assert_eq!(size, [3001, 2000]);
    assert!(
        pixels[0].iter().all(|&level| level > 200),
        "the backdrop is light"
    );
    let deep_amber = [194, 135, 0];
    assert!(is_near((&deep_amber, &pixels[1000 * 3001 + 1500])));

    window.type_number("Width", 100_000);
    assert!(
        window
            .0
            .get_by_label("Save…")
            .accesskit_node()
            .is_disabled()
    );
    window.save_picture(Medium::Still, &files.path("huge.png"));
    assert!(
        window
            .work()
            .notices
            .shown()
            .last()
            .unwrap()
            .text
            .contains("pixels a side")
    );
    assert!(!files.path("huge.png").exists());
}

#[test]
fn walks_become_an_animation_unless_that_is_cancelled() {
    let files = Files::new();
    let mut window = Window::open(vec![files.friends()]);
    window.send(Action::Select(window.scene().layers[0].id(), 0));
    window.0.key_press(Key::Space);
    window.run_until(|window| window.scene().playback.is_some());
    window.press(Key::Space);
    let step = window.playback().step;
    window.click("File");
    window.choose(&["Save the walks as an animation"]);
    [("Width", 240), ("Height", 160), ("Seconds", 1)]
        .into_iter()
        .for_each(|(label, value)| window.type_number(label, value));

    window.save_picture(Medium::Animation, &files.path("walks.png"));
    let (size, _, frames) = read_png(&files.path("walks.png"));
    assert_eq!((size, frames), ([240, 160], 21));
    window.save_picture(Medium::Animation, &files.path("walks.gif"));
    let decoder = gif::Decoder::new(File::open(files.path("walks.gif")).unwrap()).unwrap();
    let frames: Vec<_> = decoder.into_iter().map(Result::unwrap).collect();
    assert_eq!(
        (frames.len(), frames[0].width, frames[0].height),
        (21, 240, 160)
    );
    assert!(
        frames[1..]
            .iter()
            .all(|frame| frame.width > 1 && frame.width < 240),
        "each holds just what moved"
    );
    assert_eq!(
        window.playback().step,
        step,
        "the window's own walks stay where they were"
    );

    window.type_number("Seconds", 120);
    window
        .0
        .state_mut()
        .save_picture(Medium::Animation, files.path("long.gif"));
    window.run_until(|window| {
        window
            .work()
            .activities()
            .any(|activity| activity.progress.fraction() > Some(0.0))
    });
    window.send(Action::Cancel(Task::Export(files.path("long.gif"))));
    window.run_until(|_| std::fs::read_dir(files.path("")).unwrap().count() == 3);
}

#[test]
fn each_window_has_its_own_theme() {
    let (mut light, mut dark) = (Window::on_grid(), Window::on_grid());
    let panel = Rect::from_min_size([0.0, 0.0].into(), [240.0, 720.0].into());
    let before = dark.pixels(panel);
    light.click("View");
    light.choose(&["Theme", "Light"]);
    dark.0.run_steps(2);
    assert_eq!(differing(&before, &dark.pixels(panel)), 0);
    light.0.run_steps(2);
    for area in [
        panel,
        Rect::from_min_size(light.view().min, [20.0; 2].into()),
    ] {
        let pixels = light.pixels(area);
        let is_light = |&&[red, green, blue]: &&[u8; 3]| {
            Color32::from_rgb(red, green, blue).intensity() > 0.75
        };
        assert!(pixels.iter().filter(is_light).count() > pixels.len() * 9 / 10);
    }
}

#[test]
fn recent_files_and_overlays_outlast_the_window() {
    let (files, mut storage) = (Files::new(), Memory::default());
    let mut window = Window::open(vec![files.friends()]);
    window.click("View");
    window.choose(&["Names"]);
    window.0.state_mut().save(&mut storage);

    let mut window = Window::open_with(
        vec![files.grid("grid.ply", [0.0; 2])],
        Some(Box::leak(Box::new(storage))),
    );
    window.click("File");
    window.choose(&["Open recent", "friends.edgelist"]);
    assert_eq!(window.scene().layers[1].name, "friends.edgelist");
    window.click("View");
    assert_eq!(
        format!(
            "{:?}",
            window.0.get_by_label("Names").accesskit_node().toggled()
        ),
        "Some(False)"
    );
}

#[test]
fn the_shortcut_sheet_fits_the_smallest_window() {
    let mut window = Window::on_grid();
    window.press(Key::F1);
    for name in [
        "Orbit, or pan a flat layout",
        "Undo",
        "Save a picture",
        "Fit everything",
        "Step forward",
        "Usual interface",
    ] {
        let rect = window
            .0
            .query_all_by_label(name)
            .next_back()
            .expect(name)
            .rect();
        assert!(
            window.0.ctx.content_rect().shrink(30.0).contains_rect(rect),
            "{name} is at {rect}"
        );
    }
}

#[test]
fn the_zoom_keys_always_leave_room_for_the_view() {
    let mut window = Window::on_grid();
    (0..12).for_each(|_| window.chord(Modifiers::COMMAND, Key::Plus));
    assert!(
        window.0.ctx.zoom_factor() > 1.3 && window.view().size().min_elem() > 250.0,
        "{}",
        window.view()
    );
}
