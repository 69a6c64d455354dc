// The shooter in the page: getting there, playing, and its map.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { PHONE, assertAccessible, launch, open, pixels, pointOn, press, runFor, share, touchScreen, watchBecomes } from "./support/browser.js";
import { runOnCommandLine, serveSite } from "./support/site.js";

const [site, browser] = await Promise.all([serveSite(), launch()]);
after(() => browser.close().finally(site.close));

const becomes = (page, name, value) => watchBecomes(page, name, new RegExp(`^${value}$`));
const [LOADED, DROPPED] = [0x1d7a5f, 0x8a6a2a];

/** Waits until a good part of the map has this colour. */
const mapShows = (page, colour) =>
  page.waitForFunction((colour) => {
    const { buffer } = document.querySelector(".map canvas").getContext("2d").getImageData(0, 0, 640, 640).data;
    const view = new DataView(buffer);
    let count = 0;
    for (let at = 0; at < buffer.byteLength; at += 64) count += Number(view.getUint32(at) >>> 8 === colour);
    return count > 300;
  }, colour);

test("the front page leads to the game, whose map shows chunks come and go", async (t) => {
  const page = await open(t, browser, site.url);
  await page.getByRole("link", { name: "Play the synthesiser's shooter" }).click();
  await becomes(page, "state", "playing");
  await page.keyboard.press("Digit2");
  await becomes(page, "state", "paused");
  await press(page, "Longer render distance");
  await mapShows(page, LOADED);
  await page.getByText("81 chunks in memory").waitFor();
  await page.keyboard.press("KeyB");
  await mapShows(page, DROPPED);
  await becomes(page, "render_distance", 3);

  await assertAccessible(page);

  await page.keyboard.down("Space");
  await page.keyboard.down("ArrowRight");
  await watchBecomes(page, "score", /^[1-9]/);
  const { link, digest } = await share(page);
  assert.equal(runOnCommandLine(link).digest, digest);
});

test("on a phone, one thumb steers while another fires", async (t) => {
  const page = await open(t, browser, `${site.url}#play=synth&screen=shooter&render_distance=2`, PHONE);
  await becomes(page, "state", "playing");
  await becomes(page, "render_distance", 2);
  await runFor(page, 0.1);
  const [still, touch] = [String(await pixels(page)), await touchScreen(page)];
  const steering = { id: 0, ...(await pointOn(page.locator(".stick"), 0.4, 0)) };
  await touch("touchStart", steering);
  await touch("touchStart", steering, { id: 1, ...(await pointOn(page.locator('[data-button="key.B"]'), 0, -0.6)) });
  await watchBecomes(page, "score", /^[1-9]/);
  assert.notEqual(String(await pixels(page)), still);
});

test("a gamepad steers and fires", async (t) => {
  const page = await open(t, browser, `${site.url}#play=synth&screen=shooter`);
  await becomes(page, "state", "playing");
  await page.evaluate(() => (navigator.getGamepads = () => [{ axes: [0.6, 0], buttons: [{ pressed: true }] }]));
  await watchBecomes(page, "score", /^[1-9]/);
});

test("a parameter in the address that the app does not have is named", async (t) => {
  const page = await open(t, browser, `${site.url}#play=synth&render_distance=9`);
  await page.getByText(/render_distance.*1 to 5/i).waitFor();
});
