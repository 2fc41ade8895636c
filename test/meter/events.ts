export const START = Date.parse("2030-01-01T00:00:00Z");

/** Events from steps of `[type, payload, milliseconds since the step before]`. */
export function toEvents(steps) {
  let now = START;
  return steps.map(([eventType, payload, after = 0], index) => {
    now += after;
    return { timestamp: new Date(now).toISOString(), sessionId: "run", seq: index + 1, eventType, payload };
  });
}

export function usageOf(model) {
  const models = [{ model: "model", input: 0, output: 0, cacheRead: 0, cacheWrite: 0, costUsd: null, ...model }];
  return { models, estimated: false, partial: false };
}

export function turnStart(turn, iterationNumber = turn) {
  return ["turn_start", { turn, iterationNumber, agentIndex: 0, agent: "agent", model: null, snapshot: null }];
}

export function turnEnd(turn, fields) {
  return [
    "turn_end",
    { turn, outcome: "succeeded", usage: usageOf({}), signalGiven: false, message: null, resetsAt: null, ...fields },
  ];
}

export function iteration(number, { usage = usageOf({}), outcome = "succeeded", during = [], after = [] } = {}) {
  const which = { iterationNumber: number, storyId: "" };
  return [
    ["iteration_start", which],
    turnStart(number),
    ...during,
    turnEnd(number, { usage, outcome }),
    ...after,
    ["iteration_end", { ...which, success: outcome === "succeeded", outcome }],
  ];
}
