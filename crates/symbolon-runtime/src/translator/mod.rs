//! A translator for OpenAI-compatible endpoints.
