//! Agents on a real Solid pod, which `.ci/peers/pod.sh` starts.

mod access;
pub mod agent;
mod callers;
mod names;
mod offers;
pub mod people;
mod publish;
mod resources;
mod subscribe;
