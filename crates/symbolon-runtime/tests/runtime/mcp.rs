//! Tests of `mcp`.
