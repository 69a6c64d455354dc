// The page on a slow line, on a slow processor and over a long visit, for `cargo xtask bench`. Prints its figures as JSON.
import { launch, press, runFor } from "./support/browser.js";
import { loadedSynths } from "./support/load.js";
import { megabytes, throttled } from "./support/processes.js";
import { decodeLink, linkTo, serveSite, shipped, slowLine } from "./support/site.js";
import { heldBy, openToSwitch, switchApps } from "./support/switching.js";

/** A little over four, so that the slowdown that is measured is not under it. */
const THROTTLE = 4.2;
const WATCHED_MS = 8000;

async function withBrowser(siteOptions, measure) {
  const [site, browser] = await Promise.all([serveSite(siteOptions), launch()]);
  return measure(site, browser).finally(() => browser.close().finally(site.close));
}

/** From the address to a board with its watches, on a first visit at 1.6 Mbit/s. */
const firstFrame = (roundTripMs, address) =>
  withBrowser({ send: slowLine(1.6e6, roundTripMs) }, async (site, browser) => {
    const page = await browser.newPage();
    await page.goto(address(site), { waitUntil: "commit" });
    const shown = await page.waitForFunction(() => document.querySelector(".watches dd") && performance.now());
    return shown.jsonValue();
  });

/** How many times longer a fixed piece of work takes in the run's worker. */
const slowdown = () =>
  withBrowser({}, async (site, browser) => {
    const page = await browser.newPage();
    await page.goto(`${site.url}#play=cubes`);
    await runFor(page, 0.5);
    await page.keyboard.press("KeyP");
    const work = () =>
      page.workers()[0].evaluate(() => {
        // Much more than this, and the page would end the worker as stuck.
        const [start, sum] = [performance.now(), new Int32Array(1)];
        for (let step = 0; step < 3e7; step++) sum[0] = Math.imul(sum[0], 31) + step;
        return performance.now() - start;
      });
    const fastest = async () => Math.min(await work(), await work(), await work(), await work(), await work());
    const usual = await fastest();
    return (await throttled(browser, THROTTLE, fastest)) / usual;
  });

/** The board's time over the wall's, with the sound on and the processor throttled. */
const speed = (scenario) =>
  withBrowser({}, async (site, browser) => {
    const page = await browser.newPage();
    await page.goto(linkTo(site, scenario.replace(/^duration_ms.*/m, "duration_ms = 60_000")));
    await runFor(page, 0.2);
    await page.locator("h1").click();
    await runFor(page, 0.5);
    return throttled(browser, THROTTLE, () =>
      page.evaluate(async (watchedMs) => {
        const clock = document.querySelector(".clock");
        const nextTick = () =>
          new Promise((resolve) => {
            const read = () => resolve([document.querySelector(".scrubber input").valueAsNumber, performance.now()]);
            new MutationObserver((_, observer) => read(observer.disconnect())).observe(clock, { childList: true });
          });
        const [boardMs, wallMs] = await nextTick();
        await new Promise((resolve) => setTimeout(resolve, watchedMs));
        const [boardEndMs, wallEndMs] = await nextTick();
        return (boardEndMs - boardMs) / (wallEndMs - wallMs);
      }, WATCHED_MS),
    );
  });

/** The editor's first preset, as a scenario. */
const taskSet = () =>
  withBrowser({}, async (site, browser) => {
    const page = await browser.newPage();
    await page.goto(`${site.url}#play=tasks`);
    await page.locator(".task .result", { hasText: "worst" }).first().waitFor();
    await press(page, "Share");
    return decodeLink(await page.getByRole("dialog").getByLabel("Link", { exact: true }).inputValue());
  });

async function speeds() {
  const ofLesson = (name) => shipped(`../lessons/${name}`);
  const runs = {
    "Cube Game": shipped("cubes-win"),
    "the synthesiser at full load": loadedSynths(1, 1),
    "four of those": loadedSynths(1),
    "the shooter": shipped("synth-shooter"),
    "the scope's rocks": shipped("scope-rocks"),
    "a task set": await taskSet(),
    "a LaunchPad lesson": ofLesson("02-lost-update/broken"),
    "a StackSynth lesson": ofLesson("11-slow-frame/double"),
  };
  for (const name in runs) runs[name] = await speed(runs[name]);
  return runs;
}

/** The first switches load and compile every part, so growth is counted from after them. */
const switches = () =>
  withBrowser({}, async (site, browser) => {
    const page = await openToSwitch(browser, site);
    const heldAfter = async (count) => {
      await switchApps(page, count);
      return { ...(await heldBy(page)), megabytes: await megabytes(browser) };
    };
    const [before, after] = [await heldAfter(25), await heldAfter(200)];
    const growth = (name) => after[name] - before[name];
    return { switch_mb: growth("megabytes"), switch_heap_mb: (growth("heapBytes") + growth("wasmBytes")) / 1e6, switch_nodes: growth("nodes") };
  });

const cubes = (site) => `${site.url}#play=cubes`;
const link = (site) => linkTo(site, shipped("cubes-win"));
const lesson = (site) => `${site.url}#lesson=deadlock`;
const PARTS = {
  loading: async () => ({
    slow_frame_ms: await firstFrame(0, cubes),
    slow_link_ms: await firstFrame(0, link),
    slow_lesson_ms: await firstFrame(0, lesson),
    far_frame_ms: await firstFrame(150, cubes),
    far_link_ms: await firstFrame(150, link),
    far_lesson_ms: await firstFrame(150, lesson),
  }),
  throttled: async () => ({ slowdown: await slowdown(), speeds: await speeds() }),
  switches,
};
const figures = {};
for (const part of process.argv[2] ? process.argv.slice(2) : Object.keys(PARTS)) Object.assign(figures, await PARTS[part]());
console.log(JSON.stringify(figures));
