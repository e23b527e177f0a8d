//! The real window, driven by mouse and keyboard events, and judged by its state and its pixels.

mod focus;
mod frame;
mod graphs;
mod keep;
mod look;
mod mouse;
mod neighbours;
mod networks;
mod opening;
mod recovery;
mod rows;
mod streamed;
mod surveys;
mod tools;
mod walks;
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
        Self::launch(files, ReadOptions::default(), storage)
    }

    fn launch(
        files: Vec<PathBuf>,
        options: ReadOptions,
        storage: Option<&'static dyn eframe::Storage>,
    ) -> Self {
        let builder = Harness::builder()
            .with_size([1280.0, 720.0])
            .with_step_dt(0.05)
            .with_render_cursor(false);
        let explorer = |creation: &mut eframe::CreationContext| {
            creation.storage = storage;
            Explorer::new(creation, files, options, Device::Auto).unwrap()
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
