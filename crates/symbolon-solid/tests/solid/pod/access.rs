//! Grant and revoke.

use futures::future::join_all;
use symbolon_agent::CallErrorKind::{Conflict, Denied, Unsupported};
use symbolon_protocol::Mode::{self, Append, Control, Read, Write};
use symbolon_rdf::{Reader, Syntax};

use super::*;

const NOTE: &str = "notes/a.txt";

fn change(action: Action, path: &str, agent: &str, modes: &[Mode]) -> Call {
    call(
        intent(action, path)
            .with_recipient(NamedNode::new(agent).unwrap())
            .with_modes(modes.to_vec()),
    )
}

fn grant(path: &str, agent: &str, modes: &[Mode]) -> Call {
    change(Action::Grant, path, agent, modes)
}

fn revoke(path: &str, agent: &str, modes: &[Mode]) -> Call {
    change(revoke_action(), path, agent, modes)
}

/// A line for each rule of a resource's own ACL: the last word of each of its values, in order.
fn rules(pod: &MockPod, path: &str) -> Vec<String> {
    let Some(acl) = pod.get(&format!("{path}.acl")) else { return Vec::new() };
    let reader = Reader::data(&Limits::peer()).with_base(NamedNode::new(url(path)).unwrap());
    let graph = reader.graph(&acl.body, Syntax::Turtle).unwrap();
    let word = |id| graph.text(id).trim_end_matches('/').rsplit(['/', '#']).next().unwrap();
    let line = |rule| {
        let values =
            graph.outgoing(rule).iter().filter(|it| !graph.term(it.object).is_blank_node());
        let mut words = Vec::from_iter(values.map(|triple| word(triple.object)));
        words.retain(|word| *word != "Authorization");
        words.sort_unstable();
        words.join(" ")
    };
    let mut lines = Vec::from_iter(graph.term_ids().map(line).filter(|line| !line.is_empty()));
    lines.sort();
    lines
}

#[tokio::test]
async fn a_grant_keeps_what_was_inherited_and_a_revoke_restores_it() {
    let pod = MockPod::new();
    pod.put_acl(
        "notes/",
        "<#all> a acl:Authorization ; acl:accessTo <./> ; acl:agentClass foaf:Agent ; acl:mode acl:Read .
         [] a acl:Authorization ; acl:default <./> ; acl:agentGroup <../groups#team> ; acl:mode acl:Append ;
             acl:origin <https://id.example/app> .",
    );
    let before = pod.snapshot();
    pod.run(grant(NOTE, BOB, &[Read])).await.unwrap();
    let expected = ["Append a.txt app team", "Control Read Write a.txt alice", "Read a.txt bob"];
    assert_eq!(rules(&pod, NOTE), expected);

    let granted = pod.snapshot();
    assert!(pod.run(grant(NOTE, BOB, &[Read])).await.unwrap().summary.contains("already has"));
    assert_eq!(pod.snapshot(), granted);

    let reply = pod.run(revoke(NOTE, BOB, &[])).await.unwrap();
    assert!(reply.warnings[0].contains("if they are in"), "{reply:?}");
    assert_eq!(pod.snapshot(), before);
}

