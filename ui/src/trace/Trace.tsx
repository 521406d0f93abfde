// The traces of a feature's attempts and of a goal's planner, newest first.

import { t } from "i18next";
import { type ReactNode, useState } from "react";
import { Failed } from "../card/Failed";
import { attemptTitle } from "../card/History";
import type {
  Attempt,
  FeatureView,
  GoalView,
  JobId,
  PlanningRun,
  Problem,
  ProjectId,
} from "../generated/protocol";
import { Empty, Missing } from "../parts/Empty";
import { Fold } from "../parts/Fold";
import { Icon } from "../parts/Icon";
import { Markdown } from "../parts/Markdown";
import { State } from "../parts/Section";
import { Sheet } from "../parts/Sheet";
import { useAnyView } from "../state/fetched";
import { useView } from "../state/replica";
import { useNow } from "../state/surroundings";
import { clock, cost, dotted, duration, short } from "../words/format";
import type { Look } from "../words/looks";
import { Timeline } from "./Timeline";

const REFRESH_MILLIS = 2000;

/** Changes when a running job's trace may have grown, at most once in `REFRESH_MILLIS`. */
export function useBeat(project: ProjectId, job: JobId | null | undefined): string {
  const at = useView("activity", project, job ?? 0)?.at ?? 0;
  const beats = Math.min(useNow(), at + 2 * REFRESH_MILLIS) / REFRESH_MILLIS;
  return `${job ?? 0}/${Math.floor(beats)}`;
}

/** What some jobs did. It keeps up while the last of them is `running`. */
function useTimeline(project: ProjectId, jobs: JobId[], running: boolean) {
  const [pages, setPages] = useState(1);
  const beat = useBeat(project, running ? jobs.at(-1) : null);
  const { value, problem } = useAnyView("timeline", [project, `${pages}:${jobs.join()}`], beat);
  // What is shown stays while more is on its way.
  const [last, setLast] = useState(value);
  if (value && value !== last) setLast(value);
  return { timeline: value ?? last, problem, onEarlier: () => setPages(3 * pages) };
}

const OUTCOMES = {
  running: { icon: "working", tone: "accent" },
  implemented: { icon: "passed", tone: "pass" },
  kept: { icon: "passed", tone: "pass" },
  failed: { icon: "failed", tone: "fail" },
  asked: { icon: "blocked", tone: "needs" },
  "cut-short": { icon: "stop", tone: "quiet" },
} satisfies Record<string, Omit<Look, "label">>;

interface Props {
  project: ProjectId;
  feature: FeatureView;
  onClose: () => void;
}

export function TraceSheet({ project, feature, onClose }: Props) {
  const beat = useBeat(project, feature.running?.job);
  const { value, problem } = useAnyView("card", [project, feature.id], beat);
  const runs = value?.history.map((attempt, index, all) => (
    <AttemptRun key={attempt.number} project={project} attempt={attempt} latest={index === all.length - 1} />
  ));
  return <Runs title={t("history.trace")} subtitle={feature.title} {...{ runs, problem, onClose }} />;
}

export function PlanningSheet({ goal, onClose }: { goal: GoalView; onClose: () => void }) {
  const runs = goal.plannings.map((run, index, all) => (
    <Planning key={run.job} goal={goal} run={run} number={index + 1} latest={index === all.length - 1} />
  ));
  return <Runs title={t("trace.planner")} subtitle={goal.title} {...{ runs, onClose }} />;
}

interface RunsProps {
  title: string;
  subtitle: string;
  runs?: ReactNode[];
  problem?: Problem;
  onClose: () => void;
}

function Runs({ runs, problem, ...sheet }: RunsProps) {
  return (
    <Sheet className="trace" {...sheet}>
      {!runs && <Missing problem={problem} />}
      {runs?.length === 0 && <Empty icon="queued" title={t("history.none")} />}
      {runs?.toReversed()}
    </Sheet>
  );
}

interface RunProps {
  look: Look;
  facts: string;
  latest: boolean;
  children: ReactNode;
}

function Run({ look: { icon, tone, label }, facts, latest, children }: RunProps) {
  const summary = (
    <>
      <Icon name={icon} className={tone} />
      <div className="grow">
        <p className="name">{label}</p>
        <p className="meta">{facts}</p>
      </div>
    </>
  );
  return (
    <section className="run" aria-label={label}>
      <Fold summary={summary} startsOpen={latest}>
        {children}
      </Fold>
    </section>
  );
}

interface AttemptProps {
  project: ProjectId;
  attempt: Attempt;
}

function AttemptRun({ project, attempt, latest }: AttemptProps & { latest: boolean }) {
  const { outcome, started_at, ended_at, usage, commit } = attempt;
  const kind = outcome?.kind ?? "running";
  const took = ended_at !== null && duration(ended_at - started_at);
  return (
    <Run
      look={{ ...OUTCOMES[kind], label: attemptTitle(attempt) }}
      facts={dotted(clock(started_at), took, cost(usage), commit && short(commit))}
      latest={latest}
    >
      <AttemptLines project={project} attempt={attempt} />
    </Run>
  );
}

function AttemptLines({ project, attempt: { jobs, outcome } }: AttemptProps) {
  const { timeline, problem, onEarlier } = useTimeline(project, jobs, !outcome);
  const kind = outcome?.kind ?? "running";
  if (!timeline) return <Missing problem={problem} />;
  return (
    <Timeline {...timeline} onEarlier={onEarlier}>
      <State {...OUTCOMES[kind]} label={t(`trace.ended.${kind}`)} />
      {outcome?.kind === "failed" && <Failed failure={outcome.failure} />}
      {outcome?.kind === "asked" && <Markdown text={outcome.question} />}
    </Timeline>
  );
}

interface PlanningProps {
  goal: GoalView;
  run: PlanningRun;
  number: number;
  latest: boolean;
}

function Planning({ goal, run: { job, usage, reasons }, number, latest }: PlanningProps) {
  const { timeline, problem, onEarlier } = useTimeline(goal.project, [job], goal.job === job);
  const accepted = latest && goal.features.length > 0;
  const unrefused = goal.job === job ? "running" : accepted ? "implemented" : "cut-short";
  const kind = reasons.length > 0 ? "failed" : unrefused;
  const [first, last] = [timeline?.start[0], timeline?.end.at(-1) ?? timeline?.start.at(-1)];
  return (
    <Run
      look={{ ...OUTCOMES[kind], label: t("trace.planning", { number }) }}
      facts={dotted(first && clock(first.at), first && last && duration(last.at - first.at), cost(usage))}
      latest={latest}
    >
      {!timeline ? (
        <Missing problem={problem} />
      ) : (
        <Timeline {...timeline} onEarlier={onEarlier}>
          <State {...OUTCOMES[kind]} label={t(`trace.planned.${kind}`)} />
          {reasons.map((reason, index) => (
            <p key={index} className="meta prose">
              {reason}
            </p>
          ))}
        </Timeline>
      )}
    </Run>
  );
}
