//! Files as editors, input methods and people really save them. Each reads as a clean one, or its cause is named.

use std::collections::BTreeMap;
use std::fs;

use crossing_model::{Config, Plan, PlanContext, Report};
use serde_json::json;

use crate::harness::{Desk, feature, plans};

const CONFIG: &str =
    "[[check]]\nname = \"測試\"\nrun = \"\"\"\nmake\nmake test\n\"\"\"\npaths = [\"src/**\"]\n";
const PLAN: &str = r#"{"features": [{
  "id": "深色", "title": "深色，淺色", "files_owned": ["src/**"],
  "test_scenarios": [{"given": "g", "when": "w", "then": "t"}]
}]}"#;
/// 深色.
const BIG5: &[u8] = b"\xb2\x60\xa6\xe2";

/// As Notepad's "Unicode" and Windows PowerShell's `>` write it.
fn utf16(text: &str) -> Vec<u8> {
    format!("\u{feff}{}", text.replace('\n', "\r\n")).encode_utf16().flat_map(u16::to_le_bytes).collect()
}

fn refusal_of_plan(text: &str) -> String {
    let context = PlanContext { shared: &[], existing: &BTreeMap::new() };
    Plan::parse(text).map_or_else(|reasons| reasons, |plan| plan.validate(&context)).concat()
}

#[test]
fn a_config_from_windows_is_the_same_config() {
    let clean = Config::parse(CONFIG).unwrap();
    for bytes in [utf16(CONFIG), format!("\u{feff}{}", CONFIG.replace('\n', "\r\n")).into()] {
        assert_eq!(Config::from_bytes(&bytes).as_ref(), Ok(&clean));
    }
}

#[test]
fn a_fence_around_a_config_is_named() {
    let refusal = Config::parse(&format!("```toml\n{CONFIG}```\n")).unwrap_err().message;
    assert!(refusal.contains("line 1") && refusal.contains("Remove the Markdown fence"), "{refusal}");
}

#[test]
fn comments_trailing_commas_and_a_fence_change_no_plan_or_report() {
    let report = "{\"status\": \"blocked\", \"summary\": \"See http://a.invalid/, or ```b```\"\n}";
    let forms: [fn(&str) -> String; 4] = [
        |json| format!("\n```json\n{json}\n```\n"),
        |json| format!("// A note.\n{json} /* Another. */"),
        |json| json.replace("\n}", ",\n}"),
        |json| json.replace("\": ", "\":\u{3000}").replace("\n  ", "\n\u{a0}"),
    ];
    for form in forms {
        assert_eq!(Plan::parse(&form(PLAN)).unwrap(), Plan::parse(PLAN).unwrap());
        assert_eq!(Report::parse(&form(report)).unwrap(), Report::parse(report).unwrap());
    }
}

#[test]
fn punctuation_that_only_looks_right_is_named_with_its_line() {
    for (plain, typed, named) in [
        ("\"src/**\"", "“src/**”", "`“` (U+201C): type a plain `\"`"),
        ("\"src/**\"", "\"src/**”", "`”` (U+201D)"),
        ("[\"src/**\"]", "［\"src/**\"］", "`［` (U+FF3B): type a plain `[`"),
        ("\"src/**\"", "\"a\"，\"b\"", "`，` (U+FF0C)"),
        ("src/**", r"src\main.js", "separate folders by `/`"),
    ] {
        let config = Config::parse(&CONFIG.replace(plain, typed)).unwrap_err().message;
        let json = PLAN.replace(plain, typed);
        let checklist =
            crossing_connectors::checklist::read("a.json", &json, |_| None).unwrap_err().with_hint();
        let plan = refusal_of_plan(&format!("```json\n{json}\n```"));
        assert!(config.contains("line 7") && plan.contains("line 3"), "{config}\n{plan}");
        [config, plan, checklist].iter().for_each(|refusal| assert!(refusal.contains(named), "{refusal}"));
    }
}

