//! Finds the shapes in a graph, and the parts of it that cannot run.

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{TermId, TermKind};

use super::source::{Setting, Source};
use crate::vocabulary::af;
use crate::{Inference, ShapesError, ShapesFault};

const RDFS_ENTAILMENT: &str = "http://www.w3.org/ns/entailment/RDFS";

/// Parameters whose value is a shape, and those whose value is a list of shapes.
const TAKE_A_SHAPE: [NamedNodeRef<'_>; 4] =
    [sh::NODE, sh::NOT, sh::PROPERTY, sh::QUALIFIED_VALUE_SHAPE];
const TAKE_SHAPES: [NamedNodeRef<'_>; 3] = [sh::AND, sh::OR, sh::XONE];

/// The other properties that make their subject a shape.
const MARK_A_SHAPE: [NamedNodeRef<'_>; 27] = [
    sh::TARGET_CLASS,
    sh::TARGET_NODE,
    sh::TARGET_OBJECTS_OF,
    sh::TARGET_SUBJECTS_OF,
    sh::CLASS,
    sh::CLOSED,
    sh::DATATYPE,
    sh::DISJOINT,
    sh::EQUALS,
    sh::HAS_VALUE,
    sh::IN,
    sh::LANGUAGE_IN,
    sh::LESS_THAN,
    sh::LESS_THAN_OR_EQUALS,
    sh::MAX_COUNT,
    sh::MAX_EXCLUSIVE,
    sh::MAX_INCLUSIVE,
    sh::MAX_LENGTH,
    sh::MIN_COUNT,
    sh::MIN_EXCLUSIVE,
    sh::MIN_INCLUSIVE,
    sh::MIN_LENGTH,
    sh::NODE_KIND,
    sh::PATTERN,
    sh::SPARQL,
    sh::UNIQUE_LANG,
    sh::DEACTIVATED,
];

/// Every node that SHACL counts as a shape, in the order of the graph. A reference that is no shape
/// is left for the reader of its constraint to refuse.
pub(super) fn shape_nodes(source: &mut Source<'_>) -> Result<Vec<TermId>, ShapesFault> {
    let mut nodes = source.instances(sh::NODE_SHAPE)?;
    nodes.extend(source.instances(sh::PROPERTY_SHAPE)?);
    let graph = source.graph;
    for parameter in MARK_A_SHAPE.into_iter().chain(TAKE_A_SHAPE).chain(TAKE_SHAPES) {
        nodes.extend(source.uses(parameter).map(|setting| setting.shape));
    }
    for parameter in TAKE_A_SHAPE {
        nodes.extend(source.uses(parameter).map(|setting| setting.value));
    }
    let mut lists = Vec::from_iter(TAKE_SHAPES.into_iter().flat_map(|p| source.uses(p)));
    if source.options.advanced {
        for parameter in [sh::TARGET, af::RULE, af::EXPRESSION] {
            nodes.extend(source.uses(parameter).map(|setting| setting.shape));
        }
        for setting in source.uses(af::CONDITION).chain(source.uses(af::FILTER_SHAPE)) {
            match source.is_list(setting.value) {
                true => lists.push(setting),
                false => nodes.push(setting.value),
            }
        }
    }
    for list in lists {
        let members = graph.list(list.value).unwrap_or_default();
        source.budget.spend(5 * members.len() as u64)?;
        nodes.extend(members);
    }
    nodes.retain(|&node| graph.kind(node) != TermKind::Literal);
    nodes.sort_unstable();
    nodes.dedup();
    Ok(nodes)
}

/// Refuses checks that would not be made. Custom targets and rules are no checks, so for trusted
/// shapes they are only reported.
pub(super) fn refuse_extensions(source: &mut Source<'_>) -> Result<(), ShapesFault> {
    let queries = [sh::SPARQL, sh::VALIDATOR, sh::NODE_VALIDATOR, sh::PROPERTY_VALIDATOR];
    if source.strict {
        let others = [sh::PARAMETER, sh::TARGET, af::RULE, af::EXPRESSION, af::JS];
        refuse_all(source, &queries, "which is not SHACL Core")?;
        refuse_all(source, &others, "which is not SHACL Core")?;
    }
    if !cfg!(feature = "sparql") {
        // Leniency does not excuse this, or two builds would give two verdicts.
        for used in Vec::from_iter(queries.iter().flat_map(|&query| source.uses(query))) {
            let feature =
                format!("{}, which needs a build with SPARQL", source.show(used.parameter));
            unsupported(source, used, feature)?;
        }
    }
    for used in source.uses(sh::ENTAILMENT) {
        let (is_on, reason) = match source.graph.text(used.value) {
            RDFS_ENTAILMENT if !source.strict => {
                (source.options.inference == Inference::Rdfs, "which needs --inference rdfs")
            }
            regime if regime == af::RULES.as_str() && !source.strict => {
                (source.options.advanced, "which needs --advanced")
            }
            _ => (false, "which this validator cannot run"),
        };
        if !is_on {
            refuse(source, used, reason)?;
        }
    }
    refuse_all(source, &[af::JS], "which this validator cannot run")?;
    if !source.options.advanced {
        refuse_all(
            source,
            &[af::EXPRESSION],
            "which without --advanced this validator cannot run",
        )?;
        for parameter in [sh::TARGET, af::RULE] {
            let name = source.show(parameter);
            let cause =
                format!("has {name}, an extension of SHACL that is ignored without --advanced");
            source.uses(parameter).for_each(|used| source.skip(used.shape, &cause));
        }
    }
    Ok(())
}

fn refuse_all(
    source: &mut Source<'_>,
    properties: &[NamedNodeRef<'static>],
    reason: &str,
) -> Result<(), ShapesFault> {
    let uses = Vec::from_iter(properties.iter().flat_map(|&property| source.uses(property)));
    uses.into_iter().try_for_each(|used| refuse(source, used, reason))
}

/// A lenient compiler leaves the feature out, as pySHACL does.
fn refuse(source: &mut Source<'_>, used: Setting, reason: &str) -> Result<(), ShapesFault> {
    let feature = format!("{}, {reason}", source.show(used.parameter));
    if source.options.lenient {
        source.skip(used.shape, format!("uses {feature}, so it is ignored"));
        return Ok(());
    }
    unsupported(source, used, feature)
}

fn unsupported(source: &mut Source<'_>, used: Setting, feature: String) -> Result<(), ShapesFault> {
    let error = ShapesError::Unsupported { shape: source.name(used.shape), feature };
    source.refuse(source.locate(error, used.shape, Some(used)))
}
