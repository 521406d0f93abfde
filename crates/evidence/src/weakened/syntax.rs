//! How the usual frameworks declare a test and skip it, as far as one line shows.

use std::sync::LazyLock;

use regex::Regex;

pub struct Syntax {
    /// Its tests look like other code, and are tests only in a test file.
    pub needs_test_file: bool,
    /// A test. The group that matches is its name.
    pub test: Regex,
    /// An attribute that makes a test of the next `function`.
    pub attribute: Option<(Regex, Regex)>,
    /// Skips the test on its line or below it.
    pub skip_next: Option<Regex>,
    /// Skips the test that it is in.
    pub skip_this: Option<Regex>,
    pub only: Option<Regex>,
}

const QUOTED: &str = r#"(?:"((?:\\.|[^"])*)"|'((?:\\.|[^'])*)'|`([^`]*)`)"#;

// Each is compiled when its language is first met, since patterns take time and stay in memory.
static JAVASCRIPT: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    skip_this: some(
        r"^(?:(?:it|test|describe|suite|context)(?:\.\w+)*\.(?:skip|skipIf|todo|fixme|fails?|failing)\b|x(?:it|test|describe|context)\()|\b(?:t|this|ctx|context|test)\.(?:skip|todo)\(|^(?:it|test|describe|suite)\(.*, *\{ *(?:skip|todo) *:",
    ),
    only: some(
        r"^(?:(?:it|test|describe|suite|context)(?:\.\w+)*\.only\b|f(?:it|describe)\()|^(?:it|test|describe|suite)\(.*, *\{ *only *:",
    ),
    ..plain(&format!(r"^(?:await )?(?:[xf]?it|x?test|t\.test|Deno\.test)(?:\.\w+)*\( *{QUOTED}"))
});

static PYTHON: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    skip_next: some(r"^@(?:\w+\.)*(?:skip|skipif|skipIf|skipUnless|xfail|expectedFailure)\b"),
    skip_this: some(
        r"\b(?:pytest\.(?:skip|xfail)|self\.skipTest)\(|^raise (?:unittest\.)?SkipTest|^pytestmark\b.*\b(?:skip|xfail)",
    ),
    ..plain(r"^(?:async )?def (test\w*)")
});

static GO: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    skip_this: some(r"\b\w+\.Skip(?:f|Now)?\(|^//go:build ignore"),
    ..plain(r"^func (?:\([^)]*\) )?((?:Test|Fuzz)\w*)\(")
});

static DART: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    skip_this: some(r"\bskip *: *[^f ]|^@Skip\(|\bmarkTestSkipped\("),
    only: some(r"\bsolo *: *true"),
    ..plain(&format!(r"^test(?:Widgets)?\( *r?{QUOTED}"))
});

static RUST: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    needs_test_file: false,
    attribute: Some((regex(r"^#\[(?:\w+::)*(?:test|rstest)\b"), regex(r"\bfn (\w+)"))),
    skip_next: some(r"^(?:#\[[^\]]*\] *)*#\[(?:ignore\b|cfg_attr\(.*\bignore\b)"),
    ..plain(r"^#\[test\].*\bfn (\w+)")
});

static SWIFT: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    attribute: Some((regex(r"^@Test\b"), regex(r"\bfunc (\w+)"))),
    skip_next: some(r"^@(?:Test|Suite)\(.*\.disabled\("),
    skip_this: some(r"^(?:throw|try) XCTSkip|\bXCTExpectFailure\("),
    ..plain(r"^(?:@\w+ )*func (test\w*)\(")
});

static JAVA: LazyLock<Syntax> = LazyLock::new(|| Syntax {
    attribute: Some((
        regex(r"^(?:@\w+ )*@(?:Test|ParameterizedTest|RepeatedTest|TestFactory)\b"),
        regex(r"\b(?:void|fun) (?:`([^`]+)`|(\w+))"),
    )),
    skip_next: some(r"^(?:@\w+ )*@(?:Disabled\w*|Ignore)\b"),
    skip_this: some(r"\bassumeTrue\(false\b"),
    ..plain(r"^(?:public void|fun) (test\w*)\(")
});

impl Syntax {
    pub fn of(path: &str) -> Option<&'static Self> {
        Some(LazyLock::force(match path.rsplit_once('.')?.1 {
            "js" | "jsx" | "mjs" | "cjs" | "ts" | "tsx" | "mts" | "cts" => &JAVASCRIPT,
            "py" => &PYTHON,
            "go" => &GO,
            "dart" => &DART,
            "rs" => &RUST,
            "swift" => &SWIFT,
            "java" | "kt" => &JAVA,
            _ => return None,
        }))
    }
}

fn plain(test: &str) -> Syntax {
    Syntax {
        needs_test_file: true,
        test: regex(test),
        attribute: None,
        skip_next: None,
        skip_this: None,
        only: None,
    }
}

fn some(pattern: &str) -> Option<Regex> {
    Some(regex(pattern))
}

fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the patterns are valid")
}
