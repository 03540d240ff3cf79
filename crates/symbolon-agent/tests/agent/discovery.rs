//! Exactly one contract, or the reason why not.

use symbolon_agent::{Access, Choice, Model, ModelError};
use symbolon_rdf::Limits;

use crate::support::{Fixture, fails_with, graph, iri, turtle};

const SECOND_SERVICE: &str = "
    :Other a eska:KnowledgeService ; eska:exposesCapability :Cap ; eska:hasOperation :OtherOp .
    :OtherOp a eska:ServiceOperation ; eska:realizesCapability :Cap ; eska:hasAccessBinding :Http .";

#[test]
fn a_contract_joins_agent_adapter_and_operation() {
    let contract = Fixture::new().edit(":Agent", ":Renamed").contract().unwrap();
    assert_eq!(contract.agent.iri, iri("Renamed"));
    assert_eq!((&*contract.adapter.key, &contract.relation), ("iri-list", &iri("rel")));
    assert_eq!(contract.operation.service, iri("Service"));
    assert_eq!(contract.operation.access.http().unwrap().result_field.as_deref(), Some("a"));
}

#[test]
fn each_missing_link_is_named() {
    let no_adapter = "an adapter for input owl:Class, output <urn:t:Out>, relation <urn:t:rel>";
    for (old, new, link) in [
        (":Cap a eska:SemanticCapability", ":Cap a :Thing", "not an eska:SemanticCapability"),
        ("eska:outputType :Out ;", "", "it has no eska:outputType"),
        ("eska:targetsCapability :Cap ;", "", "no eska:KnowledgeAgent has eska:targetsCapability"),
        (
            "a eska:KnowledgeAgent",
            "a :Robot",
            "<urn:t:Agent> is not stated to be an eska:KnowledgeAgent",
        ),
        ("eska:supportsRelation :rel", "eska:supportsRelation :other", no_adapter),
        ("eska:supportsInputType owl:Class", "eska:supportsInputType :Other", no_adapter),
        ("a eska:SemanticInvocationAdapter", "a :Plug", "an eska:SemanticInvocationAdapter"),
        ("dcterms:identifier \"iri-list\" ;", "", "<urn:t:Adapter> has no dcterms:identifier"),
        (
            "eska:exposesCapability :Cap ;",
            "",
            "no eska:KnowledgeService has eska:exposesCapability",
        ),
        ("eska:realizesCapability :Cap ;", "", "an operation with eska:realizesCapability"),
        ("eska:hasAccessBinding :Http", "", "has an eska:hasAccessBinding"),
        ("eska:path \"/ask\" ;", "", "<urn:t:Http> has no eska:path"),
        ("eska:capabilityField \"cap\"", "", "<urn:t:Http> has no eska:capabilityField"),
    ] {
        let error = fails_with(Fixture::new().edit(old, new).contract(), link);
        assert!(matches!(error, ModelError::Missing(_)), "{error:?}");
    }
}

#[test]
fn several_contracts_are_listed_and_a_choice_picks_one() {
    let fixture = Fixture::new().with(SECOND_SERVICE);
    let error = fails_with(fixture.contract(), "2 contracts fit <urn:t:Cap>").to_string();
    assert!(error.contains("service <urn:t:Other>") && error.contains("service <urn:t:Service>"));

    let discovery = fixture.model().discover().unwrap();
    let with = |name| {
        discovery.contract(iri("Cap").as_ref(), Choice::default().service(iri(name).as_ref()))
    };
    assert_eq!(with("Other").unwrap().operation.iri, iri("OtherOp"));
    fails_with(with("Absent"), "<urn:t:Absent> has no eska:exposesCapability");
    assert_eq!(discovery.contracts().unwrap().len(), 2);
}

#[test]
fn a_second_agent_must_be_told_apart() {
    let twin = ":Twin a eska:KnowledgeAgent ; eska:targetsCapability :Cap ; eska:usesInvocationAdapter :Adapter .";
    let fixture = Fixture::new().with(twin);
    fails_with(fixture.contract(), "agent <urn:t:Twin>");
    let (discovery, twin) = (fixture.model().discover().unwrap(), iri("Twin"));
    fails_with(discovery.agent(None), "several agents");
    assert_eq!(discovery.agent(Some(twin.as_ref())).unwrap().capabilities, [iri("Cap")]);
    let contract = discovery.contract(iri("Cap").as_ref(), Choice::default().agent(twin.as_ref()));
    assert_eq!(contract.unwrap().agent.iri, twin);
}

#[test]
fn a_second_or_empty_field_value_is_refused() {
    let twice = Fixture::new().with(":Http eska:path \"/other\" .").contract();
    assert!(matches!(fails_with(twice, "more than one eska:path"), ModelError::Ambiguous { .. }));
    fails_with(Fixture::new().edit("\"q\"", "\"\"").contract(), "not empty");
}

