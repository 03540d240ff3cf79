//! Solid-OIDC, a pod client, and the binding that carries out intents on a Solid pod.
//!
//! ```
//! use std::sync::Arc;
//!
//! use symbolon_agent::Transport;
//! use symbolon_solid::PodBinding;
//! use symbolon_solid::oidc::{ClientCredentials, Login};
//! use url::Url;
//!
//! fn on_my_pod(
//!     transport: Arc<dyn Transport>,
//!     credentials: ClientCredentials,
//! ) -> Result<PodBinding, Box<dyn std::error::Error>> {
//!     let pod = Url::parse("https://alice.pod.example/")?;
//!     let signed_in = Login::new(transport, credentials)?.transport_to(&pod);
//!     Ok(PodBinding::new(&pod, Arc::new(signed_in))?)
//! }
//! ```

mod access;
mod acp;
mod actions;
mod binding;
mod content;
mod destination;
mod entries;
mod further;
mod media_type;
pub mod oidc;
mod order;
mod parameters;
mod pod;
mod publish;
mod revoke;
mod target;
mod vocab;
mod wac;

pub use binding::PodBinding;
pub use destination::{DESTINATION, destination};
pub use entries::{Entries, Entry};
pub use further::PodAction;
pub use media_type::media_type_by_name;
pub use publish::publish;
pub use revoke::{revoke_action, revoke_protocol};
pub use target::{Target, TargetError};
