let features = [];

const titleOf = ({ name, unit }) => (unit ? `${name} (${unit})` : name);

async function loadFeatures() {
  const camera = chosenCamera;
  const loaded = await (await askCamera("features")).json();
  if (camera !== chosenCamera) return;
  features = loaded;
  showSliders();
  showFeatures();
}

const send = (name, value) =>
  askCamera("features", {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ name, value }),
  });

/** Others may follow from it, and the camera may have rounded it, so all are read again. */
const change = (name, value) => attempt(() => send(name, value).finally(loadFeatures));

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

  // While it is dragged, one value is on its way at a time, and the last one arrives last.
  let sending = Promise.resolve();
  let isWaiting = false;
  range.oninput = () => {
    number.value = valueOfRange();
    if (isWaiting) return;
    isWaiting = true;
    sending = sending.then(() => {
      isWaiting = false;
      return attempt(() => send(name, valueOfRange()));
    });
  };
  range.onchange = () => sending.then(() => attempt(loadFeatures));
  number.onchange = () => change(name, number.value);
  return slider;
}

/** Replaces the children, and gives the focus to the successor of the one that had it. */
function refill(container, children) {
  const { activeElement: active } = document;
  const name = container.contains(active) && active.closest("[data-name]").dataset.name;
  container.replaceChildren(...children);
  const successor = children.find((child) => child.dataset.name === name);
  [...(successor?.children ?? [])].find((control) => control.type === active.type)?.focus();
}

function showSliders() {
  const find = (name) => features.find((f) => f.name === name && f.minimum !== null && f.available);
  const usual = [
    ["ExposureTime", "ExposureTimeAbs", "ExposureTimeRaw"],
    ["Gain", "GainAbs", "GainRaw"],
  ];
  const found = usual.map((names) => names.map(find).find(Boolean)).filter(Boolean);
  refill(byId("sliders"), found.map(makeSlider));
}

function makeControl({ name, type, value, choices, writable }) {
  if (!writable) return make("output", { value: value ?? "" });
  if (type === "command") return make("button", { textContent: "Run", onclick: () => change(name, "") });
  const isSwitch = type === "boolean";
  const control = isSwitch
    ? make("input", { type: "checkbox", checked: value })
    : make(type === "choice" ? "select" : "input");
  if (type === "choice") control.append(...choices.map((choice) => new Option(choice)));
  if (!isSwitch) control.value = value ?? "";
  control.onchange = () => change(name, isSwitch ? control.checked : control.value);
  return control;
}

function makeRow(feature) {
  const row = make("div", { className: "feature", title: feature.description });
  const control = makeControl(feature);
  row.dataset.name = control.ariaLabel = feature.name;
  row.append(make("span", { textContent: titleOf(feature) }), control);
  return row;
}

function showFeatures() {
  const words = byId("search").value.toLowerCase().split(/\s+/);
  const matches = ({ name, description, categories }) => {
    const text = [name, description, ...categories].join(" ").toLowerCase();
    return words.every((word) => text.includes(word));
  };
  const rows = features.filter((feature) => feature.available && matches(feature)).map(makeRow);
  refill(byId("features"), rows.length ? rows : [make("output", { value: "No feature matches." })]);
}

byId("search").oninput = showFeatures;
