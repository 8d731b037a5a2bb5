//! Building a shared value on first use, when the build itself runs on several threads.

use std::sync::OnceLock;

/// As [`OnceLock::get_or_init`], but no lock is held during `build`. A rayon worker that waited there could take up
/// a task that wants the same value, and so wait for itself. Two threads may both build, and the first value is kept.
#[inline]
pub fn get_or_build<T>(cell: &OnceLock<T>, build: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = build();
        cell.get_or_init(|| value)
    })
}
