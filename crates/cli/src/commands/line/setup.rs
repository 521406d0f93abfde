//! `crossing line setup`. Nothing is saved until LINE has accepted the token.

use crossing_connectors::Connector;
use crossing_connectors::line::{Api, Credentials, Settings};
use crossing_model::{Code, DeviceKind, Problem, PushSecret};
use crossing_tailnet::Search;

use super::{Setup, close_funnel, show_code};

use crate::home::Home;
use crate::terminal::{self, Page, Tone, line};
use crate::{daemon, input};

const GUIDE: &str = "Make a LINE Official Account at https://manager.line.biz, switch on its Messaging API, and switch \
                     off its automatic replies. Then open its channel at https://developers.line.biz/console.";

pub async fn setup(home: &Home, connector: &Connector, options: Setup) -> Result<(), Problem> {
    let given_url = options.url.as_deref().map(public_url).transpose()?;
    let before: Option<Settings> = connector.settings().ok();
    let credentials = credentials(&options, before.as_ref().map(|it| &it.credentials))?;
    let api = Api::new(credentials.clone())?;
    let bot = api.bot().await?;
    done(format!("LINE accepts the token of {}.", bot.display_name));
    let mut settings = options.wishes.applied_to(match before {
        Some(before) => Settings { credentials, bot, ..before },
        None => {
            let (language, screenshots) = (crate::commands::notify::own_language(), false);
            Settings { credentials, bot, url: None, funnel: None, language, screenshots }
        }
    });

    let owner = daemon::connect(home).await?;
    connector.save_settings(&settings)?;
    options.port.into_iter().try_for_each(|port| connector.keep_port(port))?;
    connector.enrol(&owner, "LINE", DeviceKind::Connector).await?;
    let (is_bound, port) = match (connector.started().await, connector.port()?) {
        (Ok(_), Some(port)) => (true, port),
        (Err(problem), Some(port)) if problem.code == Code::Unpaired => (false, port),
        (Err(problem), _) => return Err(problem),
        (Ok(_), None) => unreachable!("it listens before it reports"),
    };
    done(format!("The daemon listens for the webhook on 127.0.0.1:{port}."));

    let tunnel = match given_url {
        Some(url) => Some(url),
        None if options.funnel || settings.funnel.is_some() => None,
        None if settings.url.is_some() => settings.url.clone(),
        None => ask_for_tunnel(port)?,
    };
    if tunnel.is_some() || settings.funnel != Some(port) {
        close_funnel(&settings).await;
    }
    (settings.url, settings.funnel) = match tunnel {
        Some(url) => (Some(url), None),
        None => (Some(Search::from_environment().open_funnel(port).await?), Some(port)),
    };
    connector.save_settings(&settings)?;
    let webhook = settings.webhook().expect("it has just been given an address");
    api.set_webhook(&webhook).await?;
    match api.check_webhook(&webhook).await {
        Ok(()) => done(format!("LINE reaches {webhook}.")),
        Err(problem) => terminal::complain("Warning", Tone::Warn, &problem),
    }
    if !settings.screenshots {
        terminal::say(
            line().faint("Screenshots stay off the chat until `crossing line set --screenshots on`."),
        );
    }
    if is_bound {
        return terminal::print(line().plain("Your account is still bound."));
    }
    show_code(connector, &settings)
}

/// What is left empty stays as it was.
fn credentials(options: &Setup, before: Option<&Credentials>) -> Result<Credentials, Problem> {
    let given = if terminal::can_ask() {
        let mut page = Page::default();
        page.prose(
            line(),
            Tone::Plain,
            if before.is_some() { "Press Enter to keep what is saved." } else { GUIDE },
        );
        terminal::say(page);
        let first = terminal::hidden_answer("Paste the channel secret, from the Basic settings tab.")?;
        format!(
            "{first}\n{}",
            terminal::hidden_answer("Paste a long-lived channel access token, from the Messaging API tab.")?
        )
    } else {
        input::text("-".as_ref())?
    };
    let mut lines = given.lines().map(str::trim);
    let mut next = |what: &str, saved: Option<&PushSecret>| {
        let hint = "Give the channel secret on one line and the access token on the next.";
        let refused =
            |why| Problem::new(Code::Invalid, format!("The {what} {why}. Nothing was saved.")).hint(hint);
        match lines.next().unwrap_or_default() {
            "" => saved.cloned().ok_or_else(|| refused("is missing")),
            text if text.bytes().all(|it| it.is_ascii_graphic()) => Ok(PushSecret(text.to_owned())),
            _ => Err(refused("has a space or a character that it cannot have")),
        }
    };
    Ok(Credentials {
        secret: next("channel secret", before.map(|it| &it.secret))?,
        token: next("access token", before.map(|it| &it.token))?,
        api: options.api.clone().or_else(|| before?.api.clone()),
        data_api: options.data_api.clone().or_else(|| before?.data_api.clone()),
    })
}

/// Nothing, for Funnel.
fn ask_for_tunnel(port: u16) -> Result<Option<String>, Problem> {
    let question = format!(
        "LINE must reach port {port} from the internet. Give the HTTPS address of a tunnel to it, or nothing to \
         publish it with Tailscale Funnel."
    );
    let typed = terminal::ask(&question, "--url URL or --funnel")?;
    (!typed.is_empty()).then(|| public_url(&typed)).transpose()
}

fn public_url(text: &str) -> Result<String, Problem> {
    let url = text.trim().trim_end_matches('/');
    let is_plain = |rest: &str| rest.bytes().all(|it| it.is_ascii_graphic() && !b"?#@".contains(&it));
    if url.strip_prefix("https://").is_some_and(is_plain) {
        return Ok(url.to_owned());
    }
    Err(Problem::new(Code::Invalid, format!("LINE cannot call \"{text}\"."))
        .hint("Give the tunnel's public address, such as https://hooks.example.com."))
}

fn done(what: String) {
    terminal::say(line().with(Tone::Good, "✓ ").plain(what));
}
