//! A Protocol Document as text.

use serde_json::{Value, json};
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef};
use symbolon_rdf::vocab::{dcterms, sh};
use symbolon_rdf::write;

use super::PinnedProtocol;
use crate::gate::Gate;
use crate::intent::{context, unshadow};
use crate::vocab::a2a;

impl PinnedProtocol {
    /// The whole document as Turtle. It has the same hash.
    pub fn to_turtle(&self) -> String {
        write::turtle(self.graph(), self.abbreviations())
    }

    /// The whole document as JSON-LD text with an inline context. It has the same hash.
    ///
    /// ```
    /// use symbolon_protocol::{Action, Limits, PinnedProtocol, Syntax};
    ///
    /// let protocol = PinnedProtocol::for_action(Action::Grant)?;
    /// let body = protocol.to_json_ld();
    /// PinnedProtocol::verify(body.as_bytes(), Syntax::JsonLd, protocol.hash(), &Limits::peer())?;
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_json_ld(&self) -> String {
        write::json_ld(self.graph(), self.abbreviations())
    }

    /// Its metadata and the IRIs of its shapes, as JSON-LD. Without the shapes themselves, this
    /// does not have the document's hash.
    ///
    /// ```
    /// use symbolon_protocol::{Action, PinnedProtocol};
    ///
    /// let view = PinnedProtocol::for_action(Action::Read)?.discovery_view();
    /// assert_eq!(view["requestShape"][0]["@id"], "https://w3id.org/jeswr/a2a#ReadIntentShape");
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn discovery_view(&self) -> Value {
        let mut context = context();
        let mut view = json!({ "@type": "ProtocolDocument" });
        context.insert("dcterms".into(), dcterms::NAMESPACE.into());
        context.insert("sh".into(), sh::NAMESPACE.into());
        context.insert("ProtocolDocument".into(), a2a::PROTOCOL_DOCUMENT.as_str().into());
        if let Some(id) = self.id() {
            unshadow(&mut context, [id]);
            view["@id"] = id.as_str().into();
        }
        for (key, predicate, text) in [
            ("title", dcterms::TITLE, self.name()),
            ("description", dcterms::DESCRIPTION, self.description()),
            ("version", dcterms::HAS_VERSION, self.version()),
        ] {
            context.insert(key.into(), predicate.as_str().into());
            if let Some(text) = text {
                view[key] = text.into();
            }
        }
        let own_replies = self.has_response_shapes().then(|| self.reply_gate());
        for (key, predicate, gate) in [
            ("requestShape", a2a::REQUEST_SHAPE, Some(self.request_gate())),
            ("responseShape", a2a::RESPONSE_SHAPE, own_replies),
        ] {
            context.insert(key.into(), json!({ "@id": predicate.as_str(), "@type": "@id" }));
            let shapes: Vec<_> = gate.into_iter().flat_map(named_shapes).collect();
            unshadow(&mut context, shapes.iter().copied());
            if !shapes.is_empty() {
                view[key] = shapes.iter().map(|shape| json!({ "@id": shape.as_str() })).collect();
            }
        }
        view["@context"] = context.into();
        view
    }
}

fn named_shapes(gate: &Gate) -> impl Iterator<Item = NamedNodeRef<'_>> {
    gate.linked().filter_map(|(_, shape)| match shape.node() {
        TermRef::NamedNode(iri) => Some(iri),
        _ => None,
    })
}
