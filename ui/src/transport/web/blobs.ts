// Screenshots, diffs and attached pictures, by digest.

import { type Digest, MAX_PICTURE_BYTES } from "../../generated/protocol";
import { ProblemError } from "../problem";
import { type Api, within } from "./api";
import { type Database, DURABLE } from "./database";

/** A browser draws this in an `img`, but never opens it as a page. */
const INERT = { type: "application/octet-stream" };

/** A picture that was attached and never sent is held this long, as in `crossing-client`. */
const UNSENT_MILLIS = 30 * 86_400_000;

export async function fetchBlob(
  database: Database,
  api: Api,
  digest: Digest,
  signal?: AbortSignal,
): Promise<Blob> {
  const stored = await database.get("blobs", digest);
  if (stored) return stored.blob;
  const bytes = await (
    await api.call(`blobs/${digest}`, { signal: within("transfer", signal) })
  ).arrayBuffer();
  if ((await digestOf(bytes)) !== digest) throw new ProblemError("invalid");
  const blob = new Blob([bytes], INERT);
  // A full disk costs the cache, not the picture.
  await database.put("blobs", { digest, blob, storedAt: Date.now(), onlyCopy: false }).catch(console.warn);
  return blob;
}

export async function attach(database: Database, bytes: Uint8Array<ArrayBuffer>): Promise<Digest> {
  if (bytes.length > MAX_PICTURE_BYTES) throw new ProblemError("too-large");
  const digest = await digestOf(bytes);
  const transaction = database.transaction("blobs", "readwrite", DURABLE);
  await Promise.all([
    transaction.store.put({ digest, blob: new Blob([bytes], INERT), storedAt: Date.now(), onlyCopy: true }),
    transaction.done,
  ]);
  return digest;
}

export async function markUploaded(database: Database, digests: Digest[]) {
  for (const digest of digests) {
    const stored = await database.get("blobs", digest);
    if (stored) await database.put("blobs", { ...stored, onlyCopy: false });
  }
}

/** Keeps the blobs that fit the budget: first the wanted ones, then the newest. */
export async function trimBlobs(database: Database, budget: number, wanted: Set<Digest>) {
  const [all, isSending] = [await database.getAll("blobs"), (await database.count("outbox")) > 0];
  const cached = all.filter(
    ({ onlyCopy, storedAt }) => !onlyCopy || (!isSending && Date.now() - storedAt > UNSENT_MILLIS),
  );
  let bytes = 0;
  cached.sort(
    (a, b) => Number(wanted.has(b.digest)) - Number(wanted.has(a.digest)) || b.storedAt - a.storedAt,
  );
  for (const { digest, blob } of cached) {
    bytes += blob.size;
    if (bytes > budget) await database.delete("blobs", digest);
  }
}

async function digestOf(bytes: BufferSource): Promise<Digest> {
  const hash = new Uint8Array(await crypto.subtle.digest("SHA-256", bytes));
  return Array.from(hash, (byte) => byte.toString(16).padStart(2, "0")).join("");
}
