// A spec that was written elsewhere, from a file on this device.

import { t } from "i18next";
import { useState } from "react";
import { MAX_SPEC_BYTES } from "../generated/protocol";
import { restoreDraft, SPEC_DRAFT } from "../state/drafts";

/** The browser goes by a BOM, and else takes it for UTF-8. */
const textOf = (file: File) =>
  new Promise<string | undefined>((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(typeof reader.result === "string" ? reader.result : undefined);
    reader.readAsText(file);
  });

export function OpenFile() {
  const [refusal, setRefusal] = useState<string>();
  async function open(file: File) {
    const name = file.name;
    if (file.size > MAX_SPEC_BYTES) return t("spec.fileTooLarge", { name, most: MAX_SPEC_BYTES / 1024 });
    const text = await textOf(file);
    if (text === undefined || text.includes("\0") || text.includes("\ufffd"))
      return t("spec.fileUnfit", { name });
    restoreDraft(SPEC_DRAFT, { text: text.replaceAll("\r\n", "\n"), pictures: [] });
    return undefined;
  }
  return (
    <>
      <label className="btn small">
        {t("spec.openFile")}
        <input
          type="file"
          onChange={({ target }) => {
            const file = target.files?.[0];
            target.value = "";
            if (file) void open(file).then(setRefusal);
          }}
        />
      </label>
      {refusal && (
        <p className="notice refusal" role="alert">
          {refusal}
        </p>
      )}
    </>
  );
}
