import { t } from "i18next";
import { LogInButton } from "../agents/login";
import { BuildItem } from "../builds/BuildItem";
import { BuildLine } from "../builds/BuildLine";
import { TargetFailed } from "../card/Failed";
import { focusOf } from "../card/screens";
import type { GoalSummary, InboxItem, ProjectId, ProjectView, Tile } from "../generated/protocol";
import { PullLink } from "../github/PullRequest";
import { Icon } from "../parts/Icon";
import { Link } from "../parts/Link";
import { Excerpt } from "../parts/Markdown";
import { Picture } from "../parts/Picture";
import { Section, State } from "../parts/Section";
import { Ago } from "../parts/Time";
import { useOnce } from "../parts/useOnce";
import { act } from "../state/actions";
import { desktopOf, useOutbox, useReplica, useView } from "../state/replica";
import { to } from "../state/route";
import { titleIn } from "../state/titles";
import { waitingCommands, waitingForFeature, waitingForGoal } from "../state/waiting";
import { TestFlight } from "../testflight/TestFlight";
import { fromText } from "../triggers/CameFrom";
import { Halted } from "../triggers/Halted";
import { brief, dotted, list, short } from "../words/format";
import { goalLook, isWork, statusLook, troubleOf, waitingLook } from "../words/looks";
import { blockText, goalText, holdText } from "../words/reasons";

/** The goal lists the rest. */
const TILES = 9;
const ROWS = 5;

export function itemKey(item: InboxItem): string {
  if (item.kind === "build") return `build/${item.build.id}`;
  if (item.kind === "trigger") return `trigger/${item.name}`;
  if (item.kind === "testflight") return `testflight/${"id" in item.item ? item.item.id : item.item.kind}`;
  if (item.kind === "merge-waits")
    return item.hold.kind === "pull-request" ? item.hold.pull.branch : item.kind;
  return `${item.kind}/${item.kind === "blocked" ? item.feature : item.goal}`;
}

export function Item({ project, item }: { project: ProjectView; item: InboxItem }) {
  const outbox = useOutbox();
  const titleOf = titleIn(project.id);
  const desktop = useReplica(
    (replica) => replica.desktops.length > 1 && desktopOf(replica, project.id)?.name,
  );
  const several = useReplica(({ projects }) => projects.length > 1);
  const origin = dotted(brief(project.name), desktop);

  if (item.kind === "build")
    return <BuildItem project={project.id} origin={origin} since={item.since} build={item.build} />;
  if (item.kind === "trigger") return <Halted project={project.id} origin={origin} item={item} />;
  if (item.kind === "testflight") return <TestFlight project={project.id} origin={origin} item={item.item} />;
  if (item.kind === "merge-waits") return <MergeWaits project={project.id} origin={origin} item={item} />;

  const goal = project.goals.find(({ id }) => id === item.goal);
  if (!goal) return null;
  const size = (count: number) => t("unit.features", { count });
  switch (item.kind) {
    case "verify": {
      // Those with a verdict on its way go last, so that they cannot crowd out the rest.
      const judged = (tile: Tile) =>
        Number(waitingForFeature(outbox, project.id, tile.feature) !== undefined);
      const tiles =
        item.features.length > TILES
          ? item.features.toSorted((a, b) => judged(a) - judged(b))
          : item.features;
      const pictured = tiles.slice(0, TILES).some(({ cover }) => cover);
      const shown = tiles.slice(0, pictured ? TILES : ROWS);
      return (
        <Section {...statusLook("implemented")} about={goal.title} aside={<Ago at={item.since} />}>
          <GoalLink project={project.id} goal={goal} meta={dotted(origin, size(item.features.length))} />
          <ul className={`tiles ${pictured ? "strip" : "rows"}`}>
            {shown.map((tile) => (
              <FeatureTile key={tile.feature} project={project.id} tile={tile} />
            ))}
            {shown.length < tiles.length && (
              <li>
                <Link className="rest accent" href={to.goal(project.id, goal.id)}>
                  {t("inbox.moreFeatures", { count: tiles.length - shown.length })}
                </Link>
              </li>
            )}
          </ul>
          {item.builds.map((build) => (
            <BuildLine key={build.id} project={project.id} build={build}>
              {t("build.holdsAll", { count: item.features.length })}
            </BuildLine>
          ))}
        </Section>
      );
    }
    case "blocked": {
      const asks = item.block.kind === "question";
      const text = blockText(item.block, titleOf);
      return (
        <Section
          {...statusLook("blocked")}
          about={item.title}
          label={t(asks ? "inbox.question" : "status.blocked")}
          aside={<Ago at={item.since} />}
        >
          <div className="row">
            <Link className="grow" href={to.feature(project.id, item.feature)}>
              <p className="meta whence">
                <span className="one-line">{`${dotted(several && origin, goal.title)} · `}</span>
                <span className="one-line">{item.title}</span>
              </p>
              {asks ? <Excerpt text={text} /> : <p className="prose clamped">{text}</p>}
            </Link>
            {waitingForFeature(outbox, project.id, item.feature) ? (
              <Waits />
            ) : asks ? (
              <Link className="btn soft small" href={to.sheet(project.id, item.feature, "answer")}>
                {t("feature.answer")}
              </Link>
            ) : (
              <Icon name="next" className="small quiet" />
            )}
          </div>
        </Section>
      );
    }
    case "plan":
    case "stuck":
      return (
        <Section
          {...goalLook(goal)}
          {...(item.kind === "plan" &&
            !goal.waits_for_go && { icon: "failed", tone: "fail", label: t("plan.revision.failed") })}
          about={goal.title}
          aside={waitingForGoal(outbox, project.id, goal.id) ? <Waits /> : origin}
        >
          <GoalLink
            project={project.id}
            goal={goal}
            meta={dotted(
              goal.origin && fromText(goal.origin),
              goalText(goal) ?? size(goal.statuses.filter(isWork).length),
            )}
          />
          <LogInButton project={project.id} problem={troubleOf(goal)} />
        </Section>
      );
  }
}

