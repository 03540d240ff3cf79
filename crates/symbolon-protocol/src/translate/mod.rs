//! The seam for a translator of requests that the grammar cannot read.
