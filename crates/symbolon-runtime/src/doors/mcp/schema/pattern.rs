//! Patterns that every host can compile.
//!
//! JavaScript hosts compile a pattern under the `u` flag, and the Python SDK with `re`. One that
//! fails breaks the whole tool, so only syntax that both share is let through.

use std::iter::Peekable;
use std::str::Chars;

/// The characters that may follow a backslash to stand for themselves, under the `u` flag.
const SYNTAX: &str = r"^$\.*+?()[]{}|/";

/// The pattern without its needless backslashes, or `None` if a host might refuse it.
pub(super) fn portable(pattern: &str) -> Option<String> {
    let mut reader = Reader { rest: pattern.chars().peekable(), written: String::new() };
    let (mut groups, mut can_repeat) = (0_usize, false);
    while let Some(character) = reader.rest.next() {
        if character == '\\' {
            let is_boundary = reader.rest.peek().is_some_and(|it| matches!(it, 'b' | 'B'));
            reader.escape(false)?;
            can_repeat = !is_boundary;
            continue;
        }
        reader.written.push(character);
        match character {
            '*' | '+' | '?' | '{' if can_repeat => reader.quantifier(character)?,
            '*' | '+' | '?' | '{' | '}' | ']' => return None,
            '[' => reader.class()?,
            '(' if reader.copy('?') && !reader.copy(':') => return None,
            '(' => groups += 1,
            ')' => groups = groups.checked_sub(1)?,
            _ => {}
        }
        can_repeat = !"*+?{(|^$".contains(character);
    }
    (groups == 0).then_some(reader.written)
}

struct Reader<'a> {
    rest: Peekable<Chars<'a>>,
    written: String,
}

/// What an escape stands for.
enum Atom {
    Character(char),
    Set,
}

impl Reader<'_> {
    /// Copies the next character if it is this one.
    fn copy(&mut self, wanted: char) -> bool {
        self.rest.next_if_eq(&wanted).inspect(|it| self.written.push(*it)).is_some()
    }

    fn number(&mut self, radix: u32, most_digits: usize) -> Option<(u32, usize)> {
        let digits = std::iter::from_fn(|| self.rest.next_if(|it| it.is_digit(radix)));
        let digits: String = digits.take(most_digits).collect();
        self.written.push_str(&digits);
        Some((u32::from_str_radix(&digits, radix).ok()?, digits.len()))
    }

    fn quantifier(&mut self, first: char) -> Option<()> {
        if first == '{' {
            let (least, _) = self.number(10, 9)?;
            let most = if self.copy(',') { self.number(10, 9) } else { None };
            if most.is_some_and(|(most, _)| most < least) || !self.copy('}') {
                return None;
            }
        }
        self.copy('?');
        Some(())
    }

    /// Reads what follows a backslash.
    fn escape(&mut self, in_class: bool) -> Option<Atom> {
        let escaped = self.rest.next()?;
        if escaped.is_ascii_alphanumeric() || SYNTAX.contains(escaped) || in_class && escaped == '-'
        {
            self.written.push('\\');
        }
        self.written.push(escaped);
        Some(Atom::Character(match escaped {
            'd' | 'D' | 's' | 'S' | 'w' | 'W' => return Some(Atom::Set),
            'b' | 'B' if !in_class => return Some(Atom::Set),
            't' => '\t',
            'n' => '\n',
            'v' => '\x0B',
            'f' => '\x0C',
            'r' => '\r',
            'x' | 'u' => {
                let length = if escaped == 'x' { 2 } else { 4 };
                char::from_u32(self.number(16, length).filter(|(_, read)| *read == length)?.0)?
            }
            _ if escaped.is_ascii_alphanumeric() => return None,
            _ => escaped,
        }))
    }

    /// Reads what follows `[`.
    fn class(&mut self) -> Option<()> {
        self.copy('^');
        loop {
            let first = self.class_atom()?;
            if self.copy('-') && self.rest.peek() != Some(&']') {
                match (first, self.class_atom()?) {
                    (Atom::Character(low), Atom::Character(high)) if low <= high => {}
                    _ => return None,
                }
            }
            if self.copy(']') {
                return Some(());
            }
        }
    }

    fn class_atom(&mut self) -> Option<Atom> {
        match self.rest.next()? {
            '\\' => self.escape(true),
            '[' | ']' => None,
            character => {
                self.written.push(character);
                Some(Atom::Character(character))
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::portable;

    #[test]
    fn shared_syntax_is_kept_and_needless_backslashes_go() {
        for kept in [r"^AC[0-9a-fA-F]{32}$", r"(?:a|\.b)+?\b", r"[^\w\-.-]{2,}\/", r"[\x20-\u00ff]"]
        {
            assert_eq!(portable(kept).as_deref(), Some(kept));
        }
        assert_eq!(portable(r"^[A-Z\_]\-\d+\:$").as_deref(), Some(r"^[A-Z_]-\d+:$"));
    }

    #[test]
    fn what_a_host_might_refuse_is_left_out() {
        let refused = r"[\w-.] [z-a] [] [[:alpha:]] [a a{,3} a{3,1} a{ {a} a} a] a** a++ ^* \b+
            (?i)a (?P<n>a) (?=a)* (a a) \p{L} \A \Z \1 \xZ \u12 \uD83D \";
        for pattern in refused.split_whitespace() {
            assert_eq!(portable(pattern), None, "{pattern}");
        }
    }
}
