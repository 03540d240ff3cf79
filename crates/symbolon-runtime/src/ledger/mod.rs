//! What has run, and what it answered.
