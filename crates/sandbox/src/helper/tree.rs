//! Everything that descends from the helper.

use std::io;
use std::os::unix::process::CommandExt;
use std::path::PathBuf;
use std::process::{Child, Command};
use std::sync::{Mutex, MutexGuard};
use std::time::{Duration, Instant};

use rustix::io::Errno;
use rustix::process::{self, Pid, Signal, WaitOptions};

use crate::environment::MARK;
use crate::undo::undo_with;

/// After this, what is left cannot be killed: it changed its user, or is stuck in the kernel.
const PATIENCE: Duration = Duration::from_secs(2);
/// A machine that is short of memory can hold the helper up for all of that time, before it has killed anything.
const FEWEST_ROUNDS: u32 = 100;

pub struct Tree {
    mark: String,
    /// The process groups started. The lock keeps anything from starting while the tree is killed.
    groups: Mutex<Vec<Pid>>,
    /// A shell, and the file of commands that it runs once the tree is dead.
    undo: Mutex<Option<(Command, PathBuf)>>,
}

impl Tree {
    pub fn new(mark: &str, undo: Option<(Command, PathBuf)>) -> io::Result<Self> {
        // Away from the daemon's terminal, whose Ctrl-C would end the helper alone. It may be there already.
        let _ = process::setsid();
        #[cfg(target_os = "linux")]
        {
            // Orphans come here, and nothing inside can trace the helper or take its socket.
            process::set_child_subreaper(Some(process::getpid()))?;
            process::set_dumpable_behavior(process::DumpableBehavior::NotDumpable)?;
        }
        Ok(Self { mark: mark.to_owned(), groups: Mutex::default(), undo: undo.into() })
    }

    /// Starts it in a group of its own, so that its `kill 0` spares the helper.
    pub fn spawn(&self, mut command: Command) -> io::Result<Child> {
        let mut groups = self.lock();
        let child = command.env(MARK, &self.mark).process_group(0).spawn()?;
        groups.push(Pid::from_child(&child));
        Ok(child)
    }

    /// Its status as a shell would give it. Orphans that end meanwhile are reaped.
    pub fn wait_for(&self, child: &Child) -> io::Result<u8> {
        loop {
            match process::wait(WaitOptions::empty()) {
                Ok(Some((pid, status))) if pid == Pid::from_child(child) => {
                    let by_signal = || 128 + status.terminating_signal().unwrap_or(0);
                    return Ok(status.exit_status().unwrap_or_else(by_signal) as u8);
                }
                Ok(_) | Err(Errno::INTR) => {}
                Err(errno) => {
                    // If another thread is ending the tree and reaped it, let that finish.
                    drop(self.lock());
                    return Err(errno.into());
                }
            }
        }
    }

    pub fn kill(&self) {
        self.sweep(&self.lock());
    }

    /// Kills the tree and ends the helper. `last_word` is not said if another thread got here first.
    pub fn exit<T>(&self, last_word: impl FnOnce() -> T) -> ! {
        let groups = self.lock();
        last_word();
        // When process 1 ends, the kernel kills its whole namespace.
        if !process::getpid().is_init() {
            self.sweep(&groups);
        }
        if let Some((shell, file)) = self.undo.lock().expect("no panic holds the tree").take() {
            undo_with(shell, &file);
        }
        std::process::exit(0)
    }

    fn lock(&self) -> MutexGuard<'_, Vec<Pid>> {
        self.groups.lock().expect("no panic holds the tree")
    }

    /// A kill fails only for a process that has ended or is out of reach, and neither can be helped.
    fn sweep(&self, groups: &[Pid]) {
        if !cfg!(target_os = "linux") {
            for pid in self.listed_by_ps() {
                let _ = process::kill_process(pid, Signal::KILL);
            }
            for group in groups {
                let _ = process::kill_process_group(*group, Signal::KILL);
            }
            return;
        }
        // Each round's orphans become children for the next.
        let (deadline, mut rounds) = (Instant::now() + PATIENCE, 0);
        while rounds < FEWEST_ROUNDS || Instant::now() < deadline {
            match process::wait(WaitOptions::NOHANG) {
                Err(Errno::CHILD) => return,
                Ok(Some(_)) => {}
                Ok(None) | Err(_) => {
                    rounds += 1;
                    for child in children_in_proc() {
                        let _ = process::kill_process_group(child, Signal::KILL);
                        let _ = process::kill_process(child, Signal::KILL);
                    }
                    std::thread::sleep(Duration::from_millis(1));
                }
            }
        }
    }

    /// On macOS an orphan goes to launchd, and only its environment tells whose it was.
    fn listed_by_ps(&self) -> Vec<Pid> {
        let table =
            Command::new("/bin/ps").args(["-AEww", "-o", "pid=", "-o", "ppid=", "-o", "command="]).output();
        let table = table.map(|output| output.stdout).unwrap_or_default();
        let own = process::getpid().as_raw_pid();
        let found = descendants(&String::from_utf8_lossy(&table), own, &format!("{MARK}={}", self.mark));
        found.into_iter().filter_map(Pid::from_raw).collect()
    }
}

fn children_in_proc() -> impl Iterator<Item = Pid> {
    let own = process::getpid().as_raw_pid();
    std::fs::read_dir("/proc").into_iter().flatten().flatten().filter_map(move |entry| {
        let pid = entry.file_name().to_str()?.parse().ok()?;
        let stat = std::fs::read(entry.path().join("stat")).ok()?;
        // The name, in brackets, may hold anything. The state and the parent follow it.
        let parent: i32 =
            String::from_utf8_lossy(&stat).rsplit_once(") ")?.1.split(' ').nth(1)?.parse().ok()?;
        Pid::from_raw(pid).filter(|_| parent == own)
    })
}

/// From lines of `PID PARENT COMMAND ENVIRONMENT`: those that carry `mark`, and all below them or `root`.
fn descendants(table: &str, root: i32, mark: &str) -> Vec<i32> {
    let row = |line: &str| -> Option<(i32, i32, bool)> {
        let mut words = line.split_whitespace();
        Some((words.next()?.parse().ok()?, words.next()?.parse().ok()?, words.any(|word| word == mark)))
    };
    let mut rest: Vec<_> = table.lines().filter_map(row).filter(|(pid, ..)| *pid != root).collect();
    let mut found = Vec::new();
    while let Some(index) =
        rest.iter().position(|(_, parent, marked)| *marked || *parent == root || found.contains(parent))
    {
        found.push(rest.remove(index).0);
    }
    found
}

#[cfg(test)]
mod tests {
    #[test]
    fn marked_orphans_and_their_children_belong_to_the_tree() {
        let table = "  1 0 launchd\n 10 9 crossing M=7.\n 11 10 bash\n 5 20 sleep\n 20 1 node M=7. A=b\n 30 1 node M=77.\n";
        assert_eq!(super::descendants(table, 10, "M=7."), [11, 20, 5]);
    }
}
