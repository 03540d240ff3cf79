//! What holds for any text.

use symbolon_protocol::words::Grammar;
use symbolon_rdf::Limits;

use super::{expand, summary};

fn sentences() -> impl Iterator<Item = String> {
    let lines = include_str!("sentences/everyday.txt").lines();
    lines.filter(|line| line.contains('$') && !line.starts_with("== ")).map(expand)
}

#[test]
fn no_request_survives_a_negation_a_condition_or_a_second_address() {
    let grammar = Grammar::new();
    let mut random = fastrand::Rng::with_seed(3);
    let mut tried = 0;
    for sentence in sentences().filter(|text| grammar.parse(text).intent().is_some()) {
        for addition in ["never", "unless", "don't", "until Friday", "and urn:x:y", "then delete"] {
            let mut words: Vec<_> = sentence.split(' ').collect();
            words.insert(random.usize(..=words.len()), addition);
            let text = words.join(" ");
            assert_eq!(grammar.parse(&text).intent(), None, "{text}");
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
        assert_eq!(
            summary(&grammar.parse(&spaced)),
            summary(&grammar.parse(&sentence)),
            "{spaced}"
        );
    }
}

#[test]
fn any_text_is_read_without_a_panic_and_no_address_is_made_up() {
    let pieces: Vec<_> = "read |delete |share | with |https://a.b/|é|😀|\"|'|’|“|<|>|[|](|)|*|`|=|k|-|.|,|:|\\|\n|'s| |mind |ing"
        .split('|')
        .collect();
    let mut random = fastrand::Rng::with_seed(7);
    for _ in 0..20_000 {
        let text: String =
            (0..random.usize(..9)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if let Some(intent) = Grammar::new().parse(&text).intent() {
            assert!(text.contains(intent.target().unwrap().as_str()), "{text}");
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
    ] {
        for start in ["", "read the ", "read https://a.example/", "find k="] {
            let text = format!("{start}{}^ zap", unit.repeat(10_000));
            assert_eq!(grammar.parse(&text).intent(), None, "{start}{unit}");
        }
    }
}
