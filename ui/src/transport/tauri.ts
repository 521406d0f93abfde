// The app's transport: the replicas and the outboxes are the Rust client's.

import { Channel, invoke } from "@tauri-apps/api/core";
import type { Machine, Transport } from ".";
import type { Update } from "../generated/protocol";

export async function openTauriTransport(): Promise<Transport> {
  redialOnAnotherNetwork();
  return (await invoke<boolean>("has_machine")) ? { ...transport, machine } : transport;
}

/** A socket of the network that was left dies silently, and that takes 12 s to notice. */
function redialOnAnotherNetwork() {
  const redial = () => void transport.reconnect();
  addEventListener("online", redial);
  // Only Android's web view has this. It also tells of each new guess at the speed.
  const { connection } = navigator as { connection?: EventTarget & { type?: string } };
  let type = connection?.type;
  connection?.addEventListener("change", () => {
    if (type !== connection.type) redial();
    type = connection.type;
  });
}

/** Calls can overtake each other, and a keystroke must not. */
let lastDraft = Promise.resolve(undefined);

const transport: Transport = {
  subscribe(listener) {
    const channel = new Channel<Update[]>(listener);
    void invoke("subscribe", { channel });
    return () => {
      channel.onmessage = () => undefined;
    };
  },
  pair: (code) => invoke("pair", { code }),
  forget: (desktop) => invoke("forget", { desktop }),
  invite: (desktop) => invoke("invite", { desktop }),
  openBuild: (build) => invoke("open_build", { build }),
  openTestFlight: (link) => invoke("open_testflight", { link }),
  openPage: (url) => invoke("open_page", { url }),
  send: (command, desktop) => invoke("send", { command, desktop }),
  judge: (project, stopsSeen, verdicts) => invoke("judge", { project, stopsSeen, verdicts }),
  undo: (key) => invoke("undo", { key }),
  release: () => invoke("release"),
  reconnect: () => invoke("reconnect"),
  attach: (bytes) => invoke("attach", bytes),
  dismiss: (key) => invoke("dismiss", { key }),
  view: (key) => invoke("view", { key }),
  async blob(digest) {
    const bytes = new Uint8Array(await invoke<ArrayBuffer>("blob", { digest }));
    return new Blob([bytes], { type: "application/octet-stream" });
  },
  drafts: () => lastDraft.catch(console.warn).then(() => invoke("drafts")),
  keepDraft(key, text) {
    const keep = () => invoke<undefined>("keep_draft", { key, text });
    return (lastDraft = lastDraft.then(keep, keep));
  },
  record: (take, samples) => invoke("record", { take, samples }),
  hear: (part) => invoke("hear", { part }),
  takes: () => invoke("takes"),
  forgetTake: (take) => invoke("forget_take", { take }),
  prefer: (preferences) => invoke("prefer", { preferences }),
};

const machine: Machine = {
  connect: () => invoke("connect"),
  pickFolder: () => invoke("pick_folder"),
  addProject: (folder) => invoke("add_project", { folder }),
  desktop: () => invoke("own_desktop"),
  logins: () => invoke("logins"),
  logIn: (agent, secret) => invoke("log_in", { agent, secret }),
  giveUpLogin: () => invoke("give_up_login"),
  logOut: (agent) => invoke("log_out", { agent }),
  switchTailscale: (on) => invoke("switch_tailscale", { on }),
  startsAtLogin: () => invoke("starts_at_login"),
  startAtLogin: (on) => invoke("start_at_login", { on }),
};
