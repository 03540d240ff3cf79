//! Whole files of labelled sentences.
//!
//! In `sentences/`, a heading gives the reading of the lines below it: `== refused`, `== unknown`,
//! `== none` for either, `== doubtful` for none or a likely one, or an action with its target,
//! recipient, modes and parameters. `$D` and `$E` stand for documents, `$C` for a container, `$B`
//! for a person and `\n` for a line end.

use symbolon_protocol::words::{Grade, Grammar, Resolution};

use super::{expand, summary, with_revocation};

pub const FILES: [&str; 9] = [
    include_str!("sentences/conversational.txt"),
    include_str!("sentences/doubtful.txt"),
    include_str!("sentences/everyday.txt"),
    include_str!("sentences/exact.txt"),
    include_str!("sentences/idioms.txt"),
    include_str!("sentences/likely.txt"),
    include_str!("sentences/mixed.txt"),
    include_str!("sentences/traps.txt"),
    include_str!("sentences/wordy.txt"),
];

/// Each sentence of a file, with its heading.
pub fn cases(file: &str) -> impl Iterator<Item = (String, String)> {
    let lines = file.lines().filter(|line| !line.is_empty() && !line.starts_with("# "));
    let mut heading = String::new();
    lines.filter_map(move |line| {
        let line = expand(line).replace("\\n", "\n");
        let Some(next) = line.strip_prefix("== ") else { return Some((line, heading.clone())) };
        heading = next.to_owned();
        None
    })
}

fn check(grammar: &Grammar, file: &str) {
    check_graded(grammar, file, None);
}

fn check_graded(grammar: &Grammar, file: &str, grade: Option<Grade>) {
    let mut faults = Vec::new();
    for (text, expected) in cases(file) {
        let reading = grammar.read(&text);
        let found = reading.clone().into_result().ok().as_ref().map(Resolution::grade);
        let is_right = match expected.as_str() {
            "none" => found.is_none(),
            "doubtful" => found != Some(Grade::Exact),
            _ => summary(&reading) == expected && (grade.is_none() || found == grade),
        };
        if !is_right {
            faults
                .push(format!("{text}\n    is {} ({found:?}), not {expected}", summary(&reading)));
        }
    }
    assert!(cases(file).count() > 0 && faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn plain_sentences_are_exact() {
    check_graded(&Grammar::new(), include_str!("sentences/exact.txt"), Some(Grade::Exact));
}

#[test]
fn freer_sentences_are_likely() {
    check_graded(&Grammar::new(), include_str!("sentences/likely.txt"), Some(Grade::Likely));
}

#[test]
fn what_could_be_misread_is_never_exact() {
    check(&Grammar::new(), include_str!("sentences/doubtful.txt"));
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
