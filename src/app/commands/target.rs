//! How a caller names a start or a goal.

use serde::{Deserialize, Deserializer, Serialize, Serializer, de};
use serde_json::Value;

use super::checks::{self, Point};
use crate::app::error::Error;
use crate::bots::{BotId, Goal};
use crate::formats::suggestion;
use crate::formats::text::{excerpt, whole_number};
use crate::level::ObstructionId;
use crate::nav::grid::ZonedPos;
use crate::waypoints::WaypointId;
use crate::world::{ClassNav, World};

/// The start or the goal of a route or an order.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Target {
    /// A position at the feet.
    Point(Point),
    /// A waypoint, by its id.
    Waypoint(u32),
    /// A place in the level, by its name.
    Place(String),
    /// A bot. An order follows it as it moves.
    Bot(BotId),
    /// The edge of an obstruction.
    Obstruction(ObstructionId),
}

/// By the JSON value's type, so that an error says what is wrong with it. `untagged` would say only that nothing matched.
impl<'de> Deserialize<'de> for Target {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(deserializer)?;
        let only = |key| value.as_object().filter(|fields| fields.len() == 1)?.get(key);
        let target = match &value {
            Value::Array(_) => Point::deserialize(&value).map(Self::Point),
            Value::Number(_) => whole_number(&value).map(Self::Waypoint),
            Value::String(name) => Ok(Self::Place(name.clone())),
            _ if let Some(id) = only("bot") => BotId::deserialize(id).map(Self::Bot),
            _ if let Some(id) = only("obstruction") => ObstructionId::deserialize(id).map(Self::Obstruction),
            _ => Err(de::Error::custom(
                r#"expected [x, y, z], a waypoint's id, a place's name, {"bot": id} or {"obstruction": id}"#,
            )),
        };
        target.map_err(de::Error::custom)
    }
}

impl Target {
    /// `name` is the argument's, for an error.
    pub(crate) fn resolve(&self, name: &'static str, class_nav: &ClassNav) -> Result<Goal, Error> {
        let physics = class_nav.physics();
        Ok(match *self {
            Self::Point(point) => Goal::Position(checks::position(name, point, physics.level.frame)?.into()),
            Self::Waypoint(id) => Goal::Waypoint(WaypointId(id)),
            Self::Bot(bot) => Goal::Bot(bot),
            Self::Obstruction(obstruction) => Goal::Obstruction(obstruction),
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

/// Where a start or a goal is now. Fails if it does not exist.
pub fn locate(world: &World, class: usize, goal: &Goal) -> Result<ZonedPos, Error> {
    Ok(match *goal {
        Goal::Position(pos) => pos,
        Goal::Waypoint(id) => world.classes[class].graph.waypoint(id)?.pos.into(),
        Goal::Bot(id) => world.bot(id).ok_or(Error::UnknownBot(id))?.zoned_pos(),
        Goal::Obstruction(id) => {
            world.level.obstructions().get(id).ok_or(Error::UnknownObstruction(id))?.pos().into()
        }
        Goal::Field(ref goals) => goals.pos().into(),
    })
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
        Self::Bot(bot)
    }
}

impl From<ObstructionId> for Target {
    fn from(obstruction: ObstructionId) -> Self {
        Self::Obstruction(obstruction)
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
