// Requests wait here until the desktop answers. They go in order, but a Stop goes before all others.

import {
  type Command,
  type Digest,
  HOLD_MILLIS,
  MAX_REQUEST_BYTES,
  type Picture,
  type Problem,
  type Reply,
} from "../../generated/protocol";
import { ProblemError, problemOf } from "../problem";
import { type Api, isOfTheLink, json, read, within } from "./api";
import { type Bell, sleep } from "./bell";
import { markUploaded } from "./blobs";
import { type Database, DURABLE, type StoredEntry } from "./database";
import { reached } from "./replica";

const BUSY_MILLIS = 500;

export async function enqueue(database: Database, command: Command): Promise<string> {
  const request = { key: crypto.randomUUID(), command };
  if (new Blob([JSON.stringify(request)]).size > MAX_REQUEST_BYTES) throw new ProblemError("too-large");
  const transaction = database.transaction(["identity", "outbox"], "readwrite", DURABLE);
  const identity = await transaction.objectStore("identity").get("own");
  if (!identity || identity.revoked) throw new ProblemError("unpaired");
  const now = Date.now();
  const held_until = inner(command)?.kind === "verdicts" ? now + HOLD_MILLIS : null;
  await Promise.all([
    transaction
      .objectStore("outbox")
      .add({ request, queued_at: now, held_until, state: { kind: "waiting" } }),
    transaction.done,
  ]);
  return request.key;
}

export function undo(database: Database, key: string): Promise<boolean> {
  return changeHeld(database, key, () => undefined);
}

export async function release(database: Database) {
  await changeHeld(database, undefined, (entry) => ({ ...entry, held_until: entry.queued_at }));
}

/** Changes or deletes one held entry, or all, in one transaction: it is undone or it leaves, never both. */
async function changeHeld(
  database: Database,
  key: string | undefined,
  change: (entry: StoredEntry) => StoredEntry | undefined,
): Promise<boolean> {
  const { store, done } = database.transaction("outbox", "readwrite", DURABLE);
  const held = (await store.getAll()).filter(
    ({ request, held_until }) => held_until !== null && request.key === (key ?? request.key),
  );
  const writes = held.map((entry) => {
    const changed = change(entry);
    return changed ? store.put(changed) : store.delete(entry.place ?? 0);
  });
  await Promise.all([...writes, done]);
  return held.length > 0;
}

export async function dismiss(database: Database, key: string) {
  const entry = (await database.getAll("outbox")).find(({ request }) => request.key === key);
  if (entry?.place !== undefined && entry.state.kind !== "waiting")
    await database.delete("outbox", entry.place);
}

interface Courier {
  database: Database;
  api: Api;
  /** Rings when the outbox may have changed. */
  bell: Bell;
  signal: AbortSignal;
  onChange: () => Promise<void>;
}

const STOPS = new Set<string | undefined>(["stop", "stop-builds"]);

/** Sends until the link fails. Stops have a lane of their own, so that no upload holds one up. */
export async function deliver(courier: Courier, lane: "stops" | "others"): Promise<void> {
  const { database, bell, signal } = courier;
  while (!signal.aborted) {
    const rung = bell.next;
    const unsent = (await database.getAll("outbox")).filter(isUnsent);
    const stop = unsent.find(({ request: { command } }) => STOPS.has(inner(command)?.kind));
    const entry = lane === "stops" ? stop : stop ? undefined : unsent[0];
    if (!entry) {
      await sleep(signal, rung);
      continue;
    }
    if (entry.held_until !== null) {
      const left = entry.held_until - Date.now();
      // A longer wait means that the clock was set back.
      if (left > 0 && left <= HOLD_MILLIS) await sleep(signal, rung, left);
      else if (await changeHeld(database, entry.request.key, (held) => ({ ...held, held_until: null })))
        await courier.onChange();
      continue;
    }
    const answer = await send(courier, entry).catch(problemOf);
    if ("code" in answer && isOfTheLink(answer.code)) return;
    if ("code" in answer && answer.code === "busy") {
      await sleep(signal, undefined, BUSY_MILLIS);
      continue;
    }
    await record(database, entry, answer);
    await courier.onChange();
  }
}

async function send({ database, api, signal }: Courier, entry: StoredEntry): Promise<Reply> {
  const request = structuredClone(entry.request);
  const pictures = picturesOf(request.command);
  const digests = pictures.map(({ blob }) => blob);
  for (const picture of pictures) {
    const stored = await database.get("blobs", picture.blob);
    if (!stored) continue;
    const upload = { method: "POST", body: stored.blob, signal: within("transfer", signal) };
    // The desktop keeps a copy of its own making.
    picture.blob = (await read<{ digest: Digest }>(await api.call("blobs", upload))).digest;
  }
  const reply = await read<Reply>(
    await api.call("commands", { ...json(request), signal: within("call", signal) }),
  );
  await markUploaded(database, digests);
  return reply;
}

async function record(database: Database, { place = 0 }: StoredEntry, answer: Reply | Problem) {
  const transaction = database.transaction(["outbox", "progress"], "readwrite");
  const outbox = transaction.objectStore("outbox");
  const entry = await outbox.get(place);
  if (!entry || !isUnsent(entry)) return;
  const cursor = (await transaction.objectStore("progress").get("own"))?.cursor;
  if ("code" in answer) entry.state = { kind: "refused", problem: answer };
  else if (reached(cursor, answer.cursor)) entry.state = { kind: "done", reply: answer };
  else entry.reply = answer;
  await Promise.all([outbox.put(entry), transaction.done]);
}

/** As `ProjectCommand::pictures_mut`. */
function picturesOf(outer: Command): Picture[] {
  const command = inner(outer);
  if (command?.kind === "verdicts") return command.verdicts.flatMap(({ pictures }) => pictures ?? []);
  return command && "spec" in command ? command.spec.pictures : [];
}

function isUnsent(entry: StoredEntry): boolean {
  return entry.state.kind === "waiting" && !entry.reply;
}

function inner(command: Command) {
  return command.kind === "project" ? command.command : undefined;
}
