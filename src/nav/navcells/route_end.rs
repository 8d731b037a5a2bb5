//! The two ends of a route.

/// A search has to know which end it is at, since drops go only one way.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum RouteEnd {
    Start,
    Goal,
}

impl RouteEnd {
    pub fn name(self) -> &'static str {
        if self == Self::Start { "start" } else { "goal" }
    }

    pub fn opposite(self) -> Self {
        if self == Self::Start { Self::Goal } else { Self::Start }
    }

    /// This end and another point, as the start and the end of a leg.
    pub fn in_travel_order<T>(self, end: T, other: T) -> (T, T) {
        if self == Self::Start { (end, other) } else { (other, end) }
    }
}
