import type { Control } from "../meter/control.js";
import { outlastTerminal } from "./terminal.js";

/** A first SIGINT lets the iteration finish. A second, SIGTERM and SIGHUP end it now. The terminal has no other say. */
export function forwardSignals(send: (control: Control) => void, { isPatient = true } = {}) {
  outlastTerminal();
  let interruptions = isPatient ? 0 : 1;
  const handle = (signal: NodeJS.Signals) => {
    send({ type: "stop", signal, now: signal !== "SIGINT" || ++interruptions > 1 });
  };
  const signals = ["SIGINT", "SIGTERM", "SIGHUP"] as const;
  for (const signal of signals) process.on(signal, handle);
  return {
    /** For a Ctrl+C that comes as a key, as it does under the dashboard. */
    interrupt: () => handle("SIGINT"),
    stop() {
      for (const signal of signals) process.off(signal, handle);
    },
  };
}
