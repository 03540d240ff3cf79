//! Rewrites what patterns written for Python or JavaScript use and XPath lacks.
//!
//! Look-around and back-references become named groups, which `regex_syntax` can parse and
//! [`super::lookaround`] gives their meaning.

use std::ops::RangeInclusive;

use symbolon_rdf::{Budget, LimitExceeded};

pub(super) const AHEAD: &str = "ahead";
pub(super) const NOT_AHEAD: &str = "notAhead";
pub(super) const BEHIND: &str = "behind";
pub(super) const NOT_BEHIND: &str = "notBehind";
/// These two are followed by the number of the user's group.
pub(super) const GROUP: &str = "group";
pub(super) const REFERENCE: &str = "reference";

const ASSERTIONS: [(&str, &str); 4] =
    [("(?=", AHEAD), ("(?!", NOT_AHEAD), ("(?<=", BEHIND), ("(?<!", NOT_BEHIND)];
const HIGH_SURROGATES: RangeInclusive<u32> = 0xD800..=0xDBFF;
const LOW_SURROGATES: RangeInclusive<u32> = 0xDC00..=0xDFFF;
const WORD: &str = r"\p{L}\p{M}\p{N}_";
/// A class with no member.
const NOTHING: &str = r"[^\s\S]";

type Ranges = Vec<RangeInclusive<u32>>;

/// A pattern that [`super::xpath`] can translate.
#[derive(Default)]
pub(super) struct Rewritten {
    pub(super) text: String,
    /// What it used that XPath lacks, or reads otherwise.
    pub(super) liberties: Vec<&'static str>,
    /// Whether it has look-around or a back-reference.
    pub(super) needs_lookaround: bool,
    groups: usize,
}

pub(super) fn rewrite(mut rest: &str, budget: &mut Budget) -> Result<Rewritten, LimitExceeded> {
    let mut pattern = Rewritten::default();
    while !rest.is_empty() {
        rest = match surrogate_pair(rest) {
            Some((highs, lows, rest)) => {
                pattern.take("surrogates", &encoded_by(&highs, &lows, budget)?);
                rest
            }
            None => pattern.next(rest),
        };
    }
    Ok(pattern)
}

/// Each method takes the rest of the pattern, and gives what is left after it.
impl Rewritten {
    fn take(&mut self, liberty: &'static str, text: &str) {
        self.text += text;
        if !self.liberties.contains(&liberty) {
            self.liberties.push(liberty);
        }
    }

    /// The name ends in its own position, since no two groups may share one.
    fn open(&self, name: &str) -> String {
        format!("(?P<{name}_{}>", self.text.len())
    }

    fn next<'p>(&mut self, rest: &'p str) -> &'p str {
        for (opening, name) in ASSERTIONS {
            if let Some(rest) = rest.strip_prefix(opening) {
                self.needs_lookaround = true;
                self.take("look-around", &self.open(name));
                return rest;
            }
        }
        let (token, after) = token(rest);
        match (token, token.strip_prefix('\\').and_then(|digit| digit.parse::<u8>().ok())) {
            (_, Some(group @ 1..)) => {
                self.needs_lookaround = true;
                self.take("a back-reference", &(self.open(&format!("{REFERENCE}{group}")) + ")"));
            }
            ("(", _) => return self.group(after),
            ("[", _) => return self.class(after),
            ("{", _) => return self.brace(after),
            (r"\w", _) => self.take(r"\w, which here matches _", &format!("[{WORD}]")),
            (r"\W", _) => self.take(r"\w, which here matches _", &format!("[^{WORD}]")),
            (r"\Z", _) => self.take(r"\Z", r"\z"),
            _ if surrogate(token).is_some() => self.take("surrogates", NOTHING),
            _ => self.text += token,
        }
        after
    }

    fn group<'p>(&mut self, rest: &'p str) -> &'p str {
        let named = rest.strip_prefix("?P<").or_else(|| rest.strip_prefix("?<"));
        let rest = match named.and_then(|name| name.split_once('>')) {
            Some((_, rest)) => rest,
            None if rest.starts_with('?') => {
                self.text.push('(');
                return rest;
            }
            None => rest,
        };
        self.groups += 1;
        self.text += &self.open(&format!("{GROUP}{}", self.groups));
        rest
    }

    fn brace<'p>(&mut self, rest: &'p str) -> &'p str {
        let after = rest.trim_start_matches(|c: char| c.is_ascii_digit() || c == ',' || c == ' ');
        if after.len() == rest.len() || !after.starts_with('}') {
            self.take("a bare {", r"\{");
        } else if rest.starts_with(',') {
            self.take("{,n}", "{0");
        } else {
            self.text.push('{');
        }
        rest
    }

    fn class<'p>(&mut self, mut rest: &'p str) -> &'p str {
        self.text.push('[');
        let mut open = 1;
        while open > 0 && !rest.is_empty() {
            let (first, after) = token(rest);
            let end = after.strip_prefix('-').map(token);
            rest = after;
            match (first, end) {
                (r"\w", _) => self.take(r"\w, which here matches _", WORD),
                // No character is a surrogate, so only the rest of such a range is kept.
                (_, Some((last, after))) if surrogate(first).or(surrogate(last)).is_some() => {
                    let range = match (surrogate(first), surrogate(last)) {
                        (None, _) => format!(r"{first}-\uD7FF"),
                        (_, None) => format!(r"\uE000-{last}"),
                        _ => r"\P{Any}".to_owned(),
                    };
                    self.take("surrogates", &range);
                    rest = after;
                }
                _ if surrogate(first).is_some() => self.take("surrogates", r"\P{Any}"),
                _ => {
                    open += i32::from(first == "-" && after.starts_with('['));
                    open -= i32::from(first == "]");
                    self.text += first;
                }
            }
        }
        rest
    }
}

