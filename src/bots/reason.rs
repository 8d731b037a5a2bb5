//! Why an order ended as it did. Finding out why there is no route takes more searches, so that waits until somebody asks.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

use crate::body::{Blocked, Physics};
use crate::geometry::round_for_display;
use crate::nav::grid::PathError;
use crate::nav::mesh::MeshError;
use crate::nav::navcells::{RouteEnd, TooLargeError};
use crate::waypoints::{RouteError, RouteFilter, Router, describe_no_route, describe_no_route_briefly};

#[derive(Clone, Debug)]
pub enum PlanError {
    Route(RouteError),
    Path(PathError),
    Mesh(MeshError),
    TooLarge(TooLargeError),
    /// There is a way, but not at the bot's own speed, which is this.
    TooSlow(f64),
    BotGone,
    ObstructionGone,
}

impl PlanError {
    pub fn is_goal_off_floor(&self) -> bool {
        matches!(
            self,
            Self::Route(RouteError::CannotStand(RouteEnd::Goal, ..))
                | Self::Mesh(
                    MeshError::CannotStand(RouteEnd::Goal, ..) | MeshError::OffMesh(RouteEnd::Goal, _)
                )
                | Self::Path(
                    PathError::CannotStand(RouteEnd::Goal, ..) | PathError::OffGrid(RouteEnd::Goal, _)
                )
        )
    }
}

/// Why a bot has planned again.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PlanCause {
    Obstruction,
    Costs,
    Fixture,
    Waypoints,
    ScriptLinks,
    Level,
    Team,
    Speed,
    Formation,
    Moved,
    TargetMoved,
    Setback,
    LostWay,
    Queue,
    Detour,
}

impl PlanCause {
    /// A clause that follows "since".
    pub fn words(self) -> &'static str {
        match self {
            Self::Obstruction => "an obstruction has come, moved or gone",
            Self::Costs => "the cost of the ground has changed",
            Self::Fixture => "a fixture has changed",
            Self::Waypoints => "the waypoints have changed",
            Self::ScriptLinks => "the script's own links have changed",
            Self::Level => "the level or its class has changed",
            Self::Team => "its team has changed",
            Self::Speed => "its speed has changed",
            Self::Formation => "its place in the formation has changed",
            Self::Moved => "it was moved",
            Self::TargetMoved => "the bot that it follows has moved",
            Self::Setback => "a leg has failed",
            Self::LostWay => "it has strayed from its route",
            Self::Queue => "the queue for a link is too slow",
            Self::Detour => "standing bots are in the way",
        }
    }
}

#[derive(Clone, Debug)]
pub enum Reason {
    Text(Cow<'static, str>),
    /// What has stopped the bot, and the words for that.
    Blocked(Arc<(Blocked, String)>),
    NoRoute(Arc<NoRoute>),
}

#[derive(Debug)]
pub struct NoRoute {
    error: RouteError,
    avoid: RouteFilter,
    /// Those of the graph and the navmesh that gave the error.
    revisions: [u64; 2],
    words: OnceLock<String>,
}

impl Reason {
    pub const NEW_ORDER: Self = Self::Text(Cow::Borrowed("it was given another order"));

    pub fn is_new_order(&self) -> bool {
        matches!((self, &Self::NEW_ORDER), (Self::Text(text), Self::Text(other)) if text == other)
    }

    pub fn blocked(blockage: Blocked, physics: &Physics) -> Self {
        Self::Blocked(Arc::new((blockage, blockage.describe(physics))))
    }

    /// `avoid` is what the plan was to keep away from.
    pub fn for_error(error: PlanError, avoid: &RouteFilter, router: Router) -> Self {
        match error {
            PlanError::Route(error) => {
                let revisions = revisions(router);
                Self::NoRoute(Arc::new(NoRoute {
                    error,
                    avoid: avoid.clone(),
                    revisions,
                    words: OnceLock::new(),
                }))
            }
            PlanError::Path(error) => error.describe(router.physics()).into(),
            PlanError::Mesh(error) => error.describe(router.physics()).into(),
            PlanError::TooLarge(TooLargeError(error)) => error.into(),
            PlanError::TooSlow(speed) => format!(
                "every way there has a jump or a drop that cannot be made at a speed of {}",
                round_for_display(speed)
            )
            .into(),
            PlanError::BotGone => "the bot that it followed is dead or gone".into(),
            PlanError::ObstructionGone => "the obstruction that it made for has been removed".into(),
        }
    }

    /// `router` is that of the bot's class. If the world has changed meanwhile, the words tell only what is still certain.
    pub fn words(&self, router: Router) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Blocked(blocked) => &blocked.1,
            Self::NoRoute(failure) => failure.words.get_or_init(|| {
                if failure.revisions == revisions(router) {
                    describe_no_route(router, &failure.error, &failure.avoid)
                } else {
                    describe_no_route_briefly(router.physics(), &failure.error)
                }
            }),
        }
    }
}

impl NoRoute {
    /// Whether somebody has asked for the full words already.
    pub fn has_words(&self) -> bool {
        self.words.get().is_some()
    }

    /// Words that take no search.
    pub fn brief_words(&self, physics: &Physics) -> String {
        describe_no_route_briefly(physics, &self.error)
    }
}

fn revisions(router: Router) -> [u64; 2] {
    [router.graph.revision(), router.nav.mesh.revision()]
}

impl From<&'static str> for Reason {
    fn from(text: &'static str) -> Self {
        Self::Text(text.into())
    }
}

impl From<String> for Reason {
    fn from(text: String) -> Self {
        Self::Text(text.into())
    }
}
