import { findBrowser } from "../bowshot/find-browser.ts";

/** `npm test` needs only Node, so tests in Firefox are skipped where there is none. CI installs it. */
export const hasFirefox = (() => {
  try {
    return Boolean(findBrowser("firefox"));
  } catch {
    return false;
  }
})();
