//! What is kept out of everything that is stored or shown: logins, the values in `copy` files, and tokens.

mod settings;

use std::collections::BTreeMap;
use std::sync::{Arc, LazyLock, RwLock};

use crossing_model::{Activity, Reporter};
use regex::Regex;
use serde_json::Value;

/// Anything shorter is a placeholder for a local gateway, and may well be an ordinary word.
const MIN_LOGIN_BYTES: usize = 16;
/// Each value costs a pass over every text. Logins are taken regardless.
const MAX_VALUES: usize = 1000;
/// The parts of an agent's answer that are run or looked up, and so must stay as they are.
const EXACT: &[&str] = &["run", "file", "path", "files_owned", "id", "dependencies"];

/// Tokens that can be told by their shape.
const TOKENS: &[&str] = &[
    r"sk-(?:ant|proj|svcacct|admin|or)-[\w-]{20,}",
    r"sk-[A-Za-z0-9]{32,}",
    r"gh[pousr]_[A-Za-z0-9]{30,}",
    r"github_pat_\w{30,}",
    r"glpat-[\w-]{20,}",
    r"(?:AKIA|ASIA)[A-Z0-9]{16}\b",
    r"AIza[\w-]{35}",
    r"ya29\.[\w-]{30,}",
    r"xox[abeprs]-[\w-]{20,}",
    r"[sr]k_(?:live|test)_[A-Za-z0-9]{16,}",
    r"(?:npm|hf|whsec)_[A-Za-z0-9]{30,}",
    r"pypi-AgE[\w-]{30,}",
    r"tskey-[\w-]{20,}",
    r"eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{8,}",
];

static TOKEN: LazyLock<Regex> = LazyLock::new(|| regex(&format!(r"(?-u)\b(?:{})", TOKENS.join("|"))));

/// Each hides its match, but for the groups `before` and `after`.
static SHAPES: LazyLock<[Regex; 3]> = LazyLock::new(|| {
    [
        // Up to the first line that is no part of a key, since its end may have been cut off.
        r"(?<before>-----BEGIN [A-Z ]*PRIVATE KEY-----)(?:(?:[ \t\r\n]|\\[rn])+[A-Za-z0-9+/=]{16,})+(?:(?:[\r\n]|\\n)+[A-Za-z0-9+/=]+)?",
        r#"(?<before>://[^ \t\r\n/:@"']*:)[^ \t\r\n/@"'$\[]+(?<after>@)"#,
        r#"(?<before>(?i-u:authorization["']?: *["']?(?:bearer|basic|token) +))[A-Za-z0-9._~+/=-]{16,}"#,
    ]
    .map(regex)
});

static SECRET_NAME: LazyLock<Regex> =
    LazyLock::new(|| regex("(?i-u)key|secret|token|pass|pwd|auth|credential|private|salt|dsn|webhook"));

pub(crate) fn regex(pattern: &str) -> Regex {
    Regex::new(pattern).expect("the pattern is a valid constant")
}

/// Whether a file of this name may hold a secret.
pub(crate) fn sounds_secret(name: &str) -> bool {
    SECRET_NAME.is_match(name)
}

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Login,
    /// Nothing but a secret, so no commit may gain it.
    Certain,
    /// It may as well be an id, or a key that is meant to be public.
    Likely,
    /// A name with a password that is too ordinary to be hidden alone.
    Pair,
}

#[derive(Clone)]
struct Known {
    name: String,
    kind: Kind,
}

/// Known values, each with the name that is shown in its place. Clones share what any of them learns.
#[derive(Clone, Default)]
pub struct Secrets(Arc<RwLock<BTreeMap<String, Known>>>);

impl Secrets {
    /// The parts of an agent's login.
    pub fn login(parts: impl IntoIterator<Item = String>) -> Self {
        let parts = parts.into_iter().filter(|part| part.len() >= MIN_LOGIN_BYTES);
        let login = Known { name: "login".to_owned(), kind: Kind::Login };
        Self(Arc::new(RwLock::new(parts.map(|part| (part, login.clone())).collect())))
    }

    pub fn learn(&self, other: &Self) {
        let known = other.0.read().expect("no panic holds the secrets").clone();
        self.0.write().expect("no panic holds the secrets").extend(known);
    }

    /// Learns the secret values of a settings file. `NODE_ENV=development` and its like stay readable.
    pub fn learn_file(&self, file_name: &str, text: &str) {
        let found = settings::secrets(file_name, text);
        let mut known = self.0.write().expect("no panic holds the secrets");
        let room = MAX_VALUES.saturating_sub(known.len());
        for (value, new) in found.into_iter().take(room) {
            if known.get(&value).is_none_or(|old| old.kind == Kind::Likely) {
                known.insert(value, new);
            }
        }
    }

