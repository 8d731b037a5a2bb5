//! Judging a graph. [`check`] looks for faults in it, measures its coverage, and sends bots on trips over it.

mod faults;
mod problem;
mod trips;

use rayon::prelude::*;

pub use faults::{check_without_level, remove_broken, remove_islands};
pub use problem::{Problem, ProblemKind, Tally};

use super::survey::Survey;
use crate::geometry::Vec3;
use crate::nav::navcells::TooLargeError;
use crate::waypoints::Router;
use faults::Faults;

/// Uncovered samples within this many body widths are one problem, if there are enough of them.
const PATCH_SIZE: f64 = 8.0;
const MIN_PATCH_SAMPLES: usize = 4;
const MAX_PATCHES: usize = 50;

pub struct CheckResult {
    /// Errors first.
    pub problems: Vec<Problem>,
    /// The share of the floor that has a waypoint in sight and a straight walk away.
    pub coverage: f64,
    pub uncovered: Vec<Vec3>,
    pub places: Tally,
    pub trips: Tally,
    /// Routes' lengths over those of the paths between the same ends, least first.
    pub stretches: Vec<f64>,
}

pub enum CheckError {
    TooLarge(TooLargeError),
    NoFloor,
}

/// `starts` stand in for the spawns. With neither, the floor is that which the waypoints are on.
pub fn check(router: Router, starts: &[Vec3], seed: u64) -> Result<CheckResult, CheckError> {
    let physics = router.physics();
    let mut random = fastrand::Rng::with_seed(seed);
    let Faults { mut problems, places, main_pos } = faults::find(router, starts);
    let has_start = !starts.is_empty() || physics.level.spawns().next().is_some();
    let starts = if has_start { starts.to_vec() } else { main_pos.into_iter().collect() };
    let survey = Survey::new(router.nav.grid().map_err(CheckError::TooLarge)?, &starts, random.u64(..));
    let floor = survey.ok_or(CheckError::NoFloor)?.floor;

    let is_uncovered = |pos: &Vec3| router.nearest_walkable(*pos, None).is_none();
    let uncovered: Vec<_> = floor.par_iter().map(|sample| sample.pos).filter(is_uncovered).collect();
    for (pos, count) in patches(&uncovered, PATCH_SIZE * physics.class.size()) {
        let share = 100.0 * count as f64 / floor.len() as f64;
        let message = format!(
            "{share:.1}% of the floor, round {}, has no waypoint in sight and a straight walk away",
            physics.level.frame.format_position(pos)
        );
        problems.push(Problem { kind: ProblemKind::Uncovered, message, pos });
    }
    let central = floor.iter().filter(|sample| sample.is_central && sample.is_wanted);
    let trip_ends: Vec<_> = central.map(|sample| sample.pos).collect();
    let (trips, stretches) = trips::run(router, &trip_ends, &mut random, &mut problems);
    problems.sort_by_key(|problem| problem.kind);
    let coverage = 1.0 - uncovered.len() as f64 / floor.len().max(1) as f64;
    Ok(CheckResult { problems, coverage, uncovered, places, trips, stretches })
}

/// Groups positions by cubes of `side`. Gives each group's first position and its size, largest first.
fn patches(positions: &[Vec3], side: f64) -> Vec<(Vec3, usize)> {
    let mut groups = std::collections::BTreeMap::new();
    for &pos in positions {
        groups.entry((pos / side).floor().as_i64vec3().to_array()).or_insert((pos, 0)).1 += 1;
    }
    let mut patches: Vec<_> = groups.into_values().filter(|&(_, count)| count >= MIN_PATCH_SAMPLES).collect();
    patches.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    patches.truncate(MAX_PATCHES);
    patches
}
