//! The library, from C, C++ and C#.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use serde_json::{Value, json};

use crate::project::{DEPOT, Outcome, Project, Running, assert_mentions, is_installed, wait_until};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");
const SYSTEM_LIBRARIES: [&str; 3] = ["-lm", "-lpthread", "-ldl"];

/// Cargo has built the libraries beside this test.
fn library(name: &str) -> PathBuf {
    std::env::current_exe().unwrap().with_file_name(name)
}

fn command(project: &Project, program: impl AsRef<Path>) -> Command {
    let mut command = Command::new(program.as_ref());
    command.current_dir(project.path("")).env("LD_LIBRARY_PATH", library(""));
    command.stdin(Stdio::piped()).stdout(Stdio::piped()).stderr(Stdio::piped());
    command
}

#[track_caller]
fn succeeds(command: &mut Command) -> Outcome {
    Outcome::of(command.spawn().unwrap()).exits(0)
}

/// Compiles a C program against some libraries, and gives the command that runs it.
fn compiled(project: &Project, source: &str, libraries: &[PathBuf]) -> Command {
    let mut compiler = command(project, "cc");
    compiler.args([
        "-std=c11",
        "-Wall",
        "-Wextra",
        "-pedantic",
        "-Werror",
        "-fsanitize=address",
        "-o",
        "game",
    ]);
    compiler.args([format!("-I{ROOT}/include"), format!("{ROOT}/tests/{source}")]);
    succeeds(compiler.args(libraries).args(SYSTEM_LIBRARIES));
    command(project, project.path("game"))
}

/// The names that a library gives to others.
fn exports(project: &Project, flag: &str, library: &Path) -> Vec<String> {
    let listed =
        succeeds(command(project, "nm").args([flag, "--defined-only", "--format=just-symbols"]).arg(library));
    listed.out.lines().filter(|line| !line.is_empty() && !line.ends_with(':')).map(String::from).collect()
}

#[test]
fn the_header_is_made_from_the_source() {
    let config = cbindgen::Config::from_file("cbindgen.toml").unwrap();
    let bindings =
        cbindgen::Builder::new().with_config(config).with_src("src/ffi/mod.rs").generate().unwrap();
    let mut header = Vec::new();
    bindings.write(&mut header);
    if std::env::var_os("WAYPOST_BLESS").is_some() {
        std::fs::write("include/waypost.h", &header).unwrap();
    }
    assert!(
        std::fs::read("include/waypost.h").unwrap() == header,
        "it is out of date; cbindgen.toml says how to make it"
    );
}

#[test]
fn a_released_program_still_runs_and_calls_all_that_the_library_exports() {
    let project = Project::depot();
    let outcome = succeeds(&mut compiled(&project, "fixtures/api-v2.c", &[library("libwaypost.so")]));
    assert_eq!((outcome.out.as_str(), outcome.err.as_str()), ("every call held\n", ""));
    let names = exports(&project, "--dynamic", &library("libwaypost.so"));
    assert!(names.len() > 10 && names.iter().all(|name| name.starts_with("waypost_")), "{names:?}");
    for name in names {
        assert_mentions(include_str!("../fixtures/api-v2.c"), &[&format!("{name}(")]);
    }
}

#[test]
fn every_mistake_is_an_error_with_a_message() {
    let project = Project::depot();
    assert_eq!(succeeds(&mut compiled(&project, "native/mistakes.c", &[library("libwaypost.so")])).err, "");
}

#[test]
fn both_libraries_link_into_a_game_with_a_lua_of_its_own() {
    if !is_installed("/usr/include/lua5.1/lua.h") {
        return;
    }
    let project = Project::depot();
    let prefixed = project.path("libwaypost.a");
    succeeds(
        command(&project, format!("{ROOT}/build/prefix-symbols.sh"))
            .args([&library("libwaypost.a"), &prefixed]),
    );
    let names = exports(&project, "--extern-only", &prefixed);
    assert!(names.len() > 100);
    assert_eq!(names.iter().find(|name| !name.starts_with("waypost_")), None);
    for ours in [library("libwaypost.so"), prefixed] {
        for theirs in ["-l:liblua5.1.a", "-l:liblua5.1.so"].map(PathBuf::from) {
            // Either may come first.
            let libraries = if theirs.extension().unwrap() == "a" {
                [theirs, ours.clone()]
            } else {
                [ours.clone(), theirs]
            };
            succeeds(&mut compiled(&project, "native/own_lua.c", &libraries))
                .says(&[r"Lua 5.4\t3", "Lua 5.1\tof the game"]);
        }
    }
}

