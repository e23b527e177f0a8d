//! XML as a stream of opened and closed elements. Namespaces are ignored, since writers disagree on
//! them, and entities that a document defines are refused, so nothing expands and nothing is
//! fetched.

use std::borrow::Cow;

use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::check_depth;
use crate::io::error::quoted;
use crate::io::shared::escapes::from_xml;
use crate::io::shared::lines;
use crate::io::{Encoding, ErrorKind, Source};

/// Bytes between two looks at the progress.
const REPORT_BYTES: usize = 1 << 16;

pub struct Element<'a>(BytesStart<'a>);

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    /// The values of some attributes, in one pass over them.
    pub fn find<const N: usize>(
        &self,
        keys: [&str; N],
    ) -> Result<[Option<Cow<'_, str>>; N], String> {
        let mut values = [const { None }; N];
        for attribute in self.0.attributes().with_checks(false) {
            let attribute = attribute.map_err(cause)?;
            let place = keys.iter().position(|&key| key == attribute.key.0);
            let Some(place) = place.filter(|&place| values[place].is_none()) else {
                continue;
            };
            let value = attribute
                .normalized_value(XmlVersion::Implicit1_0)
                .map_err(cause)?;
            values[place] = Some(match value {
                Cow::Borrowed(value) => from_xml(value),
                Cow::Owned(value) => from_xml(&value).into_owned().into(),
            });
            if values.iter().all(Option::is_some) {
                break;
            }
        }
        Ok(values)
    }

    pub fn get(&self, key: &str) -> Result<Option<String>, String> {
        let [value] = self.find([key])?;
        Ok(value.map(Cow::into_owned))
    }

    pub fn require(&self, key: &str) -> Result<String, String> {
        self.get(key)?.ok_or_else(|| self.lacks(key))
    }

    /// The error for an attribute that is missing.
    pub fn lacks(&self, key: &str) -> String {
        format!("this {} has no {key}", self.name())
    }
}

pub trait Handler {
    /// The name of the outermost element.
    const ROOT: &str;

    fn open(&mut self, element: &Element) -> Result<(), String>;

    /// `text` is the element's own, without that of its children.
    fn close(&mut self, name: &str, text: &str) -> Result<(), String>;
}

fn cause(error: impl ToString) -> String {
    let message: String = error
        .to_string()
        .chars()
        .filter(|c| !c.is_control())
        .take(200)
        .collect();
    format!("this is not valid XML: {message}")
}

pub fn parse<H: Handler>(source: &Source, handler: &mut H) -> Result<(), ErrorKind> {
    let document = decode(source)?;
    let mut reader = Reader::from_str(&document);
    let mut open = OpenElements::default();
    let (mut at, mut reported) = (0, 0);
    while at < document.len() || !open.starts.is_empty() {
        let event = reader.read_event().map_err(cause);
        if open.starts.is_empty() && matches!(event, Ok(Event::Eof)) {
            break;
        }
        let taken = event.and_then(|event| open.take(event, handler));
        taken.map_err(|cause| lines::place(document.as_bytes(), at).error(cause))?;
        at = reader.buffer_position() as usize;
        if at >= reported + REPORT_BYTES {
            source.progress.advance((at - reported) as u64)?;
            reported = at;
        }
    }
    Ok(())
}

/// The text so far of each open element.
#[derive(Default)]
struct OpenElements {
    /// End to end, from the outermost.
    text: String,
    starts: Vec<usize>,
}

impl OpenElements {
    #[inline]
    fn take(&mut self, event: Event, handler: &mut impl Handler) -> Result<(), String> {
        match event {
            Event::Start(start) => self.open(&Element(start), handler)?,
            Event::End(end) => self.close(end.local_name().into_inner(), handler)?,
            Event::Empty(start) => {
                let element = Element(start);
                self.open(&element, handler)?;
                self.close(element.name(), handler)?;
            }
            Event::Text(part) => self.text += &part.xml10_content(),
            Event::CData(part) => self.text += &part.xml10_content(),
            Event::GeneralRef(name) => {
                self.text +=
                    &quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(cause)?
            }
            Event::Eof => return Err("the file ends inside an element".to_owned()),
            _ => {}
        }
        Ok(())
    }

    fn open<H: Handler>(&mut self, element: &Element, handler: &mut H) -> Result<(), String> {
        if self.starts.is_empty() && element.name() != H::ROOT {
            return Err(format!(
                "the document is {}, not {}",
                quoted(element.name()),
                H::ROOT
            ));
        }
        check_depth(self.starts.len())?;
        self.starts.push(self.text.len());
        handler.open(element)
    }

    fn close(&mut self, name: &str, handler: &mut impl Handler) -> Result<(), String> {
        let start = self.starts.pop().unwrap_or(self.text.len());
        handler.close(name, &from_xml(&self.text[start..]))?;
        self.text.truncate(start);
        Ok(())
    }
}

/// A document may declare an older encoding than UTF-8.
fn decode<'a>(source: &'a Source) -> Result<Cow<'a, str>, ErrorKind> {
    let label = match Reader::from_reader(source.bytes()).read_event() {
        Ok(Event::Decl(declaration)) => declaration
            .encoding()
            .and_then(Result::ok)
            .map(Cow::into_owned),
        _ => None,
    };
    let declared = label.and_then(|label| Encoding::named(&label).ok());
    match (declared, source.options.encoding) {
        // The option may be meant for a table beside this file, so a true declaration of UTF-8
        // stands.
        (Some(own), Some(_))
            if own == Encoding::UTF_8 && str::from_utf8(source.bytes()).is_ok() =>
        {
            Encoding::UTF_8.decode(source.bytes())
        }
        // A declaration that reads as ASCII is not in UTF-16, whatever it says.
        (Some(older), None) if !older.name().starts_with("UTF-") => {
            Ok(older.decode_lossy(source.bytes()))
        }
        _ => source.text(),
    }
}
