import { oneLine } from "../../text/control-codes.js";

/** Its message completes a sentence that starts with the report's name. */
export function malformed(format: string, detail: string): Error {
  return new Error(`is malformed ${format}: ${oneLine(detail, 120)}`);
}
