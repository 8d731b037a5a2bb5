//! The part of the Rust API that needs Lua.

use std::rc::Rc;

use serde_json::Value;

use super::world::World;
use crate::app::Error;
use crate::app::commands::checks::Point;

impl World {
    /// Places waypoints with nobody walking, and gives the share of the floor that they cover. [`Self::save`] keeps them.
    pub fn generate(&mut self) -> Result<f64, Error> {
        if !self.runtime.generate(None, None)? {
            return Err(Error::generator_failed());
        }
        self.runtime.session().coverage(0, &[])
    }

    /// As [`Self::generate`], in the background. The graph changes in a later tick, and a message says how it went.
    ///
    /// ```
    /// let mut world = waypost::World::open("maps/depot.gltf", waypost::Options::default())?;
    /// world.start_generating()?;
    /// while let Some(job) = world.progress().first() {
    ///     println!("{}: {:.0}%", job.task, 100.0 * job.share);
    ///     world.tick(1.0 / 60.0, &[])?;
    /// }
    /// assert_ne!(world.eval("waypoints.count()")?, "0");
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn start_generating(&mut self) -> Result<(), Error> {
        self.scripting.generation = Some(self.runtime.start_generating(0, Value::Null)?);
        Ok(())
    }

    /// Writes the graph to the file that [`Options::waypoints`](crate::Options::waypoints) or the project gave.
    pub fn save(&mut self) -> Result<(), Error> {
        self.runtime.session().save(0)
    }

    /// Places waypoints along a walk: each sample is the seconds since the last, and a position. They are saved.
    ///
    /// ```
    /// # let folder = tempfile::tempdir().unwrap();
    /// # let file = folder.path().join("mine.toml");
    /// let mut world = waypost::World::open("maps/depot.gltf", waypost::Options::default().waypoints(&file))?;
    /// world.record((0..20).map(|step| (0.1, [9.0 + f64::from(step) / 4.0, 0.0, 23.0])))?;
    /// world.finish_recording()?;
    /// assert!(file.exists());
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn record(&mut self, samples: impl IntoIterator<Item = (f64, Point)>) -> Result<(), Error> {
        samples.into_iter().try_for_each(|(seconds, pos)| self.runtime.record_sample(Some(seconds), pos))
    }

    /// Ends the walk: links its waypoints, prunes them and saves.
    pub fn finish_recording(&mut self) -> Result<(), Error> {
        self.runtime.stop_recording();
        self.runtime.session().flush_saves()
    }

    /// Gives scripts a global function. Values cross as JSON: a vector as `[x, y, z]`, and a bot as `{"bot": id}`.
    ///
    /// ```
    /// let mut world = waypost::World::open("maps/depot.gltf", waypost::Options::default())?;
    /// world.add_function("health_of", |args| match args[0].as_str() {
    ///     Some("guard") => Ok(75.into()),
    ///     _ => Err("nobody has that name".into()),
    /// })?;
    /// assert_eq!(world.eval("health_of('guard') + 1")?, "76");
    /// assert!(world.eval("health_of('thief')").unwrap_err().to_string().contains("nobody"));
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn add_function(
        &mut self,
        name: &str,
        function: impl Fn(Vec<Value>) -> Result<Value, String> + 'static,
    ) -> Result<(), Error> {
        self.scripting.add_function(&self.runtime, name, Rc::new(function))
    }

    /// Calls the scripts' handlers of an event.
    pub fn emit(&mut self, event: &str, args: &[Value]) -> Result<(), Error> {
        self.start()?;
        self.runtime.emit_json(event, args);
        Ok(())
    }

    /// Calls a Lua function, of Waypost's or of the script's, and gives its results. Values cross as for
    /// [`Self::add_function`]. A method is named as `bot:status`, and its object comes first. A function that waits is an error.
    ///
    /// ```
    /// use serde_json::json;
    ///
    /// let mut world = waypost::World::open("maps/depot.gltf", waypost::Options::default())?;
    /// let bot = world.add_bot(waypost::NewBot::at([9.0, 0.0, 23.0]))?;
    /// assert_eq!(world.call("level.sees", &[json!({ "bot": bot }), json!([10, 0, 23])])?, [true]);
    /// assert_eq!(world.call("bot:status", &[json!({ "bot": bot })])?[0], "idle");
    /// # Ok::<(), waypost::Error>(())
    /// ```
    pub fn call(&mut self, name: &str, args: &[Value]) -> Result<Vec<Value>, Error> {
        self.start()?;
        self.runtime.call_function(name, args)
    }

    /// Runs a line as the prompt would, up to its first wait, and gives what it printed.
    pub fn eval(&mut self, source: &str) -> Result<String, Error> {
        let (lines, has_failed) = self.run_entry(source)?;
        if has_failed { Err(Error::Script(lines.join("\n"))) } else { Ok(lines.join("\n")) }
    }

    /// Gives the entry's output, and whether it has failed.
    pub(crate) fn run_entry(&mut self, source: &str) -> Result<(Vec<String>, bool), Error> {
        self.options.sources.check_not_frozen("have a prompt")?;
        self.start()?;
        self.runtime.check_not_ended()?;
        let errors = self.runtime.error_count();
        self.runtime.session().console.relay = Some(Vec::new());
        self.runtime.evaluate(source);
        let lines = self.runtime.session().console.relay.take().unwrap_or_default();
        Ok((lines.into_iter().map(|(_, line)| line).collect(), self.runtime.error_count() > errors))
    }

    /// Reloads any script, config, level or graph that has been saved, and returns when that is done.
    pub fn reload(&mut self) {
        self.start_reloading();
        self.scripting.reloader.finish(&self.runtime);
    }

    /// As [`Self::reload`], but a level or a class is built in the background, and takes effect in a later tick.
    /// [`Options::watch`](crate::Options::watch) does this as files are saved.
    pub fn start_reloading(&mut self) {
        self.scripting.reloader.add_changed(&self.runtime);
        self.scripting.reloader.poll(&self.runtime);
    }

    /// The status with which a script has called `sim.quit`. No Lua runs after that, until the next level; the bots go on.
    pub fn quit_status(&self) -> Option<u8> {
        self.runtime.quit_status()
    }

    /// Starts the script, unless it has started.
    pub(crate) fn start(&mut self) -> Result<(), Error> {
        self.scripting.start(&self.runtime)
    }
}

/// A recording that is under way is finished and saved.
impl Drop for World {
    fn drop(&mut self) {
        if !std::thread::panicking()
            && let Err(error) = self.runtime.finish()
        {
            self.runtime.session().console.error(error);
        }
    }
}
