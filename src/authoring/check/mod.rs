//! Whether a graph is any good, and where it is not.

mod faults;
mod trips;

use rayon::prelude::*;

pub use faults::{check_without_level, remove_broken, remove_islands};

use super::survey::{Survey, explain_no_floor};
use crate::geometry::Vec3;
use crate::nav::navcells::TooLargeError;
use crate::waypoints::Router;

/// Uncovered samples within this many body widths are one problem, if there are enough of them.
const PATCH: f64 = 8.0;
const SMALLEST_PATCH: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ProblemKind {
    OtherLevel,
    Empty,
    OffFloor,
    BrokenLink,
    Island,
    SpawnCutOff,
    FileFlaw,
    Trap,
    OutOfReach,
    Fixture,
    Uncovered,
    Stretch,
    Trip,
}

impl ProblemKind {
    pub fn name(self) -> &'static str {
        match self {
            Self::OtherLevel => "other_level",
            Self::Empty => "empty",
            Self::OffFloor => "off_floor",
            Self::BrokenLink => "broken_link",
            Self::Island => "island",
            Self::SpawnCutOff => "spawn_cut_off",
            Self::FileFlaw => "file_flaw",
            Self::Trap => "trap",
            Self::OutOfReach => "out_of_reach",
            Self::Fixture => "fixture",
            Self::Uncovered => "uncovered",
            Self::Stretch => "stretch",
            Self::Trip => "trip",
        }
    }

    pub fn is_error(self) -> bool {
        self <= Self::SpawnCutOff
    }

    pub fn severity(self) -> &'static str {
        if self.is_error() { "error" } else { "warning" }
    }
}

#[derive(Clone, Debug)]
pub struct Problem {
    pub kind: ProblemKind,
    pub message: String,
    pub pos: Vec3,
}

#[derive(Clone, Copy, Default)]
pub struct Tally {
    pub total: usize,
    pub good: usize,
}

pub struct CheckResult {
    /// Errors first.
    pub problems: Vec<Problem>,
    pub coverage: f64,
    pub uncovered: Vec<Vec3>,
    pub places: Tally,
    pub trips: Tally,
    /// Routes' lengths over those of the paths between the same ends, least first.
    pub stretches: Vec<f64>,
}

/// `starts` stand in for the spawns. With neither, the floor is that which the waypoints are on.
pub fn check(router: Router, starts: &[Vec3], seed: u64) -> Result<CheckResult, String> {
    let (physics, mut random) = (router.physics().clone(), fastrand::Rng::with_seed(seed));
    let (mut problems, places, main) = faults::find(router, starts);
    let has_start = !starts.is_empty() || physics.level.places.iter().any(|place| place.kind == "spawn");
    let starts = if has_start { starts.to_vec() } else { Vec::from_iter(main) };
    let survey = Survey::new(router.nav.grid().map_err(|TooLargeError(why)| why)?, &starts, random.u64(..));
    let floor = survey.ok_or_else(|| explain_no_floor(&physics))?.floor;

    let is_uncovered = |pos: &Vec3| router.nearest_walkable(*pos, None).is_none();
    let uncovered: Vec<_> = floor.par_iter().map(|sample| sample.pos).filter(is_uncovered).collect();
    for (pos, count) in patches(&uncovered, PATCH * physics.class.size()) {
        let share = 100.0 * count as f64 / floor.len() as f64;
        let message = format!(
            "{share:.1}% of the floor, round {}, has no waypoint in sight and a straight walk away",
            physics.level.frame.format_position(pos)
        );
        problems.push(Problem { kind: ProblemKind::Uncovered, message, pos });
    }
    let central: Vec<_> = floor
        .iter()
        .filter(|sample| sample.is_central && sample.is_wanted)
        .map(|sample| sample.pos)
        .collect();
    let (trips, stretches) = trips::make(router, &central, &mut random, &mut problems);
    problems.sort_by_key(|problem| problem.kind);
    let coverage = 1.0 - uncovered.len() as f64 / floor.len().max(1) as f64;
    Ok(CheckResult { problems, coverage, uncovered, places, trips, stretches })
}

/// The first of each group of spots and the group's size, largest first.
fn patches(spots: &[Vec3], side: f64) -> Vec<(Vec3, usize)> {
    let mut groups = std::collections::BTreeMap::new();
    for &spot in spots {
        groups.entry((spot / side).floor().as_i64vec3().to_array()).or_insert((spot, 0)).1 += 1;
    }
    let mut patches: Vec<_> = groups.into_values().filter(|&(_, count)| count >= SMALLEST_PATCH).collect();
    patches.sort_by_key(|&(_, count)| std::cmp::Reverse(count));
    patches.truncate(50);
    patches
}
