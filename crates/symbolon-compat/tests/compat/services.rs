//! The released API of `symbolon_services`.

use std::error::Error;
use std::path::PathBuf;
use std::time::Duration;

use axum::Router;
use symbolon_agent::{Model, ModelError, Operation};
use symbolon_rdf::oxrdf::NamedNode;
use symbolon_rdf::{Limits, ReadError};
use symbolon_services::{Host, Services, StartError};

use crate::pin::{AutoTraits, sendable};

fn host() {
    implements!(Host<'static>: AutoTraits);
    let _: Duration = Host::REASONING_BUDGET;
    fn new<'a>(model: &'a Model) -> Host<'a> {
        Host::new(model)
    }
    fn service<'a>(this: Host<'a>, service: impl Into<NamedNode>) -> Host<'a> {
        Host::service(this, service)
    }
    fn ontology<'a>(this: Host<'a>, path: impl Into<PathBuf>) -> Host<'a> {
        Host::ontology(this, path)
    }
    fn shapes<'a>(this: Host<'a>, path: impl Into<PathBuf>) -> Host<'a> {
        Host::shapes(this, path)
    }
    fn rule<'a>(this: Host<'a>, path: impl Into<PathBuf>) -> Host<'a> {
        Host::rule(this, path)
    }
    fn rule_for<'a>(
        this: Host<'a>,
        capability: impl Into<NamedNode>,
        path: impl Into<PathBuf>,
    ) -> Host<'a> {
        Host::rule_for(this, capability, path)
    }
    fn limits<'a>(this: Host<'a>, limits: Limits) -> Host<'a> {
        Host::limits(this, limits)
    }
    fn reasoning_budget<'a>(this: Host<'a>, budget: Duration) -> Host<'a> {
        Host::reasoning_budget(this, budget)
    }
    fn start<'a>(this: Host<'a>) -> Result<Services, StartError> {
        Host::start(this)
    }
}

fn services() {
    implements!(Services: Send + Sync + Unpin + Clone);
    let _: fn(&Services) -> Router = Services::router;
    fn operations(this: &Services) -> impl Iterator<Item = &Operation> {
        sendable(Services::operations(this))
    }
}

fn start_error() {
    implements!(StartError: AutoTraits + Error + From<ModelError>);
    let _: fn(ModelError) -> StartError = StartError::Model;
    let _: fn(String) -> StartError = StartError::Contract;
    all_variant_fields! { StartError::Rdf { path: PathBuf, error: ReadError } }
    all_variant_fields! { StartError::File { path: PathBuf, cause: String } }
    all_variant_fields! { StartError::Limit { path: PathBuf, cause: String } }
    let _: fn(&StartError) -> bool = StartError::is_limit;
}
