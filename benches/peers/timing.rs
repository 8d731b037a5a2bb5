//! Timing two sides of one piece of work, and the table of the results.

use std::fmt;
use std::hint::black_box;
use std::time::Instant;

pub const ROUNDS: usize = 7;
pub const HEADING: &str =
    "| Work | Waypost | Beside | Times as fast | Note |\n| --- | --- | --- | --- | --- |";

pub struct Row {
    work: String,
    peer: String,
    /// Microseconds for one job.
    ours: f64,
    theirs: f64,
    note: String,
}

impl Row {
    pub fn with_note(self, note: String) -> Self {
        Self { note, ..self }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let Self { work, peer, note, .. } = self;
        let [ours, theirs] = [self.ours, self.theirs].map(time);
        let ratio = self.theirs / self.ours;
        write!(formatter, "| {work} | {ours} | {peer}: {theirs} | {} | {note} |", figure(ratio))
    }
}

/// To three significant digits.
fn figure(value: f64) -> f64 {
    format!("{value:.2e}").parse().unwrap()
}

fn time(microseconds: f64) -> String {
    match microseconds {
        ..1000.0 => format!("{} µs", figure(microseconds)),
        _ => format!("{} ms", figure(microseconds / 1e3)),
    }
}

pub fn microseconds<T>(action: &mut impl FnMut() -> T) -> f64 {
    let start = Instant::now();
    black_box(action());
    start.elapsed().as_secs_f64() * 1e6
}

/// The median, the 99th percentile and the worst of some times in milliseconds, as three cells of a table.
pub fn spread(mut times: Vec<f64>) -> String {
    times.sort_by(f64::total_cmp);
    let [median, high, worst] = [50, 99, 100].map(|percent| times[(times.len() - 1) * percent / 100]);
    format!("{median:.2} ms | {high:.2} ms | {worst:.1} ms")
}

/// The median time of each side for one of `jobs`. Their rounds alternate, so that a disturbance falls on both.
pub fn compare<A, B>(
    work: &str,
    jobs: usize,
    mut ours: impl FnMut() -> A,
    peer: &str,
    mut theirs: impl FnMut() -> B,
) -> Row {
    let (ours, theirs): (Vec<_>, Vec<_>) =
        (0..ROUNDS).map(|_| (microseconds(&mut ours), microseconds(&mut theirs))).unzip();
    let [ours, theirs] = [ours, theirs].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2] / jobs as f64
    });
    Row { work: work.into(), peer: peer.into(), ours, theirs, note: String::new() }
}
