//! Writing a graph as the game's files.

use std::collections::BTreeMap;

use petgraph::Direction::Incoming;

use super::file_text::GameFiles;
use super::flags::{CROUCH, JUMP, is_crouch, xonotic_flags};
use super::game::{BOX_DROP, Game, ORIGIN_HEIGHT};
use super::game_bot::{GameBot, Risk};
use super::layout::{GameLayout, GamePoint, PointRole};
use super::linking::link_and_prune;
use super::tracer::Tracer;
use super::trigger_exits::{exit_point, landing_point};
use crate::authoring::survey::landing;
use crate::body::{Leg, Move, Physics};
use crate::geometry::{Aabb, Vec3, offset_up};
use crate::waypoints::{Graph, Link};
use crate::world::ClassNav;

/// How far a point is moved from the walls, where there is room, in body widths.
const WALL_CLEARANCE: f64 = 1.0;
/// A waypoint this near another is taken to be the same.
const MERGE_DISTANCE: f64 = 16.0;
/// How far off a point may be that leads straight into a trigger.
const MAX_RUN_UP: f64 = 500.0;
/// A pad is not relied on if more than this share of the runs into it miss its landing.
const MAX_MISSES: f64 = 0.8;
/// The longest gap between the points along a narrow walk.
const MIDPOINT_SPACING: f64 = 180.0;
/// An exit this near its own trigger is left out, and so is an alias this near its point.
const EXIT_MARGIN: f64 = 2.0;
const ALIAS_TOLERANCE: f64 = 0.5;

pub struct Export {
    pub files: GameFiles,
    /// What the files could not hold, in words.
    pub losses: Vec<String>,
}

pub fn export(class_nav: &ClassNav, game: Game) -> Export {
    let graph = &class_nav.graph;
    let physics = class_nav.physics();
    let mut builder = LayoutBuilder { physics, game, layout: GameLayout::default() };
    builder.add_items();
    builder.add_triggers();
    let points: BTreeMap<_, _> = graph
        .waypoints()
        .filter_map(|waypoint| {
            let flags = if game == Game::Xonotic { xonotic_flags(graph, waypoint) } else { 0 };
            Some((waypoint.id, builder.add_waypoint(waypoint.pos, flags)?))
        })
        .collect();
    let mut losses = BTreeMap::from([
        ("waypoints that the game has no room for".into(), graph.len() - points.len()),
        ("tags".into(), graph.waypoints().map(|waypoint| waypoint.tags.len()).sum()),
    ]);
    for (from, to, _) in graph.links().filter(|(from, to, link)| from < to && link.movement == Move::Walk) {
        builder.add_midpoints(graph.pos(from), graph.pos(to));
    }
    for (from, to, Link { movement, .. }) in graph.links() {
        let leg = Leg { from: graph.pos(from), to: graph.pos(to), movement };
        let ends = points.get(&from).zip(points.get(&to));
        if ends.and_then(|(&start, &end)| builder.add_link(start, end, leg)).is_none() {
            let what = format!("{} links that the game's bots cannot follow", movement.kind());
            *losses.entry(what).or_default() += 1;
        }
    }
    let mut layout = builder.layout;
    link_and_prune(&mut layout, physics);
    let pruned = points.len().saturating_sub(layout.links.node_count());
    losses.insert("waypoints that the game's bots do better without".into(), pruned);
    losses.retain(|_, count| *count > 0);
    let losses = losses.iter().map(|(what, count)| format!("{count} {what}")).collect();
    Export { files: GameFiles::from_layout(&layout, game), losses }
}

/// Writes only the points, for when there is no level.
pub fn export_points(graph: &Graph, game: Game) -> Export {
    let files = GameFiles::from_points(graph, game);
    let links =
        if files.hardwired.is_empty() { "all links" } else { "all links but those of flagged waypoints" };
    let loss = format!("{links}, which the game will make itself; give --level to have them written");
    Export { files, losses: vec![loss] }
}

