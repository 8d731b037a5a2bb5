//! The part of the Rust API that every build has.

use super::options::Options;
#[cfg(feature = "lua")]
use super::script_state::ScriptState;
#[cfg(not(feature = "lua"))]
pub(super) use super::scriptless::Runtime;
use crate::app::commands::bots::{self, NewBot, Ordered};
use crate::app::commands::checks::Point;
use crate::app::commands::fixtures::{self, Fixture, FixturePose};
use crate::app::commands::obstructions::{self, Obstruction};
use crate::app::commands::options::{OrderOptions, RouteOptions};
use crate::app::commands::stepping::{self, Body, Intent};
use crate::app::commands::target::Target;
use crate::app::commands::{queries, routing};
use crate::app::report::Route;
use crate::app::{Error, Progress};
use crate::bots::BotId;
use crate::level::ObstructionId;
#[cfg(feature = "lua")]
pub(super) use crate::lua::Runtime;
use crate::world::FixtureAction;

/// A level with its waypoints, its bots and its scripts. It stays on the thread that opened it.
///
/// It prints nothing: see [`Options::on_message`].
pub struct World {
    pub(crate) runtime: Runtime,
    pub(crate) observer: Option<Box<dyn Observer>>,
    pub(super) options: Options,
    /// How many levels the world has had, with this one.
    pub(super) level_count: u32,
    #[cfg(feature = "lua")]
    pub(super) scripting: ScriptState,
}

/// Something that follows a world from an address, and needs a turn on the world's thread. The viewer is one.
pub trait Observer {
    fn address(&self) -> &str;
    fn update(&mut self, runtime: &Runtime);
    fn level_changed(&mut self, runtime: &Runtime);
    fn after_tick(&mut self, runtime: &Runtime);
}

impl World {
    pub(super) fn new(runtime: Runtime, options: Options) -> Self {
        Self {
            #[cfg(feature = "lua")]
            scripting: ScriptState::new(&runtime),
            runtime,
            observer: None,
            options,
            level_count: 1,
        }
    }

    pub(crate) fn is_frozen(&self) -> bool {
        self.options.sources.is_frozen
    }

    /// The simulated seconds since the level was opened.
    pub fn time(&self) -> f64 {
        self.runtime.session().world.time()
    }

    /// A route by the waypoints if there are any and they give one, or else over the floor. If there is none, the error is [`Error::NoRoute`].
    pub fn route(&self, from: Point, to: Point) -> Result<Route, Error> {
        self.route_with(from, to, RouteOptions::default())
    }

    /// As [`Self::route`], between any [`Target`]s and with options.
    ///
    /// ```
    /// use waypost::{Avoid, Options, RouteOptions, World};
    ///
    /// let world = World::open("maps/depot.gltf", Options::default().waypoints("waypoints/depot.toml"))?;
    /// let mut options = RouteOptions::default();
    /// options.avoid.push(Avoid::Name("jump".into()));
    /// let route = world.route_with([9.0, 0.0, 23.0], [19.0, 3.2, 2.5], options)?;
    /// assert!(!route.kinds.contains(&"jump"));
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn route_with(
        &self,
        from: impl Into<Target>,
        to: impl Into<Target>,
        options: RouteOptions,
    ) -> Result<Route, Error> {
        let session = &mut self.runtime.session();
        routing::route_between(session, &from.into(), &to.into(), options)?.report(&session.world)
    }

    /// Why the route goes the way that it does, or why there is none.
    pub fn explain(&self, from: Point, to: Point) -> Result<String, Error> {
        self.explain_with(from, to, RouteOptions::default(), None)
    }

    /// Explains what [`Self::route_with`] gives, and why that does not pass `through`.
    pub fn explain_with(
        &self,
        from: impl Into<Target>,
        to: impl Into<Target>,
        options: RouteOptions,
        through: Option<Target>,
    ) -> Result<String, Error> {
        let session = &mut self.runtime.session();
        let answer = routing::route_between(session, &from.into(), &to.into(), options)?;
        Ok(answer.explain(&session.world, answer.locate_through(&session.world, through)?))
    }

    /// Whether bodies of the world's class that stood at two positions would see each other, eye to eye.
    pub fn sees(&self, from: Point, to: Point) -> Result<bool, Error> {
        queries::sight_test(&self.runtime.session().world)(from, to)
    }

    /// Adds a bot. Scripts hear of it by the event `"added"`.
    pub fn add_bot(&mut self, bot: NewBot) -> Result<BotId, Error> {
        self.runtime.add_bot(bot)
    }

    /// Removes a bot, and ends its scripts.
    pub fn remove_bot(&mut self, bot: BotId) -> Result<(), Error> {
        bots::check_exists(&self.runtime.session(), bot)?;
        self.runtime.remove_bot(bot);
        Ok(())
    }

