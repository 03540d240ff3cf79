//! The W3C JSON-LD 1.1 toRdf test suite.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{ReadErrorKind, Reader, Syntax};

use crate::{canonical_dataset, canonical_quads, lenient};

/// The positive cases that `hash` refuses, under the words that its error has.
const REFUSED: &str = include_str!("to_rdf_refusals.txt");
/// Options that ask for another standard or another result than the one that we give.
const OTHER_OPTIONS: [&str; 4] =
    ["processingMode", "produceGeneralizedRdf", "rdfDirection", "expandContext"];

struct Suite {
    folder: &'static Path,
    base: String,
}

impl Suite {
    fn load(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.folder.join(name)).ok()
    }

    /// Reads a case's input, with the suite's own files as its remote contexts.
    fn read(&self, case: &Value, reader: Reader) -> Result<(String, Vec<String>), String> {
        let input = case["input"].as_str().unwrap();
        let url = format!("{}{input}", self.base);
        let base = NamedNode::new(case["option"]["base"].as_str().unwrap_or(&url)).unwrap();
        let (mut reader, text) = (reader.with_base(base), self.load(input).unwrap());
        loop {
            let error = match reader.dataset(text.as_bytes(), Syntax::JsonLd) {
                Ok(read) => return Ok((canonical_quads(&read.graph), read.warnings)),
                Err(error) => error,
            };
            let ReadErrorKind::RemoteContext(url) = error.kind() else {
                return Err(error.to_string());
            };
            let context = url.strip_prefix(&self.base).and_then(|name| self.load(name));
            reader = reader.with_context(url, context.ok_or(error.to_string())?);
        }
    }
}

/// Each listed case, with the words of its error.
fn refusals() -> BTreeMap<&'static str, &'static str> {
    let lines = REFUSED.lines().filter(|line| !line.is_empty() && !line.starts_with('#'));
    let entries = lines.map(|line| line.rsplit_once(": ").unwrap());
    entries.flat_map(|(words, ids)| ids.split(' ').map(move |id| (id, words))).collect()
}

#[test]
#[ignore = "needs ../shared/data/w3c-jsonld"]
fn no_case_is_misread_and_every_refusal_is_listed() {
    let folder = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../../../shared/data/w3c-jsonld"));
    let manifest = fs::read_to_string(folder.join("toRdf-manifest.jsonld")).unwrap();
    let manifest: Value = serde_json::from_str(&manifest).unwrap();
    let suite = Suite { folder, base: manifest["baseIri"].as_str().unwrap().to_owned() };
    let (mut listed, mut wrong, mut counts) = (refusals(), Vec::new(), BTreeMap::new());
    for case in manifest["sequence"].as_array().unwrap() {
        let (id, options) = (&case["@id"].as_str().unwrap()[2..], &case["option"]);
        let mut count = |outcome| *counts.entry(outcome).or_insert(0) += 1;
        if options["specVersion"] == "json-ld-1.0"
            || OTHER_OPTIONS.iter().any(|option| options.get(option).is_some())
        {
            count("other options");
            continue;
        }
        if case["input"].as_str().is_some_and(|name| !name.starts_with("toRdf/")) {
            count("in another suite");
            continue;
        }
        let (strict, data) = (suite.read(case, lenient().strict()), suite.read(case, lenient()));
        match case["@type"][0].as_str().unwrap() {
            "jld:NegativeEvaluationTest" => {
                count("negative");
                // A data file may lose the faulty part instead, with a warning.
                if strict.is_ok() || data.is_ok_and(|(_, warnings)| warnings.is_empty()) {
                    wrong.push(format!("{id} is read, despite {}", case["expectErrorCode"]));
                }
                continue;
            }
            "jld:PositiveEvaluationTest" | "jld:PositiveSyntaxTest" => {}
            other => panic!("unknown type of test {other}"),
        }
        if let Some(name) = case["expect"].as_str() {
            let expected = suite.load(name).unwrap();
            for (quads, _) in [&strict, &data].into_iter().flatten() {
                if *quads != canonical_dataset(&expected) {
                    wrong.push(format!("{id} is misread as\n{quads}"));
                }
            }
        }
        match (&strict, listed.remove(id)) {
            (Ok(_), None) => count("right"),
            (Err(error), Some(words)) if error.contains(words) => {
                count(if data.is_ok() { "right as data, with a warning" } else { "refused" });
            }
            (Ok(_), Some(_)) => wrong.push(format!("{id} is listed as refused, and is read")),
            (Err(error), _) => wrong.push(format!("{id} is refused: {error}")),
        }
    }
    assert!(wrong.is_empty() && listed.is_empty(), "{}\n{listed:?}", wrong.join("\n"));
    let expected = [
        ("right", 317),
        ("right as data, with a warning", 29),
        ("refused", 4),
        ("negative", 92),
        ("other options", 24),
        ("in another suite", 1),
    ];
    assert_eq!(counts, BTreeMap::from(expected));
}
