//! Values to try as witnesses. They are guesses, which count only once both gates have seen them.

use std::rc::Rc;

use serde_json::{Map, Value, json};

use super::case::{Case, Kind, cases};
use super::schema::list;
use crate::analysis::samples::matching;

/// No text or array is longer.
const LONGEST: u64 = 20_000;
/// One value has no more parts than this, which also ends a recursive schema.
const MOST_PARTS: u32 = 500;
const DEEPEST: u32 = 24;

/// How to make whole values that may show a gap. Most gaps are given up, so none is made early.
#[derive(Clone)]
pub(super) struct Recipe<'a> {
    /// The case of the value at fault.
    pub case: Case<'a>,
    /// Numbers that are worth trying for it.
    pub near: Vec<Value>,
    /// A size that is.
    pub size: Option<u64>,
    /// What holds it, innermost first, with the name or index that it has there.
    pub holders: Vec<(Case<'a>, Rc<str>)>,
}

struct Sampler<'a> {
    root: &'a Value,
    parts: u32,
    depth: u32,
}

/// A small value that is likely to fit a schema. Each `serial` gives another.
pub(in crate::analysis) fn sample_of(root: &Value, serial: u64) -> Option<Value> {
    Sampler { root, parts: 0, depth: 0 }.of_schemas(&[root], serial)
}

impl<'a> Recipe<'a> {
    pub fn new(case: &Case<'a>) -> Self {
        Self { case: case.clone(), near: Vec::new(), size: None, holders: Vec::new() }
    }

    pub fn values(&self, root: &'a Value) -> impl Iterator<Item = Value> {
        let sampler = move || Sampler { root, parts: 0, depth: 0 };
        let mut values = self.near.clone();
        values.extend(self.size.and_then(|size| sampler().sized(&self.case, size)));
        values.retain(|_| self.case.constant.is_none());
        values.extend(sampler().varied(&self.case));
        values.into_iter().filter_map(move |value| {
            self.holders
                .iter()
                .try_fold(value, |it, (case, step)| sampler().holding(case, step, it))
        })
    }
}

impl<'a> Sampler<'a> {
    /// Values of a case, the plainest first, and those that tend to break a rule after it.
    fn varied(&mut self, case: &Case<'a>) -> Vec<Value> {
        let mut values = Vec::from_iter(self.plain(case, 0));
        match case.kind {
            _ if case.constant.is_some() => {}
            Kind::String => {
                values.extend(self.plain(case, 1));
                values.extend(["?", "0", ""].map(|text| fitted(text, case).into()));
            }
            Kind::Integer | Kind::Fraction => values.extend((1..3).filter_map(|n| number(case, n))),
            Kind::Array => {
                let item = self.of_schemas(&case.item(0), 0);
                let length = case.sizes().0.clamp(2, LONGEST) as usize;
                values.extend(item.map(|item| Value::Array(vec![item; length])));
            }
            _ => values.extend(self.sized(case, case.declared().count() as u64)),
        }
        values
    }

    /// A value with this many characters, items or members.
    fn sized(&mut self, case: &Case<'a>, size: u64) -> Option<Value> {
        let size = usize::try_from(size).ok().filter(|_| size <= LONGEST)?;
        match self.plain(case, 0)? {
            Value::String(text) => Some(resized(&text, size).into()),
            Value::Array(_) => self.array(case, size).map(Value::Array),
            Value::Object(members) => Some(self.filled(case, members, size).into()),
            _ => None,
        }
    }

    /// An object or an array of the case, with this value at a name or an index.
    fn holding(&mut self, case: &Case<'a>, step: &str, value: Value) -> Option<Value> {
        if case.kind == Kind::Array {
            let index: usize = step.parse().ok()?;
            let mut items = self.array(case, (case.sizes().0 as usize).max(index + 1))?;
            *items.get_mut(index)? = value;
            return Some(items.into());
        }
        let mut object = self.plain(case, 0)?;
        object.as_object_mut()?.insert(step.to_owned(), value);
        Some(object)
    }

