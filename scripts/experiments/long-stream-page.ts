import { readBatches, toColumns } from "../../web/client/index.ts";

export interface Tally {
  rows: number;
  bytes: number;
  /** The sum of a column, so that every batch is really read. */
  lineNumbers: number;
}

/** Reads a stream batch by batch and keeps none, reporting after every `stride` rows. */
export async function tally(url: string, stride: number, report: (rows: number) => void): Promise<Tally> {
  const total: Tally = { rows: 0, bytes: 0, lineNumbers: 0 };
  const onProgress = ({ bytes }: { bytes: number }): void => {
    total.bytes = bytes;
  };
  let due = stride;
  for await (const batch of readBatches(url, { onProgress })) {
    const { l_linenumber } = toColumns(batch, { columns: ["l_linenumber"] });
    for (const value of l_linenumber as Int32Array) total.lineNumbers += value;
    total.rows += batch.numRows;
    if (total.rows >= due) {
      report(total.rows);
      due += stride;
    }
  }
  return total;
}
