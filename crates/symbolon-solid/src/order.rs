//! What a call asks of the pod. Every part of a request is used here or refused.

use symbolon_agent::{Call, CallError, CallErrorKind};
use symbolon_protocol::{Action, Intent, Mode, Parameter};
use symbolon_rdf::oxrdf::NamedNodeRef;

use crate::access::{Access, Modes};
use crate::actions::{Page, Search, Sought, Transfer};
use crate::content::Body;
use crate::vocab::{acl, acp, foaf, vcard};
use crate::{PodAction, Target, TargetError, revoke_action};

/// The parameter that stands in for an attachment, or that holds the words to search for.
pub const TEXT: &str = "text";

pub struct Order<'a> {
    pub target: Target,
    pub verb: Verb<'a>,
}

pub enum Verb<'a> {
    Read {
        query: Option<&'a str>,
    },
    List,
    /// A container has no body.
    Create(Option<Body<'a>>),
    Update(Body<'a>),
    Append(Body<'a>),
    Delete,
    Grant(Access<'a>),
    Revoke(Access<'a>),
    WhoHasAccess,
    SharedWith(NamedNodeRef<'a>),
    Query(Search<'a>),
    Subscribe,
    Transfer(Transfer<'a>),
    Find(Sought),
    Browse(Page<'a>),
}

impl<'a> Order<'a> {
    pub fn read(call: &'a Call, root: &Target) -> Result<Self, CallError> {
        let intent = call.request.intent();
        let intent = intent.ok_or_else(|| CallError::unsupported("a pod takes only intents"))?;
        refuse_unused(call, intent)?;
        let (target, query) = target_of(intent, root)?;
        let action = intent.action();
        let needed_body =
            || body_of(call, intent)?.ok_or_else(|| lacks(intent, "an attachment, or text=\"…\""));
        let no_container =
            || cannot(intent, format!("{target}: a container's URL ends in a slash"));
        let verb = match action {
            Action::Read
                if target.is_container() && !call.scope.allows(&Action::List, target.iri()) =>
            {
                return Err(denied(format!(
                    "reading {target} lists it, which policy does not allow"
                )));
            }
            Action::Read => Verb::Read { query },
            Action::List if !target.is_container() => return Err(no_container()),
            Action::List => Verb::List,
            Action::Create if target.is_container() => match body_of(call, intent)? {
                Some(_) => {
                    return Err(cannot(
                        intent,
                        "content for a container; give the document's whole URL, or append to have the pod name it",
                    ));
                }
                None => Verb::Create(None),
            },
            Action::Create => Verb::Create(Some(needed_body()?)),
            Action::Update if target.is_container() => {
                return Err(cannot(intent, format!("the container {target}; name a document")));
            }
            Action::Update => Verb::Update(needed_body()?),
            Action::Append => Verb::Append(needed_body()?),
            Action::Delete if target == *root => {
                return Err(denied(format!("{root} is the root of the pod, and is never deleted")));
            }
            Action::Delete => Verb::Delete,
            Action::Grant if intent.modes().is_empty() => {
                return Err(lacks(intent, "an access mode"));
            }
            Action::Grant => Verb::Grant(access_of(intent)?),
            Action::Query => Verb::Query(Search::new(intent.parameters())?),
            Action::Subscribe => Verb::Subscribe,
            _ if *action == revoke_action() => Verb::Revoke(access_of(intent)?),
            _ => match PodAction::of(action) {
                Some(action @ (PodAction::COPY | PodAction::MOVE | PodAction::RENAME)) => {
                    Verb::Transfer(Transfer::new(action, intent, &target, root)?)
                }
                Some(PodAction::FIND | PodAction::BROWSE) if !target.is_container() => {
                    return Err(no_container());
                }
                Some(PodAction::FIND) => Verb::Find(Sought::new(intent)?),
                Some(PodAction::BROWSE) => Verb::Browse(Page::new(intent)?),
                Some(PodAction::ACCESS) => Verb::WhoHasAccess,
                Some(PodAction::SHARED) => Verb::SharedWith(recipient_of(intent)?),
                Some(PodAction::SHARE_PUBLIC) => Verb::Grant(public_access_of(intent)?),
                Some(PodAction::UNSHARE_PUBLIC) => {
                    Verb::Revoke(Access { agent: None, modes: modes_of(intent) })
                }
                _ => return Err(CallError::unsupported(format!("a pod has no action {action}"))),
            },
        };
        Ok(Self { target, verb })
    }
}

fn refuse_unused(call: &Call, intent: &Intent) -> Result<(), CallError> {
    let action = intent.action();
    let takes_body = matches!(action, Action::Create | Action::Update | Action::Append);
    let changes_access = *action == Action::Grant || *action == revoke_action();
    let further = PodAction::of(action);
    let keys = match further {
        Some(PodAction::COPY) => Transfer::PARAMETERS_OF_COPY,
        Some(PodAction::MOVE | PodAction::RENAME) => Transfer::PARAMETERS_OF_MOVE,
        Some(PodAction::FIND) => Sought::PARAMETERS,
        Some(PodAction::BROWSE) => Page::PARAMETERS,
        _ if takes_body => &[TEXT],
        _ => &[],
    };
    let only_reads = action.only_reads() || further.is_some_and(|it| it.only_reads);
    let is_used = |key: &str| *action == Action::Query || keys.contains(&key);
    let parameter = intent.parameters().iter().find(|parameter| !is_used(&parameter.key));
    let is = |row: PodAction| *action == row.action();
    let recipient = intent.recipient().filter(|_| !changes_access && !is(PodAction::SHARED));
    let is_public = is(PodAction::SHARE_PUBLIC) || is(PodAction::UNSHARE_PUBLIC);
    let mode = intent.modes().first().filter(|_| !changes_access && !is_public);
    let unused = [
        parameter.map(|parameter| format!("the parameter {:?}", parameter.key)),
        recipient.map(|recipient| format!("the recipient {recipient}")),
        mode.map(|mode| format!("the access mode {mode}")),
        call.attachment.as_ref().filter(|_| !takes_body).map(|_| "an attachment".to_owned()),
        call.expected_version.as_ref().filter(|_| only_reads).map(|_| "a version".to_owned()),
        call.request.extras().next().map(|triple| format!("the property {}", triple.predicate)),
    ];
    unused.into_iter().flatten().next().map_or(Ok(()), |what| Err(cannot(intent, what)))
}

/// Only a read may have a query, which goes to the pod, or a fragment, which names a part of the
/// document that it gets.
fn target_of<'a>(
    intent: &'a Intent,
    root: &Target,
) -> Result<(Target, Option<&'a str>), CallError> {
    let given = intent.target().ok_or_else(|| lacks(intent, "a target"))?.as_str();
    let (mut url, mut query) = (given, None);
    if *intent.action() == Action::Read {
        url = url.split_once('#').map_or(url, |(document, _)| document);
        (url, query) = url.split_once('?').map_or((url, None), |(url, query)| (url, Some(query)));
    }
    let unusable = |why: TargetError| denied(format!("{given} cannot be used, because {why}"));
    let target = Target::parse(url).map_err(unusable)?;
    if !root.covers(&target) {
        return Err(denied(format!("{given} is not in this agent's pod, {root}")));
    }
    Ok((target, query))
}

fn body_of<'a>(call: &'a Call, intent: &'a Intent) -> Result<Option<Body<'a>>, CallError> {
    match (&call.attachment, intent.parameters()) {
        (None, []) => Ok(None),
        (Some(attachment), []) => Ok(Some(Body::Attached(attachment))),
        (None, [Parameter { value, .. }]) => Ok(Some(Body::Text(value))),
        _ => Err(cannot(intent, "two bodies: give one attachment or one text=\"…\"")),
    }
}

fn access_of(intent: &Intent) -> Result<Access<'_>, CallError> {
    Ok(Access { agent: Some(recipient_of(intent)?), modes: modes_of(intent) })
}

/// Everyone is given Read unless the request says otherwise, and never the means to destroy.
fn public_access_of(intent: &Intent) -> Result<Access<'static>, CallError> {
    let modes = if intent.modes().is_empty() {
        [Mode::Read].into_iter().collect()
    } else {
        modes_of(intent)
    };
    match [Mode::Write, Mode::Control].into_iter().find(|&mode| modes.has(mode)) {
        Some(mode) => Err(cannot(intent, format!("{mode} for everyone; it gives Read or Append"))),
        None => Ok(Access { agent: None, modes }),
    }
}

fn modes_of(intent: &Intent) -> Modes {
    intent.modes().iter().copied().collect()
}

fn recipient_of(intent: &Intent) -> Result<NamedNodeRef<'_>, CallError> {
    let agent = intent.recipient().ok_or_else(|| lacks(intent, "a recipient"))?;
    if !is_webid(agent) {
        let what = format!(
            "the recipient {agent}, which is not a WebID; everyone's access is changed by \
             share-public and unshare-public"
        );
        return Err(cannot(intent, what));
    }
    Ok(agent)
}

/// Under ACP, a class such as `acp:PublicAgent` is named just as a person is.
fn is_webid(iri: NamedNodeRef<'_>) -> bool {
    let starts = |prefix: &str| iri.as_str().starts_with(prefix);
    ["https://", "http://"].into_iter().any(starts)
        && ![acl::NAMESPACE, acp::NAMESPACE, foaf::NAMESPACE, vcard::NAMESPACE]
            .into_iter()
            .any(starts)
}

fn name(intent: &Intent) -> &str {
    match PodAction::of(intent.action()) {
        Some(further) => further.name,
        None if *intent.action() == revoke_action() => "revoke",
        None => intent.action().name(),
    }
}

fn cannot(intent: &Intent, what: impl std::fmt::Display) -> CallError {
    CallError::unsupported(format!("{} on a pod cannot honour {what}", name(intent)))
}

fn lacks(intent: &Intent, what: &str) -> CallError {
    CallError::new(CallErrorKind::Incomplete, format!("{} needs {what}", name(intent)))
}

fn denied(why: String) -> CallError {
    CallError::new(CallErrorKind::Denied, why)
}
