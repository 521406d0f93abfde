// Generated from crates/protocol by `make generate`. Do not edit.

export const PROTOCOL = 1;
export const HOLD_MILLIS = 5000;
export const HEARTBEAT_SECONDS = 5;
export const MAX_REQUEST_BYTES = 8388608;
export const MAX_SPEC_BYTES = 524288;
export const MAX_PICTURE_SIDE = 2000;
export const MAX_PICTURE_BYTES = 20971520;
export const TAKE_RATE = 16000;
export const MAX_TAKE_SECONDS = 1800;
export const MAX_PART_BYTES = 262144;

export type Account = {
/**
 * The id of an API key in Crossing's home.
 */
key: string, app: AppleApp,
/**
 * The id of the internal group that builds are added to.
 */
group: string,
/**
 * The owner's email address as a tester.
 */
owner: string, };

/**
 * One line of a trace. The latest is shown live.
 */
export type Activity = { "kind": "prompt", text: string, } | { "kind": "said", text: string, } | { "kind": "tool", name: string, detail: string, } | { "kind": "tool-result", output: string, failed: boolean, } | { "kind": "step", step: Step, detail: string,
/**
 * One command may run on the commit and on the base at once.
 */
on_base: boolean, } | { "kind": "observed", observed: Observation, } | { "kind": "notice", text: string, };

/**
 * The latest thing that a running job did: `said`, `tool`, `step` or `notice`, cut to one line.
 */
export type ActivityView = { at: Timestamp, activity: Activity, };

/**
 * One agent's login on the window's own computer. It holds no secret.
 */
export type AgentLogin = {
/**
 * Its program, by which `crossing agent` knows it.
 */
agent: string, name: string, installed: boolean, login: LoginKind | null, };

export type Answer = {
/**
 * Absent when the owner gave advice unasked.
 */
question: string | null, text: string, at: Timestamp, };

export type AppleApp = { id: string, name: string, bundle_id: string, locale: string, };

export type AskState = { "kind": "open" } | { "kind": "answered", answer: string, spec: string | null, } | { "kind": "failed", failure: Failure, } | { "kind": "trouble", problem: Problem, } | { "kind": "rate-limited", until: Timestamp | null, } | { "kind": "stopped" };

export type AskView = {
/**
 * Its answer, as the text of a new spec.
 */
spec: string | null,
/**
 * Its agent is at work, so `job` names an `activity` view.
 */
running: boolean,
/**
 * From 1.
 */
number: number, text: string, asked_at: Timestamp,
/**
 * The latest run of its agent.
 */
job: JobId | null, runs: number, usage: Usage, state: AskState, };

/**
 * Oldest first.
 */
export type AsksView = { asks: Array<AskView>, };

export type Attempt = {
/**
 * From 1, and never reused.
 */
number: number, by: Writer,
/**
 * The jobs whose traces tell its story: the agent's, the evidence, then the reviews.
 */
jobs: Array<JobId>, started_at: Timestamp, ended_at: Timestamp | null, usage: Usage, report: Report | null, commit: CommitId | null, tree: string | null, outcome: Outcome | null, };

export type AttemptTrace = { lines: Array<ActivityView>,
/**
 * From 1, and never reused.
 */
number: number, by: Writer,
/**
 * The jobs whose traces tell its story: the agent's, the evidence, then the reviews.
 */
jobs: Array<JobId>, started_at: Timestamp, ended_at: Timestamp | null, usage: Usage, report: Report | null, commit: CommitId | null, tree: string | null, outcome: Outcome | null, };

/**
 * The counts say how much was checked.
 */
export type AuditView = { features: number, blobs: number, verdicts: number, merges: number, faults: Array<Fault>, };

export type BehindView = { branch: string, remote: string,
/**
 * How many the remote has that the branch lacks. Zero where work is based on the remote, or there is none.
 */
commits: number, };

export type Block = { "kind": "question", question: string, } | { "kind": "attempts", attempts: number, last: Failure | null, } | { "kind": "conflict-fixes", fix: Fix, } | { "kind": "no-progress", stall: Stall, last: Failure, } | { "kind": "taken", branch: Branch | null, last: Failure | null, } | { "kind": "imported", reason: string | null, } | { "kind": "not-measured", failure: Failure, } | { "kind": "nothing-kept", conclusion: Conclusion, } | { "kind": "not-taken", problem: Problem, };

export type Bound = "at-least" | "at-most";

export type Brake = "time" | "money" | "tokens" | "daily-tokens";

/**
 * A branch of the owner's repository.
 */
export type Branch = { name: string,
/**
 * The files in which it starts with conflict markers.
 */
conflicts: Array<string>, };

/**
 * What a goal has used, beside what it may.
 */
export type Budget = { seconds: number, max_seconds: number, usage: Usage, max_usd: number, max_tokens: number,
/**
 * In the last 24 hours, of all the project's goals or, where that has less left, of its trigger's.
 */
daily_tokens: number, max_daily_tokens: number | null,
/**
 * For each feature.
 */
max_attempts: number,
/**
 * How long an agent may show no sign of life.
 */
max_silence_seconds: number, };

export type BuildActions = { stop: boolean,
/**
 * It is the newest of its name, and failed or was stopped.
 */
retry: boolean, fix: boolean, };

export type BuildFailure = { "kind": "target-red", failure: Failure, } | { "kind": "step", observed: Observation, } | { "kind": "output", detail: string, } | { "kind": "trouble", problem: Problem, };

/**
 * Counts from 1 in its project. That of a build which was begun is never reused.
 */
export type BuildId = number;

export type BuildKind = "web" | "apk" | "testflight";

/**
 * The reply to it, for the browser of the device that asked.
 */
export type BuildLink = { url: string, expires_at: Timestamp, };

/**
 * The candidate's checks, and then the build's own commands.
 */
export type BuildLogView = { lines: Array<ActivityView>, };

/**
 * What lies in a build's folder.
 */
export type BuildOutput = { "kind": "folder", bytes: number, } | { "kind": "server", bytes: number, } | { "kind": "file", name: string, bytes: number, sha256: Digest, };

export type BuildStatus = "checking" | "building" | "publishing" | "disk-full" | "ready" | "failed" | "stopped" | "removed";

/**
 * Enough of a build to name it, and to open it.
 */
export type BuildSummary = { id: BuildId,
/**
 * What the owner knows it by: a store's build number, or else its id.
 */
number: string, name: string, kind: BuildKind, state: BuildStatus,
/**
 * The candidate's, once that has passed the checks.
 */
commit: CommitId | null, output: BuildOutput | null, upload: UploadView | null, };

export type BuildView = { features: Array<BuiltFeatureView>,
/**
 * They could not join the candidate.
 */
left_out: Array<BuiltFeature>, failure: BuildFailure | null,
/**
 * `failure`, as an English sentence.
 */
reason: string | null,
/**
 * Names the `activity` view.
 */
job: JobId | null, started_at: Timestamp,
/**
 * A new value is worth a notification.
 */
ended_at: Timestamp | null, can: BuildActions, id: BuildId,
/**
 * What the owner knows it by: a store's build number, or else its id.
 */
number: string, name: string, kind: BuildKind, state: BuildStatus,
/**
 * The candidate's, once that has passed the checks.
 */
commit: CommitId | null, output: BuildOutput | null, upload: UploadView | null, };

