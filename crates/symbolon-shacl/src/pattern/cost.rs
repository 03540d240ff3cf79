//! Bounds, from a pattern's form alone, the work of compiling and of matching it.

use regex_syntax::hir::{Class, Hir, HirKind, Look};

/// The states of the pattern's automaton, once its counted repetitions are written out.
pub(super) fn states(pattern: &Hir) -> u64 {
    let inner = || sum(pattern.kind().subs().iter().map(states));
    match pattern.kind() {
        HirKind::Literal(literal) => literal.0.len() as u64,
        HirKind::Class(Class::Unicode(class)) => {
            1 + class.ranges().iter().filter(|range| !range.end().is_ascii()).count() as u64
        }
        HirKind::Repetition(repetition) => {
            let copies = repetition.max.unwrap_or(repetition.min).max(1);
            inner().saturating_add(1).saturating_mul(copies.into())
        }
        _ => inner().saturating_add(1),
    }
}

/// The most states that can be live at one place in a text. `^.{1,500}$` has many states, but
/// few are live at once.
pub(super) fn width(pattern: &Hir) -> u64 {
    let anchored = pattern.properties().look_set_prefix().contains(Look::Start);
    live(pattern, if anchored { 1 } else { u64::MAX })
}

/// The same for a part that matching can enter at so many different offsets.
fn live(part: &Hir, entries: u64) -> u64 {
    let bound = match part.kind() {
        HirKind::Concat(parts) => {
            let mut entries = entries;
            sum(parts.iter().map(|part| {
                let here = live(part, entries);
                entries = entries.saturating_add(slack(part));
                here
            }))
        }
        HirKind::Alternation(parts) => sum(parts.iter().map(|part| live(part, entries))),
        HirKind::Capture(capture) => live(&capture.sub, entries),
        HirKind::Repetition(repetition) => match lengths(&repetition.sub) {
            (least, most) if least == most && least > 0 => {
                live(&repetition.sub, 1).saturating_add(1).saturating_mul(entries)
            }
            _ => u64::MAX,
        },
        _ => entries,
    };
    bound.min(states(part))
}

fn slack(part: &Hir) -> u64 {
    let (least, most) = lengths(part);
    if most == u64::MAX { most } else { most - least }
}

/// The fewest and the most characters that the part matches.
fn lengths(part: &Hir) -> (u64, u64) {
    let inner = part.kind().subs().iter().map(lengths);
    let joined = |a: (u64, u64), b: (u64, u64)| (a.0.saturating_add(b.0), a.1.saturating_add(b.1));
    match part.kind() {
        HirKind::Literal(literal) => {
            let length = String::from_utf8_lossy(&literal.0).chars().count() as u64;
            (length, length)
        }
        HirKind::Class(_) => (1, 1),
        HirKind::Alternation(_) => inner.fold((u64::MAX, 0), |a, b| (a.0.min(b.0), a.1.max(b.1))),
        HirKind::Repetition(repetition) => {
            let (least, most) = inner.fold((0, 0), joined);
            let max = repetition.max.map_or(u64::MAX, u64::from);
            (least.saturating_mul(repetition.min.into()), most.saturating_mul(max))
        }
        _ => inner.fold((0, 0), joined),
    }
}

fn sum(parts: impl Iterator<Item = u64>) -> u64 {
    parts.fold(0, u64::saturating_add)
}
