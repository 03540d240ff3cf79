//! The hashes of bearer tokens, which replicas share.

use chrono::{DateTime, Utc};

use super::statement::sql;
use super::{Ledger, LedgerError};

/// A bearer token as the ledger knows it. Only whether it is revoked ever changes.
#[doc(hidden)]
#[derive(Debug, Clone)]
pub struct StoredToken {
    /// The token's SHA-256, in hexadecimal.
    pub hash: String,
    /// Whose it is.
    pub caller: String,
    /// When it stops working.
    pub expires: DateTime<Utc>,
    /// Whether it has been revoked.
    pub is_revoked: bool,
}

fn stored_token((hash, caller, expires, revoked): (String, String, i64, i64)) -> StoredToken {
    let expires = DateTime::from_timestamp_micros(expires).unwrap_or_default();
    StoredToken { hash, caller, expires, is_revoked: revoked != 0 }
}

#[doc(hidden)]
impl Ledger {
    /// Keeps a token, unless it is known or was revoked.
    pub async fn add_token(
        &self,
        hash: &str,
        caller: &str,
        expires: DateTime<Utc>,
    ) -> Result<(), LedgerError> {
        let insert = "INSERT INTO tokens VALUES ($1, $2, $3, 0) ON CONFLICT DO NOTHING";
        self.database.write(sql!(insert, hash, caller, expires.timestamp_micros())).await.map(drop)
    }

    /// Revokes a token for good, even one that has not been added yet.
    pub async fn revoke_token(&self, hash: &str) -> Result<(), LedgerError> {
        let upsert =
            "INSERT INTO tokens VALUES ($1, '', 0, 1) ON CONFLICT (hash) DO UPDATE SET revoked = 1";
        self.database.write(sql!(upsert, hash)).await.map(drop)
    }

    /// The token with this hash.
    pub async fn token(&self, hash: &str) -> Result<Option<StoredToken>, LedgerError> {
        let select =
            sql!("SELECT hash, caller, expires, revoked FROM tokens WHERE hash = $1", hash);
        Ok(self.database.read_one(select).await?.map(stored_token))
    }

    /// Every token, revoked ones too.
    pub async fn tokens(&self) -> Result<Vec<StoredToken>, LedgerError> {
        let select = sql!("SELECT hash, caller, expires, revoked FROM tokens");
        Ok(self.database.read(select).await?.into_iter().map(stored_token).collect())
    }

    /// The hashes of the revoked tokens, unless there are just as many as are `known`.
    pub async fn revoked_tokens(&self, known: usize) -> Result<Option<Vec<String>>, LedgerError> {
        let count = sql!("SELECT COUNT(*) FROM tokens WHERE revoked = 1");
        let count: Option<(i64,)> = self.database.read_one(count).await?;
        if count.is_some_and(|(count,)| usize::try_from(count) == Ok(known)) {
            return Ok(None);
        }
        let rows = self.database.read(sql!("SELECT hash FROM tokens WHERE revoked = 1")).await?;
        Ok(Some(rows.into_iter().map(|(hash,)| hash).collect()))
    }
}
