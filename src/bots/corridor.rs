//! Following a route among other bots.
//!
//! A bot that is left alone keeps to the route's line. One that others disturb heads for its next corner from wherever
//! it is, turns as soon as it can walk to the one after, and walks back round any corner that it is pushed behind. At a
//! link it waits for its turn, and then keeps to the line again.

use super::crowd::{Halt, Priority, Turn, TurnState, Wish, queue_distance};
use super::progress::Progress;
use super::route_follower::{Corners, RouteFollower, RouteStatus};
use super::walker::{Restraint, Step, Walker};
use crate::body::{Blocked, Leg, Move, Obstacle};
use crate::geometry::{Vec2, Vec3, horizontal_distance, nearest_on_edge};
use crate::waypoints::{Route, Stage};

/// Seconds between checks that the next corner can still be walked to.
const CHECK_SECONDS: f64 = 0.1;
/// Seconds after the last disturbance at which a bot takes up a line again, if no more than this share of its speed is sideways.
const CALM_SECONDS: f64 = 0.15;
const MAX_SIDEWAYS_SHARE: f64 = 0.15;
/// Seconds after a disturbance for which a bot expects more.
const COMPANY_SECONDS: f64 = 5.0;
/// In radii, how far short of a corner a bot may turn.
pub const MAX_TURN_DISTANCE: f64 = 16.0;
/// In strides, how near to a corner a bot is at it.
const CORNER_REACH: f64 = 0.6;
/// As shares of the [`queue_distance`], how far from a link a bot asks for its turn, and from where nobody may push it.
const ASKING_DISTANCE: f64 = 1.75;
const COMMITTING_DISTANCE: f64 = 0.6;
/// Seconds for which a bot may be held up with its turn, before the next in the queue has a go.
const TURN_SECONDS: f64 = 2.5;
/// In radii, how far from a link its queue may reach.
const MAX_QUEUE_LENGTH: f64 = 48.0;
/// In body widths, how far from the end of a flight a game's body may land.
const LANDING_RANGE: f64 = 4.0;

pub enum Outcome {
    /// With a [`Halt`], the step is for a bot that has to go on all the same.
    Step(Step, Option<Halt>),
    Done,
    Blocked(Blocked),
    /// The next stage is a script's to travel.
    Scripted(Stage),
    /// The bot has been pushed to where no short walk leads back to its route.
    Lost,
}

/// How an order, or an errand, wants its route followed.
#[derive(Clone, Copy)]
pub struct Manner {
    pub range: f64,
    pub priority: Priority,
    /// False while a new plan is awaited, which may not have the link.
    pub may_take_links: bool,
}

#[derive(Clone)]
pub struct Corridor {
    pub follower: RouteFollower,
    /// For the link that the bot is near to, or on.
    pub turn: Option<Turn>,
    /// Whether the bot keeps its course, whoever is in the way.
    pub is_committed: bool,
    /// The corners that are there to go round standing bots or dear ground, which the floor knows nothing of.
    pub kept_corners: Vec<Vec3>,
    is_off_line: bool,
    /// The last stage whose line the bot has left.
    left_stage: Option<usize>,
    /// The ends of the walks that are too narrow for the navmesh, and so count as links; and of the last one examined.
    narrow_ends: Vec<Vec3>,
    examined_end: Option<Vec3>,
    disturbed_tick: Option<u32>,
    checked_tick: u32,
}

impl Corridor {
    pub fn new(route: Route) -> Self {
        Self {
            follower: RouteFollower::new(route),
            turn: None,
            is_committed: false,
            kept_corners: Vec::new(),
            is_off_line: false,
            left_stage: None,
            narrow_ends: Vec::new(),
            examined_end: None,
            disturbed_tick: None,
            checked_tick: 0,
        }
    }

    /// A way to a spot nearby, which may be round a corner.
    pub fn towards(to: Vec3, walker: &Walker) -> Option<Self> {
        let route = Route::along(&walker.bot.physics.class, walker.bot.body.pos, walker.ground.way_to(to)?);
        Some(Self { is_off_line: true, ..Self::new(route) })
    }

