// Tailscale and the web shell: how far each has got, and the next step.

import { t } from "i18next";
import { type PropsWithChildren, useState } from "react";
import type { DesktopId, Https, Reach, Standing } from "../generated/protocol";
import { Icon } from "../parts/Icon";
import { OutsideLink } from "../parts/OutsideLink";
import { ConfirmButton } from "../parts/Sheet";
import { reportTrouble } from "../settings/preferences";
import { useOwnDesktop } from "../state/machine";
import { transport } from "../state/replica";
import type { Machine } from "../transport";
import { dotted } from "../words/format";
import "./reach.css";

const DOWNLOAD = "https://tailscale.com/download";
const ADMIN = "https://login.tailscale.com/admin";

export function Rows({ desktop, reach }: { desktop: DesktopId; reach: Reach }) {
  const { app, embedded, https, taken_port: port } = reach;
  // Only the window on that very desktop can switch its Tailscale.
  const machine = useOwnDesktop() === desktop ? transport.machine : undefined;
  return (
    <div className="reach" aria-live="polite">
      {port && <Step state="failed" title={t("reach.portTaken", { port })} text={t("reach.freePort")} />}
      {(!embedded || app.kind === "connected") && (
        <Tailscale who="app" standing={app}>
          {app.kind === "absent" && <Outside url={DOWNLOAD} label={t("reach.get")} />}
          {(app.kind === "absent" || app.kind === "failed") && <Join machine={machine} />}
        </Tailscale>
      )}
      {embedded && (
        <Tailscale who="embedded" standing={embedded}>
          {machine && embedded.kind === "failed" && <Join machine={machine} />}
          {machine && (
            <ConfirmButton
              className="btn small"
              label={t("reach.leave")}
              question={t("reach.leaveQuestion")}
              consequence={t("reach.leaveText")}
              onConfirm={() => machine.switchTailscale(false).catch(reportTrouble)}
            />
          )}
        </Tailscale>
      )}
      {(app.kind === "connected" || embedded?.kind === "connected") && <WebShell https={https} />}
    </div>
  );
}

function Tailscale({
  who,
  standing,
  children,
}: PropsWithChildren<{ who: "app" | "embedded"; standing: Standing }>) {
  const name = t(`reach.${who}`);
  return (
    <Step
      state={standing.kind}
      title={t(`reach.standing.${standing.kind}`, { name })}
      text={textOf(standing)}
    >
      {standing.kind === "needs-login" && standing.url && (
        <Outside url={standing.url} label={t("reach.logIn")} primary />
      )}
      {standing.kind === "needs-approval" && <Outside url={`${ADMIN}/machines`} label={t("reach.admin")} />}
      {children}
    </Step>
  );
}

function textOf(standing: Standing): string {
  if (standing.kind === "connected") return dotted(standing.name, standing.ips[0]);
  if (standing.kind === "failed") return `${standing.problem.message} ${standing.problem.hint ?? ""}`;
  return t(`reach.next.${standing.kind}`);
}

function WebShell({ https }: { https: Https }) {
  if (https.kind === "ready") return <Step state="connected" title={t("reach.shell")} text={https.url} />;
  return (
    <Step
      state={https.kind === "fetching" ? "starting" : "stopped"}
      title={t("reach.noShell")}
      text={t(`reach.https.${https.kind}`, { why: https.kind === "failed" ? https.why : "" })}
    >
      {https.kind === "off" && <Outside url={`${ADMIN}/dns`} label={t("reach.admin")} />}
      {https.kind === "denied" && <code className="command">{"sudo tailscale set --operator=$USER"}</code>}
    </Step>
  );
}

function Step(props: PropsWithChildren<{ state: Standing["kind"]; title: string; text: string }>) {
  const { state, title, text, children } = props;
  return (
    <div className="row top">
      {state === "connected" ? (
        <Icon name="passed" className="pass" />
      ) : (
        <Icon
          name={state === "starting" ? "clock" : "warning"}
          className={state === "starting" ? "quiet" : "needs"}
        />
      )}
      <div className="grow">
        <b>{title}</b>
        <p className="meta">{text}</p>
        <div className="steps">{children}</div>
      </div>
    </div>
  );
}

function Join({ machine }: { machine?: Machine }) {
  const [busy, setBusy] = useState(false);
  if (!machine) return <code className="command">{"crossing tailscale up"}</code>;
  const join = () => {
    setBusy(true);
    void machine
      .switchTailscale(true)
      .catch(reportTrouble)
      .finally(() => setBusy(false));
  };
  return (
    <button className="btn small primary" disabled={busy} onClick={join}>
      {t("reach.join")}
    </button>
  );
}

function Outside({ url, label, primary }: { url: string; label: string; primary?: boolean }) {
  return (
    <OutsideLink url={url} className={`btn small ${primary ? "primary" : ""}`}>
      {label}
    </OutsideLink>
  );
}
