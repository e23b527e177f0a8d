//! A tool's command line, made from its description.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::builder::ValueParser;
use clap::{
    Arg, ArgAction, ArgGroup, ArgMatches, Args, Command, FromArgMatches, Subcommand, value_parser,
};
use serde_json::{Value, json};

use crate::cli::search::CloudOptions;
use crate::data::Expression;
use crate::tools::align::RigidTransform;
use crate::tools::{self, Inputs, NeedsReference, Output, ParamKind, ParamSpec, Params, Tool};

const OUTPUT: &str = "output";
const REFERENCE: &str = "reference";
const CORE: &str = "core";
const REMOVE: &str = "remove";

/// One call of a tool.
pub struct Arguments {
    pub tool: &'static Tool,
    pub files: Files,
    /// The points at which to measure, in place of the scan's.
    pub core: Option<PathBuf>,
    /// Only those that were given.
    pub params: Params,
    pub output: Option<PathBuf>,
    /// Whether to write the cloud without the rows that the tool's mask marks.
    pub remove: bool,
}

pub enum Files {
    OneCloud(CloudOptions),
    TwoClouds(TwoClouds),
    CloudAndEdges(CloudAndEdges),
    Graph(GraphFile),
}

#[derive(Args)]
pub struct GraphFile {
    /// A graph, or a mesh or cloud with faces or edges
    #[arg(index = 1)]
    pub graph: PathBuf,
}

#[derive(Args)]
pub struct TwoClouds {
    /// The cloud that is measured or moved
    #[arg(index = 1)]
    pub scan: PathBuf,
    /// The cloud that stays as it is
    #[arg(index = 2)]
    pub reference: Option<PathBuf>,
}

impl TwoClouds {
    pub fn paths(&self) -> impl Iterator<Item = &Path> {
        [&*self.scan].into_iter().chain(self.reference.as_deref())
    }
}

#[derive(Args)]
pub struct CloudAndEdges {
    #[command(flatten)]
    pub cloud: CloudOptions,
    /// The edges, 2 × E or E × 2: .npy, .npz or text. Without this, the edge_index in FILE
    #[arg(long, value_name = "FILE")]
    pub edges: Option<PathBuf>,
    /// Take the file as one cloud, though it has an attribute called batch
    #[arg(long, conflicts_with = "batches")]
    pub no_batch: bool,
}

impl Subcommand for Arguments {
    fn augment_subcommands(program: Command) -> Command {
        program.subcommands(tools::ALL.iter().map(|tool| command(tool)))
    }

    fn augment_subcommands_for_update(program: Command) -> Command {
        Self::augment_subcommands(program)
    }

    fn has_subcommand(name: &str) -> bool {
        tools::named(name).is_some()
    }
}

impl FromArgMatches for Arguments {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let (name, matches) = matches.subcommand().expect("clap found a tool's name");
        let tool = tools::named(name).expect("clap found a tool's name");
        let files = match tool.inputs {
            Inputs::OneCloud => Files::OneCloud(CloudOptions::from_arg_matches(matches)?),
            Inputs::TwoClouds => Files::TwoClouds(TwoClouds::from_arg_matches(matches)?),
            Inputs::CloudAndEdges => {
                Files::CloudAndEdges(CloudAndEdges::from_arg_matches(matches)?)
            }
            Inputs::Graph => Files::Graph(GraphFile::from_arg_matches(matches)?),
        };
        let given = |spec: &ParamSpec| {
            let value = match spec.kind {
                ParamKind::Flag(_) => json!(matches.get_flag(spec.name)),
                ParamKind::Pairs | ParamKind::Choices(_) => {
                    matches.get_many::<Value>(spec.name)?.cloned().collect()
                }
                _ => matches.get_one::<Value>(spec.name)?.clone(),
            };
            Some((spec.name.to_owned(), value))
        };
        Ok(Self {
            tool,
            files,
            core: tool
                .takes_core
                .then(|| matches.get_one(CORE).cloned())
                .flatten(),
            params: Params(tool.params.iter().filter_map(given).collect()),
            output: matches.get_one(OUTPUT).cloned(),
            remove: tool.output.mask().is_some() && matches.get_flag(REMOVE),
        })
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        *self = Self::from_arg_matches(matches)?;
        Ok(())
    }
}

