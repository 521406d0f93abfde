//! The UI's transport. Every command is `async`, which keeps its disk writes off the window's thread.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, MutexGuard};

use crossing_client::Desktops;
use crossing_model::{Code, DesktopId, Digest, Problem, ProjectId, Verdict};
use crossing_protocol::{
    Command, Heard, Invitation, Preferences, TakePart, Update, View, ViewKey, WhichBuild,
};
use tauri::ipc::{Channel, Invoke, InvokeBody, Request, Response};
use tauri::{Manager as _, State};
use tokio::task::JoinSet;

type Open<'a> = State<'a, Desktops>;

pub fn handler() -> impl Fn(Invoke) -> bool {
    tauri::generate_handler![
        subscribe,
        pair,
        send,
        judge,
        attach,
        dismiss,
        view,
        blob,
        forget,
        invite,
        open_build,
        open_page,
        open_testflight,
        undo,
        release,
        reconnect,
        drafts,
        keep_draft,
        record,
        hear,
        takes,
        forget_take,
        prefer,
        has_machine,
        #[cfg(desktop)]
        crate::desktop::machine::connect,
        #[cfg(desktop)]
        crate::desktop::machine::pick_folder,
        #[cfg(desktop)]
        crate::desktop::machine::add_project,
        #[cfg(desktop)]
        crate::desktop::machine::own_desktop,
        #[cfg(desktop)]
        crate::desktop::machine::logins,
        #[cfg(desktop)]
        crate::desktop::machine::log_in,
        #[cfg(desktop)]
        crate::desktop::machine::give_up_login,
        #[cfg(desktop)]
        crate::desktop::machine::log_out,
        #[cfg(desktop)]
        crate::desktop::machine::switch_tailscale,
        #[cfg(desktop)]
        crate::desktop::machine::starts_at_login,
        #[cfg(desktop)]
        crate::desktop::machine::start_at_login,
        #[cfg(mobile)]
        crate::phone::follow_links,
        #[cfg(mobile)]
        crate::phone::push::open_ntfy,
        #[cfg(mobile)]
        crate::phone::biometrics,
        #[cfg(mobile)]
        crate::phone::set_biometrics,
        #[cfg(mobile)]
        crate::phone::haptic
    ]
}

/// Those of the present page. A channel does not notice that its page is gone.
#[derive(Default)]
pub struct Subscriptions(Mutex<JoinSet<()>>);

impl Subscriptions {
    pub fn end(&self) {
        *self.tasks() = JoinSet::new();
    }

    fn tasks(&self) -> MutexGuard<'_, JoinSet<()>> {
        self.0.lock().expect("no holder of the lock panics")
    }
}

#[tauri::command]
async fn subscribe(
    desktops: Open<'_>,
    subscriptions: State<'_, Subscriptions>,
    channel: Channel<Vec<Update>>,
) -> Result<(), Problem> {
    let mut updates = desktops.subscribe();
    subscriptions.tasks().spawn(async move {
        while updates.next().await.is_some_and(|update| channel.send(update).is_ok()) {}
    });
    Ok(())
}

#[tauri::command]
async fn pair(app: tauri::AppHandle, code: String) -> Result<(), Problem> {
    crate::pair(&app.state(), &code).await
}

#[tauri::command]
async fn send(
    #[cfg_attr(desktop, expect(unused_variables))] app: tauri::AppHandle,
    desktops: Open<'_>,
    command: Command,
    desktop: Option<DesktopId>,
) -> Result<String, Problem> {
    #[cfg(mobile)]
    if matches!(command, Command::AllowVerdicts { allowed: true, .. }) {
        crate::phone::confirm_owner(&app).await?;
    }
    desktops.send(command, desktop.as_ref())
}

#[tauri::command]
async fn judge(
    #[cfg_attr(desktop, expect(unused_variables))] app: tauri::AppHandle,
    desktops: Open<'_>,
    project: ProjectId,
    stops_seen: u64,
    verdicts: Vec<Verdict>,
) -> Result<String, Problem> {
    #[cfg(mobile)]
    crate::phone::confirm_owner(&app).await?;
    desktops.judge(project, stops_seen, verdicts)
}

