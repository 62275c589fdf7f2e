/**
 * Reads every value of `t`, and answers with one row: a sum of hashes for each column, in the table's order.
 * The sums are exact and ignore row order, so they are equal wherever the values are. Half of each hash is
 * summed, because sums of whole ones need 128 bits, and would take longer than loading the table.
 */
export const DEFAULT_QUERY = "SELECT sum((hash(COLUMNS(*)) >> 32)::BIGINT) FROM t";
