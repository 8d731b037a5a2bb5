//! The points-of-visibility path: the shortest at any angle, round blocked cells and other bots.
//!
//! A shortest path bends only at convex corners, and only round them. This is A* over those corners. Line of
//! sight is tested last, for the few legs that would be of use.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;

use super::class_grid::Grid;
use super::ends::PathEnd;
use super::goal::PathGoal;
use super::long_path::PathOptions;
use super::path::{Path, PathError, ZonedPos};
use super::smoothing::with_ends;
use super::square::{Square, cells_under};
use super::zones::{EPSILON, GridPoint, POINT_CLEARANCE, Zones};
use crate::geometry::{NEIGHBORS, Vec2, horizontal_distance};
use crate::nav::navcells::RouteEnd;

#[derive(Clone, Copy, Debug)]
pub struct PovOptions<'a> {
    /// The path stays this near its start.
    pub range: f64,
    pub squares: &'a [Square],
}

#[derive(Clone, Copy)]
struct Corner {
    point: GridPoint,
    /// The diagonal on which the obstacle lies. Zero for an end.
    inward: Vec2,
    pos: ZonedPos,
}

impl Corner {
    fn new(zones: &Zones, point: GridPoint, inward: Vec2) -> Self {
        let xy = zones.cells.to_world(point.at);
        let pos = xy.extend(zones.height(point.cell(), xy));
        Self { point, inward, pos: ZonedPos { pos, zone: zones.level_zone(point.zone) } }
    }

    /// Whether a line through the corner in this direction misses the obstacle both before and after.
    fn is_tangent(&self, leg: Vec2) -> bool {
        (leg * self.inward).element_product() <= EPSILON
    }

    /// Whether a path that turns at the corner bends round the obstacle.
    fn is_rounded_by(&self, coming: Vec2, going: Vec2) -> bool {
        self.is_tangent(going) && coming.perp_dot(going) * coming.perp_dot(self.inward).signum() >= -EPSILON
    }
}

impl Grid {
    pub fn pov(&self, from: ZonedPos, goal: &PathGoal, options: &PovOptions) -> Result<Path, PathError> {
        let cells = self.zones.cells;
        let range = options.range;
        let holds_range = self.check_range(from.pos, range).is_ok();
        // The long path shows that there is a path, settles where it ends, and bounds its length.
        let long = match self.path(from, goal, &PathOptions::default()) {
            Err(PathError::PastWindow) if holds_range && !self.is_joined(from, goal)? => {
                return Err(PathError::OutOfRange(range));
            }
            long => long?,
        };
        let clearance = self.clearance().max(POINT_CLEARANCE);
        let start = PathEnd::new(self, long.points[0], RouteEnd::Start, clearance)?;
        let goal = PathEnd::new(self, long.end(), RouteEnd::Goal, clearance)?;
        let reach = range + horizontal_distance(start.end.pos, cells.to_world(start.point.at).extend(0.0));
        let in_range = options.squares.iter().filter(|square| square.is_within(start.end.pos, reach));
        let squares: Vec<_> = in_range.map(|square| square.shrunk_to_exclude(start.end.pos)).collect();
        if horizontal_distance(start.end.pos, goal.end.pos) > range + EPSILON {
            return Err(PathError::OutOfRange(range));
        }
        if squares.iter().any(|square| square.contains(goal.end, self.physics())) {
            return Err(PathError::BotsInTheWay);
        }

        // A tight limit on the length leaves few corners to search. The limit doubles until a path is found.
        let max_limit = 4.0 * range.min(cells.size.as_dvec2().length() * cells.cell_size);
        let first = long.length() + 2.0 * cells.cell_size;
        let limits = std::iter::successors(Some(first), |&limit| (limit < max_limit).then_some(limit * 2.0));
        let query =
            PovQuery { grid: self, ends: [start.point, goal.point], range, clearance, squares: &squares };
        let Some(corners) =
            limits.chain([f64::INFINITY]).find_map(|limit| query.shortest(limit / cells.cell_size))
        else {
            if !holds_range {
                self.check_shut_in_by(&squares, [start.point, goal.point])?;
            }
            let is_too_far = squares.is_empty()
                || long.points.iter().any(|point| horizontal_distance(point.pos, from.pos) > range);
            return Err(if is_too_far { PathError::OutOfRange(range) } else { PathError::BotsInTheWay });
        };

        if !holds_range {
            let length = corners.windows(2).map(|leg| leg[0].at.distance(leg[1].at)).sum();
            self.check_shortest(start.point.cell().at, [goal.point.cell().at; 2], length)?;
        }

        let mut points = with_ends(self, [Some(&start), Some(&goal)], &corners, clearance, &squares);
        if clearance == POINT_CLEARANCE {
            let last = points.len() - 1;
            for point in &mut points[1..last] {
                point.pos = snap_to_cell_edges(&self.zones, point.pos.truncate()).extend(point.pos.z);
            }
        }
        Ok(Path::walk(without_straight_corners(points)))
    }

