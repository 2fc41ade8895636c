import { UserError } from "../text/user-error.js";

/** The address of a server, without a closing slash. */
export function validateMeterUrl(text: string): string {
  const url = URL.canParse(text) ? new URL(text) : null;
  if (url?.username || url?.password) {
    throw new UserError("The meter's URL cannot hold a name or a password. Put the token in RALPH_METER_TOKEN.");
  }
  if (url === null || !/^https?:$/.test(url.protocol) || url.search !== "" || url.hash !== "") {
    throw new UserError(
      `"${text}" is not a meter's URL. Give the one that \`ralph serve\` prints, such as http://127.0.0.1:3333.`,
    );
  }
  return `${url.origin}${url.pathname.replace(/\/+$/, "")}`;
}
