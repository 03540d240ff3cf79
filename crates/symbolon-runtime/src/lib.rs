//! Symbolon's one path: routing, policy, ledger, receipts, and the A2A and MCP doors onto it.
