// Puts a figure together, on a web page or as a Jupyter widget. _figure.py joins the files of
// this folder into one script.

function mount(root, spec, start, onChange, startHidden = []) {
  const values = { ...start };
  const hidden = new Set(spec.toggles ? startHidden : []);
  const stage = html("div", { class: "pb-panels", role: "img", "aria-label": spec.alt });
  const legend = html("div", { class: "pb-legend" });
  const table = html("tbody");
  let view, panels, results;

  function toggle(label, visible) {
    if (visible) hidden.delete(label);
    else hidden.add(label);
    change({});
  }

  function draw() {
    const index = spec.controls
      .filter((control) => control.options)
      .reduce((i, { name, options }) => i * options.length + options.indexOf(values[name]), 0);
    if (view !== spec.views[index]) {
      view = spec.views[index];
      panels = view.panels.map((panel) => makePanel(panel, spec.library));
      stage.replaceChildren(...panels.map((panel) => panel.element));
      legend.replaceChildren(...makeLegend(view.legend, hidden, spec.toggles && toggle));
    }
    results = evaluate(view.graph, values);
    for (const panel of panels) panel.move(results, hidden);
    table.replaceChildren(...readoutRows(view.readouts, results, hidden));
  }

  function set(changes) {
    Object.assign(values, changes);
    for (const name of Object.keys(changes)) controls[name].show(values[name]);
    draw();
  }

  function change(changes) {
    set(changes);
    onChange({ ...values }, hidden);
  }

  const controls = Object.fromEntries(
    spec.controls.map((control) => [
      control.name,
      MAKERS[control.kind](control, (value) => change({ [control.name]: value })),
    ]),
  );
  const presets = (spec.presets ?? []).map(([label, changes]) => {
    const button = html("button", { type: "button" }, label);
    button.addEventListener("click", () => change(changes));
    return button;
  });

  root.replaceChildren(
    html(
      "div",
      { class: spec.views[0].panels.length > 1 ? "pb-body" : "pb-body pb-single" },
      html("div", { class: "pb-stage" }, stage, legend),
      html(
        "div",
        { class: "pb-controls" },
        ...Object.values(controls).map((control) => control.element),
        presets.length ? html("div", { class: "pb-presets" }, html("span", {}, "presets"), ...presets) : "",
      ),
      html("table", { class: "pb-readouts" }, table),
    ),
  );
  set(values);

  // Every number that follows the controls, in the order of Python's probes.
  const outputs = () =>
    [
      ...view.panels.flatMap((panel) => (panel.marks ?? []).flatMap((mark) => mark.nodes)),
      ...view.readouts.filter((row) => "node" in row).map((row) => row.node),
    ].map((node) => [...results[node]]);
  return (root.live = { set, outputs });
}

function mountWaiting() {
  for (const data of document.querySelectorAll(".pb-live > script[type='application/json']")) {
    const [spec, values] = JSON.parse(data.textContent);
    const root = data.parentElement;
    if (!spec.share) {
      mount(root, spec, values, () => {});
      continue;
    }
    const linked = readAddress(spec.controls);
    mount(root, spec, { ...values, ...linked.values }, addressWriter(), linked.hidden);
    if (linked.refused.length) {
      const text = `The link had no usable value for: ${linked.refused.join(", ")}. The default is shown.`;
      root.append(html("p", { class: "pb-problem", role: "status" }, text));
    }
  }
}

function renderWidget({ model, el }) {
  const root = el.appendChild(html("div", { class: "pb-live tex2jax_ignore mathjax_ignore" }));
  const figure = mount(root, model.get("_spec"), model.get("values"), (values) => {
    model.set("values", values);
    model.save_changes();
  });
  model.on("change:values", () => figure.set(model.get("values")));
  // Otherwise the notebook moves the focus to the cell, and takes digits and arrows as shortcuts.
  root.setAttribute("data-lm-suppress-shortcuts", "true");
  for (const type of ["focusin", "keydown", "mousedown"]) {
    root.addEventListener(type, (event) => event.stopPropagation());
  }
}
