//! Getting between a position and the navcells.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use glam::IVec2;
use rustc_hash::FxHashSet;

use super::square::Square;
use super::zones::{Cell, Layer, Station};
use super::{Aim, Located, NoPath, Path, Pathfinder};
use crate::body::{NoFooting, Physics};
use crate::geometry::{SIDES, Vec2, Vec3, across, between};
use crate::level::Obstruction;
use crate::nav::navcells::{Direction, Ground};

/// In body widths, how far an end may be from the nearest free cell.
const JOIN: f64 = 4.0;
/// A look round for a free cell gives up after this many.
const MOST_LOOKS: usize = 1_000_000;

/// An end of a path.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Footing {
    pub end: Located,
    /// The nearest point at which the navcells alone vouch for the body.
    pub station: Station,
}

impl Pathfinder {
    /// The cell that a body stands in, obstructed or not; or else one that it can step to.
    pub fn cell_under(&self, Located { pos, zone }: Located) -> Option<Cell> {
        let (zones, physics) = (&self.zones, &self.ground.physics);
        let own = zones.cells.under(pos.truncate());
        let is_level = |cell: &Cell, pos: Vec3| {
            (zones.height(*cell, pos.truncate()) - pos.z).abs() <= self.ground.floors.give
        };
        let meant = |at: IVec2| zones.in_zone(zone?, at);
        if let Some(cell) = meant(own)
            .filter(|cell| is_level(cell, pos))
            .or_else(|| zones.column(own).find(|cell| is_level(cell, pos)))
        {
            return Some(cell);
        }
        let reach = (physics.class.size() / zones.cells.side).ceil() as i32 + 1;
        let [low, high] = [own.saturating_sub(IVec2::splat(reach)), own.saturating_add(IVec2::splat(reach))];
        let near = zones
            .reaching(low, high)
            .into_iter()
            .flat_map(|zone| between(low, high).map(move |at| Cell { zone, at }));
        let mut near: Vec<_> = near.filter(|&cell| zones.has(Layer::Ground, cell)).collect();
        near.sort_by_cached_key(|&cell| {
            (zones.middle(cell).distance(pos).to_bits(), Some(cell.zone) != zone)
        });
        near.into_iter().find(|&cell| {
            physics.stride(pos, zones.cells.middle(cell.at)).is_ok_and(|end| is_level(&cell, end))
        })
    }

    /// Where the floor under a point is, for a body in `zone`: in that zone if it has floor there,
    /// and else in the one that is nearest in height.
    pub fn pick(&self, pos: Vec3, zone: Option<u32>) -> Option<Located> {
        let (zones, point) = (&self.zones, pos.truncate());
        let at = zones.cells.under(point);
        let nearest =
            || zones.column(at).min_by_key(|&cell| (zones.height(cell, point) - pos.z).abs().to_bits());
        let cell = zone.and_then(|zone| zones.in_zone(zone, at)).or_else(nearest)?;
        Some(Located { pos: point.extend(zones.height(cell, point)), zone: Some(cell.zone) })
    }

    /// The zones that have floor in a point's column: its own first, and then by nearness in height.
    pub fn zones_under(&self, point: Located) -> Vec<u32> {
        let (zones, pos) = (&self.zones, point.pos);
        if let Some(room) = &self.ground.physics.level.room {
            let mut under: Vec<_> = room.zones_at(pos.truncate()).collect();
            under.sort_by_key(|&zone| Some(zone) != point.zone);
            return under;
        }
        let mut under: Vec<_> = zones.column(zones.cells.under(pos.truncate())).collect();
        under.sort_by_key(|&cell| (zones.middle(cell).z - pos.z).abs().to_bits());
        let feet = self.ground.physics.unobstructed().stand(pos).ok();
        let own = feet.and_then(|pos| self.cell_under(Located { pos, ..point })).map(|cell| cell.zone);
        own.into_iter().chain(under.iter().map(|cell| cell.zone).filter(|&zone| Some(zone) != own)).collect()
    }

    /// Where a body stands at a point, if it fits just there.
    pub fn footing_at(&self, Located { pos, zone }: Located) -> Result<Vec3, NoFooting> {
        let feet = self.physics_in(zone).stand_exactly(pos)?;
        let drawn = self.ground.physics.level.room.as_ref().zip(zone);
        let is_inside =
            drawn.is_none_or(|(room, zone)| room.zones_at(pos.truncate()).any(|under| under == zone));
        if is_inside { Ok(feet) } else { Err(NoFooting::OutOfZone) }
    }

