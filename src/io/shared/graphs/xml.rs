//! XML as a stream of opened and closed elements. Namespaces are ignored, since writers disagree on
//! them, and entities that a document defines are refused, so nothing expands and nothing is
//! fetched.

use std::borrow::Cow;

use quick_xml::events::attributes::Attribute;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, XmlVersion};

use super::check_depth;
use crate::data::parallel;
use crate::io::error::quoted;
use crate::io::shared::escapes::from_xml;
use crate::io::shared::lines;
use crate::io::{Encoding, ErrorKind, Source};

/// Few enough to stay in the cache between two threads.
const BATCH_EVENTS: usize = 1 << 13;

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
            values[place] = Some(value_of(attribute)?);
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

#[inline]
fn value_of(attribute: Attribute) -> Result<Cow<str>, String> {
    if attribute
        .value
        .bytes()
        .all(|byte| byte.is_ascii_alphanumeric())
    {
        return Ok(attribute.value);
    }
    let value = attribute.normalized_value(XmlVersion::Implicit1_0);
    Ok(from_xml(&value.map_err(cause)?).into_owned().into())
}

pub trait Handler: Send {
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
    let mut batch = read_batch(&mut reader);
    // One thread finds the next events while another takes these.
    while let Some((_, last)) = batch.last() {
        let is_last = matches!(last, Ok(Event::Eof) | Err(_));
        let start = reader.buffer_position();
        let (taken, next) = parallel::join(
            || open.take_all(batch, handler),
            || {
                if is_last {
                    Vec::new()
                } else {
                    read_batch(&mut reader)
                }
            },
        );
        taken.map_err(|(at, cause)| lines::place(document.as_bytes(), at).error(cause))?;
        source
            .progress
            .advance(reader.buffer_position().saturating_sub(start))?;
        batch = next;
    }
    Ok(())
}

/// Events, each with the offset at which it starts.
type Batch<'a> = Vec<(usize, Result<Event<'a>, String>)>;

/// It stops early at an error or at the end.
fn read_batch<'a>(reader: &mut Reader<&'a [u8]>) -> Batch<'a> {
    let mut batch = Vec::new();
    while batch.len() < BATCH_EVENTS && !matches!(batch.last(), Some((_, Ok(Event::Eof) | Err(_))))
    {
        let at = reader.buffer_position() as usize;
        batch.push((at, reader.read_event().map_err(cause)));
    }
    batch
}

/// The text so far of each open element.
#[derive(Default)]
struct OpenElements {
    /// End to end, from the outermost.
    text: String,
    starts: Vec<usize>,
}

impl OpenElements {
    /// An error comes with its event's offset.
    fn take_all(
        &mut self,
        batch: Batch,
        handler: &mut impl Handler,
    ) -> Result<(), (usize, String)> {
        for (at, event) in batch {
            let taken = event.and_then(|event| self.take(event, handler));
            taken.map_err(|cause| (at, cause))?;
        }
        Ok(())
    }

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
            Event::Eof if !self.starts.is_empty() => {
                return Err("the file ends inside an element".to_owned());
            }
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
