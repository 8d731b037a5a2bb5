//! The API's one description, `scripts/types/waypost.lua`, read for `help` and for the manual.

#[cfg(test)]
mod tests;

use crate::formats::suggestion;

pub const DEFINITIONS: &str = include_str!("../../../scripts/types/waypost.lua");
const NAMES_PER_ROW: usize = 5;

/// A parameter, a result or a field.
struct TypedName {
    name: &'static str,
    kind: &'static str,
    note: &'static str,
}

/// A function, a module, a class or an alias.
#[derive(Default)]
struct HelpTopic {
    name: &'static str,
    section: &'static str,
    is_function: bool,
    text: Vec<&'static str>,
    example: Vec<&'static str>,
    params: Vec<TypedName>,
    fields: Vec<TypedName>,
    results: Vec<TypedName>,
    /// The classes whose fields a class inherits, or what an alias stands for.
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

impl HelpTopic {
    fn read(block: &'static str, section: &'static str) -> Self {
        let mut topic = Self { section, ..Self::default() };
        let mut in_example = false;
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
            "@param" => self.params.push(TypedName { name: first, kind, note }),
            "@field" => self.fields.push(TypedName { name: first, kind, note }),
            "@return" => self.results.push(TypedName { name: kind, kind: first, note }),
            "@class" => {
                self.name = first.trim_end_matches(':');
                self.bases = rest.split(", ").filter(|base| !base.is_empty()).collect();
            }
            "@alias" => {
                self.name = first;
                self.bases = vec![kind];
                self.text = vec![note];
            }
            _ => {}
        }
    }

    fn heading(&self) -> String {
        if !self.is_function {
            let separator = if self.bases.is_empty() { "" } else { ": " };
            return format!("{}{separator}{}", self.name, self.bases.join(", "));
        }
        let show = |part: &TypedName| {
            if part.name.is_empty() { part.kind.into() } else { format!("{}: {}", part.name, part.kind) }
        };
        let list = |parts: &[TypedName]| parts.iter().map(show).collect::<Vec<_>>().join(", ");
        let arrow = if self.results.is_empty() { "" } else { " -> " };
        format!("{}({}){arrow}{}", self.name, list(&self.params), list(&self.results))
    }

    fn all_fields<'a>(&'a self, all: &'a [Self]) -> Vec<&'a TypedName> {
        let inherited = all
            .iter()
            .filter(|topic| self.bases.contains(&topic.name))
            .flat_map(|topic| topic.all_fields(all));
        self.fields.iter().chain(inherited).collect()
    }

    fn help(&self, all: &[Self]) -> String {
        let options = self.params.iter().filter(|part| part.name == "options");
        let options =
            options.filter_map(|part| all.iter().find(|topic| topic.name == part.kind.trim_end_matches('?')));
        let fields = self.all_fields(all).into_iter().chain(options.flat_map(|class| class.all_fields(all)));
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
        let paragraphs = paragraphs.iter().filter(|lines| !lines.is_empty());
        paragraphs.map(|lines| lines.join("\n")).collect::<Vec<_>>().join("\n\n")
    }

    fn summary(&self) -> String {
        self.text.join(" ").split_inclusive(". ").next().unwrap_or_default().trim_end().into()
    }
}

fn topics() -> Vec<HelpTopic> {
    let mut section = "";
    let mut topics = Vec::new();
    for block in DEFINITIONS.split("\n\n").skip(1) {
        match block.strip_prefix("--#region ") {
            Some(title) => section = title,
            None => topics.push(HelpTopic::read(block, section)),
        }
    }
    topics
}

/// The names of all functions, by section.
fn overview(all: &[HelpTopic]) -> String {
    let mut text = String::new();
    for section in all.chunk_by(|a, b| a.section == b.section) {
        let names: Vec<_> =
            section.iter().filter(|topic| topic.is_function).map(|topic| topic.name).collect();
        if !names.is_empty() {
            let rows: Vec<_> = names.chunks(NAMES_PER_ROW).map(|row| row.join("  ")).collect();
            text += &format!("{}\n  {}\n", section[0].section, rows.join("\n  "));
        }
    }
    text + "\nhelp(\"bot:move_to\") or help(waypoints.route) says more."
}

/// What `help(name)` says; with no name, what there is to ask about.
pub fn help(name: Option<&str>) -> String {
    let all = topics();
    let Some(name) = name else { return overview(&all) };
    let normalize = |name: &str| name.replace(':', ".").to_lowercase();
    let mut found: Vec<_> = all.iter().filter(|topic| topic.name == name).collect();
    if found.is_empty() {
        found.extend(all.iter().filter(|topic| normalize(topic.name) == normalize(name)));
    }
    if found.is_empty() {
        let suffix = format!(".{}", normalize(name));
        found.extend(all.iter().filter(|topic| normalize(topic.name).ends_with(&suffix)));
    }
    if found.is_empty() {
        let names = all.iter().map(|topic| topic.name);
        return format!("There is no help on `{name}`; {}", suggestion(name, names));
    }
    found.iter().map(|topic| topic.help(&all)).collect::<Vec<_>>().join("\n\n")
}