    /// Whether a body may be at a point while it stays in its zone, or goes straight there.
    pub fn may_be_at(&self, body: Located, pos: Vec3) -> Result<Located, NoFooting> {
        let (zones, point) = (&self.zones, pos.truncate());
        let from = self.cell_under(body).ok_or(NoFooting::NoFloor)?;
        let at = zones.cells.under(point);
        let by_line = || {
            let start = Station::within(from, zones.cells.locate(body.pos.truncate()), Station::SPECK);
            let zone = zones
                .cells
                .holds(at)
                .then(|| zones.slide(Layer::Ground, start, zones.cells.locate(point), Station::SPECK))??;
            Some(Cell { zone, at })
        };
        let cell = zones.in_zone(from.zone, at).or_else(by_line).ok_or(NoFooting::OutOfZone)?;
        let pos = self.physics_in(Some(cell.zone)).stand_exactly(point.extend(zones.height(cell, point)))?;
        Ok(Located { pos, zone: Some(cell.zone) })
    }

    /// The nearest spot to `near` at which a body is clear of obstructions and of `squares`.
    pub fn free_spot(&self, near: Located, range: f64, squares: &[Square]) -> Result<Located, NoPath> {
        let physics = &self.ground.physics;
        let no_footing = |why| NoPath::NoFooting(Direction::Arriving, near.pos, why);
        let from = Located { pos: physics.unobstructed().stand(near.pos).map_err(no_footing)?, ..near };
        let is_clear = |spot: Located| !squares.iter().any(|square| square.holds(spot, physics));
        let own = self.cell_under(from).filter(|&cell| self.zones.has(Layer::Free, cell));
        let own = own.map(|cell| Located { zone: Some(cell.zone), ..from });
        own.filter(|&own| is_clear(own) && physics.level.collision.fits(&physics.hull, own.pos))
            .or_else(|| Some(self.middle(self.look_round(from, range, |cell| is_clear(self.middle(cell)))?)))
            .ok_or(NoPath::NoneInRange(near.pos))
    }

    /// The shortest walk out of any obstruction that a body is in, or off the site of a `planned` one.
    pub fn way_out(&self, body: Located, planned: Option<&Obstruction>, squares: &[Square]) -> Option<Path> {
        let physics = self.physics_in(body.zone);
        let room = physics.hull.with_width(physics.class.size() + 2.0 * self.zones.cells.side);
        let is_clear = |cell: Cell| {
            let spot = self.middle(cell);
            !planned.is_some_and(|site| site.holds(&room, spot.pos))
                && !squares.iter().any(|square| square.holds(spot, &physics))
        };
        let exit = self.middle(self.look_round(body, f64::INFINITY, is_clear)?);
        if self.reaches(body, exit.pos) {
            return Some(Path::walk(vec![body, exit]));
        }
        // It has to leave by the nearest side before it can go on.
        let first = self.middle(self.look_round(body, f64::INFINITY, |_| true)?);
        let onward = self.path(first, &Aim::At(exit), &super::PathOptions::default()).ok()?;
        Some(Path::walk([body].into_iter().chain(onward.points).collect()))
    }

    /// One short step of a body in a zone.
    pub fn stride_in(&self, zone: u32, from: Vec3, to: Vec2) -> Option<Vec3> {
        match self.physics().level.room {
            Some(_) => self.physics_in(Some(zone)).stride(from, to).ok(),
            None => self.physics().stride(from, to).ok(),
        }
    }

    pub fn start_at(&self, from: Located) -> Result<Footing, NoPath> {
        self.footing(from, Direction::Leaving, self.steering_clearance())
    }

    /// Where a way to an aim may end, in a fixed order.
    pub fn ends_of(&self, aim: &Aim) -> Result<Vec<Footing>, NoPath> {
        let mut ends = match aim {
            Aim::At(goal) => vec![self.footing(*goal, Direction::Arriving, self.steering_clearance())?],
            Aim::Near(approach) => self.goals_round(approach, &[])?.into_values().collect(),
        };
        ends.sort_by_key(|end| end.station.cell().rank());
        Ok(ends)
    }

    /// The walk by some stations, pulled taut. The first and last are those of its ends.
    pub fn walk_by(&self, start: &Footing, stations: Vec<Station>, end: &Footing) -> Path {
        let stations = self.straightened(Layer::Free, stations);
        Path::walk(self.thread([Some(start), Some(end)], &stations, self.steering_clearance(), &[]))
    }

