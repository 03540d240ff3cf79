//! Finds terms that look like SHACL's and are not.

use std::fmt;

use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef};
use symbolon_rdf::{Graph, TermKind};

pub(crate) const NAMESPACE: &str = "http://www.w3.org/ns/shacl#";

/// The names of SHACL Core and SHACL-SPARQL, but for those that end in `ConstraintComponent`.
const STANDARD: &str = "AbstractResult BlankNode BlankNodeOrIRI BlankNodeOrLiteral IRI \
    IRIOrLiteral Info Literal NodeKind NodeShape Parameter Parameterizable PrefixDeclaration \
    PropertyGroup PropertyShape SPARQLAskExecutable SPARQLAskValidator SPARQLConstraint \
    SPARQLConstructExecutable SPARQLExecutable SPARQLSelectExecutable SPARQLSelectValidator \
    SPARQLUpdateExecutable Severity Shape ValidationReport ValidationResult Validator Violation \
    Warning alternativePath and ask class closed conforms construct datatype deactivated declare \
    defaultValue description detail disjoint entailment equals flags focusNode group hasValue \
    ignoredProperties in inversePath labelTemplate languageIn lessThan lessThanOrEquals maxCount \
    maxExclusive maxInclusive maxLength message minCount minExclusive minInclusive minLength name \
    namespace node nodeKind nodeValidator not oneOrMorePath optional or order parameter path \
    pattern prefix prefixes property propertyValidator qualifiedMaxCount qualifiedMinCount \
    qualifiedValueShape qualifiedValueShapesDisjoint result resultMessage resultPath \
    resultSeverity select severity shapesGraph shapesGraphWellFormed sourceConstraint \
    sourceConstraintComponent sourceShape sparql suggestedShapesGraph targetClass targetNode \
    targetObjectsOf targetSubjectsOf uniqueLang update validator value xone zeroOrMorePath \
    zeroOrOnePath";

/// The names that the Advanced Features and JavaScript notes add.
const EXTENSIONS: &str = "Function JSConstraint JSExecutable JSFunction JSLibrary JSRule JSTarget \
    JSTargetType JSValidator ResultAnnotation Rule Rules SPARQLFunction SPARQLRule SPARQLTarget \
    SPARQLTargetType Target TargetType TripleRule annotationProperty annotationValue \
    annotationVarName condition expression filterShape intersection js jsFunctionName jsLibrary \
    jsLibraryURL nodes object predicate resultAnnotation returnType rule subject target this union";

/// The names that the drafts of SHACL 1.2 add.
const SHACL_1_2: &str = "ByTypes DataGraph Debug ShapeClass ShapesGraph Trace TripleTerm \
    conformanceDisallows maxListLength memberShape minListLength nodeByExpression \
    reificationRequired reifierShape rootClass shape singleLine someValue sparqlExpr subsetOf \
    targetWhere uniqueMembers uniqueValuesFor values";

/// The terms of the Advanced Features and JavaScript notes that are read.
#[allow(dead_code, reason = "most of them need the feature `sparql`")]
pub(crate) mod af {
    symbolon_rdf::vocabulary! { "http://www.w3.org/ns/shacl#":
        EXPRESSION_CONSTRAINT_COMPONENT = "ExpressionConstraintComponent",
        RULES = "Rules",
        SPARQL_FUNCTION = "SPARQLFunction",
        CONDITION = "condition",
        CONSTRUCT = "construct",
        EXPRESSION = "expression",
        FILTER_SHAPE = "filterShape",
        INTERSECTION = "intersection",
        JS = "js",
        JS_FUNCTION_NAME = "jsFunctionName",
        NODES = "nodes",
        OBJECT = "object",
        PREDICATE = "predicate",
        RULE = "rule",
        SUBJECT = "subject",
        THIS = "this",
        UNION = "union",
    }
}

/// What stands before `ConstraintComponent` in a name.
const COMPONENTS: &str = "And Class Closed Datatype Disjoint Equals Expression HasValue In JS \
    LanguageIn LessThan LessThanOrEquals MaxCount MaxExclusive MaxInclusive MaxLength MinCount \
    MinExclusive MinInclusive MinLength Node NodeKind Not Or Pattern Property QualifiedMaxCount \
    QualifiedMinCount SPARQL UniqueLang Xone";

