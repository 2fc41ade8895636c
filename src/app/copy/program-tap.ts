import { StringDecoder } from "node:string_decoder";
import type { Exit, Launcher, LaunchOptions, Program } from "../../process/program.js";

/** More than is ever shown, so that a secret at the cut is still whole when it is masked. */
const KEPT_CHARACTERS = 4000;

export interface Stream {
  characters: number;
  start: string;
}

export interface Call {
  program: Program;
  input: string | undefined;
  exit: Exit;
  stdout: Stream;
  stderr: Stream;
}

/** A launcher that reports each program that it has run, with the size and the start of its output. */
export function tapPrograms(launcher: Launcher, onCall: (call: Call) => void): Launcher {
  return {
    async run(program, options = {}) {
      const [stdout, stderr] = [measure(options.onStdout), measure(options.onStderr)];
      const exit = await launcher.run(program, { ...options, onStdout: stdout.write, onStderr: stderr.write });
      onCall({ program, input: options.input, exit, stdout: stdout.stream, stderr: stderr.stream });
      return exit;
    },
  };
}

function measure(passOn: LaunchOptions["onStdout"]) {
  const decoder = new StringDecoder();
  const stream: Stream = { characters: 0, start: "" };
  const write = (chunk: Buffer) => {
    const text = decoder.write(chunk);
    stream.characters += countCharacters(text);
    stream.start += text.slice(0, KEPT_CHARACTERS - stream.start.length);
    passOn?.(chunk);
  };
  return { stream, write };
}

export function countCharacters(text: string): number {
  return text.length - (text.match(/[\uDC00-\uDFFF]/g)?.length ?? 0);
}
