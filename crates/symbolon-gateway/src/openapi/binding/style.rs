//! Writing a value in one of OpenAPI's styles. A fault is the end of a sentence about the value.

use percent_encoding::utf8_percent_encode;
use serde_json::value::RawValue;

use super::value::{Level, scalar};
use crate::names::RESERVED;
use crate::openapi::access::Style;

/// A name and a value of a query or a form. Only the value is percent-encoded yet.
pub(super) type Pair = (String, String);

/// A value of at most one level.
enum Flat {
    Scalar(String),
    Array(Vec<String>),
    Object(Vec<(String, String)>),
}

impl Flat {
    fn of(value: &RawValue, style: Style) -> Result<Self, String> {
        if style == Style::Json {
            return Ok(Self::Scalar(value.get().to_owned()));
        }
        Ok(match Level::of(value)? {
            Level::Null => return Err("is null, which its style cannot write".into()),
            Level::Scalar(text) => Self::Scalar(text),
            Level::Array(items) => {
                Self::Array(items.into_iter().map(scalar).collect::<Result<_, _>>()?)
            }
            Level::Object(members) => {
                let members = members.into_iter().map(|(key, value)| Ok((key, scalar(value)?)));
                Self::Object(members.collect::<Result<_, String>>()?)
            }
        })
    }

    /// The members with `separator` between them. An exploded object's are `key=value`.
    fn join(
        &self,
        separator: &str,
        explode: bool,
        escape: fn(&str) -> String,
    ) -> Result<String, String> {
        // A member that still holds a separator once it is escaped would be read as two.
        let member = |text: &String| match escape(text) {
            escaped if escaped.contains(separator) => {
                Err(format!("holds {text:?}, which its style would split in two"))
            }
            escaped => Ok(escaped),
        };
        let members: Result<Vec<_>, String> = match self {
            Self::Scalar(text) => return Ok(escape(text)),
            Self::Array(items) => items.iter().map(member).collect(),
            Self::Object(members) => {
                let between = if explode { "=" } else { separator };
                let pair = |(key, value): &(String, String)| match member(key)? {
                    key if key.contains(between) => Err(format!("has a key with a {between:?}")),
                    key => Ok(format!("{key}{between}{}", member(value)?)),
                };
                members.iter().map(pair).collect()
            }
        };
        Ok(members?.join(separator))
    }
}

pub(super) fn encode(text: &str) -> String {
    utf8_percent_encode(text, RESERVED).to_string()
}

/// What stands for a placeholder in a path.
pub(super) fn in_path(
    name: &str,
    value: &RawValue,
    style: Style,
    explode: bool,
) -> Result<String, String> {
    let (flat, name) = (Flat::of(value, style)?, encode(name));
    Ok(match (style, &flat, explode) {
        (Style::Label, ..) => {
            format!(".{}", flat.join(if explode { "." } else { "," }, explode, encode)?)
        }
        (Style::Matrix, Flat::Scalar(text), _) if text.is_empty() => format!(";{name}"),
        (Style::Matrix, Flat::Object(_), true) => format!(";{}", flat.join(";", true, encode)?),
        (Style::Matrix, _, true) => {
            format!(";{name}={}", flat.join(&format!(";{name}="), true, encode)?)
        }
        (Style::Matrix, ..) => format!(";{name}={}", flat.join(",", false, encode)?),
        _ => flat.join(",", explode, encode)?,
    })
}

/// A header's value. HTTP has no escapes, so what a header cannot hold is refused.
pub(super) fn in_header(value: &RawValue, style: Style, explode: bool) -> Result<String, String> {
    let text = Flat::of(value, style)?.join(",", explode, str::to_owned)?;
    if !text.bytes().all(|byte| matches!(byte, b' '..=b'~')) {
        Err("holds a line end or another character that a header cannot".into())
    } else if text.trim() != text {
        Err("starts or ends with a space, which a header would lose".into())
    } else {
        Ok(text)
    }
}

/// A cookie's value, which services read without undoing any escapes.
pub(super) fn in_cookie(value: &RawValue, style: Style) -> Result<String, String> {
    let text = Flat::of(value, style)?.join(",", false, str::to_owned)?;
    let is_allowed = |byte: u8| byte.is_ascii_graphic() && !b"\";\\".contains(&byte);
    if text.bytes().all(is_allowed) {
        Ok(text)
    } else {
        Err("holds a character that a cookie cannot".into())
    }
}

