import { t } from "i18next";
import type { Evidence, FileChange } from "../generated/protocol";
import { Missing } from "../parts/Empty";
import { Fold } from "../parts/Fold";
import { later } from "../parts/later";
import { Section } from "../parts/Section";
import { useFew } from "../parts/useFew";
import { Key, useShortcut } from "../shell/keys";
import { dotted } from "../words/format";
import type { Place, Remark } from "./diff/Diff";

const useDiff = later(() => import("./diff/Diff"));

/** Where diffs start open, only this many do, and only short ones. */
const OPENED = { files: 4, lines: 120 };
const LISTED = 30;

interface Props {
  evidence: Evidence;
  files: FileChange[];
  remarks: Remark[];
  opened: boolean;
  split: boolean;
  /** Absent where there is no room for two columns. */
  onSplit?: () => void;
  target?: Place;
  onJump: (place: Place) => void;
}

export function Files({ evidence, files, remarks, opened, split, onSplit, target, onJump }: Props) {
  const diff = useDiff();
  const [first, showMore] = useFew(files, LISTED);
  const at = files.findIndex(({ path }) => path === target?.path);
  const listed = at < first.length ? first : [...first, ...files.slice(at, at + 1)];
  const step = (file?: FileChange) => file && (() => onJump({ path: file.path }));
  useShortcut("nextFile", step(files[at + 1]));
  useShortcut("previousFile", step(files[at - 1]));
  useShortcut("split", onSplit);

  const total = (side: "added" | "removed") => files.reduce((sum, file) => sum + file[side], 0);
  const aside = (
    <span className="line">
      {onSplit && (
        <>
          <Key name="previousFile" />
          <Key name="nextFile" />
          <button className="link" aria-pressed={split} onClick={onSplit}>
            {t("files.split")}
            <Key name="split" />
          </button>
        </>
      )}
      <Counts added={total("added")} removed={total("removed")} />
    </span>
  );
  return (
    <Section label={t("files.changed", { count: files.length })} aside={aside}>
      {listed.map((file, index) => {
        const { path, patch, added, removed } = file;
        const own = remarks.filter((remark) => remark.path === path);
        const sought = path === target?.path ? target : undefined;
        return (
          <Fold
            key={path}
            className="file"
            summary={<Summary file={file} evidence={evidence} />}
            startsOpen={opened && patch !== null && index < OPENED.files && added + removed <= OPENED.lines}
            calledBy={sought}
          >
            {!patch ? (
              <p className="missing meta">{t("files.noText")}</p>
            ) : diff ? (
              <diff.Diff patch={patch} path={path} remarks={own} split={split} target={sought} />
            ) : (
              <Missing />
            )}
          </Fold>
        );
      })}
      {showMore}
    </Section>
  );
}

function Summary({ file, evidence }: { file: FileChange; evidence: Evidence }) {
  const { path, change, kind } = file;
  const cut = path.lastIndexOf("/") + 1;
  const extra = evidence.extra_files.find((other) => other.path === path);
  const remark = dotted(
    evidence.weakened_tests.some((test) => test.path === path) && t("files.weakened"),
    evidence.check_files.includes(path) && t("files.checkFile"),
    evidence.shared_files.includes(path) && t("files.shared"),
    extra && t("files.extra", { why: extra.why }),
  );
  const nature = dotted(
    change !== "modified" && t(`files.change.${change}`),
    kind !== "text" && t(`files.kind.${kind}`),
  );
  return (
    <>
      <span className="grow">
        <code>
          <span className="quiet">{path.slice(0, cut)}</span>
          <span className="file-name">{path.slice(cut)}</span>
        </code>
        {remark && <span className="meta needs clamped">{remark}</span>}
      </span>
      {nature && <span className="meta">{nature}</span>}
      <Counts {...file} />
    </>
  );
}

function Counts({ added, removed }: { added: number; removed: number }) {
  return (
    <code className="counts">
      +{added} <span className="quiet">−{removed}</span>
    </code>
  );
}
