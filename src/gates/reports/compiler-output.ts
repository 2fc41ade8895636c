import { LineSplitter } from "../../text/line-splitter.js";
import { createLineReader, type OnDiagnostic } from "./compiler-lines.js";
import { Diagnostics } from "./diagnostics.js";
import { type Evidence, MAX_REPORT_BYTES, type Setting } from "./evidence.js";
import { Locator } from "./locator.js";

const MAX_LINE_BYTES = 4096;

/** Reads diagnostics as a compiler prints them, so that none is lost to the limit on kept output. */
export function listenToCompiler({ tree, project, program }: Setting): Evidence {
  const locator = new Locator(tree, project, [program.cwd]);
  const diagnostics = new Diagnostics(locator);
  let sawError = false;
  const onDiagnostic: OnDiagnostic = (diagnostic, isCertain) => {
    sawError ||= isCertain;
    diagnostics.add(diagnostic);
  };
  const [stdout, stderr] = [new Stream(onDiagnostic), new Stream(onDiagnostic)];

  return {
    options: { onStdout: (chunk) => stdout.write(chunk), onStderr: (chunk) => stderr.write(chunk) },
    async read(commandFailed) {
      for (const log of [stdout.end(), stderr.end()]) {
        if (log === null) continue;
        (await import("./sarif.js")).readSarif(log, diagnostics);
        sawError = true;
      }
      return (commandFailed || sawError ? diagnostics : new Diagnostics(locator)).toVerdicts({ commandFailed });
    },
  };
}

/** One stream of output, which is lines of text or a SARIF log. */
class Stream {
  readonly #splitter: LineSplitter;
  /** From the first line that starts with a brace: a package manager may print its own lines first. */
  #json: Buffer[] = [];
  #jsonBytes = 0;
  #isAtLineStart = true;

  constructor(onDiagnostic: OnDiagnostic) {
    const readLine = createLineReader(onDiagnostic);
    this.#splitter = new LineSplitter(MAX_LINE_BYTES, { onLine: readLine, onOverlongLine: readLine });
  }

  write(chunk: Buffer): void {
    this.#splitter.write(chunk);
    const continues = this.#jsonBytes > 0 || (this.#isAtLineStart && chunk.toString("latin1", 0, 1) === "{");
    const start = continues ? 0 : chunk.indexOf("\n{");
    this.#isAtLineStart = chunk.toString("latin1", chunk.length - 1) === "\n";
    if (start === -1) return;
    this.#jsonBytes += chunk.length - start;
    if (this.#jsonBytes <= MAX_REPORT_BYTES) this.#json.push(chunk.subarray(start));
    else this.#json = [];
  }

  /** Returns the SARIF log, if it held one. */
  end(): object | null {
    this.#splitter.end();
    const text = Buffer.concat(this.#json).toString();
    try {
      const json = JSON.parse(text.slice(0, text.lastIndexOf("}") + 1));
      return "runs" in json ? json : null;
    } catch {
      return null;
    }
  }
}
