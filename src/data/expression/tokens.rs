//! Cuts an expression into its numbers, names and signs.

use std::cmp::Ordering;
use std::ops::Range;

use super::Fault;

#[derive(Clone, Debug, PartialEq)]
pub enum Token {
    Value(Value),
    Comparison(Comparison),
    And,
    Or,
    Not,
    In,
    Open,
    Close,
    Comma,
    End,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Value {
    /// With all of its digits if it is an integer.
    Number(f64, Option<i128>),
    /// In quotes: text, a category, or else a column.
    Text(String),
    /// In backticks.
    Column(String),
    /// A column, or else a category.
    Word(String),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    Equal,
    Unequal,
    Less,
    AtMost,
    Greater,
    AtLeast,
}

/// A sign comes before any that it starts with.
const SIGNS: [(&str, Token); 21] = [
    ("==", Token::Comparison(Comparison::Equal)),
    ("=", Token::Comparison(Comparison::Equal)),
    ("!=", Token::Comparison(Comparison::Unequal)),
    ("<>", Token::Comparison(Comparison::Unequal)),
    ("≠", Token::Comparison(Comparison::Unequal)),
    ("<=", Token::Comparison(Comparison::AtMost)),
    ("≤", Token::Comparison(Comparison::AtMost)),
    ("<", Token::Comparison(Comparison::Less)),
    (">=", Token::Comparison(Comparison::AtLeast)),
    ("≥", Token::Comparison(Comparison::AtLeast)),
    (">", Token::Comparison(Comparison::Greater)),
    ("&&", Token::And),
    ("&", Token::And),
    ("||", Token::Or),
    ("|", Token::Or),
    ("!", Token::Not),
    ("(", Token::Open),
    ("[", Token::Open),
    (")", Token::Close),
    ("]", Token::Close),
    (",", Token::Comma),
];

impl Comparison {
    /// NaN has no order, and so is only ever unequal.
    #[inline]
    pub fn holds(self, order: Option<Ordering>) -> bool {
        match self {
            Self::Equal => order.is_some_and(Ordering::is_eq),
            Self::Unequal => order.is_none_or(Ordering::is_ne),
            Self::Less => order.is_some_and(Ordering::is_lt),
            Self::AtMost => order.is_some_and(Ordering::is_le),
            Self::Greater => order.is_some_and(Ordering::is_gt),
            Self::AtLeast => order.is_some_and(Ordering::is_ge),
        }
    }

    /// The same with its sides swapped.
    pub fn mirrored(self) -> Self {
        match self {
            Self::Equal | Self::Unequal => self,
            Self::Less => Self::Greater,
            Self::AtMost => Self::AtLeast,
            Self::Greater => Self::Less,
            Self::AtLeast => Self::AtMost,
        }
    }
}

/// Each token with its bytes. The last is [`Token::End`].
pub fn split(text: &str) -> Result<Vec<(Token, Range<usize>)>, Fault> {
    let mut tokens = Vec::new();
    let mut rest = text.trim_start();
    while let Some(first) = rest.chars().next() {
        let start = text.len() - rest.len();
        let (token, length) = next_token(rest, first);
        let span = start..start + length;
        tokens.push((token.map_err(|cause| Fault::new(&span, cause))?, span));
        rest = rest[length..].trim_start();
    }
    let end = text.trim_end().len();
    tokens.push((Token::End, end..end));
    Ok(tokens)
}

/// The token that `text` starts with, or why there is none, and its length.
fn next_token(text: &str, first: char) -> (Result<Token, &'static str>, usize) {
    if let Some((sign, token)) = SIGNS.iter().find(|(sign, _)| text.starts_with(sign)) {
        return (Ok(token.clone()), sign.len());
    }
    if let '"' | '\'' | '`' = first {
        let Some((inside, _)) = text[1..].split_once(first) else {
            return (Err("this quote is never closed"), text.len());
        };
        let value = match first {
            '`' => Value::Column(inside.to_owned()),
            _ => Value::Text(inside.to_owned()),
        };
        return (Ok(Token::Value(value)), inside.len() + 2);
    }
    let is_number = first.is_ascii_digit() || "+-.".contains(first);
    let continues = |letter: char| {
        letter.is_alphanumeric() || "_.".contains(letter) || is_number && "+-".contains(letter)
    };
    let word = &text[..text.find(|letter| !continues(letter)).unwrap_or(text.len())];
    let token = match word.to_lowercase().as_str() {
        "" | "+" | "-" => {
            let cause = "this sign has no meaning here. A column with such signs in its name goes in `backticks`";
            return (Err(cause), first.len_utf8());
        }
        "and" => Token::And,
        "or" => Token::Or,
        "not" => Token::Not,
        "in" => Token::In,
        "true" => Token::Value(Value::Number(1.0, Some(1))),
        "false" => Token::Value(Value::Number(0.0, Some(0))),
        _ => match word.parse() {
            Ok(number) => Token::Value(Value::Number(number, word.parse().ok())),
            Err(_) if is_number => return (Err("this is not a number"), word.len()),
            Err(_) => Token::Value(Value::Word(word.to_owned())),
        },
    };
    (Ok(token), word.len())
}
