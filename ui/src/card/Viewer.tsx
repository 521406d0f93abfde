import { t } from "i18next";
import type { CardView } from "../generated/protocol";
import { Missing } from "../parts/Empty";
import { Icon } from "../parts/Icon";
import { Sheet } from "../parts/Sheet";
import { markUpScreenshot } from "../pictures/marking";
import { editDraft, featureDraft, SPEC_DRAFT } from "../state/drafts";
import { replace, to } from "../state/route";
import { dotted, short } from "../words/format";
import { Taken } from "./Manifest";
import type { Comparison } from "./screens";
import { Shot, SidePicker, useSides } from "./Shot";
import { Zoom } from "./Zoom";

interface Props {
  card: CardView;
  name?: string;
  screenshots: Comparison[];
  onClose: () => void;
}

/** One screen whole, with its entry in the manifest. */
export function Viewer({ card, name = "", screenshots, onClose }: Props) {
  const sides = useSides("changes");
  const screenshot = screenshots.find((screenshot) => screenshot.name === name);
  const image = sides.side === "before" ? screenshot?.before : screenshot;
  return (
    <Sheet
      title={name}
      subtitle={dotted(card.title, image && short(image.commit))}
      className="viewer"
      dock={
        screenshot && (
          <>
            {screenshots.length > 1 && <Neighbours card={card} screenshots={screenshots} of={screenshot} />}
            <SidePicker screenshots={[screenshot]} {...sides} />
            <button
              className="btn square"
              aria-label={t("markup.named", { name })}
              onClick={() => markUpScreenshot(name, image ?? screenshot, targetsOf(card))}
            >
              <Icon name="pen" />
            </button>
          </>
        )
      }
      onClose={onClose}
    >
      {screenshot ? (
        <Zoom key={name} label={t("shot.zoomable", { name })}>
          <Shot screenshot={screenshot} side={sides.side} divide={sides.divide} />
          {image && <Taken screenshot={screenshot} image={image} />}
        </Zoom>
      ) : (
        <Missing problem={{ code: "not-found", message: "", hint: null }} />
      )}
    </Sheet>
  );
}

/** Steps through the screens in the card's order. */
function Neighbours({ card, screenshots, of }: Pick<Props, "card" | "screenshots"> & { of: Comparison }) {
  const ordered = screenshots.toSorted((a, b) => Number(b.changed) - Number(a.changed));
  const at = ordered.indexOf(of);
  const step = (way: "previous" | "next", other?: Comparison) => (
    <button
      className="btn square"
      aria-label={t(`shot.${way}`)}
      disabled={!other}
      onClick={() => other && replace(to.sheet(card.project, card.id, "screen", other.name))}
    >
      <Icon name={way === "next" ? way : "back"} />
    </button>
  );
  return (
    <div className="line neighbours">
      {step("previous", ordered[at - 1])}
      <span className="meta">{t("card.position", { position: at + 1, size: ordered.length })}</span>
      {step("next", ordered[at + 1])}
    </div>
  );
}

function targetsOf({ project, id, can }: CardView) {
  const writeSpec = () => {
    editDraft(SPEC_DRAFT, () => ({ project }));
    replace(to.newSpec);
  };
  const sendBack = {
    label: t("markup.toNote"),
    draft: featureDraft("send-back", project, id),
    then: () => replace(to.sheet(project, id, "send-back")),
  };
  return [
    { label: t("markup.toSpec"), draft: SPEC_DRAFT, then: writeSpec },
    ...(can.send_back ? [sendBack] : []),
  ];
}
