//! A graph in the window: hovering, finding, and its structure.

use egui_kittest::Node;
use egui_kittest::kittest::NodeT;

use super::*;

impl Window {
    fn row_named(&self, name: &str) -> u32 {
        self.scene().layers[0].rows_named(name)[0]
    }

    /// The highest level of red half way along an edge.
    fn edge_level(&mut self, ends: [&str; 2]) -> u8 {
        let [start, end] = ends.map(|name| self.place(self.row_named(name)));
        let pixels = self.pixels(Rect::from_center_size(
            start.lerp(end, 0.5),
            Vec2::splat(4.0),
        ));
        pixels.iter().map(|pixel| pixel[0]).max().unwrap()
    }
}

#[test]
fn hovering_lights_the_edges_of_one_node() {
    let mut window = Window::open(vec![Files::new().friends()]);
    let levels = |window: &mut Window| {
        [["dirk", "edna"], ["bob", "cleo"]].map(|ends| window.edge_level(ends))
    };
    let before = levels(&mut window);
    window.0.hover_at(window.place(window.row_named("edna")));
    window.run_until_idle();
    let [own, other] = levels(&mut window);
    assert!(
        before[0] < 120 && own > 170 && other == before[1],
        "{before:?}, then {own} and {other}"
    );
    window.rest();
    assert_eq!(levels(&mut window), before);
}

#[test]
fn typing_lists_the_matching_names() {
    let mut window = Window::open(vec![Files::new().friends()]);
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::F);
    window.run_until_idle();
    window.0.event(Event::Text("E".into()));
    window.run_until_idle();
    assert_eq!(window.0.query_all_by_label_contains("Go to ").count(), 2);
    window.click("Go to edna");
    assert_eq!(window.selection().row, window.row_named("edna"));
    assert!(window.0.query_by_label("Go to dirk").is_some());
}

#[test]
fn the_graph_tab_counts_and_colours_components_and_dead_ends() {
    let edges = "source,target,type\na,b,Directed\nb,c,Directed\nb,d,Directed\ne,f,Directed\n";
    let mut window = Window::open(vec![Files::new().write("flow.csv", edges)]);
    window.click("Graph");
    assert!(
        window.0.query_by_label("2, the largest 66.6%").is_some()
            && window.0.query_by_label("3").is_some()
    );
    assert!(window.0.query_by_label("Clean").is_none());
    for (clicks, name, expected) in [
        (&["Dead ends"][..], "dead_end", "no no yes yes no yes"),
        (
            &["Components", "Find components"],
            "component",
            "0 0 0 0 1 1",
        ),
        (&["Strong"], "component", "0 1 2 3 4 5"),
        (
            &["Communities", "Find communities"],
            "community",
            "0 0 0 0 1 1",
        ),
        (
            &["Centrality", "Measure", "Degree"],
            "degree",
            "1 3 1 1 1 1",
        ),
    ] {
        for &label in clicks {
            let is_control = |node: &Node| node.accesskit_node().role() != Role::Label;
            window
                .0
                .query_all_by_label(label)
                .find(is_control)
                .unwrap()
                .click();
            window.rest();
        }
        let layer = &window.scene().layers[0];
        let values = &layer.dataset.attribute(name).unwrap().values;
        assert_eq!(
            Vec::from_iter((0..6).map(|row| values.text(row))).join(" "),
            expected
        );
        assert_eq!(layer.appearance.colour_by.name(), name);
    }
}

#[test]
fn a_path_is_drawn_and_follows_the_node_that_is_chosen() {
    let mut window = Window::open(vec![Files::new().friends()]);
    for label in ["Graph", "Path", "Find the path"] {
        window.click(label);
    }
    assert!(window.edge_level(["dirk", "edna"]) > 200 && window.edge_level(["ada", "bob"]) < 120);
    window.click_at(window.place(window.row_named("cleo")), 1);
    window
        .0
        .query_all_by_label("Selected")
        .last()
        .unwrap()
        .click();
    window.rest();
    assert!(window.edge_level(["dirk", "edna"]) < 120 && window.edge_level(["ada", "bob"]) > 200);
    assert!(
        window
            .copied_by("Copy command")
            .contains("friends.edgelist ada cleo -o")
    );

    window
        .0
        .get_by_role_and_label(Role::TextInput, "From")
        .click();
    window.rest();
    window.0.key_press_modifiers(Modifiers::COMMAND, Key::A);
    window.0.event(Event::Text("edna".into()));
    window.rest();
    window.0.key_press(Key::Enter);
    window.rest();
    assert!(window.edge_level(["dirk", "edna"]) > 200);
}
