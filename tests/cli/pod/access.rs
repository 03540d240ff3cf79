//! Granting and revoking.

use std::thread;

use http::Request;

use super::agent::PodAgent;
use super::people::{ALICE, BOB, CAROL, public_status};

#[test]
#[ignore = "needs a pod"]
fn bob_reads_after_the_grant_and_until_the_revoke() {
    let agent = PodAgent::new("share");
    let (note, sibling) = (agent.url("deep/me@work.txt"), agent.note("deep/sibling.txt"));
    let (acl, bob) = (agent.url("deep/me%40work.txt.acl"), &BOB.webid);
    let direct = agent.note("deep/me%40work.txt");
    agent.ask(&format!("share read access to {} with {}", agent.container, CAROL.webid)).exits(0);
    let statuses =
        |url: &str| [ALICE.status(url), BOB.status(url), CAROL.status(url), public_status(url)];
    assert_eq!(statuses(&direct), [200, 403, 200, 401]);

    let share = format!("share read access to {note} with {bob}");
    agent.ask(&share).exits(0);
    assert_eq!(statuses(&direct), [200, 200, 200, 401]);
    assert_eq!(statuses(&sibling), [200, 403, 200, 401]);
    assert_eq!(BOB.send(Request::delete(&direct), "").status(), 403);
    ALICE.put(&direct, "text/plain", "still mine");

    let rules = ALICE.get(&acl);
    agent.ask(&share).exits(0).on_stdout("already has");
    assert_eq!(ALICE.get(&acl), rules);

    let revoke = format!("stop sharing {note} with {bob}");
    agent.ask_with(&revoke, &["--dry-run"]).exits(0).on_stdout("Would take away");
    assert_eq!(BOB.status(&direct), 200);
    agent.ask(&revoke).exits(0).on_stdout("inherits from");
    assert_eq!(statuses(&direct), [200, 403, 200, 401]);
    assert_eq!(ALICE.status(&acl), 404);
}

#[test]
#[ignore = "needs a pod"]
fn a_revoke_reports_what_is_left_and_spares_the_owner() {
    let agent = PodAgent::new("left");
    let (container, note, other) = (&agent.container, agent.note("a.txt"), agent.note("b.txt"));
    let (bob, carol) = (&BOB.webid, &CAROL.webid);
    agent.ask(&format!("share read access to {container} with {bob}")).exits(0);
    agent.ask(&format!("share read access to {note} with {carol}")).exits(0);
    let inherited = format!("still has Read access to {other}, inherited from {container}");
    agent.ask(&format!("stop sharing {other} with {bob}")).exits(0).on_stderr(&inherited);
    let copied = format!("{bob} still has Read access to {note}");
    agent.ask(&format!("stop sharing {container} with {bob}")).exits(0).on_stderr(&copied);
    assert_eq!([BOB.status(&other), BOB.status(&note)], [403, 200]);

    agent
        .ask(&format!("stop sharing {note} with {}", ALICE.webid))
        .exits(1)
        .on_stderr("never locked out");
    assert_eq!(ALICE.status(&note), 200);
}

/// Each grant runs in an agent of its own, so only the pod's conditions keep them apart.
#[test]
#[ignore = "needs a pod"]
fn ten_concurrent_grants_all_survive() {
    let agent = PodAgent::new("race");
    let note = agent.note("a.txt");
    let mut webids = Vec::from_iter((0..9).map(|n| format!("https://friend{n}.example/me")));
    webids.push(BOB.webid.clone());
    thread::scope(|scope| {
        for webid in &webids {
            let words = format!("share read access to {note} with {webid}");
            let agent = &agent;
            scope.spawn(move || agent.ask(&words).exits(0));
        }
    });
    let rules = ALICE.get(&format!("{note}.acl"));
    for webid in &webids {
        assert_eq!(rules.matches(webid).count(), 1, "{rules}");
    }
    assert_eq!([BOB.status(&note), CAROL.status(&note)], [200, 403]);
}
