//! Replicas share tokens through the ledger.

use std::fs;

use super::*;

fn issue(sandbox: &Sandbox, caller: &str) -> String {
    sandbox.run(&["token", "new", "agent", caller]).exits(0).stdout.trim().to_owned()
}

fn accepts(server: &Server, token: &str) -> bool {
    match status(server, "/permissions", Some(token)) {
        200 => true,
        401 => false,
        other => panic!("{other}"),
    }
}

fn callers(sandbox: &Sandbox) -> Vec<String> {
    let listed = sandbox.run(&["token", "list", "agent", "--format", "json"]).exits(0).json();
    listed.as_array().unwrap().iter().map(|it| it["caller"].as_str().unwrap().into()).collect()
}

#[tokio::test]
async fn a_token_s_file_is_taken_into_the_ledger_and_so_is_its_removal() {
    let kitchen = Kitchen::new().await;
    let sandbox = &kitchen.sandbox;
    let (bob, carol) = (issue(sandbox, "bob"), issue(sandbox, "carol"));
    let server = kitchen.serve();
    assert!(accepts(&server, &bob) && accepts(&server, &carol) && !accepts(&server, "sym_guess"));

    // A program that was written for release 0.1.0 revokes by removing the file.
    let folder = symbolon_runtime::folder::Folder::open(sandbox.path("agent")).unwrap();
    folder.tokens().revoke("bob").unwrap();
    assert!(!accepts(&server, &bob));
    stop(server);
    stop(kitchen.serve());

    fs::remove_dir_all(sandbox.path("agent/.state/tokens")).unwrap();
    let server = kitchen.serve();
    assert!(!accepts(&server, &bob) && accepts(&server, &carol));
    assert_eq!(callers(sandbox), ["alice", "carol"]);
    sandbox.run(&["token", "revoke", "agent", "carol"]).exits(0).on_stdout("carol");
    assert!(!accepts(&server, &carol));
}

#[tokio::test]
async fn a_restored_backup_brings_no_revoked_token_back() {
    let kitchen = Kitchen::new().await;
    let (sandbox, bob) = (&kitchen.sandbox, issue(&kitchen.sandbox, "bob"));
    stop(kitchen.serve());
    sandbox.run(&["ledger", "backup", "agent", "backup"]).exits(0);
    sandbox.run(&["token", "revoke", "agent", "bob"]).exits(0);
    sandbox.run(&["ledger", "restore", "agent", "backup"]).exits(0);
    assert!(!accepts(&kitchen.serve(), &bob));
    assert_eq!(callers(sandbox), ["alice"]);
}

#[tokio::test]
#[ignore = "needs PostgreSQL: .ci/peers/postgres.sh"]
async fn replicas_with_folders_of_their_own_share_tokens() {
    let (first, second) = (Kitchen::new().await, Kitchen::new().await);
    let (here, there) = (&first.sandbox, &second.sandbox);
    first.use_postgres().await;
    here.run(&["key", "new", "agent"]).exits(0);
    for file in ["agent/agent.toml", KEY] {
        there.write(file, here.read(file));
    }
    let servers = [first.serve(), second.serve()];
    assert_eq!(first.order(&servers[1].url, "a").await.unwrap().outcome, "completed");

    let bob = issue(here, "bob");
    assert!(servers.iter().all(|server| accepts(server, &bob)));
    assert_eq!(callers(there), ["alice", "alice", "bob"]);
    there.run(&["token", "revoke", "agent", "bob"]).exits(0);
    assert!(!servers.iter().any(|server| accepts(server, &bob)));
    assert!(!accepts(&first.serve(), &bob));
}
