//! A look over a document before it is parsed. It checks that the document is whole, and charges
//! for work that grows faster than the text: depth, attributes and inherited namespaces. It notes
//! what needs repair.

use quick_xml::events::{BytesStart, Event};

use super::Entities;
use super::repairs::Repairs;
use crate::Syntax;
use crate::read::{ReadError, Sink};

/// What an element inherits.
#[derive(Clone, Copy, Default)]
struct Scope {
    namespaces: usize,
    /// The bytes of all namespaces, which each element of an XML literal repeats.
    declared: usize,
    /// The most bytes that a namespace, base or language adds to one term.
    reach: usize,
    in_literal: bool,
}

/// Fails with the offset at which the fault was seen.
pub(super) fn survey(
    xml: &str,
    entities: &Entities<'_>,
    sink: &mut Sink<'_>,
) -> Result<Repairs, (ReadError, usize)> {
    let mut reader = quick_xml::Reader::from_str(xml);
    reader.config_mut().expand_empty_elements = true;
    let (mut open, mut roots) = (Vec::<Scope>::new(), 0);
    let mut repairs = Repairs::default();
    loop {
        let invalid = |cause: &dyn std::fmt::Display| ReadError::syntax(Syntax::RdfXml, cause);
        let start = reader.buffer_position() as usize;
        let event = reader.read_event();
        let span = start..reader.buffer_position() as usize;
        let outcome = match event {
            Ok(Event::Start(_)) if open.is_empty() && roots > 0 => {
                Err(invalid(&"there is a second root element"))
            }
            Ok(Event::Start(element)) => {
                roots = 1;
                let outer = open.last().copied().unwrap_or_default();
                if !outer.in_literal {
                    repairs.mend_attributes(&element, start);
                }
                enter(&element, outer, open.len(), entities, sink).map(|scope| open.push(scope))
            }
            Ok(Event::End(_)) => Ok(_ = open.pop()),
            Ok(Event::CData(content)) => {
                repairs.escape_cdata(span, &content);
                Ok(())
            }
            Ok(Event::Comment(_) | Event::PI(_)) if !open.is_empty() => {
                repairs.remove(span);
                Ok(())
            }
            Ok(Event::Eof) if roots == 0 => Err(invalid(&"there is no root element")),
            Ok(Event::Eof) if open.is_empty() => return Ok(repairs),
            Ok(Event::Eof) => Err(invalid(&"the document ends inside an element")),
            Ok(_) => Ok(()),
            Err(error) => Err(invalid(&error)),
        };
        outcome.map_err(|error| (error, reader.buffer_position() as usize))?;
    }
}

fn enter(
    element: &BytesStart<'_>,
    outer: Scope,
    depth: usize,
    entities: &Entities<'_>,
    sink: &mut Sink<'_>,
) -> Result<Scope, ReadError> {
    let (mut scope, mut names, mut identifier) = (outer, 1_usize, 0);
    for attribute in element.attributes().with_checks(false).map_while(Result::ok) {
        names += 1;
        let length = entities.length(&attribute.value);
        match (attribute.key.as_ref(), attribute.key.local_name().as_ref()) {
            (b"xml:base" | b"xml:lang", _) => scope.reach = scope.reach.saturating_add(length),
            (key, _) if key.starts_with(b"xmlns") => {
                scope.namespaces += 1;
                scope.declared = scope.declared.saturating_add(key.len()).saturating_add(length);
                scope.reach = scope.reach.max(length);
            }
            (_, b"parseType") => {
                scope.in_literal |= !matches!(&*attribute.value, b"Resource" | b"Collection")
            }
            (_, b"about" | b"ID" | b"nodeID" | b"resource") => identifier = length.max(identifier),
            _ => {}
        }
    }
    // Each name is compared with the others, and looked up among the namespaces and the ancestors.
    sink.spend(names.saturating_mul(names + scope.namespaces + depth) / 8)?;
    sink.expand(names.saturating_mul(scope.reach.saturating_add(identifier)))?;
    sink.expand(if outer.in_literal { scope.declared } else { 0 })?;
    Ok(scope)
}
