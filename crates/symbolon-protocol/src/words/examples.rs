//! Sentences that show how to ask for an action.

use super::phrasing::sentence;
use super::pod::PodVerb;
use super::vocabulary::{REVOKE, Vocabulary};
use crate::Action;

const NOTE: &str = "https://alice.example/notes/today.ttl";
const NOTES: &str = "https://alice.example/notes/";
const BOB: &str = "https://bob.example/profile/card#me";

pub(super) fn examples(action: &Action, vocabulary: &Vocabulary) -> Vec<String> {
    match action {
        Action::Read | Action::Delete => vec![format!("{action} {NOTE}")],
        Action::Create | Action::Update => vec![format!("{action} {NOTE} with the attached file")],
        Action::Append => vec![format!("append text=\"Buy basil\" to {NOTES}shopping.txt")],
        Action::List => vec![format!("list {NOTES}")],
        Action::Grant => vec![
            format!("share read access to {NOTE} with {BOB}"),
            format!("let {BOB} read and edit {NOTE}"),
        ],
        Action::Subscribe => vec![format!("notify me of changes to {NOTES}")],
        Action::Query => vec![format!("search {NOTES} for title=\"Today\"")],
        Action::Custom(_) if !vocabulary.offers(action) => Vec::new(),
        Action::Custom(_) if action.type_iri() == REVOKE => vec![
            format!("stop sharing {NOTE} with {BOB}"),
            format!("revoke {BOB}'s access to {NOTE}"),
        ],
        Action::Custom(_) if let Some(verb) = PodVerb::of(action) => {
            vec![sentence(&verb.example([NOTE, NOTES, BOB]), None)]
        }
        Action::Custom(_) => {
            let object = if vocabulary.needs_target(action) {
                let own = vocabulary.serving(action).flat_map(|protocol| protocol.prefixes());
                let mut names = own.map(|(prefix, _)| format!("{prefix}:Example"));
                names.find(|name| vocabulary.resolve(name).is_some()).unwrap_or(NOTE.to_owned())
            } else {
                "the attached file".to_owned()
            };
            vocabulary.verbs_of(action).map(|verb| format!("{verb} {object}")).collect()
        }
    }
}
