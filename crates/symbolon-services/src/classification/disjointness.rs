//! `owl:AllDisjointClasses`, which horned-owl's RDF reader leaves unread.

use std::collections::HashSet;

use horned_owl::model::{Build, DisjointClasses, RcStr};
use symbolon_rdf::oxrdf::{NamedNode, TermRef};
use symbolon_rdf::vocab::{owl, rdf};
use symbolon_rdf::{Graph, GraphBuilder, TermId};

/// Names for members that are class expressions. They never appear in an answer.
const STAND_IN: &str = "urn:symbolon:vocab:disjoint-member:";

pub(super) fn is_stand_in(class: &str) -> bool {
    class.starts_with(STAND_IN)
}

/// Takes these axioms out of the graph. One that is malformed stays, to be reported as unread.
pub(super) fn extract(graph: &Graph) -> (Graph, Vec<DisjointClasses<RcStr>>) {
    let build = Build::new_rc();
    let mut rest = GraphBuilder::new();
    let mut taken = HashSet::new();
    let mut axioms = Vec::new();
    for axiom in graph.subjects_of(rdf::TYPE, owl::ALL_DISJOINT_CLASSES) {
        let Some((members, cells)) = members(graph, axiom) else { continue };
        let mut classes = Vec::new();
        for (index, member) in members.into_iter().enumerate() {
            let name = match member {
                TermRef::NamedNode(name) => name.into_owned(),
                expression => {
                    let name =
                        NamedNode::new_unchecked(format!("{STAND_IN}{}-{index}", axioms.len()));
                    rest.add(&name, rdf::TYPE, owl::CLASS).add(
                        &name,
                        owl::EQUIVALENT_CLASS,
                        expression,
                    );
                    name
                }
            };
            classes.push(build.class(name.as_str()).into());
        }
        axioms.push(DisjointClasses(classes));
        taken.extend(cells.into_iter().chain(graph.id(axiom)));
    }
    for &triple in graph.ids().iter().filter(|triple| !taken.contains(&triple.subject)) {
        rest.insert(graph.triple(triple));
    }
    (rest.build(), axioms)
}

/// The members of an axiom, and the cells of the list that holds them.
fn members<'g>(graph: &'g Graph, axiom: TermRef<'_>) -> Option<(Vec<TermRef<'g>>, Vec<TermId>)> {
    let mut lists = graph.objects_of(axiom, owl::MEMBERS);
    let (Some(head), None) = (lists.next(), lists.next()) else { return None };
    let members =
        graph.list_of(head).ok().filter(|members| !members.iter().any(TermRef::is_literal))?;
    let cells = std::iter::successors(Some(head), |cell| graph.objects_of(*cell, rdf::REST).next());
    let cells = cells.take(members.len()).filter_map(|cell| graph.id(cell)).collect();
    Some((members, cells))
}
