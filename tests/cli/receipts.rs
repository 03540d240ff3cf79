//! `symbolon receipts`.
