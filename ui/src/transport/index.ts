// The one seam between the screens and their replicas, and the only module that knows which shell this is.

import type {
  AgentLogin,
  Command,
  DesktopId,
  Digest,
  Heard,
  Initialised,
  Invitation,
  Preferences,
  ProjectId,
  TakePart,
  Update,
  Verdict,
  View,
  ViewKey,
  WhichBuild,
} from "../generated/protocol";
import { openWebTransport } from "./web";

/** Every method rejects with something that `problemOf` understands. */
export interface Transport {
  /** Each update is of one desktop. The first call has all that is stored here, with no wait for the network. */
  subscribe(listener: (updates: Update[]) => void): () => void;
  /** Adds a desktop. The web shell has only the one that served it. */
  pair(code: string): Promise<void>;
  /** Deletes its key, views and outbox. If it can be reached, it is told to revoke this device. */
  forget(desktop: DesktopId): Promise<void>;
  /** A code that pairs one more device with it. */
  invite(desktop: DesktopId): Promise<Invitation>;
  /** Opens a preview in a tab of its own, or downloads an APK. Call it within the click, or the tab is blocked. */
  openBuild(build: WhichBuild, as: "page" | "download"): Promise<void>;
  /** Resolves with the request's key, once it is stored in the outbox. A project's command finds its own desktop. */
  send(command: Command, desktop?: DesktopId): Promise<string>;
  /** Signs the verdicts, and then does as `send`. They are held for `HOLD_MILLIS`. */
  judge(project: ProjectId, stopsSeen: number, verdicts: Verdict[]): Promise<string>;
  /** Takes back a verdict whose entry has a `held_until`. False if it has left this device. */
  undo(key: string): Promise<boolean>;
  /** Ends every hold now. */
  release(): Promise<void>;
  /** Dials every desktop now. */
  reconnect(): Promise<void>;
  /** Stores a picture here. The outbox uploads it before the command that names it. */
  attach(bytes: Uint8Array<ArrayBuffer>): Promise<Digest>;
  /** Forgets an outbox entry that is done or refused. */
  dismiss(key: string): Promise<void>;
  /** Asks a project's desktop for a view that the replica does not hold. */
  view(key: ViewKey): Promise<View>;
  blob(digest: Digest): Promise<Blob>;
  drafts(): Promise<Record<string, string>>;
  /** Once this resolves, the text outlives a killed app. `null` deletes it. */
  keepDraft(key: string, text: string | null): Promise<void>;
  /** Adds to a take's sound. Once this resolves, it outlives a killed app. */
  record(take: string, samples: number[]): Promise<void>;
  /** Sends a part's worth of the sound from `at` on. It goes as the last only if `last` is set and that is all. */
  hear(part: TakePart): Promise<Heard>;
  /** Those whose sound is stored here. */
  takes(): Promise<string[]>;
  forgetTake(take: string): Promise<void>;
  /** In the app, whose shell shows the notifications and the tray's menu. It remembers what it was told. */
  prefer?(preferences: Preferences): Promise<void>;
  /** In the app, whose page cannot follow a link out of it. */
  openTestFlight?(link: string): Promise<void>;
  /** The same, for a web page in the system's browser. */
  openPage?(url: string): Promise<void>;
  /** In the desktop window. */
  machine?: Machine;
}

/** The computer that the window runs on. */
export interface Machine {
  /** Finds its daemon or starts one, and pairs with it. The window does this unasked when it first starts. */
  connect(): Promise<DesktopId>;
  /** `null` if the owner cancels. */
  pickFolder(): Promise<string | null>;
  /** Connects, and does what `crossing init` does. Call it again to see what is still missing. */
  addProject(folder: string): Promise<Initialised>;
  /** The desktop that it is, once the window has paired with it. */
  desktop(): Promise<DesktopId | null>;
  logins(): Promise<AgentLogin[]>;
  /** Saves a key or token or, with `null`, runs the agent's own login in a browser. False if it was given up. */
  logIn(agent: string, secret: string | null): Promise<boolean>;
  giveUpLogin(): Promise<void>;
  logOut(agent: string): Promise<void>;
  /** The Tailscale inside Crossing. The desktop's view says how it fares. */
  switchTailscale(on: boolean): Promise<void>;
  startsAtLogin(): Promise<boolean>;
  startAtLogin(on: boolean): Promise<void>;
}

export const inBrowser = !("__TAURI_INTERNALS__" in window);

export async function openTransport(): Promise<Transport> {
  return inBrowser ? openWebTransport() : (await import("./tauri")).openTauriTransport();
}