    /// The values of settings files that can only be secrets, each with its name.
    pub fn certain(&self) -> Vec<(String, String)> {
        let known = self.0.read().expect("no panic holds the secrets");
        let certain = known.iter().filter(|(_, known)| known.kind == Kind::Certain);
        certain.map(|(value, known)| (value.clone(), known.name.clone())).collect()
    }

    /// Hides the known values alone.
    pub fn hide_known(&self, text: String) -> String {
        self.hide_kinds(text, |_| true)
    }

    fn hide_kinds(&self, mut text: String, wanted: fn(Kind) -> bool) -> String {
        let known = self.0.read().expect("no panic holds the secrets");
        let mut present: Vec<_> =
            known.iter().filter(|(value, known)| wanted(known.kind) && text.contains(*value)).collect();
        // One may hold another.
        present.sort_by_key(|(value, _)| std::cmp::Reverse(value.len()));
        for (value, Known { name, kind }) in present {
            let before = if *kind == Kind::Pair { format!("{name}=") } else { String::new() };
            text = text.replace(value, &format!("{before}[{name} hidden]"));
        }
        text
    }

    pub fn hide(&self, text: String) -> String {
        if text.is_empty() {
            return text;
        }
        [&*TOKEN].into_iter().chain(&*SHAPES).fold(self.hide_known(text), hide_shape)
    }

    /// Hides them in the prose of an agent's JSON answer.
    pub fn hide_in_answer(&self, answer: String) -> String {
        hide_in_prose(answer, &|text| self.hide(text))
    }

    /// Makers work from a plan's every word, so it loses only the login and what can be nothing but a token.
    pub fn hide_in_plan(&self, plan: String) -> String {
        hide_in_prose(plan, &|text| hide_shape(self.hide_kinds(text, |kind| kind == Kind::Login), &TOKEN))
    }

    /// A reporter that passes nothing secret on to `reporter`.
    pub fn guard(&self, reporter: Reporter) -> Reporter {
        let secrets = self.clone();
        Arc::new(move |mut activity| {
            let text = match &mut activity {
                Activity::Prompt { text } | Activity::Said { text } | Activity::Notice { text } => text,
                Activity::Tool { detail, .. } | Activity::Step { detail, .. } => detail,
                Activity::ToolResult { output, .. } => output,
                // Its output was hidden when the command ended.
                Activity::Observed { observed } => &mut observed.run,
            };
            *text = secrets.hide(std::mem::take(text));
            reporter(activity);
        })
    }
}

fn hide_shape(text: String, shape: &Regex) -> String {
    shape.replace_all(&text, "${before}[secret hidden]${after}").into_owned()
}

fn hide_in_prose(answer: String, hide: &dyn Fn(String) -> String) -> String {
    let Ok(mut json) = crossing_model::loose_json(&answer) else { return hide(answer) };
    hide_in_json(&mut json, hide);
    json.to_string()
}

