//! A hand-written protocol in front of an ordinary JSON service.

use std::sync::{Arc, Mutex};

use http::StatusCode;
use serde_json::{Value, json};

use crate::invoke::mock::Mock;
use crate::support::{Run, Sandbox};

const PREFIXES: &str = "
    PREFIX : <urn:shop:>
    PREFIX a2a: <https://w3id.org/jeswr/a2a#>
    PREFIX dcterms: <http://purl.org/dc/terms/>
    PREFIX eska: <https://w3id.org/eska#>
    PREFIX rdfs: <http://www.w3.org/2000/01/rdf-schema#>
    PREFIX sh: <http://www.w3.org/ns/shacl#>
    PREFIX symbolon: <urn:symbolon:vocab:>
    PREFIX xsd: <http://www.w3.org/2001/XMLSchema#>";

const MODEL: &str = r#"
    :Agent a eska:KnowledgeAgent ; eska:targetsCapability :Ordering ; eska:usesInvocationAdapter :Json .
    :Json a eska:SemanticInvocationAdapter ; dcterms:identifier "json" ;
        eska:supportsInputType :Order ; eska:supportsOutputType :Receipt ; eska:supportsRelation :number .
    :Ordering a eska:SemanticCapability ; dcterms:conformsTo :Protocol ;
        eska:inputType :Order ; eska:outputType :Receipt ; eska:producesRelation :number .
    :Shop a eska:KnowledgeService ; eska:exposesCapability :Ordering ; eska:hasOperation :Place .
    :Place a eska:ServiceOperation ; eska:realizesCapability :Ordering ; eska:hasAccessBinding :Http .
    :Http a eska:HTTPAccessBinding ; eska:httpMethod "PUT" ; eska:path "/order" ;
        eska:mediaType "application/json" ; symbolon:jsonContext """{
            "number": "urn:shop:number", "lines": "urn:shop:lines", "tags": "urn:shop:tags",
            "price": "urn:shop:price", "due": "urn:shop:due", "maker": "urn:shop:maker" }""" .
    :Local a eska:DeploymentEnvironment ; dcterms:identifier "local" .
    :Running a eska:ServiceDeployment ; eska:deploysService :Shop ; eska:inEnvironment :Local ;
        eska:hasDeploymentBinding [ a eska:HTTPDeploymentBinding ; eska:baseURL "URL"^^xsd:anyURI ] ."#;

const PROTOCOL: &str = "
    :Protocol a a2a:ProtocolDocument ; a2a:requestShape :Request ; a2a:responseShape :Response .
    :Request sh:targetClass :Order ; sh:property :Lines , [ sh:path :tags ; sh:datatype xsd:string ] .
    :Response sh:targetClass :Receipt ; sh:property :Lines , :Number .
    :Number sh:path :number ; sh:datatype xsd:string ; sh:minCount 1 ; sh:maxCount 1 .
    :Lines sh:path :lines ; sh:class :Line ; sh:node [ sh:property
        [ sh:path :price ; sh:datatype xsd:decimal ; sh:maxCount 1 ] ,
        [ sh:path :due ; sh:datatype xsd:date ; sh:maxCount 1 ] ,
        [ sh:path :maker ; sh:nodeKind sh:IRI ; sh:class :Maker ; sh:maxCount 1 ] ] .";

const CONFIG: &str = r#"
    environment = "local"
    model = { architecture = ["model.ttl"], deployments = ["model.ttl"], protocols = ["order.ttl"] }
    allow = [{ callers = ["local"], capabilities = ["order"] }]"#;

struct Shop {
    sandbox: Sandbox,
    /// The last body that the service received, and its next answer.
    exchange: Arc<Mutex<(Value, StatusCode, Value)>>,
    _service: Mock,
}

impl Shop {
    fn open() -> Self {
        let exchange = Arc::new(Mutex::new((Value::Null, StatusCode::OK, Value::Null)));
        let shared = exchange.clone();
        let service = Mock::start(move |_, body| {
            let (received, status, answer) = &mut *shared.lock().unwrap();
            *received = serde_json::from_slice(body).unwrap();
            (*status, answer.to_string())
        });
        let sandbox = Sandbox::new();
        let model = MODEL.replace("\"URL\"", &format!("{:?}", service.url));
        sandbox.write("shop/model.ttl", [PREFIXES, &model].concat());
        sandbox.write("shop/order.ttl", [PREFIXES, PROTOCOL].concat());
        sandbox.write("shop/agent.toml", CONFIG);
        Self { sandbox, exchange, _service: service }
    }

