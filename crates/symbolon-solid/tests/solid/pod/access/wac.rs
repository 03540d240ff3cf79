//! Grant and revoke under Web Access Control.

use futures::future::join_all;
use symbolon_agent::CallErrorKind::{Conflict, Denied, Unsupported, Upstream};
use symbolon_agent::Effect;
use symbolon_protocol::Mode::{Append, Control, Read, Write};
use symbolon_rdf::{Reader, Syntax};

use super::*;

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

    let error = pod.run(revoke(NOTE, BOB, &[])).await.unwrap_err();
    assert!(error.kind() == Upstream && error.to_string().contains("they are in"), "{error}");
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
    let names = |result: Result<Reply, CallError>| {
        let said = result.map_or_else(|error| error.to_string(), |reply| reply.warnings.concat());
        assert!(said.contains("Not all in"), "{said}");
        ["a.txt", "inherits.txt", "hidden.txt"].map(|name| said.contains(name))
    };
    for (call, names_note) in [
        (grant("notes/", BOB, &[Read]), true),
        (grant("notes/", CAROL, &[Read]), false),
        (revoke("notes/", BOB, &[]), false),
        (revoke("notes/", CAROL, &[]), true),
    ] {
        assert_eq!(names(pod.run(call).await), [names_note, false, false]);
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
}

#[tokio::test]
async fn a_named_condition_is_copied_whole_or_the_grant_is_refused() {
    let pod = MockPod::new();
    let rule = |condition: &str| {
        format!(
            "[] a acl:Authorization ; acl:default <./> ; acl:agent <{CAROL}> ; acl:mode acl:Read ;
                 acl:condition {condition} .
             <#only> a acl:ClientCondition ; acl:clientGroup <#apps> .
             <#apps> <urn:member> <https://id.example/app> ."
        )
    };
    for (condition, said) in
        [("<../conditions#only>", "not describe"), ("<#owner>", "itself a rule")]
    {
        pod.put_acl("notes/", &rule(condition));
        pod.refuses(grant(NOTE, BOB, &[Read]), Unsupported, said).await;
    }
    pod.put_acl("notes/", &rule("<#only>"));
    pod.run(grant(NOTE, BOB, &[Read])).await.unwrap();
    let carol = "carol: Read, by its own rules, if the request meets the rule's condition \
                 [a ClientCondition, urn:member app]";
    assert_eq!(pod.others(NOTE).await[1], carol);
    pod.run(revoke(NOTE, BOB, &[])).await.unwrap();
    assert!(rules(&pod, NOTE).is_empty());
}

#[tokio::test]
async fn a_rule_that_only_some_servers_enforce_is_neither_overlooked_nor_relied_on() {
    for statements in [
        "acl:default <./>",
        "a acl:Authorization ; acl:defaultForNew <./>",
        "a acl:Authorization ; acl:default <../n%6Ftes/>",
    ] {
        let pod = MockPod::new();
        pod.put_acl(
            "notes/",
            &format!("[] {statements} ; acl:agent <{BOB}> ; acl:mode acl:Read ."),
        );
        pod.refuses(revoke(NOTE, BOB, &[]), Upstream, "if the server enforces").await;
        assert!(
            pod.run(dry_run(grant(NOTE, BOB, &[Read]))).await.unwrap().summary.contains("Would")
        );
        pod.run(grant(NOTE, CAROL, &[Read])).await.unwrap();
        assert!(pod.others(NOTE).await[0].contains("if the server enforces"), "{statements}");
        pod.run(revoke(NOTE, BOB, &[])).await.unwrap();
        pod.run(revoke("notes/", BOB, &[])).await.unwrap();
        assert!(pod.others("notes/").await.is_empty(), "{statements}");
    }
}

#[tokio::test]
async fn a_revoke_fails_if_any_of_the_access_is_left() {
    let pod = MockPod::new();
    pod.run(grant("notes/", BOB, &[Write])).await.unwrap();
    pod.refuses(revoke(NOTE, BOB, &[]), Conflict, "inherited from").await;
    pod.refuses(dry_run(revoke(NOTE, BOB, &[])), Conflict, "inherited from").await;
    pod.refuses(revoke("notes/", BOB, &[Append]), Conflict, "still has Write").await;

    pod.run(for_everyone(PodAction::SHARE_PUBLIC, NOTE, &[])).await.unwrap();
    let planned = pod.run(dry_run(revoke(NOTE, BOB, &[]))).await.unwrap();
    assert!(planned.warnings[0].contains("would not count as a success"), "{planned:?}");
    let error = pod.run(revoke(NOTE, BOB, &[])).await.unwrap_err();
    assert_eq!((error.kind(), error.effect()), (Conflict, Effect::Ran), "{error}");
    assert_eq!(pod.others(NOTE).await, ["everyone: Read, by its own rules"]);
}

#[tokio::test]
async fn a_change_holds_to_the_version_of_its_dry_run() {
    let pod = MockPod::new();
    let expecting = async |mut call: Call| {
        call.expected_version = pod.run(dry_run(call.clone())).await.unwrap().version;
        call
    };
    let stale = expecting(grant(NOTE, BOB, &[Read])).await;
    pod.run(grant("notes/", CAROL, &[Read])).await.unwrap();
    pod.refuses(stale, Conflict, "version").await;
    pod.run(expecting(grant(NOTE, BOB, &[Read])).await).await.unwrap();

    let stale = expecting(revoke(NOTE, BOB, &[])).await;
    pod.run(grant(NOTE, BOB, &[Write])).await.unwrap();
    pod.refuses(stale, Conflict, "version").await;
    pod.run(expecting(revoke(NOTE, BOB, &[])).await).await.unwrap();
    assert!(rules(&pod, NOTE).is_empty());
}

#[tokio::test]
async fn weak_etags_stop_even_a_first_grant_unless_the_operator_opts_in() {
    let pod = MockPod::new();
    pod.set_header("etag", "W/\"1\"");
    pod.refuses(grant(NOTE, BOB, &[Read]), Unsupported, "unsafe_writes").await;
    let binding = pod.binding().with_unsafe_writes(true);
    for (call, count) in [(grant(NOTE, BOB, &[Read]), 2), (revoke(NOTE, BOB, &[]), 0)] {
        let Ok(Replies::One(reply)) = binding.call(&call).await else { panic!("refused") };
        assert!(reply.warnings.concat().contains("can be lost"), "{reply:?}");
        assert_eq!(rules(&pod, NOTE).len(), count);
    }
}
