//! Whole jobs on a graph: ranking, a path and a figure; growing a selection; arranging the nodes.

use nearwalk::app::Medium;
use nearwalk::scene::draw::INCOMING_COLOUR;
use nearwalk::scene::table::TableChange;
use nearwalk::scene::{Action, Layer, ViewChange};

use super::*;

fn layer(window: &Window) -> &Layer {
    window.scene().active_layer().unwrap()
}

fn row(window: &Window, name: &str) -> u32 {
    layer(window).rows_named(name)[0]
}

fn selected(window: &Window) -> String {
    let layer = layer(window);
    let rows = window
        .scene()
        .region
        .selected_in(layer.id())
        .unwrap()
        .rows();
    let mut names = Vec::from_iter(rows.into_iter().map(|row| layer.label_of(row)));
    names.sort();
    names.join(" ")
}

fn type_text(window: &mut Window, text: &str) {
    window.0.event(Event::Text(text.into()));
    window.0.run_steps(3);
}

fn open(files: &Files, text: &str) -> Window {
    let mut window = Window::open(vec![files.write("graph.csv", text)]);
    for notice in window.0.state().workspace().notices.shown() {
        window.0.state().send(Action::Dismiss(notice.clone()));
    }
    window.rest();
    window
}

#[test]
fn the_central_nodes_and_a_path_between_two_go_into_a_labelled_figure() {
    // A chain of five hubs, with fewer leaves from the first to the last.
    let hubs = ["Ada-North", "Bo-West", "Cy <&> East", "Di-South", "Ed-Isle"];
    let mut text = "source,target\n".to_owned();
    for (rank, hub) in hubs.iter().enumerate() {
        text.extend((0..12 - 2 * rank).map(|leaf| format!("{hub},leaf{rank}.{leaf}\n")));
        text.extend(hubs.get(rank + 1).map(|next| format!("{hub},{next}\n")));
    }
    let files = Files::new();
    let mut window = open(&files, &text);
    window.click("Most central nodes");
    let heights = hubs.map(|hub| window.0.get_by_label(&format!("Go to {hub}")).rect().top());
    assert!(heights.is_sorted(), "{heights:?}");

    // A node off the path must not hide it.
    window.click("Go to Ed-Isle");
    let ranks = &layer(&window).dataset.attribute("pagerank").unwrap().values;
    let rank = format!("{:.6}", ranks.number(row(&window, "Ed-Isle") as usize));
    assert!(
        window.0.query_all_by_label(&rank).next().is_some(),
        "{rank}"
    );
    window.click("Path");
    for (field, part) in [("From", "ada"), ("To", "south")] {
        window
            .0
            .get_by_role_and_label(Role::TextInput, field)
            .click();
        window.0.run_steps(3);
        type_text(&mut window, part);
        window.press(Key::Enter);
    }
    window.click("Find the path");
    let (_, path) = window.scene().shown_path().unwrap();
    assert_eq!(
        Vec::from_iter(path.iter().map(|&row| layer(&window).label_of(row))),
        hubs[..4]
    );

    window
        .0
        .state_mut()
        .save_picture(Medium::Figure, files.path("figure.svg"));
    window.run_until_idle();
    let svg = std::fs::read_to_string(files.path("figure.svg")).unwrap();
    for name in [
        "Ada-North",
        "Bo-West",
        "Cy &lt;&amp;&gt; East",
        "Di-South",
        "pagerank",
    ] {
        assert!(svg.contains(&format!(">{name}</text>")), "{name}");
    }
    assert_eq!(svg.matches("<title>").count(), 45);

    // Another node shows its neighbours, and Esc goes back to the path and then clears it.
    let other = Action::Select(layer(&window).id(), row(&window, "Ed-Isle"));
    window.0.state().send(other);
    window.rest();
    assert!(window.scene().shown_path().is_none());
    window.press(Key::Escape);
    assert!(window.scene().shown_path().is_some());
    window.press(Key::Escape);
    assert!(window.scene().shown_path().is_none());
}

