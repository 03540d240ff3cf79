//! What a reading says of itself: its guesses, its suggestion and what it lacks.

use std::path::Path;

use serde_json::json;
use symbolon_protocol::words::{Cause, Grade, Grammar, GuessKind, Reason, Resolution, Slot};

use super::{expand, summary};

fn found(text: &str) -> Resolution {
    Grammar::new().read(&expand(text)).into_result().unwrap()
}

fn reason(text: &str) -> Reason {
    Grammar::new().read(&expand(text)).into_result().unwrap_err()
}

#[test]
fn a_guess_names_the_persons_own_words() {
    for (text, kind, words) in [
        ("Remove the song at $D", GuessKind::SetAside, "the song"),
        ("I need a dry run. Delete $D.", GuessKind::SetAside, "I need a dry run"),
        ("Create $C so it is private", GuessKind::SetAside, "so it is private"),
        ("delete $D 🙄", GuessKind::SetAside, "🙄"),
        ("Scrap $D", GuessKind::Sense, "Scrap"),
        ("add oat milk to $D", GuessKind::Value, "oat milk"),
        ("delte $D", GuessKind::Spelling, "delte"),
        ("Delete https://a.example/Wham!", GuessKind::Address, "https://a.example/Wham"),
        ("share $D with $B", GuessKind::Mode, ""),
        ("grant read access to $B for $D", GuessKind::Recipient, "$B"),
    ] {
        let found = found(text);
        let guesses: Vec<_> = found.guesses().iter().map(|it| (it.kind(), it.words())).collect();
        assert_eq!(guesses, [(kind, expand(words).as_str())], "{text}");
        assert!(found.needs_confirmation());
    }
}

#[test]
fn a_likely_read_goes_ahead_and_says_how_it_was_read() {
    let reading = json!(Grammar::new().parse("raed urn:a:b"));
    let guess =
        json!({"kind": "spelling", "words": "raed", "message": "“raed” was read as “read”"});
    assert_eq!((&reading["grade"], &reading["guesses"]), (&json!("likely"), &json!([guess])));
    assert_eq!(reading["sentence"], "read urn:a:b");
    assert!(reading.get("needsConfirmation").is_none());
}

#[test]
fn parse_gives_no_change_that_rests_on_a_guess() {
    let refusal = Grammar::new().parse(&expand("Remove the song at $D")).into_result().unwrap_err();
    assert_eq!(refusal.cause(), Cause::Unconfirmed);
    assert_eq!(refusal.suggestion(), Some(expand("delete $D").as_str()));
    assert!(refusal.to_string().contains("“the song” was set aside"));
    assert_eq!(summary(&Grammar::new().parse(&expand("share $D with $B"))), expand("grant $D $B"));
}

#[test]
fn a_suggestion_keeps_the_address_and_the_text_and_is_never_what_was_ruled_out() {
    for (text, suggestion) in [
        ("add \"oat milk\" to $D tomorrow", "append text=\"oat milk\" to $D"),
        ("Let $B edit $D for a week", "give $B write access to $D"),
        ("Give $B full access to $D", "give $B read access to $D"),
        ("Read $D and then delete $E", "read $D"),
        ("Don't delete $D", "read $D"),
        ("Delete the last line of $D", "read $D"),
        ("Remove $B's access to $C", "list $C"),
        ("Delete $D. I take that back.", "read $D"),
        ("Drop $D here", "read $D"),
        ("Obliterate $D", "read $D"),
        ("Let $B edit but not delete $D", "give $B read access to $D"),
    ] {
        assert_eq!(reason(text).suggestion(), Some(expand(suggestion).as_str()), "{text}");
    }
    assert_eq!(reason("ponder the universe").suggestion(), None);
}

#[test]
fn a_request_goes_on_with_what_it_lacked() {
    let grammar = Grammar::new();
    let lacking = reason("add milk to my shopping list");
    let missing = lacking.missing().unwrap();
    assert_eq!((lacking.cause(), missing.slot()), (Cause::Incomplete, Slot::Target));
    let again = grammar.complete(missing, "the blue one").into_result().unwrap_err();
    assert_eq!(again.missing(), Some(missing));
    let done = grammar.complete(missing, &expand(" $D\n")).into_result().unwrap();
    assert_eq!(done.sentence(), expand("append text=\"milk\" to $D"));
    assert!(done.needs_confirmation());

    let lacking = reason("share it");
    let half =
        grammar.complete(lacking.missing().unwrap(), &expand("$B")).into_result().unwrap_err();
    let done = grammar.complete(half.missing().unwrap(), &expand("$D"));
    assert_eq!(summary(&done), expand("grant $D $B Read"));

    let wild = grammar.complete(reason("delete it").missing().unwrap(), &expand("$C*"));
    assert_eq!(summary(&wild), "refused");
}

#[test]
fn missing_text_is_taken_as_it_is_given() {
    let missing = found("append to $D").missing_text().unwrap();
    for text in ["don't \"stop\"\nnow ", "C:\\", "\\\"", "“a” \"b\""] {
        let done = Grammar::new().complete(&missing, text).into_result().unwrap();
        assert_eq!(
            (done.grade(), done.intent().parameters()[0].value.as_str()),
            (Grade::Exact, text)
        );
    }
    assert!(found("create $C").missing_text().is_none());
}

#[test]
fn the_manuals_examples_have_the_grades_that_it_gives_them() {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../docs/words.md");
    let manual = std::fs::read_to_string(path).unwrap();
    for (heading, grade) in [
        ("Exact wording", Some(Grade::Exact)),
        ("Likely wording", Some(Grade::Likely)),
        ("Declined wording", None),
    ] {
        let section = manual.split("\n## ").find(|it| it.starts_with(heading)).unwrap();
        let rows = section.lines().filter(|line| line.starts_with('|'));
        let examples: Vec<_> = rows.flat_map(|row| row.split('`').skip(1).step_by(2)).collect();
        assert!(examples.len() > 10, "{heading}");
        for example in examples {
            let text = example.replace("X/", "$C").replace('X', "$D").replace('Y', "$E");
            let text = expand(&text.replace(" B", " $B").replace("$Bu", "Bu"));
            let reading = Grammar::new().read(&text).into_result();
            assert_eq!(reading.as_ref().ok().map(Resolution::grade), grade, "{text}: {reading:?}");
        }
    }
}
