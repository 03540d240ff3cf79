//! Guesses, suggestions, names and questions, against a pod that is one text document.

use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};

use axum::Router;
use axum::routing::any;
use http::{Method, StatusCode};
use serde_json::json;

use super::mock::Mock;
use super::{ask_local, configure};
use crate::support::{Run, Sandbox};

const BOB: &str = "https://bob.example/profile/card#me";
const LIKELY: &str = "Remove the song at /notes/a.txt";

struct Notes {
    sandbox: Sandbox,
    url: String,
    content: Arc<Mutex<Option<String>>>,
    _pod: Mock,
}

impl Notes {
    fn new() -> Self {
        let content = Arc::new(Mutex::new(Some("eggs\n".to_owned())));
        let held = content.clone();
        let document = move |method: Method, body: String| {
            let mut held = held.lock().unwrap();
            let before = held.clone();
            match method {
                Method::PUT => *held = Some(body),
                Method::DELETE => *held = None,
                _ => {}
            }
            let headers = [("content-type", "text/plain"), ("etag", "\"1\"")];
            std::future::ready(before.map(|text| (headers, text)).ok_or(StatusCode::NOT_FOUND))
        };
        let pod = Mock::start(|_| Router::new().route("/notes/a.txt", any(document)));
        let sandbox = Sandbox::new();
        sandbox.run(&["init", "a", "--pod", &pod.url]).exits(0);
        let root = &pod.url;
        let settings = format!(
            "[[allow]]
             callers = ['local']
             capabilities = ['update', 'append', 'delete', 'grant']
             within = ['{root}/notes/']
             grant_modes = ['Read']
             [names]
             Bob = '{BOB}'
             'shopping list' = '/notes/a.txt'"
        );
        configure(&sandbox, &settings);
        Self { sandbox, url: format!("{root}/notes/a.txt"), content, _pod: pod }
    }

    fn ask(&self, args: &[&str]) -> Run {
        ask_local(&self.sandbox, args)
    }

    fn content(&self) -> Option<String> {
        self.content.lock().unwrap().clone()
    }

    /// Asks on a terminal, at which `typed` is typed. All that the terminal shows is on stdout.
    fn converse(&self, words: &str, typed: &str) -> Run {
        self.sandbox.write("typed", typed);
        let mut script = Command::new("script");
        script.args(["-qec", r#""$SYMBOLON" ask --local a --quiet "$WORDS""#, "/dev/null"]);
        script.env("SYMBOLON", env!("CARGO_BIN_EXE_symbolon")).env("WORDS", words);
        let typed = std::fs::File::open(self.sandbox.path("typed")).unwrap();
        script.env("SHELL", "/bin/sh").env("NO_COLOR", "1").stdin(Stdio::from(typed));
        Run::of(script.current_dir(self.sandbox.path("")))
    }
}

#[test]
fn off_a_terminal_a_likely_change_is_shown_and_sent_only_with_yes() {
    let notes = Notes::new();
    let exact = format!("delete {}", notes.url);
    let run = notes
        .sandbox
        .run_with_stdin(&["ask", "--local", "a", LIKELY], "y\n")
        .exits(1)
        .on_stderr(&format!("read as    {exact}\nguess      “the song” was set aside\n"))
        .on_stderr("dry run    Would delete")
        .on_stderr("nothing was changed")
        .on_stderr("--yes");
    assert!(run.stdout.is_empty() && !run.stderr.contains("\nsent"), "{run:?}");

    let named = [LIKELY, "--message-id", "once", "--format", "json"];
    let json = notes.ask(&named).exits(1).json();
    assert_eq!([&json["sentence"], &json["error"]["suggestion"]], [&json!(exact); 2]);
    assert_eq!(json["needsConfirmation"], true);
    assert_eq!(json["guesses"][0]["words"], "the song");
    assert!(json["dryRun"]["summary"].as_str().unwrap().starts_with("Would delete"));
    notes.ask(&[LIKELY, "--dry-run"]).exits(0).on_stdout("Would delete");
    assert!(notes.content().is_some());

    let json = notes.ask(&[&named[..], &["--yes"]].concat()).exits(0).json();
    assert!(json.get("needsConfirmation").is_none());
    assert_eq!(notes.content(), None);
}

#[test]
fn a_likely_read_goes_ahead_and_says_how_even_when_quiet() {
    let notes = Notes::new();
    let words = format!("read my boarding pass from {}", notes.url);
    let run = notes.ask(&[&words, "--quiet"]).exits(0);
    assert_eq!(run.stdout, "eggs\n");
    run.on_stderr(&format!("read as    read {}\n", notes.url)).on_stderr("boarding pass");

    let exact = notes.ask(&[&format!("read {}", notes.url), "--quiet"]).exits(0);
    assert!(!exact.stderr.contains("read as"), "{exact:?}");
}

#[test]
fn a_refusal_gives_its_suggestion_and_what_is_missing() {
    let notes = Notes::new();
    let (words, exact) = ("delete /notes/a.txt if it is empty", format!("delete {}", notes.url));
    notes.ask(&[words, "--yes"]).exits(1).on_stderr(&format!("suggestion: {exact}"));
    assert_eq!(
        notes.ask(&[words, "--format", "json"]).exits(1).json()["error"]["suggestion"],
        exact
    );

    let json = notes.ask(&["let Eve read /notes/a.txt", "--format", "json"]).exits(1).json();
    assert_eq!(json["error"]["missing"], "recipient");
    assert!(json["error"]["message"].as_str().unwrap().contains("are Bob, shopping list"));
    assert!(notes.content().is_some());
}

#[test]
fn quoted_text_reaches_a_named_document_whose_url_is_shown() {
    let notes = Notes::new();
    let added = notes.ask(&[r#"Add "milk" to the shopping list"#, "--quiet"]).exits(0);
    added.on_stderr(&format!(r#"read as    append text="milk" to {}"#, notes.url));
    assert_eq!(notes.content().unwrap(), "eggs\nmilk\n");
    notes.ask(&[r#"replace the contents of /notes/a.txt with "done""#]).exits(0);
    assert_eq!(notes.content().unwrap(), "done");
}

#[test]
fn a_name_that_cannot_be_used_stops_the_start() {
    let notes = Notes::new();
    configure(&notes.sandbox, "Eve = 'eve'");
    notes.ask(&["list /"]).exits(2).on_stderr("[names]").on_stderr("\"eve\"");
}

#[test]
#[ignore = "needs util-linux's `script`, for a terminal"]
fn a_terminal_is_asked_for_a_yes_and_for_what_is_missing() {
    let notes = Notes::new();
    notes
        .converse("append to it", "nowhere\nshopping list\noat milk\n")
        .exits(0)
        .on_stdout("What is the address to append?")
        .on_stdout("“nowhere” is not a known name")
        .on_stdout("What is the text?");
    assert_eq!(notes.content().unwrap(), "eggs\noat milk\n");

    for no in ["n\n", "\n"] {
        let run = notes.converse(LIKELY, no).exits(1);
        run.on_stdout("Would delete").on_stdout("Send it? [y/N]").on_stdout("nothing was changed");
    }
    assert!(notes.content().is_some());
    notes.converse(LIKELY, "y\n").exits(0).on_stdout("Deleted");
    assert_eq!(notes.content(), None);
}
