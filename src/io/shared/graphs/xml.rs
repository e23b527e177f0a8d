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

pub struct Element<'a>(BytesStart<'a>);

impl Element<'_> {
    pub fn name(&self) -> &str {
        self.0.local_name().into_inner()
    }

    pub fn get(&self, key: &str) -> Result<Option<String>, String> {
        let Some(attribute) = self.0.try_get_attribute(key).map_err(cause)? else {
            return Ok(None);
        };
        Ok(Some(
            from_xml(
                &attribute
                    .normalized_value(XmlVersion::Implicit1_0)
                    .map_err(cause)?,
            )
            .into_owned(),
        ))
    }

    pub fn require(&self, key: &str) -> Result<String, String> {
        self.get(key)?
            .ok_or_else(|| format!("this {} has no {key}", self.name()))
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
    reader.config_mut().expand_empty_elements = true;
    let mut texts = Vec::new();
    let mut at = 0;
    while at < document.len() || !texts.is_empty() {
        let event = reader.read_event().map_err(cause);
        if texts.is_empty() && matches!(event, Ok(Event::Eof)) {
            break;
        }
        let taken = event.and_then(|event| take(event, &mut texts, handler));
        taken.map_err(|cause| lines::place(document.as_bytes(), at).error(cause))?;
        let end = reader.buffer_position() as usize;
        source
            .progress
            .advance(end.saturating_sub(std::mem::replace(&mut at, end)) as u64)?;
    }
    Ok(())
}

/// `texts` holds the text so far of each open element.
fn take<H: Handler>(event: Event, texts: &mut Vec<String>, handler: &mut H) -> Result<(), String> {
    let mut append = |part: &str| {
        if let Some(text) = texts.last_mut() {
            text.push_str(part);
        }
    };
    match event {
        Event::Start(start) => {
            let element = Element(start);
            if texts.is_empty() && element.name() != H::ROOT {
                return Err(format!(
                    "the document is {}, not {}",
                    quoted(element.name()),
                    H::ROOT
                ));
            }
            check_depth(texts.len())?;
            texts.push(String::new());
            handler.open(&element)?;
        }
        Event::End(end) => handler.close(
            end.local_name().into_inner(),
            &from_xml(&texts.pop().unwrap_or_default()),
        )?,
        Event::Text(part) => append(&part.xml10_content()),
        Event::CData(part) => append(&part.xml10_content()),
        Event::GeneralRef(name) => {
            append(&quick_xml::escape::unescape(&format!("&{};", &*name)).map_err(cause)?)
        }
        Event::Eof => return Err("the file ends inside an element".to_owned()),
        _ => {}
    }
    Ok(())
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
