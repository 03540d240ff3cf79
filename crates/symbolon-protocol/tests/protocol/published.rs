//! Shapes as people publish them: with faults, beyond SHACL Core, and in no Protocol Document.

use symbolon_protocol::analysis::Verdict::{Breaking, Compatible, Unknown};
use symbolon_protocol::analysis::{PlainShapes, Rule, diff_shapes, example, lint};
use symbolon_protocol::vocab::prefixes;
use symbolon_protocol::{CoreShapes, Limits, ProtocolBuilder, Syntax, iri};
use symbolon_rdf::Reader;
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::vocab::rdf;
use symbolon_shacl::Shapes;

use crate::support::{LIMITS, admit, graph, shared, shared_json, text, turtle};

const FAULTY: &str = "
    :S sh:targetClass :Pump ; sh:sparql [ sh:select 'SELECT $this {}' ] ; sh:node :Elsewhere ;
        sh:property [ sh:path :made ; sh:shape :D ; sh:minCount 'one' ; sh:maxCount 1 ; sh:datatype xsd:date , xsd:gYear ] ,
            [ sh:path 'serial' ; sh:nodeKind sh:Literal ] .
    :Unused sh:minLenght 1 ; sh:pattern '(' .";

fn core(shapes: &str) -> CoreShapes {
    CoreShapes::of(graph(shapes), &prefixes().clone().with("", "https://shop.example/ns#"), &LIMITS)
        .unwrap()
}

#[test]
fn one_fault_hides_no_other() {
    let core = core(FAULTY);
    let expected = [
        (":S: it uses sh:sparql", true),
        (":Elsewhere: it is used as a shape", true),
        (
            "the shape for :made in :S: sh:shape is a name from SHACL's early drafts; did you mean sh:node?",
            true,
        ),
        ("the shape for :made in :S: sh:minCount needs", true),
        ("the shape for :made in :S: it has more than one sh:datatype", true),
        ("sh:path", true),
        (":S: sh:property needs a shape with a sh:path", true),
        (":Unused: sh:minLenght", false),
        (":Unused: sh:pattern", false),
    ];
    let faults = core.faults();
    for (words, loses_check) in expected {
        let found =
            faults.iter().any(|f| f.to_string().contains(words) && f.loses_check == loses_check);
        assert!(found, "{words}: {faults:#?}");
    }
    assert_eq!(faults.len(), expected.len(), "{faults:#?}");
}

#[test]
fn what_is_left_still_checks_and_the_document_names_the_rest() {
    let protocol =
        ProtocolBuilder::new(iri("urn:p").unwrap(), core(FAULTY).into_graph()).build().unwrap();
    admit(&protocol, ":p a :Pump ; :made 1 .").unwrap();
    admit(&protocol, ":p a :Pump ; :made 1 , 2 .").unwrap_err();
    assert!(protocol.unchecked().iter().any(|note| note.ends_with("#sparql")));
    assert!(!protocol.to_turtle().contains("SELECT"));
}

#[test]
fn a_term_of_shacl_that_stands_for_a_shape_is_a_check_left_out() {
    let core = core(":S sh:targetClass :Pump ; sh:property [ sh:path :made ; sh:node sh:IRI ] .");
    let protocol = ProtocolBuilder::new(iri("urn:p").unwrap(), core.into_graph()).build().unwrap();
    assert_eq!(protocol.unchecked(), ["a shape that was not given"]);
}

#[test]
fn a_check_is_lost_by_a_misspelled_target_or_a_component_of_ones_own() {
    for shapes in [
        ":T sh:targetclass :Pump ; sh:nodeKind sh:IRI .",
        ":T sh:scopeClass :Pump ; sh:nodeKind sh:IRI .",
        ":T sh:targetClass :Pump ; sh:property [ sh:path ( :only ) ] .",
        ":T sh:target [ a sh:SPARQLTarget ] ; sh:nodeKind sh:IRI .",
        ":T <https://www.w3.org/ns/shacl#targetClass> :Pump .",
        ":T sh:targetClass :Pump ; :even true . :Even sh:parameter [ sh:path :even ] ; sh:validator [] .",
    ] {
        assert!(core(shapes).faults().iter().any(|fault| fault.loses_check), "{shapes}");
    }
    let inactive = core(":T sh:targetClass :Pump ; sh:deactivated true ; sh:sparql [] .");
    assert!(matches!(inactive.faults(), [fault] if !fault.loses_check));
}

