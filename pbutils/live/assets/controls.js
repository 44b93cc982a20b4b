// Each maker returns a control's element, and a function that makes it show a value.

const POSITIONS = 200;

function allowed(control, value) {
  if (control.options) return control.options.includes(value);
  const inside = value >= control.low && value <= control.high;
  return inside && (!control.whole || Number.isInteger(value));
}

const optionText = (option) =>
  typeof option === "number" ? formatNumber(option, 4, { trim: true }) : option;

// How a slider's positions map to values. A logarithmic one that starts at 0 uses ln(1 + value).
function track({ low, high, log, whole }) {
  if (!log) {
    const fine = 10 ** Math.ceil(Math.log10((high - low) / (2 * POSITIONS)));
    const step = whole ? Math.max(1, Math.round(fine)) : fine;
    const last = Math.ceil((high - low) / step - 1e-9);
    return { last, value: (at) => +(low + at * step).toPrecision(12), at: (v) => (v - low) / step };
  }
  const [warp, unwarp] = low > 0 ? [Math.log, Math.exp] : [Math.log1p, Math.expm1];
  const step = (warp(high) - warp(low)) / POSITIONS;
  const round = (v) => (whole ? Math.round(v) : v);
  return {
    last: POSITIONS,
    value: (at) => round(+unwarp(warp(low) + at * step).toPrecision(3)),
    at: (v) => (warp(v) - warp(low)) / step,
  };
}

function makeNumber(control, onChange) {
  const { label, low, high, whole } = control;
  const id = uniqueId();
  const box = html("input", {
    type: "number", id: `${id}box`, min: low, max: high, step: whole ? 1 : "any",
    "aria-describedby": `${id}problem`,
  });
  const problem = html("span", { class: "pb-problem", id: `${id}problem`, role: "status" });
  const complain = (text) => {
    problem.textContent = text;
    box.setAttribute("aria-invalid", Boolean(text));
  };
  box.addEventListener("input", () => {
    if (allowed(control, box.valueAsNumber)) onChange(box.valueAsNumber);
  });
  // Half-typed numbers are often out of range, so complain only when the typing is over.
  box.addEventListener("change", () => {
    if (allowed(control, box.valueAsNumber)) return;
    const [from, to] = [low, high].map(optionText);
    complain(`Type a ${whole ? "whole " : ""}number from ${from} to ${to}.`);
  });
  const showInBox = (value) => {
    if (box.valueAsNumber !== value) box.value = value;
    complain("");
  };
  if (control.kind === "box") {
    const caption = html("label", { for: box.id }, label);
    return { element: html("div", { class: "pb-control" }, caption, box, problem), show: showInBox };
  }

  const { last, value, at } = track(control);
  const range = html("input", { type: "range", id: `${id}range`, min: 0, max: last, step: 1 });
  const current = () => {
    const position = range.valueAsNumber;
    if (position === 0 || position === last) return position ? high : low;
    return Math.min(Math.max(value(position), low), high);
  };
  range.addEventListener("input", () => onChange(current()));
  box.setAttribute("aria-label", `${label}, as a number`);
  return {
    element: html("div", { class: "pb-control" }, html("label", { for: range.id }, label), box, range, problem),
    show(shown) {
      // Several positions can round to one value; moving the thumb back would trap the arrow keys.
      if (current() !== shown) range.value = Math.round(at(shown));
      range.setAttribute("aria-valuetext", shown);
      showInBox(shown);
    },
  };
}

function makeStops({ label, options }, onChange) {
  const id = `${uniqueId()}range`;
  const range = html("input", { type: "range", id, min: 0, max: options.length - 1, step: 1 });
  const text = html("span", { class: "pb-value", "aria-hidden": "true" });
  range.addEventListener("input", () => onChange(options[range.valueAsNumber]));
  return {
    element: html("div", { class: "pb-control" }, html("label", { for: id }, label), text, range),
    show(value) {
      range.value = options.indexOf(value);
      text.textContent = optionText(value);
      range.setAttribute("aria-valuetext", text.textContent);
    },
  };
}

function makeChoice({ label, options }, onChange) {
  const name = uniqueId();
  const radios = options.map((option) => {
    const radio = html("input", { type: "radio", name });
    radio.addEventListener("change", () => onChange(option));
    return radio;
  });
  const buttons = radios.map((radio, i) => html("label", {}, radio, optionText(options[i])));
  const group = { class: "pb-choice", role: "radiogroup", "aria-label": label };
  return {
    element: html("div", group, html("span", { "aria-hidden": "true" }, label), ...buttons),
    show: (value) => (radios[options.indexOf(value)].checked = true),
  };
}

const MAKERS = { slider: makeNumber, box: makeNumber, stops: makeStops, choice: makeChoice };
