//! Turns a condition into a test of one dataset's rows.

use super::column::Column;
use super::parser::{Condition, Operand};
use super::tokens::{Comparison, Value};
use super::{Fault, RowTest};
use crate::data::{Categories, Dataset, Values, holds_text};

/// Of the names that a message offers.
const MOST_LISTED: usize = 30;
const MOST_GUESSES: usize = 3;

type Result<T> = std::result::Result<T, Fault>;

pub fn bind<'a>(condition: &Condition, dataset: &'a Dataset) -> Result<RowTest<'a>> {
    let each = |parts: &[Condition]| -> Result<Vec<_>> {
        parts.iter().map(|part| bind(part, dataset)).collect()
    };
    Ok(match condition {
        Condition::Any(parts) | Condition::All(parts) if parts.len() == 1 => {
            bind(&parts[0], dataset)?
        }
        Condition::Any(parts) => {
            let tests = each(parts)?;
            Box::new(move |row| tests.iter().any(|test| test(row)))
        }
        Condition::All(parts) => {
            let tests = each(parts)?;
            Box::new(move |row| tests.iter().all(|test| test(row)))
        }
        Condition::Not(inside) => {
            let test = bind(inside, dataset)?;
            Box::new(move |row| !test(row))
        }
        Condition::Compare(left, comparison, right) => compare(left, *comparison, right, dataset)?,
        Condition::Contains(column, part) => contains(column, part, dataset)?,
        Condition::Flag(operand) => {
            let column = required_column(operand, dataset)?;
            if !column.is_numeric() {
                return Err(Fault::new(&operand.span, "this needs a comparison"));
            }
            Box::new(move |row| column.number(row).abs() > 0.0)
        }
    })
}

fn contains<'a>(column: &Operand, part: &Operand, dataset: &'a Dataset) -> Result<RowTest<'a>> {
    let Column::Texts(texts) = required_column(column, dataset)? else {
        return Err(Fault::new(&column.span, "this column holds no text"));
    };
    let Value::Text(text) = &part.value else {
        return Err(Fault::new(&part.span, "put the text to look for in quotes"));
    };
    let part = text.to_lowercase();
    Ok(Box::new(move |row| holds_text(&texts[row], &part)))
}

fn compare<'a>(
    left: &Operand,
    comparison: Comparison,
    right: &Operand,
    dataset: &'a Dataset,
) -> Result<RowTest<'a>> {
    // Text in quotes names a column only if the other side does not.
    let plain_column = |operand: &Operand| match &operand.value {
        Value::Column(_) => required_column(operand, dataset).map(Some),
        Value::Word(name) => Ok(Column::find(dataset, name, false)),
        Value::Text(_) | Value::Number(..) => Ok(None),
    };
    let (column, comparison, value) = match (plain_column(left)?, plain_column(right)?) {
        (Some(first), Some(second)) => return compare_columns(first, comparison, second, right),
        (Some(column), None) => (column, comparison, right),
        (None, Some(column)) => (column, comparison.mirrored(), left),
        (None, None) if matches!(left.value, Value::Number(..)) => {
            let column = required_column(right, dataset)?;
            (column, comparison.mirrored(), left)
        }
        (None, None) => (required_column(left, dataset)?, comparison, right),
    };
    let fault = |cause: &str| Err(Fault::new(&value.span, cause));
    match (column, &value.value) {
        (Column::Lists, _) => fault("the column holds lists, which cannot be compared"),
        (Column::Texts(texts), Value::Text(text)) => {
            let text = text.clone();
            Ok(Box::new(move |row| {
                comparison.holds(Some(texts[row].cmp(&text)))
            }))
        }
        (Column::Texts(_), _) => fault("the column holds text, so put this in quotes"),
        (column, &Value::Number(number, integer)) => {
            Ok(compare_number(column, comparison, number, integer))
        }
        (Column::Numbers(values, Some(categories)), Value::Text(name) | Value::Word(name)) => {
            let wanted = category(&categories, name, value)?;
            let holds = move |own: f64| match comparison {
                Comparison::Equal => wanted.contains(&own),
                Comparison::Unequal => !wanted.contains(&own),
                _ => comparison.holds(own.partial_cmp(&wanted[0])),
            };
            Ok(Box::new(move |row| holds(values.number(row))))
        }
        (_, Value::Text(_)) => fault("this is text, and the column holds numbers"),
        (_, Value::Word(name) | Value::Column(name)) => Err(unknown_column(name, value, dataset)),
    }
}

