//! Shapes from files: their faults, imports and warnings.

use symbolon_rdf::Limits;
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_shacl::{Compiler, SourceFiles};

use crate::support::{file, lines, validate, warnings};

#[test]
fn every_fault_has_its_file_and_line() {
    let first = "
        :A sh:property [
            sh:path :p ;
            sh:minCount 'one'

          ] , [ sh:path :q ; sh:class 1 ;
            sh:pattern '(' ] .";
    let second = "\n:B sh:not :B .\n:A sh:js [] .";
    let files = SourceFiles::from_iter([file("a.ttl", first), file("b.ttl", second)]);
    let faults = Compiler::new(&Limits::local()).compile_files(&files).unwrap_err();
    let places = faults.iter().map(|fault| (fault.file.as_deref().unwrap(), fault.line.unwrap()));
    let expected = [("a.ttl", 4), ("a.ttl", 6), ("a.ttl", 7), ("b.ttl", 2), ("b.ttl", 3)];
    assert_eq!(Vec::from_iter(places), expected, "{faults}");
}

#[test]
fn each_import_is_loaded_once() {
    let mut files = SourceFiles::from_iter([file("a", "[] owl:imports :b, :alias, :absent .")]);
    let imported = "[] owl:imports :b ; sh:targetNode 1 ; sh:nodeKind sh:IRI .";
    let location = NamedNode::new("file:///b").unwrap();
    let followed = files.follow_imports(|iri| {
        let is_known = !iri.as_str().ends_with("absent");
        Ok::<_, ()>(is_known.then(|| file("b", imported).located_at(location.clone())))
    });
    followed.unwrap();
    let shapes = Compiler::new(&Limits::local()).compile_files(&files).unwrap();
    let report = shapes.validate(&Default::default(), &Limits::local()).unwrap();
    assert_eq!(report.results().len(), 1);
    assert!(matches!(report.warnings(), [only] if only.to_string().contains("absent")));
}

#[cfg(feature = "sparql")]
#[test]
fn a_query_falls_back_on_the_prefixes_of_its_own_file() {
    let with = |namespace: &str| {
        let query =
            "[] sh:targetNode :x ; sh:sparql [ sh:select 'SELECT $this { $this my:p 1 }' ] .";
        file(namespace, &format!("@prefix my: <urn:{namespace}:> . {query}"))
    };
    let options = crate::support::options(|options| options.lenient = true);
    let compiler = Compiler::new(&Limits::local()).options(options);
    let shapes = compiler.compile_files(&[with("a"), with("b")].into_iter().collect()).unwrap();
    let report = shapes.validate(&crate::support::graph(":x <urn:a:p> 1 ."), &Limits::local());
    assert_eq!(report.unwrap().results().len(), 1);
}

#[test]
fn no_warning_is_cut_off_in_silence() {
    let shapes = lines(0..25, |n, _| format!(":S{n} sh:rule [] ; sh:typo{n} 1 ."))
        + ":Last a owl:Class, sh:NodeShape .";
    let report = validate(&shapes, "");
    for warning in ["and 5 more, each of which has sh:rule", ":Last is an owl:Class", "sh:typo24"] {
        assert!(warnings(&report).contains(warning), "{}", warnings(&report));
    }
    assert_eq!(report.checks_not_run(), 51);
}

#[test]
fn a_term_of_shacl_1_2_is_no_typo() {
    assert_eq!(
        warnings(&validate(":S sh:targetNode 1 ; sh:minListLength 2 .", "")),
        "sh:minListLength is a term of SHACL 1.2, which this validator does not check"
    );
}
