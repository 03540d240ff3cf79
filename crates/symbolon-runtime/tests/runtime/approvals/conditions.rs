//! `when`.

use symbolon_protocol::Mode;
use symbolon_rdf::Digest;
use symbolon_runtime::wire::ErrorCode;

use super::*;

const SMALL: &str = r#"{"properties": {"amount": {"maximum": 100}}, "required": ["amount"]}"#;
const PREFIXES: &str = "PREFIX sh: <http://www.w3.org/ns/shacl#> PREFIX s: <https://schema.org/>";

#[tokio::test]
async fn small_refunds_go_freely_and_the_rest_wait_in_either_order_of_rules() {
    let rules = [with_approval(&["refund"]), freely(&["refund"]).when("small.json", SMALL)];
    for rules in [rules.clone(), [rules[1].clone(), rules[0].clone()]] {
        let office = Office::new();
        let agent = office.agent(rules).await;
        for (amount, waits) in [("100", false), ("100.00000000000000001", true), ("1e3", true)] {
            let outcome = agent.call(bot(), amount, refund(amount)).await.unwrap();
            assert_eq!(outcome.approval().is_some(), waits, "{amount}");
            assert_eq!(agent.call(bot(), amount, refund(amount)).await.unwrap(), outcome);
        }
        assert_eq!(office.calls(), [r#"{"amount":100}"#]);
    }
}

#[tokio::test]
async fn a_value_of_another_type_than_a_keyword_is_about_does_not_pass() {
    let one = json!({"pattern": "@shop\\.example$"});
    for (condition, passes, fails) in [
        (
            json!({"maximum": 100}),
            json!(100),
            vec![json!("999"), json!({"value": 999}), json!(null)],
        ),
        (one.clone(), json!("a@shop.example"), vec![json!(["a@else.example"])]),
        (
            json!({"anyOf": [one, {"items": one}]}),
            json!(["a@shop.example"]),
            vec![json!(["a@else.example"]), json!("a")],
        ),
        (json!({"not": one}), json!("a@else.example"), vec![json!(["a@shop.example"])]),
        (json!({"type": ["number", "null"], "maximum": 1}), json!(null), vec![json!(2)]),
    ] {
        let when = json!({"properties": {"pin": condition}}).to_string();
        let office = Office::new();
        let agent = office.agent([freely(&["login"]).when("c.json", &when)]).await;
        let denied = fails.into_iter().map(|value| (value, Some(ErrorCode::Denied)));
        for (value, error) in denied.chain([(passes, None)]) {
            let request = JsonPart::new(json!({"pin": value}).to_string()).under(*logins().hash());
            let outcome = agent.call(bot(), &value.to_string(), request).await.unwrap();
            assert_eq!(outcome.error(), error, "{when}: {value}");
        }
    }
}

#[tokio::test]
async fn a_denial_says_what_failed_and_what_the_caller_may_do() {
    let office = Office::new();
    let rules = [
        with_approval(&["update"]).within([NOTES]),
        freely(&["refund"]).when("small.json", SMALL),
        Rule::callers(["alice"], ["login"]),
    ];
    let denied = office.agent(rules).await.call(bot(), "m", refund(101)).await.unwrap();
    assert_eq!(
        sentence(&denied),
        "Policy does not let bot use `refund`: under the condition small.json, /amount must be at \
         most 100. It may use: refund when the request passes small.json; update within \
         https://pod.example/notes/ with approval."
    );
    assert_eq!(office.receipt(&denied).await.nearest_rule, Some(2));
}

#[tokio::test]
async fn either_kind_of_condition_judges_words_and_rdf() {
    let schema = r#"{"properties": {"target": {"pattern": "/a\\.txt$"}}}"#.to_owned();
    let shapes = format!(
        r#"{PREFIXES} [] sh:targetClass s:ReadAction; sh:property [sh:path s:object; sh:pattern "/a.txt$"]."#
    );
    for (name, condition) in [("a.json", schema), ("a.ttl", shapes)] {
        let office = Office::new();
        let agent = office.agent([freely(&["read"]).when(name, condition)]).await;
        for (target, error) in [(NOTE, None), (NOTES, Some(ErrorCode::Denied))] {
            let words = Body::Words(format!("read {target}")).into();
            for (form, request) in [words, pinned(intent(Action::Read, target))].iter().enumerate()
            {
                let id = format!("{form} {target}");
                let outcome = agent.call(bot(), &id, Request::clone(request)).await.unwrap();
                assert_eq!(outcome.error(), error, "{name} {id}: {outcome:?}");
            }
        }
    }
}

#[tokio::test]
async fn a_condition_that_would_not_be_checked_in_full_stops_the_start() {
    let shapes = |text: &str| format!("{PREFIXES} PREFIX key: <urn:symbolon:key:> {text}");
    let on_refund = |path| {
        format!(
            "[] sh:targetClass <urn:action:refund>; sh:property [sh:path {path}; sh:maxInclusive 1]."
        )
    };
    for (name, condition, cause) in [
        ("c.json", r#"{"properties": {"amount": {"multipleOf": 0.3}}}"#.into(), "multipleOf"),
        ("c.json", r#"{"properties": {"amount": {"maximun": 1}}}"#.into(), "maximun"),
        ("c.json", r#"{"properties": {"note": {"format": "email"}}}"#.into(), "format"),
        ("c.json", r#"{"properties": {"sum": {"maximum": 1}}}"#.into(), "no request has /sum"),
        ("c.json", r#"{"allOf": [{"properties": {"note": {}, "sum": {}}}]}"#.into(), "has /sum"),
        ("c.ttl", shapes(&on_refund("(<urn:symbolon:json:value> key:sum)")), "key:sum"),
        ("c.ttl", shapes(&on_refund("key:amount")), "start the path with"),
        ("c.json", r#"{"properties": {"note": {"maxLength": 3}}}"#.into(), "its default"),
        ("c.json", r#"{"$ref": "https://example.org/other"}"#.into(), "cannot be used"),
        ("c.json", String::new(), "not JSON"),
        ("c.ttl", String::new(), "target nothing"),
        ("c.ttl", shapes("[] sh:targetClass s:Refund; sh:class s:Thing."), "target nothing"),
        ("c.ttl", shapes("[] sh:targetNode s:x; sh:nodeKind sh:IRI."), "target nothing"),
        ("c.ttl", shapes("[] sh:targetClass <urn:action:refund>; sh:maxInclusiv 1."), "in full"),
    ] {
        let office = Office::new();
        let built = office.builder([freely(&["refund"]).when(name, &condition)]).build().await;
        let error = built.err().unwrap_or_else(|| panic!("{condition} started")).to_string();
        assert!(error.contains(cause) && error.contains(name), "{condition}: {error}");
    }
    let nobody = freely(&["refund"]).approvers(Vec::<String>::new());
    assert!(Office::new().builder([nobody]).build().await.is_err());
}

#[tokio::test]
async fn a_conditions_content_is_in_the_policys_hash_and_a_plain_rule_keeps_its_own() {
    let hash = async |rule: Rule| {
        let office = Office::new();
        let outcome = office.agent([rule]).await.call(bot(), "m", refund(1)).await.unwrap();
        office.receipt(&outcome).await.policy_hash.unwrap()
    };
    let released = r#"[{"public":false,"callers":["bot"],"capabilities":["refund"],"within":null,"grant_modes":[],"grant_control":false,"webid_documents":[]}]"#;
    assert_eq!(hash(freely(&["refund"])).await, Digest::of_bytes(released));
    let under = async |text: String| hash(freely(&["refund"]).when("small.json", text)).await;
    let first = under(format!("{SMALL}\n")).await;
    assert_eq!(first, under(format!("{SMALL}\r\n")).await);
    assert_ne!(first, under(format!("{SMALL}\n").replace("100", "200")).await);
}

#[tokio::test]
async fn a_conditional_rule_is_no_allowance_to_grant_or_to_replay() {
    let grant = intent(Action::Grant, NOTE).with_recipient(iri("https://bob.example/#me").unwrap());
    let grant = pinned(grant.with_modes([Mode::Read]));
    let any = r#"{"required": ["target"]}"#;
    for (read, error) in [
        (freely(&["read"]), None),
        (freely(&["read"]).when("any.json", any), Some(ErrorCode::Denied)),
        (with_approval(&["read"]), Some(ErrorCode::Denied)),
    ] {
        let office = Office::new();
        let agent = office.agent([read, freely(&["grant"]).grant_modes([Mode::Read])]).await;
        assert_eq!(agent.call(bot(), "m", grant.clone()).await.unwrap().error(), error);
    }

    let office = Office::new();
    office.agent([freely(&["refund"])]).await.call(bot(), "m", refund(500)).await.unwrap();
    for stricter in [with_approval(&["refund"]), freely(&["refund"]).when("small.json", SMALL)] {
        let retry = office.agent([stricter]).await.call(bot(), "m", refund(500)).await.unwrap();
        assert_eq!(retry.error(), Some(ErrorCode::Denied));
    }
}
