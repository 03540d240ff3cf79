//! Requests with no URL.

use super::agent::PodAgent;
use super::people::{ALICE, BOB};

#[test]
#[ignore = "needs a pod"]
fn a_name_and_a_path_are_enough_to_share() {
    let agent = PodAgent::new("names");
    agent.configure(&format!("[names]\nBob = '{}'", BOB.webid));
    let note = agent.note("caf%C3%A9%20menu.txt");
    let path = format!("/{}café menu.txt", agent.container.strip_prefix(&ALICE.pod).unwrap());

    agent.ask(&format!("share \"{path}\" with Bob")).exits(1).on_stderr("Would give");
    assert_eq!(BOB.status(&note), 403);
    let run = agent.ask_with(&format!("let Bob read \"{path}\""), &["--quiet"]).exits(0);
    run.on_stderr(&format!("give {} read access to {note}", BOB.webid));
    assert_eq!(BOB.status(&note), 200);
}
