//! The W3C RDFC-1.0 test suite.

use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

use serde_json::Value;
use symbolon_rdf::{HashAlgorithm, Limit, Limits, Syntax};

#[test]
#[ignore = "needs ../shared/data/w3c-rdfc"]
fn every_test_of_the_manifest_passes() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/w3c-rdfc");
    let load = |name: &Value| fs::read_to_string(folder.join(name.as_str().unwrap())).unwrap();
    let manifest: Value = serde_json::from_str(&load(&"manifest.jsonld".into())).unwrap();
    let (mut outputs, mut maps, mut refusals) = (0, 0, 0);
    for test in manifest["entries"].as_array().unwrap() {
        let algorithm = match test["hashAlgorithm"].as_str() {
            None | Some("SHA256") => HashAlgorithm::Sha256,
            Some("SHA384") => HashAlgorithm::Sha384,
            Some(other) => panic!("unknown algorithm {other}"),
        };
        let input = crate::lenient().dataset(load(&test["action"]).as_bytes(), Syntax::NQuads);
        let outcome = input.unwrap().graph.canonicalize(algorithm, &Limits::peer());
        match test["type"].as_str().unwrap() {
            "rdfc:RDFC10EvalTest" => {
                assert_eq!(outcome.unwrap().n_quads, load(&test["result"]), "{}", test["id"]);
                outputs += 1;
            }
            "rdfc:RDFC10MapTest" => {
                let labels = outcome.unwrap().labels.into_iter().enumerate();
                let found: BTreeMap<_, _> =
                    labels.map(|(n, old)| (old, format!("c14n{n}"))).collect();
                let expected: BTreeMap<String, String> =
                    serde_json::from_str(&load(&test["result"])).unwrap();
                assert_eq!(found, expected, "{}", test["id"]);
                maps += 1;
            }
            "rdfc:RDFC10NegativeEvalTest" => {
                assert_eq!(outcome.unwrap_err().limit, Limit::CanonicalizationSteps);
                refusals += 1;
            }
            other => panic!("unknown type of test {other}"),
        }
    }
    assert_eq!((outputs, maps, refusals), (64, 21, 1));
}
