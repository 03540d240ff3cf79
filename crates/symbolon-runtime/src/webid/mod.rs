//! Solid-OIDC in the runtime: callers who are WebIDs, and logging in as one.

mod callers;
mod login;

pub use callers::WebIdCallers;
pub use login::CredentialSource;
