//! Writing a graph as the game's files.

use std::collections::BTreeMap;

use petgraph::Direction::Incoming;

use super::game::{BOX_DROP, Game, ORIGIN_HEIGHT};
use super::game_bot::{GameBot, Risk};
use super::layout::{GameLayout, GamePoint, PointRole};
use super::linking::link_and_prune;
use super::made_by_game::Tracer;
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
/// An exit this near its own trigger is left out, and so is an alias this near its point.
const EXIT_MARGIN: f64 = 2.0;
const ALIAS_TOLERANCE: f64 = 0.5;
const JUMP_FLAG: u32 = 1 << 14;
/// Xonotic trusts a cache whose version and time are those of the waypoints.
const VERSION_LINE: &str = "//WAYPOINT_VERSION 1.04\n";
const TIME_LINE: &str = "//WAYPOINT_TIME 2000-01-01 00:00:00\n";
const WAYPOINTS_HEADER: &[&str] = &[VERSION_LINE, "//WAYPOINT_SYMMETRY 0\n", TIME_LINE];

pub struct Export {
    pub waypoints: String,
    /// The cache and the hardwired links.
    pub links: [String; 2],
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
        .filter_map(|waypoint| Some((waypoint.id, builder.add_waypoint(waypoint.pos)?)))
        .collect();
    let mut losses = BTreeMap::from([
        ("waypoints that the game has no room for".into(), graph.len() - points.len()),
        ("tags".into(), graph.waypoints().map(|waypoint| waypoint.tags.len()).sum()),
    ]);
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
    Export { waypoints: waypoint_file(&layout, game), links: link_files(&layout, game), losses }
}

/// Writes only the points, for when there is no level. The game then links them itself.
pub fn export_points(graph: &Graph, game: Game) -> String {
    let mut text = header(game, WAYPOINTS_HEADER);
    text.extend(graph.waypoints().map(|waypoint| entry(offset_up(waypoint.pos, ORIGIN_HEIGHT + 0.1), 0)));
    text
}

/// Items are written too: the game drops an item's point where it has made its own, and needs it where it has not.
fn waypoint_file(layout: &GameLayout, game: Game) -> String {
    let mut text = header(game, WAYPOINTS_HEADER);
    for point in layout.links.nodes().map(|index| layout.points[index]) {
        match point.role {
            PointRole::Trigger | PointRole::Exit => {}
            PointRole::Jump => text += &entry(point.origin, JUMP_FLAG),
            PointRole::Spawn | PointRole::Optional | PointRole::Item => text += &entry(point.origin, 0),
        }
    }
    text
}

/// One line of a cache that names no waypoint spoils it all, so links to the game's own points are hardwired.
fn link_files(layout: &GameLayout, game: Game) -> [String; 2] {
    let mut cache = header(game, &[VERSION_LINE, TIME_LINE]);
    let mut hardwired = String::new();
    let mut jumps = String::new();
    let names = |point: GamePoint| [point.origin].into_iter().chain(point.alias).map(format_vector);
    for (from, to, _) in layout.links.all_edges() {
        let (from, to) = (layout.points[from], layout.points[to]);
        let lines = names(from).flat_map(|from| names(to).map(move |to| format!("{from}*{to}\n")));
        match (game, from.role, to.role) {
            (Game::Xonotic, PointRole::Jump, _) => jumps.extend(lines.map(|line| format!("*{line}"))),
            (Game::Xonotic, ..) => cache.extend(lines),
            (_, PointRole::Spawn | PointRole::Optional, PointRole::Spawn | PointRole::Optional) => {
                cache.extend(lines)
            }
            _ => hardwired.extend(lines),
        }
    }
    [cache, hardwired + &jumps]
}

fn header(game: Game, lines: &[&str]) -> String {
    if game == Game::Xonotic { lines.concat() } else { String::new() }
}

fn format_vector(Vec3 { x, y, z }: Vec3) -> String {
    format!("'{x:5.1} {y:5.1} {z:5.1}'")
}

fn entry(origin: Vec3, flags: u32) -> String {
    format!("{0}\n{0}\n{flags}\n", format_vector(origin))
}

/// Fills a layout with the level's items and triggers, and with the graph's waypoints and links.
struct LayoutBuilder<'a> {
    physics: &'a Physics,
    game: Game,
    layout: GameLayout,
}

