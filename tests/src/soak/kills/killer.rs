//! Starts the daemon again and again, and picks the moment at which each one dies.
//!
//! A moment is a random point in a job, a command or a start-up, whose lengths it learns as it goes. So every phase
//! is hit and the work gets on, however fast the machine is. Nothing relies on the length of a pause.

use std::collections::BTreeMap;
use std::fmt;
use std::sync::atomic::Ordering;
use std::time::{Duration, Instant};

use rusqlite::{Connection, OpenFlags};

use super::daemon::{Daemon, Victims};
use super::oracle::Dirty;
use super::owner::Doings;
use crate::harness::Desk;

/// The full form hits each of these. All but the first two are kinds of job.
pub const PHASES: [&str; 12] = [
    "start-up",
    "command",
    "check-target",
    "plan",
    "attempt",
    "evidence",
    "review",
    "combine",
    "candidate",
    "build",
    "merge",
    "land",
];
const LOOK_EVERY: Duration = Duration::from_millis(2);
const FIRST_GUESS: Duration = Duration::from_millis(30);

/// A phase, and which of its kind.
type Doing = (String, u64);

pub struct Killer<'a> {
    desk: &'a Desk,
    dirty: &'a Dirty,
    random: fastrand::Rng,
    /// About this many kills are aimed at each phase of each goal.
    per_phase: u32,
    daemon: Option<Daemon>,
    /// How often each phase has been seen to end, and how long it took the last time.
    ends: BTreeMap<String, (u32, Duration)>,
    victims: BTreeMap<Victims, u32>,
    /// How many kills found each phase under way.
    pub hits: BTreeMap<String, u32>,
}

impl<'a> Killer<'a> {
    pub fn new(desk: &'a Desk, dirty: &'a Dirty, seed: u64, per_phase: u32) -> Self {
        let (ends, victims, hits) = Default::default();
        Self {
            desk,
            dirty,
            random: fastrand::Rng::with_seed(seed),
            per_phase,
            daemon: None,
            ends,
            victims,
            hits,
        }
    }

    /// Ever later, while the home is being made. A daemon runs afterwards.
    pub fn kill_the_first_starts(&mut self) {
        let mut life = Duration::ZERO;
        while !self.kill_a_start(life) {
            life += Duration::from_millis(2) + life / (2 * self.per_phase);
        }
        self.start();
    }

    /// A daemon runs before, and afterwards.
    pub fn kill_until(&mut self, doings: &Doings, is_over: impl Fn() -> bool) {
        while self.wait_for_a_moment(doings, &is_over) {
            let command = doings.command();
            self.kill();
            let mut phases: Vec<_> = jobs(&self.store()).into_iter().chain(command).map(|it| it.0).collect();
            phases.sort();
            phases.dedup();
            phases.into_iter().for_each(|phase| self.hit(phase));
            while self.random.u32(..10) == 0 {
                let life = self.moment_in("start-up");
                self.kill_a_start(life);
            }
            doings.kills.store(self.victims.values().sum(), Ordering::Relaxed);
            self.start();
        }
    }

    /// False if the owner was done first.
    fn wait_for_a_moment(&mut self, doings: &Doings, is_over: impl Fn() -> bool) -> bool {
        let (store, mut under_way) = (self.store(), BTreeMap::<Doing, (Instant, Option<Duration>)>::new());
        while !is_over() {
            let now: Vec<_> = jobs(&store).into_iter().chain(doings.command()).collect();
            for ((phase, _), (since, _)) in under_way.extract_if(.., |doing, _| !now.contains(doing)) {
                self.ended(&phase, since);
            }
            for doing in now {
                // The more often a phase comes in a goal, the less likely each time is to be hit.
                let wanted = self.per_phase * doings.goals.load(Ordering::Relaxed);
                let times = 1 + self.ends.get(&doing.0).map_or(0, |(times, _)| *times);
                under_way.entry(doing).or_insert_with_key(|(phase, _)| {
                    let is_aimed_at = self.random.u32(..wanted + times) < wanted && self.random.u32(..8) > 0;
                    (Instant::now(), is_aimed_at.then(|| self.moment_in(phase)))
                });
            }
            if under_way.values().any(|(since, moment)| moment.is_some_and(|it| since.elapsed() >= it)) {
                return true;
            }
            std::thread::sleep(LOOK_EVERY);
        }
        false
    }

    fn moment_in(&mut self, phase: &str) -> Duration {
        self.ends.get(phase).map_or(FIRST_GUESS, |(_, length)| *length).mul_f64(self.random.f64())
    }

    fn ended(&mut self, phase: &str, since: Instant) {
        let (times, length) = self.ends.entry(phase.to_owned()).or_default();
        (*times, *length) = (*times + 1, since.elapsed());
    }

    fn hit(&mut self, phase: String) {
        *self.hits.entry(phase).or_default() += 1;
    }

    /// Whether it had come to listen.
    fn kill_a_start(&mut self, life: Duration) -> bool {
        self.daemon = Some(Daemon::spawn(self.desk));
        std::thread::sleep(life);
        let listened = self.kill().listens();
        self.hit(if listened { "just started" } else { "start-up" }.into());
        listened
    }

    fn start(&mut self) {
        let since = Instant::now();
        self.daemon = Some(Daemon::start(self.desk));
        self.ended("start-up", since);
    }

    fn kill(&mut self) -> Daemon {
        let mut daemon = self.daemon.take().unwrap();
        let victims = self.random.choice([Victims::Nobody, Victims::Git, Victims::AllChildren]).unwrap();
        daemon.kill(victims);
        *self.victims.entry(victims).or_default() += 1;
        assert_eq!(self.dirty.touched_files(self.desk), [""; 0], "after {self}");
        daemon
    }

    /// It cannot write, and is closed before each kill, so recovering the store is left to the daemon.
    fn store(&self) -> Connection {
        Connection::open_with_flags(self.desk.home.join("crossing.db"), OpenFlags::SQLITE_OPEN_READ_ONLY)
            .unwrap()
    }
}

fn jobs(store: &Connection) -> Vec<Doing> {
    let query = "SELECT value ->> '$.kind.kind', value ->> '$.id' FROM projects, json_each(state, '$.jobs')";
    let mut query = store.prepare(query).unwrap();
    let jobs = query.query_map([], |row| Ok((row.get(0)?, row.get::<_, i64>(1)? as u64)));
    jobs.unwrap().map(Result::unwrap).collect()
}

impl fmt::Display for Killer<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let kills: u32 = self.victims.values().sum();
        write!(f, "{kills} kills, which took along {:?} and hit {:?}", self.victims, self.hits)
    }
}
