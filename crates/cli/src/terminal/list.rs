//! A JSON object whose first member is a list too long to hold.

use crossing_model::Problem;
use serde::Serialize;

use super::{json, write_out};

pub struct JsonList {
    /// What comes before the first item, until that is printed.
    start: Option<String>,
}

impl JsonList {
    pub fn under(key: &str) -> Self {
        Self { start: Some(format!("{{\n  {}: [", json(&key))) }
    }

    pub fn print(&mut self, items: &[impl Serialize]) -> Result<(), Problem> {
        let mut text = String::new();
        for item in items {
            text += self.start.take().as_deref().unwrap_or(",");
            text += &format!("\n{}", json(item)).replace('\n', "\n    ");
        }
        write_out(text.as_bytes())
    }

    /// `rest` is an object with the other members.
    pub fn end_with(self, rest: &impl Serialize) -> Result<(), Problem> {
        let start = self.start.as_deref().unwrap_or("\n  ");
        write_out(format!("{start}],{}\n", &json(rest)[1..]).as_bytes())
    }
}
