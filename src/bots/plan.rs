//! The route that an order is being carried out by, and when it has to be replaced.

use super::context::BotContext;
use super::corridor::{Corridor, MAX_TURN_DISTANCE};
use super::order::Via;
use super::reason::{PlanCause, PlanError};
use crate::body::{Body, Leg, Move, Physics};
use crate::geometry::{Vec2, Vec3, bounds_overlap};
use crate::level::{FixtureId, Obstruction};
use crate::nav::costs::Costs;
use crate::nav::grid::{Path, PathGoal, ZonedPos};
use crate::nav::mesh::bounds_of_legs;
use crate::waypoints::{CutJudge, Route, Router, RouterOptions, Stage};

/// What has happened to a fixture that routes depend on.
#[derive(Clone, Copy)]
pub enum FixtureChange {
    /// Who may use it has changed, and will stay so.
    Access,
    /// A button has set it going, or its time is up.
    Started,
    Ended,
}

/// What it means to reach the end of a plan.
#[derive(Clone, Debug)]
pub enum PlanEnd {
    Goal,
    /// A chosen spot within range of the goal, which the bot must not stop short of or coast past.
    SpotInRange,
    /// As near as can be to a goal that cannot be reached, for this reason.
    Partial(PlanError),
    /// Clear of an obstruction, a lift or standing bots, from where the rest will be planned.
    Escaped,
}

impl PlanEnd {
    /// The end of a path that gets to its goal.
    pub fn at(goal: &PathGoal) -> Self {
        if let PathGoal::At(_) = goal { Self::Goal } else { Self::SpotInRange }
    }
}

/// How a plan's stages match the points of the route that its order gave.
#[derive(Clone)]
pub struct GivenPoints {
    /// The index of the first point that the plan goes by.
    pub first: usize,
    /// For that point and each later one, how many stages come after it.
    pub stages_after: Vec<usize>,
}

#[derive(Clone)]
pub struct Plan {
    pub corridor: Corridor,
    pub end: PlanEnd,
    pub via: Via,
    /// Whether the plan goes over the floor because the waypoints gave no route.
    pub is_stand_in: bool,
    /// For a way over the navcells, the path.
    pub path: Option<Path>,
    pub given_points: Option<GivenPoints>,
    /// Whether the plan keeps off waypoints, so that by any means it depends on the graph.
    avoids_waypoints: bool,
    /// The graph's revision and the followed bot's position when the plan was made.
    revision: u64,
    pub target: Option<Vec3>,
    /// Whether an obstruction has since barred the plan, or may have made room for a better one.
    pub is_stale: bool,
}

impl Plan {
    pub fn new(route: Route, via: Via, end: PlanEnd, router: Router) -> Self {
        Self {
            corridor: Corridor::new(route),
            end,
            via,
            is_stand_in: false,
            path: None,
            given_points: None,
            avoids_waypoints: false,
            revision: router.graph.revision(),
            target: None,
            is_stale: false,
        }
    }

    pub fn along(path: Path, end: PlanEnd, router: Router) -> Self {
        let route = Route::from_path(router.class(), &path);
        Self { path: Some(path), ..Self::new(route, Via::Grid, end, router) }
    }

    pub fn route(&self) -> &Route {
        &self.corridor.follower.route
    }

    /// Whether the plan does not stop short of a goal that cannot be reached.
    pub fn is_whole(&self) -> bool {
        !matches!(self.end, PlanEnd::Partial(_))
    }

    pub fn end_pos(&self) -> ZonedPos {
        self.path.as_ref().map_or(self.route().end().into(), Path::end)
    }

    /// This plan, ended where the link that the bot is on ends.
    pub fn up_to_end_of_link(&self) -> Self {
        let mut plan =
            Self { end: PlanEnd::Escaped, path: None, given_points: None, target: None, ..self.clone() };
        let follower = &mut plan.corridor.follower;
        follower.route.stages.truncate(follower.stage + 1);
        plan
    }

    /// Whether the rest of the plan is still worth following from `pos`. A link is always finished.
    pub fn is_valid(&self, pos: Vec3, context: &BotContext) -> bool {
        !self.is_stale && self.why_outdated(pos, context).is_none() || self.corridor.is_on_link()
    }

    /// The changes that nobody tells a plan of.
    pub fn why_outdated(&self, pos: Vec3, context: &BotContext) -> Option<PlanCause> {
        if (self.via == Via::Waypoints || self.avoids_waypoints)
            && self.revision != context.router.graph.revision()
        {
            Some(PlanCause::Waypoints)
        } else {
            context.has_target_strayed(pos, self.target).then_some(PlanCause::TargetMoved)
        }
    }

