//! Changes whose verdict is known.

use symbolon_protocol::analysis::Verdict::{self, Breaking, Compatible, Unknown};
use symbolon_protocol::analysis::{Diff, Side, diff};
use symbolon_protocol::{Action, PinnedProtocol, ProtocolBuilder, Syntax, iri};

use crate::support::{LIMITS, intent_protocol, order_protocol, protocol};

/// The diff, once its witness has been put through both gates.
#[track_caller]
fn checked(old: &PinnedProtocol, new: &PinnedProtocol) -> Diff {
    let found = diff(old, new, &LIMITS);
    if let Some(witness) = &found.witness {
        let bytes = witness.turtle.as_bytes();
        let verdicts = match witness.side {
            Side::Request => {
                [old, new].map(|side| side.admit(bytes, Syntax::Turtle, &LIMITS).is_ok())
            }
            Side::Reply => {
                [new, old].map(|side| side.admit_reply(bytes, Syntax::Turtle, &LIMITS).is_ok())
            }
        };
        assert_eq!(verdicts, [true, false], "{found:#?}");
    }
    found
}

/// Each row is an old shape, a new one, and the verdicts there and back.
#[track_caller]
fn assert_verdicts(make: impl Fn(&str) -> PinnedProtocol, rows: &[(&str, &str, Verdict, Verdict)]) {
    let mut wrong = Vec::new();
    for &(old, new, there, back) in rows {
        for (from, to, expected) in [(old, new, there), (new, old, back)] {
            let found = checked(&make(from), &make(to));
            if found.verdict != expected {
                wrong.push(format!("{from} => {to}: not {expected}, but {:?}", found.changes));
            }
        }
    }
    assert!(wrong.is_empty(), "{}", wrong.join("\n"));
}

#[test]
fn constraints_on_values() {
    let of_p = |shape: &str| order_protocol(&format!("sh:property [ sh:path :p ; {shape} ]"));
    let date = |day| format!("sh:datatype xsd:date ; sh:minInclusive '2030-01-{day}'^^xsd:date");
    assert_verdicts(
        of_p,
        &[
            ("sh:minCount 1", "sh:minCount 2", Breaking, Compatible),
            (
                "sh:datatype xsd:date",
                "sh:datatype xsd:date ; sh:maxLength 10",
                Breaking,
                Compatible,
            ),
            (
                "sh:datatype xsd:dateTime ; sh:minExclusive '2030-01-01T00:00:00Z'^^xsd:dateTime",
                "sh:datatype xsd:dateTime ; sh:minInclusive '2030-01-01T00:00:01Z'^^xsd:dateTime",
                Breaking,
                Compatible,
            ),
            ("sh:maxCount 500", "sh:maxCount 499", Breaking, Compatible),
            (
                "sh:in ( 1 2 )",
                "sh:in ( 2 1 ) ; sh:maxCount 2 ; sh:datatype xsd:integer",
                Compatible,
                Compatible,
            ),
            (
                "sh:in ( 1 2 )",
                "sh:datatype xsd:integer ; sh:minInclusive 1 ; sh:maxInclusive 2",
                Compatible,
                Breaking,
            ),
            (
                "sh:datatype xsd:integer ; sh:minExclusive 0",
                "sh:datatype xsd:integer ; sh:minInclusive 1",
                Compatible,
                Compatible,
            ),
            (
                "sh:datatype xsd:decimal ; sh:minExclusive 0",
                "sh:datatype xsd:decimal ; sh:minInclusive 1",
                Breaking,
                Compatible,
            ),
            ("sh:maxInclusive 5", "sh:maxExclusive 5", Breaking, Compatible),
            (
                "sh:datatype xsd:byte",
                "sh:datatype xsd:byte ; sh:maxInclusive 127",
                Compatible,
                Compatible,
            ),
            ("sh:datatype xsd:int", "sh:datatype xsd:long", Breaking, Breaking),
            (&date("01"), &date("02"), Breaking, Compatible),
            ("sh:datatype xsd:string", "sh:nodeKind sh:Literal", Compatible, Breaking),
            ("sh:name 'any'", "sh:minLength 0", Breaking, Compatible),
            ("sh:maxLength 300", "sh:maxLength 255", Breaking, Compatible),
            ("sh:hasValue 1", "sh:minCount 1", Compatible, Breaking),
            (
                "sh:in ( 1 ) ; sh:minCount 1",
                "sh:hasValue 1 ; sh:maxCount 1",
                Compatible,
                Compatible,
            ),
            ("sh:class :A", "sh:nodeKind sh:BlankNodeOrIRI", Compatible, Breaking),
            (
                "sh:class :A",
                "sh:property [ sh:path rdf:type ; sh:hasValue :A ]",
                Compatible,
                Compatible,
            ),
            (
                "sh:nodeKind sh:IRIOrLiteral",
                "sh:or ( [ sh:nodeKind sh:IRI ] [ sh:nodeKind sh:Literal ] )",
                Compatible,
                Compatible,
            ),
            (
                "sh:in ( 1 'a' )",
                "sh:or ( [ sh:datatype xsd:string ] [ sh:maxInclusive 1 ] )",
                Compatible,
                Breaking,
            ),
            ("sh:languageIn ( 'en-GB' )", "sh:languageIn ( 'en' 'fr' )", Compatible, Breaking),
            ("sh:pattern '^[A-Z]{3}$'", "sh:pattern '^[A-Z]{2,3}$'", Unknown, Breaking),
            (
                "sh:not [ sh:in ( 1 ) ] ; sh:maxCount 1",
                "sh:not [ sh:in ( 1 ) ]",
                Compatible,
                Breaking,
            ),
        ],
    );
}

