//! The two questions that a scene asks: whether to save it, and where a source has gone.

use eframe::egui::{Context, Label, RichText, Ui};

use super::status::progress_bar;
use crate::app::dialog::Dialog;
use crate::app::frame::FrameContext;
use crate::app::{keys, theme, widgets};
use crate::scene::{Action, Activity, DocumentStep, Leaving, Missing, Task};

pub fn show(context: &Context, frame: &mut FrameContext) {
    let document = &frame.workspace.document;
    let stays_open = match (&document.leaving, document.missing()) {
        (Some(leaving), _) => unsaved(context, frame, leaving),
        (None, Some(missing)) => locate(context, frame, missing),
        (None, None) => true,
    };
    if !stays_open {
        frame.emit(Action::Document(DocumentStep::Stay));
    }
}

fn unsaved(context: &Context, frame: &mut FrameContext, leaving: &Leaving) -> bool {
    let workspace = frame.workspace;
    let is_unsaved = workspace.has_unsaved_work() && !workspace.is_running(&Task::Save);
    let title = if is_unsaved {
        "Save the scene first?"
    } else {
        "Still working"
    };
    widgets::sheet(context, "unsaved", title, 360.0, |ui| {
        let discard = Action::Document(DocumentStep::Discard);
        if let Some(activity) = workspace.awaited().filter(|_| !is_unsaved) {
            waiting(ui, &activity);
            match widgets::answers(ui, &["Stay", "Don't wait"]) {
                Some(0) => ui.close(),
                Some(_) => frame.emit(discard),
                None => {}
            }
            return;
        }
        let doing = match leaving {
            Leaving::Quit => "Quitting".to_owned(),
            Leaving::New => "A new scene".to_owned(),
            Leaving::Open(path) => {
                format!("Opening {}", path.file_name().unwrap_or_default().display())
            }
        };
        let name = workspace.name().unwrap_or_default();
        ui.add(
            Label::new(format!(
                "{doing} would lose the work on {name} that has not been saved."
            ))
            .wrap(),
        );
        match widgets::answers(ui, &["Save", "Don't save", "Cancel"]) {
            Some(0) => keys::SAVE.run(context, frame),
            Some(1) => frame.emit(discard),
            Some(_) => ui.close(),
            None => {}
        }
    })
}

fn locate(context: &Context, frame: &mut FrameContext, missing: &Missing) -> bool {
    widgets::sheet(
        context,
        "missing",
        &format!("Where is {}?", missing.layer),
        420.0,
        |ui| {
            ui.add(
                Label::new("The scene needs the file that it was saved with, which was at").wrap(),
            );
            ui.add(
                Label::new(RichText::new(&missing.path).color(theme::colours().bright))
                    .wrap()
                    .selectable(true),
            );
            match frame
                .workspace
                .activities()
                .find(|activity| *activity.task == Task::OpenScene)
            {
                Some(activity) => waiting(ui, &activity),
                None => {
                    let cause = missing
                        .cause
                        .as_deref()
                        .unwrap_or("There is no such file now.");
                    ui.add(Label::new(RichText::new(cause).color(theme::colours().error)).wrap());
                }
            }
            widgets::hint(
                ui,
                "Skip opens the other layers as a new scene, and leaves the scene's file as it is.",
            );
            match widgets::answers(ui, &["Locate…", "Skip", "Cancel"]) {
                Some(0) => frame.window.wants_dialog = Some(Dialog::Locate),
                Some(1) => frame.emit(Action::Document(DocumentStep::Skip)),
                Some(_) => ui.close(),
                None => {}
            }
        },
    )
}

fn waiting(ui: &mut Ui, activity: &Activity) {
    ui.add(Label::new(format!("{}…", activity.title)).truncate());
    progress_bar(ui, ui.available_width(), activity.progress.fraction());
}
