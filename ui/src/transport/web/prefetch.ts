// Fetches what waiting cards show, so that they can be judged with no network.

import type { Digest, Evidence } from "../../generated/protocol";
import { problemOf } from "../problem";
import { type Bell, sleep } from "./bell";
import { fetchBlob, trimBlobs } from "./blobs";
import type { Database } from "./database";
import type { Link } from "./link";

const AT_ONCE = 3;
/** For each card. Later ones are fetched when the owner opens them. */
const MAX_DIFFS = 50;
const MAX_SCREENS = 24;
/** For all cards, since the owner may be paying for each byte. */
const MAX_BYTES = 32 * 2 ** 20;
const RETRY_MILLIS = 2000;

/** It fills half of the cache at most, and leaves the rest to what the owner opens. */
export async function prefetch({ database, api, cacheBytes }: Link, newCards: Bell, signal: AbortSignal) {
  while (!signal.aborted) {
    const rung = newCards.next;
    const queue = [...new Set(await wanted(database))];
    const pass = { held: new Set<Digest>(), bytes: 0, broken: false };
    const fetch = async (digest: Digest) => {
      try {
        const { size } = await fetchBlob(database, api, digest, signal);
        pass.bytes += size;
        pass.held.add(digest);
      } catch (error) {
        pass.broken ||= !["not-found", "invalid"].includes(problemOf(error).code);
      }
    };
    while (queue.length > 0 && pass.bytes < Math.min(MAX_BYTES, cacheBytes / 2) && !pass.broken)
      await Promise.all(queue.splice(0, AT_ONCE).map(fetch));
    if (!pass.broken) await trimBlobs(database, cacheBytes, pass.held);
    await sleep(signal, rung, pass.broken ? RETRY_MILLIS : undefined);
  }
}

/** Every card's pictures, then every card's diffs, then what its commands printed. */
async function wanted(database: Database): Promise<Digest[]> {
  const cards = await database.getAll("views", IDBKeyRange.bound("card/", "card0"));
  const waiting = cards.flatMap(([, { kind, view }]) =>
    kind === "card" && view.status === "implemented" && view.evidence ? [view.evidence] : [],
  );
  return [pictures, diffs, outputs].flatMap((of) => waiting.flatMap(of)).filter((it) => it != null);
}

type Named = (Digest | null | undefined)[];

function pictures({ screenshots }: Evidence): Named {
  return screenshots
    .slice(0, MAX_SCREENS)
    .flatMap(({ small, before, previous }) => [small, before?.small, previous?.small]);
}

function diffs({ since, files }: Evidence): Named {
  return [...(since?.files ?? []), ...files].flatMap(({ patch }) => patch ?? []).slice(0, MAX_DIFFS);
}

function outputs({ checks, scenarios }: Evidence): Named {
  const proofs = scenarios.flatMap(({ on_commit, on_base }) => [on_commit, on_base]);
  return [...checks, ...proofs].map((seen) => seen?.output);
}