#[tokio::test]
async fn a_condition_stays_with_its_rule() {
    let pod = MockPod::new();
    let rule = format!(
        "[] a acl:Authorization ; acl:default <./> ; acl:agent <{BOB}> ; acl:mode acl:Read ;
             acl:condition [ acl:client <https://id.example/app> ] ."
    );
    pod.put_acl("notes/", &rule);
    pod.run(grant(NOTE, BOB, &[Read])).await.unwrap();
    assert_eq!(
        rules(&pod, NOTE),
        ["Control Read Write a.txt alice", "Read a.txt bob", "Read a.txt bob", "app"]
    );
}

#[tokio::test]
async fn a_grant_on_a_container_reaches_its_members() {
    let pod = MockPod::new();
    pod.run(grant("notes/", BOB, &[Write])).await.unwrap();
    assert_eq!(
        rules(&pod, "notes/"),
        ["Control Read Write alice notes notes", "Write bob notes notes"]
    );
    pod.run(grant(NOTE, BOB, &[Append])).await.unwrap();
    assert!(rules(&pod, NOTE).is_empty());
}

#[tokio::test]
async fn a_change_on_a_container_names_the_members_that_it_does_not_reach() {
    let pod = MockPod::new();
    pod.put("notes/inherits.txt", "text/plain", "");
    pod.put("notes/hidden.txt", "text/plain", "");
    pod.put_acl("notes/hidden.txt", "");
    pod.run(grant(NOTE, CAROL, &[Read])).await.unwrap();
    let names = |reply: Reply| {
        let said = reply.warnings.concat();
        assert!(said.contains("Not all in"), "{said}");
        ["a.txt", "inherits.txt", "hidden.txt"].map(|name| said.contains(name))
    };
    for (call, names_note) in [
        (grant("notes/", BOB, &[Read]), true),
        (grant("notes/", CAROL, &[Read]), false),
        (revoke("notes/", BOB, &[]), false),
        (revoke("notes/", CAROL, &[]), true),
    ] {
        assert_eq!(names(pod.run(call).await.unwrap()), [names_note, false, false]);
    }
}

#[tokio::test]
async fn a_shared_rule_is_split_and_the_rest_is_kept() {
    let pod = MockPod::new();
    let shared = format!(
        "<#both> a acl:Authorization ; acl:accessTo <a.txt> ; acl:agent <{BOB}>, <{CAROL}> ; acl:mode acl:Read, acl:Write .
         <#team> <urn:member> <{BOB}> ."
    );
    pod.put_acl(NOTE, &shared);
    let reply = pod.run(revoke(NOTE, BOB, &[Write])).await.unwrap();
    assert_eq!(reply.warnings, [format!("{BOB} still has Read access to {}.", url(NOTE))]);
    let owner = "Control Read Write a.txt alice";
    assert_eq!(rules(&pod, NOTE), [owner, "Read Write a.txt carol", "Read a.txt bob", "bob"]);
    for agent in [BOB, CAROL] {
        pod.run(revoke(NOTE, agent, &[])).await.unwrap();
    }
    assert_eq!(rules(&pod, NOTE), [owner, "bob"]);
}

#[tokio::test]
async fn inheritance_is_not_restored_if_that_would_give_access_back() {
    let pod = MockPod::new();
    pod.run(grant("notes/", BOB, &[Read])).await.unwrap();
    pod.run(grant(NOTE, BOB, &[Write])).await.unwrap();
    assert!(pod.run(revoke(NOTE, BOB, &[])).await.unwrap().warnings.is_empty());
    assert_eq!(rules(&pod, NOTE), ["Control Read Write a.txt alice"]);
}

#[tokio::test]
async fn racing_grants_all_survive() {
    let pod = MockPod::new();
    let grants = (0..10).map(|n| pod.run(grant(NOTE, &format!("{BOB}{n}"), &[Read])));
    for reply in join_all(grants).await {
        reply.unwrap();
    }
    assert_eq!(rules(&pod, NOTE).len(), 11);
    assert!(pod.requests().iter().filter(|request| request.method() == "PUT").count() > 10);
}

#[tokio::test]
async fn nobody_is_locked_out() {
    let pod = MockPod::new();
    pod.run(grant(NOTE, BOB, &[Control])).await.unwrap();
    pod.refuses(revoke(NOTE, ALICE, &[]), Denied, "owner").await;
    pod.refuses(revoke(NOTE, ALICE, &[Read]), Denied, "owner").await;
    pod.refuses(revoke("", ALICE, &[]), Denied, "owner").await;
    pod.run(revoke(NOTE, BOB, &[])).await.unwrap();
    assert!(rules(&pod, NOTE).is_empty());

    pod.put("notes/.acl", "text/turtle", "");
    pod.refuses(grant(NOTE, BOB, &[Read]), Denied, "nobody with Control").await;
}

#[tokio::test]
async fn control_of_the_container_alone_makes_an_owner() {
    let pod = MockPod::new();
    pod.put_acl(
        "notes/",
        &format!("[] a acl:Authorization ; acl:agent <{BOB}> ; acl:accessTo <./> ; acl:mode acl:Control ."),
    );
    pod.run(grant(NOTE, BOB, &[Control])).await.unwrap();
    pod.refuses(revoke(NOTE, BOB, &[]), Denied, "owner").await;
}

#[tokio::test]
async fn rules_that_cannot_be_known_or_lent_stop_a_grant() {
    let pod = MockPod::new();
    pod.refuses(grant("missing", BOB, &[Read]), Conflict, "does not exist").await;
    pod.set_status(".acl", 403);
    pod.refuses(grant(NOTE, BOB, &[Read]), Denied, "403").await;
    pod.set_header("wac-allow", "user=\"read control\"");
    pod.refuses(grant(NOTE, BOB, &[Write]), Denied, "no Write").await;
    pod.set_header(
        "link",
        "<rules>; rel=acl, <http://www.w3.org/ns/solid/acp#AccessControlResource>; rel=type",
    );
    pod.refuses(grant(NOTE, BOB, &[Read]), Unsupported, "ACP").await;
    pod.refuses(revoke(NOTE, BOB, &[]), Unsupported, "ACP").await;
}
