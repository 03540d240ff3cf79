//! Reading words, with a Python function as the translator.

use async_trait::async_trait;
use futures::executor::block_on;
use pyo3::prelude::*;
use serde_json::json;
use symbolon_protocol::translate::{Draft, Prompt, Translator, TranslatorError};
use symbolon_protocol::words::{Grammar, Names, Reading};

use crate::error::{Error, Result, to_json};
use crate::protocol::Protocol;

/// Takes a prompt, and gives a draft, both as JSON.
struct Function(Py<PyAny>);

#[async_trait]
impl Translator for Function {
    async fn translate(
        &self,
        prompt: &Prompt<'_>,
    ) -> std::result::Result<Option<Draft>, TranslatorError> {
        let prompt = json!({
            "text": prompt.text(),
            "schema": prompt.schema(),
            "vocabulary": prompt.vocabulary_hint(),
            "addresses": prompt.address_hint(),
        });
        // This runs on the thread that called `parse`, which is Python's own.
        let draft: String =
            Python::attach(|py| self.0.call1(py, (prompt.to_string(),))?.extract(py))?;
        Ok(serde_json::from_str(&draft)?)
    }
}

/// Gives the reading as JSON, and the intent as Turtle unless it needs confirmation.
#[pyfunction]
pub fn parse(
    py: Python<'_>,
    text: &str,
    protocols: Vec<Py<Protocol>>,
    root: Option<&str>,
    names: Vec<(String, String)>,
    base: Option<&str>,
    translator: Option<Py<PyAny>>,
) -> Result<(String, Option<String>)> {
    py.detach(|| {
        let known = root.into_iter().try_fold(Names::new(), Names::with_root);
        let known = known
            .and_then(|it| names.iter().try_fold(it, |it, (name, iri)| it.with_name(name, iri)));
        let grammar = Grammar::new().with_names(known.map_err(Error::input)?);
        let grammar =
            base.into_iter().try_fold(grammar, Grammar::with_base).map_err(Error::input)?;
        let grammar = protocols.iter().fold(grammar, |all, it| all.with_protocol(&it.get().0));
        let reading = match translator {
            Some(function) => block_on(grammar.parse_or_translate(text, &Function(function))),
            None => grammar.read(text),
        };
        let turtle = match &reading {
            Reading::Resolved(it) if !it.needs_confirmation() => Some(it.intent().to_turtle()),
            _ => None,
        };
        Ok((to_json(&reading)?, turtle))
    })
}
