// All that a spec can do without, folded into one row that names what is switched on.

import { t } from "i18next";
import { AskInstead } from "../ask/AskInstead";
import type { ProjectView } from "../generated/protocol";
import { useLoops } from "../loops/lazy";
import { Fold } from "../parts/Fold";
import { Icon } from "../parts/Icon";
import { later } from "../parts/later";
import { QueueOptions, queueing, SaveAsIdea } from "../plan/SpecOptions";
import { Switch } from "../settings/Rows";
import { editDraft, SPEC_DRAFT, useDraft } from "../state/drafts";
import { dotted } from "../words/format";

const useOpenFile = later(() => import("./OpenFile"));

/** `settled`: no words and no pictures are still on their way to the draft. */
export function Options({ project, settled }: { project: ProjectView; settled: boolean }) {
  const draft = useDraft(SPEC_DRAFT);
  const { text, allReviews = false, way } = draft;
  const loops = useLoops();
  const file = useOpenFile();
  const chosen = dotted(
    way && t(`loop.ways.${way}`),
    allReviews && t("spec.allReviews"),
    queueing(project, draft).queue && t("spec.queue"),
  );
  const summary = (
    <>
      <Icon name="settings" className="quiet" />
      <span className="quiet">{t("spec.options")}</span>
      <span className="grow one-line meta ink">{chosen}</span>
    </>
  );
  return (
    <Fold className="options" summary={summary} startsOpen={way === "until"}>
      {loops && <loops.LoopOptions project={project.id} />}
      <Switch
        label={t("spec.allReviews")}
        hint={t("spec.allReviewsHint")}
        on={allReviews}
        onChange={(on) => editDraft(SPEC_DRAFT, () => ({ allReviews: on, project: project.id }))}
      />
      <QueueOptions project={project} draft={SPEC_DRAFT} />
      <div className="instead">
        <SaveAsIdea project={project} disabled={!settled || !text.trim()} />
        <AskInstead project={project.id} text={text} />
        {file && <file.OpenFile />}
      </div>
    </Fold>
  );
}