export type BuildsView = { project: ProjectId,
/**
 * Of each `[[build]]` in the `crossing.toml` that was read last.
 */
names: Array<string>,
/**
 * Newest first.
 */
builds: Array<BuildView>,
/**
 * Present once it is set up.
 */
testflight: TestFlightView | null, };

export type BuiltFeature = { id: FeatureId, title: string, commit: CommitId, };

export type BuiltFeatureView = {
/**
 * Absent once its goal is history.
 */
status: Status | null,
/**
 * The feature has moved on to another commit.
 */
stale: boolean, id: FeatureId, title: string, commit: CommitId, };

/**
 * A build, as one feature's card sees it.
 */
export type CardBuild = {
/**
 * The commit of the feature that is in it.
 */
holds: CommitId,
/**
 * That is not the commit on the card.
 */
stale: boolean, id: BuildId,
/**
 * What the owner knows it by: a store's build number, or else its id.
 */
number: string, name: string, kind: BuildKind, state: BuildStatus,
/**
 * The candidate's, once that has passed the checks.
 */
commit: CommitId | null, output: BuildOutput | null, upload: UploadView | null, };

export type CardView = { project: ProjectId, goal_title: string,
/**
 * What its maker is called.
 */
agent: string, evidence: Evidence | null,
/**
 * What a verdict signs, with `commit`.
 */
evidence_digest: Digest | null,
/**
 * Who wrote its latest commit.
 */
by: Writer,
/**
 * The agent's claim. Not evidence.
 */
report: Report | null,
/**
 * Oldest first. A card that comes back leads with the last note.
 */
verdicts: Array<GivenVerdict>,
/**
 * The last of them no longer counts, since its device was revoked before the merge.
 */
voided: boolean, answers: Array<Answer>,
/**
 * Oldest first. Failed ones show what was caught.
 */
history: Array<Attempt>, merged_as: CommitId | null,
/**
 * The one that merged it.
 */
pull_request: Opened | null,
/**
 * At most one of each name.
 */
builds: Array<CardBuild>, goal: GoalId, status: Status, commit: CommitId | null, attempts: number,
/**
 * `why`, as an English sentence.
 */
reason: string | null, why: Why | null,
/**
 * What is running for it now.
 */
running: Running | null,
/**
 * Its branch is being made for the owner.
 */
taking: boolean,
/**
 * Its number, in a goal that goes turn by turn.
 */
turn: number | null, until: UntilView | null,
/**
 * The planner has yet to add its scenarios or its files.
 */
unplanned: boolean,
/**
 * What it was in the checklist that it came from.
 */
listed?: Listing, usage: Usage, can: FeatureActions, id: FeatureId, title: string, description: string | null,
/**
 * Lower goes first.
 */
priority: number, dependencies: Array<FeatureId>,
/**
 * A feature that names none may change any file, and so overlaps every other.
 */
files_owned: Array<string>, test_scenarios: Array<Scenario>, };

/**
 * The reply to `POST /api/challenge`. It can be answered once, within a minute.
 */
export type Challenge = { nonce: string, };

export type Change = "added" | "modified" | "deleted" | "mode";

/**
 * One message of the stream. With nothing in it, it is a heartbeat.
 */
export type Changes = { cursor: Cursor,
/**
 * `put` is everything: forget the rest.
 */
reset: boolean, put: Array<[ViewKey, View]>, removed: Array<ViewKey>, };

export type ChannelView = { id: number, service: PushService,
/**
 * The device that it ends with.
 */
device: DeviceId | null,
/**
 * Of ntfy: the topic's address, with no password. Of OpenClaw: the hook's.
 */
url: string | null,
/**
 * Of ntfy: the link that subscribes its Android app.
 */
subscribe: string | null, language: NoticeLanguage,
/**
 * Its pushes say what is waiting, and not only that something is.
 */
titles: boolean,
/**
 * Nothing is sent until the owner gives a key for its service.
 */
needs_key: boolean,
/**
 * Why it keeps failing.
 */
problem: Problem | null,
/**
 * It failed, and is left alone until then.
 */
retry_at: Timestamp | null,
/**
 * When its service last accepted a push.
 */
sent_at: Timestamp | null, test: PushTest | null, };

export type Checklist = {
/**
 * The name of its file.
 */
name: string, title: string | null,
/**
 * What it says of the whole.
 */
about: string | null, items: Array<ChecklistItem>,
/**
 * Oldest first.
 */
handoff: Array<Handoff>, ideas: Array<string>,
/**
 * The name of the review profile that chose its items' layers.
 */
profile: string | null,
/**
 * The text of its file and of those beside it, by name, which an export starts from.
 */
files: { [key in string]: string }, };

export type ChecklistItem = {
/**
 * Its `id` is the one that an earlier export gave it, if any. Its `dependencies` are as the file has them.
 */
plan: PlannedFeature, state: ItemState,
/**
 * Its `parts` are as the file has them.
 */
listed: Listing, };

/**
 * All of it is outside text.
 */
export type CiFailure = { name: string, url: string,
/**
 * What led up to the error.
 */
log: string, };

export type Claim = { run: string, exit: number, } | { file: string, };

/**
 * A claim that held when it was rechecked.
 */
export type ClaimResult = { claim: Claim, observed: Observation | null, };

export type Code = "unpaired" | "revoked" | "forbidden" | "not-found" | "invalid" | "too-large" | "bad-config" | "bad-plan" | "bad-signature" | "wrong-state" | "moved-on" | "plan-changed" | "stop-not-seen" | "busy" | "unreachable" | "login" | "disk-full" | "other-testers" | "no-group" | "export-documents" | "export-review" | "environment" | "update-app" | "update-desktop" | "internal";

export type Command = { "kind": "project", project: ProjectId,
/**
 * The project's `stops`, as the device had seen it when the owner acted.
 */
stops_seen: number, command: ProjectCommand, } | { "kind": "add-project", path: string, } | { "kind": "move-project", project: ProjectId, path: string, } | { "kind": "forget-project", project: ProjectId, } | { "kind": "revoke-device", device: DeviceId, } | { "kind": "allow-verdicts", device: DeviceId, allowed: boolean, } | { "kind": "push", command: PushCommand, } | { "kind": "shutdown" };

/**
 * A full git object name.
 */
export type CommitId = string;

export type Conclusion = "already-met" | "met" | "out-of-rounds" | "no-progress" | "not-met";

export type Condition = { run: string,
/**
 * Without one, the condition is that the command exits 0.
 */
threshold: Threshold | null,
/**
 * At most, since the owner last had a say.
 */
rounds: number,
/**
 * More files that do the measuring.
 */
protect: Array<string>,
/**
 * Files that a round may change, though they look as if they did the measuring.
 */
allow: Array<string>, };

export type Crash = { excerpt: string, log: Digest | null, };

/**
 * How far a replica has got. Counts compare only within one `epoch`, which is one run of the daemon.
 */
export type Cursor = { epoch: string, count: number, };

/**
 * For any 24 hours. Some agents report no tokens, so the goals are counted too.
 */
export type DailyBudget = { tokens: number, goals: number, };

export type Decision = "verified" | "sent-back";

/**
 * What one device calls a desktop that it has paired with.
 */
export type DesktopId = string;

export type DesktopView = { name: string, version: string, projects: Array<ProjectEntry>, devices: Array<Device>, push: PushView, reach: Reach, };

