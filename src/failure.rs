//! How a command ends, and the exit code that says so.

use std::fmt::Display;
use std::io::Write;

use miette::Report;

/// What every command returns.
pub type Outcome = Result<Answer, Failure>;

/// The end of a command that has printed its result.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Answer {
    /// Exit 0.
    Yes,
    /// Exit 1: unresolved, not conforming, refused, mismatched or breaking.
    No,
    /// Exit 3: a limit or a peer's failure left the question open.
    Undecided,
}

impl From<bool> for Answer {
    fn from(yes: bool) -> Self {
        if yes { Self::Yes } else { Self::No }
    }
}

impl Answer {
    /// The exit code.
    pub fn code(self) -> u8 {
        match self {
            Self::Yes => 0,
            Self::No => 1,
            Self::Undecided => 3,
        }
    }
}

/// The end of a command that has no result, only a diagnostic for stderr.
#[derive(Debug)]
pub struct Failure {
    code: u8,
    report: Report,
}

impl Failure {
    /// Exit 1: the request was understood and declined.
    pub fn refused(cause: impl Display) -> Self {
        Self::plain(Answer::No.code(), cause)
    }

    /// Exit 2: wrong usage or unreadable input.
    pub fn input(cause: impl Display) -> Self {
        Self::plain(2, cause)
    }

    /// Exit 3: a limit was reached or a peer failed.
    pub fn undecided(cause: impl Display) -> Self {
        Self::plain(Answer::Undecided.code(), cause)
    }

    /// Exit 2, with a diagnostic that points into a file. The caller escapes its text.
    pub fn located(report: impl Into<Report>) -> Self {
        Self { code: 2, report: report.into() }
    }

    fn plain(code: u8, cause: impl Display) -> Self {
        let message = crate::output::printable(&cause.to_string()).into_owned();
        Self { code, report: Report::msg(message) }
    }

    /// Whether a limit or a peer's failure left the question open.
    pub fn is_undecided(&self) -> bool {
        self.code == Answer::Undecided.code()
    }

    /// The diagnostic as plain text, with any advice on a line of its own.
    pub fn message(&self) -> String {
        match self.report.help() {
            Some(help) => format!("{}\n{help}", self.report),
            None => self.report.to_string(),
        }
    }

    /// Prints the diagnostic and gives the exit code.
    pub fn report(self) -> u8 {
        // With stderr closed there is nobody left to tell.
        let _ = writeln!(std::io::stderr(), "{:?}", self.report);
        self.code
    }
}

/// Sets how diagnostics are drawn. A report takes its style when it is made, so this comes first.
pub fn set_style() {
    // Unwrapped lines keep paths and IRIs whole, for copying and for grep.
    let style = || miette::MietteHandlerOpts::new().wrap_lines(false).build();
    // It fails only when a style is already set.
    let _ = miette::set_hook(Box::new(move |_| Box::new(style())));
}
