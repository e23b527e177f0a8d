//! Views, filters, clipping, choosing and measuring in the window.

use nearwalk::data::{Attribute, Dataset};
use nearwalk::scene::region::{Combine, Filter, Outline};
use nearwalk::scene::{Action, Appearance, Up, ViewChange, Workspace};
use nearwalk::scene::{Cut, RegionChange};

use super::*;
use crate::scene::file;
use crate::support::{opened, perform};

const UTM: [f64; 2] = [500_000.01, 5_000_000.02];

fn row(x: u32, y: u32) -> u32 {
    y * SIDE + x
}

fn block(xs: std::ops::RangeInclusive<u32>, ys: std::ops::RangeInclusive<u32>) -> Vec<u32> {
    ys.flat_map(|y| xs.clone().map(move |x| row(x, y)))
        .collect()
}

fn selected_rows(scene: &Scene) -> Vec<u32> {
    scene
        .region
        .selection
        .as_ref()
        .map_or_else(Vec::new, |selection| selection.rows().unwrap().rows())
}

impl Window {
    fn on_survey() -> Self {
        Self::open(vec![Files::new().grid("grid.ply", UTM)])
    }

    /// Half a step beyond a point of the grid, along both axes.
    fn beyond(&self, x: u32, y: u32) -> Pos2 {
        self.place(row(x, y))
            .lerp(self.place(row(x + 1, y + 1)), 0.5)
    }

    fn colour_of(&mut self, row: u32) -> [u8; 3] {
        self.pixels(Rect::from_center_size(self.place(row), Vec2::splat(1.0)))[0]
    }

    fn is_drawn(&mut self, row: u32) -> bool {
        self.colour_of(row).iter().any(|&level| level > 60)
    }

    fn is_marked(&mut self, row: u32) -> bool {
        matches!(self.colour_of(row), [180..=255, 0..150, _])
    }

    fn drag_left(&mut self, modifiers: Modifiers, from: Pos2, to: Pos2) {
        self.drag(PointerButton::Primary, modifiers, from, to);
    }
}

#[test]
fn boxes_and_lassos_choose_add_subtract_and_invert_without_moving_the_view() {
    let mut window = Window::on_survey();
    let camera = window.scene().camera;
    window.click("Select with a box (B)");
    window.drag_left(Modifiers::NONE, window.beyond(4, 4), window.beyond(8, 6));
    assert_eq!(selected_rows(window.scene()), block(5..=8, 5..=6));
    assert!(window.is_marked(row(5, 5)) && !window.is_marked(row(4, 5)));
    window.drag_left(Modifiers::SHIFT, window.beyond(8, 8), window.beyond(4, 6));
    window.drag_left(Modifiers::CTRL, window.beyond(6, 2), window.beyond(12, 12));
    assert_eq!(selected_rows(window.scene()), block(5..=6, 5..=8));
    window.press(Key::I);
    assert!(
        window.0.query_by_label("433 points selected").is_some() && !window.is_marked(row(5, 5))
    );

    window.press(Key::L);
    let path = [(4, 4), (7, 4), (7, 5), (5, 5), (5, 7), (4, 7)].map(|(x, y)| window.beyond(x, y));
    window.0.hover_at(path[0]);
    window.button(path[0], PointerButton::Primary, true, Modifiers::NONE);
    path.iter().for_each(|&at| window.0.hover_at(at));
    window.button(path[5], PointerButton::Primary, false, Modifiers::NONE);
    window.rest();
    let corner = [row(5, 5), row(6, 5), row(7, 5), row(5, 6), row(5, 7)];
    assert_eq!(
        (selected_rows(window.scene()), window.scene().camera),
        (corner.to_vec(), camera)
    );

    window.drag_left(Modifiers::NONE, window.beyond(9, 9), window.beyond(9, 9));
    window.press(Key::B);
    window.drag_left(
        Modifiers::NONE,
        window.beyond(9, 9),
        window.beyond(9, 9) + vec2(7.0, 7.0),
    );
    assert!(
        window
            .0
            .query_by_label("No point of grid.ply is in sight there.")
            .is_some()
    );
    assert_eq!(selected_rows(window.scene()), corner);

    window.click("Crop");
    let [source, cropped] = &window.scene().layers[..] else {
        panic!()
    };
    assert!(!source.visible && source.dataset.len() == 441 && cropped.name == "Crop of grid.ply");
    let mut expected = source.dataset.select(&corner);
    expected.set_attribute(Attribute::new("source_row", corner.to_vec()));
    assert_eq!(cropped.dataset, expected);
    assert!(window.is_drawn(row(5, 7)) && !window.is_drawn(row(6, 6)));
}

