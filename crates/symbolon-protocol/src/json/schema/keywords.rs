//! What each keyword of a bundled schema asks, as rules.

use std::collections::BTreeSet;

use foldhash::HashMap;
use serde_json::{Number, Value};
use symbolon_rdf::oxrdf::{Literal, NamedNodeRef, Term};
use symbolon_rdf::vocab::{rdf, sh, xsd};

use super::SchemaError;
use super::bundle::UNCHECKED;
use super::pattern::{Patterns, of_format, of_multiples};
use super::rules::{ANYTHING, Id, Kind, NOTHING, Rule, Rules, Step};
use crate::json::explain::OF_TYPE;
use crate::json::layout::Keys;
use crate::json::number;
use crate::json::violation::{count, one_of};
use crate::vocab::json;

/// The rules of a schema, the one for its root, and how they need keys laid out.
pub(super) fn read(
    schema: &Value,
    unchecked: &mut BTreeSet<String>,
) -> Result<(Rules, Id, Keys), SchemaError> {
    let definitions: Vec<_> = schema["$defs"].as_object().into_iter().flatten().collect();
    let mut reader = Reader {
        rules: Rules::new(),
        definitions: definitions
            .iter()
            .zip(0..)
            .map(|((name, _), index)| (name.as_str(), index))
            .collect(),
        patterns: Patterns::default(),
        named: BTreeSet::new(),
        has_member_nodes: false,
        lists_keys: false,
        unchecked,
    };
    // A rule on the members that a schema does not name must cover those that others name, and
    // only a first reading finds them all.
    let read_all = |reader: &mut Reader<'_>| {
        reader.rules = Rules::new();
        (
            definitions.iter().map(|(_, schema)| reader.schema(schema)).collect(),
            reader.schema(schema),
        )
    };
    let (mut defined, mut root) = read_all(&mut reader);
    if reader.has_member_nodes {
        (defined, root) = read_all(&mut reader);
    }
    reader.rules.define(defined)?;
    let named = reader.has_member_nodes.then(|| reader.named.into_iter().collect());
    Ok((reader.rules, root, Keys { named, are_listed: reader.lists_keys }))
}

struct Reader<'a> {
    rules: Rules,
    definitions: HashMap<&'a str, usize>,
    patterns: Patterns,
    named: BTreeSet<String>,
    has_member_nodes: bool,
    lists_keys: bool,
    unchecked: &'a mut BTreeSet<String>,
}

