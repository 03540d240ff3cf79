//! Reading requests in English.
