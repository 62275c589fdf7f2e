import { DataType, Field, Schema, Table, Timestamp, TimeUnit } from "apache-arrow";
import { makeBatch } from "../client/batch.ts";
import type { HeldColumn } from "./insert.ts";

/**
 * DuckDB keeps a timestamp's instant but not the name of its zone. A column of the answer that has the name and
 * the type of a zoned column of `t` gets that zone back.
 */
export function withZones(answer: Table, columns: HeldColumn[]): Table {
  const zoned = new Map(
    columns.flatMap(({ name, field: { type } }) => (DataType.isTimestamp(type) && type.timezone ? [[name, type]] : [])),
  );
  const fields = answer.schema.fields.map((field) => {
    const [given, held] = [zoned.get(field.name), field.type];
    if (!given || !DataType.isTimestamp(held)) return field;
    const isSame = given.unit === TimeUnit.NANOSECOND ? held.unit === given.unit : Boolean(held.timezone);
    return isSame ? new Field(field.name, new Timestamp(held.unit, given.timezone), true) : field;
  });
  if (fields.every((field, index) => field === answer.schema.fields[index])) return answer;
  const schema = new Schema(fields);
  const batches = answer.batches.map(({ data }) => {
    const children = data.children.map((child, index) => child.clone((fields[index] as Field).type));
    return makeBatch(schema, children, data.length);
  });
  return new Table(batches);
}
