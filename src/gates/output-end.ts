import { stripControlCodes } from "../text/control-codes.js";

const LINES = 100;
const CHARACTERS = 6000;
/** How much more is read than is kept, since most of it may be colour codes. */
const HEADROOM = 10;

/** The end of what a check printed. Its streams share the room, so chatter on one cannot hide the failure on another. */
export function endOfOutput(streams: readonly { toString(): string }[], characters = CHARACTERS): string {
  const texts = streams
    .map((stream) => stripControlCodes(stream.toString().slice(-characters * HEADROOM)).trimEnd())
    .filter(Boolean);
  const share = (room: number) => Math.floor(room / texts.length);
  const ends = texts.map((text) => text.split("\n").slice(-share(LINES)).join("\n").slice(-share(characters)));
  return ends.map((end) => end.replace(/^[\n\udc00-\udfff]+/u, "")).join("\n");
}
