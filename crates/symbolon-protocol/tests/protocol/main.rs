//! The crate as its users see it.
#![cfg(test)]

mod diff;
mod document;
mod example;
mod forms;
mod gate;
mod handshake;
mod intent;
mod json;
mod json_diff;
mod lint;
mod mutation;
mod published;
mod recorded;
mod reply;
mod roots;
mod schema;
mod support;
mod translate;
mod vectors;
mod words;
