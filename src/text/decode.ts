export type Encoding = "utf-8" | "utf-16le" | "utf-16be";

/** The text of a file as editors save it (UTF-8 or UTF-16, a BOM or none, any line ending), with line feeds only. */
export function decodeText(bytes: Uint8Array): string {
  return new TextDecoder(detectEncoding(bytes)).decode(bytes).replace(/\r\n?/g, "\n");
}

export function detectEncoding(bytes: Uint8Array): Encoding {
  if (bytes[0] === 0xff && bytes[1] === 0xfe) return "utf-16le";
  if (bytes[0] === 0xfe && bytes[1] === 0xff) return "utf-16be";
  return "utf-8";
}
