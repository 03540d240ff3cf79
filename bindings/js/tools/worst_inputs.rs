//! Prints the benchmark's worst inputs as JSON, for the package's tests.

#[path = "../../../benchmarks/worst_inputs.rs"]
mod inputs;

use inputs::{PREFIXES, Work};
use serde_json::{Value, json};

fn main() {
    let turtle = |text: String| format!("{PREFIXES}{text}");
    let cases = inputs::all().map(|(name, work)| match work {
        Work::Validate { shapes, data } => {
            json!({ "name": name, "shapes": turtle(shapes), "data": turtle(data) })
        }
        Work::Hash(graph) => json!({ "name": name, "graph": turtle(graph) }),
        Work::ReadJsonLd(text) => json!({ "name": name, "jsonLd": text }),
    });
    println!("{}", cases.collect::<Value>());
}
