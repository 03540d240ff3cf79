//! `symbolon hash`.

use symbolon_rdf::Digest;

use crate::support::{Sandbox, shared};

const TURTLE: &str = "@prefix : <urn:x:> .\n[] :name \"Zoë\" .\n";
const CANONICAL: &str = "_:c14n0 <urn:x:name> \"Zoë\" .\n";

fn expected() -> String {
    format!("{}\n", Digest::of_bytes(CANONICAL))
}

#[test]
fn the_hash_is_of_the_canonical_form_however_the_file_is_saved() {
    let sandbox = Sandbox::new();
    let windows = format!("\u{FEFF}{}", TURTLE.replace('\n', "\r\n"));
    let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
    let json = br#"{"urn:x:name": "Zo\u00EB"}"#;
    for (name, content) in
        [("a.ttl", TURTLE.as_bytes()), ("mes données/B.TTL", &utf16), ("c.ttl", json)]
    {
        sandbox.write(name, content);
        assert_eq!(sandbox.run(&["hash", name]).exits(0).stdout, expected());
        assert_eq!(
            sandbox.run_with_stdin(&["hash", "-", "--canonical"], content).stdout,
            CANONICAL
        );
    }
    sandbox
        .run(&["hash", "c.ttl", "--input-format", "turtle"])
        .exits(2)
        .on_stderr("not valid Turtle");
}

#[test]
fn expect_answers_yes_or_no() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ttl", TURTLE);
    sandbox.run(&["hash", "a.ttl", "--expect", &expected().to_uppercase()]).exits(0);
    let other = Digest::of_bytes("").to_string();
    let run = sandbox.run(&["hash", "a.ttl", "--expect", &other, "--format", "json"]);
    let json = run.exits(1).on_stderr("mismatch").json();
    assert_eq!(
        (json["hash"].as_str(), json["matches"].as_bool()),
        (Some(expected().trim()), Some(false))
    );
    sandbox.run(&["hash", "a.ttl", "--expect", "md5:00"]).exits(2).on_stderr("64");
}

#[test]
fn named_graphs_are_hashed_as_such() {
    let run = Sandbox::new()
        .run_with_stdin(&["hash", "-", "--canonical"], "<urn:g> { <urn:s> <urn:p> [] }");
    assert_eq!(run.exits(0).stdout, "<urn:s> <urn:p> _:c14n0 <urn:g> .\n");
}

#[test]
fn nothing_is_taken_from_the_place_of_the_file_or_the_network() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ttl", "<#s> <urn:p> 'o' .");
    sandbox.run(&["hash", "a.ttl"]).exits(2).on_stderr("<#s> is relative").on_stderr("--base");
    sandbox
        .run(&["hash", "a.ttl", "--base", "urn:d", "--canonical"])
        .exits(0)
        .on_stdout("<urn:d#s>");

    sandbox.write("b.jsonld", r#"{"@context": "https://context.example/?v=1", "name": "Zoë"}"#);
    sandbox.write("context.json", r#"{"@context": {"@vocab": "urn:x:"}}"#);
    sandbox
        .run(&["hash", "b.jsonld"])
        .exits(2)
        .on_stderr("--context https://context.example/?v=1=FILE");
    let run = sandbox.run(&[
        "hash",
        "b.jsonld",
        "--context",
        "https://context.example/?v=1=context.json",
    ]);
    assert_eq!(run.exits(0).stdout, expected());
}

#[test]
fn a_key_that_the_hash_would_not_cover_is_refused() {
    let run = Sandbox::new().run_with_stdin(&["hash", "-"], r#"{"urn:p": 1, "price": 2}"#);
    run.exits(2).on_stderr("\"price\"").on_stderr("dropped");
}

#[test]
fn an_error_shows_its_line_but_no_control_characters() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ttl", format!("{TURTLE}:s :p '\x1b[2J' oops .\n"));
    let run = sandbox.run(&["hash", "a.ttl"]).exits(2).on_stderr("a.ttl: line 3, column 14");
    assert!(!run.on_stderr(r":s :p '\u001B[2J' oops .").stderr.contains('\x1b'));
    sandbox.run(&["hash", "absent.ttl"]).exits(2).on_stderr("cannot read absent.ttl");
}

#[test]
fn a_limit_leaves_the_question_open() {
    let deep = format!("{}1{}", r#"{"urn:p":"#.repeat(80), "}".repeat(80));
    Sandbox::new().run_with_stdin(&["hash", "-"], deep).exits(3).on_stderr("64 levels of nesting");
}

#[test]
#[ignore = "needs ../shared/data"]
fn the_grant_protocol_has_its_published_hash() {
    let sandbox = Sandbox::new();
    let protocol = shared("a2a-rdf/cases/intent-valid/protocol-document.ttl");
    sandbox.run(&["hash", &protocol]).exits(0).on_stdout("sha256:4af1e70e");
}

#[test]
fn a_context_is_found_in_a_catalogue() {
    let sandbox = Sandbox::new();
    sandbox.write("a.jsonld", r#"{"@context": "https://c.example/outer", "name": "Zoë"}"#);
    sandbox.write("lib/outer.jsonld", r#"{"@context": ["inner/"]}"#);
    sandbox.write("lib/in ner.jsonld", r#"{"@context": {"name": "urn:x:name"}}"#);
    sandbox.write(
        "lib/all.json",
        r#"{"https://c.example/outer": "outer.jsonld", "https://c.example/inner": "in ner.jsonld",
            "https://c.example/unused": "missing.jsonld"}"#,
    );
    sandbox.write(
        "lib/catalog-v001.xml",
        r#"<catalog xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog"><group>
            <uri name="https://c.example/outer" uri="outer.jsonld"/>
            <uri name="https://c.example/inner/" uri="in%20ner.jsonld"/></group></catalog>"#,
    );
    for catalog in ["lib/all.json", "lib/catalog-v001.xml"] {
        let run = sandbox.run(&["hash", "a.jsonld", "--catalog", catalog]);
        assert_eq!(run.exits(0).stdout, expected());
    }
    sandbox.run(&["hash", "a.jsonld"]).exits(2).on_stderr("--catalog");
    sandbox
        .run(&["hash", "a.jsonld", "--catalog", "lib/outer.jsonld"])
        .exits(2)
        .on_stderr("URL to file");
}

#[test]
fn a_refusal_lists_every_fault() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ttl", "<urn:a b> a <urn:T> .\n<urn:s> a .\n");
    sandbox
        .run(&["hash", "a.ttl"])
        .exits(2)
        .on_stderr("a.ttl: line 1,")
        .on_stderr("a.ttl: line 2,");
}
