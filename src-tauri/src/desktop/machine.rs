//! The commands behind the page's `Machine`.

use std::path::PathBuf;

use auto_launch::{AutoLaunch, AutoLaunchBuilder};
use crossing_client::{Desktops, Machine};
use crossing_model::{Code, DesktopId, Problem};
use crossing_protocol::{AgentLogin, Initialised};
use tauri::{AppHandle, Manager as _, State, Window};

use crate::Words;

#[tauri::command]
pub async fn connect(
    machine: State<'_, Machine>,
    desktops: State<'_, Desktops>,
) -> Result<DesktopId, Problem> {
    machine.connect(&desktops).await
}

#[tauri::command]
pub async fn pick_folder(app: AppHandle, window: Window) -> Option<PathBuf> {
    let (opened, dialog) = tokio::sync::oneshot::channel();
    let title = Words::of(&app).say("pickFolder").to_owned();
    // `crossing open` starts the app in the owner's folder. The desktop may start it in the root.
    let here = std::env::current_dir().ok().filter(|folder| folder.parent().is_some());
    let picker =
        rfd::AsyncFileDialog::new().set_title(title).set_directory(here.or(app.path().home_dir().ok())?);
    let open = move || {
        opened.send(picker.set_parent(&window).pick_folder()).ok();
    };
    app.run_on_main_thread(open).ok()?;
    dialog.await.ok()?.await.map(PathBuf::from)
}

#[tauri::command]
pub async fn add_project(
    machine: State<'_, Machine>,
    desktops: State<'_, Desktops>,
    folder: PathBuf,
) -> Result<Initialised, Problem> {
    machine.add_project(&desktops, &folder).await
}

#[tauri::command]
pub async fn own_desktop(desktops: State<'_, Desktops>) -> Result<Option<DesktopId>, Problem> {
    Machine::desktop(&desktops)
}

#[tauri::command]
pub async fn logins(machine: State<'_, Machine>) -> Result<Vec<AgentLogin>, Problem> {
    machine.logins().await
}

#[tauri::command]
pub async fn log_in(
    machine: State<'_, Machine>,
    agent: String,
    secret: Option<String>,
) -> Result<bool, Problem> {
    machine.log_in(&agent, secret.as_deref()).await
}

#[tauri::command]
pub fn give_up_login(machine: State<'_, Machine>) {
    machine.give_up();
}

#[tauri::command]
pub async fn log_out(machine: State<'_, Machine>, agent: String) -> Result<(), Problem> {
    machine.log_out(&agent).await
}

#[tauri::command]
pub async fn switch_tailscale(machine: State<'_, Machine>, on: bool) -> Result<(), Problem> {
    machine.switch_tailscale(on).await
}

#[tauri::command]
pub fn starts_at_login() -> bool {
    login_item().and_then(|item| item.is_enabled()).unwrap_or(false)
}

#[tauri::command]
pub fn start_at_login(app: AppHandle, on: bool) -> Result<(), Problem> {
    let changed = login_item().and_then(|item| if on { item.enable() } else { item.disable() });
    super::tray::redraw(&app);
    changed.map_err(|error| {
        Problem::new(Code::Environment, format!("Cannot change what starts at login: {error}."))
            .hint("Change it in the system's settings.")
    })
}

fn login_item() -> auto_launch::Result<AutoLaunch> {
    let program = std::env::current_exe()?.display().to_string();
    // On Linux it goes into a desktop entry's command line as it is, and it may have a space.
    let program = if cfg!(target_os = "linux") { format!("\"{program}\"") } else { program };
    AutoLaunchBuilder::new()
        .set_app_name("Crossing")
        .set_app_path(&program)
        .set_args(&[super::HIDDEN])
        .build()
}
