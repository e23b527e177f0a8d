//! A tool's results, as lines for people.

use indicatif::HumanCount;
use serde_json::Value;

use crate::cli::report::{counted, figure};
use crate::geo::LengthUnit;
use crate::tools::align::RigidTransform;
use crate::tools::audit::{Audit, Finding, Kind};
use crate::tools::graph::node_name;
use crate::tools::{Outcome, Product, Tool, Unit};

const MISMATCHES_SHOWN: usize = 10;
const NUMBERS_SHOWN: usize = 10;

pub fn lines(tool: &Tool, outcome: &Outcome, unit: Option<LengthUnit>) -> Vec<String> {
    let mut rows = Vec::new();
    for statistic in tool.statistics {
        let unit = unit.zip(statistic.unit.power());
        let unit = unit
            .map(|(unit, power)| format!(" {unit}{power}"))
            .unwrap_or_default();
        for (label, value) in statistic.labelled(&outcome.statistics) {
            rows.extend(text(statistic.unit, value).map(|text| (label, text + &unit)));
        }
    }
    let width = rows
        .iter()
        .map(|(label, _)| label.chars().count())
        .max()
        .unwrap_or(0);
    let line = |(label, text): (String, String)| {
        let text = text.replace('\n', &format!("\n  {:width$}  ", ""));
        format!("  {label:width$}  {text}")
    };
    let mut lines = Vec::from_iter(rows.into_iter().map(line));
    if let Product::Audit(audit) = &outcome.product {
        lines.extend(audit_lines(audit));
    }
    lines
}

fn text(unit: Unit, value: &Value) -> Option<String> {
    Some(match unit {
        Unit::Count | Unit::Points => HumanCount(value.as_u64()?).to_string(),
        Unit::Length | Unit::Lengths | Unit::Area | Unit::Volume | Unit::Number => {
            figure(value.as_f64()?)
        }
        Unit::Share => format!("{:.2}%", 100.0 * value.as_f64()?),
        Unit::Degrees => format!("{:.3}°", value.as_f64()?),
        Unit::Flag => if value.as_bool()? { "yes" } else { "no" }.to_owned(),
        Unit::Text => value.as_str()?.to_owned(),
        Unit::Nodes => Vec::from_iter(value.as_array()?.iter().map(node_name)).join(", "),
        Unit::Rows | Unit::Sizes => {
            let all = value.as_array()?;
            let first = Vec::from_iter(all.iter().take(NUMBERS_SHOWN).map(Value::to_string));
            first.join(", ")
                + if all.len() > NUMBERS_SHOWN {
                    ", …"
                } else {
                    ""
                }
        }
        Unit::Matrix => RigidTransform::from_json(value)?
            .to_string()
            .trim_end()
            .to_owned(),
    })
}

fn audit_lines(audit: &Audit) -> Vec<String> {
    let mismatches = audit.mismatches();
    let total = match mismatches.len() {
        1 => "1 mismatch".to_owned(),
        count => format!("{} mismatches", HumanCount(count as u64)),
    };
    let mut lines = vec![format!(
        "{total} in {}",
        counted(audit.edges as u64, "edge")
    )];
    for kind in Kind::ALL {
        let count = audit.of_kind(kind).len() as u64;
        if count > 0 {
            lines.push(format!(
                "{:>11} {:<15} {}",
                HumanCount(count).to_string(),
                kind.name(),
                kind.meaning()
            ));
        }
    }
    for &Finding {
        kind,
        centre,
        neighbour,
        distance,
        limit,
        ..
    } in mismatches.iter().take(MISMATCHES_SHOWN)
    {
        let (kind, distance, limit) = (kind.name(), figure(distance), figure(limit));
        lines.push(format!("{kind}: centre {centre}, neighbour {neighbour}, at {distance} with the limit at {limit}"));
    }
    if mismatches.len() > MISMATCHES_SHOWN {
        lines.push(format!("and {} more", mismatches.len() - MISMATCHES_SHOWN));
    }
    lines
}
