//! A layer's tool results and settings. Parameters and statistics go by the names that the
//! commands' JSON has.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::damaged;
use super::plain::{IdRecord, PlainRecord};
use crate::scene::actions::Setup;
use crate::scene::error::JobError;
use crate::scene::model::{ToolRequest, ToolResult};
use crate::tools::{self, Params, Statistics, Tool};

#[derive(Clone, Serialize, Deserialize)]
pub struct ResultRecord {
    params: Map<String, Value>,
    statistics: Map<String, Value>,
    batch: Option<String>,
    reference: Option<IdRecord>,
    scan: Option<IdRecord>,
    edges: Option<PathBuf>,
    #[serde(default)]
    by_features: bool,
    made_from: Option<IdRecord>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SetupRecord {
    params: BTreeMap<String, Map<String, Value>>,
    reference: Option<IdRecord>,
    scan: Option<IdRecord>,
    edges: Option<PathBuf>,
    by_features: bool,
    hides_marks: bool,
}

pub fn write_results(
    results: &BTreeMap<&'static str, ToolResult>,
) -> BTreeMap<String, ResultRecord> {
    results
        .iter()
        .map(|(&name, result)| (name.to_owned(), ResultRecord::of(result)))
        .collect()
}

/// The statistics of a tool that this release lacks are left out. Its attributes are not.
pub fn read_results(
    records: &BTreeMap<String, ResultRecord>,
) -> Result<BTreeMap<&'static str, ToolResult>, JobError> {
    known_tools(records)
        .map(|(tool, record)| Ok((tool.name, record.read(tool)?)))
        .collect()
}

impl ResultRecord {
    fn of(result: &ToolResult) -> Self {
        let ToolRequest {
            params,
            batch,
            reference,
            scan,
            edges,
            by_features,
        } = result.request.clone();
        Self {
            params: params.0,
            statistics: result.statistics.0.clone(),
            batch,
            reference: PlainRecord::of(&reference),
            scan: PlainRecord::of(&scan),
            edges,
            by_features,
            made_from: PlainRecord::of(&result.made_from),
        }
    }

    fn read(&self, tool: &'static Tool) -> Result<ToolResult, JobError> {
        let params = known_params(tool, self.params.clone())
            .completed(tool, || 1.0)
            .map_err(damaged)?;
        Ok(ToolResult {
            request: ToolRequest {
                params,
                batch: self.batch.clone(),
                reference: self.reference.to_model(),
                scan: self.scan.to_model(),
                edges: self.edges.clone(),
                by_features: self.by_features,
            },
            statistics: Statistics(self.statistics.clone()),
            made_from: self.made_from.to_model(),
        })
    }
}

impl PlainRecord<Setup> for SetupRecord {
    fn of(setup: &Setup) -> Self {
        let Setup {
            params,
            reference,
            scan,
            edges,
            by_features,
            hides_marks,
        } = setup.clone();
        let params = params
            .into_iter()
            .map(|(name, params)| (name.to_owned(), params.0));
        Self {
            params: params.collect(),
            reference: PlainRecord::of(&reference),
            scan: PlainRecord::of(&scan),
            edges,
            by_features,
            hides_marks,
        }
    }

    fn to_model(&self) -> Setup {
        let params = known_tools(&self.params)
            .map(|(tool, params)| (tool.name, known_params(tool, params.clone())));
        Setup {
            params: params.collect(),
            reference: self.reference.to_model(),
            scan: self.scan.to_model(),
            edges: self.edges.clone(),
            by_features: self.by_features,
            hides_marks: self.hides_marks,
        }
    }
}

fn known_tools<T>(by_name: &BTreeMap<String, T>) -> impl Iterator<Item = (&'static Tool, &T)> {
    by_name
        .iter()
        .filter_map(|(name, value)| Some((tools::named(name)?, value)))
}

/// Those that the tool has, with values that it takes.
pub fn known_params(tool: &Tool, mut params: Map<String, Value>) -> Params {
    params.retain(|name, value| {
        tool.param(name)
            .is_some_and(|spec| value.is_null() || spec.kind.allows(value))
    });
    Params(params)
}
