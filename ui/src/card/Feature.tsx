import { t } from "i18next";
import { useState } from "react";
import { LeadBuild } from "../builds/BuildLine";
import type { CardView } from "../generated/protocol";
import { useLoops } from "../loops/lazy";
import { Missing } from "../parts/Empty";
import { Icon } from "../parts/Icon";
import { later } from "../parts/later";
import { Screen } from "../parts/Screen";
import { Title } from "../parts/Title";
import { useAnyView } from "../state/fetched";
import { useOutbox, useReplica } from "../state/replica";
import { back, type FeatureRoute, to } from "../state/route";
import { useWide } from "../state/surroundings";
import { featureIn } from "../state/titles";
import { waitingForFeature } from "../state/waiting";
import { useTrace } from "../trace/lazy";
import { clock, short } from "../words/format";
import { featureLook } from "../words/looks";
import { BatchBar } from "./BatchBar";
import { Card } from "./Card";
import { FeatureDock } from "./FeatureDock";
import { History } from "./History";
import { AnswerSheet, SendBackSheet } from "./NoteSheets";
import type { Batch } from "./Review";
import { comparisons } from "./screens";
import { Intent, Standing } from "./Standing";

const useViewer = later(() => import("./Viewer"));

/** A feature's card or, while it has no evidence, where it stands. */
export function Feature({ route, batch }: { route: FeatureRoute; batch: Batch }) {
  const { project, feature: id, sheet } = route;
  const listed = useReplica((replica) => featureIn(replica, project, id));
  const version = JSON.stringify([listed?.status, listed?.attempts, listed?.running?.job]);
  const { value: card, problem } = useAnyView("card", [project, id], version);
  const wide = useWide();
  const loops = useLoops();
  const trace = useTrace();
  const viewer = useViewer();
  const waiting = waitingForFeature(useOutbox(), project, id);

  // Evidence that changes under the owner's eyes takes no verdict until they have said that they saw it change.
  const digest = card?.evidence_digest ?? null;
  const [seen, setSeen] = useState(digest);
  if (seen === null && digest !== null) setSeen(digest);
  const moved = digest !== seen;

  // A feature that comes back opens on what changed since, if the owner has judged what it was before.
  const [chosen, setRecent] = useState<boolean>();
  const since = card?.evidence?.since?.commit;
  const sentBack = card?.status === "implemented" && card.verdicts.some(({ commit }) => commit === since);
  const recent = since !== undefined && (chosen ?? sentBack);

  const feature = card?.evidence ? card : (listed ?? card);
  if (!feature) {
    return (
      <Screen title={id} bar={<BatchBar batch={batch} />}>
        <Missing problem={problem} />
      </Screen>
    );
  }
  const close = () => void back(to.feature(project, id));
  const inBar = wide && Boolean(card?.evidence);
  const heading = (
    <>
      <Title text={feature.title} look={featureLook(feature, waiting)} />
      <Provenance card={card} />
    </>
  );
  const standing = <Standing project={project} feature={feature} card={card} />;
  return (
    <>
      <Screen
        key={seen}
        title={feature.title}
        className={card?.evidence ? "card" : ""}
        bar={
          <BatchBar
            feature={feature}
            batch={batch}
            heading={inBar && <div className="grow">{heading}</div>}
          />
        }
        head={!inBar && heading}
        dock={
          <>
            {loops && feature.can.next_turn && (
              <loops.NextTurn project={project} goal={feature.goal} sheet={to.sheet(project, id, "turn")} />
            )}
            {card && <LeadBuild project={project} builds={card.builds} />}
            <FeatureDock
              project={project}
              feature={feature}
              card={card}
              batch={batch}
              waiting={waiting}
              onSeen={moved ? () => setSeen(digest) : undefined}
            />
          </>
        }
      >
        {standing}
        {card?.evidence ? (
          <Card card={card} evidence={card.evidence} recent={recent} onRecent={setRecent} />
        ) : (
          <>
            {loops && feature.until && <loops.Until until={feature.until} />}
            <Intent project={project} feature={feature} />
            {card ? <History card={card} /> : <Missing problem={problem} />}
          </>
        )}
      </Screen>
      {sheet === "answer" && <AnswerSheet project={project} feature={feature} onClose={close} />}
      {sheet === "turn" && loops && (
        <loops.TurnSheet
          project={project}
          goal={feature.goal}
          subtitle={card?.goal_title ?? feature.title}
          onClose={() => back(to.feature(project, id))}
        />
      )}
      {sheet === "trace" && trace && <trace.TraceSheet project={project} feature={feature} onClose={close} />}
      {sheet === "send-back" && card && (
        <SendBackSheet card={card} batch={batch} moved={moved} onClose={close} />
      )}
      {sheet === "screen" && viewer && card?.evidence && (
        <viewer.Viewer
          card={card}
          name={route.item}
          screenshots={comparisons(card.evidence, recent)}
          onClose={close}
        />
      )}
    </>
  );
}

function Provenance({ card }: { card?: CardView }) {
  if (!card?.evidence) return <p className="meta one-line">{card?.goal_title}</p>;
  const { commit, at } = card.evidence;
  return (
    <p className="meta line">
      <Icon name="commit" className="small" />
      <span>
        <code className="ink" title={commit}>
          {short(commit)}
        </code>
        {` · ${t("card.captured", { time: clock(at) })}`}
      </span>
    </p>
  );
}
