//! Turning a corridor of portals and links into straight legs.

use super::funnel::{Gate, string_pull};
use super::locate::MeshPoint;
use super::path::MeshPath;
use super::portals::Portal;
use super::search::{Query, Step};
use super::straighten::straighten;
use super::swing::make_room_to_swing;
use super::tiles::Tiles;
use crate::geometry::{Vec2, Vec3};

/// Adds a corridor's legs to a path. The path so far ends near the query's start, and is to end at `feet`, near its goal: a
/// body may stand a little off the mesh.
pub fn follow_corridor(
    tiles: &Tiles,
    path: &mut MeshPath,
    query: &Query,
    steps: &[Step],
    feet: Vec3,
    is_taut: bool,
) {
    let mut walk =
        Walk { tiles, query, is_taut, points: vec![query.start], portals: Vec::with_capacity(steps.len()) };
    for step in steps {
        match *step {
            Step::Portal(portal) => walk.portals.push(portal),
            Step::Bend(point) => walk.pull_to(point.pos.truncate(), point.pos.z),
            Step::Link(crossing, landing) => {
                walk.finish(path, crossing.leg.from, crossing.leg.from.truncate());
                path.add_crossings(Some(crossing));
                walk.points = vec![landing];
            }
        }
    }
    walk.finish(path, feet, query.goal.pos.truncate());
}

/// The way between one link and the next.
struct Walk<'a> {
    tiles: &'a Tiles,
    query: &'a Query<'a>,
    is_taut: bool,
    /// The start and the corners so far, and the portals that come after those.
    points: Vec<MeshPoint>,
    portals: Vec<Portal>,
}

impl Walk<'_> {
    fn finish(&mut self, path: &mut MeshPath, feet: Vec3, end: Vec2) {
        self.pull_to(end, feet.z);
        if let Some(map) = self.query.cost_map {
            straighten(self.tiles, &map.costs, &mut self.points);
        }
        if !self.is_taut {
            make_room_to_swing(self.tiles, &mut self.points);
        }
        for corner in &self.points[1..self.points.len() - 1] {
            path.walk_to(corner.pos);
        }
        path.walk_to(feet);
    }

    /// Adds the corners of the taut way through the portals, and its end.
    fn pull_to(&mut self, end: Vec2, height: f64) {
        let last = self.points[self.points.len() - 1];
        let gates: Vec<Gate> = self.portals.iter().map(|portal| [portal.left, portal.right]).collect();
        for (index, point) in string_pull(last.pos.truncate(), &gates, end) {
            let polygon = self.portals[index].to;
            self.points.push(MeshPoint { polygon, pos: point.extend(self.tiles.height(polygon, point)) });
        }
        let polygon = self.portals.last().map_or(last.polygon, |portal| portal.to);
        self.points.push(MeshPoint { polygon, pos: end.extend(height) });
        self.portals.clear();
    }
}
