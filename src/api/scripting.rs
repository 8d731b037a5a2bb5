//! The part of the Rust API that needs Lua.

use std::path::PathBuf;

use serde_json::Value;

use super::world::World;
use crate::app::commands::checks::Point;
use crate::app::files::FileStamp;
use crate::app::report::describe_graph;
use crate::app::{Error, Session};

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
        self.generation = Some(self.runtime.start_generating(0, Value::Null)?);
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
        self.runtime.add_function(name, function)
    }

    /// Calls the scripts' handlers of an event.
    pub fn emit(&mut self, event: &str, args: &[Value]) -> Result<(), Error> {
        self.before_step()?;
        self.runtime.emit_json(event, args);
        Ok(())
    }

    /// Runs a line as the prompt would, up to its first wait, and gives what it printed.
    pub fn eval(&mut self, source: &str) -> Result<String, Error> {
        self.before_step()?;
        let errors = self.runtime.error_count();
        self.runtime.session().console.relay = Some(Vec::new());
        self.runtime.evaluate(source);
        let lines = self.runtime.session().console.relay.take().unwrap_or_default();
        let text = lines.into_iter().map(|(_, line)| line).collect::<Vec<_>>().join("\n");
        if self.runtime.error_count() == errors { Ok(text) } else { Err(Error::Script(text)) }
    }

    /// Reloads any script, config, level or graph that has been saved, and returns when that is done.
    pub fn reload(&mut self) {
        self.start_reloading();
        self.reloader.finish(&self.runtime);
    }

    /// As [`Self::reload`], but a level or a class is built in the background, and takes effect in a later tick.
    /// A running game calls this a few times a second.
    pub fn start_reloading(&mut self) {
        let changed = self.changed_files();
        self.reloader.add(&self.runtime, &changed);
        self.reloader.poll(&self.runtime);
    }

    pub(super) fn poll_jobs(&mut self) {
        self.reloader.poll(&self.runtime);
        if let Some(outcome) = self.generation.as_mut().and_then(|it| self.runtime.poll_generation(it)) {
            self.generation = None;
            let Session { world, console, .. } = &mut *self.runtime.session();
            match outcome {
                Ok(_) => console
                    .note(&format!("generated: the graph has {}", describe_graph(&world.classes[0].graph))),
                Err(error) => console.error(error),
            }
        }
    }

    /// Starts the script, the first time, and gives the observer its turn.
    pub(super) fn before_step(&mut self) -> Result<(), Error> {
        if !self.has_started {
            self.has_started = true;
            self.runtime.set_live();
            self.runtime.start()?;
            self.changed_files();
        }
        if let Some(observer) = &mut self.observer {
            observer.before_step(&self.runtime);
        }
        Ok(())
    }

    /// The files that have been saved since the last call, or since they were read.
    fn changed_files(&mut self) -> Vec<PathBuf> {
        let mut changed = Vec::new();
        for (path, when_read) in self.runtime.watched_files() {
            let now = FileStamp::of(&path);
            if self.stamps.insert(path.clone(), now).or(when_read).is_some_and(|before| before != now) {
                changed.push(path);
            }
        }
        changed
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
