// A page that is left alone, and one that is used for long.
import assert from "node:assert/strict";
import { after, test } from "node:test";
import { launch, open, pitches, runFor, share, takeSound, watchBecomes } from "./support/browser.js";
import { asleep } from "./support/processes.js";
import { runOnCommandLine, serveSite } from "./support/site.js";
import { heldBy, openToSwitch, switchApps } from "./support/switching.js";

const [site, browser] = await Promise.all([serveSite(), launch()]);
after(() => browser.close().finally(site.close));

async function assertPlaysA(page) {
  await page.keyboard.down("KeyH");
  await runFor(page, 0.3);
  await takeSound(page);
  await runFor(page, 0.3);
  assert(pitches(await takeSound(page)).some((pitch) => Math.abs(pitch - 440) < 3));
  await page.keyboard.up("KeyH");
}

test("a run outlasts suspended sound and a frozen tab, and still replays exactly", async (t) => {
  const page = await open(t, browser, `${site.url}#play=synth`);
  await watchBecomes(page, "screen", "home");
  await assertPlaysA(page);

  // As a phone does for a call. The wall clock then sets the pace, and the next key brings the sound back.
  await page.evaluate(() => window.outputContext.suspend());
  await page.getByRole("button", { name: "Sound on" }).waitFor();
  await runFor(page, 0.5);
  await assertPlaysA(page);

  // As a phone does with a tab that is hidden: nothing of it runs, and the run must not race afterwards.
  const boardMs = () => page.getByRole("slider", { name: "Time" }).evaluate((bar) => bar.valueAsNumber);
  await page.evaluate(() => window.outputContext.suspend());
  const [before, start] = [await boardMs(), Date.now()];
  await asleep(browser, 2000);
  await runFor(page, 0.2);
  assert((await boardMs()) - before < Date.now() - start - 1000);
  await assertPlaysA(page);

  assert.equal(await page.locator(".notice").count(), 0);
  const { link, digest } = await share(page);
  assert.equal(runOnCommandLine(link).digest, digest);
});

test("going from app to app leaves no worker, element, listener or audio node behind", async (t) => {
  const page = await openToSwitch(browser, site);
  t.after(() => page.close());
  const heldAfter = async (switches) => {
    await switchApps(page, switches);
    const { nodes, listeners, audioNodes } = await heldBy(page);
    return { nodes, listeners, audioNodes };
  };
  assert.deepEqual(await heldAfter(5), await heldAfter(5));
});