fn command(tool: &'static Tool) -> Command {
    let mut command =
        Command::new(tool.name).args(tool.params.iter().map(|spec| option(tool, spec)));
    if !tool.one_of.is_empty() {
        command = command.group(ArgGroup::new("one_of").args(tool.one_of).required(true));
    }
    if let Some((mask, _)) = tool.output.mask() {
        let help = format!(
            "Write the cloud without the points that {} marks",
            mask.name
        );
        command = command.arg(
            Arg::new(REMOVE)
                .long(REMOVE)
                .action(ArgAction::SetTrue)
                .requires(OUTPUT)
                .help(help),
        );
    }
    if tool.takes_core {
        let help = "Measure at these points and write them, in place of the scan's. Their normals are used, if they have any";
        command = command.arg(
            Arg::new(CORE)
                .long(CORE)
                .value_name("FILE")
                .value_parser(value_parser!(PathBuf))
                .help(help),
        );
    }
    let output = Arg::new(OUTPUT)
        .short('o')
        .long(OUTPUT)
        .value_name("OUT")
        .value_parser(value_parser!(PathBuf));
    command = command.arg(output.help(output_help(tool)));
    command = match tool.inputs {
        Inputs::OneCloud => CloudOptions::augment_args(command),
        Inputs::TwoClouds => {
            TwoClouds::augment_args(command).mut_arg(REFERENCE, |reference| needed(reference, tool))
        }
        Inputs::CloudAndEdges => CloudAndEdges::augment_args(command),
        Inputs::Graph => GraphFile::augment_args(command),
    };
    if tool.filters_rows {
        // Batches make no difference to it.
        for name in ["batch", "splits"] {
            command = command.mut_arg(name, |option| option.hide(true));
        }
    }
    let examples: String = tool
        .examples
        .iter()
        .map(|example| format!("\n  nearwalk {example}"))
        .collect();
    command
        .about(tool.summary)
        .long_about(format!("{}\n\n{}", tool.summary, tool.details))
        .after_help(format!("Examples:{examples}"))
}

fn needed(reference: Arg, tool: &Tool) -> Arg {
    match tool.needs_reference {
        NeedsReference::Always => reference.required(true),
        NeedsReference::Unless(param) => reference.required_unless_present(param),
        NeedsReference::InPlaceOf(param) => reference
            .required_unless_present(param)
            .conflicts_with(param),
    }
}

fn option(tool: &Tool, spec: &'static ParamSpec) -> Arg {
    let mut option = Arg::new(spec.name).help(help(spec));
    option = match spec.name.as_bytes() {
        _ if spec.kind == ParamKind::Node => {
            let nodes = tool
                .params
                .iter()
                .filter(|other| other.kind == ParamKind::Node);
            let earlier = nodes.take_while(|other| other.name != spec.name).count();
            // Places count from 1, and the file has the first.
            option.index(earlier + 2).required(true)
        }
        &[letter] => option.short(char::from(letter)),
        _ => option.long(spec.name.replace('_', "-")).short(spec.short),
    };
    if let Some(other) = spec.needs {
        // clap lets any member of a group stand in for the one that is required.
        let rivals = tool
            .one_of
            .iter()
            .filter(|&&name| name != other && tool.one_of.contains(&other));
        option = option.requires(other).conflicts_with_all(rivals);
    }
    let parser = ValueParser::new(|text: &str| parse(spec.kind, text));
    match spec.kind {
        ParamKind::Flag(_) => option.action(ArgAction::SetTrue),
        ParamKind::Count { .. } => option.value_name("N").value_parser(parser),
        ParamKind::Number { .. } => option.value_name("NUMBER").value_parser(parser),
        ParamKind::Length { .. } => option
            .value_name("LENGTH")
            .allow_hyphen_values(true)
            .value_parser(parser),
        ParamKind::Choice(_) => option.value_name("NAME").value_parser(parser),
        ParamKind::Height => option
            .value_name("Z")
            .allow_hyphen_values(true)
            .value_parser(parser),
        ParamKind::Matrix => option
            .value_name("NUMBERS|FILE")
            .allow_hyphen_values(true)
            .value_parser(parser),
        ParamKind::Corners => option
            .value_name("X,Y,Z,X,Y,Z")
            .allow_hyphen_values(true)
            .value_parser(parser),
        ParamKind::Expression => option
            .value_name("CONDITION")
            .allow_hyphen_values(true)
            .value_parser(parser),
        ParamKind::Choices(_) => option
            .value_name("NAME,...")
            .value_delimiter(',')
            .action(ArgAction::Append)
            .value_parser(parser),
        ParamKind::Node => option
            .value_name(spec.label.to_uppercase())
            .allow_hyphen_values(true)
            .value_parser(parser),
        ParamKind::Pairs => option
            .value_name("ROW:ROW,...")
            .value_delimiter(',')
            .action(ArgAction::Append)
            .value_parser(parser),
    }
}

