// Tables that are too wide for the column. See tables.css.
const MOST_STACKED_COLUMNS = 3;
// In characters. A longer one would leave a phone no room for the rest.
const LONGEST_ROW_NAME = 28;

/** Stacks the cells of a table that has few columns and yet does not fit. */
function fitTables(root) {
  const tables = [...root.querySelectorAll("table.table:has(> thead)")].filter(
    (table) => table.rows[0].cells.length <= MOST_STACKED_COLUMNS,
  );
  for (const table of tables) table.classList.remove("stacked");
  for (const table of tables.filter(
    (table) => table.offsetWidth > table.parentElement.clientWidth + 1,
  )) {
    table.classList.add("stacked");
    for (const cell of table.querySelectorAll("td")) {
      if (cell.textContent.trim()) {
        cell.dataset.column = table.rows[0].cells[cell.cellIndex].textContent;
      }
    }
  }
}

/**
 * Printed text is a table if most of its lines have a name, and then two spaces at the same place.
 */
function markRowNames(printed) {
  if (printed.querySelector(":not(:empty)")) return; // It has colours.
  const lines = printed.textContent.split(/(?<=\n)/);
  const hasGap = (line, end) => line.slice(end - 1, end + 1) === "  ";
  const counts = Array.from(
    { length: LONGEST_ROW_NAME },
    (_, end) => lines.filter((line) => hasGap(line, end) && line.slice(0, end).trim()).length,
  );
  const most = Math.max(...counts);
  if (most < 2 || most < 0.6 * lines.length) return;
  const end = counts.indexOf(most);
  const parts = lines.flatMap((line) =>
    hasGap(line, end) ? [span("row-name", [line.slice(0, end)]), line.slice(end)] : [line],
  );
  printed.replaceChildren(span("printed-table", parts));
}
