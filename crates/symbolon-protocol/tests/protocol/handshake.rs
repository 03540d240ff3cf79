//! Offers, responses and the way back to words.

use serde_json::json;
use symbolon_protocol::{
    Digest, Handshake, Negotiation, NegotiationError, Offer, Response, Settled, Syntax,
};

use crate::support::{LIMITS, assert_fails, graph};

fn hash() -> Digest {
    Digest::of_bytes("a protocol")
}

fn offer() -> Offer {
    Offer::new(hash(), "https://a.example/protocol").unwrap()
}

#[test]
fn both_forms_round_trip() {
    let handshakes: [Handshake; 4] = [
        offer().into(),
        offer().with_required(true).with_name("Accès \"x\"\n").into(),
        Response::accept(hash()).into(),
        Response::decline(hash()).with_reason("").into(),
    ];
    for sent in handshakes {
        assert_eq!(serde_json::from_value::<Handshake>(json!(sent)).unwrap(), sent);
        let turtle = sent.to_turtle();
        assert_eq!(Handshake::from_rdf(turtle.as_bytes(), Syntax::Turtle, &LIMITS).unwrap(), sent);
    }
}

#[test]
fn json_has_one_reading() {
    let text = serde_json::to_string(&offer().with_required(true)).unwrap();
    let twice = text.replace('}', r#","required":false}"#);
    assert_fails(serde_json::from_str::<Offer>(&twice), "duplicate field `required`");
    let array = json!(["upgrade-response", hash(), false, "why"]);
    assert!(serde_json::from_value::<Response>(array).is_err());
    assert_fails(serde_json::from_str::<Response>(&text), "accept");
    for source in ["urn:example:p", "p.ttl", "https://", "https:///p", "file:///etc/passwd"] {
        assert_fails(Offer::new(hash(), source), "not an HTTP(S) URL");
    }
}

#[test]
fn rdf_flags_are_booleans_with_no_default() {
    let read = |rest: &str| {
        let body = format!("[] a next:UpgradeResponse ; a2a:protocolHash '{}' ; {rest} .", hash());
        Handshake::from_graph(&graph(&body))
    };
    assert_eq!(read("a2a:accept false").unwrap(), Response::decline(hash()).into());
    assert_fails(read(""), "a2a:accept is missing");
    assert_fails(read("a2a:accept 'false'"), "must be true or false");
    assert_fails(read("a2a:accept true, false"), "more than one");
    assert_fails(read("a2a:accept true ; a a2a:UpgradeOffer"), "must hold one");
}

#[test]
fn only_a_declined_optional_offer_leads_to_words() {
    let settle = |required, response: Option<Response>| match Negotiation::from(
        offer().with_required(required),
    ) {
        Negotiation::Required(waiting) => waiting.settle(response.as_ref()).map(Settled::Agreed),
        Negotiation::Optional(waiting) => waiting.settle(response.as_ref()),
    };
    let declined = Response::decline(hash());
    assert!(matches!(settle(false, Some(declined.clone())), Ok(Settled::Words(_))));
    assert!(matches!(settle(true, Some(declined)), Err(NegotiationError::DowngradeRefused { .. })));
    for required in [true, false] {
        assert!(matches!(settle(required, Some(Response::accept(hash()))), Ok(Settled::Agreed(_))));
        assert!(matches!(settle(required, None), Err(NegotiationError::Unanswered)));
        let other = Response::decline(Digest::of_bytes("another"));
        assert!(matches!(settle(required, Some(other)), Err(NegotiationError::Unrelated { .. })));
    }
}
