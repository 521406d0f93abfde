import { t } from "i18next";
import { Output } from "../card/Observed";
import type { BuildView, ProjectId } from "../generated/protocol";
import { Missing } from "../parts/Empty";
import { State } from "../parts/Section";
import { Sheet } from "../parts/Sheet";
import { useAnyView } from "../state/fetched";
import { back, to } from "../state/route";
import { Timeline } from "../trace/Timeline";
import { useBeat } from "../trace/Trace";
import { dotted, short } from "../words/format";
import { Failure } from "./Failure";
import { buildLook, buildTitle } from "./words";

export function Log({ project, build }: { project: ProjectId; build: BuildView }) {
  const { id, name, commit, job, failure, state } = build;
  const { value, problem } = useAnyView("build-log", [project, id], `${state}/${useBeat(project, job)}`);
  return (
    <Sheet
      className="trace"
      title={t("build.log")}
      subtitle={dotted(buildTitle(build), name, commit && short(commit))}
      onClose={() => void back(to.builds)}
    >
      {value ? (
        <section className="run build-log" aria-label={buildTitle(build)}>
          <Timeline start={value.lines}>
            <State {...buildLook(build)} />
            {failure?.kind === "step" ? (
              <Output observed={failure.observed} />
            ) : (
              failure && <Failure failure={failure} />
            )}
          </Timeline>
        </section>
      ) : (
        <Missing problem={problem} />
      )}
    </Sheet>
  );
}
