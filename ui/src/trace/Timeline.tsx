// What one run of an agent did, line by line, and what the daemon then ran.

import { t } from "i18next";
import { type ReactNode, useState } from "react";
import { Observed, Printed } from "../card/Observed";
import type { Activity, ActivityView, Observation, TimelineView } from "../generated/protocol";
import { ActivityLine } from "../goals/Live";
import { Fold } from "../parts/Fold";
import { Icon } from "../parts/Icon";
import { Markdown } from "../parts/Markdown";
import { dotted } from "../words/format";

/** Longer words scroll in a box of their own. */
const PROSE_CHARS = 3000;

type Result = Extract<Activity, { kind: "tool-result" }>;

interface Moment extends ActivityView {
  index: number;
  result?: Result;
  observed?: Observation;
}

/**
 * A step takes what was observed of its command. A call takes the result that follows it, unless calls ran side by
 * side: then nothing says whose that is.
 */
function momentsOf(lines: ActivityView[], firstIndex: number): Moment[] {
  const moments: Moment[] = [];
  const begun = new Map<string, Moment>();
  for (const [index, line] of lines.entries()) {
    const { activity } = line;
    const [moment, last] = [{ ...line, index: firstIndex + index }, moments.at(-1)];
    const called = lines[index - 1]?.activity.kind === "tool" && lines[index - 2]?.activity.kind !== "tool";
    const step =
      activity.kind === "observed" && begun.get(`${activity.observed.on_base} ${activity.observed.run}`);
    if (activity.kind === "step") begun.set(`${activity.on_base} ${activity.detail}`, moment);
    if (activity.kind === "tool-result" && called && last) last.result = activity;
    else if (step && !step.observed) step.observed = activity.observed;
    else moments.push(moment);
  }
  return moments;
}

function stopwatch(millis: number): string {
  const seconds = Math.max(0, Math.floor(millis / 1000));
  return `${Math.floor(seconds / 60)}:${String(seconds % 60).padStart(2, "0")}`;
}

const reveal = (end: HTMLElement | null) => end?.scrollIntoView({ block: "end" });

interface Props extends Partial<TimelineView> {
  onEarlier?: () => void;
  /** How it ended. */
  children: ReactNode;
}

/** Of a long run it shows the prompt and the end, and opens at the end. */
export function Timeline({ start = [], earlier = 0, end = [], onEarlier, children }: Props) {
  const [isLong] = useState(earlier > 0);
  const draw = (moment: Moment) => (
    <li key={moment.index}>
      <span className="meta">{stopwatch(moment.at - (start[0]?.at ?? 0))}</span>
      <Line {...moment} />
    </li>
  );
  return (
    <ol className="timeline">
      {[
        ...momentsOf(start, 0).map(draw),
        earlier > 0 && (
          <li key="earlier">
            <span />
            <button className="link" onClick={onEarlier}>
              {t("trace.earlier", { count: earlier })}
            </button>
          </li>
        ),
        ...momentsOf(end, start.length + earlier).map(draw),
      ]}
      <li className="end" ref={isLong ? reveal : undefined}>
        <span />
        <div>{children}</div>
      </li>
    </ol>
  );
}

function Line({ activity, result, observed }: Moment) {
  switch (activity.kind) {
    case "observed":
      return <Observed observed={activity.observed} />;
    case "said":
      if (activity.text.length > PROSE_CHARS) return <Printed text={activity.text} />;
      return <Markdown className="plain quiet" text={activity.text} />;
    case "notice":
      return <p className="plain needs prose">{activity.text}</p>;
    case "step":
      if (observed) {
        return (
          <div>
            <p className="plain meta step">
              {dotted(t(`step.${activity.step}`), observed.on_base && t("scenario.onBase"))}
            </p>
            <Observed observed={observed} />
          </div>
        );
      }
      return (
        <p className="plain meta clamped">
          <ActivityLine activity={activity} />
        </p>
      );
    case "prompt":
      return (
        <Fold summary={<b className="grow">{t("history.prompt")}</b>}>
          <Printed text={activity.text} />
        </Fold>
      );
    case "tool-result":
      return <Call name={t("history.tool-result")} detail="" result={activity} />;
    case "tool":
      return <Call {...activity} result={result} />;
  }
}

function Call({ name, detail, result }: { name: string; detail: string; result?: Result }) {
  const summary = (
    <>
      <Icon name="terminal" className="small quiet" />
      <span className="grow one-line">
        <span className="name">{name}</span> <code className="quiet">{detail}</code>
      </span>
      {result?.failed && <span className="state fail">{t("history.outcome.failed")}</span>}
    </>
  );
  return (
    <Fold summary={summary}>
      {detail && <Printed text={detail} />}
      {result && <Printed text={result.output} />}
    </Fold>
  );
}
