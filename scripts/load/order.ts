/** The ticket of the load scripts' Flight server, as JSON. Every value of batch N is N. */
export interface Order {
  batches: number;
  /** Rows of one Int32 column. */
  batchRows: number;
  pauseMs: number;
}

export function ticketFor(order: Order): string {
  return JSON.stringify(order);
}
