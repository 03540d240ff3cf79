//! The actions, as sequences of requests.

mod append;
mod browse;
mod find;
mod grant;
mod members;
mod query;
mod read;
mod review;
mod revoke;
mod skipped;
mod subscribe;
mod transfer;
mod tree;
mod version;
mod write;

use std::sync::Arc;

use symbolon_agent::{Reply, Scope};

pub use append::append;
pub use browse::{Page, browse};
pub use find::{Sought, find};
pub use grant::grant;
pub use query::{Search, query};
pub use read::{list, read};
pub use review::{shared_with, who_has_access};
pub use revoke::revoke;
pub use subscribe::subscribe;
pub use transfer::{Transfer, transfer};
pub use write::{create, delete, update};

use crate::Target;
use crate::access::Change;
use crate::pod::Pod;

/// How many members of a container are fetched at once.
const PARALLEL_REQUESTS: usize = 8;

/// What every action is given.
#[derive(Clone, Copy)]
pub struct Job<'a> {
    pub pod: &'a Pod,
    pub target: &'a Target,
    pub scope: &'a Arc<dyn Scope>,
    /// A dry run reads what the real one would, and writes nothing.
    pub dry_run: bool,
    /// The version that the target must still have.
    pub expected_version: Option<&'a str>,
}

impl Job<'_> {
    /// A reply about the target that says what was done, or what would be.
    fn reply(&self, (done, would_do): (&str, &str), rest: impl std::fmt::Display) -> Reply {
        let reply = match self.dry_run {
            true => Reply::new(format!("Would {would_do} {rest}.")),
            false => Reply::new(format!("{done} {rest}.")),
        };
        reply.with_values([self.target.clone().into()])
    }

    /// A change to the target's access rules.
    fn change(&self) -> Change<'_> {
        let Self { pod, target, dry_run, expected_version, .. } = *self;
        Change { pod, target, dry_run, expected_version }
    }
}
