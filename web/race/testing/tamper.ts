import type { Tamper } from "./arena.ts";

/** The plan that `onData` expects. Its row count tells its replies from those that load a decoder. */
export const tiny = { table: "numeric", rows: [300], runs: 1 };

/** Changes the replies that carry a format's 300 rows. `nth` counts them from 1. */
export function onData(
  mediaType: string,
  change: (response: Response, nth: number) => Response | Promise<Response>,
): Tamper {
  let nth = 0;
  return async (request, pass) => {
    const response = await pass();
    const isData = request.method === "GET" && response.headers.get("x-row-count") === "300";
    return isData && response.headers.get("content-type").includes(mediaType) ? change(response, ++nth) : response;
  };
}

export const started = (events) =>
  events.filter(({ type }) => type === "trial-start").map(({ checkpoint }) => checkpoint);
