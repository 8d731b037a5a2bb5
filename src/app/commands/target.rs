//! How a caller names a start or a goal.

use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::checks::{self, Point};
use crate::app::error::Error;
use crate::bots::{BotId, Goal};
use crate::formats::suggestion;
use crate::formats::text::{excerpt, whole_number};
use crate::level::ObstructionId;
use crate::nav::grid::ZonedPos;
use crate::waypoints::WaypointId;
use crate::world::ClassNav;

/// The start or the goal of a route or an order.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(
    untagged,
    deny_unknown_fields,
    expecting = "expected [x, y, z], a waypoint's id, a place's name, {{\"bot\": id}} or {{\"obstruction\": id}}"
)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment covers its field")]
pub enum Target {
    /// A position at the feet.
    Point(Point),
    /// A waypoint, by its id.
    Waypoint(#[serde(deserialize_with = "whole_number")] u32),
    /// A place in the level, by its name.
    Place(String),
    /// A bot. An order follows it as it moves.
    Bot { bot: BotId },
    /// The edge of an obstruction.
    Obstruction { obstruction: ObstructionId },
}

impl Target {
    /// `name` is the argument's, for an error.
    pub(crate) fn resolve(&self, name: &'static str, class_nav: &ClassNav) -> Result<Goal, Error> {
        let physics = class_nav.physics();
        Ok(match *self {
            Self::Point(point) => Goal::Position(checks::position(name, point, physics.level.frame)?.into()),
            Self::Waypoint(id) => Goal::Waypoint(WaypointId(id)),
            Self::Bot { bot } => Goal::Bot(bot),
            Self::Obstruction { obstruction } => Goal::Obstruction(obstruction),
            Self::Place(ref name) => {
                let Some(place) = physics.level.place(name) else {
                    let suggestion = suggestion(&excerpt(name), physics.level.place_names());
                    return Err(Error::UnknownPlace { name: excerpt(name), suggestion });
                };
                Goal::Position(ZonedPos {
                    pos: physics.snap_to_floor(place.pos).unwrap_or(place.pos),
                    zone: place.zone,
                })
            }
        })
    }
}

impl From<Point> for Target {
    fn from(point: Point) -> Self {
        Self::Point(point)
    }
}

impl From<&str> for Target {
    fn from(place: &str) -> Self {
        Self::Place(place.into())
    }
}

impl From<BotId> for Target {
    fn from(bot: BotId) -> Self {
        Self::Bot { bot }
    }
}

impl From<ObstructionId> for Target {
    fn from(obstruction: ObstructionId) -> Self {
        Self::Obstruction { obstruction }
    }
}

/// An id crosses as a whole number, which may be written as a float.
macro_rules! serde_as_whole_number {
    ($id:ident) => {
        impl Serialize for $id {
            fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
                self.0.serialize(serializer)
            }
        }

        impl<'de> Deserialize<'de> for $id {
            fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
                whole_number(deserializer).map(Self)
            }
        }
    };
}
serde_as_whole_number!(BotId);
serde_as_whole_number!(ObstructionId);
