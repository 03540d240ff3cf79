//! The released API of `symbolon_protocol::analysis`.

use std::error::Error;
use std::fmt::{Debug, Display};

use serde::Serialize;
use serde_json::Value;
use symbolon_protocol::analysis::{
    Change, Diff, ExampleError, Finding, LiftError, RequestSchema, Rule, Side, Verdict, Witness,
    diff, example, lint,
};
use symbolon_protocol::{Admitted, PinnedProtocol, ProtocolError};
use symbolon_rdf::{Graph, LimitExceeded, Limits, Syntax};

use crate::pin::AutoTraits;

fn functions() {
    let _: fn(&PinnedProtocol, &PinnedProtocol, &Limits) -> Diff = diff;
    let _: fn(&PinnedProtocol, &Limits) -> Result<Admitted, ExampleError> = example;
    let _: fn(&[u8], Syntax, &Limits) -> Result<Vec<Finding>, ProtocolError> = lint;
}

fn change() {
    implements!(Change: AutoTraits + Debug + Clone + Eq + Serialize + Display);
    some_fields! { Change { verdict: Verdict, side: Side, path: String, message: String } }
}

fn diff_type() {
    implements!(Diff: AutoTraits + Debug + Clone + Serialize);
    some_fields! { Diff { verdict: Verdict, changes: Vec<Change>, witness: Option<Witness> } }
}

fn example_error() {
    implements!(ExampleError: AutoTraits + Clone + Eq + Error + From<LimitExceeded>);
    let _: fn(String) -> ExampleError = ExampleError::Impossible;
    let _: fn(String) -> ExampleError = ExampleError::NotFound;
    let _: fn(LimitExceeded) -> ExampleError = ExampleError::Limit;
}

fn finding() {
    implements!(Finding: AutoTraits + Debug + Clone + Eq + Serialize + Display);
    some_fields! { Finding { rule: Rule, message: String, remedy: String } }
}

fn lift_error() {
    implements!(LiftError: AutoTraits + Clone + Eq + Error + From<LimitExceeded>);
    all_variant_fields! { LiftError::Unfit { pointer: String, cause: String } }
    let _: fn(LimitExceeded) -> LiftError = LiftError::Limit;
}

fn request_schema() {
    implements!(RequestSchema: AutoTraits + Debug + Clone);
    let _: fn(&PinnedProtocol, &Limits) -> Result<RequestSchema, LimitExceeded> = RequestSchema::of;
    let _: fn(&RequestSchema) -> &Value = RequestSchema::json_schema;
    let _: fn(&RequestSchema, &Value) -> Result<Graph, LiftError> = RequestSchema::lift;
}

fn rule() {
    implements!(Rule: AutoTraits + Debug + Copy + Eq + Serialize);
    let _ = [
        Rule::UnknownTerm,
        Rule::RelativeIri,
        Rule::IllFormed,
        Rule::NeverMatches,
        Rule::CannotFail,
        Rule::UnusedShape,
        Rule::NoEffect,
        Rule::UnportableHash,
    ];
}

fn side() {
    implements!(Side: AutoTraits + Debug + Copy + Eq + Serialize + Display);
    let _ = |value: Side| match value {
        Side::Request | Side::Reply => {}
    };
}

fn verdict() {
    implements!(Verdict: AutoTraits + Debug + Copy + Ord + Serialize + Display);
    let _ = |value: Verdict| match value {
        Verdict::Compatible | Verdict::Unknown | Verdict::Breaking => {}
    };
}

fn witness() {
    implements!(Witness: AutoTraits + Debug + Clone + Serialize);
    some_fields! { Witness { side: Side, turtle: String, refusal: String } }
}
