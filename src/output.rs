//! Writing to stdout and stderr without a panic, and without handing a terminal to a stranger.

use std::borrow::Cow;
use std::fmt::Display;
use std::io::{self, Write};

use serde::Serialize;

use crate::failure::Failure;

/// The `--format` of a command that reports to people or to programs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, clap::ValueEnum)]
pub enum Format {
    /// For people
    #[default]
    Text,
    /// For programs
    Json,
}

/// Writes bytes to stdout as they are. A reader that has gone, as `head` does, is no failure.
pub fn bytes(content: impl AsRef<[u8]>) -> Result<(), Failure> {
    let mut stdout = io::stdout().lock();
    match stdout.write_all(content.as_ref()).and_then(|()| stdout.flush()) {
        Err(error) if error.kind() != io::ErrorKind::BrokenPipe => {
            Err(Failure::undecided(format!("cannot write to stdout: {error}")))
        }
        _ => Ok(()),
    }
}

/// Writes text for people to stdout, and ends the line.
pub fn line(text: impl Display) -> Result<(), Failure> {
    bytes(printable(&format!("{text}\n")).as_bytes())
}

/// Writes indented JSON to stdout.
pub fn json(value: &impl Serialize) -> Result<(), Failure> {
    let json = serde_json::to_string_pretty(value).map_err(Failure::undecided)?;
    // JSON that is kept as a service sent it may have carriage returns between its tokens.
    line(json.replace('\r', ""))
}

/// JSON on one line. What [`printable`] escapes can stand only in its strings, which read it back.
pub fn compact_json(value: &impl Serialize) -> Result<String, Failure> {
    let json = serde_json::to_string(value).map_err(Failure::undecided)?;
    Ok(printable(&json.replace(['\n', '\r'], " ")).into_owned())
}

/// Writes a remark or a warning to stderr.
pub fn note(text: impl Display) {
    // With stderr closed there is nobody left to tell.
    let _ = writeln!(io::stderr(), "{}", printable(&text.to_string()));
}

/// Escapes all that could drive a terminal, but keeps line ends and tabs.
pub fn printable(text: &str) -> Cow<'_, str> {
    symbolon_rdf::text::printable(text)
}