#[test]
fn the_box_has_handles_the_slice_steps_and_what_they_hide_cannot_be_selected() {
    let mut window = Window::on_survey();
    window.press(Key::O);
    window.press(Key::C);
    let handle = window.0.get_by_label("Upper X face").rect().center();
    window.drag_left(
        Modifiers::NONE,
        handle,
        window
            .place(row(12, 10))
            .lerp(window.place(row(13, 10)), 0.5),
    );
    let clip = window.scene().region.clip.unwrap();
    assert!(
        (clip.max[0] - UTM[0] - 12.5).abs() < 0.05 && clip.min[..2] == UTM,
        "{clip:?}"
    );
    assert!(window.is_drawn(row(12, 5)) && !window.is_drawn(row(13, 5)));
    window.click_at(window.place(row(15, 5)), 1);
    assert!(window.scene().selection.is_none());
    window.press(Key::A);
    assert_eq!(selected_rows(window.scene()), block(0..=12, 0..=20));

    window.click("Remove the clipping box");
    window.press(Key::X);
    let slice = window.scene().region.slice.unwrap();
    assert_eq!((slice.position, slice.thickness), (500_010.0, 0.5));
    assert!(window.is_drawn(row(10, 5)) && !window.is_drawn(row(11, 5)));
    (0..2).for_each(|_| window.press(Key::CloseBracket));
    assert!(!window.is_drawn(row(10, 5)) && window.is_drawn(row(11, 5)));
}

#[test]
fn the_histogram_sets_the_range_or_filters_and_categories_can_be_hidden() {
    let mut window = Window::on_survey();
    let choose = |window: &mut Window, menu: &str, item: &str| {
        window.0.get_by_role_and_label(Role::ComboBox, menu).click();
        window.rest();
        window.click(item);
    };
    choose(&mut window, "Colour by", "level");
    let drag = |window: &mut Window, from: f32, to: f32| {
        let bars = window.0.get_by_label("Histogram").rect().shrink(7.0);
        let [from, to] = [from, to].map(|level| bars.lerp_inside([(level + 0.5) / 21.0, 0.5]));
        window.drag_left(Modifiers::NONE, from, to);
    };
    let top = window.colour_of(row(20, 5));
    drag(&mut window, 20.0, 5.0);
    assert_eq!(window.scene().layers[0].appearance.range, Some([0.0, 5.0]));
    assert!(window.shows(top, row(6, 5)));

    window
        .0
        .get_by_role_and_label(Role::RadioButton, "Filter")
        .click();
    window.rest();
    drag(&mut window, 0.0, 8.0);
    assert_eq!(
        window.scene().layers[0].appearance.filter,
        Some(Filter::Within([8.0, 20.0]))
    );
    assert!(!window.is_drawn(row(7, 5)) && window.is_drawn(row(8, 5)));
    window.click("Extract");
    assert_eq!(window.scene().layers[1].dataset.len(), 13 * 21);

    let mut window = Window::on_survey();
    choose(&mut window, "Colour by", "level");
    choose(&mut window, "Map", "categories");
    window.click("Hide 3");
    assert!(!window.is_drawn(row(3, 5)) && window.is_drawn(row(4, 5)));
    window.click("Show all");
    assert!(window.is_drawn(row(3, 5)));
}

#[test]
fn two_clicks_measure_in_64_bits_and_escape_backs_out() {
    let mut window = Window::on_survey();
    window.press(Key::M);
    [row(5, 5), row(8, 9), row(10, 10), row(10, 12), CENTRE]
        .into_iter()
        .for_each(|row| window.click_at(window.place(row), 1));
    let [first, second] = window.scene().region.rulers[..] else {
        panic!()
    };
    assert_eq!(
        (first.offset(), first.length(), second.length()),
        ([3.0, 4.0, 0.0], 5.0, 2.0)
    );
    assert!(
        window
            .0
            .query_by_label("Δx 3.000   Δy 4.000   Δz 0.000")
            .is_some()
    );
    assert!(window.is_drawn(row(5, 5)) && window.scene().selection.is_none());
    assert_eq!(window.copied_by("Copy").lines().count(), 3);
    window.click("Remove measurement 1");
    (0..2).for_each(|_| window.press(Key::Escape));
    window.click_at(window.place(row(3, 3)), 1);
    assert_eq!(
        (&window.scene().region.rulers[..], window.selection().row),
        (&[second][..], row(3, 3))
    );
}

#[test]
fn keys_turn_to_standard_views_and_keep_the_projection() {
    let mut window = Window::on_survey();
    window.press(Key::O);
    window.press(Key::Num1);
    assert!(window.place(row(3, 0)).distance(window.place(row(3, 20))) < 0.01);
    window.press(Key::Num4);
    assert!(window.place(row(0, 3)).distance(window.place(row(20, 3))) < 0.01);
    window.click("Orthographic or perspective (O)");
    assert!(window.place(row(0, 3)).distance(window.place(row(20, 3))) > 10.0);
}

