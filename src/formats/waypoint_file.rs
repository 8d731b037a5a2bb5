//! Waypost's own waypoint file: TOML, a line to a waypoint, in order of id. See `docs/files.md`.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use toml::Spanned;
use toml::de::DeTable;

use super::Flaw;
use crate::body::{Class, Move};
use crate::geometry::{Frame, is_usable};
use crate::waypoints::{Cost, Graph, Link, Origin, Props, Waypoint, WaypointId};

const VERSION: u32 = 1;

/// A file that has been parsed, but not yet given its class.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct WaypointFile {
    #[serde(rename = "version")]
    _version: u32,
    class: Spanned<String>,
    /// Without one, the links are proved when the file is opened.
    fingerprint: Option<String>,
    #[serde(default)]
    last_id: Option<Spanned<u32>>,
    #[serde(default)]
    props: Props,
    waypoints: Vec<Spanned<Row>>,
    #[serde(skip)]
    text: String,
}

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Row {
    id: u32,
    pos: Vec<f64>,
    #[serde(default)]
    hand: bool,
    #[serde(default)]
    tags: BTreeSet<String>,
    #[serde(default)]
    links: Vec<ShortOrLong>,
    #[serde(default)]
    unlinked: BTreeSet<u32>,
    #[serde(default)]
    props: Props,
}

#[derive(Default, Deserialize)]
#[serde(deny_unknown_fields)]
struct LinkRow {
    to: u32,
    #[serde(default)]
    kind: Kind,
    custom: Option<String>,
    cost: Option<f64>,
    via: Option<[f64; 3]>,
    coast: Option<f64>,
    run_up: Option<f64>,
    pace: Option<f64>,
    #[serde(default)]
    hand: bool,
    #[serde(default)]
    forced: bool,
    #[serde(default)]
    unproved: bool,
}

#[derive(Clone, Copy, Default, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Kind {
    #[default]
    Walk,
    Drop,
    Jump,
    Pad,
    Teleport,
    Ladder,
    Swim,
    Lift,
    Door,
}

/// A plain walk may be written as just the id that it leads to.
struct ShortOrLong(LinkRow);

impl<'de> Deserialize<'de> for ShortOrLong {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        struct Either;
        impl<'de> Visitor<'de> for Either {
            type Value = LinkRow;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a waypoint's id, or a table such as { to = 2, kind = \"drop\" }")
            }

            fn visit_i64<E: Error>(self, to: i64) -> Result<LinkRow, E> {
                let to = to.try_into().map_err(|_| E::custom(format!("{to} is not an id")))?;
                Ok(LinkRow { to, ..LinkRow::default() })
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<LinkRow, A::Error> {
                LinkRow::deserialize(MapAccessDeserializer::new(map))
            }
        }
        source.deserialize_any(Either).map(Self)
    }
}

impl WaypointFile {
    pub fn parse(text: String) -> Result<Self, Flaw> {
        let cut_short = |what: &str| {
            Flaw::at_offset(
                &text,
                text.len(),
                format!("the file is cut short, or is no waypoint file: {what}"),
            )
        };
        let table = DeTable::parse(&text).map_err(|error| match error.span() {
            Some(span) if span.end >= text.trim_end().len() => cut_short(error.message()),
            _ => Flaw::from_toml(&text, &error),
        })?;
        // A later version's other keys would only give confusing errors.
        let version = table.get_ref().get("version").ok_or_else(|| cut_short("it has no `version`"))?;
        if text[version.span()] != VERSION.to_string() {
            let cause = format!(
                "the format version is {}, but this Waypost reads version {VERSION}",
                &text[version.span()]
            );
            return Err(Flaw::at_offset(&text, version.span().start, cause));
        }
        table.get_ref().get("waypoints").ok_or_else(|| cut_short("it has no `waypoints`"))?;
        let file = Self::deserialize(toml::Deserializer::from(table))
            .map_err(|error| Flaw::from_toml(&text, &error))?;
        Ok(Self { text, ..file })
    }

    pub fn class(&self) -> &str {
        self.class.get_ref()
    }

    pub fn class_flaw(&self, cause: String) -> Flaw {
        Flaw::at_offset(&self.text, self.class.span().start, cause)
    }

