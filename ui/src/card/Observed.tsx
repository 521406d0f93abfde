import { t } from "i18next";
import type { Observation } from "../generated/protocol";
import { Missing } from "../parts/Empty";
import { Fold } from "../parts/Fold";
import { Icon } from "../parts/Icon";
import { useBlobText } from "../state/fetched";
import { dotted, took } from "../words/format";
import { ending } from "../words/reasons";

/** One command that the daemon ran. It opens to its output. */
export function Observed({ observed }: { observed: Observation }) {
  const { run, exit, millis, flaky, unconfined } = observed;
  const tone = exit === 0 ? "pass" : "fail";
  const summary = (
    <>
      <Icon name={exit === 0 ? "passed" : "failed"} className={`small ${tone}`} />
      <span className="grow">
        <code className="clamped">{run}</code>
        {(flaky || unconfined) && (
          <span className="meta needs">
            {dotted(flaky && t("observed.flaky"), unconfined && t("observed.unconfined"))}
          </span>
        )}
      </span>
      <code className={tone}>{ending(observed)}</code>
      <span className="meta">{took(millis)}</span>
    </>
  );
  return (
    <Fold className="observed" summary={summary}>
      <Output observed={observed} />
    </Fold>
  );
}

export function Output({ observed: { tail, output, exit } }: { observed: Observation }) {
  return (
    <>
      <Printed text={tail} atEnd={exit !== 0} />
      {output && (
        <Fold summary={<span className="grow meta">{t("observed.all")}</span>}>
          <WholeOutput digest={output} />
        </Fold>
      )}
    </>
  );
}

export function WholeOutput({ digest }: { digest: string }) {
  const { value, problem } = useBlobText(digest);
  return value === undefined ? <Missing problem={problem} /> : <Printed text={value} />;
}

// eslint-disable-next-line no-control-regex
const TERMINAL_CODES = /\u001b\[[0-9;?]*[A-Za-z]/g;

/** Whole lines where it can be. Only the pieces in sight are laid out. */
const PIECES = /[^]{1,8000}(?:\n|$)|[^]{1,8000}/gu;

const scrollToEnd = (box: HTMLElement | null) => box?.scrollTo(0, box.scrollHeight);

export function Printed({ text, atEnd }: { text: string; atEnd?: boolean }) {
  const plain = text.replace(TERMINAL_CODES, "").trimEnd() || t("observed.silent");
  const pieces = plain.match(PIECES) ?? [];
  return (
    <pre className="output" tabIndex={0} ref={atEnd ? scrollToEnd : undefined}>
      {pieces.length > 1 ? pieces.map((piece, index) => <span key={index}>{piece}</span>) : plain}
    </pre>
  );
}
