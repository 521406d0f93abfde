// Every keyboard shortcut. A screen gives one its action with `useShortcut`, and shows it with `<Key>`.

import { useEffectEvent, useLayoutEffect } from "react";
import { Store, useStore } from "../state/store";

/** ⌘ or Ctrl, with Enter. */
const SUBMIT = "Enter";

/** The help sheet lists these, by `keys.name.*`. */
export const KEYS = {
  anywhere: {
    newSpec: "n",
    search: "/",
    inbox: "i",
    goals: "g",
    builds: "b",
    settings: ",",
    next: "j",
    previous: "k",
    help: "?",
  },
  card: {
    verify: SUBMIT,
    sendBack: "s",
    undo: "u",
    answer: "a",
    previousFile: "[",
    nextFile: "]",
    split: "d",
    previousCard: "ArrowLeft",
    nextCard: "ArrowRight",
  },
  goal: { trace: "t", pause: "p" },
};

const ALL = { ...KEYS.anywhere, ...KEYS.card, ...KEYS.goal };
export type Shortcut = keyof typeof ALL;

const STORED = "crossing.single-keys";

/** Someone who dictates, or uses a screen reader, may not want a letter to act. */
export const singleKeys = new Store(localStorage.getItem(STORED) !== "off");
singleKeys.subscribe(() => localStorage.setItem(STORED, singleKeys.value ? "on" : "off"));

const actions: { name: Shortcut; act: () => void }[] = [];

/** While it has an action, the key does that. Of several, the last to arrive wins. */
export function useShortcut(name: Shortcut, action: (() => unknown) | false | null | undefined) {
  const act = useEffectEvent(() => action && action());
  const active = Boolean(action);
  // The key works from the moment that its control does.
  useLayoutEffect(() => {
    if (!active) return undefined;
    const entry = { name, act: () => act() };
    actions.push(entry);
    return () => void actions.splice(actions.indexOf(entry), 1);
  }, [name, active]);
}

export function isComposing(event: KeyboardEvent): boolean {
  // Safari has ended the composition by the time it reports the Enter that ends it, and marks it only so.
  // eslint-disable-next-line @typescript-eslint/no-deprecated
  return event.isComposing || event.keyCode === 229;
}

function presses(event: KeyboardEvent, name: Shortcut): boolean {
  if (event.key.toLowerCase() !== ALL[name].toLowerCase()) return false;
  if (event.key.startsWith("Arrow") && (event.altKey || event.shiftKey)) return false;
  if (event.repeat && name !== "next" && name !== "previous") return false;
  // Some layouts type brackets with AltGr, which Windows reports as Ctrl and Alt.
  const modified = event.metaKey || (event.ctrlKey && !event.altKey);
  return ALL[name] === SUBMIT ? modified : !modified && singleKeys.value;
}

addEventListener("keydown", (event) => {
  const typing = "textarea, select, input:not([type=checkbox], [type=radio], [type=range])";
  if (event.target instanceof Element && event.target.matches(typing)) return;
  if (event.defaultPrevented || isComposing(event) || document.querySelector("dialog[open]")) return;
  const action = actions.findLast(({ name }) => presses(event, name));
  if (!action) return;
  event.preventDefault();
  action.act();
});

export function keyLabel(name: Shortcut): string {
  if (ALL[name] !== SUBMIT) return { ArrowLeft: "←", ArrowRight: "→" }[ALL[name]] ?? ALL[name].toUpperCase();
  return /Mac|iPad/.test(navigator.userAgent) ? "⌘ ↵" : "Ctrl ↵";
}

/** A hint beside a control. It shows only where there is a keyboard, and is no part of the control's name. */
export function Key({ name }: { name: Shortcut }) {
  if (!useStore(singleKeys) && ALL[name] !== SUBMIT) return null;
  return <kbd className="hint" data-key={keyLabel(name)} aria-hidden />;
}