/// A strip of three squares, with a listed edge across each.
const STRIP: &str = "ply\nformat ascii 1.0\ncomment surveyed\nelement vertex 8\nproperty float x\nproperty float y\n\
    property float z\nproperty uchar tag\nelement face 3\nproperty list uchar int vertex_indices\nproperty uchar red\n\
    element edge 3\nproperty int vertex1\nproperty int vertex2\nend_header\n\
    0 0 0 0\n0 1 0 1\n1 0 0 2\n1 1 0 3\n2 0 0 4\n2 1 0 5\n3 0 0 6\n3 1 0 7\n\
    4 0 2 3 1 10\n4 2 4 5 3 20\n4 4 6 7 5 30\n0 3\n2 5\n4 7\n";

/// Chooses the points whose x is near this.
fn column(workspace: &Workspace, combine: Combine, x: f64) -> Action {
    let (camera, size) = (workspace.scene.camera, [500.0; 2]);
    let corners = [
        [x - 0.2, -0.2],
        [x + 0.2, -0.2],
        [x + 0.2, 1.2],
        [x - 0.2, 1.2],
    ];
    let corners = corners
        .map(|[x, y]| camera.project([x, y, 0.0], size).unwrap().0)
        .to_vec();
    Action::Region(RegionChange::Select(
        combine,
        Some(Outline {
            camera,
            size,
            corners,
        }),
    ))
}

fn cells(dataset: &Dataset, table: &str) -> Vec<Vec<String>> {
    let table = dataset.table(table).unwrap();
    table
        .columns
        .iter()
        .map(|column| (0..table.len).map(|row| column.values.text(row)).collect())
        .collect()
}

#[test]
fn deleting_keeps_attributes_and_the_faces_and_edges_that_stay_whole() {
    let (mut workspace, _) = opened(Files::new().write("strip.ply", STRIP));
    let cut = |cut| Action::Region(RegionChange::Cut(cut));
    let all = Action::Region(RegionChange::Select(Combine::Replace, None));
    for (actions, error) in [
        (vec![cut(Cut::Crop)], "Select some points first"),
        (vec![all, cut(Cut::Delete)], "would be left"),
    ] {
        perform(&mut workspace, actions);
        assert!(
            workspace
                .notices
                .shown()
                .iter()
                .any(|notice| notice.text.contains(error)),
            "{error}"
        );
        assert_eq!(workspace.scene.layers.len(), 1);
    }

    // None waits for the one before, and none may be lost.
    let mut actions = vec![column(&workspace, Combine::Replace, 0.0)];
    actions
        .extend([Combine::Add, Combine::Subtract].map(|combine| column(&workspace, combine, 3.0)));
    perform(
        &mut workspace,
        actions.into_iter().chain([cut(Cut::Delete)]),
    );
    let (source, rest) = (
        &workspace.scene.layers[0].dataset,
        &workspace.active_layer().unwrap().dataset,
    );
    assert_eq!(
        (
            source.len(),
            rest.len(),
            rest.attribute("tag").unwrap().values.number(0)
        ),
        (8, 6, 2.0)
    );
    assert_eq!(cells(rest, "face"), [["0 2 3 1", "2 4 5 3"], ["20", "30"]]);
    assert_eq!(cells(rest, "edge"), [["0", "2"], ["3", "5"]]);
    assert_eq!(
        (rest.graph.as_ref().unwrap().edge_count(), &rest.provenance),
        (9, &source.provenance)
    );
}

#[test]
fn a_stored_selection_finds_its_points_again() {
    let files = Files::new();
    let (mut workspace, _) = opened(files.write("strip.ply", STRIP));
    let actions = [
        column(&workspace, Combine::Replace, 1.0),
        Action::Region(RegionChange::Select(Combine::Invert, None)),
    ];
    perform(&mut workspace, actions);
    let scene = files.path("strip.nearwalk");
    file::save(&mut workspace, &scene);
    assert_eq!(selected_rows(&file::open(&scene).scene), [0, 1, 4, 5, 6, 7]);

    let miscounted = file::with_manifest(&std::fs::read(&scene).unwrap(), |manifest| {
        manifest["region"]["selection"]["count"] = 5.into();
    });
    std::fs::write(&scene, miscounted).unwrap();
    let reopened = file::open(&scene);
    assert_eq!(reopened.scene.layers.len(), 1);
    assert!(selected_rows(&reopened.scene).is_empty());
}

#[test]
fn a_filter_of_heights_ends_when_another_axis_is_up() {
    let (mut workspace, id) = opened(Files::new().write("strip.ply", STRIP));
    let look = Appearance {
        filter: Some(Filter::Within([0.0; 2])),
        ..Appearance::default()
    };
    for (up, is_kept) in [(Up::Z, true), (Up::Y, false)] {
        perform(
            &mut workspace,
            [
                Action::SetAppearance(id, look.clone()),
                Action::View(ViewChange::SetUp(up)),
            ],
        );
        assert_eq!(
            workspace.scene.layers[0].appearance.filter.is_some(),
            is_kept
        );
    }
}
