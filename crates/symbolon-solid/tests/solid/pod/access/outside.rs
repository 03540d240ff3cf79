//! Profiles, groups and rules that are not on the pod.

use symbolon_agent::CallErrorKind::{Conflict, Rejected};
use symbolon_protocol::Mode::Read;

use super::*;

async fn run(binding: &PodBinding, call: Call) -> Result<Reply, CallError> {
    match binding.call(&call).await? {
        Replies::One(reply) => Ok(reply),
        Replies::Stream(_) => panic!("a stream"),
    }
}

#[tokio::test]
async fn a_recipient_is_checked_against_its_profile_or_else_a_warning_says_not() {
    let (pod, web) = (MockPod::new(), MockPod::default());
    let issuer = "<#me> <http://www.w3.org/ns/solid/terms#oidcIssuer> <https://id.example/> .";
    web.put("https://pod.example/bob", "text/turtle", issuer);
    web.put("https://pod.example/page", "text/html", "<p>Bob</p>");
    web.set_status("https://id.example/down", 503);
    let binding = pod.binding().with_profiles(Arc::new(web.clone()));
    let before = pod.snapshot();
    for (recipient, said) in [
        (BOB, "describes is https://id.example/bob#me"),
        ("https://id.example/bbo#me", "404"),
        ("https://id.example/page#me", "not readable RDF"),
    ] {
        let error = run(&binding, grant(NOTE, recipient, &[Read])).await.unwrap_err();
        assert!(error.kind() == Rejected && error.to_string().contains(said), "{error}");
    }
    assert_eq!(pod.snapshot(), before);

    for (binding, recipient, is_checked) in [
        (&binding, "https://id.example/bob#me", true),
        (&binding, "https://id.example/down#me", false),
        (&binding, "http://id.example/bob#me", false),
        (&pod.binding(), CAROL, false),
    ] {
        let reply = run(binding, grant(NOTE, recipient, &[Read])).await.unwrap();
        assert_eq!(!reply.warnings.concat().contains("not checked"), is_checked, "{reply:?}");
    }
}

#[tokio::test]
async fn a_revoke_asks_whether_the_person_is_in_a_group() {
    let (pod, web) = (MockPod::new(), MockPod::default());
    let members = format!("<#all> <http://www.w3.org/2006/vcard/ns#hasMember> <{BOB}> .");
    web.put("https://pod.example/team", "text/turtle", members);
    pod.put_acl(
        NOTE,
        "[] a acl:Authorization ; acl:accessTo <a.txt> ; acl:mode acl:Read ;
            acl:agentGroup <https://id.example/team#all> .",
    );
    let binding = pod.binding().with_profiles(Arc::new(web));
    let error = run(&binding, revoke(NOTE, BOB, &[])).await.unwrap_err();
    assert!(error.kind() == Conflict && error.to_string().contains("through the group"), "{error}");
    assert!(run(&binding, revoke(NOTE, CAROL, &[])).await.unwrap().warnings.is_empty());
}

#[tokio::test]
async fn rules_on_a_named_origin_are_read_and_written_there_alone() {
    let (pod, rules) = (MockPod::new(), MockPod::new());
    pod.tamper(|request, response| {
        let link = format!("<https://rules.example{}.acl>; rel=acl", request.uri().path());
        response.headers_mut().insert("link", link.parse().unwrap());
    });
    let naming = |origin: &str| {
        pod.binding().with_rule_origin(&origin.parse().unwrap(), Arc::new(rules.clone())).unwrap()
    };
    let refused = run(&naming("https://rules.example:8443"), grant(NOTE, BOB, &[Read])).await;
    assert!(refused.unwrap_err().to_string().contains("rule_origins"));
    assert!(rules.requests().is_empty());

    let before = pod.snapshot();
    run(&naming("https://rules.example"), grant(NOTE, BOB, &[Read])).await.unwrap();
    assert_eq!(rules.others(NOTE).await, ["bob: Read, by its own rules"]);
    assert_eq!(pod.snapshot(), before);
    assert!(pod.requests().iter().all(|request| request.uri().host() == Some("pod.example")));
}
