//! The XML entities of an OWL/XML file, which Protégé writes and horned-owl does not read.

use std::collections::HashMap;

use quick_xml::events::Event;
use symbolon_rdf::{Limit, LimitExceeded};

/// Entities stand for namespaces, so they may add this many times the file's size and no more.
const GROWTH: usize = 32;

/// Replaces each reference to an entity that the file itself defines. Nothing is fetched.
pub(super) fn expand(xml: &str) -> Result<String, LimitExceeded> {
    let (prolog, body) = xml.split_at_checked(doctype_end(xml)).unwrap_or(("", xml));
    let mut entities =
        Entities { values: HashMap::new(), added: 0, room: xml.len().saturating_mul(GROWTH) };
    for (name, value) in prolog.split("<!ENTITY").skip(1).filter_map(definition) {
        let value = entities.substitute(&value.replace('"', "&quot;").replace('\'', "&apos;"))?;
        entities.values.entry(name).or_insert(value);
    }
    Ok(prolog.to_owned() + &entities.substitute(body)?)
}

fn doctype_end(xml: &str) -> usize {
    let mut reader = quick_xml::Reader::from_str(xml);
    loop {
        match reader.read_event() {
            Ok(Event::DocType(_)) => return reader.buffer_position().try_into().unwrap_or(0),
            Ok(Event::Text(_) | Event::Comment(_) | Event::PI(_) | Event::Decl(_)) => {}
            _ => return 0,
        }
    }
}

/// The name and quoted value that follow `<!ENTITY`.
fn definition(text: &str) -> Option<(&str, &str)> {
    let (name, rest) = text.trim_start().split_once(char::is_whitespace)?;
    let quoted = |quote: char| rest.trim_start().strip_prefix(quote)?.split_once(quote);
    Some((name, quoted('"').or_else(|| quoted('\''))?.0))
}

struct Entities<'x> {
    values: HashMap<&'x str, String>,
    added: usize,
    room: usize,
}

impl Entities<'_> {
    fn substitute(&mut self, text: &str) -> Result<String, LimitExceeded> {
        let mut pieces = text.split('&');
        let mut result = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            let reference = piece.split_once(';');
            match reference.and_then(|(name, rest)| Some((self.values.get(name)?, rest))) {
                Some((value, rest)) => {
                    self.added = self.added.saturating_add(value.len());
                    if self.added > self.room {
                        return Err(LimitExceeded::new(Limit::DataBytes, self.room as u64));
                    }
                    result.extend([value.as_str(), rest]);
                }
                None => result.extend(["&", piece]),
            }
        }
        Ok(result)
    }
}
