//! RDF/JS quads, to and from JSON.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use symbolon_rdf::oxrdf::{
    self, BlankNode, GraphName, Literal, NamedNode, Quad, TermRef, TripleRef,
};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome, argument};

/// A term as its `termType`, its `value` and, for a literal, its language and datatype.
#[derive(Serialize, Deserialize)]
pub struct Term(String, String, String, String);

impl From<TermRef<'_>> for Term {
    fn from(term: TermRef<'_>) -> Self {
        let (kind, value, language, datatype) = match term {
            TermRef::NamedNode(iri) => ("NamedNode", iri.as_str(), "", ""),
            TermRef::BlankNode(node) => ("BlankNode", node.as_str(), "", ""),
            TermRef::Literal(it) => {
                ("Literal", it.value(), it.language().unwrap_or_default(), it.datatype().as_str())
            }
        };
        Self(kind.into(), value.into(), language.into(), datatype.into())
    }
}

/// Triples in the form from which JavaScript makes quads.
pub fn triples<'a>(triples: impl Iterator<Item = TripleRef<'a>>) -> Vec<[Term; 3]> {
    let terms = |it: TripleRef<'a>| [it.subject.into(), it.predicate.into(), it.object];
    triples.map(|triple| terms(triple).map(Term::from)).collect()
}

/// Writes quads as N-Quads, so that they meet the same reader and limits as any document.
#[wasm_bindgen(js_name = toNQuads)]
pub fn to_n_quads(quads: &str) -> Outcome<Vec<u8>> {
    let mut labels = Labels::default();
    let mut text = String::new();
    for terms in argument::<Vec<[Term; 4]>>("the quads", quads)? {
        text.extend([labels.quad(terms)?.to_string().as_str(), " .\n"]);
    }
    Ok(text.into_bytes())
}

/// The blank node of each label. RDF/JS allows labels that no syntax does.
#[derive(Default)]
struct Labels(HashMap<String, BlankNode>);

impl Labels {
    fn quad(&mut self, [subject, predicate, object, graph]: [Term; 4]) -> Outcome<Quad> {
        let graph = match graph.0.as_str() {
            "DefaultGraph" => GraphName::DefaultGraph,
            _ => self.node(graph, "graph")?.into(),
        };
        let subject = self.node(subject, "subject")?;
        let oxrdf::Term::NamedNode(predicate) = self.term(predicate)? else {
            return Err(Failure::argument("the predicate of a quad must be a NamedNode"));
        };
        Ok(Quad::new(subject, predicate, self.term(object)?, graph))
    }

    fn node(&mut self, term: Term, role: &str) -> Outcome<oxrdf::NamedOrBlankNode> {
        let misplaced = |_| Failure::argument(format_args!("a Literal cannot be a quad's {role}"));
        self.term(term)?.try_into().map_err(misplaced)
    }

    fn term(&mut self, Term(kind, value, language, datatype): Term) -> Outcome<oxrdf::Term> {
        Ok(match kind.as_str() {
            "NamedNode" => named(value)?.into(),
            "BlankNode" => {
                let labelled = |label: &String| BlankNode::new(label).unwrap_or_default();
                self.0.entry(value).or_insert_with_key(labelled).clone().into()
            }
            "Literal" if language.is_empty() => {
                Literal::new_typed_literal(value, named(datatype)?).into()
            }
            "Literal" => Literal::new_language_tagged_literal(value, &language)
                .map_err(|_| Failure::argument(format_args!("{language:?} is no language tag")))?
                .into(),
            _ => return Err(Failure::argument(format_args!("a {kind} is no term of RDF 1.1"))),
        })
    }
}

fn named(iri: String) -> Outcome<NamedNode> {
    NamedNode::new(&iri)
        .map_err(|cause| Failure::argument(format_args!("{iri:?} is not an absolute IRI: {cause}")))
}
