//! WKT of any version, as a tree.

use std::fmt;

use proj4wkt::parser::{Attribute, Processor, parse};

use super::LengthUnit;

/// The parser recurses, and real systems nest about eight deep.
const DEEPEST: i32 = 32;

#[derive(Clone, Debug, PartialEq)]
pub struct Node {
    pub keyword: String,
    /// The numbers, words and quoted texts, as written. They stand before the children.
    pub values: Vec<String>,
    pub children: Vec<Node>,
}

struct Builder;

impl<'a> Processor<'a> for Builder {
    type Err = std::io::Error;
    type Output = Node;

    fn process<I>(&self, keyword: &'a str, _: usize, items: I) -> std::io::Result<Node>
    where
        I: Iterator<Item = Attribute<'a, Node>>,
    {
        let (mut values, mut children) = (Vec::new(), Vec::new());
        for item in items {
            match item {
                Attribute::Quoted(text) => values.push(format!("\"{text}\"")),
                Attribute::Number(word) | Attribute::Label(word) => values.push(word.to_owned()),
                Attribute::Keyword(_, child) => children.push(child),
            }
        }
        Ok(Node {
            keyword: keyword.to_ascii_uppercase(),
            values,
            children,
        })
    }
}

impl Node {
    /// A root above the text's own, since Esri lists a vertical system after the horizontal one.
    pub fn parse(text: &str) -> Option<Self> {
        let mut depth = 0;
        let mut unquoted = text.split('"').step_by(2).flat_map(str::chars);
        let is_too_deep = unquoted.any(|letter| {
            depth += i32::from(letter == '[') - i32::from(letter == ']');
            depth > DEEPEST
        });
        if is_too_deep {
            return None;
        }
        parse(&format!("ROOT[{text}]"), &Builder).ok()
    }

    pub fn is(&self, keywords: &[&str]) -> bool {
        keywords.contains(&self.keyword.as_str())
    }

    pub fn child(&self, keywords: &[&str]) -> Option<&Self> {
        self.children.iter().find(|child| child.is(keywords))
    }

    /// The first such node in the text, at any depth.
    pub fn find(&self, keywords: &[&str]) -> Option<&Self> {
        if self.is(keywords) {
            return Some(self);
        }
        self.children.iter().find_map(|child| child.find(keywords))
    }

    pub fn text(&self, place: usize) -> &str {
        self.values
            .get(place)
            .map_or("", |value| value.trim_matches('"'))
    }

    pub fn name(&self) -> &str {
        self.text(0)
    }

    pub fn number(&self, place: usize) -> Option<f64> {
        self.text(place).parse().ok()
    }

    /// Its EPSG code.
    pub fn code(&self) -> Option<u16> {
        let id = self.child(&["AUTHORITY", "ID"])?;
        let code = id.text(1).parse().ok()?;
        id.name().eq_ignore_ascii_case("EPSG").then_some(code)
    }

    pub fn axes(&self) -> impl Iterator<Item = &Self> {
        self.children.iter().filter(|child| child.is(&["AXIS"]))
    }

    /// Its own, or else its first axis's.
    pub fn unit(&self) -> Option<&Self> {
        self.child(&["UNIT", "LENGTHUNIT", "ANGLEUNIT"])
            .or_else(|| self.axes().next()?.unit())
    }

    pub fn length_unit(&self) -> Option<LengthUnit> {
        let unit = self.unit()?;
        LengthUnit::new(unit.name(), unit.number(1)?)
    }
}

impl fmt::Display for Node {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let children = self.children.iter().map(Self::to_string);
        let items: Vec<_> = self.values.iter().cloned().chain(children).collect();
        write!(formatter, "{}[{}]", self.keyword, items.join(","))
    }
}
