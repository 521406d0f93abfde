import { t } from "i18next";
import { useState } from "react";
import { OtherBuilds } from "../builds/BuildLine";
import type { CardView, Evidence } from "../generated/protocol";
import { useLoops } from "../loops/lazy";
import { Markdown } from "../parts/Markdown";
import { Section } from "../parts/Section";
import { Store, useStore } from "../state/store";
import { useWide } from "../state/surroundings";
import { short } from "../words/format";
import { Cautions, weakenedRemarks } from "./Cautions";
import { AgentClaim } from "./Claim";
import type { Place } from "./diff/Diff";
import { Drop } from "./FeatureDock";
import { Files } from "./Files";
import { Cost, History } from "./History";
import { Manifest } from "./Manifest";
import { Observed } from "./Observed";
import { findingRemarks, Reviews } from "./Reviews";
import { Scenarios } from "./Scenarios";
import { comparisons } from "./screens";
import { Screenshots } from "./Screenshots";
import { Dependencies } from "./Standing";

const STORED = "crossing.side-by-side";
const sideBySide = new Store(localStorage.getItem(STORED) === "true");
sideBySide.subscribe(() => localStorage.setItem(STORED, String(sideBySide.value)));

interface Props {
  card: CardView;
  evidence: Evidence;
  /** Pictures and files are compared with the previous delivery, and not with the base. */
  recent: boolean;
  onRecent: (recent: boolean) => void;
}

/** What the daemon observed comes first. What agents say comes after, and looks like hearsay. */
export function Card({ card, evidence, recent, onRecent }: Props) {
  const wide = useWide();
  const loops = useLoops();
  const isPlanned = evidence.scenarios.length > 0;
  const split = useStore(sideBySide) && wide;
  const [target, setTarget] = useState<Place>();
  const since = recent ? evidence.since : null;
  const screenshots = comparisons(evidence, recent);
  const pictured = screenshots.some(({ changed }) => changed);
  const changedFiles = (since ?? evidence).files;

  function compare(withPrevious: boolean) {
    setTarget(undefined);
    onRecent(withPrevious);
  }
  function jump(place: Place) {
    onRecent(false);
    setTarget(place);
  }
  function toggleSplit() {
    const place = target ?? changedFiles[0];
    sideBySide.set(!split);
    setTarget(place && { ...place });
  }

  const cautions = <Cautions card={card} evidence={evidence} onJump={jump} />;
  const seen = (
    <>
      {loops && card.until && <loops.Until until={card.until} />}
      {loops && card.turn !== null && <loops.TurnLead feature={card} />}
      {evidence.since && (
        <div className="segments compared" role="group" aria-label={t("card.compared")}>
          <button aria-pressed={recent} onClick={() => compare(true)}>
            {t("card.since", { commit: short(evidence.since.commit) })}
          </button>
          <button aria-pressed={!recent} onClick={() => compare(false)}>
            {t("card.whole")}
          </button>
        </div>
      )}
      {isPlanned && !pictured && !since && <Figures card={card} evidence={evidence} />}
      <Screenshots card={card} screenshots={screenshots} against={since?.commit ?? evidence.base} />
    </>
  );
  const files = (
    <Files
      key={String(recent)}
      evidence={evidence}
      files={changedFiles}
      remarks={since ? [] : [...weakenedRemarks(evidence), ...findingRemarks(evidence)]}
      opened={wide || !pictured || recent}
      split={split}
      onSplit={wide ? toggleSplit : undefined}
      target={target}
      onJump={setTarget}
    />
  );
  const proof = (
    <>
      {wide && cautions}
      {isPlanned && <Scenarios evidence={evidence} />}
      <Section label={t("card.checks")} aside={t("card.observed")}>
        {evidence.checks.map((check, index) => (
          <Observed key={index} observed={check} />
        ))}
        {evidence.checks.length === 0 && <p className="row meta">{t("card.noChecks")}</p>}
      </Section>
      <OtherBuilds project={card.project} builds={card.builds} />
      <AgentClaim card={card} claims={evidence.claims} />
      <Reviews evidence={evidence} onJump={jump} />
    </>
  );
  const past = (
    <>
      <Dependencies project={card.project} dependencies={card.dependencies} />
      <Cost card={card} />
      <History card={card} />
      {card.evidence_digest && <Manifest evidence={evidence} digest={card.evidence_digest} />}
      {card.can.drop && <Drop project={card.project} feature={card} className="link quiet last" />}
    </>
  );
  // Two panes scroll apart. A diff in two columns needs the width of both, and comes under them.
  const pane = wide && !split ? "pane" : undefined;
  const filesFirst = wide ? !split : recent;
  return (
    <article className={`evidence ${split ? "spread" : ""}`} aria-label={t("card.evidence")}>
      <div className={pane}>
        {seen}
        {!wide && cautions}
        {filesFirst && files}
        {split && past}
      </div>
      <div className={pane}>
        {proof}
        {!wide && !filesFirst && files}
        {!split && past}
      </div>
      {split && <div>{files}</div>}
    </article>
  );
}

/** With no picture to lead, the card leads with what was asked for and what was observed. */
function Figures({ card, evidence: { scenarios, checks, files } }: { card: CardView; evidence: Evidence }) {
  const shown = scenarios.filter(({ result }) => result === "proved" || result === "holds").length;
  // One to try by hand has not failed.
  const run = scenarios.filter(({ result }) => result !== "by-hand").length;
  const figures = [
    run === 0
      ? [scenarios.length, t("card.figures.byHand")]
      : [`${shown}/${run}`, t("card.figures.scenarios")],
    [checks.length, t("card.figures.checks", { count: checks.length })],
    [files.length, t("card.figures.files", { count: files.length })],
  ];
  return (
    <div className="figures">
      {card.description && <Markdown text={card.description} />}
      {figures.map(([figure, label]) => (
        <p key={label} className="meta">
          <b>{figure}</b> {label}
        </p>
      ))}
    </div>
  );
}
