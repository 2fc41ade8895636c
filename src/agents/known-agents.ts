import type { Adapter } from "./adapter.js";
import { aider } from "./adapters/aider.js";
import { claude } from "./adapters/claude.js";
import { codex } from "./adapters/codex.js";
import { copilot } from "./adapters/copilot.js";
import { gemini } from "./adapters/gemini.js";
import { kimi } from "./adapters/kimi.js";
import { opencode } from "./adapters/opencode.js";
import { pi } from "./adapters/pi.js";

export const KNOWN_AGENTS: readonly Adapter[] = [claude, codex, opencode, gemini, pi, copilot, aider, kimi];
