//! A bound on the work of processing a context, which cannot be stopped once it has begun. Work is
//! counted in bytes copied.

use foldhash::HashMap;
use json_ld_syntax::context::term_definition::ExpandedRef;
use json_ld_syntax::context::{ContextEntry, Definition};
use json_ld_syntax::{Nullable, TryFromJson};

use super::processor::{LocalContext, RemoteContexts};
use crate::{Limit, LimitExceeded, Limits};

/// Copying one definition takes as long as copying this many bytes.
const COPY_BYTES: usize = 256;
/// And making one, as this many.
const DEFINE_BYTES: usize = 1024;
/// How often an IRI is copied or scanned while a term is defined.
const IRI_PASSES: usize = 4;

/// The measures of a local context, with the scoped contexts within it.
#[derive(Clone, Copy, Default)]
pub(super) struct Weight {
    /// What it adds to the active context.
    pub bytes: usize,
    /// How deep the processor recurses on it.
    pub depth: usize,
    definitions: usize,
    /// How often the active context is copied.
    copies: usize,
    /// The most bytes by which an IRI can outgrow those of the active context.
    growth: usize,
}

impl Weight {
    pub fn of(
        context: &LocalContext,
        remote: &RemoteContexts,
        limits: &Limits,
    ) -> Result<Self, LimitExceeded> {
        Scale { remote, limits, open: Vec::new() }.context(context, 1)
    }

    /// The work of applying it to an active context of this size, whose longest IRI has `reach`
    /// bytes. A copy may include a second context, the one to revert to.
    pub fn work(&self, active_bytes: usize, reach: usize) -> usize {
        let copy = active_bytes.saturating_mul(2).saturating_add(self.bytes);
        let define = DEFINE_BYTES.saturating_add((reach + self.growth).saturating_mul(IRI_PASSES));
        copy.saturating_mul(self.copies).saturating_add(define.saturating_mul(self.definitions))
    }

    fn add(&mut self, other: Self) {
        self.bytes += other.bytes;
        self.depth = self.depth.max(other.depth);
        self.definitions += other.definitions;
        self.copies += other.copies;
    }
}

struct Scale<'a> {
    remote: &'a RemoteContexts,
    limits: &'a Limits,
    /// The remote contexts that are being weighed. The processor does not enter one of them again.
    open: Vec<String>,
}

impl Scale<'_> {
    fn context(&mut self, context: &LocalContext, depth: usize) -> Result<Weight, LimitExceeded> {
        // Each null may link the context so far into a chain, which is copied by recursion.
        let nulls = context.iter().filter(|entry| matches!(entry, ContextEntry::Null)).count();
        self.limits.check(Limit::Nesting, depth + nulls.saturating_sub(1))?;
        let mut total = Weight { copies: 1 + nulls, depth, ..Weight::default() };
        for entry in context {
            let weight = match entry {
                ContextEntry::Null => Weight::default(),
                ContextEntry::IriRef(url) => self.reference(url.as_str(), depth)?,
                ContextEntry::Definition(definitions) => self.definitions(definitions, depth)?,
            };
            total.add(weight);
            total.growth += weight.growth;
        }
        Ok(total)
    }

    fn reference(&mut self, url: &str, depth: usize) -> Result<Weight, LimitExceeded> {
        let json = self.remote.0.get(url).filter(|_| !self.open.iter().any(|open| open == url));
        let Some(Ok(context)) = json.cloned().map(LocalContext::try_from_json) else {
            return Ok(Weight { bytes: COPY_BYTES, ..Weight::default() });
        };
        self.open.push(url.to_owned());
        let weight = self.context(&context, depth + 1);
        self.open.pop();
        weight
    }

    fn definitions(&mut self, context: &Definition, depth: usize) -> Result<Weight, LimitExceeded> {
        let settings = [
            context.base.as_ref().and_then(|it| it.as_ref().option()).map(|it| it.as_str()),
            context.vocab.as_ref().and_then(|it| it.as_ref().option()).map(|it| it.as_str()),
            context.language.as_ref().and_then(|it| it.as_ref().option()).map(|it| it.as_str()),
        ];
        let settings: usize = settings.into_iter().flatten().map(str::len).sum();
        let bytes = COPY_BYTES + settings;
        let mut total = Weight { bytes, definitions: 1, ..Weight::default() };
        let terms: Vec<_> = (context.bindings.iter())
            .map(|(term, definition)| (term.as_str(), ExpandedRef::from(definition)))
            .collect();
        let uses = terms.iter().map(|(term, definition)| (*term, names(term, definition)));
        let mut chains = Chains { uses: uses.collect(), known: HashMap::default() };
        let (mut chain, mut length, mut inner) = (0, 0, Weight::default());
        for (term, definition) in &terms {
            let (own_chain, own_length) = chains.measure(term, depth, self.limits)?;
            (chain, length) = (chain.max(own_chain), length.max(own_length));
            total.definitions += 1;
            total.bytes +=
                COPY_BYTES + names(term, definition).iter().map(String::len).sum::<usize>();
            if let Some(scoped) = definition.context {
                let weight = self.context(scoped, depth + 1)?;
                inner.add(weight);
                inner.growth = inner.growth.max(weight.growth);
            }
        }
        total.add(inner);
        // A term with a scoped context may be defined at the end of the longest chain.
        total.depth = total.depth.max(depth) + chain;
        total.growth = settings + length + inner.growth;
        Ok(total)
    }
}

/// The texts of a definition, of which most can name another term.
fn names(term: &str, definition: &ExpandedRef<'_>) -> Vec<String> {
    let id = definition.id.as_ref().and_then(|id| id.as_ref().option());
    let names = [
        Some(term),
        id.map(|id| id.as_str()),
        definition.type_.and_then(Nullable::option).map(|it| it.as_str()),
        definition.reverse.map(|it| it.as_str()),
        definition.index.map(|it| it.as_str()),
        definition.language.and_then(Nullable::option).map(|it| it.as_str()),
        definition.nest.map(|it| it.as_str()),
    ];
    names.into_iter().flatten().map(str::to_owned).collect()
}

/// The terms of one context object, each of which is defined after those that it uses.
struct Chains<'c> {
    uses: HashMap<&'c str, Vec<String>>,
    known: HashMap<&'c str, (usize, usize)>,
}

impl Chains<'_> {
    /// The length of a term's longest chain, in terms and in bytes.
    fn measure(
        &mut self,
        term: &str,
        depth: usize,
        limits: &Limits,
    ) -> Result<(usize, usize), LimitExceeded> {
        let Some((term, names)) = self.uses.remove_entry(term) else {
            // The processor reports a cycle; here it only has to end.
            return Ok(self.known.get(term).copied().unwrap_or_default());
        };
        limits.check(Limit::Nesting, depth)?;
        let (mut chain, mut bytes) = (0, 0);
        for name in &names {
            for used in [name.as_str(), name.split_once(':').map_or("", |(prefix, _)| prefix)] {
                let (used_chain, used_bytes) = self.measure(used, depth + 1, limits)?;
                (chain, bytes) = (chain.max(used_chain), bytes.max(used_bytes + name.len()));
            }
        }
        limits.check(Limit::Nesting, depth + chain)?;
        self.known.insert(term, (chain + 1, bytes));
        Ok((chain + 1, bytes))
    }
}
