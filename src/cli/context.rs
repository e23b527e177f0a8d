//! The options that every command takes, and the steps that depend on them.

use std::path::{Path, PathBuf};
use std::sync::{Mutex, OnceLock, PoisonError};

use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Args, ValueEnum};
use serde_json::Value;

use super::{Result, console, streamed, wording};
use crate::compute::{Device, Run};
use crate::data::memory::Budget;
use crate::data::{Attribute, Dataset, Kind, Progress};
use crate::geo::{self, Measured, System};
use crate::io::{
    self, DecimalMark, Encoding, FORMATS, Format, Origin, Output, ReadOptions, Role, Separator,
};
use crate::scene;

#[derive(Args)]
#[command(next_help_heading = "Options for every command")]
pub struct Context {
    /// Where to compute. `auto` picks the faster for the job; `cuda` fails where it cannot run
    #[arg(long, global = true, value_enum, default_value = "auto")]
    device: DeviceName,
    /// Print one JSON object instead of text
    #[arg(long, global = true)]
    pub json: bool,
    /// Read with this format, whatever the extension. Of several files, those whose extension says
    /// least
    #[arg(long, global = true, value_name = "NAME", ignore_case = true, value_parser = format())]
    format: Option<&'static Format>,
    /// The encoding of all text that is read, such as windows-1252 or shift_jis [default: utf-8]
    #[arg(long, global = true, value_name = "LABEL", value_parser = Encoding::named)]
    pub encoding: Option<Encoding>,
    /// What a table or array holds, where the file does not tell
    #[arg(long = "as", global = true, value_enum)]
    kind: Option<KindName>,
    /// Read a graph whose edges go one way
    #[arg(long, global = true, conflicts_with = "undirected")]
    directed: bool,
    /// Read a graph whose edges go both ways, whatever the file declares
    #[arg(long, global = true)]
    undirected: bool,
    /// The first row of a text table names its columns
    #[arg(long, global = true, conflicts_with = "no_header")]
    header: bool,
    /// The first row of a text table is data
    #[arg(long, global = true)]
    no_header: bool,
    /// What stands between a text table's columns: comma, semicolon, tab, space or bar, or the
    /// character itself
    #[arg(long, global = true, value_parser = Separator::named)]
    separator: Option<Separator>,
    /// A text table's decimal mark: point or comma. The other then groups thousands
    #[arg(long, global = true, value_name = "MARK", value_parser = DecimalMark::named)]
    decimal: Option<DecimalMark>,
    /// The roles of a text table's columns from the left, as in text,y,x,z, or of a point's floats
    /// in a .bin
    #[arg(long, global = true, value_name = "ROLES", value_delimiter = ',', ignore_case = true, value_parser = role())]
    columns: Vec<Role>,
    /// The coordinate system of every cloud that is read, whatever its file says: a code such as
    /// EPSG:32632 or EPSG:26910+6360, or WKT. `none` takes coordinates as bare numbers
    #[arg(long, global = true, value_parser = crs)]
    crs: Option<String>,
    #[command(flatten)]
    pub streaming: streamed::Options,
    /// What was free when it was first asked for.
    #[arg(skip)]
    free: OnceLock<Budget>,
    /// Those that have been read.
    #[arg(skip)]
    folders: Mutex<Vec<PathBuf>>,
    /// One for the whole command, so that a cancellation between two steps stops the next.
    #[arg(skip)]
    progress: Progress,
}

fn crs(text: &str) -> std::result::Result<String, geo::Error> {
    if text != ReadOptions::NO_CRS {
        text.parse::<System>()?;
    }
    Ok(text.to_owned())
}

fn format() -> impl TypedValueParser<Value = &'static Format> {
    PossibleValuesParser::new(FORMATS.iter().map(|format| format.id))
        .try_map(|id| Format::named(&id))
}

fn role() -> impl TypedValueParser<Value = Role> {
    let named = |name: String| {
        Role::ALL
            .into_iter()
            .find(|role| name.eq_ignore_ascii_case(role.name()))
    };
    PossibleValuesParser::new(Role::ALL.map(Role::name))
        .try_map(move |name| named(name).ok_or("no such role"))
}

#[derive(Clone, Copy, ValueEnum)]
enum DeviceName {
    Auto,
    Cpu,
    Cuda,
}

#[derive(Clone, Copy, ValueEnum)]
enum KindName {
    Cloud,
    Graph,
    Features,
}

impl Context {
    pub fn device(&self) -> Device {
        match self.device {
            DeviceName::Auto => Device::Auto,
            DeviceName::Cpu => Device::Cpu,
            DeviceName::Cuda => Device::Cuda,
        }
    }

    /// For a command that has no work for a GPU, and so need not start one.
    pub fn keep_to_cpu(&mut self) {
        self.device = DeviceName::Cpu;
    }

    pub fn budget(&self) -> Budget {
        let free = || *self.free.get_or_init(Budget::of_free_memory);
        self.streaming.memory.unwrap_or_else(free)
    }

