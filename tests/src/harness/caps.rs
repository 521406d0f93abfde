//! The binary under caps on memory and on CPU time, which no load on the machine changes.

use std::process::Command;

use super::{Desk, binary};

const MEMORY_MIB: u32 = 1024;
const CPU_SECONDS: u32 = 10;

impl Desk {
    /// As `with_config`, with the daemon and each command under the caps.
    pub fn with_caps(more: &str) -> Self {
        Self::empty().under_caps(3 * CPU_SECONDS).start_project(more)
    }

    /// For the daemon and the commands that start from now on, and each process that they start.
    pub fn under_caps(mut self, cpu_seconds: u32) -> Self {
        self.cpu_cap = Some(cpu_seconds);
        self
    }

    pub(super) fn crossing(&self) -> Command {
        self.cpu_cap.map_or_else(|| self.command(binary("crossing")), |seconds| self.capped_at(seconds))
    }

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
