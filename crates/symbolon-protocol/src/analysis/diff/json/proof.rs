//! Proving that all that one schema admits passes another, keyword by keyword.

use std::collections::BTreeSet;
use std::ptr::from_ref;

use foldhash::{HashMap, HashSet};
use serde_json::Value;
use symbolon_rdf::{Budget, Limit, LimitExceeded, Limits};

use super::case::{Case, Kind, cases, item_schema};
use super::sample::{Recipe, as_json};
use super::schema::{Keywords, Sameness, is_annotation, list, resolve, under};
use crate::analysis::Bounded;

/// How deep schemas may lead into each other.
const DEEPEST: u64 = 128;
/// The ways to a witness that are kept for one gap.
const MOST_RECIPES: usize = 6;
/// The gaps that are kept for one value. One change can be reached by very many paths.
const MOST_GAPS: usize = 50;
/// The most characters of a keyword's value that a message quotes.
const LONGEST_QUOTE: usize = 120;

/// Something that the second schema asks, and the first was not shown to ensure.
#[derive(Clone)]
pub(super) struct Gap<'a> {
    /// The JSON Pointer of the value, with `*` for any item or undeclared member.
    pub path: String,
    pub need: Need,
    pub recipes: Vec<Recipe<'a>>,
}

#[derive(Clone, PartialEq, Eq)]
pub(super) enum Need {
    /// The value must meet this.
    Rule(String),
    /// This must not be there.
    Absent(String),
}

type Pair = (Vec<*const Value>, *const Value);

pub(super) struct Proof<'a> {
    from: &'a Value,
    to: &'a Value,
    budget: Budget,
    sameness: Sameness<'a>,
    depth: u64,
    /// The comparisons that are under way or have succeeded. They are assumed, which ends recursion.
    begun: HashSet<Pair>,
    /// The same in their order, so that those of a branch which is given up can be forgotten.
    log: Vec<Pair>,
    /// Those that have failed, as they would with fewer assumptions too.
    failed: HashMap<Pair, Vec<Gap<'a>>>,
}

