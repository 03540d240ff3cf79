//! The crate as its users see it.
#![cfg(test)]

mod document;
mod gate;
mod handshake;
mod intent;
mod recorded;
mod reply;
mod support;
mod translate;
mod vectors;
mod words;
