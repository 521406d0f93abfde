//! Reads a plan by hand, since serde stops at the first mistake and a planner pays for each round.

use serde_json::{Map, Value};

use super::validate::{MAX_FEATURES, MAX_SCENARIOS, bounded, subject, too_many};
use super::{Plan, PlannedFeature, Question, Scenario};
use crate::FeatureId;
use crate::mistakes::{json, nearest, quoted};

pub const MAX_PLAN_BYTES: usize = 4 * 1024 * 1024;

/// Far more questions, options or fields than a valid plan has in one place. The rest would only cost time.
const MOST_READ: usize = 100;

/// What people and models write in place of a field's name, beyond misspellings.
const MISTAKEN_NAMES: [(&str, &[&str]); 4] = [
    ("dependencies", &["depends_on", "deps"]),
    ("files_owned", &["files", "owned_files", "owns"]),
    ("test_scenarios", &["scenarios"]),
    ("run", &["command", "cmd"]),
];

impl Plan {
    /// A null counts as left out, and unknown fields are ignored unless they resemble one that is left out.
    /// A plan that cannot be read also gets those of `validate`'s reasons that need no context.
    pub fn parse(text: &str) -> Result<Self, Vec<String>> {
        let value = json(text, MAX_PLAN_BYTES).map_err(|why| vec![format!("The plan {why}.")])?;
        let Value::Object(object) = &value else {
            return Err(vec!["The plan must be a JSON object with a list of \"features\".".to_owned()]);
        };
        let mut reasons = Vec::new();
        let mut fields = Fields { object, subject: "The plan".to_owned(), reasons: &mut reasons };
        let (title, summary) = (fields.text("title"), fields.text("summary"));
        let short_spec = fields.text("short_spec");
        let questions = fields.list("questions", "objects", Value::as_object).into_iter().zip(1..=MOST_READ);
        let features = fields.list("features", "objects", Value::as_object).into_iter().enumerate();
        if let Some(reason) = too_many("features", features.len(), MAX_FEATURES) {
            return Err(vec![reason]);
        }
        let questions = questions
            .map(|(object, n)| {
                question(Fields { object, subject: format!("Question {n}"), reasons: &mut reasons })
            })
            .collect();
        let features = features.map(|(index, object)| feature(index, object, &mut reasons)).collect();
        let plan = Self { title, short_spec, summary, questions, features };
        if reasons.is_empty() {
            return Ok(plan);
        }
        reasons.extend(plan.reasons(None, &[]));
        Err(bounded(reasons))
    }
}

fn feature(index: usize, object: &Map<String, Value>, reasons: &mut Vec<String>) -> PlannedFeature {
    let subject = subject(index, object.get("id").and_then(Value::as_str).unwrap_or_default());
    let mut fields = Fields { object, subject: subject.clone(), reasons };
    let whole = |value: &Value| i32::try_from(value.as_i64()?).ok();
    PlannedFeature {
        id: FeatureId::new(fields.text("id").unwrap_or_default()),
        title: fields.text("title").unwrap_or_default(),
        description: fields.text("description"),
        priority: fields.read("priority", "a whole number", whole).unwrap_or_default(),
        dependencies: fields.list("dependencies", "ids", |value| trimmed(value).map(FeatureId::new)),
        files_owned: fields.list("files_owned", "patterns", trimmed),
        // One too many is enough to refuse it.
        test_scenarios: (fields
            .list("test_scenarios", "objects", Value::as_object)
            .into_iter()
            .zip(1..=MAX_SCENARIOS + 1))
        .map(|(object, n)| scenario(Fields { object, subject: format!("{subject}, scenario {n},"), reasons }))
        .collect(),
    }
}

fn trimmed(value: &Value) -> Option<String> {
    Some(value.as_str()?.trim().to_owned())
}

fn question(mut fields: Fields) -> Question {
    Question {
        question: fields.text("question").unwrap_or_default(),
        options: fields.list("options", "texts", trimmed).into_iter().take(MOST_READ).collect(),
    }
}

fn scenario(mut fields: Fields) -> Scenario {
    Scenario {
        given: fields.text("given").unwrap_or_default(),
        when: fields.text("when").unwrap_or_default(),
        then: fields.text("then").unwrap_or_default(),
        run: fields.text("run"),
        regression: fields.read("regression", "true or false", Value::as_bool).unwrap_or_default(),
    }
}

struct Fields<'a, 'r> {
    object: &'a Map<String, Value>,
    subject: String,
    reasons: &'r mut Vec<String>,
}

impl<'a> Fields<'a, '_> {
    /// A misspelt field is a reason, but is still read, so that it causes no further ones.
    fn find(&mut self, name: &str) -> Option<&'a Value> {
        if let Some(value) = self.object.get(name).filter(|value| !value.is_null()) {
            return Some(value);
        }
        let mistaken =
            MISTAKEN_NAMES.iter().filter(|(right, _)| *right == name).flat_map(|(_, wrong)| *wrong);
        let names = [name].into_iter().chain(mistaken.copied());
        // `when` and `then` are one letter apart, and both right.
        let is_near = |key: &str| {
            key != name
                && !matches!(key, "when" | "then")
                && nearest(key, names.clone()).is_some_and(|(_, likeness)| likeness >= 0.75)
        };
        let (key, value) =
            self.object.iter().take(MOST_READ).find(|(key, value)| !value.is_null() && is_near(key))?;
        self.reasons.push(format!(
            "{} has the field {}. Did you mean \"{name}\"?",
            self.subject,
            quoted(key)
        ));
        Some(value)
    }

    fn read<T>(&mut self, name: &str, expected: &str, read: impl Fn(&'a Value) -> Option<T>) -> Option<T> {
        let value = read(self.find(name)?);
        if value.is_none() {
            self.reasons.push(format!("{} must have {expected} as \"{name}\".", self.subject));
        }
        value
    }

    fn text(&mut self, name: &str) -> Option<String> {
        self.read(name, "text", Value::as_str)
            .map(str::trim)
            .filter(|text| !text.is_empty())
            .map(str::to_owned)
    }

    fn list<T>(&mut self, name: &str, items: &str, read: impl Fn(&'a Value) -> Option<T>) -> Vec<T> {
        let all = |value: &'a Value| value.as_array()?.iter().map(&read).collect();
        self.read(name, &format!("a list of {items}"), all).unwrap_or_default()
    }
}
