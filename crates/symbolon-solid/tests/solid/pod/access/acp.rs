//! Grant, revoke and review under Access Control Policies.

use symbolon_agent::CallErrorKind::{Conflict, Denied, Unsupported, Upstream};
use symbolon_protocol::Mode::{Append, Read, Write};

use super::*;

/// Alice's pod, in which everything inherits her access from the root.
fn pod() -> MockPod {
    let pod = MockPod::new();
    pod.tamper(|request, response| {
        let link = format!("<{}.acr>; rel=acl", request.uri());
        let storage = "<http://www.w3.org/ns/pim/space#Storage>; rel=type";
        let link = if *request.uri() == *ROOT { format!("{link}, {storage}") } else { link };
        response.headers_mut().insert("link", link.parse().unwrap());
    });
    let owner = "[ acp:allow acl:Read, acl:Write, acl:Control ; acp:anyOf [ acp:agent id:alice ] ]";
    put_acr(&pod, "", owner, "");
    pod
}

/// Stores an ACR that applies these policies to a resource and its members.
fn put_acr(pod: &MockPod, path: &str, policies: &str, rest: &str) {
    let turtle = format!(
        "PREFIX acl: <http://www.w3.org/ns/auth/acl#> PREFIX acp: <http://www.w3.org/ns/solid/acp#>
         PREFIX id: <https://id.example/>
         <#acr> acp:resource <{}> ; acp:accessControl <#all> ; acp:memberAccessControl <#all> .
         <#all> acp:apply {policies} . {rest}",
        url(path)
    );
    pod.put(&format!("{path}.acr"), "text/turtle", turtle);
}

#[tokio::test]
async fn a_grant_adds_to_what_is_inherited_and_a_revoke_leaves_nothing_behind() {
    let pod = pod();
    pod.run(grant("notes/", CAROL, &[Append])).await.unwrap();
    pod.run(grant(NOTE, BOB, &[Read, Write])).await.unwrap();
    let carol = "carol: Append, inherited from /notes/";
    assert_eq!(pod.others(NOTE).await, ["bob: Read and Write, by its own rules", carol]);
    assert!(pod.run(grant(NOTE, CAROL, &[Append])).await.unwrap().summary.contains("already"));
    pod.refuses(revoke(NOTE, CAROL, &[]), Conflict, "inherited from").await;
    pod.refuses(revoke("", ALICE, &[]), Denied, "owner").await;

    pod.run(revoke(NOTE, BOB, &[Write])).await.unwrap();
    assert_eq!(pod.others(NOTE).await, ["bob: Read, by its own rules", carol]);
    pod.run(revoke(NOTE, BOB, &[])).await.unwrap();
    let acr = String::from_utf8(pod.get("notes/a.txt.acr").unwrap().body.into()).unwrap();
    assert!(
        acr.contains("acp:resource") && !acr.contains("acp:a") && !acr.contains("Pol"),
        "{acr}"
    );
}

#[tokio::test]
async fn a_revoke_changes_nobody_elses_access_and_lifts_no_denial() {
    let client = "if the request's client is app";
    for (policies, rest, expected) in [
        // With no agent left, the matcher would let in everyone who uses the client.
        ("[ acp:allow acl:Read ; acp:allOf [ acp:agent id:bob ; acp:client id:app ] ]", "", vec![]),
        // With no anyOf left, the allOf alone would decide.
        (
            "[ acp:allow acl:Read ; acp:allOf [ acp:client id:app ] ; acp:anyOf [ acp:agent id:bob ] ]",
            "",
            vec![],
        ),
        (
            "[ acp:allow acl:Read, acl:Append ; acp:anyOf [ acp:agent id:bob, id:carol ; acp:client id:app ] ]",
            "",
            vec![
                format!("bob: Append, by its own rules, {client}"),
                format!("carol: Read and Append, by its own rules, {client}"),
            ],
        ),
        (
            "[ acp:allow acl:Read ; acp:anyOf <#both> ], [ acp:deny acl:Write ; acp:anyOf <#both> ],
             [ acp:allow acl:Write ; acp:anyOf [ acp:agent id:bob ] ]",
            "<#both> acp:agent id:bob, id:carol .",
            vec!["carol: Read, by its own rules".to_owned()],
        ),
        (
            "[ acp:allow acl:Read ; acp:deny acl:Write ; acp:anyOf [ acp:agent id:bob ] ],
             [ acp:allow acl:Write ; acp:anyOf [ acp:agent id:bob ] ]",
            "",
            vec![],
        ),
    ] {
        let pod = pod();
        put_acr(&pod, NOTE, policies, rest);
        pod.run(revoke(NOTE, BOB, &[Read])).await.unwrap();
        assert_eq!(pod.others(NOTE).await, expected, "{policies}");
    }
}

#[tokio::test]
async fn a_denial_is_shown_and_stops_a_grant() {
    let pod = pod();
    let policies = "[ acp:allow acl:Read ; acp:anyOf [ acp:agent acp:PublicAgent ] ;
                      acp:noneOf [ acp:agent id:carol ] ],
                    [ acp:deny acl:Read ; acp:allOf [ acp:agent id:bob ] ]";
    put_acr(&pod, "notes/", policies, "");
    assert_eq!(
        pod.others(NOTE).await,
        [
            "bob: may be denied Read, unlike others",
            "carol: may be denied Read, unlike others",
            "everyone: Read, inherited from /notes/"
        ]
    );
    pod.refuses(grant(NOTE, BOB, &[Read]), Conflict, "a policy denies").await;
    pod.run(grant(NOTE, CAROL, &[Read])).await.unwrap();
}

#[tokio::test]
async fn what_cannot_be_evaluated_is_said_and_leaves_a_revoke_in_doubt() {
    for (policies, said) in [
        ("<https://policies.example/friends#policy>", "policies.example"),
        ("[ acp:allow acl:Read ; acp:anyOf [ acp:agent acp:CreatorAgent ] ]", "creator"),
        ("[ acp:allow acl:Read ; acp:anyOf [ acp:vc id:Family ] ]", "vc is"),
    ] {
        let pod = pod();
        put_acr(&pod, "notes/", policies, "");
        assert!(!pod.review(NOTE).await.warnings.is_empty(), "{policies}");
        pod.refuses(revoke(NOTE, BOB, &[]), Upstream, said).await;
    }
}

#[tokio::test]
async fn only_share_public_reaches_everyone() {
    let pod = pod();
    for class in ["PublicAgent", "AuthenticatedAgent"] {
        let class = format!("http://www.w3.org/ns/solid/acp#{class}");
        pod.refuses(grant(NOTE, &class, &[Read]), Unsupported, "not a WebID").await;
    }
    pod.refuses(for_everyone(PodAction::SHARE_PUBLIC, NOTE, &[Write]), Unsupported, "Write").await;
    pod.run(for_everyone(PodAction::SHARE_PUBLIC, NOTE, &[])).await.unwrap();
    assert_eq!(pod.others(NOTE).await, ["everyone: Read, by its own rules"]);
    pod.run(for_everyone(PodAction::UNSHARE_PUBLIC, NOTE, &[])).await.unwrap();
    assert!(pod.others(NOTE).await.is_empty());

    let for_carol =
        "[ acp:allow acl:Read ; acp:allOf [ acp:agent acp:PublicAgent ], [ acp:agent id:carol ] ]";
    put_acr(&pod, NOTE, for_carol, "");
    pod.run(for_everyone(PodAction::UNSHARE_PUBLIC, NOTE, &[])).await.unwrap();
    assert_eq!(pod.others(NOTE).await, ["carol: Read, by its own rules"]);
}
