//! The services, driven through their router.
#![cfg(test)]

#[cfg(feature = "reasoner")]
mod classification;
mod contract;
#[cfg(feature = "reasoner")]
mod ontologies;
#[cfg(feature = "reasoner")]
mod recorded;
mod rule;
mod support;
mod validation;
