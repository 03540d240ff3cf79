//! Futures that JavaScript polls.
//!
//! `wasm-bindgen-futures` would poll them from a callback of its own, where a trap ends the
//! process, and it cannot cancel one.

use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker};

use futures::future::{FutureExt, LocalBoxFuture};
use js_sys::Function;
use send_wrapper::SendWrapper;
use wasm_bindgen::prelude::*;

use crate::failure::Outcome;

/// Work that has yet to end. Freeing it cancels the work.
#[wasm_bindgen]
pub struct Task(LocalBoxFuture<'static, Outcome<JsValue>>);

impl Task {
    pub fn new<T: Into<JsValue>>(work: impl Future<Output = Outcome<T>> + 'static) -> Self {
        Self(work.map(|outcome| outcome.map(Into::into)).fuse().boxed_local())
    }
}

#[wasm_bindgen]
impl Task {
    /// The result; or else `undefined`, and `wake` is called when it is time to ask again.
    pub fn poll(&mut self, wake: Function) -> Outcome<JsValue> {
        let waker = Waker::from(Arc::new(Callback(SendWrapper::new(wake))));
        match self.0.poll_unpin(&mut Context::from_waker(&waker)) {
            Poll::Ready(outcome) => outcome,
            Poll::Pending => Ok(JsValue::UNDEFINED),
        }
    }
}

struct Callback(SendWrapper<Function>);

impl Wake for Callback {
    fn wake(self: Arc<Self>) {
        // It resolves a promise, which cannot throw.
        let _ = self.0.call0(&JsValue::UNDEFINED);
    }
}
