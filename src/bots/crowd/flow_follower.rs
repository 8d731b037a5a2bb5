//! Moving an agent along a flow field. It moves over the navcells, with no physics.

use super::agent::{Agent, ArrivalGroup};
use super::blockers::{Blockers, slides};
use super::contact::CrowdContact;
use super::neighbors::Crowd;
use super::stuck_timer::StuckTimer;
use crate::geometry::{Vec2, Vec3};
use crate::nav::flow::{FieldCache, FieldId, SteerTarget};
use crate::nav::grid::Grid;
use crate::nav::grid::zones::{Cell, GridPoint, Layer, Window};

/// Seconds for which a bot keeps to the side that it chose, after it was last blocked.
const KEEP_SIDE_SECONDS: f64 = 1.0;
/// Seconds without getting nearer, after which a bot asks for a path round what blocks it.
const MAX_BLOCKED_SECONDS: f64 = 2.5;
/// In cells, the least gain that counts as progress, however small the bot.
const MIN_PROGRESS: f64 = 0.01;
/// In strides. A slide that gains less is caught on a corner.
const MIN_SLIDE_GAIN: f64 = 0.4;

/// Why a follower cannot go on by itself.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum FlowStop {
    /// This cell's steer target is not in the cache. Nothing has moved.
    NeedsTarget(Cell),
    /// The agent is on the field's last steer target.
    AtGoal(SteerTarget),
    InRange,
    /// The agent has joined the bots that stand at the goal.
    JoinedGroup,
    /// Standing bots or the level keep the agent from the way that the field gives.
    Blocked,
    /// The agent is in a queue that does not move.
    Stuck,
    /// The navcells under the agent have changed.
    OffGrid,
}

#[derive(Clone, Copy, Debug)]
pub struct FlowFollower {
    field: FieldId,
    /// Where the agent is; or, until it `is_on_cells`, the nearest point on the navcells.
    point: GridPoint,
    is_on_cells: bool,
    /// The last steer target, after the cell and the cache's revision that it is for.
    target: Option<(Cell, u64, SteerTarget)>,
    /// How near to the goal will do, in cells.
    within: f64,
    /// Whether the agent is making for its cell's center, from which the steer target is sure to be in reach.
    is_centering: bool,
    /// The side on which the agent goes round standing bots: 1 or -1, or 0 until it first has to.
    side: f32,
    last_blocked_tick: u32,
    last_push_tick: u32,
    stuck_timer: StuckTimer,
}

impl FlowFollower {
    pub fn new(field: FieldId, point: GridPoint, within: f64, now: u32) -> Self {
        Self {
            field,
            point,
            is_on_cells: false,
            target: None,
            within,
            is_centering: false,
            side: 0.0,
            last_blocked_tick: 0,
            last_push_tick: 0,
            stuck_timer: StuckTimer::new(now),
        }
    }

    /// The window of the grid that the follower moves on.
    pub fn window(&self) -> Window {
        self.field.window
    }

    pub fn has_same_goal(&self, other: &Self) -> bool {
        self.field == other.field && self.within == other.within
    }

    /// Follows a body that a game has moved. If the navcells do not lead there, the agent walks back to them.
    pub fn follow_body(&mut self, grid: &Grid, pos: Vec3) {
        let at = grid.zones.cells.to_grid(pos.truncate());
        let zone = grid.zones.sweep(Layer::Free, self.point, at, grid.steering_clearance());
        self.is_on_cells = zone.is_some();
        if let Some(zone) = zone {
            self.point = GridPoint { zone, at };
        }
    }

    /// Answers [`FlowStop::NeedsTarget`], with a target from this `revision` of the cache.
    pub fn set_target(&mut self, agent: &mut Agent, target: SteerTarget, revision: u64) {
        let old = self.target.replace((self.point.cell(), revision, target));
        self.is_centering = false;
        if old.is_none_or(|(_, old_revision, old)| old.goal != target.goal || old_revision != revision) {
            // The way that is left may well be longer, which is no sign of being stuck.
            self.stuck_timer.forget_distance();
            agent.group = agent.group.and(Some(ArrivalGroup::new(self.field.goals, target.goal)));
        }
    }

