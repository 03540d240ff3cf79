//! The client of `symbolon-client`.

use std::rc::Rc;
use std::sync::Arc;
use std::time::Duration;

use js_sys::{Array, Function, Uint8Array};
use send_wrapper::SendWrapper;
use serde::Deserialize;
use serde_json::json;
use symbolon_agent::Attachment;
use symbolon_client::outbound::Origins;
use symbolon_client::{AgentKeys, Answer, Ask, BearerToken, Step};
use url::Url;
use wasm_bindgen::prelude::*;

use crate::failure::{Failure, Outcome, argument, without_nulls};
use crate::fetch::{Fetch, Fetcher};
use crate::protocol::Protocol;
use crate::rdf::syntax;
use crate::task::Task;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase", deny_unknown_fields)]
struct ConnectOptions {
    token: Option<String>,
    agent_key: Option<String>,
    #[serde(default)]
    allow_origins: Vec<Url>,
    skills: Option<Vec<String>>,
    timeout: u64,
    retries: u32,
    #[serde(default)]
    dangerously_send_token_over_http: bool,
}

#[derive(Deserialize, Default)]
#[serde(rename_all = "camelCase", deny_unknown_fields, default)]
struct CallOptions {
    message_id: Option<String>,
    expected_version: Option<String>,
    dry_run: bool,
    wait_for_approval: bool,
    allow_words: bool,
}

/// A request that is being put together.
#[wasm_bindgen]
pub struct Request(Ask);

#[wasm_bindgen]
impl Request {
    /// Arguments in JSON, for a skill.
    pub fn json(skill: String, arguments_json: String) -> Self {
        Self(Ask::json(arguments_json).skill(skill))
    }

    /// Words.
    pub fn words(text: String) -> Self {
        Self(Ask::words(text))
    }

    /// A message in RDF.
    pub fn rdf(bytes: &[u8], media_type: &str) -> Outcome<Self> {
        let text = symbolon_rdf::text::decode(bytes).map_err(Failure::unreadable)?;
        Ok(Self(Ask::rdf(text, syntax(media_type)?)))
    }

    /// Goes under this protocol and no other.
    pub fn under(self, protocol: &Protocol) -> Self {
        Self(self.0.under(protocol.0.clone()))
    }

    /// Sends content beside the request.
    pub fn attach(self, bytes: Vec<u8>, media_type: String) -> Self {
        Self(self.0.attach(Attachment::new(bytes, media_type)))
    }
}

/// A connection to one agent.
#[wasm_bindgen]
pub struct Client(Rc<symbolon_client::Client>);

#[wasm_bindgen]
impl Client {
    /// Reads the agent's card and verifies its protocols. `on_step` takes a kind and a detail.
    pub fn connect(
        agent: &str,
        options: &str,
        fetcher: Fetcher,
        on_step: Function,
    ) -> Outcome<Task> {
        let options: ConnectOptions = argument("the options", options)?;
        let agent = Url::parse(agent)
            .map_err(|cause| Failure::argument(format_args!("the agent's URL: {cause}")))?;
        let on_step = SendWrapper::new(on_step);
        let mut builder = symbolon_client::Client::builder(agent)
            .transport(Arc::new(Fetch::new(fetcher)))
            .origins(options.allow_origins.iter().fold(Origins::none(), Origins::allow))
            .timeout(Duration::from_millis(options.timeout))
            .retries(options.retries)
            .on_step(move |Step { kind, detail, .. }| {
                // A listener's failure must not change what becomes of the call.
                let _ =
                    on_step.call2(&JsValue::UNDEFINED, &kind.to_string().into(), &detail.into());
            });
        if let Some(token) = options.token {
            builder = builder.credentials(BearerToken::new(token.trim()));
        }
        if let Some(keys) = options.agent_key {
            builder = builder.agent_keys(AgentKeys::parse(&keys)?);
        }
        if let Some(skills) = options.skills {
            builder = builder.only_skills(skills);
        }
        if options.dangerously_send_token_over_http {
            builder = builder.dangerously_send_credentials_over_http();
        }
        Ok(Task::new(async { Ok(Self(Rc::new(builder.connect().await?))) }))
    }

    /// The skills on its card.
    pub fn skills(&self) -> String {
        json!(self.0.skills()).to_string()
    }

    /// The preferred protocol of a skill, as Turtle.
    #[wasm_bindgen(js_name = protocolOf)]
    pub fn protocol_of(&self, skill: &str) -> Outcome {
        Ok(self.0.protocol_of(skill)?.to_turtle())
    }

    /// Sends a request. The task gives the answer as JSON text, and the bytes of its attachment.
    pub fn ask(&self, request: Request, options: &str) -> Outcome<Task> {
        let options: CallOptions = argument("the options", options)?;
        // With no memory of what an agent once required, words would be an easy downgrade.
        let ask = request.0.require_pin(!options.allow_words);
        let ask = ask.dry_run(options.dry_run).wait_for_approval(options.wait_for_approval);
        let ask = options.message_id.into_iter().fold(ask, Ask::message_id);
        let ask = options.expected_version.into_iter().fold(ask, Ask::expected_version);
        let client = Rc::clone(&self.0);
        Ok(Task::new(async move {
            let prepared = client.prepare(ask).await?;
            if prepared.streams() {
                return Err(Failure::argument("this package cannot follow a subscription"));
            }
            let reading = prepared.reading().map(|reading| reading.sentence());
            let answer = client.send(prepared).await?;
            let bytes = answer.attachment().map(|it| Uint8Array::from(it.bytes().as_ref()));
            Ok(Array::of2(&describe(&answer, reading).into(), &bytes.into()))
        }))
    }
}

fn describe(answer: &Answer, reading: Option<String>) -> String {
    let values: Vec<_> = answer.values().iter().map(|iri| iri.as_str()).collect();
    let fields = json!({
        "jsonText": answer.json(),
        "receipt": answer.receipt(),
        "protocolHash": answer.protocol().map(|protocol| protocol.hash()),
        "values": values,
        "summary": answer.summary(),
        "warnings": answer.warnings(),
        "conforms": answer.verdict(),
        "version": answer.version(),
        "reading": reading,
        "mediaType": answer.attachment().map(Attachment::media_type),
    });
    without_nulls(fields).to_string()
}
