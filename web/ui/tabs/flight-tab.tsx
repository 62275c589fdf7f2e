import type { JSX } from "preact";
import type { RaceOptions } from "../../race/events.ts";
import type { PlanEntry } from "../../race/plan.ts";
import { FlightExplorer } from "../flight/explorer.tsx";
import { draftEntries } from "../form/draft.ts";
import { Problem } from "../problem.tsx";
import { findOrigin } from "../state/origin.ts";
import { draft, editDraft, setHeaderLines } from "../state/plan.ts";
import { notice, showTab } from "../state/view.ts";
import { useOutcome } from "../use-outcome.ts";

/** A live endpoint is ranked only against other live ones, so those already in the plan are all that stay. */
function enter(entry: PlanEntry, headers: NonNullable<RaceOptions["headers"]>): void {
  for (const [host, named] of Object.entries(headers)) {
    setHeaderLines(
      host,
      Object.entries(named)
        .map((header) => header.join(": "))
        .join("\n"),
    );
  }
  const [added] = draftEntries({ contenders: [entry] });
  if (!added) return;
  const kept = draft.value.contenders.filter(({ url }) => !added.url || url);
  editDraft({ contenders: [...kept, added] });
  notice.value = { kind: "info", text: "The query is now a contender. Add your JSON endpoint beside it, then run." };
  showTab("result");
}

export function FlightTab(): JSX.Element {
  const origin = useOutcome(() => findOrigin("numeric"), []);
  if (!origin?.value) return <Problem text={origin?.problem} />;
  return <FlightExplorer base={origin.value.base} upstreams={origin.value.info.upstreams} onRace={enter} />;
}
