//! Filters by conditions on a layer's rows, which hold whatever it is coloured by.

use std::sync::Arc;

use super::region::{Filter, RowSet};
use super::{Appearance, ColourBy, Layer};
use crate::data::{Cancelled, Dataset, Degree, Expression, ExpressionError, Graph, Progress};
use crate::data::{Matrix, RowTest, Values};
use crate::scene::jobs::Identity;

/// The rows that meet a layer's conditions, and what they were worked out from.
#[derive(Clone)]
pub(crate) struct Passing {
    pub inputs: ConditionInputs,
    /// `None` if no condition can be applied.
    pub rows: Option<Arc<RowSet>>,
}

/// All that decides which rows meet some conditions.
#[derive(Clone, PartialEq)]
pub(crate) struct ConditionInputs {
    conditions: Vec<String>,
    attributes: Vec<Identity<Values>>,
    matrices: [Option<Identity<Matrix>>; 2],
    graph: Option<Identity<Graph>>,
}

impl ConditionInputs {
    pub fn of(layer: &Layer, conditions: &[String]) -> Self {
        let dataset = &layer.dataset;
        let attributes = dataset.attributes.iter();
        Self {
            conditions: conditions.to_vec(),
            attributes: attributes.map(|it| Identity::of(&it.values)).collect(),
            matrices: [&dataset.positions, &dataset.features]
                .map(|matrix| matrix.as_ref().map(Identity::of)),
            graph: layer.graph.as_ref().map(Identity::of),
        }
    }
}

impl Layer {
    /// What conditions can name: the dataset, with the degrees of the graph that is shown.
    pub fn condition_columns(&self) -> Dataset {
        Dataset {
            graph: self.graph.clone(),
            ..self.dataset.clone()
        }
    }

    /// Why a condition cannot be applied to this layer. It reads no rows.
    pub fn check_condition(&self, condition: &str) -> Result<(), ExpressionError> {
        test_of(condition, &self.condition_columns()).map(drop)
    }

    /// The rows that met its conditions when they were last worked out.
    pub fn passing_rows(&self) -> Option<&Arc<RowSet>> {
        self.passing.as_ref()?.rows.as_ref()
    }

    /// The rows that meet all of some conditions. One that cannot be applied, as when its column has
    /// gone, hides nothing. This belongs in a job.
    pub(crate) fn passing(
        &self,
        conditions: &[String],
        progress: &Progress,
    ) -> Result<Passing, Cancelled> {
        let inputs = ConditionInputs::of(self, conditions);
        if let Some(known) = self.passing.as_ref().filter(|it| it.inputs == inputs) {
            return Ok(known.clone());
        }
        let columns = self.condition_columns();
        let usable = |condition: &String| test_of(condition, &columns).ok();
        let tests = Vec::from_iter(conditions.iter().filter_map(usable));
        if tests.is_empty() {
            return Ok(Passing { inputs, rows: None });
        }
        let meets_all = |row| tests.iter().all(|test| test(row));
        let rows = RowSet::of(columns.len(), progress, &meets_all)?;
        // The same rows need not be drawn again.
        let same = self.passing_rows().filter(|earlier| ***earlier == rows);
        let rows = Some(same.cloned().unwrap_or_else(|| rows.into()));
        Ok(Passing { inputs, rows })
    }
}

fn test_of<'a>(condition: &str, columns: &'a Dataset) -> Result<RowTest<'a>, ExpressionError> {
    condition.parse::<Expression>()?.bind(columns)
}

impl Appearance {
    /// Whether any filter is set.
    pub fn is_filtered(&self) -> bool {
        self.filter.is_some() || !self.conditions.is_empty()
    }

    /// The filter on the values that the rows are coloured by, as a condition that outlasts those
    /// colours.
    pub(super) fn filter_as_condition(&self, dataset: &Dataset) -> Option<String> {
        let (column, is_text) = self.coloured_column(dataset)?;
        Some(match self.filter.as_ref()? {
            Filter::Within([low, high]) => format!("{low} <= {column} <= {high}"),
            Filter::Without(names) => {
                let values = names.iter().map(|name| spelt(name, is_text));
                let values = values.collect::<Option<Vec<_>>>()?;
                format!("{column} not in ({})", values.join(", "))
            }
        })
    }

    /// The condition that holds for one of the categories that the rows are coloured by.
    pub fn category_condition(&self, dataset: &Dataset, category: &str) -> Option<String> {
        let (column, is_text) = self.coloured_column(dataset)?;
        Some(format!("{column} == {}", spelt(category, is_text)?))
    }

    /// As a condition spells it, and whether it holds text. Heights and lists have no such column.
    fn coloured_column(&self, dataset: &Dataset) -> Option<(String, bool)> {
        let degree = Degree::Total.name();
        match &self.colour_by {
            ColourBy::Degree if dataset.attribute(degree).is_none() => Some((degree.into(), false)),
            ColourBy::Attribute(name) => match &*dataset.attribute(name)?.values {
                Values::List(_) => None,
                values => Some((Expression::column(name), !values.is_numeric())),
            },
            _ => None,
        }
    }
}

fn spelt(value: &str, is_text: bool) -> Option<String> {
    if is_text {
        Expression::text(value)
    } else {
        Some(value.to_owned())
    }
}
