//! Whether any path, existing or not, could match two patterns: a search through both automata at once.

use std::cell::Cell;
use std::collections::{BTreeMap, BTreeSet, VecDeque};

use super::{Glob, Patterns};

/// A search can take quadratic time, and subtracting `shared` exponential time. Past this many states it gives up.
const MAX_STATES: usize = 20_000;
/// For all the searches of one question, since the reconciler waits for them: a few seconds. A state costs about 50.
const MAX_WORK: usize = 100_000_000;
const WORK_OF_A_PAIR: usize = 4;

/// Nobody knows whether they overlap, so they are taken to.
#[derive(Clone, Copy)]
pub(crate) struct TooHard;

/// A path that both lists own and `shared` does not cover, or `**` where that is too hard to tell. An empty list owns
/// everything.
pub fn overlap(a: &[String], b: &[String], shared: &[String]) -> Option<String> {
    let lists = [Patterns::owned(a), Patterns::owned(b)];
    let example = overlaps(&lists, &Patterns::of(shared), 1, |_, _| true).into_values().next()?;
    Some(example.unwrap_or_else(|TooHard| "**".to_owned()))
}

/// Up to `limit` pairs of lists that overlap, the earlier list first, each with an example.
pub(crate) fn overlaps(
    lists: &[Patterns],
    shared: &Patterns,
    limit: usize,
    matters: impl Fn(usize, usize) -> bool,
) -> BTreeMap<(usize, usize), Result<String, TooHard>> {
    let owned =
        lists.iter().enumerate().flat_map(|(index, list)| list.0.iter().map(move |glob| (index, glob)));
    let mut globs: Vec<_> = owned.collect();
    // Two globs can meet only if one's prefix begins the other's, and sorting puts those side by side.
    globs.sort_by_key(|(_, glob)| &glob.prefix);
    let (mut found, work) = (BTreeMap::new(), Work::default());
    for (position, &(i, a)) in globs.iter().enumerate() {
        for &(j, b) in globs[position + 1..].iter().take_while(|(_, b)| b.prefix.starts_with(&a.prefix)) {
            let pair = (i.min(j), i.max(j));
            if i != j
                && matters(i, j)
                && may_meet(a, b)
                && !found.contains_key(&pair)
                && let Some(path) = example(a, b, shared, &work).transpose()
            {
                found.insert(pair, path);
                if found.len() == limit {
                    return found;
                }
            }
        }
    }
    found
}

fn may_meet(a: &Glob, b: &Glob) -> bool {
    // Otherwise `src/main.js` would overlap `src/**/*.css`, in `src/main.js/x.css`.
    let agrees = |a: &Glob, b: &Glob| a.under_file_name.as_ref().is_none_or(|folder| b.text.contains(folder));
    (a.suffix.ends_with(&b.suffix) || b.suffix.ends_with(&a.suffix)) && agrees(a, b) && agrees(b, a)
}

fn example(a: &Glob, b: &Glob, shared: &Patterns, work: &Work) -> Result<Option<String>, TooHard> {
    work.spend(WORK_OF_A_PAIR)?;
    if a.parts_from(b) {
        return Ok(None);
    }
    let search = |outside, hidden| Search { a, b, outside, hidden, work }.run();
    let mut path = search(&[], true)?;
    if path.as_ref().is_some_and(|path| shared.matches(path)) {
        path = search(&shared.0, true)?;
    }
    // `src/x.js` reads better than the shorter `src/.js`.
    let is_hidden = path.iter().flat_map(|path| path.split('/')).any(|name| name.starts_with('.'));
    Ok(is_hidden.then(|| search(&shared.0, false).ok()).flatten().flatten().or(path))
}

#[derive(Default)]
struct Work(Cell<usize>);

impl Work {
    fn spend(&self, amount: usize) -> Result<(), TooHard> {
        self.0.set(self.0.get().saturating_add(amount));
        if self.0.get() > MAX_WORK { Err(TooHard) } else { Ok(()) }
    }
}

/// Breadth first, so the example is a shortest one.
struct Search<'a> {
    a: &'a Glob,
    b: &'a Glob,
    outside: &'a [Glob],
    /// Whether a name may begin with a dot.
    hidden: bool,
    work: &'a Work,
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct State {
    a: usize,
    b: usize,
    name: Name,
    /// Every glob of `outside` that could still match, with its node.
    outside: Vec<(usize, usize)>,
}

/// The path's last name so far. No name is empty, `.` or `..`.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Name {
    Empty,
    Dot,
    DotDot,
    Whole,
}

impl Search<'_> {
    fn run(&self) -> Result<Option<String>, TooHard> {
        let outside = (0..self.outside.len()).map(|glob| (glob, 0)).collect();
        let mut queue = VecDeque::from([(State { a: 0, b: 0, name: Name::Empty, outside }, String::new())]);
        let mut seen = BTreeSet::new();
        while let Some((state, path)) = queue.pop_front() {
            if self.is_example(&state) {
                return Ok(Some(path));
            }
            if seen.len() > MAX_STATES {
                return Err(TooHard);
            }
            for c in self.alphabet(&state)? {
                for next in self.step(&state, c) {
                    if seen.insert(next.clone()) {
                        queue.push_back((next, format!("{path}{c}")));
                    }
                }
            }
        }
        Ok(None)
    }

    fn is_example(&self, state: &State) -> bool {
        state.name == Name::Whole
            && self.a.accepts(state.a)
            && self.b.accepts(state.b)
            && !state.outside.iter().any(|&(glob, node)| self.outside[glob].accepts(node))
    }

    /// One character from each run of those that no edge tells apart, the readable ones first.
    fn alphabet(&self, state: &State) -> Result<Vec<char>, TooHard> {
        let mut alphabet = vec!['x', '.', '/', '0', '\u{1}'];
        let outside = state.outside.iter().flat_map(|&(glob, node)| self.outside[glob].edges(node));
        for (chars, _) in self.a.edges(state.a).chain(self.b.edges(state.b)).chain(outside) {
            chars.boundaries(&mut alphabet);
        }
        let boundaries = alphabet.len();
        alphabet.sort_unstable();
        alphabet.dedup();
        self.work.spend(boundaries * alphabet.len())?;
        alphabet.retain(|c| self.b.step(state.b, *c).next().is_some());
        alphabet.sort_unstable_by_key(|c| (*c != 'x', !c.is_alphanumeric(), c.is_control(), *c));
        Ok(alphabet)
    }

    fn step(&self, state: &State, c: char) -> Vec<State> {
        let name = match (state.name, c) {
            (Name::Whole, '/') => Name::Empty,
            (_, '/') => return Vec::new(),
            (Name::Empty, '.') if !self.hidden => return Vec::new(),
            (Name::Empty, '.') => Name::Dot,
            (Name::Dot, '.') => Name::DotDot,
            _ => Name::Whole,
        };
        let step =
            |&(glob, node): &(usize, usize)| self.outside[glob].step(node, c).map(move |node| (glob, node));
        let mut outside: Vec<_> = state.outside.iter().flat_map(step).collect();
        outside.sort_unstable();
        outside.dedup();
        let pairs = self.a.step(state.a, c).flat_map(|a| self.b.step(state.b, c).map(move |b| (a, b)));
        pairs.map(|(a, b)| State { a, b, name, outside: outside.clone() }).collect()
    }
}
