//! Judging a graph. [`check`] looks for faults in it, measures its coverage, and sends bots on trips over it.

mod faults;
mod fixtures;
mod missing_links;
mod problem;
mod trips;

use rayon::prelude::*;

pub use faults::{check_without_level, parted_spawns, remove_broken, remove_islands};
pub use problem::{Problem, ProblemKind, Tally};

use super::survey::{Survey, SurveyError};
use crate::geometry::{SortByNumber, Vec3};
use crate::nav::progress::ProgressCallback;
use crate::waypoints::Router;
use faults::Faults;

/// Uncovered samples within this many body widths are one problem, if there are enough of them.
const PATCH_SIZE: f64 = 8.0;
const MIN_PATCH_SAMPLES: usize = 4;
const MAX_PATCHES: usize = 50;
/// Faults, coverage, missing links and trips.
const STAGES: usize = 4;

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

/// The floor that a graph is judged on, and the part of it that has no waypoint in sight and a straight walk away.
pub struct Coverage<'a> {
    survey: Survey<'a>,
    uncovered: Vec<Vec3>,
}

impl<'a> Coverage<'a> {
    /// `starts` stand in for the spawns. With neither, the floor is that which most of the waypoints are on.
    pub fn new(router: Router<'a>, starts: &[Vec3], seed: u64) -> Result<Self, SurveyError> {
        let mut starts = starts.to_vec();
        if starts.is_empty() && router.physics().level.spawns().next().is_none() {
            starts.extend(faults::main_position(router.graph));
        }
        // The generator has covered the samples of seed 0, so they would flatter it.
        let survey = Survey::new(&router.nav.mesh, &starts, fastrand::Rng::with_seed(seed).u64(1..))?;
        let is_uncovered = |pos: &Vec3| router.nearest_walkable(*pos, None).is_none();
        let uncovered = survey.floor.par_iter().map(|sample| sample.pos).filter(is_uncovered).collect();
        Ok(Self { survey, uncovered })
    }

    /// The share of the floor that is covered.
    pub fn share(&self) -> f64 {
        1.0 - self.uncovered.len() as f64 / self.survey.floor.len().max(1) as f64
    }
}

/// `starts` are as for [`Coverage::new`].
pub fn check(
    router: Router,
    starts: &[Vec3],
    seed: u64,
    progress: ProgressCallback,
) -> Result<CheckResult, SurveyError> {
    let physics = router.physics();
    let mut random = fastrand::Rng::with_seed(seed);
    let Faults { mut problems, places } = faults::find(router, starts);
    problems.extend(fixtures::find(router));
    _ = progress(1, STAGES);
    let measured = Coverage::new(router, starts, seed)?;
    let coverage = measured.share();
    let Coverage { survey, uncovered } = measured;
    let floor = &survey.floor;
    if progress(2, STAGES).is_continue() {
        problems.extend(missing_links::find(router, &survey));
    }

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
    let mut last_stage = |done, total| progress((STAGES - 1) * total + done, STAGES * total);
    let (trips, stretches) = trips::run(router, &trip_ends, &mut random, &mut problems, &mut last_stage);
    problems.sort_by_key(|problem| problem.kind);
    Ok(CheckResult { problems, coverage, uncovered, places, trips, stretches })
}

/// Groups positions by cubes of `side`. Gives each group's first position and its size, largest first.
fn patches(positions: &[Vec3], side: f64) -> Vec<(Vec3, usize)> {
    let mut groups = std::collections::BTreeMap::new();
    for &pos in positions {
        groups.entry((pos / side).floor().as_i64vec3().to_array()).or_insert((pos, 0)).1 += 1;
    }
    let mut patches: Vec<_> = groups.into_values().filter(|&(_, count)| count >= MIN_PATCH_SAMPLES).collect();
    patches.sort_by_number(|&(_, count)| -(count as f64));
    patches.truncate(MAX_PATCHES);
    patches
}