    /// Whether it was proved against this fingerprint; `None` if it does not say.
    pub fn has_fingerprint(&self, fingerprint: u64) -> Option<bool> {
        self.fingerprint.as_ref().map(|own| *own == format!("{fingerprint:016x}"))
    }

    pub fn graph(&self, frame: Frame, class: &Class) -> Result<Graph, Flaw> {
        let mut graph = Graph::default();
        graph.props = self.props.clone();
        let flaw = |span: std::ops::Range<usize>, cause| Flaw::at_offset(&self.text, span.start, cause);
        if let Some(last) = &self.last_id {
            graph
                .retire_ids_through(checked_id(*last.get_ref()).map_err(|cause| flaw(last.span(), cause))?.0);
        }
        for row in &self.waypoints {
            row.get_ref().add_to(&mut graph, frame).map_err(|cause| flaw(row.span(), cause))?;
        }
        for row in &self.waypoints {
            let from = WaypointId(row.get_ref().id);
            let mut links = row.get_ref().links.iter();
            links
                .try_for_each(|link| link.0.add_to(&mut graph, from, frame, class))
                .map_err(|cause| flaw(row.span(), cause))?;
        }
        graph.forget_history();
        Ok(graph)
    }
}

fn checked_id(id: u32) -> Result<WaypointId, String> {
    (id <= WaypointId::LARGEST)
        .then_some(WaypointId(id))
        .ok_or_else(|| format!("id {id} is above the limit of {}", WaypointId::LARGEST))
}

impl Row {
    fn add_to(&self, graph: &mut Graph, frame: Frame) -> Result<(), String> {
        let id = checked_id(self.id)?;
        let pos = self.pos[..].try_into().map(|pos| frame.inward(pos)).ok().filter(|&pos| is_usable(pos));
        let pos = pos.ok_or_else(|| {
            format!("the position {:?} of waypoint {id} is not three finite numbers within ±1e9", self.pos)
        })?;
        if graph.get(id).is_some() {
            return Err(format!("there is already a waypoint {id}"));
        }
        let unlinked = self.unlinked.iter().copied().map(WaypointId).collect();
        graph.put(Waypoint {
            id,
            pos,
            by_hand: self.hand,
            tags: self.tags.clone(),
            unlinked,
            props: self.props.clone(),
        });
        Ok(())
    }
}

impl LinkRow {
    fn add_to(&self, graph: &mut Graph, from: WaypointId, frame: Frame, class: &Class) -> Result<(), String> {
        let to = WaypointId(self.to);
        let fail = |cause: &str| format!("the link from waypoint {from} to {to} {cause}");
        let end = graph.get(to).ok_or_else(|| fail("leads to a waypoint that is not in the file"))?.pos;
        if to == from {
            return Err(fail("leads to itself"));
        }
        let within = |name: &str, value: Option<f64>, low: f64, high: f64| match value {
            Some(value) if !(low..=high).contains(&value) => {
                Err(fail(&format!("has a `{name}` of {value}; it must be from {low} to {high}")))
            }
            value => Ok(value),
        };
        let pace = within("pace", self.pace, 0.05, 1.0)?.unwrap_or(1.0);
        let via = self.via.map(|via| frame.inward(via)).filter(|&via| is_usable(via));
        let via = || via.ok_or_else(|| fail("needs a `via`, the position that the body makes for"));
        let coast = within("coast", self.coast, 0.0, 60.0)?.unwrap_or(0.0);
        let by = match self.kind {
            _ if let Some(name) = &self.custom => {
                Move::custom(name).map_err(|why| fail(&format!("is wrong: {why}")))?
            }
            Kind::Pad => Move::Pad { via: via()?, coast },
            Kind::Teleport => Move::Teleport { via: via()?, coast },
            Kind::Ladder => Move::Ladder { via: via()? },
            Kind::Lift => Move::Lift { via: via()? },
            Kind::Swim => Move::Swim,
            Kind::Door => Move::Door,
            Kind::Walk => Move::Walk,
            Kind::Drop => Move::Drop { pace },
            Kind::Jump => {
                Move::Jump { pace, run_up: within("run_up", self.run_up, 0.0, 1e9)?.unwrap_or(0.0) }
            }
        };
        let cost = within("cost", self.cost, 0.0, 1e9)?
            .map_or_else(|| Cost::of_walk(class, graph.pos(from), end), Cost::from_seconds);
        let origin = if self.forced || self.custom.is_some() {
            Origin::Forced
        } else if self.unproved {
            Origin::Unproved
        } else if self.hand {
            Origin::Hand
        } else {
            Origin::Found
        };
        graph.set_link(from, to, Some(Link::new(by, cost, origin)));
        Ok(())
    }
}

