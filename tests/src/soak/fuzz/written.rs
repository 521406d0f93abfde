//! Readers of the files that people and agents write.

use std::collections::BTreeMap;

use crossing_model::*;
use serde_json::Value;

use super::{Check, accepted, of_texts, on_text, stored_again};

const PLAN: &str = r#"{"title": "Dark", "questions": [{"question": "Which?", "options": ["a", "b"]}], "features": [
  {"id": "dark-mode", "title": "深色", "priority": 1, "files_owned": ["src/theme/**", "tests/*.{js,ts}"],
   "test_scenarios": [{"given": "g", "when": "w", "then": "t", "run": "node --test", "regression": true}]},
  {"id": "list", "title": "List", "dependencies": ["dark-mode"], "files_owned": ["src/**/*.js"],
   "test_scenarios": [{"given": "g", "when": "w", "then": "t"}]},
  {"id": "docs", "title": "Docs", "files_owned": ["docs/[a-z]*.md"],
   "test_scenarios": [{"given": "g", "when": "w", "then": "t"}]}
]}"#;
const REPORT: &str = r#"{"status": "implemented", "summary": "Done \u00e9.", "notes": null,
  "claims": [{"run": "npm test", "exit": 0}, {"file": "./src/a.css"}], "extra_files": [{"path": "a/b", "why": "w"}]}"#;

/// The first block of that language on a page of the manual.
fn documented(page: &'static str, language: &str) -> &'static str {
    page.split("```").find_map(|block| block.strip_prefix(language)).unwrap()
}

fn stays_inside(path: &str) -> bool {
    !path.starts_with('/') && !path.contains('\0') && path.split('/').all(|name| name != "..")
}

pub mod encodings {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let text = "\u{feff}# 深色 😀\r\nline\r\n";
        vec![text.into(), text.encode_utf16().flat_map(u16::to_be_bytes).collect()]
    }

    pub fn check() -> Check {
        Box::new(|bytes| {
            let Some(text) = accepted(exact_text("a.md", bytes)) else { return false };
            assert!(!text.contains('\0') && text == lossy_text(bytes));
            let windows = format!("\u{feff}{}", text.replace('\n', "\r\n"));
            let utf16: Vec<u8> = windows.encode_utf16().flat_map(u16::to_le_bytes).collect();
            assert_eq!(exact_text("a.md", &utf16), Ok(text));
            true
        })
    }
}

pub mod json {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([PLAN, REPORT, "```json\n{\"a\": [1, -2.5e3, true,], // why\n \"b\": {}}\n```\n"])
    }

    pub fn check() -> Check {
        on_text(|text| match (loose_json(text), serde_json::from_str::<Value>(text)) {
            (Ok(loose), strict) => {
                // Two readers may round a number differently.
                let is_comparable = |strict: &Value| !strict.to_string().contains(['.', '+']);
                strict.iter().filter(|it| is_comparable(it)).for_each(|strict| assert_eq!(loose, *strict));
                true
            }
            (Err(why), strict) => {
                assert!(strict.is_err() && (why == "is empty" || why.contains("at line")), "{why}");
                false
            }
        })
    }
}

pub mod plan {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([PLAN])
    }

    pub fn check() -> Check {
        on_text(|text| {
            let Ok(plan) =
                Plan::parse(text).inspect_err(|reasons| assert!((1..=201).contains(&reasons.len())))
            else {
                return false;
            };
            assert_eq!(Plan::parse(&serde_json::to_string(&plan).unwrap()).as_ref(), Ok(&plan));
            if !plan.validate(&PlanContext { shared: &[], existing: &BTreeMap::new() }).is_empty() {
                return false;
            }
            for feature in &plan.features {
                let id = feature.id.as_str();
                assert!(
                    id.starts_with(char::is_alphanumeric) && !id.contains(['/', ' ', '@']) && id.len() <= 120
                );
                assert!(!feature.title.contains(char::is_control) && !feature.test_scenarios.is_empty());
                assert!(Patterns::new(&feature.files_owned).is_ok());
                assert!(
                    feature
                        .dependencies
                        .iter()
                        .all(|id| *id != feature.id && plan.features.iter().any(|it| it.id == *id))
                );
            }
            true
        })
    }
}

pub mod report {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([REPORT])
    }

    pub fn check() -> Check {
        on_text(|text| {
            let Ok(report) = Report::parse(text).inspect_err(|why| assert!(why.ends_with('.'), "{why}"))
            else {
                return false;
            };
            assert!(report.extra_files.iter().all(|file| stays_inside(&file.path)));
            assert!(report.claims.iter().all(|claim| match claim {
                Claim::File { file } => stays_inside(file),
                Claim::Command { run, .. } => !run.is_empty() && !run.contains('\0'),
            }));
            assert_eq!(stored_again(&report), report);
            true
        })
    }
}

