//! Terms as JSON strings, numbers and booleans.

use serde_json::{Map, Number, Value, json};
use symbolon_rdf::Budget;
use symbolon_rdf::oxrdf::{Literal, NamedNode, NamedNodeRef, Term, TermRef};
use symbolon_rdf::vocab::{rdf, xsd};
use symbolon_shacl::{Bound, Constraint};

use super::numeral::Numeral;
use super::pattern::ecmascript;
use super::value::Json;
use crate::analysis::Bounded;
use crate::analysis::case::Case;
use crate::analysis::ranges::{integer_datatype, is_number};
use crate::analysis::values::{Kinds, Values, meets, text_of};
use crate::json::LARGEST_EXPONENT;
use crate::{Action, iri};

/// The form of one term.
#[derive(Debug, Clone)]
pub(super) struct Scalar {
    sort: Sort,
    tests: Vec<Constraint>,
    kinds: Kinds,
    /// Whether the shapes also admit terms that this form cannot spell, such as a blank node.
    pub is_open: bool,
    /// What the shapes dictate of an IRI, such as its class.
    pub fixed: Vec<(NamedNode, Term)>,
}

#[derive(Debug, Clone)]
enum Sort {
    Listed(Vec<(Value, Term)>),
    Iri,
    /// The name or type IRI of any action.
    Action,
    Typed(NamedNode),
    /// Text, which gets this language tag.
    Tagged(String),
    /// A literal of the type that the JSON has.
    Any,
}

impl Scalar {
    pub fn of(case: &Case<'_>) -> Self {
        let values = &case.values;
        let language = values.languages().flatten().find(|range| *range != "*");
        let has_length = values.lengths() != (0, None) || values.patterns().next().is_some();
        let limit_type =
            values.ranges().map(|(_, limit)| limit.datatype()).find(|&of| !is_number(of));
        let sort = match (&values.only, values.datatypes().next().or(limit_type)) {
            (Some(only), _) => Self::listing(only, |term| text_of(term).to_owned()).sort,
            _ if !values.kinds.includes(Kinds::LITERAL) => Sort::Iri,
            (_, Some(rdf::LANG_STRING)) => {
                Sort::Tagged(language.map_or("en", String::as_str).to_owned())
            }
            (_, Some(datatype)) => Sort::Typed(datatype.into_owned()),
            _ if has_length => Sort::Typed(xsd::STRING.into_owned()),
            _ => Sort::Any,
        };
        let fixed = case.slots.iter().flat_map(|(predicate, slot)| {
            slot.has.iter().map(|term| (predicate.into_owned(), term.clone()))
        });
        let has_datatype = values.datatypes().any(|datatype| datatype != rdf::LANG_STRING);
        Self {
            sort,
            kinds: values.kinds,
            is_open: !(values.only.is_some() || has_datatype || values.kinds == Kinds::IRI),
            tests: values.tests.iter().copied().cloned().collect(),
            fixed: fixed.collect(),
        }
    }

    /// The form of the IRI that names a node with properties.
    pub fn name_of(case: &Case<'_>) -> Self {
        let values = Values { kinds: Kinds::IRI, ..case.values.clone() };
        Self::of(&Case { values, ..Case::default() })
    }

    pub fn action(known: Option<&Action>) -> Self {
        match known {
            Some(action) => {
                Self::listing([&action.type_iri().into()], |_| action.name().to_owned())
            }
            None => Self::plain(Sort::Action),
        }
    }

