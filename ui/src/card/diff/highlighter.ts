// A worker, so that neither a long diff nor a line written to be slow can hold up the screen.

import { common, createLowlight } from "lowlight";
import { type Line, parse } from "./patch";

/** Where a stretch of a line ends, and its class. */
export type Run = [end: number, className: string];

export interface Job {
  path: string;
  patch: string;
}

/** A longer hunk is read in pieces, which bounds the memory. A comment that spans two is coloured wrongly. */
const PIECE_LINES = 1000;

const lowlight = createLowlight(common);
lowlight.registerAlias({ xml: ["vue", "svelte", "storyboard", "entitlements"], objectivec: ["m"] });

type Node = ReturnType<typeof lowlight.highlight>["children"][number];

/** A hunk's side is read whole, since a comment or a string may span lines. */
function colour(language: string, side: Line[], runs: Run[][]) {
  let [at, end] = [0, 0];
  let line: Run[] = [];
  function keep() {
    const index = side[at++]?.index;
    if (index !== undefined) runs[index] = line;
    [line, end] = [[], 0];
  }
  function walk(node: Node, className: string) {
    if (node.type === "element") {
      const [own] = node.properties.className as string[];
      for (const child of node.children) walk(child, own ?? className);
    } else if (node.type === "text") {
      node.value.split("\n").forEach((text, index) => {
        if (index > 0) keep();
        if (text) line.push([(end += text.length), className]);
      });
    }
  }
  const source = side.map(({ text }) => text).join("\n");
  for (const node of lowlight.highlight(language, source).children) walk(node, "");
  keep();
}

addEventListener("message", ({ data: { path, patch }, ports: [reply] }: MessageEvent<Job>) => {
  const language = path.split(/[./]/).at(-1) ?? "";
  const runs: Run[][] = [];
  const hunks: Line[][] = [];
  for (const line of lowlight.registered(language) ? parse(patch) : []) {
    if (line.kind === "start" || line.kind === "gap") hunks.push([]);
    else if (hunks.at(-1)?.length === PIECE_LINES) hunks.push([line]);
    else hunks.at(-1)?.push(line);
  }
  for (const hunk of hunks) {
    for (const other of ["added", "removed"]) {
      const side = hunk.filter(({ kind }) => kind !== other && kind !== "note");
      colour(language, side, runs);
    }
    // What is in sight need not wait for the rest.
    if (hunk === hunks[0] && hunks.length > 1) reply?.postMessage(runs);
  }
  reply?.postMessage(runs);
});