/// An IRI in SHACL's namespace, or in a misspelling of it, that SHACL does not define.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct UnknownTerm(NamedNode);

impl UnknownTerm {
    /// The IRI as it was written.
    pub fn iri(&self) -> NamedNodeRef<'_> {
        self.0.as_ref()
    }

    /// Whether it is a term of the drafts of SHACL 1.2, and so no misspelling.
    pub fn is_shacl_1_2(&self) -> bool {
        is_shacl_1_2(self.iri())
    }

    /// The SHACL term that was probably meant.
    pub fn nearest(&self) -> Option<NamedNode> {
        if self.is_shacl_1_2() {
            return None;
        }
        let written = local_name(self.0.as_str()).filter(|name| name.len() < 64)?;
        let distance = |name: &str| {
            let edits = strsim::osa_distance(&written.to_lowercase(), &name.to_lowercase());
            // A capital tells a class from a property, so `sh:nodeType` is far from `sh:NodeShape`.
            let is_class = |name: &str| name.starts_with(char::is_uppercase);
            let edits = edits + usize::from(edits > 1 && is_class(written) != is_class(name));
            (edits, strsim::osa_distance(written, name))
        };
        let name = STANDARD.split(' ').min_by_key(|name| distance(name))?;
        let is_near = distance(name).0 <= written.len().div_ceil(3);
        is_near.then(|| NamedNode::new_unchecked([NAMESPACE, name].concat()))
    }
}

impl fmt::Display for UnknownTerm {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let short =
            |iri: &NamedNode| iri.as_str().strip_prefix(NAMESPACE).map(|name| format!("sh:{name}"));
        let written = short(&self.0);
        let name = written.clone().unwrap_or_else(|| self.0.to_string());
        if self.is_shacl_1_2() {
            return write!(f, "{name} is a term of SHACL 1.2, which this validator does not check");
        }
        write!(f, "{name} is not a SHACL term")?;
        let Some(nearest) = self.nearest() else { return Ok(()) };
        let meant = written.and(short(&nearest)).unwrap_or_else(|| nearest.to_string());
        write!(f, "; did you mean {meant}?")
    }
}

impl std::error::Error for UnknownTerm {}

/// Each IRI of the graph that looks like a SHACL term and is not one, once.
pub fn unknown_terms(graph: &Graph) -> impl Iterator<Item = UnknownTerm> {
    let mut seen = vec![false; graph.term_count()];
    let ids =
        graph.ids().iter().flat_map(|triple| [triple.subject, triple.predicate, triple.object]);
    ids.filter(move |&id| {
        !std::mem::replace(&mut seen[id.index()], true) && graph.kind(id) == TermKind::Iri
    })
    .map(|id| graph.text(id))
    .filter(|iri| local_name(iri).is_some() && !iri.strip_prefix(NAMESPACE).is_some_and(is_defined))
    .map(|iri| UnknownTerm(NamedNode::new_unchecked(iri)))
}

/// The name after SHACL's namespace, also where that has `https`, a slash or no `#`.
fn local_name(iri: &str) -> Option<&str> {
    let rest = iri.strip_prefix("http://").or_else(|| iri.strip_prefix("https://"))?;
    let name = rest.strip_prefix("www.w3.org/ns/shacl")?.trim_start_matches(['/', '#']);
    // `shacl-shacl#` and `shacl.ttl` are documents of their own.
    name.starts_with(|first| first != '-' && first != '.').then_some(name)
}

pub(crate) fn is_shacl_1_2(iri: NamedNodeRef<'_>) -> bool {
    let Some(name) = iri.as_str().strip_prefix(NAMESPACE) else { return false };
    match name.split_once("ConstraintComponent") {
        Some((kind, _)) => SHACL_1_2.split(' ').any(|known| known.eq_ignore_ascii_case(kind)),
        None => SHACL_1_2.split(' ').any(|known| known == name),
    }
}

fn is_defined(name: &str) -> bool {
    let among = |names: &str, name| names.split(' ').any(|known| known == name);
    match name.split_once("ConstraintComponent") {
        _ if among(STANDARD, name) || among(EXTENSIONS, name) => true,
        Some(("", "")) => true,
        // The vocabulary also names each parameter, as in `sh:InConstraintComponent-in`.
        Some((kind, rest)) => among(COMPONENTS, kind) && (rest.is_empty() || rest.starts_with('-')),
        None => false,
    }
}
