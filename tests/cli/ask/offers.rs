//! `ask --protocol` offers the caller's own protocol to a real agent.

use axum::Router;
use axum::routing::get;
use serde_json::Value;

use super::mock::Mock;
use super::{CLASSIFY, PIZZA, ask_local, configure, intent, pizzeria};
use crate::support::{Run, Sandbox};

const ANY_IRI: &str = "sh:nodeKind sh:IRI ; sh:minCount 1 ; sh:maxCount 1 ] ] ]";
const ONLY_HOT: &str =
    "sh:pattern \"Hot$\" ; sh:nodeKind sh:IRI ; sh:minCount 1 ; sh:maxCount 1 ] ] ]";
const TARGET_OPTIONAL: &str = "sh:maxCount 1 ] ] ]";

struct Offering {
    sandbox: Sandbox,
    source: Mock,
}

impl Offering {
    /// The caller's classify protocol has one constraint on the target, and its source another.
    fn new(own: &str, served: &str) -> Self {
        let sandbox = pizzeria();
        for (file, constraint) in [("own.ttl", own), ("served.ttl", served)] {
            sandbox.write(file, sandbox.read("a/protocols/classify.ttl"));
            sandbox.edit(file, ANY_IRI, constraint);
        }
        let document = sandbox.read("served.ttl");
        Self { sandbox, source: Mock::start(|_| Router::new().route("/", get(document))) }
    }

    fn allowed(self) -> Self {
        configure(
            &self.sandbox,
            &format!("[negotiation]\noffer_origins = [{:?}]", self.source.url),
        );
        self
    }

    fn ask(&self, request: &[&str]) -> Run {
        let flags =
            ["--protocol", "own.ttl", "--protocol-source", &self.source.url, "--format", "json"];
        ask_local(&self.sandbox, &[request, &flags].concat())
    }

    fn refusal(&self, request: &[&str]) -> Value {
        self.ask(request).exits(1).json()
    }
}

#[test]
fn a_narrower_protocol_is_accepted_and_holds_the_caller_to_it() {
    let offering = Offering::new(ONLY_HOT, ONLY_HOT).allowed();
    let json = offering.ask(&[CLASSIFY]).exits(0).on_stdout("#SpicyPizza").json();
    assert_eq!(json["protocolHash"], offering.sandbox.run(&["hash", "own.ttl"]).stdout.trim());
    assert_eq!(offering.refusal(&["classify pizza:Margherita"])["error"]["code"], "not-conforming");
}

#[test]
fn an_offer_with_a_wrong_pin_is_declined() {
    let offering = Offering::new(ONLY_HOT, TARGET_OPTIONAL).allowed();
    assert_eq!(offering.refusal(&[CLASSIFY])["error"]["code"], "pin-mismatch");
}

#[test]
fn an_offer_from_a_forbidden_origin_is_not_even_fetched() {
    let offering = Offering::new(ONLY_HOT, ONLY_HOT);
    assert_eq!(offering.refusal(&[CLASSIFY])["error"]["code"], "denied");
    assert_eq!(offering.source.requests(), 0);
}

#[test]
fn a_wider_protocol_admits_nothing_more_at_the_agent() {
    let offering = Offering::new(TARGET_OPTIONAL, TARGET_OPTIONAL).allowed();
    let target = format!("; <https://schema.org/object> <{PIZZA}AmericanHot>");
    offering.sandbox.write("wide.ttl", intent()).edit("wide.ttl", &target, "");
    let json = offering.refusal(&["--message", "wide.ttl"]);
    assert_eq!(json["error"]["code"], "not-conforming");
    // Only the agent leaves a receipt, so it was the agent's gate that refused.
    assert!(json["receipt"].is_string(), "{json}");
}

#[test]
fn a_listed_protocol_needs_no_source_and_another_does() {
    let Offering { sandbox, .. } = Offering::new(ONLY_HOT, ONLY_HOT);
    ask_local(&sandbox, &[CLASSIFY, "--protocol", "a/protocols/classify.ttl"]).exits(0);
    ask_local(&sandbox, &[CLASSIFY, "--protocol", "own.ttl"])
        .exits(1)
        .on_stderr("--protocol-source");
}
