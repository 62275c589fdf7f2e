/**
 * Reads every value of `t`, and answers with one row: a sum of hashes for each column, in the table's order.
 * The sums are exact and ignore row order, so they are equal wherever the values are.
 */
export const DEFAULT_QUERY = "SELECT sum(hash(COLUMNS(*))) FROM t";
