//! Waypost beside its peers, on the same work in one run: `cargo bench --features bench [NAME]`.
//!
//! Real levels are read from `WAYPOST_DATA`, or `../shared/data`.

mod live;
mod rays;
mod recording;
mod routes;

use std::hint::black_box;
use std::path::{Path, PathBuf};
use std::time::Instant;

use waypost::bench::{Console, Purpose, Session, Sources};

const ROUNDS: usize = 7;

fn main() {
    let wanted: Vec<_> = std::env::args().skip(1).filter(|word| !word.starts_with('-')).collect();
    let benchmarks: [(&str, fn()); 5] = [
        ("rays", rays::run),
        ("routes", routes::run),
        ("recording", recording::run),
        ("reloading", live::reloading),
        ("thinking", live::thinking),
    ];
    for (_, run) in
        benchmarks.iter().filter(|(name, _)| wanted.is_empty() || wanted.iter().any(|word| word == name))
    {
        run();
    }
}

fn data(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(std::env::var_os("WAYPOST_DATA").unwrap_or("../shared/data".into())).join(name);
    if !path.exists() {
        println!("skipped: there is no {}", path.display());
    }
    Some(path).filter(|path| path.exists())
}

fn open(level: &Path) -> Session {
    let sources = Sources { level: level.into(), ..Sources::default() };
    Session::open(sources, Purpose::Use, Console::default()).unwrap()
}

/// Prints the median time of each side for one of `jobs`. Their rounds alternate, so that a
/// disturbance falls on both.
fn compare<A, B>(
    work: &str,
    jobs: usize,
    mut ours: impl FnMut() -> A,
    peer: &str,
    mut theirs: impl FnMut() -> B,
) {
    fn microseconds<T>(action: &mut impl FnMut() -> T) -> f64 {
        let start = Instant::now();
        black_box(action());
        start.elapsed().as_secs_f64() * 1e6
    }
    let (ours, theirs): (Vec<_>, Vec<_>) =
        (0..ROUNDS).map(|_| (microseconds(&mut ours), microseconds(&mut theirs))).unzip();
    let [ours, theirs] = [ours, theirs].map(|mut times| {
        times.sort_by(f64::total_cmp);
        times[ROUNDS / 2] / jobs as f64
    });
    println!("{work}: {ours:.3} µs; {peer}: {theirs:.3} µs; {:.1} times as fast", theirs / ours);
}
