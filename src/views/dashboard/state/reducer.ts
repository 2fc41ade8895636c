import type { Layout } from "../layout.js";
import { helpText } from "./help.js";
import { navigate, showPage } from "./navigation.js";
import { editNote } from "./note.js";
import { atStart } from "./pager.js";
import { steer } from "./steering.js";
import { type Effect, type Input, reply, type Scene, type Step, type View } from "./view.js";

/** The one place where the view changes. It does nothing itself: what is to be done comes back as an effect. */
export function reduce(view: View, input: Input, scene: Scene, layout: Layout): { view: View; effect?: Effect } {
  const { change, effect } = stepFor(view, input, scene, layout);
  return { view: { ...view, ...(input.type === "key" && { reply: null }), ...change }, effect };
}

function stepFor(view: View, input: Input, scene: Scene, layout: Layout): Step {
  if (input.type === "reply") return reply(input.text, scene);
  if (input.type === "read") return showPage(view, input);
  // Pasted text is never taken for keys: one capital S in it would stop the run.
  if (input.type === "paste") return view.note === null ? {} : editNote(view.note, "paste", input.text, scene);

  const { name, text } = input;
  if (name === "ctrl+l") return { effect: { type: "repaint" } };
  if (name === "ctrl+z") {
    if (scene.mode === "watch") return { effect: { type: "suspend" } };
    return reply("Suspending would leave the agent running with no limits. Press p to pause.", scene);
  }
  if (view.note !== null) return editNote(view.note, name, text, scene);
  if (name === "ctrl+c") return { effect: { type: scene.mode === "run" ? "interrupt" : "leave" } };
  if (name === "?") return { change: { help: view.help === null ? atStart(helpText(scene)) : null } };
  if (name === "q") return quit(view, scene);
  return steer(name, scene) ?? navigate(view, name, scene, layout);
}

function quit(view: View, scene: Scene): Step {
  if (scene.mode === "watch") return { effect: { type: "leave" } };
  if (view.help !== null) return { change: { help: null } };
  if (view.reader !== null) return { change: { reader: null } };
  return reply("The run lives in this terminal. Press s to stop after this iteration, or S to stop now.", scene);
}
