//! What a planner asks the owner, where a wrong guess would be costly.

use serde::{Deserialize, Serialize};
use ts_rs::TS;

const MAX_QUESTIONS: usize = 3;
const MAX_OPTIONS: usize = 4;
/// It has to be read on a phone.
const MAX_CHARS: usize = 500;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, TS)]
pub struct Question {
    pub question: String,
    /// The plan assumes the first, so it can run with no answer.
    pub options: Vec<String>,
}

impl Question {
    pub fn assumes(&self, answer: &str) -> bool {
        self.options.first().is_some_and(|assumed| assumed == answer)
    }
}

pub(super) fn reasons(questions: &[Question]) -> Vec<String> {
    if questions.len() > MAX_QUESTIONS {
        return vec![format!(
            "The plan has too many questions: the limit is {MAX_QUESTIONS}. Keep the costliest, and decide the rest."
        )];
    }
    let mut reasons = Vec::new();
    for (Question { question, options }, number) in questions.iter().zip(1..) {
        let is_unfit = |text: &String| !(1..=MAX_CHARS).contains(&text.chars().count());
        if options.iter().chain([question]).any(is_unfit) {
            reasons.push(format!(
                "Question {number} needs 1 to {MAX_CHARS} characters in its \"question\" and in each option."
            ));
        }
        let repeats = options.iter().enumerate().any(|(index, option)| options[..index].contains(option));
        if repeats || !(2..=MAX_OPTIONS).contains(&options.len()) {
            reasons.push(format!(
                "Question {number} needs 2 to {MAX_OPTIONS} different \"options\". The first is the one that the plan assumes."
            ));
        }
    }
    reasons
}
