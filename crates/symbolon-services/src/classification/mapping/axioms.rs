//! The axiom that one triple states, or is the head of.

use horned_owl::model::{self as m, Component, RcStr, SubObjectPropertyExpression};
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef, TripleRef};
use symbolon_rdf::vocab::{rdf, rdfs};

use super::kinds::{Kind, is_data};
use super::vocab::{CHARACTERISTICS, CONSTRUCTORS, is_reserved, makes_no_axiom, owl, swrl};
use super::{Mapped, Mapper, Unmapped};

type Axiom = Component<RcStr>;

impl<'g> Mapper<'g> {
    /// `None` if the triple only annotates or declares, or is read with another.
    pub fn axiom(&mut self, triple: TripleRef<'g>) -> Mapped<Option<Axiom>> {
        let (subject, predicate, object) = (triple.subject.into(), triple.predicate, triple.object);
        Ok(Some(match predicate {
            rdf::TYPE => return self.typing(subject, object),
            rdfs::SUB_CLASS_OF => {
                m::SubClassOf { sub: self.class(subject)?, sup: self.class(object)? }.into()
            }
            owl::EQUIVALENT_CLASS if is_data(self.graph, subject) => {
                let range = self.data_range(object)?;
                self.datatype_definition(subject, range)?
            }
            owl::EQUIVALENT_CLASS => {
                m::EquivalentClasses(vec![self.class(subject)?, self.class(object)?]).into()
            }
            owl::DISJOINT_WITH => {
                m::DisjointClasses(vec![self.class(subject)?, self.class(object)?]).into()
            }
            owl::DISJOINT_UNION_OF => match self.class(subject)? {
                m::ClassExpression::Class(class) => {
                    m::DisjointUnion(class, self.list(object, Self::class)?).into()
                }
                _ => return Err(Unmapped::Malformed),
            },
            owl::HAS_KEY => return Err(Unmapped::Key),
            owl::SAME_AS => m::SameIndividual(self.individuals([subject, object])?).into(),
            owl::DIFFERENT_FROM => {
                m::DifferentIndividuals(self.individuals([subject, object])?).into()
            }
            owl::IMPORTS => match object {
                TermRef::NamedNode(name) => m::Import(self.build.iri(name.as_str())).into(),
                _ => return Err(Unmapped::Malformed),
            },
            owl::INVERSE_OF if subject.is_blank_node() => return Ok(None),
            rdfs::SUB_PROPERTY_OF
            | rdfs::DOMAIN
            | rdfs::RANGE
            | owl::EQUIVALENT_PROPERTY
            | owl::PROPERTY_DISJOINT_WITH
            | owl::PROPERTY_CHAIN_AXIOM
            | owl::INVERSE_OF => return self.property_axiom(subject, predicate, object),
            _ if CONSTRUCTORS.contains(&predicate) => return self.definition(subject),
            _ if self.kind(predicate.into()) != Kind::Annotation => {
                self.assertion(subject, predicate.into(), object, true)?
            }
            _ if is_reserved(predicate) && !makes_no_axiom(predicate) => {
                return Err(Unmapped::UnknownTerm);
            }
            _ => return Ok(None),
        }))
    }

    /// OWL 1 put a constructor on the named class itself. A blank one is read where it is used.
    fn definition(&mut self, node: TermRef<'g>) -> Mapped<Option<Axiom>> {
        let is_used = |id| self.graph.incoming(id).next().is_some();
        if node.is_blank_node() && self.graph.id(node).is_some_and(is_used) {
            return Ok(None);
        }
        if is_data(self.graph, node) {
            let range = self.data_range_definition(node)?;
            return node.is_named_node().then(|| self.datatype_definition(node, range)).transpose();
        }
        let both = vec![self.class(node)?, self.class_definition(node)?];
        Ok(node.is_named_node().then(|| m::EquivalentClasses(both).into()))
    }

    fn datatype_definition(&self, node: TermRef<'g>, range: m::DataRange<RcStr>) -> Mapped<Axiom> {
        let TermRef::NamedNode(name) = node else { return Err(Unmapped::Malformed) };
        Ok(m::DatatypeDefinition { kind: self.build.datatype(name.as_str()), range }.into())
    }

