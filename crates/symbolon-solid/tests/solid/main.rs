//! The crate, driven against mocks.
#![cfg(test)]

mod oidc;
mod pod;
