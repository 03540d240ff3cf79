//! Outputs recorded from @jeswr/solid-a2a 0.2.0. A case marked `doubtful` must be refused.

use serde_json::{Value, from_value, json, to_value};
use symbolon_protocol::{
    Action, Digest, Graph, Handshake, Intent, Offer, PinnedProtocol, ProtocolBuilder, Response,
    Syntax, iri, may_downgrade, request_shape, response_shape,
};
use symbolon_rdf::{GraphBuilder, Reader, canonicalize};
use symbolon_shacl::Shapes;

use crate::support::{LIMITS, each, shared, shared_json, text};

fn read(body: &str, syntax: Syntax) -> Graph {
    Reader::message(&LIMITS).graph(body.as_bytes(), syntax).unwrap()
}

fn canonical(graph: &Graph) -> String {
    canonicalize(graph, &LIMITS).unwrap()
}

fn action(name: &Value) -> Action {
    text(name).parse().unwrap()
}

#[test]
#[ignore = "reads ../shared"]
fn intents() {
    let recorded = shared_json("solid-a2a/intents.json");
    for case in each(&recorded["cases"]) {
        let name = &case["name"];
        let intent: Intent = from_value(case["intent"].clone()).unwrap();
        let back: Intent = from_value(case["readBack"].clone()).unwrap();
        for graph in [
            intent.to_graph(),
            read(&intent.to_turtle(), Syntax::Turtle),
            read(&intent.to_json_ld().to_string(), Syntax::JsonLd),
        ] {
            assert_eq!(canonical(&graph), text(&case["canonicalNQuads"]), "{name}");
        }
        let theirs = Intent::from_rdf(text(&case["turtle"]).as_bytes(), Syntax::Turtle, &LIMITS);
        assert_eq!(theirs.unwrap(), back, "{name}");

        // The reference leaves IRIs unescaped in JSON-LD, and modes in the order given.
        let ours = to_value(&intent).unwrap();
        if ["id", "target", "modes"].iter().all(|field| ours[field] == case["intent"][field]) {
            assert_eq!(intent.to_json_ld(), case["jsonld"], "{name}");
        }
    }
    for case in each(&recorded["writerRejects"]) {
        assert!(from_value::<Intent>(case["intent"].clone()).is_err(), "{case}");
    }
}

#[test]
#[ignore = "reads ../shared"]
fn shapes() {
    let recorded = shared_json("solid-a2a/shapes.json");
    let hash = |graph: &Graph| Digest::of_graph(graph, &LIMITS).unwrap().to_string();
    assert_eq!(hash(&Graph::default()), recorded["emptyGraphHash"]);
    for case in each(&recorded["shapes"]) {
        let shape = match case["responseClass"].as_str() {
            Some(class) => response_shape(iri(class).unwrap().as_ref(), None),
            None => request_shape([action(&case["action"])], None),
        };
        assert_eq!(canonical(&shape), shared(&format!("solid-a2a/{}", text(&case["file"]))));
        assert_eq!(hash(&shape), case["hash"]);
    }
}

fn build(input: &Value) -> PinnedProtocol {
    let id = |shape: &Value| shape["shapeId"].as_str().map(|id| iri(id).unwrap());
    let mut requests = GraphBuilder::new();
    for shape in each(&input["requestShapes"]) {
        requests.merge(&request_shape([action(&shape["action"])], id(shape)));
    }
    let meta = &input["meta"];
    let mut builder = ProtocolBuilder::new(iri(text(&meta["id"])).unwrap(), requests.build());
    if let Some(shape) = input.get("responseShape") {
        let class = iri(text(&shape["class"])).unwrap();
        builder = builder.response_shapes(response_shape(class.as_ref(), id(shape)));
    }
    for (key, value) in meta.as_object().unwrap() {
        builder = match key.as_str() {
            "name" => builder.name(text(value)),
            "description" => builder.description(text(value)),
            "version" => builder.version(text(value)),
            _ => builder,
        };
    }
    builder.build().unwrap()
}

#[test]
#[ignore = "reads ../shared"]
fn protocols() {
    for case in each(&shared_json("solid-a2a/protocols.json")["cases"]) {
        let (protocol, name) = (build(&case["input"]), &case["name"]);
        assert_eq!(protocol.hash().to_string(), case["hash"], "{name}");
        for (body, syntax) in [
            (text(&case["turtle"]).to_owned(), Syntax::Turtle),
            (protocol.to_turtle(), Syntax::Turtle),
            (protocol.to_json_ld(), Syntax::JsonLd),
        ] {
            PinnedProtocol::verify(body.as_bytes(), syntax, protocol.hash(), &LIMITS).unwrap();
        }
        // Where the id needs escaping, the reference's view has a broken id and no shapes.
        if protocol.id().unwrap().as_str() == case["input"]["meta"]["id"] {
            assert_eq!(protocol.discovery_view(), case["discoveryJsonLd"], "{name}");
        }
    }
}

