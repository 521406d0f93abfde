import { t } from "i18next";
import { GoalRow } from "../goals/GoalRow";
import { NoProject } from "../pairing/AddProject";
import { Empty, Missing } from "../parts/Empty";
import { Link } from "../parts/Link";
import { Screen } from "../parts/Screen";
import { Section } from "../parts/Section";
import { useFew } from "../parts/useFew";
import { PushNotes } from "../push";
import { Sync } from "../shell/Sync";
import { QueuedSpecs } from "../spec/Starting";
import { useProjects, useReplica } from "../state/replica";
import { to } from "../state/route";
import { STATUSES } from "../words/looks";
import { Item, itemKey } from "./Item";
import { useNeeds } from "./needs";

const ORDER = ["verify", "blocked", "testflight", "build", "plan", "stuck", "merge-waits", "trigger"];

const ITEMS = 20;

export function Inbox() {
  const projects = useProjects();
  const { cards, questions, others, total } = useNeeds();
  const items = projects
    .flatMap((project) => project.inbox.map((item) => ({ project, item })))
    .sort((a, b) => ORDER.indexOf(a.item.kind) - ORDER.indexOf(b.item.kind));
  const [shown, showMore] = useFew(items, ITEMS);
  const running = projects.flatMap((project) =>
    project.goals.filter(({ busy }) => busy).map((goal) => ({ project, goal })),
  );
  const summary = [
    cards.length > 0 && t("inbox.toVerify", { count: cards.length }),
    questions > 0 && t("inbox.questions", { count: questions }),
    others > 0 && t("inbox.others", { count: others }),
  ];
  const [first] = cards;
  return (
    <Screen
      title={t("nav.inbox")}
      head={
        <>
          <h1>{t("nav.inbox")}</h1>
          {total > 0 && <p className="summary">{summary.filter(Boolean).join(t("unit.comma"))}</p>}
          <Sync />
        </>
      }
      dock={
        first && (
          <Link className="btn primary" href={to.feature(first.project, first.feature)}>
            {t("inbox.review", { count: cards.length })}
          </Link>
        )
      }
    >
      {shown.map(({ project, item }) => (
        <Item key={project.id + itemKey(item)} project={project} item={item} />
      ))}
      {showMore && <div className="apart">{showMore}</div>}
      <PushNotes />
      <QueuedSpecs />
      {running.length > 0 && (
        <Section {...STATUSES["in-progress"]} label={t("stage.running")}>
          {running.map(({ project, goal }) => (
            <GoalRow
              key={`${project.id}/${goal.id}`}
              project={project}
              goal={goal}
              named={projects.length > 1}
            />
          ))}
        </Section>
      )}
      {items.length === 0 && (
        <Nothing
          title={t("inbox.empty")}
          text={t(running.length > 0 ? "inbox.emptyRunning" : "inbox.emptyIdle")}
        />
      )}
    </Screen>
  );
}

/** An empty list, which before the first sync or the first project means something else. */
export function Nothing({ title, text }: { title: string; text: string }) {
  const desktop = useReplica(({ desktops }) => desktops[0]?.view);
  const offline = useReplica(({ link }) => link === "offline");
  if (!desktop)
    return offline ? (
      <Empty icon="offline" title={t("link.never")} text={t("link.neverText")} />
    ) : (
      <Missing />
    );
  if (desktop.projects.length === 0) return <NoProject />;
  return (
    <Empty icon="inbox" title={title} text={text}>
      <Link className="btn soft" href={to.newSpec}>
        {t("inbox.write")}
      </Link>
    </Empty>
  );
}
