//! Cutting the corners of a route. Only walks are changed: drops and jumps are travelled just as they were proved.

use super::route::Stage;
use crate::body::Move;
use crate::nav::navcells::Navcells;

/// Straightens each run of walks, by string pulling.
pub fn cut_corners(navcells: &Navcells, stages: &[Stage]) -> Vec<Stage> {
    let mut result = Vec::new();
    for run in stages.chunk_by(|a, b| a.leg.movement == Move::Walk && b.leg.movement == Move::Walk) {
        let points: Vec<_> =
            [run[0].leg.from].into_iter().chain(run.iter().map(|stage| stage.leg.to)).collect();
        for &[from, to] in navcells.string_pull(&points).array_windows() {
            if to == from + 1 {
                result.push(run[from]);
            } else {
                result.push(Stage::walk(&navcells.physics.class, points[from], points[to]));
            }
        }
    }
    result
}

/// Moves the first and last corners towards the route's ends, since an end may have joined a
/// waypoint that is well out of its way.
pub fn tighten_end_corners(navcells: &Navcells, stages: &mut [Stage]) {
    let class = &navcells.physics.class;
    for (index, is_last) in [(0, false), (stages.len().saturating_sub(2), true)] {
        if let Some([first, second]) = stages.get_mut(index..index + 2)
            && first.leg.movement == Move::Walk
            && second.leg.movement == Move::Walk
        {
            let mut points = [first.leg.from, first.leg.to, second.leg.to];
            if is_last {
                points.reverse();
            }
            if let Some(corner) = navcells.earlier_turn(points) {
                *first = Stage::walk(class, first.leg.from, corner);
                *second = Stage::walk(class, corner, second.leg.to);
            }
        }
    }
}
