//! Granting, revoking and reviewing access. Each effect is checked on the pod as the other person.

use std::thread;

use http::Request;
use serde_json::{Value, json};

use super::agent::PodAgent;
use super::people::public_status;
use super::servers::{PodServer, on_every_server};
use crate::support::Run;

on_every_server!(
    bob_reads_after_the_grant_and_until_the_revoke,
    a_revoke_that_leaves_access_is_no_success,
    a_grant_is_refused_unless_its_recipient_is_a_webid,
    a_review_says_who_has_access_and_what_is_shared,
    a_name_that_a_file_store_escapes_is_not_overlooked,
    a_grant_says_what_it_does_not_do,
    everyone_reads_only_where_policy_opts_in,
    an_assistant_shares_reviews_and_unshares,
);

const REVIEW: &str = "capabilities = ['access', 'shared', 'unshare-public']";
const PUBLIC: &str = "capabilities = ['share-public']\ngrant_modes = ['Read']\ngrant_public = true";

/// An agent that may review, and that takes the risk of Node Solid Server's weak ETags.
fn sharing_agent(server: PodServer, name: &str) -> PodAgent {
    let agent = PodAgent::on(server, name);
    agent.allow("local", REVIEW);
    if server == PodServer::Node {
        let credentials = "credentials_file = 'credentials.json'";
        agent.sandbox.edit(
            "a/agent.toml",
            credentials,
            &format!("{credentials}\nunsafe_writes = true"),
        );
    }
    agent
}

fn use_skill(agent: &PodAgent, skill: &str, request: &Value, flags: &[&str]) -> Run {
    agent.sandbox.write("request.json", request.to_string());
    let args = ["ask", "--local", "a", "--skill", skill, "--json", "request.json"];
    agent.sandbox.run(&[&args, flags].concat())
}

fn last_outcome(agent: &PodAgent) -> Value {
    let receipts =
        agent.sandbox.run(&["receipts", "list", "a", "--format", "json"]).exits(0).json();
    receipts.as_array().unwrap().last().unwrap()["outcome"].clone()
}

fn bob_reads_after_the_grant_and_until_the_revoke(server: PodServer) {
    let ([alice, bob, carol], agent) = (server.people(), sharing_agent(server, "share"));
    let (note, sibling) = (agent.url("deep/me@work.txt"), agent.note("deep/sibling.txt"));
    let direct = agent.note("deep/me%40work.txt");
    agent.ask(&format!("share read access to {} with {}", agent.container, carol.webid)).exits(0);
    let statuses =
        |url: &str| [alice.status(url), bob.status(url), carol.status(url), public_status(url)];
    assert_eq!(statuses(&direct), [200, 403, 200, 401]);

    let share = format!("share read access to {note} with {}", bob.webid);
    agent.ask_with(&share, &["--dry-run"]).exits(0).on_stdout("Would give");
    assert_eq!(bob.status(&direct), 403);
    assert!(!agent.ask(&share).exits(0).stderr.contains("not checked"));
    assert_eq!(statuses(&direct), [200, 200, 200, 401]);
    assert_eq!(statuses(&sibling), [200, 403, 200, 401]);
    assert_eq!(bob.send(Request::delete(&direct), "").status(), 403);
    alice.put(&direct, "text/plain", "still mine");

    let document = format!("{direct}.{}", if server == PodServer::Acp { "acr" } else { "acl" });
    let rules = alice.get(&document);
    agent.ask(&share).exits(0).on_stdout("already has");
    assert_eq!(alice.get(&document), rules);

    let revoke = format!("stop sharing {note} with {}", bob.webid);
    agent.ask_with(&revoke, &["--dry-run"]).exits(0).on_stdout("Would take away");
    assert_eq!(bob.status(&direct), 200);
    agent.ask(&revoke).exits(0).on_stdout("Took away");
    assert_eq!(statuses(&direct), [200, 403, 200, 401]);
    assert_eq!(alice.status(&document), if server == PodServer::Acp { 200 } else { 404 });
}

