//! Recognises how a project is set up and checked, from the files that it has.
//!
//! Invariant: every check that is proposed can fail.

mod apple;
mod compiled;
mod node;
mod python;

use super::files::{Files, Folder};

/// One toolchain in one folder. Its commands and paths are from that folder.
#[derive(Default)]
pub struct Stack {
    pub name: &'static str,
    pub folder: String,
    /// What must be on the owner's PATH.
    pub program: &'static str,
    /// It has a lockfile of its own, or the like, so the same toolchain at the top does not cover it.
    pub stands_alone: bool,
    /// It generates and builds the native projects beside it.
    pub wraps_native: bool,
    pub setup: Option<String>,
    pub cache: Vec<&'static str>,
    pub shared: Vec<String>,
    pub copy: Vec<&'static str>,
    pub checks: Vec<Check>,
    pub web: Option<Web>,
    pub apk: Option<Apk>,
    /// It makes an iOS app.
    pub ios: bool,
    /// What the owner should check or add.
    pub advice: Vec<String>,
}

pub struct Check {
    pub name: String,
    pub run: String,
    pub confined: bool,
}

pub struct Web {
    pub run: String,
    pub served: Served,
}

pub struct Apk {
    pub run: String,
    pub output: String,
}

pub enum Served {
    Folder(&'static str),
    Command(String),
}

impl Stack {
    fn check(&mut self, name: &str, run: impl Into<String>) {
        self.checks.push(Check { name: name.to_owned(), run: run.into(), confined: true });
    }
}

/// Builds once what every job would otherwise build. Code that does not compile must not fail setup, or no
/// agent could repair it.
fn warm_up(command: &str) -> String {
    format!("({command} || true)")
}

type Recogniser = fn(Folder) -> Option<Stack>;

const RECOGNISERS: [Recogniser; 8] = [
    node::node,
    compiled::cargo,
    python::python,
    compiled::go,
    apple::swift_package,
    apple::xcode,
    compiled::gradle,
    compiled::flutter,
];

/// Folders that hold someone else's projects, or ones that are not the product.
const PASSED_OVER: [&str; 12] = [
    "node_modules",
    "vendor",
    "third_party",
    "example",
    "examples",
    "sample",
    "samples",
    "fixtures",
    "testdata",
    "fuzz",
    "buildSrc",
    "Pods",
];
const NATIVE: [&str; 3] = ["android", "ios", "macos"];

/// Those at the top of the repository, then those one folder down.
pub fn recognise(files: &Files) -> Vec<Stack> {
    let at_top = RECOGNISERS.map(|recognise| recognise(files.top()));
    let wraps_native = at_top.iter().flatten().any(|stack| stack.wraps_native);
    let mut below = Vec::new();
    for folder in files.subfolders() {
        let name = folder.name;
        if name.starts_with('.') || PASSED_OVER.contains(&name) || (wraps_native && NATIVE.contains(&name)) {
            continue;
        }
        for (recognise, above) in RECOGNISERS.iter().zip(&at_top) {
            let found = recognise(folder).filter(|stack| above.is_none() || stack.stands_alone);
            below.extend(found.map(|stack| Stack { folder: name.to_owned(), ..stack }));
        }
    }
    let mut stacks: Vec<_> = at_top.into_iter().flatten().chain(below).collect();
    if stacks.iter().all(|stack| stack.checks.is_empty()) {
        stacks.extend(make(files.top()));
    }
    stacks
}

fn make(folder: Folder) -> Option<Stack> {
    let makefile = folder.read(folder.first(&["GNUmakefile", "makefile", "Makefile"])?);
    let has = |target: &&str| makefile.lines().any(|line| line.starts_with(&format!("{target}:")));
    let target = ["test", "check"].into_iter().find(has)?;
    let mut stack = Stack { name: "Make", program: "make", ..Stack::default() };
    stack.check(target, format!("make {target}"));
    Some(stack)
}
