//! JSON in both directions under hand-written shapes.

use fastrand::Rng;
use serde_json::{Value, json};
use symbolon_protocol::{Action, Envelope, PinnedProtocol, ReplyData, Syntax, iri};

use crate::support::{LIMITS, assert_fails, graph, order_protocol, protocol, turtle};

const ORDER: &str = "sh:property
    [ sh:path :line ; sh:minCount 1 ; sh:maxCount 3 ; sh:node :Line ],
    [ sh:path :tag ; sh:datatype xsd:string ; sh:maxLength 8 ],
    [ sh:path :gift ; sh:datatype xsd:boolean ; sh:maxCount 1 ],
    [ sh:path :due ; sh:datatype xsd:date ; sh:maxCount 1 ],
    [ sh:path :extra ; sh:maxCount 1 ],
    [ sh:path :by ; sh:maxCount 1 ; sh:or (
        [ sh:class :Card ; sh:property [ sh:path :number ; sh:maxCount 1 ; sh:datatype xsd:string ] ]
        [ sh:class :Bank ; sh:property [ sh:path :number ; sh:maxCount 1 ; sh:datatype xsd:integer ] ] ) ]";

const LINE: &str = ":Line sh:class :Line ; sh:property
    [ sh:path :sku ; sh:datatype xsd:string ; sh:pattern '^[A-Z]' ; sh:minCount 1 ; sh:maxCount 1 ],
    [ sh:path :quantity ; sh:datatype xsd:integer ; sh:minInclusive 1 ; sh:maxCount 1 ],
    [ sh:path :price ; sh:datatype xsd:decimal ; sh:maxCount 1 ],
    [ sh:path :weight ; sh:datatype xsd:double ; sh:maxCount 1 ],
    [ sh:path :size ; sh:in ( :Small 2 'big' ) ; sh:maxCount 1 ],
    [ sh:path :maker ; sh:nodeKind sh:IRI ; sh:class :Maker ; sh:maxCount 1 ],
    [ sh:path :part ; sh:maxCount 1 ; sh:node :Line ] .";

/// Requests and replies have the same members.
fn shop() -> PinnedProtocol {
    protocol(&format!(
        ":Request sh:targetClass :Order ; {ORDER} . {LINE}
         :protocol a2a:responseShape :Response . :Response sh:targetClass :Receipt ; {ORDER} ."
    ))
}

fn replying(shape: &str) -> PinnedProtocol {
    protocol(&format!(
        ":Request sh:targetClass :Order .
         :protocol a2a:responseShape :Response . :Response sh:targetClass :Receipt ; {shape} ."
    ))
}

fn lower(protocol: &PinnedProtocol, reply: &str) -> Result<Value, String> {
    let reply = protocol.admit_reply(&turtle(reply), Syntax::Turtle, &LIMITS).unwrap();
    let text = reply.to_json(&LIMITS).map_err(|error| error.to_string())?;
    Ok(serde_json::from_str(&text).unwrap())
}

fn digits(random: &mut Rng) -> String {
    let rest: String = (0..random.usize(..30)).map(|_| random.digit(10)).collect();
    format!("{}{rest}", random.u8(1..10))
}

/// An object with some of these members, and all whose value is marked as required. The keys are
/// in order, so that the text is what lowering writes.
fn object(random: &mut Rng, members: Vec<(&str, bool, String)>) -> String {
    let kept = members.into_iter().filter(|(_, is_required, _)| *is_required || random.bool());
    let members: Vec<_> = kept.map(|(key, _, value)| format!("\"{key}\":{value}")).collect();
    format!("{{{}}}", members.join(","))
}

