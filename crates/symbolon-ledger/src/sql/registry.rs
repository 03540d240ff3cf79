//! Protocols, policies, accepted offers, public keys and used proofs.

use std::error::Error;

use async_trait::async_trait;
use chrono::{DateTime, Utc};
use symbolon_protocol::PinnedProtocol;
use symbolon_rdf::Digest;
use symbolon_solid::oidc::ReplayGuard;

use super::statement::{key_of, sql, text_of};
use super::{Ledger, LedgerError};
use crate::receipt::{KeySet, PublicKey};

/// A peer's own protocol, which this agent or a replica has accepted.
#[derive(Debug, Clone)]
#[non_exhaustive]
pub struct AcceptedOffer {
    /// Where it was fetched from.
    pub source: String,
    /// The Protocol Document.
    pub turtle: String,
}

impl Ledger {
    /// Keeps a protocol for good, so that receipts which name it can be verified.
    #[doc(hidden)]
    pub async fn keep_protocol(&self, protocol: &PinnedProtocol) -> Result<(), LedgerError> {
        // An imported API has hundreds, and writing each out again would slow every start.
        let lookup =
            sql!("SELECT hash FROM protocols WHERE hash = $1", protocol.hash().to_string());
        let kept: Option<(String,)> = self.database.read_one(lookup).await?;
        if kept.is_some() {
            return Ok(());
        }
        let statement = sql!(
            "INSERT INTO protocols VALUES ($1, $2) ON CONFLICT DO NOTHING",
            protocol.hash().to_string(),
            protocol.to_turtle().into_bytes(),
        );
        self.database.write(statement).await.map(drop)
    }

    /// A protocol that was kept, as Turtle.
    pub async fn protocol(&self, hash: &Digest) -> Result<Option<String>, LedgerError> {
        let statement = sql!("SELECT turtle FROM protocols WHERE hash = $1", hash.to_string());
        self.database.read_one(statement).await?.map(|(turtle,)| text_of(turtle)).transpose()
    }

    /// Keeps a policy for good, under the digest of its JSON. Keep it before a receipt names it.
    #[doc(hidden)]
    pub async fn keep_policy(&self, json: &str) -> Result<(), LedgerError> {
        let hash = Digest::of_bytes(json);
        if self.policy(&hash).await?.is_some() {
            return Ok(());
        }
        let text = "INSERT INTO policies VALUES ($1, $2) ON CONFLICT DO NOTHING";
        self.database.write(sql!(text, hash.to_string(), json.as_bytes())).await.map(drop)
    }

    /// A policy that was kept, as a JSON array of its rules.
    pub async fn policy(&self, hash: &Digest) -> Result<Option<String>, LedgerError> {
        let statement = sql!("SELECT json FROM policies WHERE hash = $1", hash.to_string());
        self.database.read_one(statement).await?.map(|(json,)| text_of(json)).transpose()
    }

    /// Records that this caller's offer was accepted, and keeps its protocol.
    #[doc(hidden)]
    pub async fn accept_offer(
        &self,
        caller: Option<&str>,
        protocol: &PinnedProtocol,
        source: &str,
    ) -> Result<(), LedgerError> {
        self.keep_protocol(protocol).await?;
        let statement = sql!(
            "INSERT INTO offers VALUES ($1, $2, $3)
             ON CONFLICT (caller, hash) DO UPDATE SET source = excluded.source",
            caller.unwrap_or_default(),
            protocol.hash().to_string(),
            source.as_bytes(),
        );
        self.database.write(statement).await.map(drop)
    }

    /// The offer with this hash, if it was accepted from this caller.
    pub async fn accepted_offer(
        &self,
        caller: Option<&str>,
        hash: &Digest,
    ) -> Result<Option<AcceptedOffer>, LedgerError> {
        let statement = sql!(
            "SELECT o.source, p.turtle FROM offers o JOIN protocols p ON p.hash = o.hash
             WHERE o.caller = $1 AND o.hash = $2",
            caller.unwrap_or_default(),
            hash.to_string(),
        );
        let Some((source, turtle)) = self.database.read_one(statement).await? else {
            return Ok(None);
        };
        Ok(Some(AcceptedOffer { source: text_of(source)?, turtle: text_of(turtle)? }))
    }

    /// Keeps a public key for good. Publish a key before signing with it.
    #[doc(hidden)]
    pub async fn publish_key(&self, key: &PublicKey) -> Result<(), LedgerError> {
        let lookup = sql!("SELECT id FROM public_keys WHERE id = $1", key.id());
        if self.database.read_one::<(String,)>(lookup).await?.is_some() {
            return Ok(());
        }
        let statement = sql!(
            "INSERT INTO public_keys VALUES ($1, $2) ON CONFLICT DO NOTHING",
            key.id(),
            key.as_bytes().as_slice(),
        );
        self.database.write(statement).await.map(drop)
    }

    /// Every key that was ever published.
    pub async fn public_keys(&self) -> Result<KeySet, LedgerError> {
        let rows: Vec<(Vec<u8>,)> = self.database.read(sql!("SELECT key FROM public_keys")).await?;
        let key = |bytes: &[u8]| {
            PublicKey::from_bytes(bytes).ok_or_else(|| LedgerError::damaged("a key is not Ed25519"))
        };
        rows.iter().map(|(bytes,)| key(bytes)).collect()
    }

    /// Says whether no replica has seen this proof before. It is remembered until it expires.
    #[doc(hidden)]
    pub async fn first_use(
        &self,
        proof: &str,
        expires: DateTime<Utc>,
    ) -> Result<bool, LedgerError> {
        let statement = sql!(
            "INSERT INTO proofs VALUES ($1, $2) ON CONFLICT DO NOTHING",
            key_of(&[proof]).as_slice(),
            expires.timestamp_micros(),
        );
        Ok(self.database.write(statement).await? > 0)
    }
}

#[async_trait]
impl ReplayGuard for Ledger {
    async fn first_use(
        &self,
        id: &str,
        expires: DateTime<Utc>,
    ) -> Result<bool, Box<dyn Error + Send + Sync>> {
        Ok(Ledger::first_use(self, id, expires).await?)
    }
}
