//! Agents on a real Solid pod, which `.ci/peers/pod.sh` starts.

pub mod people;
