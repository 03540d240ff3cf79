//! Agents on real Solid servers, which `.ci/peers/pod.sh` starts.

mod access;
pub mod agent;
mod approvals;
mod assistant;
mod audit;
mod callers;
mod large;
mod login;
mod names;
mod offers;
pub mod people;
mod publish;
mod resources;
mod search;
pub mod servers;
mod subscribe;
mod transfer;
mod versions;
mod words;
