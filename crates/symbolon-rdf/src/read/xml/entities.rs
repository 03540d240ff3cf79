//! The entities that a document declares, and how much text they stand for.

use foldhash::{HashMap, HashSet};
use quick_xml::events::Event;

const DECLARATION: &str = "<!ENTITY";

/// The most bytes that each entity expands to.
pub(super) struct Entities<'x>(HashMap<&'x [u8], usize>);

impl<'x> Entities<'x> {
    /// Takes every declaration at its word, wherever it stands.
    pub fn declared_in(xml: &'x str) -> Self {
        let mut entities = Self(HashMap::default());
        for declaration in xml.split(DECLARATION).skip(1) {
            let declaration = declaration.trim_start();
            let declaration = declaration.strip_prefix('%').unwrap_or(declaration).trim_start();
            let Some((name, rest)) = declaration.split_once(|c: char| c.is_ascii_whitespace())
            else {
                continue;
            };
            let size = entities.length(rest.split('"').nth(1).unwrap_or_default().as_bytes());
            let known = entities.0.entry(name.as_bytes()).or_default();
            *known = size.max(*known);
        }
        entities
    }

    /// The bytes that the references in `text` add.
    pub fn expansion(&self, text: &[u8]) -> usize {
        if self.0.is_empty() {
            return 0;
        }
        let references = text.split(|&byte| byte == b'&').skip(1);
        let names = references.filter_map(|reference| reference.split(|&byte| byte == b';').next());
        names.filter_map(|name| self.0.get(name)).fold(0, |sum, &size| size.saturating_add(sum))
    }

    /// The bytes of `text` once it is expanded.
    pub fn length(&self, text: &[u8]) -> usize {
        self.expansion(text).saturating_add(text.len())
    }
}

/// Rewrites the document type in place, for a parser that wants double quotes, reads declarations
/// in comments, and lets the last of a name win where XML has the first.
pub(super) fn with_plain_declarations(mut xml: String) -> String {
    let mut prolog = quick_xml::Reader::from_str(&xml);
    let doctype = loop {
        let start = prolog.buffer_position() as usize;
        match prolog.read_event() {
            Ok(Event::DocType(_)) => break start..prolog.buffer_position() as usize,
            Ok(Event::Text(_) | Event::Comment(_) | Event::PI(_) | Event::Decl(_)) => {}
            _ => return xml,
        }
    };
    let (mut names, mut in_comment) = (HashSet::default(), false);
    let mut rewritten = String::new();
    for markup in xml.get(doctype.clone()).unwrap_or_default().split_inclusive('<') {
        in_comment |= markup.starts_with("!--");
        let name = markup.strip_prefix("!ENTITY").and_then(|rest| rest.split_whitespace().next());
        rewritten += &match name {
            Some(name) if in_comment || name != "%" && !names.insert(name) => {
                markup.replacen("!ENTITY", "!IGNORE", 1)
            }
            Some(_) if !markup.contains('"') => markup.replace('\'', "\""),
            _ => markup.to_owned(),
        };
        in_comment &= !markup.contains("-->");
    }
    xml.replace_range(doctype, &rewritten);
    xml
}
