//! `crossing testflight setup`. Nothing is saved until App Store Connect has accepted the key.

use std::path::{Path, PathBuf};

use crossing_builds::testflight::{Api, Group, Key};
use crossing_model::{
    Account, AppleApp, BuildKind, CONFIG_FILE, Code, Problem, Signing, TestFlightCommand, list,
};

use super::{Setup, settled};
use crate::draw::{next, testflight as draw};
use crate::project::Project;
use crate::terminal::{self, Tone, ask, line};
use crate::{git, input};

const GROUP: &str = "Crossing";
const WHERE_KEYS_ARE: &str = "Make a team key with the role App Manager in App Store Connect, under Users and Access, \
                              Integrations. For Xcode to sign with Apple's managed certificates, the role must be Admin.";

pub async fn setup(options: Setup) -> Result<(), Problem> {
    let mut project = Project::here_or_new().await?;
    let root = PathBuf::from(project.view().await?.entry.path);
    let config = input::config(&root.join(CONFIG_FILE))?;
    let step = config.builds.iter().find(|step| step.kind == BuildKind::Testflight).ok_or_else(|| {
        let message = "crossing.toml has no TestFlight build. For an Xcode project, add this:\n\n\
                       [[build]]\nname = \"ios\"\nkind = \"testflight\"\nconfined = false\n";
        Problem::new(Code::BadConfig, message).hint(
            "Xcode cannot be confined, so the archive runs the agents' code with all your rights. \
             For another tool, give `run`, and as `output` the .ipa that it leaves.",
        )
    })?;
    let before = project.builds().await?.testflight.map(|view| view.account);

    let api = Api::new(key(&options, before.as_ref(), project.home.path(), &root)?)?;
    let apps = api.apps().await?;
    terminal::say(
        line().with(Tone::Good, "✓ ").plain(format!("App Store Connect accepts the key {}.", api.key.id)),
    );
    api.key.save(project.home.path())?;
    let app = app(apps, options.bundle_id.as_ref().or(before.as_ref().map(|it| &it.app.bundle_id)), &root)?;
    let groups = api.groups(&app.id).await?;
    let owner = match options.tester.clone().or(before.map(|it| it.owner)) {
        Some(owner) => owner,
        None => choose("Which internal tester are you?", testers(&groups), "--tester EMAIL", NO_TESTER)?,
    };
    let group = group(&api, &app, &groups, &owner, options.group.as_deref()).await?;
    let account = Account { key: api.key.id.clone(), app, group, owner };
    let audience = api.audience(&account, step.other_testers).await;

    terminal::say(line().faint("The daemon tries to sign. If macOS asks, choose Always Allow."));
    let view = settled(&mut project, TestFlightCommand::SetUp { account }).await?;
    let mut page = draw::account(&view);
    let verdict = match view.signing {
        Signing::Failed { problem } => Err(problem),
        Signing::NotAMac if step.is_exported() => Err(draw::needs_a_mac()),
        _ => view.trouble.map_or(audience.map(drop), Err),
    };
    if verdict.is_ok() {
        page.gap();
        next::steps(&mut page, [("builds start".to_owned(), "send a build now")]);
    }
    terminal::print(page)?;
    verdict
}

fn key(options: &Setup, before: Option<&Account>, home: &Path, root: &Path) -> Result<Key, Problem> {
    let saved = Key::saved(home);
    let known =
        options.key_id.as_ref().or(before.map(|it| &it.key)).or(saved.first().filter(|_| saved.len() == 1));
    let file = match (&options.key, known) {
        (Some(file), _) => file.clone(),
        (None, Some(id)) => return Key::load(home, id),
        (None, None) => {
            let typed = ask(&format!("{WHERE_KEYS_ARE}\nWhere is its .p8 file?"), "--key FILE.p8")?;
            dropped_path(&typed)
        }
    };
    let pem = input::text(&file)?;
    if file.canonicalize().is_ok_and(|file| file.starts_with(root)) {
        return Err(Problem::new(
            Code::Invalid,
            "The key lies in the repository, where it could reach an agent.",
        )
        .hint("Move it out. If it was ever committed, revoke it and make another."));
    }
    let id = match options.key_id.clone().or(Key::id_in(&file)) {
        Some(id) => id,
        None => ask("What is the key's id?", "--key-id ID")?,
    };
    let issuer = match &options.issuer {
        _ if options.individual => None,
        Some(issuer) => Some(issuer.clone()),
        None => Some(ask(
            "What is the issuer id, shown above the list of keys?",
            "--issuer UUID or --individual",
        )?),
    };
    Key::new(&id, issuer, &options.api, pem)
}