/// The pairs of a query or a form.
pub(super) fn in_query(
    name: &str,
    value: &RawValue,
    style: Style,
    explode: bool,
) -> Result<Vec<Pair>, String> {
    if style == Style::DeepObject {
        let mut pairs = Vec::new();
        add_deep(name.to_owned(), value, &mut pairs)?;
        return Ok(pairs);
    }
    let separator = match style {
        Style::SpaceDelimited => "%20",
        Style::PipeDelimited => "%7C",
        _ => ",",
    };
    Ok(match Flat::of(value, style)? {
        Flat::Array(items) if explode => {
            items.iter().map(|it| (name.to_owned(), encode(it))).collect()
        }
        Flat::Object(members) if explode => {
            members.into_iter().map(|(key, value)| (key, encode(&value))).collect()
        }
        flat => vec![(name.to_owned(), flat.join(separator, false, encode)?)],
    })
}

/// OpenAPI defines one level. Below it this follows the services that use more: `a[b][0]=c`.
/// The gate has bounded the depth.
fn add_deep(name: String, value: &RawValue, pairs: &mut Vec<Pair>) -> Result<(), String> {
    let members: Vec<_> = match Level::of(value)? {
        Level::Scalar(text) => {
            pairs.push((name, encode(&text)));
            return Ok(());
        }
        Level::Null => Vec::new(),
        Level::Array(items) => {
            items.into_iter().enumerate().map(|(at, it)| (at.to_string(), it)).collect()
        }
        Level::Object(members) => members.into_iter().collect(),
    };
    if members.is_empty() {
        return Err(format!("is null or empty at {name}, which its style cannot write"));
    }
    for (key, member) in members {
        if key.is_empty() || key.contains(['[', ']']) {
            return Err(format!("has the key {key:?}, which its style cannot write"));
        }
        add_deep(format!("{name}[{key}]"), member, pairs)?;
    }
    Ok(())
}

/// Pairs as the text of a query or a form.
pub(super) fn joined(pairs: &[Pair]) -> String {
    let pairs = pairs.iter().map(|(name, value)| format!("{}={value}", encode(name)));
    pairs.collect::<Vec<_>>().join("&")
}

#[cfg(test)]
mod tests {
    use super::*;

    const VALUES: [&str; 3] = [r#""a b""#, "[1,2]", r#"{"x":1,"y":true}"#];

    fn raw(text: &str) -> &RawValue {
        serde_json::from_str(text).unwrap()
    }

    #[test]
    fn paths() {
        for (style, explode, expected) in [
            (Style::Simple, false, ["a%20b", "1,2", "x,1,y,true"]),
            (Style::Simple, true, ["a%20b", "1,2", "x=1,y=true"]),
            (Style::Label, false, [".a%20b", ".1,2", ".x,1,y,true"]),
            (Style::Label, true, [".a%20b", ".1.2", ".x=1.y=true"]),
            (Style::Matrix, false, [";p=a%20b", ";p=1,2", ";p=x,1,y,true"]),
            (Style::Matrix, true, [";p=a%20b", ";p=1;p=2", ";x=1;y=true"]),
        ] {
            let written = VALUES.map(|value| in_path("p", raw(value), style, explode).unwrap());
            assert_eq!(written, expected, "{style:?} {explode}");
        }
    }

    #[test]
    fn queries() {
        for (style, explode, expected) in [
            (Style::Form, true, ["p=a%20b", "p=1&p=2", "x=1&y=true"]),
            (Style::Form, false, ["p=a%20b", "p=1,2", "p=x,1,y,true"]),
            (Style::SpaceDelimited, false, ["p=a%20b", "p=1%202", "p=x%201%20y%20true"]),
            (Style::PipeDelimited, false, ["p=a%20b", "p=1%7C2", "p=x%7C1%7Cy%7Ctrue"]),
            (
                Style::DeepObject,
                true,
                ["p=a%20b", "p%5B0%5D=1&p%5B1%5D=2", "p%5Bx%5D=1&p%5By%5D=true"],
            ),
        ] {
            let written = VALUES.map(|it| joined(&in_query("p", raw(it), style, explode).unwrap()));
            assert_eq!(written, expected, "{style:?} {explode}");
        }
    }

    #[test]
    fn what_would_be_read_as_another_value_is_refused() {
        assert!(in_query("p", raw(r#"["a b"]"#), Style::SpaceDelimited, false).is_err());
        assert!(in_query("p", raw(r#"["a|b"]"#), Style::PipeDelimited, false).is_err());
        assert!(in_query("p", raw("[[1]]"), Style::Form, true).is_err());
        assert!(in_query("p", raw(r#"{"a][b":1}"#), Style::DeepObject, true).is_err());
        assert!(in_path("p", raw("[1.5]"), Style::Label, true).is_err());
        for value in [r#""a\r\nX: 1""#, r#"" a""#, r#"["a,b"]"#, r#""é""#] {
            assert!(in_header(raw(value), Style::Simple, false).is_err(), "{value}");
        }
        assert!(in_cookie(raw(r#""a; admin=1""#), Style::Form).is_err());
    }
}
