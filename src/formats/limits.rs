//! How much a file may ask for. `docs/formats.md` states these.

use std::cell::Cell;

use super::flaw::Flaw;

/// Of a file, or of what is unpacked from one.
pub const MOST_BYTES: u64 = 1 << 30;
const MOST_TRIANGLES: u64 = 20_000_000;
pub const MOST_CORNERS: usize = 10_000;
pub const MOST_ENTITIES: usize = 32_768;
/// Of nodes in a scene, or of groups in a map.
pub const DEEPEST: usize = 128;

/// The most bytes that `packed` ones may unpack to. Only a small level packs better than 100 to 1.
pub fn most_unpacked(packed: u64) -> u64 {
    packed.saturating_mul(100).clamp(16 << 20, MOST_BYTES)
}

/// Work that is left. It stops a small file that uses its own parts over and over.
pub struct Budget {
    left: Cell<u64>,
    excess: String,
}

impl Budget {
    /// `excess` is the cause that is given when it has run out.
    pub fn new(amount: u64, excess: impl ToString) -> Self {
        Self { left: Cell::new(amount), excess: excess.to_string() }
    }

    pub fn of_triangles() -> Self {
        Self::new(
            MOST_TRIANGLES,
            format!("the level has more than {MOST_TRIANGLES} triangles; export only what collides"),
        )
    }

    pub fn spend(&self, amount: u64) -> Result<(), Flaw> {
        self.left
            .get()
            .checked_sub(amount)
            .map(|left| self.left.set(left))
            .ok_or_else(|| Flaw::whole(&self.excess))
    }
}
