import { formatDateTime } from "../../../text/clock-time.js";
import { drawCharts, removeCharts } from "./draw.js";
import { keepFresh } from "./refresh.js";

function enliven(): void {
  for (const time of document.querySelectorAll("time")) time.textContent = formatDateTime(time.dateTime);
  drawCharts();
}

enliven();
// A canvas does not follow the style sheet.
matchMedia("(prefers-color-scheme: dark)").addEventListener("change", () => {
  removeCharts();
  drawCharts();
});
if (document.querySelector("main[data-refreshes]") !== null) void keepFresh({ before: removeCharts, after: enliven });
