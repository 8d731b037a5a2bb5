//! A folder to run the program in.

use std::io::{Read, Write};
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

pub const DEPOT: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/maps/depot.gltf");

/// Two rooms, joined round the foot of a wall.
pub const TWO_ROOMS: &str = "
    ....@....
    ....@....
    ....@....
    ....@....
    .........";

pub struct Project {
    folder: tempfile::TempDir,
    pub level: String,
}

#[derive(Debug)]
pub struct Outcome {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Outcome {
    pub fn of(child: Child) -> Self {
        let output = child.wait_with_output().unwrap();
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code(), out: text(output.stdout), err: text(output.stderr) }
    }

    #[track_caller]
    pub fn exits(self, code: i32) -> Self {
        assert_eq!(self.code, Some(code), "stdout:\n{}\nstderr:\n{}", self.out, self.err);
        self
    }

    #[track_caller]
    pub fn complains(self, words: &[&str]) -> Self {
        assert_mentions(&self.err, words);
        self
    }

    #[track_caller]
    pub fn says(self, words: &[&str]) -> Self {
        assert_mentions(&self.out, words);
        self
    }

    pub fn json(&self) -> serde_json::Value {
        serde_json::from_str(&self.out).unwrap()
    }
}

/// On Windows, a path may be shown with either kind of slash.
pub fn with_slashes(text: &str) -> String {
    if cfg!(windows) { text.replace('\\', "/") } else { text.into() }
}

#[track_caller]
pub fn assert_mentions(text: &str, words: &[&str]) {
    for word in words {
        assert!(with_slashes(text).contains(&with_slashes(word)), "expected {word:?} in:\n{text}");
    }
}

impl Project {
    pub fn on(level: &str) -> Self {
        Self { folder: tempfile::tempdir().unwrap(), level: level.into() }
    }

    pub fn with_level(name: &str, content: impl AsRef<[u8]>) -> Self {
        let project = Self::on(name);
        project.write(name, content);
        project
    }

    pub fn drawn(drawing: &str) -> Self {
        Self::with_level("level.map", map_of(drawing))
    }

    /// Each box is a name, then x, y and z from, then to. Y is up.
    pub fn built(boxes: &[(&str, [f64; 3], [f64; 3])]) -> Self {
        Self::with_level("level.obj", obj_of(boxes))
    }

    /// A grid map with no walls.
    pub fn open(width: usize, height: usize) -> Self {
        Self::drawn(&format!("{}\n", ".".repeat(width)).repeat(height))
    }

    /// A heightmap of `side` tiles each way, whose heights are from 0 to 25.5.
    pub fn terrain(side: u32, height: impl Fn(f64, f64) -> f64) -> Self {
        let corners = (0..=side).flat_map(|y| (0..=side).map(move |x| (x.into(), y.into())));
        let pixels: Vec<_> = corners.map(|(x, y)| (height(x, y) * 10.0).round() as u8).collect();
        let mut bytes = Vec::new();
        png::Encoder::new(&mut bytes, side + 1, side + 1)
            .write_header()
            .unwrap()
            .write_image_data(&pixels)
            .unwrap();
        Self::with_level("level.png", bytes)
    }

    /// The demo's level, with its graph.
    pub fn depot() -> Self {
        let project = Self::with_level("maps/depot.gltf", std::fs::read(DEPOT).unwrap());
        project.write("waypoints/depot.toml", include_str!("../../waypoints/depot.toml"));
        project
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, content: impl AsRef<[u8]>) -> &Self {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::write(self.path(name), content).unwrap();
        self
    }

    pub fn set_read_only(&self, name: &str, is_read_only: bool) {
        let mut permissions = self.path(name).metadata().unwrap().permissions();
        permissions.set_readonly(is_read_only);
        std::fs::set_permissions(self.path(name), permissions).unwrap();
    }

    pub fn configured(&self, settings: &str) -> &Self {
        self.write("config/waypost.toml", settings)
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    /// As editors do it: a new file is renamed over the old.
    pub fn save(&self, name: &str, text: impl AsRef<[u8]>) {
        std::fs::create_dir_all(self.path(name).parent().unwrap()).unwrap();
        std::fs::rename(self.write("saving.tmp", text).path("saving.tmp"), self.path(name)).unwrap();
    }

    /// The names in a folder, hidden ones too, in order.
    pub fn names_in(&self, folder: &str) -> Vec<String> {
        let entries = std::fs::read_dir(self.path(folder)).into_iter().flatten();
        let mut names: Vec<_> =
            entries.map(|entry| entry.unwrap().file_name().into_string().unwrap()).collect();
        names.sort();
        names
    }

    /// `LEVEL` stands for the project's level.
    pub fn command(&self, line: &str) -> Command {
        let mut command = Command::new(env!("CARGO_BIN_EXE_waypost"));
        command.args(line.split_whitespace().map(|word| if word == "LEVEL" { &self.level } else { word }));
        command
            .current_dir(self.folder.path())
            .env("HOME", self.folder.path())
            .env("USERPROFILE", self.folder.path())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped());
        #[cfg(unix)]
        heed_interrupts(&mut command);
        command
    }