    fn typing(&mut self, node: TermRef<'g>, class: TermRef<'g>) -> Mapped<Option<Axiom>> {
        let reserved = match class {
            TermRef::NamedNode(name) if is_reserved(name) => Some(name),
            _ => None,
        };
        Ok(Some(match reserved {
            None | Some(owl::THING | owl::NOTHING) => {
                let ce = self.class(class)?;
                if self.graph.has(node, rdf::TYPE, owl::ONTOLOGY) {
                    return Err(Unmapped::HeaderType);
                }
                m::ClassAssertion { ce, i: self.individual(node)? }.into()
            }
            Some(owl::CLASS | rdfs::CLASS) => {
                if node.is_named_node() && !is_data(self.graph, node) {
                    self.class(node)?;
                }
                return Ok(None);
            }
            Some(owl::ALL_DISJOINT_CLASSES) => {
                m::DisjointClasses(self.list(self.only(node, owl::MEMBERS)?, Self::class)?).into()
            }
            Some(owl::ALL_DIFFERENT) => {
                let (_, members) = self.one_of(node, &[owl::MEMBERS, owl::DISTINCT_MEMBERS])?;
                m::DifferentIndividuals(self.list(members, Self::individual)?).into()
            }
            Some(owl::ALL_DISJOINT_PROPERTIES) => {
                let members = self.list(self.only(node, owl::MEMBERS)?, |_, member| Ok(member))?;
                self.disjoint_properties(&members)?
            }
            Some(owl::NEGATIVE_PROPERTY_ASSERTION) => {
                let from = self.only(node, owl::SOURCE_INDIVIDUAL)?;
                let (_, to) = self.one_of(node, &[owl::TARGET_INDIVIDUAL, owl::TARGET_VALUE])?;
                self.assertion(from, self.only(node, owl::ASSERTION_PROPERTY)?, to, false)?
            }
            Some(swrl::IMP) => return Err(Unmapped::Rule),
            Some(name) if CHARACTERISTICS.contains(&name) => self.characteristic(node, name)?,
            Some(name) if makes_no_axiom(name) => return Ok(None),
            Some(_) => return Err(Unmapped::UnknownTerm),
        }))
    }

    fn characteristic(&mut self, property: TermRef<'g>, class: NamedNodeRef<'_>) -> Mapped<Axiom> {
        if class == owl::FUNCTIONAL_PROPERTY && self.kind(property) == Kind::Data {
            return Ok(m::FunctionalDataProperty(self.data_property(property)?).into());
        }
        let property = self.object_property(property)?;
        Ok(match class {
            owl::ASYMMETRIC_PROPERTY => m::AsymmetricObjectProperty(property).into(),
            owl::FUNCTIONAL_PROPERTY => m::FunctionalObjectProperty(property).into(),
            owl::INVERSE_FUNCTIONAL_PROPERTY => m::InverseFunctionalObjectProperty(property).into(),
            owl::IRREFLEXIVE_PROPERTY => m::IrreflexiveObjectProperty(property).into(),
            owl::REFLEXIVE_PROPERTY => m::ReflexiveObjectProperty(property).into(),
            owl::SYMMETRIC_PROPERTY => m::SymmetricObjectProperty(property).into(),
            _ => m::TransitiveObjectProperty(property).into(),
        })
    }

    fn property_axiom(
        &mut self,
        property: TermRef<'g>,
        predicate: NamedNodeRef<'_>,
        value: TermRef<'g>,
    ) -> Mapped<Option<Axiom>> {
        let kind = self.kind(property);
        let only_annotates = match predicate {
            rdfs::SUB_PROPERTY_OF => self.kind(value) == Kind::Annotation,
            rdfs::DOMAIN | rdfs::RANGE => kind == Kind::Annotation,
            _ => false,
        };
        if only_annotates {
            return Ok(None);
        }
        Ok(Some(match (predicate, kind) {
            (owl::PROPERTY_DISJOINT_WITH, _) => self.disjoint_properties(&[property, value])?,
            (_, Kind::Data) => self.data_property_axiom(property, predicate, value)?,
            _ => self.object_property_axiom(property, predicate, value)?,
        }))
    }

