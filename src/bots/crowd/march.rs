//! A bot on a flow field. It moves over the navcells, with no physics.

use super::contact::Contact;
use super::patience::Patience;
use super::room::{Blockers, slides};
use super::{Crowd, Gathering, Member};
use crate::geometry::{Vec2, Vec3};
use crate::nav::flow::{FieldCache, SteerTarget};
use crate::nav::grid::Grid;
use crate::nav::grid::zones::{Cell, GridPoint, Layer};

/// Seconds for which a bot keeps to the side that it chose, after it was last blocked.
const KEEPS_SIDE: f64 = 1.0;
/// Seconds without getting nearer, after which it asks for a path round what blocks it.
const GIVES_UP: f64 = 2.5;

/// Why a march cannot go on by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Halt {
    /// It needs this cell's beacon. Nothing has moved.
    Unknown(Cell),
    /// It is on the beacon at the goal.
    AtGoal(SteerTarget),
    NearEnough,
    /// It has joined those that stand at the goal.
    Gathered,
    /// Standing bots or the level keep it from the way that the field gives.
    Blocked,
    /// It is in a queue that does not move.
    Hopeless,
    /// The ground under it has changed.
    Lost,
}

/// What marches read, for one class.
#[derive(Clone, Copy)]
pub struct Terrain<'a> {
    pub grid: &'a Grid,
    pub flow: &'a FieldCache,
}

#[derive(Clone, Copy, Debug)]
pub struct March {
    field: u64,
    /// Where it is; or, until it `is_on_cells`, the nearest point at which the navcells vouch for it.
    station: GridPoint,
    is_on_cells: bool,
    /// With the cell and the era that it is for.
    beacon: Option<(Cell, u64, SteerTarget)>,
    /// In cells.
    within: f64,
    /// It is making for its cell's middle, from which the beacon is sure to be in reach.
    is_centring: bool,
    /// The side on which it goes round standing bots, and the tick in which it last had to.
    side: f32,
    blocked_at: u32,
    jostled_at: u32,
    patience: Patience,
}

impl March {
    pub fn new(field: u64, station: GridPoint, within: f64, now: u32) -> Self {
        let (is_on_cells, is_centring, patience) = (false, false, Patience::new(now));
        Self {
            field,
            station,
            is_on_cells,
            beacon: None,
            within,
            is_centring,
            side: 0.0,
            blocked_at: 0,
            jostled_at: 0,
            patience,
        }
    }

    /// Whether it has the same end in view as another.
    pub fn is_like(&self, other: &Self) -> bool {
        self.field == other.field && self.within == other.within
    }

    /// For a body that something else has moved. If the navcells do not lead there, it comes back to them.
    pub fn follow_body(&mut self, grid: &Grid, pos: Vec3) {
        let at = grid.zones.cells.to_grid(pos.truncate());
        let zone = grid.zones.sweep(Layer::Free, self.station, at, grid.steering_clearance());
        (self.station, self.is_on_cells) =
            (zone.map_or(self.station, |zone| GridPoint { zone, at }), zone.is_some());
    }

    /// Answers [`Halt::Unknown`].
    pub fn learn(&mut self, terrain: Terrain, member: &mut Member, beacon: SteerTarget) {
        let known = self.beacon.replace((self.station.cell(), terrain.flow.revision(), beacon));
        self.is_centring = false;
        if known.is_none_or(|(_, era, known)| known.goal != beacon.goal || era != terrain.flow.revision()) {
            // What is left may well be more now, which is no sign of being stuck.
            self.patience.start_afresh();
            member.gathering = member.gathering.map(|_| Gathering::of(self.field, beacon.goal));
        }
    }

    /// Moves it by one tick.
    #[inline]
    pub fn step(&mut self, terrain: Terrain, crowd: &Crowd, member: &mut Member) -> Result<(), Halt> {
        let (zones, tick) = (&terrain.grid.zones, terrain.grid.physics().tick);
        let beacon = self.find_beacon(terrain, member)?;
        if !self.is_on_cells && self.step_onto_cells(terrain.grid, member)? {
            return Ok(());
        }
        let (direction, distance) = (beacon.point.at - self.station.at).normalize_and_length();
        if distance == 0.0 {
            return Err(Halt::AtGoal(beacon));
        } else if distance + beacon.cost_to_goal <= self.within {
            return Err(Halt::NearEnough);
        }
        member.heading = direction;
        let is_level =
            |other: &Member| member.is_level_with(other, terrain.grid.physics(), Some(terrain.grid));
        let (contact, blockers) = (crowd.contact_of(member), crowd.blockers_of(member, is_level));
        let left = beacon.cost_from(self.station.at, zones.costs.of(self.station.cell()));
        self.patience.note(
            crowd.tick,
            left,
            (member.radius / zones.cells.cell_size / 2.0).max(0.01),
            contact.hope,
        );
        (member.hope, self.jostled_at) =
            (self.patience.hope, if contact.is_jostled { crowd.tick } else { self.jostled_at });
        let is_barred = blockers.bar(direction, distance * zones.cells.cell_size);
        self.check_progress(
            crowd,
            member,
            &contact,
            (distance + beacon.cost_to_goal) * zones.cells.cell_size,
            tick,
        )?;

        let stride = f64::from(member.stride) * contact.pace / zones.cells.cell_size;
        self.is_centring &= !contact.is_jostled;
        let target = if is_barred {
            self.station.at + self.way_round(terrain.grid, crowd, member, &blockers) * stride
        } else {
            let aim = if self.is_centring { GridPoint::from(self.station.cell()) } else { beacon.point };
            let target = self.station.at.move_towards(aim.at, stride);
            self.is_centring &= target != aim.at;
            target
        };
        self.go(terrain.grid, member, &blockers, target + contact.push / zones.cells.cell_size);
        Ok(())
    }

