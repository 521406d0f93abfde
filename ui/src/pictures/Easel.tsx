// The picture under the owner's finger.

import { t } from "i18next";
import {
  type CSSProperties,
  type KeyboardEvent,
  type PointerEvent,
  useEffect,
  useRef,
  useState,
} from "react";
import { draw } from "./copy";
import type { Mark, Point, Rows, Tool } from "./ink";

const STEPS: Record<string, [number, number] | undefined> = {
  ArrowLeft: [-1, 0],
  ArrowRight: [1, 0],
  ArrowUp: [0, -1],
  ArrowDown: [0, 1],
};
const STEP = 0.04;

interface Props {
  name: string;
  picture: ImageBitmap;
  rows: Rows;
  marks: Mark[];
  tool: Tool;
  onMark: (mark: Mark) => void;
}

export function Easel({ name, picture, rows, marks, tool, onMark }: Props) {
  const canvas = useRef<HTMLCanvasElement>(null);
  const [wet, setWet] = useState<Mark>();
  // Where the picture was when the finger came down. If the sheet is still rising, a tap stays a tap.
  const touched = useRef(new DOMRect());
  // Where a keyboard marks, as parts of the width and the height.
  const [aim, setAim] = useState({ x: 0.5, y: 0.5 });
  const { top, height } = rows;
  useEffect(() => {
    if (canvas.current) draw(canvas.current, picture, { top, height }, wet ? [...marks, wet] : marks);
  }, [picture, top, height, marks, wet]);

  const within = (part: number) => Math.max(0, Math.min(part, 1));
  const onPicture = ({ x, y }: Point) => ({ x: within(x), y: top + within(y) * height });
  const begin = (at: Point): Mark => ({ tool, from: onPicture(at), path: [], text: "" });
  function under({ clientX, clientY }: PointerEvent): Point {
    const box = touched.current;
    return { x: (clientX - box.left) / box.width, y: (clientY - box.top) / box.height };
  }
  function onPointerDown(event: PointerEvent) {
    if (!event.isPrimary || event.button !== 0) return;
    // Or the tap would take the focus back from a label's box.
    event.preventDefault();
    event.currentTarget.setPointerCapture(event.pointerId);
    touched.current = event.currentTarget.getBoundingClientRect();
    setWet(begin(under(event)));
  }
  function onPointerMove(event: PointerEvent) {
    const at = onPicture(under(event));
    if (event.isPrimary) setWet((mark) => mark && { ...mark, path: [...mark.path, at] });
  }
  function onPointerUp(event: PointerEvent) {
    if (!wet || !event.isPrimary) return;
    onMark({ ...wet, path: [...wet.path, onPicture(under(event))] });
    setWet(undefined);
  }
  function onKeyDown(event: KeyboardEvent) {
    const step = STEPS[event.key];
    if (step) setAim({ x: within(aim.x + step[0] * STEP), y: within(aim.y + (step[1] * STEP) / height) });
    else if (event.key === "Enter" || event.key === " ") onMark(begin(aim));
    else return;
    event.preventDefault();
    event.stopPropagation();
  }
  return (
    <div className="easel">
      <div
        role="application"
        aria-label={t("markup.picture", { name })}
        tabIndex={0}
        style={{ "--ratio": 1 / height } as CSSProperties}
        onPointerCancel={() => setWet(undefined)}
        {...{ onPointerDown, onPointerMove, onPointerUp, onKeyDown }}
      >
        <canvas ref={canvas} />
        <i style={{ left: `${100 * aim.x}%`, top: `${100 * aim.y}%` }} />
      </div>
    </div>
  );
}