/// A C program that passes on calls.
struct Caller(Running);

impl Caller {
    fn start(project: &Project, options: Value) -> Self {
        let mut game = compiled(project, "native/calls.c", &[library("libwaypost.so")]);
        game.args([project.level.clone(), options.to_string()]);
        Self(Running::of(game))
    }

    fn call(&mut self, method: &str, params: Value) -> Value {
        let replies = |running: &Running| {
            let lines: Vec<Value> =
                running.out().lines().filter_map(|line| serde_json::from_str(line).ok()).collect();
            lines.into_iter().filter(|line| line["jsonrpc"].is_null()).collect::<Vec<_>>()
        };
        let before = replies(&self.0).len();
        self.0.type_in(&format!("{method} {params}\n"));
        wait_until("it has replied", || replies(&self.0).len() > before);
        replies(&self.0).remove(before)
    }
}

#[test]
fn a_world_takes_up_saved_files_generates_and_shows_itself() {
    let project = Project::depot();
    project.write("bots.lua", "print('hello') function answer() return 1 end");
    let mut game = Caller::start(&project, json!({ "script": "bots.lua", "waypoints": "new.toml" }));
    assert_eq!(game.call("call", json!({ "name": "answer" })), json!({ "result": [1] }));
    project.save("bots.lua", "function answer() return 2 end");
    wait_until("it is reloaded", || game.call("call", json!({ "name": "answer" }))["result"][0] == 2);
    assert_mentions(&game.0.out(), &[r#"{"kind":"print","text":"hello"}"#, "reloaded bots.lua"]);

    let count = game.call("generate", Value::Null)["result"]["waypoints"].as_u64().unwrap();
    assert!(count > 10 && project.read("new.toml").matches("pos = ").count() as u64 == count);
    assert_eq!(game.call("eval", json!({ "source": "waypoints.remove(1)" }))["result"]["failed"], false);
    assert_mentions(
        game.call("view", Value::Null)["result"]["address"].as_str().unwrap(),
        &["http://127.0.0.1:"],
    );
    game.call("eval", json!({ "source": "do sim.quit(3) end" }));
    assert_mentions(&game.0.out(), &[r#""method":"quit","params":{"status":3}"#]);
    assert!(game.0.finish().success() && game.0.err().is_empty());
    assert!(project.names_in("").iter().any(|name| name.contains("unsaved")), "the edit is kept");
}

#[test]
fn the_cpp_game_runs_clean_under_address_sanitizer() {
    if !is_installed("/usr/bin/cmake") {
        return;
    }
    let project = Project::on("");
    let flags = "-DCMAKE_CXX_FLAGS=-fsanitize=address,undefined -Wall -Wextra -Werror";
    let ours = format!("-DWAYPOST_LIBRARY={}", library("libwaypost.so").display());
    succeeds(command(&project, "cmake").args([
        "-S",
        &format!("{ROOT}/examples/cpp"),
        "-B",
        ".",
        flags,
        &ours,
    ]));
    succeeds(command(&project, "cmake").args(["--build", "."]));
    let outcome = succeeds(&mut command(&project, project.path("yard"))).says(&[r#"{"result":[3]}"#]);
    let counts = [": arrived", "and sees it"].map(|words| outcome.out.matches(words).count());
    assert!(counts == [3, 3] && outcome.err.is_empty(), "{outcome:?}");
}

#[test]
fn the_csharp_file_serves_a_plain_program_unity_and_godot() {
    if !is_installed("/usr/bin/mcs") {
        return;
    }
    let project = Project::depot();
    project.write("maps/dépôt.gltf", std::fs::read(DEPOT).unwrap());
    let run = |symbol: &str, program: &str| {
        let sources = ["examples/csharp/Waypost.cs", program].map(|source| format!("{ROOT}/{source}"));
        let flags =
            ["-warn:4", "-warnaserror", "-out:game.exe", &format!("-define:{symbol}")].map(String::from);
        succeeds(command(&project, "mcs").args(flags).args(sources));
        succeeds(command(&project, "mono").arg("game.exe"))
    };
    run("PLAIN", "examples/csharp/Walk.cs").says(&["Arrived at [", r#"{"result":["#]);
    for engine in ["UNITY_5_3_OR_NEWER", "GODOT"] {
        run(engine, "tests/native/Engines.cs").says(&["there is no bot 99"]);
    }
}
