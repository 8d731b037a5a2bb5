//! Carrying out one order: plan, follow the route, and plan again when something goes wrong.

use super::{BotId, News, Status, Target};
use crate::body::{Body, Intent, Move, Obstacle, Physics, Progress, Stop, Travel};
use crate::geometry::Vec3;
use crate::grid::Direction;
use crate::waypoints::{End, Navigator, NoRoute, Route, RouteOptions, WaypointId};

/// A bot gives up after this many setbacks in a row that left it no nearer to its goal.
const MOST_SETBACKS: u32 = 6;
/// A link is avoided, for the rest of the order, once it has failed this often.
const TRIES_PER_LINK: usize = 2;
/// Seconds in the air without a route, after which a bot is taken to be wedged.
const LONGEST_WAIT: f64 = 10.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Goal {
    Fixed(End),
    Bot(BotId),
}

#[derive(Clone, Debug, PartialEq)]
pub struct Order {
    pub goal: Goal,
    /// How near will do.
    pub within: Option<f64>,
    /// Seconds after which to give up.
    pub timeout: Option<f64>,
    /// False to end at the goal's waypoint instead.
    pub to_goal: bool,
    /// True if an empty graph means no route, even for a straight walk.
    pub needs_waypoints: bool,
    pub options: RouteOptions,
}

pub enum Turn {
    Go(Intent),
    Wait,
    Arrive,
}

type Failure = (Status, String);

#[derive(Clone)]
struct Plan {
    route: Route,
    stage: usize,
    travel: Option<Travel>,
    /// The graph's revision and the followed bot's position when it was made.
    revision: u64,
    target: Option<Vec3>,
}

#[derive(Clone)]
pub struct Journey {
    pub order: Order,
    /// Seconds since the order was given.
    elapsed: f64,
    plan: Option<Plan>,
    /// The order's options, made stricter by what has gone wrong.
    options: RouteOptions,
    failed_links: Vec<(WaypointId, WaypointId)>,
    last_stop: Option<Stop>,
    setbacks: u32,
    /// The cost of the cheapest route so far.
    least_left: f64,
    waited: f64,
}

impl Journey {
    pub fn new(order: Order) -> Self {
        let options = RouteOptions { skip_needless_chain: true, ..order.options.clone() };
        Self {
            order,
            elapsed: 0.0,
            plan: None,
            options,
            failed_links: Vec::new(),
            last_stop: None,
            setbacks: 0,
            least_left: f64::INFINITY,
            waited: 0.0,
        }
    }

    pub fn route(&self) -> Option<(&Route, usize)> {
        self.plan.as_ref().map(|plan| (&plan.route, plan.stage))
    }

    pub fn explain(&self, body: &Body, navigator: &mut Navigator) -> String {
        let frame = navigator.physics().level.frame;
        let setback = self.last_stop.map(|stop| {
            format!("It has planned again, since {}.\n", stop.describe(navigator.class(), frame))
        });
        let way = match (&self.plan, self.order.goal) {
            (Some(plan), goal) => {
                let end = plan.route.stages.last().map_or(plan.route.start, |stage| stage.leg.to);
                let goal =
                    if let Goal::Fixed(goal @ End::Waypoint(_)) = goal { goal } else { End::Position(end) };
                let route = navigator.describe(&plan.route, End::Position(plan.route.start), goal).join("\n");
                format!("It is on leg {}. {route}", plan.stage + 1)
            }
            (None, Goal::Fixed(goal)) => {
                navigator.explain(End::Position(body.pos), goal, &self.options, None)
            }
            (None, Goal::Bot(_)) => String::new(),
        };
        setback.unwrap_or_default() + &way
    }

    pub fn start_afresh(&mut self) {
        *self = Self { elapsed: self.elapsed, ..Self::new(self.order.clone()) };
    }

    pub fn advance(
        &mut self,
        physics: &Physics,
        body: &Body,
        navigator: &mut Navigator,
        target: Option<Target>,
        news: &mut Vec<News>,
    ) -> Result<Turn, Failure> {
        self.elapsed += physics.tick;
        if self.order.timeout.is_some_and(|timeout| self.elapsed >= timeout - 1e-9) {
            return Err((Status::Cancelled, "timeout".into()));
        }
        self.keep_planned(physics, body, navigator, target, news)?;
        if self.is_near_enough(physics, body, target) {
            return Ok(Turn::Arrive);
        }
        let Some(plan) = &mut self.plan else {
            self.waited += physics.tick;
            let wedged =
                || format!("it is wedged at {}, with no floor under it", physics.level.frame.show(body.pos));
            return if self.waited < LONGEST_WAIT { Ok(Turn::Wait) } else { Err((Status::Stuck, wedged())) };
        };
        // A fast body may finish several stages in one tick.
        while let Some(stage) = plan.route.stages.get(plan.stage) {
            // After a setback it halts at each corner, and so enters each leg just as the proof did.
            let next =
                plan.route.stages.get(plan.stage + 1).filter(|_| self.setbacks == 0).map(|next| &next.leg);
            let travel = plan.travel.get_or_insert_with(|| Travel::new(physics, body, stage.leg, next));
            let stop = match travel.advance(physics, body) {
                Progress::Going(intent) => return Ok(Turn::Go(intent)),
                Progress::Done => {
                    (plan.stage, plan.travel) = (plan.stage + 1, None);
                    continue;
                }
                Progress::Stuck => travel.obstacle(physics, body),
                Progress::Fell => Stop { obstacle: Obstacle::Drop(None), pos: body.pos },
            };
            let link = stage.link;
            return self.suffer(physics, stop, link).map(|()| Turn::Wait);
        }
        // The followed bot has moved on since the route was made.
        if target.is_some_and(|target| plan.target != Some(target.pos)) && self.order.to_goal {
            self.plan = None;
            return Ok(Turn::Wait);
        }
        Ok(Turn::Arrive)
    }

