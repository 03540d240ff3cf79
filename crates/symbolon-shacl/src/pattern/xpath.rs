//! Rewrites an XPath regular expression in the syntax of the `regex` crate.
//!
//! Escapes that XPath lacks but shapes use all the same, such as `\b` and `\x20`, pass through.

use std::iter::Peekable;
use std::ops::RangeInclusive;
use std::str::Chars;

use super::blocks;

/// XML's `NameStartChar`.
pub(crate) const NAME_START: [RangeInclusive<char>; 16] = [
    ':'..=':',
    'A'..='Z',
    '_'..='_',
    'a'..='z',
    '\u{C0}'..='\u{D6}',
    '\u{D8}'..='\u{F6}',
    '\u{F8}'..='\u{2FF}',
    '\u{370}'..='\u{37D}',
    '\u{37F}'..='\u{1FFF}',
    '\u{200C}'..='\u{200D}',
    '\u{2070}'..='\u{218F}',
    '\u{2C00}'..='\u{2FEF}',
    '\u{3001}'..='\u{D7FF}',
    '\u{F900}'..='\u{FDCF}',
    '\u{FDF0}'..='\u{FFFD}',
    '\u{10000}'..='\u{EFFFF}',
];

/// What XML's `NameChar` adds to [`NAME_START`].
pub(crate) const NAME_REST: [RangeInclusive<char>; 5] =
    ['-'..='.', '0'..='9', '\u{B7}'..='\u{B7}', '\u{300}'..='\u{36F}', '\u{203F}'..='\u{2040}'];

pub(super) const FLAGS: &str = "smixq";

/// Steps to build one class from Unicode's tables.
const TABLE_STEPS: u64 = 1_000;
/// Folding a class's case goes over its characters: at most all of Unicode, and for a general
/// category only the few ranges that have case.
const ALL_CHARACTERS: u32 = char::MAX as u32;
const CASED_CHARACTERS: u32 = 20_000;
const CHARACTERS_PER_STEP: u32 = 3;

/// An expression in the syntax of `regex`.
pub(super) struct Translation {
    pub(super) text: String,
    /// What parsing it will cost.
    pub(super) steps: u64,
}

pub(super) fn translate(source: &str, flags: &str) -> Result<Translation, String> {
    if let Some(flag) = flags.chars().find(|flag| !FLAGS.contains(*flag)) {
        return Err(format!("{flag:?} is not a flag; the flags are s, m, i, x and q"));
    }
    let mut translator = Translator {
        rest: source.chars().peekable(),
        text: ['i', 'm']
            .iter()
            .filter(|f| flags.contains(**f))
            .map(|f| format!("(?{f})"))
            .collect(),
        steps: 50 * source.len() as u64,
        folds_case: flags.contains('i'),
        open_classes: 0,
        class_start: 0,
    };
    if flags.contains('q') {
        regex_syntax::escape_into(source, &mut translator.text);
    } else {
        translator.expression(flags)?;
    }
    Ok(Translation { text: translator.text, steps: translator.steps })
}

struct Translator<'a> {
    rest: Peekable<Chars<'a>>,
    text: String,
    steps: u64,
    folds_case: bool,
    open_classes: usize,
    /// Where the latest class begins in `text`.
    class_start: usize,
}

