//! The released API of `symbolon_protocol::words`.

use std::error::Error;
use std::fmt::Debug;

use serde::Serialize;
use symbolon_protocol::translate::Translator;
use symbolon_protocol::words::{Cause, Grammar, Reading, Reason, Resolution, Source};
use symbolon_protocol::{Action, Intent, InvalidIri, PinnedProtocol};
use symbolon_rdf::{LimitExceeded, Limits};

use crate::pin::{AutoTraits, sendable};

fn cause() {
    implements!(Cause: AutoTraits + Debug + Copy + Eq + Serialize);
    let _ = [
        Cause::Negation,
        Cause::Condition,
        Cause::Time,
        Cause::SeveralRequests,
        Cause::Question,
        Cause::Report,
        Cause::Revocation,
        Cause::Part,
        Cause::Ambiguous,
        Cause::Limit,
        Cause::Unrecognised,
        Cause::Incomplete,
        Cause::Translation,
        Cause::TranslatorFailed,
    ];
}

fn grammar() {
    implements!(Grammar: AutoTraits + Debug + Clone + Default);
    let _: fn(Grammar) -> Grammar = Grammar::dangerously_allow_invented_iris;
    let _: fn() -> Grammar = Grammar::new;
    let _: fn(Grammar, &PinnedProtocol) -> Grammar = Grammar::with_protocol;
    let _: fn(Grammar, &str) -> Result<Grammar, InvalidIri> = Grammar::with_base;
    let _: fn(Grammar, &Limits) -> Grammar = Grammar::with_limits;
    let _: fn(&Grammar, &str) -> Reading = Grammar::parse;
    let _: fn(&Grammar, &Action) -> Vec<String> = Grammar::examples;
    async fn parse_or_translate(
        this: &Grammar,
        text: &str,
        translator: &dyn Translator,
    ) -> Reading {
        sendable(Grammar::parse_or_translate(this, text, translator)).await
    }
}

fn reading() {
    implements!(Reading: AutoTraits + Debug + Clone + Eq + From<Reason> + Serialize);
    let _ = |value: Reading| match value {
        Reading::Resolved(..) | Reading::Refused(..) | Reading::Unknown(..) => {}
    };
    let _: fn(Resolution) -> Reading = Reading::Resolved;
    let _: fn(Reason) -> Reading = Reading::Refused;
    let _: fn(Reason) -> Reading = Reading::Unknown;
    let _: fn(&Reading) -> Option<&Intent> = Reading::intent;
    let _: fn(Reading) -> Result<Resolution, Reason> = Reading::into_result;
}

fn reason() {
    implements!(Reason: AutoTraits + Clone + Eq + Error + From<LimitExceeded>);
    implements!(Reading: From<Reason>);
    let _: fn(&Reason) -> Cause = Reason::cause;
    let _: fn(&Reason) -> &str = Reason::words;
    let _: fn(&Reason) -> bool = Reason::is_limit;
}

fn resolution() {
    implements!(Resolution: AutoTraits + Debug + Clone + Eq);
    let _: fn(&Resolution) -> &Intent = Resolution::intent;
    let _: fn(Resolution) -> Intent = Resolution::into_intent;
    let _: fn(&Resolution) -> Source = Resolution::source;
    let _: fn(&Resolution) -> bool = Resolution::needs_confirmation;
}

fn source() {
    implements!(Source: AutoTraits + Debug + Copy + Eq + Serialize);
    let _ = [Source::Deterministic, Source::Translated];
}
