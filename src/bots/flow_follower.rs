//! Moving a bot along a flow field. It moves over the navcells, with no physics.

use super::crowd::{ArrivalGroup, Avoidance, Blockers, Contact, Halt, Neighbors, Priority, Wish};
use super::ground::slides;
use super::progress::Progress;
use crate::geometry::{Vec2, Vec3};
use crate::nav::flow::{FieldCache, FieldId, SteerTarget};
use crate::nav::grid::zones::{Cell, GridPoint, Layer, Window};
use crate::nav::grid::{Grid, ZonedPos};

/// Seconds without getting nearer, with no bot in the way, after which the field has failed.
const MAX_STALL_SECONDS: f64 = 2.5;
/// A slide that gains less than this share of the step is caught on a corner.
const MIN_SLIDE_GAIN: f64 = 0.4;

/// What a follower has to know of its field before it can move. Finding out may change the cache, so it is not done on all threads.
#[derive(Clone, Copy, Debug)]
pub enum FieldQuery {
    Target(Cell),
    /// The bot is on the field's last steer target, and the very goal is wanted.
    End(SteerTarget),
}

/// Why a follower has not moved.
#[derive(Clone, Copy, Debug)]
pub enum FlowStop {
    Query(FieldQuery),
    /// The bot is near enough to the one that it follows, or the navcells under it have changed.
    Replan,
    /// The level keeps the bot from the way that the field gives.
    Blocked,
}

pub struct FlowStep {
    pub to: ZonedPos,
    /// Why the bot may get no nearer.
    pub halt: Option<Halt>,
    /// For how many more ticks the bot may go on just so, unless it touches another. That spares a large crowd most of its steering.
    pub coasting_ticks: u32,
}

#[derive(Clone, Copy, Debug)]
pub struct FlowFollower {
    field: FieldId,
    /// Where the bot is; or, until it `is_on_cells`, the nearest point on the navcells.
    point: GridPoint,
    /// The last steer target, after the cell and the cache's revision that it is for.
    target: Option<(Cell, u64, SteerTarget)>,
    /// What the target's cell costs.
    rate: f32,
    /// How near to the goal the field ends, in cells.
    handover: f64,
    disturbed_tick: u32,
    is_on_cells: bool,
    /// Whether the bot is making for its cell's center, from which the steer target is sure to be in reach.
    is_centering: bool,
    /// Whether the bot may have gone on from `point` by itself.
    may_coast: bool,
}

impl FlowFollower {
    pub fn new(field: FieldId, point: GridPoint, handover: f64, now: u32) -> Self {
        Self {
            field,
            point,
            target: None,
            rate: 1.0,
            handover,
            disturbed_tick: now,
            is_on_cells: false,
            is_centering: false,
            may_coast: false,
        }
    }

    /// The window of the grid that the follower moves on.
    #[inline]
    pub fn window(&self) -> Window {
        self.field.terrain.window
    }

    /// The group at the goal that the bot is making for.
    #[inline]
    pub fn group(&self) -> ArrivalGroup {
        ArrivalGroup::new(self.field.goals, self.target.map_or(0, |(.., target)| target.goal))
    }

    /// Follows a body that has coasted, or that a game has moved. If the navcells do not lead there, the bot walks back to them.
    #[inline]
    pub fn follow_body(&mut self, grid: &Grid, pos: Vec3) {
        self.may_coast = false;
        let point = self.sweep(grid, grid.zones.cells.to_grid(pos.truncate()));
        self.is_on_cells = point.is_some();
        self.point = point.unwrap_or(self.point);
    }

    /// Answers [`FieldQuery::Target`], with a target and its cell's cost from this `revision` of the cache.
    #[inline]
    pub fn set_target(&mut self, (target, rate): (SteerTarget, f64), revision: u64, progress: &mut Progress) {
        let old = self.target.replace((self.point.cell(), revision, target));
        self.rate = rate as f32;
        self.is_centering = false;
        if old.is_none_or(|(_, old_revision, old)| old.goal != target.goal || old_revision != revision) {
            progress.change_way();
        }
    }

