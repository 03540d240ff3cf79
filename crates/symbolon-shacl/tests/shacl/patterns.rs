//! `sh:pattern` follows XPath.

use symbolon_rdf::oxrdf::Literal;

use crate::support::admits;

fn matches(pattern: &str, flags: &str, text: &str) -> bool {
    let constraints = format!("sh:pattern {} ; sh:flags '{flags}'", Literal::from(pattern));
    admits(&constraints, &Literal::from(text).to_string())
}

#[test]
fn patterns_mean_what_xpath_says() {
    for (pattern, flags, hit, miss) in [
        ("b", "", "abc", "B"),
        ("^a$", "", "a", "a\n"),
        ("^b$", "m", "a\nb\nc", "ab"),
        ("^a.b$", "", "a🍕b", "a\rb"),
        ("^a.b$", "s", "a\nb", "ab"),
        ("^éa$", "i", "ÉA", "ea"),
        (r"^\p{Lu}$", "i", "É", "é"),
        ("^a b [ ]$", "x", "ab ", "a b "),
        ("a.b", "q", "a.b", "axb"),
        ("A+", "qi", "a+", "aa"),
        (r"^\d$", "", "٣", "x"),
        (r"^\s$", "", "\t", "\u{A0}"),
        (r"^\w+$", "", "é$9", "a_b"),
        (r"^[\w-]+$", "", "a-é", "a b"),
        (r"^[^\W]$", "", "a", "!"),
        (r"^\i\c*$", "", "_a-1", "1a"),
        ("^[a-z-[aeiou]]$", "", "b", "e"),
        ("^[^a-z-[0-9]]$", "", "A", "5"),
        ("^[a-z-[b-y-[c]]]+$", "", "azc", "d"),
        ("^[a&&b~~]+$", "", "a&b~", "c"),
        ("^[+--]$", "", ",", "a"),
        (r"^\p{IsBasicLatin}+$", "", "abc", "é"),
        (r"^\P{IsGreek}$", "", "a", "λ"),
        (r"^\p{IsTamil}\p{IsLatin-1Supplement}\p{IsEmoticons}$", "", "தé😀", "तé😀"),
        ("^(a+)?b$", "", "b", "cb"),
        ("^(?:ab|λ){2}$", "", "abλ", "abμ"),
        (r"^https:\/\/\<", "", "https://<", "https://a"),
        (r"\bé\b", "", "à é", "àé"),
        (r"^\p{L}{1,1000}$", "", "Ελλάδα", "a1"),
    ] {
        assert!(matches(pattern, flags, hit), "/{pattern}/{flags} should match {hit:?}");
        assert!(!matches(pattern, flags, miss), "/{pattern}/{flags} should not match {miss:?}");
    }
}

/// Patterns are rewritten over a smaller alphabet; that must change no answer.
#[test]
fn generated_patterns_agree_with_the_plain_regex() {
    const ATOMS: [&str; 12] = [
        "a",
        "é",
        "λ",
        "🍕",
        ".",
        "[^a]",
        "[à-ü]",
        "[^é-λ]",
        r"\p{Lu}",
        r"\P{L}",
        "(a|éλ)",
        "(é+|[α-ω]?)",
    ];
    const CHARACTERS: [char; 10] = ['a', 'A', '1', 'é', 'è', 'É', 'λ', 'μ', '🍕', '\u{80}'];
    let mut random = fastrand::Rng::with_seed(1);
    for _ in 0..150 {
        let mut piece = |_| {
            [random.choice(ATOMS).unwrap(), random.choice(["", "", "*", "+", "?", "{2}"]).unwrap()]
                .concat()
        };
        let pattern = format!("^{}$", (0..3).map(&mut piece).collect::<String>());
        let plain = regex::Regex::new(&pattern).unwrap();
        let texts: Vec<String> = (0..40)
            .map(|n| (0..n % 5).map(|_| random.choice(CHARACTERS).unwrap()).collect())
            .collect();
        let targets: Vec<_> = texts.iter().map(|text| format!("'{text}'")).collect();
        let shapes = format!(
            "[] sh:targetNode {} ; sh:pattern {} .",
            targets.join(", "),
            Literal::from(&*pattern)
        );
        let report = crate::support::validate(&shapes, "");
        for text in &texts {
            let literal = Literal::from(text.as_str());
            let is_refused = report
                .results()
                .iter()
                .any(|result| result.focus_node() == literal.as_ref().into());
            assert_eq!(!is_refused, plain.is_match(text), "/{pattern}/ on {text:?}");
        }
    }
}

#[test]
fn an_underscore_that_fails_a_word_class_is_explained() {
    let shapes = r":S sh:targetNode 'a_b', 'a b' ; sh:pattern '^\\w+$' .";
    let found = crate::support::messages(&crate::support::validate(shapes, ""));
    let explained: Vec<_> = found.iter().filter(|message| message.contains("in XPath")).collect();
    assert!(
        found.len() == 2 && matches!(explained[..], [only] if only.contains("a_b")),
        "{found:?}"
    );
}
