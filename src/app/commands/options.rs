//! The options of routes and orders. `docs/lua.md` describes them under the same names.

use std::collections::BTreeSet;

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::checks::{self, Point};
use super::costs::find_layer;
use crate::app::error::Error;
use crate::app::session::Session;
use crate::body::Move;
use crate::bots::Via;
use crate::formats::suggestion;
use crate::formats::text::{excerpt, whole_number};
use crate::nav::costs::CostFilter;
use crate::waypoints::{Graph, RouteFilter, RouterOptions, WaypointId};
use crate::world::World;

/// Something that a route must keep off.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Avoid {
    /// A waypoint, by its id.
    Waypoint(u32),
    /// A tag of waypoints, or a kind of link such as `"jump"`.
    Name(String),
}

impl<'de> Deserialize<'de> for Avoid {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match Value::deserialize(deserializer)? {
            Value::String(name) => Ok(Self::Name(name)),
            Value::Number(id) => whole_number(id).map(Self::Waypoint).map_err(de::Error::custom),
            _ => Err(de::Error::custom("expected an id, a tag or a kind of link")),
        }
    }
}

/// How to find a route. Start from `RouteOptions::default()`, and set the fields that you need.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct RouteOptions {
    /// The body. Default: the start's if that is a bot, or else the world's own.
    pub class: Option<String>,
    /// Default: the waypoints if there are any, or else the navmesh in 3D and the grid elsewhere.
    pub via: Option<Via>,
    /// Ends the route at most this far from the goal.
    pub within: Option<f64>,
    /// Ends the route at least this far from the goal.
    pub beyond: Option<f64>,
    /// If the goal cannot be reached, ends as near as can be.
    pub nearest: bool,
    /// Waypoints, tags and kinds of link to keep off.
    pub avoid: Vec<Avoid>,
    /// The names of the layers of cost to heed, beside the paint.
    pub costs: Vec<String>,
    /// How many waypoints to try at each end. Default: the config's.
    #[serde(deserialize_with = "optional_whole_number")]
    pub ends: Option<u32>,
    /// Whether to cut corners between waypoints. Default: yes, unless ids, `ends` or `avoid` tie the route to them.
    pub cut: Option<bool>,
    /// Whether an end may join a waypoint that is out of its sight. Default: yes.
    pub unseen: Option<bool>,
    /// Whose locks the route heeds. Default: the start's team if that is a bot, or else no team's.
    pub team: Option<String>,
    /// Whether the route may drop and jump. Default: yes.
    pub leaps: Option<bool>,
    /// The directions of a path over the grid: 4, or the default of 8.
    #[serde(deserialize_with = "optional_whole_number")]
    pub moves: Option<u32>,
}

/// How a bot is to go to a goal. Start from `OrderOptions::default()`, and set the fields that you need.
#[derive(Clone, Debug, Default, Deserialize)]
#[serde(default, deny_unknown_fields)]
#[non_exhaustive]
pub struct OrderOptions {
    /// Default: a flow field for a group; for one bot, the waypoints if there are any, or else the navmesh in 3D and the grid elsewhere.
    pub via: Option<Via>,
    /// The bot has arrived once it is at most this far from the goal.
    pub within: Option<f64>,
    /// The bot ends at least this far from the goal.
    pub beyond: Option<f64>,
    /// If the goal cannot be reached, the bot goes as near as it can before it gives up.
    pub nearest: bool,
    /// As [`RouteOptions::avoid`].
    pub avoid: Vec<Avoid>,
    /// As [`RouteOptions::costs`].
    pub costs: Vec<String>,
    /// Whose locks open for the bot during this order. Default: its own team's.
    pub team: Option<String>,
    /// The points of a route to keep to, on the way to the goal.
    pub along: Vec<Point>,
    /// Whether each of those points is to be visited, from the first on.
    #[serde(skip)]
    pub(crate) is_tour: bool,
    /// As [`RouteOptions::ends`].
    #[serde(deserialize_with = "optional_whole_number")]
    pub ends: Option<u32>,
    /// As [`RouteOptions::cut`].
    pub cut: Option<bool>,
    /// As [`RouteOptions::unseen`].
    pub unseen: Option<bool>,
    /// False to end at the goal's waypoint, and not at the goal itself.
    pub to_goal: Option<bool>,
    /// Seconds after which the bot gives up.
    pub timeout: Option<f64>,
}