impl Reader<'_> {
    fn schema(&mut self, schema: &Value) -> Id {
        // An absent subschema is null, and asks nothing, as `true` does.
        if !schema.is_object() {
            return if *schema == false { NOTHING } else { ANYTHING };
        }
        if schema["readOnly"] == true && schema["not"].as_object().is_some_and(|it| it.is_empty()) {
            return self.rules.worded("is read-only", NOTHING);
        }
        let mut parts = vec![self.types(schema), self.combinators(schema)];
        if let Some(values) = schema["enum"].as_array() {
            parts.push(self.listed(values));
        }
        if let Some(value) = schema.get("const") {
            parts.push(self.listed(std::slice::from_ref(value)));
        }
        let name = schema["$ref"].as_str().and_then(|reference| reference.strip_prefix("#/$defs/"));
        if let Some(&index) = name.and_then(|name| self.definitions.get(name)) {
            parts.push(self.rules.add(Rule::Definition(index)));
        }
        if schema["$comment"] == UNCHECKED {
            parts.push(self.rules.add(Rule::Unchecked));
        }
        self.rules.all(parts)
    }

    fn each(&mut self, schemas: &Value) -> Vec<Id> {
        schemas.as_array().into_iter().flatten().map(|schema| self.schema(schema)).collect()
    }

    fn combinators(&mut self, schema: &Value) -> Id {
        let mut parts = self.each(&schema["allOf"]);
        if let Some(options) = schema.get("anyOf") {
            let options = self.each(options);
            parts.push(self.rules.any(options));
        }
        match self.each(&schema["oneOf"])[..] {
            [] => {}
            [only] => parts.push(only),
            ref options => parts.push(self.rules.add(Rule::One(options.to_vec()))),
        }
        if let Some(excluded) = schema.get("not") {
            let excluded = self.schema(excluded);
            parts.push(self.rules.not(excluded));
        }
        if let Some(condition) = schema.get("if") {
            let [condition, then, otherwise] =
                [condition, &schema["then"], &schema["else"]].map(|it| self.schema(it));
            parts.extend([
                self.rules.implies(condition, then),
                self.rules.any([condition, otherwise]),
            ]);
        }
        self.rules.all(parts)
    }

    /// A keyword for one type says nothing of a value of another.
    fn types(&mut self, schema: &Value) -> Id {
        let Some(names) = schema.get("type") else {
            let parts = [Kind::Array, Kind::Number, Kind::Object, Kind::String].map(|kind| {
                match self.keywords_for(kind, schema) {
                    ANYTHING => ANYTHING,
                    keywords => {
                        let is = self.is(kind);
                        self.rules.implies(is, keywords)
                    }
                }
            });
            return self.rules.all(parts);
        };
        let names = names.as_array().map_or(std::slice::from_ref(names), Vec::as_slice);
        let mut options = Vec::new();
        for kind in names.iter().filter_map(|name| Kind::named(name.as_str()?)) {
            let both = [self.is(kind), self.keywords_for(kind, schema)];
            options.push(self.rules.all(both));
        }
        self.rules.any(options)
    }

    fn is(&mut self, kind: Kind) -> Id {
        let (name, ways) = match kind {
            Kind::Boolean => return self.test(sh::DATATYPE, xsd::BOOLEAN),
            Kind::Null => return self.test(sh::HAS_VALUE, json::NULL),
            Kind::Object => return self.test(sh::CLASS, json::OBJECT),
            Kind::String => return self.test(sh::DATATYPE, xsd::STRING),
            Kind::Array => {
                let has_item = self.rules.values(Step::Link(rdf::FIRST), 1, None, ANYTHING);
                ("array", [has_item, self.test(sh::HAS_VALUE, rdf::NIL)])
            }
            Kind::Number => {
                ("number", [xsd::INTEGER, xsd::DECIMAL].map(|it| self.test(sh::DATATYPE, it)))
            }
            Kind::Integer => {
                let [integer, decimal] =
                    [xsd::INTEGER, xsd::DECIMAL].map(|it| self.test(sh::DATATYPE, it));
                let is_whole = self.test(sh::PATTERN, Literal::from(r"\.0+$"));
                ("integer", [integer, self.rules.all([decimal, is_whole])])
            }
        };
        let either = self.rules.any(ways);
        self.rules.worded(format!("{OF_TYPE}{name}"), either)
    }

    fn keywords_for(&mut self, kind: Kind, schema: &Value) -> Id {
        let (mut parts, beyond): (_, &[&str]) = match kind {
            Kind::Array => (self.array(schema), &["uniqueItems", "unevaluatedItems"]),
            Kind::Integer | Kind::Number => (self.number(schema), &[]),
            Kind::Object => (self.object(schema), &["unevaluatedProperties"]),
            Kind::String => (self.string(schema), &[]),
            Kind::Boolean | Kind::Null => return ANYTHING,
        };
        for &keyword in beyond {
            // These values ask nothing.
            if schema.get(keyword).is_some_and(|value| *value != (keyword != "uniqueItems")) {
                parts.push(self.unchecked(keyword));
            }
        }
        self.rules.all(parts)
    }

    fn number(&mut self, schema: &Value) -> Vec<Id> {
        let bounds = [
            ("minimum", sh::MIN_INCLUSIVE),
            ("maximum", sh::MAX_INCLUSIVE),
            ("exclusiveMinimum", sh::MIN_EXCLUSIVE),
            ("exclusiveMaximum", sh::MAX_EXCLUSIVE),
        ];
        let mut parts = Vec::new();
        for (keyword, parameter) in bounds {
            parts.extend(schema[keyword].as_number().map(|limit| self.bound(parameter, limit)));
        }
        if let Some(factor) = schema["multipleOf"].as_f64() {
            let is_multiple = match of_multiples(factor) {
                Some(pattern) => self.test(sh::PATTERN, Literal::from(pattern)),
                None => self.unchecked("multipleOf"),
            };
            parts.push(self.rules.worded(format!("must be a multiple of {factor}"), is_multiple));
        }
        parts
    }

    fn bound(&mut self, parameter: NamedNodeRef<'static>, limit: &Number) -> Id {
        match number::literal(&limit.to_string()) {
            Some(limit) => self.test(parameter, limit),
            None => self.unchecked("a number of that size"),
        }
    }

    fn string(&mut self, schema: &Value) -> Vec<Id> {
        let mut parts = Vec::new();
        for (keyword, parameter) in [("minLength", sh::MIN_LENGTH), ("maxLength", sh::MAX_LENGTH)] {
            parts.extend(
                whole(&schema[keyword]).map(|length| self.test(parameter, Literal::from(length))),
            );
        }
        if let Some(source) = schema["pattern"].as_str() {
            let matches = self.matches(source).unwrap_or_else(|| self.unchecked("pattern"));
            parts.push(self.rules.worded(format!("must match {source}"), matches));
        }
        if let Some((pattern, message)) = schema["format"].as_str().and_then(of_format) {
            let matches = self.test(sh::PATTERN, Literal::from(pattern));
            parts.push(self.rules.worded(message, matches));
        }
        parts
    }

    fn matches(&mut self, source: &str) -> Option<Id> {
        let pattern = Literal::from(self.patterns.get(source)?.as_str());
        Some(self.test(sh::PATTERN, pattern))
    }

    fn array(&mut self, schema: &Value) -> Vec<Id> {
        let prefix = self.each(&schema["prefixItems"]);
        let rest = self.schema(&schema["items"]);
        let mut parts = vec![self.rules.values(Step::Items(prefix.len()), 0, None, rest)];
        for (index, item) in prefix.into_iter().enumerate() {
            parts.push(self.rules.values(Step::Item(index), 0, None, item));
        }
        // The `rdf:nil` at the end is counted too.
        parts.extend(self.size(
            Step::Cells(0),
            1,
            [&schema["minItems"], &schema["maxItems"]],
            "item",
        ));
        if let Some(wanted) = schema.get("contains") {
            let wanted = self.schema(wanted);
            let cell = self.rules.values(Step::Link(rdf::FIRST), 1, None, wanted);
            let mut counted = |rule, extent: &str, number| {
                let rule = self.rules.add(rule);
                let items = count(number, "item");
                self.rules
                    .worded(format!("must have {extent} {items} of the form in `contains`"), rule)
            };
            let least = Some(whole(&schema["minContains"]).unwrap_or(1)).filter(|&least| least > 0);
            parts.extend(
                least.map(|n| counted(Rule::AtLeast(n, Step::Cells(0), cell), "at least", n)),
            );
            let most = whole(&schema["maxContains"]);
            parts
                .extend(most.map(|n| counted(Rule::AtMost(n, Step::Cells(0), cell), "at most", n)));
        }
        parts
    }

    fn size(&mut self, step: Step, extra: u64, [least, most]: [&Value; 2], noun: &str) -> Vec<Id> {
        let mut parts = Vec::new();
        if let Some(least) = whole(least).filter(|&least| least > 0) {
            let rule = self.rules.values(step.clone(), least + extra, None, ANYTHING);
            parts.push(
                self.rules.worded(format!("must have at least {}", count(least, noun)), rule),
            );
        }
        if let Some(most) = whole(most) {
            let rule = self.rules.values(step, 0, Some(most + extra), ANYTHING);
            parts.push(self.rules.worded(format!("must have at most {}", count(most, noun)), rule));
        }
        parts
    }

    fn object(&mut self, schema: &Value) -> Vec<Id> {
        let mut required: BTreeSet<_> = names(&schema["required"]).collect();
        let mut parts = Vec::new();
        for (key, property) in members(&schema["properties"]) {
            let each = self.schema(property);
            parts.push(self.key(key, required.remove(key.as_str()), each));
        }
        parts.extend(required.into_iter().map(|key| self.key(key, true, ANYTHING)));
        for (key, others) in members(&schema["dependentRequired"]) {
            let others: Vec<_> =
                names(others).map(|other| self.key(other, true, ANYTHING)).collect();
            let (present, others) = (self.key(key, true, ANYTHING), self.rules.all(others));
            parts.push(self.rules.implies(present, others));
        }
        for (key, dependent) in members(&schema["dependentSchemas"]) {
            let (present, dependent) = (self.key(key, true, ANYTHING), self.schema(dependent));
            parts.push(self.rules.implies(present, dependent));
        }
        parts.extend(self.unnamed_members(schema));

        let bounds = [&schema["minProperties"], &schema["maxProperties"]];
        let mut on_keys = self.size(Step::Link(json::HAS_KEY), 0, bounds, "member");
        // Every key is a string, and many schemas say no more.
        if schema["propertyNames"] != serde_json::json!({ "type": "string" }) {
            let name = self.schema(&schema["propertyNames"]);
            on_keys.push(self.rules.values(Step::Link(json::HAS_KEY), 0, None, name));
        }
        self.lists_keys |= on_keys.iter().any(|&rule| rule != ANYTHING);
        [parts, on_keys].concat()
    }

    fn key(&mut self, key: &str, is_required: bool, each: Id) -> Id {
        self.named.insert(key.to_owned());
        self.rules.values(Step::Keys(vec![key.to_owned()]), is_required.into(), None, each)
    }

    /// `patternProperties` and `additionalProperties`.
    fn unnamed_members(&mut self, schema: &Value) -> Vec<Id> {
        let additional = self.schema(&schema["additionalProperties"]);
        let patterns: Vec<_> = members(&schema["patternProperties"]).collect();
        if patterns.is_empty() && additional == NOTHING {
            let keys = members(&schema["properties"]).map(|(key, _)| key.clone());
            return vec![self.rules.add(Rule::Closed(keys.collect()))];
        }
        if patterns.is_empty() && additional == ANYTHING {
            return Vec::new();
        }
        self.has_member_nodes = true;
        let mut others = self.named.clone();
        others.retain(|key| schema["properties"].get(key).is_none());
        let (mut parts, mut matching) = (Vec::new(), Vec::new());
        for (source, each) in patterns {
            let keys = self.patterns.matching(source, &self.named);
            let (Some(keys), Some(matches)) = (keys, self.matches(source)) else {
                return vec![self.unchecked("patternProperties")];
            };
            others.retain(|key| keys.binary_search(key).is_err());
            let each = self.schema(each);
            parts.extend(self.members_where(keys, matches, each));
            matching.push(matches);
        }
        let matches_any = self.rules.any(matching);
        let matches_none = self.rules.not(matches_any);
        parts.extend(self.members_where(others.into_iter().collect(), matches_none, additional));
        parts
    }

    /// A rule on the values of these named keys, and of member nodes whose key passes a test.
    fn members_where(&mut self, keys: Vec<String>, test: Id, each: Id) -> [Id; 2] {
        let of_named = if keys.is_empty() {
            ANYTHING
        } else {
            self.rules.values(Step::Keys(keys), 0, None, each)
        };
        let key = self.rules.values(Step::Link(json::KEY), 0, None, test);
        let value = self.rules.values(Step::Link(json::VALUE), 0, None, each);
        let member = self.rules.implies(key, value);
        [of_named, self.rules.values(Step::Link(json::MEMBER), 0, None, member)]
    }

    /// `enum` and `const`.
    fn listed(&mut self, values: &[Value]) -> Id {
        let (mut terms, mut options) = (Vec::<Term>::new(), Vec::new());
        for value in values {
            match value {
                Value::Null => terms.push(json::NULL.into()),
                Value::Bool(flag) => terms.push(Literal::from(*flag).into()),
                Value::String(text) => terms.push(Literal::from(text.as_str()).into()),
                other => options.push(self.equal_to(other)),
            }
        }
        let is_simple = options.is_empty();
        if !terms.is_empty() {
            options.push(self.rules.add(Rule::In(terms)));
        }
        let any = self.rules.any(options);
        if is_simple {
            any
        } else {
            self.rules.worded(one_of(values.iter().map(Value::to_string)), any)
        }
    }

    /// Numbers are equal by value, so that 1.0 is 1, at any depth.
    fn equal_to(&mut self, value: &Value) -> Id {
        let mut parts = Vec::new();
        match value {
            Value::Number(number) => parts
                .extend([sh::MIN_INCLUSIVE, sh::MAX_INCLUSIVE].map(|it| self.bound(it, number))),
            Value::Array(items) => {
                let cells = items.len() as u64 + 1;
                parts.extend([
                    self.is(Kind::Array),
                    self.rules.values(Step::Cells(0), cells, Some(cells), ANYTHING),
                ]);
                for (index, item) in items.iter().enumerate() {
                    let item = self.equal_to(item);
                    parts.push(self.rules.values(Step::Item(index), 0, None, item));
                }
            }
            Value::Object(members) => {
                let closed = Rule::Closed(members.keys().cloned().collect());
                parts.extend([self.is(Kind::Object), self.rules.add(closed)]);
                for (key, member) in members {
                    let member = self.equal_to(member);
                    parts.push(self.key(key, true, member));
                }
            }
            scalar => return self.listed(std::slice::from_ref(scalar)),
        }
        self.rules.all(parts)
    }

    fn test(&mut self, parameter: NamedNodeRef<'static>, value: impl Into<Term>) -> Id {
        self.rules.add(Rule::Test(parameter, value.into()))
    }

    fn unchecked(&mut self, keyword: &str) -> Id {
        self.unchecked.insert(keyword.to_owned());
        self.rules.add(Rule::Unchecked)
    }
}

/// A count. No message is long enough to tell a larger one from `u32::MAX`.
fn whole(value: &Value) -> Option<u64> {
    value.as_f64().map(|count| u64::from(count as u32))
}

fn members(value: &Value) -> impl Iterator<Item = (&String, &Value)> {
    value.as_object().into_iter().flatten()
}

fn names(value: &Value) -> impl Iterator<Item = &str> {
    value.as_array().into_iter().flatten().filter_map(Value::as_str)
}
