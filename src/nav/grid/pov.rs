//! The points-of-visibility path: the shortest at any angle, round blocked cells and other bots.
//!
//! A shortest way bends only at convex corners, and only round them. This is A* over those, in
//! which sight is tested last, for the few legs that would be of use.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use super::ends::Footing;
use super::long::PathOptions;
use super::square::Square;
use super::zones::Station;
use super::{Aim, Located, NoPath, Path, Pathfinder};
use crate::geometry::{NEIGHBOURS, Vec2, across};
use crate::nav::navcells::Direction;

/// In cells, and their square: less than this is rounding.
const NOISE: f64 = 1e-9;

#[derive(Clone, Copy, Debug)]
pub struct PovOptions<'a> {
    /// The way stays this near its start.
    pub range: f64,
    pub squares: &'a [Square],
    /// Whether a body is to be steered along it, and so may not quite touch the walls.
    pub steered: bool,
}

#[derive(Clone, Copy)]
struct Corner {
    station: Station,
    /// The diagonal on which the obstacle lies. Zero for an end.
    inward: Vec2,
    point: Located,
}

impl Corner {
    /// Whether a line through it in this direction misses the obstacle both before and after.
    fn is_grazed_by(&self, leg: Vec2) -> bool {
        (leg * self.inward).element_product() <= NOISE
    }

    fn is_rounded_by(&self, coming: Vec2, going: Vec2) -> bool {
        self.is_grazed_by(going) && coming.perp_dot(going) * coming.perp_dot(self.inward).signum() >= -NOISE
    }
}

impl Pathfinder {
    pub fn pov(&self, from: Located, aim: &Aim, options: &PovOptions) -> Result<Path, NoPath> {
        // The long path settles where the way ends, and that there is one, and bounds its length.
        let long = self.path(from, aim, &PathOptions::default())?;
        let half =
            if options.steered { self.steering_clearance() } else { self.clearance().max(Station::SPECK) };
        let start = self.footing(long.points[0], Direction::Leaving, half)?;
        let goal = self.footing(long.end(), Direction::Arriving, half)?;
        let reach =
            options.range + across(start.end.pos, self.zones.cells.place(start.station.at).extend(0.0));
        let in_range = options.squares.iter().filter(|square| square.depth(start.end.pos) >= -reach);
        let squares: Vec<_> = in_range.map(|square| square.yielding_to(start.end.pos)).collect();
        let options = PovOptions { squares: &squares, ..*options };
        if across(start.end.pos, goal.end.pos) > options.range + NOISE {
            return Err(NoPath::OutOfRange(options.range));
        } else if squares.iter().any(|square| square.holds(goal.end, &self.ground.physics)) {
            return Err(NoPath::BotsInTheWay);
        }

        let cells = self.zones.cells;
        let widest = 4.0 * options.range.min(cells.size.as_dvec2().length() * cells.side);
        let first = long.length() + 2.0 * cells.side;
        let limits = std::iter::successors(Some(first), |&limit| (limit < widest).then_some(limit * 2.0));
        let search = |limit: f64| self.shortest([&start, &goal], limit / cells.side, half, &options);
        let Some(corners) = limits.chain([f64::INFINITY]).find_map(search) else {
            let unhindered = squares.is_empty()
                || long.points.iter().any(|point| across(point.pos, from.pos) > options.range);
            return Err(if unhindered { NoPath::OutOfRange(options.range) } else { NoPath::BotsInTheWay });
        };

        let stations: Vec<_> = corners.into_iter().map(|corner| corner.station).collect();
        let mut points = self.thread([Some(&start), Some(&goal)], &stations, half, &squares);
        if half == Station::SPECK {
            let last = points.len() - 1;
            points[1..last]
                .iter_mut()
                .for_each(|point| point.pos = self.without_speck(point.pos.truncate()).extend(point.pos.z));
        }
        Ok(Path::walk(without_straight_corners(points)))
    }

    /// Where the corners in a rectangle are, for a picture.
    pub fn corner_points(&self, low: Vec2, high: Vec2) -> Vec<Located> {
        let corners = self.grid_corners(
            [low, high].map(|point| self.zones.cells.locate(point)),
            self.clearance().max(Station::SPECK),
        );
        corners.map(|corner| corner.point).collect()
    }

    /// Puts a point that is a speck from a line of the grid exactly on it.
    fn without_speck(&self, point: Vec2) -> Vec2 {
        let at = self.zones.cells.locate(point);
        let on_line = (at - at.round()).abs().cmple(Vec2::splat(1.5 * Station::SPECK));
        Vec2::select(on_line, self.zones.cells.place(at.round()), point)
    }

