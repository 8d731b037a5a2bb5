//! How much a file may ask for. `docs/levels.md` states these.

use std::cell::Cell;

use super::error::ParseError;

/// The largest file, and the most that is unpacked from one.
pub const MAX_BYTES: u64 = 1 << 30;
/// The most that a reader may make by copying a part for each of its uses.
pub const MAX_COPIED_BYTES: u64 = MAX_BYTES / 16;
const MAX_TRIANGLES: u64 = 20_000_000;
/// The most corners of a face or an outline.
pub const MAX_CORNERS: usize = 10_000;
pub const MAX_ENTITIES: usize = 32_768;
pub const MAX_ZONES: usize = 256;
/// The deepest nesting of a scene's nodes or a map's groups.
pub const MAX_DEPTH: usize = 128;

/// The most bytes that `packed` bytes may unpack to. Only a small level packs better than 100 to 1.
pub fn max_unpacked_bytes(packed: u64) -> u64 {
    packed.saturating_mul(100).clamp(16 << 20, MAX_BYTES)
}

/// The work that a reader may still do. A budget stops a small file that uses its own parts over and over.
pub struct Budget {
    left: Cell<u64>,
    message: String,
}

impl Budget {
    /// `message` is the error to give when the budget runs out.
    pub fn new(amount: u64, message: impl ToString) -> Self {
        Self { left: Cell::new(amount), message: message.to_string() }
    }

    pub fn for_triangles() -> Self {
        let message = format!("the level has more than {MAX_TRIANGLES} triangles; export only what collides");
        Self::new(MAX_TRIANGLES, message)
    }

    pub fn spend(&self, amount: u64) -> Result<(), ParseError> {
        let left = self.left.get().checked_sub(amount).ok_or_else(|| ParseError::new(&self.message))?;
        self.left.set(left);
        Ok(())
    }
}
