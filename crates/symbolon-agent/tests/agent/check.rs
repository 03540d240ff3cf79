//! The structural rules, each broken once.

use symbolon_rdf::vocab::sh;

use crate::support::Fixture;

/// The messages of the errors, and those of the warnings.
fn findings(fixture: &Fixture) -> (Vec<String>, Vec<String>) {
    let report = fixture.model().check().unwrap();
    let with = |severity| {
        let results = report.results().iter().filter(|result| result.severity() == severity);
        results.map(|result| result.message().to_string()).collect()
    };
    (with(sh::VIOLATION), with(sh::WARNING))
}

#[test]
fn a_complete_model_has_no_findings() {
    assert_eq!(findings(&Fixture::new()), (vec![], vec![]));
    let plain = Fixture::new().edit("eska:capabilityField \"cap\"", "symbolon:jsonContext '{}'");
    assert_eq!(findings(&plain), (vec![], vec![]));
}

#[test]
fn each_required_property_is_missed() {
    let properties = "subject inputType outputType producesRelation usesSemanticModel \
        usesExecutableArtifact requiresCondition realizesCapability hasAccessBinding httpMethod \
        path mediaType requestField resultField relationField capabilityField targetsCapability \
        usesDiscoveryArtifact exposesCapability deploysService inEnvironment hasDeploymentBinding baseURL";
    for property in properties.split(' ').map(|name| format!("eska:{name}")) {
        let (errors, _) = findings(&Fixture::new().edit(&format!("{property} "), ":gone "));
        assert!(errors.iter().any(|error| error.contains(&property)), "{property}: {errors:?}");
    }
}

#[test]
fn each_other_rule_is_an_error() {
    let added = [
        (":Op eska:realizesCapability :Second .", "exactly one eska:realizesCapability"),
        (":Op eska:inputType :In .", "belongs on the capability"),
        (":Op eska:requiresCondition :Condition .", "belongs on the capability"),
        (":Service eska:exposesCapability :Second .", "exactly the capabilities"),
        (":Service eska:baseURL 'http://a.test'^^xsd:anyURI .", "never on a service"),
        (":Cap eska:usesSemanticModel :Untyped .", "eska:SemanticModel"),
        (":Http eska:path '/second' .", "one string as its eska:path"),
        (":At symbolon:secretHeader 'X-Key' .", "symbolon:secretVariable"),
    ];
    let edited = [
        ("^^xsd:anyURI", "", "xsd:anyURI"),
        ("dcterms:identifier \"blue\"", "", "eska:DeploymentEnvironment with a dcterms:identifier"),
        ("dcterms:identifier \"built-in\"", "", "eska:DiscoveryArtifact with a dcterms:identifier"),
        ("dcterms:identifier \"iri-list\" ;", "", "its key"),
        (
            "eska:supportsRelation :rel",
            "eska:supportsRelation :other",
            "None of the agent's adapters",
        ),
    ];
    let added = added.map(|(more, rule)| (Fixture::new().with(more), rule));
    let edited = edited.map(|(old, new, rule)| (Fixture::new().edit(old, new), rule));
    for (fixture, rule) in added.into_iter().chain(edited) {
        let (errors, _) = findings(&fixture);
        assert!(errors.iter().any(|error| error.contains(rule)), "{rule}: {errors:?}");
    }
}

#[test]
fn an_incomplete_model_gets_warnings() {
    for (old, new, warning) in [
        (
            ":Service a eska:KnowledgeService ; eska:exposesCapability :Cap ;",
            ":Service",
            "No service",
        ),
        ("eska:usesInvocationAdapter :Adapter", "", "no adapter"),
        ("eska:deploysService :Service", "eska:deploysService :Another", "no deployment"),
    ] {
        let (errors, warnings) = findings(&Fixture::new().edit(old, new));
        assert!(
            errors.is_empty() && warnings.len() == 1 && warnings[0].contains(warning),
            "{errors:?} {warnings:?}"
        );
    }
}
