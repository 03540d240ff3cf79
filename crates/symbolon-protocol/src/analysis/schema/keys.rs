//! Keys that the hosts of tools accept.

use foldhash::HashSet;

use super::form::{Field, ID};
use super::scalar::local_name;

const LONGEST_KEY: usize = 64;

/// Gives a new key to each field whose key does not match `^[a-zA-Z0-9_.-]{1,64}$`, since a model
/// API may refuse every request while one such tool is listed. The others keep theirs.
pub(super) fn make_portable(fields: &mut [Field]) {
    let mut taken: HashSet<_> = fields.iter().map(|field| field.key.clone()).collect();
    taken.insert(ID.to_owned());
    let mut number = 1;
    for field in fields.iter_mut().filter(|field| !is_portable(&field.key)) {
        let is_iri = field.key.contains(field.link.predicate.as_str());
        let name = if is_iri {
            local_name(&field.link.predicate.clone().into())
        } else {
            field.key.clone()
        };
        let stem: String =
            name.chars().map(|next| if is_allowed(next) { next } else { '_' }).collect();
        let mut key = format!("{stem:.LONGEST_KEY$}");
        while key.is_empty() || !taken.insert(key.clone()) {
            number += 1;
            let suffix = format!("_{number}");
            key = format!("{stem:.0$}{suffix}", LONGEST_KEY - suffix.len());
        }
        let alias = std::mem::replace(&mut field.key, key);
        // The new key may have lost what tells a reader the meaning.
        field.title.get_or_insert_with(|| alias.clone());
        field.alias = Some(alias);
    }
}

fn is_portable(key: &str) -> bool {
    (1..=LONGEST_KEY).contains(&key.len()) && key.chars().all(is_allowed)
}

fn is_allowed(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_.-".contains(character)
}
