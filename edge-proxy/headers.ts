const HOP_BY_HOP = "connection|keep-alive|proxy-.*|te|trailer|transfer-encoding|upgrade|http2-settings|expect";

/** What a request says about the browser, the page and the way here. None of it is meant for an upstream. */
const ABOUT_THE_CALLER = new RegExp(
  `^(${HOP_BY_HOP}|host|content-length|cookie|origin|referer|sec-.*|dnt|priority|forwarded|via|x-forwarded-.*|x-real-ip)$`,
);

/** What a reply could use to steer the browser or nginx on our host, which is not the upstream's to steer. */
const ABOUT_THE_HOST = new RegExp(
  `^(${HOP_BY_HOP}|set-cookie|access-control-.*|cross-origin-.*|content-security-policy.*|strict-transport-security|` +
    "alt-svc|clear-site-data|www-authenticate|service-worker-allowed|link|location|refresh|nel|report-to|" +
    "reporting-endpoints|accept-ch|critical-ch|x-accel-.*|date|server|cache-control|expires)$",
);

export function without(headers: Headers, names: RegExp): Headers {
  return new Headers([...headers].filter(([name]) => !names.test(name)));
}

export function requestHeadersToPass(headers: Headers): Headers {
  return without(headers, ABOUT_THE_CALLER);
}

export function replyHeadersToPass(headers: Headers): Headers {
  const passed = without(headers, ABOUT_THE_HOST);
  passed.set("cache-control", "no-store, no-transform");
  passed.set("x-content-type-options", "nosniff");
  // Without it nginx would spool a stream to disk as fast as the upstream sends it.
  passed.set("x-accel-buffering", "no");
  return passed;
}

/** Sets each of `held` on `headers`, over whatever the caller sent. */
export function overwrite(headers: Headers, held: HeadersInit | undefined): Headers {
  for (const [name, value] of new Headers(held)) headers.set(name, value);
  return headers;
}
