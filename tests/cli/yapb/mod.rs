//! The graphs of YaPB and POD-Bot.

pub mod files;
mod reading;
mod real_maps;
mod writing;

use crate::project::Project;

fn bytes_of(project: &Project, name: &str) -> Vec<u8> {
    std::fs::read(project.path(name)).unwrap()
}

fn nodes_of(project: &Project, name: &str) -> Vec<files::Node> {
    files::read(&bytes_of(project, name)).0
}
