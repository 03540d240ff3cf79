//! Generated cases against pySHACL and rdf-validate-shacl, which `.ci/peers/shacl.sh` installs.
//!
//! Each peer departs from the Recommendation somewhere, so wherever both answer we must agree
//! with at least one, and in most cases with both.

use std::collections::BTreeSet;
use std::io::Write;
use std::process::{Command, Stdio};

use serde_json::{Value, json};
use symbolon_rdf::oxrdf::TermRef;

use crate::generate::Case;
use crate::support::{document, validate};

const CASES: u64 = 400;

/// The focus node, shape and component of each result; `None` if the peer failed.
type Answer = Option<BTreeSet<[String; 3]>>;

fn ask(program_variable: &str, driver_variable: &str, cases: &Value) -> Vec<Answer> {
    let variable = |name| std::env::var(name).unwrap_or_else(|_| panic!("{name} is not set"));
    let mut command = Command::new(variable(program_variable));
    command.arg(variable(driver_variable)).stdin(Stdio::piped()).stdout(Stdio::piped());
    let mut peer = command.spawn().unwrap();
    peer.stdin.take().unwrap().write_all(cases.to_string().as_bytes()).unwrap();
    let output = peer.wait_with_output().unwrap();
    assert!(output.status.success(), "{command:?} failed");
    serde_json::from_slice(&output.stdout).unwrap()
}

fn our_answer(case: &Case) -> Answer {
    let bare = |term| match term {
        TermRef::NamedNode(iri) => iri.as_str().to_owned(),
        TermRef::Literal(literal) => literal.value().to_owned(),
        TermRef::BlankNode(_) => "_".to_owned(),
    };
    let report = validate(&case.shapes.join("\n"), &case.data.join("\n"));
    let results = report.results().iter();
    Some(
        results
            .map(|r| [r.focus_node(), r.source_shape().node(), r.component().into()].map(bare))
            .collect(),
    )
}

#[test]
#[ignore = "needs pySHACL and rdf-validate-shacl"]
fn results_are_those_of_the_peers() {
    let cases: Vec<_> = (0..CASES).map(Case::new).collect();
    let turtle = |statements: &[String]| document(&statements.join("\n"));
    let input = cases
        .iter()
        .map(|case| json!({"shapes": turtle(&case.shapes), "data": turtle(&case.data)}))
        .collect();
    let python = ask("SYMBOLON_SHACL_PYTHON", "SYMBOLON_SHACL_PYSHACL", &input);
    let node = ask("SYMBOLON_SHACL_NODE", "SYMBOLON_SHACL_RDF_VALIDATE", &input);
    assert_eq!((python.len(), node.len()), (cases.len(), cases.len()));

    let mut unanimous = 0;
    let mut alone = Vec::new();
    for (seed, ((case, python), node)) in cases.iter().zip(python).zip(node).enumerate() {
        let ours = our_answer(case);
        unanimous += u64::from(ours == python && ours == node);
        if python.is_some() && node.is_some() && ours != python && ours != node {
            let (shapes, data) = (case.shapes.join("\n"), case.data.join(" "));
            alone.push(format!(
                "seed {seed}\n{shapes}\n{data}\nours {ours:?}\npySHACL {python:?}\nnpm {node:?}"
            ));
        }
    }
    assert!(
        alone.is_empty(),
        "{} cases agree with neither peer:\n{}",
        alone.len(),
        alone.join("\n\n")
    );
    assert!(unanimous * 10 >= CASES * 8, "all three agree on only {unanimous} cases");
}