    fn data_property_axiom(
        &mut self,
        property: TermRef<'g>,
        predicate: NamedNodeRef<'_>,
        value: TermRef<'g>,
    ) -> Mapped<Axiom> {
        let dp = self.data_property(property)?;
        Ok(match predicate {
            rdfs::DOMAIN => m::DataPropertyDomain { dp, ce: self.class(value)? }.into(),
            rdfs::RANGE => m::DataPropertyRange { dp, dr: self.data_range(value)? }.into(),
            rdfs::SUB_PROPERTY_OF => {
                m::SubDataPropertyOf { sub: dp, sup: self.data_property(value)? }.into()
            }
            owl::EQUIVALENT_PROPERTY => {
                m::EquivalentDataProperties(vec![dp, self.data_property(value)?]).into()
            }
            _ => return Err(Unmapped::MixedKinds),
        })
    }

    fn object_property_axiom(
        &mut self,
        property: TermRef<'g>,
        predicate: NamedNodeRef<'_>,
        value: TermRef<'g>,
    ) -> Mapped<Axiom> {
        use m::ObjectPropertyExpression::{InverseObjectProperty, ObjectProperty};
        let ope = self.object_property(property)?;
        Ok(match predicate {
            rdfs::DOMAIN => m::ObjectPropertyDomain { ope, ce: self.class(value)? }.into(),
            rdfs::RANGE => m::ObjectPropertyRange { ope, ce: self.filler(value)? }.into(),
            rdfs::SUB_PROPERTY_OF => {
                m::SubObjectPropertyOf { sub: ope.into(), sup: self.object_property(value)? }.into()
            }
            owl::PROPERTY_CHAIN_AXIOM => {
                let chain = self.list(value, Self::object_property)?;
                let sub = SubObjectPropertyExpression::ObjectPropertyChain(chain);
                m::SubObjectPropertyOf { sub, sup: ope }.into()
            }
            owl::INVERSE_OF => match (ope, self.object_property(value)?) {
                (ObjectProperty(own), ObjectProperty(other)) => {
                    m::InverseObjectProperties(own, other).into()
                }
                (own, InverseObjectProperty(same)) | (InverseObjectProperty(same), own) => {
                    m::EquivalentObjectProperties(vec![own, same.into()]).into()
                }
            },
            _ => m::EquivalentObjectProperties(vec![ope, self.object_property(value)?]).into(),
        })
    }

    fn disjoint_properties(&mut self, members: &[TermRef<'g>]) -> Mapped<Axiom> {
        let all = members.iter().copied();
        Ok(if all.clone().any(|member| self.kind(member) == Kind::Data) {
            let members = all.map(|member| self.data_property(member));
            m::DisjointDataProperties(members.collect::<Mapped<_>>()?).into()
        } else {
            let members = all.map(|member| self.object_property(member));
            m::DisjointObjectProperties(members.collect::<Mapped<_>>()?).into()
        })
    }

    /// That a property holds, or does not, between an individual and a value.
    fn assertion(
        &mut self,
        from: TermRef<'g>,
        property: TermRef<'g>,
        to: TermRef<'g>,
        holds: bool,
    ) -> Mapped<Axiom> {
        let from = self.individual(from)?;
        Ok(if self.kind(property) == Kind::Data {
            let (dp, to) = (self.data_property(property)?, self.literal(to)?);
            match holds {
                true => m::DataPropertyAssertion { dp, from, to }.into(),
                false => m::NegativeDataPropertyAssertion { dp, from, to }.into(),
            }
        } else {
            let (ope, to) = (self.object_property(property)?, self.individual(to)?);
            match holds {
                true => m::ObjectPropertyAssertion { ope, from, to }.into(),
                false => m::NegativeObjectPropertyAssertion { ope, from, to }.into(),
            }
        })
    }

    fn individuals(&mut self, pair: [TermRef<'g>; 2]) -> Mapped<Vec<m::Individual<RcStr>>> {
        pair.into_iter().map(|term| self.individual(term)).collect()
    }
}
