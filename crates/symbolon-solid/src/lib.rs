//! Solid-OIDC, a pod client, and the binding that carries out intents on a Solid pod.

pub mod oidc;