export type Device = { id: DeviceId, name: string, kind: DeviceKind, key: PublicKey, may_verify: boolean, paired_at: Timestamp,
/**
 * A revoked device is kept, because its key is what old verdicts are checked with.
 */
revoked: boolean, };

/**
 * Derived from the device's public key.
 */
export type DeviceId = string;

export type DeviceKind = "phone" | "window" | "browser" | "cli" | "connector" | "assistant";

/**
 * A SHA-256 in lowercase hex. It names a blob.
 */
export type Digest = string;

/**
 * The verdict that a later one on the same commit has come too late for.
 */
export type EarlierVerdict = { feature: FeatureId, decision: Decision, device_name: string, at: Timestamp, };

/**
 * Turns one JSON value into another.
 */
export type Edit = { "value": unknown } | { "members": Array<[string, Edit]> } | { "items": Array<[number, Edit]> } | { "splice": [number, number, unknown[]] };

/**
 * One message of a stream that was asked for edits.
 */
export type EditedChanges = {
/**
 * Each stands for a `put`, and applies to the view as this very stream last gave it.
 */
edits?: Array<[ViewKey, Edit]>, cursor: Cursor,
/**
 * `put` is everything: forget the rest.
 */
reset: boolean, put: Array<[ViewKey, View]>, removed: Array<ViewKey>, };

/**
 * The owner's legal declaration for export compliance.
 */
export type Encryption = "exempt" | "non-exempt";

export type Evidence = { commit: CommitId, base: CommitId, at: Timestamp, checks: Array<Observation>, claims: Array<ClaimResult>, scenarios: Array<ScenarioProof>,
/**
 * The manifest. Screens that changed come first.
 */
screenshots: Array<Screenshot>, files: Array<FileChange>,
/**
 * Files outside the plan that the maker asked for and was granted.
 */
extra_files: Array<ExtraFile>,
/**
 * Changed files that `[workspace] shared` opens to every feature.
 */
shared_files: Array<string>,
/**
 * Tests that the change removes or skips, by path and line.
 */
weakened_tests: Array<WeakenedTest>,
/**
 * Changed files that say what the checks run, such as a check's script or a test runner's settings.
 */
check_files: Array<string>,
/**
 * Files of the commit that were no longer as committed once the checks had run.
 */
rewritten_files: Array<string>,
/**
 * For a feature that comes back.
 */
since: Since | null,
/**
 * The condition of its goal, at this commit.
 */
measured: Measurement | null,
/**
 * Opinions, not evidence. Every layer, in order.
 */
reviews: Array<Review>, };

export type ExtraFile = { path: string, why: string, };

export type Failure = { "kind": "agent-failed", detail: string, } | { "kind": "timed-out", seconds: number, } | { "kind": "silent", seconds: number, } | { "kind": "looping", call: string, } | { "kind": "no-report" } | { "kind": "bad-report", detail: string, } | { "kind": "unfinished" } | { "kind": "empty-change" } | { "kind": "bad-tree", detail: string, } | { "kind": "conflict-markers", paths: Array<string>, } | { "kind": "changed-config" } | { "kind": "outside-owned", paths: Array<string>, } | { "kind": "owned-by-other", path: string, owner: FeatureId, } | { "kind": "false-claim", claimed: number, observed: Observation, } | { "kind": "missing-file", path: string, } | { "kind": "setup", observed: Observation, } | { "kind": "check", observed: Observation, } | { "kind": "scenario", observed: Observation, } | { "kind": "not-proved", commands: Array<string>, } | { "kind": "screenshot", detail: string, observed: Observation, } | { "kind": "changed-measure", paths: Array<string>, } | { "kind": "not-measured", why: Unread, observed: Observation, } | { "kind": "no-better", value: number, best: number, observed: Observation, } | { "kind": "review", layer: ReviewLayer, findings: Array<Finding>, };

/**
 * All but the first are thrown away.
 */
export type Fate = "kept" | "worse" | "no-better" | "failed-checks" | "changed-measure" | "not-measured" | "failed";

export type Fault = { feature: FeatureId,
/**
 * A sentence.
 */
text: string, };

export type FeatureActions = { verify: boolean, send_back: boolean, answer: boolean, retry: boolean, drop: boolean, try_first: boolean,
/**
 * Its goal takes another instruction.
 */
next_turn: boolean, revert: boolean, };

/**
 * Chosen by the plan, and unique in its project.
 */
export type FeatureId = string;

export type FeatureView = { goal: GoalId, status: Status, commit: CommitId | null, attempts: number,
/**
 * `why`, as an English sentence.
 */
reason: string | null, why: Why | null,
/**
 * What is running for it now.
 */
running: Running | null,
/**
 * Its branch is being made for the owner.
 */
taking: boolean,
/**
 * Its number, in a goal that goes turn by turn.
 */
turn: number | null, until: UntilView | null,
/**
 * The planner has yet to add its scenarios or its files.
 */
unplanned: boolean,
/**
 * What it was in the checklist that it came from.
 */
listed?: Listing, usage: Usage, can: FeatureActions, id: FeatureId, title: string, description: string | null,
/**
 * Lower goes first.
 */
priority: number, dependencies: Array<FeatureId>,
/**
 * A feature that names none may change any file, and so overlaps every other.
 */
files_owned: Array<string>, test_scenarios: Array<Scenario>, };

export type FeedbackView = {
/**
 * Absent if another tool uploaded the build, or it is no longer listed.
 */
build: BuildId | null, commit: CommitId | null,
/**
 * Those that can be sent back, and are still at the commit that the tester had.
 */
features: Array<BuiltFeature>,
/**
 * The note of a send-back, or the spec of a goal. Either takes the feedback out of the inbox.
 */
spec: Spec, id: string, at: Timestamp,
/**
 * Apple's name for the build, and its number.
 */
apple_build: string, number: string, tester: string,
/**
 * Empty for an anonymous tester.
 */
email: string, device: string, comment: string, pictures: Array<Digest>, crash: Crash | null, };

/**
 * A rename is a deletion and an addition, so that ownership sees both paths.
 */
export type FileChange = { path: string, change: Change, kind: FileKind, added: number, removed: number,
/**
 * A blob with this file's unified diff, from its first `@@` line. Absent when there is no text to show.
 */
patch: Digest | null, };

export type FileKind = "text" | "binary" | "symlink" | "submodule";

export type Finding = {
/**
 * It sends the work back.
 */
serious: boolean, file: string | null, line: number | null, text: string, };

export type Fix = { "kind": "sent-back", note: string, } | { "kind": "replanned" } | { "kind": "conflict", with: Array<FeatureId>, paths: Array<string>, } | { "kind": "merge-failed", failure: Failure, } | { "kind": "ci-failed", ci: CiFailure, } | { "kind": "replay-failed", failure: Failure, };

export type FoundFeature = { id: FeatureId, title: string, status: Status, };

export type FoundGoal = { goal: GoalSummary,
/**
 * The part of its spec with a word that its title lacks.
 */
excerpt: string | null,
/**
 * The first of its features that match best.
 */
features: Array<FoundFeature>,
/**
 * How many more match as well as those.
 */
more_features: number, };

export type GitOperation = "rebase" | "merge" | "bisect" | "cherry-pick" | "revert";

/**
 * A verdict that the daemon accepted.
 */
