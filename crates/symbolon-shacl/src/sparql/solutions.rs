//! Runs a constraint's query for one focus node, and maps its solutions to results.

use foldhash::HashSet;
use spareval::QuerySolution;
use symbolon_rdf::Budget;
use symbolon_rdf::oxrdf::{Literal, Term, TermRef};

use super::{Answer, Scope, Solution, SparqlConstraint};
use crate::ValidationError;

/// Looks a variable up by name.
type Bindings<'b> = dyn Fn(&str) -> Option<Term> + 'b;

impl SparqlConstraint {
    pub(crate) fn run<'t>(
        &self,
        scope: &Scope<'_>,
        focus: TermRef<'t>,
        values: impl Iterator<Item = TermRef<'t>>,
        budget: &mut Budget,
    ) -> Result<Vec<Solution>, ValidationError> {
        if self.query.plan.is_ask() {
            let mut found = Vec::new();
            for value in values {
                let given = [("this", focus), ("value", value)];
                if let Answer::Boolean(false) = self.query.run(scope, &given, budget)? {
                    found.push(self.solution(&given, None)?);
                }
            }
            return Ok(found);
        }
        let given = [("this", focus)];
        let Answer::Rows(rows) = self.query.run(scope, &given, budget)? else {
            return Ok(Vec::new());
        };
        // A row that is found in several ways is one result.
        let mut seen = HashSet::default();
        let distinct = rows.iter().filter(|row| seen.insert(row.values()));
        distinct.map(|row| self.solution(&given, Some(row))).collect()
    }

    fn solution(
        &self,
        given: &[(&str, TermRef<'_>)],
        row: Option<&QuerySolution>,
    ) -> Result<Solution, ValidationError> {
        let bindings = |name: &str| {
            let arguments =
                self.query.arguments.iter().map(|(name, term)| (name.as_str(), term.as_ref()));
            let bound =
                given.iter().copied().chain(arguments).find(|(variable, _)| *variable == name);
            bound.map(|(_, term)| term.into_owned()).or_else(|| row?.get(name).cloned())
        };
        if bindings("failure") == Some(Literal::from(true).into()) {
            return Err(self.query.failure("it returned ?failure"));
        }
        let messages = match bindings("message") {
            Some(Term::Literal(message)) => vec![message],
            _ => self.messages.iter().map(|template| filled(template, &bindings)).collect(),
        };
        let value = bindings("value").or_else(|| bindings("this").filter(|_| !self.is_on_property));
        Ok(Solution { value, path: bindings("path"), messages })
    }
}

/// The message with each `{?name}` and `{$name}` that has a value replaced by it.
fn filled(template: &Literal, bindings: &Bindings<'_>) -> Literal {
    let mut pieces = template.value().split('{');
    let mut text = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let slot = piece.strip_prefix(['?', '$']).and_then(|rest| rest.split_once('}'));
        match slot.and_then(|(name, rest)| Some((bindings(name)?, rest))) {
            Some((Term::Literal(value), rest)) => text.extend([value.value(), rest]),
            Some((value, rest)) => text.extend([&value.to_string(), rest]),
            None => text.extend(["{", piece]),
        }
    }
    match template.language() {
        Some(language) => Literal::new_language_tagged_literal_unchecked(text, language),
        None => text.into(),
    }
}
