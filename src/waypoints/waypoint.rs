//! A waypoint and its id.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::geometry::Vec3;

/// The start and the end of a link.
pub type Pair = (WaypointId, WaypointId);

/// An id is never given to a second waypoint, whatever is removed, undone or loaded.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct WaypointId(pub u32);

impl WaypointId {
    /// The highest id that a file may hold. It leaves room for any number of waypoints to be added.
    pub const MAX: u32 = i32::MAX as u32;
}

impl fmt::Display for WaypointId {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.0.fmt(formatter)
    }
}

#[derive(Clone, Copy, Debug, thiserror::Error)]
pub enum UnknownWaypoint {
    #[error("waypoint {0} no longer exists")]
    Removed(WaypointId),
    #[error("there is no waypoint {0}")]
    NeverAdded(WaypointId),
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Waypoint {
    pub id: WaypointId,
    pub pos: Vec3,
    pub by_hand: bool,
    pub tags: BTreeSet<String>,
    /// Where links from here were removed by hand, and are not to be found again.
    pub unlinked: BTreeSet<WaypointId>,
    pub props: Props,
}

/// Where a waypoint was deleted by hand. It holds the bits of the position, so that it can be in a set.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct DeletedSpot([u64; 3]);

impl DeletedSpot {
    pub fn at(pos: Vec3) -> Self {
        // Adding zero turns a negative zero into a positive one.
        Self((pos + 0.0).to_array().map(f64::to_bits))
    }

    pub fn pos(self) -> Vec3 {
        self.0.map(f64::from_bits).into()
    }
}

/// What another program's file said, that Waypost has no use for but gives back.
pub type Props = BTreeMap<String, String>;

impl Waypoint {
    pub fn new(id: WaypointId, pos: Vec3) -> Self {
        Self { id, pos, ..Self::default() }
    }
}
