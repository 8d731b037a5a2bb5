//! The API's one description, `scripts/types/waypost.lua`, read for `help` and for the manual.

#[cfg(test)]
mod tests;

use crate::formats::suggestion;

pub const DEFINITIONS: &str = include_str!("../../../scripts/types/waypost.lua");

/// A parameter, a result or a field.
#[derive(Default)]
struct Part {
    name: &'static str,
    kind: &'static str,
    note: &'static str,
}

/// A function, a module, a class or an alias.
#[derive(Default)]
struct Topic {
    name: &'static str,
    section: &'static str,
    is_function: bool,
    text: Vec<&'static str>,
    example: Vec<&'static str>,
    /// A function's parameters or a class's fields.
    parts: Vec<Part>,
    results: Vec<Part>,
    /// The classes whose fields it has too, or what an alias stands for.
    bases: Vec<&'static str>,
}

/// Splits a type, which may hold spaces inside brackets, from the words after it.
fn split_type(text: &'static str) -> (&'static str, &'static str) {
    let mut depth = 0;
    let end = text.find(|letter| {
        depth += i32::from("({<[".contains(letter)) - i32::from(")}>]".contains(letter));
        letter == ' ' && depth == 0
    });
    end.map_or((text, ""), |end| (&text[..end], &text[end + 1..]))
}

impl Topic {
    fn read(block: &'static str, section: &'static str) -> Self {
        let (mut topic, mut in_example) = (Self { section, ..Self::default() }, false);
        for line in block.lines() {
            match line.strip_prefix("---") {
                Some(fence) if fence.starts_with("```") => in_example = !in_example,
                Some(code) if in_example => topic.example.push(code),
                Some(tag) if tag.starts_with('@') => topic.read_tag(tag),
                Some(text) => topic.text.push(text),
                None if topic.name.is_empty() => {
                    topic.is_function = line.starts_with("function ");
                    topic.name =
                        line.trim_start_matches("function ").split(['(', ' ']).next().unwrap_or_default();
                }
                None => {}
            }
        }
        topic
    }

    fn read_tag(&mut self, line: &'static str) {
        let (tag, rest) = split_type(line);
        let (first, rest) = split_type(rest);
        let (kind, note) = split_type(rest);
        match tag {
            "@param" | "@field" => self.parts.push(Part { name: first, kind, note }),
            "@return" => self.results.push(Part { name: kind, kind: first, note }),
            "@class" => {
                (self.name, self.bases) =
                    (first.trim_end_matches(':'), rest.split(", ").filter(|base| !base.is_empty()).collect())
            }
            "@alias" => (self.name, self.bases, self.text) = (first, vec![kind], vec![note]),
            _ => {}
        }
    }

    fn heading(&self) -> String {
        let list =
            |parts: &[Part], show: fn(&Part) -> String| parts.iter().map(show).collect::<Vec<_>>().join(", ");
        if !self.is_function {
            return [self.name.into(), self.bases.join(", ")].join(if self.bases.is_empty() {
                ""
            } else {
                ": "
            });
        }
        let results = list(&self.results, |part| {
            if part.name.is_empty() { part.kind.into() } else { format!("{}: {}", part.name, part.kind) }
        });
        let arrow = if results.is_empty() { "" } else { " -> " };
        format!(
            "{}({}){arrow}{results}",
            self.name,
            list(&self.parts, |part| format!("{}: {}", part.name, part.kind))
        )
    }

    fn fields<'a>(&'a self, all: &'a [Self]) -> Vec<&'a Part> {
        let inherited =
            all.iter().filter(|topic| self.bases.contains(&topic.name)).flat_map(|topic| topic.fields(all));
        self.parts.iter().filter(|_| !self.is_function).chain(inherited).collect()
    }

    fn help(&self, all: &[Self]) -> String {
        let options = self
            .parts
            .iter()
            .filter(|part| part.name == "options")
            .map(|part| part.kind.trim_end_matches('?'));
        let options = options.filter_map(|kind| all.iter().find(|topic| topic.name == kind));
        let fields = self.fields(all).into_iter().chain(options.flat_map(|class| class.fields(all)));
        let is_member = |topic: &&Self| {
            topic.name.split_once(['.', ':']).is_some_and(|(owner, _)| owner.eq_ignore_ascii_case(self.name))
        };
        let paragraphs: [Vec<String>; 5] = [
            vec![self.heading()],
            self.text.iter().map(|&line| line.into()).collect(),
            fields
                .map(|field| format!("  {}: {}  {}", field.name, field.kind, field.note).trim_end().into())
                .collect(),
            all.iter()
                .filter(is_member)
                .map(|member| format!("  {:24} {}", member.name, member.summary()))
                .collect(),
            self.example.iter().map(|line| format!("Example: {line}")).collect(),
        ];
        paragraphs
            .iter()
            .filter(|lines| !lines.is_empty())
            .map(|lines| lines.join("\n"))
            .collect::<Vec<_>>()
            .join("\n\n")
    }

    fn summary(&self) -> String {
        self.text.join(" ").split_inclusive(". ").next().unwrap_or_default().trim_end().into()
    }
}

fn topics() -> Vec<Topic> {
    let mut section = "";
    let blocks =
        DEFINITIONS.split("\n\n").skip(1).filter_map(|block| match block.strip_prefix("--#region ") {
            Some(title) => {
                section = title;
                None
            }
            None => Some(Topic::read(block, section)),
        });
    blocks.collect()
}

/// What `help(name)` says; with no name, what there is to ask about.
pub fn help(name: Option<&str>) -> String {
    let all = topics();
    let Some(name) = name else {
        let sections = all.chunk_by(|a, b| a.section == b.section).filter_map(|section| {
            let names: Vec<_> =
                section.iter().filter(|topic| topic.is_function).map(|topic| topic.name).collect();
            (!names.is_empty()).then(|| {
                format!(
                    "{}\n  {}",
                    section[0].section,
                    names.chunks(5).map(|row| row.join("  ")).collect::<Vec<_>>().join("\n  ")
                )
            })
        });
        return format!(
            "{}\n\nhelp(\"bot:move_to\") or help(waypoints.route) says more.",
            sections.collect::<Vec<_>>().join("\n")
        );
    };
    let plain = |name: &str| name.replace(':', ".").to_lowercase();
    let spelt = all.iter().any(|topic| topic.name == name);
    let exact: Vec<_> = all
        .iter()
        .filter(|topic| topic.name == name || (!spelt && plain(topic.name) == plain(name)))
        .collect();
    let by_last_part =
        || all.iter().filter(|topic| plain(topic.name).ends_with(&format!(".{}", plain(name)))).collect();
    let found: Vec<_> = if exact.is_empty() { by_last_part() } else { exact };
    if found.is_empty() {
        return format!(
            "There is no help on `{name}`; {}",
            suggestion(name, all.iter().map(|topic| topic.name))
        );
    }
    found.iter().map(|topic| topic.help(&all)).collect::<Vec<_>>().join("\n\n")
}
