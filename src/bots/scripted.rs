//! A bot that a script moves: over a link of the script's own kind, or in a glide.
//!
//! While a script takes a bot over a link, it may give the bot orders of its own. The order that led to the link is then set aside, and
//! whatever others do to the bot's order is done to that one.

use std::mem::swap;
use std::sync::Arc;

use super::bot::Bot;
use super::crowd::{Turn, TurnState};
use super::journey::{Ending, Journey, JourneyState};
use super::order::{Goal, Order, Status};
use super::reason::Reason;
use super::traversal::{Glide, SetAside, Traversal};
use crate::body::{Body, StandError};
use crate::geometry::{Vec3, offset_up};
use crate::waypoints::{Router, Stage};

impl Bot {
    /// Call this when the journey has come to a link that a script travels.
    pub(super) fn begin_traversal(&mut self) {
        if let Some(Journey { state: JourneyState::Scripted { stage, is_script_over: false }, .. }) =
            self.active_journey()
            && self.traversal.is_none()
        {
            let other = SetAside { journey: None, status: Status::Idle, reason: None, number: 0 };
            self.traversal =
                Some(Box::new(Traversal { stage: **stage, other, is_inner: false, has_begun: false }));
        }
    }

    /// Notes that the script begins. False if the bot is at no link for it.
    pub fn accept_traversal(&mut self) -> bool {
        self.traversal.as_mut().map(|traversal| traversal.has_begun = true).is_some()
    }

    /// Goes on with the outer order, now that the script has ended.
    pub fn end_traversal(&mut self) {
        if self.has_inner_order() {
            self.end_order(Ending(Status::Cancelled, Some("the link's `travel` has ended".into())));
        }
        self.traversal = None;
        if let Some(Journey { state: JourneyState::Scripted { is_script_over, .. }, .. }) = &mut self.journey
        {
            *is_script_over = true;
        }
    }

    /// Keeps the bot off the links of these kinds. If it has just come to one, it turns away.
    pub fn set_barred_kinds(&mut self, kinds: Vec<&'static str>, now: u32) {
        let is_barred = |stage: &Stage| kinds.contains(&stage.leg.movement.kind());
        let is_at_one = self.traversal.take_if(|it| !it.has_begun && is_barred(&it.stage)).is_some();
        if self.traversal.is_none()
            && let Some(journey) = &mut self.journey
        {
            match &mut journey.state {
                JourneyState::OnRoute(plan)
                    if plan.corridor.follower.ahead().first().is_some_and(is_barred) =>
                {
                    journey.drop_plan(now)
                }
                JourneyState::OnRoute(plan) => {
                    plan.is_stale |= plan.corridor.follower.ahead().iter().any(is_barred)
                }
                JourneyState::Scripted { .. } if is_at_one => journey.drop_plan(now),
                _ => {}
            }
        }
        self.barred_kinds = kinds;
    }

    pub fn has_barred_kinds(&self) -> bool {
        !self.barred_kinds.is_empty()
    }

    pub fn is_traversing(&self) -> bool {
        self.traversal.is_some()
    }

    #[inline]
    pub(super) fn has_inner_order(&self) -> bool {
        self.traversal.as_ref().is_some_and(|traversal| traversal.is_inner)
    }

    /// The turn that the bot holds for as long as the script runs.
    #[inline]
    pub(super) fn traversal_turn(&self) -> Option<Turn> {
        let leg = self.traversal.as_ref()?.stage.leg;
        Some(Turn { leg, state: TurnState::Taken, asked_tick: 0, distance: 0.0, seat: 0 })
    }

    /// Does something to the order that others know of, whether or not that is set aside.
    pub(super) fn with_outer_order<T>(&mut self, action: impl FnOnce(&mut Self) -> T) -> T {
        if !self.has_inner_order() {
            return action(self);
        }
        let avoidance = self.avoidance;
        self.swap_orders();
        let result = action(self);
        self.swap_orders();
        self.avoidance = avoidance;
        result
    }

