//! Reading the row of a waypoint, with its links.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::body::{Class, Move};
use crate::geometry::{Frame, is_usable};
use crate::waypoints::{Cost, Graph, Link, Origin, Props, Waypoint, WaypointId};

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Row {
    pub id: u32,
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
    /// See [`super::stamp`].
    pub proof: Option<String>,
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
    #[serde(default)]
    closed: bool,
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

pub fn checked_id(id: u32) -> Result<WaypointId, String> {
    (id <= WaypointId::LARGEST)
        .then_some(WaypointId(id))
        .ok_or_else(|| format!("id {id} is above the limit of {}", WaypointId::LARGEST))
}

impl Row {
    /// Once all the waypoints are there.
    pub fn add_links_to(&self, graph: &mut Graph, frame: Frame, class: &Class) -> Result<(), String> {
        self.links.iter().try_for_each(|link| link.0.add_to(graph, WaypointId(self.id), frame, class))
    }

    pub fn add_to(&self, graph: &mut Graph, frame: Frame) -> Result<(), String> {
        let id = checked_id(self.id)?;
        let pos = self.pos[..].try_into().map(|pos| frame.inward(pos)).ok().filter(|&pos| is_usable(pos));
        let pos = pos.ok_or_else(|| {
            format!("the position {:?} of waypoint {id} is not three finite numbers within ±1e9", self.pos)
        })?;
        if graph.get(id).is_some() {
            return Err(format!(
                "there is already a waypoint {id}; give this one an id above `last_id`, in its links too"
            ));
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
        let is_closed = self.closed && origin != Origin::Forced;
        graph.set_link(from, to, Some(Link { is_closed, ..Link::new(by, cost, origin) }));
        Ok(())
    }
}
