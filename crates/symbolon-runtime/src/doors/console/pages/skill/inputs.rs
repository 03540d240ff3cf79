//! A form for a schema's fields, and the JSON that its values stand for.

use std::collections::BTreeMap;

use maud::{Markup, html};
use serde_json::value::{RawValue, to_raw_value};
use serde_json::{Value, json};

use super::fields::{Field, spelled};
use crate::doors::console::form::Form;
use crate::doors::console::view::text;

/// The name of the input for the whole request. Those within it add a JSON Pointer.
pub const ROOT: &str = "arguments";

enum Input {
    Group,
    Choice(Vec<Value>),
    Text,
    Number,
    Json,
}

impl Input {
    fn of(field: &Field) -> Self {
        match field.only_type() {
            _ if !field.choices.is_empty() => Self::Choice(field.choices.clone()),
            Some("boolean") => Self::Choice(vec![true.into(), false.into()]),
            Some("string") => Self::Text,
            Some("integer" | "number") => Self::Number,
            _ if !field.members.is_empty() => Self::Group,
            _ => Self::Json,
        }
    }
}

/// The inputs, holding what was last sent.
pub fn inputs(root: &Field, form: &Form) -> Markup {
    match Input::of(root) {
        Input::Group => members(root, ROOT, form),
        _ => input(root, "Arguments", ROOT, form),
    }
}

fn members(field: &Field, name: &str, form: &Form) -> Markup {
    html! { @for member in &field.members { (input(member, &member.name, &name_in(name, member), form)) } }
}

fn input(field: &Field, label: &str, name: &str, form: &Form) -> Markup {
    let label = html! {
        (text::line(label))
        @if field.is_required && name != ROOT { " " span.required { "required" } }
    };
    let sent = form.get(name).filter(|_| !has_secret(field));
    let control = match Input::of(field) {
        Input::Group => {
            return html! { fieldset { legend { (label) } (members(field, name, form)) } };
        }
        Input::Choice(choices) => html! {
            select name=(name) {
                option value="" { "(not given)" }
                @for choice in &choices {
                    @let json = choice.to_string();
                    option value=(json) selected[sent == Some(&json)] { (text::plain(&spelled(choice), 80)) }
                }
            }
        },
        Input::Text if field.is_secret => {
            html! { input name=(name) type="password" autocomplete="off"; }
        }
        Input::Text | Input::Number => html! {
            input name=(name) value=[sent] autocomplete="off" autocapitalize="off" spellcheck="false";
        },
        Input::Json => textarea(name, sent, Some(&sample(field).to_string())),
    };
    let is_json = matches!(Input::of(field), Input::Json);
    let hints = [field.kind()].into_iter().chain(is_json.then(|| "as JSON".to_owned()));
    let hints: Vec<_> = hints.chain(field.constraints.iter().cloned()).collect();
    html! { label.field { span { (label) } (control) span.hint { (text::line(&hints.join(", "))) } } }
}

pub fn textarea(name: &str, sent: Option<&str>, placeholder: Option<&str>) -> Markup {
    html! {
        textarea name=(name) rows="3" placeholder=[placeholder] autocapitalize="off" spellcheck="false" {
            // A parser drops a line end that comes first.
            @if let Some(sent) = sent { "\n" (sent) }
        }
    }
}

/// The arguments as JSON, or what is wrong with an input. One that is empty is left out.
pub fn arguments(root: &Field, form: &Form) -> Result<String, String> {
    let json = match form.get(ROOT) {
        Some(whole) if matches!(Input::of(root), Input::Group) => Some(parse(whole, ROOT, "JSON")?),
        _ => read(root, ROOT, true, form)?,
    };
    Ok(json.map_or_else(|| "{}".to_owned(), |json| json.get().to_owned()))
}

/// Numbers stay text throughout, so that no digit is lost.
fn read(
    field: &Field,
    name: &str,
    is_needed: bool,
    form: &Form,
) -> Result<Option<Box<RawValue>>, String> {
    let written = |json: serde_json::Result<_>| json.map(Some).map_err(|error| error.to_string());
    match (Input::of(field), form.get(name)) {
        (Input::Group, _) => {
            let mut members = BTreeMap::new();
            for member in &field.members {
                let json =
                    read(member, &name_in(name, member), is_needed && member.is_required, form)?;
                members.extend(json.map(|json| (&member.name, json)));
            }
            if members.is_empty() && !is_needed {
                Ok(None)
            } else {
                written(to_raw_value(&members))
            }
        }
        (_, None) => Ok(None),
        (Input::Text, Some(text)) => written(to_raw_value(text)),
        // Where a string will do, only what starts as JSON does is read as JSON.
        (Input::Json, Some(text))
            if field.types.iter().any(|it| it == "string")
                && !text.trim_start().starts_with(['[', '{', '"'])
                && !field
                    .types
                    .iter()
                    .any(|it| matches!(&**it, "integer" | "number" | "boolean")) =>
        {
            written(to_raw_value(text))
        }
        (Input::Number, Some(text)) => parse(text, name, "a number").map(Some),
        (Input::Choice(_) | Input::Json, Some(text)) => parse(text, name, "JSON").map(Some),
    }
}

fn parse(text: &str, name: &str, wanted: &str) -> Result<Box<RawValue>, String> {
    let pointer = name.strip_prefix(ROOT).filter(|it| !it.is_empty()).unwrap_or("The request");
    serde_json::from_str(text).map_err(|error| format!("{pointer} is not {wanted}: {error}."))
}

fn name_in(parent: &str, member: &Field) -> String {
    format!("{parent}/{}", member.name.replace('~', "~0").replace('/', "~1"))
}

pub fn has_secret(field: &Field) -> bool {
    field.is_secret || field.members.iter().chain(field.item.as_deref()).any(has_secret)
}

/// The outline of a value, to show in an empty input.
pub fn sample(field: &Field) -> Value {
    match Input::of(field) {
        Input::Group => {
            let required = field.members.iter().filter(|member| member.is_required);
            required.map(|member| (member.name.clone(), sample(member))).collect()
        }
        Input::Choice(choices) => choices.into_iter().next().unwrap_or_default(),
        Input::Text => json!("…"),
        Input::Number => json!(0),
        Input::Json if field.only_type() == Some("array") => {
            field.item.iter().map(|it| sample(it)).collect()
        }
        Input::Json => json!({}),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn inputs_become_json_with_every_digit_and_no_more_members() {
        let group = json!({ "properties": { "a": { "type": "string" } } });
        let root = Field::of_schema(&json!({
            "required": ["body"],
            "properties": {
                "body": group, "other": group, "n/m": { "type": "number" }, "s": { "type": "string" },
                "to": { "type": ["string", "array"] },
            },
        }));
        let read = |query| arguments(&root, &Form::of_query(Some(query)));
        assert_eq!(
            read(r#"arguments/n~1m=9007199254740993.10&arguments/s=","x":"1"#).unwrap(),
            r#"{"body":{},"n/m":9007199254740993.10,"s":"\",\"x\":\"1"}"#
        );
        assert!(
            read(r#"arguments/n~1m=1,"x":1"#).unwrap_err().starts_with("/n~1m is not a number")
        );
        assert_eq!(read("arguments/to=a@b").unwrap(), r#"{"body":{},"to":"a@b"}"#);
        assert_eq!(read("arguments=[1]").unwrap(), "[1]");
    }
}
