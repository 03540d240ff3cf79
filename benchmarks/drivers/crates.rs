//! The Rust peers, each by the fastest way that its API offers. `compare.py` says what to run.

mod race;

use std::collections::BTreeSet;
use std::fs;

use oxigraph::model::Term;
use race::{Engine, Outcome, race};
use sha2::{Digest, Sha256};
use shacl_rust::rdf::{parse_triples_from_string, read_graph_from_string};
use shacl_rust::validation::dataset::ValidationDataset;
use sophia_api::quad::Spog;
use sophia_api::term::{BnodeId, IriRef, LanguageTag, SimpleTerm};

fn main() -> Outcome {
    let arguments: Vec<String> = std::env::args().skip(1).collect();
    match Vec::from_iter(arguments.iter().map(String::as_str))[..] {
        ["message" | "file", data, shapes] => {
            validate(&fs::read_to_string(data)?, &fs::read_to_string(shapes)?)
        }
        ["hash", protocol] => hash(&fs::read_to_string(protocol)?),
        _ => Err("start this with benchmarks/run".into()),
    }
}

fn validate(data: &str, shapes: &str) -> Outcome {
    let plan = shifty_opt::plan(&shifty_parse::parse_turtle(shapes.as_bytes(), None)?.schema);
    let shifty = || {
        let graph = shifty_parse::load_turtle(data.as_bytes(), None)?.graph;
        Ok(shifty_engine::validate_plan(&graph, &plan)?.violations.len())
    };
    let shapes = read_graph_from_string(shapes, "turtle")?;
    let shapes = shacl_rust::parse_shapes(&shapes)?;
    let shacl_rust = || {
        let triples: Vec<_> =
            parse_triples_from_string(data, "turtle")?.collect::<Result<_, _>>()?;
        // Only SPARQL constraints read the dataset's shapes graph, so the copy is spared.
        let dataset =
            ValidationDataset::from_triples_with_experimental_index(triples, Default::default())?;
        Ok(shacl_rust::validate(&dataset, &shapes).get_results().len())
    };
    race(&mut [Engine::new("shifty-engine", shifty)?, Engine::new("shacl-rust", shacl_rust)?])
}

fn hash(protocol: &str) -> Outcome {
    let mut quads = BTreeSet::<Spog<SimpleTerm<'_>>>::new();
    for triple in parse_triples_from_string(protocol, "turtle")? {
        let triple = triple?;
        let terms = [triple.subject.into(), triple.predicate.into(), triple.object];
        quads.insert((terms.map(sophia_term), None));
    }
    let digest = || {
        let mut n_quads = Vec::new();
        sophia_c14n::rdfc10::normalize(&quads, &mut n_quads)?;
        Ok(Hash(Sha256::digest(n_quads).into()))
    };
    race(&mut [Engine::new("sophia_c14n", digest)?])
}

fn sophia_term(term: Term) -> SimpleTerm<'static> {
    let iri = |text: &str| IriRef::new_unchecked(text.to_owned().into());
    match term {
        Term::NamedNode(node) => SimpleTerm::Iri(iri(node.as_str())),
        Term::BlankNode(node) => {
            SimpleTerm::BlankNode(BnodeId::new_unchecked(node.into_string().into()))
        }
        Term::Literal(literal) => {
            let value = literal.value().to_owned().into();
            match literal.language().map(|tag| LanguageTag::new_unchecked(tag.to_owned().into())) {
                Some(tag) => SimpleTerm::LiteralLanguage(value, tag, None),
                None => SimpleTerm::LiteralDatatype(value, iri(literal.datatype().as_str())),
            }
        }
    }
}

/// Printed once, outside the timed work.
struct Hash([u8; 32]);

impl std::fmt::Display for Hash {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        f.write_str("sha256:")?;
        self.0.iter().try_for_each(|byte| write!(f, "{byte:02x}"))
    }
}
