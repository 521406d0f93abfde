import { t } from "i18next";
import { useState } from "react";

const PAGE = 100;

/** The start of a long list, and the row that shows more of it. That row never stands for a single item. */
export function useFew<Item>(items: Item[], first: number) {
  const [pages, setPages] = useState(0);
  const most = first + pages * PAGE;
  if (items.length <= most + 1) return [items, null] as const;
  const showMore = (
    <button type="button" className="row accent wide" onClick={() => setPages(pages + 1)}>
      {items.length <= most + PAGE + 1
        ? t("goal.showAll", { count: items.length })
        : t("goal.showMore", { page: PAGE, count: items.length - most })}
    </button>
  );
  return [items.slice(0, most), showMore] as const;
}