    /// `half` is the clearance, in cells, that its station is to have.
    pub(super) fn footing(&self, end: Located, direction: Direction, half: f64) -> Result<Footing, NoPath> {
        let physics = &self.ground.physics;
        let feet = physics.stand(end.pos).map_err(|why| NoPath::NoFooting(direction, end.pos, why))?;
        let given = Located { pos: feet, ..end };
        let cell = self.look_round(given, JOIN * physics.class.size(), |_| true);
        let cell = cell.ok_or(NoPath::OffGrid(direction, end.pos))?;

        // A body of no width is a speck, which has been moved off the very edge of a wall.
        let level = (end.pos.z - feet.z).abs() <= physics.class.step.max(physics.hull.skin) / 4.0;
        let stays = across(end.pos, feet) <= physics.class.size() / 64.0 && physics.class.width == 0.0
            || across(end.pos, feet) == 0.0;
        let pos = if stays { end.pos.with_z(if level { end.pos.z } else { feet.z }) } else { feet };
        let own = Station { zone: cell.zone, at: self.zones.cells.locate(pos.truncate()) };
        let is_clear = own.cell() == cell && self.zones.sees(own, own, half);
        let station = if is_clear { own } else { Station::within(cell, own.at, half) };
        Ok(Footing { end: Located { pos, zone: Some(cell.zone) }, station })
    }

    /// Whether a standing body can walk straight to a standing spot, without leaving its zone
    /// other than by a transition.
    pub fn reaches(&self, from: Located, to: Vec3) -> bool {
        if self.ground.physics.level.room.is_none() {
            return self.ground.can_walk(from.pos, to);
        }
        let ground = Ground { physics: self.physics_in(from.zone), floors: self.ground.floors.clone() };
        self.zone_after(from, to).is_some() && ground.can_walk(from.pos, to)
    }

    /// The zone in which a body is after a straight move, if it keeps to the navcells.
    pub fn zone_after(&self, from: Located, to: Vec3) -> Option<u32> {
        let [start, end] = [from.pos, to].map(|pos| self.zones.cells.locate(pos.truncate()));
        let start = Station::within(self.cell_under(from)?, start, Station::SPECK);
        self.zones.slide(Layer::Ground, start, end, Station::SPECK)
    }

    /// The points of a walk from one end to the other by way of stations, the ends' own included.
    pub(super) fn thread(
        &self,
        ends: [Option<&Footing>; 2],
        stations: &[Station],
        half: f64,
        squares: &[Square],
    ) -> Vec<Located> {
        let mut points: Vec<_> = stations.iter().map(|&station| self.standing_at(station)).collect();
        let spare = half - self.clearance() + 1e-9;
        for footing in ends {
            if let Some(&Footing { end, station }) = footing {
                let offset = (self.zones.cells.locate(end.pos.truncate()) - station.at).abs().max_element();
                let is_open = |next: Located| {
                    self.reaches(end, next.pos)
                        && !squares.iter().any(|square| square.crosses(end, next, &self.ground.physics))
                };
                let is_needless = points.len() > 1 && (offset <= spare || is_open(points[1]));
                points.splice(..usize::from(is_needless), [end]);
            }
            points.reverse();
        }
        points
    }

    pub(super) fn middle(&self, cell: Cell) -> Located {
        Located { pos: self.zones.middle(cell), zone: Some(cell.zone) }
    }

    pub(super) fn physics_in(&self, zone: Option<u32>) -> Physics {
        let physics = &self.ground.physics;
        zone.map_or_else(|| physics.clone(), |zone| physics.in_zone(zone))
    }

    /// The nearest free cell that is `wanted` and can be walked to. A body may leave obstructed
    /// cells, but never goes back onto them.
    fn look_round(&self, from: Located, range: f64, wanted: impl Fn(Cell) -> bool) -> Option<Cell> {
        let (zones, first) = (&self.zones, self.cell_under(from)?);
        if zones.has(Layer::Free, first) && wanted(first) {
            return Some(first);
        }
        let from = Located { zone: Some(first.zone), ..from };
        let mut seen = FxHashSet::from_iter([first]);
        let mut frontier = BinaryHeap::from([Reverse((0, first.rank()))]);
        while let Some(Reverse((_, (zone, y, x)))) = frontier.pop().filter(|_| seen.len() < MOST_LOOKS) {
            let cell = Cell { zone, at: IVec2::new(x, y) };
            let is_free = zones.has(Layer::Free, cell);
            if is_free && wanted(cell) {
                return Some(cell);
            }
            let layer = if is_free { Layer::Free } else { Layer::Ground };
            for next in SIDES.into_iter().filter_map(|side| zones.step(layer, cell, side)) {
                let distance = zones.cells.middle(next.at).distance(from.pos.truncate());
                let gets_there =
                    || is_free || !zones.has(Layer::Free, next) || self.reaches(from, zones.middle(next));
                if distance <= range && !seen.contains(&next) && gets_there() {
                    seen.insert(next);
                    frontier.push(Reverse((distance.to_bits(), next.rank())));
                }
            }
        }
        None
    }
}
