//! Text that can be read whole: not cut short, and not under something else.

use eframe::egui::Shape;
use eframe::epaint::TextShape;

use super::*;

impl Window {
    pub(super) fn texts(&self) -> Vec<&TextShape> {
        let mut shapes =
            Vec::from_iter(self.0.output().shapes.iter().map(|clipped| &clipped.shape));
        let mut texts = Vec::new();
        while let Some(shape) = shapes.pop() {
            match shape {
                Shape::Vec(inner) => shapes.extend(inner),
                Shape::Text(text) => texts.push(text),
                _ => {}
            }
        }
        texts
    }

    /// Visits each tab or tool in turn, and gives what was cut short there.
    fn cut_short(&mut self, tabs: &[&str]) -> Vec<String> {
        let mut cut = Vec::new();
        for tab in tabs {
            self.0.get_by_role_and_label(Role::RadioButton, tab).click();
            self.rest();
            let elided = self.texts().into_iter().filter(|text| text.galley.elided);
            cut.extend(elided.map(|text| format!("{tab}: {}", text.galley.text())));
        }
        cut
    }
}

#[test]
fn no_tool_cuts_its_words_short_in_the_smallest_window() {
    let files = Files::new();
    let mut window = Window::open(vec![
        files.grid("a.ply", [0.0; 2]),
        files.grid("b.ply", [0.5; 2]),
    ]);
    let tools = [
        "Clean",
        "Voxels",
        "Crop",
        "Sample",
        "Shape",
        "Clusters",
        "Align & compare",
        "Compare",
        "Volume",
        "Nearest",
        "Audit",
    ];
    assert_eq!(window.cut_short(&tools), [""; 0]);

    let survey = "x,y,z,scan_direction_flag\n636692.5596641234,849145.7577971234,426.46016982112343,0\n0,0,0,1\n";
    let mut window = Window::open(vec![files.write("survey.csv", survey)]);
    window.click_at(window.place(0), 1);
    assert_eq!(
        (window.selection().row, window.cut_short(&["Neighbours"])),
        (0, vec![])
    );

    let clique = (0..15).flat_map(|node| (0..node).map(move |other| format!("{node} {other}\n")));
    let mut window = Window::open(vec![
        files.write("clique.edgelist", &String::from_iter(clique)),
    ]);
    window.click_at(window.place(0), 1);
    let tabs = [
        "Graph",
        "Communities",
        "Centrality",
        "Components",
        "Path",
        "Walks",
        "Learn",
    ];
    assert_eq!(window.cut_short(&tabs), [""; 0]);
    window.click("Train");
    assert_eq!(window.cut_short(&["Neighbours", "Audit"]), [""; 0]);
}

#[test]
fn names_keep_clear_of_the_toolbar_and_the_legend() {
    let mesh =
        (0..240).flat_map(|node| [1, 16].map(|step| format!("node{node} node{}\n", node + step)));
    let mut window = Window::open(vec![
        Files::new().write("mesh.edgelist", &String::from_iter(mesh)),
    ]);
    let view = window.view();
    let toolbar = window
        .0
        .ctx
        .memory(|memory| memory.area_rect(egui::Id::unique("toolbar")))
        .unwrap();
    let legend = Rect::from_min_size(view.max - vec2(180.0, 60.0), vec2(160.0, 40.0));
    for cover in [toolbar, legend] {
        let middle = (0..256).fold(Vec2::ZERO, |sum, row| {
            sum + window.place(row).to_vec2() / 256.0
        });
        window.drag(
            PointerButton::Middle,
            Modifiers::NONE,
            view.center(),
            view.center() + (cover.center().to_vec2() - middle),
        );
        let names = window
            .texts()
            .into_iter()
            .filter(|text| text.galley.text().starts_with("node"));
        let names = Vec::from_iter(names.map(TextShape::visual_bounding_rect));
        assert!(names.iter().any(|name| name.intersects(cover.expand(40.0))));
        assert!(!names.iter().any(|name| name.intersects(cover)));
    }
}