impl<'a> Proof<'a> {
    pub fn gaps(from: &'a Value, to: &'a Value, limits: &Limits) -> Bounded<Vec<Gap<'a>>> {
        let budget = limits.budget(Limit::ValidationSteps, 0);
        let (begun, log, failed) = Default::default();
        let sameness = Sameness::new([from, to]);
        Self { from, to, budget, sameness, depth: 0, begun, log, failed }.value(&[from], to)
    }

    /// The gaps of a value that passes all of `have`.
    fn value(&mut self, have: &[&'a Value], want: &'a Value) -> Bounded<Vec<Gap<'a>>> {
        let pair = (have.iter().map(|it| from_ref(*it)).collect(), from_ref(want));
        if let Some(gaps) = self.failed.get(&pair) {
            self.budget.spend(8 * gaps.len() as u64)?;
            return Ok(gaps.clone());
        }
        if *want == true || !self.begun.insert(pair.clone()) {
            return Ok(Vec::new());
        }
        self.log.push(pair.clone());
        for schema in have {
            if self.is_same(|it| it.of_schemas(schema, want))? {
                return Ok(Vec::new());
            }
        }
        let mut gaps = Vec::new();
        for case in cases(self.from, have) {
            merge(&mut gaps, self.case(&case, want)?);
        }
        if !gaps.is_empty() {
            self.failed.insert(pair, gaps.clone());
        }
        Ok(gaps)
    }

    fn case(&mut self, case: &Case<'a>, want: &'a Value) -> Bounded<Vec<Gap<'a>>> {
        self.budget.spend(1 + case.parts.len() as u64)?;
        let want = match want {
            Value::Object(want) => want,
            Value::Bool(true) => return Ok(Vec::new()),
            _ => return self.gap(case, Need::Absent("any value here".into())),
        };
        // Once the type is wrong, the rest would only repeat it.
        if let Some(types) = want.get("type").filter(|types| !case.kind.is_in(types)) {
            return self.gap(case, rule("type", types));
        }
        for part in case.parts.iter() {
            if self.is_same(|it| it.of_keywords(part, want))? {
                return Ok(Vec::new());
            }
        }
        if self.depth == DEEPEST {
            return Err(LimitExceeded::new(Limit::Nesting, DEEPEST));
        }
        self.depth += 1;
        let mut gaps = match case.kind {
            Kind::Object => self.members(case, want)?,
            Kind::Array => self.items(case, want)?,
            _ => Vec::new(),
        };
        for (keyword, value) in want.iter().filter(|(key, value)| !is_annotation(key, value)) {
            merge(&mut gaps, self.keyword(case, want, keyword, value)?);
        }
        self.depth -= 1;
        Ok(gaps)
    }

    fn keyword(
        &mut self,
        case: &Case<'a>,
        want: &'a Keywords,
        keyword: &str,
        value: &'a Value,
    ) -> Bounded<Vec<Gap<'a>>> {
        let mut gaps = Vec::new();
        match keyword {
            "type" | "properties" | "additionalProperties" | "items" | "prefixItems" => {}
            _ if !applies(keyword, case.kind) => {}
            "$ref" | "allOf" => {
                let target = resolve(self.to, value);
                if keyword == "$ref" && target.is_none() {
                    return self.gap(case, rule(keyword, value));
                }
                for part in target.into_iter().chain(list(Some(value))) {
                    merge(&mut gaps, self.case(case, part)?);
                }
            }
            "required" => {
                let names = list(Some(value)).iter().filter_map(Value::as_str);
                for name in names.filter(|name| !case.required().any(|it| it == *name)) {
                    let missing = self.gap(case, Need::Rule("this member".into()))?;
                    gaps.extend(missing.into_iter().map(|it| Gap { path: under(name, ""), ..it }));
                }
            }
            _ if self.is_kept(case, want, keyword)? => {}
            "anyOf" | "oneOf" => return self.branches(case, keyword, value),
            "enum" | "const" => {
                let allowed =
                    if keyword == "enum" { list(Some(value)) } else { std::slice::from_ref(value) };
                self.budget.spend(allowed.len() as u64 / 16)?;
                match case.constant {
                    Some(constant) if allowed.contains(constant) => {}
                    Some(constant) => return self.gap(case, Need::Absent(quote(constant))),
                    None => return self.gap(case, rule(keyword, value)),
                }
            }
            "minimum" | "exclusiveMinimum" | "maximum" | "exclusiveMaximum" => {
                return self.range(case, keyword, value);
            }
            "minLength" | "maxLength" | "minItems" | "maxItems" | "minProperties"
            | "maxProperties" => return self.size(case, keyword, value),
            "multipleOf" if is_multiple(case, value) => {}
            _ => return self.gap(case, rule(keyword, value)),
        }
        Ok(gaps)
    }

    /// Whether one of the case's schemas has the same keyword, and all that its meaning rests on.
    fn is_kept(&mut self, case: &Case<'a>, want: &'a Keywords, keyword: &str) -> Bounded<bool> {
        for part in case.parts.iter().filter(|part| part.contains_key(keyword)) {
            let group = match keyword {
                "if" | "then" | "else" => vec!["if", "then", "else"],
                "contains" | "minContains" | "maxContains" => {
                    vec!["contains", "minContains", "maxContains"]
                }
                "additionalProperties" => vec![keyword, "patternProperties"],
                "unevaluatedItems" | "unevaluatedProperties" => {
                    part.keys().chain(want.keys()).map(String::as_str).collect()
                }
                _ => vec![keyword],
            };
            let mut declared =
                part.get("properties").and_then(Value::as_object).into_iter().flatten();
            let is_declared =
                |name: &str| want.get("properties").is_some_and(|it| it.get(name).is_some());
            if (keyword != "additionalProperties" || declared.all(|(name, _)| is_declared(name)))
                && self.is_same(|it| group.iter().all(|key| it.of_keyword(key, part, want)))?
            {
                return Ok(true);
            }
        }
        Ok(false)
    }

    fn branches(
        &mut self,
        case: &Case<'a>,
        keyword: &str,
        value: &'a Value,
    ) -> Bounded<Vec<Gap<'a>>> {
        let mut possible = Vec::new();
        for branch in list(Some(value)) {
            let theirs = cases(self.to, &[branch]);
            self.budget.spend(8 * theirs.len() as u64)?;
            if !theirs.iter().all(|other| self.are_apart(case, other)) {
                possible.push(branch);
            }
        }
        // The branch that the case came from is the likeliest to hold, and says best why it does not.
        let is_own = |branch: &Value| case.parts.iter().any(|it| branch.as_object() == Some(*it));
        possible.sort_by_cached_key(|branch| !is_own(branch));
        let has_own = possible.first().is_some_and(|branch| is_own(branch));
        let mut nearest: Option<Vec<Gap<'a>>> = None;
        for branch in &possible {
            let mark = self.log.len();
            let gaps = self.case(case, branch)?;
            if gaps.is_empty() && (keyword == "anyOf" || possible.len() == 1) {
                return Ok(gaps);
            }
            for pair in self.log.split_off(mark) {
                self.begun.remove(&pair);
            }
            if nearest.as_ref().is_none_or(|nearest| !has_own && gaps.len() < nearest.len()) {
                nearest = Some(gaps);
            }
        }
        match (nearest, case.constant) {
            (Some(gaps), _) if !gaps.is_empty() => Ok(gaps),
            (None, Some(constant)) => self.gap(case, Need::Absent(quote(constant))),
            _ => self.gap(case, rule(keyword, value)),
        }
    }

    /// Whether no value is in both a case of the first schema and one of the second.
    fn are_apart(&self, ours: &Case<'a>, theirs: &Case<'a>) -> bool {
        let differ = |ours: &Case<'_>, theirs: &Case<'_>| {
            let texts = [ours, theirs].map(|case| case.constant.and_then(Value::as_str));
            ours.kind != theirs.kind || matches!(texts, [Some(one), Some(other)] if one != other)
        };
        let tells_apart = |name| {
            let others = cases(self.to, &theirs.member(Some(name)));
            let own = cases(self.from, &ours.member(Some(name)));
            own.iter().all(|own| others.iter().all(|other| differ(own, other)))
        };
        differ(ours, theirs)
            || ours.kind == Kind::Object
                && ours.required().chain(theirs.required()).any(tells_apart)
    }

    fn members(&mut self, case: &Case<'a>, want: &'a Keywords) -> Bounded<Vec<Gap<'a>>> {
        let declared = want.get("properties").and_then(Value::as_object);
        let mut others = want.get("additionalProperties");
        if self.is_kept(case, want, "additionalProperties")? {
            others = None;
        }
        let named = declared.into_iter().flat_map(|it| it.keys()).map(String::as_str);
        let names: BTreeSet<_> = named.chain(case.declared()).collect();
        let mut gaps = Vec::new();
        for &name in &names {
            if let Some(schema) = declared.and_then(|it| it.get(name)).or(others) {
                let have = case.member(Some(name));
                let mut found = self.value(&have, schema)?;
                for gap in found.iter_mut().filter(|gap| gap.path.is_empty()) {
                    match &mut gap.need {
                        need if *schema == false => *need = Need::Absent("this member".into()),
                        Need::Rule(rule) if have.is_empty() => {
                            *rule +=
                                ", which the other version does not declare and so leaves free";
                        }
                        _ => {}
                    }
                }
                merge(&mut gaps, lift(case, found, name, name));
            }
        }
        if let Some(schema) = others {
            let found = self.value(&case.member(None), schema)?;
            let mut unused = (0..).map(|number| format!("other{number}"));
            let name = unused.find(|name| !names.contains(name.as_str())).unwrap_or_default();
            let mut found = lift(case, found, &name, "*");
            for gap in found.iter_mut().filter(|_| *schema == false) {
                (gap.path, gap.need) = (String::new(), Need::Absent("undeclared members".into()));
            }
            merge(&mut gaps, found);
        }
        Ok(gaps)
    }

    fn items(&mut self, case: &Case<'a>, want: &'a Keywords) -> Bounded<Vec<Gap<'a>>> {
        let prefixes = case.values("prefixItems").chain(want.get("prefixItems"));
        let rest = prefixes.map(|prefix| list(Some(prefix)).len()).max().unwrap_or(0);
        let mut gaps = Vec::new();
        for index in (0..=rest).take_while(|index| (*index as u64) < case.sizes().1) {
            if let Some(schema) = item_schema(want, index) {
                let (found, step) = (self.value(&case.item(index), schema)?, index.to_string());
                let shown = if index == rest { "*" } else { &step };
                merge(&mut gaps, lift(case, found, &step, shown));
            }
        }
        Ok(gaps)
    }

    fn range(&mut self, case: &Case<'a>, keyword: &str, limit: &Value) -> Bounded<Vec<Gap<'a>>> {
        let sign = if keyword.ends_with("inimum") { 1.0 } else { -1.0 };
        let want = case.as_bound(limit, sign, keyword.starts_with("exclusive"));
        let have = case.bound(sign);
        if have.zip(want).is_some_and(|(have, want)| have.implies(want)) {
            return Ok(Vec::new());
        }
        let edge = want.map_or(0.0, |want| want.value);
        let far = have.map_or(edge - edge.abs().max(1.0), |have| have.value);
        let beyond = [edge - 1.0, edge, far, f64::midpoint(edge, far)];
        let near = beyond.into_iter().filter_map(|value| as_json(value * sign));
        self.gap_with(rule(keyword, limit), Recipe { near: near.collect(), ..Recipe::new(case) })
    }

    fn size(&mut self, case: &Case<'a>, keyword: &str, limit: &Value) -> Bounded<Vec<Gap<'a>>> {
        let (least, most) = case.sizes();
        let size = match (limit.as_u64(), keyword.starts_with("min")) {
            (Some(limit), true) if least >= limit => return Ok(Vec::new()),
            (Some(limit), false) if most <= limit => return Ok(Vec::new()),
            (Some(limit), false) => least.max(limit.saturating_add(1)),
            _ => least,
        };
        self.gap_with(rule(keyword, limit), Recipe { size: Some(size), ..Recipe::new(case) })
    }

    fn gap(&mut self, case: &Case<'a>, need: Need) -> Bounded<Vec<Gap<'a>>> {
        self.gap_with(need, Recipe::new(case))
    }

    fn gap_with(&mut self, need: Need, recipe: Recipe<'a>) -> Bounded<Vec<Gap<'a>>> {
        self.budget.spend(8)?;
        Ok(vec![Gap { path: String::new(), need, recipes: vec![recipe] }])
    }

    fn is_same(&mut self, test: impl FnOnce(&mut Sameness<'a>) -> bool) -> Bounded<bool> {
        let is_same = test(&mut self.sameness);
        self.budget.spend(1 + self.sameness.take_steps()).map(|()| is_same)
    }
}

/// Whether a keyword says anything about values of this kind.
fn applies(keyword: &str, kind: Kind) -> bool {
    match keyword {
        "minimum" | "exclusiveMinimum" | "maximum" | "exclusiveMaximum" | "multipleOf" => {
            kind.is_number()
        }
        "minLength" | "maxLength" | "pattern" | "format" => kind == Kind::String,
        "minItems" | "maxItems" | "uniqueItems" | "contains" | "minContains" | "maxContains"
        | "unevaluatedItems" => kind == Kind::Array,
        "required"
        | "minProperties"
        | "maxProperties"
        | "patternProperties"
        | "propertyNames"
        | "dependentRequired"
        | "dependentSchemas"
        | "unevaluatedProperties" => kind == Kind::Object,
        _ => true,
    }
}

fn is_multiple(case: &Case<'_>, of: &Value) -> bool {
    let one = (case.kind == Kind::Integer).then_some(1);
    let steps = case.values("multipleOf").chain(case.constant).filter_map(Value::as_u64);
    of.as_u64().is_some_and(|of| steps.chain(one).any(|step| step.checked_rem(of) == Some(0)))
}

/// Makes the gaps of a member or an item into gaps of what holds it.
fn lift<'a>(case: &Case<'a>, mut gaps: Vec<Gap<'a>>, step: &str, shown: &str) -> Vec<Gap<'a>> {
    for gap in &mut gaps {
        gap.path = under(shown, &gap.path);
        gap.recipes.iter_mut().for_each(|it| it.holders.push((case.clone(), step.into())));
    }
    gaps
}

fn merge<'a>(gaps: &mut Vec<Gap<'a>>, more: Vec<Gap<'a>>) {
    for gap in more {
        let is_full = gaps.len() >= MOST_GAPS;
        match gaps.iter_mut().find(|known| known.path == gap.path && known.need == gap.need) {
            Some(known) => {
                let room = MOST_RECIPES.saturating_sub(known.recipes.len());
                known.recipes.extend(gap.recipes.into_iter().take(room));
            }
            None if is_full => {}
            None => gaps.push(gap),
        }
    }
}

fn rule(keyword: &str, value: &Value) -> Need {
    Need::Rule(format!("{keyword} {}", quote(value)))
}

fn quote(value: &Value) -> String {
    let mut text = value.to_string();
    if let Some((end, _)) = text.char_indices().nth(LONGEST_QUOTE) {
        text.replace_range(end.., "…");
    }
    text
}
