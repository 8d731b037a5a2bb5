//! Other programs' waypoint files. Their links are taken as given, and marked as unproved.

mod bot_warfare;
mod json;
mod signature;
mod torque;

use std::collections::BTreeMap;
use std::fmt;

use crate::body::{Class, Move};
use crate::formats::flaw::Flaw;
use crate::formats::text::{excerpt, number};
use crate::geometry::{Frame, Vec3};
use crate::waypoints::{Cost, Graph, Link, Origin, Props, Waypoint, WaypointId};

#[derive(Clone, Copy, PartialEq)]
pub enum Format {
    /// Waypost's own.
    Toml,
    Json,
    /// Nexuiz's or Xonotic's.
    Nexuiz,
    Torque,
    BotWarfare,
}

/// Something wrong with a file that its game loads all the same.
#[derive(Clone, Debug)]
pub struct FileFlaw {
    pub line: usize,
    /// The waypoint on that line, if it has one.
    pub waypoint: Option<WaypointId>,
    pub cause: String,
}

impl fmt::Display for FileFlaw {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.waypoint {
            Some(id) => write!(formatter, "line {}, waypoint {id}: {}", self.line, self.cause),
            None => write!(formatter, "line {}: {}", self.line, self.cause),
        }
    }
}

/// What a file holds, in its own axes and with its own numbers as ids.
#[derive(Default)]
pub struct Listing {
    /// The class that the file names; and one in its game's units, for when there is no level either.
    pub class: Option<String>,
    pub usual_class: &'static str,
    /// What could not be kept.
    pub losses: Vec<String>,
    /// In order of line.
    pub flaws: Vec<FileFlaw>,
    props: Props,
    waypoints: BTreeMap<u32, Waypoint>,
    links: Vec<Listed>,
}

struct Listed {
    ends: [u32; 2],
    kind: Option<String>,
    seconds: Option<f64>,
}

impl Listing {
    /// `None` for a format that is not read here.
    pub fn read(format: Format, text: &str) -> Option<Result<Self, Flaw>> {
        match format {
            Format::Json => Some(json::read(text)),
            Format::Torque => Some(torque::read(text)),
            Format::BotWarfare => Some(bot_warfare::read(text)),
            Format::Toml | Format::Nexuiz => None,
        }
    }

    pub fn graph(&self, frame: Frame, class: &Class) -> Graph {
        let mut graph = Graph::default();
        graph.props = self.props.clone();
        for waypoint in self.waypoints.values() {
            graph.put(Waypoint { pos: frame.inward(waypoint.pos.to_array()), ..waypoint.clone() });
        }
        for Listed { ends, kind, seconds } in &self.links {
            let [from, to] = ends.map(WaypointId);
            let walk = Link::walk(class, graph.pos(from), graph.pos(to), Origin::Unproved);
            let by = kind
                .as_deref()
                .and_then(|kind| Move::of_kind(kind, graph.pos(from)).ok())
                .unwrap_or(Move::Walk);
            let origin = if let Move::Custom(_) = by { Origin::Forced } else { Origin::Unproved };
            graph.set_link(
                from,
                to,
                Some(Link::new(by, seconds.map_or(walk.cost, Cost::from_seconds), origin)),
            );
        }
        graph.forget_history();
        graph
    }

    fn add(&mut self, id: u32, pos: Vec3) -> Result<&mut Waypoint, String> {
        if id > WaypointId::LARGEST || self.waypoints.contains_key(&id) {
            return Err(format!(
                "the number {id} is used twice, or is above the limit of {}",
                WaypointId::LARGEST
            ));
        }
        Ok(self.waypoints.entry(id).or_insert(Waypoint::new(WaypointId(id), pos)))
    }

    /// Once all the waypoints are there.
    fn link(&mut self, link: Listed) -> Result<(), String> {
        let [from, to] = link.ends;
        if let Some(missing) = link.ends.iter().find(|id| !self.waypoints.contains_key(id)) {
            return Err(format!("a link leads from {from} to {to}, but there is no waypoint {missing}"));
        } else if from == to {
            self.lose("links from a waypoint to itself");
        } else {
            self.links.push(link);
        }
        Ok(())
    }

