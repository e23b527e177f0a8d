//! The menu bar.

use eframe::egui::{Align, Button, Layout, MenuBar, RichText, Ui};

use super::entries;
use crate::app::frame::FrameContext;
use crate::app::keys::Entry;
use crate::app::{format, keys, theme, zoom};
use crate::scene::{Action, DocumentStep};

/// As wide as the tools below it.
const PALETTE_WIDTH: f32 = 292.0;

type Items = fn(&mut Ui, &mut FrameContext);

pub fn show(ui: &mut Ui, frame: &mut FrameContext) {
    let menus: [(&str, Items); 4] = [
        ("File", file),
        ("Edit", edit),
        ("View", view),
        ("Help", help),
    ];
    MenuBar::new().ui(ui, |ui| {
        ui.spacing_mut().button_padding.x = 7.0;
        ui.spacing_mut().item_spacing.x = 2.0;
        ui.add_space(-7.0);
        for (title, contents) in menus {
            ui.menu_button(title, |ui| {
                ui.set_min_width(240.0);
                ui.spacing_mut().item_spacing.y = 2.0;
                ui.spacing_mut().button_padding.x = 7.0;
                contents(ui, frame);
            });
        }
        ui.with_layout(Layout::right_to_left(Align::Center), |ui| {
            palette(ui, frame)
        });
    });
}

fn palette(ui: &mut Ui, frame: &mut FrameContext) {
    let command = keys::PALETTE;
    let button = Button::new(RichText::new(command.name).weak())
        .shortcut_text(command.keys(ui.ctx()))
        .fill(theme::colours().panel)
        .min_size([PALETTE_WIDTH, 0.0].into());
    if ui.add(button).clicked() {
        command.run(ui.ctx(), frame);
    }
}

fn items(ui: &mut Ui, frame: &mut FrameContext, entries: Vec<Entry>) {
    for entry in entries {
        entry.menu_item(ui, frame);
    }
}

fn file(ui: &mut Ui, frame: &mut FrameContext) {
    let workspace = frame.workspace;
    keys::NEW.menu_item(ui, frame);
    keys::OPEN.menu_item(ui, frame);
    entries::open_folder().menu_item(ui, frame);
    ui.add_enabled_ui(!workspace.files.recent.is_empty(), |ui| {
        ui.menu_button("Open recent", |ui| recent(ui, frame));
    });
    ui.menu_button("Open a sample", |ui| items(ui, frame, entries::samples()));
    entries::restore().menu_item(ui, frame);
    for group in [
        entries::saving(ui.ctx(), workspace),
        entries::reading(workspace),
        entries::exporting(ui.ctx(), workspace),
    ] {
        ui.separator();
        items(ui, frame, group);
    }
    ui.separator();
    keys::QUIT.menu_item(ui, frame);
}

fn recent(ui: &mut Ui, frame: &mut FrameContext) {
    for path in &frame.workspace.files.recent {
        let [name, folder] = [Some(&**path), path.parent()].map(|path| {
            format::shortened(
                &path
                    .and_then(|path| path.file_name())
                    .unwrap_or_default()
                    .to_string_lossy(),
            )
        });
        if ui
            .add(Button::new(name).shortcut_text(folder))
            .on_hover_text(path.to_string_lossy())
            .clicked()
        {
            frame.emit(Action::Open(path.clone()));
        }
    }
    ui.separator();
    if ui.button("Clear the list").clicked() {
        frame.emit(Action::Document(DocumentStep::SetRecent(Vec::new())));
    }
}

fn edit(ui: &mut Ui, frame: &mut FrameContext) {
    let edits = &frame.workspace.history;
    let to_undo = frame
        .workspace
        .controllers
        .tools
        .picking()
        .map(|_| "picking a pair")
        .or(edits.to_undo());
    for (command, edit) in [(keys::UNDO, to_undo), (keys::REDO, edits.to_redo())] {
        let name = edit.map_or(command.name.to_owned(), |edit| {
            format!("{} {}", command.name, format::shortened(edit))
        });
        ui.add_enabled_ui(edit.is_some(), |ui| {
            command.menu_item_named(&name, ui, frame)
        });
    }
    ui.separator();
    keys::FIND.menu_item(ui, frame);
    keys::rows::FILTER.menu_item(ui, frame);
    keys::rows::LABEL.menu_item(ui, frame);
    keys::CLEAR.menu_item(ui, frame);
    ui.separator();
    let layers = entries::layers(frame.workspace);
    items(ui, frame, layers);
}

fn view(ui: &mut Ui, frame: &mut FrameContext) {
    keys::view::menu(ui, frame);
    ui.checkbox(&mut frame.window.unfolds_timings, "Timings");
    ui.separator();
    ui.menu_button("Theme", |ui| {
        for (theme, name) in entries::THEMES {
            if ui
                .radio(
                    ui.options(|options| options.theme_preference) == theme,
                    name,
                )
                .clicked()
            {
                ui.ctx().set_theme(theme);
            }
        }
    });
    ui.menu_button("Interface size", |ui| {
        for (name, shortcut, zoom) in zoom::COMMANDS {
            if ui
                .add(Button::new(name).shortcut_text(keys::written(ui.ctx(), shortcut)))
                .clicked()
            {
                zoom(ui.ctx());
            }
        }
    });
}

fn help(ui: &mut Ui, frame: &mut FrameContext) {
    keys::HELP.menu_item(ui, frame);
}
