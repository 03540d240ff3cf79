//! Whole files of labelled sentences.
//!
//! In `sentences/`, a heading gives the reading of the lines below it: `== refused`, `== unknown`,
//! `== none` for either, or an action with its target, recipient, modes and parameters. `$D` and `$E` stand for
//! documents, `$C` for a container and `$B` for a person.

use std::path::Path;

use serde_json::{Value, json};
use symbolon_protocol::words::{Grammar, Reading};

use super::{expand, fields, summary, with_revocation};

fn check(grammar: &Grammar, file: &str) {
    let mut expected = String::new();
    let mut faults = Vec::new();
    let mut count = 0;
    for line in file.lines().filter(|line| !line.is_empty() && !line.starts_with("# ")) {
        if let Some(heading) = line.strip_prefix("== ") {
            expected = expand(heading);
            continue;
        }
        count += 1;
        let reading = grammar.parse(&expand(line));
        let declined = expected == "none" && reading.intent().is_none();
        if summary(&reading) != expected && !declined {
            let found = reading.into_result().map(|found| format!("WRONG {}", found.intent()));
            let wanted = expected.split(' ').next().unwrap();
            faults.push(format!(
                "{wanted}: {line}\n      {}",
                found.unwrap_or_else(|why| why.to_string())
            ));
        }
    }
    assert!(count > 0 && faults.is_empty(), "{} of {count}:\n{}", faults.len(), faults.join("\n"));
}

#[test]
fn everyday_sentences() {
    check(&Grammar::new(), include_str!("sentences/everyday.txt"));
}

#[test]
fn wordier_sentences() {
    check(&Grammar::new(), include_str!("sentences/wordy.txt"));
}

#[test]
fn mixed_sentences() {
    check(&Grammar::new(), include_str!("sentences/mixed.txt"));
}

#[test]
fn sentences_that_only_look_like_requests() {
    check(&Grammar::new(), include_str!("sentences/traps.txt"));
}

#[test]
fn conversational_sentences() {
    check(&Grammar::new(), include_str!("sentences/conversational.txt"));
}

#[test]
fn idioms_are_not_taken_at_their_word() {
    check(&Grammar::new(), include_str!("sentences/idioms.txt"));
}

#[test]
fn revocations_where_their_protocol_is_loaded() {
    check(&with_revocation(), include_str!("sentences/revocations.txt"));
}

#[test]
#[ignore = "needs ../shared"]
fn shared_requests_are_all_read_as_labelled() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data/requests.jsonl");
    let lines = std::fs::read_to_string(path).unwrap();
    assert_eq!(lines.lines().count(), 221);
    let mut faults = Vec::new();
    for line in lines.lines() {
        let case: Value = serde_json::from_str(line).unwrap();
        let reading = Grammar::new().parse(case["text"].as_str().unwrap());
        let kind = case["kind"].as_str().unwrap();
        let is_final =
            ["negation", "revoke", "condition", "compound", "question-or-report", "partial"];
        if reading.intent().map_or(json!(null), fields) != case["expect"]
            || (is_final.contains(&kind) && !matches!(reading, Reading::Refused(_)))
        {
            faults.push(format!("{}\n    {}", case["text"], json!(reading)));
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
