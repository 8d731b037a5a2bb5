//! The layers of `src/`, as `ARCHITECTURE.md` gives them.

use std::path::{Path, PathBuf};

use petgraph::algo::tarjan_scc;
use petgraph::graphmap::DiGraphMap;

/// From the ground up. A folder may use only those before it.
const LAYERS: &str = "geometry level body nav waypoints bots world authoring trace formats picture app lua api viewer protocol ffi serve cli";

fn source_files(folder: &Path) -> Vec<PathBuf> {
    let paths = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    paths.flat_map(|path| if path.is_dir() { source_files(&path) } else { vec![path] }).collect()
}

/// The module of each file other than a test, and each module that the file names.
fn imports() -> Vec<(Vec<String>, Vec<String>)> {
    let is_module = |path: &[String]| {
        let path = Path::new("src").join(path.join("/"));
        path.is_dir() || path.with_extension("rs").is_file()
    };
    let mut imports = Vec::new();
    for file in source_files(Path::new("src")) {
        let mut module: Vec<String> =
            file.with_extension("").iter().skip(1).map(|part| part.to_str().unwrap().into()).collect();
        let name = module.last().unwrap().clone();
        if name.ends_with("tests") || ["testing", "lib", "main"].contains(&name.as_str()) {
            continue;
        }
        module.pop_if(|name| name == "mod");
        let text = std::fs::read_to_string(&file).unwrap();
        // An indented `use super` is in an inline module, and names the file itself.
        let is_code =
            |line: &&str| !line.trim_start().starts_with("//") && !line.starts_with("    use super::");
        let lines: Vec<_> = text.lines().filter(is_code).collect();
        for statement in lines.join(" ").split("mod tests {").next().unwrap().split(';') {
            for path in paths_in(statement) {
                let mut target = module.clone();
                for part in path.split("::") {
                    match part {
                        "crate" => target.clear(),
                        "super" => drop(target.pop()),
                        _ => target.push(part.into()),
                    }
                }
                while !is_module(&target) {
                    target.pop();
                }
                imports.push((module.clone(), target));
            }
        }
    }
    imports
}

/// The paths into this crate that a statement names. rustfmt's lists of imports are not nested here.
fn paths_in(statement: &str) -> Vec<String> {
    let words: Vec<_> =
        statement.split(|letter: char| !(letter.is_alphanumeric() || "_:".contains(letter))).collect();
    let words: Vec<_> = words.into_iter().filter(|word| !word.is_empty()).collect();
    let mut paths = Vec::new();
    for (index, word) in words.iter().enumerate() {
        if *word == "mod" {
            paths.extend(words.get(index + 1).map(|name| name.to_string()));
        } else if !word.starts_with("crate::") && !word.starts_with("super::") {
        } else if word.ends_with("::") {
            paths.extend(words[index + 1..].iter().map(|name| format!("{word}{name}")));
        } else {
            paths.push(word.to_string());
        }
    }
    paths
}

#[test]
fn each_folder_uses_only_those_under_it() {
    let layer = |module: &[String]| LAYERS.split(' ').position(|name| name == module[0]).unwrap();
    let imports = imports();
    assert!(imports.len() > 1000);
    for (from, to) in imports.iter().filter(|(_, to)| !to.is_empty()) {
        assert!(layer(to) <= layer(from), "{} uses {}", from.join("/"), to.join("/"));
    }
}

#[test]
fn no_files_of_one_folder_import_each_other_in_a_cycle() {
    let mut edges = Vec::new();
    for (from, to) in imports() {
        let shared = from.iter().zip(&to).take_while(|(a, b)| a == b).count();
        // A folder is one node among its neighbours, and its `mod.rs` one among its files.
        let node = |module: &[String]| match module.get(shared) {
            Some(_) => module[..=shared].join("/"),
            None => module.join("/") + "/mod",
        };
        edges.push((node(&from), node(&to)));
    }
    let graph = DiGraphMap::<_, ()>::from_edges(edges.iter().map(|(from, to)| (from.as_str(), to.as_str())));
    let cycles: Vec<_> = tarjan_scc(&graph).into_iter().filter(|nodes| nodes.len() > 1).collect();
    assert!(cycles.is_empty(), "{cycles:?}");
}