#[test]
#[ignore = "reads ../shared"]
fn reports() {
    for case in each(&shared_json("solid-a2a/reports.json")["cases"]) {
        let name = &case["name"];
        let shapes = match case["shapeTurtle"].as_str() {
            Some(turtle) => read(turtle, Syntax::Turtle),
            None => request_shape([action(&case["shape"])], None),
        };
        let data = match case["turtle"].as_str() {
            Some(turtle) => read(turtle, Syntax::Turtle),
            None => from_value::<Intent>(case["intent"].clone()).unwrap().to_graph(),
        };
        let report = Shapes::compile(&shapes, &LIMITS).unwrap().validate(&data, &LIMITS).unwrap();
        assert_eq!(outline(&to_value(&report).unwrap()), outline(&case["report"]), "{name}");

        let protocol = ProtocolBuilder::new(iri("urn:example:p").unwrap(), shapes).build().unwrap();
        let admitted = protocol.admit_graph(data, &LIMITS).is_ok();
        assert_eq!(admitted, report.conforms() && case["doubtful"] != true, "{name}");
    }
}

/// A report without its wording or its blank nodes.
fn outline(report: &Value) -> (Value, Vec<String>) {
    let fields = ["sourceConstraintComponent", "focusNode", "path", "severity"];
    let results = report["results"].as_array().unwrap().iter();
    let mut results: Vec<_> = results.map(|r| json!(fields.map(|f| &r[f])).to_string()).collect();
    results.sort();
    (report["conforms"].clone(), results)
}

fn encode(args: &Value) -> Handshake {
    let hash = text(&args["protocolHash"]).parse().unwrap();
    let Some(source) = args["protocolSource"].as_str() else {
        let answer = if args["accept"] == true { Response::accept } else { Response::decline };
        return args["reason"]
            .as_str()
            .into_iter()
            .fold(answer(hash), Response::with_reason)
            .into();
    };
    let offer = Offer::new(hash, source).unwrap().with_required(args["required"] == true);
    args["protocolName"].as_str().into_iter().fold(offer, Offer::with_name).into()
}

fn expected_decoding(case: &Value) -> Option<Value> {
    (case["verdict"] == "accept" && case["doubtful"] != true).then(|| case["decoded"].clone())
}

#[test]
#[ignore = "reads ../shared"]
fn handshakes() {
    let recorded = shared_json("solid-a2a/handshake.json");
    for case in each(&recorded["encode"]) {
        let handshake = encode(&case["args"]);
        assert_eq!(to_value(&handshake).unwrap(), case["readBack"]);
        assert_eq!(Handshake::from_json(&case["json"]).unwrap(), handshake);
        assert_eq!(
            canonical(&read(&handshake.to_turtle(), Syntax::Turtle)),
            case["canonicalNQuads"]
        );
        let theirs = Handshake::from_rdf(text(&case["turtle"]).as_bytes(), Syntax::Turtle, &LIMITS);
        assert_eq!(theirs.unwrap(), handshake);
    }
    for case in each(&recorded["decodeJson"]) {
        let input = case["input"].clone();
        let decoded = match text(&case["as"]) {
            "offer" => from_value::<Offer>(input).and_then(to_value),
            _ => from_value::<Response>(input).and_then(to_value),
        };
        assert_eq!(decoded.ok(), expected_decoding(case), "{}", case["name"]);
    }
    for case in each(&recorded["decodeRdf"]) {
        let syntax = Syntax::from_media_type(text(&case["mediaType"])).unwrap();
        let decoded = Handshake::from_rdf(text(&case["body"]).as_bytes(), syntax, &LIMITS);
        assert_eq!(decoded.ok().map(|h| json!(h)), expected_decoding(case), "{}", case["name"]);
    }
    for case in each(&recorded["downgrade"]) {
        let offered = Digest::of_bytes("offered");
        let answered = if case["sameHash"] == true { offered } else { Digest::of_bytes("other") };
        let offer = Offer::new(offered, "https://a.example/p").unwrap();
        let answer = if case["accept"] == true { Response::accept } else { Response::decline };
        let verdict =
            may_downgrade(&offer.with_required(case["required"] == true), &answer(answered));
        assert_eq!(verdict, case["mayDowngrade"]);
    }
}
