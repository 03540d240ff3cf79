//! Solid-OIDC with DPoP (RFC 9449): logging in with client credentials, and verifying callers.

mod cache;
mod credentials;
mod documents;
mod login;
mod proof;
mod signed_in;
mod verifier;

pub use credentials::ClientCredentials;
pub(crate) use documents::{DocumentError, is_secure, public_graph};
pub use login::{Login, LoginError};
pub use signed_in::SignedIn;
pub use verifier::{ReplayGuard, Verifier, VerifyError};
