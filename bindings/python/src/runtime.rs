//! Async work, and the queue by which its results reach Python.
//!
//! No thread of Tokio's ever takes the GIL. It would stall every other call while it waited, and
//! an interpreter that is exiting ends such a thread midway. A Python thread empties the queue.

use std::panic::AssertUnwindSafe;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex, PoisonError};

use futures::FutureExt;
use pyo3::IntoPyObjectExt;
use pyo3::prelude::*;
use tokio::runtime::{Builder, Handle};
use tokio::task::AbortHandle;

use crate::error::{Error, Result};

type Argument = Box<dyn FnOnce(Python<'_>) -> PyResult<Py<PyAny>> + Send>;
type Event = (Arc<Py<PyAny>>, Argument);

#[pyclass(frozen, module = "symbolon._native")]
pub struct Runtime {
    tokio: Handle,
    sender: Sender<Event>,
    receiver: Mutex<Receiver<Event>>,
}

/// A Python function of one argument, which any thread can have called.
#[derive(Clone)]
pub struct Callback {
    function: Arc<Py<PyAny>>,
    sender: Sender<Event>,
}

/// Work that is under way.
#[pyclass(frozen, module = "symbolon._native")]
pub struct Task(AbortHandle);

#[pymethods]
impl Runtime {
    #[new]
    fn new() -> Result<Self> {
        let built = Builder::new_multi_thread().enable_all().thread_name("symbolon").build();
        let tokio = built.map_err(|error| {
            Error::undecided(format!("cannot start the async runtime: {error}"))
        })?;
        let (sender, receiver) = mpsc::channel();
        // Dropping it would wait for its threads, which a forked child does not have.
        let tokio = Box::leak(Box::new(tokio)).handle().clone();
        Ok(Self { tokio, sender, receiver: Mutex::new(receiver) })
    }

    /// Waits for a function to call, and gives it with its argument. A failure is an exception.
    fn next(&self, py: Python<'_>) -> Result<(Py<PyAny>, Py<PyAny>)> {
        let receive = || self.receiver.lock().unwrap_or_else(PoisonError::into_inner).recv();
        let (function, argument) = py.detach(receive).map_err(Error::undecided)?;
        let argument = argument(py).unwrap_or_else(|error| error.into_value(py).into_any());
        Ok((function.clone_ref(py), argument))
    }
}

impl Runtime {
    pub fn callback(&self, function: Py<PyAny>) -> Callback {
        Callback { function: Arc::new(function), sender: self.sender.clone() }
    }

    /// Runs the work, and has `done` called with its result.
    pub fn spawn<T>(
        &self,
        done: Py<PyAny>,
        work: impl Future<Output = Result<T>> + Send + 'static,
    ) -> Task
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let (done, work) = (self.callback(done), AssertUnwindSafe(Box::pin(work)).catch_unwind());
        let task = async move { done.call(work.await.unwrap_or_else(|_| Err(Error::crash()))) };
        Task(self.tokio.spawn(task).abort_handle())
    }
}

impl Callback {
    pub fn call<T>(&self, argument: Result<T>)
    where
        T: for<'py> IntoPyObject<'py> + Send + 'static,
    {
        let argument: Argument = Box::new(move |py| argument?.into_py_any(py));
        // The queue is closed only once the interpreter has dropped its runtime.
        let _ = self.sender.send((self.function.clone(), argument));
    }
}

#[pymethods]
impl Task {
    fn cancel(&self) {
        self.0.abort();
    }
}
