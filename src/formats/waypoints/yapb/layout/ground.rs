//! Putting nodes on a level's floor, and linking those that a bot can run between.

use super::points::{Edge, EdgeKind, Layout, Point};
use crate::body::{Body, Leg, Move, Physics, prove_leg};
use crate::formats::waypoints::yapb::node::NodeFlags;
use crate::geometry::{Vec3, horizontal_distance, offset_up};
use crate::nav::mesh::NavMesh;
use crate::world::ClassNav;

/// In a graph that is marked as a machine's, YaPB's bots jump on any link that rises more than this.
pub const MAX_RISE: f64 = 24.0;
/// A bot turns for the next node once it is this near, unless the node is exact.
pub const REACH: f64 = 48.0;
/// The longest walk, as a multiple of the distance between nodes.
const LINK_RANGE: f64 = 2.0;
/// A walk is not linked where the way by other walks is at most this many times as long.
pub const WALK_DETOUR: f64 = 1.07;
/// A walk is not split into parts shorter than this.
const MIN_WALK: f64 = 12.0;
const CRAWL_STEP: f64 = 8.0;

#[derive(Clone, Copy)]
pub struct Ground<'a> {
    pub class_nav: &'a ClassNav,
    /// About how far apart nodes are.
    pub spacing: f64,
}

