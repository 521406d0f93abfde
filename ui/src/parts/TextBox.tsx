import { type ClipboardEventHandler, type KeyboardEvent, useCallback, useState } from "react";
import { useDictation } from "../dictation/lazy";
import { isComposing } from "../shell/keys";
import { editDraft, useDraft } from "../state/drafts";
import { useProjects } from "../state/replica";

interface Props {
  /** The key of the draft that it edits. */
  draft: string;
  label: string;
  placeholder: string;
  /** One of several: it takes no focus, grows with its text, and keeps its microphone beside it. */
  compact?: boolean;
  onSubmit: () => void;
  onPaste?: ClipboardEventHandler;
}

/** Enter makes a new line. With Ctrl or ⌘ it sends, unless an input method is composing. */
export function TextBox({ draft, label, placeholder, compact, onSubmit, onPaste }: Props) {
  const { text, project: chosen } = useDraft(draft);
  const projects = useProjects();
  const project = projects.find(({ id }) => id === chosen || draft.split("/").includes(id)) ?? projects[0];
  const dictation = useDictation();
  const [dock, setDock] = useState<Element | null>();
  const onMount = useCallback((box: HTMLTextAreaElement | null) => {
    box?.setSelectionRange(box.textLength, box.textLength);
    setDock(box?.closest(".screen, dialog")?.querySelector(":scope > .dock"));
  }, []);
  function onKeyDown({ nativeEvent: key }: KeyboardEvent) {
    if (key.key === "Enter" && (key.metaKey || key.ctrlKey) && !isComposing(key)) onSubmit();
  }
  return (
    <>
      <textarea
        className={compact ? "textbox compact" : "textbox"}
        aria-label={label}
        placeholder={placeholder}
        value={text}
        autoFocus={!compact}
        ref={onMount}
        onChange={({ target }) => editDraft(draft, () => ({ text: target.value }))}
        onKeyDown={onKeyDown}
        onPaste={onPaste}
      />
      {dictation && project && (
        <dictation.Dictation draft={draft} project={project.id} dock={compact ? null : dock} />
      )}
    </>
  );
}
