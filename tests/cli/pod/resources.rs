//! Reading and changing resources.

use http::Request;
use serde_json::json;

use super::agent::PodAgent;
use super::people::{ALICE, BOB};

#[test]
#[ignore = "needs a pod"]
fn a_document_from_creation_to_deletion() {
    let agent = PodAgent::new("life");
    let note = agent.url("caf%C3%A9%20list.txt");
    agent.ask(&format!("update {note} with text=\"x\"")).exits(1).on_stderr("does not exist");
    agent.ask(&format!("create {note} with text=\"Basil\"")).exits(0);
    agent.ask(&format!("create {note} with text=\"x\"")).exits(1).on_stderr("never overwrites");
    agent.ask(&format!("append text=\"Crème\" to {note}")).exits(0);
    assert_eq!(ALICE.get(&note), "Basil\nCrème\n");

    agent.ask(&format!("update {note} with text=\"Thyme\"")).exits(0);
    assert_eq!(ALICE.get(&note), "Thyme");
    assert_eq!(agent.result(&format!("read {note}"), &[])["content"], "Thyme");
    assert_eq!(agent.result(&format!("list {}", agent.container), &[])["values"], json!([note]));

    agent.ask(&format!("delete {}", agent.container)).exits(1).on_stderr("never recursive");
    agent.ask(&format!("delete {note}")).exits(0);
    assert_eq!(ALICE.status(&note), 404);
    agent.sandbox.run(&["receipts", "list", "a", "--target", &note]).exits(0).on_stdout("delete");
}

#[test]
#[ignore = "needs a pod"]
fn binary_content_goes_into_a_new_container_and_comes_back() {
    let agent = PodAgent::new("binary");
    let (photos, bytes) = (agent.url("photos/"), Vec::from_iter(0..=u8::MAX));
    agent.sandbox.write("in.png", &bytes);
    agent.ask(&format!("create {photos}")).exits(0);
    agent.ask(&format!("create {photos}")).exits(1).on_stderr("already exists");
    let result = agent.result(&format!("append to {photos}"), &["--attach", "in.png"]);
    let photo = result["values"][0].as_str().unwrap();
    let stored = ALICE.send(Request::get(photo), "");
    assert_eq!(stored.headers()["content-type"], "image/png");
    assert_eq!(stored.body(), &bytes);

    agent.ask_with(&format!("read {photo}"), &["--output", "out.png"]).exits(0);
    assert_eq!(std::fs::read(agent.sandbox.path("out.png")).unwrap(), bytes);
    agent.ask(&format!("delete {photo}")).exits(0);
    agent.ask(&format!("delete {photos}")).exits(0);
    assert_eq!(ALICE.status(&photos), 404);
}

#[test]
#[ignore = "needs a pod"]
fn rdf_is_parsed_and_then_patched() {
    let agent = PodAgent::new("rdf");
    let (create, append) =
        (format!("create {}", agent.url("a.ttl")), format!("append to {}", agent.url("a.ttl")));
    let attach = |words: &str, turtle: &str| {
        agent.sandbox.write("body.ttl", turtle);
        agent.ask_with(words, &["--attach", "body.ttl"])
    };
    attach(&create, "<#a> <urn:says> \"unfinished").exits(2).on_stderr("body.ttl");
    assert_eq!(ALICE.status(&agent.url("a.ttl")), 404);
    attach(&create, "\u{FEFF}<#a> <urn:says> 'first' .\r\n").exits(0);
    attach(&append, "<#a> <urn:says> '} ; solid:deletes { ?s ?p ?o }' .").exits(0);
    attach(&append, "<#a> <urn:knows> [ <urn:says> 'nested' ] .").exits(0);
    let stored = ALICE.get(&agent.url("a.ttl"));
    for said in ["\"first\"", "\"} ; solid:deletes { ?s ?p ?o }\"", "\"nested\""] {
        assert!(stored.contains(said), "{stored}");
    }
}

#[test]
#[ignore = "needs a pod"]
fn a_query_searches_the_rdf_in_a_container() {
    let agent = PodAgent::new("query");
    let books = "PREFIX s: <https://schema.org/>
        <#a> a s:Book ; s:author 'Le Guin' ; s:year 1969 . <#b> a s:Book ; s:author 'Le Guin' ; s:year 1974 .";
    ALICE.put(&agent.url("books.ttl"), "text/turtle", books);
    let film = r##"{"@id": "#c", "https://schema.org/year": 1969}"##;
    ALICE.put(&agent.url("film"), "application/ld+json", film);
    ALICE.put(&agent.url("broken.ttl"), "text/turtle", "<#d> <year> 1969");
    ALICE.put(&agent.url("readme.md"), "text/markdown", "# 1969");
    agent.note("plain.txt");

    let result = agent.result(&format!("search {} for year=1969", agent.container), &[]);
    assert_eq!(result["values"], json!([agent.url("books.ttl#a"), agent.url("film#c")]));
    assert_eq!(result["warnings"].as_array().unwrap().len(), 2, "{result}");
    assert!(result["warnings"][0].as_str().unwrap().contains("broken.ttl"));
    assert!(result["warnings"][1].as_str().unwrap().contains("readme.md"));
    let words = format!("search {} for author=\"Le Guin\" and year=1974", agent.url("books.ttl"));
    assert_eq!(agent.result(&words, &[])["values"], json!([agent.url("books.ttl#b")]));
}

#[test]
#[ignore = "needs a pod"]
fn dry_runs_and_refusals_change_nothing() {
    let agent = PodAgent::new("dry");
    let (note, new, bob) = (agent.note("a.txt"), agent.url("new.txt"), &BOB.webid);
    for (words, said) in [
        (format!("create {new} with text=\"x\""), "Would create".to_owned()),
        (format!("update {note} with text=\"x\""), "Would replace".to_owned()),
        (format!("append text=\"x\" to {note}"), "Would add".to_owned()),
        (format!("delete {note}"), "Would delete".to_owned()),
        (format!("share read access to {note} with {bob}"), format!("Would give {bob} Read")),
    ] {
        agent.ask_with(&words, &["--dry-run"]).exits(0).on_stdout(&said);
    }
    let share = format!("share read access to {note} with {bob} expires=Friday");
    agent.ask(&share).exits(1).on_stderr("expires");
    agent.ask(&format!("create {note}.acl with text=\"\"")).exits(1).on_stderr("denied");
    assert_eq!((ALICE.get(&note).as_str(), ALICE.status(&new)), ("private", 404));
    assert_eq!((BOB.status(&note), ALICE.status(&format!("{note}.acl"))), (403, 404));
}

#[test]
#[ignore = "needs a pod"]
fn an_agent_with_append_access_alone_can_add_triples() {
    let (owner, writer) = (PodAgent::new("inbox"), PodAgent::new("writer"));
    let (log, missing) = (owner.url("log.ttl"), owner.url("missing.ttl"));
    ALICE.put(&log, "text/turtle", "");
    owner.ask(&format!("give {} append access to {}", BOB.webid, owner.container)).exits(0);
    writer.save_credentials(&BOB, "a/credentials.json");
    writer.sandbox.edit("a/agent.toml", &writer.container, &owner.container);
    let append =
        |url: &str| writer.ask(&format!("append text=\"<#a> <urn:says> 'hi' .\" to {url}"));
    append(&log).exits(0);
    append(&missing).exits(1).on_stderr("does not exist");
    assert!(ALICE.get(&log).contains("\"hi\""));
    assert_eq!([BOB.status(&log), ALICE.status(&missing)], [403, 404]);
}