fn any_line(random: &mut Rng, depth: usize) -> String {
    let text: String = (0..random.usize(..6)).map(|_| random.char(..)).collect();
    let sizes = [r#""https://shop.example/ns#Small""#, "2", r#""big""#];
    let mut members = vec![("maker", false, format!("\"urn:maker:{}\"", random.u8(..3)))];
    members.extend((depth < 3).then(|| ("part", false, any_line(random, depth + 1))));
    members.extend([
        ("price", false, format!("-{}.{}0", digits(random), digits(random))),
        ("quantity", false, digits(random)),
        ("size", false, random.choice(sizes).unwrap().to_owned()),
        ("sku", true, json!(format!("N\"\\\n{text}")).to_string()),
        ("weight", false, format!("{}.5e{}", digits(random), random.i8(..))),
    ]);
    object(random, members)
}

fn any_order(random: &mut Rng) -> String {
    let lines: Vec<_> = (0..random.usize(1..4)).map(|_| any_line(random, 0)).collect();
    let mut tags: Vec<_> =
        (0..random.usize(1..5)).map(|index| format!("\"tag {index}\"")).collect();
    random.shuffle(&mut tags);
    let ways =
        [r#"{"number":"7","type":"Card"}"#, r#"{"number":7,"type":"Bank"}"#, r#"{"type":"Bank"}"#];
    let members = vec![
        ("by", false, random.choice(ways).unwrap().to_owned()),
        ("due", false, format!("\"2030-01-{}\"", random.u8(10..32))),
        ("extra", false, random.choice(["true", "\"true\"", "1", "1.50"]).unwrap().to_owned()),
        ("gift", false, random.bool().to_string()),
        ("line", true, format!("[{}]", lines.join(","))),
        ("tag", false, format!("[{}]", tags.join(","))),
    ];
    object(random, members)
}

#[test]
fn lowering_what_was_lifted_gives_the_same_text() {
    let (shop, mut random) = (shop(), Rng::with_seed(14));
    for _ in 0..300 {
        let sent = any_order(&mut random);
        let request = shop.admit_json(&sent, &LIMITS).unwrap_or_else(|why| panic!("{why}: {sent}"));
        assert_eq!(request.to_json(&LIMITS).unwrap(), sent);

        let echo = ReplyData::new(request.graph().clone()).about(request.root());
        let reply = Envelope::answering(&request).with_data(&echo, &LIMITS).unwrap();
        let reply = shop.admit_reply_graph(reply.to_graph(), &LIMITS).unwrap();
        assert_eq!(reply.to_json(&LIMITS).unwrap(), sent);
    }
}

#[test]
fn an_array_keeps_its_order_when_a_value_was_met_before() {
    let sent = r#"{"extra":"a","line":[{"sku":"Z"}],"tag":["b","Z","a"]}"#;
    assert_eq!(shop().admit_json(sent, &LIMITS).unwrap().to_json(&LIMITS).unwrap(), sent);
}

#[test]
fn an_intent_lowers_to_its_flat_form() {
    let grant = PinnedProtocol::for_action(Action::Grant).unwrap();
    let sent = r#"{"modes":["Read"],"parameters":[{"key":"k","value":"v"}],"recipient":"urn:b","target":"urn:a"}"#;
    assert_eq!(grant.admit_json(sent, &LIMITS).unwrap().to_json(&LIMITS).unwrap(), sent);
}

#[test]
fn a_number_is_respelled_only_where_its_datatype_needs_that() {
    for (member, given, lowered) in [
        ("quantity", "1.20e2", "120"),
        ("quantity", "1e21", "1000000000000000000000"),
        ("price", "12.5E-3", "0.0125"),
        ("price", "1.25e1", "12.5"),
        ("size", "2.0", "2"),
    ] {
        let sent = format!(r#"{{"line":[{{"sku":"A","{member}":{given}}}]}}"#);
        let json = shop().admit_json(&sent, &LIMITS).unwrap().to_json(&LIMITS).unwrap();
        assert!(json.contains(&format!("\"{member}\":{lowered},")), "{json}");
    }
    let doubles = replying("sh:property [ sh:path :n ; sh:datatype xsd:double ]");
    let reply = "[] a :Receipt ; :n '+01.'^^xsd:double, '-.5E+1'^^xsd:double .";
    assert_eq!(lower(&doubles, reply).unwrap(), json!({ "n": [1, -5.0] }));
}

#[test]
fn every_fault_is_told_by_its_pointer() {
    let line = r#"{"sku":"A"}"#;
    for (sent, fault) in [
        (
            r#"{"line":[{"sku":"A","quantity":0}]}"#.to_owned(),
            "/line/0/quantity must be at least 1",
        ),
        (
            format!(r#"{{"line":[{line},{{"sku":"A","part":{{"sku":"a"}}}}]}}"#),
            "/line/1/part/sku must",
        ),
        (format!(r#"{{"line":[{line},{line},{line},{line}]}}"#), "/line must have at most 3"),
        (format!(r#"{{"line":{line},"tag":["a","far too long"]}}"#), "/tag/1 must"),
        (format!(r#"{{"line":{line},"due":"2030-02-30"}}"#), "/due must be a date"),
        (format!(r#"{{"line":{line},"tag":["a","b","a"]}}"#), "/tag/2 repeats item 0"),
        (r#"{"line":[{"sku":"A","sku":"B"}]}"#.to_owned(), "/line/0/sku is given twice"),
        (r#"{"line":[{"sku":"A","price":1e999999999}]}"#.to_owned(), "exponent of at most"),
        (r#"{"line":[{"sku":"A","quantity":1.00000000000000000001}]}"#.to_owned(), "integer"),
        (r#"{"line":[]}"#.to_owned(), "/line must not be empty"),
        (format!(r#"{{"line":{line}}} 1"#), "not JSON"),
        ("[".repeat(100_000), "nesting"),
    ] {
        assert_fails(shop().admit_json(&sent, &LIMITS), fault);
    }
    let both = r#"{"line":[{"sku":"A","quantity":0},{"sku":"A","quantity":0}]}"#;
    assert_fails(shop().admit_json(both, &LIMITS), "/line/1/quantity must be at least 1");
}

#[test]
fn what_json_schema_cannot_say_is_told_by_pointer_too() {
    let stay = order_protocol(
        "sh:property [ sh:path :from ; sh:maxCount 1 ; sh:datatype xsd:date ; sh:lessThan :until ],
            [ sh:path :until ; sh:maxCount 1 ; sh:datatype xsd:date ],
            [ sh:path :name ; sh:maxCount 1 ; sh:not [ sh:in ( 'root' ) ] ; sh:message 'Pick another' ],
            [ sh:path ( :room :beds ) ; sh:minInclusive 1 ]",
    );
    for (sent, fault) in [
        (json!({ "from": "2030-01-02", "until": "2030-01-01" }), "/from must be less than /until"),
        (json!({ "name": "root" }), "Pick another"),
        (json!({ "name": "root" }), "/name "),
        (
            json!({ "room": [{ "beds": [1] }, { "beds": [2, 0] }] }),
            "/room/1/beds/1 must be at least 1",
        ),
    ] {
        assert_fails(stay.admit_json(&sent.to_string(), &LIMITS), fault);
    }
}

#[test]
fn a_reply_has_a_schema_that_leaves_room_for_what_no_shape_names() {
    let shop = replying(
        "sh:property [ sh:path :id ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 ],
            [ sh:path :name ; sh:languageIn ( 'en' 'de' ) ], [ sh:path :seller ; sh:nodeKind sh:IRI ]",
    );
    let name = json!({ "anyOf": [{ "type": "string" }, { "type": "object" }] });
    let schema = shop.response_schema(&LIMITS).unwrap().unwrap();
    assert_eq!((&schema["required"], schema.get("additionalProperties")), (&json!(["id"]), None));
    assert_eq!(schema["properties"]["name"]["items"], name);

    let reply = "<urn:r> a :Receipt, :Order, :Late ; schema:actionStatus schema:CompletedActionStatus ;
        :id 'A1' ; :name 'pie'@en, 'Kuchen'@de ; :seller <urn:s> ; :marks ( 1 1 ) ; schema:result <urn:x> .
        <urn:s> :since '2030'^^xsd:gYear .";
    let year = json!({ "@value": "2030", "@type": "http://www.w3.org/2001/XMLSchema#gYear" });
    let lowered = json!({
        "@id": "urn:r", "id": "A1", "seller": ["urn:s"], "result": ["urn:x"],
        "name": ["pie", { "@value": "Kuchen", "@language": "de" }],
        "http://www.w3.org/1999/02/22-rdf-syntax-ns#type": [{ "@id": "https://shop.example/ns#Late" }],
        "https://shop.example/ns#marks": [{ "@list": [1, 1] }],
        "@included": [{ "@id": "urn:s", "https://shop.example/ns#since": [year] }],
    });
    assert_eq!(lower(&shop, reply).unwrap(), lowered);
}

#[test]
fn what_json_cannot_hold_is_refused_by_name() {
    let shop = replying(
        "sh:node :Part . :Part sh:property [ sh:path :n ; sh:datatype xsd:double ; sh:maxCount 1 ],
            [ sh:path :part ; sh:maxCount 1 ; sh:node :Part ]",
    );
    assert_fails(lower(&shop, "[] a :Receipt ; :n 'INF'^^xsd:double ."), "/n is \"INF\"");
    assert_fails(lower(&shop, "[] a :Receipt ; :part :p . :p :part :p ."), "/part/part leads back");
}

#[test]
fn the_built_in_envelope_lowers_to_its_results() {
    let list = PinnedProtocol::for_action(Action::List).unwrap();
    let request = list.admit_json(r#"{"target":"urn:a"}"#, &LIMITS).unwrap();
    let envelope = Envelope::answering(&request).with_attachment(*list.hash());
    let reply = envelope.with_values([iri("urn:b").unwrap()]).to_graph();
    let reply = list.admit_reply_graph(reply, &LIMITS).unwrap();
    assert_eq!(reply.to_json(&LIMITS).unwrap(), r#"{"result":["urn:b"]}"#);
}

#[test]
fn a_graph_is_the_reply_or_its_members_and_gains_no_types() {
    let members = replying("sh:property [ sh:path rdfs:member ; sh:minCount 2 ; sh:class :Line ]");
    let request = members.admit_json("{}", &LIMITS).unwrap();
    let admit = |protocol: &PinnedProtocol, data| {
        let data = ReplyData::new(graph(data));
        let reply = Envelope::answering(&request).with_data(&data, &LIMITS).unwrap();
        protocol.admit_reply_graph(reply.to_graph(), &LIMITS)
    };
    admit(&members, ":a a :Line . :b a :Line ; :next :b .").unwrap();
    assert_fails(admit(&members, ":a a :Line . :b :next :b ."), "does not conform");
    let single = replying("sh:property [ sh:path :id ; sh:minCount 1 ]");
    assert_eq!(
        admit(&single, "<urn:r> a :Receipt ; :id 1 .").unwrap().root().to_string(),
        "<urn:r>"
    );
}