/// A file that is dropped on a terminal arrives quoted.
fn dropped_path(typed: &str) -> PathBuf {
    let word = typed.trim_matches(['\'', '"']).replace(r"\ ", " ");
    word.strip_prefix("~/").and_then(|rest| Some(dirs::home_dir()?.join(rest))).unwrap_or(word.into())
}

fn app(mut apps: Vec<AppleApp>, named: Option<&String>, root: &Path) -> Result<AppleApp, Problem> {
    const NO_APP: &str = "Create the app on App Store Connect's site, since the API cannot.";
    let all: Vec<String> = apps.iter().map(|app| app.bundle_id.clone()).collect();
    let bundle_id = match (named, &named_in(root, &all)[..]) {
        (Some(only), _) | (None, [only]) => only.clone(),
        _ => choose("Which app is this project?", all.clone(), "--bundle-id ID", NO_APP)?,
    };
    let found = apps.iter().position(|app| app.bundle_id == bundle_id);
    found.map(|index| apps.swap_remove(index)).ok_or_else(|| {
        Problem::new(Code::NotFound, format!("The key sees no app \"{bundle_id}\". It sees: {}.", list(&all)))
            .hint(NO_APP)
    })
}

/// Those of the bundle ids that the project's own files have.
fn named_in(root: &Path, ids: &[String]) -> Vec<String> {
    let files = ["*.pbxproj", "*.xcconfig", "*project.yml", "*app.json", "*tauri.conf.json", "*Appfile"];
    // Git fails where it finds nothing.
    let found =
        git::run(root, &[&["grep", "-hoIE", r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)+", "--"], &files[..]].concat());
    let found = found.unwrap_or_default();
    ids.iter().filter(|id| found.lines().any(|word| word == *id)).cloned().collect()
}

const NO_TESTER: &str =
    "In App Store Connect, under the app's TestFlight, make an internal group and add yourself.";

fn testers(groups: &[Group]) -> Vec<String> {
    let mut emails: Vec<_> =
        groups.iter().flat_map(|group| &group.testers).map(|it| it.email.clone()).collect();
    emails.sort();
    emails.dedup();
    emails
}

/// Returns its id.
async fn group(
    api: &Api,
    app: &AppleApp,
    groups: &[Group],
    owner: &str,
    named: Option<&str>,
) -> Result<String, Problem> {
    let mut suitable = groups.iter().filter(|group| named.is_none_or(|name| group.name == name));
    let group = match (suitable.clone().find(|group| group.holds_only(owner)), named) {
        (Some(group), _) => group,
        (None, Some(name)) if suitable.next().is_some() => {
            let message = format!("The group \"{name}\" does not hold {owner} alone.");
            return Err(Problem::new(Code::Invalid, message).hint("Leave out --group, and one is made."));
        }
        (None, _) => {
            let tester = groups
                .iter()
                .flat_map(|group| &group.testers)
                .find(|it| it.email.eq_ignore_ascii_case(owner));
            let tester = tester.ok_or_else(|| {
                Problem::new(Code::NotFound, format!("{owner} is no internal tester of {}.", app.name))
                    .hint(NO_TESTER)
            })?;
            let name = named.unwrap_or(GROUP);
            let made = api.create_group(&app.id, name, tester).await.map_err(|problem| {
                problem.hint(
                    "Make an internal group that holds only you in App Store Connect, and run this again.",
                )
            })?;
            terminal::say(
                line()
                    .with(Tone::Good, "✓ ")
                    .plain(format!("Made the internal group \"{name}\" for you alone.")),
            );
            return Ok(made);
        }
    };
    terminal::say(
        line().with(Tone::Good, "✓ ").plain(format!("The internal group \"{}\" holds only you.", group.name)),
    );
    Ok(group.id.clone())
}

/// Even one choice is put to the owner: it may be another app, or another person.
fn choose(question: &str, mut choices: Vec<String>, flag: &str, remedy: &str) -> Result<String, Problem> {
    if choices.is_empty() {
        return Err(
            Problem::new(Code::NotFound, format!("{question} App Store Connect lists none.")).hint(remedy)
        );
    }
    let rows: String =
        choices.iter().zip(1..).map(|(choice, number)| format!("\n  {number}  {choice}")).collect();
    let typed = ask(&format!("{question}{rows}"), flag)?;
    let index = typed.parse::<usize>().ok().and_then(|number| number.checked_sub(1));
    Ok(index.filter(|index| *index < choices.len()).map_or(typed, |index| choices.swap_remove(index)))
}
