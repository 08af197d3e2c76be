// The page's files are joined in the order that CMakeLists.txt lists them. Whatever a camera says
// enters the page as textContent or as a value, and never as markup.

const byId = (id) => document.getElementById(id);
const fromTemplate = (id) => byId(id).content.firstElementChild.cloneNode(true);
const make = (tag, properties) => Object.assign(document.createElement(tag), properties);
const sleep = (ms) => new Promise((wake) => setTimeout(wake, ms));
const clamp = (value, low, high) => Math.max(low, Math.min(high, value));
const brief = (number) => String(Number(number.toPrecision(4)));

const token = new URLSearchParams(location.search).get("token");
let chosenCamera = 0;

async function ask(path, options = {}) {
  const headers = { ...options.headers, ...(token && { Authorization: `Bearer ${token}` }) };
  const response = await fetch(path, { ...options, headers });
  if (!response.ok) throw new Error(await response.text());
  return response;
}

const askCamera = (what, options) => ask(`cameras/${chosenCamera}/${what}`, options);

function say(element, text) {
  element.textContent = text;
  element.hidden = !text;
}

/** Runs what the user asked for, and shows why if it fails. */
async function attempt(action) {
  try {
    await action();
    say(byId("message"), "");
  } catch (error) {
    say(byId("message"), error.message);
    byId("message").scrollIntoView({ block: "nearest" });
  }
}

async function save(what) {
  const url = URL.createObjectURL(await (await askCamera(what)).blob());
  const time = new Date().toISOString().slice(0, 19).replaceAll(":", "-");
  make("a", { href: url, download: `camera${chosenCamera}-${time}-${what}` }).click();
  setTimeout(() => URL.revokeObjectURL(url), 60000);
}

byId("snapshot").onclick = () => attempt(() => save("snapshot.png"));
byId("settings").onclick = () => attempt(() => save("settings.pfs"));
