//! The faults of a document and the warnings about it, each with its place.

use std::fmt::Display;
use std::ops::Range;

use foldhash::HashSet;

use super::{Location, ReadError, ReadErrorKind, Reader, Strictness};
use crate::Syntax;

/// The most faults, and the most warnings, that are spelled out. The rest are counted.
pub(super) const MOST_LISTED: usize = 100;

pub(super) struct Findings<'r> {
    reader: &'r Reader,
    text: &'r str,
    faults: Vec<ReadError>,
    fault_count: usize,
    /// How many of the faults a lenient reader would let pass.
    tolerable: usize,
    warnings: Vec<String>,
    /// A warning is given once, however often its cause recurs.
    warned: HashSet<String>,
}

impl<'r> Findings<'r> {
    pub fn new(reader: &'r Reader, text: &'r str) -> Self {
        let (faults, warnings, warned) = Default::default();
        Self { reader, text, faults, fault_count: 0, tolerable: 0, warnings, warned }
    }

    /// Whether there is a reason to read on past a fault.
    pub fn reads_on(&self) -> bool {
        self.reader.lists_faults || self.reader.is_lenient()
    }

    pub fn has_faults(&self) -> bool {
        self.fault_count > 0
    }

    /// How many faults and warnings there are.
    pub fn count(&self) -> usize {
        self.fault_count + self.warned.len()
    }

    /// Notes a fault, and fails unless the reader lists them all.
    pub fn fault(&mut self, error: ReadError, span: Range<usize>) -> Result<(), ReadError> {
        if !self.reader.lists_faults {
            return Err(error.at(self.text, span));
        }
        self.fault_count += 1;
        if self.faults.len() < MOST_LISTED {
            self.faults.push(error.at(self.text, span));
        }
        Ok(())
    }

    /// Notes a fault that a lenient reader lets pass, with a warning that ends in `outcome`.
    pub fn liberty(
        &mut self,
        syntax: Syntax,
        cause: impl Display,
        outcome: &str,
        span: Range<usize>,
    ) -> Result<(), ReadError> {
        if self.reader.is_lenient() {
            self.warn(format!("{cause}; {outcome}"), Some(span));
            return Ok(());
        }
        self.tolerable += 1;
        self.fault(ReadError::syntax(syntax, cause), span)
    }

    /// Warns of a part of the document that would not be in the graph, or refuses it if the reader
    /// is this strict.
    pub fn dropped(
        &mut self,
        reason: impl Display,
        refused_at: Strictness,
        span: Range<usize>,
    ) -> Result<(), ReadError> {
        if self.reader.strictness >= refused_at {
            let kind = ReadErrorKind::Dropped(format!("{reason}, so it would be dropped"));
            return self.fault(kind.into(), span);
        }
        // A service's reply is one line, whose number would tell nothing.
        let has_lines = self.reader.lists_faults || self.reader.is_lenient();
        self.warn(format!("{reason}, so it is dropped"), has_lines.then_some(span));
        Ok(())
    }

    fn warn(&mut self, warning: String, span: Option<Range<usize>>) {
        if self.warned.contains(&warning) {
            return;
        }
        if self.warnings.len() < MOST_LISTED {
            self.warnings.push(match span {
                Some(span) => format!("line {}: {warning}", Location::new(self.text, span).line),
                None => warning.clone(),
            });
        }
        self.warned.insert(warning);
    }

    /// The warnings, or else every fault. `outcome` is how the parser ended.
    pub fn finish(mut self, outcome: Result<(), ReadError>) -> Result<Vec<String>, ReadError> {
        self.faults.sort_by_key(|fault| fault.location().map(|at| at.span.start));
        if let Err(last) = outcome {
            self.fault_count += 1;
            self.faults.push(last);
        }
        let mut faults = self.faults.into_iter();
        if let Some(first) = faults.next() {
            let may_be_lenient = self.reader.strictness == Strictness::Warns;
            let tolerable = self.reader.lists_faults && self.tolerable == self.fault_count;
            return Err(first.with_others(
                faults.collect(),
                self.fault_count,
                may_be_lenient && tolerable,
            ));
        }
        if let more @ 1.. = self.warned.len() - self.warnings.len() {
            self.warnings.push(format!("{more} more warnings are not shown"));
        }
        Ok(self.warnings)
    }
}
