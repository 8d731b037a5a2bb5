//! What a field leads to.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::geometry::Vec3;
use crate::nav::grid::{Aim, Footing, NoPath, Pathfinder};

/// One or more goals, of which the cheapest to reach counts. Bots with the same goals share a field.
#[derive(Clone, Debug)]
pub struct Goals {
    aims: Arc<[Aim]>,
    /// A hash of the goals, by which their field is cached.
    pub key: u64,
}

impl PartialEq for Goals {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Goals {
    pub fn new(first: Aim, others: Vec<Aim>) -> Self {
        let aims: Arc<[_]> = [first].into_iter().chain(others).collect();
        let mut hasher = DefaultHasher::new();
        aims.hash(&mut hasher);
        Self { aims, key: hasher.finish() }
    }

    pub fn aims(&self) -> &[Aim] {
        &self.aims
    }

    /// The position of the first goal.
    pub fn pos(&self) -> Vec3 {
        self.aims[0].pos()
    }

    /// Where the paths end. A goal that has been built over is left out, unless all of them have been.
    pub(super) fn ends(&self, grid: &Pathfinder) -> Result<Vec<Footing>, NoPath> {
        let ends: Vec<_> = self.aims.iter().filter_map(|aim| grid.ends_of(aim).ok()).flatten().collect();
        if ends.is_empty() { grid.ends_of(&self.aims[0]) } else { Ok(ends) }
    }
}