export type GivenVerdict = { device: DeviceId, device_name: string, at: Timestamp, build: TriedBuild | null, signature: Signature, feature: FeatureId, commit: CommitId, evidence: Digest, decision: Decision,
/**
 * Why it is sent back. Empty when it is verified.
 */
note: string,
/**
 * What the note points at. They are not signed: the desktop re-encodes each, which changes its digest.
 */
pictures?: Array<Picture>, };

export type GoalActions = { go: boolean, pause: boolean, resume: boolean, stop: boolean, discard: boolean, edit: boolean, revise: boolean, };

/**
 * Counts from 1 in its project.
 */
export type GoalId = number;

export type GoalSummary = { id: GoalId, title: string, origin: Origin | null,
/**
 * It has no planner.
 */
looping: Loop | null, stage: Stage, halt: Halt | null,
/**
 * A rate limit holds its agents back until then.
 */
resting_until: Timestamp | null,
/**
 * Why it is not advancing, as an English sentence.
 */
reason: string | null,
/**
 * Something in it can still advance without the owner.
 */
busy: boolean,
/**
 * Of its plan. A command on the plan carries this back.
 */
version: number,
/**
 * The planner has been asked to revise its plan.
 */
revising: boolean,
/**
 * Its plan does, or a revised plan, or the rest after the feature that was tried first.
 */
waits_for_go: boolean, started_at: Timestamp,
/**
 * Set when no agent can take it further without the owner. A new value is worth a notification.
 */
finished_at: Timestamp | null,
/**
 * One for each feature, in plan order.
 */
statuses: Array<Status>, budget: Budget, };

export type GoalView = { project: ProjectId,
/**
 * The planner's account of the spec.
 */
summary: string | null, spec: Spec,
/**
 * The planner's restatement of the spec.
 */
short_spec: string | null, questions: Array<Question>,
/**
 * The owner's later answers and wishes, which the plan follows.
 */
said: Array<Answer>, revision: RevisionView | null,
/**
 * The checklist that it came from.
 */
checklist?: Imported,
/**
 * What its maker is called.
 */
agent: string,
/**
 * The job that checks the target branch or plans.
 */
job: JobId | null,
/**
 * The planner's runs, oldest first.
 */
plannings: Array<PlanningRun>, features: Array<FeatureView>, can: GoalActions, id: GoalId, title: string, origin: Origin | null,
/**
 * It has no planner.
 */
looping: Loop | null, stage: Stage, halt: Halt | null,
/**
 * A rate limit holds its agents back until then.
 */
resting_until: Timestamp | null,
/**
 * Why it is not advancing, as an English sentence.
 */
reason: string | null,
/**
 * Something in it can still advance without the owner.
 */
busy: boolean,
/**
 * Of its plan. A command on the plan carries this back.
 */
version: number,
/**
 * The planner has been asked to revise its plan.
 */
revising: boolean,
/**
 * Its plan does, or a revised plan, or the rest after the feature that was tried first.
 */
waits_for_go: boolean, started_at: Timestamp,
/**
 * Set when no agent can take it further without the owner. A new value is worth a notification.
 */
finished_at: Timestamp | null,
/**
 * One for each feature, in plan order.
 */
statuses: Array<Status>, budget: Budget, };

export type Halt = { "kind": "paused" } | { "kind": "stopped", at: Timestamp, } | { "kind": "braked", brake: Brake, } | { "kind": "trouble", problem: Problem, };

/**
 * One entry of another tool's handoff log.
 */
export type Handoff = {
/**
 * The id in the checklist of the item that it is about.
 */
key: string | null, text: string, };

export type Heard = {
/**
 * Where the next part starts. A desktop that has restarted says 0.
 */
received: number, text: string,
/**
 * What follows `text`, and may still change.
 */
guess: string,
/**
 * How much of the model the desktop has, in percent, while it downloads it.
 */
download: number | null,
/**
 * `text` is all of it, and the device may delete the sound.
 */
done: boolean, };

/**
 * The merge goes on unasked when the cause is gone.
 */
export type Hold = { "kind": "operation", operation: GitOperation, worktree: string, } | { "kind": "files-in-the-way", paths: Array<string>, worktree: string, } | { "kind": "target-red", failure: Failure, } | { "kind": "pull-request", pull: PullStatus, } | { "kind": "trouble", problem: Problem, };

/**
 * Whether the web shell is served with the tailnet's certificate.
 */
export type Https = { "kind": "needs-app" } | { "kind": "off" } | { "kind": "fetching" } | { "kind": "denied" } | { "kind": "failed", why: string, } | { "kind": "ready", url: string, };

export type Idea = { id: IdeaId, title: string, spec: Spec, saved_at: Timestamp, };

/**
 * Counts from 1 in its project, and is never reused.
 */
export type IdeaId = number;

/**
 * Oldest first.
 */
export type IdeasView = { ideas: Array<Idea>, };

export type Image = { commit: CommitId, taken_at: Timestamp,
/**
 * The picture as captured.
 */
sha256: Digest,
/**
 * A small WebP copy.
 */
small: Digest, width: number, height: number, };

export type Imported = { name: string,
/**
 * Blobs, by file name.
 */
files: { [key in string]: Digest }, profile: string | null,
/**
 * How many of its items the project already had.
 */
known: number, repairs: Array<Repair>, };

/**
 * Something that needs the owner.
 */
export type InboxItem = { "kind": "verify", goal: GoalId, since: Timestamp, features: Array<Tile>,
/**
 * Those that hold all of them at these commits, and are ready or under way.
 */
builds: Array<BuildSummary>, } | { "kind": "blocked", goal: GoalId, since: Timestamp, feature: FeatureId, title: string, block: Block, } | { "kind": "build", since: Timestamp, build: BuildView, } | { "kind": "plan", goal: GoalId, } | { "kind": "stuck", goal: GoalId, } | { "kind": "testflight", item: TestFlightItem, } | { "kind": "trigger", name: TriggerName, halt: TriggerHalt, } | { "kind": "merge-waits", features: Array<FeatureId>, hold: Hold, };

/**
 * What `crossing init` did to a folder.
 */
export type Initialised = {
/**
 * Absent if it could not be registered.
 */
project: ProjectId | null,
/**
 * The text of the `crossing.toml` that it wrote. One that was there is kept.
 */
wrote: string | null,
/**
 * What must be put right before a goal can start.
 */
missing: Array<Problem>, warnings: Array<Problem>, };

/**
 * The reply to `POST /api/invitations`. All links carry the same secret, which pairs one device.
 */
export type Invitation = {
/**
 * `crossing://pair?…`, for the app.
 */
link: string,
/**
 * `http://127.0.0.1:PORT/#pair=SECRET`, for a browser on the desktop.
 */
web_link: string,
/**
 * For the QR code. Where the web shell has HTTPS it leads there, and the app reads it too. Otherwise it is `link`.
 */
phone_link: string, expires_at: Timestamp, };

export type ItemState = "open" | "finished" | "needs-fix" | "blocked" | "split" | "dropped";

/**
 * Counts from 1 in its project, and is never reused.
 */
export type JobId = number;

export type LinkState = "unpaired" | "connecting" | "online" | "offline" | "revoked";

/**
 * A build as App Store Connect lists it.
 */
