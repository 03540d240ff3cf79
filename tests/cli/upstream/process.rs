//! The life of a server's process.

use std::thread;

use serde_json::json;

use super::{Gateway, change, read};

fn serving(fault: &str) -> Gateway {
    let gateway = Gateway::new(&[read("echo"), change(fault)]);
    gateway.allow_anyone(&["echo", fault]);
    // The import started it once.
    gateway.sandbox.write("server/starts", "").write("server/ends", "");
    gateway
}

#[test]
fn concurrent_calls_share_one_child_and_each_gets_its_own_answer() {
    let gateway = serving("write");
    let server = gateway.serve();
    thread::scope(|scope| {
        for (number, tool) in ["echo", "write"].repeat(3).into_iter().enumerate() {
            let (gateway, server, arguments) = (&gateway, &server, json!({"n": number}));
            scope.spawn(move || {
                let answer = gateway.ask_at(server, tool, &arguments).exits(0).json();
                assert_eq!(answer["result"]["json"], arguments);
            });
        }
    });
    assert_eq!(gateway.noted("starts").len(), 1);
}

#[test]
fn a_child_that_dies_leaves_the_outcome_unknown_and_is_checked_when_restarted() {
    let gateway = serving("die");
    let server = gateway.serve();
    gateway.ask_at(&server, "die", "{}").exits(3).on_stdout("outcome-unknown");
    gateway.ask_at(&server, "echo", "{}").exits(0);
    gateway.ask_at(&server, "die", "{}").exits(3);
    gateway.offer(&[change("echo")]);
    gateway.ask_at(&server, "echo", "{}").exits(1).on_stdout("symbolon sync");
    assert_eq!(gateway.noted("calls"), ["die {}", "echo {}", "die {}"]);
    assert_eq!(gateway.noted("starts").len(), 3);
}

#[test]
fn a_child_that_hangs_or_floods_is_replaced() {
    for (fault, message) in [("hang", "did not answer within 5s"), ("flood", "the limit of")] {
        let gateway = serving(fault);
        gateway.configure("[outbound]\ntimeout = \"5s\"");
        let server = gateway.serve();
        let run = gateway.ask_at(&server, fault, "{}");
        run.exits(3).on_stdout("outcome-unknown").on_stdout(message);
        gateway.ask_at(&server, "echo", "{}").exits(0);
        assert_eq!(gateway.noted("starts").len(), 2);
    }
}

#[test]
fn a_child_is_first_asked_to_end_and_its_log_stays_off_stdout() {
    let gateway = serving("write");
    let run = gateway.ask("echo", "{}").exits(0);
    assert!(!run.stdout.contains("banner") && !run.stdout.contains("for the log"), "{run:?}");
    assert_eq!(gateway.noted("ends"), ["stdin was closed"]);
}

#[test]
#[cfg(target_os = "linux")]
fn a_child_that_ignores_stdin_ends_even_if_the_agent_is_killed() {
    let gateway = serving("write");
    gateway.sandbox.write("server/stubborn", "");
    gateway.ask("echo", "{}").exits(0);
    let server = gateway.serve();
    gateway.ask_at(&server, "echo", "{}").exits(0);
    // A process that has ended, reaped or not, has no command line.
    let runs = |id: &String| {
        std::fs::read(format!("/proc/{id}/cmdline")).is_ok_and(|line| !line.is_empty())
    };
    let children = gateway.noted("starts");
    assert!(runs(&children[1]));
    drop(server);
    let pause = || thread::sleep(std::time::Duration::from_millis(50));
    assert!((0..1_200).inspect(|_| pause()).any(|_| !children.iter().any(runs)));
}
