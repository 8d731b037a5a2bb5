//! What a page may ask. This is private to the viewer, whose two halves are always built together.

use serde::Deserialize;

use super::topics::Topic;
use crate::geometry::{Vec3, is_valid_position};

#[derive(Deserialize)]
pub struct Envelope {
    /// The page's own name and its count of requests, for one that it sends again until it is answered.
    pub ticket: Option<(u64, u64)>,
    pub ask: Request,
}

/// A position in the page's axes.
#[derive(Clone, Copy, Deserialize)]
#[serde(try_from = "[f64; 3]")]
pub struct Point(pub Vec3);

impl TryFrom<[f64; 3]> for Point {
    type Error = &'static str;

    fn try_from(numbers: [f64; 3]) -> Result<Self, Self::Error> {
        Some(numbers.into())
            .filter(|&point| is_valid_position(point))
            .map(Self)
            .ok_or("not a usable position")
    }
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Request {
    /// The topics that it wants, beside those that every tab gets.
    Watch(Vec<Topic>),
    /// It has drawn the last frame.
    Ready,
    Walk(Walking),
    Edit(Edit),
    Save,
    /// Takes back, or sets aside, the edits that earlier runs left unsaved.
    Restore,
    Discard,
    Generate,
    Check,
    /// The two ends, and then any point to pass through. No points take the route away.
    Route {
        points: Vec<Point>,
        via: Option<String>,
    },
    /// Gives the index of a class, and sets it up if it is not in use yet.
    Class(String),
    Pause(bool),
    Step,
    Speed(f64),
    Lua(String),
    CancelLua,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Walking {
    /// Puts the walker at a point; with none, makes sure that there is a walker.
    Enter(Option<Point>),
    Leave,
    /// The length of `direction` is a share of the class's speed, and so is `rise`.
    Steer {
        direction: Point,
        rise: f64,
        jump: bool,
    },
    Record,
    Pause,
    Stop,
    Mark,
    SaveWalk,
}

#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Edit {
    Add(Point),
    Move { id: u32, to: Point },
    Remove(u32),
    Link { ids: [u32; 2], one_way: bool, force: bool },
    Unlink { ids: [u32; 2], one_way: bool },
    Tag { id: u32, tag: String, present: bool },
    Undo,
    Redo,
}
