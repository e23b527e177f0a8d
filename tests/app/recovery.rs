//! The offer to restore unsaved work.

use eframe::egui::Role;
use egui_kittest::kittest::Queryable;

use super::Window;
use crate::scene::recovery::leave_work;
use crate::support::Files;

impl Window {
    fn offers(&self, name: &str) -> bool {
        self.0
            .query_by_role_and_label(Role::RadioButton, name)
            .is_some()
    }

    fn choose_offer(&mut self, name: &str) {
        self.0
            .get_by_role_and_label(Role::RadioButton, name)
            .click();
        self.rest();
    }
}

#[test]
fn offers_are_put_off_discarded_and_restored() {
    let files = Files::new();
    ["a.ply", "b.ply", "c.ply"]
        .into_iter()
        .for_each(|name| leave_work(&files, name));
    let mut window = Window::on_grid();
    let context = window.0.ctx.clone();
    window
        .0
        .state_mut()
        .start_recovery(&context, files.path("recovery"));
    window.rest();
    window.click("Later");
    assert!(!window.offers("a.ply"));

    window.click("File");
    window.click("Restore unsaved work…");
    window.choose_offer("b.ply");
    window.click("Discard");
    window.click("Discard");
    assert_eq!(
        ["a.ply", "b.ply", "c.ply"].map(|name| window.offers(name)),
        [true, false, true]
    );

    window.choose_offer("a.ply");
    window.click("Restore");
    assert_eq!(window.0.state().title(), "a.ply* – Nearwalk");
    assert!(window.scene().layers[0].graph.is_some());
    window.click("File");
    window.click("Restore unsaved work…");
    assert_eq!(
        ["a.ply", "c.ply"].map(|name| window.offers(name)),
        [false, true]
    );
}
