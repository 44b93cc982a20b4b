// The table of numbers beside the panels.

function formatNumber(value, digits, { up = false, trim = false } = {}) {
  if (Number.isNaN(value)) return "undefined";
  if (!Number.isFinite(value)) return value > 0 ? "∞" : "−∞";
  const exponent = value ? Math.floor(Math.log10(Math.abs(value))) : 0;
  const tiny = exponent < -6;
  const decimals = Number.isInteger(value) ? 0 : Math.max(0, digits - 1 - exponent);
  let shown = tiny ? +value.toPrecision(digits) : +value.toFixed(decimals);
  if (up && shown < value) shown += 10 ** -decimals;
  const text =
    tiny || exponent > 14
      ? shown.toExponential(digits - 1)
      : shown.toLocaleString("en", {
          minimumFractionDigits: trim ? 0 : decimals,
          maximumFractionDigits: decimals,
        });
  return text.replace(/^-/, "−");
}

function readoutRows(readouts, results, hidden) {
  const rows = readouts
    .filter((row) => !hidden.has(row.label))
    .map((row) => ({ ...row, value: results[row.node]?.[0] }));
  const rivals = rows.filter((row) => row.compare);
  const least = Math.min(...rivals.map((row) => row.value));
  return rows.map(({ label, text, value, digits, bound, compare }) => {
    let note = "";
    if (bound && value >= 1) note = "vacuous";
    else if (compare && rivals.length > 1 && value === least) note = "tightest";
    return html(
      "tr",
      note ? { class: `pb-${note}` } : {},
      html("th", { scope: "row" }, label),
      html("td", { class: "pb-note" }, note),
      html("td", {}, text ?? formatNumber(value, digits, { up: bound })),
    );
  });
}
