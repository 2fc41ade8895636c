import { get as getHttp, type IncomingMessage } from "node:http";
import { get as getHttps } from "node:https";
import { SECOND } from "../../text/duration.js";
import { messageOf } from "../../text/user-error.js";

const MAX_PAGES = 200;
const MAX_PAGE_MS = 10 * SECOND;
const MAX_BODY_BYTES = 2 * 1024 * 1024;
const LINK = /\s(?:href|src)\s*=\s*(?:"([^"]*)"|'([^']*)'|([^\s"'>]+))/gi;

/** Follows links and redirects breadth first, with GET alone and never off the origin. Throws if `start` gives no answer. */
export async function crawl(start: URL, { signal, maxMs }: { signal: AbortSignal; maxMs: number }): Promise<void> {
  const deadline = performance.now() + maxMs;
  // A set's iterator also visits what is added on the way.
  const pages = new Set([withoutFragment(start)]);
  let isFirst = true;
  for (const page of pages) {
    const remainingMs = deadline - performance.now();
    if (!isFirst && (signal.aborted || remainingMs <= 0)) return;
    try {
      // A development server may compile the whole app for its first answer.
      const links = await fetchLinks(page, signal, isFirst ? remainingMs : Math.min(remainingMs, MAX_PAGE_MS));
      for (const link of links) {
        const target = URL.canParse(link, page) ? new URL(link, page) : null;
        const isOwn = target?.origin === start.origin && target.protocol === start.protocol;
        if (isOwn && pages.size < MAX_PAGES) pages.add(withoutFragment(target));
      }
    } catch (error) {
      if (isFirst) throw new Error(`${page} gave no answer: ${messageOf(error)}`);
    }
    isFirst = false;
  }
}

function withoutFragment(url: URL): string {
  return url.href.replace(/#.*/, "");
}

function fetchLinks(page: string, signal: AbortSignal, timeoutMs: number): Promise<string[]> {
  return new Promise((resolve, reject) => {
    const get = page.startsWith("https:") ? getHttps : getHttp;
    // No connection is kept, as it would hold up the app's shutdown. A certificate on loopback is the app's own.
    const options = { signal, agent: false, rejectUnauthorized: false, headers: { accept: "text/html,*/*" } };
    let hasAnswered = false;
    const request = get(page, options, (response) => {
      hasAnswered = true;
      resolve(readLinks(response));
    });
    const timer = setTimeout(() => request.destroy(new Error("it took too long")), Math.max(timeoutMs, 0));
    request.on("error", reject).on("close", () => {
      clearTimeout(timer);
      if (!hasAnswered) reject(new Error("the connection was closed"));
    });
  });
}

async function readLinks(response: IncomingMessage): Promise<string[]> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  try {
    for await (const chunk of response) {
      chunks.push(chunk);
      bytes += chunk.length;
      if (bytes >= MAX_BODY_BYTES) break;
    }
  } catch {
    // A page that never ends, or breaks off, has still given the links in its first part.
  }
  const { location, "content-type": type = "html" } = response.headers;
  const body = /html/i.test(type) ? Buffer.concat(chunks).toString() : "";
  const links = [...body.matchAll(LINK)].map((match) =>
    (match[1] ?? match[2] ?? match[3] ?? "").replaceAll("&amp;", "&"),
  );
  return location === undefined ? links : [location, ...links];
}
