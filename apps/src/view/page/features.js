let features = [];
let loads = 0;

const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);

/** Answers can overtake each other, so only the latest request's answer is shown. */
async function loadFeatures() {
  const [camera, load] = [chosenCamera, ++loads];
  const loaded = await (await askCamera(camera, "features")).json();
  if (load !== loads) return;
  // A control goes on setting its own camera until the next camera's controls have replaced it.
  features = loaded.map((feature) => ({ ...feature, camera }));
  showSliders();
  showLayout();
  showFeatures();
}

const send = ({ camera, name }, value) => post(camera, "features", { name, value });
const featureNamed = (name) => features.find((f) => f.name === name && f.available);

/** The camera may round the value, and other features may depend on it, so all are read again. */
const change = (feature, value) => attempt(() => send(feature, value).finally(loadFeatures));

function makeSlider(feature) {
  const { name, minimum, maximum, value, writable } = feature;
  const slider = fromTemplate("slider");
  const [number, range] = slider.querySelectorAll("input");
  const [bend, unbend] =
    minimum > 0 && maximum / minimum > 100 ? [Math.log, Math.exp] : [Number, Number];
  const [low, high] = [bend(minimum), bend(maximum)];
  const valueOfRange = () => {
    const exact = Number(brief(unbend(low + range.value * (high - low))));
    const step = feature.step || (feature.type === "integer" ? 1 : 0);
    const stepped = step ? minimum + Math.round((exact - minimum) / step) * step : exact;
    return clamp(stepped, minimum, maximum);
  };
  slider.dataset.name = range.ariaLabel = name;
  slider.querySelector(".name").textContent = titleOf(feature);
  number.value = value;
  range.value = (bend(value) - low) / (high - low);
  number.disabled = range.disabled = !writable;

  // While a slider is dragged, one value is sent at a time, so that the last value arrives last.
  let sending = Promise.resolve();
  let isWaiting = false;
  range.oninput = () => {
    number.value = valueOfRange();
    if (isWaiting) return;
    isWaiting = true;
    sending = sending.then(() => {
      isWaiting = false;
      return attempt(() => send(feature, valueOfRange()));
    });
  };
  range.onchange = () => sending.then(loadFeatures).catch(showFailure);
  number.onchange = () => change(feature, number.value);
  return slider;
}

/** Makes a row that remembers what it shows, and whether the user is in the middle of editing it. */
function makeTracked(feature, makeOne) {
  const row = Object.assign(makeOne(feature), { shows: JSON.stringify(feature), isEdited: false });
  row.oninput = () => Object.assign(row, { shows: null, isEdited: true });
  row.onchange = () => (row.shows = null);
  for (const end of ["change", "focusout"]) row.addEventListener(end, () => (row.isEdited = false));
  return row;
}

/**
 * Shows a row for each feature. An answer can come at any moment, and replacing a row would lose
 * what the user is typing, dragging or clicking in it. So a row stays in place if it is being edited
 * or is up to date. A row that replaces another takes over its focus.
 */
function refill(container, wanted, makeOne) {
  const { activeElement: active } = document;
  const focused = container.contains(active) && active.closest("[data-name]");
  const old = new Map([...container.children].map((row) => [row.dataset.name, row]));
  const rows = wanted.map((feature) => {
    const row = old.get(feature.name);
    const stays = row?.isEdited || row?.shows === JSON.stringify(feature);
    return stays ? row : makeTracked(feature, makeOne);
  });
  const kept = new Set(rows);
  for (const row of [...container.children]) if (!kept.has(row)) row.remove();
  let next = container.firstElementChild;
  for (const row of rows) {
    if (row === next) next = row.nextElementSibling;
    else container.insertBefore(row, next);
  }
  if (!focused || focused.isConnected) return;
  const successor = rows.find((row) => row.dataset.name === focused.dataset.name);
  [...(successor?.children ?? [])].find((control) => control.type === active.type)?.focus();
}

function showSliders() {
  const find = (name) => features.find((f) => f.name === name && f.minimum !== null && f.available);
  const usual = [
    ["ExposureTime", "ExposureTimeAbs", "ExposureTimeRaw"],
    ["Gain", "GainAbs", "GainRaw"],
  ];
  const found = usual.map((names) => names.map(find).find(Boolean)).filter(Boolean);
  refill(byId("sliders"), found, makeSlider);
}

function showLayout() {
  const found = ["Width", "Height", "OffsetX", "OffsetY", "PixelFormat"].map(featureNamed);
  refill(byId("layout"), found.filter(Boolean), makeRow);
  byId("tool-region").hidden = byId("region-buttons").hidden = !featureNamed("Width")?.restarts;
}

function makeControl(feature) {
  const { type, value, choices, writable, restarts } = feature;
  if (!writable && !restarts) return make("output", { value: value ?? "" });
  if (type === "command") return make("button", { textContent: "Run", onclick: () => change(feature, "") });
  const isSwitch = type === "boolean";
  const control = isSwitch
    ? make("input", { type: "checkbox", checked: value })
    : make(type === "choice" ? "select" : "input");
  if (type === "choice") control.append(...choices.map((choice) => new Option(choice)));
  if (!isSwitch) control.value = value ?? "";
  control.onchange = () => change(feature, isSwitch ? control.checked : control.value);
  return control;
}

function makeRow(feature) {
  const { description, minimum, maximum } = feature;
  const title = minimum === null ? description : `${description} (${minimum} to ${maximum})`;
  const row = make("div", { className: "feature", title });
  const control = makeControl(feature);
  row.dataset.name = control.ariaLabel = feature.name;
  row.append(make("span", { textContent: titleOf(feature) }), control);
  return row;
}

/** The groups stay in the page while they are empty, so that they stay open or closed. */
function groupFor(category) {
  const groups = byId("features");
  const old = [...groups.children].find((group) => group.dataset.category === category);
  if (old) return old;
  const group = groups.appendChild(fromTemplate("category"));
  group.dataset.category = group.querySelector("summary").textContent = category;
  return group;
}

function showFeatures() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const matches = ({ name, description, categories }) => {
    const text = [name, description, ...categories].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const found = features.filter((feature) => feature.available && matches(feature));
  const categoryOf = ({ categories }) => categories.join(" › ") || "Other";
  new Set(found.map(categoryOf)).forEach(groupFor);
  for (const group of byId("features").children) {
    const own = found.filter((feature) => categoryOf(feature) === group.dataset.category);
    refill(group.lastElementChild, own, makeRow);
    group.hidden = own.length === 0;
  }
  byId("no-feature").hidden = found.length > 0;
}

byId("search").oninput = () => {
  showFeatures();
  for (const group of byId("features").children) group.open = byId("search").value.trim() !== "";
};
