//! Reads property paths.

use symbolon_rdf::vocab::{rdf, sh};
use symbolon_rdf::{Limit, TermId, TermKind};

use super::{Setting, ShapeReader};
use crate::{Path, ShapesFault};

impl ShapeReader<'_> {
    pub(crate) fn path(&mut self, setting: Setting) -> Result<Path, ShapesFault> {
        self.path_within(setting, &mut Vec::new())
    }

    fn path_within(
        &mut self,
        setting: Setting,
        enclosing: &mut Vec<TermId>,
    ) -> Result<Path, ShapesFault> {
        let graph = self.source.graph;
        match graph.kind(setting.value) {
            TermKind::Iri if graph.term(setting.value) != rdf::NIL.into() => {
                return Ok(Path::Predicate(self.iri(setting)?));
            }
            TermKind::Blank => {}
            _ => return Err(self.source.expected(setting, "a property path")),
        }
        if enclosing.contains(&setting.value) {
            return Err(self.source.ill_formed(setting.shape, "its sh:path is cyclic"));
        }
        enclosing.push(setting.value);
        self.source.limits.check(Limit::Nesting, enclosing.len())?;
        // Parts may be shared, so a small graph can spell a huge path.
        self.source.budget.spend(20)?;
        let path = self.operator(setting, enclosing);
        enclosing.pop();
        path
    }

    fn operator(
        &mut self,
        setting: Setting,
        enclosing: &mut Vec<TermId>,
    ) -> Result<Path, ShapesFault> {
        if self.source.has(setting.value, rdf::FIRST) {
            return Ok(Path::Sequence(self.paths(setting, enclosing)?));
        }
        let operators = [
            sh::ALTERNATIVE_PATH,
            sh::INVERSE_PATH,
            sh::ZERO_OR_MORE_PATH,
            sh::ONE_OR_MORE_PATH,
            sh::ZERO_OR_ONE_PATH,
        ];
        let mut operands = operators.into_iter().flat_map(|p| self.source.all(setting.value, p));
        let (Some(operand), None) = (operands.next(), operands.next()) else {
            let cause =
                "a blank node in its sh:path must be a list or have exactly one path operator";
            return Err(self.source.ill_formed(setting.shape, cause));
        };
        let operand = Setting { shape: setting.shape, ..operand };
        let unary = match operand.parameter {
            sh::ALTERNATIVE_PATH => return Ok(Path::Alternative(self.paths(operand, enclosing)?)),
            sh::INVERSE_PATH => Path::Inverse,
            sh::ZERO_OR_MORE_PATH => Path::ZeroOrMore,
            sh::ONE_OR_MORE_PATH => Path::OneOrMore,
            _ => Path::ZeroOrOne,
        };
        Ok(unary(Box::new(self.path_within(operand, enclosing)?)))
    }

    fn paths(
        &mut self,
        list: Setting,
        enclosing: &mut Vec<TermId>,
    ) -> Result<Vec<Path>, ShapesFault> {
        let members = self.source.list(list)?;
        let cause = "a list in its sh:path needs at least two members";
        match members.len() {
            1 if list.parameter != sh::ALTERNATIVE_PATH && enclosing.len() > 1 => {
                self.source.liberty(list, cause, "its one member is taken")?;
            }
            0 | 1 => return Err(self.source.ill_formed_at(list.shape, list, cause)),
            _ => {}
        }
        members.into_iter().map(|member| self.path_within(member, enclosing)).collect()
    }
}