    pub fn is_on_link(&self) -> bool {
        self.follower.ahead().first().is_some_and(|stage| self.is_link(&stage.leg))
    }

    /// The link that is near ahead, if others hold the bot up on its way there.
    pub fn crowded_link(&self, walker: &Walker) -> Option<Stage> {
        let is_in_company = |&tick: &u32| walker.neighbors.crowd.seconds_since(tick) < COMPANY_SECONDS;
        self.disturbed_tick.filter(|tick| is_in_company(tick) && !self.is_committed)?;
        let link = self.follower.ahead().iter().find(|stage| stage.leg.movement != Move::Walk)?;
        let range = MAX_QUEUE_LENGTH * walker.neighbors.agent.radius;
        (link.leg.from.distance(walker.bot.body.pos) <= range).then_some(*link)
    }

    fn is_link(&self, leg: &Leg) -> bool {
        leg.movement != Move::Walk || self.narrow_ends.contains(&leg.to)
    }

    pub fn advance(&mut self, walker: &mut Walker, progress: &mut Progress, manner: Manner) -> Outcome {
        let (crowd, agent) = (walker.neighbors.crowd, walker.neighbors.agent);
        let (physics, body) = (walker.bot.physics, walker.bot.body);
        if self.follower.ahead().is_empty() {
            return Outcome::Done;
        }
        let calm_seconds = self.disturbed_tick.map_or(f64::INFINITY, |tick| crowd.seconds_since(tick));
        if calm_seconds < COMPANY_SECONDS {
            self.examine_next(walker);
        }
        if self.is_off_line && body.is_grounded && self.is_check_due(walker) && !self.rejoin(walker, manner) {
            return Outcome::Lost;
        }
        if physics.is_loose && self.has_landed(walker) {
            self.follower.next_stage();
            self.follower.resume_from(body.pos);
        }
        let left = self.follower.length_left(body.pos);
        progress.update(left, 1.0, physics.class.size() / 2.0, agent, crowd);
        self.update_turn(walker, progress);
        let (heading, distance) = (self.leg().to - body.pos).truncate().normalize_and_length();

        let queue_distance = queue_distance(physics, agent.radius);
        let may_set_out =
            manner.may_take_links && self.turn.is_some_and(|turn| turn.state != TurnState::Refused);
        let is_at_link =
            may_set_out && distance <= COMMITTING_DISTANCE * queue_distance && self.is_link_next();
        self.is_committed =
            self.is_on_link() || is_at_link && (!self.is_off_line || walker.ground.can_walk(self.leg().to));
        if self.is_committed {
            if !self.leg().movement.is_on_foot() {
                // A link's own steering knows how long a ride may take.
                progress.suspend(crowd);
            } else if self.is_on_link() {
                progress.excuse();
            }
            walker.avoidance.insist(heading, &walker.neighbors);
            return self.keep_to_line(walker, progress);
        } else if !body.is_grounded {
            return self.keep_to_line(walker, progress);
        }

        let is_queuing = !may_set_out && self.turn.is_some_and(|turn| turn.distance <= queue_distance);
        if is_queuing {
            progress.queue(crowd);
        } else if !may_set_out && self.turn.is_some() {
            progress.excuse();
        }
        let has_turn = may_set_out && manner.priority != Priority::Low;
        let priority = if has_turn { Priority::High } else { manner.priority };
        let (seconds_held, seconds_jammed) = (progress.seconds_held(crowd), progress.seconds_jammed());
        let wish = Wish {
            heading,
            distance,
            left,
            range: manner.range,
            seconds_held,
            seconds_jammed,
            priority,
            is_queuing,
        };
        let ground = &walker.ground;
        let mut steering =
            walker.avoidance.steer(&wish, &walker.neighbors, walker.contact, &walker.blockers, |motion| {
                ground.clip(motion)
            });
        progress.note_neighbors(&steering, crowd);

        if steering.is_disturbed {
            self.is_off_line = true;
            self.disturbed_tick = Some(crowd.now);
        }
        let is_calm = !steering.is_disturbed
            && calm_seconds > CALM_SECONDS
            && body.velocity.truncate().perp_dot(heading).abs() <= MAX_SIDEWAYS_SHARE * physics.class.speed;
        if !self.is_off_line || is_calm && self.checked_tick == crowd.now {
            return self.keep_to_line(walker, progress);
        }
        if self.follower.ahead().len() == 1 && !walker.avoidance.is_waiting {
            steering.motion =
                steering.motion.clamp_length_max(distance * (crowd.tick / CHECK_SECONDS).min(1.0));
        }
        Outcome::Step(walker.jostle(&steering), steering.halt)
    }