    pub fn listing<'a>(
        terms: impl IntoIterator<Item = &'a Term>,
        name: impl Fn(&Term) -> String,
    ) -> Self {
        let choice =
            |term: &Term| (native_value(term).unwrap_or_else(|| name(term).into()), term.clone());
        Self::plain(Sort::Listed(terms.into_iter().map(choice).collect()))
    }

    fn plain(sort: Sort) -> Self {
        Self { sort, tests: Vec::new(), kinds: Kinds::ANY, is_open: false, fixed: Vec::new() }
    }

    /// The same form, but text where it could be of any type.
    pub fn prefer_text(&mut self) {
        if matches!(self.sort, Sort::Any) {
            self.sort = Sort::Typed(xsd::STRING.into_owned());
        }
    }

    pub fn rename_choices(&mut self, name: impl Fn(&Term) -> String) {
        if let Sort::Listed(choices) = &mut self.sort {
            choices.iter_mut().for_each(|(json, term)| *json = name(term).into());
        }
    }

    /// The term that the JSON stands for, or else what was expected.
    pub fn term(&self, json: &Json, prefixes: &[(String, String)]) -> Result<Term, String> {
        let term = match &self.sort {
            Sort::Listed(choices) => {
                let named = json.as_str().and_then(|text| expand(text, prefixes)).map(Term::from);
                let exact = choices.iter().find(|choice| is_choice(choice, json));
                let found =
                    exact.or_else(|| choices.iter().find(|(_, term)| Some(term) == named.as_ref()));
                found.map(|(_, term)| term.clone())
            }
            Sort::Iri => json.as_str().and_then(|text| expand(text, prefixes)).map(Term::from),
            Sort::Action => {
                let action = json.as_str().and_then(|name| name.parse::<Action>().ok());
                action.map(|action| action.type_iri().into())
            }
            Sort::Tagged(tag) => {
                let text =
                    json.as_str().map(|text| Literal::new_language_tagged_literal(text, tag));
                text.and_then(Result::ok).map(Term::from)
            }
            Sort::Typed(datatype) => typed(json, datatype.as_ref()),
            Sort::Any => typed(
                json,
                match json {
                    Json::Bool(_) => xsd::BOOLEAN,
                    Json::Number(text) if !text.contains(['.', 'e', 'E']) => xsd::INTEGER,
                    Json::Number(_) | Json::Rounded(_) => xsd::DECIMAL,
                    _ => xsd::STRING,
                },
            ),
        };
        let is_vast = || json.as_number().is_some_and(|text| canonical(text).is_none());
        term.ok_or_else(|| match &self.sort {
            _ if is_vast() => format!("written with an exponent of at most {LARGEST_EXPONENT}"),
            Sort::Listed(choices) => {
                format!("one of {}", json!(Vec::from_iter(choices.iter().map(|(json, _)| json))))
            }
            Sort::Iri => "an absolute IRI".to_owned(),
            Sort::Action => "the name or type IRI of an action".to_owned(),
            Sort::Tagged(_) => "of type string".to_owned(),
            Sort::Typed(datatype) => format!("of type {}", json_type(datatype.as_ref())),
            Sort::Any => "a string, a number or a boolean".to_owned(),
        })
    }

    /// The JSON that stands for a term, if this form has any.
    pub fn json(&self, term: TermRef<'_>) -> Option<Json> {
        match (&self.sort, term) {
            (Sort::Listed(choices), _) => {
                let (json, _) = choices.iter().find(|(_, choice)| choice.as_ref() == term)?;
                if json.is_number() { native(term) } else { Some(Json::from_scalar(json)) }
            }
            (Sort::Iri, TermRef::NamedNode(iri)) => Some(iri.as_str().into()),
            (Sort::Action, TermRef::NamedNode(class)) => {
                let action = Action::from_type(class);
                Some(if action.is_built_in() { action.name() } else { class.as_str() }.into())
            }
            (Sort::Tagged(tag), TermRef::Literal(text)) => {
                text.language()?.eq_ignore_ascii_case(tag).then(|| text.value().into())
            }
            (Sort::Typed(datatype), TermRef::Literal(text)) if text.datatype() == *datatype => {
                let is_text = json_type(text.datatype()) == "string";
                if is_text { Some(text.value().into()) } else { native(term) }
            }
            (Sort::Any, _) => native(term),
            _ => None,
        }
    }

    /// What lifting makes of the JSON that a plain string, number or boolean was read from, if this
    /// form cannot take the term as it is.
    pub fn retyped(&self, term: TermRef<'_>) -> Option<Term> {
        self.term(&native(term).filter(|_| self.json(term).is_none())?, &[]).ok()
    }

    /// The classes that the shapes dictate of an IRI.
    pub fn classes(&self) -> impl Iterator<Item = &Term> {
        self.fixed.iter().filter(|(predicate, _)| *predicate == rdf::TYPE).map(|(_, class)| class)
    }

    pub fn passes(&self, term: &Term, budget: &mut Budget) -> Bounded<bool> {
        let is_of_kind = self.kinds.includes(Kinds::of(term));
        self.tests.iter().try_fold(is_of_kind, |all, test| Ok(all && meets(term, test, budget)?))
    }

    /// Its JSON Schema. A pattern is for a whole IRI, so it is left out where one may be short.
    pub fn schema(&self, prefixes: &[(String, String)]) -> Map<String, Value> {
        let values = Values { tests: self.tests.iter().collect(), ..Values::default() };
        let mut schema = Map::new();
        let mut set = |key: &str, value: Value| _ = schema.insert(key.to_owned(), value);
        let kind = match &self.sort {
            Sort::Listed(choices) => {
                set("enum", choices.iter().map(|(json, _)| json.clone()).collect());
                choices.iter().all(|(json, _)| json.is_string()).then_some(json!("string"))
            }
            Sort::Any if values.ranges().next().is_some() => Some(json!("number")),
            Sort::Any => Some(json!(["string", "number", "boolean"])),
            Sort::Typed(datatype) => Some(json_type(datatype.as_ref()).into()),
            Sort::Iri | Sort::Action | Sort::Tagged(_) => Some(json!("string")),
        };
        match (&self.sort, kind.as_ref().and_then(Value::as_str)) {
            (Sort::Listed(_), _) => {}
            (Sort::Iri, _) if !prefixes.is_empty() => {
                let names: Vec<_> =
                    prefixes.iter().map(|(prefix, _)| format!("{prefix}:Name")).collect();
                set("description", format!("An absolute IRI, or {}", names.join(" or ")).into());
            }
            (_, Some("string")) => text_keywords(&values, &mut set),
            _ => number_keywords(&values, &mut set),
        }
        let format = match &self.sort {
            Sort::Iri => Some("iri"),
            Sort::Typed(datatype) => text_format(datatype.as_ref()),
            _ => None,
        };
        schema.extend(format.map(|format| ("format".to_owned(), format.into())));
        schema.extend(kind.map(|kind| ("type".to_owned(), kind)));
        schema
    }
}

