//! Feeding a walk to the recorder, from a file or as it comes on standard input.

use std::path::Path;
use std::sync::mpsc::{RecvTimeoutError, channel};
use std::time::Duration;

use super::input::stdin_lines;
use super::signals;
use crate::app::{Error, files};
use crate::body::{Physics, StandError};
use crate::formats::ParseError;
use crate::formats::config::Rule;
use crate::formats::walk::{Entry, LiveReader, WalkReader};
use crate::geometry::{Vec3, offset_up};
use crate::lua::Runtime;

/// How long a silent live walk is waited for, before saves and signals are seen to.
const LULL: Duration = Duration::from_millis(100);
/// Scripts are not run through more than this many seconds of a break in the walk's clock.
const LONGEST_GAP: f64 = 10.0;

pub struct Walk<'a> {
    /// `-` is standard input.
    pub path: &'a Path,
    pub origin_height: f64,
    pub rule: Option<Rule>,
}

/// Where a walk has been, and whether that is in the level at all.
struct Survey {
    physics: Physics,
    origin_height: f64,
    trail: Vec<Vec3>,
    standing: usize,
    /// The line, position and fault of each sample that is outside the level or in a wall.
    strays: Vec<(usize, Vec3, StandError)>,
}

impl Survey {
    fn feet(&self, pos: [f64; 3]) -> Vec3 {
        offset_up(self.physics.level.frame.to_internal(pos), -self.origin_height)
    }

    fn note(&mut self, line: usize, entry: Entry) {
        let Entry::Sample { pos, .. } = entry else { return };
        let (pos, class) = (self.feet(pos), &self.physics.class);
        self.trail.push(pos);
        match self.physics.stand(pos) {
            Ok(floor) => {
                self.standing += usize::from(floor.distance(pos) <= class.max_climb() + class.size())
            }
            Err(why @ (StandError::Outside | StandError::InWall)) => self.strays.push((line, pos, why)),
            Err(_) => {}
        }
    }

    fn first_stray(&self) -> Option<ParseError> {
        let &(line, pos, why) = self.strays.first()?;
        let (place, why) = (self.physics.level.frame.format_position(pos), why.describe(&self.physics));
        Some(ParseError::at_line(
            line,
            format!(
                "{place} {why}; {} of {} samples lie outside the level or in a wall",
                self.strays.len(),
                self.trail.len()
            ),
        ))
    }

    fn verdict(&self) -> Result<(), ParseError> {
        let hint =
            "Is it a walk of this level, in the same axes, for this class, and is --origin-height right?";
        match self.first_stray() {
            _ if self.trail.is_empty() => {
                Err(ParseError::at_line(1, "the walk has no samples; each line should be `time x y z`"))
            }
            Some(flaw) if 2 * self.strays.len() > self.trail.len() => {
                Err(ParseError { cause: format!("{}. {hint}", flaw.cause), ..flaw })
            }
            _ if self.standing == 0 => {
                Err(ParseError::new(format!("the walk never stands on a floor of the level. {hint}")))
            }
            _ => Ok(()),
        }
    }
}

/// Records a whole walk and saves the graph. Gives the walk's positions.
pub fn record(runtime: &Runtime, walk: &Walk) -> Result<Vec<Vec3>, Error> {
    let physics = runtime.session().world.classes[0].physics().clone();
    let mut survey = Survey {
        physics,
        origin_height: walk.origin_height,
        trail: Vec::new(),
        standing: 0,
        strays: Vec::new(),
    };
    let live = walk.path == Path::new("-");
    let name = if live { Path::new("standard input") } else { walk.path };
    let mut player = Player { runtime, seconds: 0.0, going: runtime.start_recording(walk.rule) };
    let played =
        if live { player.play_stream(&mut survey, name) } else { player.play_file(&mut survey, name) };
    // What a live walk gave before it went wrong cannot be had again, so it is kept.
    runtime.finish()?;
    played?;
    if let Some(flaw) = survey.first_stray() {
        runtime.session().console.warn(flaw.in_file(name.display()));
    }
    Ok(survey.trail)
}

