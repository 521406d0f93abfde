import { t } from "i18next";
import type { Digest, Evidence, Image, Screenshot } from "../generated/protocol";
import { Fold } from "../parts/Fold";
import { useFew } from "../parts/useFew";
import { clock, dotted, short } from "../words/format";

/** What a verdict signs, in full. */
export function Manifest({ evidence, digest }: { evidence: Evidence; digest: Digest }) {
  const [screenshots, showMore] = useFew(evidence.screenshots, 20);
  const summary = (
    <>
      <b className="grow">{t("manifest.label")}</b>
      <code className="quiet">{short(evidence.commit)}</code>
    </>
  );
  const names = [
    [t("manifest.commit"), evidence.commit],
    [t("manifest.base"), evidence.base],
    [t("manifest.digest"), `sha256:${digest}`],
  ];
  return (
    <Fold className="manifest" summary={summary}>
      <dl>
        {names.map(([label, name]) => (
          <div key={label}>
            <dt className="meta">{label}</dt>
            <dd>
              <code>{name}</code>
            </dd>
          </div>
        ))}
      </dl>
      {screenshots.map((screenshot) => (
        <Taken key={screenshot.name} screenshot={screenshot} image={screenshot} />
      ))}
      {showMore}
    </Fold>
  );
}

export function Taken({
  screenshot: { name, device, command },
  image,
}: {
  screenshot: Screenshot;
  image: Image;
}) {
  return (
    <div className="taken">
      <p className="meta">
        {dotted(
          name,
          device,
          `${image.width}×${image.height}`,
          t("card.captured", { time: clock(image.taken_at) }),
        )}
      </p>
      <code className="prose">{`${command}\nsha256:${image.sha256}`}</code>
    </div>
  );
}
