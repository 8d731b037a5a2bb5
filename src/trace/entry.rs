//! One thing that has happened.
//!
//! A trace file stores these types field by field, and each variant by its position. A change to them needs a new format version.

use std::borrow::Cow;

use serde::{Deserialize, Serialize};

use crate::bots::Status;

pub type Text = Cow<'static, str>;

/// A position in whole steps from the trace's origin. `Header` converts it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Point(pub [i32; 3]);

/// An index into a trace's script lines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LineId(pub u32);

/// A line of a script, with the text that it had when it ran.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct ScriptLine {
    pub file: String,
    pub number: u32,
    pub text: String,
}

impl ScriptLine {
    /// `file:line`.
    pub fn place(&self) -> String {
        format!("{}:{}", self.file, self.number)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Entry {
    /// Simulated seconds.
    pub time: f64,
    /// Entries of one time happened in the order of their numbers.
    pub number: u64,
    /// The id of the bot that it is about, and where that was.
    pub bot: Option<(u64, Point)>,
    /// The line that caused it. For what comes of an order, the line that gave the order.
    pub line: Option<LineId>,
    pub event: Event,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Event {
    Added(Box<BotInfo>),
    Removed,
    Team {
        old: Option<String>,
        new: Option<String>,
    },
    Warped,
    Respawned,
    Order {
        /// The name of a goal that is a place, a waypoint or a bot.
        name: Option<String>,
        goal: Option<Point>,
        /// The options that were given, as a script writes them.
        options: String,
        /// How many orders came just before this one, too quickly to be kept.
        skipped: u32,
    },
    Plan {
        via: Text,
        cause: Option<Text>,
        seconds: f32,
        /// The start, and the end of each leg. A flow field has none.
        points: Vec<Point>,
        /// The index and the kind of each leg that is no walk.
        links: Vec<(u32, Text)>,
    },
    Setback(Cause),
    HeldUp(Cause),
    Ended {
        status: Status,
        cause: Option<Cause>,
        /// Whether the order was given on the way over a script's link, so that the one that led there goes on.
        is_inner: bool,
    },
    Died(String),
    /// What `bot:log` was given.
    Log(String),
    /// A task of the bot's waits for this.
    Waits(String),
    Message(MessageKind, String),
    Fixture {
        name: String,
        state: Text,
    },
    /// With the teams that may now use the fixture, unless all may.
    Lock {
        name: String,
        teams: Option<Vec<String>>,
    },
    Obstructed(Box<Site>),
    Unobstructed(u64),
    Marks {
        /// Whether all earlier marks have gone.
        replaces: bool,
        marks: Vec<TracedMark>,
    },
    LevelChanged,
    /// An obstruction or a paint, where it now is.
    Moved(Box<Site>),
}

impl Event {
    /// The status that the event gives its bot, if it gives one.
    pub fn new_status(&self) -> Option<Status> {
        match *self {
            Self::Added(_) | Self::Respawned => Some(Status::Idle),
            Self::Order { .. } => Some(Status::Moving),
            Self::Ended { status, is_inner: false, .. } => Some(status),
            Self::Died(_) => Some(Status::Died),
            _ => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct BotInfo {
    pub name: String,
    pub team: Option<String>,
    pub class: String,
    pub radius: f32,
    /// Standing, and crouched.
    pub heights: [f32; 2],
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Cause {
    /// Words that are the same, but for numbers, wherever this cause is met.
    pub summary: Text,
    /// Fuller words, where there are any.
    pub detail: Option<String>,
    /// Whether other bots are the cause. They may only be queuing behind the real one.
    pub is_crowd: bool,
}

impl Cause {
    pub fn new(summary: impl Into<Text>) -> Self {
        Self { summary: summary.into(), detail: None, is_crowd: false }
    }

    pub fn words(&self) -> &str {
        self.detail.as_deref().unwrap_or(&self.summary)
    }
}

/// An obstruction or a paint.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Site {
    pub id: u64,
    pub center: Point,
    /// At the height of the lowest ground under it.
    pub outline: Vec<Point>,
    /// How far that ground rises, and the height above that.
    pub rise: f32,
    pub height: f32,
    /// Set for a paint.
    pub cost: Option<f32>,
}

/// What a script has drawn at a position.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Figure<Position> {
    Point,
    LineTo(Position),
    Text(String),
}

impl<Position: Copy> Figure<Position> {
    pub fn map<T>(&self, convert: impl Fn(Position) -> T) -> Figure<T> {
        match self {
            Self::Point => Figure::Point,
            Self::LineTo(end) => Figure::LineTo(convert(*end)),
            Self::Text(text) => Figure::Text(text.clone()),
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct TracedMark {
    pub pos: Point,
    pub figure: Figure<Point>,
    pub color: Option<[u8; 3]>,
    pub line: Option<LineId>,
}

/// What kind of line a world has to say.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum MessageKind {
    /// A script printed it.
    Print,
    /// News, such as that a file has been reloaded.
    Note,
    /// Something is amiss, but the world carries on as it should.
    Warning,
    /// A script failed, or a file could not be read again or saved.
    Error,
}