    /// Sends a bot to a goal, or with none stops it. The status in its [`Intent`] says how that goes.
    pub fn head_for(&mut self, bot: BotId, goal: Option<Point>) -> Result<(), Error> {
        match goal {
            Some(goal) => self.head_for_with(bot, goal, OrderOptions::default()),
            None => bots::stop(&mut self.runtime.session(), &[bot]),
        }
    }

    /// Sends a bot to any [`Target`], with options.
    pub fn head_for_with(
        &mut self,
        bot: BotId,
        goal: impl Into<Target>,
        options: OrderOptions,
    ) -> Result<(), Error> {
        bots::head_for(&mut self.runtime.session(), Ordered::One(bot), &goal.into(), options)
    }

    /// Sends a group by one flow field, or on a large 3D level by the navmesh. Its bots settle round the goal, and each has its own status.
    pub fn group_head_for(
        &mut self,
        group: &[BotId],
        goal: impl Into<Target>,
        options: OrderOptions,
    ) -> Result<(), Error> {
        bots::head_for(&mut self.runtime.session(), Ordered::Group(group.into()), &goal.into(), options)
    }

    /// Puts up an obstruction. Bots find their way round it at once.
    pub fn obstruct(&mut self, obstruction: Obstruction) -> Result<ObstructionId, Error> {
        let world = &mut self.runtime.session().world;
        let site = obstructions::site(world, obstruction, None)?;
        Ok(obstructions::obstruct(world, site)?.id)
    }

    /// Makes an area `cost` times as dear to cross by the navmesh, the grid and flow fields, for one class or for all.
    pub fn paint(
        &mut self,
        area: Obstruction,
        cost: f64,
        class: Option<&str>,
    ) -> Result<ObstructionId, Error> {
        let session = &mut self.runtime.session();
        let site = obstructions::site(&session.world, area, None)?;
        Ok(obstructions::paint(session, site, cost, class.map(String::from))?.id)
    }

    /// Moves an obstruction or a paint, which may be done in every frame. With an `angle`, a rectangle is turned to that many degrees.
    pub fn move_obstruction(
        &mut self,
        id: ObstructionId,
        pos: Point,
        angle: Option<f64>,
    ) -> Result<(), Error> {
        obstructions::relocate(&mut self.runtime.session().world, id, pos, angle).map(drop)
    }

    /// Removes an obstruction or a paint. False if it had gone already.
    pub fn unobstruct(&mut self, id: ObstructionId) -> bool {
        self.runtime.session().world.unobstruct(id).is_some()
    }

    /// The level's fixtures, as they are now.
    pub fn fixtures(&self) -> Vec<Fixture> {
        fixtures::list(&self.runtime.session().world)
    }

    /// Opens, closes, presses or locks a fixture. Routes change at once. False if the game works it, so that only its lock can be changed.
    pub fn work_fixture(&mut self, name: &str, action: FixtureAction) -> Result<bool, Error> {
        fixtures::work(&mut self.runtime.session().world, name, action)
    }

    /// The jobs that run in the background, oldest first. Those that have ended take effect now, as they do in a tick.
    pub fn progress(&mut self) -> Vec<Progress> {
        self.update();
        self.runtime.session().workers.progress()
    }

    /// Cancels the first job of [`Self::progress`]. False if there is none.
    pub fn cancel(&mut self) -> bool {
        self.runtime.session().workers.cancel()
    }

    /// Sees to all that has come from outside: saved files, work that has ended, and the viewer's requests.
    pub(crate) fn update(&mut self) {
        self.runtime.poll();
        #[cfg(feature = "lua")]
        self.scripting.update(&self.runtime, self.options.is_watching);
        if let Some(observer) = &mut self.observer {
            observer.update(&self.runtime);
        }
    }

    /// Takes the bodies as the game has them, and gives every bot's intent for the next `dt` seconds, which may be up to 10.
    pub fn tick(&mut self, dt: f64, bodies: &[Body]) -> Result<Vec<Intent>, Error> {
        self.tick_with(dt, bodies, &[])
    }

    /// As [`Self::tick`], with fixtures where the game has them. Waypost no longer moves those itself.
    pub fn tick_with(
        &mut self,
        dt: f64,
        bodies: &[Body],
        fixtures: &[FixturePose],
    ) -> Result<Vec<Intent>, Error> {
        #[cfg(feature = "lua")]
        self.start()?;
        self.update();
        let ticks = stepping::begin_step(&mut self.runtime.session(), dt, bodies, fixtures)?;
        for _ in (0..ticks).take_while(|_| self.runtime.speed().is_some()) {
            self.runtime.tick();
            if let Some(observer) = &mut self.observer {
                observer.after_tick(&self.runtime);
            }
        }
        Ok(stepping::end_step(&mut self.runtime.session(), ticks))
    }
}
