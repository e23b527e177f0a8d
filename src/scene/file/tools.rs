//! A layer's tool results and settings. Parameters and statistics go by the names that the
//! commands' JSON has.

use std::collections::BTreeMap;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::damaged;
use crate::scene::actions::Setup;
use crate::scene::error::JobError;
use crate::scene::model::{LayerId, ToolRequest, ToolResult};
use crate::tools::{self, Params, Statistics, Tool};

#[derive(Clone, Serialize, Deserialize)]
pub struct ResultRecord {
    params: Map<String, Value>,
    statistics: Map<String, Value>,
    batch: Option<String>,
    reference: Option<LayerId>,
    edges: Option<PathBuf>,
    #[serde(default)]
    by_features: bool,
    made_from: Option<LayerId>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct SetupRecord {
    params: BTreeMap<String, Map<String, Value>>,
    reference: Option<LayerId>,
    edges: Option<PathBuf>,
    by_features: bool,
    hides_marks: bool,
}

pub fn write_results(
    results: &BTreeMap<&'static str, ToolResult>,
) -> BTreeMap<String, ResultRecord> {
    let record = |result: &ToolResult| {
        let ToolRequest {
            params,
            batch,
            reference,
            edges,
            by_features,
        } = result.request.clone();
        let statistics = result.statistics.0.clone();
        ResultRecord {
            params: params.0,
            statistics,
            batch,
            reference,
            edges,
            by_features,
            made_from: result.made_from,
        }
    };
    results
        .iter()
        .map(|(&name, result)| (name.to_owned(), record(result)))
        .collect()
}

/// The figures of a tool that this release lacks are left out. Its attributes are not.
pub fn read_results(
    records: &BTreeMap<String, ResultRecord>,
) -> Result<BTreeMap<&'static str, ToolResult>, JobError> {
    let mut results = BTreeMap::new();
    for (tool, record) in known_tools(records) {
        let ResultRecord {
            params,
            statistics,
            batch,
            reference,
            edges,
            by_features,
            made_from,
        } = record.clone();
        let params = known_params(tool, params)
            .completed(tool, || 1.0)
            .map_err(damaged)?;
        let request = ToolRequest {
            params,
            batch,
            reference,
            edges,
            by_features,
        };
        results.insert(
            tool.name,
            ToolResult {
                request,
                statistics: Statistics(statistics),
                made_from,
            },
        );
    }
    Ok(results)
}

impl From<&Setup> for SetupRecord {
    fn from(setup: &Setup) -> Self {
        let Setup {
            params,
            reference,
            edges,
            by_features,
            hides_marks,
        } = setup.clone();
        let params = params
            .into_iter()
            .map(|(name, params)| (name.to_owned(), params.0))
            .collect();
        Self {
            params,
            reference,
            edges,
            by_features,
            hides_marks,
        }
    }
}

impl From<&SetupRecord> for Setup {
    fn from(record: &SetupRecord) -> Self {
        let SetupRecord {
            params,
            reference,
            edges,
            by_features,
            hides_marks,
        } = record.clone();
        let params = known_tools(&params)
            .map(|(tool, params)| (tool.name, known_params(tool, params.clone())));
        Self {
            params: params.collect(),
            reference,
            edges,
            by_features,
            hides_marks,
        }
    }
}

fn known_tools<T>(by_name: &BTreeMap<String, T>) -> impl Iterator<Item = (&'static Tool, &T)> {
    by_name
        .iter()
        .filter_map(|(name, value)| Some((tools::named(name)?, value)))
}

/// Those that the tool has, with values that it takes.
fn known_params(tool: &Tool, mut params: Map<String, Value>) -> Params {
    params.retain(|name, value| {
        tool.param(name)
            .is_some_and(|spec| value.is_null() || spec.kind.allows(value))
    });
    Params(params)
}
