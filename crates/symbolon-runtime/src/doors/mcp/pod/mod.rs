//! What the tools of a pod have beyond other tools: paths and names, an overview, and versions.

mod overview;
mod paths;
mod versions;

use symbolon_protocol::{Action, PinnedProtocol};
use symbolon_solid::{PodAction, revoke_action};

pub(super) use self::overview::Overview;
pub(super) use self::paths::{accept_paths, resolve};
pub(super) use self::versions::{Noted, Versions};
use super::tool::every_action;

/// Whether a protocol is for actions that a pod has.
pub(super) fn is_pods(protocol: &PinnedProtocol) -> bool {
    let is_known = |action: &Action| {
        action.is_built_in() || *action == revoke_action() || PodAction::of(action).is_some()
    };
    !protocol.is_from_json_schema() && every_action(protocol, is_known)
}

/// Whether an action is known to change nothing, whatever an agent's card says.
pub(super) fn only_reads(action: &Action) -> bool {
    action.only_reads() || PodAction::of(action).is_some_and(|it| it.only_reads)
}
