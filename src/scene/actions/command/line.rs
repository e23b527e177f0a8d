//! The words of a shell command, and the options that say how its files are read.

use std::path::Path;
use std::sync::Arc;

use crate::compute::Device;
use crate::compute::search::Metric;
use crate::data::Kind;
use crate::geo::{Conversion, LengthUnit};
use crate::io::{self, DecimalMark, ReadOptions, Separator};
use crate::scene::jobs::Devices;
use crate::scene::model::{Layer, Origin, Reading, Searcher, is};

/// Fails with the reason, in words for the user. The first sentence is short enough to stand alone.
pub type Result<T> = std::result::Result<T, String>;

/// A command's words so far.
pub struct Line<'a> {
    pub words: Vec<String>,
    /// One set serves all of a command's files.
    read: Vec<(&'a Path, &'a ReadOptions)>,
    /// The first file, or the first tile of the first folder.
    first_file: Option<&'a Path>,
}

pub fn word_for(path: &Path) -> Result<String> {
    let path = std::path::absolute(path).map_err(|error| error.to_string())?;
    path.into_os_string()
        .into_string()
        .map_err(|_| "The file's name is not text.".to_owned())
}

fn export_first(what: &str) -> String {
    format!(
        "Export the layer first. No file has {what}, so open the exported one and copy from there."
    )
}

impl<'a> Line<'a> {
    pub fn new(command: &str) -> Self {
        Self {
            words: vec!["nearwalk".to_owned(), command.to_owned()],
            read: Vec::new(),
            first_file: None,
        }
    }

    pub fn flag(mut self, name: &str, is_set: bool) -> Self {
        self.words.extend(is_set.then(|| name.to_owned()));
        self
    }

    /// A value that starts with a dash is joined to its option, lest it pass for another.
    pub fn with(mut self, name: &str, value: impl ToString) -> Self {
        match value.to_string() {
            value if value.starts_with('-') => self.words.push(format!("{name}={value}")),
            value => self.words.extend([name.to_owned(), value]),
        }
        self
    }

    pub fn with_some(self, name: &str, value: Option<impl ToString>) -> Self {
        value
            .into_iter()
            .fold(self, |line, value| line.with(name, value))
    }

    pub fn metric(self, metric: Metric) -> Self {
        self.with_some("--metric", (metric != Metric::L2).then(|| metric.name()))
    }

    pub fn file(mut self, layer: &'a Layer) -> Result<Self> {
        let is_whole = |file: &&Reading| file.chosen.is_empty() && layer.has_points_of_file();
        let file = layer.source.file().filter(is_whole);
        let file = file.ok_or_else(|| export_first(&format!("the points of {}", layer.name)))?;
        self.words.push(word_for(&file.path)?);
        self.read.push((&file.path, &file.options));
        let own = layer.source.paths().next();
        self.first_file = self.first_file.or(own.map(|path| path.as_path()));
        Ok(self)
    }

    pub fn batch(self, option: &str, layer: &Layer, name: Option<&str>) -> Result<Self> {
        let origin = layer.source.origin.as_ref();
        match name.and_then(|name| layer.dataset.attribute(name)) {
            Some(batch) if !origin.is_some_and(|origin| origin.has_attribute(batch)) => {
                Err(export_first(&format!("the attribute {}", batch.name)))
            }
            _ => Ok(self.with_some(option, name)),
        }
    }

    /// The layer's file, and the space and the batches that `searcher` has in it.
    pub fn searching(self, layer: &'a Layer, searcher: &Searcher) -> Result<Self> {
        self.space(layer, searcher)?
            .batch("--batch", layer, searcher.batch())
    }

