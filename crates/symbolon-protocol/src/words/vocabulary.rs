//! The verbs and prefixes that protocols bring, and the names that an agent knows.

use std::ops::Range;

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};

use super::addresses;
use super::english::ENGLISH;
use super::names::Names;
use super::pod::PodVerb;
use super::symbols::Symbol;
use super::tokens::Sentence;
use super::walk::{Guessing, Run};
use crate::{Action, PinnedProtocol};

pub(super) const REVOKE: NamedNodeRef<'static> =
    NamedNodeRef::new_unchecked("urn:symbolon:vocab:RevokeAction");

#[derive(Debug, Clone, Default)]
pub(crate) struct Vocabulary {
    pub protocols: Vec<PinnedProtocol>,
    pub names: Names,
    /// Whether any protocol is for one of a pod's further actions.
    pub(super) has_pod_actions: bool,
    /// Each verb as its words in lower case.
    verbs: Vec<(Vec<String>, Action)>,
}

impl Vocabulary {
    pub(super) fn add(&mut self, protocol: &PinnedProtocol) {
        if self.protocols.iter().any(|known| known.hash() == protocol.hash()) {
            return;
        }
        self.protocols.push(protocol.clone());
        self.has_pod_actions |= protocol.actions().iter().any(|it| PodVerb::of(it).is_some());
        // With several actions, nothing says which of them a verb means.
        let [action] = protocol.actions() else { return };
        if action.type_iri() != REVOKE && PodVerb::of(action).is_none() {
            let verbs = protocol.verbs().iter().filter_map(|verb| free_verb(verb));
            self.verbs.extend(verbs.map(|words| (words, action.clone())));
        }
    }

    pub(super) fn serving<'a>(
        &'a self,
        action: &Action,
    ) -> impl Iterator<Item = &'a PinnedProtocol> {
        self.protocols.iter().filter(move |protocol| protocol.actions().contains(action))
    }

    pub fn offers(&self, action: &Action) -> bool {
        action.is_built_in() || self.serving(action).next().is_some()
    }

    pub fn needs_target(&self, action: &Action) -> bool {
        match self.serving(action).next() {
            Some(_) => self.serving(action).all(|protocol| protocol.needs_target(action)),
            None => action.needs_target(),
        }
    }

    pub fn verbs_of(&self, action: &Action) -> impl Iterator<Item = String> {
        self.verbs.iter().filter(move |(_, of)| of == action).map(|(words, _)| words.join(" "))
    }

    pub fn prefixes(&self) -> impl Iterator<Item = &(String, String)> {
        self.protocols.iter().flat_map(PinnedProtocol::prefixes)
    }

    fn namespaces(&self, text: &str) -> impl Iterator<Item = (&str, usize)> {
        self.prefixes().filter_map(move |(prefix, namespace)| {
            let local = text.strip_prefix(prefix.as_str())?.strip_prefix(':')?;
            local.starts_with(char::is_alphanumeric).then_some((namespace.as_str(), prefix.len()))
        })
    }

    pub(super) fn knows_prefix_of(&self, text: &str) -> bool {
        self.namespaces(text).next().is_some()
    }

    /// The IRI that an address or a prefixed name stands for. A prefix cannot rebind a scheme,
    /// and one that two protocols bind differently stands for nothing.
    pub fn resolve(&self, text: &str) -> Option<NamedNode> {
        if addresses::is_doubtful(text) {
            return None;
        }
        if addresses::is_absolute(text) {
            return NamedNode::new(text).ok();
        }
        let mut namespaces = self.namespaces(text);
        let (namespace, prefix) = namespaces.next()?;
        let agreed = namespaces.all(|(other, _)| other == namespace);
        NamedNode::new(format!("{namespace}{}", text.get(prefix + 1..)?)).ok().filter(|_| agreed)
    }

    /// Marks the first of the protocols' verbs in a sentence, and gives its tokens and the actions
    /// that it names.
    pub(super) fn mark_verb(
        &self,
        sentence: &mut Sentence,
    ) -> Option<(Range<usize>, Vec<&Action>)> {
        let (start, length, actions) = (0..sentence.tokens.len()).find_map(|start| {
            let is_here = |words: &[String]| {
                let spelt = |(at, word): (usize, &String)| {
                    sentence.words(at..at + 1).chars().flat_map(char::to_lowercase).eq(word.chars())
                };
                (start..).zip(words).all(spelt)
            };
            let here = || self.verbs.iter().filter(|(words, _)| is_here(words));
            let length = here().map(|(words, _)| words.len()).max()?;
            let longest = here().filter(|(words, _)| words.len() == length);
            Some((start, length, longest.map(|(_, action)| action).collect::<Vec<_>>()))
        })?;
        let verb = sentence.tokens.get_mut(start..start + length)?;
        verb.iter_mut().for_each(|token| token.symbol = Symbol::VERB);
        Some((start..start + length, actions))
    }
}

/// The words of a verb, unless they are not plain words or their meaning is fixed.
fn free_verb(verb: &str) -> Option<Vec<String>> {
    let sentence = Sentence::new(verb, &Vocabulary::default());
    let tokens = &sentence.tokens;
    let is_free = !tokens.is_empty()
        && tokens.iter().all(|token| token.symbol.is_word())
        && ENGLISH.taken.longest(tokens) != Some(tokens.len())
        && (tokens.len() == 1 || !is_built_in_phrase(verb));
    is_free.then(|| (0..tokens.len()).map(|at| sentence.words(at..at + 1).to_lowercase()).collect())
}

fn is_built_in_phrase(verb: &str) -> bool {
    let text = format!("{verb} urn:example:thing");
    let sentence = Sentence::new(&text, &Vocabulary::default());
    matches!(ENGLISH.request.run(&sentence.tokens, Guessing::Allowed), Run::Accepted(_))
}
