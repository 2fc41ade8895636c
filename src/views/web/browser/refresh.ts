const INTERVAL_MS = 2000;
/** A page that is slow to make is asked for less often, so that it takes a tenth of the server's time at most. */
const REST_FACTOR = 10;

interface Swap {
  before(): void;
  after(): void;
}

/** Asks for this page again and again, and puts what has changed in place. */
export async function keepFresh(swap: Swap): Promise<never> {
  // `fetch` refuses an address that holds a name and a password.
  const address = `${location.origin}${location.pathname}${location.search}`;
  let shown = "";
  let version = "";
  for (let tookMs = 0; ; ) {
    await new Promise((resolve) => setTimeout(resolve, Math.min(Math.max(INTERVAL_MS, tookMs * REST_FACTOR), 30_000)));
    if (document.hidden || isInUse()) continue;
    const startedAt = performance.now();
    try {
      const response = await fetch(address, { cache: "no-store", headers: { "if-none-match": version } });
      showOffline(!response.ok && response.status !== 304);
      const page = new DOMParser().parseFromString(await response.text(), "text/html");
      const main = response.ok ? page.querySelector("main") : null;
      if (main !== null) version = response.headers.get("etag") ?? "";
      if (main !== null && main.innerHTML !== shown) {
        shown = main.innerHTML;
        replaceMain(main, swap);
      }
    } catch {
      showOffline(true);
    }
    tookMs = performance.now() - startedAt;
  }
}

/** Typing a filter or selecting a command must not be cut short. */
function isInUse(): boolean {
  const { activeElement } = document;
  return (
    (activeElement instanceof HTMLInputElement && activeElement.value !== "") || getSelection()?.isCollapsed === false
  );
}

function replaceMain(main: HTMLElement, { before, after }: Swap): void {
  const wereOpen = [...document.querySelectorAll("details")].map(({ open }) => open);
  const wasInFilter = document.activeElement instanceof HTMLInputElement;
  before();
  document.querySelector("main")?.replaceWith(main);
  for (const [index, fold] of main.querySelectorAll("details").entries()) fold.open = wereOpen[index] ?? false;
  if (wasInFilter) main.querySelector("input")?.focus({ preventScroll: true });
  after();
}

function showOffline(isOffline: boolean): void {
  document.getElementById("offline")?.toggleAttribute("hidden", !isOffline);
}
