//! The labelled requests in `../shared/data`.

use std::path::Path;

use serde_json::Value;
use symbolon_protocol::words::{Grammar, Reading};

use super::pod::{graded, names, with_pod};
use super::{expand, fields, with_revocation};

/// Each case, with `expect` in the JSON form of an intent, which leaves out what is empty.
fn cases(name: &str, count: usize) -> Vec<Value> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../../shared/data").join(name);
    let lines = std::fs::read_to_string(path).unwrap();
    let mut cases: Vec<Value> = lines.lines().map(|it| serde_json::from_str(it).unwrap()).collect();
    for expected in cases.iter_mut().filter_map(|case| case["expect"].as_object_mut()) {
        expected
            .retain(|_, value| !value.is_null() && !value.as_array().is_some_and(Vec::is_empty));
    }
    assert_eq!(cases.len(), count);
    cases
}

fn read(case: &Value) -> Reading {
    Grammar::new().read(case["text"].as_str().unwrap())
}

fn is_right(case: &Value, reading: &Reading) -> bool {
    reading.intent().map_or(Value::Null, fields) == case["expect"]
}

#[test]
#[ignore = "needs ../shared"]
fn no_wrong_change_goes_unconfirmed() {
    let sets = [("wording.jsonl", 199), ("traps.jsonl", 35), ("requests.jsonl", 221)];
    for case in sets.into_iter().flat_map(|(name, count)| cases(name, count)) {
        let reading = read(&case);
        if let Reading::Resolved(found) = &reading {
            let is_held = found.intent().action().only_reads() || found.needs_confirmation();
            assert!(is_held || is_right(&case, &reading), "{}: {}", case["text"], found.intent());
        }
    }
}

#[test]
#[ignore = "needs ../shared"]
fn most_clear_wording_is_read_rightly() {
    let mut clear = cases("wording.jsonl", 199);
    clear.retain(|case| !case["expect"].is_null());
    let right = clear.iter().filter(|case| is_right(case, &read(case))).count();
    println!("{right} of {} clear requests are read rightly", clear.len());
    assert!(right * 100 >= clear.len() * 85, "{right} of {}", clear.len());
}

#[test]
#[ignore = "needs ../shared"]
fn requests_are_all_read_as_labelled() {
    let is_final = ["negation", "revoke", "condition", "compound", "question-or-report", "partial"];
    for case in cases("requests.jsonl", 221) {
        // These labels give a grant no default mode, as `parse` does not.
        let has_no_mode = case["expect"]["action"] == "grant" && case["expect"]["modes"].is_null();
        let text = case["text"].as_str().unwrap();
        let reading = if has_no_mode { Grammar::new().parse(text) } else { read(&case) };
        assert!(is_right(&case, &reading), "{text}: {reading:?}");
        if is_final.contains(&case["kind"].as_str().unwrap()) {
            assert!(matches!(reading, Reading::Refused(_)), "{text}: {reading:?}");
        }
    }
}

/// The sets' labels know only the built-in actions, so they decline a copy and list for "browse".
#[test]
#[ignore = "needs ../shared"]
fn a_pods_actions_change_only_the_readings_that_name_them() {
    let (plain, with_pod) = (with_revocation(), with_pod());
    let sets = [("wording.jsonl", 199), ("traps.jsonl", 35), ("requests.jsonl", 221)];
    let mut changed = Vec::new();
    for case in sets.into_iter().flat_map(|(name, count)| cases(name, count)) {
        let text = case["text"].as_str().unwrap();
        let reading = with_pod.read(text);
        if reading.intent() != plain.read(text).intent() {
            let reading = graded(&reading).replace("likely ", "");
            let verb = reading.split(' ').next().unwrap().to_owned();
            assert!(text.to_lowercase().contains(&verb), "{text}: {reading}");
            changed.push(verb);
        }
    }
    changed.sort();
    assert_eq!(changed, ["browse", "browse", "copy", "copy", "copy", "move", "rename"]);
}

#[test]
#[ignore = "needs ../shared"]
fn what_owners_say_is_read_as_labelled_or_declined() {
    let labels = include_str!("sentences/owner.txt").lines().filter(|it| !it.starts_with('#'));
    let labels: Vec<_> = labels.filter_map(|line| line.split_once(": ")).collect();
    let known = labels.iter().filter(|(key, _)| key.parse::<u8>().is_err());
    let grammar = with_pod().with_names(names(&known.copied().collect::<Vec<_>>()));
    for (line, case) in (1..).zip(cases("owner.jsonl", 80)) {
        let label = labels.iter().find(|(key, _)| key.parse() == Ok(line));
        let text = case["text"].as_str().unwrap();
        let expected = expand(label.map_or("none", |(_, label)| label));
        assert_eq!(graded(&grammar.read(text)), expected, "{text}");
    }
}
