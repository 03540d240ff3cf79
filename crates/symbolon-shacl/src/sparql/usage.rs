//! Parses and rewrites one query, with the liberties that the compiler allows.

use spargebra::Query as Algebra;
use spargebra::algebra::{Expression, Function};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, Variable};
use symbolon_rdf::sparql::{self, QueryError};
use symbolon_rdf::vocab::{sh, xsd};
use symbolon_rdf::{Prefixes, TermId};

use super::prebinding::{PreBinding, Restrictions};
use crate::compile::{Setting, Source};
use crate::pattern::Patterns;
use crate::vocabulary::af;
use crate::{Path, Pattern, ShapesFault, SourceFile};

/// Steps to parse one byte of a query.
const PARSE_STEPS: u64 = 4;

/// The base of a query whose file is not known.
const NO_FILE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("file:///");

/// What a query is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Role {
    Constraint,
    Target,
    Rule,
    Function,
}

/// A query as one shape or function uses it.
pub(crate) struct Usage<'a> {
    pub(crate) owner: TermId,
    /// The `sh:select`, `sh:ask` or `sh:construct`.
    pub(crate) text: Setting,
    pub(crate) role: Role,
    pub(crate) path: Option<&'a Path>,
}

impl Usage<'_> {
    fn ill_formed(&self, source: &Source<'_>, cause: impl Into<String>) -> ShapesFault {
        source.ill_formed_at(self.owner, self.text, cause)
    }

    pub(super) fn parse(&self, source: &mut Source<'_>) -> Result<Algebra, ShapesFault> {
        let text = source.text(self.text, xsd::STRING)?;
        source.budget.spend(PARSE_STEPS * text.len() as u64)?;
        let prefixes = self.prefixes(source, text)?;
        let parsed = match source.options.lenient {
            true => self.parse_leniently(source, text, &prefixes),
            false => sparql::parse(text, &prefixes, None, source.limits).map(|it| (it, Vec::new())),
        };
        let (algebra, sampled) = parsed.map_err(|error| match error {
            QueryError::Limit(limit) => limit.into(),
            _ => self.ill_formed(source, error.to_string()),
        })?;
        for variable in sampled {
            let cause = format!(
                "has a query that selects {variable} outside GROUP BY; a value of the group is taken"
            );
            source.take_liberty(self.owner, cause);
        }
        match (&algebra, self.text.parameter) {
            (Algebra::Select { .. }, sh::SELECT)
            | (Algebra::Ask { .. }, sh::ASK)
            | (Algebra::Construct { .. }, af::CONSTRUCT) => Ok(algebra),
            (_, form) => Err(self.ill_formed(
                source,
                format!("{} holds a query of another form", source.show(form)),
            )),
        }
    }

    fn parse_leniently(
        &self,
        source: &mut Source<'_>,
        text: &str,
        prefixes: &Prefixes,
    ) -> Result<(Algebra, Vec<Variable>), QueryError> {
        sparql::parse_lenient(text, prefixes, None, source.limits).or_else(|_| {
            let base = source.file_of(self.text).and_then(SourceFile::base).unwrap_or(NO_FILE);
            let parsed = sparql::parse_lenient(text, prefixes, Some(base), source.limits)?;
            source.take_liberty(
                self.owner,
                "has a query with a relative IRI, which is resolved against its file",
            );
            Ok(parsed)
        })
    }

    /// Gives each `REGEX` that only a lenient `sh:pattern` can run to a function of its own.
    pub(super) fn patterns(
        &self,
        source: &mut Source<'_>,
        algebra: &mut Algebra,
    ) -> Result<Vec<(NamedNode, Pattern)>, ShapesFault> {
        let mut found = Vec::new();
        if !source.options.lenient || sparql::check_regexes(algebra).is_ok() {
            return Ok(found);
        }
        sparql::algebra::for_each_expression(algebra, |expression| {
            let Expression::FunctionCall(function @ Function::Regex, operands) = expression else {
                return;
            };
            let (text, flags) = match &operands[..] {
                [_, Expression::Literal(text), Expression::Literal(flags)] => {
                    (text.value(), flags.value())
                }
                _ => return,
            };
            if let Ok(pattern) = Patterns::new(true).get(text, flags, &mut source.budget) {
                let name =
                    NamedNode::new_unchecked(format!("urn:symbolon:vocab:pattern:{}", found.len()));
                *function = Function::Custom(name.clone());
                found.push((name, pattern));
            }
        });
        source.budget.spend(0)?;
        sparql::check_regexes(algebra)
            .map_err(|error| self.ill_formed(source, error.to_string()))?;
        for liberty in found.iter().flat_map(|(_, pattern)| pattern.liberties()) {
            source.take_liberty(self.owner, format!("has a REGEX with {liberty}"));
        }
        Ok(found)
    }

    pub(super) fn pre_bind(
        &self,
        source: &mut Source<'_>,
        algebra: &mut Algebra,
        variables: &[&str],
    ) -> Result<(), ShapesFault> {
        let rewrite = |algebra: &mut Algebra, restrictions| {
            PreBinding { variables, path: self.path, restrictions }.rewrite(algebra)
        };
        let refused =
            |source: &Source<'_>, cause| self.ill_formed(source, format!("in its query, {cause}"));
        let restrictions = match self.role {
            Role::Constraint if source.options.lenient => Restrictions::AnySubquery,
            Role::Constraint => Restrictions::All,
            _ => Restrictions::None,
        };
        let by_the_letter = (restrictions == Restrictions::AnySubquery)
            .then(|| rewrite(&mut algebra.clone(), Restrictions::All));
        rewrite(algebra, restrictions).map_err(|cause| refused(source, cause))?;
        if let Some(Err(cause)) = by_the_letter {
            let cause =
                format!("is ill-formed: in its query, {cause}; it is bound there all the same");
            source.take_liberty(self.owner, cause);
        }
        Ok(())
    }
}
