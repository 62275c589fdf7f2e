/** A query's answer, as Arrow. The page holds all of it. */
export const MAX_ANSWER_BYTES = 2 ** 30;

/** Compiling and opening DuckDB, once its module has arrived. */
export const START_TIMEOUT_MS = 120_000;

/** How long a cancelled query may take to stop before its engine is ended. */
export const CANCEL_GRACE_MS = 700;

/** Without a schema, JSON nested deeper than this is held as text. */
export const MAX_GUESSED_DEPTH = 16;
