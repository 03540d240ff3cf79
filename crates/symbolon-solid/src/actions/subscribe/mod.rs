//! Subscribe: a pod's notifications as a stream of replies.

mod channel;
mod discovery;
mod notification;

use std::sync::Arc;
use std::time::Duration;

use futures::stream::{self, StreamExt};
use http::header::ETAG;
use symbolon_agent::{CallError, CallErrorKind, Replies, Reply, Scope};
use symbolon_protocol::Action;
use tokio::time::{Instant, sleep, timeout};

use self::channel::Channel;
use self::notification::{Change, Notification};
use super::Job;
use crate::Target;
use crate::pod::{Answer, Pod};

const SHORTEST_PAUSE: Duration = Duration::from_millis(250);
const LONGEST_PAUSE: Duration = Duration::from_secs(30);
/// A connection can die without a sign, so a silent one is replaced.
const LONGEST_SILENCE: Duration = Duration::from_secs(300);

pub async fn subscribe(job: Job<'_>) -> Result<Replies, CallError> {
    let head = job.pod.head(job.target).await?.ok()?;
    if job.dry_run {
        discovery::offers(job.pod, job.target, &head).await?;
        return Ok(job.reply(("Watching", "watch"), job.target).into());
    }
    let channel = Channel::open(job.pod, job.target, &head).await?;
    let watch = Watch {
        pod: job.pod.clone(),
        topic: job.target.clone(),
        scope: Arc::clone(job.scope),
        channel: Some(channel),
        state: None,
        etag: etag(&head),
        pause: SHORTEST_PAUSE,
        paused_at: Instant::now(),
    };
    let events = stream::try_unfold(Some(watch), |watch| async {
        let Some(mut watch) = watch else { return Ok(None) };
        let (change, object) = watch.next().await?;
        let goes_on = change != Change::Deleted || object != watch.topic;
        let reply = Reply::new(format!("{change:?} {object}")).with_values([object.into()]);
        // An event tells what is in the pod, as a listing does.
        Ok(Some((reply.private(), goes_on.then_some(watch))))
    });
    Ok(Replies::Stream(events.boxed()))
}

struct Watch {
    pod: Pod,
    topic: Target,
    scope: Arc<dyn Scope>,
    channel: Option<Channel>,
    /// The state that the last notification gave, which need not be an ETag.
    state: Option<String>,
    /// The topic's ETag at the start, or when the caller last had an event.
    etag: Option<String>,
    pause: Duration,
    paused_at: Instant,
}

impl Watch {
    async fn next(&mut self) -> Result<(Change, Target), CallError> {
        loop {
            let Some(channel) = &mut self.channel else {
                if !self.reconnect().await? {
                    return Ok((Change::Deleted, self.topic.clone()));
                }
                continue;
            };
            match timeout(LONGEST_SILENCE, channel.next()).await.unwrap_or(Ok(None))? {
                Some(notification) => {
                    if let Some(event) = self.news_in(notification) {
                        self.etag = etag(&self.check_access().await?);
                        return Ok(event);
                    }
                }
                None => self.channel = None,
            }
        }
    }

    /// What the caller should hear of a notification.
    fn news_in(&mut self, notification: Notification) -> Option<(Change, Target)> {
        let Notification { change, object, state, is_initial } = notification;
        let is_known = state.is_some() && (state == self.state || state == self.etag);
        self.state = state;
        // The state at which a channel opens is news only if the topic changed in the meantime.
        if is_initial && is_known {
            return None;
        }
        let object = Target::parse(object.as_str()).ok()?;
        let is_visible = object == self.topic
            || self.topic.covers(&object) && self.scope.allows(&Action::Subscribe, object.iri());
        is_visible.then_some((change, object))
    }

    /// A pod checks access when a channel opens, and goes on sending after it is taken away.
    async fn check_access(&mut self) -> Result<Answer, CallError> {
        loop {
            if !self.scope.allows(&Action::Subscribe, self.topic.iri()) {
                let why = format!("policy no longer lets the caller watch {}", self.topic);
                return Err(CallError::new(CallErrorKind::Denied, why));
            }
            let head = self.pod.head(&self.topic).await;
            match head.and_then(|head| if head.is_missing() { Ok(head) } else { head.ok() }) {
                Err(error) if is_transient(&error) => self.wait().await,
                outcome => return outcome,
            }
        }
    }

    /// Says whether the topic still exists.
    async fn reconnect(&mut self) -> Result<bool, CallError> {
        self.wait().await;
        let head = self.check_access().await?;
        if head.is_missing() {
            return Ok(false);
        }
        match Channel::open(&self.pod, &self.topic, &head).await {
            Ok(channel) => self.channel = Some(channel),
            Err(error) if is_transient(&error) => tracing::warn!(%error, "cannot reconnect yet"),
            Err(error) => return Err(error),
        }
        Ok(true)
    }

    /// Pauses grow while trouble lasts.
    async fn wait(&mut self) {
        if self.paused_at.elapsed() > 2 * LONGEST_PAUSE {
            self.pause = SHORTEST_PAUSE;
        }
        sleep(self.pause).await;
        (self.pause, self.paused_at) = (LONGEST_PAUSE.min(2 * self.pause), Instant::now());
    }
}

fn etag(head: &Answer) -> Option<String> {
    head.header(ETAG).map(str::to_owned)
}

fn is_transient(error: &CallError) -> bool {
    matches!(error.kind(), CallErrorKind::Upstream | CallErrorKind::Limit)
}
