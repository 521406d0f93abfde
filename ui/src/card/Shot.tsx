import { t } from "i18next";
import { type CSSProperties, useState } from "react";
import type { Image } from "../generated/protocol";
import { Icon } from "../parts/Icon";
import { Picture } from "../parts/Picture";
import { useNear } from "../parts/useNear";
import type { Comparison, Window } from "./screens";

export type Side = "before" | "after" | "changes" | "slider";

interface Props {
  screenshot: Comparison;
  side: Side;
  /** How much of the width shows the old picture, from 0 to 100, when the side is the slider. */
  divide?: number;
  /** Without it, the whole picture as captured. */
  window?: Window;
}

/** The picture stays as captured. The old one and the outlines lie on top, so changing sides never flickers. */
export function Shot({ screenshot, side, divide = 50, window }: Props) {
  const { name, width, before, outlines } = screenshot;
  const [near, watch] = useNear();
  const heightOf = (image: Image) => (image.height * width) / image.width;
  const { top, height } = window ?? {
    top: 0,
    height: Math.max(screenshot.height, before ? heightOf(before) : 0),
  };
  const across = (pixels: number) => `${(100 * pixels) / width}%`;
  const down = (pixels: number) => `${(100 * pixels) / height}%`;
  const old = { before: 100, slider: divide, after: 0, changes: 0 }[side];
  const picture = (image: Image, shown: boolean, alt: Exclude<Side, "slider">) => (
    <Picture
      digest={image.small}
      sharper={shown && near ? image.sha256 : undefined}
      alt={shown ? t(`shot.alt.${alt}`, { name }) : ""}
      style={{ top: down(-top), height: down(heightOf(image)) }}
    />
  );
  return (
    <div
      ref={watch}
      className={`shot ${width > screenshot.height ? "landscape" : ""} ${top > 0 ? "cut" : ""}`}
      style={{ "--ratio": width / height } as CSSProperties}
    >
      {picture(screenshot, side !== "before", side === "changes" && outlines.length > 0 ? side : "after")}
      <div className="old" style={{ clipPath: `inset(0 ${100 - old}% 0 0)` }} aria-hidden={old === 0}>
        {before ? (
          picture(before, side === "before" || side === "slider", "before")
        ) : (
          <span className="picture absent">{t("shot.noBefore")}</span>
        )}
      </div>
      {(side === "changes" ? outlines : []).map((region, index) => (
        <i
          key={index}
          className="region"
          data-number={index + 1}
          style={{
            // An outline at the very edge moves in, or it would be cut off.
            left: `max(6px, ${across(region.x)})`,
            right: `max(10px, ${across(width - region.x - region.width)})`,
            top: `max(10px, ${down(region.y - top)})`,
            height: down(region.height),
          }}
        />
      ))}
      {side === "slider" && <i className="divider" style={{ left: `${divide}%` }} />}
    </div>
  );
}

/** What a `SidePicker` sets and a `Shot` shows. */
export function useSides(first: Side) {
  const [side, onPick] = useState(first);
  const [divide, onDivide] = useState(50);
  return { side, divide, onPick, onDivide };
}

type PickerProps = ReturnType<typeof useSides> & { screenshots: Comparison[] };

/** It lies under the picture, where the thumb hides nothing. With no outlines to draw, Changes is After. */
export function SidePicker({ screenshots, side, divide, onPick, onDivide }: PickerProps) {
  const changes = screenshots.reduce((sum, { outlines }) => sum + outlines.length, 0);
  const shown = side === "changes" && changes === 0 ? "after" : side;
  const pressable = (name: Side) => ({ "aria-pressed": name === shown, onClick: () => onPick(name) });
  return (
    <div className="sides">
      {side === "slider" && (
        <input
          type="range"
          aria-label={t("shot.divide")}
          value={divide}
          // Its arrow keys must not turn the card.
          onKeyDown={(event) => event.key.startsWith("Arrow") && event.stopPropagation()}
          onChange={({ target }) => onDivide(target.valueAsNumber)}
        />
      )}
      <div className="segments" role="group" aria-label={t("shot.sides")}>
        <button {...pressable("before")}>{t("shot.before")}</button>
        <button {...pressable("after")}>{t("shot.after")}</button>
        {changes > 0 && <button {...pressable("changes")}>{`${t("shot.changes")} · ${changes}`}</button>}
        <button className="square" aria-label={t("shot.slider")} {...pressable("slider")}>
          <Icon name="slider" />
        </button>
      </div>
    </div>
  );
}
