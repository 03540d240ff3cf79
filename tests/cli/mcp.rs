//! `symbolon mcp`.
