//! Keeping to a route among bots that push.
//!
//! A pushed bot cannot hold a line or touch a corner. So it heads for the end of its leg from wherever
//! it is, and turns as soon as it can walk to the end of the next.

use super::context::{BotContext, BotView, room_grid};
use super::crowd::StuckTimer;
use super::route_follower::{RouteFollower, RouteStatus};
use crate::body::Move;
use crate::geometry::{Vec3, horizontal_distance};
use crate::nav::grid::ZonedPos;

/// Seconds between checks that the rest of the leg can still be walked.
const CHECK_SECONDS: f64 = 0.1;
/// Seconds after the last push at which plain steering takes over, and at which the pushes are forgotten.
const RECOVERY_SECONDS: f64 = 0.15;
const MEMORY_SECONDS: f64 = 2.0;
/// In radii, how far short of a corner a bot may turn.
const MAX_TURN_DISTANCE: f64 = 16.0;

pub enum PushOutcome {
    NotPushed,
    Steered(RouteStatus),
    /// The bot has been pushed to where it cannot walk to the end of its leg.
    OffRoute,
    JoinedGroup,
    Stuck,
}

#[derive(Clone)]
pub struct PushRecovery {
    pub stuck_timer: StuckTimer,
    last_push_tick: u32,
    last_check_tick: u32,
    is_off_line: bool,
}

impl PushRecovery {
    /// Steers a bot that has been pushed. A push sets `recovery`, and a while without one clears it.
    pub fn steer(
        recovery: &mut Option<Self>,
        follower: &mut RouteFollower,
        bot: &BotView,
        context: &BotContext,
    ) -> PushOutcome {
        let BotView { physics, body, .. } = *bot;
        let BotContext { crowd, contact, .. } = context;
        let now = crowd.tick;
        let seconds_since = |tick: u32| f64::from(now - tick) * physics.tick;
        recovery.take_if(|recovery| seconds_since(recovery.last_push_tick) > MEMORY_SECONDS);
        if contact.is_pushed {
            let stuck_timer = recovery.as_ref().map_or(StuckTimer::new(now), |earlier| earlier.stuck_timer);
            let last_check_tick = recovery.as_ref().map_or(0, |earlier| earlier.last_check_tick);
            *recovery = Some(Self { stuck_timer, last_push_tick: now, last_check_tick, is_off_line: true });
        }
        let Some(recovery) = recovery else { return PushOutcome::NotPushed };
        let is_walking = follower.ahead().first().is_some_and(|stage| stage.leg.movement == Move::Walk);
        if !recovery.is_off_line || !is_walking || !body.is_grounded {
            return PushOutcome::NotPushed;
        }

        let has_recovered = seconds_since(recovery.last_push_tick) > RECOVERY_SECONDS;
        if has_recovered || seconds_since(recovery.last_check_tick) >= CHECK_SECONDS {
            recovery.last_check_tick = now;
            recovery.is_off_line = !has_recovered;
            if !rejoin(follower, bot, context) {
                return PushOutcome::OffRoute;
            }
        }
        let left = follower.length_left(body.pos);
        recovery.stuck_timer.update(now, left, bot.radius / 2.0, contact.last_progress_tick);
        let waited = recovery.stuck_timer.seconds_waited(now, physics.tick);
        if has_recovered {
            PushOutcome::NotPushed
        } else if crowd.is_as_near_as_possible(bot.group, bot.radius, contact, left, waited) {
            if contact.touches_group {
                PushOutcome::JoinedGroup
            } else {
                PushOutcome::Steered(RouteStatus::Done)
            }
        } else if recovery.stuck_timer.has_run_out(now, physics.tick) {
            PushOutcome::Stuck
        } else {
            let (heading, distance) =
                (follower.ahead()[0].leg.to - body.pos).truncate().normalize_and_length();
            let speed =
                (physics.class.speed * contact.speed_share).min(distance / physics.tick.max(CHECK_SECONDS));
            PushOutcome::Steered(RouteStatus::Going(physics.intent_without_jump(body, heading * speed)))
        }
    }
}

/// Restarts the current walk, or if possible the next, from where the bot is. Returns whether that can be walked.
fn rejoin(follower: &mut RouteFollower, bot: &BotView, context: &BotContext) -> bool {
    let here = bot.zoned_pos();
    let can_walk = |to: Vec3| match room_grid(context.router) {
        Some(grid) => grid.can_walk(here, to),
        None => context.router.nav.navcells.can_walk(here.pos, to),
    };
    let is_clear_of_bots = |pos: Vec3| {
        let squares = context.standing_squares(bot, MAX_TURN_DISTANCE * bot.radius);
        let to = ZonedPos { pos, ..here };
        !squares.iter().any(|square| square.shrunk_to_exclude(here.pos).crosses(here, to, bot.physics))
    };
    let can_turn = matches!(follower.ahead(), [current, next, ..]
        if next.leg.movement == Move::Walk
            && horizontal_distance(here.pos, current.leg.to) <= MAX_TURN_DISTANCE * bot.radius
            && can_walk(next.leg.to)
            && is_clear_of_bots(next.leg.to));
    if can_turn {
        follower.stage += 1;
    }
    follower.resume_from(here.pos);
    can_turn || can_walk(follower.ahead()[0].leg.to)
}
