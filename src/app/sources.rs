//! Which files a session is opened from.

use std::path::{Path, PathBuf};

use super::error::Error;
use super::files;
use crate::formats::config::Config;

/// The config's path within a project's folder.
pub const DEFAULT_CONFIG: &str = "config/waypost.toml";

#[derive(Clone, Debug, Default)]
pub struct Sources {
    pub level: PathBuf,
    /// The folder in which to look for the config, the waypoints and Lua modules, unless they are named.
    /// With none, only the named files are read.
    pub project: Option<PathBuf>,
    pub waypoints: Option<PathBuf>,
    pub class: Option<String>,
    pub config: Option<PathBuf>,
    pub seed: u64,
    /// Whether a level whose file is ambiguous opens with a warning, so that it can be looked at.
    pub is_for_viewing: bool,
    /// Whether the world runs as shipped: it reloads nothing, has no prompt, and writes no file.
    pub is_frozen: bool,
}

impl Sources {
    /// Refuses what a frozen world does not do. `what` completes "it does not".
    pub fn check_not_frozen(&self, what: &'static str) -> Result<(), Error> {
        if self.is_frozen { Err(Error::Frozen(what)) } else { Ok(()) }
    }

    /// Where the config is, or would be.
    pub fn config_path(&self) -> Option<PathBuf> {
        self.config.clone().or_else(|| self.in_project(DEFAULT_CONFIG))
    }

    pub fn in_project(&self, path: &str) -> Option<PathBuf> {
        Some(self.project.as_ref()?.join(path))
    }

    /// Resolves a path that the config gives.
    pub fn beside_config(&self, path: &str) -> PathBuf {
        self.config_path().unwrap_or_default().with_file_name("").join(path)
    }

    pub fn read_config(&self) -> Result<Config, Error> {
        let path = self.config_path().filter(|path| self.config.is_some() || path.exists());
        let text = path.as_deref().map(files::read_text).transpose()?.unwrap_or_default();
        Config::read(&text).map_err(|error| Error::in_file(path.as_deref().unwrap_or(Path::new("")), error))
    }
}