    /// As [`Self::give_order`], from the script that is taking the bot over a link.
    pub fn give_inner_order(&mut self, mut order: Arc<Order>, router: Router, now: u32) -> u64 {
        if !self.is_traversing() {
            return self.give_order(order, router, now);
        }
        Arc::make_mut(&mut order).routing.avoid.scripted = true;
        if self.has_inner_order() && self.active_journey().is_some_and(|journey| journey.order == order) {
            return self.order_number;
        }
        self.stop_inner_order("it was given another order");
        self.swap_orders();
        self.start_order(order, router, now)
    }

    pub fn stop_inner_order(&mut self, reason: &'static str) {
        if self.has_inner_order() {
            self.end_order(Ending(Status::Cancelled, Some(reason.into())));
        }
    }

    /// How the outer order stands, or the script's last. `None` if that is the one being carried out.
    pub(super) fn status_set_aside(&self, is_inner: bool) -> Option<(u64, Status, Option<&Reason>)> {
        let Traversal { other, .. } = self.traversal.as_deref().filter(|it| it.is_inner != is_inner)?;
        Some((other.number, other.status, other.reason.as_ref()))
    }

    pub(super) fn swap_orders(&mut self) {
        if let Some(Traversal { other, is_inner, .. }) = self.traversal.as_deref_mut() {
            swap(&mut self.journey, &mut other.journey);
            swap(&mut self.status, &mut other.status);
            swap(&mut self.reason, &mut other.reason);
            swap(&mut self.order_number, &mut other.number);
            *is_inner = !*is_inner;
        }
    }

    /// Gives an order to carry the body through the air, whatever is in the way. With no `seconds`, it goes at its own speed.
    pub fn glide(
        &mut self,
        to: Vec3,
        seconds: Option<f64>,
        arc: f64,
        give: impl FnOnce(&mut Self, Order) -> u64,
    ) -> Result<u64, StandError> {
        let to = self.body_at(to)?.pos;
        let number = give(self, Order::to(Goal::Position(to.into())));
        let is_held = self.is_traversing() && !self.has_inner_order();
        if let Some(journey) = self.journey.as_mut().filter(|_| self.status == Status::Moving && !is_held) {
            journey.state = JourneyState::Gliding;
            journey.request = None;
            let from = self.body.pos;
            let seconds = seconds.unwrap_or(from.distance(to) / self.gait.top_speed());
            self.glide = Some(Box::new(Glide { from, to, arc, seconds, elapsed: 0.0 }));
            self.body.is_grounded = false;
        }
        Ok(number)
    }

    /// One tick of a glide. It goes on to its end even if its order does not, since the body may be over nothing.
    pub(super) fn advance_glide(&mut self) {
        let Some(glide) = self.glide.as_deref_mut() else { return };
        glide.elapsed += self.physics.tick;
        let Glide { from, to, arc, seconds, elapsed } = *glide;
        let share = elapsed / seconds;
        if elapsed + self.physics.tick / 2.0 < seconds {
            let pos = offset_up(from.lerp(to, share), 4.0 * arc * share * (1.0 - share));
            self.body = Body {
                pos,
                velocity: (pos - self.body.pos) / self.physics.tick,
                is_grounded: false,
                ..self.body
            };
        } else {
            self.glide = None;
            self.body = self.body_at(to).unwrap_or(Body::standing(to));
            if let Some(Journey { state: JourneyState::Gliding, .. }) = self.active_journey() {
                self.end_order(Ending(Status::Arrived, None));
            }
        }
        self.facing = (to - from).truncate().normalize_or(self.facing);
        self.mesh_point = None;
        if let Some(external) = &mut self.external {
            external.is_warped = true;
        }
    }

    /// Ends a glide where the body is, since something else has moved it.
    pub(super) fn interrupt_glide(&mut self) {
        if self.glide.take().is_some()
            && matches!(self.active_journey(), Some(Journey { state: JourneyState::Gliding, .. }))
        {
            self.end_order(Ending(Status::Cancelled, Some("it was moved in mid-glide".into())));
        }
    }
}
