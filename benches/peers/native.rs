//! Peers that are written in C++. Each is compiled when it is needed, and is asked a line at a time.

use std::io::{BufRead, BufReader, Write};
use std::process::{Child, ChildStdout, Command, Stdio};

pub struct Peer {
    child: Child,
    answers: BufReader<ChildStdout>,
    _folder: tempfile::TempDir,
}

impl Peer {
    /// `package` is the Debian package that has its libraries.
    pub fn start(name: &str, package: &str, libraries: &[&str]) -> Option<Self> {
        let folder = tempfile::tempdir().unwrap();
        let program = folder.path().join(name);
        let mut compiler = Command::new("c++");
        compiler.args([
            "-O2",
            "-std=c++17",
            "-I/usr/include/recastnavigation",
            &format!("benches/peers/{name}.cpp"),
            "-o",
        ]);
        compiler.arg(&program).args(libraries.iter().map(|library| format!("-l{library}")));
        if !compiler.status().is_ok_and(|status| status.success()) {
            println!("skipped: {name} needs a C++ compiler and {package}");
            return None;
        }
        let mut child = Command::new(program).stdin(Stdio::piped()).stdout(Stdio::piped()).spawn().unwrap();
        Some(Self { answers: BufReader::new(child.stdout.take().unwrap()), child, _folder: folder })
    }

    pub fn tell(&mut self, text: &str) {
        writeln!(self.child.stdin.as_mut().unwrap(), "{text}").unwrap();
    }

    pub fn tell_points(&mut self, points: impl Iterator<Item = [f32; 3]>) {
        let numbers: Vec<_> = points.flatten().map(|number| number.to_string()).collect();
        self.tell(&format!("{} {}", numbers.len(), numbers.join(" ")));
    }

    pub fn ask(&mut self, question: impl ToString) -> f64 {
        let mut answer = String::new();
        self.tell(&question.to_string());
        self.answers.read_line(&mut answer).unwrap();
        answer.trim().parse().unwrap()
    }
}

impl Drop for Peer {
    fn drop(&mut self) {
        self.child.wait().unwrap();
    }
}
