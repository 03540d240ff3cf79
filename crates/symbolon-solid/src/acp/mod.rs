//! Access Control Policies: a resource is governed by the access controls of its own access
//! control resource (ACR), and by the member access controls of every container above it.

mod edit;
mod read;

use symbolon_agent::CallError;
use symbolon_rdf::Graph;
use symbolon_rdf::oxrdf::NamedNodeRef;

use self::edit::Editor;
use crate::access::{Access, Effective, Modes, Reach, RuleSet, System};
use crate::vocab::acp;

pub struct Acp;

impl System for Acp {
    fn inherits_from_all(&self) -> bool {
        true
    }

    fn read(&self, rules: &RuleSet, effective: &mut Effective) -> Result<(), CallError> {
        effective.gaps.extend(rules.unread.iter().map(|(container, _)| {
            format!("The agent may not read the rules of {container}, or any above it.")
        }));
        rules.own.iter().chain(&rules.above).try_for_each(|it| read::policies(it, effective))
    }

    fn grant(&self, rules: &RuleSet, url: &str, access: Access<'_>) -> Result<Graph, CallError> {
        let mut editor = Editor::new(rules, url);
        editor.grant(&rules.target, access);
        Ok(editor.finish())
    }

    /// An ACR with nothing left in it is kept, since not every server lets one be deleted.
    fn revoke(&self, rules: &RuleSet, url: &str, access: Access<'_>) -> (Modes, Option<Graph>) {
        let mut editor = Editor::new(rules, url);
        (editor.revoke(access), Some(editor.finish()))
    }
}

/// The property of an ACR for the access controls with this reach.
fn controls(reach: Reach) -> NamedNodeRef<'static> {
    match reach {
        Reach::Itself => acp::ACCESS_CONTROL,
        Reach::Members => acp::MEMBER_ACCESS_CONTROL,
    }
}
