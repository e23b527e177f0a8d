//! The system's file dialog, awaited on its own thread so that the window keeps drawing.

use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use eframe::egui::Context;

use crate::io;
use crate::scene::{Action, Notice};

/// A missing dialog answers as a cancelled one does, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

/// Sends an action for each file chosen.
pub fn choose_files(context: Context, actions: Sender<Action>) -> JoinHandle<()> {
    let extensions: Vec<_> =
        io::readable_extensions().flat_map(|name| [name.to_owned(), name.to_uppercase()]).collect();
    let dialog = rfd::AsyncFileDialog::new().add_filter("Point clouds and graphs", &extensions);
    let (choice, opened) = (dialog.add_filter("All files", &["*"]).pick_files(), Instant::now());
    thread::spawn(move || {
        let files = pollster::block_on(choice).unwrap_or_default();
        let missing = (files.is_empty() && opened.elapsed() < QUICKEST_CANCEL).then(|| {
            let cause = "This desktop offers none. Install xdg-desktop-portal or zenity, or drop files on the window.";
            Action::Post(Notice::fault("Opening the file dialog", cause))
        });
        for action in files.iter().map(|file| Action::Open(file.path().to_owned())).chain(missing) {
            // Sending fails only once the window has closed.
            _ = actions.send(action);
        }
        context.request_repaint();
    })
}
