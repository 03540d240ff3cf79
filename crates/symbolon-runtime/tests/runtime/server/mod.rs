//! An agent, driven over the wire with JSON that is written out here.

mod bounds;
mod building;
mod callers;
mod extension;
mod files;
mod json;
mod limits;
mod negotiation;
mod offers;
mod once;
mod operation;
mod policy;
mod reload;
mod streams;
pub mod support;
mod tasks;
mod versions;
mod words;
mod wrapped;