pub fn write(graph: &Graph, frame: Frame, class: &Class, fingerprint: Option<u64>) -> String {
    let fingerprint = fingerprint.map(|hash| format!("fingerprint = \"{hash:016x}\"\n")).unwrap_or_default();
    let props = write_props(&graph.props).map(|line| line + "\n").unwrap_or_default();
    let rows: String = graph
        .waypoints()
        .map(|waypoint| format!("  {},\n", write_waypoint(graph, waypoint, frame, class)))
        .collect();
    format!(
        "version = {VERSION}\nclass = {}\n{fingerprint}last_id = {}\n{props}\nwaypoints = [\n{rows}]\n",
        quoted(&class.name),
        graph.last_id()
    )
}

fn write_waypoint(graph: &Graph, waypoint: &Waypoint, frame: Frame, class: &Class) -> String {
    let list = |key: &str, items: Vec<String>| {
        (!items.is_empty()).then(|| format!("{key} = [{}]", items.join(", ")))
    };
    let links = graph.links_from(waypoint.id).into_iter().map(|(to, link)| {
        write_link(to, link, Link::walk(class, waypoint.pos, graph.pos(to), Origin::Found), frame)
    });
    let unlinked = waypoint.unlinked.iter().filter(|&&id| graph.get(id).is_some());
    inline_table([
        Some(format!("id = {}", waypoint.id)),
        Some(format!("pos = {:?}", frame.outward(waypoint.pos))),
        waypoint.by_hand.then(|| "hand = true".into()),
        list("tags", waypoint.tags.iter().map(|tag| quoted(tag)).collect()),
        list("links", links.collect()),
        list("unlinked", unlinked.map(WaypointId::to_string).collect()),
        write_props(&waypoint.props),
    ])
}

/// Only what differs from a `plain` walk is written.
fn write_link(to: WaypointId, link: Link, plain: Link, frame: Frame) -> String {
    if link == plain {
        return to.to_string();
    }
    inline_table([
        Some(format!("to = {to}")),
        match link.by {
            Move::Walk => None,
            Move::Custom(name) => Some(format!("custom = {}", quoted(name))),
            by => Some(format!("kind = \"{}\"", by.kind())),
        },
        (link.cost != plain.cost).then(|| format!("cost = {:?}", link.cost.seconds())),
        if let Move::Jump { run_up, .. } = link.by { Some(format!("run_up = {run_up:?}")) } else { None },
        link.by.via().map(|via| format!("via = {:?}", frame.outward(via))),
        link.by.coast().map(|coast| format!("coast = {coast:?}")),
        (link.by.pace() != 1.0).then(|| format!("pace = {:?}", link.by.pace())),
        (link.origin == Origin::Hand).then(|| "hand = true".into()),
        (link.origin == Origin::Forced).then(|| "forced = true".into()),
        (link.origin == Origin::Unproved).then(|| "unproved = true".into()),
    ])
}

fn write_props(props: &Props) -> Option<String> {
    let key = |key: &String| {
        if !key.is_empty() && key.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
            key.clone()
        } else {
            quoted(key)
        }
    };
    let fields = props.iter().map(|(name, value)| Some(format!("{} = {}", key(name), quoted(value))));
    (!props.is_empty()).then(|| format!("props = {}", inline_table(fields)))
}

fn inline_table(fields: impl IntoIterator<Item = Option<String>>) -> String {
    format!("{{ {} }}", fields.into_iter().flatten().collect::<Vec<_>>().join(", "))
}

/// JSON's escapes are TOML's, and keep the string on one line. TOML also forbids a bare DEL.
fn quoted(text: &str) -> String {
    serde_json::Value::from(text).to_string().replace('\x7f', "\\u007f")
}
