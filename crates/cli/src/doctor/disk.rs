//! Room on the disk of Crossing's home.

use crossing_git::workspace::Room;
use crossing_model::{Code, Limits, Problem};

use super::{Desktop, Finding};
use crate::cannot;

pub fn check(desktop: &Desktop) -> Vec<Finding> {
    vec![Finding::of("disk", room(desktop))]
}

fn room(desktop: &Desktop) -> Result<String, Problem> {
    let home = desktop.home.path();
    let existing = home.ancestors().find(|folder| folder.exists()).unwrap_or(home);
    let room = Room::at(existing).map_err(cannot("measure the disk"))?;
    let wanted = desktop.config().map_or(Limits::default().free_disk_mb, |config| config.limits.free_disk_mb);
    let text = format!("{} MiB free for {}.", room.bytes >> 20, home.display());
    if !room.lacks(wanted) {
        return Ok(text);
    }
    Err(Problem::new(Code::DiskFull, format!("{text} Work waits for {wanted} MiB, and room for more files."))
        .hint("Free some space, or lower `free_disk_mb` under [limits]."))
}