    /// Makes a plan if there is none or it is out of date, once the body is on the ground.
    pub fn keep_planned(
        &mut self,
        physics: &Physics,
        body: &Body,
        navigator: &mut Navigator,
        target: Option<Target>,
        news: &mut Vec<News>,
    ) -> Result<(), Failure> {
        let goal = match (self.order.goal, target) {
            (Goal::Fixed(end), _) => end,
            (Goal::Bot(_), Some(target)) => End::Position(target.pos),
            (Goal::Bot(_), None) => {
                return Err((Status::NoRoute, "the bot that it followed is dead or gone".into()));
            }
        };
        if !body.grounded
            || self.plan.as_ref().is_some_and(|plan| plan.holds(physics, body, navigator, target))
        {
            return Ok(());
        }
        let route = match self.find_route(navigator, body.pos, goal) {
            Ok(route) => route,
            // A followed bot in mid-leap has no floor for the moment.
            Err(NoRoute::NoFooting(Direction::Arriving, ..)) if target.is_some() => return Ok(()),
            Err(why) => {
                return Err(match self.last_stop {
                    Some(stop) => (Status::Stuck, stop.describe(&physics.class, physics.level.frame)),
                    None => (Status::NoRoute, navigator.describe_no_route(&why, &self.options.avoid)),
                });
            }
        };
        if route.seconds() < self.least_left - 1.0 {
            (self.least_left, self.setbacks) = (route.seconds(), 0);
        }
        news.extend(route.unseen_ends.iter().map(|&pos| News::UnseenEnd(pos)));
        let (revision, target) = (navigator.graph.revision(), target.map(|target| target.pos));
        self.plan = Some(Plan { route, stage: 0, travel: None, revision, target });
        self.waited = 0.0;
        Ok(())
    }

    fn find_route(&self, navigator: &mut Navigator, from: Vec3, goal: End) -> Result<Route, NoRoute> {
        if navigator.graph.is_empty() && !self.order.needs_waypoints {
            let to = navigator.footing(goal, Direction::Arriving)?;
            let straight =
                navigator.ground.can_walk(from, to).then(|| Route::straight(navigator.class(), from, to));
            return straight.ok_or(NoRoute::EmptyGraph);
        }
        let goal = match goal {
            End::Position(pos) if !self.order.to_goal => End::Waypoint(navigator.exit_for(pos)?),
            goal => goal,
        };
        navigator.route(End::Position(from), goal, &self.options)
    }

    fn is_near_enough(&self, physics: &Physics, body: &Body, target: Option<Target>) -> bool {
        let planned_end = || self.plan.as_ref()?.route.stages.last().map(|stage| stage.leg.to);
        let within =
            self.order.within.or(target.map(|target| target.contact.max(physics.class.size() / 2.0)));
        let end = target.map(|target| target.pos).or_else(planned_end);
        // Near, but behind a wall, is not there.
        let near =
            |(within, end): (f64, Vec3)| body.pos.distance(end) <= within && physics.sees(body.pos, end);
        body.grounded && within.zip(end).is_some_and(near)
    }

    /// Learns from a stage that failed, so that the next plan differs.
    fn suffer(
        &mut self,
        physics: &Physics,
        stop: Stop,
        link: Option<(WaypointId, WaypointId)>,
    ) -> Result<(), Failure> {
        (self.plan, self.last_stop) = (None, Some(stop));
        self.setbacks += 1;
        self.options.cut = Some(false);
        // A way onto or off the graph that keeps failing is given up for the nearest waypoints'.
        if link.is_none() && self.setbacks > 2 {
            self.options.ends = Some(1);
        }
        if let Some(link) = link {
            self.failed_links.push(link);
            if self.failed_links.iter().filter(|&&failed| failed == link).count() >= TRIES_PER_LINK {
                self.options.avoid.links.insert(link);
            }
        }
        if self.setbacks > MOST_SETBACKS {
            return Err((Status::Stuck, stop.describe(&physics.class, physics.level.frame)));
        }
        Ok(())
    }
}

impl Plan {
    /// Whether the rest of it is still worth following.
    fn holds(&self, physics: &Physics, body: &Body, navigator: &Navigator, target: Option<Target>) -> bool {
        let committed = self.route.stages.get(self.stage).is_some_and(|stage| stage.leg.by != Move::Walk);
        let strayed = self.target.zip(target).is_some_and(|(then, now)| {
            then.distance(now.pos) > physics.class.size().max(body.pos.distance(now.pos) / 4.0)
        });
        committed || (!strayed && self.revision == navigator.graph.revision())
    }
}
