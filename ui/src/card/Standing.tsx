import { t } from "i18next";
import type { CardView, FeatureView, ProjectId } from "../generated/protocol";
import { OnGitHub, PullLink } from "../github/PullRequest";
import { Live } from "../goals/Live";
import { Fold } from "../parts/Fold";
import { Icon } from "../parts/Icon";
import { Link } from "../parts/Link";
import { Markdown } from "../parts/Markdown";
import { Picture } from "../parts/Picture";
import { Section } from "../parts/Section";
import { clearDraft, featureDraft, useDraft } from "../state/drafts";
import { to } from "../state/route";
import { titleIn } from "../state/titles";
import { clock, dotted, short } from "../words/format";
import { featureLook } from "../words/looks";
import { asks, whyText } from "../words/reasons";
import { TargetFailed } from "./Failed";
import { PlannedScenarios } from "./Scenarios";

const WAITS = { icon: "clock", tone: "quiet" } as const;

interface Props {
  project: ProjectId;
  feature: FeatureView;
}

/** What comes before the evidence: the owner's last word, and what is happening to the feature now. */
export function Standing({ project, feature, card }: Props & { card?: CardView }) {
  const { why, running } = feature;
  const { icon, tone } = feature.status === "verified" && why ? WAITS : featureLook(feature);
  const verdict = card?.verdicts.at(-1);
  const voided = card?.voided && verdict;
  const reason =
    why && !(why.kind === "fix" && why.fix.kind === "sent-back" && verdict) && whyText(why, titleIn(project));
  return (
    <>
      {verdict?.decision === "sent-back" && (
        <section className="notice top" aria-label={t("card.yourNote")}>
          <Icon name="return" className="quiet" />
          <div className="grow">
            <p className="meta">
              {t("card.sentBackAt", { commit: short(verdict.commit), time: clock(verdict.at) })}
            </p>
            <p className="prose">{verdict.note}</p>
            {verdict.pictures && (
              <Fold summary={t("markup.sent", { count: verdict.pictures.length })}>
                {verdict.pictures.map(({ name, blob }, index) => (
                  <div key={index} className="sent-picture">
                    <Picture digest={blob} alt={name} />
                  </div>
                ))}
              </Fold>
            )}
          </div>
        </section>
      )}
      {voided && (
        <div className="notice top">
          <Icon name="warning" className="needs" />
          <p className="grow">{t("card.voided", { device: voided.device_name, time: clock(voided.at) })}</p>
        </div>
      )}
      {verdict && (feature.status === "verified" || feature.status === "merged") && (
        <div className="notice">
          <Icon name="verified" className="pass" />
          <div className="grow meta">
            <p>
              {dotted(
                t("card.verifiedOn", { device: verdict.device_name, time: clock(verdict.at) }),
                card?.merged_as && t("card.mergedAs", { commit: short(card.merged_as) }),
              )}
            </p>
            <PullLink opened={card?.pull_request} />
          </div>
        </div>
      )}
      {!feature.can.send_back && <Unsent draft={featureDraft("send-back", project, feature.id)} />}
      {!feature.can.answer && <Unsent draft={featureDraft("answer", project, feature.id)} />}
      {(reason || running) && (
        <div className="notice top">
          <Icon name={icon} className={`${tone} ${running ? "busy" : ""}`} />
          <div className="grow">
            {reason && (asks(feature) ? <Markdown text={reason} /> : <p className="prose">{reason}</p>)}
            {why?.kind === "held" && why.hold.kind === "target-red" && (
              <TargetFailed failure={why.hold.failure} />
            )}
            <OnGitHub why={why} />
            {running && <Live project={project} running={running} />}
          </div>
        </div>
      )}
    </>
  );
}

/** A draft that can no longer be sent is still the owner's to read and copy. */
function Unsent({ draft }: { draft: string }) {
  const { text } = useDraft(draft);
  if (!text.trim()) return null;
  return (
    <section className="notice" aria-label={t("card.unsent")}>
      <div className="grow">
        <p className="meta">{t("card.unsent")}</p>
        <p className="prose">{text}</p>
      </div>
      <button className="btn small" onClick={() => clearDraft(draft)}>
        {t("goal.discard")}
      </button>
    </section>
  );
}

/** What the plan asks of a feature that has nothing to show yet. */
export function Intent({ project, feature }: Props) {
  const { description, test_scenarios, dependencies, files_owned, status, listed, unplanned } = feature;
  const lead = description && <Markdown className="lead" text={description} />;
  if (listed && test_scenarios.length === 0) {
    return (
      <>
        {status === "inherited" && <p className="notice meta">{t("checklist.unchecked")}</p>}
        {unplanned && !feature.why && <p className="notice meta">{t("checklist.toPlan")}</p>}
        {lead}
        <Dependencies project={project} dependencies={dependencies} />
      </>
    );
  }
  return (
    <>
      {lead}
      {test_scenarios.length > 0 && (
        <Section label={t("card.scenarios")}>
          <PlannedScenarios scenarios={test_scenarios} />
        </Section>
      )}
      <Dependencies project={project} dependencies={dependencies} />
      <Section label={t(files_owned.length > 0 ? "plan.owns" : "plan.ownsAll")}>
        <p className="paths prose">
          <code>{files_owned.join("\n")}</code>
        </p>
      </Section>
    </>
  );
}

export function Dependencies({ project, dependencies }: { project: ProjectId; dependencies: string[] }) {
  if (dependencies.length === 0) return null;
  return (
    <Section label={t("feature.dependencies")}>
      {dependencies.map((id) => (
        <Link key={id} className="row" href={to.feature(project, id)}>
          <span className="grow">{titleIn(project)(id)}</span>
          <Icon name="next" className="small quiet" />
        </Link>
      ))}
    </Section>
  );
}
