//! Room for parsers that recurse.

use std::panic::resume_unwind;
use std::thread;

use crate::{Limit, LimitExceeded};

/// The stack that a parser may take for a level of nesting, which is far more unoptimised.
const PER_LEVEL: usize = if cfg!(debug_assertions) { 256 << 10 } else { 32 << 10 };
/// The most that is taken of the caller's stack. WebAssembly has no threads, so a module is linked
/// with a stack of twice this size, and reads as deep a document as any other build.
const BORROWED: usize = if cfg!(target_family = "wasm") { 8 << 20 } else { 512 << 10 };

/// Runs work that recurses `levels` deep: here if that is shallow, or else on a thread of its own.
pub(crate) fn with_room<T: Send>(
    levels: usize,
    work: impl FnOnce() -> T + Send,
) -> Result<T, LimitExceeded> {
    let needed = levels.saturating_mul(PER_LEVEL);
    if needed <= BORROWED {
        return Ok(work());
    }
    // Frames vary with the compiler, and a page that is not touched costs nothing.
    let builder = thread::Builder::new().stack_size(needed.saturating_mul(4));
    thread::scope(|scope| match builder.spawn_scoped(scope, work) {
        Ok(thread) => Ok(thread.join().unwrap_or_else(|panic| resume_unwind(panic))),
        Err(_) => Err(LimitExceeded::new(Limit::Nesting, (BORROWED / PER_LEVEL) as u64)),
    })
}
