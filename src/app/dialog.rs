//! The system's file dialogs, awaited on their own thread so that the window keeps drawing.

use std::path::{Path, PathBuf};
use std::sync::mpsc::Sender;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use eframe::egui::Context;
use rfd::AsyncFileDialog;

use super::picture::Medium;
use crate::io::{self, Subject};
use crate::scene::{
    Action, DocumentStep, Layer, LayerId, Notice, SCENE_EXTENSION, ToolChange, Workspace,
};
use crate::tools::Tool;

/// A missing dialog answers as a cancelled one does, but sooner than a person could.
const QUICKEST_CANCEL: Duration = Duration::from_millis(300);

#[derive(Clone, Copy, Debug)]
pub enum Dialog {
    Open,
    OpenFolder,
    SaveScene,
    /// The source that a scene misses.
    Locate,
    /// Under this title, a second file that adds to a layer.
    Read(&'static str, LayerId, fn(LayerId, PathBuf) -> Action),
    /// The edges for a tool to run on.
    Edges(&'static Tool, LayerId),
    Export(Subject),
    Picture(Medium),
    /// A file whose suggested name has this ending, such as "findings.csv", and which has that
    /// extension.
    Write(&'static str, fn(PathBuf) -> Action),
}

/// What reaches the window from outside its frames.
pub enum Message {
    Action(Action),
    Picture(Medium, PathBuf),
}

impl Dialog {
    /// Sends a message with whatever was chosen.
    pub fn show(
        self,
        workspace: &Workspace,
        context: Context,
        inbox: Sender<Message>,
    ) -> JoinHandle<()> {
        let layer = workspace.active_layer();
        let scene = workspace.document.path.as_deref();
        let source = layer
            .and_then(|layer| layer.source.file())
            .map(|reading| &*reading.path);
        let latest = workspace.files.recent.first().map(PathBuf::as_path);
        let mut folders = [scene, source, latest]
            .into_iter()
            .filter_map(|path| path?.parent());
        let dialog = match folders.find(|folder| folder.is_dir()) {
            Some(folder) => AsyncFileDialog::new().set_directory(folder),
            None => AsyncFileDialog::new(),
        };
        let stem = Path::new(layer.map_or("scene", |layer| &layer.name))
            .file_stem()
            .unwrap_or_default()
            .display();
        let saving = |filter: &str, extensions: &[&str], name: String| {
            let answer = dialog
                .clone()
                .add_filter(filter, extensions)
                .set_file_name(name)
                .save_file();
            Box::pin(async { Vec::from_iter(answer.await) }) as Answer
        };
        let picking = |title: &str| {
            let answer = dialog.clone().set_title(title).pick_file();
            Box::pin(async { Vec::from_iter(answer.await) }) as Answer
        };
        let picking_folder = |title: &str| {
            let answer = dialog.clone().set_title(title).pick_folder();
            Box::pin(async { Vec::from_iter(answer.await) }) as Answer
        };
        let misses_folder = workspace.document.missing().is_some_and(|it| it.is_folder);
        let answer = match self {
            Self::OpenFolder => picking_folder("Open a folder of scans"),
            Self::Locate if misses_folder => picking_folder("Locate the folder of tiles"),
            Self::Open => {
                let known = io::readable_extensions().chain([SCENE_EXTENSION]);
                let extensions: Vec<_> = known
                    .flat_map(|name| [name.to_owned(), name.to_uppercase()])
                    .collect();
                let dialog = dialog
                    .clone()
                    .add_filter("Point clouds, graphs, features and scenes", &extensions);
                let answer = dialog.add_filter("All files", &["*"]).pick_files();
                Box::pin(async { answer.await.unwrap_or_default() })
            }
            Self::SaveScene => {
                let own = scene
                    .and_then(Path::file_name)
                    .map(|name| name.display().to_string());
                saving(
                    "Scenes",
                    &[SCENE_EXTENSION],
                    own.unwrap_or_else(|| format!("{stem}.{SCENE_EXTENSION}")),
                )
            }
            Self::Locate => picking("Locate the source"),
            Self::Read(title, ..) => picking(title),
            Self::Edges(..) => picking("Edges"),
            Self::Export(subject) => saving(
                "Formats that can hold it",
                &subject.extensions(),
                format!("{stem}-{}", ending(layer, subject)),
            ),
            Self::Picture(medium) => saving(
                "Pictures",
                medium.extensions(),
                format!("{stem}.{}", medium.extensions()[0]),
            ),
            Self::Write(ending, _) => {
                let extension = ending.rsplit('.').next().unwrap_or(ending);
                saving(
                    &extension.to_uppercase(),
                    &[extension],
                    format!("{stem}-{ending}"),
                )
            }
        };
        self.await_answer(answer, context, inbox)
    }

    fn message(self, paths: Vec<PathBuf>) -> Option<Message> {
        let path = paths.first()?.clone();
        Some(Message::Action(match self {
            Self::Picture(medium) => return Some(Message::Picture(medium, path)),
            Self::Open | Self::OpenFolder => Action::OpenTogether(paths),
            Self::SaveScene => Action::Document(DocumentStep::Save(path)),
            Self::Locate => Action::Document(DocumentStep::Locate(path)),
            Self::Read(_, layer, action) => action(layer, path),
            Self::Edges(tool, layer) => {
                Action::Tool(ToolChange::ChooseEdges(tool, layer, Some(path)))
            }
            Self::Export(subject) => Action::Export(subject, path),
            Self::Write(_, action) => action(path),
        }))
    }

    fn await_answer(
        self,
        answer: Answer,
        context: Context,
        inbox: Sender<Message>,
    ) -> JoinHandle<()> {
        let opened = Instant::now();
        thread::spawn(move || {
            let chosen = pollster::block_on(answer);
            let missing = (chosen.is_empty() && opened.elapsed() < QUICKEST_CANCEL).then(|| {
                let cause = "This desktop offers none. Install xdg-desktop-portal or zenity. Dropping files on the window opens them too.";
                Message::Action(Action::Post(Notice::error("Opening the file dialog", cause)))
            });
            let paths = chosen.iter().map(|file| file.path().to_owned());
            if let Some(message) = self.message(paths.collect()).or(missing) {
                // Sending fails only once the window has closed.
                _ = inbox.send(message);
            }
            context.request_repaint();
        })
    }
}

type Answer = std::pin::Pin<Box<dyn Future<Output = Vec<rfd::FileHandle>> + Send>>;

/// Of the suggested name: in the layer's own format where that can be written, since it loses
/// least.
fn ending(layer: Option<&Layer>, subject: Subject) -> String {
    let source = Path::new(layer.map_or("", |layer| &layer.name));
    let own = source
        .extension()
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    match subject {
        Subject::Dataset if layer.is_some_and(Layer::is_graph) => "export.graphml".to_owned(),
        Subject::Dataset if subject.extensions().contains(&own.as_str()) => format!("export.{own}"),
        Subject::Dataset if layer.is_some_and(|it| it.dataset.provenance.las.is_some()) => {
            "export.laz".to_owned()
        }
        Subject::Dataset if layer.is_some_and(Layer::is_projected) => "export.npz".to_owned(),
        Subject::Dataset => "export.ply".to_owned(),
        Subject::Neighbours => "neighbours.npz".to_owned(),
        Subject::Walks => "walks.txt".to_owned(),
        Subject::Embedding => "nodes.emb".to_owned(),
    }
}
