//! A route: joins at its ends, a chain of links between them, and its corners cut.

use super::Navigator;
use super::cache::Question;
use super::ends::Join;
use super::graph::WaypointId;
use super::link::Cost;
use super::search::Avoid;
use crate::body::{Class, Leg, Move, NoFooting};
use crate::geometry::{Vec3, across};
use crate::nav::navcells::Direction;

/// When the nearest ends give no route, this many times as many are tried.
const WIDENING: usize = 4;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum End {
    Position(Vec3),
    Waypoint(WaypointId),
}

impl End {
    fn is_waypoint(self) -> bool {
        matches!(self, Self::Waypoint(_))
    }
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct RouteOptions {
    /// How many waypoints to try at each end, if not the usual number.
    pub ends: Option<usize>,
    /// Whether to cut corners. Unset, they are cut unless the route is tied to its waypoints:
    /// by ids at both ends, by `ends` of 1, or by waypoints to avoid.
    pub cut: Option<bool>,
    pub avoid: Avoid,
    /// No falling back to a waypoint that is out of sight or not a straight walk away, and no turning
    /// short of one. This measures the graph alone.
    pub seen_ends_only: bool,
    /// For a straight walk, do not look for the chain of links that it cuts past.
    pub skip_needless_chain: bool,
}

/// One leg of a route.
#[derive(Clone, Copy, Debug)]
pub struct Stage {
    pub leg: Leg,
    pub cost: Cost,
    /// The link that it follows, unless it is a join or cuts a corner.
    pub link: Option<(WaypointId, WaypointId)>,
}

impl Stage {
    pub fn unlinked(class: &Class, leg: Leg) -> Self {
        let upward = if matches!(leg.by, Move::Jump { .. }) { class.jump } else { 0.0 };
        let flight = class.flight_time(upward, leg.to.z - leg.from.z).filter(|_| leg.by != Move::Walk);
        let cost = Cost::of_walk(class, leg.from, leg.to).times(1.0 / leg.by.pace());
        Self { leg, cost: cost.max(Cost::from_seconds(flight.unwrap_or(0.0))), link: None }
    }
}

#[derive(Clone, Debug)]
pub struct Route {
    pub start: Vec3,
    pub stages: Vec<Stage>,
    /// The chain of links that the search chose. The stages may cut past some of it.
    pub ids: Vec<WaypointId>,
    /// The ends that had no waypoint in sight and a straight walk away.
    pub unseen_ends: Vec<Vec3>,
}

impl Route {
    pub fn straight(class: &Class, from: Vec3, to: Vec3) -> Self {
        Self::along(class, from, [Leg { from, to, by: Move::Walk }])
    }

    /// One that uses no waypoints.
    pub fn along(class: &Class, start: Vec3, legs: impl IntoIterator<Item = Leg>) -> Self {
        let stages = legs.into_iter().map(|leg| Stage::unlinked(class, leg)).collect();
        Self { start, stages, ids: Vec::new(), unseen_ends: Vec::new() }
    }

    pub fn end(&self) -> Vec3 {
        self.stages.last().map_or(self.start, |stage| stage.leg.to)
    }

    pub fn points(&self) -> Vec<Vec3> {
        [self.start].into_iter().chain(self.stages.iter().map(|stage| stage.leg.to)).collect()
    }

    pub fn length(&self) -> f64 {
        self.stages.iter().fold(0.0, |sum, stage| sum + stage.leg.length())
    }

