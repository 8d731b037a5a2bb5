//! Which file holds a class's graph, and the care taken in reading and replacing it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use super::import::Import;
use super::{BadInput, Console, Sources, files};
use crate::body::Class;
use crate::formats::config::Config;
use crate::formats::foreign::Format;
use crate::formats::waypoint_file::{self, WaypointFile};
use crate::geometry::Frame;
use crate::waypoints::{Audit, Graph, Navigator, merge};

/// The least time between saves that can wait.
const REST: Duration = Duration::from_millis(500);
/// How many broken links are described.
const LISTED: usize = 5;
const STALE: &str = "it was not made for this level and class as they now are";

#[derive(Clone, Copy, PartialEq)]
pub enum Purpose {
    Use,
    /// Take the graph as the file has it, broken links and all.
    Inspect,
    /// Add to the saved graph, and save it.
    Extend,
    /// Start from nothing, and save over the file.
    Replace,
}

pub struct GraphFile {
    pub path: PathBuf,
    pub save_wanted: bool,
    /// What the file held when it was found, until that is loaded.
    content: Option<WaypointFile>,
    /// The same, if it is another game's.
    imported: Option<Import>,
    /// Whether it was proved for another level or class, and has not been since.
    is_stale: bool,
    /// The text that it held when it was last read or written.
    synced: Option<String>,
    /// The graph's revision when it was last the same as the file.
    clean_at: u64,
    /// Why saving over it would lose someone's work.
    foreign: Option<String>,
    last_save: Option<Instant>,
}

impl GraphFile {
    /// A file that exists must be a waypoint file, so that nothing else is ever overwritten.
    pub fn at(path: PathBuf) -> Result<Self, BadInput> {
        let synced = path.exists().then(|| files::read_text(&path)).transpose()?;
        let imported = synced.as_deref().map(|text| Import::read(&path, text)).transpose()?.flatten();
        let by_name = path.extension().and_then(|ending| Format::by_extension(ending.to_str()?));
        let is_games =
            imported.is_some() || synced.is_none() && by_name.is_some_and(|format| format != Format::Toml);
        let own = synced.clone().filter(|_| imported.is_none());
        Ok(Self {
            content: own
                .map(WaypointFile::parse)
                .transpose()
                .map_err(|flaw| BadInput::in_file(&path, &flaw))?,
            imported,
            foreign: is_games.then(|| "it is another game's, which only `waypost convert` writes".into()),
            synced,
            is_stale: false,
            clean_at: 0,
            path,
            save_wanted: false,
            last_save: None,
        })
    }

    /// The graph with no level to prove it by.
    pub fn graph_alone(&self, class: &Class) -> Result<Graph, BadInput> {
        match (&self.imported, &self.content) {
            (Some(imported), _) => Ok(imported.graph(class, None, &mut Console::default())),
            (_, Some(file)) => {
                file.graph(Frame::ZUp, class).map_err(|flaw| BadInput::in_file(&self.path, &flaw))
            }
            _ => Ok(Graph::default()),
        }
    }

    /// The file that was named; or the level's, unless that belongs to a class other than `class`.
    pub fn find(sources: &Sources, class: Option<&str>) -> Result<Self, BadInput> {
        if let Some(path) = &sources.waypoints {
            return Self::at(path.clone());
        }
        let usual = Self::at(usual_path(sources))?;
        match class {
            Some(class)
                if usual
                    .content
                    .as_ref()
                    .map_or_else(|| usual.sibling(class).exists(), |file| file.class() != class) =>
            {
                Self::at(usual.sibling(class))
            }
            _ => Ok(usual),
        }
    }

    pub fn for_second_class(&self, sources: &Sources, class: &str) -> Result<Self, BadInput> {
        let main = Self::at(sources.waypoints.clone().unwrap_or_else(|| usual_path(sources)))?;
        let is_its_own =
            main.path != self.path && main.content.as_ref().is_some_and(|file| file.class() == class);
        if is_its_own { Ok(main) } else { Self::at(main.sibling(class)) }
    }

    /// The class that the file names, which the config must know.
    pub fn class(&self, config: &Config) -> Result<Option<&str>, BadInput> {
        let Some(file) = &self.content else {
            return Ok(self.imported.as_ref().and_then(Import::class));
        };
        config.class(file.class()).map_err(|cause| BadInput::in_file(&self.path, &file.class_flaw(cause)))?;
        Ok(Some(file.class()))
    }

