//! What a field leads to.

use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use crate::geometry::{Vec2, Vec3};
use crate::nav::grid::{Grid, PathEnd, PathError, PathGoal};

/// One or more goals, of which the cheapest to reach counts. Bots with the same goals share a field.
#[derive(Clone, Debug)]
pub struct Goals {
    all: Arc<[PathGoal]>,
    /// A hash of the goals, by which their field is cached.
    pub key: u64,
    /// The corners of the rectangle in which paths may end.
    pub bounds: [Vec2; 2],
}

impl PartialEq for Goals {
    fn eq(&self, other: &Self) -> bool {
        self.key == other.key
    }
}

impl Goals {
    pub fn new(first: PathGoal, others: Vec<PathGoal>) -> Self {
        let all: Arc<[_]> = [first].into_iter().chain(others).collect();
        let mut hasher = DefaultHasher::new();
        all.hash(&mut hasher);
        let union = |a: [Vec2; 2], b: [Vec2; 2]| [a[0].min(b[0]), a[1].max(b[1])];
        let bounds = all.iter().map(PathGoal::bounds).fold(all[0].bounds(), union);
        Self { all, key: hasher.finish(), bounds }
    }

    pub fn all(&self) -> &[PathGoal] {
        &self.all
    }

    /// The position of the first goal.
    pub fn pos(&self) -> Vec3 {
        self.all[0].pos()
    }

    /// Where the paths end. A goal that has been built over is left out, unless all of them have been.
    pub(super) fn ends(&self, grid: &Grid) -> Result<Vec<PathEnd>, PathError> {
        let ends: Vec<_> = self.all.iter().filter_map(|goal| grid.goal_ends(goal).ok()).flatten().collect();
        if ends.is_empty() { grid.goal_ends(&self.all[0]) } else { Ok(ends) }
    }
}
