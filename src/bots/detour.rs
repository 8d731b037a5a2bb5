//! Getting round the bots that stand in the way, over the navcells.

use super::context::{BotContext, BotView, room_grid};
use super::plan::{Plan, PlanEnd};
use super::route_follower::RouteFollower;
use crate::body::{Blocked, Move, Obstacle};
use crate::geometry::horizontal_distance;
use crate::nav::grid::{Path, PathGoal, PathOptions, PovOptions, Square, ZonedPos};
use crate::waypoints::Router;

/// A bot's horizon is this many body widths, plus the distance that it goes in this many seconds.
const HORIZON_WIDTHS: f64 = 3.0;
const HORIZON_SECONDS: f64 = 0.5;
/// The ranges, in horizons, of the local searches that are tried before a search of the whole grid.
const NEAR_RANGE: f64 = 3.0;
const FAR_RANGE: f64 = 8.0;
/// Among more bots than this a points-of-visibility search takes too long, so the grid is searched instead.
const MAX_SQUARES: usize = 48;

/// Changes the plan if a standing bot is on the stretch ahead.
pub fn avoid_standing_bots(plan: &mut Plan, bot: &BotView, context: &BotContext) -> Result<(), Blocked> {
    let class = &bot.physics.class;
    let here = bot.zoned_pos();
    let horizon = HORIZON_WIDTHS * class.size().max(2.0 * bot.radius) + HORIZON_SECONDS * class.speed;
    let mut new_squares = context.standing_squares(bot, horizon);
    new_squares.retain(|square| !plan.avoided_squares.contains(square));
    if new_squares.is_empty() || !bot.body.is_grounded || plan.follower.ahead().is_empty() {
        return Ok(());
    }
    let (rest, goal) = match &plan.grid {
        Some((path, goal)) => (path.rest_from(plan.follower.stage, here), goal.clone()),
        None => (plan.follower.rest_from(here), PathGoal::At(plan.end_pos())),
    };
    let walk = leading_walk(&rest);
    let is_in_the_way = |square: &Square| {
        walk.windows(2).any(|leg| square.shrunk_to_exclude(here.pos).crosses(leg[0], leg[1], bot.physics))
    };
    if !new_squares.iter().any(is_in_the_way) {
        return Ok(());
    }

    let squares = context.standing_squares(bot, FAR_RANGE * horizon);
    let blocked = bot.blocked_by(Obstacle::Bot);
    let detour = Detour { router: context.router, squares: &squares, rest, horizon };
    let path = if detour.is_end_taken() && matches!(goal, PathGoal::At(_)) {
        if matches!(plan.end, PlanEnd::Goal) {
            plan.end = PlanEnd::Crowded;
        }
        detour.beside_end()
    } else {
        detour.to_goal(&goal).ok_or(blocked)?
    };
    let ids = std::mem::take(&mut plan.follower.route.ids);
    plan.follower = RouteFollower::along(&path, context.router.class());
    plan.follower.route.ids = ids;
    // The detour allows only for the bots that are near its start.
    plan.avoided_squares = squares.into_iter().filter(|square| square.is_within(here.pos, horizon)).collect();
    if plan.grid.is_some() {
        plan.grid = Some((path, goal));
    }
    Ok(())
}

/// A path's points up to its first leap.
fn leading_walk(path: &Path) -> &[ZonedPos] {
    &path.points[..=path.moves.iter().take_while(|&&movement| movement == Move::Walk).count()]
}

struct Detour<'a> {
    router: Router<'a>,
    squares: &'a [Square],
    /// The rest of the plan, from where the bot stands.
    rest: Path,
    horizon: f64,
}

impl Detour<'_> {
    /// Whether the plan's end is near, and a bot stands on it.
    fn is_end_taken(&self) -> bool {
        let end = self.rest.end();
        !self.is_clear(end)
            && horizontal_distance(self.rest.points[0].pos, end.pos) <= NEAR_RANGE * self.horizon
    }

    fn to_goal(&self, goal: &PathGoal) -> Option<Path> {
        if self.is_end_taken() {
            return self.grid_search(goal);
        }
        let local =
            [NEAR_RANGE, FAR_RANGE].into_iter().find_map(|range| self.rejoin_within(range * self.horizon));
        local.or_else(|| self.grid_search(goal))
    }

    /// A path to a free spot beside the plan's end, or else one that stays where the bot is.
    fn beside_end(&self) -> Path {
        let here = self.rest.points[0];
        let end = self.rest.end();
        // Of the spots that are equally near the goal, this finds the one on the bot's own side.
        let towards_bot = end.pos.move_towards(here.pos, self.router.class().size() / 2.0);
        let near = self.router.nav.navcells.walk_towards(end.pos, towards_bot);
        let beside =
            self.router.nav.free_spot(ZonedPos { pos: near, ..end }, f64::INFINITY, self.squares).ok();
        let way = beside.and_then(|beside| self.local_search(beside.ok()?, FAR_RANGE * self.horizon));
        way.unwrap_or_else(|| Path::walk(vec![here; 2]))
    }

    fn is_clear(&self, point: ZonedPos) -> bool {
        let here = self.rest.points[0].pos;
        let physics = self.router.physics();
        !self.squares.iter().any(|square| square.shrunk_to_exclude(here).contains(point, physics))
    }

    /// A local path to the first clear point that is half of `range` along the plan, and then the plan from
    /// there.
    fn rejoin_within(&self, range: f64) -> Option<Path> {
        let (leg, point) = self.point_along(range / 2.0);
        Some(self.local_search(point, range)?.then(self.rest.rest_from(leg, point)))
    }

    /// Finds the first clear point at least `distance` along the plan, but not past the next leap. Gives its
    /// leg's index and the point.
    fn point_along(&self, mut distance: f64) -> (usize, ZonedPos) {
        let walk = leading_walk(&self.rest);
        for (index, leg) in walk.windows(2).enumerate() {
            let length = horizontal_distance(leg[0].pos, leg[1].pos);
            while distance < length {
                let pos = self
                    .router
                    .nav
                    .navcells
                    .walk_towards(leg[0].pos, leg[0].pos.lerp(leg[1].pos, distance / length));
                let point = ZonedPos {
                    pos,
                    zone: room_grid(self.router).and_then(|grid| grid.zone_after(leg[0], pos)),
                };
                if self.is_clear(point) {
                    return (index, point);
                }
                distance += self.router.class().size();
            }
            distance -= length;
        }
        (walk.len() - 1, walk[walk.len() - 1])
    }

    fn local_search(&self, to: ZonedPos, range: f64) -> Option<Path> {
        let here = self.rest.points[0];
        if self.squares.iter().filter(|square| square.is_within(here.pos, range)).count() > MAX_SQUARES {
            return self.grid_search(&PathGoal::At(to));
        }
        let options = PovOptions { range, squares: self.squares, is_steered: true };
        self.router.nav.pov_path(here, &PathGoal::At(to), &options).ok()?.ok()
    }

    fn grid_search(&self, goal: &PathGoal) -> Option<Path> {
        let here = self.rest.points[0];
        let squares: Vec<_> = self.squares.iter().map(|square| square.shrunk_to_exclude(here.pos)).collect();
        self.router
            .nav
            .grid_path(here, goal, &PathOptions { squares: &squares, ..PathOptions::default() })
            .ok()?
            .ok()
    }
}
