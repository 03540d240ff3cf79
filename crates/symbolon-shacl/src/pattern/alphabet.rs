//! Shrinks Unicode to the few characters that a pattern can tell apart.
//!
//! A class such as `\w` has hundreds of ranges, and an automaton copies them for each count of
//! `\w{1,200}`. Beyond ASCII we keep one stand-in for each set of characters that all the
//! pattern's classes treat alike, and put the stand-ins into the text before matching.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::sync::Arc;

use foldhash::{HashMap, HashMapExt};
use regex_syntax::hir::{Class, ClassUnicode, ClassUnicodeRange, Hir, HirKind, Repetition};
use symbolon_rdf::{Budget, LimitExceeded};

const FIRST_BEYOND_ASCII: char = '\u{80}';

#[derive(Debug)]
pub(super) struct Alphabet {
    /// The first character of each run of like characters, and their stand-in.
    runs: Vec<(char, char)>,
}

/// The alphabets made so far, by the classes that they tell apart. Patterns tend to share them.
#[derive(Default)]
pub(super) struct Alphabets(BTreeMap<Vec<Ranges>, Arc<Alphabet>>);

type Ranges = Vec<ClassUnicodeRange>;

impl Alphabets {
    pub(super) fn of(
        &mut self,
        pattern: &Hir,
        budget: &mut Budget,
    ) -> Result<Arc<Alphabet>, LimitExceeded> {
        let mut classes = Vec::new();
        collect_classes(pattern, &mut classes);
        if pattern.properties().look_set().contains_word_unicode()
            && let Ok(word) = regex_syntax::parse(r"\w")
        {
            collect_classes(&word, &mut classes);
        }
        classes.retain(|class| !class.is_empty());
        classes.sort_unstable();
        classes.dedup();
        if let Some(alphabet) = self.0.get(&classes) {
            return Ok(Arc::clone(alphabet));
        }
        let alphabet = Arc::new(Alphabet::telling_apart(&classes, budget)?);
        self.0.insert(classes, Arc::clone(&alphabet));
        Ok(alphabet)
    }
}

impl Alphabet {
    fn telling_apart(classes: &[Ranges], budget: &mut Budget) -> Result<Self, LimitExceeded> {
        let edges = classes.iter().flatten();
        let edges = edges.flat_map(|range| [Some(range.start()), (range.end()..=char::MAX).nth(1)]);
        let mut starts: Vec<char> = edges.flatten().filter(|start| !start.is_ascii()).collect();
        starts.push(FIRST_BEYOND_ASCII);
        starts.sort_unstable();
        starts.dedup();
        budget.spend(2 * starts.len() as u64 * (classes.len() as u64 + 1))?;

        let mut stand_ins = HashMap::new();
        let runs = starts.into_iter().map(|start| {
            let membership: smallvec::SmallVec<[bool; 16]> =
                classes.iter().map(|class| contains(class, start)).collect();
            (start, *stand_ins.entry(membership).or_insert(start))
        });
        Ok(Self { runs: runs.collect() })
    }

    /// The pattern without its groups, and with only ASCII and stand-ins in its classes.
    pub(super) fn restrict(&self, pattern: &Hir) -> Hir {
        let stand_ins = self.runs.iter().filter(|(start, stand_in)| start == stand_in);
        let kept = stand_ins.map(|&(start, _)| ClassUnicodeRange::new(start, start));
        restrict(pattern, &ClassUnicode::new(kept.chain([ClassUnicodeRange::new('\0', '\x7F')])))
    }

    pub(super) fn transcribe<'a>(&self, text: &'a str) -> Cow<'a, str> {
        if text.is_ascii() {
            return Cow::Borrowed(text);
        }
        let stand_in = |character: char| {
            let after = self.runs.partition_point(|&(start, _)| start <= character);
            after.checked_sub(1).map_or(character, |run| self.runs[run].1)
        };
        text.chars().map(stand_in).collect()
    }
}

pub(super) fn contains(class: &[ClassUnicodeRange], character: char) -> bool {
    let first_candidate = class.partition_point(|range| range.end() < character);
    class.get(first_candidate).is_some_and(|range| range.start() <= character)
}

/// The ranges beyond ASCII of each class and literal character.
fn collect_classes(pattern: &Hir, classes: &mut Vec<Ranges>) {
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            classes.push(class.iter().copied().filter(|range| !range.end().is_ascii()).collect());
        }
        HirKind::Literal(literal) => {
            let text = String::from_utf8_lossy(&literal.0);
            let wide = text.chars().filter(|character| !character.is_ascii());
            classes.extend(wide.map(|c| vec![ClassUnicodeRange::new(c, c)]));
        }
        other => other.subs().iter().for_each(|part| collect_classes(part, classes)),
    }
}

fn restrict(pattern: &Hir, kept: &ClassUnicode) -> Hir {
    let each = |parts: &[Hir]| parts.iter().map(|part| restrict(part, kept)).collect();
    match pattern.kind() {
        HirKind::Class(Class::Unicode(class)) => {
            let mut class = class.clone();
            class.intersect(kept);
            Hir::class(Class::Unicode(class))
        }
        HirKind::Repetition(repetition) => {
            let Repetition { min, max, .. } = *repetition;
            // The printer needs the group, or `(a+)?` would come out as the lazy `a+?`.
            let inner = restrict(&repetition.sub, kept);
            let sub =
                if matches!(inner.kind(), HirKind::Repetition(_)) { group(inner) } else { inner };
            Hir::repetition(Repetition { min, max, greedy: true, sub: Box::new(sub) })
        }
        HirKind::Capture(capture) => restrict(&capture.sub, kept),
        HirKind::Concat(parts) => Hir::concat(each(parts)),
        HirKind::Alternation(parts) => Hir::alternation(each(parts)),
        _ => pattern.clone(),
    }
}

fn group(inner: Hir) -> Hir {
    Hir::capture(regex_syntax::hir::Capture { index: 1, name: None, sub: Box::new(inner) })
}
