//! Feeding a walk to the recorder, from a file or as it comes on standard input.

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::events::stdin_lines;
use super::signals;
use crate::app::{Error, files};
use crate::body::{Physics, StandError};
use crate::formats::ParseError;
use crate::formats::config::Rule;
use crate::formats::walk::{LiveReader, WalkEntry, WalkReader};
use crate::geometry::{Vec3, offset_up};
use crate::lua::Runtime;
use crate::waypoints::WaypointId;

/// How long a silent live walk is waited for, before saves and signals are seen to.
const POLL: Duration = Duration::from_millis(100);
/// Scripts are not run through more than this many seconds of a break in the walk's clock.
const MAX_GAP: f64 = 10.0;

/// Where a walk has been, and whether that is in the level at all.
struct Trail {
    physics: Physics,
    origin_height: f64,
    positions: Vec<Vec3>,
    /// How many of the samples stand on a floor.
    standing: usize,
    /// The line, position and fault of each sample that is outside the level or in a wall.
    strays: Vec<(usize, Vec3, StandError)>,
}

impl Trail {
    fn feet(&self, pos: [f64; 3]) -> Vec3 {
        offset_up(self.physics.level.frame.to_internal(pos), -self.origin_height)
    }

    fn add(&mut self, line: usize, entry: WalkEntry) {
        let WalkEntry::Sample { pos, .. } = entry else { return };
        let pos = self.feet(pos);
        let class = &self.physics.class;
        self.positions.push(pos);
        match self.physics.stand(pos) {
            Ok(floor) if floor.distance(pos) <= class.max_climb() + class.size() => self.standing += 1,
            Err(error @ (StandError::Outside | StandError::InWall)) => self.strays.push((line, pos, error)),
            _ => {}
        }
    }

    fn first_stray(&self) -> Option<ParseError> {
        let &(line, pos, error) = self.strays.first()?;
        let place = self.physics.level.frame.format_position(pos);
        let reason = error.describe(&self.physics);
        let share = format!("{} of {} samples", self.strays.len(), self.positions.len());
        let cause = format!("{place} {reason}; {share} lie outside the level or in a wall");
        Some(ParseError::at_line(line, cause))
    }

    fn validate(&self) -> Result<(), ParseError> {
        let hint =
            "Is it a walk of this level, in the same axes, for this class, and is --origin-height right?";
        match self.first_stray() {
            _ if self.positions.is_empty() => {
                Err(ParseError::at_line(1, "the walk has no samples; each line should be `time x y z`"))
            }
            Some(error) if 2 * self.strays.len() > self.positions.len() => {
                Err(ParseError { cause: format!("{}. {hint}", error.cause), ..error })
            }
            _ if self.standing == 0 => {
                Err(ParseError::new(format!("the walk never stands on a floor of the level. {hint}")))
            }
            _ => Ok(()),
        }
    }
}

/// Records a whole walk and saves the graph. The path `-` is standard input. Gives the walk's positions.
pub fn record(
    runtime: &Runtime,
    path: &Path,
    origin_height: f64,
    rule: Option<Rule>,
) -> Result<Vec<Vec3>, Error> {
    let physics = runtime.session().world.classes[0].physics().clone();
    let trail = Trail { physics, origin_height, positions: Vec::new(), standing: 0, strays: Vec::new() };
    let is_live = path == Path::new("-");
    let name = if is_live { Path::new("standard input") } else { path };
    let mut player = Player { runtime, name, trail, seconds: 0.0, is_running: runtime.start_recording(rule) };
    let played = if is_live { player.play_stream() } else { player.play_file() };
    // What a live walk gave before it went wrong cannot be had again, so it is kept.
    runtime.finish()?;
    played?;
    player.warn(player.trail.first_stray());
    Ok(player.trail.positions)
}

struct Player<'a> {
    runtime: &'a Runtime,
    /// The walk's file, or what messages call standard input.
    name: &'a Path,
    trail: Trail,
    seconds: f64,
    /// False once the recorder has failed or a script has ended the run.
    is_running: bool,
}

impl Player<'_> {
    /// Checks all of the file before it changes anything.
    fn play_file(&mut self) -> Result<(), Error> {
        let mut reader = WalkReader::default();
        let mut entries = Vec::new();
        for line in files::read_text(self.name)?.lines() {
            let entry = reader.read(line).map_err(|error| Error::in_file(self.name, error))?;
            self.warn(reader.take_warnings());
            if let Some(entry) = entry {
                self.trail.add(reader.line, entry);
                entries.push(entry);
            }
        }
        self.trail.validate().map_err(|error| Error::in_file(self.name, error))?;
        let mut progress = self.runtime.session().console.sink.progress_bar("recording");
        for (done, &entry) in entries.iter().enumerate() {
            _ = progress(done, entries.len());
            self.play(entry);
        }
        Ok(())
    }

    fn play_stream(&mut self) -> Result<(), Error> {
        let mut reader = LiveReader::default();
        let played = self.play_lines(&mut reader);
        if let Some(summary) = reader.log_summary() {
            self.runtime.session().console.note(&format!("{}: {summary}", self.name.display()));
        }
        played?;
        self.trail.validate().map_err(|error| Error::in_file(self.name, error))
    }

    fn play_lines(&mut self, reader: &mut LiveReader) -> Result<(), Error> {
        let lines = stdin_lines();
        let mut announced = self.runtime.session().world.classes[0].graph.last_id();
        let (sender, signals) = channel();
        signals::catch(move |_| _ = sender.send(()))?;
        let mut is_open = true;
        while self.is_running && is_open {
            // Ctrl-C is the normal way to end a live walk, so a signal counts as the end of the input.
            let next = match signals.try_recv() {
                Ok(()) => Err(RecvTimeoutError::Disconnected),
                Err(_) => lines.recv_timeout(POLL),
            };
            let entries = match next {
                Ok(line) => reader.read(&line),
                Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
                Err(RecvTimeoutError::Disconnected) => {
                    is_open = false;
                    reader.finish()
                }
            };
            self.warn(reader.take_warnings());
            self.runtime.session().save_when_due();
            for (line, entry) in entries.map_err(|error| Error::in_file(self.name, error))? {
                self.trail.add(line, entry);
                self.play(entry);
                announced = self.announce_after(announced);
            }
        }
        Ok(())
    }

    fn warn(&self, warnings: impl IntoIterator<Item = ParseError>) {
        for error in warnings {
            self.runtime.session().console.warn(error.in_file(self.name.display()));
        }
    }

    fn play(&mut self, entry: WalkEntry) {
        if let WalkEntry::Sample { elapsed: Some(elapsed), .. } = entry {
            self.seconds += elapsed.min(MAX_GAP);
            while self.is_running && self.runtime.session().world.time() < self.seconds {
                self.runtime.tick();
            }
        }
        self.is_running = self.is_running
            && !self.runtime.wants_to_quit()
            && self.runtime.record(entry, |pos| self.trail.feet(pos));
        self.runtime.session().save_when_due();
    }

    /// Tells a live walker of each waypoint newer than `announced`, and gives the newest id.
    fn announce_after(&self, announced: u32) -> u32 {
        let session = &mut *self.runtime.session();
        let graph = &session.world.classes[0].graph;
        for waypoint in (announced + 1..=graph.last_id()).filter_map(|id| graph.get(WaypointId(id))) {
            let pos = session.world.level.frame.format_position(waypoint.pos);
            session.console.note(&format!("placed waypoint {} at {pos}", waypoint.id));
        }
        graph.last_id()
    }
}
