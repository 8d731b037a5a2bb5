//! Carrying out one order: plan, follow the route, and plan again when something goes wrong.

mod setbacks;

use super::course::Headway;
use super::crowd::{Gathering, Halt};
use super::jostling::{Jostling, Outcome};
use super::marching::Marching;
use super::order::{Goal, Order, Via};
use super::plan::{Ending, Plan};
use super::status::{BotEvent, Status};
use super::surroundings::{Surroundings, Walker};
use crate::body::{Blocked, Intent, Move, Obstacle};
use crate::geometry::{Vec2, Vec3, horizontal_distance};
use crate::level::Obstruction;
use crate::nav::grid::ZonedPos;
use crate::waypoints::{Route, Router, RouterOptions, Stage, WaypointId};
use setbacks::{Milestone, held_up};

/// Seconds in the air without a route, after which a bot is taken to be wedged.
const LONGEST_WAIT: f64 = 10.0;
/// Seconds for which a bot waits for others to move out of its only way, before it looks again.
const PAUSE: f64 = 0.5;
/// Seconds between a marching bot's looks at the bot that it follows.
const GLANCES: f64 = 0.25;
const CROWDED: &str = "another bot stands at the goal";

pub enum Turn {
    Go(Intent),
    /// Its march moves it.
    March,
    Wait,
    /// With the reason, if it is only beside the goal.
    Arrive(Option<String>),
}

type Failure = (Status, String);

#[derive(Clone)]
pub struct Journey {
    pub order: Order,
    /// Seconds since the order was given.
    elapsed: f64,
    /// The tick up to which those have been counted.
    clock: u32,
    /// It has at most one of these two.
    plan: Option<Plan>,
    pub marching: Option<Marching>,
    /// False once a field has failed it.
    may_march: bool,
    jostling: Option<Jostling>,
    pub gathering: Option<Gathering>,
    /// The order's options, made stricter by what has gone wrong.
    pub options: RouterOptions,
    failed_links: Vec<(WaypointId, WaypointId)>,
    pub last_stop: Option<Blocked>,
    setbacks: u32,
    /// The cost of the cheapest route so far.
    least_left: f64,
    milestone: Option<Milestone>,
    waited: f64,
    /// The value of `elapsed` until which it stands still.
    paused_until: f64,
    /// The stage that a script is travelling, and whether the script is over.
    scripted: Option<(Stage, bool)>,
}

impl Journey {
    pub fn new(order: Order, gathering: Option<Gathering>, now: u32) -> Self {
        let options = RouterOptions { skip_needless_chain: true, ..order.routing.clone() };
        Self {
            may_march: order.via == Some(Via::Flow),
            order,
            elapsed: 0.0,
            clock: now,
            plan: None,
            marching: None,
            jostling: None,
            gathering,
            options,
            failed_links: Vec::new(),
            last_stop: None,
            setbacks: 0,
            least_left: f64::INFINITY,
            milestone: None,
            waited: 0.0,
            paused_until: 0.0,
            scripted: None,
        }
    }

    pub fn route(&self) -> Option<(&Route, usize)> {
        self.plan.as_ref().map(|plan| (&plan.course.route, plan.course.stage))
    }

    pub fn plan(&self) -> Option<&Plan> {
        self.plan.as_ref()
    }

    pub fn has_way(&self) -> bool {
        self.plan.is_some() || self.marching.is_some()
    }

    pub fn heading(&self, pos: Vec3) -> Vec2 {
        let stage = self.plan.as_ref().and_then(|plan| plan.course.ahead().first());
        stage.map_or(Vec2::ZERO, |stage| (stage.leg.to - pos).truncate().normalize_or_zero())
    }

    pub fn hope(&self) -> u32 {
        self.jostling.as_ref().map_or(self.clock, |jostling| jostling.patience.hope)
    }

    /// Whether it is on a leg that a push would spoil, or at the start of one.
    pub fn is_committed(&self, walker: &Walker) -> bool {
        let ahead = self.plan.as_ref().map_or(&[][..], |plan| plan.course.ahead());
        let is_near = |stage: &Stage| {
            horizontal_distance(walker.body.pos, stage.leg.from) < 2.0 * walker.physics.class.size()
        };
        let is_special = |stage: &&Stage| stage.leg.movement != Move::Walk;
        self.scripted.is_some()
            || ahead.first().filter(is_special).is_some()
            || ahead.get(1).filter(is_special).is_some_and(is_near)
    }

    /// Followers all look in the same ticks, so that they share their fields.
    pub fn next_review(&self, now: u32, tick: f64) -> u32 {
        let period = (GLANCES / tick).ceil() as u32;
        let glance =
            if matches!(self.order.goal, Goal::Bot(_)) { (now / period + 1) * period } else { u32::MAX };
        let ends = self.order.timeout.into_iter().chain(self.milestone.map(|last| last.due));
        let deadline =
            ends.map(|end| ((end - self.elapsed) / tick - 1e-6).ceil() as u32).min().unwrap_or(u32::MAX);
        glance.min(self.clock.saturating_add(deadline))
    }

