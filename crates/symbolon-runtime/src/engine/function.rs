//! The binding that is a Rust function.

use std::sync::Arc;

use async_trait::async_trait;
use futures::future::{BoxFuture, FutureExt, TryFutureExt};
use symbolon_agent::{Binding, Call, CallError, Provenance, Replies, Reply};

type Answer = BoxFuture<'static, Result<Replies, CallError>>;

pub(super) struct Function {
    function: Box<dyn Fn(Call) -> Answer + Send + Sync>,
    takes_attachment: bool,
}

impl Function {
    pub fn new<F, Fut, R>(function: F, takes_attachment: bool) -> Self
    where
        F: Fn(Call) -> Fut + Send + Sync + 'static,
        Fut: Future<Output = Result<R, CallError>> + Send + 'static,
        R: Into<Replies> + 'static,
    {
        let function = Box::new(move |call| function(call).map_ok(Into::into).boxed());
        Self { function, takes_attachment }
    }
}

#[async_trait]
impl Binding for Function {
    fn check(&self, call: &Call) -> Result<(), CallError> {
        if call.attachment.is_some() && !self.takes_attachment {
            return Err(CallError::unsupported("This capability takes no attachment."));
        }
        Ok(())
    }

    async fn call(&self, call: &Call) -> Result<Replies, CallError> {
        // A function that forgot to look at the flag would make the change.
        if call.dry_run {
            return Ok(Reply::new("The request is admitted and allowed; nothing was run.").into());
        }
        (self.function)(call.clone()).await
    }

    fn provenance(&self) -> Arc<Provenance> {
        Arc::default()
    }
}
