//! The state of a bot that a script moves. `scripted.rs` has what is done with it.

use super::journey::Journey;
use super::order::Status;
use super::reason::Reason;
use crate::geometry::Vec3;
use crate::waypoints::Stage;

/// An order that is not the one being carried out, and how it stands.
#[derive(Clone)]
pub struct SetAside {
    pub journey: Option<Journey>,
    pub status: Status,
    pub reason: Option<Reason>,
    pub number: u64,
}

#[derive(Clone)]
pub struct Traversal {
    pub stage: Stage,
    /// The outer order while one of the script's own is under way; or else the script's last.
    pub other: SetAside,
    pub is_inner: bool,
    /// Whether the script has begun, after which the bot is no longer turned away.
    pub has_begun: bool,
}

#[derive(Clone, Copy)]
pub struct Glide {
    pub from: Vec3,
    pub to: Vec3,
    /// How far the middle of the way rises above the straight line.
    pub arc: f64,
    pub seconds: f64,
    pub elapsed: f64,
}