export type Listed = { id: string, version: string, number: string, uploaded_at: Timestamp, expires_at: Timestamp | null, expired: boolean, };

/**
 * What a feature was in its checklist.
 */
export type Listing = {
/**
 * Its id there, which may be neither safe nor unique.
 */
key: string | null,
/**
 * The checklist never gives that id to another item, as Flywheel's does not.
 */
lasting: boolean, title: string,
/**
 * Why it was blocked, or needed a fix.
 */
reason: string | null, parts: Array<FeatureId>,
/**
 * The layers that the review profile allows.
 */
reviews: Array<ReviewLayer> | null, };

export type LoginKind = { subscription: boolean, source: LoginSource, };

export type LoginSource = { "kind": "saved" } | { "kind": "variable", "name": string } | { "kind": "borrowed" };

/**
 * All the settings of such a goal.
 */
export type Loop = { "kind": "turns" } | { "kind": "until", condition: Condition, };

/**
 * The command at one commit.
 */
export type Measurement = { met: boolean, value: number | null,
/**
 * What the value was read from.
 */
line: string | null,
/**
 * Why it says nothing either way.
 */
unread: Unread | null, observed: Observation, };

export type NotRun = { "kind": "off" } | { "kind": "profile" } | { "kind": "small-change" } | { "kind": "no-other-model" } | { "kind": "replayed" } | { "kind": "failed", failure: Failure, };

/**
 * News that is worth interrupting the owner for. It stands until what it points at has been handled.
 */
export type Notice = {
/**
 * A later notice with the same topic takes this one's place.
 */
topic: number,
/**
 * When it was told. No two of a desktop have the same time, so this also names it.
 */
at: Timestamp, title: string,
/**
 * Holds no outside text.
 */
body: Wording,
/**
 * The parts of the app's address for it, such as `feature`, a project and a feature.
 */
address: Array<string>, };

export type NoticeLanguage = "en" | "zh-TW";

/**
 * One command that the daemon ran.
 */
export type Observation = { name: string, run: string,
/**
 * Absent when it timed out or could not start, and then it has failed.
 */
exit: number | null, timed_out: boolean, millis: number,
/**
 * The end of its output, at most 4 KiB.
 */
tail: string,
/**
 * A blob with more of the output, when the tail is not all of it.
 */
output: Digest | null,
/**
 * It failed once, and passed when rerun.
 */
flaky: boolean,
/**
 * It ran without the feature.
 */
on_base: boolean, unconfined: boolean, };

export type On = { "kind": "every", seconds: number, } | { "kind": "cron", cron: string, zone: string, } | { "kind": "commit" } | { "kind": "testflight" } | { "kind": "webhook" } | { "kind": "issue", label: string, } | { "kind": "red-ci", branch: string | null, };

/**
 * Where OpenClaw takes a prompt, and the chat in which it then tells the owner.
 */
export type OpenclawHook = { url: string, token: PushSecret,
/**
 * A chat service, such as `telegram`.
 */
channel: string, to: string, agent: string | null, };

export type Opened = { number: number, url: string, };

export type Origin = { source: Source,
/**
 * Only the daemon sets it.
 */
trigger: TriggerName | null,
/**
 * One line, such as an issue's number and title.
 */
about: string | null, link: string | null,
/**
 * The spec holds words that are not the owner's. The agents and the owner are told.
 */
untrusted: boolean, };

/**
 * Why a desktop cannot be reached, as far as this device can tell.
 */
export type Outage = "no-network" | "tailscale-off" | "not-answering" | "unsure";

export type OutboxEntry = { request: Request, queued_at: Timestamp,
/**
 * A verdict that has not left this device, and so can be undone. It leaves then, or when the link is back.
 */
held_until: Timestamp | null, state: OutboxState, };

export type OutboxState = { "kind": "waiting" } | { "kind": "done", reply: Reply, } | { "kind": "refused", problem: Problem, };

export type Outcome = { "kind": "implemented", evidence: Digest, } | { "kind": "failed", failure: Failure, } | { "kind": "asked", question: string, } | { "kind": "kept" } | { "kind": "cut-short" };

/**
 * All of its text is untrusted.
 */
export type OutsideEvent = {
/**
 * The same each time that the event is told.
 */
id: string,
/**
 * Each must be allowed.
 */
authors: Array<string>, about: string, text: string, link: string | null,
/**
 * It is about a commit that Crossing made.
 */
own: boolean, };

/**
 * The body of `POST /api/pair`.
 */
export type PairRequest = {
/**
 * From an invitation.
 */
secret: string, name: string, kind: DeviceKind, key: PublicKey, signature: Signature, nonce: string, };

export type Phase = "working" | "measuring" | "checking" | "reviewing" | "replaying" | "merging";

export type Picture = {
/**
 * As the spec calls it.
 */
name: string, blob: Digest, };

/**
 * What a plan would do to one feature.
 */
export type PlanChange = { kind: PlanChangeKind, feature: PlannedFeature,
/**
 * It has evidence, and perhaps a verdict, that would no longer count.
 */
voids: boolean, };

export type PlanChangeKind = "added" | "changed" | "moved" | "removed";

export type PlanEdit = { "kind": "change", feature: PlannedFeature, } | { "kind": "add", feature: PlannedFeature, } | { "kind": "move", feature: FeatureId, before: FeatureId | null, } | { "kind": "remove", feature: FeatureId, } | { "kind": "split", feature: FeatureId, scenarios: Array<number>, title: string, } | { "kind": "replace", plan: string, };

export type PlannedFeature = { id: FeatureId, title: string, description: string | null,
/**
 * Lower goes first.
 */
priority: number, dependencies: Array<FeatureId>,
/**
 * A feature that names none may change any file, and so overlaps every other.
 */
files_owned: Array<string>, test_scenarios: Array<Scenario>, };

export type PlanningRun = { job: JobId, usage: Usage,
/**
 * Why its plan was refused, if it was.
 */
reasons: Array<string>, };

export type PlanningTrace = { lines: Array<ActivityView>, job: JobId, usage: Usage,
/**
 * Why its plan was refused, if it was.
 */
reasons: Array<string>, };

/**
 * The planner's runs for one goal, oldest first.
 */
export type PlanningView = { runs: Array<PlanningTrace>, };

/**
 * What the app's shell needs to know while no page is running.
 */
export type Preferences = {
/**
 * A language tag. With none, the system's language is used.
 */
language: string | null, notifications: boolean, };

/**
 * What happened, and what to do next. Programs branch on `code`.
 */
export type Problem = { code: Code, message: string, hint: string | null,
/**
 * Of a refused verdict: what another device said of the same commit first.
 */
earlier?: EarlierVerdict, };

/**
 * Where `goal` is absent, the command is for every open goal that it suits.
 */
