import { useCallback, useState } from "react";

/** Whether the element that takes the ref is within a screen's height of being in sight. */
export function useNear() {
  const [near, setNear] = useState(false);
  const watch = useCallback((element: HTMLDivElement) => {
    const observer = new IntersectionObserver((entries) => setNear(Boolean(entries.at(-1)?.isIntersecting)), {
      root: element.closest(".pane, .scroller"),
      rootMargin: "100% 0px",
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, []);
  return [near, watch] as const;
}
