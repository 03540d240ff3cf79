//! JSON Schema's regular expressions, which are ECMAScript's, as XPath's with the same meaning.

use std::collections::BTreeSet;
use std::iter::Peekable;
use std::str::Chars;

use foldhash::HashMap;
use symbolon_rdf::oxrdf::{BlankNode, LiteralRef};
use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{GraphBuilder, Limit, Limits};
use symbolon_shacl::{Constraint, Pattern, Shapes};

type Ranges = &'static [(char, char)];

const DIGITS: Ranges = &[('0', '9')];
const WORD: Ranges = &[('0', '9'), ('A', 'Z'), ('_', '_'), ('a', 'z')];
const SPACE: Ranges = &[
    ('\t', '\r'),
    (' ', ' '),
    ('\u{A0}', '\u{A0}'),
    ('\u{1680}', '\u{1680}'),
    ('\u{2000}', '\u{200A}'),
    ('\u{2028}', '\u{2029}'),
    ('\u{202F}', '\u{202F}'),
    ('\u{205F}', '\u{205F}'),
    ('\u{3000}', '\u{3000}'),
    ('\u{FEFF}', '\u{FEFF}'),
];

const DATE: &str = "([0-9]{4}-((0[13578]|1[02])-(0[1-9]|[12][0-9]|3[01])|(0[469]|11)-(0[1-9]|[12][0-9]|30)\
    |02-(0[1-9]|1[0-9]|2[0-8]))|([0-9]{2}(0[48]|[2468][048]|[13579][26])|([02468][048]|[13579][26])00)-02-29)";
const TIME: &str = r"([01][0-9]|2[0-3]):[0-5][0-9]:([0-5][0-9]|60)(\.[0-9]+)?([Zz]|[+\-]([01][0-9]|2[0-3]):[0-5][0-9])";

/// The pattern of a format that is checked, and what to say if it fails.
pub(super) fn of_format(format: &str) -> Option<(String, &'static str)> {
    Some(match format {
        "date" => (format!("^{DATE}$"), "must be a date such as 2031-01-31"),
        "date-time" => (
            format!("^{DATE}[Tt]{TIME}$"),
            "must be a date-time with an offset, such as 2031-01-31T09:30:00Z",
        ),
        "uuid" => {
            ("^[0-9a-fA-F]{8}(-[0-9a-fA-F]{4}){3}-[0-9a-fA-F]{12}$".to_owned(), "must be a UUID")
        }
        _ => return None,
    })
}

/// The pattern of a number's multiples, if their last digits show them: for 1, 2 or 5 times a
/// power of ten, such as a cent.
pub(super) fn of_multiples(factor: f64) -> Option<String> {
    let written = format!("{factor:e}");
    let (digit, exponent) = written.split_once('e')?;
    let last = match digit {
        "1" => "[0-9]",
        "2" => "[02468]",
        "5" => "[05]",
        _ => return None,
    };
    Some(match exponent.parse::<i32>().ok()? {
        zeros @ 0.. => format!(r"^-?(0|[0-9]*{last}0{{{zeros}}})(\.0+)?$"),
        place => format!(r"^-?[0-9]+(\.[0-9]{{0,{0}}}|\.[0-9]{{{0}}}{last}0*)?$", -place - 1),
    })
}

/// The patterns of one schema, each translated once.
#[derive(Default)]
pub(super) struct Patterns(HashMap<String, Option<Pattern>>);

impl Patterns {
    /// `None` if XPath cannot say it, as with look-around, or if it is too large to compile.
    pub fn get(&mut self, source: &str) -> Option<&Pattern> {
        self.0.entry(source.to_owned()).or_insert_with(|| compile(&translate(source)?)).as_ref()
    }

    /// The keys that a pattern matches, in order.
    pub fn matching(&mut self, source: &str, keys: &BTreeSet<String>) -> Option<Vec<String>> {
        let (pattern, mut budget) =
            (self.get(source)?, Limits::peer().budget(Limit::ValidationSteps, 0));
        let mut matching = Vec::new();
        for key in keys {
            matching.extend(pattern.is_match(key, &mut budget).ok()?.then(|| key.clone()));
        }
        Some(matching)
    }
}

fn compile(pattern: &str) -> Option<Pattern> {
    let (mut graph, shape) = (GraphBuilder::new(), BlankNode::default());
    graph.add(&shape, rdf::TYPE, sh::NODE_SHAPE);
    graph.add(&shape, sh::PATTERN, LiteralRef::new_simple_literal(pattern));
    let shapes = Shapes::compile(&graph.build(), &Limits::peer()).ok()?;
    match shapes.get(shapes.find(&shape)?)?.constraints() {
        [Constraint::Pattern(pattern)] => Some(pattern.clone()),
        _ => None,
    }
}

/// What a backslash or a character stands for.
enum Atom {
    One(char),
    /// The inside of a class.
    Several(String),
}

