//! Making a plan of a route that a caller has given as points. The world may have changed since the route was found, and the bot may
//! not be the body that it was found for, so each step from point to point is checked.

use super::context::BotView;
use super::order::AlongKind;
use super::reason::PlanError;
use crate::body::{Leg, Move};
use crate::geometry::{SortByNumber, Vec3, nearest_on_segment};
use crate::nav::access::Access;
use crate::nav::costs::Costs;
use crate::waypoints::{Cost, Route, Router, RouterOptions, Stage};

/// A route is given up if the way to its next point is this many times as long as the step was, and so many body widths more.
const MAX_DETOUR: f64 = 3.0;
const DETOUR_SLACK: f64 = 24.0;

pub struct GivenRoute<'a> {
    pub router: Router<'a>,
    pub bot: BotView<'a>,
    pub access: Access<'a>,
    pub options: &'a RouterOptions,
    pub kind: AlongKind,
}

impl GivenRoute<'_> {
    /// The index of the point to head for first: the next after the nearest place at which the bot can step onto the route.
    pub fn entry(&self, points: &[Vec3]) -> usize {
        if self.kind != AlongKind::Route {
            return 0;
        }
        let (mesh, pos) = (&self.router.nav.mesh, self.bot.body.pos);
        let reach = 2.0 * self.router.class().size();
        let abreast = (1..)
            .zip(points.array_windows())
            .map(|(index, &[from, to])| (nearest_on_segment(from, to, pos).distance(pos).max(reach), index));
        let mut steps: Vec<_> = abreast.collect();
        steps.sort_by_number(|it| it.0);
        let entry = steps.into_iter().find_map(|(_, index)| {
            let [from, to] = [points[index - 1], points[index]];
            let is_at_start = from.distance(pos) <= reach || !mesh.can_walk(from, to);
            if is_at_start {
                mesh.can_walk(pos, from).then_some(index - 1)
            } else {
                mesh.can_walk(pos, to).then_some(index)
            }
        });
        entry.unwrap_or(0)
    }

    /// The way from the bot by each of the points, and for each how many stages lead up to it. `None` if the route is barred. `find`
    /// gives the best way between two positions.
    pub fn plan(
        &self,
        points: &[Vec3],
        find: impl Fn(Vec3, Vec3) -> Result<Route, PlanError>,
    ) -> Option<(Route, Vec<usize>)> {
        let class = self.router.class();
        let costs = self.router.costs(self.options);
        let mut route = Route::along(class, self.bot.body.pos, []);
        let mut stages_to = Vec::with_capacity(points.len());
        for (index, &to) in points.iter().enumerate() {
            let from = route.end();
            let is_repeated = index > 0 && points[index - 1] == to;
            if is_repeated {
                route.stages.extend(self.press_at(from));
            } else if let Some(stage) = self.link(&route, to, &costs) {
                route.stages.push(stage);
            } else if let Some(walk) = self.walk(from, to, &costs) {
                // The way to a route's start is not worth a step, unless a link starts there.
                let is_needless = index == 0
                    && from.distance(to) <= class.size()
                    && points.get(1).is_some_and(|&next| {
                        self.link(&Route::along(class, to, []), next, &costs).is_none()
                            && self.walk(from, next, &costs).is_some()
                    });
                route.stages.extend((!is_needless && from != to).then_some(walk));
            } else {
                let max_length = MAX_DETOUR * from.distance(to) + DETOUR_SLACK * class.size();
                match find(from, to) {
                    Ok(way) if index == 0 || self.kind != AlongKind::Route || way.length() <= max_length => {
                        route.extend(way)
                    }
                    Err(error) if self.kind == AlongKind::File || error.is_goal_off_floor() => {}
                    _ => return None,
                }
            }
            stages_to.push(route.stages.len());
        }
        Some((route, stages_to))
    }

    fn walk(&self, from: Vec3, to: Vec3, costs: &Costs) -> Option<Stage> {
        let (mesh, physics) = (&self.router.nav.mesh, self.router.physics());
        let stage = Stage::walk(&physics.class, from, to);
        let is_dear = || !costs.is_plain() && mesh.tiles().excess_under(costs, &stage.leg) > 0.0;
        let is_clear = !physics.level.is_room_of_several_zones()
            && mesh.can_walk(from, to)
            && physics.level.obstructions().blocking_at(&physics.hull, to).is_none()
            && !mesh.tiles().passes_avoided(costs, &stage.leg, [self.bot.body.pos, self.bot.body.pos]);
        (is_clear && !(self.kind != AlongKind::Route && is_dear())).then_some(stage)
    }

    fn press_at(&self, spot: Vec3) -> Option<Stage> {
        let presses = &self.router.nav.mesh.network.fixtures().presses;
        let (_, press) = presses.iter().find(|(_, press)| self.is_same(press.leg.from, spot))?;
        Some(Stage { leg: press.leg, cost: Cost::from_seconds(press.seconds), link: None })
    }

    /// The link from the end of a route to a point, if there is one and the bot may take it now.
    fn link(&self, route: &Route, to: Vec3, costs: &Costs) -> Option<Stage> {
        let Router { nav, graph, connections, .. } = self.router;
        let (physics, from) = (nav.physics(), route.end());
        let has_ends = |leg: &Leg| self.is_same(leg.from, from) && self.is_same(leg.to, to);
        let waypoint = |pos| graph.within(pos, physics.hull.skin).next().map(|(id, _)| id);
        let in_graph = || {
            let stage = Stage::along_links(graph, &[waypoint(from)?, waypoint(to)?]).next()?;
            let (start, end) = stage.link?;
            let is_avoided =
                self.options.avoid.excludes_link(graph.get(start)?, graph.get(end)?, graph.link(start, end)?);
            (!is_avoided).then_some(stage)
        };
        let in_mesh = || {
            let crossing = nav.mesh.fixture_crossings().find(|crossing| has_ends(&crossing.leg))?;
            Some(Stage { leg: crossing.leg, cost: Cost::from_seconds(crossing.seconds), link: None })
        };
        let own = connections.iter().find(|it| has_ends(&it.leg)).map(|it| Stage {
            leg: it.leg,
            cost: it.cost,
            link: None,
        });
        let stage = own.or_else(in_graph).or_else(in_mesh)?;
        let has_pressed = route.legs().any(|leg| matches!(leg.movement, Move::Button { .. }));

        let is_ready = |id| {
            self.access.refusal(&physics.level.fixtures, id).is_none()
                && (has_pressed || !physics.needs_press(id, &stage.leg))
        };
        let is_usable = !self.options.avoid.excludes_move(stage.leg.movement)
            && (matches!(stage.leg.movement, Move::Custom(_)) || !nav.mesh.network.is_obstructed(&stage.leg))
            && !nav.mesh.tiles().passes_avoided(costs, &stage.leg, [from, to])
            && physics.fixtures_on(&stage.leg).into_iter().all(is_ready);
        is_usable.then_some(stage)
    }

    fn is_same(&self, a: Vec3, b: Vec3) -> bool {
        a.distance(b) <= self.router.physics().hull.skin
    }
}
