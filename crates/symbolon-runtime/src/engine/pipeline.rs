//! The order of the steps.

use super::run::{Message, Run};

impl Run {
    /// Takes a message through every step. Whichever one stops it, the last still records that.
    pub(super) async fn execute(mut self, message: Message) {
        let engine = self.engine.clone();
        let mut claim = match self.claim(&message).await {
            Ok(claim) => claim,
            Err(stop) => return self.record(None, Err(stop)).await,
        };
        let ending = async {
            let mut request = self.read(&mut claim, message).await?;
            let body = self.negotiate(&mut request).await?;
            let (caller, trace) = (&self.caller, &mut self.trace);
            let routed = engine.gate(caller, body, trace).await?;
            let authorized = engine.authorize(caller, routed, request, trace)?;
            let replies = self.call(&mut claim, &authorized).await?;
            self.gate_replies(&mut claim, &authorized, replies).await
        };
        let ending = ending.await;
        self.record(Some(claim), ending).await;
    }
}
