// A large view that changes crosses the link as an edit of the one that the same stream last gave.

import type { Changes, Edit, EditedChanges, View } from "../../generated/protocol";

/** For one stream: makes each message whole. */
export function completer(): (message: EditedChanges) => Changes {
  const views = new Map<string, View>();
  let count: number | undefined;
  return ({ edits = [], ...changes }) => {
    // An edit must not be made twice.
    if (changes.cursor.count !== count)
      for (const [key, edit] of edits) changes.put.push([key, edited(views.get(key), edit) as View]);
    count = changes.cursor.count;
    if (changes.reset) views.clear();
    for (const key of changes.removed) views.delete(key);
    for (const [key, view] of changes.put) views.set(key, view);
    return changes;
  };
}

/** What is unchanged is shared with `old`, which stays as it is. */
function edited(old: unknown, edit: Edit): unknown {
  if ("value" in edit) return edit.value;
  if ("splice" in edit)
    return (old as unknown[]).toSpliced(edit.splice[0], edit.splice[1], ...edit.splice[2]);
  const copy = ("items" in edit ? [...(old as unknown[])] : { ...(old as object) }) as Record<
    string,
    unknown
  >;
  for (const [key, inner] of "items" in edit ? edit.items : edit.members)
    copy[key] = edited(copy[key], inner);
  return copy;
}