    /// Whether a body has come down near the end of a flight, from where it can walk on without going back for that end.
    fn has_landed(&self, walker: &Walker) -> bool {
        let (body, size) = (walker.bot.body, walker.bot.physics.class.size());
        let [flight, next, ..] = self.follower.ahead() else { return false };
        body.is_grounded
            && flight.leg.movement.is_flight()
            && !self.is_link(&next.leg)
            && body.pos.distance(flight.leg.to)
                <= (LANDING_RANGE * size).min(body.pos.distance(flight.leg.from))
            && walker.ground.can_walk(next.leg.to)
    }

    fn leg(&self) -> Leg {
        self.follower.ahead()[0].leg
    }

    /// Whether the current stage ends at the link that the bot has a turn for.
    fn is_link_next(&self) -> bool {
        self.turn.is_some_and(|turn| turn.leg.from == self.leg().to)
    }

    fn keep_to_line(&mut self, walker: &Walker, progress: &Progress) -> Outcome {
        let (physics, body) = (walker.bot.physics, walker.bot.body);
        let stage = self.follower.stage;
        if std::mem::take(&mut self.is_off_line) {
            self.left_stage = Some(stage);
            let from = if self.is_on_link() { self.leg().from } else { body.pos };
            self.follower.resume_from(from);
        }
        // A link is entered as its proof was, from rest, by a body that comes at it from an odd side.
        let is_askew = self.left_stage == Some(stage) && self.is_link_next();
        let corners = if is_askew || progress.failures > 0 { Corners::FromRest } else { Corners::AtSpeed };
        match self.follower.steer(physics, body, corners, self.turn.map_or(0, |turn| turn.seat)) {
            RouteStatus::Going(intent) => {
                let restraint = match self.left_stage {
                    Some(stage) if stage == self.follower.stage => Restraint::Ledges,
                    _ if self.is_on_link() && self.follower.stage > stage => {
                        Restraint::Start(self.leg().from)
                    }
                    _ if self.is_on_link() => Restraint::None,
                    _ => Restraint::Line,
                };
                Outcome::Step(Step { intent, push: Vec2::ZERO, restraint }, None)
            }
            RouteStatus::Done => Outcome::Done,
            // A game's body may leave the ground on the way down a stair.
            RouteStatus::Blocked(Blocked { obstacle: Obstacle::Drop(None), .. })
                if walker.is_external
                    && body.is_grounded
                    && !self.is_on_link()
                    && walker.ground.can_walk(self.leg().to) =>
            {
                self.follower.resume_from(body.pos);
                self.keep_to_line(walker, progress)
            }
            RouteStatus::Blocked(Blocked { obstacle: Obstacle::Wall, pos })
                if walker.is_external && !self.is_on_link() && walker.ground.can_walk(self.leg().to) =>
            {
                Outcome::Blocked(Blocked { obstacle: Obstacle::Unknown, pos })
            }
            RouteStatus::Blocked(blockage) => Outcome::Blocked(blockage),
            RouteStatus::Scripted(stage)
                if self
                    .turn
                    .is_some_and(|turn| turn.state == TurnState::Granted && turn.leg.to == stage.leg.to) =>
            {
                Outcome::Scripted(stage)
            }
            RouteStatus::Scripted(_) => Outcome::Step(walker.rest(), None),
        }
    }