    /// The layer's file, and the space that `searcher` has in it.
    pub fn space(self, layer: &'a Layer, searcher: &Searcher) -> Result<Self> {
        let origin = layer.source.origin.as_ref();
        let line = self.file(layer)?;
        let is_framed = layer
            .framed
            .as_ref()
            .is_some_and(|framed| Arc::ptr_eq(framed, searcher.given()));
        let is_read = |origin: &Arc<Origin>| {
            origin
                .matrices
                .iter()
                .any(|read| is(read, searcher.given()))
        };
        if !is_framed && !origin.is_some_and(is_read) {
            return Err(export_first("the space that is searched"));
        }
        let own_unit =
            |conversion: &Conversion| conversion.from().unit().unwrap_or(LengthUnit::METRE);
        let is_first = line.read.len() == 1;
        if is_first
            && layer
                .unit_in(searcher)
                .is_some_and(|unit| Some(unit) != layer.frame.conversion.as_ref().map(own_unit))
        {
            return Err("Open the file by itself first. Its lengths are in another layer's unit here, and in its own in a command.".to_owned());
        }
        let is_second = searcher.is_of_features() && layer.dataset.positions.is_some();
        Ok(line.with_some("--as", is_second.then_some("features")))
    }

    /// In the current folder, and named after the first file.
    pub fn output(self, ending: &str) -> Self {
        let stem = self
            .read
            .first()
            .and_then(|(path, _)| path.file_stem()?.to_str());
        let name = stem.map_or(ending.to_owned(), |stem| {
            format!("{}-{ending}", stem.trim_start_matches('-'))
        });
        self.with("-o", name)
    }

    /// A survey stays in its format, which keeps its coordinate system. Arrays stay arrays.
    pub fn cloud_output(self, what: &str) -> Self {
        let own = self
            .first_file
            .and_then(|path| Some(path.extension()?.to_str()?.to_lowercase()));
        let extension = match own.as_deref() {
            Some(own @ ("las" | "laz" | "csv")) => own,
            Some("npy" | "npz" | "emb" | "vec") => "npz",
            _ => "ply",
        };
        self.output(&format!("{what}.{extension}"))
    }

    pub fn finish(self, devices: Devices) -> Result<String> {
        let plain = ReadOptions::default();
        let options = self
            .read
            .iter()
            .map(|file| file.1)
            .find(|&options| *options != plain)
            .unwrap_or(&plain);
        if self
            .read
            .iter()
            .any(|&(path, own)| own != options && (*own != plain || io::is_table(path)))
        {
            return Err(
                "Export a layer first. The two tables were read in different ways, and a command has one.".to_owned()
            );
        }
        let has_kind = self.words.iter().any(|word| word == "--as");
        let kind = options.kind.filter(|_| !has_kind).map(|kind| match kind {
            Kind::Cloud => "cloud",
            Kind::Graph => "graph",
            Kind::Features => "features",
        });
        let separator = options.separator.map(|separator| match separator {
            Separator::Blanks => "space".to_owned(),
            named => format!("{named:?}").to_lowercase(),
        });
        let device = match devices {
            Devices::One(Device::Cpu) => Some("cpu"),
            Devices::One(Device::Cuda) => Some("cuda"),
            _ => None,
        };
        let roles = Vec::from_iter(options.columns.iter().map(|role| role.name()));
        let line = self
            .with_some("--format", options.format.map(|format| format.id))
            .with_some("--encoding", options.encoding.map(io::Encoding::name))
            .with_some("--as", kind)
            .flag("--directed", options.directed == Some(true))
            .flag("--undirected", options.directed == Some(false))
            .flag("--header", options.header == Some(true))
            .flag("--no-header", options.header == Some(false))
            .with_some("--separator", separator)
            .with_some(
                "--decimal",
                options.decimal.map(|mark| {
                    if mark == DecimalMark::Point {
                        "point"
                    } else {
                        "comma"
                    }
                }),
            )
            .with_some("--columns", (!roles.is_empty()).then(|| roles.join(",")))
            .with_some("--crs", options.crs.as_ref())
            .with_some("--device", device);
        shlex::try_join(line.words.iter().map(String::as_str)).map_err(|error| error.to_string())
    }
}
