//! The seam for a language model, asked only about words that the grammar does not know.
//!
//! This crate opens no socket: the [`Translator`] is the caller's. Its draft is untrusted input.
//!
//! ```
//! use symbolon_protocol::translate::{Draft, Prompt, Translator, TranslatorError};
//! use symbolon_protocol::words::Grammar;
//!
//! struct Model;
//!
//! #[async_trait::async_trait]
//! impl Translator for Model {
//!     async fn translate(&self, _: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError> {
//!         let answer = r#"{"action": "delete", "target": "https://alice.pod/x"}"#;
//!         Ok(serde_json::from_str(answer)?)
//!     }
//! }
//!
//! # futures::executor::block_on(async {
//! let reading = Grammar::new().parse_or_translate("obliterate https://alice.pod/x", &Model).await;
//! assert!(reading.into_result().is_ok_and(|found| found.needs_confirmation()));
//!
//! let invented = Grammar::new().parse_or_translate("obliterate https://alice.pod/y", &Model).await;
//! assert!(invented.intent().is_none());
//! # });
//! ```

mod draft;
mod prompt;

use async_trait::async_trait;

pub use self::draft::Draft;
pub use self::prompt::Prompt;
use crate::words::{Cause, Grammar, Reading, Source};

/// Why a translator could not answer.
pub type TranslatorError = Box<dyn std::error::Error + Send + Sync>;

/// Turns words into a draft of an intent.
#[async_trait]
pub trait Translator: Send + Sync {
    /// The draft, or `None` if the words are no request that it knows.
    async fn translate(&self, prompt: &Prompt<'_>) -> Result<Option<Draft>, TranslatorError>;

    /// What a record of the request should call this translator, such as its model's name.
    fn name(&self) -> &str {
        "translator"
    }
}

impl Grammar {
    /// Reads a request as [`read`](Self::read) does, and asks `translator` only if the outcome is
    /// [`Reading::Unknown`].
    ///
    /// A bad draft or a failing translator leaves it unknown, with the reason. Before acting on
    /// what resolves, see [`needs_confirmation`](crate::words::Resolution::needs_confirmation).
    pub async fn parse_or_translate(&self, text: &str, translator: &dyn Translator) -> Reading {
        let unknown = match self.read(text) {
            Reading::Unknown(reason) if !text.trim().is_empty() => reason,
            settled => return settled,
        };
        let lacks_a_part = unknown.cause() == Cause::Incomplete;
        let no_reading = if lacks_a_part { Cause::Incomplete } else { Cause::Translation };
        let (cause, complaint) = match translator.translate(&Prompt::new(text, self)).await {
            Ok(Some(draft)) => match draft.check(text, self) {
                Ok(intent) => {
                    return Reading::Resolved(self.resolution(intent, Source::Translated));
                }
                Err(fault) => (no_reading, format!("the translator's draft was rejected: {fault}")),
            },
            Ok(None) => (no_reading, "the translator found no request either".to_owned()),
            Err(error) => (Cause::TranslatorFailed, format!("the translator failed: {error}")),
        };
        let message = format!("{unknown}; {complaint}");
        unknown.restated(cause, message).into()
    }

    /// Lets a translator's draft name IRIs that the request does not hold, as one that looks up
    /// "my notes" must. A model that invents an address can then act on it.
    #[must_use]
    pub fn dangerously_allow_invented_iris(mut self) -> Self {
        self.allows_invented_iris = true;
        self
    }
}
