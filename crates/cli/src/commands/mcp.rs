//! `mcp`.

use clap::Subcommand;
use crossing_client::Connection;
use crossing_connectors::{Caller, Connector, mcp};
use crossing_model::{Code, DeviceKind, Problem};
use crossing_protocol::Command;
use serde_json::json;

use crate::home::Home;
use crate::terminal::{self, Page, Tone, line};
use crate::{daemon, quoted};

const LABEL: &str = "MCP";

#[derive(Subcommand)]
pub enum McpCommand {
    /// Pair the MCP server as a device, and show how to add it to an assistant
    Setup {
        /// Withdraw the command line's right to verify, without asking
        #[arg(long)]
        withdraw: bool,
    },
    /// Print the skill file for Claude Code and OpenClaw
    Skill,
    /// Revoke its device
    Remove,
}

pub async fn mcp(command: Option<McpCommand>) -> Result<(), Problem> {
    match command {
        None => mcp::serve(|| Box::pin(connect())).await,
        Some(McpCommand::Setup { withdraw }) => setup(withdraw).await,
        Some(McpCommand::Skill) => terminal::write_out(mcp::SKILL.as_bytes()),
        Some(McpCommand::Remove) => {
            let home = Home::locate()?;
            // Its key stays, or the server would pair itself again at its next call.
            let device = Connector::new(home.path(), mcp::NAME).device()?;
            let device = device.ok_or_else(|| Problem::new(Code::NotFound, "MCP is not set up."))?;
            daemon::connect(&home).await?.command(Command::RevokeDevice { device }).await?;
            terminal::print(line().plain("MCP clients are shut out until you run `crossing mcp setup`."))
        }
    }
}

/// It pairs itself at its first call, and never after it was revoked.
async fn connect() -> Result<Caller, Problem> {
    // Calls that arrive together must not each pair a device.
    static TURN: tokio::sync::Mutex<()> = tokio::sync::Mutex::const_new(());
    let _turn = TURN.lock().await;
    let home = Home::locate()?;
    let connector = Connector::new(home.path(), mcp::NAME);
    if connector.device()?.is_none() {
        connector.enrol(&daemon::connect(&home).await?, LABEL, DeviceKind::Assistant).await?;
    }
    match connector.connect().await {
        Err(problem) if problem.code == Code::Unreachable => {
            daemon::connect(&home).await?;
            connector.connect().await
        }
        result => result,
    }
}

async fn setup(withdraw: bool) -> Result<(), Problem> {
    let home = Home::locate()?;
    let owner = daemon::connect(&home).await?;
    Connector::new(home.path(), mcp::NAME).enrol(&owner, LABEL, DeviceKind::Assistant).await?;
    terminal::print(instructions(&home)?)?;
    let devices = crate::project::desktop(&owner).await?.devices;
    if devices.iter().any(|device| device.id == owner.device() && device.may_verify) {
        offer_to_withdraw(&owner, withdraw).await?;
    }
    Ok(())
}

fn instructions(home: &Home) -> Result<Page, Problem> {
    let server = json!({
        "command": daemon::own_exe()?.to_string_lossy(),
        "args": ["mcp"],
        "env": { "CROSSING_HOME": home.path().to_string_lossy() },
    });
    let server = quoted(&server.to_string());
    let mut page = Page::from(line().plain("The MCP server is paired. It can neither press Go nor verify."));
    for (client, add, skills) in [
        ("Claude Code", "claude mcp add-json --scope user", "~/.claude/skills"),
        ("OpenClaw", "openclaw mcp set", "~/.agents/skills"),
    ] {
        page.heading(&format!("For {client}:"));
        page.push(line().to(2).with(Tone::Accent, format!("{add} crossing {server}")));
        let skill = format!("mkdir -p {skills}/crossing && crossing mcp skill > {skills}/crossing/SKILL.md");
        page.push(line().to(2).with(Tone::Accent, skill));
    }
    page.heading("To have OpenClaw tell you when something needs you:");
    page.push(line().to(2).with(Tone::Accent, "crossing notify add openclaw --channel SERVICE --to YOU"));
    Ok(page)
}

async fn offer_to_withdraw(owner: &Connection, withdraw: bool) -> Result<(), Problem> {
    let risk = "An assistant that has your shell could also run `crossing verify`.";
    if !withdraw && !terminal::confirm(&format!("{risk} Withdraw the command line's right to verify?"))? {
        let problem = Problem::new(Code::Forbidden, risk).hint("Run `crossing mcp setup --withdraw`.");
        terminal::complain("Warning", Tone::Warn, &problem);
        return Ok(());
    }
    owner.command(Command::AllowVerdicts { device: owner.device(), allowed: false }).await?;
    terminal::print(line().plain("The command line may no longer verify. The app can grant it again."))
}