    /// Whether a walk within the window leads to a goal.
    fn is_joined(&self, from: ZonedPos, goal: &PathGoal) -> Result<bool, PathError> {
        let region = |end: &PathEnd| self.zones.region(end.point.cell());
        let start = PathEnd::new(self, from, RouteEnd::Start, self.steering_clearance())?;
        Ok(self.goal_ends(goal)?.iter().any(|end| region(end) == region(&start)))
    }

    /// Checks that the squares shut in one of the ends, even if only the cells wholly inside them count.
    fn check_shut_in_by(&self, squares: &[Square], [start, goal]: [GridPoint; 2]) -> Result<(), PathError> {
        let shrink =
            |square: &Square| Square { half_side: square.half_side - self.zones.cells.cell_size, ..*square };
        let cores: Vec<_> = squares.iter().map(shrink).collect();
        let blocked = cells_under(&cores, &self.zones, self.physics(), self.clearance());
        self.check_shut_in(start.cell(), vec![goal.cell()], &blocked)
    }

    /// Where the corners in a rectangle are, for a picture.
    pub fn corner_points(&self, low: Vec2, high: Vec2) -> Vec<ZonedPos> {
        let window = [low, high].map(|point| self.zones.cells.to_grid(point));
        let clearance = self.clearance().max(POINT_CLEARANCE);
        wall_corners(&self.zones, window, clearance).map(|corner| corner.pos).collect()
    }
}

/// Puts a point that is only [`POINT_CLEARANCE`] from a cell's edge exactly on the edge.
fn snap_to_cell_edges(zones: &Zones, point: Vec2) -> Vec2 {
    let at = zones.cells.to_grid(point);
    let is_on_edge = (at - at.round()).abs().cmple(Vec2::splat(1.5 * POINT_CLEARANCE));
    Vec2::select(is_on_edge, zones.cells.to_world(at.round()), point)
}

/// The corners of the blocked cells within a window, which is in cells.
fn wall_corners(zones: &Zones, window: [Vec2; 2], clearance: f64) -> impl Iterator<Item = Corner> {
    let [low, high] = window.map(|at| at.floor().as_ivec2().clamp(-IVec2::ONE, zones.cells.size));
    zones.convex_corners(low, high).into_iter().map(move |(cell, diagonal)| {
        let inward = diagonal.as_dvec2();
        let at = GridPoint::from(cell).at + inward * (0.5 - clearance);
        Corner::new(zones, GridPoint { zone: cell.zone, at }, inward)
    })
}

/// The corners of a square, in each zone where a body fits at them.
fn square_corners(zones: &Zones, square: &Square, clearance: f64) -> impl Iterator<Item = Corner> {
    NEIGHBORS[4..].iter().map(|diagonal| diagonal.as_dvec2()).flat_map(move |inward| {
        let at = zones.cells.to_grid(square.center.pos.truncate() - inward * square.half_side);
        let points = zones.column(at.floor().as_ivec2()).map(move |cell| GridPoint { zone: cell.zone, at });
        let clear = points.filter(move |&point| zones.is_sweep_clear(point, point, clearance));
        clear.map(move |point| Corner::new(zones, point, inward))
    })
}

