//! What belongs to no one type: re-exported crates, impls that are generic or cross crates, and
//! futures that are `Send` when their arguments are.

use std::future::Pending;

use symbolon_agent::Scope;
use symbolon_protocol::Action;
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{Graph, GraphBuilder, Prefixes};
use symbolon_runtime::client::Credentials;
use symbolon_runtime::folder::Listening;
use symbolon_runtime::ledger::{Ledger, ReceiptFilter};
use symbolon_runtime::receipt::{SigningKey, export};
use symbolon_runtime::server::{Agent, ExposeSecret};
use symbolon_solid::oidc::Login;
use tokio::net::TcpListener;

use crate::pin::{same, sendable};

fn re_exported_crates() {
    same::<symbolon_rdf::oxrdf::Term, oxrdf::Term>();
    same::<symbolon_rdf::sparql::spareval::QueryEvaluator, spareval::QueryEvaluator>();
    same::<symbolon_rdf::sparql::spargebra::Query, spargebra::Query>();
    implements!(secrecy::SecretString: ExposeSecret<str>);
}

fn collect_a_graph<T>(triples: Vec<T>) -> Graph
where
    GraphBuilder: Extend<T>,
{
    triples.into_iter().collect()
}

fn collect_prefixes<P: Into<String>, N: Into<String>>(first: Vec<(P, N)>, more: Vec<(P, N)>) {
    Prefixes::from_iter(first).extend(more);
}

fn a_closure_is_a_scope(f: impl Fn(&Action, NamedNodeRef<'_>) -> bool + Send + Sync) -> impl Scope {
    f
}

fn a_login_is_credentials() {
    implements!(Login: Credentials);
}

async fn servers_can_be_spawned(agent: Agent, listener: TcpListener, folder: Listening) {
    let stop: fn() -> Pending<()> = std::future::pending;
    sendable(agent.serve(listener, stop())).await;
    sendable(folder.serve(stop())).await;
}

async fn an_export_can_be_spawned(ledger: Ledger, filter: ReceiptFilter, key: SigningKey) {
    let _ = sendable(export(&ledger, &filter, &key, Vec::new())).await;
}
