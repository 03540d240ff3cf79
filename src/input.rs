//! Reading the files that commands are given.