fn text_keywords(values: &Values<'_>, set: &mut impl FnMut(&str, Value)) {
    let (least, most) = values.lengths();
    if least > 0 {
        set("minLength", least.into());
    }
    if let Some(most) = most {
        set("maxLength", most.into());
    }
    let unflagged = values.patterns().filter(|pattern| pattern.flags().is_empty());
    if let Some(pattern) = unflagged.filter_map(|pattern| ecmascript(pattern.as_str())).next() {
        set("pattern", pattern.into());
    } else if let Some(pattern) = values.patterns().next() {
        let flags = if pattern.flags().is_empty() { "" } else { ", with the flags " };
        let hint = ["Matches the XPath pattern ", pattern.as_str(), flags, pattern.flags()];
        set("description", hint.concat().into());
    }
}

fn number_keywords(values: &Values<'_>, set: &mut impl FnMut(&str, Value)) {
    if let Some((least, most)) = values.integer_bounds() {
        for (key, limit) in [("minimum", least), ("maximum", most)] {
            limit.and_then(Number::from_i128).into_iter().for_each(|limit| set(key, limit.into()));
        }
        return;
    }
    for (bound, limit) in values.ranges() {
        let key = match bound {
            Bound::MinInclusive => "minimum",
            Bound::MinExclusive => "exclusiveMinimum",
            Bound::MaxInclusive => "maximum",
            Bound::MaxExclusive => "exclusiveMaximum",
        };
        native_value(&limit.clone().into())
            .filter(Value::is_number)
            .into_iter()
            .for_each(|limit| set(key, limit));
    }
}

