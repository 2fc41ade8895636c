import { createHash, timingSafeEqual } from "node:crypto";
import { BlockList, isIP } from "node:net";
import type { MiddlewareHandler } from "hono";
import { ApiError } from "./api-error.js";

const loopback = new BlockList();
loopback.addSubnet("127.0.0.0", 8);
loopback.addAddress("::1", "ipv6");

/** @param host a name or an address, without a port. IPv6 may stand in brackets. */
export function isLoopback(host: string): boolean {
  const bare = host.replace(/^\[(.*)\]$/, "$1");
  const family = isIP(bare);
  return family === 0 ? bare.toLowerCase() === "localhost" : loopback.check(bare, family === 6 ? "ipv6" : "ipv4");
}

/**
 * Keeps other sites' pages out. On loopback, a foreign `Host` means that a site has pointed its own name at this machine.
 * Elsewhere the server cannot know its names, and the token does that job.
 */
export function refuseForeignSites({ isOnLoopback }: { isOnLoopback: boolean }): MiddlewareHandler {
  return (context, next) => {
    const host = parseUrl(`http://${context.req.header("host") ?? ""}`);
    if (host === null || (isOnLoopback && !isLoopback(host.hostname))) {
      throw new ApiError(403, "FORBIDDEN_HOST", "This server answers only to localhost and loopback addresses.");
    }
    const origin = context.req.header("origin");
    if (origin !== undefined && !isSameServer(parseUrl(origin), host)) {
      throw new ApiError(403, "FORBIDDEN_ORIGIN", "This server does not answer the pages of other sites.");
    }
    return next();
  };
}

/** A browser cannot send a bearer token, so it is asked for the token as a password. */
export function requireToken(token: string): MiddlewareHandler {
  // Digests have one length, so the comparison does not tell how long the token is.
  const expected = digest(token);
  return (context, next) => {
    if (timingSafeEqual(digest(tokenIn(context.req.header("authorization") ?? "")), expected)) return next();
    context.header("WWW-Authenticate", 'Basic realm="ralph", charset="UTF-8"');
    context.header("WWW-Authenticate", 'Bearer realm="ralph"', { append: true });
    const fix = "Send RALPH_METER_TOKEN as a bearer token, or in a browser as the password.";
    throw new ApiError(401, "UNAUTHORIZED", `The token is missing or wrong. ${fix}`);
  };
}

function isSameServer(origin: URL | null, host: URL): boolean {
  if (origin === null || origin.port !== host.port) return false;
  return origin.hostname === host.hostname || (isLoopback(origin.hostname) && isLoopback(host.hostname));
}

function tokenIn(authorization: string): string {
  const [, scheme = "", value = ""] = /^(bearer|basic) +(.*)$/i.exec(authorization) ?? [];
  if (scheme.toLowerCase() !== "basic") return value;
  const nameAndPassword = Buffer.from(value, "base64").toString();
  return nameAndPassword.slice(nameAndPassword.indexOf(":") + 1);
}

function digest(text: string): Buffer {
  return createHash("sha256").update(text).digest();
}

function parseUrl(text: string): URL | null {
  return URL.canParse(text) ? new URL(text) : null;
}
