//! The mouse on the view and on a slider.

use super::*;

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
