//! The order of the steps.

use super::run::{Message, Run};
use crate::ledger::Claim;

impl Run {
    /// Takes a message through every step. Whichever one stops it, the last still records that.
    ///
    /// A request that has waited for approval takes the message's place, and may come claimed.
    pub(super) async fn execute(mut self, message: Message, claimed: Option<Claim>) {
        let engine = self.engine.clone();
        let claim = match claimed {
            Some(claim) => Ok(claim),
            None => {
                let claimed = self.claim(&message).await;
                self.check_storage(claimed)
            }
        };
        let mut claim = match claim {
            Ok(claim) => claim,
            Err(stop) => return self.record(None, Err(stop)).await,
        };
        let ending = async {
            let (body, mut request) = if self.approval.is_some() {
                Box::pin(self.restore()).await?
            } else {
                let mut request = self.read(&mut claim, message).await?;
                (self.negotiate(&mut request).await?, request)
            };
            let to_keep = engine.policy.has_approvers().then(|| body.clone());
            let routed = engine.gate(&self.caller, body, &mut self.trace).await;
            self.check_decision()?;
            let routed = routed?;
            engine.reserve_for_attachment(&routed, &mut request).await?;
            let mut authorized =
                engine.authorize(&self.caller, routed, request, &mut self.trace)?;
            self.approve(&mut authorized, to_keep).await?;
            let replies = self.call(&mut claim, &authorized).await?;
            self.gate_replies(&mut claim, &authorized, replies).await
        };
        let ending = ending.await;
        self.record(Some(claim), ending).await;
    }
}