struct PovQuery<'a> {
    grid: &'a Grid,
    ends: [GridPoint; 2],
    /// In the level's units.
    range: f64,
    /// In cells.
    clearance: f64,
    squares: &'a [Square],
}

impl PovQuery<'_> {
    /// The start, the goal, and then each corner that a path of at most `limit` cells could turn at.
    fn corners(&self, limit: f64) -> Vec<Corner> {
        let zones = &self.grid.zones;
        let [start, goal] = self.ends.map(|end| end.at);
        let range = self.range / zones.cells.cell_size + 2.0 * POINT_CLEARANCE;
        let center = start.midpoint(goal);
        let window = [(center - limit / 2.0).max(start - range), (center + limit / 2.0).min(start + range)];
        let squares = self.squares.iter().flat_map(|square| square_corners(zones, square, self.clearance));
        let in_reach = wall_corners(zones, window, self.clearance).chain(squares).filter(|corner| {
            let distance = corner.point.at.distance(start);
            distance <= range && distance + corner.point.at.distance(goal) <= limit
        });
        let ends = self.ends.map(|end| Corner::new(zones, end, Vec2::ZERO));
        ends.into_iter().chain(in_reach).collect()
    }

    fn is_clear(&self, from: &Corner, to: &Corner) -> bool {
        !self.squares.iter().any(|square| square.crosses(from.pos, to.pos, self.grid.physics()))
            && self.grid.zones.is_sweep_clear(from.point, to.point, self.clearance)
    }

    /// The shortest path, if it is at most `limit` cells long.
    fn shortest(&self, limit: f64) -> Option<Vec<GridPoint>> {
        const START: usize = 0;
        const GOAL: usize = 1;
        let corners = self.corners(limit);
        let goal = self.ends[GOAL].at;
        let heuristic: Vec<_> = corners.iter().map(|corner| corner.point.at.distance(goal)).collect();
        let mut costs = vec![f64::INFINITY; corners.len()];
        let mut parents = vec![START; corners.len()];
        let mut unvisited: Vec<_> = (GOAL..corners.len()).collect();
        let mut open_list = BinaryHeap::from([Reverse((heuristic[START].to_bits(), START))]);
        costs[START] = 0.0;
        while let Some(Reverse((total, index))) = open_list.pop() {
            if index == GOAL {
                let chain =
                    std::iter::successors(Some(GOAL), |&index| (index != START).then_some(parents[index]));
                let mut path: Vec<_> = chain.map(|index| corners[index].point).collect();
                path.reverse();
                return Some(path);
            }
            let is_stale = total != (costs[index] + heuristic[index]).to_bits();
            if is_stale {
                continue;
            }
            unvisited.retain(|&other| other != index);
            let here = &corners[index];
            let coming = here.point.at - corners[parents[index]].point.at;
            for &next in &unvisited {
                let going = corners[next].point.at - here.point.at;
                if !here.is_rounded_by(coming, going) || !corners[next].is_tangent(going) {
                    continue;
                }
                let cost = costs[index] + going.length();
                let total = cost + heuristic[next];
                let is_of_use = cost < costs[next] && total <= limit.min(costs[GOAL]);
                if is_of_use && self.is_clear(here, &corners[next]) {
                    costs[next] = cost;
                    parents[next] = index;
                    open_list.push(Reverse((total.to_bits(), next)));
                }
            }
        }
        None
    }
}

/// Leaves out the corners at which a path does not turn.
fn without_straight_corners(points: Vec<ZonedPos>) -> Vec<ZonedPos> {
    let mut kept: Vec<ZonedPos> = Vec::new();
    for point in points {
        if let [.., before, corner] = kept[..] {
            let [coming, going] = [corner.pos - before.pos, point.pos - corner.pos].map(|leg| leg.truncate());
            if coming.perp_dot(going).abs() <= EPSILON * coming.dot(going) {
                kept.pop();
            }
        }
        kept.push(point);
    }
    kept
}
