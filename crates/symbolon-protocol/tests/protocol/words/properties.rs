//! What holds for any text.

use symbolon_protocol::words::{Grade, Grammar, Reading};
use symbolon_rdf::Limits;

use super::corpus::{FILES, cases};
use super::{expand, fields, summary};

fn sentences() -> impl Iterator<Item = String> {
    let lines = include_str!("sentences/everyday.txt").lines();
    lines.filter(|line| line.contains('$') && !line.starts_with("== ")).map(expand)
}

#[test]
fn no_request_survives_a_negation_a_condition_or_a_second_address() {
    let grammar = Grammar::new();
    let mut random = fastrand::Rng::with_seed(3);
    let mut tried = 0;
    // Beside a spaced `=`, the new word would become the key or the value.
    let is_fit = |text: &String| !text.contains(" = ") && grammar.read(text).intent().is_some();
    for sentence in sentences().filter(is_fit) {
        for addition in ["never", "unless", "don't", "until Friday", "and urn:x:y", "then delete"] {
            let mut words: Vec<_> = sentence.split(' ').collect();
            words.insert(random.usize(..=words.len()), addition);
            let text = words.join(" ");
            assert_eq!(grammar.read(&text).intent(), None, "{text}");
            tried += 1;
        }
    }
    assert!(tried > 1000);
}

#[test]
fn spacing_changes_no_reading() {
    let grammar = Grammar::new();
    for sentence in sentences() {
        let spaced = format!("\u{feff} {}\r\n", sentence.replace("e ", "e\u{a0}\t"));
        assert_eq!(summary(&grammar.read(&spaced)), summary(&grammar.read(&sentence)), "{spaced}");
    }
}

#[test]
fn any_text_is_read_without_a_panic_and_no_address_is_made_up() {
    let pieces: Vec<_> = "read |delete |share | with |https://a.b/|é|😀|\"|'|’|“|<|>|[|](|)|*|`|=|k|-|.|,|:|\\|\n|'s| |mind |ing"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..8_000 {
        let text: String =
            (0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if let Some(intent) = Grammar::new().read(&text).intent() {
            assert!(text.contains(intent.target().unwrap().as_str()), "{text}");
        }
    }
}

/// The labelled sentences, and as many again with a word of another put in.
fn varied_sentences() -> Vec<String> {
    let all: Vec<_> = FILES.into_iter().flat_map(cases).map(|(text, _)| text).collect();
    let mut random = fastrand::Rng::with_seed(11);
    let varied = all.iter().map(|text| {
        let other: Vec<_> = all[random.usize(..all.len())].split(' ').collect();
        let mut words: Vec<_> = text.split(' ').collect();
        words.insert(random.usize(..=words.len()), other[random.usize(..other.len())]);
        words.join(" ")
    });
    varied.collect::<Vec<_>>().into_iter().chain(all).collect()
}

#[test]
fn every_sentence_and_suggestion_that_is_offered_is_read_exactly() {
    let grammar = Grammar::new();
    let exactly = |text: &str, source: &str| {
        let found = grammar.read(text).into_result();
        let found = found.unwrap_or_else(|reason| panic!("{source} → {text}: {reason}"));
        assert_eq!(found.grade(), Grade::Exact, "{source} → {text}");
        found.into_intent()
    };
    for text in varied_sentences() {
        match grammar.read(&text) {
            Reading::Resolved(found) => {
                assert_eq!(fields(&exactly(&found.sentence(), &text)), fields(found.intent()));
            }
            Reading::Refused(reason) | Reading::Unknown(reason) => match reason.suggestion() {
                Some(suggestion) => {
                    let intent = exactly(suggestion, &text);
                    assert!(text.contains(intent.target().unwrap().as_str()), "{text}");
                }
                None => assert!(
                    !text.contains(&expand(" $D ")) || text.contains(['"', '`', '\'']),
                    "{text}"
                ),
            },
        }
    }
}

/// Quadratic work on any of these would take minutes.
#[test]
fn long_repetitive_texts_are_read_through() {
    let mut limits = Limits::peer();
    limits.text_bytes = usize::MAX;
    let grammar = Grammar::new().with_limits(&limits);
    for unit in [
        "please ",
        "“",
        "[",
        "a-",
        "a.",
        "a'a-",
        "k=v,",
        ")",
        "]",
        "urn:a,",
        "thanks ",
        "read and ",
        "x ",
        "a/",
        "`a ",
        "a,",
        "1.",
    ] {
        for start in ["", "read the ", "read https://a.example/", "find k="] {
            let text = format!("{start}{}^ zap ^", unit.repeat(5_000));
            assert_eq!(grammar.read(&text).intent(), None, "{start}{unit}");
        }
    }
}
