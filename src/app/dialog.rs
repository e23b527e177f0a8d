//! The system's file dialogs, awaited on their own thread so that the window keeps drawing.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use eframe::egui::Context;
use rfd::AsyncFileDialog;

use crate::io::{self, Subject};
use crate::scene::{Action, Layer, LayerId, Notice};

/// A missing dialog answers as a cancelled one does, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug)]
pub enum Dialog {
    Open,
    /// Under this title, a second file that adds to a layer.
    Read(&'static str, LayerId, fn(LayerId, PathBuf) -> Action),
    Export(Subject),
    /// A file whose suggested name has this ending, such as "faults.csv", and which has that extension.
    Write(&'static str, fn(PathBuf) -> Action),
}

impl Dialog {
    /// Sends an action for each file chosen.
    pub fn show(self, layer: Option<&Layer>, context: Context, actions: Sender<Action>) -> JoinHandle<()> {
        match self {
            Self::Open => {
                let extensions: Vec<_> =
                    io::readable_extensions().flat_map(|name| [name.to_owned(), name.to_uppercase()]).collect();
                let dialog = AsyncFileDialog::new().add_filter("Point clouds, graphs and features", &extensions);
                let choice = dialog.add_filter("All files", &["*"]).pick_files();
                let open = |file: rfd::FileHandle| Action::Open(file.path().to_owned());
                await_choice(async move { choice.await.into_iter().flatten().map(open).collect() }, context, actions)
            }
            Self::Read(title, layer, action) => await_choice(for_layer(title, layer, action), context, actions),
            Self::Write(ending, action) => {
                let extension = ending.rsplit('.').next().unwrap_or(ending);
                let stem = Path::new(layer.map_or("", |layer| &layer.name)).file_stem().unwrap_or_default();
                let dialog = AsyncFileDialog::new().add_filter(extension.to_uppercase(), &[extension]);
                let choice = dialog.set_file_name(format!("{}-{ending}", stem.display())).save_file();
                let write = move |file: rfd::FileHandle| action(file.path().to_owned());
                await_choice(async move { choice.await.into_iter().map(write).collect() }, context, actions)
            }
            Self::Export(subject) => {
                let dialog = AsyncFileDialog::new().add_filter("Formats that can hold it", &subject.extensions());
                let choice = dialog.set_file_name(suggested_name(layer, subject)).save_file();
                let export = move |file: rfd::FileHandle| Action::Export(subject, file.path().to_owned());
                await_choice(async move { choice.await.into_iter().map(export).collect() }, context, actions)
            }
        }
    }
}

/// Asks for a second file that adds to a layer.
fn for_layer(
    title: &str,
    layer: LayerId,
    action: fn(LayerId, PathBuf) -> Action,
) -> impl Future<Output = Vec<Action>> + use<> {
    let choice = AsyncFileDialog::new().set_title(title).pick_file();
    async move { choice.await.into_iter().map(|file| action(layer, file.path().to_owned())).collect() }
}

/// In the layer's own format where that can be written, since it loses least.
fn suggested_name(layer: Option<&Layer>, subject: Subject) -> String {
    let source = Path::new(layer.map_or("", |layer| &layer.name));
    let own = source.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let ending = match subject {
        Subject::Dataset if layer.is_some_and(Layer::is_graph) => "export.graphml".to_owned(),
        Subject::Dataset if subject.extensions().contains(&own.as_str()) => format!("export.{own}"),
        Subject::Dataset if layer.is_some_and(Layer::is_projected) => "export.npz".to_owned(),
        Subject::Dataset => "export.ply".to_owned(),
        Subject::Neighbours => "neighbours.npz".to_owned(),
        Subject::Walks => "walks.txt".to_owned(),
        Subject::Embedding => "nodes.emb".to_owned(),
    };
    format!("{}-{ending}", source.file_stem().unwrap_or_default().display())
}

fn await_choice(
    choice: impl Future<Output = Vec<Action>> + Send + 'static,
    context: Context,
    actions: Sender<Action>,
) -> JoinHandle<()> {
    let opened = Instant::now();
    thread::spawn(move || {
        let chosen = pollster::block_on(choice);
        let missing = (chosen.is_empty() && opened.elapsed() < QUICKEST_CANCEL).then(|| {
            let cause = "This desktop offers none. Install xdg-desktop-portal or zenity. Dropping files on the window opens them too.";
            Action::Post(Notice::fault("Opening the file dialog", cause))
        });
        for action in chosen.into_iter().chain(missing) {
            // Sending fails only once the window has closed.
            _ = actions.send(action);
        }
        context.request_repaint();
    })
}