#[test]
fn plain_shapes_are_linted() {
    let rules = |shapes: &str| -> Vec<Rule> {
        let findings = lint(&turtle(shapes), Syntax::Turtle, &LIMITS).unwrap();
        findings.iter().map(|finding| finding.rule).collect()
    };
    let classes =
        ":S sh:targetClass :Class ; sh:property [ sh:path rdfs:subClassOf ; sh:minCount 1 ] .";
    assert_eq!(rules(classes), []);
    assert_eq!(rules(&classes.replace("1", "2 ; sh:maxCount 1")), [Rule::NeverMatches]);
    let found = rules(FAULTY);
    assert!(
        [Rule::UnknownTerm, Rule::NotCore, Rule::IllFormed].iter().all(|rule| found.contains(rule))
    );
}

#[test]
fn plain_shapes_are_compared_by_what_validators_do() {
    let of_pumps = |rest: &str| {
        format!(":S sh:targetClass :Pump ; sh:nodeKind sh:IRI . {rest} :D sh:datatype xsd:date .")
    };
    let query = |text: &str| format!(":S sh:sparql [ sh:select 'SELECT $this {{ {text} }}' ] .");
    let made = |link: &str| format!(":S sh:property [ sh:path :made ; {link} :D ] .");
    let unused = query("").replace(":S", ":T");
    for (old, new, there, back) in [
        (made("sh:shape"), made("sh:node"), Breaking, Compatible),
        (
            String::new(),
            "[] sh:targetClass :Valve ; sh:nodeKind sh:IRI .".into(),
            Breaking,
            Compatible,
        ),
        (String::new(), ":D sh:targetObjectsOf :made .".into(), Breaking, Compatible),
        (String::new(), ":D sh:targetNode :epoch .".into(), Breaking, Compatible),
        (
            String::new(),
            ":S sh:property [ sh:path rdfs:subClassOf ; sh:maxCount 1 ] .".into(),
            Breaking,
            Compatible,
        ),
        (query("") + &made("sh:node"), query(""), Compatible, Breaking),
        (query(""), query("?s ?p ?o"), Unknown, Unknown),
        (unused.clone(), unused + ":S sh:node :T .", Unknown, Compatible),
        (String::new(), ":D sh:target [ a sh:SPARQLTarget ] .".into(), Unknown, Compatible),
    ] {
        let graphs = [&old, &new].map(|rest| graph(&of_pumps(rest)));
        let plain =
            graphs.each_ref().map(|shapes| PlainShapes::new(shapes, prefixes(), &LIMITS).unwrap());
        for (from, to, expected) in [(0, 1, there), (1, 0, back)] {
            let found = diff_shapes(&plain[from], &plain[to], &LIMITS);
            assert_eq!(found.verdict, expected, "{old} / {new}: {found:#?}");
            if let Some(witness) = found.witness.filter(|_| !new.contains("sparql")) {
                let data =
                    Reader::data(&LIMITS).graph(witness.turtle.as_bytes(), Syntax::Turtle).unwrap();
                let conforms = |side: usize| {
                    Shapes::compile(&graphs[side], &LIMITS)
                        .unwrap()
                        .validate(&data, &LIMITS)
                        .unwrap()
                        .conforms()
                };
                assert_eq!([from, to].map(conforms), [true, false], "{}", witness.turtle);
            }
        }
    }
}

/// With the right root class, the gate agrees with pySHACL on each file that hangs from one node.
#[test]
#[ignore = "reads ../shared"]
fn dcat_files_pass_the_gate_exactly_if_they_conform() {
    let limits = Limits::local();
    let read = |path: String| {
        Reader::data(&limits)
            .with_base(iri("https://example.org/").unwrap())
            .graph(shared(&path).as_bytes(), Syntax::Turtle)
            .unwrap()
    };
    let mut compared = 0;
    for set in &shared_json("real-shapes/sets.json").as_array().unwrap()[..2] {
        let folder = format!("real-shapes/{}", text(&set["name"]));
        let shapes = read(format!("{folder}/{}", text(&set["shapes"][0])));
        for (file, results) in set["results"].as_object().unwrap() {
            let data = read(format!("{folder}/{file}"));
            for typing in data.triples_of(rdf::TYPE) {
                let TermRef::NamedNode(class) = typing.object else { continue };
                if data.incoming(data.id(typing.subject).unwrap()).next().is_some() {
                    continue;
                }
                let builder = ProtocolBuilder::new(iri("urn:p").unwrap(), shapes.clone());
                let Ok(protocol) = builder.root_class(class).build() else { continue };
                example(&protocol, &limits).unwrap();
                let verdict = protocol.admit_graph(data.clone(), &LIMITS);
                if verdict.as_ref().map_or_else(|error| error.report().is_some(), |_| true) {
                    assert_eq!(verdict.is_ok(), results == 0, "{file}");
                    compared += 1;
                }
            }
        }
    }
    assert!(compared >= 25, "{compared}");
}