    pub fn run(&self, line: &str) -> Outcome {
        self.feed(line, "")
    }

    pub fn feed(&self, line: &str, input: impl AsRef<[u8]>) -> Outcome {
        let mut child = self.command(line).spawn().unwrap();
        child.stdin.take().unwrap().write_all(input.as_ref()).ok();
        Outcome::of(child)
    }

    pub fn script(&self, source: &str) -> Outcome {
        self.write("test.lua", source).run("run LEVEL test.lua --seconds 600")
    }

    /// Runs a script whose own assertions must hold, and which must reach its last line.
    #[track_caller]
    pub fn check(&self, source: &str) -> Outcome {
        self.script(&format!("{source}\nprint('the end')")).exits(0).says(&["the end"])
    }
}

pub fn map_of(drawing: &str) -> String {
    let rows: Vec<_> = drawing.split_whitespace().collect();
    format!("type octile\nheight {}\nwidth {}\nmap\n{}\n", rows.len(), rows[0].len(), rows.join("\n"))
}

pub fn obj_of(boxes: &[(&str, [f64; 3], [f64; 3])]) -> String {
    let mut text = String::new();
    for (name, low, high) in boxes {
        text += &format!("o {name}\n");
        for corner in 0..8 {
            let [x, y, z] =
                [0, 1, 2].map(|axis| if corner >> axis & 1 == 0 { low[axis] } else { high[axis] });
            text += &format!("v {x} {y} {z}\n");
        }
        text += "f -8 -7 -5 -6\nf -4 -3 -1 -2\nf -8 -7 -3 -4\nf -6 -5 -1 -2\nf -8 -6 -2 -4\nf -7 -5 -1 -3\n";
    }
    text
}

/// Samples half a unit apart along a line through `corners`, without times.
pub fn walk_through(corners: &[[f64; 3]]) -> String {
    let mut text = String::new();
    for pair in corners.windows(2) {
        let span = [0, 1, 2].map(|axis| pair[1][axis] - pair[0][axis]);
        let steps = (span.iter().map(|part| part * part).sum::<f64>().sqrt() * 2.0).ceil() as u32;
        for step in u32::from(!text.is_empty())..=steps {
            let [x, y, z] =
                [0, 1, 2].map(|axis| pair[0][axis] + span[axis] * f64::from(step) / f64::from(steps));
            text += &format!("{x} {y} {z}\n");
        }
    }
    text
}

/// A shell has its background jobs ignore Ctrl-C, and `nohup` a closed terminal. Their children would inherit that.
#[cfg(unix)]
fn heed_interrupts(command: &mut Command) {
    use nix::sys::signal::{SigHandler, Signal, signal};
    use std::os::unix::process::CommandExt;
    // SAFETY: `signal` may be called between fork and exec, and no handler is installed.
    unsafe {
        for heeded in [Signal::SIGINT, Signal::SIGHUP] {
            command.pre_exec(move || Ok(signal(heeded, SigHandler::SigDfl).map(drop)?));
        }
    }
}

