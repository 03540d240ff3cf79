//! The conformance vectors of the A2A RDF extension.

use serde_json::{Value, json};
use symbolon_protocol::{Handshake, PinnedProtocol, Syntax, matches_pin, may_downgrade};
use symbolon_rdf::canonicalize;

use crate::support::{LIMITS, each, shared, shared_json, text};

#[test]
#[ignore = "reads ../shared"]
fn all_sixteen_pass() {
    let manifest = shared_json("a2a-rdf/manifest.json");
    assert_eq!(each(&manifest["cases"]).len(), 16);
    for entry in each(&manifest["cases"]) {
        let path = format!("a2a-rdf/{}", text(&entry["path"]));
        let case = shared_json(&path);
        let file = |name: &Value| shared(&path.replace("case.json", text(name)));
        let mut expected = case["expected"].clone();
        if let Some(canonical) = expected.get_mut("canonical") {
            *canonical = file(canonical).into();
        }
        assert_eq!(run(text(&case["operation"]), &case["input"], file), expected, "{path}");
    }
}

fn run(operation: &str, input: &Value, file: impl Fn(&Value) -> String) -> Value {
    let load = |name| PinnedProtocol::load(file(name).as_bytes(), Syntax::Turtle, &LIMITS).unwrap();
    match operation {
        "rdfc10-hash" => {
            let protocol = load(&input["graph"]);
            let canonical = canonicalize(protocol.graph(), &LIMITS).unwrap();
            json!({ "canonical": canonical, "hash": protocol.hash() })
        }
        "verify-pd-pin" => {
            let media_type = input["mediaType"].as_str().unwrap_or("text/turtle");
            let syntax = Syntax::from_media_type(media_type).unwrap();
            let (body, pin) = (file(&input["body"]), text(&input["pinnedHash"]));
            let verified =
                PinnedProtocol::verify(body.as_bytes(), syntax, &pin.parse().unwrap(), &LIMITS);
            assert_eq!(matches_pin(body.as_bytes(), syntax, pin, &LIMITS), verified.is_ok());
            json!({ "ok": verified.is_ok() })
        }
        "validate-intent" => {
            let message = file(&input["dataGraph"]);
            let verdict =
                load(&input["shapesGraph"]).admit(message.as_bytes(), Syntax::Turtle, &LIMITS);
            json!({ "conforms": verdict.is_ok() })
        }
        "decode-handshake" => json!({ "ok": Handshake::from_json(&input["payload"]).is_ok() }),
        "may-downgrade-to-nl" => {
            let offer = serde_json::from_value(input["offer"].clone()).unwrap();
            let response = serde_json::from_value(input["response"].clone()).unwrap();
            json!({ "downgrade": may_downgrade(&offer, &response) })
        }
        unknown => panic!("unknown operation {unknown}"),
    }
}
