//! Protocols that name the class of their root, and check nested nodes by their targets.

use serde_json::json;
use symbolon_protocol::analysis::Verdict::{Breaking, Compatible};
use symbolon_protocol::analysis::{RequestSchema, Rule, diff, example, lint};
use symbolon_protocol::{GateError, PinnedProtocol, ProtocolBuilder, Syntax, iri};
use symbolon_rdf::oxrdf::NamedNode;

use crate::support::{LIMITS, admit, assert_fails, graph, turtle};

const ORDERS: &str = "
    :O sh:targetClass :Order ; sh:property [ sh:path :buyer ; sh:class :Person ; sh:minCount 1 ; sh:maxCount 1 ] .
    :P sh:targetClass :Person ; sh:property [ sh:path :name ; sh:minCount 1 ; sh:maxCount 1 ; sh:datatype xsd:string ] .";
const ORDER: &str = ":o a :Order ; :buyer :ann . :ann a :Person ; :name 'Ann' .";

fn class(name: &str) -> NamedNode {
    match name {
        "Intent" => symbolon_protocol::vocab::a2a::INTENT.into_owned(),
        _ => iri(&format!("https://shop.example/ns#{name}")).unwrap(),
    }
}

fn builder(shapes: &str, roots: &[&str]) -> ProtocolBuilder {
    let builder = ProtocolBuilder::new(class("protocol"), graph(shapes));
    roots.iter().map(|name| class(name)).fold(builder, ProtocolBuilder::root_class)
}

#[track_caller]
fn rooted(shapes: &str, roots: &[&str]) -> PinnedProtocol {
    builder(shapes, roots).build().unwrap()
}

#[test]
fn the_root_class_is_under_the_pin_and_routes() {
    let (orders, people) = (rooted(ORDERS, &["Order"]), rooted(ORDERS, &["Person"]));
    assert!(orders != people && orders != rooted(ORDERS, &[]));
    let body = orders.to_json_ld();
    let peer = PinnedProtocol::verify(body.as_bytes(), Syntax::JsonLd, orders.hash(), &LIMITS);
    let request = admit(&peer.unwrap(), ORDER).unwrap();
    assert_eq!(request.root(), class("o").as_ref().into());
    assert_eq!(request.route_type(), Some(class("Order").as_ref()));
    assert_eq!(orders.root_classes(), [class("Order")]);
    assert_fails(admit(&people, ORDER), "cannot be reached");
    assert_fails(admit(&rooted(ORDERS, &[]), ORDER), "select both");
    assert_fails(
        builder(ORDERS, &["Ordr"]).build(),
        "that one does are <https://shop.example/ns#Order>",
    );
}

#[test]
fn every_kind_of_target_is_checked_wherever_it_selects() {
    let shapes = format!(
        "{ORDERS} [] sh:targetSubjectsOf :price ; sh:property [ sh:path :currency ; sh:minCount 1 ] .
        [] sh:targetObjectsOf :price ; sh:minInclusive 0 . [] sh:targetNode :shop ; sh:closed true .
        [] sh:targetClass :Person ; sh:deactivated true ; sh:in () ."
    );
    let protocol = rooted(&shapes, &["Order"]);
    let with = |more| admit(&protocol, &format!("{ORDER} {more}"));
    with(":ann :owns [ :price 3 ; :currency 'EUR' ] .").unwrap();
    for more in [
        ":ann :knows [ a :Person ] .",
        ":ann :owns [ :price 3 ] .",
        ":ann :owns [ :price -3 ; :currency 'EUR' ] .",
        ":ann :likes :shop . :shop :name 'S' .",
        ":o :replaces [ a :Order ] .",
    ] {
        assert!(matches!(with(more), Err(GateError::NotConforming(_))), "{more}");
    }
}

