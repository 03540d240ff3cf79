//! Who has access, and what is shared with somebody.

use symbolon_agent::CallErrorKind::{Limit, Unsupported};
use symbolon_protocol::Mode::{Append, Read, Write};

use super::*;

fn shared(path: &str, agent: &str) -> Call {
    change(PodAction::SHARED.action(), path, agent, &[])
}

#[tokio::test]
async fn a_review_gives_each_grantee_with_modes_and_source() {
    let pod = MockPod::new();
    let members = format!("<#team> <http://www.w3.org/2006/vcard/ns#hasMember> <{CAROL}> .");
    pod.put("groups", "text/turtle", members);
    pod.put_acl(
        "notes/",
        &format!(
            "[] a acl:Authorization ; acl:accessTo <./> ; acl:agentClass foaf:Agent ; acl:mode acl:Read .
             [] a acl:Authorization ; acl:default <./> ; acl:agentClass acl:AuthenticatedAgent ; acl:mode acl:Append .
             [] a acl:Authorization ; acl:default <./> ; acl:agentGroup <../groups#team>, <../hidden#team> ; acl:mode acl:Write .
             [] a acl:Authorization ; acl:default <./> ; acl:agent <{BOB}> ; acl:mode acl:Read ;
                 acl:condition [ a acl:ClientCondition ; acl:client <https://id.example/app> ] ."
        ),
    );
    let reply = pod.review(NOTE).await;
    assert_eq!(
        lines(&reply),
        [
            "alice: Read, Write and Control, inherited from /notes/",
            "bob: Read, inherited from /notes/, if the request meets the rule's condition [a ClientCondition, client app]",
            "carol: Write through the group /groups#team, inherited from /notes/, if the server reads a group that is not public",
            "anyone signed in: Append, inherited from /notes/",
            "the group /groups#team: Write, inherited from /notes/",
            "the group /hidden#team: Write, inherited from /notes/",
        ]
    );
    assert!(reply.summary.ends_with("3 WebIDs, 2 groups and anyone signed in."), "{reply:?}");
    assert_eq!((reply.values.len(), reply.warnings.len(), reply.storable), (5, 3, false));
    assert!(reply.warnings[2].contains("hidden#team"), "{reply:?}");
    assert!(pod.requests().iter().all(|request| !request.uri().path().contains("hidden")));

    let on_container = pod.others("notes/").await;
    assert_eq!(on_container[2], "everyone: Read of the container alone, by its own rules");
    assert_eq!(on_container[3], "anyone signed in: Append of what is in it, by its own rules");
}

#[tokio::test]
async fn what_is_shared_is_found_at_any_depth_and_what_was_skipped_is_said() {
    let pod = MockPod::new();
    for path in ["notes/deep/", "notes/deep/b", "notes/deep/c", "notes/hidden", "notes/locked"] {
        pod.put(path, "text/turtle", "");
    }
    pod.run(grant("notes/deep/", BOB, &[Read])).await.unwrap();
    pod.run(grant("notes/locked", BOB, &[Read])).await.unwrap();
    pod.run(grant("notes/hidden", BOB, &[Write])).await.unwrap();
    pod.run(for_everyone(PodAction::SHARE_PUBLIC, NOTE, &[Append])).await.unwrap();
    pod.put_acl("notes/deep/c", "");
    pod.set_status("notes/locked.acl", 403);

    let reply = pod.run(shared("notes/", BOB)).await.unwrap();
    assert_eq!(
        lines(&reply),
        [
            "/notes/a.txt: Append as everyone does, by its own rules",
            "/notes/deep/: Read, by its own rules",
            "/notes/deep/b: Read, inherited from /notes/deep/",
        ]
    );
    assert!(reply.summary.contains("3 of 5 resources"), "{reply:?}");
    let [hidden, locked] = &reply.warnings[..] else { panic!("{reply:?}") };
    assert!(hidden.contains("policy hides") && !hidden.contains("notes/hidden"), "{hidden}");
    assert!(locked.contains("notes/locked was not looked at"), "{locked}");
}

#[tokio::test]
async fn limits_are_said_and_never_pass_for_an_answer() {
    let pod = MockPod::new();
    (0..1000).for_each(|n| pod.put(&format!("notes/{n}"), "text/plain", ""));
    let reply = pod.run(shared("notes/", BOB)).await.unwrap();
    assert!(reply.warnings[0].contains("the limit is"), "{reply:?}");

    let crowd = Vec::from_iter((0..5000).map(|n| format!("<{BOB}{n}>"))).join(", ");
    let rule = format!("[] a acl:Authorization ; acl:accessTo <a.txt> ; acl:agent {crowd} .");
    pod.put_acl(NOTE, &rule);
    pod.refuses(call(intent(PodAction::ACCESS.action(), NOTE)), Limit, "5000 parts").await;
}

#[tokio::test]
async fn a_review_takes_nothing_that_it_would_ignore() {
    let pod = MockPod::new();
    pod.refuses(change(PodAction::ACCESS.action(), NOTE, BOB, &[]), Unsupported, "recipient").await;
    pod.refuses(change(PodAction::SHARED.action(), "", BOB, &[Read]), Unsupported, "mode").await;
}
