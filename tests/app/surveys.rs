//! Cropping, classes and sections, by mouse and keys.

use eframe::egui::{Event, Key, Role};
use egui_kittest::kittest::Queryable;
use nearwalk::data::Categories;
use nearwalk::scene::{Action, ColourBy};

use super::Window;
use crate::support::Files;

/// A slope with ground on its west and a building on its east.
fn site(files: &Files) -> Window {
    let row = |row: u32| {
        let (x, y) = (row % 20, row / 20);
        format!(
            "{x},{y},{},{}\n",
            f64::from(x) / 8.0,
            if x < 12 { 2 } else { 6 }
        )
    };
    let rows = String::from_iter((0..400).map(row));
    Window::open(vec![
        files.write("site.csv", &format!("x,y,z,classification\n{rows}")),
    ])
}

#[test]
fn classes_have_their_names_and_colours_and_a_condition_crops_by_them() {
    let mut window = site(&Files::new());
    let layer = &window.scene().layers[0];
    let mut look = layer.appearance.clone();
    look.set_colour_by(
        ColourBy::Attribute("classification".to_owned()),
        &layer.dataset,
    );
    window
        .0
        .state()
        .send(Action::SetAppearance(layer.id(), look));
    window.rest();
    window.click("Hide 6 Building");
    let ground = Categories::class_colour(2.0).unwrap();
    assert!(window.pixels(window.view()).contains(&ground));

    window.click("Clean");
    window
        .0
        .get_by_role_and_label(Role::RadioButton, "Crop")
        .click();
    window.rest();
    window
        .0
        .get_by_role_and_label(Role::TextInput, "Where")
        .click();
    window.rest();
    window.0.event(Event::Text("classification == buil".into()));
    window.rest();
    window.0.get_by_label_contains("no class called “buil”");
    window.0.event(Event::Text("ding".into()));
    window.rest();
    window.click("Crop into a new layer");
    assert_eq!(window.scene().layers[1].dataset.len(), 160);
}

#[test]
fn a_section_is_drawn_by_clicks_and_plotted() {
    let mut window = site(&Files::new());
    window.press(Key::T);
    window.press(Key::S);
    for row in [102, 115, 315] {
        window.click_at(window.place(row), 1);
    }
    window.press(Key::Escape);
    let length = window.scene().profiles.as_ref().unwrap().section.length();
    assert!((length - 23.0).abs() < 0.3, "{length}");
    let plot = window.0.get_by_label("The section's plot").rect();
    let is_blue = |&[red, _, blue]: &[u8; 3]| blue > 200 && red < 100;
    assert!(window.pixels(plot).into_iter().filter(is_blue).count() > 100);
    window.click("Remove the section");
    assert!(window.0.query_by_label("The section's plot").is_none());
}