#[tauri::command]
async fn attach(desktops: Open<'_>, request: Request<'_>) -> Result<Digest, Problem> {
    match request.body() {
        InvokeBody::Raw(picture) => desktops.attach(picture),
        // Android's web view cannot pass a raw body, and sends an array of numbers.
        InvokeBody::Json(numbers) => match serde_json::from_value::<Vec<u8>>(numbers.clone()) {
            Ok(picture) => desktops.attach(&picture),
            Err(error) => {
                Err(Problem::new(Code::Invalid, format!("That is not a picture's bytes: {error}.")))
            }
        },
    }
}

#[tauri::command]
async fn dismiss(desktops: Open<'_>, key: String) -> Result<(), Problem> {
    desktops.dismiss(&key)
}

#[tauri::command]
async fn view(desktops: Open<'_>, key: ViewKey) -> Result<Arc<View>, Problem> {
    desktops.view(&key).await
}

#[tauri::command]
async fn blob(desktops: Open<'_>, digest: Digest) -> Result<Response, Problem> {
    desktops.blob(&digest).await.map(Response::new)
}

#[tauri::command]
async fn forget(desktops: Open<'_>, desktop: DesktopId) -> Result<(), Problem> {
    desktops.forget(&desktop).await
}

#[tauri::command]
async fn invite(
    #[cfg_attr(desktop, expect(unused_variables))] app: tauri::AppHandle,
    desktops: Open<'_>,
    desktop: DesktopId,
) -> Result<Invitation, Problem> {
    #[cfg(mobile)]
    crate::phone::confirm_owner(&app).await?;
    desktops.invite(&desktop).await
}

#[tauri::command]
async fn open_testflight(app: tauri::AppHandle, link: String) -> Result<(), Problem> {
    use tauri_plugin_opener::OpenerExt;
    let refused = |why: String| Problem::new(Code::Environment, format!("Cannot open TestFlight: {why}."));
    if !link.starts_with("itms-beta://") {
        return Err(refused("that is no link to it".into()));
    }
    app.opener().open_url(link, None::<&str>).map_err(|error| refused(error.to_string()))
}

#[tauri::command]
async fn open_page(app: tauri::AppHandle, url: String) -> Result<(), Problem> {
    crate::open_outside(&app, &url)
}

/// The link never reaches the page.
#[tauri::command]
async fn open_build(app: tauri::AppHandle, desktops: Open<'_>, build: WhichBuild) -> Result<(), Problem> {
    crate::open_outside(&app, &desktops.build_link(&build).await?.url)
}

#[tauri::command]
async fn undo(desktops: Open<'_>, key: String) -> Result<bool, Problem> {
    desktops.undo(&key)
}

#[tauri::command]
async fn release(desktops: Open<'_>) -> Result<(), Problem> {
    desktops.release()
}

#[tauri::command]
async fn reconnect(desktops: Open<'_>) -> Result<(), Problem> {
    desktops.reconnect();
    Ok(())
}

#[tauri::command]
async fn drafts(desktops: Open<'_>) -> Result<BTreeMap<String, String>, Problem> {
    desktops.notes().drafts()
}

#[tauri::command]
async fn keep_draft(desktops: Open<'_>, key: String, text: Option<String>) -> Result<(), Problem> {
    desktops.notes().keep_draft(&key, text.as_deref())
}

#[tauri::command]
async fn record(desktops: Open<'_>, take: String, samples: Vec<i16>) -> Result<(), Problem> {
    desktops.takes().record(&take, &samples)
}

#[tauri::command]
async fn hear(desktops: Open<'_>, part: TakePart) -> Result<Heard, Problem> {
    desktops.hear(part).await
}

#[tauri::command]
async fn takes(desktops: Open<'_>) -> Result<Vec<String>, Problem> {
    desktops.takes().list()
}

#[tauri::command]
async fn forget_take(desktops: Open<'_>, take: String) -> Result<(), Problem> {
    desktops.takes().forget(&take)
}

#[tauri::command]
async fn prefer(app: tauri::AppHandle, preferences: Preferences) -> Result<(), Problem> {
    app.state::<Desktops>().notes().prefer(&preferences)?;
    #[cfg(desktop)]
    crate::desktop::tray::redraw(&app);
    #[cfg(mobile)]
    crate::phone::push::PREFERRED.notify_one();
    Ok(())
}

#[tauri::command]
async fn has_machine() -> bool {
    cfg!(desktop)
}
