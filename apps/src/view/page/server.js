// The page's files are joined in the order that CMakeLists.txt lists them. Whatever a camera says
// enters the page as textContent or as a value, and never as markup.

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const brief = (number) => String(Number(number.toPrecision(4)));
const sampleText = (value) => (value === null || Number.isInteger(value) ? `${value ?? NaN}` : brief(value));
const isPressed = (id) => byId(id).ariaPressed === "true";

const token = new URLSearchParams(location.search).get("token");
let chosenCamera = 0;

async function ask(path, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const askCamera = (camera, what, options) => ask(`cameras/${camera}/${what}`, options);

const post = (camera, what, body) =>
  askCamera(camera, what, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify(body),
  });

function say(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

let failures = 0;

function showFailure(error) {
  ++failures;
  say(byId("message"), error.message);
}

/** Runs what the user asked for. A success clears only the failures from before it began. */
async function attempt(action) {
  const before = failures;
  try {
    await action();
    if (failures === before) say(byId("message"), "");
  } catch (error) {
    showFailure(error);
  }
}

/**
 * Chromium allows one download after each click. If two files were on their way at once, both would
 * arrive after the second click, and it would block the slower file. So the buttons take turns.
 */
async function save(what) {
  const camera = chosenCamera;
  const buttons = [byId("snapshot"), byId("settings")];
  for (const button of buttons) button.disabled = true;
  try {
    const url = URL.createObjectURL(await (await askCamera(camera, what)).blob());
    const time = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
    make("a", { href: url, download: `camera${camera}-${time}-${what}` }).click();
    setTimeout(() => URL.revokeObjectURL(url), 60000);
  } finally {
    for (const button of buttons) button.disabled = false;
  }
}

byId("snapshot").onclick = () => attempt(() => save("snapshot.png"));
byId("settings").onclick = () => attempt(() => save("settings.pfs"));