impl OrderOptions {
    /// Those that an order shares with a route.
    pub(crate) fn for_route(&self) -> RouteOptions {
        let Self { via, within, beyond, nearest, avoid, costs, team, ends, cut, unseen, .. } = self.clone();
        RouteOptions {
            via,
            within,
            beyond,
            nearest,
            avoid,
            costs,
            team,
            ends,
            cut,
            unseen,
            ..RouteOptions::default()
        }
    }
}

impl RouteOptions {
    /// Takes on the `costs`, `avoid` and `team` of a flow field that is the goal.
    #[cfg(feature = "lua")]
    pub(crate) fn add_costs_of(&mut self, field: &Self) {
        self.costs.extend_from_slice(&field.costs);
        self.avoid.extend_from_slice(&field.avoid);
        self.team = self.team.take().or_else(|| field.team.clone());
    }

    /// The name of an option that only a route by the waypoints can obey, if one is given.
    pub(crate) fn needing_waypoints(&self) -> Option<&'static str> {
        let given = [
            ("ends", self.ends.is_some()),
            ("cut", self.cut == Some(false)),
            ("unseen", self.unseen == Some(false)),
        ];
        given.into_iter().find(|&(_, is_given)| is_given).map(|(name, _)| name)
    }

    /// Checks the options, and gives them in the core's form.
    pub(crate) fn for_router(&self, world: &World) -> Result<RouterOptions, Error> {
        checks::require(self.ends != Some(0), "ends", "a whole number above 0", 0)?;
        check_goes_by_waypoints(self.via, self.needing_waypoints())?;
        let mut avoid = RouteFilter::default();
        for item in &self.avoid {
            match item {
                Avoid::Waypoint(id) => avoid.ids.insert(WaypointId(*id)),
                Avoid::Name(name) => avoid.names.insert(name.clone()),
            };
        }
        if self.leaps == Some(false) {
            avoid.names.extend(["drop".into(), "jump".into()]);
        }
        let mut layers =
            self.costs.iter().map(|name| find_layer(world, name)).collect::<Result<Vec<_>, _>>()?;
        layers.sort_unstable();
        layers.dedup();
        Ok(RouterOptions {
            ends: self.ends.map(|count| count as usize),
            cut: self.cut,
            avoid,
            costs: CostFilter { layers, ..CostFilter::PAINT },
            may_search_floor: self.via != Some(Via::Waypoints),
            seen_ends_only: self.unseen == Some(false),
            ..RouterOptions::default()
        })
    }

    /// Reports the options that will have no effect on a class's routes. Later they may, so that is no error.
    pub(crate) fn warn_of_idle(&self, session: &mut Session, class: usize) {
        if self.needing_waypoints().is_some() {
            session.warn_if_no_graph(class);
        }
        let Session { world, console, .. } = session;
        let router = world.classes[class].router();
        for item in &self.avoid {
            match item {
                Avoid::Waypoint(id) => {
                    if let Err(unknown) = router.graph.waypoint(WaypointId(*id)) {
                        let words = || format!("`avoid` has no effect for {id}: {unknown}");
                        console.warn_once(&format!("avoid {id}"), words);
                    }
                }
                Avoid::Name(name) if Move::is_kind(name) || router.has_tag(name) => {}
                Avoid::Name(name) => {
                    console.warn_once(&format!("avoid `{name}`"), || unknown_tag(router.graph, name))
                }
            }
        }
    }
}

fn unknown_tag(graph: &Graph, name: &str) -> String {
    let tags: BTreeSet<_> = graph.waypoints().flat_map(|it| &it.tags).map(String::as_str).collect();
    let name = excerpt(name);
    let hint = suggestion(&name, tags.into_iter().chain(Move::KINDS));
    format!("`avoid` has no effect for `{name}`: no waypoint has that tag, and it is no kind of link; {hint}")
}

/// Refuses an `option` that needs the waypoints, with another means.
pub fn check_goes_by_waypoints(via: Option<Via>, option: Option<&'static str>) -> Result<(), Error> {
    match (via, option) {
        (Some(Via::Grid | Via::Flow | Via::Navmesh), Some(name)) => Err(Error::InvalidRequest(format!(
            "option `{name}` is about waypoints, and `via` names another means; leave one of the two out"
        ))),
        _ => Ok(()),
    }
}

fn optional_whole_number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<u32>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Whole(#[serde(deserialize_with = "whole_number")] u32);
    Ok(Option::deserialize(source)?.map(|Whole(number)| number))
}