    /// How many of the given route's points the bot has passed.
    pub fn points_passed(&self) -> Option<usize> {
        let GivenPoints { first, stages_after } = self.given_points.as_ref()?;
        Some(first + stages_after.partition_point(|&after| after >= self.corridor.follower.ahead().len()))
    }

    /// Keeps a bot that others disturb from turning early where that would cut across dear or avoided ground.
    pub fn heed(&mut self, costs: &Costs, options: &RouterOptions, router: Router) {
        self.avoids_waypoints = options.avoid.may_exclude_waypoints();
        if costs.is_plain() {
            return;
        }
        let (route, class) = (self.route(), router.class());
        let judge = CutJudge::new(router.nav.mesh.tiles(), costs, route);
        let is_needed = |[before, after]: &[Stage; 2]| {
            let (corner, end) = (before.leg.to, after.leg.to);
            let cuts_across = |share: f64| {
                let early =
                    corner.move_towards(before.leg.from, share * MAX_TURN_DISTANCE * class.size() / 2.0);
                !judge.allows(&[Stage::walk(class, early, end)], || {
                    judge.price(&[Stage::walk(class, early, corner), *after])
                })
            };
            (cuts_across(1.0) || cuts_across(0.5)).then_some(corner)
        };
        let needed: Vec<_> = route.stages.array_windows().filter_map(is_needed).collect();
        self.corridor.kept_corners.extend(needed);
    }

    /// Whether a change to the cost of the ground in a box may make another way better.
    pub fn may_be_changed_by(&self, area: [Vec2; 2], is_dearer: bool) -> bool {
        let is_near = |stage: &Stage| bounds_overlap(bounds_of_legs([&stage.leg]), area);
        !is_dearer || self.corridor.follower.ahead().iter().any(is_near)
    }

    /// Whether ground that has been opened could give a better way. None is better than a straight one to the goal.
    pub fn may_be_shortened(&self) -> bool {
        self.corridor.follower.ahead().len() > 1 || !matches!(self.end, PlanEnd::Goal)
    }

    /// Returns whether the obstruction is a new one that bars the current stage.
    pub fn obstruction_changed(&mut self, changed: &Obstruction, router: Router) -> bool {
        let ahead = self.corridor.follower.ahead();
        let mut first_barred = None;
        self.is_stale |= if let Some(paint) = &changed.paint {
            let is_dearer = paint.cost >= 1.0 && router.physics().level.paints.get(changed.id).is_some();
            self.may_be_changed_by(changed.footprint.bounds(0.0), is_dearer)
        } else if router.physics().level.obstructions().get(changed.id).is_some() {
            let mut navcells = router.nav.navcells.clone();
            navcells.physics.hull.zone = changed.zone;
            first_barred = ahead.iter().position(|stage| navcells.hits_obstruction(&stage.leg, changed));
            first_barred.is_some()
        } else {
            self.may_be_shortened()
        };
        first_barred == Some(0)
    }

    /// Returns whether the change is to the fixture of the current stage.
    pub fn fixture_changed(&mut self, id: FixtureId, change: FixtureChange, physics: &Physics) -> bool {
        let ahead = self.corridor.follower.ahead();
        let uses = |leg: &Leg| physics.fixtures_on(leg).contains(&id);
        let is_its_button = |leg: &Leg| {
            let is_opener =
                |button: &FixtureId| physics.level.fixtures.openers(id).iter().any(|it| it.id == *button);
            matches!(leg.movement, Move::Button { .. }) && physics.fixtures_on(leg).iter().any(is_opener)
        };
        let mut legs = ahead.iter().map(|stage| &stage.leg);
        let is_stale = match change {
            FixtureChange::Access => self.may_be_shortened() || legs.any(uses),
            // Somebody else has pressed the button that the bot is on its way to.
            FixtureChange::Started => legs.skip(1).any(is_its_button),
            FixtureChange::Ended => legs
                .find(|leg| uses(leg) || is_its_button(leg))
                .is_some_and(|leg| uses(leg) && physics.needs_press(id, leg)),
        };
        self.is_stale |= is_stale;
        is_stale && ahead.first().is_some_and(|stage| uses(&stage.leg))
    }

    /// Whether the bot is in the run-up to a leap or a fixture, and has room to stop.
    pub fn can_break_off(&self, body: &Body, router: Router) -> bool {
        let [current, ..] = self.corridor.follower.ahead() else { return false };
        let class = router.class();
        let halt = body.pos + body.velocity / (class.acceleration + class.friction);
        current.leg.movement != Move::Walk
            && body.is_grounded
            && router.nav.mesh.can_walk(body.pos, current.leg.from)
            && router.nav.navcells.can_walk(body.pos, halt)
    }
}
