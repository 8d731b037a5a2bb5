//! Which files a script may touch: those in its project, and in the folders that the config grants.

use std::path::{Component, Path, PathBuf};

use crate::session::{Session, USUAL_CONFIG};

#[derive(Clone, Copy, PartialEq)]
pub enum Mode {
    Read,
    Write,
}

pub struct Access {
    roots: Vec<PathBuf>,
    /// A script that could write these could grant itself anything.
    configs: Vec<PathBuf>,
}

impl Access {
    pub fn new(session: &Session, script: Option<&Path>) -> Self {
        let granted = session.config.scripts.folders.iter().map(|folder| session.beside_config(folder));
        let own = script.map(|script| script.with_file_name("."));
        let roots = [PathBuf::from(".")].into_iter().chain(own).chain(granted);
        let configs = session.sources.config.iter().map(PathBuf::as_path).chain([Path::new(USUAL_CONFIG)]);
        Self {
            roots: roots.filter_map(|root| resolve(&root)).collect(),
            configs: configs.filter_map(resolve).collect(),
        }
    }

    pub fn check(&self, path: &Path, mode: Mode) -> Result<(), String> {
        let refuse = |why: &str| Err(format!("{}: {why}", path.display()));
        let Some(real) = resolve(path) else { return refuse("no such file") };
        let hidden = |inner: &Path| inner.iter().any(|name| name.as_encoded_bytes().starts_with(b"."));
        let mut within = self.roots.iter().filter_map(|root| real.strip_prefix(root).ok()).peekable();
        if within.peek().is_none() {
            refuse("it is outside the project; `scripts.folders` in the config can allow it")
        } else if real.exists() && !real.is_file() {
            refuse("it is not a plain file")
        } else if mode == Mode::Write && (self.configs.contains(&real) || within.all(hidden)) {
            refuse("a script may not change the config or a hidden file")
        } else {
            Ok(())
        }
    }
}

/// Where a path really leads, even if its last parts do not exist yet.
fn resolve(path: &Path) -> Option<PathBuf> {
    if path.as_os_str().as_encoded_bytes().contains(&0) {
        return None;
    }
    let path = std::path::absolute(path).ok()?;
    // A link that leads nowhere counts as existing, and so fails here: writing would follow it.
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    let rest = path.strip_prefix(existing).ok()?;
    let plain = rest.components().all(|part| matches!(part, Component::Normal(_)));
    plain.then_some(existing.canonicalize().ok()?.components().chain(rest.components()).collect())
}