pub(super) fn json_type(datatype: NamedNodeRef<'_>) -> &'static str {
    match datatype {
        xsd::BOOLEAN => "boolean",
        _ if integer_datatype(datatype).is_some() => "integer",
        _ if is_number(datatype) => "number",
        _ => "string",
    }
}

fn text_format(datatype: NamedNodeRef<'_>) -> Option<&'static str> {
    Some(match datatype {
        xsd::DATE => "date",
        xsd::DATE_TIME | xsd::DATE_TIME_STAMP => "date-time",
        xsd::TIME => "time",
        xsd::DURATION | xsd::DAY_TIME_DURATION | xsd::YEAR_MONTH_DURATION => "duration",
        xsd::ANY_URI => "iri-reference",
        _ => return None,
    })
}

fn typed(json: &Json, datatype: NamedNodeRef<'_>) -> Option<Term> {
    let text = match (json, json_type(datatype)) {
        (Json::String(text), "string") => text.clone(),
        (Json::Bool(flag), "boolean") => flag.to_string(),
        (Json::Number(text), "integer") => canonical(text).filter(|whole| !whole.contains('.'))?,
        (_, "number") if datatype == xsd::DECIMAL => {
            Numeral::parse(json.as_number()?)?.to_decimal()?
        }
        (_, "number") => json.as_number()?.to_owned(),
        _ => return None,
    };
    Some(Literal::new_typed_literal(text, datatype).into())
}

fn canonical(number: &str) -> Option<String> {
    Numeral::parse(number)?.to_canonical()
}

/// A plain string, a number or a boolean as JSON's own, with every digit.
pub(super) fn native(term: TermRef<'_>) -> Option<Json> {
    let TermRef::Literal(literal) = term else { return None };
    match (json_type(literal.datatype()), literal.value()) {
        ("string", text) => (literal.datatype() == xsd::STRING).then(|| text.into()),
        ("boolean", "true" | "1") => Some(Json::Bool(true)),
        ("boolean", text) => matches!(text, "false" | "0").then_some(Json::Bool(false)),
        (_, text) => Some(Json::Number(Numeral::parse(text)?.to_json())),
    }
}

/// The JSON number or boolean of a literal, as a schema gives it.
fn native_value(term: &Term) -> Option<Value> {
    let Term::Literal(literal) = term else { return None };
    let text = literal.value();
    match json_type(literal.datatype()) {
        "string" => None,
        "boolean" => Some(matches!(text, "true" | "1").into()),
        _ => text
            .parse::<i64>()
            .ok()
            .map(Value::from)
            .or_else(|| Some(Number::from_f64(text.parse().ok()?)?.into())),
    }
}

/// A number is a choice if it equals its term, or the double that the schema gives for that.
fn is_choice((choice, term): &(Value, Term), json: &Json) -> bool {
    match (choice, json) {
        (Value::String(choice), Json::String(text)) => choice == text,
        (Value::Bool(choice), Json::Bool(flag)) => choice == flag,
        (Value::Number(choice), _) => json.as_number().and_then(canonical).is_some_and(|given| {
            [text_of(term), &choice.to_string()]
                .iter()
                .any(|it| canonical(it).as_ref() == Some(&given))
        }),
        _ => false,
    }
}

fn expand(text: &str, prefixes: &[(String, String)]) -> Option<NamedNode> {
    let declared = text.split_once(':').filter(|(_, local)| !local.starts_with("//")).and_then(
        |(name, local)| {
            prefixes
                .iter()
                .find(|(prefix, _)| prefix == name)
                .map(|(_, namespace)| [namespace, local].concat())
        },
    );
    iri(declared.as_deref().unwrap_or(text)).ok()
}

/// What follows the last `#`, `/` or `:` of an IRI.
pub(super) fn local_name(term: &Term) -> String {
    let name = text_of(term);
    name.rsplit(['#', '/', ':']).find(|part| !part.is_empty()).unwrap_or(name).to_owned()
}
