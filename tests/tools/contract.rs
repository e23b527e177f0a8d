//! What every tool must keep to. A new one is covered as soon as it is listed.

use std::collections::HashSet;
use std::process::Command;

use nearwalk::compute::Run;
use nearwalk::compute::search::{Index, Metric, typical_spacing};
use nearwalk::data::{Dataset, Edge, Graph, Matrix};
use nearwalk::tools::{self, Cloud, Input, Inputs, Output, Params, Product, cluster, outliers};
use serde_json::{Value, json};

use crate::support::points::terrain;

fn cloud(seed: u64) -> (Dataset, Index) {
    let mut dataset = Dataset::cloud(Matrix::new(terrain(900, -10.0, seed).into_flattened(), 3));
    let chain = Vec::from_iter((1..dataset.len() as u32).map(|row| Edge::new(row - 1, row)));
    dataset.graph = Some(
        Graph::new(dataset.len(), &chain, false, false)
            .unwrap()
            .into(),
    );
    let index = Index::new(dataset.positions.clone().unwrap());
    (dataset, index)
}

fn params(values: Value) -> Params {
    Params(values.as_object().unwrap().clone())
}

#[test]
fn every_tool_gives_what_it_describes() {
    let ((dataset, index), (other, other_index)) = (cloud(1), cloud(2));
    for tool in tools::ALL {
        let mut given = Params::default();
        (tool.suggest)(&dataset, &mut given);
        let params = given.completed(tool, || typical_spacing(&index)).unwrap();
        let input = Input {
            reference: (tool.inputs == Inputs::TwoClouds).then_some(Cloud {
                dataset: &other,
                index: &other_index,
            }),
            edges: &[[0, 1]],
            ..Input::new(
                Cloud {
                    dataset: &dataset,
                    index: &index,
                },
                &params,
            )
        };
        let outcome = (tool.run)(&input, &Run::default()).unwrap().value;
        let described: HashSet<_> = tool
            .statistics
            .iter()
            .map(|statistic| statistic.name)
            .collect();
        assert_eq!(
            HashSet::from_iter(outcome.statistics.0.keys().map(String::as_str)),
            described,
            "{tool:?}"
        );
        match (tool.output, &outcome.product) {
            (Output::Attributes(_), Product::Attributes(columns)) => {
                let arrays = tool.output.split(columns);
                let mut given = arrays.iter().flat_map(|(_, columns)| *columns);
                let filled = columns.iter().filter(|column| !column.is_empty());
                assert_eq!(given.clone().count(), filled.count(), "{tool:?}");
                assert!(
                    given.all(|column| column.len() == dataset.len()),
                    "{tool:?}"
                );
            }
            (Output::Rows { .. }, Product::Rows(rows)) => assert!(rows.is_sorted(), "{tool:?}"),
            (Output::Positions, Product::Positions(positions)) => {
                assert_eq!(positions.len(), dataset.len(), "{tool:?}");
            }
            (Output::Transform { .. }, Product::Transform(_))
            | (Output::Audit, Product::Audit(_)) => {}
            _ => panic!("{tool:?} gives another kind of result than it describes"),
        }
        if tool.params.iter().any(|spec| spec.is_threshold) {
            let again = (tool.run)(
                &Input {
                    previous: Some(&outcome),
                    ..input
                },
                &Run::default(),
            )
            .unwrap()
            .value;
            assert_eq!(again, outcome, "{tool:?}");
        }
    }
}

#[test]
fn names_are_distinct_and_texts_are_filled_in() {
    let mut names = HashSet::new();
    let mut attributes = HashSet::new();
    for tool in tools::ALL {
        assert!(names.insert(tool.name), "{tool:?}");
        assert!(
            tool.output.attributes().all(|name| attributes.insert(name)),
            "{tool:?} shares an attribute"
        );
        let helps = tool.params.iter().map(|spec| spec.help);
        assert!(
            helps
                .chain([tool.name, tool.label, tool.summary, tool.details])
                .all(|text| !text.is_empty()),
            "{tool:?}"
        );
        assert!(
            tool.statistics
                .iter()
                .all(|statistic| tool.param(statistic.name).is_none()),
            "{tool:?}"
        );
    }
}

#[test]
fn every_example_is_a_sound_command_line() {
    let folder = tempfile::tempdir().unwrap();
    for example in tools::ALL.iter().flat_map(|tool| tool.examples) {
        let mut command = Command::new(env!("CARGO_BIN_EXE_nearwalk"));
        let output = command
            .args(shlex::split(example).unwrap())
            .current_dir(&folder)
            .output()
            .unwrap();
        // Its files are missing, which is no error of usage.
        assert_eq!(
            output.status.code(),
            Some(1),
            "{example}: {}",
            String::from_utf8_lossy(&output.stderr)
        );
    }
}

#[test]
fn parameters_get_their_defaults_or_an_error_that_names_them() {
    let completed = Params::default()
        .completed(&cluster::TOOL, || 0.25)
        .unwrap();
    assert_eq!(completed, params(json!({ "radius": 0.25, "min_size": 1 })));
    for (tool, given, cause) in [
        (
            &outliers::TOOL,
            json!({ "k": 0 }),
            "k must be a whole number of 1 or more, but it is 0",
        ),
        (
            &outliers::TOOL,
            json!({ "sigma": "2" }),
            "sigma must be a number of 0 or more, but it is \"2\"",
        ),
        (
            &outliers::TOOL,
            json!({ "radius": 1 }),
            "outliers has no parameter called radius",
        ),
        (
            &tools::audit::TOOL,
            json!({}),
            "give exactly one of k and radius",
        ),
        (
            &tools::audit::TOOL,
            json!({ "k": 3, "max": 5 }),
            "max needs radius",
        ),
    ] {
        assert_eq!(
            params(given)
                .completed(tool, || 1.0)
                .unwrap_err()
                .to_string(),
            cause
        );
    }
}

#[test]
fn an_audit_takes_every_metric() {
    let kind = tools::audit::TOOL.param("metric").unwrap().kind;
    assert!(
        Metric::ALL
            .iter()
            .all(|metric| kind.allows(&json!(metric.name())))
    );
}
