//! An intent as RDF.

use serde_json::{Map, Value, json};
use symbolon_rdf::oxrdf::{BlankNode, LiteralRef, NamedNodeRef};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Graph, GraphBuilder, write};

use super::{Intent, Parameter};
use crate::vocab::{a2a, acl, prefixes, schema};

impl Intent {
    /// Its triples. The agent is written on both the intent and its action.
    pub fn to_graph(&self) -> Graph {
        let (id, action) = (self.id(), BlankNode::new_unchecked("action"));
        let mut graph = GraphBuilder::new();
        graph.add(id, rdf::TYPE, a2a::INTENT).add(id, a2a::ACTION, &action);
        graph.add(&action, rdf::TYPE, self.action.type_iri());
        for (predicate, value) in self.participants() {
            graph.add(&action, predicate, value);
        }
        for mode in self.modes() {
            graph.add(&action, a2a::MODE, mode.iri());
        }
        if let Some(agent) = self.agent() {
            graph.add(id, schema::AGENT, agent);
        }
        for (index, Parameter { key, value }) in self.parameters.iter().enumerate() {
            let node = BlankNode::new_unchecked(format!("parameter{index}"));
            graph.add(id, a2a::PARAMETER, &node).add(&node, rdf::TYPE, a2a::PARAMETER_CLASS);
            graph.add(&node, a2a::PARAM_KEY, LiteralRef::new_simple_literal(key));
            graph.add(&node, a2a::PARAM_VALUE, LiteralRef::new_simple_literal(value));
        }
        graph.build()
    }

    /// Its triples as Turtle.
    ///
    /// ```
    /// use symbolon_protocol::{Action, Intent, Limits, Syntax, iri};
    ///
    /// let intent = Intent::new(iri("urn:example:1")?, Action::Query).with_parameter("q", "budget");
    /// let turtle = intent.to_turtle();
    /// assert_eq!(Intent::from_rdf(turtle.as_bytes(), Syntax::Turtle, &Limits::peer())?, intent);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_turtle(&self) -> String {
        write::turtle(&self.to_graph(), prefixes())
    }

    /// Its triples as JSON-LD with an inline context.
    ///
    /// ```
    /// use symbolon_protocol::{Action, Intent, Limits, Syntax, iri};
    ///
    /// let intent = Intent::new(iri("urn:example:1")?, Action::Read).with_target(iri("urn:example:a")?);
    /// let json = intent.to_json_ld();
    /// assert_eq!(json["action"]["object"]["@id"], "urn:example:a");
    /// let back = Intent::from_rdf(json.to_string().as_bytes(), Syntax::JsonLd, &Limits::peer())?;
    /// assert_eq!(back, intent);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn to_json_ld(&self) -> Value {
        let link = |iri: NamedNodeRef<'_>| json!({ "@id": iri.as_str() });
        let mut context = context();
        let participants = self.participants().map(|(_, value)| value);
        unshadow(&mut context, participants.chain([self.id(), self.action.type_iri()]));

        let mut action = json!({ "@type": self.action.type_iri().as_str() });
        for (predicate, value) in self.participants() {
            action[predicate.as_str().trim_start_matches(schema::NAMESPACE)] = link(value);
        }
        if !self.modes.is_empty() {
            action["mode"] = self.modes.iter().map(|mode| link(mode.iri())).collect();
        }
        let mut intent = json!({
            "@context": context, "@id": self.id.as_str(), "@type": "Intent", "action": action,
        });
        if let Some(agent) = self.agent() {
            intent["agent"] = link(agent);
        }
        if !self.parameters.is_empty() {
            let node = |Parameter { key, value }: &Parameter| json!({ "@type": "Parameter", "paramKey": key, "paramValue": value });
            intent["parameter"] = self.parameters.iter().map(node).collect();
        }
        intent
    }

    fn participants(&self) -> impl Iterator<Item = (NamedNodeRef<'static>, NamedNodeRef<'_>)> {
        [
            (self.action.target_predicate(), self.target()),
            (schema::RECIPIENT, self.recipient()),
            (schema::AGENT, self.agent()),
        ]
        .into_iter()
        .filter_map(|(predicate, value)| Some((predicate, value?)))
    }
}

/// The JSON-LD context of an intent, as the reference writes it.
pub(crate) fn context() -> Map<String, Value> {
    let names = [
        ("a2a", a2a::NAMESPACE),
        ("schema", schema::NAMESPACE),
        ("acl", acl::NAMESPACE),
        ("ldp", "http://www.w3.org/ns/ldp#"),
        ("Intent", a2a::INTENT.as_str()),
        ("Parameter", a2a::PARAMETER_CLASS.as_str()),
        ("paramKey", a2a::PARAM_KEY.as_str()),
        ("paramValue", a2a::PARAM_VALUE.as_str()),
    ];
    let links = [
        ("action", a2a::ACTION),
        ("parameter", a2a::PARAMETER),
        ("mode", a2a::MODE),
        ("object", schema::OBJECT),
        ("target", schema::TARGET),
        ("agent", schema::AGENT),
        ("recipient", schema::RECIPIENT),
    ];
    let names = names.map(|(name, iri)| (name.to_owned(), json!(iri)));
    let links =
        links.map(|(name, iri)| (name.to_owned(), json!({ "@id": iri.as_str(), "@type": "@id" })));
    names.into_iter().chain(links).collect()
}

/// Drops each prefix that is also the scheme of one of these IRIs, which it would rewrite.
pub(crate) fn unshadow<'a>(
    context: &mut Map<String, Value>,
    iris: impl IntoIterator<Item = NamedNodeRef<'a>>,
) {
    for (scheme, _) in iris.into_iter().filter_map(|iri| iri.as_str().split_once(':')) {
        if context.get(scheme).and_then(Value::as_str).is_some_and(|iri| iri.ends_with(['#', '/']))
        {
            context.remove(scheme);
        }
    }
}
