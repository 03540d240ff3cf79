//! `symbolon service`.

use std::io::{Read, Write};
use std::net::TcpStream;

use serde_json::json;

use crate::support::Sandbox;

fn pizzeria() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&["init", "."]).exits(0);
    sandbox
}

fn service<'a>(files: &[&'a str]) -> Vec<&'a str> {
    [&["service", "--architecture", "architecture.ttl", "--listen", "127.0.0.1:0"], files].concat()
}

fn post(url: &str, path: &str, body: &str) -> String {
    let mut stream = TcpStream::connect(url.trim_start_matches("http://")).unwrap();
    let length = body.len();
    write!(stream, "POST {path} HTTP/1.0\r\nContent-Length: {length}\r\n\r\n{body}").unwrap();
    let mut response = String::new();
    stream.read_to_string(&mut response).unwrap();
    response
}

#[test]
fn one_process_serves_both_capabilities() {
    let sandbox = pizzeria();
    let server = sandbox.start(&service(&[
        "--ontology",
        "domain/menu.ttl",
        "--shapes",
        "domain/shapes.ttl",
    ]));
    let class = r#"{"class": "http://www.co-ode.org/ontologies/pizza/pizza.owl#Margherita"}"#;
    let reply = post(&server.url, "/classify", class);
    assert!(reply.contains("#VegetarianPizza") && !reply.contains("dropped"), "{reply}");
    // A caller who is still sending gets the refusal, not a broken connection.
    let reply = post(&server.url, "/validate", &" ".repeat(20 << 20));
    assert!(reply.contains(" 413 ") && reply.contains(r#""error":"limit""#), "{reply}");
}

#[test]
fn the_work_of_a_request_can_be_raised() {
    let sandbox = pizzeria();
    sandbox.write(
        "pairs.ttl",
        "PREFIX sh: <http://www.w3.org/ns/shacl#>
        [] sh:targetNode <urn:a> ; sh:path <urn:low> ; sh:lessThanOrEquals <urn:high> .",
    );
    let values = |from: u32| Vec::from_iter((from..from + 900).map(|n| json!({ "@value": n })));
    let data = json!([{ "@id": "urn:a", "urn:low": values(0), "urn:high": values(1000) }]);
    for (steps, reply) in [("100000", r#""error":"limit""#), ("1000000000", " 200 ")] {
        let server = sandbox.start(&service(&["--shapes", "pairs.ttl", "--steps", steps]));
        let given = post(&server.url, "/validate", &json!({ "data": data }).to_string());
        assert!(given.contains(reply), "{given}");
    }
}

#[test]
fn a_broken_file_is_shown_with_its_line() {
    let sandbox = pizzeria();
    sandbox.write("shapes.ttl", "<urn:a> <urn:b> <urn:c> .\n<urn:a> oops .\n");
    sandbox.run(&service(&["--shapes", "shapes.ttl"])).exits(2).on_stderr("shapes.ttl:2:");
    sandbox.run(&service(&[])).exits(2).on_stderr("needs an ontology");
}
