// The watchdog starts this program when ralph has died with a run open.
import { Family } from "./family.js";

const [marker, known] = process.argv.slice(2);
if (marker) await new Family(marker, null, JSON.parse(known || "[]")).end();
