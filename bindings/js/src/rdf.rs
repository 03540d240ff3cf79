//! Hashing, writing and validating graphs.

use serde::Deserialize;
use serde_json::json;
use symbolon_protocol::{iri, vocab};
use symbolon_rdf::{Canonical, Graph, HashAlgorithm, Limits, Reader, Syntax, write};
use symbolon_shacl::{Compiler, Options, SourceFile};
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome, argument};
use crate::quads;

/// The limits on what a stranger may have sent.
pub const PEER: Limits = Limits::peer();
/// The limits on the caller's own data, as `symbolon hash` and `symbolon validate` have them.
pub const LOCAL: Limits = Limits::local();

pub fn syntax(media_type: &str) -> Outcome<Syntax> {
    Syntax::from_media_type(media_type).ok_or_else(|| {
        Failure::unreadable(format_args!("{media_type:?} is not the media type of an RDF syntax"))
    })
}

pub fn with_base(reader: Reader, base: Option<&str>) -> Outcome<Reader> {
    Ok(base.map(iri).transpose()?.into_iter().fold(reader, Reader::with_base))
}

/// Reads the N-Quads of the caller's own graph.
pub fn own_graph(n_quads: &[u8]) -> Outcome<Graph> {
    Ok(Reader::data(&LOCAL).strict().graph(n_quads, Syntax::NQuads)?)
}

pub fn as_json(graph: &Graph) -> String {
    json!(quads::triples(graph.iter())).to_string()
}

fn canonical(bytes: &[u8], media_type: &str) -> Outcome<Canonical> {
    let dataset = Reader::data(&LOCAL).strict().dataset(bytes, syntax(media_type)?)?.graph;
    Ok(dataset.canonicalize(HashAlgorithm::Sha256, &LOCAL)?)
}

/// A dataset's canonical form, by RDFC-1.0.
#[wasm_bindgen(js_name = canonicalNQuads)]
pub fn canonical_n_quads(bytes: &[u8], media_type: &str) -> Outcome {
    Ok(canonical(bytes, media_type)?.n_quads)
}

/// The hash of that form.
#[wasm_bindgen]
pub fn hash(bytes: &[u8], media_type: &str) -> Outcome {
    Ok(canonical(bytes, media_type)?.digest().to_string())
}

/// Writes a graph in a syntax that is given by its name or media type.
#[wasm_bindgen]
pub fn serialize(n_quads: &[u8], format: &str) -> Outcome {
    let graph = own_graph(n_quads)?;
    let text = format.parse().ok().and_then(|it| write::graph(&graph, it, vocab::prefixes()));
    text.ok_or_else(|| {
        Failure::argument(format_args!("{format:?} is not Turtle, N-Triples or JSON-LD"))
    })
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct ValidateOptions {
    #[serde(rename = "baseIRI")]
    base: Option<String>,
    #[serde(default)]
    lenient: bool,
}

/// The report of plain SHACL Core.
#[wasm_bindgen]
pub fn validate(
    data: &[u8],
    data_type: &str,
    shapes: &[u8],
    shapes_type: &str,
    options: &str,
) -> Outcome {
    let ValidateOptions { base, lenient } = argument("the options", options)?;
    let reader = with_base(Reader::data(&LOCAL), base.as_deref())?;
    let reader = if lenient { reader.lenient() } else { reader };
    let mut options = Options::default();
    options.lenient = lenient;
    let read = |what, bytes, media_type| -> Outcome<_> {
        reader.read(bytes, syntax(media_type)?).map_err(|error| Failure::from(error).context(what))
    };
    let shapes = SourceFile::new("the shapes", read("the shapes", shapes, shapes_type)?);
    let shapes =
        Compiler::new(&LOCAL).options(options).compile_files(&[shapes].into_iter().collect())?;
    let report = shapes.validate_document(&read("the data", data, data_type)?, &LOCAL)?;
    serde_json::to_string(&report).map_err(Failure::limit)
}