    /// Moves the agent by one tick.
    #[inline]
    pub fn step(
        &mut self,
        grid: &Grid,
        fields: &FieldCache,
        crowd: &Crowd,
        agent: &mut Agent,
    ) -> Result<(), FlowStop> {
        let cell_size = grid.zones.cells.cell_size;
        let target = self.find_target(grid, fields, agent)?;
        if !self.is_on_cells && self.step_onto_cells(grid, agent)? {
            return Ok(());
        }
        let (direction, distance) = (target.point.at - self.point.at).normalize_and_length();
        if distance == 0.0 {
            return Err(FlowStop::AtGoal(target));
        } else if distance + target.cost_to_goal <= self.within {
            return Err(FlowStop::InRange);
        }
        agent.heading = direction;
        let contact = crowd.moving_contact(agent);
        let blockers =
            crowd.find_blockers(agent, |other| agent.is_level_with(other, grid.physics(), Some(grid)));

        let cost_left = target.cost_from(self.point.at, grid.zones.costs.of(self.point.cell()));
        let min_gain = (agent.radius / cell_size / 2.0).max(MIN_PROGRESS);
        self.stuck_timer.update(crowd.tick, cost_left, min_gain, contact.last_progress_tick);
        agent.last_progress_tick = self.stuck_timer.last_progress_tick;
        if contact.is_pushed {
            self.last_push_tick = crowd.tick;
        }
        let left = (distance + target.cost_to_goal) * cell_size;
        self.check_progress(crowd, agent, &contact, left, grid.physics().tick)?;

        let stride = f64::from(agent.stride) * contact.speed_share / cell_size;
        self.is_centering &= !contact.is_pushed;
        let next = if blockers.block(direction, distance * cell_size) {
            self.point.at + self.way_round(grid, crowd, agent, &blockers) * stride
        } else {
            let towards = if self.is_centering { GridPoint::from(self.point.cell()) } else { target.point };
            let next = self.point.at.move_towards(towards.at, stride);
            self.is_centering &= next != towards.at;
            next
        };
        self.move_or_slide(grid, agent, &blockers, next + contact.push / cell_size);
        Ok(())
    }

    #[inline]
    fn find_target(
        &mut self,
        grid: &Grid,
        fields: &FieldCache,
        agent: &mut Agent,
    ) -> Result<SteerTarget, FlowStop> {
        let cell = self.point.cell();
        if let Some((target_cell, revision, target)) = self.target
            && revision == fields.revision()
        {
            if target_cell == cell {
                return Ok(target);
            }
        } else if !grid.zones.is_sweep_clear(self.point, self.point, grid.steering_clearance()) {
            return Err(FlowStop::OffGrid);
        }
        let target = *fields.cached_target(self.field, cell).ok_or(FlowStop::NeedsTarget(cell))?;
        self.set_target(agent, target, fields.revision());
        Ok(target)
    }

    #[inline]
    fn check_progress(
        &self,
        crowd: &Crowd,
        agent: &Agent,
        contact: &CrowdContact,
        left: f64,
        tick: f64,
    ) -> Result<(), FlowStop> {
        let waited = self.stuck_timer.seconds_waited(crowd.tick, tick);
        let was_blocked =
            self.side != 0.0 && f64::from(crowd.tick - self.last_blocked_tick) * tick < KEEP_SIDE_SECONDS;
        if crowd.is_as_near_as_possible(agent.group, agent.radius, contact, left, waited) {
            Err(FlowStop::JoinedGroup)
        } else if waited > MAX_BLOCKED_SECONDS
            && (was_blocked || f64::from(crowd.tick - self.last_push_tick) * tick > MAX_BLOCKED_SECONDS)
        {
            Err(FlowStop::Blocked)
        } else if self.stuck_timer.has_run_out(crowd.tick, tick) {
            Err(FlowStop::Stuck)
        } else {
            Ok(())
        }
    }

