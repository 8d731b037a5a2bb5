//! The options of routes and orders. `docs/lua.md` describes them under the same names.

use serde::{Deserialize, Deserializer, de};
use serde_json::Value;

use super::checks;
use crate::app::error::Error;
use crate::bots::Via;
use crate::formats::text::whole_number;
use crate::waypoints::{self, RouterOptions, WaypointId};

/// Something that a route by the waypoints must keep off.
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

/// Checks the options that routes and orders share, and gives them in the core's form.
pub fn router_options(
    avoided: &[Avoid],
    ends: Option<u32>,
    cut: Option<bool>,
    unseen: Option<bool>,
) -> Result<RouterOptions, Error> {
    checks::require(ends != Some(0), "ends", "a whole number above 0", 0)?;
    let mut avoid = waypoints::RouteFilter::default();
    for item in avoided {
        match item {
            Avoid::Waypoint(id) => avoid.ids.insert(WaypointId(*id)),
            Avoid::Name(name) => avoid.names.insert(name.clone()),
        };
    }
    let ends = ends.map(|count| count as usize);
    Ok(RouterOptions { ends, cut, avoid, seen_ends_only: unseen == Some(false), ..RouterOptions::default() })
}

fn optional_whole_number<'de, D: Deserializer<'de>>(source: D) -> Result<Option<u32>, D::Error> {
    #[derive(Deserialize)]
    #[serde(transparent)]
    struct Whole(#[serde(deserialize_with = "whole_number")] u32);
    Ok(Option::deserialize(source)?.map(|Whole(number)| number))
}
