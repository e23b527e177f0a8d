//! A layer whose rows change under the mouse.

use nearwalk::data::memory::Budget;
use nearwalk::scene::{Action, Side, ViewChange};

use super::*;
use crate::support::surveys::scan;

/// It shows so many points that their picture is made in the background.
fn survey(files: &Files) -> Window {
    let options = ReadOptions {
        memory: Some(Budget(100 << 20)),
        ..ReadOptions::default()
    };
    Window::launch(vec![scan(files, "las")], options, None)
}

#[test]
fn neighbours_show_in_their_places_before_the_picture_has_their_rows() {
    let files = Files::new();
    let mut window = survey(&files);
    let layer = &window.scene().layers[0];
    let (id, middle) = (layer.id(), layer.dataset.len() as u32 / 2);
    window.0.state().send(Action::Select(id, middle));
    window.run_until(|it| {
        it.scene()
            .selected()
            .is_some_and(|it| !it.0.neighbours.is_empty())
    });
    let row = window.selection().row;
    assert!(row != middle && window.shows(SELECTION_COLOUR, row));
    window.run_until_idle();
    assert!(window.0.query_by_label("Still checking").is_none());
}

#[test]
fn the_wheel_zooms_towards_the_ground_under_the_pointer() {
    let files = Files::new();
    let mut window = survey(&files);
    let mut camera = window.scene().camera;
    camera.look_from(Side::Top);
    camera.target[2] = -300.0;
    window.0.state().send(Action::View(ViewChange::Set(camera)));
    window.run_until_idle();
    window.0.hover_at(window.view().center());
    window.0.event(Event::Zoom(100.0));
    window.rest();
    assert!(window.scene().camera.target[2].abs() < 1e-6);
    assert!(window.scene().camera.distance < camera.distance / 50.0);
}
