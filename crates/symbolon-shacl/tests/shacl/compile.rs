//! Ill-formed shapes are errors, and suspect ones are warned of.

use symbolon_rdf::Limits;
use symbolon_shacl::Compiler;

use crate::support::{compile, graph, prefixes};

#[test]
fn an_ill_formed_shape_is_named_with_the_cause() {
    for (settings, cause) in [
        ("sh:path :p ; sh:minCount 'one'", "sh:minCount needs an xsd:integer, not \"one\""),
        ("sh:path :p ; sh:maxCount -1", "sh:maxCount needs zero or more"),
        ("sh:path :p ; sh:minCount 1, 2", "more than one sh:minCount"),
        ("sh:path :p, :q ; sh:minCount 1", "more than one sh:path"),
        ("sh:minCount 1", "sh:minCount needs a sh:path"),
        ("a sh:PropertyShape", "needs a sh:path"),
        ("a sh:NodeShape ; sh:path :p", "cannot have a sh:path"),
        ("sh:path 'p' ; sh:class :C", "sh:path needs a property path"),
        ("sh:path ( :p ) ; sh:class :C", "at least two members"),
        ("sh:path [] ; sh:class :C", "exactly one path operator"),
        ("sh:class 'C'", "sh:class needs an IRI"),
        ("sh:nodeKind :Thing", "sh:nodeKind needs sh:IRI"),
        ("sh:minInclusive :five", "needs a well-formed literal"),
        ("sh:in :a", "sh:in needs a well-formed list"),
        ("sh:languageIn ( :en )", "needs an xsd:string"),
        ("sh:pattern '('", "unclosed group"),
        ("sh:pattern 'a' ; sh:flags 'g'", "'g' is not a flag"),
        (r"sh:pattern '(a)\\1'", "back-references"),
        ("sh:closed 'yes'", "needs an xsd:boolean"),
        ("sh:node 'T'", "sh:node needs a shape"),
        ("sh:node [ sh:path :p ]", "a shape without a sh:path"),
        ("sh:property [ sh:class :C ]", "a shape with a sh:path"),
        ("sh:targetNode []", "an IRI or a literal"),
        ("sh:class :C ; sh:severity 'high'", "sh:severity needs an IRI"),
        ("sh:class :C ; sh:message 1", "sh:message needs a string"),
    ] {
        let error = compile(&format!(":S {settings} .")).unwrap_err().to_string();
        assert!(
            error.starts_with(":S is ill-formed: ") && error.contains(cause),
            "{settings}: {error}"
        );
    }
}

#[test]
fn a_blank_shape_is_named_by_its_path_and_owner() {
    let error =
        compile(":S sh:property [ sh:path :age ; sh:or ( [ sh:datatype 1 ] ) ] .").unwrap_err();
    assert!(error.to_string().starts_with("the shape for :age in :S is ill-formed"), "{error}");
}

#[test]
fn what_has_no_effect_is_warned_of() {
    for (shapes, warning) in [
        (":S sh:mincount 1 .", "sh:mincount is not a SHACL term; did you mean sh:minCount?"),
        (
            ":S <https://www.w3.org/ns/shacl#class> :C .",
            "did you mean <http://www.w3.org/ns/shacl#class>?",
        ),
        (":S sh:node :Typo .", ":Typo is used as a shape but is not described"),
        (":S a owl:Class, sh:NodeShape .", "does not target its instances"),
        (":S sh:target [] .", "an extension of SHACL that is ignored"),
        (":O owl:imports :Other .", "owl:imports <http://example.org/Other> was not followed"),
    ] {
        let shapes = compile(shapes).unwrap();
        assert!(
            matches!(shapes.warnings(), [only] if only.to_string().contains(warning)),
            "{:?}",
            shapes.warnings()
        );
    }
    assert_eq!(
        compile(":O owl:imports :Other, sh: . :Other a owl:Ontology .").unwrap().warnings(),
        []
    );
}

#[test]
fn a_check_that_cannot_run_is_refused() {
    for shapes in [":G sh:entailment :RDFS .", ":S sh:expression [] .", ":S sh:js [] ."] {
        assert!(compile(shapes).unwrap_err().to_string().ends_with("cannot run"), "{shapes}");
    }
}

#[test]
fn a_strict_compiler_takes_only_core() {
    let strict = Compiler::new(&Limits::peer()).strict().prefixes(&prefixes());
    for (shapes, cause) in [
        (
            ":S sh:sparql [ sh:select 'SELECT $this {}' ] .",
            ":S uses sh:sparql, which is not SHACL Core",
        ),
        (":C sh:parameter [ sh:path :p ] .", ":C uses sh:parameter, which is not SHACL Core"),
        (":S sh:target [] .", ":S uses sh:target, which is not SHACL Core"),
        (":S sh:nodeType sh:IRI .", "sh:nodeType is not a SHACL term"),
        (":S a sh:Nodeshape .", "sh:Nodeshape is not a SHACL term; did you mean sh:NodeShape?"),
    ] {
        assert_eq!(strict.compile(&graph(shapes)).unwrap_err().to_string(), cause);
    }
    let annotated = ":S sh:declare [ sh:prefix 'a' ; sh:namespace 'urn:a'^^xsd:anyURI ] ; sh:order 1 ; sh:class :C .";
    assert!(strict.compile(&graph(annotated)).is_ok());
}
