//! Opening a trace file, and the level that it was recorded on.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::app::console::Console;
use crate::app::error::Error;
use crate::app::files;
use crate::app::graphs::LevelId;
use crate::app::level_file;
use crate::app::session::{Session, class_nav_for};
use crate::app::sources::Sources;
use crate::formats::config::Config;
use crate::formats::waypoints::native::WaypointFile;
use crate::formats::{self, levels};
use crate::geometry::round_for_display;
use crate::level::Level;
use crate::trace::{Scene, Trace, Tracer};
use crate::world::World;

pub struct Replay {
    path: PathBuf,
    pub trace: Trace,
}

impl Replay {
    /// Warns if the file could be read only in part.
    pub fn read(path: &Path, console: &mut Console) -> Result<Self, Error> {
        let trace = formats::trace::read(&files::read(path)?).map_err(|error| Error::in_file(path, error))?;
        if !trace.is_whole {
            console.warn(format!(
                "{}: the trace is cut short after {} s. Its run was killed or is still going, or the file is spoilt",
                path.display(),
                round_for_display(trace.end)
            ));
        }
        Ok(Self { path: path.into(), trace })
    }

    /// A session with the trace, its level and its last graph. It has no bots, and no files to write. A `level` that is
    /// given is read in place of the trace's own.
    pub fn open(self, level: Option<&Path>, mut console: Console) -> Result<Session, Error> {
        let in_trace = |error| Error::in_file(&self.path, error);
        let scene = self.trace.scene.clone();
        let scene =
            scene.ok_or_else(|| Error::bad_file(&self.path, "the trace is cut short before its level"))?;
        let config = Config::read_untrusted(&scene.config).map_err(in_trace)?;
        let (level, sources, level_files) = self.read_level(&scene, level, &config, &mut console)?;
        let level_id = LevelId::new(&level, None);
        if level_id.hash() != scene.hash && scene.triangles.is_empty() {
            let path = sources.level.display();
            console.warn(format!(
                "{path} is not as it was when the trace ended, so bots may not fit what is drawn"
            ));
        }
        let mut class_nav = class_nav_for(&level, &config, &scene.class)?;
        if let Some(text) = &self.trace.graph {
            let file = WaypointFile::parse(text.to_string()).map_err(in_trace)?;
            class_nav.graph = file.graph(level.frame, class_nav.class()).map_err(in_trace)?;
        }
        let mut session = Session::without_graphs(
            World::new(class_nav, 0),
            level_id,
            level_files,
            config,
            sources,
            console,
        );
        session.writer.protect(&self.path, "trace");
        session.tracer = Tracer::new(self.trace);
        Ok(session)
    }

    fn read_level(
        &self,
        scene: &Scene,
        given: Option<&Path>,
        config: &Config,
        console: &mut Console,
    ) -> Result<(Arc<Level>, Sources, Vec<PathBuf>), Error> {
        let header = &self.trace.header;
        let sources_for =
            |path: &Path| Sources { level: path.into(), is_for_viewing: true, ..Sources::default() };
        let (sources, class) = (sources_for(scene.path.as_ref()), Some(scene.class.as_str()));
        if given.is_none()
            && let Some((first, _)) = scene.files.first()
        {
            let read_stored = |path: &Path| {
                let stored = scene.files.iter().find(|(name, _)| Path::new(name) == path);
                stored
                    .map(|(_, bytes)| bytes.clone())
                    .ok_or_else(|| Error::bad_file(path, "the trace lacks it"))
            };
            let (level, _) =
                level_file::read_with(&read_stored, first.as_ref(), &sources, config, class, console)?;
            return Ok((level, sources, Vec::new()));
        }
        if given.is_none() && !scene.triangles.is_empty() {
            let corners =
                scene.triangles.iter().map(|corners| corners.map(|point| header.external(header.pos(point))));
            let level =
                levels::level_from_triangles(&corners.collect::<Vec<_>>(), &config.for_level("", None).level);
            return Ok((
                Arc::new(level.map_err(|error| Error::in_file(&self.path, error))?),
                sources,
                Vec::new(),
            ));
        }
        // The project may have moved, so the path is also tried as it was given.
        let mut known = [&scene.path, &header.level].into_iter().map(Path::new);
        let path =
            given.or_else(|| known.find(|path| path.ancestors().any(Path::is_file))).ok_or_else(|| {
                let cause = format!(
                    "its level was too large to keep, and is not at {}; give it with --level",
                    scene.path
                );
                Error::bad_file(&self.path, cause)
            })?;
        let sources = sources_for(path);
        let (level, level_files) = level_file::read(&sources, config, class, console)?;
        Ok((level, sources, level_files))
    }
}
