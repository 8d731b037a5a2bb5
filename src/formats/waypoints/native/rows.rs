//! Reading the row of a waypoint, with its links.

use std::collections::BTreeSet;
use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{EnumAccess, Error, MapAccess, VariantAccess, Visitor};
use serde::{Deserialize, Deserializer};

use crate::body::{Class, Move, MoveParams};
use crate::geometry::{Frame, is_valid_position};
use crate::waypoints::{Cost, Graph, Link, LinkOrigin, Props, Waypoint, WaypointId};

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
    links: Vec<IdOrTable>,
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
    kind: Option<KindName>,
    custom: Option<String>,
    cost: Option<f64>,
    via: Option<[f64; 3]>,
    coast: Option<f64>,
    run_up: Option<f64>,
    pace: Option<f64>,
    #[serde(default)]
    crouch: bool,
    #[serde(default)]
    hand: bool,
    #[serde(default)]
    forced: bool,
    #[serde(default)]
    unproved: bool,
    #[serde(default)]
    closed: bool,
}

/// The name of a built-in kind of link. It is read as an enum, so that a wrong name is reported with the choices.
struct KindName(String);

impl<'de> Deserialize<'de> for KindName {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        struct NameVisitor;
        impl<'de> Visitor<'de> for NameVisitor {
            type Value = String;

            fn expecting(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
                formatter.write_str("a kind of link")
            }

            fn visit_enum<A: EnumAccess<'de>>(self, choice: A) -> Result<String, A::Error> {
                let (name, variant): (String, _) = choice.variant()?;
                if !Move::KINDS.contains(&name.as_str()) {
                    return Err(Error::unknown_variant(&name, &Move::KINDS));
                }
                variant.unit_variant().map(|()| name)
            }
        }
        source.deserialize_enum("Kind", &Move::KINDS, NameVisitor).map(Self)
    }
}

/// A link as it is written. A plain walk may be just the id that it leads to.
struct IdOrTable(LinkRow);

impl<'de> Deserialize<'de> for IdOrTable {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        struct LinkVisitor;
        impl<'de> Visitor<'de> for LinkVisitor {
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
        source.deserialize_any(LinkVisitor).map(Self)
    }
}

pub fn checked_id(id: u32) -> Result<WaypointId, String> {
    if id > WaypointId::MAX {
        return Err(format!("id {id} is above the limit of {}", WaypointId::MAX));
    }
    Ok(WaypointId(id))
}

impl Row {
    /// Call once every row's waypoint is in the graph.
    pub fn add_links_to(&self, graph: &mut Graph, frame: Frame, class: &Class) -> Result<(), String> {
        let from = WaypointId(self.id);
        for IdOrTable(row) in &self.links {
            let to = WaypointId(row.to);
            let link = row
                .to_link(graph, from, frame, class)
                .map_err(|cause| format!("the link from waypoint {from} to {to} {cause}"))?;
            graph.set_link(from, to, Some(link));
        }
        Ok(())
    }

    pub fn add_to(&self, graph: &mut Graph, frame: Frame) -> Result<(), String> {
        let id = checked_id(self.id)?;
        let given = &self.pos;
        let pos = given[..].try_into().ok().map(|pos| frame.to_internal(pos));
        let Some(pos) = pos.filter(|&pos| is_valid_position(pos)) else {
            return Err(format!(
                "the position {given:?} of waypoint {id} is not three finite numbers within ±1e9"
            ));
        };
        if graph.get(id).is_some() {
            return Err(format!(
                "there is already a waypoint {id}; give this one an id above `last_id`, in its links too"
            ));
        }
        graph.put(Waypoint {
            id,
            pos,
            by_hand: self.hand,
            tags: self.tags.clone(),
            unlinked: self.unlinked.iter().copied().map(WaypointId).collect(),
            props: self.props.clone(),
        });
        Ok(())
    }
}

impl LinkRow {
    /// The error, if any, is worded to follow "the link from waypoint 1 to 2".
    fn to_link(&self, graph: &Graph, from: WaypointId, frame: Frame, class: &Class) -> Result<Link, String> {
        let end = graph.get(WaypointId(self.to)).ok_or("leads to a waypoint that is not in the file")?;
        if end.id == from {
            return Err("leads to itself".into());
        }
        let params = MoveParams {
            speed_share: in_range("pace", self.pace, 0.05, 1.0)?.unwrap_or(1.0),
            coast: in_range("coast", self.coast, 0.0, 60.0)?.unwrap_or(0.0),
            run_up: self.run_up.unwrap_or(0.0),
            tucks: self.crouch,
            aim_point: self.via.map(|pos| frame.to_internal(pos)).filter(|&pos| is_valid_position(pos)),
        };
        let movement = match (&self.custom, &self.kind) {
            (Some(name), _) => Move::custom(name).map_err(|error| format!("is wrong: {error}"))?,
            (None, Some(KindName(name))) => {
                Move::built_in(name, params).ok_or("needs a `via`, the position that the body makes for")?
            }
            (None, None) => Move::Walk,
        };
        // A kind with no run-up ignores the key, whatever its value.
        in_range("run_up", movement.run_up(), -1e9, 1e9)?;
        let cost = in_range("cost", self.cost, 0.0, 1e9)?
            .map_or_else(|| Cost::for_walk(class, graph.pos(from), end.pos), Cost::from_seconds);
        let origin = if self.forced || self.custom.is_some() {
            LinkOrigin::Forced
        } else if self.unproved {
            LinkOrigin::Unproved
        } else if self.hand {
            LinkOrigin::Hand
        } else {
            LinkOrigin::Found
        };
        let is_closed = self.closed && origin != LinkOrigin::Forced;
        Ok(Link { is_closed, ..Link::new(movement, cost, origin) })
    }
}

fn in_range(key: &str, value: Option<f64>, min: f64, max: f64) -> Result<Option<f64>, String> {
    match value {
        Some(value) if !(min..=max).contains(&value) => {
            Err(format!("has a `{key}` of {value}; it must be from {min} to {max}"))
        }
        _ => Ok(value),
    }
}