#[test]
fn the_adapter_picks_among_a_capabilitys_types_and_relations() {
    let more = ":Cap eska:producesRelation :another ; eska:inputType :Another .";
    let contract = Fixture::new().with(more).contract().unwrap();
    assert_eq!(contract.relation, iri("rel"));
    assert!(contract.operation.capability.input_type.as_str().ends_with("owl#Class"));
}

#[test]
fn a_binding_may_be_a_blank_node_or_a_pod() {
    let fixture = Fixture::new()
        .edit("hasAccessBinding :Http", "hasAccessBinding [ a symbolon:SolidAccessBinding ]");
    assert_eq!(fixture.contract().unwrap().operation.access, Access::Solid);
    assert!(
        Fixture::new()
            .edit(":Http", "_:http")
            .contract()
            .unwrap()
            .operation
            .access
            .http()
            .is_some()
    );
}

#[test]
fn protocols_come_preferred_first() {
    let both = ":Cap dcterms:conformsTo :v1 , :v2 , :v3 ; symbolon:readOnly true ; symbolon:preferredProtocol :v2 .";
    let capability = Fixture::new().with(both).contract().unwrap().operation.capability;
    assert_eq!(capability.protocols, ["v2", "v1", "v3"].map(iri));
    assert!(capability.read_only);
    fails_with(
        Fixture::new().with(":Cap symbolon:preferredProtocol :v9 .").contract(),
        "conformsTo",
    );
    fails_with(
        Fixture::new().with(":Cap symbolon:readOnly \"false\" .").contract(),
        "true or false",
    );
}

#[test]
fn operations_are_listed_without_an_agent() {
    let fixture = Fixture::new().edit("a eska:KnowledgeAgent", "a :Nobody").with(SECOND_SERVICE);
    let operations = fixture.model().operations().unwrap();
    assert_eq!(
        operations.into_iter().map(|found| found.iri).collect::<Vec<_>>(),
        ["OtherOp", "Op"].map(iri)
    );
}

#[test]
fn ones_own_query_chooses_the_rows_and_may_give_values() {
    let model = Fixture::new().with(SECOND_SERVICE).model();
    let query = turtle(
        r#"SELECT * {
            VALUES (?agent ?adapter ?service ?path) { (:Agent :Adapter :Other "/own") }
            ?service eska:hasOperation ?operation .
            ?operation eska:realizesCapability ?capability ; eska:hasAccessBinding ?binding }"#,
    );
    let discovery = model.discover_with(&query).unwrap();
    let contract = discovery.contract(iri("Cap").as_ref(), Choice::default()).unwrap();
    assert_eq!(contract.operation.service, iri("Other"));
    assert_eq!(contract.operation.access.http().unwrap().path, "/own");

    fails_with(model.discover_with("ASK {}"), "SELECT");
    fails_with(model.discover_with("SELECT ?agent {}"), "?capability");
    fails_with(
        model.discover_with("SELECT * { SERVICE <urn:t:elsewhere> { ?s ?p ?o } }"),
        "SERVICE",
    );
}

/// Capabilities that share one agent and one service, and either one adapter or one each.
fn large(count: usize, own_adapters: bool) -> Model {
    let mut text = ":Agent a eska:KnowledgeAgent . :Service a eska:KnowledgeService .".to_owned();
    for i in 0..count {
        let a = if own_adapters { i } else { 0 };
        text += &format!(
            ":Agent eska:targetsCapability :c{i} ; eska:usesInvocationAdapter :a{a} .
             :a{a} a eska:SemanticInvocationAdapter ; dcterms:identifier 'iri-list' ;
                eska:supportsInputType owl:Class ; eska:supportsOutputType owl:Class ; eska:supportsRelation :r{a} .
             :c{i} a eska:SemanticCapability ;
                eska:inputType owl:Class ; eska:outputType owl:Class ; eska:producesRelation :r{a} .
             :Service eska:exposesCapability :c{i} ; eska:hasOperation :o{i} .
             :o{i} a eska:ServiceOperation ; eska:realizesCapability :c{i} ; eska:hasAccessBinding :b{i} .
             :b{i} a symbolon:SolidAccessBinding .\n"
        );
    }
    Model::new(graph(&text))
}

#[test]
fn discovery_and_checking_take_steps_in_proportion_to_the_model() {
    let mut limits = Limits::local();
    (limits.steps, limits.steps_per_triple) = (0, 100);
    for own_adapters in [false, true] {
        let model = large(500, own_adapters).with_limits(limits);
        assert_eq!(model.discover().unwrap().contracts().unwrap().len(), 500);
        model.check().unwrap();
        let every_pair = turtle(
            "SELECT * { ?agent eska:targetsCapability ?capability , ?adapter .
                        ?service eska:hasOperation ?operation , ?binding }",
        );
        let error = fails_with(model.discover_with(&every_pair), "the discovery query took more");
        assert!(matches!(error, ModelError::DiscoverySteps(_)));
    }
}
