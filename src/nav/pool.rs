//! Scratch space for searches, so that a query needs only `&self`.

use std::sync::{Mutex, MutexGuard, PoisonError};

/// Spare values. Each search that runs at the same time gets its own, and later searches reuse them.
pub struct Pool<T>(Mutex<Vec<T>>);

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<T> Pool<T> {
    /// Lends a spare value to `action`, or else one that `make` gives. No lock is held meanwhile.
    pub fn with<R>(&self, make: impl FnOnce() -> T, action: impl FnOnce(&mut T) -> R) -> R {
        let spare = self.spares().pop();
        let mut value = spare.unwrap_or_else(make);
        let result = action(&mut value);
        self.spares().push(value);
        result
    }

    fn spares(&self) -> MutexGuard<'_, Vec<T>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}
