//! Cutting what a refusal quotes, which can be as long as the request.

use serde_json::Value;
use symbolon_protocol::GateError;
use symbolon_rdf::{Prefixes, write};

/// A longer request that is denied, or refused to an anonymous caller, is kept only as its digest.
pub(super) const REQUEST_BYTES: usize = 16 * 1024;
const SENTENCE_BYTES: usize = 8 * 1024;
/// Bytes of one value, JSON Pointer or message in a validation result.
const STRING_BYTES: usize = 1024;
/// Bytes of all the results, and of their report in Turtle.
const FINDINGS_BYTES: usize = 64 * 1024;

/// A refusal's sentence, cut if it is long.
pub(super) fn sentence(mut text: String) -> String {
    cut(&mut text, SENTENCE_BYTES);
    text
}

/// The first validation results as JSON, and their SHACL report. A report cannot be cut and stay
/// true, so one that is long is left out.
pub(super) fn findings(error: &GateError) -> (Option<Value>, Option<String>) {
    let (mut results, mut spent) = (error.results(), 0);
    results.iter_mut().for_each(|results| cut_json(results, &mut spent));
    let report = error.report().filter(|_| spent < FINDINGS_BYTES);
    let report = report.map(|it| write::turtle(&it.to_graph(), &Prefixes::common()));
    (results, report.filter(|turtle| turtle.len() <= FINDINGS_BYTES))
}

/// Arrays end once the bytes are spent. Results nest no deeper than shapes do, which a limit bounds.
fn cut_json(json: &mut Value, spent: &mut usize) {
    match json {
        Value::String(text) => {
            cut(text, STRING_BYTES);
            *spent += text.len();
        }
        Value::Array(items) => items.retain_mut(|item| {
            let has_room = *spent < FINDINGS_BYTES;
            if has_room {
                cut_json(item, spent);
            }
            has_room
        }),
        Value::Object(members) => {
            *spent += members.keys().map(String::len).sum::<usize>();
            members.values_mut().for_each(|member| cut_json(member, spent));
        }
        _ => {}
    }
}

/// The middle goes, since a sentence often ends with its reason.
fn cut(text: &mut String, most: usize) {
    if text.len() > most {
        let start = text.split_at(text.floor_char_boundary(most / 2)).0;
        let end = text.split_at(text.ceil_char_boundary(text.len() - most / 4)).1;
        *text = format!("{start}…({} bytes cut)…{end}", text.len() - start.len() - end.len());
    }
}
