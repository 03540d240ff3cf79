//! The form in which the ledger keeps an outcome.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use super::memory::Expansion;
use super::{Access, Account, Engine, EngineError, Outcome};
use crate::wire::ReplyForm;

const FORMAT: u32 = 2;

/// What kind of work a task is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub(crate) enum Kind {
    Read,
    /// A change cannot be cancelled once it is under way.
    Change,
    /// A subscription has no end to wait for.
    Subscription,
    /// A door's [`Delegate`](super::Delegate) does the work.
    #[serde(alias = "passed-on")]
    Delegated,
}

/// An outcome in the ledger, with what a retry or a cancellation is judged by.
pub(crate) struct Stored {
    pub outcome: Outcome,
    pub access: Option<Access>,
    pub kind: Kind,
}

#[derive(Serialize, Deserialize)]
struct Json<'a> {
    format: u32,
    outcome: Cow<'a, Outcome>,
    access: Option<Cow<'a, Access>>,
    kind: Kind,
}

pub(super) fn write(outcome: &Outcome, access: Option<&Access>, kind: Kind) -> String {
    let (outcome, access) = (Cow::Borrowed(outcome), access.map(Cow::Borrowed));
    // Every map in it has strings for keys, so this cannot fail.
    serde_json::to_string(&Json { format: FORMAT, outcome, access, kind }).unwrap_or_default()
}

impl Engine {
    pub(super) fn read_stored(&self, text: &str) -> Result<Stored, EngineError> {
        Account::take_content(text.len(), Expansion::None)?;
        let stored = match serde_json::from_str(text) {
            Ok(Json { format: FORMAT, outcome, access, kind }) => {
                Stored { outcome: outcome.into_owned(), access: access.map(Cow::into_owned), kind }
            }
            _ => (self.read_version_1)(text).ok_or(EngineError::UnknownFormat)?,
        };
        if stored.outcome.replies().any(|reply| reply.form != ReplyForm::Rdf) {
            Account::take_content(text.len(), Expansion::Data)?;
        }
        Ok(stored)
    }
}