#[test]
fn shapes_with_the_same_long_path_are_compared_by_their_constraints() {
    let rows = [
        ("sh:maxInclusive 5", "sh:maxInclusive 9", Compatible, Breaking),
        ("sh:minCount 1", "sh:minCount 2", Breaking, Compatible),
        ("sh:minCount 1 ; sh:maxCount 1", "sh:minCount 1 ; sh:maxCount 3", Compatible, Breaking),
        ("sh:hasValue 1", "sh:minCount 1", Compatible, Breaking),
        (
            "sh:minCount 1 ; sh:maxCount 1 ; sh:in ( 1 2 )",
            "sh:minCount 1 ; sh:maxCount 1 ; sh:datatype xsd:integer",
            Compatible,
            Breaking,
        ),
        ("sh:minCount 1 ; sh:uniqueLang true", "sh:minCount 1 ; sh:disjoint :q", Unknown, Unknown),
    ];
    for path in ["( :a :b :c )", "[ sh:alternativePath ( :a :b ) ]", "[ sh:oneOrMorePath :a ]"] {
        let make =
            |shape: &str| order_protocol(&format!("sh:property [ sh:path {path} ; {shape} ]"));
        assert_verdicts(make, &rows);
    }
}

#[test]
fn an_intent_may_be_described_by_sequence_paths() {
    let reads = |target: &str| {
        protocol(&format!(
            ":Request sh:targetClass a2a:Intent ; sh:property
                [ sh:path ( a2a:action rdf:type ) ; sh:hasValue schema:ReadAction ],
                [ sh:path ( a2a:action schema:object ) ; sh:minCount 1 ; {target} ] ."
        ))
    };
    let titled = "sh:property [ sh:path :title ]";
    let with_reason = "], [ sh:path ( a2a:action :reason )";
    assert_verdicts(
        reads,
        &[
            ("sh:maxLength 40", "sh:maxLength 80", Compatible, Breaking),
            ("", titled, Compatible, Breaking),
            ("", with_reason, Unknown, Breaking),
        ],
    );
}

#[test]
fn a_graph_is_open_unless_it_is_closed() {
    let closed = "sh:closed true ; sh:ignoredProperties ( rdf:type )";
    let note = "sh:property [ sh:path :note ; sh:datatype xsd:string ]";
    assert_verdicts(
        order_protocol,
        &[
            ("a sh:NodeShape", note, Breaking, Compatible),
            (closed, &format!("{closed} ; {note}"), Compatible, Breaking),
            (note, &format!("{closed} ; {note}"), Breaking, Compatible),
            ("a sh:NodeShape", "sh:targetClass :Return", Breaking, Breaking),
            (
                "sh:property [ sh:path :p ; sh:minCount 2 ; sh:maxCount 1 ]",
                note,
                Compatible,
                Breaking,
            ),
        ],
    );
}

