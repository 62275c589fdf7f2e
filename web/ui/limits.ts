/** Past runs kept in the browser. The oldest gives way to a new one. */
export const MAX_PAST_RUNS = 200;
