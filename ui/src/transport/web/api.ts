// The daemon's HTTP routes, behind a bearer token that this browser proves its key for.

import {
  type Challenge,
  type Changes,
  type Code,
  type Cursor,
  type DeviceKind,
  type EditedChanges,
  HEARTBEAT_SECONDS,
  type PairRequest,
  PROTOCOL,
  type Session,
  type SessionRequest,
} from "../../generated/protocol";
import { isProblem, ProblemError, problemOf } from "../problem";
import type { Database, Identity } from "./database";
import { completer } from "./edits";
import { generateKey, signNonce } from "./keys";

/** Two heartbeats are missed by then. */
const SILENCE_MILLIS = 2.4 * HEARTBEAT_SECONDS * 1000;

/** So that one connection that hangs holds nothing up for ever. */
export function within(limit: "call" | "transfer", signal?: AbortSignal): AbortSignal {
  return AbortSignal.any([
    AbortSignal.timeout(limit === "call" ? 60_000 : 300_000),
    ...(signal ? [signal] : []),
  ]);
}

type Claim = Omit<PairRequest, "nonce" | "signature"> | Omit<SessionRequest, "nonce" | "signature">;

/** Such a problem says nothing about the request that met it. */
export function isOfTheLink(code: Code): boolean {
  return ["unreachable", "unpaired", "revoked", "update-app", "update-desktop"].includes(code);
}

export class Api {
  private token?: Promise<string>;

  constructor(private readonly database: Database) {}

  async pair(secret: string, name: string, kind: DeviceKind): Promise<Identity> {
    const { key, publicKey } = await generateKey();
    const session = await prove("pair", key, { secret, name, kind, key: publicKey });
    this.token = Promise.resolve(session.token);
    return { device: session.device.id, key, revoked: false };
  }

  async identity(): Promise<Identity> {
    const identity = await this.database.get("identity", "own");
    if (!identity) throw new ProblemError("unpaired");
    if (identity.revoked) throw new ProblemError("revoked");
    return identity;
  }

  async openSession(): Promise<string> {
    const { device, key } = await this.identity();
    return (await prove("session", key, { device })).token;
  }

  /** A token ends with the daemon's run, so one that is refused is replaced once. */
  async call(path: string, init: RequestInit = {}): Promise<Response> {
    const attempt = async (isFresh: boolean) => {
      // A token may outlive the identity that it was given to.
      await this.identity();
      const token = await (this.token ??= this.openSession());
      const headers = new Headers(init.headers);
      headers.set("authorization", `Bearer ${token}`);
      return request(path, { ...init, headers }).catch((error: unknown) => {
        // The key was accepted just now, so the daemon has restarted since, and the device is still paired.
        throw isFresh && problemOf(error).code === "unpaired" ? new ProblemError("unreachable") : error;
      });
    };
    const known = this.token;
    try {
      return await attempt(!known);
    } catch (error) {
      const { code } = problemOf(error);
      if (isOfTheLink(code)) this.token = undefined;
      if (known && (code === "unpaired" || code === "revoked")) return attempt(true);
      throw error;
    }
  }

  /** It never ends but by throwing: a stream that closes or falls silent is a lost link. */
  async *changes(since: Cursor | undefined, signal: AbortSignal): AsyncGenerator<Changes> {
    const silence = new AbortController();
    const listen = () => setTimeout(() => silence.abort(), SILENCE_MILLIS);
    let timer = listen();
    try {
      const query = since ? `&epoch=${encodeURIComponent(since.epoch)}&count=${since.count}` : "";
      const { body } = await this.call(`changes?edits=1${query}`, {
        signal: AbortSignal.any([signal, silence.signal]),
      });
      const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
      const complete = completer();
      for (let unfinished = ""; ;) {
        const chunk = await reader?.read();
        if (!chunk || chunk.done) throw new ProblemError("unreachable");
        clearTimeout(timer);
        timer = listen();
        const lines = chunk.value.split("\n");
        lines[0] = unfinished + (lines[0] ?? "");
        unfinished = lines.pop() ?? "";
        for (const line of lines) yield complete(JSON.parse(line) as EditedChanges);
      }
    } finally {
      clearTimeout(timer);
      silence.abort();
    }
  }
}

export function json(body: object): RequestInit {
  return { method: "POST", headers: { "content-type": "application/json" }, body: JSON.stringify(body) };
}

/** Reads a reply. One that breaks off or is not ours says nothing about what the desktop did. */
export function read<T>(response: Response): Promise<T> {
  return response.json().then((value) => value as T, unreachable);
}

async function prove(path: string, key: CryptoKey, claim: Claim): Promise<Session> {
  const signal = AbortSignal.timeout(SILENCE_MILLIS);
  const { nonce } = await read<Challenge>(await request("challenge", { method: "POST", signal }));
  const signature = await signNonce(key, nonce);
  return read(await request(path, { ...json({ ...claim, nonce, signature }), signal }));
}

async function request(path: string, init: RequestInit): Promise<Response> {
  const response = await fetch(`/api/${path}`, { ...init, cache: "no-store" }).catch(unreachable);
  const spoken = Number(response.headers.get("crossing-protocol") ?? PROTOCOL);
  if (spoken !== PROTOCOL) throw new ProblemError(spoken > PROTOCOL ? "update-app" : "update-desktop");
  if (response.ok) return response;
  const problem = await read(response);
  if (!isProblem(problem)) return unreachable();
  throw new ProblemError(problem.code, problem.message, problem.hint, problem.earlier);
}

function unreachable(): never {
  throw new ProblemError("unreachable");
}
