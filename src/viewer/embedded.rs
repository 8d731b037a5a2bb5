//! The viewer on a world that is inside a game.

use std::sync::mpsc::{Receiver, channel};

use super::server::ViewerEvent;
use super::state::{ViewerOptions, WorldKind};
use super::tabs::Viewer;
use crate::api::{Observer, World};
use crate::app::Error;
use crate::lua::Runtime;
use crate::trace::Retention;

struct Embedded {
    viewer: Viewer,
    events: Receiver<ViewerEvent>,
}

impl Observer for Embedded {
    fn address(&self) -> &str {
        &self.viewer.address
    }

    fn update(&mut self, runtime: &Runtime) {
        // Collected first, so that a busy page cannot hold the game's frame up.
        for event in self.events.try_iter().collect::<Vec<_>>() {
            self.viewer.receive(runtime, event);
        }
        self.viewer.refresh(runtime);
    }

    fn level_changed(&mut self, runtime: &Runtime) {
        self.viewer.start_afresh(runtime);
    }

    fn after_tick(&mut self, runtime: &Runtime) {
        self.viewer.after_tick(runtime);
    }
}

impl World {
    /// Starts the browser viewer on this world, and gives its address. It is served while the world ticks. Port 0 is any free one.
    pub fn view(&mut self, port: u16) -> Result<String, Error> {
        self.runtime.session().sources.check_not_frozen("have a viewer")?;
        if let Some(running) = &self.observer {
            return Ok(running.address().into());
        }
        let (sender, events) = channel();
        let options = ViewerOptions { port, kind: WorldKind::Attached, ..ViewerOptions::default() };
        self.runtime.session().tracer.keep_positions(Retention::RECENT);
        let viewer = Viewer::open(&self.runtime, options, move |event| _ = sender.send(event))?;
        Ok(self.observer.insert(Box::new(Embedded { viewer, events })).address().into())
    }
}
