//! The parameters of an action that takes each at most once.

use symbolon_agent::CallError;
use symbolon_protocol::Intent;

/// The most entries in one reply.
const MOST_ENTRIES: usize = 1000;

pub const LIMIT: &str = "limit";

/// The value of a parameter. A repeat is refused, since only one could be honoured.
pub fn single<'a>(intent: &'a Intent, key: &str) -> Result<Option<&'a str>, CallError> {
    let mut values = intent.parameters().iter().filter(|it| it.key == key).map(|it| &*it.value);
    match (values.next(), values.next()) {
        (value, None) => Ok(value),
        _ => Err(CallError::unsupported(format!("the parameter {key} is given more than once"))),
    }
}

/// How many entries are asked for.
pub fn limit(intent: &Intent, default: usize) -> Result<usize, CallError> {
    let limit = single(intent, LIMIT)?.map_or(Some(default), |text| text.parse().ok());
    limit.filter(|limit| (1..=MOST_ENTRIES).contains(limit)).ok_or_else(|| {
        CallError::unsupported(format!("limit takes a whole number from 1 to {MOST_ENTRIES}"))
    })
}
