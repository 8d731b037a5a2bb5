//! Cutting the corners of a route. Only walks are changed: drops and jumps are travelled just as they were proved.

use super::route::Stage;
use crate::body::Move;
use crate::geometry::Vec3;
use crate::nav::mesh::NavMesh;
use crate::nav::navcells::string_pull;

/// A corner is sharp if the way round it is this many times as long as the straight line.
const SHARP_RATIO: f64 = 1.15;
/// An earlier turn is placed to within one of this many parts of its leg.
const TURN_PRECISION: f64 = 32.0;

/// Straightens each run of walks, by string pulling.
pub fn cut_corners(mesh: &NavMesh, stages: &[Stage]) -> Vec<Stage> {
    let tiles = mesh.tiles();
    let mut result = Vec::with_capacity(stages.len());
    for run in stages.chunk_by(|a, b| a.leg.movement == Move::Walk && b.leg.movement == Move::Walk) {
        if let [only] = run {
            result.push(*only);
            continue;
        }
        let ends = [run[0].leg.from].into_iter().chain(run.iter().map(|stage| stage.leg.to));
        let points: Vec<_> = ends.map(|pos| (pos, tiles.locate(pos))).collect();
        let can_walk = |from: usize, to: usize| {
            points[from].1.zip(points[to].1).is_some_and(|(from, to)| tiles.is_straight_walk(from, to))
        };
        for &[from, to] in string_pull(points.len(), can_walk).array_windows() {
            if to == from + 1 {
                result.push(run[from]);
            } else {
                result.push(Stage::walk(&tiles.physics.class, points[from].0, points[to].0));
            }
        }
    }
    result
}

/// Moves the first and last corners towards the route's ends, since an end may have joined a
/// waypoint that is well out of its way.
pub fn tighten_end_corners(mesh: &NavMesh, stages: &mut [Stage]) {
    let class = &mesh.physics().class;
    for (index, is_last) in [(0, false), (stages.len().saturating_sub(2), true)] {
        if let Some([first, second]) = stages.get_mut(index..index + 2)
            && first.leg.movement == Move::Walk
            && second.leg.movement == Move::Walk
        {
            let mut points = [first.leg.from, first.leg.to, second.leg.to];
            if is_last {
                points.reverse();
            }
            if let Some(corner) = earlier_turn(mesh, points) {
                *first = Stage::walk(class, first.leg.from, corner);
                *second = Stage::walk(class, corner, second.leg.to);
            }
        }
    }
}

/// A point before a sharp corner from which the body can already walk to the end, if that saves much.
fn earlier_turn(mesh: &NavMesh, [from, corner, to]: [Vec3; 3]) -> Option<Vec3> {
    let tiles = mesh.tiles();
    let size = tiles.physics.class.size();
    let length = |turn: Vec3| from.distance(turn) + turn.distance(to);
    if length(corner) <= SHARP_RATIO * from.distance(to) + size {
        return None;
    }
    let (mut blocked, end) = (tiles.locate(from)?, tiles.locate(to)?);
    let mut clear = corner;
    while blocked.pos.truncate().distance(clear.truncate()) > size.max(from.distance(corner) / TURN_PRECISION)
    {
        let (halfway, true) = tiles.walk_towards(blocked, blocked.pos.midpoint(clear).truncate()) else {
            break;
        };
        if tiles.is_straight_walk(halfway, end) {
            clear = halfway.pos;
        } else {
            blocked = halfway;
        }
    }
    (length(clear) + size < length(corner)).then_some(clear)
}
