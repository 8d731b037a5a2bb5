//! What each watched file is, and what its change does.

use std::path::{Path, PathBuf};

use mlua::Table;

use super::policies::Policy;
use super::{Limits, Runtime, errors};
use crate::app::files::FileStamp;
use crate::app::{Error, LineKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Part {
    Config,
    Level,
    /// Of the class with this index.
    Graph(usize),
    Policy(Policy),
    Script,
}

impl Runtime {
    /// Every file that the running world came from, or would have come from had it been there;
    /// with how it was when it was read, where that is known.
    pub fn sources(&self) -> Vec<(PathBuf, Option<FileStamp>)> {
        let stamp = |path: &Path| self.context.loads.borrow().sources.get(path).copied();
        self.parts().into_iter().map(|(path, _)| (path.clone(), stamp(&path))).collect()
    }

    /// Takes up changes to these files. One that is broken is reported, and leaves things as they were.
    pub fn reload(&self, changed: &[PathBuf]) {
        let mut parts: Vec<_> = self.parts().into_iter().filter(|(path, _)| changed.contains(path)).collect();
        parts.sort_by_key(|&(_, part)| part);
        parts.dedup_by_key(|&mut (_, part)| part);
        for (path, part) in parts {
            match self.reload_part(part) {
                Ok(Some(what)) => self.announce(what, &path),
                Ok(None) => {}
                Err(why) => self
                    .session()
                    .console
                    .error(format!("not reloaded, so the last good version carries on: {why}")),
            }
        }
    }

    fn parts(&self) -> Vec<(PathBuf, Part)> {
        let policies = Policy::ALL.map(|policy| Some((self.policy_path(policy)?, Part::Policy(policy))));
        let (session, loads) = (self.session(), self.context.loads.borrow());
        let level = session.level_files.iter().map(|path| (path.clone(), Part::Level));
        let graphs = (0..session.world.classes.len())
            .map(|class| (session.graph_path(class).into(), Part::Graph(class)));
        let scripts = loads.sources.keys().map(|path| (path.clone(), Part::Script));
        session
            .sources
            .config_path()
            .map(|path| (path, Part::Config))
            .into_iter()
            .chain(level)
            .chain(graphs)
            .chain(policies.into_iter().flatten())
            .chain(scripts)
            .collect()
    }

    /// The name of what was reloaded; `None` if nothing had really changed.
    fn reload_part(&self, part: Part) -> Result<Option<&'static str>, Error> {
        match part {
            Part::Config => self.reopen(false).map(|()| Some("config")),
            Part::Level => self.reopen(true).map(|()| Some("level")),
            Part::Graph(class) => {
                self.session().sync_graph(class).map(|changed| changed.then_some("waypoints"))
            }
            Part::Policy(policy) => {
                self.set_policies(self.read_policies(vec![(policy, self.policy_path(policy))])?);
                Ok(Some(policy.name()))
            }
            Part::Script => self.reload_script().map(|()| Some("script")),
        }
    }

    fn reload_script(&self) -> Result<(), Error> {
        self.context.tell_counts();

        let Some(script) = &self.context.script else {
            // Only the prompt has required anything. With fresh globals, it reads each module again.
            self.context.loads.borrow_mut().sources.clear();
            return self
                .context
                .internals
                .raw_remove("globals")
                .map_err(|error| Error::Script(error.to_string()));
        };
        let worked = self.context.load(&self.lua, script, true)?;
        worked.then_some(()).ok_or_else(|| Error::Script(format!("{} failed as above", script.display())))
    }

    fn reopen(&self, level_has_changed: bool) -> Result<(), Error> {
        let old_rate = self.session().config.sim.tick_rate;
        let reopened = self.session().read_again(level_has_changed)?;
        let config = reopened.config.clone();
        let paths = Policy::ALL.map(|policy| (policy, policy.path_in(&config, &self.session().sources)));
        let changed: Vec<_> =
            paths.into_iter().filter(|(policy, path)| *path != self.policy_path(*policy)).collect();
        let modules = self.read_policies(changed)?;
        self.session().apply_reopened(reopened)?;
        self.context.limits.set(Limits::of(&config.scripts));
        self.context.reachable.borrow_mut().clear();
        self.context.scheduler.borrow_mut().rescale(config.sim.tick_rate / old_rate);
        self.set_policies(modules);
        Ok(())
    }

    /// If any of them fails, whatever they did is taken back.
    fn read_policies(&self, paths: Vec<(Policy, Option<PathBuf>)>) -> Result<Vec<(Policy, Table)>, Error> {
        if paths.is_empty() {
            // A checkpoint copies all that the scripts hold.
            return Ok(Vec::new());
        }
        let bad_input = |error| Error::Script(errors::message(&error));
        let checkpoint = self.context.checkpoint(&self.lua).map_err(bad_input)?;
        let read = |(policy, path)| Ok((policy, self.read_policy(policy, path)?));
        let modules = paths.into_iter().map(read).collect();
        match modules {
            Ok(_) => self.context.commit(checkpoint),
            Err(_) => self.context.roll_back(checkpoint).map_err(bad_input)?,
        }
        modules
    }

    fn set_policies(&self, modules: Vec<(Policy, Table)>) {
        for (policy, module) in modules {
            self.set_policy(policy, module);
        }
    }

    fn announce(&self, what: &str, path: &Path) {
        self.session().console.tell(LineKind::Reloaded, &format!("reloaded {}", path.display()));
        let emitted = self.context.emit(&self.lua, "reload", (what, path.display().to_string()));
        emitted.unwrap_or_else(|error| self.context.report(&error));
    }
}
