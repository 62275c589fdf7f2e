// TypeScript cannot load its types for pages and for workers together, so these are the few that we need.

export interface ExtendableEvent {
  waitUntil(work: Promise<unknown>): void;
}

interface Events {
  install: ExtendableEvent & { addRoutes?(routes: { condition: object; source: "network" }[]): Promise<void> };
  activate: ExtendableEvent;
  fetch: ExtendableEvent & { request: Request; respondWith(response: Promise<Response>): void };
  message: ExtendableEvent & { data: unknown };
}

interface ServiceWorkerScope {
  fetch: typeof fetch;
  registration: ServiceWorkerRegistration;
  clients: {
    claim(): Promise<void>;
    matchAll(options: { includeUncontrolled: boolean }): Promise<{ url: string; postMessage(data: unknown): void }[]>;
  };
  skipWaiting(): Promise<void>;
  addEventListener<Name extends keyof Events>(name: Name, listener: (event: Events[Name]) => void): void;
}

export const scope = self as unknown as ServiceWorkerScope;

/** The playground's address, ending in a slash. */
export const home = scope.registration.scope;

export async function openTabs(): ReturnType<ServiceWorkerScope["clients"]["matchAll"]> {
  return (await scope.clients.matchAll({ includeUncontrolled: true })).filter((tab) => tab.url.startsWith(home));
}
