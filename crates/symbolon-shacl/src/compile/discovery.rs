//! Finds the shapes in a graph, and the parts of it that cannot run.

use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::vocab::sh;
use symbolon_rdf::{IdTriple, TermId, TermKind};

use super::source::{Setting, Source};
use crate::ShapesError;

const EXPRESSION: NamedNodeRef<'_> =
    NamedNodeRef::new_unchecked("http://www.w3.org/ns/shacl#expression");
const JS: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("http://www.w3.org/ns/shacl#js");
const RULE: NamedNodeRef<'_> = NamedNodeRef::new_unchecked("http://www.w3.org/ns/shacl#rule");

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

/// Every node that SHACL counts as a shape, in the order of the graph.
pub(super) fn shape_nodes(source: &mut Source<'_>) -> Result<Vec<TermId>, ShapesError> {
    let mut nodes = source.instances(sh::NODE_SHAPE)?;
    nodes.extend(source.instances(sh::PROPERTY_SHAPE)?);
    for parameter in MARK_A_SHAPE {
        nodes.extend(settings(source, parameter).map(|setting| setting.shape));
    }
    let mut references = Vec::new();
    for parameter in TAKE_A_SHAPE {
        references.extend(settings(source, parameter));
    }
    for parameter in TAKE_SHAPES {
        for setting in settings(source, parameter) {
            nodes.push(setting.shape);
            references.extend(source.list(setting)?);
        }
    }
    for reference in references {
        if source.graph.kind(reference.value) == TermKind::Literal {
            return Err(source.expected(reference, "a shape"));
        }
        nodes.extend([reference.shape, reference.value]);
    }
    nodes.sort_unstable();
    nodes.dedup();
    Ok(nodes)
}

/// Refuses checks that would not be made. Custom targets and rules are no checks, so for trusted
/// shapes they are only reported.
pub(super) fn refuse_extensions(source: &mut Source<'_>, strict: bool) -> Result<(), ShapesError> {
    let queries = [sh::SPARQL, sh::VALIDATOR, sh::NODE_VALIDATOR, sh::PROPERTY_VALIDATOR];
    let refuse = |properties: &[NamedNodeRef<'static>], reason: &str| {
        let Some(used) = properties.iter().find_map(|&p| settings(source, p).next()) else {
            return Ok(());
        };
        let feature = format!("{}, {reason}", source.show(used.parameter));
        Err(ShapesError::Unsupported { shape: source.name(used.shape), feature })
    };
    if strict {
        refuse(&queries, "which is not SHACL Core")?;
        refuse(&[sh::PARAMETER, sh::TARGET, RULE, EXPRESSION, JS], "which is not SHACL Core")?;
    }
    if !cfg!(feature = "sparql") {
        refuse(&queries, "which needs the feature `sparql`")?;
    }
    refuse(&[sh::ENTAILMENT, EXPRESSION, JS], "which this validator cannot run")?;
    for used in settings(source, sh::TARGET).chain(settings(source, RULE)) {
        let cause =
            format!("has {}, an extension of SHACL that is ignored", source.show(used.parameter));
        source.warn(used.shape, cause);
    }
    Ok(())
}

fn settings<'g>(
    source: &Source<'g>,
    parameter: NamedNodeRef<'static>,
) -> impl Iterator<Item = Setting> + use<'g> {
    let graph = source.graph;
    let triples = graph.id(parameter).into_iter().flat_map(|p| graph.with_predicate(p));
    triples.map(move |IdTriple { subject, object, .. }| Setting {
        shape: subject,
        parameter,
        value: object,
    })
}
