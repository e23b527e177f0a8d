//! Selecting a point, and the searches that start from it.

use super::*;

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
