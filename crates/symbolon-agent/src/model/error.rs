//! Why a model gives no contract or no deployment.

use symbolon_rdf::LimitExceeded;

/// How many candidates a message spells out.
const LISTED: usize = 10;

/// A model that does not say exactly one thing.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum ModelError {
    /// A link is missing; the message names it.
    #[error("{0}")]
    Missing(String),
    /// There are several where there must be one.
    #[error("{problem}:{}", list(candidates))]
    #[non_exhaustive]
    Ambiguous {
        /// What there is too much of.
        problem: String,
        /// Each candidate, described.
        candidates: Vec<String>,
    },
    /// A value, or the discovery query, cannot be used.
    #[error("{0}")]
    Invalid(String),
    /// The model needs more work than the limits allow.
    #[error(transparent)]
    Limit(#[from] LimitExceeded),
    /// The discovery query used up this many steps.
    #[error("the discovery query took more than its limit of {0} steps")]
    DiscoverySteps(u64),
}

impl ModelError {
    pub(crate) fn ambiguous(problem: String, candidates: impl IntoIterator<Item = String>) -> Self {
        let mut candidates: Vec<_> = candidates.into_iter().collect();
        candidates.sort();
        Self::Ambiguous { problem, candidates }
    }
}

/// An indented line for each of the first few items.
pub(crate) fn list(items: &[String]) -> String {
    let mut text: String = items.iter().take(LISTED).flat_map(|item| ["\n  ", item]).collect();
    if items.len() > LISTED {
        text += &format!("\n  and {} more", items.len() - LISTED);
    }
    text
}
