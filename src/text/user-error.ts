/** A failure that the user can mend. Its message names the cause and the fix, and is shown without a stack trace. */
export class UserError extends Error {
  override name = "UserError";
  readonly isUserError = true;
}

/** Unlike `instanceof`, this holds for an error from a part that is bundled apart, such as the server. */
export function isUserError(error: unknown): error is UserError {
  return error instanceof Error && "isUserError" in error;
}

/** The message of anything that was thrown. */
export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** The `code` of a failed system call, such as `ENOENT`. */
export function codeOf(error: unknown): string | undefined {
  return error instanceof Error && "code" in error ? String(error.code) : undefined;
}