impl<'a> Ground<'a> {
    pub fn mesh(self) -> &'a NavMesh {
        &self.class_nav.nav.mesh
    }

    pub fn physics(self) -> &'a Physics {
        self.class_nav.physics()
    }

    pub fn island(self, feet: Vec3) -> Option<u32> {
        self.mesh().islands().ok()?.of(self.mesh().tiles().locate(feet)?.polygon)
    }

    pub fn link_range(self) -> f64 {
        LINK_RANGE * self.spacing
    }

    /// How far a standing spot is from the edge of the floor, up to `limit`.
    pub fn clearance(self, feet: Vec3, limit: f64) -> f64 {
        let tiles = self.mesh().tiles();
        let Some(point) = tiles.locate(feet) else { return 0.0 };
        tiles.nearest_wall(point, limit).map_or(limit, |wall| horizontal_distance(wall, feet))
    }

    /// Whether there is a straight walk, with nothing between a bot's origin at its two ends.
    pub fn can_run(self, from: Vec3, to: Vec3) -> bool {
        self.mesh().can_walk(from, to) && self.sees(from, to)
    }

    pub fn sees(self, from: Vec3, to: Vec3) -> bool {
        let origin = |feet| offset_up(feet, NodeFlags::empty().origin_height());
        !self.physics().level.collision.is_occluded(origin(from), origin(to))
    }

    /// Whether there is a straight, crouched walk.
    pub fn can_crawl(self, from: Vec3, to: Vec3) -> bool {
        self.crawl_towards(from, to).last().is_some_and(|end| end.distance(to) <= MIN_WALK)
    }

    /// The spots along a straight, crouched walk, from the first to as far as it goes. Doors are taken to be open.
    pub fn crawl_towards(self, from: Vec3, to: Vec3) -> Vec<Vec3> {
        let physics = self.physics().unrestricted();
        let steps = (horizontal_distance(from, to) / CRAWL_STEP).ceil();
        let mut track = vec![from];
        for step in 1..=steps as u32 {
            let ahead = from.lerp(to, f64::from(step) / steps).truncate();
            let last = track[track.len() - 1];
            let Ok(feet) =
                physics.walk_step(last, ahead).or_else(|_| physics.amid_movers().walk_step(last, ahead))
            else {
                break;
            };
            track.push(feet);
        }
        track
    }

    /// The nodes within `range` that a bot can run to, nearest first.
    pub fn in_reach(self, layout: &Layout, feet: Vec3, range: f64) -> impl Iterator<Item = usize> {
        layout.near(feet, range).into_iter().filter(move |&index| {
            let point = &layout.points[index];
            !point.is_on_fixture() && (point.feet.distance(feet) < 1.0 || self.can_run(feet, point.feet))
        })
    }

    /// A node that is within `range` of a standing spot, or else a new one there.
    pub fn node_at(self, layout: &mut Layout, feet: Vec3, range: f64) -> usize {
        let known = self.in_reach(layout, feet, range.max(1.0)).next();
        known.unwrap_or_else(|| self.add_node(layout, feet))
    }

    /// Adds a node on a standing spot, with its walks.
    pub fn add_node(self, layout: &mut Layout, feet: Vec3) -> usize {
        let index = layout.add(self.point(feet));
        self.link_around(layout, index);
        index
    }

    /// A node on a standing spot that may be given a role. `None` if no walk would join it to the others.
    pub fn joined_node(self, layout: &mut Layout, feet: Vec3) -> Option<usize> {
        if let Some(&same) = layout.near(feet, MIN_WALK).first() {
            return layout.points[same].is_plain().then_some(same);
        }
        let is_both_ways = |point: &Point| {
            !point.is_one_way && self.is_sure_walk(feet, point.feet) && self.is_sure_walk(point.feet, feet)
        };
        let is_joined =
            self.in_reach(layout, feet, self.link_range()).any(|index| is_both_ways(&layout.points[index]));
        is_joined.then(|| self.add_node(layout, feet))
    }

    /// A new node on the bottom of deep water, unless no node has a clear swim to it.
    pub fn sunken_node(self, layout: &mut Layout, feet: Vec3) -> Option<usize> {
        let start = offset_up(feet, 1.0);
        let is_clear = |&index: &usize| self.physics().sweep(start, layout.feet(index) - feet).1.is_none();
        let swimmers: Vec<_> =
            layout.near(feet, self.link_range()).into_iter().filter(is_clear).take(4).collect();
        let index = (!swimmers.is_empty()).then(|| layout.add(self.point(feet)))?;
        for other in swimmers {
            layout.link(index, other, EdgeKind::Crossing);
            layout.link(other, index, EdgeKind::Crossing);
        }
        Some(index)
    }

    pub fn point(self, feet: Vec3) -> Point {
        // The navmesh's heights may be a little under a rough floor.
        let mut lifted = [0.0, 1.0, 4.0].into_iter().map(|lift| offset_up(feet, lift));
        let feet = lifted.find(|&feet| self.physics().has_room_at(feet)).unwrap_or(feet);
        let flags = if self.physics().must_crouch_at(feet) { NodeFlags::CROUCH } else { NodeFlags::empty() };
        Point { feet, flags, ..Point::default() }
    }

    /// Whether a player fits at a node.
    pub fn has_room(self, point: &Point) -> bool {
        let body =
            Body { is_crouched: point.flags.contains(NodeFlags::CROUCH), ..Body::standing(point.feet) };
        self.physics().in_stance_of(&body).has_room_at(point.feet)
    }

    pub fn link_around(self, layout: &mut Layout, index: usize) {
        for other in self.in_reach(layout, layout.feet(index), self.link_range()).collect::<Vec<_>>() {
            for (from, to) in [(index, other), (other, index)] {
                let walks =
                    layout.distances(from, WALK_DETOUR * layout.length(from, to), |_, edge| edge.is_walk());
                if !walks.contains_key(&to) && self.is_sure_walk(layout.feet(from), layout.feet(to)) {
                    layout.link(from, to, EdgeKind::Walk);
                }
            }
        }
    }

    /// The navmesh takes some rough ground for floor on which a running body is held up.
    pub fn is_sure_walk(self, from: Vec3, to: Vec3) -> bool {
        from.z == to.z || prove_leg(self.physics(), Leg { from, to, movement: Move::Walk }).is_ok()
    }

    /// Puts nodes along each walk that rises by more than [`MAX_RISE`].
    pub fn split_climbs(self, layout: &mut Layout, max_nodes: usize) {
        let mut pending = layout.walks_longest_first();
        while let Some((from, to)) = pending.pop() {
            let (start, end) = (layout.feet(from), layout.feet(to));
            let length = horizontal_distance(start, end);
            if end.z - start.z <= MAX_RISE || length < 2.0 * MIN_WALK || layout.points.len() >= max_nodes {
                continue;
            }
            let is_gentle = |at: usize, edge: &Edge| {
                edge.is_walk() && layout.feet(edge.to).z - layout.feet(at).z <= MAX_RISE
            };
            if !layout.distances(from, 1.2 * start.distance(end), is_gentle).contains_key(&to) {
                let parts = ((end.z - start.z) / MAX_RISE).ceil();
                let spot = self.mesh().walk_towards(start, start.lerp(end, (parts / 2.0).floor() / parts));
                let is_walk = |a, b| self.can_run(a, b) && self.is_sure_walk(a, b) && self.is_sure_walk(b, a);
                let is_on_way = |feet| is_walk(start, feet) && is_walk(feet, end);
                let is_between = |&index: &usize| {
                    let feet = layout.feet(index);
                    start.z < feet.z && feet.z < end.z && is_on_way(feet)
                };
                let known = self.in_reach(layout, spot, length / 3.0).find(is_between);
                let is_apart =
                    [start, end].iter().all(|&other| horizontal_distance(other, spot) >= MIN_WALK / 2.0);
                if known.is_none() && !(is_apart && is_on_way(spot)) {
                    continue;
                }
                let middle = known.unwrap_or_else(|| layout.add(self.point(spot)));
                for (a, b) in [(from, middle), (middle, to)] {
                    layout.link(a, b, EdgeKind::Walk);
                    layout.link(b, a, EdgeKind::Walk);
                    pending.push((a, b));
                }
            }
            layout.points[from].edges.retain(|edge| edge.to != to);
        }
    }
}
