//! Documents that may be too large for memory.

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{Method, Request};
use symbolon_agent::{Attachment, CallError, CallErrorKind, Effect};

use super::{Answer, Only, Pod, conditional};
use crate::content::{check_size, in_memory_if_short};

impl Pod {
    /// As [`get`](Self::get), but a large document is only in the answer's
    /// [`content`](Answer::content), and not in its body.
    pub async fn download(&self, url: &str) -> Result<Answer, CallError> {
        let Some(spool) = &self.spool else { return self.get(url, "*/*").await };
        let request = self.build(Request::get(url).header(ACCEPT, "*/*"), Bytes::new())?;
        let sent = tokio::time::Instant::now();
        let unread = |error| CallError::from(error).with_effect(Effect::NotRun);
        let (head, chunks) = self.transport.open(request).await.map_err(unread)?.into_parts();
        let mut answer =
            Answer::new(Method::GET, url.to_owned(), head, Bytes::new()).asked_at(sent);
        self.check_file_size(answer.content_length().unwrap_or_default())?;
        let content = spool.receive(chunks, answer.media_type()).await.map_err(unread)?;
        match in_memory_if_short(content)? {
            file if file.is_in_file() => answer.file = Some(file),
            content => answer.body = content.bytes().clone(),
        }
        Ok(answer)
    }

    /// As [`write`](Self::write), for content that may be in a file.
    pub async fn upload(
        &self,
        method: Method,
        url: &str,
        only: Only<'_>,
        content: &Attachment,
    ) -> Result<Answer, CallError> {
        let media_type = content.media_type();
        if !content.is_in_file() {
            return self.write(method, url, only, (media_type, content.bytes().clone())).await;
        }
        let request = conditional(method.clone(), url, only).header(CONTENT_TYPE, media_type);
        let response = self.transport.upload(self.build(request, Bytes::new())?, content).await?;
        Ok(Answer::new(method, url.to_owned(), response.into_parts().0, Bytes::new()))
    }

    /// Refuses a document that [`download`](Self::download) would find too large.
    pub fn check_file_size(&self, bytes: u64) -> Result<(), CallError> {
        let bytes = bytes.try_into().unwrap_or(usize::MAX);
        match &self.spool {
            Some(spool) => {
                spool.check(bytes).map_err(|it| CallError::new(CallErrorKind::Limit, it))
            }
            None => check_size(bytes, &self.limits),
        }
    }
}

impl Answer {
    /// Its content, wherever that is held.
    pub fn content(&self) -> Attachment {
        self.file.clone().unwrap_or_else(|| Attachment::new(self.body.clone(), self.media_type()))
    }

    /// Whether its content is in a file, so that its body is empty.
    pub fn has_file(&self) -> bool {
        self.file.is_some()
    }

    pub fn without_content(mut self) -> Self {
        (self.body, self.file) = Default::default();
        self
    }
}
