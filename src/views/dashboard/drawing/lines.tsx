import { Box, Transform } from "ink";
import { cut, type Line, toAnsi } from "./line.js";

export interface Size {
  width: number;
  height: number;
}

/**
 * A block of rows, cut to its size. Ink keeps every text that it has ever measured, which over a night is a leak.
 * So it is given only placeholders to measure, and the rows take their place as it draws.
 */
export function Lines({ lines, width, height }: { lines: Line[] } & Size) {
  const rows = lines.slice(0, height).map((line) => toAnsi(cut(line, width)));
  return (
    <Box width={width} height={height} flexShrink={0}>
      <Transform transform={(_, index) => rows[index] ?? ""}>{rows.map(() => ".").join("\n")}</Transform>
    </Box>
  );
}
