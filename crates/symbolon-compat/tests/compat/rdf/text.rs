//! The released API of `symbolon_rdf::text`.

use std::borrow::Cow;
use std::error::Error;

use symbolon_rdf::ReadError;
use symbolon_rdf::text::{DecodeError, decode, mermaid_label, printable, printable_line};

use crate::pin::AutoTraits;

fn functions() {
    let _: fn(&[u8]) -> Result<Cow<'_, str>, DecodeError> = decode;
    let _: fn(&str) -> String = mermaid_label;
    let _: fn(&str) -> Cow<'_, str> = printable;
    let _: fn(&str) -> Cow<'_, str> = printable_line;
}

fn decode_error() {
    implements!(DecodeError: AutoTraits + Clone + Eq + Error);
    implements!(ReadError: From<DecodeError>);
    all_variant_fields! { DecodeError::Malformed { encoding: &'static str, line: usize } }
    let _: fn(String) -> DecodeError = DecodeError::Unsupported;
}
