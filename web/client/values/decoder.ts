import { DataType, type Field } from "apache-arrow";
import { Fault } from "../fault.ts";
import { binaries, uuids } from "./bytes.ts";
import { decimals } from "./decimals.ts";
import { dictionaries } from "./dictionaries.ts";
import { type Decoder, type Mode, withNulls } from "./fill.ts";
import { lists, pairs, unions } from "./nested.ts";
import { bigIntegers, booleans, floats, integers } from "./numbers.ts";
import { objectFiller } from "./objects.ts";
import { strings } from "./strings.ts";
import { counts, dates, intervals, times, timestamps } from "./temporal.ts";

/** Reads a field's values out of its buffers. apache-arrow's own getters round timestamps and garble decimals. */
export function decoderFor(field: Field, mode: Mode, type: DataType = field.type): Decoder {
  const childrenOf = (parent: DataType): Decoder[] => parent.children.map((child) => decoderFor(child, mode));
  if (DataType.isInt(type)) return integers(type, mode);
  if (DataType.isFloat(type)) return floats(type, mode);
  if (DataType.isUtf8(type) || DataType.isLargeUtf8(type) || DataType.isUtf8View(type)) return strings(field.name);
  if (DataType.isBool(type)) return booleans;
  if (DataType.isDecimal(type)) return decimals(type, mode);
  if (DataType.isDate(type)) return dates(type, mode);
  if (DataType.isTime(type)) return times(type, mode);
  if (DataType.isTimestamp(type)) return timestamps(type, mode);
  if (DataType.isDuration(type)) return bigIntegers(counts, mode);
  if (DataType.isInterval(type)) return intervals(type, mode);
  if (DataType.isBinary(type) || DataType.isLargeBinary(type) || DataType.isBinaryView(type)) return binaries(mode);
  if (DataType.isFixedSizeBinary(type)) {
    return type.byteWidth === 16 && field.metadata.get("ARROW:extension:name") === "arrow.uuid"
      ? uuids
      : binaries(mode);
  }
  if (DataType.isDictionary(type)) return dictionaries(decoderFor(field, mode, type.dictionary), mode);
  if (DataType.isList(type) || DataType.isLargeList(type) || DataType.isFixedSizeList(type)) {
    return lists(decoderFor(type.valueField, mode));
  }
  if (DataType.isMap(type)) return lists(pairs(childrenOf(type.childType)));
  if (DataType.isStruct(type)) return { fill: withNulls(objectFiller(type.children, childrenOf(type))) };
  if (DataType.isUnion(type)) return unions(type, childrenOf(type));
  if (DataType.isNull(type)) return { fill: (_, from, to, out, at) => out.fill(null, at, at + to - from) };
  throw new Fault(
    `has a column ${JSON.stringify(field.name)} of the unknown type ${type}. Leave it out with \`columns\`.`,
  );
}
