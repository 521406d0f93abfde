//! A pattern as automata over the characters of a path.

use super::relative_path;

/// What a backslash can make literal.
pub(super) const SPECIAL: &str = "*?[]{}\\";
pub(super) const BACKSLASH: &str = "has a stray backslash: folders are separated by `/`";
const MAX_BYTES: usize = 4096;
const MAX_ALTERNATIVES: usize = 256;

/// One alternative of a pattern. It starts at node 0 and accepts one past the last.
#[derive(Clone, Debug, Default)]
pub(super) struct Glob {
    nodes: Vec<Node>,
    has_wildcard: bool,
    /// Every match begins and ends with these, which settles most questions without the automaton.
    pub prefix: String,
    pub suffix: String,
    /// This is what lies under a name that looks like a file's, such as `main.rs` or `App.xcodeproj`.
    pub under_file_name: Option<String>,
    /// As it was written.
    pub text: String,
}

#[derive(Clone, Debug)]
struct Node {
    edges: Vec<(Chars, usize)>,
    /// A later node that is reached without reading anything.
    skip: Option<usize>,
}

#[derive(Clone, Debug)]
pub(super) enum Chars {
    Any,
    One(char),
    /// Never a slash.
    Class {
        ranges: Vec<(char, char)>,
        negated: bool,
    },
}

const IN_NAME: Chars = Chars::Class { ranges: Vec::new(), negated: true };

impl Chars {
    pub fn contains(&self, c: char) -> bool {
        match self {
            Self::Any => true,
            Self::One(one) => *one == c,
            Self::Class { ranges, negated } => {
                c != '/' && ranges.iter().any(|(low, high)| (*low..=*high).contains(&c)) != *negated
            }
        }
    }

    /// Adds each character at which `contains` may change its answer.
    pub fn boundaries(&self, into: &mut Vec<char>) {
        let mut add = |low: char, high: char| into.extend([low].into_iter().chain((high..=char::MAX).nth(1)));
        match self {
            Self::Any => {}
            Self::One(one) => add(*one, *one),
            Self::Class { ranges, .. } => ranges.iter().for_each(|(low, high)| add(*low, *high)),
        }
    }
}

/// The error is the predicate of a sentence.
pub(super) fn compile(pattern: &str) -> Result<Vec<Glob>, String> {
    if pattern.starts_with('!') {
        return Err("starts with `!`, but a pattern cannot exclude".to_owned());
    }
    let mut globs = Vec::new();
    for alternative in expand(pattern)? {
        let path = relative_path(&alternative)?;
        let name = path.rsplit('/').next().unwrap_or_default();
        if path.is_empty() {
            globs.push(Glob::new("**")?);
        } else if alternative.ends_with('/') {
            globs.push(Glob::new(&format!("{path}/**"))?);
        } else {
            globs.push(Glob::new(&path)?);
            if !unescaped(name).any(|(_, c)| matches!(c, '*' | '?')) {
                let under_file_name = looks_like_a_file(name).then(|| format!("{name}/"));
                globs.push(Glob { under_file_name, text: path.clone(), ..Glob::new(&format!("{path}/**"))? });
            }
        }
    }
    Ok(globs)
}

fn looks_like_a_file(name: &str) -> bool {
    name.rsplit_once('.').is_some_and(|(stem, extension)| {
        !stem.is_empty() && extension.chars().all(|c| c.is_ascii_lowercase() || c.is_ascii_digit())
    })
}

/// The characters that keep their special meaning, with their offsets.
fn unescaped(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut escaped = false;
    text.char_indices().filter(move |(_, c)| {
        let was_escaped = escaped;
        escaped = !escaped && *c == '\\';
        !was_escaped
    })
}

/// Multiplies the braces out. As in a shell, those without a comma are ordinary characters.
pub(super) fn expand(pattern: &str) -> Result<Vec<String>, String> {
    if pattern.len() > MAX_BYTES {
        return Err(format!("is longer than {MAX_BYTES} bytes"));
    }
    let (mut done, mut open) = (Vec::new(), vec![pattern.to_owned()]);
    while let Some(text) = open.pop() {
        match first_choice(&text)? {
            None => done.push(text),
            Some(marks) => {
                let (before, after) = (&text[..marks[0]], &text[marks[marks.len() - 1] + 1..]);
                let choices = marks.windows(2).rev().map(|pair| &text[pair[0] + 1..pair[1]]);
                open.extend(choices.map(|choice| format!("{before}{choice}{after}")));
            }
        }
        if done.len() + open.len() > MAX_ALTERNATIVES {
            return Err(format!("has more than {MAX_ALTERNATIVES} alternatives"));
        }
    }
    Ok(done)
}

/// The offsets of the first outermost `{`, of its commas and of its `}`.
fn first_choice(text: &str) -> Result<Option<Vec<usize>>, &'static str> {
    let (mut open, mut first) = (Vec::<Vec<usize>>::new(), None::<Vec<usize>>);
    for (offset, c) in unescaped(text) {
        match (c, open.last_mut()) {
            ('{', _) => open.push(vec![offset]),
            (',', Some(marks)) => marks.push(offset),
            ('}', Some(marks)) => {
                marks.push(offset);
                let earlier = |marks: &Vec<usize>| first.as_ref().is_none_or(|first| marks[0] < first[0]);
                first = open.pop().filter(|marks| marks.len() > 2 && earlier(marks)).or(first);
            }
            _ => {}
        }
    }
    if open.is_empty() { Ok(first) } else { Err("has a `{` that is never closed") }
}