#[test]
fn the_rule_for_intents_counts() {
    let reads =
        |rest: &str| intent_protocol(&format!("sh:node [ sh:class schema:ReadAction ; {rest} ]"));
    let target = |shape| format!("sh:property [ sh:path schema:object ; {shape} ]");
    let closed = "sh:closed true ; sh:ignoredProperties ( rdf:type schema:object schema:recipient schema:agent";
    assert_verdicts(
        reads,
        &[
            ("", "sh:property [ sh:path :reason ; sh:datatype xsd:string ]", Compatible, Breaking),
            ("", &target("sh:maxCount 1 ; sh:nodeKind sh:IRI"), Compatible, Compatible),
            ("", &target("sh:class :Note"), Breaking, Breaking),
            ("", "sh:property [ sh:path a2a:mode ; sh:maxCount 4 ]", Compatible, Compatible),
            (
                "",
                "sh:property [ sh:path a2a:mode ; sh:in ( acl:Read acl:Write ) ]",
                Breaking,
                Compatible,
            ),
            ("", &format!("{closed} a2a:mode )"), Compatible, Compatible),
            ("", &format!("{closed} )"), Breaking, Compatible),
        ],
    );
}

#[test]
fn recursive_shapes_are_compared_to_any_depth() {
    let parts = |most: &str| {
        protocol(&format!(
            ":Request sh:targetClass :Order ; sh:property [ sh:path :part ; sh:node :Part ] .
             :Part sh:property [ sh:path :part ; sh:node :Part ; sh:maxCount {most} ] ."
        ))
    };
    assert_verdicts(parts, &[("2", "3", Compatible, Breaking)]);
}

#[test]
fn replies_may_only_get_stricter() {
    let replies = |shape: &str| {
        protocol(&format!(
            ":Request sh:targetClass :Order . :protocol a2a:responseShape :Reply .
             :Reply sh:targetClass :Receipt ; sh:property [ sh:path :total ; {shape} ] ."
        ))
    };
    assert_verdicts(replies, &[("sh:minCount 0", "sh:minCount 1", Compatible, Breaking)]);
    let found = checked(&replies("sh:minCount 1"), &replies("sh:minCount 0"));
    assert_eq!(
        found.changes[0].to_string(),
        "breaking: reply :total: no longer promises sh:minCount 1"
    );
}

#[test]
fn built_in_actions_may_be_added_but_not_removed() {
    let actions = |names: &str| {
        let actions = names.split(' ').map(|name| name.parse::<Action>().unwrap());
        ProtocolBuilder::for_actions(iri("urn:example:p").unwrap(), actions).build().unwrap()
    };
    assert_verdicts(
        actions,
        &[
            ("read", "delete", Breaking, Breaking),
            ("grant", "list grant", Compatible, Breaking),
            ("read list", "read list query grant", Compatible, Breaking),
        ],
    );
}

#[test]
fn a_limit_gives_no_verdict() {
    let mut limits = LIMITS;
    (limits.steps, limits.steps_per_triple) = (10, 0);
    let found = diff(&order_protocol("sh:class :A"), &order_protocol("a sh:NodeShape"), &limits);
    assert_eq!(found.verdict, Unknown);
    assert!(found.changes[0].message.contains("limit"));
}

#[test]
fn a_shape_that_is_reached_in_many_ways_is_compared_once() {
    let level = |n| {
        format!(
            ":s{n} sh:property [ sh:path :a ; sh:node :s{0} ], [ sh:path :b ; sh:node :s{0} ] .",
            n + 1
        )
    };
    let levels: String = (0..20).map(level).collect();
    let tree = |most: &str| {
        protocol(&format!(
            ":Request sh:targetClass :Order ; sh:node :s0 . {levels} :s20 sh:maxLength {most} ."
        ))
    };
    assert_verdicts(tree, &[("5", "9", Compatible, Breaking)]);
}