    /// Takes note of an obstruction that has come or gone.
    pub fn notice(&mut self, changed: &Obstruction, router: Router) {
        self.plan.iter_mut().for_each(|plan| plan.notice(changed, router));
        self.jostling.iter_mut().for_each(|jostling| jostling.patience.start_afresh());
        // The way that is left may well be longer, which is no sign of being stuck.
        self.least_left = f64::INFINITY;
    }

    pub fn start_afresh(&mut self) {
        if self.scripted.is_none() {
            let Self { elapsed, milestone, .. } = *self;
            *self = Self { elapsed, milestone, ..Self::new(self.order.clone(), self.gathering, self.clock) };
        }
    }

    /// Has it plan anew as soon as that is safe: a jump or a ride that is under way is finished first.
    pub fn plan_again(&mut self) {
        let plan = self.plan.take();
        self.start_afresh();
        self.plan = plan.map(Plan::outdated);
    }

    pub fn take_over_from_script(&mut self) {
        self.scripted.iter_mut().for_each(|(_, is_over)| *is_over = true);
    }

    pub fn advance(
        &mut self,
        walker: &Walker,
        around: &Surroundings,
        news: &mut Vec<BotEvent>,
    ) -> Result<Turn, Failure> {
        let Walker { physics, body, .. } = *walker;
        self.elapsed += f64::from(around.crowd.tick - std::mem::replace(&mut self.clock, around.crowd.tick))
            * physics.tick;
        if self.order.timeout.is_some_and(|timeout| self.elapsed >= timeout - 1e-9) {
            return Err((Status::Cancelled, "timeout".into()));
        } else if self.elapsed < self.paused_until {
            return Ok(Turn::Wait);
        } else if let Some((stage, _)) = self.scripted.take_if(|(_, is_over)| *is_over && body.is_grounded) {
            if body.pos.distance(stage.leg.to) > body.pos.distance(stage.leg.from) {
                return self.suffer(
                    walker,
                    Blocked { obstacle: Obstacle::Script(stage.leg.movement.kind()), pos: body.pos },
                    stage.link,
                );
            }
        } else if self.scripted.is_some() {
            return Ok(Turn::Wait);
        }
        self.check_headway(walker)?;
        if let Some(turn) = self.take_over_from_march(walker, around)? {
            return Ok(turn);
        }
        self.keep_planned(walker, around, news)?;
        if self.marching.is_some() {
            return Ok(Turn::March);
        } else if self.is_near_enough(walker, around) {
            return Ok(Turn::Arrive(None));
        }
        self.follow_plan(walker, around, news)
    }

    /// Acts on the reason why its march has halted, if it has.
    fn take_over_from_march(
        &mut self,
        walker: &Walker,
        around: &Surroundings,
    ) -> Result<Option<Turn>, Failure> {
        let Some(((halt, gathering), marching)) = around.halt.zip(self.marching.clone()) else {
            return Ok(None);
        };
        let is_following = matches!(self.order.goal, Goal::Bot(_));
        self.gathering = gathering;
        match halt {
            Halt::NearEnough if !is_following => return Ok(Some(Turn::Arrive(None))),
            Halt::Gathered if !is_following => return Ok(Some(Turn::Arrive(Some(CROWDED.into())))),
            Halt::Hopeless => return Err(held_up(walker)),
            Halt::AtGoal(beacon) if !is_following => {
                self.plan = marching.last_step(&beacon, walker, around).ok()
            }
            Halt::Blocked => self.may_march = false,
            _ => {}
        }
        self.marching = None;
        Ok(None)
    }

