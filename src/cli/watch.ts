import type { Command } from "commander";
import { findRun, isLive } from "../store/find-run.js";
import type { Context } from "./context.js";
import { examples, RUN_ARGUMENT } from "./help.js";
import { addDashboardFlags, type ViewFlags } from "./run-flags.js";

export function registerWatch(program: Command, context: Context): void {
  const command = program
    .command("watch")
    .description("show the dashboard of any run; q leaves, and the run goes on")
    .argument(...RUN_ARGUMENT);
  addDashboardFlags(command)
    .addHelpText("after", examples("ralph watch", "ralph watch 3f2a --no-tui"))
    .action(async (name: string | undefined, flags: ViewFlags) => {
      const [{ RunView, printSummary }, { followRun }, { sendControl }] = await Promise.all([
        import("./run-view.js"),
        import("../store/follow.js"),
        import("../store/inbox.js"),
      ]);
      const folder = findRun(context.store, name, context.cwd, isLive);
      const leaving = new AbortController();
      const leave = () => leaving.abort();
      const left = new Promise((resolve) => leaving.signal.addEventListener("abort", resolve));
      const view = await RunView.create(context, flags, {
        mode: "watch",
        send: (control) => sendControl(folder, control),
        interrupt: leave,
      });
      for (const signal of ["SIGINT", "SIGTERM", "SIGHUP"]) process.once(signal, leave);
      context.stdout.once("error", leave);

      try {
        // It replays the run so far before it first yields, and that opens the dashboard.
        const following = followRun(folder, view, leaving.signal);
        void view.dashboard?.left.then(leave);
        if ((await following).crashed) view.dashboard?.markCrashed();
        if (view.dashboard !== null) await left;
      } finally {
        await view.close();
      }
      if (!flags.json) await printSummary(context, folder.report());
    });
}
