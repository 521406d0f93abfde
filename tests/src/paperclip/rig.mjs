// Paperclip for one test: the stand-in, or the real server if a folder is named. Crossing's calls and Paperclip's wakes
// pass through here. Each line of standard input is a call, and each line of standard output its answer.

import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import { buffer } from "node:stream/consumers";
import { real } from "./real.mjs";
import { standIn } from "./stand-in.mjs";

async function listen(handle) {
  const server = createServer(async (request, response) => {
    const answer = buffer(request).then((body) => handle(request, body));
    const [status, text] = await answer.catch(() => [502, ""]);
    response.writeHead(status, { "content-type": "application/json" }).end(text);
  });
  // An idle connection that it closed could have a call on its way.
  server.keepAliveTimeout = 0;
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${server.address().port}`;
}

async function forward(origin, { method, url, headers }, body) {
  const kept = ["authorization", "content-type", "x-paperclip-run-id"].filter((name) => headers[name]);
  const answer = await fetch(origin + url, {
    method,
    headers: kept.map((name) => [name, headers[name]]),
    body: body.length ? body : undefined,
  });
  return [answer.status, await answer.text()];
}

let listener, losing;
const calls = [];
const tunnel = await listen((request, body) => forward(listener, request, body));
const [installed] = process.argv.slice(2);
const server = installed ? await real(installed, tunnel) : await standIn(listen, tunnel);
const url = await listen(async (request, body) => {
  const [status, text] = await forward(server.origin, request, body);
  const lost = Boolean(losing) && status < 300 && String(body).includes(losing);
  calls.push({ call: `${request.method} ${request.url}`, status, lost, error: status < 300 ? null : text });
  if (!lost) return [status, text];
  losing = undefined;
  return new Promise(() => {});
});

const controls = {
  /** A call by a person who is signed in. */
  async board(method, path, json) {
    const answer = await fetch(`${server.origin}/api/${path}`, {
      method,
      headers: { "content-type": "application/json", origin: server.origin, cookie: server.cookie },
      body: json ? JSON.stringify(json) : undefined,
    });
    return { status: answer.status, json: await answer.json() };
  },
  listener: (origin) => (listener = origin),
  /** The next write with this text is done, and never answered. */
  lose: (text) => (losing = text),
  calls: () => calls,
};

console.log(JSON.stringify({ url, tunnel }));
for await (const line of createInterface({ input: process.stdin })) {
  const [name, ...parts] = JSON.parse(line);
  console.log(JSON.stringify(await controls[name](...parts)));
}
process.exit();
