//! Turning a corridor of portals and links into straight legs.

use super::funnel::{Gate, best_point, string_pull};
use super::locate::MeshPoint;
use super::path::MeshPath;
use super::portals::Portal;
use super::search::Step;
use super::swing::make_room_to_swing;
use super::tiles::Tiles;
use crate::geometry::{Vec2, Vec3};

/// How often the points at which a walk enters ground of another cost are improved.
const BEND_ROUNDS: usize = 3;

/// A point at which a walk turns, with the index of the portal that it lies on.
type Corner = (usize, Vec2);

/// Adds a corridor's legs to a path. The path so far ends near `start`, and is to end at `feet`, near `goal`: a
/// body may stand a little off the mesh.
pub fn follow_corridor(
    tiles: &Tiles,
    path: &mut MeshPath,
    [start, goal]: [MeshPoint; 2],
    steps: &[Step],
    feet: Vec3,
    is_taut: bool,
) {
    let mut walk = Walk { tiles, is_taut, start, portals: Vec::with_capacity(steps.len()) };
    for step in steps {
        match *step {
            Step::Portal(portal) => walk.portals.push(portal),
            Step::Link(crossing, landing) => {
                walk.finish(path, crossing.leg.from, crossing.leg.from.truncate());
                path.add_crossings(Some(crossing));
                walk.start = landing;
            }
        }
    }
    walk.finish(path, feet, goal.pos.truncate());
}

/// The portals between one link and the next.
struct Walk<'a> {
    tiles: &'a Tiles,
    is_taut: bool,
    start: MeshPoint,
    portals: Vec<Portal>,
}

impl Walk<'_> {
    fn finish(&mut self, path: &mut MeshPath, feet: Vec3, end: Vec2) {
        let on_mesh = |(index, point): Corner| {
            let polygon = self.portals[index].to;
            MeshPoint { polygon, pos: point.extend(self.tiles.height(polygon, point)) }
        };
        let mut points = vec![self.start];
        points.extend(self.corners(end).into_iter().map(on_mesh));
        let polygon = self.portals.last().map_or(self.start.polygon, |portal| portal.to);
        points.push(MeshPoint { polygon, pos: end.extend(feet.z) });
        if !self.is_taut {
            make_room_to_swing(self.tiles, &mut points);
        }
        for corner in &points[1..points.len() - 1] {
            path.walk_to(corner.pos);
        }
        path.walk_to(feet);
        self.portals.clear();
    }

    /// The walk is taut, except that it may bend on each portal at which the ground's cost changes.
    fn corners(&self, end: Vec2) -> Vec<Corner> {
        let start = self.start.pos.truncate();
        let gates: Vec<Gate> = self.portals.iter().map(|portal| [portal.left, portal.right]).collect();
        let cost_before = |index: usize| match index.checked_sub(1) {
            Some(previous) => self.portals[previous].cost,
            None => self.tiles.cost(self.start.polygon),
        };
        let changes = (0..gates.len()).filter(|&index| self.portals[index].cost != cost_before(index));
        let mut bends: Vec<Corner> =
            changes.map(|index| (index, gates[index][0].midpoint(gates[index][1]))).collect();
        if bends.is_empty() {
            return string_pull(start, &gates, end);
        }
        let mut corners = pull_between(start, &gates, &bends, end);
        for _ in 0..BEND_ROUNDS {
            for (index, point) in &mut bends {
                let at = corners.partition_point(|corner| corner.0 < *index);
                let before = at.checked_sub(1).map_or(start, |previous| corners[previous].1);
                let after = corners.get(at + 1).map_or(end, |next| next.1);
                let [near, far] = [cost_before(*index), self.portals[*index].cost].map(f64::from);
                *point =
                    best_point(gates[*index], |on| near * on.distance(before) + far * on.distance(after));
                corners[at].1 = *point;
            }
            corners = pull_between(start, &gates, &bends, end);
        }
        corners
    }
}

/// The corners of the shortest way that passes through each of the `bends`, and the bends too.
fn pull_between(mut from: Vec2, gates: &[Gate], bends: &[Corner], end: Vec2) -> Vec<Corner> {
    let mut corners = Vec::new();
    let mut first = 0;
    for &(last, to) in bends.iter().chain([&(gates.len(), end)]) {
        corners.extend(
            string_pull(from, &gates[first..last], to).into_iter().map(|(index, at)| (first + index, at)),
        );
        corners.push((last, to));
        (first, from) = (last + 1, to);
    }
    corners.pop();
    corners
}
