import { execFileSync } from "node:child_process";
import { existsSync, readdirSync, readFileSync } from "node:fs";

/** Process ids are used again, so a process is known by its id and its start time together. */
export interface ProcessIdentity {
  pid: number;
  startTime: string;
}

export interface ProcessEntry extends ProcessIdentity {
  parent: number;
  group: number;
  name: string;
}

const hasProcFilesystem = existsSync("/proc/self/stat");

/** The living processes whose id `accepts` takes. Zombies are dead, and are left out. */
export function listProcesses(accepts: (pid: number) => boolean = () => true): ProcessEntry[] {
  if (!hasProcFilesystem) return askPs(["-ax"]).filter(({ pid }) => accepts(pid));
  const ids = readdirSync("/proc").map(Number);
  return ids.filter((pid) => pid > 0 && accepts(pid)).flatMap((pid) => findProcess(pid) ?? []);
}

export function findProcess(pid: number): ProcessEntry | null {
  if (!hasProcFilesystem) return askPs(["-p", String(pid)])[0] ?? null;
  const stat = readOrEmpty(`/proc/${pid}/stat`);
  // The name stands in parentheses, and may itself hold spaces and parentheses.
  const nameEnd = stat.lastIndexOf(")");
  const fields = stat.slice(nameEnd + 2).split(" ");
  const [state, parent, group] = fields;
  const startTime = fields[19];
  if (startTime === undefined || state === "Z" || state === "X") return null;
  const name = stat.slice(stat.indexOf("(") + 1, nameEnd);
  return { pid, startTime, parent: Number(parent), group: Number(group), name };
}

export function ownIdentity(): ProcessIdentity {
  return { pid: process.pid, startTime: findProcess(process.pid)?.startTime ?? "" };
}

export function isRunning({ pid, startTime }: ProcessIdentity): boolean {
  return findProcess(pid)?.startTime === startTime;
}

/** The environment that a process was started with, as one text; empty when it belongs to someone else. */
export function readEnvironment(pid: number): string {
  return hasProcFilesystem ? readOrEmpty(`/proc/${pid}/environ`) : runPs(["-Eww", "-o", "command=", "-p", `${pid}`]);
}

/** The id that the system handed out last, where it says. */
export function newestProcessId(): number | null {
  return Number(readOrEmpty("/proc/loadavg").split(" ")[4]) || null;
}

function readOrEmpty(path: string): string {
  try {
    return readFileSync(path, "utf8");
  } catch {
    return "";
  }
}

function askPs(selection: string[]): ProcessEntry[] {
  const rows = runPs([...selection, "-o", "pid=,ppid=,pgid=,stat=,lstart=,comm="]);
  const row = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+[^Z\s]\S*\s+(\w+ \w+ +\d+ [\d:]+ \d+)\s+(.*)$/gm;
  return [...rows.matchAll(row)].map(([, pid, parent, group, startTime = "", name = ""]) => {
    return { pid: Number(pid), parent: Number(parent), group: Number(group), startTime, name };
  });
}

function runPs(args: string[]): string {
  try {
    return execFileSync("ps", args, { encoding: "utf8", env: { PATH: "/bin:/usr/bin", LC_ALL: "C", TZ: "UTC" } });
  } catch {
    return "";
  }
}
