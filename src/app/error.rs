//! Why something could not be done.

use std::io;
use std::path::{Path, PathBuf};

use crate::authoring::survey::{SurveyError, explain_no_floor};
use crate::body::Physics;
use crate::bots::BotId;
use crate::formats::ParseError;
use crate::formats::config::UnknownClass;
use crate::level::ObstructionId;
use crate::nav::navcells::TooLargeError;
use crate::waypoints::UnknownWaypoint;

/// Why something could not be done. `Display` words it for a person, naming the place and the cause.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each variant's comment covers its fields")]
pub enum Error {
    /// The system refused an `action` on a file, such as `"read"` or `"write"`.
    #[error("{}: cannot {action} it: {cause}", path.display())]
    Io { path: PathBuf, action: &'static str, kind: io::ErrorKind, cause: String },
    /// A file's content cannot be used. `place` is where in it, such as `"line 3"`.
    #[error("{}", ParseError { location: place.clone(), cause: cause.clone() }.in_file(path.display()))]
    BadFile { path: PathBuf, place: Option<String>, cause: String },
    /// Writing a file would have lost someone's work.
    #[error("{}: not overwritten, since {reason}", path.display())]
    NotOverwritten { path: PathBuf, reason: String },
    /// The graph was to be saved, but the world was opened with no waypoint file.
    #[error("there is no waypoint file to save to; open the world with the option `waypoints` or `project`")]
    NoWaypointFile,
    /// The argument or option `name` is out of range.
    #[error("`{name}` must be {expected}, but is {found}")]
    InvalidArgument { name: &'static str, expected: &'static str, found: String },
    /// The request cannot be carried out as it stands, or at this time.
    #[error("{0}")]
    InvalidRequest(String),
    /// The bot has been removed, or was never added.
    #[error("there is no bot {}", .0.0)]
    UnknownBot(BotId),
    /// The obstruction has been removed, or was never added.
    #[error("there is no obstruction {}", .0.0)]
    UnknownObstruction(ObstructionId),
    /// No waypoint has this id.
    #[error("{message}")]
    UnknownWaypoint { id: u32, message: String },
    /// No class has this name.
    #[error("{message}")]
    UnknownClass { name: String, message: String },
    /// No place in the level has this name.
    #[error("no place is named `{name}`; {suggestion}")]
    UnknownPlace { name: String, suggestion: String },
    /// A body cannot be put at a position.
    #[error("{0}")]
    NoRoom(String),
    /// There is no route.
    #[error("{message}")]
    NoRoute { cause: NoRouteCause, message: String },
    /// The level or the request is past one of the stated limits.
    #[error("{0}")]
    Limit(String),
    /// The job with this name was cancelled, and has changed nothing.
    #[error("{0} was cancelled")]
    Cancelled(String),
    /// The world is frozen, so it does not do this.
    #[error("the world is frozen, so it does not {0}")]
    Frozen(&'static str),
    /// A Lua script raised an error.
    #[error("{0}")]
    Script(String),
    /// The system refused a socket, a signal handler or the like.
    #[error("{0}")]
    System(String),
}

/// What is at fault when there is no route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum NoRouteCause {
    /// The route was to go by the waypoints, and there are none.
    EmptyGraph,
    /// The body cannot stand at the start, or cannot get away from it.
    Start,
    /// The body cannot stand at the goal, or cannot get to it from anywhere near.
    Goal,
    /// Both ends are sound, but nothing leads from the one to the other.
    Disconnected,
}

impl Error {
    pub(crate) fn in_file(path: &Path, error: ParseError) -> Self {
        Self::BadFile { path: path.into(), place: error.location, cause: error.cause }
    }

    /// The script's own error has been reported already.
    #[cfg(feature = "lua")]
    pub(crate) fn generator_failed() -> Self {
        Self::Script("the generator failed".into())
    }

    pub(crate) fn not_overwritten(path: &Path, reason: impl ToString) -> Self {
        Self::NotOverwritten { path: path.into(), reason: reason.to_string() }
    }

    pub(crate) fn bad_file(path: &Path, cause: impl ToString) -> Self {
        Self::BadFile { path: path.into(), place: None, cause: cause.to_string() }
    }
}

impl From<TooLargeError> for Error {
    fn from(TooLargeError(message): TooLargeError) -> Self {
        Self::Limit(message)
    }
}

impl From<UnknownClass> for Error {
    fn from(unknown: UnknownClass) -> Self {
        Self::UnknownClass { message: unknown.to_string(), name: unknown.name }
    }
}

impl From<UnknownWaypoint> for Error {
    fn from(unknown: UnknownWaypoint) -> Self {
        let (UnknownWaypoint::Removed(id) | UnknownWaypoint::NeverAdded(id)) = unknown;
        Self::UnknownWaypoint { id: id.0, message: unknown.to_string() }
    }
}

pub fn survey_error(error: SurveyError, physics: &Physics) -> Error {
    match error {
        SurveyError::TooLarge(error) => error.into(),
        SurveyError::NoFloor => Error::InvalidRequest(explain_no_floor(physics)),
    }
}
