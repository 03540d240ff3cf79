//! An `rdf:ID` that is used twice, which RDF/XML forbids and OWL tools read as one resource.

use std::collections::HashSet;

use quick_xml::events::{BytesStart, Event};

/// The document with each later use written as `rdf:about`, or `None` if there is none.
pub(super) fn without_repeats(xml: &str) -> Option<Vec<u8>> {
    let mut reader = quick_xml::Reader::from_str(xml);
    let mut writer = quick_xml::Writer::new(Vec::new());
    let (mut seen, mut has_repeat) = (HashSet::new(), false);
    loop {
        let mut event = reader.read_event().ok()?;
        match &mut event {
            Event::Eof => return has_repeat.then(|| writer.into_inner()),
            Event::Start(tag) | Event::Empty(tag) => {
                let id = tag.try_get_attribute("rdf:ID").ok()?.map(|id| id.value.into_owned());
                if let Some(id) = id.filter(|id| !seen.insert(id.clone())) {
                    *tag = with_about(tag, &id);
                    has_repeat = true;
                }
            }
            _ => {}
        }
        writer.write_event(event).ok()?;
    }
}

fn with_about(tag: &BytesStart<'_>, id: &[u8]) -> BytesStart<'static> {
    let mut renamed = tag.to_owned();
    let others = tag.attributes().flatten().filter(|other| other.key.as_ref() != b"rdf:ID");
    renamed.clear_attributes().extend_attributes(others);
    renamed.push_attribute((&b"rdf:about"[..], &[b"#", id].concat()[..]));
    renamed
}