    fn follow_plan(
        &mut self,
        walker: &Walker,
        around: &Surroundings,
        news: &mut Vec<BotEvent>,
    ) -> Result<Turn, Failure> {
        let Walker { physics, body, .. } = *walker;
        let Some(plan) = &mut self.plan else {
            self.waited += physics.tick;
            let wedged = || {
                format!(
                    "it is wedged at {}, with no floor under it",
                    physics.level.frame.format_position(body.pos)
                )
            };
            return if self.waited < LONGEST_WAIT { Ok(Turn::Wait) } else { Err((Status::Stuck, wedged())) };
        };
        if let Err(stop) = plan.keep_clear(walker, around) {
            self.paused_until = self.elapsed + PAUSE;
            return self.suffer(walker, stop, None);
        }
        let headway = match Jostling::steer(&mut self.jostling, plan, walker, around) {
            Outcome::Free => plan.course.steer(physics, body, self.setbacks > 0),
            Outcome::Steered(headway) => headway,
            Outcome::Gathered if !matches!(plan.ending, Ending::Short(_) | Ending::Clear) => {
                return Ok(Turn::Arrive(Some(CROWDED.into())));
            }
            Outcome::Gathered => Headway::Done,
            Outcome::Hopeless => return Err(held_up(walker)),
            Outcome::Astray => {
                self.plan = None;
                return Ok(Turn::Wait);
            }
        };
        match headway {
            Headway::Going(intent) => return Ok(Turn::Go(intent)),
            Headway::Stopped(stop) => {
                let link = plan.course.ahead()[0].link;
                let is_hemmed_in = !around.squares(walker, physics.class.cell()).is_empty();
                let stop = if is_hemmed_in { Blocked { obstacle: Obstacle::Bot, ..stop } } else { stop };
                return self.suffer(walker, stop, link);
            }
            Headway::Scripted(stage) => {
                (self.scripted, self.plan) = (Some((stage, false)), None);
                news.push(BotEvent::Scripted(stage.leg));
                return Ok(Turn::Wait);
            }
            Headway::Done => {}
        }
        let has_moved_on = around.target.is_some_and(|target| plan.target != Some(target.at.pos));
        match plan.ending {
            Ending::Short(why) => return Err((Status::NoRoute, why.describe(physics))),
            Ending::Clear => {}
            _ if has_moved_on && self.order.to_goal => {}
            Ending::Crowded => return Ok(Turn::Arrive(Some(CROWDED.into()))),
            Ending::Goal | Ending::Mark => return Ok(Turn::Arrive(None)),
        }
        self.plan = None;
        Ok(Turn::Wait)
    }

    /// Makes a plan if there is none or it is out of date, once the body is on the ground.
    pub fn keep_planned(
        &mut self,
        walker: &Walker,
        around: &Surroundings,
        news: &mut Vec<BotEvent>,
    ) -> Result<(), Failure> {
        self.milestone.get_or_insert(Milestone::at(walker.body.pos, self.elapsed));
        let is_lost = matches!(self.order.goal, Goal::Bot(_)) && around.target.is_none();
        let holds = self.plan.as_ref().is_some_and(|plan| plan.holds(walker, around))
            || self.marching.as_ref().is_some_and(|marching| marching.holds(walker, around));
        if !is_lost && (!walker.body.is_grounded || holds) {
            return Ok(());
        }
        self.marching = self.may_march.then(|| Marching::new(&self.order, walker, around)).flatten();
        if self.marching.is_some() {
            self.plan = None;
            return Ok(());
        }
        let plan = match Plan::new(&self.order, &self.options, walker, around) {
            Ok(plan) => plan,
            // A followed bot in mid-leap has no floor for the moment.
            Err(why) if why.is_goal_adrift() && around.target.is_some() => return Ok(()),
            Err(why) => {
                return Err(match self.last_stop.filter(|_| !is_lost) {
                    Some(stop) => {
                        (Status::Stuck, stop.describe(&walker.physics.class, walker.physics.level.frame))
                    }
                    None => (Status::NoRoute, why.describe(around.router, &self.options.avoid)),
                });
            }
        };
        let route = &plan.course.route;
        if route.seconds() < self.least_left - 1.0 && !matches!(plan.ending, Ending::Clear) {
            (self.least_left, self.setbacks) = (route.seconds(), 0);
        }
        news.extend(route.unseen_ends.iter().map(|&pos| BotEvent::UnseenEnd(pos)));
        (self.plan, self.waited) = (Some(plan), 0.0);
        Ok(())
    }

    fn is_near_enough(&self, walker: &Walker, around: &Surroundings) -> bool {
        let (Walker { physics, body, .. }, target) = (*walker, around.target);
        let is_plain = self.plan.as_ref().is_none_or(|plan| matches!(plan.ending, Ending::Goal));
        let within =
            self.order.within.or(target.map(|target| target.contact.max(physics.class.size() / 2.0)));
        let planned = || {
            let plan = self.plan.as_ref()?;
            Some(plan.grid.as_ref().map_or(plan.course.route.end().into(), |(path, _)| path.end()))
        };
        // Near, but behind a wall or in a zone that passes over this one, is not there.
        let near = |(within, end): (f64, ZonedPos)| {
            let room = around.router.nav.built_grid().filter(|_| physics.level.room.is_some());
            body.pos.distance(end.pos) <= within
                && physics.sees(body.pos, end.pos)
                && room
                    .is_none_or(|grid| grid.zone_after(walker.located(), end.pos) == end.zone.or(walker.zone))
        };
        body.is_grounded
            && is_plain
            && within
                .and_then(|within| Some((within, target.map(|target| target.at).or_else(planned)?)))
                .is_some_and(near)
    }
}
