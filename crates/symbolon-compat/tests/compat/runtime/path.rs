//! The released API of `symbolon_runtime::path`.

use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::sync::Arc;

use serde::Serialize;
use serde::de::DeserializeOwned;
use symbolon_agent::{Binding, Call, CallError, Replies};
use symbolon_protocol::{Mode, PinnedProtocol};
use symbolon_runtime::path::{Caller, Capability, Rule};

use crate::pin::AutoTraits;

fn caller() {
    implements!(Caller: AutoTraits + Debug + Clone + Eq + Hash + Display);
    let _: Caller = Caller::ANONYMOUS;
    let _: fn(&Caller) -> Option<&str> = Caller::name;
    fn named(name: impl Into<Arc<str>>) -> Caller {
        Caller::named(name)
    }
}

fn capability() {
    implements!(Capability: Send + Sync + Unpin + Clone);
    let _: fn(PinnedProtocol, Arc<dyn Binding>) -> Capability = Capability::new;
    let _: fn(Capability, PinnedProtocol) -> Capability = Capability::also;
    let _: fn(Capability) -> Capability = Capability::read_only;
    fn function<F, Fut, R>(protocol: PinnedProtocol, function: F) -> Capability
    where
        F: Fn(Call) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<R, CallError>> + Send + 'static,
        R: Into<Replies> + 'static,
    {
        Capability::function(protocol, function)
    }
    fn function_with_attachment<F, Fut, R>(protocol: PinnedProtocol, function: F) -> Capability
    where
        F: Fn(Call) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<R, CallError>> + Send + 'static,
        R: Into<Replies> + 'static,
    {
        Capability::function_with_attachment(protocol, function)
    }
}

fn rule() {
    implements!(Rule: AutoTraits + Debug + Clone + Default + Serialize + DeserializeOwned);
    let _: fn(Rule) -> Rule = Rule::grant_control;
    fn public(capabilities: impl IntoIterator<Item = impl Into<String>>) -> Rule {
        Rule::public(capabilities)
    }
    fn callers(
        callers: impl IntoIterator<Item = impl Into<String>>,
        capabilities: impl IntoIterator<Item = impl Into<String>>,
    ) -> Rule {
        Rule::callers(callers, capabilities)
    }
    fn within(this: Rule, places: impl IntoIterator<Item = impl Into<String>>) -> Rule {
        Rule::within(this, places)
    }
    fn grant_modes(this: Rule, modes: impl IntoIterator<Item = Mode>) -> Rule {
        Rule::grant_modes(this, modes)
    }
    fn webid_documents(this: Rule, urls: impl IntoIterator<Item = impl Into<String>>) -> Rule {
        Rule::webid_documents(this, urls)
    }
}