#[test]
fn the_root_is_the_one_instance_that_leads_to_all_the_rest() {
    let protocol = rooted(ORDERS, &["Order"]);
    let second = ":first a :Order ; :buyer :ann .";
    for message in [
        format!("{ORDER} {second} :o :replaces :first ."),
        format!("{second} :o :replaces :first . {ORDER}"),
    ] {
        assert_eq!(admit(&protocol, &message).unwrap().root(), class("o").as_ref().into());
    }
    admit(&protocol, &format!("{ORDER} :ann :placed :o .")).unwrap();
    for (more, refusal) in [
        (second.to_owned(), "select both"),
        (format!("{second} :o :next :first . :first :next :o ."), "lead to one another"),
        (":bob a :Person ; :name 'Bob' .".to_owned(), "cannot be reached"),
        (":ann rdfs:subClassOf :Person .".to_owned(), "rdfs:subClassOf"),
        (":o a a2a:Intent .".to_owned(), "a2a:Intent"),
    ] {
        assert_fails(admit(&protocol, &format!("{ORDER} {more}")), refusal);
    }
    assert_fails(admit(&protocol, ":ann a :Person ; :name 'Ann' ."), "no node of type");
}

#[test]
fn a_nested_shape_makes_room_in_an_intent() {
    let shapes = format!(
        "{ORDERS} :I sh:targetClass a2a:Intent ; sh:property [ sh:path a2a:action ; sh:class :Place ;
            sh:property [ sh:path :order ; sh:class :Order ; sh:minCount 1 ] ] ."
    );
    let protocol = rooted(&shapes, &["Intent"]);
    assert_eq!(Vec::from_iter(protocol.route_types()), [class("Place").as_ref()]);
    let intent = format!(":i a a2a:Intent ; a2a:action [ a :Place ; :order :o ] . {ORDER}");
    assert_eq!(admit(&protocol, &intent).unwrap().extras().len(), 5);
    assert_fails(admit(&protocol, &format!("{intent} :ann :age 3 .")), "age");
    assert!(example(&protocol, &LIMITS).unwrap().to_turtle().contains("name"));
    let nameless =
        rooted(&shapes.replace(":P sh:targetClass :Person", ":P a sh:NodeShape"), &["Intent"]);
    assert_eq!(diff(&protocol, &nameless, &LIMITS).verdict, Breaking);
}

#[test]
fn a_reply_may_have_a_root_class() {
    let replies = graph(&ORDERS.replace(":O sh:targetClass :Order", ":R sh:targetClass :Receipt"));
    let protocol = builder(":Q sh:targetClass :Query ; sh:nodeKind sh:IRI .", &[])
        .response_shapes(replies)
        .response_root_class(class("Receipt"));
    let protocol = protocol.build().unwrap();
    let reply = |text: &str| protocol.admit_reply(&turtle(text), Syntax::Turtle, &LIMITS);
    let receipt = ORDER.replace(":Order", ":Receipt");
    assert!(reply(&receipt).unwrap().answers(&admit(&protocol, ":q a :Query .").unwrap()));
    assert_fails(reply(&receipt.replace(":name", ":nick")), "name");
}

#[test]
fn example_schema_and_lint_follow_the_nested_shapes() {
    let protocol = rooted(ORDERS, &["Order"]);
    assert!(example(&protocol, &LIMITS).unwrap().to_turtle().contains("name"));
    let schema = RequestSchema::of(&protocol, &LIMITS).unwrap();
    assert_eq!(schema.json_schema()["properties"]["buyer"]["required"], json!(["name"]));
    protocol
        .admit_graph(schema.lift(&json!({"buyer": {"name": "Ann"}})).unwrap(), &LIMITS)
        .unwrap();

    let rules = |protocol: PinnedProtocol| -> Vec<Rule> {
        let findings = lint(protocol.to_turtle().as_bytes(), Syntax::Turtle, &LIMITS).unwrap();
        findings.iter().map(|finding| finding.rule).collect()
    };
    assert_eq!(rules(protocol), []);
    assert_eq!(rules(rooted(ORDERS, &[])), [Rule::NestedRoot]);
    let dead = ORDERS.replace(":name ; sh:minCount 1", ":name ; sh:minCount 2");
    assert_eq!(rules(rooted(&dead, &["Order"])), [Rule::NeverMatches]);
}

