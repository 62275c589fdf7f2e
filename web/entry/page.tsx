import { startPage } from "../ui/app.tsx";
import { driver } from "../ui/state/driver.ts";
import { findOrigin, keepOffline } from "./origins.ts";

await startPage(document.body, findOrigin);
Object.assign(window, { bowshot: driver });
keepOffline();
