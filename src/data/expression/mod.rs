//! Conditions on a dataset's rows, such as `classification in (2, 9) and z < 120`.
//!
//! `tokens` cuts the text into words, `parser` makes a tree of them, and `binding` turns that into a
//! test of one dataset's `column`s.

mod binding;
mod column;
mod parser;
mod tokens;

use std::ops::Range;
use std::str::FromStr;

use super::Dataset;

/// Tells whether a row passes.
pub type RowTest<'a> = Box<dyn Fn(usize) -> bool + Send + Sync + 'a>;

/// A condition whose syntax is sound. It names columns, and can test any dataset that has them.
///
/// ```
/// use nearwalk::data::{Dataset, Expression, Matrix};
///
/// let cloud = Dataset::cloud(Matrix::new(vec![0.0, 0.0, 1.0, 0.0, 0.0, 5.0], 3));
/// let passes = "2 < z <= 5".parse::<Expression>()?.bind(&cloud)?;
/// assert!(!passes(0) && passes(1));
/// # Ok::<(), nearwalk::data::ExpressionError>(())
/// ```
#[derive(Clone, Debug)]
pub struct Expression {
    text: String,
    root: parser::Condition,
}

/// What is wrong with an expression. It displays with the text, and a mark under the fault.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{cause}\n  {}\n  {}", text.replace(char::is_control, " "), self.mark())]
pub struct ExpressionError {
    /// Without a full stop.
    pub cause: String,
    /// The whole expression.
    pub text: String,
    /// The bytes of it that are at fault. At its end, there are none.
    pub span: Range<usize>,
}

/// An [`ExpressionError`] without its text.
struct Fault {
    cause: String,
    span: Range<usize>,
}

impl FromStr for Expression {
    type Err = ExpressionError;

    fn from_str(text: &str) -> Result<Self, ExpressionError> {
        let root = tokens::split(text).and_then(parser::parse);
        Ok(Self {
            root: root.map_err(|fault| fault.within(text))?,
            text: text.to_owned(),
        })
    }
}

impl Expression {
    /// The test of this dataset's rows. It fails if a column is missing, or is compared with
    /// something of another kind. It reads no rows, so it is quick enough for every keystroke.
    pub fn bind<'a>(&self, dataset: &'a Dataset) -> Result<RowTest<'a>, ExpressionError> {
        binding::bind(&self.root, dataset).map_err(|fault| fault.within(&self.text))
    }

    /// An attribute's name as an expression spells it.
    #[doc(hidden)]
    pub fn column(name: &str) -> String {
        let word = tokens::Token::Value(tokens::Value::Word(name.to_owned()));
        let is_word = tokens::split(name).is_ok_and(|tokens| tokens[0].0 == word);
        let is_axis = column::AXES.iter().any(|it| it.eq_ignore_ascii_case(name));
        if is_word && !is_axis {
            name.to_owned()
        } else {
            format!("`{name}`")
        }
    }

    /// Text in quotes, unless it holds both kinds of those.
    #[doc(hidden)]
    pub fn text(text: &str) -> Option<String> {
        let quote = ['\'', '"'].into_iter().find(|&it| !text.contains(it))?;
        Some(format!("{quote}{text}{quote}"))
    }

    /// The names that an expression can use with this dataset, as it spells them.
    #[doc(hidden)]
    pub fn columns(dataset: &Dataset) -> Vec<String> {
        let names = column::Column::names(dataset);
        let built_in = names.len() - dataset.attributes.len();
        let attributes = names[built_in..].iter().map(|name| Self::column(name));
        let built_in = names[..built_in].iter().map(|&name| name.to_owned());
        built_in.chain(attributes).collect()
    }
}

impl ExpressionError {
    fn mark(&self) -> String {
        let width = |bytes: Range<usize>| self.text.get(bytes).map_or(0, |it| it.chars().count());
        " ".repeat(width(0..self.span.start)) + &"^".repeat(width(self.span.clone()).max(1))
    }
}

impl Fault {
    fn new(span: &Range<usize>, cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            span: span.clone(),
        }
    }

    fn within(self, text: &str) -> ExpressionError {
        ExpressionError {
            cause: self.cause,
            text: text.to_owned(),
            span: self.span,
        }
    }
}
