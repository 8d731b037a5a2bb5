//! What a trace keeps of its level.

use std::path::Path;

use crate::app::files;
use crate::app::session::Session;
use crate::trace::{Point, Scene};

/// A level that is larger than this is only named, so that it does not swamp the trace.
const MAX_LEVEL_BYTES: u64 = 2 << 20;
/// About what a triangle takes in a trace.
const TRIANGLE_BYTES: u64 = 24;

impl Session {
    pub(super) fn scene(&self) -> Scene {
        Scene {
            path: whole_path(&self.sources.level),
            hash: self.level_id.hash(),
            config: self.config.text.clone(),
            class: self.world.classes[0].class().name.clone(),
            files: self.small_level_files().unwrap_or_default(),
            triangles: if self.level_files.is_empty() { self.few_triangles() } else { Vec::new() },
        }
    }

    fn small_level_files(&self) -> Option<Vec<(String, Vec<u8>)>> {
        let size = |path: &Path| Some(path.metadata().ok().filter(|file| file.is_file())?.len());
        let total: u64 = self.level_files.iter().map(|path| size(path)).sum::<Option<_>>()?;
        let read = |path: &Path| Some((whole_path(path), files::read(path).ok()?));
        (total <= MAX_LEVEL_BYTES).then(|| self.level_files.iter().map(|path| read(path)).collect())?
    }

    fn few_triangles(&self) -> Vec<[Point; 3]> {
        let mut triangles = Vec::new();
        self.world.level.faces(&mut |corners, _| {
            let fan = corners.array_windows().skip(1).map(|&[second, third]| [corners[0], second, third]);
            triangles.extend(fan.map(|triangle| triangle.map(|corner| self.tracer.header().point(corner))));
        });
        if triangles.len() as u64 * TRIANGLE_BYTES <= MAX_LEVEL_BYTES { triangles } else { Vec::new() }
    }
}

fn whole_path(path: &Path) -> String {
    std::path::absolute(path).as_deref().unwrap_or(path).to_string_lossy().into()
}
