//! Faults in a protocol that loads.

use foldhash::HashSet;
use symbolon_rdf::oxrdf::TermRef;
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{Limits, Prefixes};
use symbolon_shacl::{Constraint, Shape, Warning};

use super::{Finding, Rule};
use crate::analysis::case::{Demand, Source};
use crate::analysis::model::Model;
use crate::analysis::proof::Proof;
use crate::analysis::rules::Place;
use crate::analysis::{Bounded, PlainShapes};
use crate::gate::{Gate, Rooting};
use crate::words::{Grammar, PodVerb};
use crate::{PinnedProtocol, describe};

pub(super) fn findings(protocol: &PinnedProtocol, limits: &Limits) -> Bounded<Vec<Finding>> {
    let requests = Model::new(protocol, protocol.request_gate(), limits);
    let mut findings = never_matching(&requests, "request")?;
    findings.extend(nested_roots(&requests, "--root-class"));
    if protocol.has_response_shapes() {
        let replies = Model::new(protocol, protocol.reply_gate(), limits);
        findings.extend(never_matching(&replies, "reply")?);
        findings.extend(nested_roots(&replies, "--response-root-class"));
        findings.extend(unfailing(&replies)?);
    }
    let remedy =
        "link it with a2a:requestShape or a2a:responseShape, use it with sh:node, or remove it";
    findings.extend(unused(&requests, Some(protocol.reply_gate()), remedy));
    findings.extend(without_effect(requests.gate));
    findings.extend(idle_words(protocol));
    Ok(findings)
}

pub(super) fn of_plain_shapes(shapes: &PlainShapes, limits: &Limits) -> Bounded<Vec<Finding>> {
    let model = Model::of_shapes(shapes, limits);
    if model.gate.linked().next().is_none() {
        let message = "it has no a2a:ProtocolDocument, and no shape that has a target";
        let remedy = "give a shape a target, such as sh:targetClass";
        return Ok(vec![Finding::new(Rule::IllFormed, message, remedy)]);
    }
    let mut findings = dead_parts(&model)?;
    findings.extend(unused(&model, None, "give it a target, use it with sh:node, or remove it"));
    findings.extend(without_effect(model.gate));
    Ok(findings)
}

fn without_effect(gate: &Gate) -> impl Iterator<Item = Finding> {
    gate.shapes.warnings().iter().map(|warning| {
        let remedy = match warning {
            Warning::Import(_) => "copy those shapes into the document, since nothing is fetched",
            _ => "remove it, or add what it lacks",
        };
        Finding::new(Rule::NoEffect, warning, remedy)
    })
}

/// Properties whose values are of a class that selects the root, where only one node may be selected.
fn nested_roots(model: &Model<'_>, flag: &str) -> Vec<Finding> {
    if model.gate.rooting != Rooting::Selected {
        return Vec::new();
    }
    let roots: HashSet<_> = model.gate.root_classes().collect();
    let finding = |shape: &Shape| {
        let path = shape.path()?.as_predicate()?;
        let class = shape.constraints().iter().find_map(|constraint| match constraint {
            Constraint::Class(class) => roots.get(&class.as_ref()),
            _ => None,
        })?;
        let (path, class) = (model.name(path), model.name(*class));
        let message =
            format!("a value of {path} is a {class}, so it would be refused as a second root");
        let remedy = format!("name the root's class with `protocol new {flag}`");
        Some(Finding::new(Rule::NestedRoot, message, remedy))
    };
    model.gate.in_use().filter_map(finding).take(1).collect()
}

fn never_matching(model: &Model<'_>, message: &str) -> Bounded<Vec<Finding>> {
    let mut findings = Vec::new();
    for root in model.roots() {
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
    for root in model.roots() {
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
fn unused(model: &Model<'_>, replies: Option<&Gate>, remedy: &str) -> Vec<Finding> {
    let requests = model.gate;
    let in_use = requests.in_use().chain(replies.into_iter().flat_map(Gate::in_use));
    let used: HashSet<_> = in_use.map(Shape::node).collect();
    let constraints = requests.shapes.iter().flat_map(|(_, shape)| shape.constraints());
    let held: HashSet<_> = constraints.flat_map(|constraint| constraint.shapes()).collect();
    let unused = requests.shapes.iter().filter(|(id, shape)| {
        !used.contains(&shape.node()) && (shape.node().is_named_node() || !held.contains(id))
    });
    let finding = |(_, shape): (_, &Shape)| {
        let message = format!("no message is checked against {}", name(model.prefixes, shape));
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
    // The grammar has its own words for a pod's actions.
    let brings_verbs =
        own_actions == 1 && protocol.actions().iter().all(|it| PodVerb::of(it).is_none());
    for verb in protocol.verbs().iter().filter(|_| brings_verbs) {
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