fn help(spec: &ParamSpec) -> String {
    let mut help = spec.help.to_owned();
    match spec.kind {
        ParamKind::Length { .. } => help += ", in the cloud's units",
        ParamKind::Choice(_) | ParamKind::Choices(_) => {
            help += &format!(". It is {}", spec.kind.expected())
        }
        _ => {}
    }
    if let Some(default) = spec.default.describe() {
        help += &format!(" [default: {default}]");
    }
    help
}

fn output_help(tool: &Tool) -> String {
    let output = tool.output;
    const CLOUDS: &str = ".ply, .csv, .las or .laz";
    match output {
        Output::Attributes(arrays) => {
            let names: Vec<_> = arrays.iter().map(|array| array.name).collect();
            if tool.inputs == Inputs::Graph {
                return format!(
                    "Where to write: .npz (names, {}), .csv (a row for each node), or .graphml (the whole graph)",
                    names.join(", ")
                );
            }
            let attributes: Vec<_> = output.attributes().collect();
            format!(
                "Where to write: .npz ({}), or {CLOUDS} (the cloud, with {})",
                names.join(", "),
                attributes.join(", ")
            )
        }
        Output::Rows { .. } if tool.filters_rows => format!(
            "Where to write the rows and their attributes: .npz (with indices), {CLOUDS}, and for a graph \
             .graphml or .edgelist"
        ),
        Output::Rows { .. } => {
            format!("Where to write the points and their attributes: .npz (with indices), {CLOUDS}")
        }
        Output::Transform { .. } => {
            format!("Where to write the moved scan, with its attributes: .npz, {CLOUDS}")
        }
        Output::Positions => {
            "Where to write the positions, with the rows' names and attributes: .npz (pos), .ply or .csv".to_owned()
        }
        Output::Audit => "Where to write a line for each mismatch and tie: .csv".to_owned(),
    }
}

/// One word of the command line. Of a list, that is one item.
fn parse(kind: ParamKind, text: &str) -> Result<Value, String> {
    // JSON has no infinity, and the largest float reaches as far.
    let length = |text: &str| {
        json!(
            text.parse::<f64>()
                .ok()
                .map(|it| it.clamp(f64::MIN, f64::MAX))
        )
    };
    let value = match kind {
        ParamKind::Pairs => {
            let row = |text: &str| text.parse::<u32>().ok();
            let pair = text
                .split_once(':')
                .and_then(|(scan, reference)| Some(json!([row(scan)?, row(reference)?])));
            return pair.ok_or_else(|| {
                "a pair is two rows with a colon between them, as in 120:8811".to_owned()
            });
        }
        ParamKind::Choices(choices) => return parse(ParamKind::Choice(choices), text),
        ParamKind::Node => json!(text),
        ParamKind::Flag(_) => json!(text.parse::<bool>().ok()),
        ParamKind::Count { .. } => json!(text.parse::<usize>().ok()),
        ParamKind::Matrix => json!(matrix(text)?.0),
        ParamKind::Number { .. } | ParamKind::Height => json!(text.parse::<f64>().ok()),
        ParamKind::Length { .. } => length(text),
        ParamKind::Corners => text.split(',').map(str::trim).map(length).collect(),
        ParamKind::Expression => {
            text.parse::<Expression>()
                .map_err(|error| error.to_string())?;
            json!(text)
        }
        // PyTorch Geometric spells its names with underscores.
        ParamKind::Choice(_) => json!(text.replace('_', "-")),
    };
    if kind.allows(&value) {
        Ok(value)
    } else {
        Err(format!("it must be {}", kind.expected()))
    }
}

/// From its numbers, or from a file with them or with the JSON that `align` printed.
fn matrix(text: &str) -> Result<RigidTransform, String> {
    /// Far more than any matrix takes, lest a cloud that was named by mistake be read whole.
    const MOST_BYTES: u64 = 1 << 20;
    let mut bytes = Vec::new();
    match File::open(text).and_then(|file| file.take(MOST_BYTES).read_to_end(&mut bytes)) {
        Ok(_) => {}
        Err(_) if text.split([',', ' ', '\n']).count() > 4 => bytes = text.into(),
        Err(error) => {
            return Err(format!(
                "it is neither 16 numbers nor a file that can be read: {error}"
            ));
        }
    }
    let numbers = match serde_json::from_slice::<Value>(&bytes) {
        Ok(Value::Object(report)) if report.contains_key("transform") => {
            report["transform"].to_string()
        }
        _ => String::from_utf8_lossy(&bytes).into_owned(),
    };
    numbers
        .parse()
        .map_err(|error: tools::Error| error.to_string())
}
