//! Cards as other SDKs write them.

use serde_json::json;
use symbolon_protocol::{Action, Limits, Syntax};
use symbolon_runtime::client::Ask;

use super::mock::{protocol, was_read};
use super::{READ, reader};

#[tokio::test]
async fn a_member_that_the_client_does_not_use_cannot_shut_it_out() {
    let no_scopes = json!({"flows": {"clientCredentials": {"tokenUrl": "https://id.example/"}}});
    for (member, value) in [
        ("securitySchemes", json!({"oauth": {"oauth2SecurityScheme": no_scopes}})),
        ("securitySchemes", json!({"bearer": {"type": "http", "scheme": "bearer"}})),
        ("provider", json!({"organization": "Example"})),
        ("skills", json!([{"id": "read"}])),
    ] {
        let agent = reader().await;
        agent.script().card[member] = value;
        let answer = agent.will([was_read()]).ask(Ask::words(READ)).await.unwrap();
        assert!(!answer.went_in_words());
    }
}

#[tokio::test]
async fn an_agent_that_takes_only_json_ld_gets_it() {
    let agent = reader().await;
    agent.script().card["capabilities"]["extensions"][0]["params"]["formats"] =
        json!(["application/ld+json"]);
    agent.will([was_read()]).ask(Ask::words(READ)).await.unwrap();
    let part = agent.script().heard[0].params["message"]["parts"][0].clone();
    assert_eq!(part["mediaType"], "application/ld+json");
    let text = part["data"].to_string();
    protocol(Action::Read).admit(text.as_bytes(), Syntax::JsonLd, &Limits::peer()).unwrap();
}