    fn note(&mut self, line: usize, waypoint: Option<u32>, cause: String) {
        self.flaws.push(FileFlaw { line, waypoint: waypoint.map(WaypointId), cause });
    }

    fn lose(&mut self, what: &str) {
        self.losses.extend(
            (self.losses.iter().all(|known| known != what) && self.losses.len() < 20).then(|| what.into()),
        );
    }
}

/// Three numbers with spaces between them, and either decimal mark.
fn triple(text: &str) -> Result<Vec3, String> {
    let words: Vec<_> =
        text.split_whitespace().take(4).map(|word| word.replace(',', ".").replace('\u{2212}', "-")).collect();
    match &words[..] {
        [x, y, z] => Ok(Vec3::new(number(x)?, number(y)?, number(z)?)),
        _ => Err(format!("`{}` is not three numbers with spaces between them", excerpt(text))),
    }
}

/// The text of a file, and what it leaves out. The formats that are not written here give JSON.
pub fn write(format: Format, graph: &Graph, frame: Frame, class: &Class) -> (String, Vec<String>) {
    let (text, holds, mut losses): (_, fn(&str) -> bool, _) = match format {
        Format::Torque => (torque::write(&Rows::of(graph, frame)), torque::holds, plain_losses(graph, frame)),
        Format::BotWarfare => {
            let (text, losses) = (bot_warfare::write(&Rows::of(graph, frame)), plain_losses(graph, frame));
            (text, bot_warfare::holds, losses)
        }
        Format::Json | Format::Toml | Format::Nexuiz => {
            let is_steered = graph.links().any(|(.., link)| {
                link.origin != Origin::Unproved && !matches!(link.by.kind(), "walk" | "swim" | "door")
            });
            (
                json::write(graph, frame, class),
                |_| true,
                Vec::from_iter(is_steered.then(|| "where links take off, and how they are steered".into())),
            )
        }
    };
    let is_edited = graph.waypoints().any(|waypoint| waypoint.by_hand || !waypoint.unlinked.is_empty())
        || graph.links().any(|(.., link)| matches!(link.origin, Origin::Hand | Origin::Forced));
    losses.extend(is_edited.then(|| "which edits were made by hand".into()));
    losses.extend(lost_props(graph, holds));
    (text, losses)
}

pub fn lost_props(graph: &Graph, is_held: impl Fn(&str) -> bool) -> Option<String> {
    let keys = graph.waypoints().flat_map(|waypoint| waypoint.props.keys()).chain(graph.props.keys());
    let lost = std::collections::BTreeSet::from_iter(keys.filter(|key| !is_held(key)));
    (!lost.is_empty()).then(|| {
        format!(
            "the props {}",
            Vec::from_iter(lost.into_iter().take(20).map(|key| format!("`{}`", excerpt(key)))).join(", ")
        )
    })
}

/// Of the formats that have only points and plain links.
fn plain_losses(graph: &Graph, frame: Frame) -> Vec<String> {
    let losses = [
        (graph.links().any(|(.., link)| link.by != Move::Walk), "the kinds and the costs of links"),
        (graph.waypoints().any(|waypoint| !waypoint.tags.is_empty()), "tags"),
        (
            !graph.ids().into_iter().map(|id| id.0).eq(0..graph.len() as u32),
            "ids, since the file numbers waypoints from 0",
        ),
        (frame != Frame::ZUp, "that y is up; the game has z"),
    ];
    losses.into_iter().filter(|&(is_lost, _)| is_lost).map(|(_, what)| what.into()).collect()
}

/// A graph, numbered from 0.
struct Rows<'a> {
    props: &'a Props,
    /// Each one's position and links as text, and its props.
    all: Vec<(String, Vec<String>, &'a Props)>,
}

impl<'a> Rows<'a> {
    fn of(graph: &'a Graph, frame: Frame) -> Self {
        let ids = graph.ids();
        let row = |waypoint: &'a Waypoint| {
            let links = graph
                .links_from(waypoint.id)
                .into_iter()
                .filter_map(|(to, _)| Some(ids.binary_search(&to).ok()?.to_string()));
            (
                frame.outward(waypoint.pos).map(|part| part.to_string()).join(" "),
                links.collect(),
                &waypoint.props,
            )
        };
        Self { props: &graph.props, all: graph.waypoints().map(row).collect() }
    }
}
