//! An agent as a folder of files.
