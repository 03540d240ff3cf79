//! The public API of release 0.1.0, used as a program written against it could use it.
//!
//! The test is that this compiles. An error here means that such a program would break, so change
//! the library and leave these files as they are: add a type or a method beside the released one.
//!
//! Each module mirrors a public module, and each function in it pins one type: its traits, its
//! fields or variants, and its methods. A plain signature is pinned by a function pointer. One
//! that is generic, `const` or `async` is pinned by a function that forwards its arguments.

// Nothing here is called, and a deprecated item still keeps the promise.
#![allow(dead_code, deprecated, clippy::type_complexity)]

#[macro_use]
mod pin;

mod across;
mod agent;
mod protocol;
mod rdf;
mod runtime;
mod services;
mod shacl;
mod solid;
mod vocabulary;
