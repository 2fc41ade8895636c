import { spawn } from "@lydell/node-pty";
import xterm from "@xterm/headless";
import { expect, onTestFinished } from "vitest";
import { cliPath } from "./sandbox.js";

export const KEYS = {
  up: "\x1b[A",
  down: "\x1b[B",
  right: "\x1b[C",
  left: "\x1b[D",
  home: "\x1b[H",
  end: "\x1b[F",
  pageUp: "\x1b[5~",
  pageDown: "\x1b[6~",
  tab: "\t",
  enter: "\r",
  escape: "\x1b",
  backspace: "\x7f",
  ctrlC: "\x03",
  ctrlW: "\x17",
  ctrlZ: "\x1a",
};

/** Starts the built command in a pseudo-terminal. */
export function startInTerminal(sandbox, args, options = {}) {
  return openTerminal(sandbox, process.execPath, [cliPath, ...args], options);
}

/** An interactive shell with job control, in which `ralph` is the built command. */
export async function openShell(sandbox, options = {}) {
  const shell = openTerminal(sandbox, "/bin/sh", ["-i"], {
    ...options,
    env: { PS1: "ready> ", NODE: process.execPath, CLI: cliPath, ...options.env },
  });
  await shell.shows("ready>");
  shell.press(`alias ralph='"$NODE" "$CLI"'\r`);
  return shell;
}

/** Runs a program in a pseudo-terminal, and replays what it writes on an emulated screen. */
function openTerminal(sandbox, program, args, { columns = 80, rows = 24, env = {} }) {
  const emulator = new xterm.Terminal({ cols: columns, rows, allowProposedApi: true });
  const child = spawn(program, args, {
    name: "xterm-256color",
    cols: columns,
    rows,
    cwd: sandbox.project,
    env: { ...sandbox.env, ...env },
  });
  const linesOf = (buffer, from, count) =>
    Array.from(
      { length: count },
      (_, row) =>
        buffer
          .getLine(from + row)
          ?.translateToString(true, 0, emulator.cols)
          .trimEnd() ?? "",
    );

  let hasExited = false;
  const terminal = {
    child,
    emulator,
    /** All that the program has written, escape codes included. */
    written: "",
    /** Resolves once the program has exited and its last output is on the screen. */
    done: new Promise((resolve) => {
      child.onExit(({ exitCode, signal }) => {
        hasExited = true;
        emulator.write("", () => resolve({ code: exitCode, signal }));
      });
    }),

    lines: () => linesOf(emulator.buffer.active, emulator.buffer.active.baseY, emulator.rows),
    screen: () => terminal.lines().join("\n"),
    /** The ordinary screen, with all that has scrolled off it. */
    scrollback: () => linesOf(emulator.buffer.normal, 0, emulator.buffer.normal.length).join("\n").trimEnd(),

    /** Waits until the screen holds a text, or matches a pattern. */
    shows: (expected) => expect.poll(terminal.screen).toMatch(expected),
    hides: (expected) => expect.poll(terminal.screen).not.toMatch(expected),

    /** The first cell of a text on the screen, for its colour and style. */
    cellAt(text) {
      const row = terminal.lines().findIndex((line) => line.includes(text));
      const { active } = emulator.buffer;
      return active.getLine(active.baseY + row).getCell(terminal.lines()[row].indexOf(text));
    },

    /** The program has handed the terminal back as it found it. */
    isRestored: () =>
      emulator.buffer.active.type === "normal" &&
      emulator.modes.wraparoundMode &&
      !emulator.modes.bracketedPasteMode &&
      terminal.written.lastIndexOf("\x1b[?25h") >= terminal.written.lastIndexOf("\x1b[?25l"),

    press: (...keys) => child.write(keys.join("")),
    paste: (text) => child.write(emulator.modes.bracketedPasteMode ? `\x1b[200~${text}\x1b[201~` : text),

    resize(newColumns, newRows) {
      emulator.resize(newColumns, newRows);
      child.resize(newColumns, newRows);
    },
  };

  child.onData((text) => {
    terminal.written += text;
    emulator.write(text);
  });
  onTestFinished(async () => {
    if (!hasExited) child.kill("SIGKILL");
    await terminal.done;
  });
  return terminal;
}
