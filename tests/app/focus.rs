//! What was asked about is bright, and the rest steps back.

use super::*;

const CORNER: u32 = SIDE * SIDE - 1;

impl Window {
    /// How far a row's colour is from the backdrop's.
    fn contrast(&mut self, row: u32) -> u32 {
        let places = [self.place(row), self.view().right_top() + vec2(-4.0, 4.0)];
        let [own, backdrop] =
            places.map(|at| self.pixels(Rect::from_center_size(at, Vec2::splat(1.5)))[0]);
        (0..3)
            .map(|channel| u32::from(own[channel].abs_diff(backdrop[channel])))
            .sum()
    }

    fn pause_walks_at(&mut self, step: f64) {
        self.run_until(|window| window.scene().playback.is_some());
        let seek = nearwalk::scene::Transport::Seek(step);
        self.0
            .state()
            .send(nearwalk::scene::Action::Transport(seek));
        self.rest();
    }

    pub(super) fn writes(&self, text: &str) -> bool {
        self.texts().iter().any(|shape| shape.galley.text() == text)
    }
}

#[test]
fn a_click_dims_the_rest_of_a_scan_and_one_button_plays_walks() {
    for theme in [egui::Theme::Dark, egui::Theme::Light] {
        let mut window = Window::on_grid();
        window.0.ctx.set_theme(theme);
        window.rest();
        let plain = window.contrast(CORNER);
        window.click_at(window.place(CENTRE), 1);
        assert!(window.contrast(CORNER) < plain * 2 / 3, "{theme:?}");
        window.click("View");
        window.click("Dim the rest");
        assert_eq!(window.contrast(CORNER), plain);

        window.0.get_by_label("Play walks from here").click();
        window.pause_walks_at(20.0);
        assert_eq!(window.playback().walks.path(0)[0], CENTRE);
        assert!(window.0.query_by_label("Play walks from here").is_none());
    }
}

#[test]
fn neighbours_keep_their_colours_and_walkers_carry_names() {
    let line = "ada bo\nbo cy\ncy di\ndi ed\ned flo\n";
    let mut window = Window::open(vec![Files::new().write("line.edgelist", line)]);
    let [near, far] = [1, 4].map(|row| window.contrast(row));
    window.click_at(window.place(0), 1);
    assert_eq!(window.contrast(1), near);
    assert!(window.contrast(4) < far * 2 / 3);

    window.0.key_press(Key::Space);
    window.pause_walks_at(1.0);
    window.click("Neighbours");
    assert!(window.writes("bo") && !window.writes("ed"));
}

#[test]
fn a_sweep_opens_on_its_bulk_and_f_shows_the_rest() {
    let point = |index: usize| {
        let range = 1.0 / (1.01 - (index / 200) as f64 / 32.0);
        let (sin, cos) = (index as f64 * std::f64::consts::TAU / 200.0).sin_cos();
        format!("{},{},{}\n", range * cos, range * sin, 0.01 * range)
    };
    let sweep = "x,y,z\n".to_owned() + &String::from_iter((0..6400).map(point));
    let mut window = Window::open(vec![Files::new().write("sweep.csv", &sweep)]);
    let opened = window.scene().camera.distance;
    assert!((0..5400).all(|row| window.view().contains(window.place(row))));
    window.press(Key::F);
    assert!(window.scene().camera.distance > 2.0 * opened);
}