    pub fn seconds(&self) -> f64 {
        self.stages.iter().fold(Cost(0), |sum, stage| sum + stage.cost).seconds()
    }
}

/// Each end is named by the direction of travel there: the start is the one that is left.
#[derive(Clone, Debug)]
pub enum NoRoute {
    EmptyGraph,
    Unknown(WaypointId),
    NoFooting(Direction, Vec3, NoFooting),
    /// The body cannot get between this standing spot and any waypoint.
    CutOff(Direction, Vec3),
    /// No chain of links leads from any of the first waypoints to any of the second.
    Gap(Vec<WaypointId>, Vec<WaypointId>),
}

impl Navigator {
    pub fn route(&mut self, from: End, to: End, options: &RouteOptions) -> Result<Route, NoRoute> {
        if self.graph.is_empty() {
            return Err(NoRoute::EmptyGraph);
        }
        let (start, goal) = (self.footing(from, Direction::Leaving)?, self.footing(to, Direction::Arriving)?);
        let cut = options.cut.unwrap_or_else(|| !self.is_tied(from, to, options));
        let straight = cut && self.ground.can_walk(start, goal);
        let ends = [(from, start), (to, goal)];
        let mut route = if straight {
            let chain = (!options.skip_needless_chain).then(|| self.over_links(ends, options, false));
            let ids = chain.and_then(Result::ok).map(|route| route.ids).unwrap_or_default();
            Route { ids, ..Route::straight(self.class(), start, goal) }
        } else {
            let route = self.over_links(ends, options, true)?;
            let stages = if cut { self.cut_corners(&route.stages) } else { route.stages };
            Route {
                stages: if cut && !options.seen_ends_only { self.turn_sooner(stages) } else { stages },
                ..route
            }
        };
        self.pin_ends(&mut route, from, to);
        Ok(route)
    }

    /// The waypoint at which a route to a position would leave the graph.
    pub fn exit_for(&self, pos: Vec3) -> Result<WaypointId, NoRoute> {
        let end = End::Position(pos);
        let joins = self.joins(
            (end, self.footing(end, Direction::Arriving)?),
            Direction::Arriving,
            1,
            &Avoid::default(),
            true,
        );
        if self.graph.is_empty() { Err(NoRoute::EmptyGraph) } else { Ok(joins?[0].id) }
    }

    /// Where the body stands at one end of a route.
    pub fn footing(&self, end: End, direction: Direction) -> Result<Vec3, NoRoute> {
        match end {
            End::Waypoint(id) => self.graph.get(id).map(|waypoint| waypoint.pos).ok_or(NoRoute::Unknown(id)),
            End::Position(pos) => {
                self.physics().berth(pos).map_err(|why| NoRoute::NoFooting(direction, pos, why))
            }
        }
    }

    fn is_tied(&self, from: End, to: End, options: &RouteOptions) -> bool {
        let avoid = &options.avoid;
        (from.is_waypoint() && to.is_waypoint())
            || options.ends.unwrap_or(self.tuning.ends) == 1
            || !avoid.ids.is_empty()
            || avoid.names.iter().any(|name| {
                !Move::KINDS.contains(&name.as_str())
                    && self.graph.waypoints().any(|waypoint| waypoint.tags.contains(name))
            })
    }

    fn over_links(
        &mut self,
        [from, to]: [(End, Vec3); 2],
        options: &RouteOptions,
        persist: bool,
    ) -> Result<Route, NoRoute> {
        let usual = options.ends.unwrap_or(self.tuning.ends);
        let widen =
            persist && options.ends.is_none() && usual > 1 && !(from.0.is_waypoint() && to.0.is_waypoint());
        let persist = persist && !options.seen_ends_only;
        let mut gap = NoRoute::EmptyGraph;
        for count in [usual, usual.saturating_mul(WIDENING)].into_iter().take(1 + usize::from(widen)) {
            let entries = self.joins(from, Direction::Leaving, count, &options.avoid, persist)?;
            let exits = self.joins(to, Direction::Arriving, count, &options.avoid, persist)?;
            let terminals = |joins: &[Join]| joins.iter().map(|join| (join.id, join.cost())).collect();
            let question = Question::new(terminals(&entries), terminals(&exits), options.avoid.clone());
            let chain = self.cheapest_open_chain(question);
            if let Some(chain) = chain {
                return Ok(self.assemble([from.1, to.1], &entries, chain.ids, &exits));
            }
            let ids = |joins: &[Join]| joins.iter().map(|join| join.id).collect();
            gap = NoRoute::Gap(ids(&entries), ids(&exits));
        }
        Err(gap)
    }

