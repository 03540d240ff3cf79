//! Logging in to, and verifying tokens of, an issuer that lives in memory.

mod issuer;
mod login;
mod verifier;
