//! Giving a session's tracer what happens, and its file what the tracer records.

use std::path::Path;
use std::sync::Arc;

use crate::app::error::Error;
use crate::app::session::Session;
use crate::app::trace_stream::TraceStream;
use crate::bots::BotId;
use crate::formats::trace::{Encoder, read_header};
use crate::formats::waypoints::native::{self, Comments};
use crate::trace::{Event, Header, LineId, Record, Retention};
use crate::world::World;

/// A graph that keeps changing is written to the file once in so many simulated seconds.
const GRAPH_SECONDS: f64 = 30.0;

/// Whether a run can be made again. If not, its trace is all that there is of it, and is never just overwritten.
#[derive(Clone, Copy, PartialEq)]
pub enum Repeatable {
    Yes,
    No,
}

fn is_repeatable(trace: &[u8]) -> bool {
    read_header(trace).is_ok_and(|header| !header.is_live)
}

fn graph_record(world: &World) -> Record {
    let class_nav = &world.classes[0];
    let header = native::Header::without_level(world.level.frame, class_nav.class());
    Record::Graph(native::write(&class_nav.graph, &header, &Comments::default()).into())
}

impl Session {
    #[inline]
    pub fn has_untraced(&mut self) -> bool {
        self.world.has_changes() || !self.console.untraced.is_empty()
    }

    /// Records what has happened and been said since the last call, as [`crate::trace::Tracer::observe`] does.
    pub fn trace_changes(&mut self, line: Option<LineId>, is_awaited: &dyn Fn(BotId, u64) -> bool) {
        let Self { tracer, world, console, .. } = self;
        tracer.observe(world, line, is_awaited);
        for (kind, text, bot) in console.untraced.drain(..) {
            let bot = bot.and_then(|id| Some((id, world.bot(id)?.body.pos)));
            tracer.add(world.time(), bot, line, Event::Message(kind, text));
        }
    }

    /// Records the changes that no script has made, such as a game's.
    pub fn trace_outside_changes(&mut self) {
        if self.has_untraced() {
            self.trace_changes(None, &|_, _| false);
        }
    }

    /// Records an event of a bot's, if the bot is there.
    pub fn trace_event(&mut self, bot: BotId, line: Option<LineId>, event: Event) {
        if let Some(pos) = self.world.bot(bot).map(|bot| bot.body.pos) {
            self.tracer.add(self.world.time(), Some((bot, pos)), line, event);
        }
    }

    pub fn before_tick(&mut self) {
        self.trace_outside_changes();
        if self.world.ticks() == 0 {
            self.after_tick();
        }
    }

    /// Call this when the scripts too have had their part of a tick.
    pub fn after_tick(&mut self) {
        #[cfg(feature = "lua")]
        self.marks.trace_when_due(&mut self.tracer, self.world.time());
        self.tracer.end_tick(&self.world);
        let time = self.world.time();
        let Some(stream) = &mut self.trace_stream else { return };
        if !stream.flush_when_due(time) {
            if let Err(error) = self.finish_trace() {
                self.console.error(format!("the trace ends here: {error}"));
                self.trace_failure = Some(error);
            }
        } else if stream.graph_time == 0.0 || time >= stream.graph_time + GRAPH_SECONDS {
            self.trace_graph();
        }
    }

    /// From now on, writes all that happens to a file.
    pub fn start_trace(&mut self, path: &Path, repeatable: Repeatable) -> Result<(), Error> {
        let file = self.writer.open_stream(path, is_repeatable, &mut self.console)?;
        self.writer.protect(path, "trace");
        let mut stream = TraceStream::start(path, file, &self.trace_header(repeatable))?;
        self.trace_so_far().for_each(|record| stream.send(record));
        (stream.graph_revision, stream.graph_time) =
            (self.world.classes[0].graph.revision(), self.world.time());
        self.tracer.copy_to(Some(stream.sender()));
        self.tracer.keep_positions(Retention::RECENT);
        self.trace_stream = Some(stream);
        Ok(())
    }

    /// Ends the file, if there is one. Fails if any of it could not be written.
    pub fn finish_trace(&mut self) -> Result<(), Error> {
        if self.trace_stream.is_some() {
            self.update_trace();
            self.trace_graph();
            self.tracer.copy_to(None);
        }
        let Some(stream) = self.trace_stream.take() else {
            return self.trace_failure.take().map_or(Ok(()), Err);
        };
        stream.send(Record::End(self.world.time()));
        stream.finish()
    }

    /// As [`Self::finish_trace`], where there is no caller to give a failure to.
    pub fn close_trace(&mut self) {
        if let Err(error) = self.finish_trace() {
            self.console.error(error);
        }
    }

    /// A trace file of as much of the past as is still in memory.
    pub fn encode_trace(&mut self, repeatable: Repeatable) -> Vec<u8> {
        self.update_trace();
        let mut bytes = Vec::new();
        let written = Encoder::new(&mut bytes, &self.trace_header(repeatable)).and_then(|mut encoder| {
            let mut records = self.trace_so_far().chain([Record::End(self.world.time())]);
            records.try_for_each(|record| encoder.add(record))?;
            encoder.finish()
        });
        written.expect("writing to memory cannot fail");
        bytes
    }

    /// Writes [`Self::encode_trace`]'s bytes to a file.
    pub fn write_trace(&mut self, path: &Path, bytes: &[u8]) -> Result<(), Error> {
        self.writer.write(path, bytes, is_repeatable, &mut self.console)
    }

    /// Brings the trace in memory up to the present.
    pub fn update_trace(&mut self) {
        self.trace_outside_changes();
        #[cfg(feature = "lua")]
        self.marks.trace(&mut self.tracer, self.world.time());
        self.tracer.catch_up(&self.world);
    }

    /// Call this when the level or the config has been read again.
    pub fn trace_scene(&mut self) {
        if let Some(stream) = &self.trace_stream {
            stream.send(Record::Scene(Arc::new(self.scene())));
        }
    }

    fn trace_graph(&mut self) {
        let Some(stream) = &mut self.trace_stream else { return };
        let revision = self.world.classes[0].graph.revision();
        stream.graph_time = self.world.time();
        if std::mem::replace(&mut stream.graph_revision, revision) != revision {
            stream.send(graph_record(&self.world));
        }
    }

    fn trace_header(&self, repeatable: Repeatable) -> Header {
        let mut header = self.tracer.header().clone();
        header.is_live = repeatable == Repeatable::No;
        header
    }

    fn trace_so_far(&self) -> impl Iterator<Item = Record> {
        [Record::Scene(Arc::new(self.scene())), graph_record(&self.world)]
            .into_iter()
            .chain(self.tracer.trace().records())
    }
}
