//! What differs between systems: names of files, and saving a file that is open.

use std::io::{Read, Write};
use std::net::TcpStream;
use std::process::Command;

use serde_json::json;

use crate::project::{DEPOT, Outcome, Project, Running, assert_mentions};
use crate::protocol::Client;

const FOLDER: &str = "mes cartes d'été 地図";

/// Each word is one argument, spaces and all.
fn command(project: &Project, words: &[&str]) -> Command {
    let mut command = project.command("");
    command.args(words).current_dir(project.path(FOLDER));
    command
}

#[test]
fn paths_may_hold_spaces_and_accents() {
    let project = Project::on("");
    let in_folder = |name: &str| format!("{FOLDER}/{name}");
    let run = |words: &[&str]| Outcome::of(command(&project, words).spawn().unwrap());
    let level = project.path(&in_folder("le dépôt.gltf")).display().to_string();
    project.write(&level, std::fs::read(DEPOT).unwrap());
    run(&["demo"]).exits(0).says(&["arrived"]);
    run(&["generate", &level, "--picture", "vue aérienne.png"]).exits(0);
    run(&["check", &level]).exits(0);
    assert_mentions(&project.read(&in_folder("waypoints/le dépôt.toml")), &[r#""../le dépôt.gltf""#]);

    project.write(&in_folder("règles.lua"), "return 1").write(
        &in_folder("mon rôle.lua"),
        "answer = require('règles')
         assert(io.open('journal été.txt', 'w')):write('ça va'):close()
         assert(io.open('journal 冬.txt', 'w')):close()
         assert(os.rename('journal été.txt', 'journal 冬.txt'))
         for line in io.lines('journal 冬.txt') do text = line end",
    );
    let mut prompt = Running::of(command(&project, &["repl", &level, "mon rôle.lua"]));
    assert_eq!(prompt.ask("answer, text"), "1\tça va");
    assert_eq!(project.read(&in_folder("journal 冬.txt")), "ça va");
    assert_eq!(prompt.ask("os.remove('journal 冬.txt')"), "true");
    project.save(&in_folder("règles.lua"), "return 22");
    prompt.notes("reloaded", 1);
    assert_eq!(prompt.ask("answer, waypoints.remove(1) ~= nil"), "22\ttrue");
    assert!(prompt.finish().success());
    let quote = if cfg!(windows) { '"' } else { '\'' };
    prompt.notes(&format!("le dépôt.gltf{quote}` takes them back"), 1);
    run(&["restore", &level]).exits(0);

    let server = Running::of(command(&project, &["serve", &level, "--listen", "0", "--token", "a"]));
    let mut game = Client::of(&server);
    game.call("hello", json!({ "version": 1, "token": "a" }));
    assert!(game.call("load_level", json!({ "path": "le dépôt.gltf" }))["waypoints"].as_u64().unwrap() > 9);
    let address = game.call("view", json!({}))["address"].take();
    let (host, path) = address.as_str().unwrap().trim_start_matches("http://").split_once('/').unwrap();
    let (mut page, mut browser) = (String::new(), TcpStream::connect(host).unwrap());
    write!(browser, "GET /{path} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
    browser.read_to_string(&mut page).unwrap();
    assert_mentions(&page, &["200 OK", "<canvas"]);
}

#[test]
fn a_graph_is_saved_while_another_program_has_its_file_open() {
    let project = Project::depot();
    let mut options = std::fs::File::options();
    // As C's `fopen` does it: others may read and write the file, but not rename anything over it.
    #[cfg(windows)]
    std::os::windows::fs::OpenOptionsExt::share_mode(&mut options, 3);
    let _open = options.read(true).open(project.path("waypoints/depot.toml")).unwrap();
    project.check("waypoints.remove(1) assert(waypoints.save())");
    project.check("assert(waypoints.count() == 46)");
    assert!(project.names_in("waypoints").iter().all(|name| name.ends_with(".toml")));
}

#[test]
fn a_script_cannot_reach_the_config_or_an_input_by_another_spelling() {
    let project = Project::depot();
    project.write("config/other.txt", "");
    let mut names = vec!["config/waypost.toml", "CONFIG/Waypost.TOML", "config/../config/WAYPOST.toml"];
    if cfg!(windows) {
        names.extend([
            r"config\waypost.toml",
            "config/waypost.toml.",
            "config/waypost.toml ",
            "config/waypost.toml::$DATA",
        ]);
        names.extend(["MAPS/Depot.gltf", "TEST.lua", "nul", "Con.txt", r"..\outside.txt", r"\\.\CON"]);
    }
    let attempts: String =
        names.iter().map(|name| format!("assert(not io.open({name:?}, 'a'), {name:?})\n")).collect();
    project.check(&format!("{attempts} assert(io.open('config/other.txt', 'a'))"));
    assert_eq!(project.names_in("config"), ["other.txt"]);
    project.configured("").check(&attempts);
}