fn translate(source: &str) -> Option<String> {
    let (mut rest, mut out) = (source.chars().peekable(), String::new());
    while let Some(character) = rest.next() {
        match character {
            '\\' => match escape(&mut rest)? {
                Atom::One(literal) => push_literal(&mut out, literal),
                Atom::Several(members) => out.extend(["[", &members, "]"]),
            },
            '.' => out.push_str("[^\\n\\r\u{2028}\u{2029}]"),
            '[' => class(&mut rest, &mut out)?,
            '(' if rest.next_if_eq(&'?').is_some() => {
                match rest.next()? {
                    ':' => {}
                    '<' if rest.peek()?.is_alphabetic() => _ = rest.find(|&it| it == '>')?,
                    _ => return None,
                }
                out.push('(');
            }
            '{' => {
                let counts: String =
                    rest.clone().take_while(|it| it.is_ascii_digit() || *it == ',').collect();
                if counts.starts_with(|it: char| it.is_ascii_digit())
                    && rest.clone().nth(counts.len()) == Some('}')
                {
                    out.push('{');
                    out.extend(rest.by_ref().take(counts.len() + 1));
                } else {
                    push_literal(&mut out, '{');
                }
            }
            '}' | ']' => push_literal(&mut out, character),
            _ => out.push(character),
        }
    }
    Some(out)
}

fn class(rest: &mut Peekable<Chars<'_>>, out: &mut String) -> Option<()> {
    let is_negated = rest.next_if_eq(&'^').is_some();
    if rest.next_if_eq(&']').is_some() {
        out.push_str(if is_negated { r"[\s\S]" } else { r"[^\s\S]" });
        return Some(());
    }
    out.push_str(if is_negated { "[^" } else { "[" });
    let atom = |rest: &mut Peekable<Chars<'_>>| match rest.next()? {
        '\\' if rest.next_if_eq(&'b').is_some() => Some(Atom::One('\u{8}')),
        '\\' => escape(rest),
        literal => Some(Atom::One(literal)),
    };
    while rest.next_if_eq(&']').is_none() {
        let first = atom(rest)?;
        let is_range = rest.clone().nth(1) != Some(']') && rest.next_if_eq(&'-').is_some();
        match (first, if is_range { Some(atom(rest)?) } else { None }) {
            (Atom::One(start), Some(Atom::One(end))) => push_range(out, start, end),
            // Beside a class such as `\w`, a hyphen stands for itself.
            (first, last) => {
                for atom in
                    [Some(first), is_range.then_some(Atom::One('-')), last].into_iter().flatten()
                {
                    match atom {
                        Atom::One(literal) => push_literal(out, literal),
                        Atom::Several(members) => out.push_str(&members),
                    }
                }
            }
        }
    }
    out.push(']');
    Some(())
}

fn escape(rest: &mut Peekable<Chars<'_>>) -> Option<Atom> {
    let letter = rest.next()?;
    Some(Atom::One(match letter {
        'd' | 'D' => return members(DIGITS, letter == 'D'),
        'w' | 'W' => return members(WORD, letter == 'W'),
        's' | 'S' => return members(SPACE, letter == 'S'),
        'p' | 'P' => {
            rest.next_if_eq(&'{')?;
            let name: String = rest.take_while(|&it| it != '}').collect();
            return Some(Atom::Several(format!("\\{letter}{{{name}}}")));
        }
        't' => '\t',
        'n' => '\n',
        'v' => '\u{B}',
        'f' => '\u{C}',
        'r' => '\r',
        '0' if !rest.peek().is_some_and(char::is_ascii_digit) => '\0',
        'c' => char::from(rest.next().filter(char::is_ascii_alphabetic)? as u8 % 32),
        'x' => char::from_u32(hexadecimal(rest.take(2))?)?,
        'u' if rest.next_if_eq(&'{').is_some() => {
            char::from_u32(hexadecimal(rest.take_while(|&it| it != '}'))?)?
        }
        'u' => {
            let mut units = vec![hexadecimal(rest.take(4))? as u16];
            if (0xD800..0xDC00).contains(&units[0]) && rest.take(2).eq(['\\', 'u']) {
                units.push(hexadecimal(rest.take(4))? as u16);
            }
            char::decode_utf16(units).next()?.ok()?
        }
        _ if letter.is_ascii_alphanumeric() => return None,
        _ => letter,
    }))
}

fn hexadecimal(digits: impl Iterator<Item = char>) -> Option<u32> {
    u32::from_str_radix(&digits.collect::<String>(), 16).ok()
}

/// XPath's `\d` and `\w` take in all of Unicode, so the ranges are written out.
fn members(ranges: Ranges, is_negated: bool) -> Option<Atom> {
    let (mut members, mut next) = (String::new(), '\0');
    for &(start, end) in ranges {
        match is_negated {
            true => push_range(&mut members, next, (next..start).next_back()?),
            false => push_range(&mut members, start, end),
        }
        next = (end..=char::MAX).nth(1)?;
    }
    if is_negated {
        push_range(&mut members, next, char::MAX);
    }
    Some(Atom::Several(members))
}

fn push_range(out: &mut String, start: char, end: char) {
    push_literal(out, start);
    if start != end {
        out.push('-');
        push_literal(out, end);
    }
}

fn push_literal(out: &mut String, literal: char) {
    if r"\|.?*+(){}-[]^$".contains(literal) {
        out.push('\\');
    }
    out.push(literal);
}
