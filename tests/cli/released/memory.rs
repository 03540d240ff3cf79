//! What the released client remembered still counts.

use std::fs;
use std::slice;

use serde_json::Value;
use symbolon_rdf::Digest;

use super::comparison::Comparison;
use super::fixture::{Fixture, RECORDED_AGENT, list};
use super::replay::ReleasedAgent;
use crate::support::Run;

/// Restores the memory as that of this agent. Its folders are named by a digest of the address.
fn remember(fixture: &Fixture, agent: &ReleasedAgent, home: &str) {
    let name = |url: &str| Digest::of_bytes(url.replace("http://127.0.0.1", "localhost") + "/");
    fixture.restore("memory", home);
    for facts in ["required", "accepted"] {
        let folder =
            |url| fixture.sandbox.path(&format!("{home}/v1/{facts}/{}", name(url).to_hex()));
        fs::rename(folder(RECORDED_AGENT), folder(&agent.mock.url)).unwrap();
    }
}

fn case<'a>(agent: &'a ReleasedAgent, name: &str) -> &'a Value {
    list(&agent.wire["asks"]).iter().find(|case| case["name"] == name).unwrap()
}

#[test]
fn its_protocols_and_its_accepted_offer_are_not_asked_for_again() {
    let fixture = Fixture::new();
    let agent = ReleasedAgent::start(&fixture);
    remember(&fixture, &agent, "home");
    let card_alone = &list(&agent.wire["fetches"])[..1];
    for case in [case(&agent, "intent"), case(&agent, "attachment"), case(&agent, "offer")] {
        let without_handshake = slice::from_ref(list(&case["exchanges"]).last().unwrap());
        agent.expect(card_alone, without_handshake, || {
            fixture.rerun(case, &mut Comparison::fresh());
        });
    }
}

#[test]
fn it_stops_a_downgrade_wherever_the_variables_put_it() {
    let homes = [
        ("SYMBOLON_HOME", ""),
        ("XDG_STATE_HOME", "/symbolon"),
        #[cfg(unix)]
        ("HOME", "/.local/state/symbolon"),
    ];
    for (variable, beneath) in homes {
        let fixture = Fixture::new();
        let agent = ReleasedAgent::start(&fixture);
        remember(&fixture, &agent, &format!("place{beneath}"));
        let card = agent.wire["fetches"][0].to_string();
        let card = card.replace(r#""required":true"#, r#""required":false"#);
        let mut documents = list(&agent.wire["fetches"]).to_vec();
        documents[0] = serde_json::from_str(&card).unwrap();
        let ask = |more: &[&str]| {
            let mut command = fixture.sandbox.command(&["ask", "classify pizza:Hot"]);
            command.args(["--agent", &agent.mock.url, "--token-file", "alice.token"]);
            command.args(["--message-id", "once", "--format", "json"]).args(more);
            command.env_remove("SYMBOLON_HOME").env_remove("XDG_STATE_HOME");
            Run::of(command.env(variable, fixture.sandbox.path("place")))
        };
        agent.expect(&documents, &[], || {
            assert_eq!(ask(&[]).exits(1).json()["error"]["code"], "upgrade-required");
        });
        agent.expect(&documents, list(&case(&agent, "intent")["exchanges"]), || {
            ask(&["--forget"]).exits(0);
        });
    }
}
