//! Class expressions, data ranges, properties, individuals and literals.

use horned_owl::model::{
    ClassExpression, DataProperty, DataRange, DeclareClass, FacetRestriction, Individual, Literal,
    MutableOntology, ObjectPropertyExpression, RcStr,
};
use symbolon_rdf::Limit;
use symbolon_rdf::oxrdf::{NamedNodeRef, TermRef, TripleRef};
use symbolon_rdf::vocab::{rdf, rdfs, xsd};

use super::kinds::{Kind, is_data};
use super::vocab::{CONSTRUCTORS, RESTRICTIONS, makes_no_axiom, owl};
use super::{Mapped, Mapper, Unmapped};

type Class = ClassExpression<RcStr>;

impl<'g> Mapper<'g> {
    /// The one value of a property.
    pub fn only(&self, node: TermRef<'g>, predicate: NamedNodeRef<'_>) -> Mapped<TermRef<'g>> {
        self.one_of(node, &[predicate]).map(|(_, value)| value)
    }

    /// The one triple that a node has with any of these predicates.
    pub fn one_of(
        &self,
        node: TermRef<'g>,
        predicates: &[NamedNodeRef<'_>],
    ) -> Mapped<(NamedNodeRef<'g>, TermRef<'g>)> {
        let mut found = self.graph.outgoing_of(node).filter(|t| predicates.contains(&t.predicate));
        match (found.next(), found.next()) {
            (Some(triple), None) => Ok((triple.predicate, triple.object)),
            _ => Err(Unmapped::Malformed),
        }
    }

    /// The members of a list that is not empty.
    pub fn list<T>(
        &mut self,
        head: TermRef<'g>,
        member: impl Fn(&mut Self, TermRef<'g>) -> Mapped<T>,
    ) -> Mapped<Vec<T>> {
        let members = self.graph.list_of(head).ok().filter(|members| !members.is_empty());
        let members = members.ok_or(Unmapped::Malformed)?;
        self.budget.spend(8 * members.len() as u64)?;
        members.into_iter().map(|term| member(self, term)).collect()
    }

    /// Goes one level down. Blank nodes may be shared, so the work is counted too.
    fn nested<T>(&mut self, read: impl FnOnce(&mut Self) -> Mapped<T>) -> Mapped<T> {
        self.budget.spend(32)?;
        self.limits.check(Limit::Nesting, self.depth + 1)?;
        self.depth += 1;
        let read = read(self);
        self.depth -= 1;
        read
    }

    /// A named class is declared here, so that it is known even if its axiom is dropped.
    pub fn class(&mut self, term: TermRef<'g>) -> Mapped<Class> {
        let TermRef::NamedNode(name) = term else { return self.class_definition(term) };
        let class = self.build.class(name.as_str());
        self.axioms.insert(DeclareClass(class.clone()));
        Ok(class.into())
    }

    /// The class of the values of an object property.
    pub fn filler(&mut self, term: TermRef<'g>) -> Mapped<Class> {
        if is_data(self.graph, term) { Err(Unmapped::MixedKinds) } else { self.class(term) }
    }

    pub fn class_definition(&mut self, node: TermRef<'g>) -> Mapped<Class> {
        let (constructor, value) = self.one_of(node, &CONSTRUCTORS)?;
        self.nested(|this| {
            Ok(match constructor {
                owl::INTERSECTION_OF => Class::ObjectIntersectionOf(this.list(value, Self::class)?),
                owl::UNION_OF => Class::ObjectUnionOf(this.list(value, Self::class)?),
                owl::COMPLEMENT_OF => Class::ObjectComplementOf(this.class(value)?.into()),
                owl::ONE_OF => Class::ObjectOneOf(this.list(value, Self::individual)?),
                owl::ON_PROPERTY if this.kind(value) == Kind::Data => {
                    this.data_restriction(node, value)?
                }
                owl::ON_PROPERTY => this.object_restriction(node, value)?,
                _ => return Err(Unmapped::MixedKinds),
            })
        })
    }

    fn object_restriction(&mut self, node: TermRef<'g>, property: TermRef<'g>) -> Mapped<Class> {
        let ope = self.object_property(property)?;
        let (restriction, value) = self.one_of(node, &RESTRICTIONS)?;
        Ok(match restriction {
            owl::SOME_VALUES_FROM => {
                Class::ObjectSomeValuesFrom { ope, bce: self.filler(value)?.into() }
            }
            owl::ALL_VALUES_FROM => {
                Class::ObjectAllValuesFrom { ope, bce: self.filler(value)?.into() }
            }
            owl::HAS_VALUE => Class::ObjectHasValue { ope, i: self.individual(value)? },
            owl::HAS_SELF if matches!(lexical_form(value)?, "true" | "1") => {
                Class::ObjectHasSelf(ope)
            }
            _ => {
                let (bound, n, counted) = self.cardinality(node, restriction, value)?;
                let bce = self.filler(counted.unwrap_or(owl::THING.into()))?.into();
                match bound {
                    Bound::Min => Class::ObjectMinCardinality { n, ope, bce },
                    Bound::Max => Class::ObjectMaxCardinality { n, ope, bce },
                    Bound::Exact => Class::ObjectExactCardinality { n, ope, bce },
                }
            }
        })
    }

    fn data_restriction(&mut self, node: TermRef<'g>, property: TermRef<'g>) -> Mapped<Class> {
        let dp = self.data_property(property)?;
        let (restriction, value) = self.one_of(node, &RESTRICTIONS)?;
        Ok(match restriction {
            owl::SOME_VALUES_FROM => Class::DataSomeValuesFrom { dp, dr: self.data_range(value)? },
            owl::ALL_VALUES_FROM => Class::DataAllValuesFrom { dp, dr: self.data_range(value)? },
            owl::HAS_VALUE => Class::DataHasValue { dp, l: self.literal(value)? },
            _ => {
                let (bound, n, counted) = self.cardinality(node, restriction, value)?;
                let dr = self.data_range(counted.unwrap_or(rdfs::LITERAL.into()))?;
                match bound {
                    Bound::Min => Class::DataMinCardinality { n, dp, dr },
                    Bound::Max => Class::DataMaxCardinality { n, dp, dr },
                    Bound::Exact => Class::DataExactCardinality { n, dp, dr },
                }
            }
        })
    }

    /// A cardinality's bound and number and, if it is qualified, what it counts.
    fn cardinality(
        &self,
        node: TermRef<'g>,
        restriction: NamedNodeRef<'_>,
        number: TermRef<'g>,
    ) -> Mapped<(Bound, u32, Option<TermRef<'g>>)> {
        let (bound, is_qualified) = match restriction {
            owl::MIN_CARDINALITY => (Bound::Min, false),
            owl::MAX_CARDINALITY => (Bound::Max, false),
            owl::CARDINALITY => (Bound::Exact, false),
            owl::MIN_QUALIFIED_CARDINALITY => (Bound::Min, true),
            owl::MAX_QUALIFIED_CARDINALITY => (Bound::Max, true),
            owl::QUALIFIED_CARDINALITY => (Bound::Exact, true),
            _ => return Err(Unmapped::Malformed),
        };
        let counted = self.one_of(node, &[owl::ON_CLASS, owl::ON_DATA_RANGE]).ok();
        // A link that is not understood may say what is counted, as `owl11:onClass` once did.
        let is_understood = |part: TripleRef<'_>| {
            part.object.is_literal()
                || [rdf::TYPE, rdfs::SUB_CLASS_OF].contains(&part.predicate)
                || [owl::ON_PROPERTY, owl::EQUIVALENT_CLASS, owl::DISJOINT_WITH]
                    .contains(&part.predicate)
                || makes_no_axiom(part.predicate)
                || self.graph.has(part.predicate, rdf::TYPE, owl::ANNOTATION_PROPERTY)
        };
        let is_whole =
            counted.is_some() == is_qualified && self.graph.outgoing_of(node).all(is_understood);
        match lexical_form(number)?.parse() {
            Ok(number) if is_whole => Ok((bound, number, counted.map(|(_, class)| class))),
            _ => Err(Unmapped::Malformed),
        }
    }

    pub fn data_range(&mut self, term: TermRef<'g>) -> Mapped<DataRange<RcStr>> {
        match term {
            TermRef::NamedNode(name) => Ok(self.build.datatype(name.as_str()).into()),
            _ => self.data_range_definition(term),
        }
    }

    pub fn data_range_definition(&mut self, node: TermRef<'g>) -> Mapped<DataRange<RcStr>> {
        let (constructor, value) = self.one_of(node, &CONSTRUCTORS)?;
        self.nested(|this| {
            Ok(match (constructor, value) {
                (owl::INTERSECTION_OF, _) => {
                    DataRange::DataIntersectionOf(this.list(value, Self::data_range)?)
                }
                (owl::UNION_OF, _) => DataRange::DataUnionOf(this.list(value, Self::data_range)?),
                (owl::ONE_OF, _) => DataRange::DataOneOf(this.list(value, Self::literal)?),
                (owl::DATATYPE_COMPLEMENT_OF, _) => {
                    DataRange::DataComplementOf(this.data_range(value)?.into())
                }
                (owl::ON_DATATYPE, TermRef::NamedNode(base)) => {
                    let facets =
                        this.list(this.only(node, owl::WITH_RESTRICTIONS)?, Self::facet)?;
                    DataRange::DatatypeRestriction(this.build.datatype(base.as_str()), facets)
                }
                _ => return Err(Unmapped::MixedKinds),
            })
        })
    }

    fn facet(&mut self, node: TermRef<'g>) -> Mapped<FacetRestriction<RcStr>> {
        let triples = self.graph.outgoing_of(node);
        let mut facets =
            triples.filter_map(|t| Some((t.predicate.as_str().parse().ok()?, t.object)));
        match (facets.next(), facets.next()) {
            (Some((f, value)), None) => Ok(FacetRestriction { f, l: self.literal(value)? }),
            _ => Err(Unmapped::Malformed),
        }
    }

    pub fn object_property(
        &mut self,
        term: TermRef<'g>,
    ) -> Mapped<ObjectPropertyExpression<RcStr>> {
        if !term.is_blank_node() {
            return Ok(self.build.object_property(self.property_name(term, Kind::Object)?).into());
        }
        let inverse = self.property_name(self.only(term, owl::INVERSE_OF)?, Kind::Object)?;
        Ok(ObjectPropertyExpression::InverseObjectProperty(self.build.object_property(inverse)))
    }

    pub fn data_property(&mut self, term: TermRef<'g>) -> Mapped<DataProperty<RcStr>> {
        Ok(self.build.data_property(self.property_name(term, Kind::Data)?))
    }

    pub fn property_name(&self, term: TermRef<'g>, wanted: Kind) -> Mapped<&'g str> {
        match (term, self.kind(term)) {
            (TermRef::NamedNode(name), kind) if kind == wanted => Ok(name.as_str()),
            (TermRef::NamedNode(_), Kind::Annotation) => Err(Unmapped::AnnotationProperty),
            (TermRef::NamedNode(_), _) => Err(Unmapped::MixedKinds),
            _ => Err(Unmapped::Malformed),
        }
    }

    pub fn individual(&mut self, term: TermRef<'g>) -> Mapped<Individual<RcStr>> {
        match term {
            TermRef::NamedNode(name) => Ok(self.build.named_individual(name.as_str()).into()),
            TermRef::BlankNode(node) => Ok(self.build.anon(node.as_str()).into()),
            _ => Err(Unmapped::MixedKinds),
        }
    }

    pub fn literal(&mut self, term: TermRef<'g>) -> Mapped<Literal<RcStr>> {
        let TermRef::Literal(value) = term else { return Err(Unmapped::MixedKinds) };
        let literal = value.value().to_owned();
        self.budget.spend(literal.len() as u64 / 16)?;
        Ok(match (value.language(), value.datatype()) {
            (Some(tag), _) => Literal::Language { literal, lang: tag.to_owned() },
            (None, xsd::STRING) => Literal::Simple { literal },
            (None, of) => Literal::Datatype { literal, datatype_iri: self.build.iri(of.as_str()) },
        })
    }
}

enum Bound {
    Min,
    Max,
    Exact,
}

fn lexical_form(term: TermRef<'_>) -> Mapped<&str> {
    match term {
        TermRef::Literal(literal) => Ok(literal.value().trim()),
        _ => Err(Unmapped::Malformed),
    }
}
