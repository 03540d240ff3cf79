//! The passes that look for a pod's action, each made only where such a protocol is loaded.

use crate::Action;
use crate::words::english::{POD, WIDER_POD};
use crate::words::marks::{Mark, Parse};
use crate::words::meaning::{Fault, Judge};
use crate::words::symbols::Symbol;
use crate::words::tokens::{Alias, Sentence};
use crate::words::walk::{Guessing, Run};
use crate::words::{Grammar, automaton::Automaton};

/// A request has a target and a destination.
const MOST_FOLDERS: usize = 2;

type Found = Result<(Parse, Action), Fault>;

impl Grammar {
    pub(in crate::words) fn exact_on_pod(&self, sentence: &Sentence) -> Found {
        self.on_pod(sentence, &POD, Guessing::Forbidden)
    }

    /// If there is a reading, `sentence` gains the folders that it names.
    pub(in crate::words) fn likely_on_pod(&self, sentence: &mut Sentence) -> Found {
        let mut marked = sentence.clone();
        self.mark_folders(&mut marked);
        let found = self.on_pod(&marked, &WIDER_POD.request, Guessing::Allowed)?;
        *sentence = marked;
        Ok(found)
    }

    fn on_pod(&self, sentence: &Sentence, rules: &Automaton, guessing: Guessing) -> Found {
        let Run::Accepted(parses) = rules.run(&sentence.tokens, guessing) else {
            return Err(Fault::Misfit);
        };
        let judge = Judge { sentence, vocabulary: &self.vocabulary, brought: None };
        judge.choose(&parses).map(|(parse, action)| (parse.clone(), action))
    }

    /// Lets the middle word of "the archive folder" be taken for a container under the root.
    fn mark_folders(&self, sentence: &mut Sentence) {
        let is_among = |at: usize, words: &[&str]| {
            words.iter().any(|word| word.eq_ignore_ascii_case(sentence.word(at)))
        };
        let is_free = |at: usize| {
            let token = &sentence.tokens[at];
            token.alias.is_none() && WIDER_POD.folder_names.contains(token.symbol)
        };
        let named = (1..sentence.tokens.len()).filter(|&at| {
            is_among(at - 1, &["the", "my", "our"])
                && is_among(at + 1, &["folder", "directory", "container"])
                && is_free(at)
        });
        let folders = named.take(MOST_FOLDERS).filter_map(|at| {
            Some((at, self.vocabulary.names.file(&format!("{}/", sentence.word(at)))?))
        });
        for (at, iri) in folders.collect::<Vec<_>>() {
            sentence.tokens[at].alias = Some(Alias { symbol: Symbol::IRI, mark: Mark::Relative });
            sentence.named.push((at, iri));
        }
    }
}