    /// Returns whether the agent had to take a step.
    fn step_onto_cells(&mut self, grid: &Grid, agent: &mut Agent) -> Result<bool, FlowStop> {
        let here = agent.pos.truncate();
        let there = grid.zones.cells.to_world(self.point.at);
        let next = here.move_towards(there, agent.stride.into());
        self.is_on_cells = next == there;
        let is_off = here.distance(there) > grid.physics().hull.skin / 16.0;
        if is_off {
            agent.pos = grid.stride_in(self.point.zone, agent.pos, next).ok_or(FlowStop::Blocked)?;
        }
        Ok(is_off)
    }

    /// Keeps to one side, as a hand on a wall does, unless the level is in the way there.
    fn way_round(&mut self, grid: &Grid, crowd: &Crowd, agent: &Agent, blockers: &Blockers) -> Vec2 {
        let look_ahead = 2.0 * f64::from(agent.stride) / grid.zones.cells.cell_size;
        let try_side = |side: f32| {
            let (turn, way) = blockers.way_round(agent.heading, side.into())?;
            self.try_move(grid, agent, self.point.at + way * look_ahead)?;
            Some((turn, side, way))
        };
        let may_choose_side = self.side == 0.0
            || f64::from(crowd.tick - self.last_blocked_tick) * grid.physics().tick > KEEP_SIDE_SECONDS;
        let found = if may_choose_side {
            [1.0, -1.0].into_iter().filter_map(try_side).min_by_key(|&(turn, ..)| turn)
        } else {
            try_side(self.side).or_else(|| try_side(-self.side))
        };
        let (_, side, way) = found.unwrap_or((0, 1.0, Vec2::ZERO));
        self.side = side;
        self.last_blocked_tick = crowd.tick;
        way
    }

    #[inline]
    fn move_or_slide(&mut self, grid: &Grid, agent: &mut Agent, blockers: &Blockers, next: Vec2) {
        let start = self.point.at;
        let cell_size = grid.zones.cells.cell_size;
        let attempt = |to: Vec2| {
            if blockers.allow((to - start) * cell_size) { self.try_move(grid, agent, to) } else { None }
        };
        let mut moved = attempt(next);
        if moved.is_none() {
            moved = slides(next - start).find_map(|slide| attempt(start + slide));
            let gain = moved.map_or(0.0, |(point, _)| (point.at - start).dot(agent.heading));
            self.is_centering |= gain * cell_size < MIN_SLIDE_GAIN * f64::from(agent.stride);
        }
        if let Some((point, pos)) = moved {
            self.point = point;
            agent.pos = pos;
            agent.zone = grid.zones.level_zone(point.zone).unwrap_or(agent.zone);
        }
    }

    /// Where the agent would stand after a straight move to a point, if it can make one.
    #[inline]
    fn try_move(&self, grid: &Grid, agent: &Agent, at: Vec2) -> Option<(GridPoint, Vec3)> {
        let zones = &grid.zones;
        let physics = grid.physics();
        let clearance = grid.steering_clearance();
        let mut point = GridPoint { at, ..self.point };
        let is_inside = |own: GridPoint| GridPoint::clamped_to(self.point.cell(), own.at, clearance) == own;
        if !(is_inside(self.point) && is_inside(point)) {
            point.zone = zones.sweep(Layer::Free, self.point, at, clearance)?;
        }
        let xy = zones.cells.to_world(at);
        // Navcells know the level only at their centers, and a sharp corner may reach in between those.
        let may_graze = || {
            physics.class.width > 0.0
                && !physics.level.obstructions().is_empty()
                && !zones.is_in_the_open(point.cell())
        };
        let pos = match physics.level.tile_map() {
            Some(tile_map) if !may_graze() => xy.extend(tile_map.floor_height(&physics.hull, xy)),
            _ => grid.stride_in(point.zone, agent.pos, xy)?,
        };
        Some((point, pos))
    }
}