fn compare_columns<'a>(
    first: Column<'a>,
    comparison: Comparison,
    second: Column<'a>,
    operand: &Operand,
) -> Result<RowTest<'a>> {
    match (first, second) {
        (Column::Texts(first), Column::Texts(second)) => Ok(Box::new(move |row| {
            comparison.holds(Some(first[row].cmp(&second[row])))
        })),
        (first, second) if first.is_numeric() && second.is_numeric() => Ok(Box::new(move |row| {
            comparison.holds(first.number(row).partial_cmp(&second.number(row)))
        })),
        _ => Err(Fault::new(
            &operand.span,
            "two columns must both hold numbers, or both text",
        )),
    }
}

fn compare_number<'a>(
    column: Column<'a>,
    comparison: Comparison,
    number: f64,
    integer: Option<i128>,
) -> RowTest<'a> {
    let exactly = move |own: i128| comparison.holds(Some(own).partial_cmp(&integer));
    match column {
        // Floats cannot tell such integers apart.
        Column::Numbers(Values::I64(all), _) if integer.is_some() => {
            Box::new(move |row| exactly(all[row].into()))
        }
        Column::Numbers(Values::U64(all), _) if integer.is_some() => {
            Box::new(move |row| exactly(all[row].into()))
        }
        // `== nan` finds the rows with no value.
        column
            if number.is_nan() && matches!(comparison, Comparison::Equal | Comparison::Unequal) =>
        {
            Box::new(move |row| column.number(row).is_nan() == (comparison == Comparison::Equal))
        }
        column => {
            let number = column.rounded(number);
            Box::new(move |row| comparison.holds(column.number(row).partial_cmp(&number)))
        }
    }
}

/// One or more values.
fn category(categories: &Categories, name: &str, operand: &Operand) -> Result<Vec<f64>> {
    let values = categories.values_named(name);
    if !values.is_empty() {
        return Ok(values);
    }
    let noun = match categories {
        Categories::Classes => "class",
        Categories::Files(_) => "file",
    };
    let known = Vec::from_iter(categories.names().map(|(_, name)| name));
    Err(unknown(noun, name, operand, &known))
}

fn required_column<'a>(operand: &Operand, dataset: &'a Dataset) -> Result<Column<'a>> {
    let (name, is_quoted) = match &operand.value {
        Value::Word(name) => (name, false),
        Value::Text(name) | Value::Column(name) => (name, true),
        Value::Number(..) => return Err(Fault::new(&operand.span, "expected a column")),
    };
    Column::find(dataset, name, is_quoted).ok_or_else(|| unknown_column(name, operand, dataset))
}

fn unknown_column(name: &str, operand: &Operand, dataset: &Dataset) -> Fault {
    unknown("column", name, operand, &Column::names(dataset))
}

fn unknown(noun: &str, name: &str, operand: &Operand, known: &[&str]) -> Fault {
    let start = |name: &str| name.to_lowercase().chars().take(2).collect::<String>();
    let alike = Vec::from_iter(known.iter().copied().filter(|it| start(it) == start(name)));
    let advice = match alike.len() {
        1..=MOST_GUESSES => format!("Did you mean {}?", alike.join(" or ")),
        _ if known.len() > MOST_LISTED => {
            format!("There are {}, …", known[..MOST_LISTED].join(", "))
        }
        _ => format!("There are {}", known.join(", ")),
    };
    let cause = format!("there is no {noun} called “{name}”. {advice}");
    Fault::new(&operand.span, cause)
}
