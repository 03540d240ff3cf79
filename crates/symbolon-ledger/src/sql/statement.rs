//! Fixed SQL with bound values, in the dialect that SQLite and PostgreSQL have in common.

use sha2::{Digest as _, Sha256};
use sqlx::query::Query;
use sqlx::{Database, Encode, Type};

use super::LedgerError;
use super::compression::decompress;

/// Makes a [`Statement`] of constant SQL and the values of `$1`, `$2`, ….
macro_rules! sql {
    ($text:expr $(, $value:expr)* $(,)?) => {
        $crate::sql::statement::Statement::new($text)$(.bind($value))*
    };
}
pub(super) use sql;

#[derive(Clone)]
pub(super) struct Statement {
    pub text: &'static str,
    pub values: Vec<Value>,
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

    pub fn into_query<Driver: Database>(self) -> Query<'static, Driver, Driver::Arguments>
    where
        Option<i64>: Encode<'static, Driver> + Type<Driver>,
        Option<String>: Encode<'static, Driver> + Type<Driver>,
        Option<Vec<u8>>: Encode<'static, Driver> + Type<Driver>,
    {
        self.values.into_iter().fold(sqlx::query(self.text), |query, value| match value {
            Value::Integer(integer) => query.bind(integer),
            Value::Text(text) => query.bind(text),
            Value::Bytes(bytes) => query.bind(bytes),
        })
    }
}

/// Statements that take effect together or not at all.
#[derive(Clone)]
pub(super) struct Transaction {
    /// A first statement that must change a row of the claim, or nothing is written.
    pub guard: Option<Statement>,
    pub statements: Vec<Statement>,
}

impl Transaction {
    pub fn of(statements: impl IntoIterator<Item = Statement>) -> Self {
        Self { guard: None, statements: statements.into_iter().collect() }
    }

    /// Whether it is one statement, which is atomic with no `BEGIN`.
    pub fn is_single(&self) -> bool {
        self.guard.is_none() && self.statements.len() == 1
    }
}

impl From<Statement> for Transaction {
    fn from(statement: Statement) -> Self {
        Self { guard: None, statements: vec![statement] }
    }
}

impl FromIterator<Statement> for Transaction {
    fn from_iter<I: IntoIterator<Item = Statement>>(statements: I) -> Self {
        Self { guard: None, statements: statements.into_iter().collect() }
    }
}

/// Its values may be private, and end up in logs.
impl std::fmt::Debug for Statement {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        formatter.write_str(self.text)
    }
}

/// The error for a guard that changed no row.
pub(super) fn taken_over() -> LedgerError {
    LedgerError::Write("another process has taken this message over".into())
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
    decompress(bytes).map_err(|_| LedgerError::damaged("a stored text fails its checksum"))
}

/// A random number above zero.
pub(super) fn random_id() -> i64 {
    let (high, low) = uuid::Uuid::new_v4().as_u64_pair();
    // Each half has a few fixed bits, in other places than the other half.
    ((high ^ low) >> 1).cast_signed().max(1)
}
