//! What the fuzz targets share.

use std::sync::LazyLock;

use symbolon_protocol::{Action, Admitted, Intent, PinnedProtocol, ProtocolBuilder, iri};
use symbolon_rdf::oxrdf::TripleRef;
use symbolon_rdf::{Digest, Graph, Limits, Prefixes, Reader, Syntax, write};

/// Declared before each Turtle input, so that mutations are spent on its statements.
const PREFIXES: &str = "PREFIX : <urn:x:> PREFIX sh: <http://www.w3.org/ns/shacl#>
    PREFIX rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#>
    PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#> PREFIX acl: <http://www.w3.org/ns/auth/acl#>
    PREFIX a2a: <https://w3id.org/jeswr/a2a#> PREFIX schema: <https://schema.org/>\n";

/// A protocol for every built-in action.
pub static PROTOCOL: LazyLock<PinnedProtocol> = LazyLock::new(|| {
    ProtocolBuilder::for_actions(iri("urn:x:protocol").unwrap(), Action::BUILT_IN).build().unwrap()
});

/// A peer's limits, with few enough steps that no input is slow.
pub fn limits() -> Limits {
    let mut limits = Limits::peer();
    limits.steps = 200_000;
    limits
}

pub fn with_prefixes(turtle: &[u8]) -> Vec<u8> {
    [PREFIXES.as_bytes(), turtle].concat()
}

/// The same graph, read from N-Triples in the opposite order.
pub fn reversed(graph: &Graph) -> Graph {
    let n_triples = write::n_triples(graph);
    let lines: String = n_triples.split_inclusive('\n').rev().collect();
    Reader::data(&Limits::local()).graph(lines.as_bytes(), Syntax::NTriples).unwrap()
}

/// Neither order nor syntax changes the graph's hash.
pub fn assert_hash_is_stable(graph: &Graph) {
    let Ok(hash) = Digest::of_graph(graph, &limits()) else { return };
    let local = Limits::local();
    assert_eq!(Digest::of_graph(&reversed(graph), &local), Ok(hash));
    for syntax in [Syntax::Turtle, Syntax::JsonLd] {
        let text = write::graph(graph, syntax, &Prefixes::common()).unwrap();
        let again = Reader::data(&local).strict().graph(text.as_bytes(), syntax).expect(&text);
        assert_eq!(Digest::of_graph(&again, &local), Ok(hash), "{text}");
    }
}

/// An intent reads back the same from both syntaxes.
pub fn assert_round_trips(intent: &Intent) {
    let json_ld = intent.to_json_ld().to_string();
    for (text, syntax) in [(intent.to_turtle(), Syntax::Turtle), (json_ld, Syntax::JsonLd)] {
        let again = Intent::from_rdf(text.as_bytes(), syntax, &limits()).expect(&text);
        assert_eq!(&again, intent, "{text}");
    }
}

/// Puts a graph through the gate. Order never changes the verdict or the reading.
pub fn assert_gate_holds(graph: &Graph) {
    let admit = |graph| PROTOCOL.admit_graph(graph, &limits());
    match (admit(graph.clone()), admit(reversed(graph))) {
        (Ok(first), Ok(second)) => {
            // RDF gives parameters no order, so the readings are compared as graphs.
            let hash = |request: &Admitted| {
                request.intent().map(|intent| Digest::of_graph(&intent.to_graph(), &limits()))
            };
            assert_eq!(hash(&first), hash(&second));
            assert_nothing_is_unread(&first);
        }
        (Err(refusal), Err(_)) => assert!(!refusal.to_string().is_empty()),
        (Ok(_), Err(refusal)) | (Err(refusal), Ok(_)) => assert!(refusal.is_limit(), "{refusal}"),
    }
}

/// Whatever an admitted message names is in its reading, or is handed on as an extra.
fn assert_nothing_is_unread(request: &Admitted) {
    let intent = request.intent().expect("the protocol is for intents");
    assert_round_trips(intent);
    let mut read = intent.to_graph().iter().map(|triple| triple.into_owned()).collect::<Vec<_>>();
    read.extend(request.extras().map(|triple| triple.into_owned()));
    let is_node =
        |triple: &TripleRef<'_>| request.graph().outgoing_of(triple.object).next().is_some();
    for said in request.graph().iter().filter(|triple| !is_node(triple)) {
        let is_kept = read
            .iter()
            .any(|kept| kept.predicate == said.predicate && kept.object.as_ref() == said.object);
        assert!(is_kept, "{said} was dropped");
    }
}
