import type { Adapter, Invocation, StreamReader } from "../adapter.js";
import { classifyError, verdictOf } from "../failure.js";
import { countOf, type Fields, fieldsOf, listOf, textOf } from "../fields.js";
import { hasFlag, withFlag, withSubcommand } from "../flags.js";
import { separateCache } from "../ledger.js";
import type { Transcript } from "../transcript.js";

const APPROVAL = "--sandbox workspace-write";
const APPROVAL_FLAGS = ["--sandbox", "-s", "--dangerously-bypass-approvals-and-sandbox", "--yolo", "--full-auto"];

export const codex: Adapter = {
  name: "codex",
  preset: `codex exec ${APPROVAL} --skip-git-repo-check`,
  modelFlags: ["--model", "-m"],
  spellModel: (model) => model.replace(/^openai\//, ""),
  completeArguments: (args) => withFlag(withSubcommand(args, ["exec", "e"]), ["--json", "--experimental-json"]),
  stream: {
    recognises: (event) => event.type === "thread.started" && typeof event.thread_id === "string",
    createReader: (transcript, invocation) => new CodexReader(transcript, invocation),
  },
};

class CodexReader implements StreamReader {
  #hasChangedFiles = false;

  constructor(
    private readonly transcript: Transcript,
    private readonly invocation: Invocation,
  ) {}

  read(event: Fields): void {
    const { transcript } = this;
    if (event.type === "turn.started") transcript.resume();
    else if (event.type === "item.started") this.#startItem(fieldsOf(event.item));
    else if (event.type === "item.completed") this.#completeItem(fieldsOf(event.item));
    // These are retries. An error that ends the turn comes again as `turn.failed`.
    else if (event.type === "error") transcript.remark(textOf(event.message));
    else if (event.type === "turn.failed") transcript.settle(classifyError(textOf(fieldsOf(event.error).message)));
    else if (event.type === "turn.completed") this.#completeTurn(fieldsOf(event.usage));
  }

  #startItem(item: Fields): void {
    const { transcript } = this;
    if (item.type === "command_execution") transcript.useTool("shell", item);
    else if (item.type === "mcp_tool_call") transcript.useTool(textOf(item.tool), item.arguments);
    else if (item.type === "collab_tool_call") {
      transcript.useTool(textOf(item.tool), {});
      // What a sub-agent spends is not in its parent's totals.
      transcript.ledger.isLowerBound = true;
    }
  }

  #completeItem(item: Fields): void {
    const { transcript } = this;
    if (item.type === "agent_message") transcript.say(textOf(item.text));
    else if (item.type === "reasoning") transcript.countUnshown(textOf(item.text).length);
    else if (item.type === "error") transcript.remark(textOf(item.message));
    else if (item.type === "web_search") transcript.useTool("search", item);
    else if (item.type === "file_change") {
      this.#hasChangedFiles ||= item.status === "completed";
      for (const change of listOf(item.changes)) transcript.useTool(textOf(change.kind), change);
    }
  }

  #completeTurn(usage: Fields): void {
    const { transcript, invocation } = this;
    const tokens = separateCache({
      input: countOf(usage.input_tokens),
      output: countOf(usage.output_tokens),
      cacheRead: countOf(usage.cached_input_tokens),
      cacheWrite: countOf(usage.cache_write_input_tokens),
    });
    transcript.ledger.add({ model: invocation.model, tokens });
    // A denied write leaves no event, so the command line is the only evidence.
    if (!this.#hasChangedFiles && invocation.args !== null && !hasFlag(invocation.args, APPROVAL_FLAGS)) {
      transcript.warnings.add(
        `codex edited no file, and by default it may not. Add ${APPROVAL} to the agent's command line.`,
      );
    }
    transcript.settle(verdictOf("succeeded"));
  }
}
