//! The JSON Schema Test Suite, draft 2020-12.

use std::collections::BTreeMap;

use super::{admits, builder};
use crate::support::{each, shared_json, text};

/// Every case in these is decided.
const DECIDED: &str = "additionalProperties anchor anyOf boolean_schema const content \
    default dependentRequired dependentSchemas enum exclusiveMaximum exclusiveMinimum format \
    infinite-loop-detection items maxContains maxItems maxLength maxProperties maximum minContains \
    minItems minLength minProperties minimum oneOf pattern patternProperties prefixItems properties \
    propertyNames required type";
/// These have keywords that SHACL cannot say, or references to other documents.
const IN_PART: &str = "allOf contains defs dynamicRef if-then-else multipleOf not ref refRemote \
    unevaluatedItems unevaluatedProperties uniqueItems vocabulary";

#[test]
#[ignore = "reads ../shared"]
fn the_gate_never_disagrees_with_the_suite() {
    let mut counts = BTreeMap::<_, (usize, usize)>::new();
    for file in DECIDED.split(' ').chain(IN_PART.split(' ')) {
        for group in each(&shared_json(&format!("json-schema/{file}.json"))) {
            let protocol = builder(group["schema"].clone()).allow_unchecked().build();
            // The suite has formats only annotate, and we check these three.
            let is_stricter =
                ["date", "date-time", "uuid"].iter().any(|it| group["schema"]["format"] == *it);
            for case in
                each(&group["tests"]).iter().filter(|it| !is_stricter || !it["data"].is_string())
            {
                let (decided, all) = counts.entry(file).or_default();
                *all += 1;
                let Ok(protocol) = &protocol else { continue };
                let is_exact = protocol.unchecked().is_empty();
                if is_exact || case["valid"] == true {
                    let name =
                        format!("{file}: {}: {}", text(&group["description"]), case["description"]);
                    assert_eq!(
                        case["valid"],
                        admits(protocol, &case["data"].to_string()),
                        "{name}"
                    );
                }
                *decided += usize::from(is_exact);
            }
        }
    }
    println!("{counts:?}");
    let undecided: Vec<_> =
        DECIDED.split(' ').filter(|file| counts[file].0 != counts[file].1).collect();
    assert_eq!(undecided, [""; 0]);
}
