//! Playing walks, and the Walks tab.

use super::*;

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
