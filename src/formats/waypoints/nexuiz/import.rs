//! Reading the game's files, and making a graph of them.

use rayon::prelude::*;

use super::flags::FLAGS_PROP;
use super::game::{BOX_DROP, Game, ORIGIN_HEIGHT};
use crate::body::{Class, Flight, Move, Physics, prove, prove_through};
use crate::formats::error::ParseError;
use crate::formats::text::{content_lines, excerpt, parse_number};
use crate::geometry::{Aabb, Vec3, horizontal_distance, offset_up};
use crate::waypoints::{Graph, Link, LinkOrigin, Waypoint};

/// How far the end of a link may be from the point that it means.
const TOLERANCE: f64 = 1.5;
const XONOTIC_HARDWIRED_TOLERANCE: f64 = 5.0;
const COMMENT_MARKS: [&str; 2] = ["//", "#"];

/// What the files hold, in the game's own coordinates.
pub struct GameWaypoints {
    pub game: Game,
    points: Vec<FilePoint>,
    links: Vec<FileLink>,
}

struct FilePoint {
    /// A box counts as its center.
    origin: Vec3,
    /// 0 for a box, whose flags would mean something else on a point.
    flags: u32,
}

struct FileLink {
    from: Vec3,
    to: Vec3,
    tolerance: f64,
}

impl GameWaypoints {
    pub fn read(text: &str) -> Result<Self, ParseError> {
        let mut header =
            text.lines().map(str::trim).take_while(|line| line.is_empty() || line.starts_with("//"));
        let has_version = header.any(|line| line.starts_with("//WAYPOINT_VERSION"));
        let game = if has_version { Game::Xonotic } else { Game::Nexuiz };
        let lines: Vec<_> = content_lines(text, &COMMENT_MARKS).collect();
        let points = lines.chunks(3).map(parse_waypoint).collect::<Result<_, _>>()?;
        Ok(Self { game, points, links: Vec::new() })
    }

    /// Reads the cache.
    pub fn read_links(&mut self, text: &str) -> Result<(), ParseError> {
        self.add_links(text, TOLERANCE)
    }

    pub fn read_hardwired_links(&mut self, text: &str) -> Result<(), ParseError> {
        self.add_links(text, if self.game == Game::Xonotic { XONOTIC_HARDWIRED_TOLERANCE } else { TOLERANCE })
    }

    fn add_links(&mut self, text: &str, tolerance: f64) -> Result<(), ParseError> {
        for (line, text) in content_lines(text, &COMMENT_MARKS) {
            let Some((from, to)) = text.trim_start_matches('*').split_once('*') else {
                return Err(ParseError::at_line(line, "a link is two positions with a `*` between them"));
            };
            self.links.push(FileLink {
                from: parse_vector(line, from)?,
                to: parse_vector(line, to)?,
                tolerance,
            });
        }
        Ok(())
    }

    pub fn has_links(&self) -> bool {
        !self.links.is_empty()
    }

