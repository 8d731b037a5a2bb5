//! The open list of a best-first search.

use std::collections::BinaryHeap;

/// Pops the least total first, and of equals the highest id. The two are packed into one number, which
/// compares without a branch.
#[derive(Default)]
pub struct OpenList(BinaryHeap<u128>);

impl OpenList {
    pub fn clear(&mut self) {
        self.0.clear();
    }

    #[inline]
    pub fn push(&mut self, total: u64, id: u32) {
        self.0.push(u128::from(!total) << 64 | u128::from(id));
    }

    #[inline]
    pub fn pop(&mut self) -> Option<(u64, u32)> {
        self.0.pop().map(|packed| (!(packed >> 64) as u64, packed as u32))
    }
}
