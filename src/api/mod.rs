//! The Rust API. All that is public here is promised.

pub(crate) mod game;
#[cfg(feature = "lua")]
mod scripting;
#[cfg(not(feature = "lua"))]
mod scriptless;
mod types;

use std::path::{Path, PathBuf};

#[cfg(feature = "cli")]
pub(crate) use scripting::record;
pub use types::{Body, BotId, Error, Intent, NewBot, Obstruction, ObstructionId, Point};

use crate::app::report::Route;
use crate::app::{BadInput, Console, Purpose, Session, Sources};
#[cfg(feature = "lua")]
use crate::lua::Runtime;
use game::Clock;
#[cfg(not(feature = "lua"))]
use scriptless::Runtime;

impl From<BadInput> for Error {
    fn from(BadInput(why): BadInput) -> Self {
        Self(why)
    }
}

/// How to open a [`World`]. Whatever is not set is as it is for the `waypost` program.
#[derive(Clone, Debug, Default)]
pub struct Options {
    sources: Sources,
    script: Option<PathBuf>,
}

impl Options {
    /// The body: `"human"`, `"point"`, `"quake3"` and so on, or one from the config.
    pub fn class(mut self, name: &str) -> Self {
        self.sources.class = Some(name.into());
        self
    }

    /// The file that the graph is read from, if it exists, and saved to.
    pub fn waypoints(mut self, path: impl AsRef<Path>) -> Self {
        self.sources.waypoints = Some(path.as_ref().into());
        self
    }

    /// Settings over the built-in ones.
    pub fn config(mut self, path: impl AsRef<Path>) -> Self {
        self.sources.config = Some(path.as_ref().into());
        self
    }

    /// For everything random.
    pub fn seed(mut self, seed: u64) -> Self {
        self.sources.seed = seed;
        self
    }
}

/// A level with its waypoints, its bots and its scripts. It stays on the thread that opened it.
///
/// What scripts print goes to stdout. Warnings and their errors go to stderr.
pub struct World {
    runtime: Runtime,
    clock: Clock,
    #[cfg(feature = "lua")]
    scripting: scripting::Scripting,
}

impl World {
    /// Reads a level of any format that the `waypost` program does.
    ///
    /// ```
    /// let world = waypost::World::open("maps/depot.gltf", waypost::Options::default())?;
    /// let route = world.route([9.0, 0.0, 23.0], [19.0, 3.2, 2.5])?;
    /// assert_eq!(route.points.last(), Some(&[19.0, 3.2, 2.5]));
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn open(level: impl AsRef<Path>, options: Options) -> Result<Self, Error> {
        let sources = Sources { level: level.as_ref().into(), ..options.sources };
        Self::of(Session::open(sources, Purpose::Use, Console::default())?, options.script)
    }

    /// A level of solid triangles, which have Y up unless the config says otherwise. Its `name` gives the usual waypoint file.
    pub fn from_triangles(name: &str, triangles: &[[Point; 3]], options: Options) -> Result<Self, Error> {
        Self::of(
            Session::of_triangles(Sources { level: name.into(), ..options.sources }, triangles)?,
            options.script,
        )
    }

    fn of(session: Session, script: Option<PathBuf>) -> Result<Self, Error> {
        Ok(Self {
            runtime: Runtime::new(session, script.as_deref())?,
            clock: Clock::default(),
            #[cfg(feature = "lua")]
            scripting: Default::default(),
        })
    }

    /// By the waypoints if there are any, and else over the navcells. The error says why there is none.
    pub fn route(&self, from: Point, to: Point) -> Result<Route, Error> {
        let route = game::route(&self.runtime, [from, to], None, None)?.route.map_err(Error)?;
        Ok(Route::new(&route, game::frame_of(&self.runtime)))
    }

    /// Why the route goes the way that it does, or why there is none.
    pub fn explain(&self, from: Point, to: Point) -> Result<String, Error> {
        Ok(game::route(&self.runtime, [from, to], None, None)?.text)
    }

    /// Scripts hear of it by the event `"added"`.
    pub fn add_bot(&mut self, bot: NewBot) -> Result<BotId, Error> {
        Ok(game::add_bot(&self.runtime, bot)?)
    }

    /// Its scripts end with it.
    pub fn remove_bot(&mut self, bot: BotId) -> Result<(), Error> {
        self.runtime.dismiss(game::known(&self.runtime, bot)?);
        Ok(())
    }

    /// Sends a bot to a goal, or with none stops it. The status in its [`Intent`] says how that goes.
    pub fn head_for(&mut self, bot: BotId, goal: Option<Point>) -> Result<(), Error> {
        Ok(game::head_for(&self.runtime, bot, goal, None)?)
    }

    /// Bots find their way round it at once.
    pub fn obstruct(&mut self, obstruction: Obstruction) -> Result<ObstructionId, Error> {
        Ok(game::obstruct(&self.runtime, obstruction)?)
    }

    /// False if it had gone already.
    pub fn unobstruct(&mut self, id: ObstructionId) -> bool {
        game::unobstruct(&self.runtime, id)
    }

    /// Takes the bodies as the game has them, and gives every bot's intent for the next `seconds`, which may be up to 10.
    pub fn tick(&mut self, seconds: f64, bodies: &[Body]) -> Result<Vec<Intent>, Error> {
        #[cfg(feature = "lua")]
        self.scripting.before_step(&self.runtime)?;
        let after_tick = || {
            #[cfg(feature = "viewer")]
            self.scripting.after_tick(&self.runtime);
        };
        Ok(self.clock.step(&self.runtime, seconds, bodies, after_tick)?)
    }
}