impl Glob {
    fn new(text: &str) -> Result<Self, &'static str> {
        let mut glob = Self { text: text.to_owned(), ..Self::default() };
        let mut names = text.split('/').peekable();
        while let Some(name) = names.next() {
            let here = glob.nodes.len();
            match (name, names.peek()) {
                // Repeats match nothing more, and each would be searched from every other.
                ("**", Some(&"**")) => {}
                ("**", None) => glob.wildcard(vec![(Chars::Any, here)], Some(here + 1)),
                ("**", Some(_)) => {
                    glob.wildcard(vec![(Chars::Any, here + 1)], Some(here + 2));
                    glob.wildcard(vec![(Chars::Any, here + 1), (Chars::One('/'), here + 2)], None);
                }
                (_, next) => {
                    glob.name(&name.chars().collect::<Vec<_>>())?;
                    if next.is_some() {
                        glob.literal('/');
                    }
                }
            }
        }
        Ok(glob)
    }

    fn name(&mut self, mut rest: &[char]) -> Result<(), &'static str> {
        while let [first, after @ ..] = rest {
            let here = self.nodes.len();
            let mut length = 1;
            match (first, after.first()) {
                ('\\', Some(&c)) if c.is_ascii_punctuation() => {
                    self.literal(c);
                    length = 2;
                }
                ('\\', _) => return Err(BACKSLASH),
                ('*', Some('*')) => {}
                ('*', _) => self.wildcard(vec![(IN_NAME, here)], Some(here + 1)),
                ('?', _) => self.wildcard(vec![(IN_NAME, here + 1)], None),
                ('[', _) => length = self.class(rest)?,
                _ => self.literal(*first),
            }
            rest = &rest[length..];
        }
        Ok(())
    }

    /// A class also matches its own spelling, because web frameworks name files `[id].tsx`.
    fn class(&mut self, text: &[char]) -> Result<usize, &'static str> {
        let negated = matches!(text.get(1), Some('!' | '^'));
        let start = 1 + usize::from(negated);
        let end =
            (start + 1..text.len()).find(|&i| text[i] == ']').ok_or("has a `[` that is never closed")?;
        let (mut ranges, mut members) = (Vec::new(), &text[start..end]);
        while let [low, after @ ..] = members {
            let (high, after) =
                if let ['-', high, after @ ..] = after { (high, after) } else { (low, after) };
            ranges.push((*low, *high));
            members = after;
        }
        let here = self.nodes.len();
        for (index, c) in text[..=end].iter().enumerate() {
            self.wildcard(vec![(Chars::One(*c), here + index + 1)], None);
        }
        self.nodes[here].edges.push((Chars::Class { ranges, negated }, here + end + 1));
        Ok(end + 1)
    }

    fn literal(&mut self, c: char) {
        if !self.has_wildcard {
            self.prefix.push(c);
        }
        self.suffix.push(c);
        self.nodes.push(Node { edges: vec![(Chars::One(c), self.nodes.len() + 1)], skip: None });
    }

    fn wildcard(&mut self, edges: Vec<(Chars, usize)>, skip: Option<usize>) {
        self.has_wildcard = true;
        self.suffix.clear();
        self.nodes.push(Node { edges, skip });
    }

    /// Whether the two name different files or folders at the same depth, which settles most pairs without a search.
    pub fn parts_from(&self, other: &Self) -> bool {
        let is_literal = |name: &str| !name.contains(|c| SPECIAL.contains(c));
        let mut names =
            self.text.split('/').zip(other.text.split('/')).take_while(|(a, b)| *a != "**" && *b != "**");
        names.any(|(a, b)| a != b && is_literal(a) && is_literal(b))
    }

    /// `node`, and the nodes that follow it without reading anything.
    fn reach(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |node| self.nodes.get(*node)?.skip)
    }

    pub fn edges(&self, node: usize) -> impl Iterator<Item = &(Chars, usize)> {
        self.reach(node).filter_map(|node| self.nodes.get(node)).flat_map(|node| &node.edges)
    }

    pub fn step(&self, node: usize, c: char) -> impl Iterator<Item = usize> {
        self.edges(node).filter(move |(chars, _)| chars.contains(c)).map(|(_, next)| *next)
    }

    pub fn accepts(&self, node: usize) -> bool {
        self.reach(node).any(|node| node == self.nodes.len())
    }

    pub fn matches(&self, path: &str) -> bool {
        let Some(rest) = path.strip_prefix(&self.prefix).filter(|_| path.ends_with(&self.suffix)) else {
            return false;
        };
        let (mut nodes, mut next) = (vec![self.prefix.chars().count()], Vec::new());
        for c in rest.chars() {
            next.extend(nodes.drain(..).flat_map(|node| self.step(node, c)));
            next.sort_unstable();
            next.dedup();
            std::mem::swap(&mut nodes, &mut next);
        }
        nodes.into_iter().any(|node| self.accepts(node))
    }
}