fn a_revoke_that_leaves_access_is_no_success(server: PodServer) {
    let ([alice, bob, _], agent) = (server.people(), sharing_agent(server, "left"));
    let (container, note, other) = (&agent.container, agent.note("a.txt"), agent.note("b.txt"));
    let webid = &bob.webid;
    agent.ask(&format!("share read access to {note} with {webid}")).exits(0);
    agent.ask(&format!("share read access to {container} with {webid}")).exits(0);

    let inherited = format!("still has Read access to {other}, inherited from {container}");
    agent.ask(&format!("stop sharing {other} with {webid}")).exits(1).on_stderr(&inherited);
    assert_ne!(last_outcome(&agent), "completed");
    assert_eq!(bob.status(&other), 200);

    let own = format!("{webid} still has Read access to {note}");
    agent.ask(&format!("stop sharing {container} with {webid}")).exits(1).on_stderr(&own);
    assert_ne!(last_outcome(&agent), "completed");
    assert_eq!([bob.status(&other), bob.status(&note)], [403, 200]);

    agent.ask(&format!("stop sharing {note} with {}", alice.webid)).exits(1);
    agent.ask(&format!("stop sharing {note} with {webid}")).exits(0);
    assert_eq!(last_outcome(&agent), "completed");
    assert_eq!([alice.status(&note), bob.status(&note)], [200, 403]);
}

fn a_grant_is_refused_unless_its_recipient_is_a_webid(server: PodServer) {
    let ([_, bob, _], agent) = (server.people(), sharing_agent(server, "webid"));
    let note = agent.note("a.txt");
    let share = |with: &str| agent.ask(&format!("share read access to {note} with {with}"));
    share(bob.webid.trim_end_matches("#me")).exits(1).on_stderr(&bob.webid);
    share(&bob.webid.replace("/bob/", "/bbo/")).exits(1).on_stderr("is not a WebID");
    for class in ["http://xmlns.com/foaf/0.1/Agent", "http://www.w3.org/ns/solid/acp#PublicAgent"] {
        let request = json!({"target": note, "recipient": class, "modes": ["Read"]});
        use_skill(&agent, "grant", &request, &[]).exits(1).on_stderr("not a WebID");
    }
    assert_eq!([bob.status(&note), public_status(&note)], [403, 401]);
    share("https://dan.example/me").exits(0).on_stderr("not an allowed origin");
}

fn a_review_says_who_has_access_and_what_is_shared(server: PodServer) {
    let ([alice, bob, carol], agent) = (server.people(), sharing_agent(server, "review"));
    let (inner, note, other) = (agent.url("in/"), agent.note("in/a.txt"), agent.note("b.txt"));
    agent.ask(&format!("share read access to {inner} with {}", bob.webid)).exits(0);
    agent.ask(&format!("share write access to {other} with {}", carol.webid)).exits(0);

    let review = agent.ask(&format!("who has access to {note}")).exits(0);
    assert!(!review.stdout.contains(&carol.webid), "{review:?}");
    review
        .on_stdout(&format!("{}: Read, Write and Control, inherited from", alice.webid))
        .on_stdout(&format!("{}: Read, inherited from {inner}", bob.webid));
    let words = format!("what is shared with {} in {}", bob.webid, agent.container);
    assert_eq!(agent.result(&words, &[])["values"], json!([inner, note]));
    let statuses = [&agent.container, &inner, &note, &other].map(|url| bob.status(url));
    assert_eq!(statuses, [403, 200, 200, 403]);
    let root = &alice.pod;
    agent.configure(&format!("[[allow]]\ncallers = ['local']\nwithin = ['{root}']\n{REVIEW}"));
    use_skill(&agent, "access", &json!({"target": alice.pod}), &[])
        .exits(0)
        .on_stdout(&alice.webid);
}

fn everyone_reads_only_where_policy_opts_in(server: PodServer) {
    let agent = sharing_agent(server, "public");
    let (note, other) = (agent.note("a.txt"), agent.note("b.txt"));
    let ask = |skill, target: &str| use_skill(&agent, skill, &json!({"target": target}), &[]);
    ask("share-public", &note).exits(1).on_stderr("Policy does not let");
    assert_eq!(public_status(&note), 401);

    agent.allow("local", PUBLIC);
    agent.ask(&format!("make {note} public")).exits(0);
    assert_eq!([public_status(&note), public_status(&other)], [200, 401]);
    ask("access", &note).exits(0).on_stdout("everyone: Read");
    let bob = &server.people()[1].webid;
    agent.ask(&format!("stop sharing {note} with {bob}")).exits(1).on_stderr("as everyone does");
    ask("unshare-public", &agent.container).exits(1).on_stderr(&note);
    agent.ask(&format!("stop sharing {note} publicly")).exits(0);
    assert_eq!(public_status(&note), 401);
}