#[test]
fn an_ontology_is_written_out_in_shacl_core() {
    let shapes = "PREFIX owl: <http://www.w3.org/2002/07/owl#>
        :Order a owl:Class ; sh:property [ sh:path :buyer ; sh:class :Agent ] .
        :Agent a owl:Class ; sh:property [ sh:path :name ; sh:minCount 1 ] .";
    let ontology = ":Person rdfs:subClassOf :Agent . :Child rdfs:subClassOf :Person .
        :Agent rdfs:subClassOf :Child . :anonymous a :Person .";
    let plain = rooted(shapes, &["Order"]);
    let wide = builder(shapes, &["Order"]).ontology(graph(ontology)).build().unwrap();
    for (buyer, verdicts) in [
        ("[ a :Agent ; :name 'A' ]", [true, true]),
        ("[ a :Agent ]", [false, false]),
        ("[ a :Child ; :name 'C' ]", [false, true]),
        ("[ a :Child ]", [false, false]),
        (":anonymous", [false, true]),
        ("[ a :Robot ; :name 'R' ]", [false, false]),
    ] {
        let message = format!(":o a :Order ; :buyer {buyer} .");
        assert_eq!([&plain, &wide].map(|p| admit(p, &message).is_ok()), verdicts, "{buyer}");
    }
}

#[test]
fn diff_sees_nested_shapes_and_changes_of_root() {
    let closed = ORDERS.replace(
        "; sh:property",
        "; sh:closed true ; sh:ignoredProperties ( rdf:type ) ; sh:property",
    );
    let short = |shapes: &str| shapes.replace("xsd:string", "xsd:string ; sh:maxLength 3");
    let priced = format!("{ORDERS} [] sh:targetObjectsOf :price ; sh:datatype xsd:decimal .");
    let order = |shapes: &str| rooted(shapes, &["Order"]);
    let lone = ":O sh:targetClass :Order ; sh:nodeKind sh:IRI .";
    for (old, new, there, back) in [
        (order(ORDERS), order(&short(ORDERS)), Breaking, Compatible),
        (order(&closed), order(&short(&closed)), Breaking, Compatible),
        (order(ORDERS), order(&priced), Breaking, Compatible),
        (order(ORDERS), rooted(ORDERS, &["Person"]), Breaking, Breaking),
        (order(ORDERS), rooted(ORDERS, &["Order", "Person"]), Breaking, Breaking),
        (rooted(lone, &[]), order(lone), Compatible, Breaking),
    ] {
        let found = [diff(&old, &new, &LIMITS), diff(&new, &old, &LIMITS)];
        assert_eq!([found[0].verdict, found[1].verdict], [there, back], "{found:#?}");
    }
}

#[test]
fn no_message_contradicts_a_compatible_verdict() {
    let mut random = fastrand::Rng::with_seed(15);
    let mut pick = |options: &[&'static str]| options[random.usize(..options.len())];
    let (classes, links) = ([":A", ":B", ":C"], [":p", ":q"]);
    let mut protocols = Vec::new();
    for roots in [&[][..], &["A"], &["A"], &["A", "B"]].repeat(8) {
        let targets = ["sh:targetClass :C", "sh:targetSubjectsOf :q", "sh:targetObjectsOf :q"];
        let shapes = ["sh:targetClass :A", "sh:targetClass :B", pick(&targets)].map(|target| {
            let rule = pick(&[
                "sh:minCount 0",
                "sh:minCount 0",
                "sh:maxCount 1",
                "sh:class :B",
                "sh:minCount 1",
            ]);
            format!("[] {target} ; sh:property [ sh:path :p ; {rule} ] .")
        });
        protocols.push(rooted(&shapes.concat(), roots));
    }
    let nodes = [":x", ":y", ":z"];
    let messages = [(); 300].map(|()| {
        let facts = [":x", ":y"].map(|node| {
            format!("{node} a {} ; {} {} .", pick(&classes), pick(&links), pick(&nodes))
        });
        graph(&format!("{} :x {} :y , {} .", facts.concat(), pick(&links), pick(&nodes)))
    });
    let verdicts =
        |p: &PinnedProtocol| messages.each_ref().map(|m| p.admit_graph(m.clone(), &LIMITS).is_ok());
    let judged: Vec<_> = protocols.iter().map(|protocol| (protocol, verdicts(protocol))).collect();
    let mut broken = 0;
    for ((old, before), (new, after)) in
        judged.iter().flat_map(|old| judged[..8].iter().map(move |new| (old, new)))
    {
        if before.iter().zip(after).any(|(before, after)| before > after) {
            broken += 1;
            let verdict = diff(old, new, &LIMITS).verdict;
            assert_ne!(verdict, Compatible, "{}\n{}", old.to_turtle(), new.to_turtle());
        }
    }
    assert!(broken > 50, "{broken}");
}