#[test]
fn a_directed_selection_is_filtered_grown_exported_and_extracted() {
    let arcs = ["a,hub", "b,hub", "c,hub", "d,a", "hub,end", "x,y"];
    let text = String::from_iter(arcs.map(|arc| format!("{arc},Directed\n")));
    let files = Files::new();
    let mut window = open(&files, &format!("source,target,type\n{text}"));
    window.click_at(window.place(row(&window, "hub")), 1);
    for label in [
        "3 incoming edges",
        "1 outgoing edge",
        "Go to a",
        "Go to end",
    ] {
        assert!(window.0.query_by_label(label).is_some(), "{label}");
    }
    let [a, hub] = ["a", "hub"].map(|name| window.place(row(&window, name)));
    let near_a = window.pixels(Rect::from_center_size(a.lerp(hub, 0.3), Vec2::splat(5.0)));
    let is_warm = |pixel: &[u8; 3]| pixel[0] > 180 && pixel[2] <= INCOMING_COLOUR[2];
    assert!(near_a.iter().any(is_warm), "{near_a:?}");
    window.press(Key::Escape);

    window.0.key_press(Key::Slash);
    window.0.run_steps(3);
    type_text(&mut window, "in_degree >= 3");
    window.press(Key::Enter);
    window.press(Key::Escape);
    window.press(Key::A);
    window.click("In");
    assert_eq!(selected(&window), "hub");
    let notices = window.0.state().workspace().notices.shown();
    assert!(notices.iter().any(|it| it.text.contains("left out: 3")));

    let mut look = layer(&window).appearance.clone();
    look.conditions.clear();
    window
        .0
        .state()
        .send(Action::SetAppearance(layer(&window).id(), look));
    window.rest();
    window.click("In");
    assert_eq!(selected(&window), "a b c hub");
    window.click("Out");
    assert_eq!(selected(&window), "a b c end hub");
    window.press(Key::H);
    assert_eq!(selected(&window), "a b c d end hub");
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    window.run_until_idle();
    assert_eq!(selected(&window), "a b c end hub");

    window.click("List them");
    window
        .0
        .state()
        .send(Action::Table(TableChange::Export(files.path("rows.csv"))));
    window.rest();
    let table = std::fs::read_to_string(files.path("rows.csv")).unwrap();
    let lines = Vec::from_iter(
        table
            .lines()
            .skip(1)
            .map(|line| line.split_once(',').unwrap().1),
    );
    assert_eq!(
        lines,
        ["a,2,1,1", "hub,4,3,1", "b,1,0,1", "c,1,0,1", "end,1,1,0"]
    );

    window.click("Extract");
    let part = window.scene().layers[1].graph.as_ref().unwrap();
    assert_eq!(
        (part.node_count(), part.edge_count(), part.is_directed()),
        (5, 4, true)
    );
}

#[test]
fn a_flat_layout_pans_and_its_nodes_are_dragged() {
    let mut window = Window::open(vec![Files::new().friends()]);
    let drag = |window: &mut Window, from: Pos2, by: Vec2| {
        window.drag(PointerButton::Primary, Modifiers::NONE, from, from + by)
    };
    let places = |window: &Window| [0, 1].map(|row| window.place(row));
    let (before, shift) = (places(&window), vec2(20.0, -14.0));
    let corner = window.view().left_top() + vec2(70.0, 30.0);
    drag(&mut window, corner, shift);
    window.press(Key::Num1);
    assert_eq!(window.scene().camera.pitch, std::f64::consts::FRAC_PI_2);
    assert!(
        window.place(0).distance(before[0]) < 1.0,
        "a standard view only fits"
    );
    drag(&mut window, corner, shift);
    let panned = places(&window);
    assert!((0..2).all(|row| panned[row].distance(before[row] + shift) < 1.0));

    drag(&mut window, panned[0], 2.0 * shift);
    assert!(window.place(0).distance(panned[0] + 2.0 * shift) < 1.0);
    assert_eq!(window.place(1), panned[1]);
    assert!(window.0.query_by_label("Unpin 1 node").is_some());
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::Z);
    window.run_until_idle();
    assert_eq!(places(&window), panned);

    window.click("3-D");
    let yaw = window.scene().camera.yaw;
    drag(&mut window, corner, shift);
    assert_ne!(window.scene().camera.yaw, yaw);
}

#[test]
fn the_legend_makes_way_for_a_node() {
    let mut window = open(&Files::new(), "source,target\na,b\nb,c\n");
    let view = window.view();
    let [top, bottom] = [
        view.right_top() + vec2(-60.0, 40.0),
        view.right_bottom() - vec2(60.0, 40.0),
    ];
    let corner = Rect::from_center_size(top, Vec2::splat(40.0));
    let mut camera = window.scene().camera;
    camera.distance *= 20.0;
    let mut top_with_nodes_at = |at: Pos2| {
        let mut camera = camera;
        camera.pan((at - view.center()).into(), view.size().into());
        window.0.state().send(Action::View(ViewChange::Set(camera)));
        window.rest();
        window.pixels(corner)
    };
    let [clear, taken] = [view.center(), bottom].map(&mut top_with_nodes_at);
    assert!(differing(&clear, &taken) > clear.len() / 2);
}