fn an_assistant_shares_reviews_and_unshares(server: PodServer) {
    let ([alice, bob, _], agent) = (server.people(), sharing_agent(server, "mcp"));
    agent.allow("local", PUBLIC);
    let (note, mut host) = (agent.note("a.txt"), agent.host());
    let (target, of_bob) =
        (json!({"target": note}), json!({"target": note, "recipient": bob.webid}));
    host.call("grant", json!({"target": note, "recipient": bob.webid, "modes": ["Read"]}));
    assert_eq!([bob.status(&note), public_status(&note)], [200, 401]);
    assert_eq!(host.call("access", target.clone())["values"], json!([alice.webid, bob.webid]));
    let shared = host.call("shared", json!({"target": agent.container, "recipient": bob.webid}));
    assert_eq!(shared["values"], json!([note]));

    host.call("share-public", target.clone());
    assert_eq!(public_status(&note), 200);
    assert_eq!(host.call("revoke", of_bob.clone())["error"]["code"], "conflict");
    host.call("unshare-public", target);
    assert_eq!([bob.status(&note), public_status(&note)], [403, 401]);
    assert!(host.call("revoke", of_bob)["error"].is_null());
    host.close();
}

#[test]
#[ignore = "needs a pod"]
fn without_the_opt_in_nothing_is_shared_on_node_solid_server() {
    let ([alice, bob, _], agent) =
        (PodServer::Node.people(), PodAgent::on(PodServer::Node, "weak"));
    agent.allow("local", PUBLIC);
    let note = agent.note("a.txt");
    let share = format!("share read access to {note} with {}", bob.webid);
    for flags in [&["--dry-run"][..], &[]] {
        agent
            .ask_with(&share, flags)
            .exits(1)
            .on_stderr("no strong ETag")
            .on_stderr("unsafe_writes");
    }
    use_skill(&agent, "share-public", &json!({"target": note}), &[]).exits(1).on_stderr("ETag");
    assert_eq!([alice.status(&format!("{note}.acl")), bob.status(&note)], [404, 403]);
    use_skill(&agent, "access", &json!({"target": note}), &[]).exits(0).on_stdout(&alice.webid);
}

#[test]
#[ignore = "needs a pod"]
fn a_rule_that_only_node_solid_server_enforces_is_revoked_too() {
    let ([alice, bob, _], agent) =
        (PodServer::Node.people(), sharing_agent(PodServer::Node, "untyped"));
    let (container, note) = (&agent.container, agent.note("a.txt"));
    let rules = format!(
        "@prefix acl: <http://www.w3.org/ns/auth/acl#> .
         <#a> a acl:Authorization ; acl:agent <{}> ; acl:accessTo <./> ; acl:default <./> ;
             acl:mode acl:Read, acl:Write, acl:Control .
         <#b> acl:agent <{}> ; acl:defaultForNew <./> ; acl:mode acl:Read .",
        alice.webid, bob.webid
    );
    alice.put(&format!("{container}.acl"), "text/turtle", rules);
    agent.ask(&format!("stop sharing {note} with {}", bob.webid)).exits(3).on_stderr("still has");
    assert_eq!(bob.status(&note), 200);
    agent.ask(&format!("stop sharing {container} with {}", bob.webid)).exits(0);
    assert_eq!(bob.status(&note), 403);
}

