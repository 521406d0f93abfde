//! A daemon that can be killed while it starts, and while other threads use its desk.

use std::io::{BufRead, BufReader};
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::process::{Child, ChildStdout, Stdio};

use rustix::process::{Pid, Signal, kill_process, kill_process_group};

use crate::harness::{Desk, binary, usage};

/// Who dies with the daemon.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Victims {
    Nobody,
    Git,
    AllChildren,
}

pub struct Daemon {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Daemon {
    pub fn spawn(desk: &Desk) -> Self {
        let log = std::fs::File::options().create(true).append(true).open(desk.log()).unwrap();
        let mut serve = desk.command(binary("crossing"));
        let mut process =
            serve.arg("serve").process_group(0).stdout(Stdio::piped()).stderr(log).spawn().unwrap();
        Self { output: BufReader::new(process.stdout.take().unwrap()), process }
    }

    pub fn start(desk: &Desk) -> Self {
        let mut daemon = Self::spawn(desk);
        assert!(daemon.listens(), "the daemon does not start");
        daemon
    }

    /// Waits until it does, or is dead. Of a dead one, whether it did.
    pub fn listens(&mut self) -> bool {
        self.output.fill_buf().unwrap().starts_with(b"listening on ")
    }

    pub fn is_dead(&mut self) -> bool {
        self.process.try_wait().unwrap().is_some()
    }

    pub fn kill(&mut self, victims: Victims) {
        let leader = Pid::from_child(&self.process);
        match victims {
            Victims::Nobody => kill_process(leader, Signal::KILL).unwrap(),
            Victims::Git => kill_process_group(leader, Signal::KILL).unwrap(),
            Victims::AllChildren => {
                // So that the daemon neither starts another meanwhile, nor sees one die.
                kill_process_group(leader, Signal::STOP).unwrap();
                for member in usage::tree(self.process.id()) {
                    let member = Pid::from_raw(member.cast_signed()).unwrap();
                    // Few lead a group, and any may have ended.
                    let _ = kill_process_group(member, Signal::KILL)
                        .or_else(|_| kill_process(member, Signal::KILL));
                }
            }
        }
        assert_eq!(self.process.wait().unwrap().signal(), Some(9), "the daemon has ended by itself");
    }
}

impl Drop for Daemon {
    fn drop(&mut self) {
        self.process.kill().and_then(|()| self.process.wait()).unwrap();
    }
}
