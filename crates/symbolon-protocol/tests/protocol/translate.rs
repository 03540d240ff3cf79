//! The translator seam.