export type ProjectCommand = { "kind": "start", spec: Spec, go: boolean, repair: boolean, all_reviews: boolean,
/**
 * It starts when the goal before it has finished.
 */
queue?: boolean,
/**
 * The idea that this was, which is deleted.
 */
idea?: IdeaId,
/**
 * Where a connector has it from.
 */
origin?: Origin, } | { "kind": "start-plan", plan: string, repair: boolean, all_reviews: boolean, } | { "kind": "import", checklist: Checklist,
/**
 * Whatever its review profile says.
 */
all_reviews: boolean, } | { "kind": "start-loop", spec: Spec, looping: Loop, repair: boolean, all_reviews: boolean, queue: boolean, } | { "kind": "turn", goal: GoalId, spec: Spec, } | { "kind": "go", goal: GoalId | null, repair: boolean,
/**
 * The version of the plan that the owner saw. Without it, the plan as it is.
 */
seen?: number,
/**
 * Runs only this feature, until the next Go.
 */
first?: FeatureId, } | { "kind": "edit-plan", goal: GoalId, seen: number, edit: PlanEdit, } | { "kind": "revise", goal: GoalId, seen: number,
/**
 * What to change. It may be empty.
 */
text: string,
/**
 * To the plan's questions, in their order. One that is empty is no answer.
 */
answers: Array<string>,
/**
 * Go is given in advance.
 */
go: boolean, } | { "kind": "withdraw", goal: GoalId, seen: number, } | { "kind": "save-idea", idea: IdeaId | null, spec: Spec, } | { "kind": "delete-idea", idea: IdeaId, } | { "kind": "discard", goal: GoalId, } | { "kind": "verdicts", verdicts: Array<SignedVerdict>, } | { "kind": "answer", feature: FeatureId, text: string, } | { "kind": "retry", feature: FeatureId, } | { "kind": "drop", feature: FeatureId, } | { "kind": "revert", feature: FeatureId, } | { "kind": "take", feature: FeatureId, } | { "kind": "submit", feature: FeatureId, } | { "kind": "ask", text: string, } | { "kind": "forget-ask", number: number, } | { "kind": "pause", goal: GoalId | null, } | { "kind": "resume", goal: GoalId | null, } | { "kind": "stop", goal: GoalId | null, } | { "kind": "build", name: string | null, } | { "kind": "stop-builds" } | { "kind": "fix-build", build: BuildId, go: boolean, } | { "kind": "opened-build", build: BuildId, } | { "kind": "dismiss-build", build: BuildId, } | { "kind": "testflight", command: TestFlightCommand, } | { "kind": "set-trigger", settings: TriggerSettings, replace: boolean, } | { "kind": "trigger", name: TriggerName, command: TriggerCommand, } | { "kind": "pull-request", news: PullStatus, head: CommitId, } | { "kind": "logged-in" } | { "kind": "refresh" };

export type ProjectEntry = { id: ProjectId, name: string, path: string, };

/**
 * Random, so that it is unique across desktops.
 */
export type ProjectId = string;

export type ProjectView = { branch: string,
/**
 * How many Stops it has had. Commands carry this back.
 */
stops: number,
/**
 * Something can still advance without the owner.
 */
busy: boolean, inbox: Array<InboxItem>, pull_requests: Array<PullRequestView>,
/**
 * The open goals and the latest one, oldest first.
 */
goals: Array<GoalSummary>, id: ProjectId, name: string, path: string, };

/**
 * An uncompressed P-256 point, in base64url without padding.
 */
export type PublicKey = string;

/**
 * A branch that has been pushed, for the connector that keeps its pull request.
 */
export type PullRequestView = {
/**
 * The commit of the target that it was merged onto and checked with.
 */
base: CommitId, head: CommitId, features: Array<[FeatureId, CommitId]>,
/**
 * It is to be closed.
 */
withdrawn: boolean, branch: string, opened: Opened | null, state: PullState, };

export type PullState = { "kind": "pushed" } | { "kind": "trouble", problem: Problem, } | { "kind": "open" } | { "kind": "red", ci: CiFailure, } | { "kind": "target-red", workflow: string, } | { "kind": "conflicts" } | { "kind": "taken-over" } | { "kind": "closed" } | { "kind": "merged", commit: CommitId, } | { "kind": "unconfirmed", commit: CommitId, };

export type PullStatus = { branch: string, opened: Opened | null, state: PullState, };

export type PushCommand = { "kind": "register", token: PushToken, language: NoticeLanguage, } | { "kind": "opens-links" } | { "kind": "add-ntfy", url: PushSecret | null, access_token: PushSecret | null, language: NoticeLanguage, } | { "kind": "add-openclaw", hook: OpenclawHook, language: NoticeLanguage, } | { "kind": "adjust", channel: number, titles: boolean, language: NoticeLanguage, } | { "kind": "remove", channel: number, } | { "kind": "add-keys", keys: Array<PushKey>, } | { "kind": "remove-keys", services: Array<PushService>, } | { "kind": "quiet", hours: QuietHours | null, } | { "kind": "test", channel: number | null, };

/**
 * One of the owner's own keys. `url` is for a gateway that stands in front of the service.
 */
export type PushKey = { "kind": "apns", pem: PushSecret, key_id: string, team_id: string, sandbox: boolean, url: string | null, } | { "kind": "fcm", service_account: PushSecret, url: string | null, };

/**
 * Text that no log may show.
 */
export type PushSecret = string;

export type PushService = "apns" | "apns-sandbox" | "fcm" | "web-push" | "ntfy" | "openclaw";

/**
 * How the last test of a channel went.
 */
export type PushTest = { "kind": "sending" } | { "kind": "accepted" } | { "kind": "failed", problem: Problem, };

/**
 * What a device was given by its system or its browser, for pushes to reach it by.
 */
export type PushToken = { "kind": "apns", token: PushSecret, bundle_id: string, sandbox: boolean, } | { "kind": "fcm", token: PushSecret, } | { "kind": "web-push", endpoint: PushSecret, p256dh: string, auth: PushSecret, };

export type PushView = { channels: Array<ChannelView>,
/**
 * The services for which the owner has given a key.
 */
keys: Array<PushService>,
/**
 * The public key that a browser subscribes with. It is made when the first browser or phone pairs.
 */
web_key: string | null, quiet: QuietHours | null,
/**
 * What has been told and is not handled yet, oldest first.
 */
notices: Array<Notice>, };

export type Question = { question: string,
/**
 * The plan assumes the first, so it can run with no answer.
 */
options: Array<string>, };

/**
 * Minutes after midnight. With `from` later than `until`, they span midnight.
 */
export type QuietHours = { from: number, until: number,
/**
 * Such as `Asia/Taipei`. Without it, the desktop's own.
 */
zone: string | null, };

export type Reach = {
/**
 * Each is `HOST:PORT`. Loopback is last.
 */
addresses: Array<string>,
/**
 * Some address lies beyond loopback.
 */
by_phone: boolean,
/**
 * Of Tailscale's own app or daemon.
 */
app: Standing,
/**
 * Of the Tailscale inside Crossing, between `crossing tailscale up` and `down`.
 */
embedded: Standing | null, https: Https,
/**
 * The port that devices were paired at, while another program has it.
 */
taken_port: number | null, };

/**
 * In pixels of the picture as captured.
 */
export type Region = { x: number, y: number, width: number, height: number, };

/**
 * Where a checklist could not be taken as it stood.
 */
export type Repair = { "kind": "renamed", feature: FeatureId, other: string, } | { "kind": "dangling", feature: FeatureId, other: string, } | { "kind": "loop", feature: FeatureId, other: string, };

/**
 * The command is stored.
 */
export type Reply = { project: ProjectId | null,
/**
 * The goals that it started or changed.
 */
goals: Array<GoalId>,
/**
 * A replica that has reached this cursor shows the result.
 */
cursor: Cursor, };

