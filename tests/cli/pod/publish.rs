//! `symbolon protocol publish`.

use http::Request;

use super::agent::PodAgent;
use super::people::{ALICE, BOB, Person, public_status};
use crate::support::Run;

fn publish(agent: &PodAgent, person: &Person, action: &str, url: &str) -> Run {
    let document = agent.sandbox.run(&["protocol", "new", "--action", action, "--id", url]);
    agent.sandbox.write("p.ttl", document.exits(0).stdout);
    agent.save_credentials(person, "login.json");
    let flags = ["--login-file", "login.json", "--format", "json"];
    agent.sandbox.run(&[&["protocol", "publish", "p.ttl", url][..], &flags[..]].concat())
}

#[test]
#[ignore = "needs a pod"]
fn a_published_protocol_is_public_stays_its_owners_and_is_never_overwritten() {
    let agent = PodAgent::new("publish");
    let url = agent.url("protocols/read.ttl");
    let json = publish(&agent, &ALICE, "read", &url).exits(0).json();
    assert_eq!(json["hash"], agent.sandbox.run(&["hash", "p.ttl"]).stdout.trim());
    assert_eq!((public_status(&url), public_status(&agent.url("protocols/"))), (200, 401));
    let first = agent.sandbox.read("p.ttl");

    publish(&agent, &ALICE, "list", &url).exits(1).on_stderr("already exists");
    assert_eq!(ALICE.get(&url), first);
    assert_eq!(BOB.send(Request::delete(&url), "").status(), 403);
    assert_eq!(ALICE.status(&format!("{url}.acl")), 200);
    assert!(ALICE.send(Request::delete(&url), "").status().is_success());
}

#[test]
#[ignore = "needs a pod"]
fn without_control_it_is_published_only_in_a_public_container() {
    let agent = PodAgent::new("publish-as-guest");
    let (url, alice, bob) = (agent.url("read.ttl"), &ALICE.webid, &BOB.webid);
    let share = |readers: &str| {
        let rule = "a acl:Authorization ; acl:accessTo <./> ; acl:default <./> ; acl:mode acl:Read";
        let acl = format!(
            "PREFIX acl: <http://www.w3.org/ns/auth/acl#>
             <#alice> {rule}, acl:Write, acl:Control ; acl:agent <{alice}> .
             <#bob> {rule}, acl:Write ; acl:agent <{bob}> . <#readers> {rule} ; {readers} ."
        );
        ALICE.put(&agent.url(".acl"), "text/turtle", acl);
    };
    share("acl:agentClass acl:AuthenticatedAgent");
    publish(&agent, &BOB, "read", &url).exits(1).on_stderr("deleted again");
    assert_eq!(ALICE.status(&url), 404);

    share("acl:agentClass <http://xmlns.com/foaf/0.1/Agent>");
    publish(&agent, &BOB, "read", &url).exits(0);
    assert_eq!((public_status(&url), ALICE.status(&format!("{url}.acl"))), (200, 404));
}
