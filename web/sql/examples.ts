import { quoteName } from "./quote.ts";
import { TPCH_1, TPCH_6, TPCH_COLUMNS } from "./tpch.ts";

export interface Example {
  title: string;
  sql: string;
}

interface TypedName {
  name: string;
  /** The column's type in DuckDB. */
  sql: string;
}

const NUMBER = /^(U?(TINY|SMALL|BIG)INT|U?INTEGER|FLOAT|DOUBLE|DECIMAL\(\d+, \d+\))$/;
const MEASURE = /^(FLOAT|DOUBLE|DECIMAL)/;
const CATEGORY = /^(VARCHAR|BOOLEAN)$/;
const INSTANT = /^(DATE|TIMESTAMP\w*)$/;

/** Queries to start from, made from the columns of `t`. They sort by position, since any alias may be a column. */
export function examplesFor(columns: TypedName[]): Example[] {
  const numbers = columns.filter(({ sql }) => NUMBER.test(sql));
  const number = numbers.find(({ sql }) => MEASURE.test(sql)) ?? numbers[0];
  const category = columns.find(({ sql }) => CATEGORY.test(sql));
  const instant = columns.find(({ sql }) => INSTANT.test(sql));
  const figures = `count(*) AS row_count${number ? `, avg(${quoteName(number.name)}) AS average` : ""}`;
  const examples: Example[] = [
    { title: "First rows", sql: "SELECT * FROM t LIMIT 100" },
    { title: "Nulls in each column", sql: "SELECT count(*) - count(COLUMNS(*)) FROM t" },
  ];
  if (category) {
    const sql = `SELECT ${quoteName(category.name)}, ${figures}\nFROM t\nGROUP BY 1\nORDER BY 2 DESC, 1\nLIMIT 100`;
    examples.push({ title: `Commonest ${category.name}`, sql });
  }
  if (instant) {
    // The cast lets a TIMESTAMPTZ do without ICU.
    const day = `date_trunc('day', ${quoteName(instant.name)}::TIMESTAMP) AS day`;
    examples.push({
      title: `${instant.name} by day`,
      sql: `SELECT ${day}, ${figures}\nFROM t\nGROUP BY 1\nORDER BY 1`,
    });
  }
  if (number) {
    const sql = `SELECT * FROM t\nORDER BY ${quoteName(number.name)} DESC\nLIMIT 100`;
    examples.push({ title: `Largest ${number.name}`, sql });
  }
  if (TPCH_COLUMNS.every((wanted) => columns.some(({ name }) => name === wanted))) {
    examples.push({ title: "TPC-H query 1", sql: TPCH_1 }, { title: "TPC-H query 6", sql: TPCH_6 });
  }
  return examples;
}
