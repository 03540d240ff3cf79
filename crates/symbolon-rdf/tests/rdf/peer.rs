//! Agreement with npm rdf-canonize and jsonld, which peers hash and read with.

use std::io::Write;
use std::process::{Command, Stdio};

use fastrand::Rng;
use serde::de::DeserializeOwned;
use serde_json::{Value, json};
use symbolon_rdf::Syntax;
use symbolon_rdf::oxrdf::NamedNode;

use crate::generate_json_ld::{self, BASE, REMOTE};
use crate::{canonical_dataset, canonical_quads, generate, lenient};

/// Runs the driver that an environment variable names, which answers each case.
fn ask<T: DeserializeOwned>(driver: &str, cases: &Value) -> Vec<T> {
    let driver = std::env::var(driver).expect("source the scripts in .ci/peers first");
    let mut node = Command::new("node");
    let mut node = node.arg(driver).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
    node.stdin.take().unwrap().write_all(cases.to_string().as_bytes()).unwrap();
    let answers: Vec<T> = serde_json::from_slice(&node.wait_with_output().unwrap().stdout).unwrap();
    assert_eq!(answers.len(), cases.as_array().unwrap().len());
    answers
}

#[test]
#[ignore = "needs npm rdf-canonize"]
fn generated_datasets_have_the_same_canonical_form() {
    let mut rng = Rng::with_seed(3);
    let datasets: Vec<_> =
        (0..6000).map(|n| generate::statements(&mut rng, n % 2 == 1).concat()).collect();
    let theirs: Vec<String> = ask("SYMBOLON_CANONIZE", &json!(datasets));
    let differ = |(dataset, theirs): &(&String, String)| canonical_dataset(dataset) != *theirs;
    let differing: Vec<_> = datasets.iter().zip(theirs).filter(differ).map(|(d, _)| d).collect();
    let shortest = differing.iter().min_by_key(|dataset| dataset.len());
    assert!(differing.is_empty(), "{} differ, such as\n{}", differing.len(), shortest.unwrap());
}

#[test]
#[ignore = "needs npm jsonld"]
fn generated_json_ld_has_the_same_quads() {
    let mut rng = Rng::with_seed(7);
    let documents: Vec<_> = (0..500)
        .map(|_| generate_json_ld::document(&mut rng))
        .map(|(document, context)| (document.to_string(), context.to_string()))
        .collect();
    let cases = (documents.iter())
        .map(|(text, context)| json!({"text": text, "base": BASE, "contexts": {REMOTE: context}}));
    let theirs: Vec<Option<String>> = ask("SYMBOLON_JSONLD", &cases.collect());
    assert!(theirs.iter().flatten().count() > 490);
    let (mut differing, mut refused) = (Vec::new(), 0);
    for ((text, context), theirs) in documents.iter().zip(theirs) {
        let reader = lenient().strict().with_base(NamedNode::new(BASE).unwrap());
        let ours = reader.with_context(REMOTE, &**context).dataset(text.as_bytes(), Syntax::JsonLd);
        let ours = ours.map_or_else(|error| error.to_string(), |read| canonical_quads(&read.graph));
        // It refuses a node that has two indexes, which mean nothing in RDF.
        let Some(theirs) = theirs.as_deref().map(canonical_dataset) else { continue };
        if ours.contains("cannot be read where the scoped context of a type") {
            refused += 1;
        } else if ours != theirs {
            differing.push(format!("{text}\nwith {context}\nours:\n{ours}\ntheirs:\n{theirs}"));
        }
    }
    assert!(refused < 25, "{refused} are refused");
    differing.sort_by_key(String::len);
    let shortest = differing[..differing.len().min(3)].join("\n");
    assert!(differing.is_empty(), "{} differ, such as\n{shortest}", differing.len());
}
