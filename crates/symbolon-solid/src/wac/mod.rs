//! Web Access Control: the rules that govern a resource, and changes to them.

mod acl;
mod modes;
mod rule;
mod rules;

use symbolon_rdf::oxrdf::NamedNodeRef;

pub use acl::{Acl, Inheritance};
pub use modes::Modes;
pub use rules::Rules;

/// What is given to somebody, or taken from them.
#[derive(Clone, Copy)]
pub struct Access<'a> {
    pub agent: NamedNodeRef<'a>,
    pub modes: Modes,
}

/// What a rule is about.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Reach {
    /// The resource itself.
    Itself,
    /// Whatever inherits from a container.
    Members,
}

impl Reach {
    /// All that a resource's rules can be about.
    pub fn of(target: &crate::Target) -> &'static [Self] {
        if target.is_container() { &[Self::Itself, Self::Members] } else { &[Self::Itself] }
    }

    fn predicate(self) -> NamedNodeRef<'static> {
        match self {
            Self::Itself => crate::vocab::acl::ACCESS_TO,
            Self::Members => crate::vocab::acl::DEFAULT,
        }
    }
}