    fn ask(&self, request: &Value, status: StatusCode, answer: &Value) -> Run {
        *self.exchange.lock().unwrap() = (Value::Null, status, answer.clone());
        self.sandbox.write("args.json", request.to_string());
        let ask = "ask --local shop --skill order --json args.json --format json";
        self.sandbox.run(&ask.split(' ').collect::<Vec<_>>())
    }

    fn received(&self) -> Value {
        self.exchange.lock().unwrap().0.clone()
    }
}

#[test]
fn the_service_gets_the_callers_json_and_the_caller_the_services() {
    let shop = Shop::open();
    let lines = json!([{ "price": 19.9, "due": "2030-01-02", "maker": "urn:maker:1" }]);
    let request = json!({ "tags": ["gift"], "lines": lines });
    let answer = json!({ "number": "A1", "lines": [lines[0], { "price": 5 }] });
    let reply = shop.ask(&request, StatusCode::OK, &answer).exits(0).json();
    assert_eq!((shop.received(), &reply["result"]["json"]), (request, &answer));

    let shuffled = json!({ "lines": [{ "due": "2030-01-02" }], "tags": ["c", "a", "b"] });
    shop.ask(&shuffled, StatusCode::OK, &answer).exits(0);
    assert_eq!(shop.received(), shuffled);

    shop.ask(&json!({ "tags": ["a", "a"] }), StatusCode::OK, &answer).exits(1).on_stdout("/tags/1");
    assert_eq!(shop.received(), Value::Null);
}

#[test]
fn a_reply_of_the_wrong_type_is_withheld() {
    let shop = Shop::open();
    for (answer, cause) in [
        (json!({ "tags": "no number" }), "number"),
        (json!({ "number": 1 }), "number"),
        (json!([{ "number": "A1" }]), "number"),
        (json!({ "number": "A1", "lines": [{ "price": "19.9" }] }), "price"),
        (json!({ "number": "A1", "lines": [{ "due": "soon" }] }), "due"),
        (json!({ "number": "A1", "lines": ["none"] }), "/lines must be an object"),
        (json!({ "number": "A1", "lines": [{ "@type": "urn:shop:Error" }] }), "Line"),
    ] {
        shop.ask(&json!({}), StatusCode::OK, &answer)
            .exits(3)
            .on_stdout("action ran")
            .on_stdout(cause);
    }
}

#[test]
fn the_objects_of_an_array_are_members_of_the_reply() {
    let shop = Shop::open();
    let members = "[ sh:path rdfs:member ; sh:node [ sh:property :Number ] ]";
    shop.sandbox.edit("shop/order.ttl", ":Lines , :Number", members);
    let answer = json!([{ "number": "A1" }]);
    let reply = shop.ask(&json!({}), StatusCode::OK, &answer).exits(0).json();
    assert_eq!(reply["result"]["json"], json!({ "member": answer }));
    shop.ask(&json!({}), StatusCode::OK, &json!([{ "number": "A1" }, {}])).exits(3);
}

#[test]
fn a_4xx_is_the_services_refusal() {
    let body = json!({ "detail": "no such order" });
    let reply = Shop::open().ask(&json!({}), StatusCode::NOT_FOUND, &body).exits(1).json();
    assert_eq!((&reply["error"]["status"], &reply["error"]["details"]), (&json!(404), &body));
}

#[test]
fn shapes_that_only_warn_see_the_data_too() {
    let shop = Shop::open();
    shop.sandbox.write("shop/agent.toml", format!("{CONFIG}\nreplies.warn = ['order']"));
    for (answer, warns) in [(json!({ "number": "A1" }), false), (json!({ "number": 1 }), true)] {
        let run = shop.ask(&json!({}), StatusCode::OK, &answer).exits(0);
        assert_eq!(run.stdout.contains("breaks its contract"), warns, "{}", run.stdout);
    }
}
