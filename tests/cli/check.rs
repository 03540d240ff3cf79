//! `symbolon check`.

use serde_json::{Value, json};

use crate::support::{Run, Sandbox, shared};

const GRANT: &str = "
    PREFIX a2a: <https://w3id.org/jeswr/a2a#>
    PREFIX acl: <http://www.w3.org/ns/auth/acl#>
    PREFIX schema: <https://schema.org/>
    <urn:example:1> a a2a:Intent ; a2a:action [ a a2a:GrantAction ;
        schema:object <https://alice.pod/notes> ; schema:recipient <https://bob.pod/me> ;
        a2a:mode acl:Write, acl:Read ] .";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let protocol = sandbox.run(&["protocol", "new", "--action", "grant", "--id", "urn:example:p"]);
    sandbox.write("protocol.ttl", protocol.exits(0).stdout);
    sandbox
}

fn check(sandbox: &Sandbox, message: impl AsRef<[u8]>, options: &[&str]) -> Run {
    let args = [&["check", "-", "--protocol", "protocol.ttl"], options].concat();
    sandbox.run_with_stdin(&args, message)
}

#[test]
fn an_admitted_intent_is_shown() {
    let sandbox = sandbox();
    check(&sandbox, GRANT, &[])
        .exits(0)
        .on_stdout("Admitted: grant Read+Write on <https://alice.pod/notes>");
    let utf16 = format!("\u{feff}{}", GRANT.replace('\n', "\r\n"));
    let utf16: Vec<_> = utf16.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let verdict = check(&sandbox, utf16, &["--format", "json"]).exits(0).json();
    assert_eq!(verdict["admitted"], true);
    assert_eq!(verdict["intent"]["modes"], json!(["Read", "Write"]));
}

#[test]
fn a_refusal_names_the_innermost_cause() {
    let no_mode = GRANT.replace("a2a:mode acl:Write, acl:Read", "");
    let run = check(&sandbox(), no_mode, &["--format", "json"]);
    let verdict = run.exits(1).on_stdout("a2a:mode is missing").json();
    assert_eq!(verdict["admitted"], false);
    assert_eq!(verdict["results"][0]["details"][0]["path"], "https://w3id.org/jeswr/a2a#mode");
}

#[test]
fn a_wrong_pin_is_a_plain_no() {
    let sandbox = sandbox();
    let pin = sandbox.run(&["hash", "protocol.ttl"]).exits(0).stdout;
    check(&sandbox, GRANT, &["--pin", pin.trim()]).exits(0);
    check(&sandbox, GRANT, &["--pin", "md5:abc"]).exits(1);
    sandbox.edit("protocol.ttl", "\"mode\"", "\"modes\"");
    check(&sandbox, GRANT, &["--pin", pin.trim()]).exits(1).on_stdout("was pinned");
}

#[test]
fn a_reply_answers_to_the_response_shapes() {
    let sandbox = sandbox();
    let reply = "[] a <https://w3id.org/jeswr/a2a#GrantAction> ;
        <https://schema.org/actionStatus> <https://schema.org/CompletedActionStatus> .";
    check(&sandbox, reply, &["--response"]).exits(0);
    check(&sandbox, reply, &[]).exits(1);
    check(&sandbox, GRANT, &["--response"]).exits(1);
}

#[test]
fn unreadable_input_and_limits_are_not_refusals() {
    let sandbox = sandbox();
    check(&sandbox, "<urn:a> <urn:b>", &[]).exits(2).on_stderr("stdin");
    check(&sandbox, " ".repeat(2 << 20), &[]).exits(3).on_stderr("limit");
    sandbox.edit("protocol.ttl", "sh:maxCount", "sh:maxCont");
    check(&sandbox, GRANT, &[]).exits(2).on_stderr("did you mean sh:maxCount");
}

#[test]
#[ignore = "reads ../shared"]
fn every_labelled_case_gives_its_exit_code() {
    let cases = std::fs::read_to_string(shared("gate.jsonl")).unwrap();
    assert!(!cases.is_empty());
    for line in cases.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let text = |field: &str| case[field].as_str().unwrap();
        let (sandbox, message) = (Sandbox::new(), format!("message.{}", text("syntax")));
        sandbox.write("protocol.ttl", text("protocol")).write(&message, text("message"));
        let run =
            sandbox.run(&["check", &message, "--protocol", "protocol.ttl", "--format", "json"]);
        assert!(
            case["exit"].as_array().unwrap().contains(&json!(run.code)),
            "{}: {run:?}",
            text("name")
        );
        for (field, expected) in case["intent"].as_object().into_iter().flatten() {
            assert_eq!(&run.json()["intent"][field], expected, "{}", text("name"));
        }
    }
}

#[test]
fn plain_json_is_checked_against_a_protocol_from_json_schema() {
    let sandbox = Sandbox::new();
    let mut schema = json!({ "items": { "type": "integer" }, "uniqueItems": true });
    let new = ["protocol", "new", "--json-schema", "schema.json", "--id", "urn:example:p"];
    sandbox.write("schema.json", schema.to_string()).run(&new).exits(2).on_stderr("uniqueItems");
    schema["uniqueItems"] = false.into();
    sandbox.write("schema.json", format!("\u{feff}{schema}"));
    let both = sandbox.run(&[&new[..], &["--response-json-schema", "schema.json"]].concat());
    sandbox.write("protocol.ttl", both.exits(0).stdout);

    let example = sandbox.run(&["protocol", "example", "protocol.ttl"]).exits(0).stdout;
    check(&sandbox, example, &["--input-format", "json"]).exits(0);
    let shown = sandbox.run(&["protocol", "schema", "protocol.ttl", "--response"]).exits(0).json();
    assert_eq!(shown["items"], schema["items"]);

    let options = ["--input-format", "json", "--format", "json", "--response"];
    for options in [&options[..4], &options[..]] {
        check(&sandbox, "[1, 1]", options).exits(0);
        let results = &check(&sandbox, r#"[1, "2"]"#, options).exits(1).json()["results"];
        assert_eq!(*results, json!([{ "pointer": "/1", "message": "must be of type integer" }]));
        check(&sandbox, "[1,", options).exits(2).on_stderr("is not JSON");
    }
}

#[test]
fn json_still_names_json_ld_for_a_hand_written_protocol() {
    let sandbox = sandbox();
    let plain = json!({ "target": "https://alice.pod/notes", "recipient": "https://bob.pod/me", "modes": ["Read"] });
    check(&sandbox, plain.to_string(), &["--input-format", "json"])
        .exits(0)
        .on_stdout("grant Read");
    let linked = json!({ "@id": "urn:example:1", "@type": "https://w3id.org/jeswr/a2a#Intent" });
    check(&sandbox, linked.to_string(), &["--input-format", "json"])
        .exits(1)
        .on_stdout("a2a:action");
}
