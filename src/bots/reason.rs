//! Why an order ended as it did. Finding out why there is no route takes more searches, so that waits until somebody asks.

use std::borrow::Cow;
use std::sync::{Arc, OnceLock};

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

#[derive(Clone, Debug)]
pub enum Reason {
    Text(Cow<'static, str>),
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