interface MergeProps {
  project: ProjectId;
  origin: string;
  item: Extract<InboxItem, { kind: "merge-waits" }>;
}

/** A retry of any of its features makes and checks the whole merge again. */
function MergeWaits({ project, origin, item: { features, hold } }: MergeProps) {
  const outbox = useOutbox();
  const [busy, once] = useOnce();
  const [feature] = features;
  const card = useView("card", project, feature ?? "");
  if (!feature) return null;
  const checkAgain = hold.kind === "target-red" || (hold.kind === "pull-request" && Boolean(card?.can.retry));
  const waiting =
    waitingCommands(outbox, project).some(({ kind }) => kind === "refresh") ||
    waitingForFeature(outbox, project, feature);
  const again = () => once(() => act(project, checkAgain ? { kind: "retry", feature } : { kind: "refresh" }));
  return (
    <Section icon="merged" tone="needs" label={t("inbox.mergeWaits")} about={origin} aside={origin}>
      <div className="row">
        <Link className="grow" href={to.feature(project, feature)}>
          <p className="meta clamped two">{list(features.map(titleIn(project)))}</p>
          <p>{holdText(hold)}</p>
        </Link>
        {waiting ? (
          <Waits />
        ) : (
          <button className="btn small" disabled={busy} onClick={again}>
            {t(checkAgain ? "goal.again" : "inbox.lookAgain")}
          </button>
        )}
      </div>
      {hold.kind === "target-red" && <TargetFailed failure={hold.failure} />}
      {hold.kind === "pull-request" && hold.pull.opened && (
        <div className="row">
          <PullLink opened={hold.pull.opened} />
        </div>
      )}
    </Section>
  );
}

const Waits = () => <State icon="clock" tone="quiet" label={t("outbox.waiting")} />;

function GoalLink({ project, goal, meta }: { project: ProjectId; goal: GoalSummary; meta: string }) {
  return (
    <Link className="row" href={to.goal(project, goal.id)}>
      <div className="grow">
        <h3 className="clamped two">{goal.title}</h3>
        <p className="meta clamped">{meta}</p>
      </div>
      <Icon name="next" className="small quiet" />
    </Link>
  );
}

function FeatureTile({ project, tile }: { project: ProjectId; tile: Tile }) {
  const waiting = waitingForFeature(useOutbox(), project, tile.feature);
  const card = useView("card", project, tile.feature);
  const files = card?.evidence?.files;
  const shot = card?.evidence?.screenshots.find(({ small }) => small === tile.cover);
  const remark = dotted(
    card?.verdicts.at(-1)?.decision === "sent-back" && t("inbox.cameBack"),
    card?.voided && t("inbox.voided"),
    !tile.cover && files && t("unit.files", { count: files.length }),
  );
  return (
    <li>
      <Link href={to.feature(project, tile.feature)}>
        <div className={`cover ${waiting ? "faded" : ""}`}>
          {tile.cover ? (
            <Picture digest={tile.cover} alt="" style={shot && { objectPosition: `0 ${focusOf(shot)}%` }} />
          ) : (
            <span className="picture absent">
              <Icon name="terminal" />
            </span>
          )}
        </div>
        <div className="grow">
          <p className="caption">{tile.title}</p>
          {waiting ? (
            <State {...waitingLook(waiting)} />
          ) : (
            <p className="meta">
              <code>{short(tile.commit)}</code>
              {remark && ` · ${remark}`}
            </p>
          )}
        </div>
      </Link>
    </li>
  );
}