    /// One tick. `range` is how near the bot has to get.
    #[inline]
    pub fn step(
        &mut self,
        (grid, fields): (&Grid, &FieldCache),
        (neighbors, contact): (&Neighbors, &Contact),
        avoidance: &mut Avoidance,
        progress: &mut Progress,
        range: f64,
    ) -> Result<FlowStep, FlowStop> {
        let Neighbors { agent, crowd, .. } = *neighbors;
        let cell_size = grid.zones.cells.cell_size;
        if self.may_coast {
            self.follow_body(grid, agent.pos);
        }
        let target = self.find_target(grid, fields, progress)?;
        if !self.is_on_cells
            && let Some(pos) = self.step_onto_cells(grid, agent.pos, agent.stride.into())?
        {
            return Ok(FlowStep { to: self.zoned(grid, pos), halt: None, coasting_ticks: 0 });
        }
        let (heading, distance) = (target.point.at - self.point.at).normalize_and_length();
        if distance == 0.0 {
            return Err(FlowStop::Query(FieldQuery::End(target)));
        } else if distance + target.cost_to_goal <= self.handover {
            return Err(FlowStop::Replan);
        }

        let rate = f64::from(self.rate);
        let cost_left = (distance * rate + target.cost_to_goal) * cell_size;
        progress.update(cost_left, rate, grid.physics().class.size() / 2.0, agent, crowd);
        let wish = Wish {
            heading,
            distance: distance * cell_size,
            left: (distance + target.cost_to_goal) * cell_size,
            range,
            seconds_held: progress.seconds_held(crowd),
            seconds_jammed: progress.seconds_jammed(),
            priority: Priority::Normal,
            is_queuing: false,
        };
        let blockers = neighbors.blockers();
        let clip = |motion: Vec2| {
            slides(motion)
                .find(|&motion| self.sweep(grid, self.point.at + motion / cell_size).is_some())
                .unwrap_or_default()
        };
        let steering = avoidance.steer(&wish, neighbors, contact, &blockers, clip);
        progress.note_neighbors(&steering, crowd);

        let stride = f64::from(agent.stride);
        if steering.is_disturbed {
            self.disturbed_tick = crowd.now;
        } else if wish.seconds_held.min(crowd.seconds_since(self.disturbed_tick)) > MAX_STALL_SECONDS {
            return Err(FlowStop::Blocked);
        }
        let (motion, push) = (steering.motion / cell_size, steering.push / cell_size);
        self.is_centering &=
            !avoidance.is_waiting && blockers.is_empty() && (motion + push).dot(heading) > 0.0;
        let was_centering = self.is_centering;
        let (own, push) = if self.is_centering {
            let center = GridPoint::from(self.point.cell()).at;
            let next = self.point.at.move_towards(center, stride / cell_size);
            self.is_centering = next != center;
            (next, Vec2::ZERO)
        } else if !steering.is_disturbed {
            (self.point.at.move_towards(target.point.at, stride / cell_size), push)
        } else if avoidance.is_waiting {
            (self.point.at + motion, push)
        } else {
            (self.point.at + motion.clamp_length_max(distance), push)
        };
        let start = self.point.at;
        let pos = self.move_or_slide(
            grid,
            agent.pos,
            &blockers,
            own,
            push,
            if avoidance.is_waiting || !blockers.is_empty() { Vec2::ZERO } else { heading },
        );

        let ticks = crowd.ticks_before_look(agent);
        let end = own + (own - start) * f64::from(ticks);
        self.may_coast = ticks > 0
            && avoidance.has_clear_run()
            && !(contact.is_pushed || was_centering)
            && blockers.is_empty()
            && (self.point.at, pos.z) == (own, agent.pos.z)
            && start.distance_squared(end) < distance * distance
            && self
                .try_move(grid, pos, end)
                .is_some_and(|(point, end)| (point.zone, end.z) == (self.point.zone, pos.z));
        let coasting_ticks = if self.may_coast { ticks } else { 0 };
        Ok(FlowStep { to: self.zoned(grid, pos), halt: steering.halt, coasting_ticks })
    }

    #[inline]
    fn zoned(&self, grid: &Grid, pos: Vec3) -> ZonedPos {
        ZonedPos { pos, zone: grid.zones.level_zone(self.point.zone) }
    }

