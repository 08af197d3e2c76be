let bestFocus = 0;

const colourNames = ["R", "G", "B"];

function drawHistograms(colours) {
  const chart = byId("histogram");
  const pen = chart.getContext("2d");
  // The bars follow the square root, so that a few saturated pixels show beside a plain background.
  // They show shares, because a Bayer pattern has twice as many green samples.
  const bars = colours.map(({ histogram, count }) => histogram.map((n) => Math.sqrt(n / (count || 1))));
  const tallest = Math.max(...bars.flat()) || 1;
  pen.clearRect(0, 0, chart.width, chart.height);
  pen.globalCompositeOperation = "lighter";
  bars.forEach((heights, i) => {
    pen.fillStyle = colours.length === 1 ? "#9ba6b2" : ["#d82020", "#10b020", "#1030e0"][i];
    heights.forEach((bar, bin) => {
      const height = Math.ceil((bar / tallest) * chart.height);
      pen.fillRect(bin, chart.height - height, 1, height);
    });
  });
}

function showLevels({ colours, focus }) {
  drawHistograms(colours);
  const all = (key) => colours.map((colour) => colour[key]);
  const sum = (numbers) => numbers.reduce((a, b) => a + b);
  const mean = sum(colours.map((colour) => colour.mean * colour.count)) / (sum(all("count")) || 1);
  const range = [Math.min(...all("minimum")), Math.max(...all("maximum"))].map(sampleText);
  byId("levels").value = `${range.join(" to ")}, mean ${brief(mean)}`;

  const shares = colours.map(({ clipped, count }, i) => {
    const share = Number(((100 * clipped) / (count || 1)).toPrecision(2));
    return `${colours.length > 1 ? colourNames[i] : ""} ${share}%`;
  });
  byId("clipped").value = `Clipped: ${shares.join(", ")}`;
  byId("clipped").classList.toggle("bad", sum(all("clipped")) > 0);

  bestFocus = Math.max(bestFocus, focus);
  byId("focus").value = focus / (bestFocus || 1);
  // Clipping flattens edges, so the measure is then too low.
  const caveat = sum(all("clipped")) > 0.02 * sum(all("count")) ? " (clipped)" : "";
  byId("focus-value").value = `${focus.toFixed(2)}${caveat}, best ${bestFocus.toFixed(2)}`;
  byId("clear-focus").hidden = !focusRegion;
}

const loadLevels = async (camera, region) =>
  (await askCamera(camera, `levels?${new URLSearchParams(region ?? {})}`)).json();

/** The server measures on the CPU, so the page asks only now and then, and only after a change. */
async function followLevels() {
  for (let measured = ""; ; await sleep(150)) {
    const [camera, region] = [chosenCamera, focusRegion];
    const subject = JSON.stringify([camera, shown?.number, region]);
    if (!shown || subject === measured) continue;
    const began = performance.now();
    // The picture's own request fails for the same causes, and reports them.
    const levels = await loadLevels(camera, region).catch(() => null);
    if (levels && camera === chosenCamera && region === focusRegion) {
      showLevels(levels);
      measured = subject;
    }
    await sleep(Math.min(2 * (performance.now() - began), 1000));
  }
}

byId("reset-focus").onclick = () => (bestFocus = 0);
