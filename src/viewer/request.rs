//! What a page may request and watch. The protocol is private to the viewer, whose two halves are always built together.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::bots::Via;
use crate::geometry::{Vec3, is_valid_position};

#[derive(Deserialize)]
pub struct Envelope {
    /// Set if the page wants an answer, and will send the request again until it has one.
    pub request_id: Option<RequestId>,
    pub ask: PageRequest,
}

/// A page's random id, and its count of requests.
#[derive(Clone, Copy, Deserialize)]
pub struct RequestId {
    pub page: u64,
    pub number: u64,
}

/// Something that a tab is kept up to date on. The navmesh's and the grid's topics carry a class's index, `Followed` a bot's id,
/// and `Section` a height in thousandths of a body's width.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Topic {
    Level,
    Status,
    Log,
    Graph,
    Obstructions,
    Costs,
    Frame,
    Route,
    Findings,
    Blocked,
    Sight,
    Uncovered,
    Marks,
    Navmesh(usize),
    Navcells(usize),
    Zones(usize),
    Pov(usize),
    Arrows(usize),
    Portals(usize),
    Followed(u64),
    Roster,
    Timeline,
    Section(i64),
}

impl Topic {
    /// The topics that every tab is sent.
    pub const DEFAULT: [Self; 12] = [
        Self::Level,
        Self::Status,
        Self::Log,
        Self::Graph,
        Self::Obstructions,
        Self::Costs,
        Self::Frame,
        Self::Route,
        Self::Findings,
        Self::Blocked,
        Self::Roster,
        Self::Timeline,
    ];

    /// Whether a tab that shows a time in the trace is sent the topic as it was then.
    pub fn has_past(self) -> bool {
        matches!(self, Self::Frame | Self::Roster | Self::Followed(_) | Self::Obstructions | Self::Marks)
    }

    /// The class whose navmesh or grid the topic shows.
    pub fn class(self) -> Option<usize> {
        match self {
            Self::Navmesh(class)
            | Self::Navcells(class)
            | Self::Zones(class)
            | Self::Pov(class)
            | Self::Arrows(class)
            | Self::Portals(class) => Some(class),
            _ => None,
        }
    }
}

/// A position in the page's axes.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "[f64; 3]")]
pub struct PagePoint(pub Vec3);

impl TryFrom<[f64; 3]> for PagePoint {
    type Error = &'static str;

    fn try_from(numbers: [f64; 3]) -> Result<Self, Self::Error> {
        let point = numbers.into();
        if is_valid_position(point) { Ok(Self(point)) } else { Err("not a usable position") }
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PageRequest {
    /// The topics that the tab wants, beside the default ones.
    Watch(Vec<Topic>),
    /// The tab has drawn the last frame.
    Ready,
    /// The time in the trace that the tab is to be shown; or none, for the present.
    Seek(Option<f64>),
    SaveTrace,
    Walk(WalkRequest),
    Edit(PageEdit),
    Save,
    /// Takes back, or sets aside, the edits that earlier runs left unsaved.
    Restore,
    Discard,
    Generate,
    Check,
    /// Cancels the oldest job in the background.
    Cancel,
    Route(RouteChange),
    /// The class that routes and layers are for. It is set up if it is not in use yet.
    Class(String),
    Pause(bool),
    Step,
    Speed(f64),
    /// An entry, which is refused as `unfinished` if more lines could complete it.
    Lua(String),
    /// Gives the names that could finish a path such as `level.pl`.
    Complete(String),
    CancelLua,
}

/// A change to one part of the route that all tabs share.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum RouteChange {
    Ends([PagePoint; 2]),
    Through(PagePoint),
    Via(Option<Via>),
    Clear,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum WalkRequest {
    /// Puts the walker at a point; with none, makes sure that there is a walker.
    Enter(Option<PagePoint>),
    Leave,
    /// The length of `direction` is a share of the class's speed, and so is `rise`.
    Steer {
        direction: PagePoint,
        rise: f64,
        jump: bool,
        #[serde(default)]
        crouch: bool,
    },
    Record,
    Pause,
    Stop,
    Mark,
    SaveWalk,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum PageEdit {
    Add(PagePoint),
    Move { id: u32, to: PagePoint },
    Remove(u32),
    Link { ids: [u32; 2], one_way: bool, force: bool },
    Unlink { ids: [u32; 2], one_way: bool },
    Tag { id: u32, tag: String, present: bool },
    Undo,
    Redo,
}

pub fn text_answer(text: impl Into<String>) -> Value {
    json!({ "text": text.into() })
}

pub fn error_answer(error: impl ToString) -> Value {
    json!({ "error": error.to_string() })
}
