//! `symbolon protocol`.

use serde_json::json;

use crate::support::Sandbox;

const ORDER_SHAPES: &str = "
    PREFIX : <https://shop.example/ns#>
    PREFIX sh: <http://www.w3.org/ns/shacl#>
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>
    :OrderShape a sh:NodeShape ; sh:targetClass :Order ;
        sh:property [ sh:path :line ; sh:minCount 1 ; sh:node :LineShape ] .
    :LineShape a sh:NodeShape ;
        sh:property [ sh:path :sku ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ] ,
            [ sh:path :quantity ; sh:datatype xsd:integer ; sh:maxInclusive 99 ; sh:maxCount 1 ] .";

/// A sandbox that holds the same protocol for orders as `old.ttl` and `new.ttl`.
fn orders() -> Sandbox {
    let sandbox = Sandbox::new();
    let args = ["protocol", "new", "--request-shape", "-", "--id", "https://shop.example/orders"];
    let protocol = sandbox.run_with_stdin(&args, ORDER_SHAPES).exits(0).stdout;
    sandbox.write("old.ttl", &protocol).write("new.ttl", &protocol);
    sandbox
}

#[test]
fn new_gives_the_reference_s_hash() {
    let sandbox = Sandbox::new();
    let id = "https://alice.pod.example/protocols/grant-access";
    let metadata = ["--id", id, "--name", "Grant access", "--protocol-version", "1.0.0"];
    let protocol =
        sandbox.run(&[&["protocol", "new", "--action", "grant"][..], &metadata].concat());
    sandbox
        .run_with_stdin(&["hash", "-"], protocol.exits(0).stdout)
        .exits(0)
        .on_stdout("sha256:4af1e70e");
}

#[test]
fn new_takes_several_actions_or_words_of_its_own() {
    let sandbox = Sandbox::new();
    let new =
        |options: &[&str]| sandbox.run(&[&["protocol", "new", "--id", "urn:p"], options].concat());
    new(&["--action", "read", "--action", "list"]).exits(0).on_stdout("sh:or");
    new(&["--action", "urn:shop:Book", "--verb", "book", "--prefix", "shop=urn:shop:"])
        .exits(0)
        .on_stdout("skos:altLabel \"book\"")
        .on_stdout("sh:declare");
    new(&["--action", "reed"]).exits(2).on_stderr("not an action");
    new(&[]).exits(2);
    sandbox.write("shapes.ttl", ORDER_SHAPES.replace("sh:targetClass :Order ;", ""));
    new(&["--request-shape", "shapes.ttl"]).exits(2).on_stderr("has a target");
}

#[test]
fn an_order_goes_through_lint_example_and_schema() {
    let sandbox = orders();
    let findings =
        sandbox.run(&["protocol", "lint", "old.ttl", "--format", "json"]).exits(0).json();
    assert_eq!(findings, json!({ "findings": [] }));

    let example =
        sandbox.run(&["protocol", "example", "old.ttl"]).exits(0).on_stdout(":sku").stdout;
    sandbox.run_with_stdin(&["check", "-", "--protocol", "old.ttl"], example).exits(0);

    let schema = sandbox.run(&["protocol", "schema", "old.ttl"]).exits(0).json();
    assert_eq!(schema["properties"]["line"]["items"]["properties"]["quantity"]["maximum"], 99);
}

#[test]
fn faults_come_with_a_remedy() {
    let sandbox = orders();
    sandbox.edit("old.ttl", "sh:maxInclusive", "sh:maxInclusiv");
    sandbox.run(&["protocol", "lint", "old.ttl"]).exits(1).on_stdout("fix: write sh:maxInclusive");
    sandbox.run(&["protocol", "example", "old.ttl"]).exits(2);
    sandbox.edit("new.ttl", "sh:maxCount 1", "sh:maxCount 0");
    sandbox.run(&["protocol", "example", "new.ttl"]).exits(1).on_stderr("at :line/:sku");
    sandbox.run_with_stdin(&["protocol", "lint", "-"], "<not turtle").exits(2);
}

#[test]
fn diff_has_an_exit_code_for_each_verdict() {
    let sandbox = orders();
    let diff = |old, new| sandbox.run(&["protocol", "diff", old, new, "--format", "json"]);
    sandbox.edit("new.ttl", "99", "20");
    assert_eq!(diff("new.ttl", "old.ttl").exits(0).json()["verdict"], "compatible");

    let found = diff("old.ttl", "new.ttl").exits(1).json();
    assert_eq!(found["changes"][0]["path"], ":line/:quantity");
    sandbox.write("witness.ttl", found["witness"].as_str().unwrap());
    sandbox.run(&["check", "witness.ttl", "--protocol", "old.ttl"]).exits(0);
    sandbox.run(&["check", "witness.ttl", "--protocol", "new.ttl"]).exits(1);

    sandbox.edit("new.ttl", "sh:maxInclusive 20", "sh:pattern '[0-9]'");
    sandbox.run(&["protocol", "diff", "old.ttl", "new.ttl"]).exits(3).on_stdout("sh:pattern");
}