impl Translator<'_> {
    fn expression(&mut self, flags: &str) -> Result<(), String> {
        let (skips_spaces, dot_is_all) = (flags.contains('x'), flags.contains('s'));
        while let Some(character) = self.rest.next() {
            match character {
                '\\' => self.escape()?,
                _ if self.open_classes > 0 => self.class_member(character),
                ' ' | '\t' | '\n' | '\r' if skips_spaces => {}
                '.' if dot_is_all => self.text.push_str("(?s-i:.)"),
                '.' => self.text.push_str(r"(?R-i:.)"),
                '[' => self.open_class(),
                '(' if self.rest.peek() == Some(&'?') => {
                    let mut inline = self.rest.clone().skip(1).take_while(|c| !":)(".contains(*c));
                    self.folds_case |= inline.any(|flag| flag == 'i');
                    self.text.push('(');
                }
                _ => self.text.push(character),
            }
        }
        Ok(())
    }

    fn open_class(&mut self) {
        self.open_classes += 1;
        self.class_start = self.text.len();
        self.text.push('[');
    }

    fn class_member(&mut self, character: char) {
        match (character, self.rest.peek()) {
            ('-', Some('[')) => self.subtraction(),
            // `regex` would read two hyphens as a subtraction.
            ('-', _) if self.text.ends_with('-') && !self.text.ends_with(r"\-") => {
                self.text.push_str(r"\-")
            }
            ('-', Some(&end)) => {
                let ends_in_code =
                    end == '\\' && matches!(self.rest.clone().nth(1), Some('x' | 'u' | 'U'));
                self.charge_folding(if ends_in_code { ALL_CHARACTERS } else { end.into() });
                self.text.push('-');
            }
            (']', _) => {
                self.open_classes -= 1;
                self.text.push(']');
            }
            ('[' | '&' | '~', _) => self.text.extend(['\\', character]),
            _ => self.text.push(character),
        }
    }

    fn subtraction(&mut self) {
        self.rest.next();
        self.charge_folding(ALL_CHARACTERS);
        // In XPath `^` binds more tightly than subtraction, so the group gets brackets of its own.
        self.text.insert(self.class_start, '[');
        self.text.push_str("]--");
        self.open_class();
    }

    fn escape(&mut self) -> Result<(), String> {
        let letter = self.rest.next().ok_or("it ends in a backslash")?;
        let negated = letter.is_ascii_uppercase();
        match letter {
            's' | 'S' => self.class(r" \t\n\r", negated, 0),
            'd' | 'D' => self.class(r"\p{Nd}", negated, 0),
            'w' | 'W' => self.class(r"\p{L}\p{M}\p{N}\p{S}", negated, CASED_CHARACTERS),
            'i' | 'I' => self.class(&ranges(&NAME_START), negated, ALL_CHARACTERS),
            'c' | 'C' => {
                self.class(&(ranges(&NAME_START) + &ranges(&NAME_REST)), negated, ALL_CHARACTERS)
            }
            'p' | 'P' => {
                let members = self.property()?;
                let is_category = members.len() <= r"\p{Lu}".len();
                self.class(
                    &members,
                    negated,
                    if is_category { CASED_CHARACTERS } else { ALL_CHARACTERS },
                );
            }
            '1'..='9' => return Err("back-references cannot be matched in linear time".into()),
            // `regex` would read these as word boundaries.
            '<' | '>' => self.text.push(letter),
            _ => self.text.extend(['\\', letter]),
        }
        Ok(())
    }

    fn property(&mut self) -> Result<String, String> {
        self.rest.next_if_eq(&'{').ok_or(r"\p needs a name in braces")?;
        let name: String = std::iter::from_fn(|| self.rest.next_if(|&c| c != '}')).collect();
        self.rest.next().ok_or(r"\p{ is not closed")?;
        let Some(block) = name.strip_prefix("Is") else { return Ok(format!(r"\p{{{name}}}")) };
        let range = blocks::named(block).ok_or(format!("{name} names no Unicode block"))?;
        Ok(ranges(&[range]))
    }

    fn class(&mut self, members: &str, negated: bool, extent: u32) {
        self.steps += TABLE_STEPS * members.matches(r"\p").count() as u64;
        let class = format!("[{}{members}]", if negated { "^" } else { "" });
        if self.open_classes > 0 {
            self.charge_folding(if negated { ALL_CHARACTERS } else { extent });
            self.text.push_str(&class);
        } else {
            // XPath's `i` flag leaves class escapes as they are.
            self.text.extend(["(?-i:", &class, ")"]);
        }
    }

    fn charge_folding(&mut self, characters: u32) {
        if self.folds_case {
            self.steps += u64::from(characters / CHARACTERS_PER_STEP);
        }
    }
}

fn ranges(ranges: &[RangeInclusive<char>]) -> String {
    let code = |character: &char| format!(r"\x{{{:X}}}", u32::from(*character));
    ranges.iter().map(|range| format!("{}-{}", code(range.start()), code(range.end()))).collect()
}
