//! A tool's parameter: its names, the values that it takes, and its one default.

use std::marker::PhantomData;

use serde::Deserialize;
use serde_json::{Value, json};

/// A parameter whose value is a `T`. A tool reads it with [`Params::get`](super::Params::get).
pub struct Param<T> {
    pub spec: ParamSpec,
    value: PhantomData<T>,
}

/// All that the front ends need to know of a parameter.
#[derive(Clone, Copy, Debug)]
pub struct ParamSpec {
    /// Its keyword in Python and its key in JSON. `min_size` is the option `--min-size`, and `k` is
    /// `-k`.
    pub name: &'static str,
    /// A short option beside the long one.
    pub short: Option<char>,
    /// In the panel.
    pub label: &'static str,
    /// Without a full stop.
    pub help: &'static str,
    pub kind: ParamKind,
    pub default: DefaultValue,
    /// Where the panel's control starts when an optional parameter is turned on.
    pub start: DefaultValue,
    /// The parameter that must be set for this one to count.
    pub needs: Option<&'static str>,
    pub is_threshold: bool,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum ParamKind {
    /// The panel's words for off and on.
    Flag([&'static str; 2]),
    /// A whole number of `least` or more. The panel's slider ends at `usual_most`.
    Count { least: usize, usual_most: usize },
    /// A number without a unit, and the ends of its slider.
    Number { sign: Sign, usual: [f64; 2] },
    /// A length in the cloud's units. Its slider ends at these multiples of the cloud's spacing.
    Length { sign: Sign, usual: [f64; 2] },
    /// Each value's name, and its label in the panel.
    Choice(&'static [[&'static str; 2]]),
    /// Two opposite corners of a box, end to end, with or without their heights.
    Corners,
    /// The text of an [`Expression`](crate::data::Expression).
    Expression,
    /// One or more of such values, in a list.
    Choices(&'static [[&'static str; 2]]),
    /// A node's name, or its row if the nodes have no names. It must be given.
    Node,
    /// Rows of the scan, each with a row of the reference.
    Pairs,
    /// A z, in the coordinates of the cloud's file.
    Height,
    /// 4 × 4, by rows.
    Matrix,
}

/// The numbers that a parameter takes. All are finite.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sign {
    Positive,
    NotNegative,
    Any,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum DefaultValue {
    /// It has no value unless it is given one.
    Unset,
    Off,
    Count(usize),
    Number(f64),
    /// This multiple of the cloud's [spacing](crate::compute::search::typical_spacing).
    Spacings(f64),
    Choice(&'static str),
}

impl<T> Param<T> {
    const fn new(
        name: &'static str,
        label: &'static str,
        kind: ParamKind,
        default: DefaultValue,
    ) -> Self {
        let spec = ParamSpec {
            name,
            short: None,
            label,
            help: "",
            kind,
            default,
            start: default,
            needs: None,
            is_threshold: false,
        };
        Self {
            spec,
            value: PhantomData,
        }
    }

    pub const fn help(mut self, help: &'static str) -> Self {
        self.spec.help = help;
        self
    }

    pub const fn short(mut self, letter: char) -> Self {
        self.spec.short = Some(letter);
        self
    }

    /// It counts only while `other` is set.
    pub const fn needs<U>(mut self, other: &Param<U>) -> Self {
        self.spec.needs = Some(other.spec.name);
        self
    }

    /// A change needs no new search, so the tool is given its [previous](super::Input::previous)
    /// outcome.
    pub const fn threshold(mut self) -> Self {
        self.spec.is_threshold = true;
        self
    }

    /// It has no value unless it is given one. Its default becomes where the panel starts.
    pub const fn optional(self) -> Param<Option<T>> {
        Param {
            spec: ParamSpec {
                default: DefaultValue::Unset,
                ..self.spec
            },
            value: PhantomData,
        }
    }
}

impl Param<bool> {
    /// Off by default. `words` are the panel's for off and on.
    pub const fn flag(name: &'static str, label: &'static str, words: [&'static str; 2]) -> Self {
        Self::new(name, label, ParamKind::Flag(words), DefaultValue::Off)
    }
}

impl Param<usize> {
    /// A whole number. Any from `range[0]` up is taken, and the slider ends at `range[1]`.
    pub const fn count(
        name: &'static str,
        label: &'static str,
        default: usize,
        range: [usize; 2],
    ) -> Self {
        Self::new(
            name,
            label,
            ParamKind::Count {
                least: range[0],
                usual_most: range[1],
            },
            DefaultValue::Count(default),
        )
    }
}

impl Param<f64> {
    /// A number above 0, with a slider over `usual`.
    pub const fn number(
        name: &'static str,
        label: &'static str,
        default: f64,
        usual: [f64; 2],
    ) -> Self {
        Self::new(
            name,
            label,
            ParamKind::Number {
                sign: Sign::Positive,
                usual,
            },
            DefaultValue::Number(default),
        )
    }

    /// A length above 0. `default` and `usual` are multiples of the cloud's spacing.
    pub const fn length(
        name: &'static str,
        label: &'static str,
        default: f64,
        usual: [f64; 2],
    ) -> Self {
        Self::new(
            name,
            label,
            ParamKind::Length {
                sign: Sign::Positive,
                usual,
            },
            DefaultValue::Spacings(default),
        )
    }

    /// A default that does not depend on the cloud.
    pub const fn by_default(mut self, value: f64) -> Self {
        self.spec.default = DefaultValue::Number(value);
        self
    }

    pub const fn sign(mut self, allowed: Sign) -> Self {
        if let ParamKind::Number { sign, .. } | ParamKind::Length { sign, .. } = &mut self.spec.kind
        {
            *sign = allowed;
        }
        self
    }
}

impl Param<String> {
    /// One of some names, each with its label. The first is the default.
    pub const fn choice(
        name: &'static str,
        label: &'static str,
        choices: &'static [[&'static str; 2]],
    ) -> Self {
        Self::new(
            name,
            label,
            ParamKind::Choice(choices),
            DefaultValue::Choice(choices[0][0]),
        )
    }
}

