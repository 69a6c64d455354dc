// Chromium, and the ways in which tests use and observe the page.
import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import axe from "axe-core";
import { chromium } from "playwright-core";

export const PHONE = { viewport: { width: 360, height: 640 }, deviceScaleFactor: 2, hasTouch: true, isMobile: true };

export const launch = (...flags) =>
  chromium.launch({ executablePath: process.env.CHROMIUM, args: ["--disable-quic", "--disable-component-update", ...flags] });

/** Opens a page that records its sound. The test `t` fails if the page throws. */
export async function open(t, browser, url, options = {}) {
  const context = await browser.newContext(options);
  const page = await context.newPage();
  const errors = [];
  page.on("pageerror", (error) => errors.push(error.message));
  t.after(async () => {
    await context.close();
    assert.deepEqual(errors, []);
  });
  await page.addInitScript(tapSpeaker);
  await page.goto(url);
  return page;
}

/** Runs in the page: copies what reaches the output, on the audio thread, for `takeSound()`. */
function tapSpeaker() {
  const tap = () =>
    registerProcessor(
      "tap",
      class extends AudioWorkletProcessor {
        samples = [];
        right = [];
        constructor() {
          super();
          this.port.onmessage = () => this.port.postMessage([this.samples.splice(0), this.right.splice(0), this.beganAt]);
        }
        process([[channel, right]]) {
          const isSounding = channel?.some(Boolean);
          if (isSounding && !this.wasSounding) this.beganAt = Date.now();
          this.wasSounding = isSounding;
          this.samples.push(...(channel ?? new Float32Array(128)));
          this.right.push(...(right ?? new Float32Array(128)));
          return true;
        }
      },
    );
  const connect = AudioNode.prototype.connect;
  AudioNode.prototype.connect = function (target, ...channels) {
    if (target instanceof AudioDestinationNode) {
      window.outputContext = this.context;
      window.takeSound = null;
      const module = URL.createObjectURL(new Blob([`(${tap})()`], { type: "text/javascript" }));
      this.context.audioWorklet.addModule(module).then(() => {
        if (this.context.state === "closed") return;
        const node = new AudioWorkletNode(this.context, "tap");
        connect.call(connect.call(this, node), target);
        window.takeSound = () =>
          new Promise((resolve) => {
            node.port.onmessage = ({ data: [samples, right, beganAt] }) => {
              window.rightSound = right;
              window.soundBeganAt = beganAt;
              resolve(samples);
            };
            node.port.postMessage(null);
          });
      });
    }
    return connect.call(this, target, ...channels);
  };
}

/** The samples that were played since the last call. */
export async function takeSound(page) {
  await page.waitForFunction(() => window.takeSound);
  return (await page.evaluate(async () => (await window.takeSound()).join())).split(",").map(Number);
}

/** The same, as pairs of left and right. */
export async function takeStereo(page) {
  const left = await takeSound(page);
  const right = (await page.evaluate(() => window.rightSound.join())).split(",");
  return left.map((sample, index) => [sample, Number(right[index])]);
}

/** The pitches of the square waves in `samples` that last for eight periods or more. */
export function pitches(samples) {
  const rises = samples.flatMap((sample, index) => (samples[index - 1] < 0 && sample >= 0 ? [index] : []));
  const found = [];
  for (let first = 0, last = 1; last <= rises.length; last++) {
    const period = rises[first + 1] - rises[first];
    if (Math.abs(rises[last] - rises[last - 1] - period) <= 1) continue;
    const periods = last - 1 - first;
    if (periods >= 8) found.push((48000 * periods) / (rises[last - 1] - rises[first]));
    first = last;
  }
  return found;
}

export const watch = (page, name) => page.locator(".watches div", { hasText: name }).locator("dd");
export const watchBecomes = (page, name, pattern) => watch(page, name).filter({ hasText: pattern }).waitFor();
export const press = (page, name) => page.getByRole("button", { name, exact: true }).click();

export const tab = (page, name) => page.getByRole("tab", { name, exact: true }).click();

/** The file that a button offers. */
export async function download(page, button) {
  const [file] = await Promise.all([page.waitForEvent("download"), press(page, button)]);
  return readFileSync(await file.path());
}

export async function assertAccessible(page) {
  if (!(await page.evaluate('"axe" in window'))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate("axe.run()");
  assert.deepEqual(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`), []);
}

/** Waits until the run stands paused at this time, which is written as the page shows it. */
export const standsAt = (page, time) =>
  page.locator(".time", { hasText: "Paused" }).filter({ hasText: time }).waitFor();

/** Moves the scrub bar to a whole millisecond. */
export const scrubTo = (page, ms) =>
  page.getByRole("slider", { name: "Time" }).evaluate((bar, ms) => {
    bar.value = ms;
    bar.dispatchEvent(new Event("input", { bubbles: true }));
  }, ms);

/** Waits until the board's clock has gone on by this much. */
export async function runFor(page, seconds) {
  await page.locator(".clock:not(:empty)").waitFor({ state: "attached" });
  const read = `document.querySelector(".clock").textContent.split(":").reduce((m, s) => 60 * m + +s)`;
  await page.waitForFunction(`${read} >= ${await page.evaluate(read)} + ${seconds}`);
}

/** The display's pixels as 0xRRGGBB, row by row. */
export const pixels = (page) =>
  page.locator("canvas").first().evaluate((canvas) => {
    const { buffer } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height).data;
    return Array.from({ length: buffer.byteLength / 4 }, (_, index) => new DataView(buffer).getUint32(4 * index) >>> 8);
  });

/** Where Cube Game's crosshair is: a yellow dot with four white arms. */
export async function crosshair(page) {
  const picture = await pixels(page);
  const isCentre = (colour, at) => colour === 0xffd342 && [-4, 4, -512, 512].every((arm) => picture[at + arm] === 0xffffff);
  const at = picture.findIndex(isCentre);
  return at < 0 ? null : { x: at % 128, y: Math.floor(at / 128) };
}

/** Presses Share and returns what the dialog shows, leaving it open. */
export async function share(page) {
  await press(page, "Share");
  const dialog = page.getByRole("dialog");
  const link = await dialog.getByLabel("Link", { exact: true }).inputValue();
  return { link, digest: await dialog.locator(".digest").textContent(), text: await dialog.textContent() };
}

/** Real touches. Each call names every finger that is down: `{ id, x, y }`. */
export async function touchScreen(page) {
  const session = await page.context().newCDPSession(page);
  return (type, ...touchPoints) => session.send("Input.dispatchTouchEvent", { type, touchPoints });
}

/** The point of an element that is `x` and `y` half-widths right of and above its centre. */
export async function pointOn(locator, x = 0, y = 0) {
  const box = await locator.boundingBox();
  return { x: box.x + (box.width * (1 + x)) / 2, y: box.y + (box.height * (1 - y)) / 2 };
}
