//! Asking an agent over A2A.