    fn of_schemas(&mut self, schemas: &[&'a Value], serial: u64) -> Option<Value> {
        self.parts += 1;
        if self.parts > MOST_PARTS || self.depth == DEEPEST {
            return None;
        }
        let mut cases = cases(self.root, schemas);
        // A scalar ends the descent, and the serial picks another of an enumeration's values.
        cases.sort_by_key(|case| matches!(case.kind, Kind::Object | Kind::Array));
        let constants = cases.iter().take_while(|case| case.constant.is_some()).count();
        cases.rotate_left((serial as usize).checked_rem(constants).unwrap_or(0));
        self.depth += 1;
        let value = cases.iter().find_map(|case| self.plain(case, serial));
        self.depth -= 1;
        value
    }

    fn plain(&mut self, case: &Case<'a>, serial: u64) -> Option<Value> {
        match case.kind {
            _ if case.constant.is_some() => case.constant.cloned(),
            Kind::String => Some(text(case, serial).into()),
            Kind::Array => self.array(case, case.sizes().0 as usize).map(Value::Array),
            Kind::Object => {
                let mut members = Map::new();
                for name in case.required() {
                    members.insert(name.into(), self.of_schemas(&case.member(Some(name)), serial)?);
                }
                Some(self.filled(case, members, case.sizes().0.min(LONGEST) as usize).into())
            }
            _ => number(case, serial),
        }
    }

    fn array(&mut self, case: &Case<'a>, length: usize) -> Option<Vec<Value>> {
        let is_unique = case.values("uniqueItems").any(|unique| *unique == true);
        let prefix = case.values("prefixItems").map(|it| list(Some(it)).len()).max().unwrap_or(0);
        let distinct = if is_unique { length } else { length.min(prefix + 1) };
        let item = |index| self.of_schemas(&case.item(index), index as u64);
        let mut items: Vec<_> = (0..distinct).map(item).collect::<Option<_>>()?;
        let last = items.last().cloned().unwrap_or_default();
        if length.saturating_mul(last.to_string().len()) as u64 > 16 * LONGEST {
            return None;
        }
        items.resize(length, last);
        Some(items)
    }

    fn filled(
        &mut self,
        case: &Case<'a>,
        mut members: Map<String, Value>,
        size: usize,
    ) -> Map<String, Value> {
        let others = (0..size).map(|number| format!("other{number}"));
        for name in case.declared().map(str::to_owned).chain(others) {
            if members.len() < size && !members.contains_key(&name) {
                let value = self.of_schemas(&case.member(Some(&name)), 0);
                members.extend(value.map(|value| (name, value)));
            }
        }
        members
    }
}

fn text(case: &Case<'_>, serial: u64) -> String {
    let (least, most) = case.sizes();
    let patterns = case.values("pattern").filter_map(|it| regex_syntax::parse(it.as_str()?).ok());
    let repeats = [0, 1, 8, least.min(LONGEST) as u32];
    let mut matches =
        patterns.flat_map(|hir| repeats.map(|more| matching(&hir, more, serial))).flatten();
    let day = serial % 28 + 1;
    match case.values("format").find_map(Value::as_str) {
        Some("date") => format!("2000-01-{day:02}"),
        Some("date-time") => format!("2000-01-{day:02}T00:00:00Z"),
        Some("uuid") => format!("00000000-0000-4000-8000-{serial:012}"),
        _ => matches
            .find(|text| (least..=most).contains(&(text.chars().count() as u64)))
            .unwrap_or_else(|| fitted(&format!("{serial}text"), case)),
    }
}

fn fitted(text: &str, case: &Case<'_>) -> String {
    let (least, most) = case.sizes();
    resized(text, (text.chars().count() as u64).max(least).min(most).min(LONGEST) as usize)
}

fn resized(text: &str, length: usize) -> String {
    let last = text.chars().last().unwrap_or('x');
    text.chars().chain(std::iter::repeat(last)).take(length).collect()
}

/// A small number within the case's limits.
fn number(case: &Case<'_>, serial: u64) -> Option<Value> {
    let [least, most] = [1.0, -1.0].map(|sign| case.bound(sign).map(|it| it.value * sign));
    let (least, most) = (least.unwrap_or(f64::NEG_INFINITY), most.unwrap_or(f64::INFINITY));
    let step = case.values("multipleOf").find_map(Value::as_f64);
    let offset = if case.kind == Kind::Fraction && step.is_none() { 0.5 } else { 0.0 };
    let (step, steps) = (step.unwrap_or(1.0), serial as f64);
    let upwards = ((least.max(1.0) / step).ceil() + steps) * step + offset;
    let downwards = ((most / step).floor() - steps) * step - offset;
    let mut near = [upwards, downwards, f64::midpoint(least, most)].into_iter();
    near.find(|value| (least..=most).contains(value)).and_then(as_json)
}

pub(super) fn as_json(number: f64) -> Option<Value> {
    let is_integer = number.fract() == 0.0 && number.abs() < 2_f64.powi(63);
    number.is_finite().then(|| if is_integer { json!(number as i64) } else { json!(number) })
}
