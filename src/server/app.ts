import { type Context, Hono } from "hono";
import type { RunStore } from "../store/store.js";
import { messageOf } from "../text/user-error.js";
import { ApiError } from "./api-error.js";
import { isLoopback, refuseForeignSites, requireToken } from "./guards.js";
import { pageRoutes } from "./page-routes.js";
import type { Surroundings } from "./root-path.js";
import { sessionRoutes } from "./session-routes.js";

export interface AppOptions extends Surroundings {
  store: RunStore;
  /** The name or address that it listens on. */
  host: string;
  token?: string | undefined;
  /** Told of each request that failed through no fault of its sender. */
  onError(message: string): void;
}

export function createApp(options: AppOptions): Hono {
  const { store, host, token, onError } = options;
  const app = new Hono({ strict: false });

  app.use((context, next) => {
    context.header("Cache-Control", "no-store");
    context.header("X-Content-Type-Options", "nosniff");
    context.header("X-Frame-Options", "DENY");
    return next();
  });
  app.use(refuseForeignSites({ isOnLoopback: isLoopback(host) }));
  if (token) app.use(requireToken(token));

  app.get("/health", (context) => context.json({ status: "ok", service: "ralphmeter" }));
  app.route("/api/sessions", sessionRoutes(store, options));
  app.route("/", pageRoutes(store));

  app.notFound((context) => answer(context, new ApiError(404, "NOT_FOUND", "There is no such route.")));
  app.onError((error, context) => {
    if (error instanceof ApiError) return answer(context, error);
    onError(`${context.req.method} ${context.req.path} failed: ${messageOf(error)}`);
    return answer(context, new ApiError(500, "INTERNAL_ERROR", "The server failed. Its own output says why."));
  });
  return app;
}

function answer(context: Context, { status, code, message, details }: ApiError): Response {
  return context.json({ error: message, code, details }, status);
}
