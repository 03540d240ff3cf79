//! One connection to a `StreamingHTTPChannel2023`.

use std::collections::VecDeque;

use futures::StreamExt;
use symbolon_agent::{ByteStream, CallError, CallErrorKind};
use symbolon_rdf::oxrdf::{NamedNode, NamedNodeRef, NamedOrBlankNodeRef, TermRef};
use symbolon_rdf::vocab::rdf;
use symbolon_rdf::{Document, Graph, Limits, Reader, Syntax};

use crate::pod::{Answer, Pod};
use crate::vocab::{self, activity};

/// A notification is a few hundred bytes, so this much that does not parse never will.
const MOST_UNREAD_BYTES: usize = 64 << 10;

/// The types of activity, and what each says of its object.
const ACTIVITIES: [(NamedNodeRef<'_>, Change); 5] = [
    (activity::ADD, Change::Added),
    (activity::CREATE, Change::Created),
    (activity::DELETE, Change::Deleted),
    (activity::REMOVE, Change::Removed),
    (activity::UPDATE, Change::Updated),
];

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Change {
    Added,
    Created,
    Deleted,
    Removed,
    Updated,
}

pub struct Notification {
    pub change: Change,
    pub object: NamedNode,
    /// The topic's ETag after the change.
    pub state: Option<String>,
}

pub struct Channel {
    stream: ByteStream,
    unread: Vec<u8>,
    ready: VecDeque<Notification>,
}

impl Channel {
    /// Opens the channel that a topic's headers name.
    pub async fn open(pod: &Pod, topic: &Answer) -> Result<Self, CallError> {
        let url = topic.links(vocab::UPDATES_VIA_STREAMING_HTTP).next().ok_or_else(|| {
            CallError::unsupported(
                "this pod offers no StreamingHTTPChannel2023, which subscribe needs",
            )
        })?;
        let (answer, stream) = pod.open(url.as_str()).await?;
        answer.ok()?;
        Ok(Self { stream, unread: Vec::new(), ready: VecDeque::new() })
    }

    /// `None` once the connection has ended or broken.
    pub async fn next(&mut self) -> Result<Option<Notification>, CallError> {
        while self.ready.is_empty() {
            let Some(Ok(chunk)) = self.stream.next().await else { break };
            self.unread.extend_from_slice(&chunk);
            self.read_whole_statements();
            if self.unread.len() > MOST_UNREAD_BYTES {
                let why = "the pod's notifications cannot be read as Turtle";
                // The pod's fault, but not one that connecting again would mend.
                return Err(CallError::new(CallErrorKind::Continuity, why));
            }
        }
        Ok(self.ready.pop_front())
    }

    /// Nothing marks a notification's end, and the network may cut the stream anywhere.
    fn read_whole_statements(&mut self) {
        let last_line_end =
            self.unread.windows(2).rposition(|pair| pair == b".\n").map(|at| at + 2);
        let reader = Reader::data(&Limits::peer());
        for end in [Some(self.unread.len()), last_line_end].into_iter().flatten() {
            let document = self.unread.get(..end).map(|text| reader.read(text, Syntax::Turtle));
            if let Some(Ok(Document { graph, prefixes, .. })) = document
                && let Some(found) = notifications(&graph)
            {
                self.ready.extend(found);
                // The stream is one document, so what follows may use these prefixes.
                let declare = |(name, namespace)| format!("PREFIX {name}: <{namespace}>\n");
                self.unread.splice(..end, String::from_iter(prefixes.iter().map(declare)).bytes());
                return;
            }
        }
    }
}

/// `None` if there is none yet, or one still lacks its object.
fn notifications(graph: &Graph) -> Option<Vec<Notification>> {
    let typed = graph.triples_of(rdf::TYPE).filter_map(|triple| {
        let (_, change) = ACTIVITIES.iter().find(|(class, _)| triple.object == (*class).into())?;
        Some(notification(graph, triple.subject, *change))
    });
    typed.collect::<Option<Vec<_>>>().filter(|found| !found.is_empty())
}

fn notification(
    graph: &Graph,
    node: NamedOrBlankNodeRef<'_>,
    change: Change,
) -> Option<Notification> {
    let TermRef::NamedNode(object) = graph.objects_of(node, activity::OBJECT).next()? else {
        return None;
    };
    let state = graph.objects_of(node, vocab::STATE).find_map(|state| match state {
        TermRef::Literal(state) => Some(state.value().to_owned()),
        _ => None,
    });
    Some(Notification { change, object: object.into_owned(), state })
}