    /// Asks for a turn at a link that is near, and gives up one that the bot cannot use.
    fn update_turn(&mut self, walker: &Walker, progress: &Progress) {
        let (crowd, agent) = (walker.neighbors.crowd, walker.neighbors.agent);
        let range =
            ASKING_DISTANCE * queue_distance(walker.bot.physics, agent.radius) + f64::from(agent.stride);
        let mut pos = walker.bot.body.pos;
        let mut distance = 0.0;
        let mut link = None;
        for Stage { leg, .. } in self.follower.ahead() {
            if self.is_link(leg) {
                link = Some(*leg);
                break;
            }
            distance += horizontal_distance(std::mem::replace(&mut pos, leg.to), leg.to);
            if distance > range {
                break;
            }
        }
        let Some(leg) = link else { return self.turn = None };
        let asked = Turn {
            leg,
            state: TurnState::Asked,
            asked_tick: crowd.now,
            distance,
            seat: self.turn.map_or(0, |turn| turn.seat),
        };
        self.turn = Some(match self.turn.filter(|turn| turn.leg.from == leg.from) {
            // A script's link may hold only so many, so nobody sets out on it unasked.
            _ if self.is_on_link() && !matches!(leg.movement, Move::Custom(_)) => {
                Turn { state: TurnState::Taken, ..asked }
            }
            Some(turn) if turn.state != TurnState::Granted || progress.seconds_held(crowd) < TURN_SECONDS => {
                Turn { distance, ..turn }
            }
            _ => asked,
        });
    }

    /// Finds out whether the next walk has room only for its own line.
    fn examine_next(&mut self, walker: &Walker) {
        if let [_, Stage { leg, .. }, ..] = *self.follower.ahead()
            && self.examined_end.replace(leg.to) != Some(leg.to)
            && !self.is_link(&leg)
            && !walker.ground.joins(leg.from, leg.to)
        {
            self.narrow_ends.push(leg.to);
        }
    }

    fn is_check_due(&self, walker: &Walker) -> bool {
        walker.neighbors.crowd.seconds_since(self.checked_tick) >= CHECK_SECONDS || self.is_at_corner(walker)
    }

    fn is_at_corner(&self, walker: &Walker) -> bool {
        walker.ground.is_at(self.leg().to, CORNER_REACH * f64::from(walker.neighbors.agent.stride))
    }

    /// Makes the current stage one whose end the bot can walk to. False if it cannot.
    fn rejoin(&mut self, walker: &Walker, manner: Manner) -> bool {
        let Walker { bot, ground, neighbors, .. } = walker;
        let (class, pos) = (&bot.physics.class, bot.body.pos);
        self.checked_tick = neighbors.crowd.now;
        let turn_distance = |corner| {
            let radii = if self.kept_corners.contains(&corner) { 1.0 } else { MAX_TURN_DISTANCE };
            radii * neighbors.agent.radius
        };
        let mut is_in_sight = false;
        while let [current, next, ..] = self.follower.ahead()
            && !self.is_link(&next.leg)
            && horizontal_distance(pos, current.leg.to)
                <= turn_distance(current.leg.to).max(class.size() / 2.0)
            && ground.can_walk(next.leg.to)
        {
            self.follower.next_stage();
            is_in_sight = true;
        }
        // A corner may be just off the navmesh, or the next one hidden by a hair.
        if let [_, next, ..] = self.follower.ahead()
            && !self.is_link(&next.leg)
            && self.examined_end == Some(next.leg.to)
            && self.is_at_corner(walker)
        {
            self.follower.next_stage();
            is_in_sight = false;
        }
        let leg = self.leg();
        if is_in_sight || ground.can_walk(leg.to) {
            return true;
        } else if let Some(legs) = ground.way_to(leg.to) {
            self.follower.replace_stage(class, &legs);
            self.examined_end = legs.get(1).map(|leg| leg.to).or(self.examined_end);
            return true;
        }
        let abreast = nearest_on_edge([leg.from, leg.to].map(Vec3::truncate), pos.truncate());
        self.narrow_ends.push(leg.to);
        manner.may_take_links && abreast.distance(pos.truncate()) <= class.size() / 8.0
    }
}
