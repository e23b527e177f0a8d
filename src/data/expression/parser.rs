//! Makes a tree of the tokens, by recursive descent. `not` binds tighter than `and`, and that tighter
//! than `or`.

use std::ops::Range;

use super::Fault;
use super::tokens::{Comparison, Token, Value};

/// Deeper nesting is refused, so that no input can overflow the stack.
const DEEPEST: usize = 64;

#[derive(Clone, Debug)]
pub enum Condition {
    Any(Vec<Condition>),
    All(Vec<Condition>),
    Not(Box<Condition>),
    Compare(Operand, Comparison, Operand),
    /// A column of text, and what it holds in any letter case.
    Contains(Operand, Operand),
    /// A column by itself, which holds where it is neither 0 nor NaN.
    Flag(Operand),
}

#[derive(Clone, Debug)]
pub struct Operand {
    pub value: Value,
    pub span: Range<usize>,
}

type Result<T> = std::result::Result<T, Fault>;

struct Parser {
    tokens: Vec<(Token, Range<usize>)>,
    next: usize,
}

pub fn parse(tokens: Vec<(Token, Range<usize>)>) -> Result<Condition> {
    let mut parser = Parser { tokens, next: 0 };
    let root = parser.any(0)?;
    parser.expect(&Token::End, "a comparison, `and`, `or` or the end")?;
    Ok(root)
}

impl Parser {
    fn any(&mut self, depth: usize) -> Result<Condition> {
        let parts = self.separated(&Token::Or, |parser| parser.all(depth))?;
        Ok(Condition::Any(parts))
    }

    fn all(&mut self, depth: usize) -> Result<Condition> {
        let parts = self.separated(&Token::And, |parser| parser.single(depth))?;
        Ok(Condition::All(parts))
    }

    fn single(&mut self, depth: usize) -> Result<Condition> {
        if depth > DEEPEST {
            return Err(self.fault(format!("this is nested more than {DEEPEST} deep")));
        }
        if self.take(&Token::Not) {
            return Ok(Condition::Not(self.single(depth + 1)?.into()));
        }
        if self.take(&Token::Open) {
            let inside = self.any(depth + 1)?;
            self.expect(&Token::Close, "a closing bracket")?;
            return Ok(inside);
        }
        let left = self.operand()?;
        if self.take(&Token::Not) {
            self.expect(&Token::In, "`in`")?;
            Ok(Condition::Not(self.membership(&left)?.into()))
        } else if self.take(&Token::In) {
            self.membership(&left)
        } else if self.take(&Token::Value(Value::Word("contains".to_owned()))) {
            Ok(Condition::Contains(left, self.operand()?))
        } else {
            self.chain(left)
        }
    }

    /// `1 < z < 5` means `1 < z and z < 5`.
    fn chain(&mut self, mut left: Operand) -> Result<Condition> {
        let mut links = Vec::new();
        while let Token::Comparison(comparison) = self.tokens[self.next].0 {
            self.next += 1;
            let right = self.operand()?;
            links.push(Condition::Compare(left, comparison, right.clone()));
            left = right;
        }
        if links.is_empty() {
            return Ok(Condition::Flag(left));
        }
        Ok(Condition::All(links))
    }

    fn membership(&mut self, left: &Operand) -> Result<Condition> {
        self.expect(&Token::Open, "a list in brackets, such as (3, 4, 5)")?;
        let items = self.separated(&Token::Comma, Self::operand)?;
        self.expect(&Token::Close, "a comma or a closing bracket")?;
        let equals = |item| Condition::Compare(left.clone(), Comparison::Equal, item);
        Ok(Condition::Any(items.into_iter().map(equals).collect()))
    }

    fn operand(&mut self) -> Result<Operand> {
        let (Token::Value(value), span) = self.tokens[self.next].clone() else {
            return Err(self.fault("expected a column or a value".to_owned()));
        };
        self.next += 1;
        Ok(Operand { value, span })
    }

    fn separated<T>(
        &mut self,
        separator: &Token,
        item: impl Fn(&mut Self) -> Result<T>,
    ) -> Result<Vec<T>> {
        let mut items = vec![item(self)?];
        while self.take(separator) {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn take(&mut self, token: &Token) -> bool {
        let is_next = self.tokens[self.next].0 == *token;
        self.next += usize::from(is_next);
        is_next
    }

    fn expect(&mut self, token: &Token, what: &str) -> Result<()> {
        if self.take(token) {
            Ok(())
        } else {
            Err(self.fault(format!("expected {what}")))
        }
    }

    fn fault(&self, cause: String) -> Fault {
        Fault::new(&self.tokens[self.next].1, cause)
    }
}
