//! The binary under caps on memory and on CPU time, which no load on the machine changes.

use std::process::Command;

use super::{Desk, binary};

const MEMORY_MIB: u32 = 1024;
const CPU_SECONDS: u32 = 10;

impl Desk {
    /// `crossing`, which is killed if it needs much of either.
    pub fn capped(&self) -> Command {
        self.capped_at(CPU_SECONDS)
    }

    pub fn capped_at(&self, cpu_seconds: u32) -> Command {
        let mut command = self.command("sh");
        let caps = format!("ulimit -t {cpu_seconds}; ulimit -d {}; exec \"$0\" \"$@\"", MEMORY_MIB * 1024);
        // Each thread's stack counts as memory, and there would be one for each core.
        command.env("TOKIO_WORKER_THREADS", "2").args(["-c", &caps]).arg(binary("crossing"));
        command
    }
}
