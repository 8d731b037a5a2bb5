//! The three things that move a bot in a tick: its own step, a push, and a flow field.

use super::bot::Bot;
use super::context::{BotContext, BotView, room_grid};
use super::crowd::{Agent, Blockers, Role, slides};
use super::journey::Action;
use super::order::Status;
use super::route_follower::{Corners, RouteStatus};
use crate::body::{Body, Intent};
use crate::geometry::{Vec2, Vec3, horizontal_distance};
use crate::nav::grid::{Grid, ZonedPos};
use crate::waypoints::Router;

impl Bot {
    /// Decides what to do, and steps the body.
    pub fn tick(&mut self, context: &BotContext) {
        if !self.is_active() && (self.physics.mover_times.are_at_rest() || !self.is_alive()) {
            return;
        }
        if context.flow_stop.is_some() {
            self.body.velocity = Vec3::ZERO;
        }
        let Some(intent) = self.choose_intent(context) else { return };
        let before = self.body;
        match &mut self.external {
            Some(external) => external.tick(&self.physics, &mut self.body, intent),
            None => self.physics.step(&mut self.body, intent),
        }
        self.constrain_step(before, context);
        self.find_zone(context.router, None);
        if self.is_going() {
            self.facing = self.body.velocity.truncate().normalize_or(self.facing);
        }
        // A game decides for itself what kills.
        if self.external.is_none() && self.physics.is_dead(self.body.pos) {
            let how = if self.physics.is_out_of_level(self.body.pos) {
                "fell out of the level"
            } else {
                "touched something harmful"
            };
            self.kill(format!("it {how} at {}", self.physics.level.frame.format_position(self.body.pos)));
        }
    }

    /// `None` while a flow field moves the bot.
    fn choose_intent(&mut self, context: &BotContext) -> Option<Intent> {
        let BotView { radius, zone, group, .. } = self.view();
        let view = BotView { physics: &self.physics, body: &self.body, radius, zone, group };
        if let (Status::Moving, Some(journey)) = (self.status, &mut self.journey) {
            let action = journey.advance(&view, context);
            self.events.append(&mut journey.events);
            match action {
                Ok(Action::Steer(intent)) => return Some(intent),
                Ok(Action::FollowField) => return None,
                Ok(Action::Wait) => {}
                Ok(Action::Arrive(reason)) => self.end_order(Status::Arrived, reason),
                Err((status, reason)) => self.end_order(status, Some(reason)),
            }
        } else if self.controls.is_some() {
            return self.controls;
        } else if let Some(follower) = &mut self.way_off_site {
            match follower.steer(&self.physics, &self.body, Corners::AtSpeed) {
                RouteStatus::Going(intent) => return Some(intent),
                _ => self.way_off_site = None,
            }
        }
        // With nowhere to go, the body falls, drifts or brakes.
        let speed = self.body.velocity.length();
        if !self.body.is_grounded || self.physics.is_swimming(self.body.pos) && speed > self.physics.hull.skin
        {
            return Some(Intent::default());
        }
        if speed * self.physics.tick < self.physics.hull.skin {
            self.body.velocity = Vec3::ZERO;
        }
        Some(self.physics.intent_without_jump(&self.body, Vec2::ZERO))
    }

    /// Slides the step from `before` along what the physics does not know of: standing bots, and a room's zones.
    fn constrain_step(&mut self, before: Body, context: &BotContext) {
        let physics = &self.physics;
        let motion = self.body.pos - before.pos;
        let room = room_grid(context.router);
        let avoids_bots = before.is_grounded && self.role() == Role::Moving;
        let squares =
            if avoids_bots { context.standing_squares(&self.view(), motion.length()) } else { Vec::new() };
        if room.is_none() && squares.is_empty() {
            return;
        }
        let from = ZonedPos { pos: before.pos, zone: self.zone };
        let try_move = |body: Body| {
            let to = move_in_zones(room, from, body.pos)?;
            let is_blocked =
                squares.iter().any(|square| square.shrunk_to_exclude(from.pos).crosses(from, to, physics));
            if is_blocked { None } else { Some((body, to.zone)) }
        };
        let try_slide = |axis: Vec3| {
            let pos = physics.walk_step(before.pos, (before.pos + motion * axis).truncate()).ok()?;
            try_move(Body { pos, velocity: self.body.velocity * axis, ..before })
        };
        let axes = if motion.x.abs() >= motion.y.abs() { [Vec3::X, Vec3::Y] } else { [Vec3::Y, Vec3::X] };
        let moved = try_move(self.body).or_else(|| axes.into_iter().find_map(try_slide));
        let (body, zone) = moved.unwrap_or((Body::standing(before.pos), self.zone));
        self.body = body;
        self.set_zone(zone);
    }

    /// Moves the bot by a push, sliding along walls, ledges and standing bots. Returns whether it moved.
    pub fn apply_push(&mut self, push: Vec2, blockers: &Blockers, router: Router) -> bool {
        let physics = &self.physics;
        let from = self.zoned_pos();
        // A bot that is on a ledge's edge already may only be pushed back from it.
        let is_safe = |pos| {
            if physics.level.tile_map().is_some() || physics.check_margin(pos).is_ok() {
                return true;
            }
            let secure = physics.away_from_edges(from.pos);
            horizontal_distance(pos, secure) < horizontal_distance(from.pos, secure)
        };
        let try_move = |motion: Vec2| {
            let pos = physics.walk_step(from.pos, from.pos.truncate() + motion).ok()?;
            if is_safe(pos) { move_in_zones(room_grid(router), from, pos) } else { None }
        };
        let motions = [push].into_iter().chain(slides(push));
        let Some(to) = motions.filter(|&motion| blockers.allow(motion)).find_map(try_move) else {
            return false;
        };
        self.body.pos = to.pos;
        self.set_zone(to.zone);
        self.find_zone(router, None);
        true
    }

    /// Puts the body where the flow field has brought the bot's agent.
    #[inline]
    pub fn move_to_agent(&mut self, agent: &Agent, tick_rate: f64) {
        self.body.velocity = ((agent.pos - self.body.pos) * tick_rate).with_z(0.0);
        self.body.pos = agent.pos;
        if agent.heading != Vec2::ZERO {
            self.facing = agent.heading;
        }
        if self.zone.unwrap_or(0) != agent.zone {
            self.set_zone(Some(agent.zone));
        }
    }
}

/// Where a straight move ends, unless a room's zones forbid it.
fn move_in_zones(room: Option<&Grid>, from: ZonedPos, pos: Vec3) -> Option<ZonedPos> {
    let Some(grid) = room else { return Some(ZonedPos { pos, ..from }) };
    Some(ZonedPos { pos, zone: Some(grid.zone_after(from, pos)?) })
}
