import type { ContentfulStatusCode } from "hono/utils/http-status";

/** A request that cannot be met. It is answered as `{error, code, details}`. */
export class ApiError extends Error {
  override name = "ApiError";

  constructor(
    readonly status: ContentfulStatusCode,
    readonly code: string,
    message: string,
    readonly details?: unknown,
  ) {
    super(message);
  }
}
