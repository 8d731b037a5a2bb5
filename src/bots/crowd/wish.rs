//! What a bot would do if it were alone.

use crate::geometry::Vec2;

#[derive(Clone, Copy, PartialEq)]
pub enum Priority {
    /// The bot never claims the right of way.
    Low,
    /// It claims it once it has been held up for a while.
    Normal,
    /// It claims it at once, since others wait for it to take its turn at a link.
    High,
}

#[derive(Clone, Copy)]
pub struct Wish {
    /// Towards the point that the bot steers for.
    pub heading: Vec2,
    /// How far that point is, and how far the goal is by way of it.
    pub distance: f64,
    pub left: f64,
    /// How near to the goal the bot has to get; 0 for the goal itself.
    pub range: f64,
    /// Seconds since the bot last got nearer, and for which it has been in a jam that gets nowhere.
    pub seconds_held: f64,
    pub seconds_jammed: f64,
    pub priority: Priority,
    /// Whether the bot stands in the queue for a link.
    pub is_queuing: bool,
}
