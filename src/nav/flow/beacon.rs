//! The point that a cell steers for. It is as far along the way as can be seen, so that ways run
//! straight at any angle and over any number of sectors.

use glam::IVec2;

use crate::geometry::Vec2;
use crate::nav::grid::Pathfinder;
use crate::nav::grid::zones::{Cell, Layer, Station, Zones};

/// Costs that differ by less than this share are taken to be equal.
pub const TOLERANCE: f64 = 1e-9;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Beacon {
    pub at: Station,
    /// What the way on from there costs, in cells of plain ground.
    pub rest: f64,
    /// Which of the field's ends it leads to.
    pub goal: u32,
}

impl Beacon {
    pub fn is_goal(&self) -> bool {
        self.rest == 0.0
    }

    /// For a point in a cell that steers for it. All the line between is at that cell's `price`.
    #[inline]
    pub fn cost_from(&self, point: Vec2, price: f64) -> f64 {
        point.distance(self.at.at) * price + self.rest
    }
}

pub struct Lookout<'a> {
    pub zones: &'a Zones,
    /// In cells, how far a body's middle keeps from blocked ones.
    clearance: f64,
}

impl<'a> Lookout<'a> {
    pub fn new(grid: &'a Pathfinder) -> Self {
        Self { zones: &grid.zones, clearance: grid.steering_clearance() }
    }

    /// The way to a point along each axis on which it lies beyond the room that a body has in a cell.
    #[inline]
    fn sides_towards(&self, cell: Cell, to: Vec2) -> Vec2 {
        let span = to - Station::from(cell).at;
        Vec2::select(span.abs().cmpgt(Vec2::splat(0.5 - self.clearance)), span.signum(), Vec2::ZERO)
    }

    /// The one or two neighbours that a line from a cell to a point may enter first.
    #[inline]
    pub fn first_steps(&self, cell: Cell, to: Vec2) -> impl Iterator<Item = IVec2> + use<> {
        let towards = self.sides_towards(cell, to).as_ivec2();
        [towards.with_y(0), towards.with_x(0)].into_iter().filter(|&side| side != IVec2::ZERO)
    }

    /// The outermost points of a cell at which a body can be, as seen from a point. No blocked cell
    /// fits between the lines from them.
    pub fn eyes(&self, cell: Cell, to: Vec2) -> impl Iterator<Item = Station> + use<> {
        let (room, towards) = (0.5 - self.clearance, self.sides_towards(cell, to));
        let nearer = if towards.x * towards.y == 0.0 { towards } else { Vec2::ZERO };
        let eye = move |side| Station {
            zone: cell.zone,
            at: Station::from(cell).at + (nearer + towards.perp() * side) * room,
        };
        [1.0, -1.0].into_iter().take(if room > 0.0 { 2 } else { 1 }).map(eye)
    }

    /// For each of those, whether a body goes straight from it to a station over ground of one cost.
    pub fn rays(&self, cell: Cell, to: Station) -> impl Iterator<Item = bool> {
        let is_clear = move |eye| {
            self.zones.sees(eye, to, self.clearance) && self.zones.is_even_along(Layer::Free, eye, to.at)
        };
        self.eyes(cell, to.at).map(is_clear)
    }

    pub fn sees(&self, cell: Cell, to: Station) -> bool {
        self.rays(cell, to).all(|is_clear| is_clear)
    }

    pub fn cost(&self, cell: Cell, beacon: &Beacon) -> f64 {
        beacon.cost_from(Station::from(cell).at, self.zones.costs.of(cell))
    }

    /// The beacon for a cell whose way goes by its neighbour `next`, which steers for `beacon`.
    pub fn following(&self, cell: Cell, next: Cell, beacon: Beacon) -> Beacon {
        let is_no_dearer = self.zones.costs.of(cell) <= self.zones.costs.of(next);
        match cell == next
            || (is_no_dearer || beacon.at.cell() == next)
                && beacon.at.cell() != cell
                && self.sees(cell, beacon.at)
        {
            true => beacon,
            false => self.short_of(cell, next, beacon),
        }
    }

    /// The same where `next` is further off, and `cost` away. `None` if the way there is not straight.
    pub fn across(&self, cell: Cell, next: Cell, beacon: Beacon, cost: f64) -> Option<Beacon> {
        let most = (cost + self.cost(next, &beacon)) * (1.0 + TOLERANCE);
        let is_no_dearer = |beacon: &Beacon| self.cost(cell, beacon) <= most;
        if is_no_dearer(&beacon) && self.sees(cell, beacon.at) {
            return Some(beacon);
        }
        self.sees(cell, next.into()).then(|| self.short_of(cell, next, beacon)).filter(is_no_dearer)
    }

    /// The farthest point that a cell sees of the line from `next`, which it does see, to a beacon.
    /// That is about where the corner is that hides the rest.
    pub fn short_of(&self, cell: Cell, next: Cell, beacon: Beacon) -> Beacon {
        let (start, price) = (Station::from(next), self.zones.costs.of(next));
        let (mut seen, mut hidden) = (start, beacon.at.at);
        while price == self.zones.costs.of(cell) && seen.at.distance_squared(hidden) > 1.0 {
            let at = seen.at.midpoint(hidden);
            let zone = match self.zones.zone(seen.cell()).has_seams {
                true => self.zones.slide(Layer::Free, seen, at, Station::SPECK),
                false => Some(seen.zone),
            };
            match zone
                .map(|zone| Station { zone, at })
                .filter(|&point| point.cell() != cell && self.sees(cell, point))
            {
                Some(point) => seen = point,
                None => hidden = at,
            }
        }
        Beacon { at: seen, rest: beacon.cost_from(seen.at, price), ..beacon }
    }
}
