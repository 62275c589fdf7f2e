import type { Floor } from "./contender.ts";

const BUFFER_BYTES = 1 << 20;

export const contender: Floor = {
  /** Into one buffer again and again, since a new chunk for each read would cost more than `arrow` pays. */
  async drain(load) {
    const reader = (await load.fetch(load.url)).body?.getReader({ mode: "byob" });
    let total = 0;
    let buffer = new ArrayBuffer(BUFFER_BYTES);
    for (;;) {
      const chunk = await reader?.read(new Uint8Array(buffer));
      if (!chunk || chunk.done) return total;
      total += chunk.value.length;
      buffer = chunk.value.buffer;
    }
  },
};
