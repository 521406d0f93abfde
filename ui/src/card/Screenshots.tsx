import { t } from "i18next";
import type { CardView, CommitId } from "../generated/protocol";
import { Fold } from "../parts/Fold";
import { Icon } from "../parts/Icon";
import { Link } from "../parts/Link";
import { Picture } from "../parts/Picture";
import { useFew } from "../parts/useFew";
import { useNear } from "../parts/useNear";
import { go, to } from "../state/route";
import { useWide } from "../state/surroundings";
import { dotted, short } from "../words/format";
import { type Comparison, focusOf, windowOn } from "./screens";
import { Shot, type Side, SidePicker, useSides } from "./Shot";

/** More would take too many swipes, and are tiles. */
const STAGED = 8;
const TILES = 30;

interface Props {
  card: CardView;
  screenshots: Comparison[];
  /** The commit that they are compared with. */
  against: CommitId;
}

export function Screenshots({ card, screenshots, against }: Props) {
  const wide = useWide();
  const sides = useSides("changes");
  const changed = screenshots.filter((screenshot) => screenshot.changed);
  const [staged, others] = [changed.slice(0, STAGED), changed.slice(STAGED)];
  const unchanged = screenshots.filter((screenshot) => !screenshot.changed);
  const address = ({ name }: Comparison) => to.sheet(card.project, card.id, "screen", name);

  const opening = (screenshot: Comparison, side: Side) => (
    <Link
      className="opens"
      href={address(screenshot)}
      onTouchStart={({ touches }) => touches.length === 2 && go(address(screenshot))}
    >
      <span className="unseen">{t("shot.open", { name: screenshot.name })}</span>
      <Shot screenshot={screenshot} side={side} divide={sides.divide} window={windowOn(screenshot)} />
      {side !== "before" && (
        <span className="round">
          <Icon name="zoom" className="small" />
        </span>
      )}
    </Link>
  );
  const pair = (screenshot: Comparison) => (
    <figure key={screenshot.name} className="pair">
      <p className="one-line">
        <b>{t("shot.before")}</b> <code className="quiet">{short(against)}</code>
      </p>
      <p className="line top">
        <b>{t("shot.after")}</b> <code className="quiet grow">{short(screenshot.commit)}</code>
        {screenshot.outlines.length > 0 && (
          <span className="meta">{t("shot.count", { count: screenshot.outlines.length })}</span>
        )}
      </p>
      {opening(screenshot, "before")}
      {opening(screenshot, "changes")}
      <figcaption className="meta">{caption(screenshot)}</figcaption>
    </figure>
  );
  const single = (screenshot: Comparison, index: number) => (
    <figure key={screenshot.name}>
      <figcaption className="meta one-line">
        {dotted(changed.length > 1 && `${index + 1}/${changed.length}`, caption(screenshot))}
      </figcaption>
      {opening(screenshot, sides.side)}
    </figure>
  );

  if (screenshots.length === 0) return null;
  return (
    <section className="screenshots" aria-label={t("shot.label")}>
      {changed.length > 0 && <div className="stage">{staged.map(wide ? pair : single)}</div>}
      {changed.length > 0 && !wide && <SidePicker screenshots={staged} {...sides} />}
      {others.length > 0 && (
        <Fold
          className="tiled"
          summary={<b className="grow">{t("shot.others", { count: others.length })}</b>}
        >
          <Tiles screenshots={others} address={address} />
        </Fold>
      )}
      {unchanged.length > 0 && (
        <Fold
          className="tiled"
          summary={<span className="grow meta">{t("shot.unchanged", { count: unchanged.length })}</span>}
        >
          <Tiles screenshots={unchanged} address={address} />
        </Fold>
      )}
    </section>
  );
}

function Tiles({ screenshots, address }: { screenshots: Comparison[]; address: (it: Comparison) => string }) {
  const [shown, showMore] = useFew(screenshots, TILES);
  return (
    <>
      <div className="tiles">
        {shown.map((screenshot) => (
          <Tile key={screenshot.name} screenshot={screenshot} href={address(screenshot)} />
        ))}
      </div>
      {showMore}
    </>
  );
}

function Tile({ screenshot, href }: { screenshot: Comparison; href: string }) {
  const [near, watch] = useNear();
  return (
    <Link href={href}>
      <div className="cover" ref={watch}>
        {near && (
          <Picture digest={screenshot.small} alt="" style={{ objectPosition: `0 ${focusOf(screenshot)}%` }} />
        )}
      </div>
      <p className="caption">{screenshot.name}</p>
    </Link>
  );
}

function caption(screenshot: Comparison): string {
  const { name, device, before, outlines } = screenshot;
  const { top, height } = windowOn(screenshot);
  const below = outlines.some((region) => region.y + region.height > top + height);
  return dotted(name, before ? below && t("shot.moreBelow") : t("shot.new"), device);
}
