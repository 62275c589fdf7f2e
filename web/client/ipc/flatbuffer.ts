import { damaged } from "../fault.ts";

const utf8 = new TextDecoder("utf-8", { ignoreBOM: true });

/**
 * A FlatBuffers table, with every access checked against the buffer's end. A table begins with the distance
 * back to its vtable: two sizes, then one 16-bit offset a field, where 0 means that the field has its default.
 */
export class Flat {
  #view: DataView;
  #at: number;

  constructor(view: DataView, at: number) {
    this.#view = view;
    this.#at = at;
  }

  static root(bytes: Uint8Array): Flat {
    return new Flat(viewOf(bytes), 0).#follow(0);
  }

  byte(field: number): number {
    const at = this.#find(field, 1);
    return at && this.#view.getUint8(at);
  }

  short(field: number, fallback = 0): number {
    const at = this.#find(field, 2);
    return at ? this.#view.getInt16(at, true) : fallback;
  }

  int(field: number, fallback = 0): number {
    const at = this.#find(field, 4);
    return at ? this.#view.getInt32(at, true) : fallback;
  }

  long(field: number): number {
    const at = this.#find(field, 8);
    return at && longAt(this.#view, at);
  }

  table(field: number): Flat | undefined {
    const at = this.#find(field, 4);
    return at ? this.#follow(at) : undefined;
  }

  /** The bytes of a vector whose items have this size. */
  vector(field: number, itemBytes: number): DataView {
    const start = this.table(field);
    const at = start ? start.#at + 4 : 0;
    const length = start ? this.#view.getUint32(this.#within(at - 4, 4), true) * itemBytes : 0;
    return new DataView(this.#view.buffer, this.#view.byteOffset + this.#within(at, length), length);
  }

  string(field: number): string {
    return utf8.decode(this.vector(field, 1));
  }

  *tables(field: number): Generator<Flat> {
    const { byteOffset, byteLength } = this.vector(field, 4);
    for (let at = 0; at < byteLength; at += 4) yield this.#follow(byteOffset - this.#view.byteOffset + at);
  }

  #follow(at: number): Flat {
    return new Flat(this.#view, at + this.#view.getUint32(this.#within(at, 4), true));
  }

  #find(field: number, size: number): number {
    const vtable = this.#at - this.#view.getInt32(this.#within(this.#at, 4), true);
    const slot = 4 + 2 * field;
    if (slot >= this.#view.getUint16(this.#within(vtable, 2), true)) return 0;
    const offset = this.#view.getUint16(this.#within(vtable + slot, 2), true);
    return offset && this.#within(this.#at + offset, size);
  }

  #within(at: number, size: number): number {
    if (at < 0 || at + size > this.#view.byteLength) throw damaged("its metadata points outside itself");
    return at;
  }
}

export function viewOf(bytes: ArrayBufferView): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.byteLength);
}

export function longAt(view: DataView, at: number): number {
  return view.getInt32(at + 4, true) * 2 ** 32 + view.getUint32(at, true);
}
