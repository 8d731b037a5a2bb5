//! The open worlds. A handle is a number that is never used again, so a stale or wrong one is found out, and never followed.

use std::cell::RefCell;
use std::collections::{BTreeMap, VecDeque};
use std::ffi::c_char;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, Mutex};

use super::arguments::invalid;
use super::replies::{Names, guard, lock};
use crate::api::{Options, World};
use crate::app::Error;
use crate::app::commands::stepping::Intent;
use crate::protocol::{self, FAILED, RpcError, failed};

/// Past this many notifications that the game has not taken, the oldest go.
const MAX_NOTIFICATIONS: usize = 10_000;
/// Handles are spaced as addresses are, for languages that check a pointer's alignment.
const HANDLE_STEP: usize = 16;

/// A level with its waypoints, its bots and its script.
pub struct waypost_world;

/// A world, and what C keeps of it between calls.
pub struct OpenWorld {
    pub world: World,
    pub names: Names,
    pub last_intents: Vec<Intent>,
    notifications: Notifications,
    /// Whether the game has been told that the script has quit.
    has_told_of_quit: bool,
}

// SAFETY: every `Rc` and every handle into Lua that a `World` has is inside it, so all of them change threads together.
// Its one thread-local, the scripts' budget, holds nothing between calls.
unsafe impl Send for OpenWorld {}

#[derive(Clone, Default)]
struct Notifications(Arc<Mutex<VecDeque<String>>>);

impl Notifications {
    fn push(&self, notification: String) {
        let mut queue = lock(&self.0);
        if queue.len() >= MAX_NOTIFICATIONS {
            queue.pop_front();
        }
        queue.push_back(notification);
    }
}

impl OpenWorld {
    pub fn next_notification(&self) -> Option<String> {
        lock(&self.notifications.0).pop_front()
    }

    fn queue_events(&mut self) {
        for (event, args) in std::mem::take(&mut self.world.runtime.subscriptions().queued) {
            self.notifications.push(protocol::event_notification(&event, &args));
        }
        let status = self.world.quit_status();
        if let Some(status) = status.filter(|_| !self.has_told_of_quit) {
            self.notifications.push(protocol::quit_notification(status));
        }
        self.has_told_of_quit = status.is_some();
    }
}

/// `None` once the world is closed. A panic poisons the lock, which keeps later calls from a world that is half changed.
type Slot = Arc<Mutex<Option<OpenWorld>>>;

static WORLDS: Mutex<BTreeMap<usize, Slot>> = Mutex::new(BTreeMap::new());
static NEXT_HANDLE: AtomicUsize = AtomicUsize::new(0x5741_5900);

thread_local! {
    /// The worlds that this thread is inside a call of. A game's function that called back into one would wait for itself.
    static ENTERED: RefCell<Vec<usize>> = const { RefCell::new(Vec::new()) };
}

struct Entered;

impl Entered {
    fn new(handle: usize) -> Option<Self> {
        ENTERED.with_borrow_mut(|all| (!all.contains(&handle)).then(|| all.push(handle))).map(|()| Self)
    }
}

impl Drop for Entered {
    fn drop(&mut self) {
        ENTERED.with_borrow_mut(Vec::pop);
    }
}

pub fn open(
    options: Options,
    open_world: impl FnOnce(Options) -> Result<World, Error>,
) -> Result<*mut waypost_world, RpcError> {
    let notifications = Notifications::default();
    let queue = notifications.clone();
    let options = options.on_message(move |kind, line| queue.push(protocol::output_notification(kind, line)));
    let world = open_world(options)?;
    world.runtime.check_script()?;
    let opened = OpenWorld {
        world,
        names: Names::default(),
        last_intents: Vec::new(),
        notifications,
        has_told_of_quit: false,
    };
    let handle = NEXT_HANDLE.fetch_add(HANDLE_STEP, Ordering::Relaxed);
    lock(&WORLDS).insert(handle, Arc::new(Mutex::new(Some(opened))));
    Ok(std::ptr::without_provenance_mut(handle))
}

/// From inside a call of the world's own, it closes as that call returns.
pub fn close(handle: *mut waypost_world) {
    let slot = lock(&WORLDS).remove(&handle.addr());
    if let Some((slot, _entered)) = slot.zip(Entered::new(handle.addr())) {
        lock(&slot).take();
    }
}

/// Waits for any other thread's call of the same world.
pub fn with_unstarted<T>(
    handle: *mut waypost_world,
    action: impl FnOnce(&mut OpenWorld) -> Result<T, RpcError>,
) -> Result<T, RpcError> {
    let not_open = || {
        let fault =
            if handle.is_null() { "is null" } else { "has been closed, or did not come from waypost_open" };
        invalid(format!("`world` {fault}"))
    };
    let slot = lock(&WORLDS).get(&handle.addr()).cloned().ok_or_else(not_open)?;
    let _entered = Entered::new(handle.addr()).ok_or_else(|| {
        RpcError::new(FAILED, "a function that a script has called cannot call into that script's world")
    })?;
    let mut opened = slot.lock().map_err(|_| {
        RpcError::new(FAILED, "this world has met a fault in Waypost, and can only be closed")
    })?;
    let opened = opened.as_mut().ok_or_else(not_open)?;
    let outcome = action(opened);
    opened.queue_events();
    outcome
}

/// As [`with_unstarted`], once the script has started.
pub fn with_world<T>(
    handle: *mut waypost_world,
    action: impl FnOnce(&mut OpenWorld) -> Result<T, RpcError>,
) -> Result<T, RpcError> {
    with_unstarted(handle, |opened| {
        opened.world.start().map_err(failed)?;
        action(opened)
    })
}

/// The whole of a typed function: [`with_world`] under [`guard`].
pub unsafe fn typed_call<T>(
    handle: *mut waypost_world,
    error: *mut *mut c_char,
    failure: T,
    action: impl FnOnce(&mut OpenWorld) -> Result<T, RpcError>,
) -> T {
    // SAFETY: as for `guard`.
    unsafe { guard(error, failure, || with_world(handle, action)) }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::ffi::replies::catch_panic;

    #[test]
    fn a_panic_is_an_error_and_its_world_can_then_only_be_closed() {
        let [broken, sound] = [(); 2].map(|()| {
            open(Options::default().lazy(), |options| World::open("maps/pass.toml", options)).ok().unwrap()
        });
        let message =
            |outcome: Result<(), RpcError>| outcome.err().map(|error| error.message).unwrap_or_default();
        assert!(message(catch_panic(|| with_world(broken, |_| panic!("oh {}", 1)))).ends_with("oh 1"));
        assert!(message(with_world(broken, |_| Ok(()))).contains("can only be closed"));
        assert_eq!(message(with_world(sound, |_| Ok(()))), "");
        close(broken);
        assert!(message(with_world(broken, |_| Ok(()))).contains("has been closed"));
    }
}