pub mod review {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            r#"{"summary": "S.", "findings": [{"serious": false, "file": "./a.js", "line": 3, "text": "t"},
            {"serious": true, "file": null, "line": null, "text": "深"}]}"#,
        ])
    }

    pub fn check() -> Check {
        on_text(|text| {
            let Ok(Opinion { summary, findings }) = Opinion::parse(text) else { return false };
            assert!(findings.len() <= 20 && findings.is_sorted_by_key(|finding| !finding.serious));
            assert!(
                findings.iter().map(|it| &it.text).chain([&summary]).all(|text| text.chars().count() <= 2000)
            );
            true
        })
    }
}

pub mod config {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        let more = "[[check]]\nname = 'a'\nrun = \"\"\"\nmake\n\"\"\"\npaths = ['web/**']\ntimeout_seconds = 9\n\
            [[build]]\nname = 'w'\nkind = 'web'\nserve = 's'\n\
            [[screenshot]]\nname = 's'\nurl = '/'\nviewports = ['390x844']\ntime = '2026-03-01T09:41:00Z'\n";
        of_texts([documented(include_str!("../../../../docs/configuration.md"), "toml"), more])
    }

    pub fn check() -> Check {
        Box::new(|bytes| {
            let Some(config) = accepted(Config::from_bytes(bytes)) else { return false };
            assert_eq!(stored_again(&config), config);
            assert!(!config.checks.is_empty() && (1..=64).contains(&config.limits.parallel));
            assert!(
                config
                    .checks
                    .iter()
                    .all(|check| !check.run.trim().is_empty() && Patterns::new(&check.paths).is_ok())
            );
            assert!(config.builds.iter().flat_map(|build| &build.output).all(|output| stays_inside(output)));
            true
        })
    }
}

pub mod patterns {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            "src/**/*.{js,css}\nsrc/app/[id]/*\n*.lock",
            "**/深?.md\ndocs/\ndocs/a*",
            "a/[!b-d]*/x\n*/e/**\nq",
        ])
    }

    pub fn check() -> Check {
        on_text(|text| {
            let mut lines = text.split('\n').map(|line| [line.to_owned()]);
            let (Some(a), Some(b), Some(shared)) = (lines.next(), lines.next(), lines.next()) else {
                return false;
            };
            if [&a, &b, &shared].iter().any(|list| Patterns::check(&list[..]).is_err()) {
                return false;
            }
            let matches = |list: &[String], path: &str| Patterns::new(list).unwrap().matches(path);
            if let Some(path) = overlap(&a, &b, &shared).filter(|path| path != "**") {
                assert!(matches(&a, &path) && matches(&b, &path) && !matches(&shared, &path), "{path:?}");
                assert!(stays_inside(&path));
            }
            true
        })
    }
}

pub mod spec {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            include_str!("../../../../sample/spec.md"),
            "---\na: b\n---\n![圖](a.png)\n\n- 加上**深色**模式。`x`\n",
        ])
    }

    pub fn check() -> Check {
        on_text(|text| {
            let title = Spec { text: text.to_owned(), pictures: Vec::new() }.title();
            assert!(
                (1..=61).contains(&title.chars().count()) && !title.contains(char::is_control),
                "{title:?}"
            );
            true
        })
    }
}

pub mod checklist {
    use super::*;

    pub fn samples() -> Vec<Vec<u8>> {
        of_texts([
            r#"{"features": [{"id": "f-1", "title": "A", "status": "split", "split_into": ["f-2"], "priority": "P1"},
              {"id": "f-2", "title": "B", "status": "needs-fix", "dependencies": ["f-1"], "files_owned": ["a/**"],
               "acceptance_criteria": ["c"], "test_scenarios": [{"given": "g", "when": "w", "then": "t"}]}]}"#,
            r#"{"project": "P", "phases": [{"name": "1", "userStories": {"US-1": {"title": "深", "passes": true}}}]}"#,
            r#"{"title": "T", "status": "done", "text": "idea", "items": [{"description": "d", "done": 1}],
              "profile": {"default": "adaptive", "adaptive_rules": {"1-2": "full", "3+": "light"}}}"#,
        ])
    }

    pub fn check() -> Check {
        on_text(|text| {
            // The same text stands for its log, its backlog and its settings.
            let beside = |_: &str| Some(text.replace('\n', " "));
            let read = crossing_connectors::checklist::read("feature-checklist.json", text, beside);
            let Some(reading) = accepted(read) else { return false };
            for ChecklistItem { plan, .. } in &reading.checklist.items {
                assert!(
                    (1..=300).contains(&plan.title.chars().count()) && !plan.title.contains(char::is_control)
                );
                assert_eq!(Patterns::check(&plan.files_owned), Ok(()));
            }
            !reading.checklist.items.is_empty()
        })
    }
}
