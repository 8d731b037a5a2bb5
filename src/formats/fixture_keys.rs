//! The keys that describe a fixture. The config, glTF's `extras` and Tiled's properties all take these.

use serde::de::Error;
use serde::{Deserialize, Deserializer};
use serde_json::{Map, Value};

use super::text::parse_number;
use crate::body::in_range;
use crate::geometry::{Frame, Vec3, is_valid_position};

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Kind {
    Door,
    Lift,
    Platform,
    Button,
    Breakable,
    Rotor,
    Pad,
    #[serde(alias = "teleport")]
    Teleporter,
    Ladder,
    Water,
    Hurt,
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Press {
    Use,
    Touch,
    Shot,
}

/// `docs/fixtures.md` gives each key's meaning.
#[derive(Clone, Debug, PartialEq, Deserialize)]
#[serde(deny_unknown_fields, expecting = "a table")]
pub struct FixtureKeys {
    pub kind: Kind,
    pub travel: Option<Point>,
    pub path: Option<Points>,
    pub bob: Option<Point>,
    pub turn: Option<Degrees>,
    pub hinge: Option<Point>,
    pub axis: Option<Point>,
    pub speed: Option<Positive>,
    pub wait: Option<Wait>,
    pub delay: Option<NotNegative>,
    pub opened_by: Option<Names>,
    pub pressed_by: Option<Press>,
    pub teams: Option<Names>,
    pub target: Option<Destination>,
    pub arc: Option<NotNegative>,
    pub damage: Option<NotNegative>,
    #[serde(rename = "box")]
    pub corners: Option<[Point; 2]>,
    /// In the config, the patterns of the level files that have the fixture.
    pub levels: Option<Names>,
}

/// The keys, besides `kind`, that an object may have.
const OBJECT_KEYS: [&str; 15] = [
    "travel",
    "path",
    "bob",
    "turn",
    "hinge",
    "axis",
    "speed",
    "wait",
    "delay",
    "opened_by",
    "pressed_by",
    "teams",
    "target",
    "arc",
    "damage",
];

impl FixtureKeys {
    /// The keys among an object's own properties. `None` if those do not make a fixture of it. `class` stands for a
    /// `kind` only beside other keys, since objects that are mere places have classes too.
    pub fn of_object(properties: &Map<String, Value>, class: &str) -> Option<Result<Self, String>> {
        let known = properties.iter().filter(|(key, _)| OBJECT_KEYS.contains(&key.to_lowercase().as_str()));
        let mut keys: Map<_, _> = known.map(|(key, value)| (key.to_lowercase(), from_text(value))).collect();
        let given = properties.iter().find(|(key, _)| key.eq_ignore_ascii_case("kind"));
        let kind = given.map_or((!keys.is_empty()).then_some(class), |(_, kind)| kind.as_str())?;
        let kind = Value::from(kind.trim().to_lowercase());
        Kind::deserialize(&kind).ok()?;
        keys.insert("kind".into(), kind);
        let keys = serde_path_to_error::deserialize(Value::Object(keys));
        Some(keys.map_err(|error| format!("has a wrong `{}`: {}", error.path(), error.inner())))
    }

    /// These keys, and those of `others` that they leave out.
    pub fn or(self, others: Self) -> Self {
        macro_rules! merged {
            ($($key:ident),*) => { Self { $($key: self.$key.or(others.$key),)* ..self } };
        }
        merged!(
            travel, path, bob, turn, hinge, axis, speed, wait, delay, opened_by, pressed_by, teams, target,
            arc, damage
        )
    }
}

/// Editors keep a list, and often a number, as text.
fn from_text(value: &Value) -> Value {
    let parsed = value.as_str().and_then(|text| serde_json::from_str(text).ok());
    parsed.unwrap_or_else(|| value.clone())
}

/// A position or an offset in the level's own axes: three numbers, or two on a flat level; as a list, or as text.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Point([f64; 3]);

impl Point {
    pub fn in_frame(self, frame: Frame) -> Vec3 {
        frame.to_internal(self.0)
    }

    fn from_value(value: &Value) -> Option<Self> {
        let numbers: Vec<_> = match value {
            Value::Array(items) => items.iter().map(Value::as_f64).collect::<Option<_>>()?,
            Value::Object(axes) => {
                ["x", "y", "z"].iter().map_while(|&axis| axes.get(axis)?.as_f64()).collect()
            }
            Value::String(text) => {
                let words = text.split([' ', ',', '(', ')']).filter(|word| !word.is_empty());
                words.map(|word| parse_number(word).ok()).collect::<Option<_>>()?
            }
            _ => return None,
        };
        let point = match numbers[..] {
            [x, y] => [x, y, 0.0],
            [x, y, z] => [x, y, z],
            _ => return None,
        };
        is_valid_position(point.into()).then_some(Self(point))
    }
}

impl<'de> Deserialize<'de> for Point {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(source)?;
        Self::from_value(&value)
            .ok_or_else(|| D::Error::custom("expected three numbers within ±1e9, as in [0, 2.5, 0]"))
    }
}

/// A list of points, or one text with semicolons or line breaks between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Points(pub Vec<Point>);

impl<'de> Deserialize<'de> for Points {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let list = match Value::deserialize(source)? {
            Value::String(text) => {
                text.split([';', '\n']).map(str::trim).filter(|it| !it.is_empty()).collect()
            }
            list => list,
        };
        Vec::deserialize(list).map(Self).map_err(D::Error::custom)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum Destination {
    Position(Point),
    Place(String),
}

impl<'de> Deserialize<'de> for Destination {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let value = Value::deserialize(source)?;
        let place = || Some(Self::Place(value.as_str()?.into()));
        let destination = Point::from_value(&value).map(Self::Position).or_else(place);
        destination.ok_or_else(|| D::Error::custom("expected a position, or the name of a place"))
    }
}

/// A list of names, or one text with commas between them.
#[derive(Clone, Debug, PartialEq)]
pub struct Names(pub Vec<String>);

impl<'de> Deserialize<'de> for Names {
    fn deserialize<D: Deserializer<'de>>(source: D) -> Result<Self, D::Error> {
        let names = match Value::deserialize(source)? {
            Value::String(text) => {
                Some(text.split(',').map(str::trim).filter(|it| !it.is_empty()).map(Into::into).collect())
            }
            Value::Number(number) => Some(vec![number.to_string()]),
            list => Vec::deserialize(list).ok(),
        };
        names.map(Self).ok_or_else(|| D::Error::custom("expected a name, or a list of names"))
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Positive(#[serde(deserialize_with = "in_range::positive")] pub f64);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct NotNegative(#[serde(deserialize_with = "in_range::not_negative")] pub f64);

#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Degrees(#[serde(deserialize_with = "in_range::turn")] pub f64);

/// Seconds. Infinite where the file has -1.
#[derive(Clone, Copy, Debug, PartialEq, Deserialize)]
pub struct Wait(#[serde(deserialize_with = "in_range::wait")] pub f64);