impl Param<Option<Vec<f64>>> {
    pub const fn corners(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ParamKind::Corners, DefaultValue::Unset)
    }
}

impl Param<Option<String>> {
    pub const fn expression(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ParamKind::Expression, DefaultValue::Unset)
    }
}

impl Param<Vec<String>> {
    /// As [`Param::choice`], where several may be chosen.
    pub const fn choices(
        name: &'static str,
        label: &'static str,
        choices: &'static [[&'static str; 2]],
    ) -> Self {
        let default = DefaultValue::Choice(choices[0][0]);
        Self::new(name, label, ParamKind::Choices(choices), default)
    }
}

impl Param<Value> {
    /// A node, which a command takes after its file.
    pub const fn node(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ParamKind::Node, DefaultValue::Unset)
    }
}

impl Param<Option<Vec<[u32; 2]>>> {
    pub const fn pairs(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ParamKind::Pairs, DefaultValue::Unset)
    }
}

impl Param<Option<f64>> {
    /// See [`Input::height_scale`](super::Input::height_scale).
    pub const fn height(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ParamKind::Height, DefaultValue::Unset)
    }
}

impl Param<Option<[[f64; 4]; 4]>> {
    pub const fn matrix(name: &'static str, label: &'static str) -> Self {
        Self::new(name, label, ParamKind::Matrix, DefaultValue::Unset)
    }
}

impl ParamSpec {
    /// Such as `--min-size` or `-k`.
    pub fn option(&self) -> String {
        match self.name.len() {
            1 => format!("-{}", self.name),
            _ => format!("--{}", self.name.replace('_', "-")),
        }
    }
}

impl Sign {
    fn allows(self, number: f64) -> bool {
        match self {
            Self::Positive => number > 0.0,
            Self::NotNegative => number >= 0.0,
            Self::Any => true,
        }
    }
}

impl ParamKind {
    pub fn allows(self, value: &Value) -> bool {
        let is_row = |row: &Value| row.as_u64().is_some_and(|row| u32::try_from(row).is_ok());
        let is_pair = |pair: &Value| {
            pair.as_array()
                .is_some_and(|rows| rows.len() == 2 && rows.iter().all(is_row))
        };
        match self {
            Self::Flag(_) => value.is_boolean(),
            Self::Count { least, .. } => value.as_u64().is_some_and(|count| count >= least as u64),
            Self::Number { sign, .. } | Self::Length { sign, .. } => {
                value.as_f64().is_some_and(|number| sign.allows(number))
            }
            Self::Choice(choices) => choices.iter().any(|[name, _]| value == name),
            Self::Corners => value.as_array().is_some_and(|numbers| {
                matches!(numbers.len(), 4 | 6) && numbers.iter().all(Value::is_number)
            }),
            Self::Expression => value.is_string(),
            Self::Choices(choices) => value.as_array().is_some_and(|names| {
                !names.is_empty() && names.iter().all(|name| Self::Choice(choices).allows(name))
            }),
            Self::Node => value.is_string() || is_row(value),
            Self::Pairs => value
                .as_array()
                .is_some_and(|pairs| pairs.iter().all(is_pair)),
            Self::Height => value.is_number(),
            Self::Matrix => <[[f64; 4]; 4]>::deserialize(value).is_ok(),
        }
    }

    /// What [`Self::allows`], to follow "must be".
    pub fn expected(self) -> String {
        match self {
            Self::Flag(_) => "true or false".to_owned(),
            Self::Count { least, .. } => format!("a whole number of {least} or more"),
            Self::Number { sign, .. } | Self::Length { sign, .. } => match sign {
                Sign::Positive => "a number above 0".to_owned(),
                Sign::NotNegative => "a number of 0 or more".to_owned(),
                Sign::Any => "a finite number".to_owned(),
            },
            Self::Choice(choices) => {
                let names: Vec<_> = choices.iter().map(|[name, _]| *name).collect();
                format!("one of {}", names.join(", "))
            }
            Self::Corners => "six numbers, X,Y,Z,X,Y,Z, or four without the heights".to_owned(),
            Self::Expression => "text".to_owned(),
            Self::Choices(choices) => Self::Choice(choices).expected() + ", or several of them",
            Self::Node => "a node".to_owned(),
            Self::Pairs => "pairs of rows".to_owned(),
            Self::Height => "a finite number".to_owned(),
            Self::Matrix => "4 × 4 numbers".to_owned(),
        }
    }
}

impl DefaultValue {
    /// `spacing` takes a pass over the points, so it is called only where it is needed.
    pub fn value(self, spacing: impl FnOnce() -> f64) -> Value {
        match self {
            Self::Unset => Value::Null,
            Self::Off => json!(false),
            Self::Count(count) => json!(count),
            Self::Number(number) => json!(number),
            Self::Spacings(multiple) => json!(multiple * spacing()),
            Self::Choice(name) => json!(name),
        }
    }

    /// In words, for help texts.
    pub fn describe(self) -> Option<String> {
        match self {
            Self::Unset | Self::Off => None,
            Self::Count(count) => Some(count.to_string()),
            Self::Number(number) => Some(number.to_string()),
            Self::Spacings(1.0) => Some("the cloud's spacing".to_owned()),
            Self::Spacings(multiple) => Some(format!("{multiple} times the cloud's spacing")),
            Self::Choice(name) => Some(name.to_owned()),
        }
    }
}
