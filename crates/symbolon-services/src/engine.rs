//! What does the work behind an operation.

use serde_json::Value;
use serde_json::value::RawValue;
use symbolon_rdf::oxrdf::NamedNodeRef;
use symbolon_rdf::{Graph, Limit, LimitExceeded, Limits, write};

use crate::refusal::Refusal;

/// A reasoner, a validator or a rule, ready to answer.
pub(crate) trait Engine: Send + Sync {
    /// Answers the content of the request field.
    fn answer(&self, input: Input<'_>, capability: NamedNodeRef<'_>) -> Result<Answer, Refusal>;

    /// The file that the answers come from.
    fn artifact(&self) -> &str;

    /// What was found at start-up that bears on every answer.
    fn warnings(&self) -> &[String];

    /// Whether an answer is a mere look-up, which needs no thread of its own.
    fn is_look_up(&self) -> bool {
        false
    }
}

/// The request field.
#[derive(Clone, Copy)]
pub(crate) enum Input<'a> {
    /// The request has no such field.
    Absent,
    /// The body is JSON, but no object.
    NoObject,
    /// A member of the body. It is kept as text so that RDF is read within limits, and only once.
    Member(&'a RawValue),
    /// A query parameter.
    Parameter(&'a str),
    /// A large graph that an agent in this process has read already.
    Graph(&'a Graph),
}

/// The result field, and what else the envelope should say.
pub(crate) struct Answer {
    pub result: Box<RawValue>,
    pub members: Vec<(&'static str, Value)>,
    pub warnings: Vec<String>,
}

impl Answer {
    /// An answer whose result is this JSON text.
    pub fn new(json: String) -> Result<Self, Refusal> {
        let result = RawValue::from_string(json)
            .map_err(|error| Refusal::unprocessable("unwritable-result", error))?;
        Ok(Self { result, members: Vec::new(), warnings: Vec::new() })
    }

    /// An answer whose result is this graph, unless it is too large for a reply.
    pub fn of_graph(graph: &Graph, limits: &Limits) -> Result<Self, Refusal> {
        let overrun = LimitExceeded::new(Limit::DataBytes, limits.data_bytes as u64);
        let json = write::expanded_json_ld_within(graph, limits.data_bytes);
        Self::new(json.ok_or_else(|| Refusal::limit(format_args!("in the result, {overrun}")))?)
    }

    pub fn with(mut self, member: &'static str, value: impl Into<Value>) -> Self {
        self.members.push((member, value.into()));
        self
    }
}
