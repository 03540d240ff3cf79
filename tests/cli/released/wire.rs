//! Today's server with the released client, and today's client with the released server.

use super::comparison::Comparison;
use super::fixture::{Fixture, list};
use super::replay::{ReleasedAgent, resend};

#[test]
fn the_server_answers_the_released_client_as_it_did() {
    let fixture = Fixture::new();
    let server = fixture.serve();
    let wire = fixture.recording("wire.json", &server.url);
    let asks = list(&wire["asks"]).iter().flat_map(|case| list(&case["exchanges"]));
    let mut comparison = Comparison::fresh();
    for exchange in list(&wire["fetches"]).iter().chain(asks).chain(list(&wire["others"])) {
        resend(&server.url, exchange, &mut comparison);
    }
    // The intent, the one under the offer, both streams, and the resumed task.
    assert_eq!(fixture.runs(), 5);
}

#[test]
fn the_client_gets_the_same_results_from_the_released_server() {
    let fixture = Fixture::new();
    let agent = ReleasedAgent::start(&fixture);
    for case in list(&agent.wire["asks"]) {
        agent.expect(list(&agent.wire["fetches"]), list(&case["exchanges"]), || {
            fixture.rerun(case, &mut Comparison::fresh());
        });
    }
}
