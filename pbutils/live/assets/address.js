// Keeps a figure's state in the page's address, so that a link brings it back.

function readAddress(controls) {
  const query = new URLSearchParams(location.search);
  const values = {};
  const refused = [];
  for (const control of controls) {
    const text = query.get(control.name);
    if (text === null) continue;
    const number = text.trim() ? Number(text) : NaN;
    const value = control.options ? control.options.find((x) => String(x) === text) : number;
    if (allowed(control, value)) values[control.name] = value;
    else refused.push(control.label);
  }
  return { values, refused, hidden: query.getAll("hide") };
}

// Safari refuses more than a hundred changes of address in half a minute.
function addressWriter() {
  let latest = null;
  let resting = false;
  function flush() {
    resting = latest !== null;
    if (!resting) return;
    history.replaceState(history.state, "", latest);
    latest = null;
    setTimeout(flush, 350);
  }
  return (values, hidden) => {
    latest = new URL(location.href);
    for (const [name, value] of Object.entries(values)) latest.searchParams.set(name, value);
    latest.searchParams.delete("hide");
    for (const label of hidden) latest.searchParams.append("hide", label);
    if (!resting) flush();
  };
}
