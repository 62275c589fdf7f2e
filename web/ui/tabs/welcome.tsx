import type { JSX } from "preact";
import { showTab } from "../state/view.ts";
import { Swatch } from "../swatch.tsx";

const FORMATS = [
  { contender: "json", name: "JSON", text: "What you have today. Text, parsed on the main thread." },
  { contender: "arrow", name: "Arrow", text: "Typed columns over HTTP, read as they arrive." },
  { contender: "flight", name: "Flight", text: "The same columns over gRPC, through a bridge." },
  { contender: "parquet", name: "Parquet", text: "A compact file. Less to download, more to decode." },
];

export function Welcome(): JSX.Element {
  return (
    <section class="panel welcome">
      <h2>Would Arrow be faster than JSON for your table, on your users' network?</h2>
      <p>
        Press <strong>Run race</strong>. This browser loads the same table in each format, round after round, checks
        that the values agree, and says who won and how surely. When JSON wins, it says so.
      </p>
      <dl class="formats">
        {FORMATS.map(({ contender, name, text }) => (
          <div key={name}>
            <dt>
              <Swatch contender={contender} /> {name}
            </dt>
            <dd class="hint">{text}</dd>
          </div>
        ))}
      </dl>
      <div class="invitation">
        <p>
          <strong>Have your own data?</strong> Drop a JSON, Parquet or Arrow file anywhere on this page. It never leaves
          your browser.
        </p>
        <button type="button" onClick={() => showTab("own")}>
          Choose a file or an endpoint
        </button>
      </div>
    </section>
  );
}
