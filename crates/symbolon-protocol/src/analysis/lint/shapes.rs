//! Faults in a protocol that loads.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{Limits, Prefixes};
use symbolon_shacl::{Shape, Warning};

use super::{Finding, Rule};
use crate::analysis::Bounded;
use crate::analysis::case::{Demand, Source};
use crate::analysis::model::Model;
use crate::analysis::proof::Proof;
use crate::analysis::rules::Place;
use crate::words::Grammar;
use crate::{PinnedProtocol, describe};

pub(super) fn findings(protocol: &PinnedProtocol, limits: &Limits) -> Bounded<Vec<Finding>> {
    let requests = Model::new(protocol, protocol.request_gate(), limits);
    let mut findings = never_matching(&requests, "request")?;
    if protocol.has_response_shapes() {
        let replies = Model::new(protocol, protocol.reply_gate(), limits);
        findings.extend(never_matching(&replies, "reply")?);
        findings.extend(unfailing(&replies)?);
    }
    findings.extend(unused(protocol));
    findings.extend(requests.gate.shapes.warnings().iter().map(|warning| {
        let remedy = match warning {
            Warning::Import(_) => "copy those shapes into the document, since nothing is fetched",
            _ => "remove it, or add what it lacks",
        };
        Finding::new(Rule::NoEffect, warning, remedy)
    }));
    findings.extend(idle_words(protocol));
    Ok(findings)
}

fn never_matching(model: &Model<'_>, message: &str) -> Bounded<Vec<Finding>> {
    let mut findings = Vec::new();
    for root in model.roots()? {
        if let Some(found) = model.refute(&root.demand, root.place)? {
            let remedy = if root.demand.sources.len() > 1 {
                "all linked shapes apply at once: join them with sh:or, or relax one"
            } else {
                "relax or remove one of these constraints"
            };
            let cause = format!("no {message} can conform: {}", model.explain(found));
            findings.push(Finding::new(Rule::NeverMatches, cause, remedy));
        }
    }
    if findings.is_empty() {
        findings = dead_parts(model)?;
    }
    Ok(findings)
}

/// The innermost shapes that nothing meets, where a message can go round them.
fn dead_parts(model: &Model<'_>) -> Bounded<Vec<Finding>> {
    let used: HashSet<_> = model.gate.in_use().map(Shape::node).collect();
    let mut dead = Vec::new();
    for (id, shape) in model.gate.shapes.iter().filter(|(_, shape)| used.contains(&shape.node())) {
        let mut found = None;
        for source in [Source::Focus(id), Source::Value(id)] {
            if found.is_none() {
                found = model.refute(
                    &Demand { sources: [source].into(), ..Demand::default() },
                    Place::Free,
                )?;
            }
        }
        dead.extend(found.map(|found| (id, shape, found)));
    }
    let ids: HashSet<_> = dead.iter().map(|&(id, ..)| id).collect();
    dead.retain(|(id, shape, _)| {
        !shape
            .constraints()
            .iter()
            .flat_map(|next| next.shapes())
            .any(|part| part != *id && ids.contains(&part))
    });
    let finding = |(_, shape, found)| {
        let message =
            format!("{} can never match: {}", name(model.prefixes, shape), model.explain(found));
        Finding::new(Rule::NeverMatches, message, "relax or remove one of these constraints")
    };
    Ok(dead.into_iter().map(finding).collect())
}

fn name(prefixes: &Prefixes, shape: &Shape) -> String {
    match (shape.node(), shape.path().and_then(|path| path.as_predicate())) {
        (TermRef::NamedNode(iri), _) => format!("the shape {}", prefixes.display(iri)),
        (_, Some(predicate)) => format!("the shape of {}", prefixes.display(predicate)),
        _ => "a blank shape".to_owned(),
    }
}

/// Response shapes that follow from their target alone.
fn unfailing(model: &Model<'_>) -> Bounded<Vec<Finding>> {
    let mut findings = Vec::new();
    for root in model.roots()? {
        let any = Demand { sources: [].into(), ..root.demand.clone() };
        if Proof::new(model, model).demand(&any, &root.demand, Place::Free)?.is_empty() {
            let message =
                format!("the response shapes with {} cannot fail", model.name_target(root.target));
            let remedy = "constrain schema:actionStatus or schema:result, or remove them to get the built-in shape";
            findings.push(Finding::new(Rule::CannotFail, message, remedy));
        }
    }
    Ok(findings)
}

/// Shapes that the gates do not use. Of those, one that another holds goes unmentioned.
fn unused(protocol: &PinnedProtocol) -> Vec<Finding> {
    let (requests, replies) = (protocol.request_gate(), protocol.reply_gate());
    let used: HashSet<_> = requests.in_use().chain(replies.in_use()).map(Shape::node).collect();
    let constraints = requests.shapes.iter().flat_map(|(_, shape)| shape.constraints());
    let held: HashSet<_> = constraints.flat_map(|constraint| constraint.shapes()).collect();
    let unused = requests.shapes.iter().filter(|(id, shape)| {
        !used.contains(&shape.node()) && (shape.node().is_named_node() || !held.contains(id))
    });
    let finding = |(_, shape): (_, &Shape)| {
        let message =
            format!("no message is checked against {}", name(protocol.abbreviations(), shape));
        let remedy =
            "link it with a2a:requestShape or a2a:responseShape, use it with sh:node, or remove it";
        Finding::new(Rule::UnusedShape, message, remedy)
    };
    unused.map(finding).collect()
}

/// Verbs and prefixes that no request in words can use.
fn idle_words(protocol: &PinnedProtocol) -> Vec<Finding> {
    let mut findings = Vec::new();
    let own_actions = protocol.actions().iter().filter(|action| !action.is_built_in()).count();
    if !protocol.verbs().is_empty() && own_actions != 1 {
        let message =
            format!("it has verbs, but {own_actions} actions of its own for them to stand for");
        let remedy =
            "name one action type with sh:hasValue on rdf:type, or remove the skos:altLabel";
        findings.push(Finding::new(Rule::NoEffect, message, remedy));
    }
    let grammar = Grammar::new().with_protocol(protocol);
    for verb in protocol.verbs().iter().filter(|_| own_actions == 1) {
        let reading = grammar.parse(&format!("{verb} https://example.org/thing")).into_result();
        if !reading.is_ok_and(|resolved| !resolved.intent().action().is_built_in()) {
            let message = format!(
                "the verb {verb:?} is not read as its action: a protocol cannot take a word that the grammar has"
            );
            findings.push(Finding::new(Rule::NoEffect, message, "choose another word"));
        }
    }
    let graph = protocol.graph();
    let declarations = protocol.id().into_iter().flat_map(|id| graph.objects_of(id, sh::DECLARE));
    for prefix in declarations.flat_map(|node| graph.objects_of(node, sh::PREFIX)) {
        if !protocol
            .prefixes()
            .iter()
            .any(|(name, _)| matches!(prefix, TermRef::Literal(own) if own.value() == name))
        {
            let message = format!(
                "the prefix {} does not have exactly one namespace",
                describe::term(prefix)
            );
            findings.push(Finding::new(
                Rule::NoEffect,
                message,
                "declare it once, with one sh:namespace",
            ));
        }
    }
    findings
}
