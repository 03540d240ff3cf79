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

const PREFIXES: &str =
    "PREFIX : <https://shop.example/ns#> PREFIX sh: <http://www.w3.org/ns/shacl#>";

/// A sandbox with a shape for orders and one for people, each in a file of its own.
fn published() -> Sandbox {
    let sandbox = Sandbox::new();
    let write = |name, triples: &str| _ = sandbox.write(name, format!("{PREFIXES} {triples}"));
    write(
        "order.ttl",
        ":O sh:targetClass :Order ; sh:property [ sh:path :buyer ; sh:class :Person ] .",
    );
    write(
        "person.ttl",
        ":P sh:targetClass :Person ; sh:property [ sh:path :name ; sh:minCount 1 ] .",
    );
    write("data.ttl", ":o a :Order ; :buyer [ a :Person ; :name 'Ann' ] .");
    sandbox
}

const NEW: [&str; 7] =
    ["protocol", "new", "--id", "urn:p", "--request-shape", "order.ttl", "person.ttl"];

#[test]
fn several_files_and_a_root_class_make_one_protocol() {
    let sandbox = published();
    let new = |class| sandbox.run(&[&NEW[..], &["--root-class", class]].concat());
    let protocol = new("https://shop.example/ns#Order").exits(0).stdout;
    sandbox.write("p.ttl", &protocol);
    sandbox.run(&["protocol", "lint", "p.ttl"]).exits(0);
    sandbox.run(&["check", "data.ttl", "--protocol", "p.ttl"]).exits(0);
    sandbox.edit("data.ttl", ":name", ":nick");
    sandbox
        .run(&["check", "data.ttl", "--protocol", "p.ttl"])
        .exits(1)
        .on_stdout("name is missing");
    new("https://shop.example/ns#Oder").exits(2).on_stderr("no shape targets the root class");
    sandbox.run(&NEW).exits(0).on_stderr("--root-class");
}

#[test]
fn a_check_is_left_out_only_when_that_is_allowed_and_said() {
    let sandbox = published();
    sandbox.edit("order.ttl", "sh:class", "sh:shape");
    sandbox.edit("person.ttl", "sh:minCount 1", "sh:sparql []");
    sandbox
        .run(&NEW)
        .exits(2)
        .on_stderr("sh:node")
        .on_stderr("sh:sparql")
        .on_stderr("--allow-unchecked");
    let allowed =
        [&NEW[..], &["--root-class", "https://shop.example/ns#Order", "--allow-unchecked"]];
    sandbox.write("p.ttl", sandbox.run(&allowed.concat()).exits(0).on_stderr("not checked").stdout);
    let verdict = sandbox.run(&["check", "data.ttl", "--protocol", "p.ttl", "--format", "json"]);
    assert_eq!(verdict.exits(0).json()["unchecked"][1], "http://www.w3.org/ns/shacl#sparql");
}

#[test]
fn diff_and_lint_take_plain_shapes() {
    let sandbox = published();
    sandbox.write("next.ttl", format!("{PREFIXES} :P sh:targetClass :Person ; sh:shape :Named ."));
    sandbox.run(&["protocol", "lint", "person.ttl"]).exits(0);
    sandbox.run(&["protocol", "lint", "next.ttl"]).exits(1).on_stdout("fix: write sh:node");
    sandbox.run(&["protocol", "diff", "person.ttl", "next.ttl"]).exits(0).on_stderr("sh:shape");
    sandbox
        .run(&["protocol", "diff", "next.ttl", "person.ttl"])
        .exits(1)
        .on_stdout("sh:minCount 1");
    sandbox.write("p.ttl", sandbox.run(&NEW).stdout);
    sandbox.run(&["protocol", "diff", "p.ttl", "person.ttl"]).exits(2).on_stderr("only one");
    sandbox.run(&["protocol", "diff", "data.ttl", "person.ttl"]).exits(2).on_stderr("no shape");
}
