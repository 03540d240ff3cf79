//! A translator's answer, and the checks that make an intent of it.

use serde::{Deserialize, Deserializer, Serialize};
use symbolon_rdf::oxrdf::NamedNode;

use crate::words::{Grammar, Sentence};
use crate::{Action, Intent, Mode, Parameter};

/// An intent as a translator proposes it: unchecked, and with no id. Reading it from JSON refuses
/// any other member, since that might hold a condition.
#[derive(Debug, Clone, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
#[non_exhaustive]
pub struct Draft {
    /// One of the nine names, or the type IRI of a loaded protocol's action.
    pub action: String,
    /// What it acts on.
    pub target: Option<String>,
    /// Who gains from it.
    pub recipient: Option<String>,
    /// Any of `Read`, `Write`, `Append` and `Control`.
    #[serde(default, deserialize_with = "list_or_null")]
    pub modes: Vec<String>,
    /// Its parameters.
    #[serde(default, deserialize_with = "list_or_null")]
    pub parameters: Vec<Parameter>,
    /// Who asks.
    pub agent: Option<String>,
}

/// Under a strict schema a model cannot leave a member out, and gives null instead.
fn list_or_null<'de, D: Deserializer<'de>, T: Deserialize<'de>>(
    from: D,
) -> Result<Vec<T>, D::Error> {
    Ok(Option::<Vec<T>>::deserialize(from)?.unwrap_or_default())
}

#[derive(Debug, thiserror::Error)]
pub(super) enum Fault {
    #[error("{0:?} is not an action that is offered here")]
    Action(String),
    #[error("{0:?} is not a mode")]
    Mode(String),
    #[error("its {0} {1:?} is not an absolute IRI")]
    NotIri(&'static str, String),
    #[error("its {0} {1} does not occur in the request")]
    Invented(&'static str, NamedNode),
    #[error("its parameter value {0:?} does not occur in the request")]
    InventedValue(String),
    #[error("it has no {0}")]
    Lacks(&'static str),
    #[error("only a grant has a recipient or modes")]
    NotGrant,
    #[error("it leaves out {0}")]
    Drops(String),
    #[error("it is longer than any request could be")]
    TooLong,
}

impl Draft {
    /// A draft with nothing but an action.
    pub fn new(action: impl Into<String>) -> Self {
        Self { action: action.into(), ..Self::default() }
    }

    pub(super) fn check(self, text: &str, grammar: &Grammar) -> Result<Intent, Fault> {
        if !grammar.is_within_limit(self.size()) {
            return Err(Fault::TooLong);
        }
        let sentence = grammar.sentence(text);
        let iri = |field, value: &Option<String>| {
            value.as_deref().map(|value| stated(field, value, &sentence, grammar)).transpose()
        };
        let action = self.action.parse().ok().filter(|action| grammar.vocabulary.offers(action));
        let action: Action = action.ok_or_else(|| Fault::Action(self.action.clone()))?;
        let mode = |name: &String| Mode::from_name(name).ok_or_else(|| Fault::Mode(name.clone()));
        let mut intent = Intent::new(grammar.base.mint(text), action)
            .with_target(iri("target", &self.target)?)
            .with_recipient(iri("recipient", &self.recipient)?)
            .with_agent(iri("agent", &self.agent)?)
            .with_modes(self.modes.iter().map(mode).collect::<Result<Vec<_>, _>>()?);
        for Parameter { key, value } in self.parameters {
            if grammar.vocabulary.resolve(&value).is_some() && !text.contains(&value) {
                stated("parameter", &value, &sentence, grammar)?;
            } else if !is_said(&value, text, &sentence) {
                return Err(Fault::InventedValue(value));
            }
            intent = intent.with_parameter(key, value);
        }
        has_its_fields(&intent, grammar)?;
        drops_nothing(&intent, &sentence)?;
        Ok(intent)
    }

    fn size(&self) -> usize {
        let fields = [&self.target, &self.recipient, &self.agent].into_iter().flatten();
        let parameters = self.parameters.iter().flat_map(|next| [&next.key, &next.value]);
        fields.chain(&self.modes).chain(parameters).chain([&self.action]).map(String::len).sum()
    }
}

/// An IRI must be a whole token of the request, or what a name in it stands for. The start of a
/// longer one names something else.
fn stated(
    field: &'static str,
    value: &str,
    sentence: &Sentence,
    grammar: &Grammar,
) -> Result<NamedNode, Fault> {
    let iri = grammar.vocabulary.resolve(value).or_else(|| NamedNode::new(value).ok());
    let iri = iri.ok_or_else(|| Fault::NotIri(field, value.to_owned()))?;
    let mut given = sentence.iris.iter().chain(&sentence.named);
    if grammar.allows_invented_iris || given.any(|(_, stated)| *stated == iri) {
        Ok(iri)
    } else {
        Err(Fault::Invented(field, iri))
    }
}

/// Whether the request holds a value, in any case. A model may choose a key, but not a value.
fn is_said(value: &str, text: &str, sentence: &Sentence) -> bool {
    sentence.parameters.iter().any(|stated| stated.value == value)
        || text.to_lowercase().contains(&value.to_lowercase())
}

fn has_its_fields(intent: &Intent, grammar: &Grammar) -> Result<(), Fault> {
    let action = intent.action();
    let shares = intent.recipient().is_some() || !intent.modes().is_empty();
    match action {
        _ if intent.target().is_none() && grammar.vocabulary.needs_target(action) => {
            Err(Fault::Lacks("target"))
        }
        Action::Grant if intent.recipient().is_none() => Err(Fault::Lacks("recipient")),
        Action::Grant | Action::Custom(_) => Ok(()),
        _ if shares => Err(Fault::NotGrant),
        _ => Ok(()),
    }
}

fn drops_nothing(intent: &Intent, sentence: &Sentence) -> Result<(), Fault> {
    let fields = [intent.target(), intent.recipient(), intent.agent()];
    let is_used = |iri: &NamedNode| {
        fields.contains(&Some(iri.as_ref()))
            || intent.parameters().iter().any(|parameter| parameter.value == iri.as_str())
    };
    if let Some((_, iri)) = sentence.iris.iter().find(|(_, iri)| !is_used(iri)) {
        return Err(Fault::Drops(iri.to_string()));
    }
    match sentence.parameters.iter().find(|stated| !intent.parameters().contains(stated)) {
        Some(parameter) => Err(Fault::Drops(format!("the parameter {:?}", parameter.key))),
        None => Ok(()),
    }
}
