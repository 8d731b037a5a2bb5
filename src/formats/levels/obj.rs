//! Wavefront OBJ: vertices, faces and the names that they go by.
//!
//! Read here rather than by a library because those do not say on which line a file is wrong.

use earcut::Earcut;
use earcut::utils3d::project3d_to_2d;

use super::assemble::LevelParts;
use super::fixtures::Object;
use crate::formats::config::LevelSettings;
use crate::formats::error::ParseError;
use crate::formats::limits::{Budget, MAX_CORNERS};
use crate::formats::text::{excerpt, parse_number};
use crate::geometry::{Triangle, Vec3};
use crate::level::{Contents, Level, Solid};

pub fn read(text: &str, settings: &LevelSettings) -> Result<Level, ParseError> {
    let budget = Budget::for_triangles();
    let mut vertices = Vec::new();
    let mut solids = Vec::new();
    let mut object = String::new();
    let mut groups = String::new();
    let mut material = String::new();
    let mut contents = Contents::WALL;
    let mut objects: Vec<Object> = Vec::new();
    let mut is_fixture = false;
    for (line_number, line) in statements(text) {
        let error = |cause| ParseError::at_line(line_number, cause);
        let mut words = line.split_whitespace();
        match words.next().unwrap_or_default() {
            "v" => vertices.push(settings.up.to_internal(vertex(words).map_err(error)?)),
            "f" => {
                let corners = face(words, &vertices).map_err(error)?;
                budget.spend(corners.len() as u64 - 2)?;
                if !contents.is_empty() {
                    let owner = objects
                        .last_mut()
                        .filter(|_| is_fixture)
                        .map_or(&mut solids, |object| &mut object.solids);
                    owner.extend(
                        triangulate(&corners).into_iter().map(|triangle| Solid::triangle(triangle, contents)),
                    );
                }
            }
            keyword @ ("o" | "g" | "usemtl") => {
                let name = words.collect::<Vec<_>>().join(" ");
                match keyword {
                    "o" => {
                        object = name;
                        groups.clear();
                    }
                    "g" => groups = name,
                    _ => material = name,
                }
                let mut names = vec![object.as_str(), &groups, &material];
                names.extend(groups.split(' '));
                contents = settings.matched_contents(&names, Contents::WALL).unwrap_or(Contents::WALL);
                let fixture = Object::configured(&names, settings);
                is_fixture = fixture.is_some();
                objects.extend(fixture);
            }
            _ => {}
        }
    }
    LevelParts { solids, objects, ..LevelParts::default() }.into_mesh_level(settings)
}

/// Numbered lines without their comments, joined where one ends in a backslash.
fn statements(text: &str) -> impl Iterator<Item = (usize, String)> {
    let mut lines = (1..).zip(text.lines().map(|line| line.split('#').next().unwrap_or_default().trim()));
    std::iter::from_fn(move || {
        let (number, first) = lines.next()?;
        let mut statement = first.to_owned();
        while statement.ends_with('\\') {
            statement.pop();
            statement.extend([" ", lines.next().map_or("", |(_, line)| line)]);
        }
        Some((number, statement))
    })
}

fn vertex<'a>(mut words: impl Iterator<Item = &'a str>) -> Result<[f64; 3], String> {
    let mut next = || parse_number(words.next().ok_or("a vertex needs 3 numbers; is the file cut short?")?);
    Ok([next()?, next()?, next()?])
}

fn face<'a>(words: impl Iterator<Item = &'a str>, vertices: &[Vec3]) -> Result<Vec<Vec3>, String> {
    let corners = words.map(|word| corner(word, vertices)).collect::<Result<Vec<_>, _>>()?;
    match corners.len() {
        count @ 0..3 => Err(format!("a face needs 3 corners but has {count}; is the file cut short?")),
        3..=MAX_CORNERS => Ok(corners),
        _ => Err(format!("a face has more than {MAX_CORNERS} corners")),
    }
}

fn corner(word: &str, vertices: &[Vec3]) -> Result<Vec3, String> {
    let digits = word.split('/').next().unwrap_or_default();
    let index: i64 = digits.parse().map_err(|_| format!("`{}` is not a vertex number", excerpt(word)))?;
    let from_zero = if index < 0 { vertices.len() as i64 + index } else { index - 1 };
    let vertex = usize::try_from(from_zero).ok().and_then(|index| vertices.get(index));
    vertex
        .copied()
        .ok_or_else(|| format!("a face uses vertex {index}, but there are only {} so far", vertices.len()))
}

/// A face may be concave, so a fan will not do.
fn triangulate(corners: &[Vec3]) -> Vec<Triangle> {
    if let &[a, b, c] = corners {
        return Triangle::new([a, b, c]).into_iter().collect();
    }
    let points: Vec<_> = corners.iter().map(Vec3::to_array).collect();
    let mut projected = Vec::new();
    let mut indices = Vec::<u32>::new();
    if project3d_to_2d(&points, points.len(), &mut projected) {
        Earcut::new().earcut(projected, &[], &mut indices);
    }
    let (triangles, _) = indices.as_chunks::<3>();
    triangles.iter().filter_map(|three| Triangle::new(three.map(|index| corners[index as usize]))).collect()
}