export type Report = { status: ReportStatus,
/**
 * What was done or, when blocked, the question.
 */
summary: string, claims: Array<Claim>, extra_files: Array<ExtraFile>,
/**
 * What later attempts should know. It goes into the handoff log.
 */
notes: string | null, };

/**
 * An agent has no way to say *verified*.
 */
export type ReportStatus = "implemented" | "needs-fix" | "blocked";

export type Request = {
/**
 * Random. A request that is sent again with the same key gets its first answer, and is not done twice.
 */
key: string, command: Command, };

export type Review = { layer: ReviewLayer, result: ReviewResult, };

export type ReviewLayer = "cleanup" | "peer" | "cross-model" | "e2e";

export type ReviewResult = { "kind": "ran",
/**
 * What the reviewer is called.
 */
agent: string, summary: string, findings: Array<Finding>,
/**
 * How many findings cited a file or line that does not exist.
 */
discarded: number, } | { "kind": "not-run", why: NotRun, };

export type RevisionState = { "kind": "planning" } | { "kind": "proposed" } | { "kind": "failed", reasons: Array<string>, };

export type RevisionView = { said: Array<Answer>, state: RevisionState,
/**
 * Of a proposed plan: the planner's account of it, and what Go would do.
 */
summary: string | null, changes: Array<PlanChange>, };

export type Round = { attempt: number, value: number | null, fate: Fate, };

/**
 * A tick or an event, and what came of it.
 */
export type Run = { at: Timestamp, about: string | null, link: string | null, result: RunResult,
/**
 * Runs in a row that went the same way are listed as one, at the time of the last.
 */
times: number, };

export type RunResult = { "kind": "started", goal: GoalId, merged: number | null, } | { "kind": "idle" } | { "kind": "skipped", goal: GoalId, } | { "kind": "ignored", author: string, } | { "kind": "overtaken" } | { "kind": "failed", problem: Problem, output: string, };

export type Running = {
/**
 * Names the `activity` view.
 */
job: JobId, phase: Phase, since: Timestamp,
/**
 * This is attempt `attempt` of at most `of`, counted since the owner last had a say.
 */
attempt: number, of: number, };

export type Scenario = { given: string, when: string, then: string, run: string | null,
/**
 * It should pass before the change too.
 */
regression: boolean, };

export type ScenarioProof = { result: ScenarioResult, on_commit: Observation | null,
/**
 * On the base, with the feature's test files laid over it.
 */
on_base: Observation | null, given: string, when: string, then: string, run: string | null,
/**
 * It should pass before the change too.
 */
regression: boolean, };

export type ScenarioResult = "proved" | "not-proved" | "holds" | "by-hand";

export type Screenshot = { name: string,
/**
 * The command that took it.
 */
command: string,
/**
 * That command, or the web build before it, ran outside the sandbox.
 */
unconfined: boolean, device: string,
/**
 * The same screen at the base, unless it is new.
 */
before: Image | null,
/**
 * The same screen at the commit of `Evidence::since`, if it had one.
 */
previous: Image | null,
/**
 * Every pixel, for a new screen.
 */
changed_pixels: number, regions: Array<Region>, commit: CommitId, taken_at: Timestamp,
/**
 * The picture as captured.
 */
sha256: Digest,
/**
 * A small WebP copy.
 */
small: Digest, width: number, height: number, };

/**
 * One page of the goals that hold every word asked for, newest first. With no words, that is all of them.
 */
export type SearchView = { found: Array<FoundGoal>,
/**
 * Older ones match too.
 */
more: boolean, };

/**
 * The reply to both. When the token is refused as `unpaired`, the device proves its key again.
 */
export type Session = { token: string, device: Device, };

/**
 * The body of `POST /api/session`.
 */
export type SessionRequest = { device: DeviceId, signature: Signature, nonce: string, };

/**
 * ECDSA with SHA-256 as `r ‖ s`, the form that WebCrypto makes, in base64url without padding.
 */
export type Signature = string;

export type SignedVerdict = { signature: Signature, feature: FeatureId, commit: CommitId, evidence: Digest, decision: Decision,
/**
 * Why it is sent back. Empty when it is verified.
 */
note: string,
/**
 * What the note points at. They are not signed: the desktop re-encodes each, which changes its digest.
 */
pictures?: Array<Picture>, };

/**
 * Whether the daemon that is running can sign. The keychain may be open to one process and shut to the next.
 */
export type Signing = { "kind": "untried" } | { "kind": "proved", identity: string, } | { "kind": "not-a-mac" } | { "kind": "failed", problem: Problem, };

/**
 * How a feature differs from its previous delivery.
 */
export type Since = { commit: CommitId,
/**
 * Without what only came in with a newer base.
 */
files: Array<FileChange>, };

export type Source = "schedule" | "commit" | "webhook" | "testflight" | "github" | "line" | "paperclip" | "assistant";

export type Spec = {
/**
 * Markdown.
 */
text: string, pictures: Array<Picture>, };

export type Stage = { "kind": "queued" } | { "kind": "checking" } | { "kind": "target-red", failure: Failure, } | { "kind": "planning" } | { "kind": "plan-failed", reasons: Array<string>, } | { "kind": "trouble", problem: Problem, } | { "kind": "awaiting-go" } | { "kind": "running" } | { "kind": "closed" } | { "kind": "discarded" };

/**
 * How a feature's attempts have stopped getting anywhere.
 */
export type Stall = "same-tree" | "same-failure";

/**
 * How far one Tailscale has got.
 */
export type Standing = { "kind": "absent" } | { "kind": "stopped" } | { "kind": "starting" } | { "kind": "needs-login", url: string | null, } | { "kind": "needs-approval" } | { "kind": "failed", problem: Problem, } | { "kind": "connected", ips: Array<string>,
/**
 * By MagicDNS.
 */
name: string | null, };

export type Status = "pending" | "in-progress" | "implemented" | "verified" | "merged" | "needs-fix" | "blocked" | "dropped" | "inherited" | "split";

export type Step = "setup" | "claim" | "check" | "scenario" | "measure" | "screenshot" | "review" | "build";

/**
 * What a part's bytes are. It can be sent again.
 */
export type TakePart = {
/**
 * Chosen by the device.
 */
take: string,
/**
 * Its names bias what is heard.
 */
project: ProjectId,
/**
 * The owner's, such as `zh-TW`.
 */
language: string,
/**
 * Where in the take its first byte lies.
 */
at: number,
/**
 * The take ends with it.
 */
last: boolean, };

export type TestFlightCommand = { "kind": "set-up", account: Account, } | { "kind": "declare", encryption: Encryption, } | { "kind": "dismiss", feedback: string, } | { "kind": "refresh" };

export type TestFlightItem = { "kind": "encryption", app: string, number: string, } | { "kind": "held", number: string, problem: Problem, } | { "kind": "feedback" } & FeedbackView;

export type TestFlightView = { account: Account,
/**
 * Opens the app's page in TestFlight.
 */
link: string, encryption: Encryption | null, signing: Signing,
/**
 * App Store Connect is being read, or signing is being tried.
 */
busy: boolean,
/**
 * Why App Store Connect could not be read last time.
 */
trouble: Problem | null,
/**
 * What other tools uploaded, newest first. None is tied to a commit.
 */
others: Array<Listed>, };

export type Threshold = { bound: Bound, value: number,
/**
 * Where the number is: the words around it, or a JSON pointer.
 */
read: string | null, };