    /// For when neither the file nor a level says.
    pub fn usual_class(&self) -> &'static str {
        self.imported.as_ref().map_or("human", Import::usual_class)
    }

    pub fn why_empty(&self) -> String {
        let path = self.path.display();
        if self.synced.is_some() {
            format!("{path} has no waypoints")
        } else {
            format!("there is no file {path}; `waypost generate` or `waypost record` makes one")
        }
    }

    pub fn open_into(
        &mut self,
        navigator: &mut Navigator,
        purpose: Purpose,
        console: &mut Console,
    ) -> Result<(), BadInput> {
        if let Some(file) = self.content.take_if(|_| purpose == Purpose::Inspect) {
            navigator.graph = self.graph_in(&file, navigator)?;
            self.note_if_foreign(&file, navigator, navigator.adrift().len());
            self.is_stale =
                file.has_fingerprint(navigator.fingerprint()) == Some(false) || self.foreign.is_some();
            self.why_stale().inspect(|why| console.warn(why));
            self.clean_at = navigator.graph.revision();
        } else if let (Some(imported @ Import::Listed(_)), Purpose::Inspect) = (&self.imported, purpose) {
            navigator.graph = imported.graph(navigator.class(), Some(navigator.physics()), console);
        } else if self.synced.is_some() && purpose != Purpose::Replace {
            self.load_into(navigator, console)?;
            navigator.graph.forget_history();
        }
        self.content = None;
        if matches!(purpose, Purpose::Extend | Purpose::Replace) { self.check_writable() } else { Ok(()) }
    }

    /// Links are proved again, and the broken ones dropped, if the level or the class has changed.
    pub fn load_into(&mut self, navigator: &mut Navigator, console: &mut Console) -> Result<(), BadInput> {
        if let Some(imported) = &self.imported {
            navigator.graph.replace_with(&imported.graph(
                navigator.class(),
                Some(navigator.physics()),
                console,
            ));
            if let Import::Listed(_) = imported {
                let audit = navigator.audit();
                if !audit.broken.is_empty() || !audit.adrift.is_empty() {
                    self.report(&audit, "it comes from another program", navigator, console);
                }
            }
            if !imported.has_links() {
                console.warn(&format!(
                    "{} has no link files beside it, so its links were found anew",
                    self.path.display()
                ));
                navigator.link_all(&mut |_, _| {});
            }
            navigator.graph.end_step();
            self.clean_at = navigator.graph.revision();
            return Ok(());
        }
        let file = self
            .content
            .take()
            .ok_or_else(|| files::failure(&self.path, "read", &std::io::ErrorKind::NotFound.into()))?;
        let graph = self.graph_in(&file, navigator)?;
        navigator.graph.replace_with(&graph);
        self.prove_again(&file, navigator, console);
        navigator.graph.end_step();
        self.clean_at = navigator.graph.revision();
        Ok(())
    }

    /// Takes up a change that someone else has made to the file, and keeps unsaved edits beside it.
    pub fn sync(&mut self, navigator: &mut Navigator, console: &mut Console) -> Result<bool, BadInput> {
        if !self.path.exists() || self.synced.as_ref() == Some(&files::read_text(&self.path)?) {
            return Ok(false);
        }
        let mut latest = Self::at(self.path.clone())?;
        match latest.content.take_if(|_| self.is_behind(navigator)) {
            Some(theirs) => self.merge(&mut latest, &theirs, navigator, console)?,
            None => latest.load_into(navigator, console)?,
        }
        *self = Self { save_wanted: self.save_wanted, ..latest };
        Ok(true)
    }

    /// Fits the graph to a level or a class that has changed.
    pub fn refit(&mut self, navigator: &mut Navigator, console: &mut Console) {
        if let Some(file) = self.last_synced().filter(|_| self.clean_at == navigator.graph.revision()) {
            // Links that an earlier change broke may hold again.
            (self.content, self.foreign) = (Some(file), None);
            self.load_into(navigator, console).unwrap_or_else(|BadInput(why)| console.warn(&why));
        } else if !navigator.graph.is_empty() {
            self.report(&navigator.audit(), "the level or the class has changed", navigator, console);
            navigator.graph.end_step();
        }
    }

    fn merge(
        &self,
        latest: &mut Self,
        theirs: &WaypointFile,
        navigator: &mut Navigator,
        console: &mut Console,
    ) -> Result<(), BadInput> {
        let base =
            self.last_synced().map(|file| self.graph_in(&file, navigator)).transpose()?.unwrap_or_default();
        let (merged, conflicts) = merge(&base, &navigator.graph, &self.graph_in(theirs, navigator)?);
        let (path, copy) = (self.path.display(), self.path.with_extension("theirs.toml"));
        if conflicts > 0 {
            files::write(&copy, latest.synced.as_deref().unwrap_or_default().as_bytes())?;
            console.warn(&format!(
                "{path} conflicts with unsaved edits. The edits stand, and the file is kept as {}",
                copy.display()
            ));
        }
        navigator.graph.replace_with(&merged);
        latest.prove_again(theirs, navigator, console);
        navigator.graph.end_step();
        console.warn(&format!("{path} changed while there were unsaved edits. The graph now has both"));
        Ok(())
    }

    fn last_synced(&self) -> Option<WaypointFile> {
        WaypointFile::parse(self.synced.clone()?).ok()
    }

    fn graph_in(&self, file: &WaypointFile, navigator: &Navigator) -> Result<Graph, BadInput> {
        file.graph(navigator.physics().level.frame, navigator.class())
            .map_err(|flaw| BadInput::in_file(&self.path, &flaw))
    }

    fn prove_again(&mut self, file: &WaypointFile, navigator: &mut Navigator, console: &mut Console) {
        let unchanged = file.has_fingerprint(navigator.fingerprint());
        if unchanged == Some(true) {
            return;
        }
        let audit = navigator.audit();
        self.note_if_foreign(file, navigator, audit.adrift.len());
        if unchanged.is_some() || !audit.broken.is_empty() || !audit.adrift.is_empty() {
            let why = self.foreign.as_deref().unwrap_or(STALE);
            self.report(&audit, why, navigator, console);
        }
    }

    fn note_if_foreign(&mut self, file: &WaypointFile, navigator: &Navigator, adrift: usize) {
        if file.class() != navigator.class().name {
            self.foreign =
                Some(format!("it is for the class `{}`, not `{}`", file.class(), navigator.class().name));
        } else if 2 * adrift > navigator.graph.len() {
            self.foreign = Some("it seems to be another level's graph".into());
        }
    }

    pub fn why_stale(&self) -> Option<String> {
        self.is_stale
            .then(|| format!("{}: {}", self.path.display(), self.foreign.as_deref().unwrap_or(STALE)))
    }

    fn report(&self, audit: &Audit, why: &str, navigator: &Navigator, console: &mut Console) {
        console.warn(&format!(
            "{}: {why}. Its links were proved again: {} of {} are broken and left out, and {} of {} waypoints are off the floor",
            self.path.display(),
            audit.broken.len(),
            audit.broken.len() + navigator.graph.link_count(),
            audit.adrift.len(),
            navigator.graph.len()
        ));
        audit
            .broken
            .iter()
            .take(LISTED)
            .for_each(|broken| console.note(&format!("  {}", broken.describe(navigator))));
    }

    pub fn is_behind(&self, navigator: &Navigator) -> bool {
        self.clean_at != navigator.graph.revision()
    }

    pub fn is_rested(&self) -> bool {
        self.last_save.is_none_or(|last| last.elapsed() >= REST)
    }

    pub fn save(&mut self, navigator: &mut Navigator, console: &mut Console) -> Result<(), BadInput> {
        self.save_wanted = false;
        self.sync(navigator, console)?;
        self.check_writable()?;
        let text = waypoint_file::write(
            &navigator.graph,
            navigator.physics().level.frame,
            navigator.class(),
            Some(navigator.fingerprint()),
        );
        files::write(&self.path, text.as_bytes())?;
        self.is_stale = false;
        (self.synced, self.clean_at, self.last_save) =
            (Some(text), navigator.graph.revision(), Some(Instant::now()));
        Ok(())
    }

    pub fn check_writable(&self) -> Result<(), BadInput> {
        let refusal = |why| {
            format!(
                "{}: not overwritten, since {why}. Name another file, or start again with `--fresh`",
                self.path.display()
            )
        };
        self.foreign.as_ref().map_or(Ok(()), |why| Err(BadInput(refusal(why))))
    }

    fn sibling(&self, class: &str) -> PathBuf {
        self.path.with_extension(format!("{}.toml", class.replace(std::path::is_separator, "_")))
    }
}

fn usual_path(sources: &Sources) -> PathBuf {
    Path::new("waypoints").join(sources.level.file_stem().unwrap_or_default()).with_added_extension("toml")
}
