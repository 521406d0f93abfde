//! What a maker says about its attempt. All of it is hearsay.

use serde::{Deserialize, Serialize};
use serde_json::Value;
use ts_rs::TS;

use crate::mistakes::{json, quoted};
use crate::pattern::relative_path;

pub const MAX_REPORT_BYTES: usize = 256 * 1024;
/// Each may be a command for the daemon to run.
const MAX_CLAIMS: usize = 200;
const MAX_EXTRA_FILES: usize = 1000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct Report {
    pub status: ReportStatus,
    /// What was done or, when blocked, the question.
    pub summary: String,
    #[serde(default)]
    pub claims: Vec<Claim>,
    #[serde(default)]
    pub extra_files: Vec<ExtraFile>,
    /// What later attempts should know. It goes into the handoff log.
    #[serde(default)]
    pub notes: Option<String>,
}

/// An agent has no way to say *verified*.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, TS)]
#[serde(rename_all = "kebab-case")]
pub enum ReportStatus {
    Implemented,
    NeedsFix,
    Blocked,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
#[serde(untagged)]
pub enum Claim {
    Command { run: String, exit: i32 },
    File { file: String },
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, TS)]
pub struct ExtraFile {
    pub path: String,
    pub why: String,
}

impl Report {
    /// For a change that no agent wrote.
    pub(crate) fn of(summary: String) -> Self {
        let (claims, extra_files) = (Vec::new(), Vec::new());
        Self { status: ReportStatus::Implemented, summary, claims, extra_files, notes: None }
    }

    /// The error is the detail of `Failure::BadReport`. A null counts as left out, and unknown fields are ignored.
    pub fn parse(text: &str) -> Result<Self, String> {
        let report = json(text, MAX_REPORT_BYTES).map_err(|why| format!("it {why}."))?;
        if !report.is_object() {
            return Err("it must be one JSON object, with \"status\" and \"summary\".".to_owned());
        }
        let status = status(optional_text(&report, "status")?)?;
        let summary = optional_text(&report, "summary")?.unwrap_or_default().to_owned();
        if status == ReportStatus::Blocked && summary.is_empty() {
            return Err("a blocked report needs its question in \"summary\".".to_owned());
        }
        Ok(Self {
            status,
            summary,
            claims: items(&report, "claims", MAX_CLAIMS, claims)?.concat(),
            extra_files: items(&report, "extra_files", MAX_EXTRA_FILES, extra_file)?,
            notes: optional_text(&report, "notes")?.map(str::to_owned),
        })
    }
}

fn status(status: Option<&str>) -> Result<ReportStatus, String> {
    let mistake = match status {
        Some("implemented") => return Ok(ReportStatus::Implemented),
        Some("needs-fix") => return Ok(ReportStatus::NeedsFix),
        Some("blocked") => return Ok(ReportStatus::Blocked),
        Some("verified") => "its status is \"verified\", which only the owner can say".to_owned(),
        Some(other) => format!("its status is {}", quoted(other)),
        None => "it has no \"status\"".to_owned(),
    };
    Err(format!("{mistake}. A status is \"implemented\", \"needs-fix\" or \"blocked\"."))
}

/// One item may claim both a command and a file.
fn claims(item: &Value) -> Result<Vec<Claim>, String> {
    let mut claims = Vec::new();
    if let Some(run) = optional_text(item, "run")? {
        let exit = item["exit"].as_i64().and_then(|exit| i32::try_from(exit).ok());
        let exit =
            exit.ok_or_else(|| format!("the claim {} needs \"exit\", a whole number.", quoted(run)))?;
        claims.push(Claim::Command { run: run.to_owned(), exit });
    }
    claims.extend(optional_path(item, "file")?.map(|file| Claim::File { file }));
    if claims.is_empty() {
        return Err("a claim must be {\"run\": COMMAND, \"exit\": NUMBER} or {\"file\": PATH}.".to_owned());
    }
    Ok(claims)
}

fn extra_file(item: &Value) -> Result<ExtraFile, String> {
    match (optional_path(item, "path")?, optional_text(item, "why")?) {
        (Some(path), Some(why)) => Ok(ExtraFile { path, why: why.to_owned() }),
        _ => Err("an extra file must be {\"path\": PATH, \"why\": REASON}.".to_owned()),
    }
}

fn items<T>(
    report: &Value,
    key: &str,
    max: usize,
    read: fn(&Value) -> Result<T, String>,
) -> Result<Vec<T>, String> {
    match &report[key] {
        Value::Null => Ok(Vec::new()),
        Value::Array(items) if items.len() <= max => items.iter().map(read).collect(),
        _ => Err(format!("\"{key}\" must be a list of at most {max} items.")),
    }
}

fn optional_text<'a>(object: &'a Value, key: &str) -> Result<Option<&'a str>, String> {
    match &object[key] {
        Value::Null => Ok(None),
        Value::String(text) if !text.contains('\0') => Ok(Some(text.trim()).filter(|text| !text.is_empty())),
        _ => Err(format!("\"{key}\" must be text.")),
    }
}

fn optional_path(object: &Value, key: &str) -> Result<Option<String>, String> {
    let relative = |path| relative_path(path).map_err(|why| format!("the path {} {why}.", quoted(path)));
    optional_text(object, key)?.map(relative).transpose()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nulls_unknown_fields_and_a_byte_order_mark_are_tolerated() {
        let text = r#"{"status": "implemented", "summary": "Done.", "notes": null, "mood": "good",
            "claims": [{"run": "npm test", "exit": 0, "file": null}, {"run": null, "file": "./src/深色.css"}],
            "extra_files": [{"path": "docs/", "why": "Describes it."}]}"#;
        let report = Report {
            status: ReportStatus::Implemented,
            summary: "Done.".to_owned(),
            claims: vec![
                Claim::Command { run: "npm test".to_owned(), exit: 0 },
                Claim::File { file: "src/深色.css".to_owned() },
            ],
            extra_files: vec![ExtraFile { path: "docs".to_owned(), why: "Describes it.".to_owned() }],
            notes: None,
        };
        assert_eq!(Report::parse(&format!("\u{feff}{text}\r\n")).as_ref(), Ok(&report));
        assert_eq!(Report::parse(&serde_json::to_string(&report).unwrap()), Ok(report));
    }

    #[test]
    fn a_bad_report_says_what_is_wrong() {
        let with = |rest: &str| format!(r#"{{"status": "implemented", {rest}}}"#);
        for (text, detail) in [
            ("", "it is empty"),
            ("All done!", "not valid JSON at line 1, column 1"),
            ("[]", "one JSON object"),
            ("{}", "no \"status\""),
            (r#"{"status": "verified"}"#, "\"verified\", which only the owner can say"),
            (r#"{"status": "done"}"#, "its status is \"done\". A status is"),
            (r#"{"status": "blocked", "summary": " "}"#, "needs its question"),
            (&with(r#""summary": 3"#), "\"summary\" must be text"),
            (&with(r#""claims": ["tests pass"]"#), "a claim must be"),
            (&with(r#""claims": [{"run": "make"}]"#), "\"make\" needs \"exit\""),
            (&with(r#""claims": [{"file": "../x"}]"#), "leaves the repository"),
            (&with(r#""extra_files": [{"path": "a"}]"#), "an extra file must be"),
            (&with(&format!(r#""claims": [{}0]"#, "0,".repeat(MAX_CLAIMS))), "at most 200"),
            (&" ".repeat(MAX_REPORT_BYTES + 1), "larger than 256 KiB"),
        ] {
            let error = Report::parse(text).unwrap_err();
            assert!(error.contains(detail), "{error}");
        }
    }
}