export type Tile = { feature: FeatureId, title: string, commit: CommitId, cover: Digest | null, };

export type TimelineView = {
/**
 * The first lines, or all of them.
 */
start: Array<ActivityView>,
/**
 * How many lines lie between `start` and `end`.
 */
earlier: number, end: Array<ActivityView>, };

/**
 * Milliseconds since the Unix epoch.
 */
export type Timestamp = number;

export type TraceView = { attempts: Array<AttemptTrace>, };

/**
 * The build that could be tried, with exactly the commit that a verdict is on.
 */
export type TriedBuild = { id: BuildId, number: string, name: string, commit: CommitId,
/**
 * From Crossing. What is installed in another way goes unseen.
 */
opened: boolean, };

export type TriggerCommand = { "kind": "pause" } | { "kind": "resume" } | { "kind": "run" } | { "kind": "remove" } | { "kind": "fire", event: OutsideEvent, };

export type TriggerHalt = { "kind": "paused" } | { "kind": "stopped" } | { "kind": "failing" } | { "kind": "chain" };

/**
 * Chosen by the owner, and unique in its project.
 */
export type TriggerName = string;

export type TriggerSettings = { name: TriggerName, on: On,
/**
 * Whose events count: email addresses for commits and TestFlight, logins for GitHub.
 */
authors: Array<string>,
/**
 * The owner's words, which each goal's spec opens with. An event that speaks for itself needs none.
 */
spec: string,
/**
 * Runs confined before each goal. Exit 0 means that there is work, and 1 that there is none.
 */
script: string | null,
/**
 * With one, its goals run without Go.
 */
budget: DailyBudget | null, };

export type TriggerView = {
/**
 * When it was added.
 */
since: Timestamp, halt: TriggerHalt | null,
/**
 * A schedule's next tick.
 */
next_at: Timestamp | null,
/**
 * Its script is, or its goal is about to start.
 */
running: boolean,
/**
 * The events or ticks that wait their turn.
 */
waiting: number, wait: TriggerWait | null,
/**
 * In the last 24 hours.
 */
used: DailyBudget,
/**
 * Newest first.
 */
runs: Array<Run>, can_run: boolean, name: TriggerName, on: On,
/**
 * Whose events count: email addresses for commits and TestFlight, logins for GitHub.
 */
authors: Array<string>,
/**
 * The owner's words, which each goal's spec opens with. An event that speaks for itself needs none.
 */
spec: string,
/**
 * Runs confined before each goal. Exit 0 means that there is work, and 1 that there is none.
 */
script: string | null,
/**
 * With one, its goals run without Go.
 */
budget: DailyBudget | null, };

/**
 * Why no run can begin now.
 */
export type TriggerWait = { "kind": "goal", goal: GoalId, } | { "kind": "verdicts" } | { "kind": "budget", until: Timestamp, };

/**
 * By name.
 */
export type TriggersView = { triggers: Array<TriggerView>, };

/**
 * Why a run of the command measured nothing.
 */
export type Unread = "ending" | "no-number" | "several-numbers";

export type UntilView = { condition: Condition,
/**
 * How the rounds ended, once they have.
 */
conclusion: Conclusion | null, base: Measurement | null,
/**
 * That of the best round so far, or of the feature's commit.
 */
best: Measurement | null, rounds: Array<Round>,
/**
 * Patterns for the scripts and other files that no round may change, besides tests and tools' settings.
 */
protected: Array<string>, };

/**
 * News of one desktop. One whose `link` is `Unpaired` is gone.
 */
export type Update = { desktop: DesktopId,
/**
 * What it was last called. This outlasts a revocation, as its views do not.
 */
name: string | null,
/**
 * `put` is everything: forget the rest.
 */
reset: boolean, put: Array<[ViewKey, View]>, removed: Array<ViewKey>, link: LinkState,
/**
 * Why it is `Offline`, unless that is a `mismatch`.
 */
outage: Outage | null,
/**
 * The versions differ too much for some views, or for the link. Its code says which side to update.
 */
mismatch: Problem | null,
/**
 * This device, once it is paired.
 */
device: DeviceId | null,
/**
 * When the desktop was last heard from.
 */
synced_at: Timestamp | null,
/**
 * The whole outbox, oldest first.
 */
outbox: Array<OutboxEntry>, };

export type UploadStep = { "kind": "sending", percent: number, } | { "kind": "processing" } | { "kind": "asking" } | { "kind": "releasing" } | { "kind": "held" };

/**
 * A build's way through App Store Connect.
 */
export type UploadView = { version: string,
/**
 * Absent unless the build is publishing.
 */
step: UploadStep | null,
/**
 * Why the step is being tried again.
 */
problem: Problem | null, expires_at: Timestamp | null, };

export type Usage = {
/**
 * Input and output, cached input aside.
 */
tokens: number, cached_tokens: number,
/**
 * Only where the agent reports a price that the owner pays.
 */
usd: number | null, };

export type Verdict = { feature: FeatureId, commit: CommitId, evidence: Digest, decision: Decision,
/**
 * Why it is sent back. Empty when it is verified.
 */
note: string,
/**
 * What the note points at. They are not signed: the desktop re-encodes each, which changes its digest.
 */
pictures?: Array<Picture>, };

export type View = { "kind": "desktop", "view": DesktopView } | { "kind": "project", "view": ProjectView } | { "kind": "goal", "view": GoalView } | { "kind": "card", "view": CardView } | { "kind": "activity", "view": ActivityView } | { "kind": "ideas", "view": IdeasView } | { "kind": "builds", "view": BuildsView } | { "kind": "build-log", "view": BuildLogView } | { "kind": "trace", "view": TraceView } | { "kind": "planning", "view": PlanningView } | { "kind": "timeline", "view": TimelineView } | { "kind": "search", "view": SearchView } | { "kind": "audit", "view": AuditView } | { "kind": "behind", "view": BehindView } | { "kind": "asks", "view": AsksView } | { "kind": "triggers", "view": TriggersView };

/**
 * Names a view. A replica is sent the desktop, every project, the open goals and the latest one, their
 * cards that have evidence, the builds, and the activity of running jobs. Any other view is asked for by its key.
 */
export type ViewKey = string;

export type WeakenedTest = { path: string,
/**
 * Absent for a whole file, and for a marker that names no test.
 */
name: string | null,
/**
 * In the base if it is removed, and otherwise in the commit. Absent for a whole file.
 */
line: number | null, how: Weakening, };

export type Weakening = "removed" | "skipped" | "only";

/**
 * The body of `POST /api/links`.
 */
export type WhichBuild = { project: ProjectId, build: BuildId, };

/**
 * Why a feature is where it is.
 */
export type Why = { "kind": "starts-after", features: Array<FeatureId>, } | { "kind": "held-back" } | { "kind": "planning" } | { "kind": "split", features: Array<FeatureId>, } | { "kind": "merges-after", features: Array<FeatureId>, } | { "kind": "failed", failure: Failure, commit: CommitId | null, } | { "kind": "fix", fix: Fix, } | { "kind": "blocked", block: Block, } | { "kind": "held", hold: Hold, };

/**
 * One text in every language.
 */
export type Wording = { english: string, chinese: string, };

/**
 * Who wrote an attempt's change.
 */
export type Writer = "agent" | "owner" | "daemon";
