//! The inside of a closed mesh is no floor, unless the mesh is a room.

use serde_json::{Value, json};

use super::{FLOOR, floor, gltf};
use crate::project::Project;

const REFUSED: &str = "
    local floor, why = level.floor({ 10, 0, 5 })
    assert(not floor and why:find('inside a wall'), why)
    assert(not grid.passable({ 10, 0, 5 }) and not pcall(bots.spawn, { 10, 0, 5 }))
    assert(not grid.path({ 1, 0, 1 }, { 10, 0, 5 }) and not waypoints.add({ 10, 0, 5 }))
    assert(grid.passable({ 1, 0, 1 }) and grid.passable({ 10, 4, 5 }))";
const KEPT: &str = "assert(level.floor({ 10, 0, 5 }).y < 0.01 and grid.passable({ 10, 0, 5 }))";

/// A floor, a block from (4, 0, 2) to (16, 4, 8), and `others`.
fn scene(is_mirrored: bool, others: &[Value]) -> Project {
    let (x, width) = if is_mirrored { (16, -12) } else { (4, 12) };
    let block = json!({ "name": "Block", "mesh": 0, "translation": [x, 0, 2], "scale": [width, 4, 6] });
    let nodes = [&[floor("Floor"), block], others].concat();
    Project::with_level("level.gltf", gltf(json!(nodes), nodes.len()).to_string())
}

#[test]
fn nothing_is_put_inside_a_block() {
    Project::built(&[FLOOR, ("Block", [4.0, -0.5, 2.0], [16.0, 4.0, 8.0])]).check(REFUSED);
    scene(false, &[]).check(REFUSED);
    scene(true, &[]).check(REFUSED);
}

#[test]
fn a_block_with_a_place_in_it_is_a_room() {
    scene(false, &[json!({ "name": "Spawn", "translation": [6, 0, 4] })]).check(KEPT);
    scene(false, &[json!({ "name": "Spawn", "translation": [6, 4, 4] })]).check(REFUSED);
}

#[test]
fn a_block_that_stops_no_body_has_no_inside() {
    scene(false, &[]).configured("level.ladders = ['Block']").check(KEPT);
    scene(false, &[]).configured("level.see_through = ['Block']").check(REFUSED);
}
