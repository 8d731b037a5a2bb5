//! Ctrl-C, a closed terminal and `kill`, as events.

use std::sync::Arc;

use crate::app::Error;
use crate::lua::interrupt;

#[derive(Clone, Copy, PartialEq)]
pub enum Signal {
    /// Ctrl-C, which at a prompt only cancels an entry.
    Interrupt,
    /// The run has to end.
    #[cfg_attr(not(unix), expect(dead_code, reason = "Windows has only Ctrl-C"))]
    Terminate,
}

/// Each signal also stops a script that is keeping the world busy.
pub fn catch(on_signal: impl Fn(Signal) + Send + Sync + 'static) -> Result<(), Error> {
    let on_signal = Arc::new(move |signal| {
        interrupt();
        on_signal(signal);
    });
    #[cfg(unix)]
    unix::catch_termination(on_signal.clone())
        .map_err(|error| Error::System(format!("cannot catch signals: {error}")))?;
    ctrlc::set_handler(move || on_signal(Signal::Interrupt))
        .map_err(|error| Error::System(format!("cannot catch Ctrl-C: {error}")))
}

/// If a signal ended the run, lets it end the process too, so that the parent sees what happened.
pub fn pass_on_termination() {
    #[cfg(unix)]
    unix::die_of_caught_signal();
}

#[cfg(unix)]
mod unix {
    use std::sync::{Arc, OnceLock};
    use std::time::Duration;

    use nix::sys::signal::{self, SigHandler, Signal::SIGHUP, Signal::SIGTERM};
    use signal_hook::iterator::Signals;

    use super::Signal;

    /// A run that has not ended by itself after this long is ended anyway.
    const GRACE: Duration = Duration::from_secs(5);

    static CAUGHT: OnceLock<i32> = OnceLock::new();

    pub fn catch_termination(on_signal: Arc<impl Fn(Signal) + Send + Sync + 'static>) -> std::io::Result<()> {
        // SAFETY: no handler is installed. This only finds out whether `nohup` has the signal ignored.
        let hang_up = unsafe { signal::signal(SIGHUP, SigHandler::SigIgn) }?;
        let is_ignored = matches!(hang_up, SigHandler::SigIgn);
        let wanted: &[_] = if is_ignored { &[SIGTERM] } else { &[SIGTERM, SIGHUP] };
        let mut signals = Signals::new(wanted.iter().map(|&signal| signal as i32))?;
        std::thread::spawn(move || {
            if let Some(signal) = signals.forever().next() {
                CAUGHT.get_or_init(|| signal);
                on_signal(Signal::Terminate);
                std::thread::sleep(GRACE);
                die_of_caught_signal();
            }
        });
        Ok(())
    }

    pub fn die_of_caught_signal() {
        if let Some(&signal) = CAUGHT.get() {
            signal_hook::low_level::emulate_default_handler(signal).ok();
        }
    }
}
