//! Tests of the validator through its public API.
#![cfg(test)]

#[cfg(feature = "sparql")]
mod advanced;
mod bounded;
mod compile;
mod files;
mod gate;
mod generate;
mod inference;
mod lenient;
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