    /// The points that the game makes for itself become waypoints too, where links name them. With
    /// `physics`, links get their kinds, and only those that cannot be proved are forced.
    pub fn graph(&self, class: &Class, physics: Option<&Physics>) -> Graph {
        let triggers: Vec<_> = physics.into_iter().flat_map(Physics::triggers).collect();
        let trigger_at = |point, tolerance| {
            triggers.iter().position(|&(bounds, _)| is_trigger_point(point, bounds, tolerance))
        };
        let mut graph = Graph::default();
        // The same ids, at the files' positions.
        let mut originals = Graph::default();
        let mut find_or_add = |point: Vec3, tolerance| {
            if let Some((id, _)) = originals.within(point, tolerance).next() {
                return id;
            }
            let by_hand = false;
            originals.add(point, by_hand);
            let feet = offset_up(point, -ORIGIN_HEIGHT);
            let feet = physics.and_then(|physics| physics.snap_to_floor(feet).ok()).unwrap_or(feet);
            graph.add(class.round_position(feet), by_hand)
        };
        let points = self.points.iter().filter(|point| trigger_at(point.origin, TOLERANCE).is_none());
        let flags: Vec<_> = points.map(|point| (find_or_add(point.origin, TOLERANCE), point.flags)).collect();

        // A link into a trigger and a link out of it become one.
        let start_trigger = |link: &FileLink| trigger_at(link.from, link.tolerance);
        let end_trigger = |link: &FileLink| trigger_at(link.to, link.tolerance);
        let mut wanted = Vec::new();
        for link in self.links.iter().filter(|link| start_trigger(link).is_none()) {
            let mut want = |last: &FileLink, movement| {
                let from = find_or_add(link.from, link.tolerance);
                wanted.push((from, find_or_add(last.to, last.tolerance), movement));
            };
            let Some(trigger) = end_trigger(link) else {
                want(link, None);
                continue;
            };
            for exit in &self.links {
                if start_trigger(exit) == Some(trigger) && end_trigger(exit).is_none() {
                    want(exit, Some(triggers[trigger].1));
                }
            }
        }
        for (id, flags) in flags.into_iter().filter(|&(_, flags)| flags != 0) {
            let props = [(FLAGS_PROP.into(), flags.to_string())].into();
            graph.put(Waypoint { props, ..Waypoint::new(id, graph.pos(id)) });
        }
        wanted.retain(|(from, to, _)| from != to);
        let link =
            |&(from, to, trigger): &_| new_link(class, physics, graph.pos(from), graph.pos(to), trigger);
        let links: Vec<_> = wanted.par_iter().map(link).collect();
        for ((from, to, _), link) in wanted.into_iter().zip(links) {
            let rank = |link: &Link| (link.origin == LinkOrigin::Forced, link.cost);
            if graph.link(from, to).is_none_or(|known| rank(&link) < rank(known)) {
                graph.set_link(from, to, Some(link));
            }
        }
        graph.without_history()
    }
}

fn is_trigger_point(point: Vec3, trigger: Aabb, tolerance: f64) -> bool {
    let center = trigger.center();
    horizontal_distance(point, center) <= tolerance && (point.z - center.z).abs() <= BOX_DROP + tolerance
}

/// `trigger` is the move of the jump pad or teleporter that the link goes through, if any.
fn new_link(class: &Class, physics: Option<&Physics>, from: Vec3, to: Vec3, trigger: Option<Move>) -> Link {
    let unproved =
        |origin| Link { movement: trigger.unwrap_or(Move::Walk), ..Link::walk(class, from, to, origin) };
    let Some(physics) = physics else { return unproved(LinkOrigin::Unproved) };
    let proof = match trigger {
        Some(movement) => Flight::through_trigger(physics, from, movement)
            .and_then(|flight| prove_through(physics, from, to, movement, &flight)),
        None => prove(physics, from, to).ok(),
    };
    proof.map_or(unproved(LinkOrigin::Forced), |proof| Link::proved(proof, LinkOrigin::Found))
}

/// A waypoint is three lines: two corners of its box, and its flags.
fn parse_waypoint(lines: &[(usize, &str)]) -> Result<FilePoint, ParseError> {
    let corners = lines.iter().take(2).map(|&(line, text)| parse_vector(line, text));
    let corners = corners.collect::<Result<Vec<_>, _>>()?;
    let (line, flags) = lines[lines.len() - 1];
    match (lines.len(), parse_number(flags)) {
        (3, Ok(flags)) => {
            let flags = if corners[0] == corners[1] { flags as u32 } else { 0 };
            Ok(FilePoint { origin: corners[0].midpoint(corners[1]), flags })
        }
        (3, Err(_)) => Err(ParseError::at_line(line, "a waypoint's third line must be its flags, a number")),
        _ => Err(ParseError::at_line(line, "the file is cut short: a waypoint has three lines")),
    }
}

fn parse_vector(line: usize, text: &str) -> Result<Vec3, ParseError> {
    let words = text.trim().trim_matches('\'').split_whitespace();
    let numbers: Result<Vec<_>, _> = words.map(parse_number).collect();
    let Ok(&[x, y, z]) = numbers.as_deref() else {
        let cause = format!("`{}` is not a position such as '10.0 -5.5 24.0'", excerpt(text));
        return Err(ParseError::at_line(line, cause));
    };
    Ok(Vec3::new(x, y, z))
}