    #[inline]
    fn find_target(
        &mut self,
        grid: &Grid,
        fields: &FieldCache,
        progress: &mut Progress,
    ) -> Result<SteerTarget, FlowStop> {
        let cell = self.point.cell();
        if let Some((target_cell, revision, target)) = self.target
            && revision == fields.revision()
        {
            if target_cell == cell {
                return Ok(target);
            }
        } else if !grid.zones.is_sweep_clear(self.point, self.point, grid.steering_clearance()) {
            return Err(FlowStop::Replan);
        }
        let (target, rate) =
            fields.cached_target(self.field, cell).ok_or(FlowStop::Query(FieldQuery::Target(cell)))?;
        self.set_target((target, rate), fields.revision(), progress);
        Ok(target)
    }

    /// Gives where the bot gets to, if it has to take a step.
    fn step_onto_cells(&mut self, grid: &Grid, pos: Vec3, stride: f64) -> Result<Option<Vec3>, FlowStop> {
        let there = grid.zones.cells.to_world(self.point.at);
        let next = pos.truncate().move_towards(there, stride);
        self.is_on_cells = next == there;
        let is_off = pos.truncate().distance(there) > grid.physics().hull.skin / 16.0;
        is_off.then(|| grid.stride_in(self.point.zone, pos, next).ok_or(FlowStop::Blocked)).transpose()
    }

    /// Moves to `own` and on by `push`, both in cells; or as nearly so as there is room for. `heading` is the way that the field has room for.
    #[inline]
    fn move_or_slide(
        &mut self,
        grid: &Grid,
        from: Vec3,
        blockers: &Blockers,
        own: Vec2,
        push: Vec2,
        heading: Vec2,
    ) -> Vec3 {
        let start = self.point.at;
        let cell_size = grid.zones.cells.cell_size;
        let attempt = |to: Vec2| {
            if blockers.allow((to - start) * cell_size) { self.try_move(grid, from, to) } else { None }
        };
        let mut moved = attempt(own + push);
        if moved.is_none() {
            let motion = blockers.slide((own + push - start) * cell_size) / cell_size;
            moved = slides(motion).find_map(|slide| attempt(start + slide));
            // In a gap that only just has room, any push to the side would stop the bot.
            let ahead = heading * (own + push - start).dot(heading).max(0.0);
            let gain = moved.map_or(0.0, |(point, _)| (point.at - start).dot(ahead));
            if gain < MIN_SLIDE_GAIN * ahead.length_squared() {
                let straight = attempt(start + ahead);
                self.is_centering = straight.is_none();
                moved = straight.or(moved);
            }
        }
        let Some((point, pos)) = moved else { return from };
        self.point = point;
        pos
    }

    /// Where a straight move over the navcells ends, if the bot can make one.
    #[inline]
    fn sweep(&self, grid: &Grid, at: Vec2) -> Option<GridPoint> {
        let clearance = grid.steering_clearance();
        let mut point = GridPoint { at, ..self.point };
        let is_inside = |own: GridPoint| GridPoint::clamped_to(self.point.cell(), own.at, clearance) == own;
        if !(is_inside(self.point) && is_inside(point)) {
            point.zone = grid.zones.sweep(Layer::Free, self.point, at, clearance)?;
        }
        Some(point)
    }

    /// As [`Self::sweep`], with where the body would stand.
    #[inline]
    fn try_move(&self, grid: &Grid, from: Vec3, at: Vec2) -> Option<(GridPoint, Vec3)> {
        let (zones, physics) = (&grid.zones, grid.physics());
        let point = self.sweep(grid, at)?;
        let xy = zones.cells.to_world(at);
        // Navcells know the level only at their centers, and a sharp corner may reach in between those.
        let may_graze = || {
            physics.class.width > 0.0
                && !physics.level.obstructions().is_empty()
                && !zones.is_in_the_open(point.cell())
        };
        let pos = match physics.level.tile_map() {
            Some(tile_map) if !may_graze() => xy.extend(tile_map.floor_height(&physics.hull, xy)),
            _ => grid.stride_in(point.zone, from, xy)?,
        };
        Some((point, pos))
    }
}