#[test]
fn a_windows_path_is_refused_where_it_would_name_other_files() {
    for (typed, cause) in [
        (r"src\\*.js", "folders are separated by `/`"),
        (r"config\\.env", "folders are separated by `/`"),
        (r"src\theme", "has a control character"),
        ("C:/app/src", "begins with a drive"),
    ] {
        let config = Config::parse(&CONFIG.replace("src/**", typed)).unwrap_err().message;
        let plan = refusal_of_plan(&PLAN.replace("src/**", typed));
        assert!(config.contains(cause) && plan.contains(cause), "{config}\n{plan}");
    }
    let build = "[[build]]\nname = 'web'\nkind = 'web'\noutput = 'dist\\web'";
    assert!(Config::parse(&format!("{CONFIG}{build}")).unwrap_err().message.contains("separated by `/`"));
    assert!(
        Config::parse(&CONFIG.replace("src/**", "src/** ")).unwrap_err().message.contains("with a space")
    );
}

#[test]
fn the_daemon_refuses_a_config_in_big5_and_reads_a_fenced_report_in_utf_16() {
    let desk = Desk::new();
    let config = desk.read("crossing.toml").unwrap();
    let named = [config.as_bytes(), b"paths = ['", BIG5, b"/**']\n"].concat();
    fs::write(desk.repo.join("crossing.toml"), named).unwrap();
    let refusal = desk.refused(&["start", "--plan", &desk.plan_file(&[feature("a", json!({}))])]);
    assert!(refusal.contains("crossing.toml is not UTF-8 text, at line 10."), "{refusal}");

    fs::write(desk.repo.join("crossing.toml"), utf16(&config)).unwrap();
    let report = desk.scripts().join("report");
    fs::write(&report, utf16("```json\n{\"status\": \"implemented\", \"summary\": \"完成\",}\n```\n"))
        .unwrap();
    desk.script("a", &format!("make_file; cp {} \"$CROSSING_REPORT\"", report.display()));
    desk.run_one();
    assert_eq!(desk.board(), "a:implemented");
    assert!(desk.ok(&["show", "a"]).contains("完成"));
}

#[test]
fn the_secrets_of_a_copied_file_are_hidden_whatever_its_encoding() {
    let desk = Desk::with_config("[workspace]\ncopy = ['.env*']\n");
    desk.commit(&[(".gitignore", ".env*\n")], "Ignore");
    fs::write(desk.repo.join(".env"), [b"# ", BIG5, b"\r\nAPI_KEY=Zq8vLm2xTr0p\r\n"].concat()).unwrap();
    fs::write(desk.repo.join(".env.local"), utf16("DB_SECRET=Yb7Kp1Wd9sQ4\n")).unwrap();
    desk.script("a", "echo Zq8vLm2xTr0p Yb7Kp1Wd9sQ4; make_file");
    desk.run_one();
    assert!(desk.ok(&["log", "a", "--json"]).contains("[API_KEY hidden] [DB_SECRET hidden]"));
}

#[test]
fn a_specs_pictures_are_found_as_people_link_them() {
    let desk = Desk::new();
    desk.script("planner", &plans(&[feature("a", json!({}))]));
    fs::create_dir(desk.repo.join("圖")).unwrap();
    for (name, width) in ["圖/a.png", "截圖 1 (2).png", "pasted.png", "in code.png"].into_iter().zip(1..) {
        image::GrayImage::new(width, 1).save(desk.repo.join(name)).unwrap();
    }
    desk.write(
        "spec.md",
        "![](圖\\a.png) ![it](截圖 1 (2).png) (so) ![[pasted.png]]\n```\n![](in code.png)\n```\n",
    );
    let goal = desk.json(&["start", "spec.md"]);
    let names: Vec<_> = goal["spec"]["pictures"].as_array().unwrap().iter().map(|it| &it["name"]).collect();
    assert_eq!(names, ["圖\\a.png", "截圖 1 (2).png", "pasted.png"]);
}

#[test]
fn a_plan_with_a_comment_still_names_the_version_that_it_was_taken_from() {
    let desk = Desk::new();
    desk.script("planner", &plans(&[feature("a", json!({}))]));
    desk.write("spec.md", "Go.");
    desk.ok(&["start", "spec.md"]);
    let exported = format!("// Mine.\n{}", desk.ok(&["plan", "export"]));
    desk.run_with_input(&["plan", "edit", "-"], &exported.replace("Feature a", "First")).ok();
    let stale = desk.run_with_input(&["plan", "edit", "-"], &exported.replace("Feature a", "Stale"));
    assert!(stale.exit == 1 && stale.stderr.contains("has changed since you saw it"), "{stale:?}");
}
