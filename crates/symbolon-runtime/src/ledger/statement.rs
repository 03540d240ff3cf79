//! Fixed SQL with bound values, in the dialect that SQLite and PostgreSQL have in common.

use sha2::{Digest as _, Sha256};
use sqlx::any::AnyArguments;
use sqlx::query::Query;
use sqlx::{Any, AssertSqlSafe};

use super::LedgerError;

/// Makes a [`Statement`] of constant SQL and the values of `$1`, `$2`, ….
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::ledger::statement::Statement::new($text)$(.bind($value))*
    };
}
pub(super) use sql;

#[derive(Clone)]
pub(super) struct Statement {
    text: &'static str,
    values: Vec<Value>,
}

/// A bound value. PostgreSQL needs the type of a null too.
#[derive(Clone)]
pub(super) enum Value {
    Integer(Option<i64>),
    Text(Option<String>),
    Bytes(Option<Vec<u8>>),
}

macro_rules! value_from {
    ($($variant:ident($source:ty)),+) => {$(
        impl From<$source> for Value {
            fn from(value: $source) -> Self {
                Self::$variant(Some(value.into()))
            }
        }

        impl From<Option<$source>> for Value {
            fn from(value: Option<$source>) -> Self {
                Self::$variant(value.map(Into::into))
            }
        }
    )+};
}
value_from!(Integer(i64), Text(String), Text(&str), Bytes(Vec<u8>), Bytes(&[u8]));

impl Statement {
    pub fn new(text: &'static str) -> Self {
        Self { text, values: Vec::new() }
    }

    pub fn bind(mut self, value: impl Into<Value>) -> Self {
        self.values.push(value.into());
        self
    }

    pub fn into_query(self) -> Query<'static, Any, AnyArguments> {
        bind_all(sqlx::query(self.text), self.values)
    }

    /// For SQLite, which takes several statements as one query. Each of the others ends with `;`.
    pub fn into_query_between(
        self,
        before: &'static str,
        after: &'static str,
    ) -> Query<'static, Any, AnyArguments> {
        let constants = AssertSqlSafe([before, self.text, ";", after].concat());
        bind_all(sqlx::query(constants), self.values)
    }
}

fn bind_all(
    query: Query<'_, Any, AnyArguments>,
    values: Vec<Value>,
) -> Query<'_, Any, AnyArguments> {
    values.into_iter().fold(query, |query, value| match value {
        Value::Integer(integer) => query.bind(integer),
        Value::Text(text) => query.bind(text),
        Value::Bytes(bytes) => query.bind(bytes),
    })
}

/// A key of fixed size for strings of any size. Lengths are hashed too, so no two lists collide.
pub(super) fn key_of(parts: &[&str]) -> [u8; 32] {
    let mut hasher = Sha256::new();
    for part in parts {
        hasher.update((part.len() as u64).to_be_bytes());
        hasher.update(part);
    }
    hasher.finalize().into()
}

/// Text from peers is stored as bytes, since PostgreSQL's own text cannot hold U+0000.
pub(super) fn text_of(bytes: Vec<u8>) -> Result<String, LedgerError> {
    String::from_utf8(bytes).map_err(LedgerError::damaged)
}

/// A random number above zero.
pub(super) fn random_id() -> i64 {
    let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
    // Each half has a few fixed bits, in other places than the other half.
    ((high ^ low) >> 1).cast_signed().max(1)
}
