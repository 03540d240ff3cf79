//! The Knowledge Agent, against a scripted service.
#![cfg(test)]

mod adapters;
mod calls;
mod check;
mod continuity;
mod deployment;
mod discovery;
mod json;
mod lineage;
mod support;