    fn joins(
        &self,
        (end, pos): (End, Vec3),
        direction: Direction,
        count: usize,
        avoid: &Avoid,
        persist: bool,
    ) -> Result<Vec<Join>, NoRoute> {
        let mut joins = match end {
            End::Waypoint(id) => vec![Join { id, stages: Vec::new(), direct: true }],
            End::Position(_) => self.direct_joins(pos, direction, count, avoid),
        };
        if joins.is_empty() && persist {
            joins = self.roundabout_joins(pos, direction, count, avoid);
        }
        if joins.is_empty() { Err(NoRoute::CutOff(direction, pos)) } else { Ok(joins) }
    }

    fn assemble(
        &self,
        [start, goal]: [Vec3; 2],
        entries: &[Join],
        ids: Vec<WaypointId>,
        exits: &[Join],
    ) -> Route {
        let entry = entries.iter().find(|join| Some(&join.id) == ids.first());
        let exit = exits.iter().find(|join| Some(&join.id) == ids.last());
        let links = ids.windows(2).filter_map(|pair| {
            let link = self.graph.link(pair[0], pair[1])?;
            let leg = Leg { from: self.graph.pos(pair[0]), to: self.graph.pos(pair[1]), by: link.by };
            Some(Stage { leg, cost: link.cost, link: Some((pair[0], pair[1])) })
        });
        let moving = |join: Option<&'_ Join>| -> Vec<Stage> {
            join.iter()
                .flat_map(|join| &join.stages)
                .filter(|stage| stage.leg.from != stage.leg.to)
                .copied()
                .collect()
        };
        let unseen = [(entry, start), (exit, goal)]
            .into_iter()
            .filter(|(join, _)| join.is_some_and(|join| !join.direct));
        Route {
            start,
            stages: moving(entry).into_iter().chain(links).chain(moving(exit)).collect(),
            unseen_ends: unseen.map(|(_, pos)| pos).collect(),
            ids,
        }
    }

    /// Straightens each run of walks. Drops and jumps are travelled just as they were proved.
    fn cut_corners(&self, stages: &[Stage]) -> Vec<Stage> {
        let mut cut = Vec::new();
        for run in stages.chunk_by(|a, b| a.leg.by == Move::Walk && b.leg.by == Move::Walk) {
            let points: Vec<_> =
                [run[0].leg.from].into_iter().chain(run.iter().map(|stage| stage.leg.to)).collect();
            cut.extend(self.ground.straighten(&points).windows(2).map(|pair| match pair[1] - pair[0] {
                1 => run[pair[0]],
                _ => Stage::unlinked(
                    self.class(),
                    Leg { from: points[pair[0]], to: points[pair[1]], by: Move::Walk },
                ),
            }));
        }
        cut
    }

    /// An end may have had to join a waypoint that is well out of its way. The route then turns as soon as it can.
    fn turn_sooner(&self, mut stages: Vec<Stage>) -> Vec<Stage> {
        let walk = |from, to| Stage::unlinked(self.class(), Leg { from, to, by: Move::Walk });
        for (index, backwards) in [(0, false), (stages.len().saturating_sub(2), true)] {
            if let Some([first, second]) = stages.get_mut(index..index + 2)
                && first.leg.by == Move::Walk
                && second.leg.by == Move::Walk
            {
                let (from, corner, to) = (first.leg.from, first.leg.to, second.leg.to);
                let points = if backwards { [to, corner, from] } else { [from, corner, to] };
                self.ground
                    .sooner_turn(points)
                    .inspect(|&turn| (*first, *second) = (walk(from, turn), walk(turn, to)));
            }
        }
        stages
    }

    /// Makes a route begin and end at exactly the positions given, where those were all but on the floor.
    fn pin_ends(&self, route: &mut Route, from: End, to: End) {
        let pin = |end: End, feet: &mut Vec3| {
            if let End::Position(given) = end
                && across(given, *feet) == 0.0
                && (given.z - feet.z).abs() <= self.class().step.max(self.physics().hull.skin) / 4.0
            {
                *feet = given;
            }
        };
        pin(from, &mut route.start);
        if let Some(first) = route.stages.first_mut() {
            first.leg.from = route.start;
        }
        if let Some(last) = route.stages.last_mut() {
            pin(to, &mut last.leg.to);
        }
    }
}
