//! Tests of the validator through its public API.
#![cfg(test)]

mod bounded;
mod compile;
mod gate;
mod generate;
mod patterns;
mod peers;
mod properties;
mod recursion;
mod reports;
#[cfg(feature = "sparql")]
mod sparql;
mod support;
mod values;
mod w3c;
