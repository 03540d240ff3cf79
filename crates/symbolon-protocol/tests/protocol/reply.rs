//! Replies and their gate.

use symbolon_protocol::{
    Action, ActionStatus, Admitted, Digest, Envelope, PinnedProtocol, ProtocolBuilder, Syntax, iri,
};

use crate::support::{LIMITS, admit, assert_fails, order_protocol, protocol, turtle};

fn searches() -> ProtocolBuilder {
    ProtocolBuilder::for_actions(iri("urn:example:p").unwrap(), [Action::Query, Action::Subscribe])
}

fn request(protocol: &PinnedProtocol, action: &str) -> Admitted {
    admit(protocol, &format!(":i a a2a:Intent ; a2a:action [ a {action} ] .")).unwrap()
}

#[test]
fn an_envelope_carries_status_values_and_a_digest() {
    let protocol = searches().build().unwrap();
    let query = request(&protocol, "a2a:QueryAction");
    let (value, digest) = (iri("https://a.example/hit").unwrap(), Digest::of_bytes("body"));
    let envelope = Envelope::answering(&query).with_status(ActionStatus::Active);
    let sent = envelope.with_values([value.clone()]).with_attachment(digest).to_turtle();

    let reply = protocol.admit_reply(sent.as_bytes(), Syntax::Turtle, &LIMITS).unwrap();
    assert_eq!(reply.status(), Some(ActionStatus::Active));
    assert_eq!((reply.values(), reply.attachment()), (&[value][..], Some(&digest)));
    assert!(reply.answers(&query));
    assert!(!reply.answers(&request(&protocol, "a2a:SubscribeAction")));
}

#[test]
fn the_built_in_shape_wants_an_envelope() {
    let protocol = searches().build().unwrap();
    let done = "schema:actionStatus schema:CompletedActionStatus";
    let reply = |body: &str| protocol.admit_reply(&turtle(body), Syntax::Turtle, &LIMITS);
    let digest = Digest::of_bytes("body");
    let as_text = reply(&format!("[] a a2a:QueryAction ; {done} ; schema:result '{digest}' ."));
    assert_eq!(as_text.unwrap().attachment(), Some(&digest));
    for (body, cause) in [
        (String::new(), "select nothing"),
        (format!("[] a schema:DeleteAction ; {done} ."), "select nothing"),
        ("[] a a2a:QueryAction .".into(), "schema:actionStatus"),
        ("[] a a2a:QueryAction ; schema:actionStatus :Maybe .".into(), "schema:actionStatus"),
        (format!("[] a a2a:QueryAction ; {done} ; schema:result 'text' ."), "schema:result"),
        (format!("[] a a2a:QueryAction ; {done} . :a :b :c ."), "cannot be reached"),
    ] {
        assert_fails(reply(&body), cause);
    }
}

#[test]
fn an_envelope_takes_the_class_that_response_shapes_target() {
    let protocol = searches().response_class(&iri("urn:example:Receipt").unwrap()).build().unwrap();
    let query = request(&protocol, "a2a:QueryAction");
    let reply = protocol.admit_reply_graph(Envelope::answering(&query).to_graph(), &LIMITS);
    assert!(reply.unwrap().answers(&query));
}

#[test]
fn response_shapes_replace_the_built_in_one() {
    let plain = order_protocol("a sh:NodeShape");
    let priced = protocol(
        ":Request sh:targetClass :Order . :protocol a2a:responseShape :Reply .
         :Reply sh:targetClass :Order ; sh:property [ sh:path :invoice ; sh:minCount 1 ] .",
    );
    let envelope = Envelope::answering(&admit(&plain, ":o a :Order .").unwrap());
    plain.admit_reply_graph(envelope.to_graph(), &LIMITS).unwrap();
    assert_fails(priced.admit_reply_graph(envelope.to_graph(), &LIMITS), "invoice");

    let invoice = iri("https://shop.example/ns#invoice").unwrap();
    let envelope = envelope.with_property(invoice, iri("urn:example:7").unwrap());
    priced.admit_reply_graph(envelope.to_graph(), &LIMITS).unwrap();
}