fn surrogate_pair(text: &str) -> Option<(Ranges, Ranges, &str)> {
    let (highs, rest) = surrogates(text, &HIGH_SURROGATES)?;
    let (lows, rest) = surrogates(rest, &LOW_SURROGATES)?;
    Some((highs, lows, rest))
}

/// The class of the characters that UTF-16 encodes by one of each of these surrogates.
fn encoded_by(highs: &Ranges, lows: &Ranges, budget: &mut Budget) -> Result<String, LimitExceeded> {
    let code = |high: u32, low: u32| 0x1_0000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
    let mut class = String::from("[");
    for (high, low) in highs.iter().flat_map(|high| lows.iter().map(move |low| (high, low))) {
        let blocks = match *low == LOW_SURROGATES {
            true => vec![(*high.start(), *high.end())],
            false => high.clone().map(|one| (one, one)).collect(),
        };
        budget.spend(10 * blocks.len() as u64)?;
        for (first, last) in blocks {
            let (first, last) = (code(first, *low.start()), code(last, *low.end()));
            class += &format!(r"\U{first:08X}-\U{last:08X}");
        }
    }
    Ok(class + "]")
}

/// One character or escape, and what follows it.
fn token(text: &str) -> (&str, &str) {
    let characters = match text.as_bytes() {
        [b'\\', b'p' | b'P' | b'x' | b'u', b'{', ..] => {
            text.chars().position(|c| c == '}').map_or(usize::MAX, |end| end + 1)
        }
        [b'\\', b'x', ..] => 4,
        [b'\\', b'u', ..] => 6,
        [b'\\', b'U', ..] => 10,
        [b'\\', ..] => 2,
        _ => 1,
    };
    text.split_at(text.char_indices().nth(characters).map_or(text.len(), |(end, _)| end))
}

fn surrogate(token: &str) -> Option<u32> {
    let code = u32::from_str_radix(token.strip_prefix(r"\u")?, 16).ok();
    code.filter(|code| HIGH_SURROGATES.contains(code) || LOW_SURROGATES.contains(code))
}

/// The ranges of an escape, or of a class, that holds only surrogates of this half.
fn surrogates<'p>(text: &'p str, half: &RangeInclusive<u32>) -> Option<(Ranges, &'p str)> {
    let unit = |text: &'p str| {
        let (token, rest) = token(text);
        Some((surrogate(token).filter(|code| half.contains(code))?, rest))
    };
    let Some(mut rest) = text.strip_prefix('[') else {
        return unit(text).map(|(only, rest)| (vec![only..=only], rest));
    };
    let mut ranges = Vec::new();
    loop {
        let (first, after) = unit(rest)?;
        let (last, after) = after.strip_prefix('-').map_or(Some((first, after)), unit)?;
        ranges.push(first..=last);
        match after.strip_prefix(']') {
            Some(after) => return Some((ranges, after)),
            None => rest = after,
        }
    }
}