    fn corner(&self, station: Station, inward: Vec2) -> Corner {
        let point = self.zones.cells.place(station.at);
        let pos = point.extend(self.zones.height(station.cell(), point));
        Corner { station, inward, point: Located { pos, zone: Some(station.zone) } }
    }

    fn grid_corners(&self, window: [Vec2; 2], half: f64) -> impl Iterator<Item = Corner> {
        let [low, high] =
            window.map(|at| at.floor().as_ivec2().clamp(-glam::IVec2::ONE, self.zones.cells.size));
        self.zones.corners(low, high).into_iter().map(move |(cell, way)| {
            let inward = way.as_dvec2();
            self.corner(
                Station { zone: cell.zone, at: Station::from(cell).at + inward * (0.5 - half) },
                inward,
            )
        })
    }

    fn square_corners(&self, square: &Square, half: f64) -> impl Iterator<Item = Corner> {
        NEIGHBOURS[4..].iter().flat_map(move |way| {
            let at = self.zones.cells.locate(square.centre.pos.truncate() - way.as_dvec2() * square.half);
            let stations =
                self.zones.column(at.floor().as_ivec2()).map(move |cell| Station { zone: cell.zone, at });
            let clear = stations.filter(move |&station| self.zones.sees(station, station, half));
            clear.map(|station| self.corner(station, way.as_dvec2()))
        })
    }

    /// The shortest way, if one is at most `limit` cells long.
    fn shortest(
        &self,
        ends: [&Footing; 2],
        limit: f64,
        half: f64,
        options: &PovOptions,
    ) -> Option<Vec<Corner>> {
        let [start, goal] = ends.map(|footing| footing.station.at);
        let (range, middle) =
            (options.range / self.zones.cells.side + 2.0 * Station::SPECK, start.midpoint(goal));
        let window = [(middle - limit / 2.0).max(start - range), (middle + limit / 2.0).min(start + range)];
        let squares = options.squares.iter().flat_map(|square| self.square_corners(square, half));
        let in_reach = self.grid_corners(window, half).chain(squares).filter(|corner| {
            let out = corner.station.at.distance(start);
            out <= range && out + corner.station.at.distance(goal) <= limit
        });
        let ends = ends.map(|footing| self.corner(footing.station, Vec2::ZERO));
        let corners: Vec<_> = ends.into_iter().chain(in_reach).collect();
        let is_clear = |from: &Corner, to: &Corner| {
            !options.squares.iter().any(|square| square.crosses(from.point, to.point, &self.ground.physics))
                && self.zones.sees(from.station, to.station, half)
        };

        let left: Vec<_> = corners.iter().map(|corner| corner.station.at.distance(goal)).collect();
        let (mut costs, mut parents) = (vec![f64::INFINITY; corners.len()], vec![0; corners.len()]);
        let mut open: Vec<_> = (1..corners.len()).collect();
        let mut frontier = BinaryHeap::from([Reverse((left[0].to_bits(), 0))]);
        costs[0] = 0.0;
        while let Some(Reverse((total, index))) = frontier.pop() {
            if index == 1 {
                let way = std::iter::successors(Some(1), |&index| (index > 0).then_some(parents[index]));
                return Some(Vec::from_iter(way).into_iter().rev().map(|index| corners[index]).collect());
            } else if total != (costs[index] + left[index]).to_bits() {
                continue;
            }
            open.retain(|&other| other != index);
            let (here, cost) = (&corners[index], costs[index]);
            let coming = here.station.at - corners[parents[index]].station.at;
            for &next in &open {
                let going = corners[next].station.at - here.station.at;
                if here.is_rounded_by(coming, going) && corners[next].is_grazed_by(going) {
                    let further = cost + going.length();
                    if further < costs[next]
                        && further + left[next] <= limit.min(costs[1])
                        && is_clear(here, &corners[next])
                    {
                        (costs[next], parents[next]) = (further, index);
                        frontier.push(Reverse(((further + left[next]).to_bits(), next)));
                    }
                }
            }
        }
        None
    }
}

/// Leaves out the corners that a way only grazes.
fn without_straight_corners(points: Vec<Located>) -> Vec<Located> {
    let mut kept: Vec<Located> = Vec::new();
    for point in points {
        if let [.., before, corner] = kept[..] {
            let [coming, going] = [corner.pos - before.pos, point.pos - corner.pos].map(|leg| leg.truncate());
            if coming.perp_dot(going).abs() <= NOISE * coming.dot(going) {
                kept.pop();
            }
        }
        kept.push(point);
    }
    kept
}