fn hide_in_json(value: &mut Value, hide: &dyn Fn(String) -> String) {
    match value {
        Value::String(text) => *text = hide(std::mem::take(text)),
        Value::Array(items) => items.iter_mut().for_each(|item| hide_in_json(item, hide)),
        Value::Object(fields) => {
            let prose = fields.iter_mut().filter(|(name, _)| !EXACT.contains(&name.as_str()));
            prose.for_each(|(_, field)| hide_in_json(field, hide));
        }
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    #[test]
    fn a_settings_file_gives_its_secrets_and_not_its_plain_values() {
        let secrets = Secrets::default();
        let env = "\u{feff}export API_KEY='open sesame'\r\nDB_PASS=hunter2!x # local\r\nPG_PASSWORD=postgres\r\n\
                   NODE_ENV=development\r\nSITE=https://example.com/v1\r\nTENANT=a1b2c3d4e5f6a7b8\r\n";
        secrets.learn_file(".env.test", env);
        secrets.learn_file("app.json", r#"{"a":{"client_secret":"密碼密碼"},"build":"0123456789abcdef0"}"#);
        secrets.learn_file(".npmrc", "//example.com/:_authToken=Zm9vYmFy\n");
        secrets.learn_file("licence", "9f8e7d6c5b4a39281706\n");
        let plain = "postgres development https://example.com/v1 0123456789abcdef0";
        assert_eq!(
            secrets.hide(format!(
                "open sesame,hunter2!x,a1b2c3d4e5f6a7b8,密碼密碼,Zm9vYmFy,9f8e7d6c5b4a39281706,{plain}"
            )),
            format!(
                "[API_KEY hidden],[DB_PASS hidden],[TENANT hidden],[client_secret hidden],[_authToken hidden],\
                 [secret hidden],{plain}"
            )
        );
    }

    #[test]
    fn ordinary_settings_stay_readable() {
        let env = "AUTHOR=Jane Doe\nTOKEN_TTL_MS=86400000\nAUTH_MODULE=src/auth.js\nAUTH_URL=http://127.0.0.1:3000\n\
                   MODEL=claude-sonnet-4-5\nBUCKET=myapp-uploads-2024\nBUCKET_KEY=myapp-s3-uploads\nSORT_KEY=createdAt\n\
                   TLS_KEY=certs/dev2024/server.pem\nMAX_TOKEN=10000000\nBYPASS=Everything!\nHOST=db1.eu-west-1.example.com\n\
                   WEBHOOK_URL=http://localhost:3000/hook\nAPI_TOKEN=${OTHER_TOKEN}";
        let secrets = Secrets::default();
        secrets.learn_file(".env.test", env);
        assert_eq!(secrets.hide(env.into()), env);
    }

    #[test]
    fn passwords_are_hidden_alone_or_else_beside_their_name() {
        let secrets = Secrets::default();
        let env = "DATABASE_URL=postgres://app:Zx9!kQ2v@db/app\nSMTP_PW=Hunter2!xy\nDB_PASSWORD=\"swordfish\"\n\
                   ALERTS=https://hooks.chat.test/T1/B2/x\nPUBLIC_KEY=Ab3dEf6hIj9k\nTEST_PASSWORD=Password123!";
        secrets.learn_file(".env.test", env);
        let text = "Zx9!kQ2v Hunter2!xy DB_PASSWORD=swordfish DB_PASSWORD=\"swordfish\" swordfish https://hooks.chat.test/T1/B2/x";
        assert_eq!(
            secrets.hide(text.into()),
            "[DATABASE_URL's password hidden] [SMTP_PW hidden] DB_PASSWORD=[DB_PASSWORD hidden] \
             DB_PASSWORD=[DB_PASSWORD hidden] swordfish [ALERTS hidden]"
        );
        let names: Vec<_> = secrets.certain().into_iter().map(|(_, name)| name).collect();
        assert_eq!(names, ["SMTP_PW", "DATABASE_URL's password"]);
    }

    #[test]
    fn a_plan_loses_only_the_login_and_tokens() {
        let secrets = Secrets::login(["the-agents-own-login".to_owned()]);
        secrets.learn_file(".env", "TENANT=a1b2c3d4e5f6a7b8");
        let kept = "a1b2c3d4e5f6a7b8 at postgres://app:app@localhost";
        assert_eq!(
            secrets.hide_in_plan(format!(r#"{{"title":"{kept} the-agents-own-login ghp_{:036}"}}"#, 7)),
            format!(r#"{{"title":"{kept} [login hidden] [secret hidden]"}}"#)
        );
    }

    #[test]
    fn tokens_are_known_by_their_shape() {
        let (hide, body) = (|text: String| Secrets::default().hide(text), "A1".repeat(18));
        for prefix in ["ghp_", "sk-ant-api03-", "sk_live_", "npm_", "xoxb-", "glpat-"] {
            assert_eq!(hide(format!("用{prefix}{body}.")), "用[secret hidden].");
        }
        assert_eq!(hide("postgres://me:pw@db/x".into()), "postgres://me:[secret hidden]@db/x");
        assert_eq!(hide(format!("Authorization: Bearer {body}")), "Authorization: Bearer [secret hidden]");
        let [begin, end] = ["BEGIN", "END"].map(|edge| format!("-----{edge} EC PRIVATE KEY-----"));
        assert_eq!(
            hide(format!("{begin}\n{body}\n{body}\nAA==\n{end}")),
            format!("{begin}[secret hidden]\n{end}")
        );
        let plain = format!("task-{body} http://localhost:80/a@b commit {}", "ab12".repeat(10));
        assert_eq!(hide(plain.clone()), plain);
    }

    #[test]
    fn an_answer_keeps_the_commands_that_will_be_run() {
        let secrets = Secrets::default();
        secrets.learn_file(".env", "KEY=\"a\\b-12345\"");
        let answer = r#"{"claims":[{"run":"t a\\b-12345"}],"summary":"Used a\\b-12345."}"#;
        let hidden = r#"{"claims":[{"run":"t a\\b-12345"}],"summary":"Used [KEY hidden]."}"#;
        assert_eq!(secrets.hide_in_answer(answer.into()), hidden);
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn a_learnt_value_never_survives(value in "[A-Z0-9]![!-&(-~]{6,30}", around in ".{0,20}") {
            let secrets = Secrets::default();
            secrets.learn_file(".env", &format!("A=1\nTOKEN='{value}'\n"));
            let hidden = secrets.hide([&*around, &value, &around, &value].concat());
            prop_assert!(!hidden.contains(&value));
        }
    }
}