/// Fills a layout with the level's items and triggers, and with the graph's waypoints and links.
struct LayoutBuilder<'a> {
    physics: &'a Physics,
    game: Game,
    layout: GameLayout,
}

impl LayoutBuilder<'_> {
    /// The index of the point that this one would be merged with.
    fn find(&self, point: GamePoint) -> Option<usize> {
        self.layout.points.iter().position(|other| {
            (other.role == PointRole::Trigger) == (point.role == PointRole::Trigger)
                && other.origin.distance(point.origin) < MERGE_DISTANCE
        })
    }

    /// Gives the index of the point, or of an earlier one that it is merged with.
    fn add(&mut self, point: GamePoint) -> usize {
        self.find(point).unwrap_or_else(|| {
            self.layout.points.push(point);
            self.layout.points.len() - 1
        })
    }

    fn add_items(&mut self) {
        let physics = self.physics;
        for origin in physics.level.places.iter().filter_map(|place| Tracer(physics).item_point(place)) {
            let floor = physics.snap_to_floor(offset_up(origin, -ORIGIN_HEIGHT)).ok();
            let feet = floor.filter(|feet| feet.distance(origin) < 2.0 * ORIGIN_HEIGHT);
            let is_cramped = feet.is_some_and(|feet| GameBot(physics).is_cramped(feet));
            self.add(GamePoint {
                feet,
                is_start: true,
                is_cramped,
                ..GamePoint::new(origin, PointRole::Item)
            });
        }
    }

    fn add_triggers(&mut self) {
        let Self { physics, game, .. } = *self;
        for pad in &physics.level.fixtures.pads {
            let [exit, alias] =
                [0.5, 1.0].map(|early_gravity| landing_point(physics, game, pad, early_gravity));
            // Xonotic makes no box for a pad that has no landing.
            if exit.is_some() || game == Game::Nexuiz {
                let point = |origin: Vec3| {
                    let alias = alias.filter(|alias| alias.distance(origin) > ALIAS_TOLERANCE);
                    GamePoint { alias, ..GamePoint::new(origin, PointRole::Landing) }
                };
                self.add_trigger(pad.trigger.bounds, exit.map(point));
            }
        }
        for teleporter in &physics.level.fixtures.teleporters {
            let exit = GamePoint::new(exit_point(physics, game, teleporter), PointRole::Exit);
            self.add_trigger(teleporter.trigger.bounds, Some(exit));
        }
    }

    fn add_trigger(&mut self, bounds: Aabb, exit: Option<GamePoint>) {
        let trigger = self.add(self.trigger_point(bounds));
        if let Some(exit) = exit
            && !bounds.expanded(Vec3::splat(EXIT_MARGIN)).contains(exit.origin)
        {
            let feet = landing(self.physics, offset_up(exit.origin, -ORIGIN_HEIGHT));
            let exit = self.add(GamePoint { feet, ..exit });
            self.layout.links.add_edge(trigger, exit, Risk::Safe);
        }
    }

    fn trigger_point(&self, bounds: Aabb) -> GamePoint {
        let rise = if self.game == Game::Xonotic { -BOX_DROP } else { 0.0 };
        GamePoint::new(offset_up(bounds.center(), rise), PointRole::Trigger)
    }

    /// A point that the game will leave where it is, and not merge into the box round a trigger.
    fn point_at(&self, feet: Vec3, role: PointRole) -> Option<GamePoint> {
        let margin = if self.game == Game::Xonotic { Vec3::new(25.0, 25.0, 54.0) } else { Vec3::splat(3.0) };
        let origin = Tracer(self.physics).file_point(feet, role == PointRole::Crouch)?;
        if self.physics.triggers().any(|(bounds, _)| bounds.expanded(margin).contains(origin)) {
            return None;
        }
        Some(GamePoint { is_cramped: GameBot(self.physics).is_cramped(feet), ..GamePoint::new(origin, role) })
    }

    /// Also adds an optional point beside the waypoint, further from the walls.
    fn add_waypoint(&mut self, feet: Vec3, flags: u32) -> Option<usize> {
        let physics = self.physics;
        if flags & JUMP != 0 {
            return self.add_stop(feet, PointRole::Jump);
        }
        if flags & CROUCH != 0 {
            let point = self.point_at(feet, PointRole::Crouch)?;
            return Some(self.add(GamePoint { feet: Some(feet), ..point }));
        }
        let spawns = physics.level.spawns();
        let mut landings = spawns.filter_map(|spawn| landing(physics, spawn.pos));
        let is_spawn = landings.any(|spawn| spawn.distance(feet) < physics.class.size());
        let point = self.point_at(feet, if is_spawn { PointRole::Spawn } else { PointRole::Optional })?;
        let index = self.add(GamePoint { feet: Some(feet), is_start: true, ..point });
        let roomy = self.clear_of_walls(feet);
        if let Some(point) = self.point_at(roomy, PointRole::Optional) {
            self.add(GamePoint { feet: Some(roomy), ..point });
        }
        Some(index)
    }

    /// Adds a point on the way along one link, and no other. A jump cannot use a point that has another role.
    fn add_stop(&mut self, feet: Vec3, role: PointRole) -> Option<usize> {
        let stop = self.add(self.point_at(feet, role)?);
        (role == PointRole::Optional || self.layout.points[stop].role == role).then_some(stop)
    }

    /// Adds a stop at each end of a ladder or a lift's travel.
    fn add_shaft(&mut self, entry: Vec3, exit: Vec3) -> Option<Vec<usize>> {
        Some(vec![
            self.add_stop(entry, PointRole::Optional)?,
            self.add_stop(entry.with_z(exit.z), PointRole::Optional)?,
        ])
    }

    /// A bot crouches only on its way to a crouch point, so a stop is added if the `end` was merged with an item.
    fn add_crouch_stop(&mut self, end: usize, Leg { from, to, .. }: Leg) -> Option<Vec<usize>> {
        match (self.game, self.layout.points[end].role) {
            (Game::Nexuiz, _) => None,
            (_, PointRole::Crouch) => Some(Vec::new()),
            _ => Some(vec![self.add_stop(to.move_towards(from, 2.0 * MERGE_DISTANCE), PointRole::Crouch)?]),
        }
    }

    /// `None` if the game's bots cannot follow the link.
    fn add_link(&mut self, start: usize, end: usize, leg: Leg) -> Option<()> {
        let Leg { from, to, movement } = leg;
        let (stops, risk) = match movement {
            _ if is_crouch(movement) => (self.add_crouch_stop(end, leg)?, Risk::Risky),
            Move::Walk | Move::Drop { .. } | Move::Jump { .. }
                if self.layout.points[start].role == PointRole::Jump =>
            {
                (Vec::new(), Risk::Risky)
            }
            Move::Door => (Vec::new(), Risk::Risky),
            Move::Walk | Move::Swim => (Vec::new(), Risk::Untried),
            Move::Drop { .. } | Move::Jump { .. } if GameBot(self.physics).risk(from, None, to).is_some() => {
                (Vec::new(), Risk::Untried)
            }
            Move::Jump { run_up, .. } if self.game == Game::Xonotic => {
                let take_off = from + leg.heading().extend(0.0) * run_up;
                (vec![self.add_stop(take_off, PointRole::Jump)?], Risk::Risky)
            }
            Move::Pad { .. } | Move::Teleport { .. } => return self.link_through_trigger(start, leg),
            Move::Ladder { aim_point } => (self.add_shaft(aim_point.with_z(from.z), to)?, Risk::Untried),
            Move::Lift { aim_point } if to.z > from.z => (self.add_shaft(aim_point, to)?, Risk::Untried),
            _ => return None,
        };
        for &[a, b] in [&[start], &stops[..], &[end]].concat().array_windows().filter(|[a, b]| a != b) {
            let lowest = self.layout.links.edge_weight(a, b).map_or(risk, |&known| known.min(risk));
            self.layout.links.add_edge(a, b, lowest);
        }
        Some(())
    }

    /// Adds optional points along a walk that a bot may fall from, since it steers better at a near target.
    fn add_midpoints(&mut self, from: Vec3, to: Vec3) {
        let count = (from.distance(to) / MIDPOINT_SPACING).ceil() as usize;
        if count < 2 || !GameBot(self.physics).may_fall(from, to) {
            return;
        }
        for step in 1..count {
            let Ok(feet) = self.physics.snap_to_floor(from.lerp(to, step as f64 / count as f64)) else {
                continue;
            };
            let feet = self.clear_of_walls(feet);
            let is_near = |point: &GamePoint| {
                point.feet.is_some_and(|other| other.distance(feet) < MIDPOINT_SPACING / 3.0)
            };
            if !self.layout.points.iter().any(is_near)
                && let Some(point) = self.point_at(feet, PointRole::Optional)
            {
                self.add(GamePoint { feet: Some(feet), ..point });
            }
        }
    }

    fn clear_of_walls(&self, feet: Vec3) -> Vec3 {
        let clearance = WALL_CLEARANCE * self.physics.class.size();
        self.physics.away_from_walls(self.physics.away_from_walls(feet, clearance), clearance)
    }

    /// The trigger and the exit that are nearest to a link's ends. A link's aim point does not tell which
    /// trigger it uses, since another may lie on the way there.
    fn trigger_between(&self, from: Vec3, to: Vec3) -> Option<(Aabb, usize, usize)> {
        let with_points = |(bounds, _)| {
            let trigger = self.find(self.trigger_point(bounds))?;
            Some((bounds, trigger, self.layout.links.neighbors(trigger).next()))
        };
        let gaps = |&(bounds, _, exit): &(Aabb, usize, Option<usize>)| {
            let exit = exit.map_or(bounds.center(), |exit| self.layout.points[exit].origin);
            // A body may steer far from a landing, so that gap counts for less.
            (from.distance(from.clamp(bounds.min, bounds.max)) + to.distance(exit) / 4.0).to_bits()
        };
        let (bounds, trigger, exit) = self.physics.triggers().filter_map(with_points).min_by_key(gaps)?;
        Some((bounds, trigger, exit?))
    }

    /// Links the point `start` to the trigger that the `leg` goes through. With a trigger's first link come
    /// links from all the points nearby that lead safely into it.
    fn link_through_trigger(&mut self, start: usize, Leg { from, to, .. }: Leg) -> Option<()> {
        let bot = GameBot(self.physics);
        let (bounds, trigger, exit) = self.trigger_between(from, to)?;
        let GameLayout { points, links } = &mut self.layout;
        // A landing against a wall may have no floor under it, though a bot that steers reaches the link's end.
        if points[exit].feet.is_none()
            && bot.risk(from, Some(bounds), to).is_some()
            && points[exit].origin.z > to.z
        {
            points[exit].feet = Some(to);
        }
        let exit_feet = points[exit].feet?;
        if links.neighbors_directed(trigger, Incoming).next().is_none() {
            let mut risks = Vec::new();
            for (index, point) in points.iter().enumerate() {
                if let Some(feet) = point.feet
                    && feet.distance(from) < MAX_RUN_UP
                    && bot.thinks_it_can_walk(feet, from)
                {
                    let risk = bot.risk(feet, Some(bounds), exit_feet);
                    risks.push(risk);
                    if risk == Some(Risk::Safe) {
                        links.add_edge(index, trigger, Risk::Safe);
                    }
                }
            }
            let misses = risks.iter().filter(|risk| risk.is_none()).count();
            points[exit].is_often_missed =
                points[exit].role == PointRole::Landing && misses as f64 > MAX_MISSES * risks.len() as f64;
        }
        links.add_edge(start, trigger, bot.risk(from, Some(bounds), exit_feet).unwrap_or(Risk::Risky));
        Some(())
    }
}