struct Player<'a> {
    runtime: &'a Runtime,
    seconds: f64,
    /// False once the recorder has failed or a script has ended the run.
    going: bool,
}

impl Player<'_> {
    /// Checks all of the file before it changes anything.
    fn play_file(&mut self, survey: &mut Survey, path: &Path) -> Result<(), Error> {
        let (mut reader, mut entries) = (WalkReader::default(), Vec::new());
        for line in files::read_text(path)?.lines() {
            let entry = reader.read(line).map_err(|flaw| Error::in_file(path, flaw))?;
            self.warn(path, reader.take_warnings());
            entries.extend(entry.inspect(|&entry| survey.note(reader.line, entry)));
        }
        survey.verdict().map_err(|flaw| Error::in_file(path, flaw))?;
        let mut progress = self.runtime.session().console.sink.progress_bar("recording");
        for (done, &entry) in entries.iter().enumerate() {
            progress(done, entries.len());
            self.play(entry, survey);
        }
        Ok(())
    }

    fn play_stream(&mut self, survey: &mut Survey, name: &Path) -> Result<(), Error> {
        let mut reader = LiveReader::default();
        let played = self.play_lines(&mut reader, survey, name);
        if let Some(summary) = reader.log_summary() {
            self.runtime.session().console.note(&format!("{}: {summary}", name.display()));
        }
        played?;
        survey.verdict().map_err(|flaw| Error::in_file(name, flaw))
    }

    fn play_lines(&mut self, reader: &mut LiveReader, survey: &mut Survey, name: &Path) -> Result<(), Error> {
        let lines = stdin_lines();
        let mut announced = self.runtime.session().world.classes[0].graph.last_id();
        let (sender, signals) = channel();
        signals::catch(move |_| _ = sender.send(()))?;
        let mut is_open = true;
        while self.going && is_open {
            // Ctrl-C is the usual way to end a live walk, so a signal counts as the end of the input.
            let next = match signals.try_recv() {
                Ok(()) => Err(RecvTimeoutError::Disconnected),
                Err(_) => lines.recv_timeout(LULL),
            };
            let entries = match next {
                Ok(line) => reader.read(&line),
                Err(RecvTimeoutError::Timeout) => Ok(Vec::new()),
                Err(RecvTimeoutError::Disconnected) => {
                    is_open = false;
                    reader.finish()
                }
            };
            self.warn(name, reader.take_warnings());
            self.runtime.session().save_when_due();
            for (line, entry) in entries.map_err(|flaw| Error::in_file(name, flaw))? {
                survey.note(line, entry);
                self.play(entry, survey);
                announced = self.announce_after(announced);
            }
        }
        Ok(())
    }

    fn warn(&self, name: &Path, warnings: Vec<ParseError>) {
        for flaw in warnings {
            self.runtime.session().console.warn(flaw.in_file(name.display()));
        }
    }

    fn play(&mut self, entry: Entry, survey: &Survey) {
        if let Entry::Sample { elapsed: Some(elapsed), .. } = entry {
            self.seconds += elapsed.min(LONGEST_GAP);
            while self.going && self.runtime.session().world.time() < self.seconds {
                self.runtime.tick();
            }
        }
        self.going =
            self.going && !self.runtime.wants_to_quit() && self.runtime.record(entry, |pos| survey.feet(pos));
        self.runtime.session().save_when_due();
    }

    /// Tells a live walker of each waypoint newer than `announced`, and gives the newest id.
    fn announce_after(&self, announced: u32) -> u32 {
        let session = &mut *self.runtime.session();
        let graph = &session.world.classes[0].graph;
        for waypoint in
            (announced + 1..=graph.last_id()).filter_map(|id| graph.get(crate::waypoints::WaypointId(id)))
        {
            session.console.note(&format!(
                "placed waypoint {} at {}",
                waypoint.id,
                session.world.level.frame.format_position(waypoint.pos)
            ));
        }
        graph.last_id()
    }
}
