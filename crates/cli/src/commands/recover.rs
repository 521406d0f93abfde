//! `crossing devices recover`: the way back in when no device is left that can give the right to verify.
//!
//! It grants nothing that the owner's account lacks, since whoever can write the home can delete the CLI's key.
//! It asks at a terminal so that no script, and no agent of the owner's own, does it in passing.

use crossing_link::LocalDaemon;
use crossing_model::{Code, Problem};
use crossing_protocol::Command;

use crate::daemon;
use crate::home::Home;
use crate::terminal::{self, line};

const CONSENT: &str = "recover";

pub async fn recover() -> Result<(), Problem> {
    let refused = |why: &str| Problem::new(Code::Forbidden, format!("{why} Nothing was changed."));
    if !terminal::can_ask() {
        return Err(
            refused("Only the owner can recover the command line.").hint("Run it yourself, in a terminal.")
        );
    }
    let typed = terminal::answer(&format!(
        "This restarts the daemon, and pairs the command line as a new device that may verify. \
         Every device will list it.\nType \"{CONSENT}\" to go on."
    ))?;
    if typed != CONSENT {
        return Err(refused(&format!("That was not \"{CONSENT}\".")));
    }
    let home = Home::locate()?;
    // Before the end, so that whoever starts the next daemon starts it without the key.
    let old = LocalDaemon::forget_cli(home.path())?;
    daemon::end(&home).await?;
    let connection = daemon::connect(&home).await?;
    if let Some(device) = old {
        connection.command(Command::RevokeDevice { device }).await?;
    }
    terminal::print(
        line().plain("The command line may verify. `crossing pair` passes that on to a new device."),
    )
}