#[track_caller]
pub fn wait_until(what: &str, mut condition: impl FnMut() -> bool) {
    let start = Instant::now();
    while !condition() {
        assert!(start.elapsed() < Duration::from_secs(30), "gave up waiting until {what}");
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Whether to run on every real map, and the stress tests at length. Otherwise a fixed sample is taken.
pub fn is_full_run() -> bool {
    std::env::var_os("WAYPOST_FULL").is_some()
}

/// All of some real maps in a full run, and otherwise every `stride`th.
pub fn sample<T>(maps: impl IntoIterator<Item = T>, stride: usize) -> Vec<T> {
    maps.into_iter().step_by(if is_full_run() { 1 } else { stride }).collect()
}

/// As [`shared`], for a test that is too slow for any but a full run.
pub fn shared_in_full_run(name: &str) -> Option<String> {
    if !is_full_run() {
        say_skipped("it needs WAYPOST_FULL=1");
        return None;
    }
    shared(name)
}

/// A file of the real levels that are kept beside the project. They are no part of it, so they may be missing.
pub fn shared(name: &str) -> Option<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join("../shared").join(name);
    if name.starts_with("tools/") && !is_unix() {
        return None;
    }
    if !path.exists() {
        say_skipped(&format!("there is no ../shared/{name}"));
        return None;
    }
    Some(path.to_str().unwrap().into())
}

/// Whether a program that a test needs is there. CI installs them all, and sets `WAYPOST_NO_SKIPS`.
pub fn is_installed(path: impl AsRef<Path>) -> bool {
    let path = path.as_ref();
    if !is_unix() {
        return false;
    }
    if !path.exists() {
        let reason = format!("there is no {}", path.display());
        assert!(std::env::var_os("WAYPOST_NO_SKIPS").is_none(), "{reason}");
        say_skipped(&reason);
    }
    path.exists()
}

/// Whether a test can run a shell, or another of this system's programs.
pub fn is_unix() -> bool {
    if !cfg!(unix) {
        say_skipped("it needs a Unix system");
    }
    cfg!(unix)
}

/// Written directly, since the harness hides what a passing test prints.
fn say_skipped(reason: &str) {
    let line = format!("skipped in {}: {reason}\n", std::thread::current().name().unwrap_or_default());
    std::io::stderr().write_all(line.as_bytes()).unwrap();
}

/// The program while it runs, with what it has written so far.
pub struct Running {
    child: Child,
    out: Arc<Mutex<String>>,
    err: Arc<Mutex<String>>,
    questions: usize,
}

pub fn gather(mut source: impl Read + Send + 'static) -> Arc<Mutex<String>> {
    let text = Arc::new(Mutex::new(String::new()));
    let sink = text.clone();
    std::thread::spawn(move || {
        let mut buffer = [0; 4096];
        while let Ok(length @ 1..) = source.read(&mut buffer) {
            sink.lock().unwrap().push_str(&String::from_utf8_lossy(&buffer[..length]));
        }
    });
    text
}

impl Running {
    pub fn start(project: &Project, line: &str) -> Self {
        Self::of(project.command(line))
    }

    pub fn of(mut command: Command) -> Self {
        let mut child = command.spawn().unwrap();
        let (out, err) = (gather(child.stdout.take().unwrap()), gather(child.stderr.take().unwrap()));
        Self { child, out, err, questions: 0 }
    }

    pub fn out(&self) -> String {
        self.out.lock().unwrap().clone()
    }

    pub fn err(&self) -> String {
        self.err.lock().unwrap().clone()
    }

    /// A prompt on a script, once that has started.
    pub fn prompt(project: &Project, script: &str) -> Self {
        let mut running = Self::start(project.write("main.lua", script), "repl LEVEL main.lua");
        running.ask("true");
        running
    }

    #[cfg(unix)]
    pub fn signal(&self, signal: nix::sys::signal::Signal) {
        nix::sys::signal::kill(nix::unistd::Pid::from_raw(self.child.id() as i32), signal).unwrap();
    }

    /// Sends Ctrl-C, and waits for the end.
    #[cfg(unix)]
    pub fn interrupt(mut self) {
        self.signal(nix::sys::signal::Signal::SIGINT);
        self.wait();
    }

    pub fn type_in(&mut self, text: &str) {
        self.child.stdin.as_mut().unwrap().write_all(text.as_bytes()).unwrap();
    }

    /// Ends its input, and waits for the end.
    pub fn finish(&mut self) -> ExitStatus {
        self.child.stdin.take();
        self.wait()
    }

    pub fn wait(&mut self) -> ExitStatus {
        wait_until("it has ended", || self.child.try_wait().unwrap().is_some());
        self.child.wait().unwrap()
    }

    /// In kilobytes. Only Linux tells.
    pub fn resident(&self) -> Option<u64> {
        let status = std::fs::read_to_string(format!("/proc/{}/status", self.child.id())).ok()?;
        status.lines().find_map(|line| line.strip_prefix("VmRSS:"))?.split_whitespace().next()?.parse().ok()
    }

    pub fn first_line(&self) -> String {
        wait_until("it has printed a line", || self.out().contains('\n'));
        self.out().lines().next().unwrap().into()
    }

    /// Has the prompt work out an expression.
    pub fn ask(&mut self, expression: &str) -> String {
        self.questions += 1;
        let tag = format!("answer {}\t", self.questions);
        self.type_in(&format!("print('answer {}', {expression})\n", self.questions));
        let answer = || Some(self.out().split_once(&tag)?.1.split_once('\n')?.0.to_owned());
        wait_until(&format!("{expression} is answered"), || answer().is_some());
        answer().unwrap()
    }

    /// Waits until stderr has had these words so many times.
    #[track_caller]
    pub fn notes(&self, words: &str, times: usize) {
        wait_until(&format!("stderr has {words:?} {times} times"), || {
            with_slashes(&self.err()).matches(&with_slashes(words)).count() >= times
        });
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.child.kill().ok();
        self.child.wait().ok();
        if std::thread::panicking() {
            eprintln!("stdout:\n{}\nstderr:\n{}", self.out(), self.err());
        }
    }
}