/// The server's own engine is the judge of how policies combine.
#[test]
#[ignore = "needs a pod"]
fn policies_are_evaluated_as_the_server_evaluates_them() {
    let ([alice, bob, carol], agent) =
        (PodServer::Acp.people(), sharing_agent(PodServer::Acp, "acp"));
    let policies = [
        "[ acp:allow acl:Read ; acp:allOf <#bob>, <#both> ]",
        "[ acp:allow acl:Read ; acp:allOf <#both> ; acp:anyOf <#bob>, [] ]",
        "[ acp:allow acl:Read ; acp:anyOf <#both> ; acp:noneOf <#bob> ]",
        "[ acp:allow acl:Read ; acp:noneOf <#bob> ]",
        "[ acp:allow acl:Read ; acp:allOf <#both>, [] ]",
        "[ acp:allow acl:Read ; acp:anyOf [ acp:client acp:PublicClient ] ]",
        "[ acp:allow acl:Read ; acp:anyOf [ acp:agent acp:AuthenticatedAgent ] ],
         [ acp:deny acl:Read ; acp:anyOf <#bob> ]",
    ];
    let notes = Vec::from_iter(policies.iter().enumerate().map(|(number, policy)| {
        let note = agent.note(&format!("{number}.txt"));
        let acr = format!(
            "PREFIX acl: <http://www.w3.org/ns/auth/acl#> PREFIX acp: <http://www.w3.org/ns/solid/acp#>
             [] acp:resource <{note}> ; acp:accessControl [ acp:apply {policy} ] .
             <#bob> acp:agent <{0}> . <#both> acp:agent <{0}>, <{1}> .",
            bob.webid, carol.webid
        );
        alice.put(&format!("{note}.acr"), "text/turtle", acr);
        note
    }));
    for person in [bob, carol] {
        let request = json!({"target": agent.container, "recipient": person.webid});
        let shared = use_skill(&agent, "shared", &request, &["--format", "json"]).exits(0).json();
        let readable = Vec::from_iter(notes.iter().filter(|note| person.status(note) == 200));
        assert_eq!(readable.len(), 3);
        assert_eq!(shared["result"]["values"], json!(readable));
    }
}

/// Each grant runs in an agent of its own, so only the pod's conditions keep them apart.
#[test]
#[ignore = "needs a pod"]
fn ten_concurrent_grants_all_survive() {
    for (server, extension) in [(PodServer::Wac, "acl"), (PodServer::Acp, "acr")] {
        let ([alice, bob, carol], agent) = (server.people(), PodAgent::on(server, "race"));
        let note = agent.note("a.txt");
        let mut webids = Vec::from_iter((0..9).map(|n| format!("https://friend{n}.example/me")));
        webids.push(bob.webid.clone());
        thread::scope(|scope| {
            for webid in &webids {
                let words = format!("share read access to {note} with {webid}");
                let agent = &agent;
                scope.spawn(move || agent.ask(&words).exits(0));
            }
        });
        let rules = alice.get(&format!("{note}.{extension}"));
        for webid in &webids {
            assert_eq!(rules.matches(webid).count(), 1, "{rules}");
        }
        assert_eq!([bob.status(&note), carol.status(&note)], [200, 403]);
    }
}

fn a_name_that_a_file_store_escapes_is_not_overlooked(server: PodServer) {
    let (agent, [_, bob, _]) = (sharing_agent(server, "escaped"), server.people());
    agent.allow("local", "capabilities = ['find']");
    let (folder, note) = (&agent.container, agent.note("at%2010%3A30/Why%3F.md"));
    agent.ask(&format!("share read access to <{note}> with {}", bob.webid)).exits(0);
    assert_eq!(bob.status(&note), 200);
    agent.ask(&format!("stop sharing {folder} with {}", bob.webid)).exits(1).on_stderr(&note);
    let shared = agent.result(&format!("what is shared with {} in {folder}", bob.webid), &[]);
    assert_eq!(shared["values"], json!([note]));
    let found = agent.result(&format!("find files in {folder} named \"why?\""), &[]);
    assert_eq!(found["json"]["entries"][0]["name"], "at 10:30/Why?.md");
}

fn a_grant_says_what_it_does_not_do(server: PodServer) {
    let (agent, [_, bob, _]) = (sharing_agent(server, "partly"), server.people());
    let let_bob = |what: &str| agent.ask(&format!("let {} {what} {}", bob.webid, agent.container));
    let_bob("edit").exits(0).on_stderr("has no Read access");
    let_bob("only read").exits(0).on_stderr("keeps Write access");
}
