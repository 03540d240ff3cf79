//! `symbolon._native`: the crates' functions with plain arguments. The Python beside it gives
//! them their names, types and documentation.

mod client;
mod document;
mod error;
mod function;
mod protocol;
mod runtime;
mod server;
mod validation;
mod words;

use std::ffi::OsString;

use pyo3::prelude::*;

/// Runs the `symbolon` command, and gives its exit code.
#[pyfunction]
fn run_command(py: Python<'_>, arguments: Vec<OsString>) -> u8 {
    py.detach(|| symbolon::run(arguments))
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", env!("CARGO_PKG_VERSION"))?;
    module.add_function(wrap_pyfunction!(run_command, module)?)?;
    module.add_function(wrap_pyfunction!(document::canonicalize, module)?)?;
    module.add_function(wrap_pyfunction!(words::parse, module)?)?;
    module.add_function(wrap_pyfunction!(server::start, module)?)?;
    module.add_class::<client::Client>()?;
    module.add_class::<function::Invocation>()?;
    module.add_class::<protocol::Protocol>()?;
    module.add_class::<runtime::Runtime>()?;
    module.add_class::<runtime::Task>()?;
    module.add_class::<server::Server>()?;
    module.add_class::<validation::Report>()?;
    module.add_class::<validation::Shapes>()
}