    #[inline]
    fn find_beacon(&mut self, terrain: Terrain, member: &mut Member) -> Result<SteerTarget, Halt> {
        let cell = self.station.cell();
        match self.beacon {
            Some((known, era, beacon)) if known == cell && era == terrain.flow.revision() => {
                return Ok(beacon);
            }
            Some((_, era, _)) if era == terrain.flow.revision() => {}
            _ if terrain.grid.zones.is_sweep_clear(
                self.station,
                self.station,
                terrain.grid.steering_clearance(),
            ) => {}
            _ => return Err(Halt::Lost),
        }
        let beacon = *terrain.flow.cached_target(self.field, cell).ok_or(Halt::Unknown(cell))?;
        self.learn(terrain, member, beacon);
        Ok(beacon)
    }

    #[inline]
    fn check_progress(
        &self,
        crowd: &Crowd,
        member: &Member,
        contact: &Contact,
        left: f64,
        tick: f64,
    ) -> Result<(), Halt> {
        let waited = self.patience.waited(crowd.tick, tick);
        let was_blocked = self.side != 0.0 && f64::from(crowd.tick - self.blocked_at) * tick < KEEPS_SIDE;
        if crowd.has_gathered(member.gathering, member.radius, contact, left, waited) {
            Err(Halt::Gathered)
        } else if waited > GIVES_UP
            && (was_blocked || f64::from(crowd.tick - self.jostled_at) * tick > GIVES_UP)
        {
            Err(Halt::Blocked)
        } else if self.patience.has_run_out(crowd.tick, tick) {
            Err(Halt::Hopeless)
        } else {
            Ok(())
        }
    }

    /// Says whether that took a step.
    fn step_onto_cells(&mut self, grid: &Grid, member: &mut Member) -> Result<bool, Halt> {
        let (here, there) = (member.pos.truncate(), grid.zones.cells.to_world(self.station.at));
        let next = here.move_towards(there, member.stride.into());
        self.is_on_cells = next == there;
        let is_off = here.distance(there) > grid.physics().hull.skin / 16.0;
        if is_off {
            member.pos = grid.stride_in(self.station.zone, member.pos, next).ok_or(Halt::Blocked)?;
        }
        Ok(is_off)
    }

    /// Keeps to one side, as a hand on a wall does, unless the level is in the way there.
    fn way_round(&mut self, grid: &Grid, crowd: &Crowd, member: &Member, blockers: &Blockers) -> Vec2 {
        let look = 2.0 * f64::from(member.stride) / grid.zones.cells.cell_size;
        let open = |side: f32| {
            let is_open =
                |&(_, way): &(u32, Vec2)| self.admit(grid, member, self.station.at + way * look).is_some();
            blockers
                .way_round(member.heading, side.into())
                .filter(is_open)
                .map(|(turn, way)| (turn, side, way))
        };
        let is_fresh =
            self.side == 0.0 || f64::from(crowd.tick - self.blocked_at) * grid.physics().tick > KEEPS_SIDE;
        let found = match is_fresh {
            true => [1.0, -1.0].into_iter().filter_map(open).min_by_key(|&(turn, ..)| turn),
            false => open(self.side).or_else(|| open(-self.side)),
        };
        let (_, side, way) = found.unwrap_or((0, 1.0, Vec2::ZERO));
        (self.side, self.blocked_at) = (side, crowd.tick);
        way
    }

    /// Goes to a point, or slides along what is in the way.
    #[inline]
    fn go(&mut self, grid: &Grid, member: &mut Member, blockers: &Blockers, target: Vec2) {
        let (start, side) = (self.station.at, grid.zones.cells.cell_size);
        let attempt =
            |to: Vec2| blockers.allow((to - start) * side).then(|| self.admit(grid, member, to)).flatten();
        let (moved, is_snagged) = match attempt(target) {
            Some(moved) => (Some(moved), false),
            None => {
                let slid = slides(target - start).find_map(|slide| attempt(start + slide));
                let gain = slid.map_or(0.0, |(station, _)| (station.at - start).dot(member.heading));
                (slid, gain * side < 0.4 * f64::from(member.stride))
            }
        };
        self.is_centring |= is_snagged;
        if let Some((station, pos)) = moved {
            (self.station, member.pos, member.zone) = (station, pos, station.zone);
        }
    }

    /// Where it would stand after a straight move to a point, if it can make one.
    #[inline]
    fn admit(&self, grid: &Grid, member: &Member, at: Vec2) -> Option<(GridPoint, Vec3)> {
        let (zones, physics) = (&grid.zones, grid.physics());
        let (mut station, clearance) = (GridPoint { at, ..self.station }, grid.steering_clearance());
        let is_inside = |own: GridPoint| GridPoint::clamped_to(self.station.cell(), own.at, clearance) == own;
        if !(is_inside(self.station) && is_inside(station)) {
            station.zone = zones.sweep(Layer::Free, self.station, at, clearance)?;
        }
        let point = zones.cells.to_world(at);
        // Navcells know the level only at their middles, and a sharp corner may reach in between those.
        let may_graze = || {
            physics.class.width > 0.0
                && !physics.level.obstructions().is_empty()
                && !zones.is_in_the_open(station.cell())
        };
        let pos = match physics.level.tile_map() {
            Some(surface) if !may_graze() => point.extend(surface.floor_height(&physics.hull, point)),
            _ => grid.stride_in(station.zone, member.pos, point)?,
        };
        Some((station, pos))
    }
}