    pub fn read_options(&self) -> ReadOptions {
        let either = |yes: bool, no: bool| (yes || no).then_some(yes);
        let kind = self.kind.map(|kind| match kind {
            KindName::Cloud => Kind::Cloud,
            KindName::Graph => Kind::Graph,
            KindName::Features => Kind::Features,
        });
        ReadOptions {
            format: self.format,
            encoding: self.encoding,
            kind,
            directed: either(self.directed, self.undirected),
            header: either(self.header, self.no_header),
            separator: self.separator,
            decimal: self.decimal,
            columns: self.columns.clone(),
            crs: self.crs.clone(),
            memory: self.streaming.memory,
            ..ReadOptions::default()
        }
    }

    /// Makes Ctrl+C and the like end the command without leaving its unfinished file.
    pub fn stop_on_signals(&self) {
        super::signals::install(self.progress.clone());
    }

    /// Reads a file, and shows its progress and notes.
    pub fn read(&self, path: &Path) -> Result<Dataset> {
        self.read_one_of(path, &[path])
    }

    /// As [`Self::read`], in a command that reads all of `files`. `--format` may be meant for only
    /// some.
    pub fn read_one_of(&self, path: &Path, files: &[&Path]) -> Result<Dataset> {
        if scene::is_scene(path) {
            let cause = "this is a scene. `nearwalk convert` writes its active layer to a file that this command reads";
            return Err(super::Error::unsuitable(path, cause));
        }
        let options = self.read_options().for_one_of(path, files);
        if let Ok(origin) = Origin::of(path, &options, &Progress::default()) {
            self.check_room(&origin, &options)?;
        }
        self.reading(path, |progress| io::read(path, &options, progress))
    }

    #[cfg(feature = "window")]
    pub fn read_tiles(&self, tiles: &io::Tiles) -> Result<Dataset> {
        self.reading(&tiles.folder, |progress| {
            tiles.read(&self.read_options(), progress)
        })
    }

    /// Brings all of a command's clouds into one frame, and shows what that changed.
    pub fn measure(&self, clouds: &[(&Path, &Dataset)]) -> Result<Vec<Measured>> {
        self.measure_by(geo::measure, clouds)
    }

    pub fn measure_by(
        &self,
        framing: geo::Framing,
        clouds: &[(&Path, &Dataset)],
    ) -> Result<Vec<Measured>> {
        let names = Vec::from_iter(clouds.iter().map(|(path, _)| path.display().to_string()));
        let named = names
            .iter()
            .zip(clouds)
            .map(|(name, cloud)| (&**name, cloud.1));
        let named = Vec::from_iter(named);
        self.watch(|run| framing(&named, &run.progress))
            .map_err(|(number, error)| super::Error::of_system(&error, clouds[number].0))
    }

    /// Reads attributes for a dataset's rows from a table.
    pub fn read_attributes(
        &self,
        path: &Path,
        dataset: &Dataset,
        key: Option<&str>,
    ) -> Result<Vec<Attribute>> {
        self.reading(path, |progress| {
            io::read_attributes(path, dataset, key, self.encoding, progress)
        })
    }

    /// Shows the progress of `read`, and its notes under the file's name.
    pub fn reading<T>(
        &self,
        path: &Path,
        read: impl FnOnce(&Progress) -> std::result::Result<T, io::Error>,
    ) -> Result<T> {
        if path.is_dir() {
            let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
            folders.push(path.to_owned());
        }
        let content = console::with_bar(&self.progress, || read(&self.progress));
        for note in self.progress.take_typed_notes() {
            let note = note.message(wording::advice);
            console::remark("note", format_args!("{}: {note}", path.display()));
        }
        Ok(content?)
    }

    /// Does some work on the chosen device, and shows its progress and notes.
    pub fn watch<T>(&self, work: impl FnOnce(&Run) -> T) -> T {
        let run = Run {
            device: self.device(),
            progress: self.progress.clone(),
        };
        run.progress.begin("Working", 0);
        let result = console::with_bar(&run.progress, || work(&run));
        for note in run.progress.take_typed_notes() {
            console::remark("note", note.message(wording::advice));
        }
        result
    }

    /// Warns of a file that was written among the tiles that were read.
    pub fn note_if_among_tiles(&self, output: &Output) {
        let mut folders = self.folders.lock().unwrap_or_else(PoisonError::into_inner);
        folders.dedup();
        if let Some(folder) = folders
            .iter()
            .find(|it| Output::is_among(output.path(), it))
        {
            let note = format_args!(
                "{} now counts as a tile of {}. Move it before that folder is read again.",
                output.path().display(),
                folder.display()
            );
            console::remark("note", note);
        }
    }

    /// Prints a command's result in the form that was asked for.
    pub fn print(&self, json: &Value, text: &str) -> Result<()> {
        if self.json {
            console::print(json)
        } else {
            console::print(text)
        }
    }
}
