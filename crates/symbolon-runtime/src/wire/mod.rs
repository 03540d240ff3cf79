//! The extension's forms on the A2A wire.
