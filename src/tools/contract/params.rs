//! The values of a tool's parameters.

use std::cell::LazyCell;

use serde::Serialize;
use serde::de::DeserializeOwned;
use serde_json::{Map, Value, json};

use super::{DefaultValue, Param, ParamKind, ParamSpec, Tool};
use crate::tools::{Error, Result};

/// Values by parameter name, as JSON has them. Null means unset.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Params(pub Map<String, Value>);

impl Params {
    /// These values, checked, with defaults for the rest. `spacing` is the cloud's.
    pub fn completed(&self, tool: &Tool, spacing: impl FnOnce() -> f64) -> Result<Self> {
        if let Some(unknown) = self.0.keys().find(|name| tool.param(name).is_none()) {
            return Err(Error::Params(format!(
                "{} has no parameter called {unknown}",
                tool.name
            )));
        }
        let params = self.with_defaults(tool, spacing);
        for spec in tool.params {
            params.check(spec)?;
        }
        let given = tool
            .one_of
            .iter()
            .filter(|name| params.is_set(name))
            .count();
        if !tool.one_of.is_empty() && given != 1 {
            return Err(Error::Params(format!(
                "give exactly one of {}",
                tool.one_of.join(" and ")
            )));
        }
        Ok(params)
    }

    /// A value for each of the tool's parameters, in their order, and unchecked.
    pub fn with_defaults(&self, tool: &Tool, spacing: impl FnOnce() -> f64) -> Self {
        let spacing = LazyCell::new(spacing);
        let entry = |spec: &ParamSpec| {
            let value = match self.value(spec.name) {
                Value::Null => spec.default.value(|| *spacing),
                given => given.clone(),
            };
            let value = match spec.kind {
                ParamKind::Choices(_) if value.is_string() => json!([value]),
                _ => value,
            };
            (spec.name.to_owned(), value)
        };
        Self(tool.params.iter().map(entry).collect())
    }

    fn check(&self, spec: &ParamSpec) -> Result<()> {
        let (name, value) = (spec.name, self.value(spec.name));
        if value.is_null() && spec.default == DefaultValue::Unset && spec.kind != ParamKind::Node {
            return Ok(());
        }
        if !spec.kind.allows(value) {
            return Err(Error::Params(format!(
                "{name} must be {}, but it is {value}",
                spec.kind.expected()
            )));
        }
        match spec.needs {
            Some(other) if spec.default == DefaultValue::Unset && !self.is_set(other) => {
                Err(Error::Params(format!("{name} needs {other}")))
            }
            _ => Ok(()),
        }
    }

    /// # Panics
    /// Unless these were [completed](Self::completed) for a tool that lists `param`.
    pub fn get<T: DeserializeOwned>(&self, param: &Param<T>) -> T {
        let name = param.spec.name;
        T::deserialize(self.value(name))
            .unwrap_or_else(|_| panic!("the tool does not list the parameter {name}"))
    }

    pub fn set<T: Serialize>(&mut self, param: &Param<T>, value: T) {
        self.0.insert(param.spec.name.to_owned(), json!(value));
    }

    pub fn value(&self, name: &str) -> &Value {
        self.0.get(name).unwrap_or(&Value::Null)
    }

    fn is_set(&self, name: &str) -> bool {
        !matches!(self.value(name), Value::Null | Value::Bool(false))
    }

    /// Whether a parameter counts, given the one that it needs.
    pub fn applies(&self, spec: &ParamSpec) -> bool {
        spec.needs.is_none_or(|other| self.is_set(other))
    }

    /// Whether the two agree in all but their thresholds.
    pub fn agrees_but_for_thresholds(&self, other: &Self, tool: &Tool) -> bool {
        tool.params
            .iter()
            .all(|spec| spec.is_threshold || self.value(spec.name) == other.value(spec.name))
    }
}
