//! Words for a pod's further actions.

use symbolon_protocol::words::{Grade, Grammar, Names, Reading};
use symbolon_protocol::{Action, PinnedProtocol};

use super::corpus::{FILES, cases};
use super::{expand, fields, protocol, summary, with_revocation};

const ACTIONS: [(&str, &str); 9] = [
    ("copy", "Copy"),
    ("move", "Move"),
    ("rename", "Rename"),
    ("find", "Find"),
    ("browse", "Browse"),
    ("access", "Access"),
    ("shared", "Shared"),
    ("share-public", "SharePublic"),
    ("unshare-public", "UnsharePublic"),
];
const READS: [&str; 4] = ["find", "browse", "access", "shared"];

fn type_iri(class: &str) -> String {
    format!("urn:symbolon:vocab:{class}Action")
}

fn protocols() -> impl Iterator<Item = PinnedProtocol> {
    let about = |name| format!("skos:altLabel {name:?}");
    ACTIONS.into_iter().map(move |(name, class)| protocol(&type_iri(class), 1, &about(name)))
}

pub fn with_pod() -> Grammar {
    protocols().fold(with_revocation(), |grammar, protocol| grammar.with_protocol(&protocol))
}

pub fn names(known: &[(&str, &str)]) -> Names {
    let names = Names::new().with_root(&expand("$C")).unwrap();
    known.iter().fold(names, |names, (name, iri)| names.with_name(name, &expand(iri)).unwrap())
}

fn own_names() -> Names {
    names(&[("Bob", "$B"), ("budget", "/money/budget.xlsx"), ("photos", "/pictures/")])
}

/// A reading as the headings of `pod.txt` have it.
pub fn graded(reading: &Reading) -> String {
    let Reading::Resolved(found) = reading else { return "none".to_owned() };
    let short = |text: String, (name, class): &(&str, &str)| text.replace(&type_iri(class), name);
    let grade = if found.grade() == Grade::Likely { "likely " } else { "" };
    format!("{grade}{}", ACTIONS.iter().fold(summary(reading), short))
}

fn sentences() -> impl Iterator<Item = (String, String)> {
    cases(include_str!("sentences/pod.txt"))
}

#[test]
fn each_sentence_has_its_reading_and_only_a_likely_change_needs_confirmation() {
    let (grammar, mut faults) = (with_pod().with_names(own_names()), Vec::new());
    for (text, expected) in sentences() {
        let reading = grammar.read(&text);
        if graded(&reading) != expected {
            faults.push(format!("{text}\n    is {}, not {expected}", graded(&reading)));
        } else if let Reading::Resolved(found) = reading {
            let action = expected.strip_prefix("likely ").and_then(|it| it.split(' ').next());
            let is_guessed_change = action.is_some_and(|it| !READS.contains(&it));
            assert_eq!(found.needs_confirmation(), is_guessed_change, "{text}");
            let again = with_pod().read(&found.sentence()).into_result();
            let again = again.unwrap_or_else(|why| panic!("{}: {why}", found.sentence()));
            assert_eq!(again.grade(), Grade::Exact, "{}", found.sentence());
            assert_eq!(fields(again.intent()), fields(found.intent()), "{text}");
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn an_action_is_read_only_where_its_own_protocol_is_loaded() {
    let only_copy = Grammar::new().with_protocol(&protocols().next().unwrap());
    let (grammar, copy) = (only_copy.with_names(own_names()), type_iri("Copy"));
    for (text, _) in sentences() {
        let action = grammar.read(&text).intent().map(|it| it.action().clone());
        assert!(action.is_none_or(|it| it.is_built_in() || it.name() == copy), "{text}");
    }
    assert_eq!(graded(&grammar.read("browse /notes/")), expand("list $Cnotes/"));
}

#[test]
fn no_change_survives_a_negation_a_condition_or_a_second_address() {
    let grammar = with_pod().with_names(own_names());
    for (text, _) in
        sentences().filter(|(text, expected)| expected != "none" && !text.contains('"'))
    {
        for addition in ["never", "unless", "until Friday", "and urn:x:y"] {
            let words: Vec<_> = text.split(' ').collect();
            for (before, after) in (0..=words.len()).map(|at| words.split_at(at)) {
                let text = [before, &[addition], after].concat().join(" ");
                assert_eq!(grammar.read(&text).intent(), None, "{text}");
            }
        }
    }
}

#[test]
fn the_other_actions_changes_are_read_as_they_were() {
    let (plain, with_pod) = (with_revocation(), with_pod());
    for (text, _) in FILES.into_iter().flat_map(cases) {
        let before = plain.read(&text);
        if before.intent().is_some_and(|it| !matches!(it.action(), Action::List | Action::Query)) {
            assert_eq!(summary(&with_pod.read(&text)), summary(&before), "{text}");
        }
    }
}

#[test]
fn each_action_has_an_example_that_is_read_exactly() {
    let grammar = with_pod();
    for protocol in protocols() {
        let action = &protocol.actions()[0];
        let [example] = grammar.examples(action).try_into().unwrap();
        let found = grammar.read(&example).into_result().unwrap();
        assert_eq!((found.intent().action(), found.grade()), (action, Grade::Exact), "{example}");
    }
}