impl LayoutBuilder<'_> {
    /// Gives the index of the point, or of an earlier one that it is merged with.
    fn add(&mut self, point: GamePoint) -> usize {
        let points = &mut self.layout.points;
        let is_same = |other: &GamePoint| {
            (other.role == PointRole::Trigger) == (point.role == PointRole::Trigger)
                && other.origin.distance(point.origin) < MERGE_DISTANCE
        };
        points.iter().position(is_same).unwrap_or_else(|| {
            points.push(point);
            points.len() - 1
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
        let tracer = Tracer(self.physics);
        let fixtures = &self.physics.level.fixtures;
        for pad in &fixtures.pads {
            let [exit, alias] = [0.5, 1.0].map(|early_gravity| tracer.landing_point(pad, early_gravity));
            self.add_trigger(pad.trigger.bounds, exit, alias);
        }
        for teleporter in &fixtures.teleporters {
            self.add_trigger(teleporter.trigger.bounds, Some(tracer.exit_point(teleporter)), None);
        }
    }

    fn add_trigger(&mut self, bounds: Aabb, exit: Option<Vec3>, exit_alias: Option<Vec3>) {
        let trigger = self.add(self.trigger_point(bounds));
        if let Some(origin) = exit
            && !bounds.expanded(Vec3::splat(EXIT_MARGIN)).contains(origin)
        {
            let alias = exit_alias.filter(|alias| alias.distance(origin) > ALIAS_TOLERANCE);
            let feet = landing(self.physics, offset_up(origin, -ORIGIN_HEIGHT));
            let exit = self.add(GamePoint { alias, feet, ..GamePoint::new(origin, PointRole::Exit) });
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
        let origin = Tracer(self.physics).file_point(feet)?;
        if self.physics.triggers().any(|(bounds, _)| bounds.expanded(margin).contains(origin)) {
            return None;
        }
        Some(GamePoint { is_cramped: GameBot(self.physics).is_cramped(feet), ..GamePoint::new(origin, role) })
    }

    /// Also adds an optional point beside the waypoint, further from the walls.
    fn add_waypoint(&mut self, feet: Vec3) -> Option<usize> {
        let physics = self.physics;
        let spawns = physics.level.spawns();
        let mut landings = spawns.filter_map(|spawn| landing(physics, spawn.pos));
        let is_spawn = landings.any(|spawn| spawn.distance(feet) < physics.class.size());
        let point = self.point_at(feet, if is_spawn { PointRole::Spawn } else { PointRole::Optional })?;
        let index = self.add(GamePoint { feet: Some(feet), is_start: true, ..point });
        let clearance = WALL_CLEARANCE * physics.class.size();
        let roomy = physics.away_from_walls(physics.away_from_walls(feet, clearance), clearance);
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

    /// `None` if the game's bots cannot follow the link.
    fn add_link(&mut self, start: usize, end: usize, leg: Leg) -> Option<()> {
        let Leg { from, to, movement } = leg;
        let (stops, risk) = match movement {
            Move::Door => (Vec::new(), Risk::Risky),
            Move::Walk | Move::Swim => (Vec::new(), Risk::Untried),
            Move::Drop { .. } | Move::Jump { .. } if GameBot(self.physics).risk(from, None, to).is_some() => {
                (Vec::new(), Risk::Untried)
            }
            Move::Jump { run_up, .. } if self.game == Game::Xonotic => {
                let take_off = from + leg.heading().extend(0.0) * run_up;
                (vec![self.add_stop(take_off, PointRole::Jump)?], Risk::Risky)
            }
            Move::Pad { aim_point, .. } | Move::Teleport { aim_point, .. } => {
                return self.link_into_trigger(start, from, aim_point);
            }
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

    /// Links the point `start`, whose feet are at `from`, to the trigger at `aim_point`. With a trigger's
    /// first link come links from all the points nearby that lead safely into it.
    fn link_into_trigger(&mut self, start: usize, from: Vec3, aim_point: Vec3) -> Option<()> {
        let bot = GameBot(self.physics);
        let distance = |movement: Move| movement.aim_point().map(|point| point.distance(aim_point).to_bits());
        let (bounds, _) = self.physics.triggers().min_by_key(|&(_, movement)| distance(movement))?;
        let trigger = self.add(self.trigger_point(bounds));
        let GameLayout { points, links } = &mut self.layout;
        let exit = points[links.neighbors(trigger).next()?].feet?;
        if links.neighbors_directed(trigger, Incoming).next().is_none() {
            for (index, point) in points.iter().enumerate() {
                if let Some(feet) = point.feet
                    && feet.distance(from) < MAX_RUN_UP
                    && bot.thinks_it_can_walk(feet, from)
                    && bot.risk(feet, Some(bounds), exit) == Some(Risk::Safe)
                {
                    links.add_edge(index, trigger, Risk::Safe);
                }
            }
        }
        links.add_edge(start, trigger, bot.risk(from, Some(bounds), exit).unwrap_or(Risk::Risky));
        Some(())
    }
}
