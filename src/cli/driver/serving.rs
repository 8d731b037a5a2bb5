//! A world whose time passes only when a game says so.

use std::sync::mpsc::channel;
use std::time::Duration;

use super::events::{Event, catch_signals};
use crate::api::World;
use crate::app::Error;
use crate::serve::{Options, Server};
use crate::trace::Retention;

/// While no request comes, saved files, the viewer and work in the background are seen to this often.
const MAX_SLEEP: Duration = Duration::from_millis(10);

/// Answers a game, until it leaves, a script quits or it is interrupted.
pub fn serve(world: &mut World, options: Options) -> Result<(), Error> {
    let (sender, events) = channel();
    let clients = sender.clone();
    let mut server =
        Server::open(&world.runtime, options, move |event| _ = clients.send(Event::Client(event)))?;
    catch_signals(sender)?;
    if !world.is_frozen() {
        // A viewer may be opened at any time, to look at what has happened already.
        world.runtime.session().tracer.keep_positions(Retention::RECENT);
    }
    world.start()?;
    while !server.is_over && !world.runtime.wants_to_quit() {
        match events.recv_timeout(MAX_SLEEP) {
            Ok(Event::Client(event)) => server.receive(world, event),
            Ok(Event::Signal(_)) => break,
            _ => {}
        }
        world.update();
        server.update(world);
    }
    let finished = world.runtime.finish();
    finished.and(server.close(&world.runtime))
}
